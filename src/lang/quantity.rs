//! The expressions in `LAYOUT` that give a length or a count.

use super::ast::{Expression, ExpressionKind, Operator, Relation, Sign};
use super::{Constant, Globals, parse_expression};
use crate::schema::{Aggregate, Arithmetic, Field, FieldKind, Quantity, Term};
use crate::wording::quote;

/// Evaluating a term recurses, and a chain of operators nests.
const MAX_LEN: usize = 500;

/// The `earlier` fields from `group_start` on are those of the group that is being repeated.
pub(super) fn read_quantity(
    text: &str,
    earlier: &[Field],
    group_start: usize,
    globals: &Globals,
) -> Result<Quantity, String> {
    let text = text.trim();
    let refuse = |why: &str| format!("{} is no length or count: {why}", quote(text.as_bytes()));
    if text.len() > MAX_LEN {
        return Err(refuse("it is too long"));
    }
    let expression =
        parse_expression(text, 0..text.len()).map_err(|error| refuse(&error.message))?;
    let term = TermReader { earlier, group_start, globals }
        .term(&expression)
        .map_err(|why| refuse(&why))?;
    let is_bracketed = text.starts_with('(') && text.rfind('(') == Some(0) && text.ends_with(')');
    Ok(Quantity { text: if is_bracketed { &text[1..text.len() - 1] } else { text }.into(), term })
}

struct TermReader<'a> {
    earlier: &'a [Field],
    group_start: usize,
    globals: &'a Globals,
}

fn apply(operation: Arithmetic, a: Term, b: Term) -> Term {
    let known = match (&a, &b) {
        (&Term::Constant(a), &Term::Constant(b)) => operation.apply(a, b),
        _ => None,
    };
    known.map_or_else(|| Term::Arithmetic(operation, Box::new([a, b])), Term::Constant)
}

const UNSUPPORTED: &str =
    "it may use integer operators, one comparison, `if`, `min`, `max`, `len` and `sum`";

impl TermReader<'_> {
    fn term(&self, expression: &Expression) -> Result<Term, String> {
        Ok(match &expression.kind {
            &ExpressionKind::Integer(value) => {
                Term::Constant(value.try_into().map_err(|_| "it is too large")?)
            }
            ExpressionKind::Name(name) => self.name(name)?,
            ExpressionKind::Unary(Sign::Minus, operand) => {
                apply(Arithmetic::Subtract, Term::Constant(0), self.term(operand)?)
            }
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.term(first)?, |left, (operator, right)| {
                    operate(*operator, left, self.term(right)?)
                })?
            }
            ExpressionKind::Comparison(left, rest) if rest.len() == 1 => {
                compare(rest[0].0, self.term(left)?, self.term(&rest[0].1)?)?
            }
            ExpressionKind::Conditional { arms, otherwise } => {
                arms.iter().try_rfold(self.term(otherwise)?, |rest, (test, value)| {
                    Ok::<_, String>(Term::Choice(Box::new([
                        self.term(test)?,
                        self.term(value)?,
                        rest,
                    ])))
                })?
            }
            ExpressionKind::Index(list, index) => match self.term(index)? {
                Term::Constant(index) => self.aggregate(
                    Aggregate::Item(index.try_into().map_err(|_| "the index is too large")?),
                    list,
                )?,
                _ => return Err("an index must be a constant".into()),
            },
            _ => self.call(expression.as_call().ok_or(UNSUPPORTED)?)?,
        })
    }

    fn call(&self, call: (&str, &[Expression])) -> Result<Term, String> {
        match call {
            ("len", [list]) => self.aggregate(Aggregate::Len, list),
            ("sum", [list]) => self.aggregate(Aggregate::Sum, list),
            ("min", [list]) => self.aggregate(Aggregate::Min, list),
            ("max", [list]) => self.aggregate(Aggregate::Max, list),
            (name @ ("min" | "max"), [first, rest @ ..]) => {
                let which = if name == "min" { Arithmetic::Min } else { Arithmetic::Max };
                rest.iter().try_fold(self.term(first)?, |best, next| {
                    Ok(apply(which, best, self.term(next)?))
                })
            }
            _ => Err(UNSUPPORTED.into()),
        }
    }

    /// A field's index, and its depth as seen from here: within its group, one repeat is in view.
    fn field(&self, name: &str) -> Option<(usize, usize)> {
        let index = self.earlier.iter().position(|field| field.name == name)?;
        Some((index, self.earlier[index].depth() - usize::from(index >= self.group_start)))
    }

    fn name(&self, name: &str) -> Result<Term, String> {
        match (self.field(name), self.globals.get(name)) {
            (Some((index, 0)), _) if self.earlier[index].kind == FieldKind::Integer => {
                Ok(Term::Latest(index))
            }
            (Some(_), _) => Err(format!("`{name}` is not an integer")),
            (None, Some(&(Constant::Integer(value), _))) => Ok(Term::Constant(value)),
            (None, _) => {
                Err(format!("`{name}` is neither an earlier field nor an integer constant"))
            }
        }
    }

    fn aggregate(&self, aggregate: Aggregate, list: &Expression) -> Result<Term, String> {
        let name = list.as_name().ok_or(UNSUPPORTED)?;
        let (field, depth) =
            self.field(name).ok_or_else(|| format!("`{name}` is not an earlier field"))?;
        let is_of_integers = depth == 1 && self.earlier[field].kind == FieldKind::Integer;
        match (aggregate, depth) {
            (Aggregate::Len, 0) if self.earlier[field].is_text() => Ok(Term::TextLen(field)),
            _ if is_of_integers || (aggregate == Aggregate::Len && depth > 0) => {
                Ok(Term::Aggregate { aggregate, field, is_inner: field >= self.group_start })
            }
            _ => Err(format!("`{name}` is not a list of integers")),
        }
    }
}

fn operate(operator: Operator, a: Term, b: Term) -> Result<Term, String> {
    let power_of_two = |bits| apply(Arithmetic::Power, Term::Constant(2), bits);
    let (operation, b) = match operator {
        Operator::Add => (Arithmetic::Add, b),
        Operator::Subtract => (Arithmetic::Subtract, b),
        Operator::Multiply => (Arithmetic::Multiply, b),
        Operator::Divide => (Arithmetic::Divide, b),
        Operator::Modulo => (Arithmetic::Modulo, b),
        Operator::Power => (Arithmetic::Power, b),
        Operator::And => (Arithmetic::And, b),
        Operator::Or => (Arithmetic::Or, b),
        Operator::Xor => (Arithmetic::Xor, b),
        Operator::ShiftLeft => (Arithmetic::Multiply, power_of_two(b)),
        Operator::ShiftRight => (Arithmetic::Divide, power_of_two(b)),
        Operator::TrueDivide => return Err("`/` gives a float, so write `//`".into()),
    };
    Ok(apply(operation, a, b))
}

fn compare(relation: Relation, a: Term, b: Term) -> Result<Term, String> {
    let not = |term| apply(Arithmetic::Equal, term, Term::Constant(0));
    Ok(match relation {
        Relation::Less => apply(Arithmetic::Less, a, b),
        Relation::Greater => apply(Arithmetic::Less, b, a),
        Relation::AtMost => not(apply(Arithmetic::Less, b, a)),
        Relation::AtLeast => not(apply(Arithmetic::Less, a, b)),
        Relation::Equal => apply(Arithmetic::Equal, a, b),
        Relation::Unequal => not(apply(Arithmetic::Equal, a, b)),
        _ => return Err(UNSUPPORTED.into()),
    })
}
