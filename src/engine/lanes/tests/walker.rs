//! The plain twin of the compiler: it walks the syntax tree for one case at a time.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::lang::ast::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// Python would go on, with more than 128 bits or with a float.
    Inexact,
    Exception,
}

pub type Walked<T> = Result<T, NoAnswer>;

#[derive(Clone, Debug)]
enum WalkedValue {
    Integer(i128),
    Bool(bool),
    Text(String),
    Sequence(Brackets, Vec<Self>),
}

impl WalkedValue {
    fn integer(&self) -> Walked<i128> {
        match *self {
            Self::Integer(value) => Ok(value),
            Self::Bool(truth) => Ok(truth.into()),
            _ => Err(NoAnswer::Exception),
        }
    }

    fn items(&self) -> Walked<&[Self]> {
        if let Self::Sequence(_, items) = self { Ok(items) } else { Err(NoAnswer::Exception) }
    }

    fn truth(&self) -> bool {
        match self {
            Self::Text(text) => !text.is_empty(),
            Self::Sequence(_, items) => !items.is_empty(),
            _ => self.integer() != Ok(0),
        }
    }

    fn order(&self, other: &Self) -> Walked<Ordering> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Ok(a.cmp(b)),
            (Self::Sequence(these, a), Self::Sequence(those, b)) if these == those => {
                let difference = a.iter().zip(b).find(|(a, b)| !a.equals(b));
                difference.map_or(Ok(a.len().cmp(&b.len())), |(a, b)| a.order(b))
            }
            _ => Ok(self.integer()?.cmp(&other.integer()?)),
        }
    }

    fn equals(&self, other: &Self) -> bool {
        self.order(other) == Ok(Ordering::Equal)
    }

    fn printed(&self) -> String {
        match self {
            Self::Integer(value) => value.to_string(),
            Self::Bool(truth) => if *truth { "True" } else { "False" }.into(),
            Self::Text(text) => text.clone(),
            Self::Sequence(_, items) => {
                items.iter().map(Self::printed).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

fn exact(value: Option<i128>) -> Walked<i128> {
    value.ok_or(NoAnswer::Inexact)
}

fn modulo(a: i128, b: i128) -> i128 {
    let remainder = a.wrapping_rem(b);
    if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }
}

fn operate(operator: Operator, left: &WalkedValue, right: &WalkedValue) -> Walked<WalkedValue> {
    use Operator::*;
    if let (Add, WalkedValue::Text(a), WalkedValue::Text(b)) = (operator, left, right) {
        return Ok(WalkedValue::Text(a.clone() + b));
    }
    let (a, b) = (left.integer()?, right.integer()?);
    let result = match operator {
        Divide | Modulo if b == 0 => return Err(NoAnswer::Exception),
        ShiftLeft | ShiftRight if b < 0 => return Err(NoAnswer::Exception),
        TrueDivide => None,
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        Divide => a.checked_div(b).map(|quotient| quotient - i128::from(modulo(a, b) != a % b)),
        Modulo => Some(modulo(a, b)),
        Power if b < 0 => None,
        Power => (0..b.min(200 + b % 2)).try_fold(1, |power: i128, _| power.checked_mul(a)),
        ShiftLeft => (0..b.min(200)).try_fold(a, |value, _| value.checked_mul(2)),
        ShiftRight => Some(a >> b.min(127)),
        And => Some(a & b),
        Or => Some(a | b),
        Xor => Some(a ^ b),
    };
    match (operator, left, right) {
        (And | Or | Xor, WalkedValue::Bool(_), WalkedValue::Bool(_)) => {
            Ok(WalkedValue::Bool(result == Some(1)))
        }
        _ => exact(result).map(WalkedValue::Integer),
    }
}

fn gcd(a: i128, b: i128) -> Walked<i128> {
    if b == 0 { exact(a.checked_abs()) } else { gcd(b, a.wrapping_rem(b)) }
}

fn power_modulo(base: i128, exponent: i128, modulus: i128) -> i128 {
    let size = modulus.unsigned_abs();
    let bits =
        |value: u128| (0..128 - value.leading_zeros()).rev().map(move |bit| value >> bit & 1);
    let times = |a: u128, b| bits(b).fold(0, |sum, bit| (2 * sum % size + a * bit) % size);
    let base = base.wrapping_rem_euclid(modulus) as u128;
    let power = bits(exponent as u128)
        .fold(1 % size, |power, bit| times(times(power, power), base.pow(bit as u32)));
    modulo(power as i128, modulus)
}

fn builtin(name: &str, arguments: &[WalkedValue]) -> Walked<WalkedValue> {
    let items = || if let [sequence] = arguments { sequence.items() } else { Ok(arguments) };
    let best = |wins| {
        let (first, rest) = items()?.split_first().ok_or(NoAnswer::Exception)?;
        rest.iter()
            .try_fold(first, |best, next| Ok(if next.order(best)? == wins { next } else { best }))
            .cloned()
    };
    let integer = |index: usize| arguments[index].integer();
    Ok(WalkedValue::Integer(match name {
        "min" => return best(Ordering::Less),
        "max" => return best(Ordering::Greater),
        "bool" => return Ok(WalkedValue::Bool(arguments[0].truth())),
        "str" => return Ok(WalkedValue::Text(arguments[0].printed())),
        "tuple" => return Ok(WalkedValue::Sequence(Brackets::Tuple, items()?.to_vec())),
        "sorted" => {
            let mut items = items()?.to_vec();
            items.sort_by(|a, b| a.order(b).unwrap());
            return Ok(WalkedValue::Sequence(Brackets::List, items));
        }
        "divmod" => {
            let both = [Operator::Divide, Operator::Modulo]
                .map(|each| operate(each, &arguments[0], &arguments[1]));
            return Ok(WalkedValue::Sequence(
                Brackets::Tuple,
                both.into_iter().collect::<Walked<_>>()?,
            ));
        }
        "pow" if integer(2)? == 0 => return Err(NoAnswer::Exception),
        "pow" if integer(1)? < 0 => return Err(NoAnswer::Inexact),
        "pow" => power_modulo(integer(0)?, integer(1)?, integer(2)?),
        "sum" => items()?
            .iter()
            .try_fold(0, |sum: i128, item| exact(sum.checked_add(item.integer()?)))?,
        "int" => integer(0)?,
        "abs" => exact(integer(0)?.checked_abs())?,
        "isqrt" => integer(0)?.checked_isqrt().ok_or(NoAnswer::Exception)?,
        "gcd" => gcd(integer(0)?, integer(1)?)?,
        "lcm" => {
            let part = integer(0)? / gcd(integer(0)?, integer(1)?)?.max(1);
            exact(part.checked_mul(integer(1)?).and_then(i128::checked_abs))?
        }
        "bit_length" => (128 - integer(0)?.unsigned_abs().leading_zeros()).into(),
        "bit_count" => integer(0)?.unsigned_abs().count_ones().into(),
        _ => panic!("the walker lacks `{name}`"),
    }))
}

struct Walker<'a> {
    module: &'a Module,
    variables: HashMap<&'a str, WalkedValue>,
}

/// What `solve` prints for `case`. The module may define only functions.
pub fn answer(module: &Module, case: &[i128]) -> Walked<String> {
    call(module, "solve", case.iter().copied().map(WalkedValue::Integer).collect())
        .map(|answer| answer.printed())
}

fn call(module: &Module, name: &str, arguments: Vec<WalkedValue>) -> Walked<WalkedValue> {
    let function = module.code.body.iter().find_map(|statement| match statement {
        Statement::Define(function) if function.name.text == name => Some(function),
        _ => None,
    });
    let Some(function) = function else { return builtin(name, &arguments) };
    let variables =
        function.parameters.iter().map(|parameter| &*parameter.name.text).zip(arguments).collect();
    Ok(Walker { module, variables }.block(&function.body)?.expect("every path returns"))
}

impl<'a> Walker<'a> {
    fn block(&mut self, block: &'a [Statement]) -> Walked<Option<WalkedValue>> {
        for statement in block {
            match statement {
                Statement::Assign(targets, value) => self.bind(&targets[0], self.value(value)?)?,
                Statement::Update(Target::Name(name), operator, operand) => {
                    let new =
                        operate(*operator, &self.variable(&name.text)?, &self.value(operand)?)?;
                    self.variables.insert(&name.text, new);
                }
                Statement::If { arms, otherwise } => {
                    if let Some(value) = self.block(self.choose(arms)?.unwrap_or(otherwise))? {
                        return Ok(Some(value));
                    }
                }
                Statement::Return(_, Some(value)) => return self.value(value).map(Some),
                Statement::Assert { test, .. } if self.value(test)?.truth() => {}
                Statement::Assert { .. } => return Err(NoAnswer::Exception),
                other => panic!("the walker lacks {other:?}"),
            }
        }
        Ok(None)
    }

    fn choose<'t, T>(&self, arms: &'t [(Expression, T)]) -> Walked<Option<&'t T>> {
        for (test, arm) in arms {
            if self.value(test)?.truth() {
                return Ok(Some(arm));
            }
        }
        Ok(None)
    }

    fn bind(&mut self, target: &'a Target, value: WalkedValue) -> Walked<()> {
        match target {
            Target::Name(name) => drop(self.variables.insert(&name.text, value)),
            Target::Unpack(targets, _) => {
                for (target, item) in targets.iter().zip(value.items()?) {
                    self.bind(target, item.clone())?;
                }
            }
            other => panic!("the walker lacks {other:?}"),
        }
        Ok(())
    }

    fn variable(&self, name: &str) -> Walked<WalkedValue> {
        self.variables.get(name).cloned().ok_or(NoAnswer::Exception)
    }

    fn values(&self, expressions: &[Expression]) -> Walked<Vec<WalkedValue>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&self, expression: &Expression) -> Walked<WalkedValue> {
        Ok(match &expression.kind {
            ExpressionKind::Integer(value) => WalkedValue::Integer(*value as i128),
            ExpressionKind::Bool(truth) => WalkedValue::Bool(*truth),
            ExpressionKind::Text(fragments) => WalkedValue::Text(
                fragments.iter().map(|each| self.text(each)).collect::<Walked<_>>()?,
            ),
            ExpressionKind::Name(name) => self.variable(name)?,
            ExpressionKind::Sequence(brackets, items) => {
                WalkedValue::Sequence(*brackets, self.values(items)?)
            }
            ExpressionKind::Unary(sign, operand) => {
                let operand = self.value(operand)?.integer()?;
                WalkedValue::Integer(match sign {
                    Sign::Plus => operand,
                    Sign::Minus => exact(operand.checked_neg())?,
                    Sign::Invert => !operand,
                })
            }
            ExpressionKind::Not(operand) => WalkedValue::Bool(!self.value(operand)?.truth()),
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.value(first)?, |left, (operator, right)| {
                    operate(*operator, &left, &self.value(right)?)
                })?
            }
            ExpressionKind::Comparison(first, rest) => {
                WalkedValue::Bool(self.compare(first, rest)?)
            }
            ExpressionKind::Logic(connective, operands) => {
                operands[1..].iter().try_fold(self.value(&operands[0])?, |value, next| {
                    if value.truth() == (*connective == Connective::And) {
                        self.value(next)
                    } else {
                        Ok(value)
                    }
                })?
            }
            ExpressionKind::Conditional { arms, otherwise } => {
                self.value(self.choose(arms)?.unwrap_or(otherwise))?
            }
            ExpressionKind::Call(each) => match &each.callee.kind {
                ExpressionKind::Name(name) => {
                    call(self.module, name, self.values(&each.arguments)?)?
                }
                ExpressionKind::Attribute(owner, method) => {
                    builtin(&method.text, &[self.value(owner)?])?
                }
                other => panic!("the walker cannot call {other:?}"),
            },
            ExpressionKind::Index(sequence, index) => {
                let (sequence, index) = (self.value(sequence)?, self.value(index)?.integer()?);
                let index = if index < 0 { index + sequence.items()?.len() as i128 } else { index };
                let item =
                    usize::try_from(index).ok().and_then(|index| sequence.items().ok()?.get(index));
                item.ok_or(NoAnswer::Exception)?.clone()
            }
            other => panic!("the walker lacks {other:?}"),
        })
    }

    fn text(&self, fragment: &Fragment) -> Walked<String> {
        Ok(match fragment {
            Fragment::Literal(text) => text.clone(),
            Fragment::Value { value, format, .. } => {
                let format = Fragment::literal(format).unwrap();
                match (self.value(value)?, format.parse::<usize>()) {
                    (value, Err(_)) => value.printed(),
                    (WalkedValue::Text(text), Ok(width)) => format!("{text:<width$}"),
                    (number, Ok(width)) if format.starts_with('0') => {
                        format!("{:0width$}", number.integer()?)
                    }
                    (number, Ok(width)) => format!("{:>width$}", number.integer()?),
                }
            }
        })
    }

    fn compare(&self, first: &Expression, rest: &[(Relation, Expression)]) -> Walked<bool> {
        let mut left = self.value(first)?;
        for (relation, right) in rest {
            if let (Relation::In, ExpressionKind::Call(range)) = (relation, &right.kind)
                && matches!(&range.callee.kind, ExpressionKind::Name(name) if name == "range")
            {
                let ends = self.values(&range.arguments)?;
                return Ok((ends[0].integer()?..ends[1].integer()?).contains(&left.integer()?));
            }
            let right = self.value(right)?;
            let holds = match relation {
                Relation::Less => left.order(&right)?.is_lt(),
                Relation::AtMost => left.order(&right)?.is_le(),
                Relation::Greater => left.order(&right)?.is_gt(),
                Relation::AtLeast => left.order(&right)?.is_ge(),
                Relation::Equal => left.equals(&right),
                Relation::Unequal => !left.equals(&right),
                Relation::In => right.items()?.iter().any(|item| item.equals(&left)),
                Relation::Is | Relation::IsNot => panic!("the walker lacks `is`"),
                Relation::NotIn => !right.items()?.iter().any(|item| item.equals(&left)),
            };
            if !holds {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }
}
