//! The unknowns of a case. All the items of a list are one variable, which takes them in turn.

use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Graph, Node, Operation, Range};
use crate::generate::conditions::VariableSlot;
use crate::schema::{Aggregate, Arithmetic, Field, Length, MAX_FIELDS, Schema, Term};

/// No list or text that is drawn is longer.
pub(super) const MAX_LEN: i128 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    /// A field's number, or the code of a character of it. Its index is the field's.
    Item(usize),
    /// The item before that in its list.
    Previous(usize),
    /// Which of a field's listed words a text is.
    Word(usize),
    /// Of a field's list or text that is within `level` lists, if the layout leaves it open.
    Len { field: usize, level: usize },
    /// The position in the list that is within so many others.
    Index(usize),
    /// Of the values that the variable with this index takes in one list.
    ListSummary(ListSummary, usize),
    /// What a case may add to an amount of `MAX_TOTAL`.
    Allowance(usize),
    /// About how many bytes each of a case's lists may take.
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ListSummary {
    Of(Aggregate),
    /// How many different values there are, each taken with those of the variables in this set.
    Distinct(u64),
    /// How many have this value.
    Count(i64),
    /// The sum of their absolute values.
    Magnitude,
}

impl ListSummary {
    pub const SUM: Self = Self::Of(Aggregate::Sum);
}

/// How many lists a field's innermost items are in. A text is a list of characters.
pub(super) fn nesting(field: &Field) -> usize {
    field.depth() + usize::from(field.is_text())
}

/// The indices in a set.
pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

pub(super) struct Variables<'p> {
    pub schema: &'p Schema,
    pub graph: Graph,
    pub all: Vec<Variable>,
    /// The fields from this one on come from `generate`.
    pub generated: usize,
}

impl<'p> Variables<'p> {
    /// Any fields in `graph` are those of `schema`.
    pub fn new(schema: &'p Schema, graph: Graph, generated: usize) -> Self {
        let all = (0..schema.fields.len()).map(Variable::Item).collect();
        Self { schema, graph, all, generated }
    }

    pub fn find(&self, variable: Variable) -> Option<usize> {
        self.all.iter().position(|&known| known == variable)
    }

    /// The index of `variable`, unless there is no room for another.
    pub fn add(&mut self, variable: Variable) -> Option<usize> {
        self.find(variable).or_else(|| {
            (self.all.len() < MAX_FIELDS).then(|| self.all.push(variable))?;
            Some(self.all.len() - 1)
        })
    }

    pub fn node(&mut self, variable: Variable) -> Option<Node> {
        self.add(variable).map(|index| self.node_of(index))
    }

    pub fn node_of(&mut self, index: usize) -> Node {
        self.graph.add(Operation::Field(index))
    }

    /// The index of the variable that `node` is.
    pub fn index_in(&self, node: Node) -> Option<usize> {
        if let Operation::Field(index) = *self.graph.operation(node) { Some(index) } else { None }
    }

    pub fn field_of(&self, index: usize) -> Option<usize> {
        use Variable::*;
        match self.all[index] {
            Item(field) | Previous(field) | Word(field) | Len { field, .. } => Some(field),
            ListSummary(_, of) => self.field_of(of),
            Index(_) | Allowance(_) | Size => None,
        }
    }

    pub fn level(&self, index: usize) -> usize {
        match self.all[index] {
            Variable::Item(field) | Variable::Previous(field) => {
                nesting(&self.schema.fields[field])
            }
            Variable::Word(field) => self.schema.fields[field].depth(),
            Variable::Len { level, .. } => level,
            Variable::Index(level) => level + 1,
            Variable::ListSummary(_, of) => self.level(of).saturating_sub(1),
            Variable::Allowance(_) | Variable::Size => 0,
        }
    }

    /// Lone values come first, and then each field's lists from the outside in.
    pub fn turn(&self, index: usize) -> usize {
        let field = self.field_of(index).unwrap_or(0);
        match self.all[index] {
            Variable::Previous(_)
            | Variable::Index(_)
            | Variable::Allowance(_)
            | Variable::Size => 0,
            Variable::ListSummary(_, of) => self.turn(of) - 1,
            _ if self.level(index) == 0 => 1 + usize::from(field >= self.generated),
            _ => 2 + 8 * field + 2 * self.level(index),
        }
    }

    /// Whether it is drawn before any list is.
    pub fn is_scalar(&self, index: usize) -> bool {
        self.level(index) == 0 && (1..=2).contains(&self.turn(index))
    }

    pub fn set_where(&self, belongs: impl Fn(usize) -> bool) -> u64 {
        (0..self.all.len()).filter(|&index| belongs(index)).fold(0, |set, index| set | 1 << index)
    }

    /// No field's absolute value or length is over `max`, and no amount over its entry in `totals`.
    pub fn slots(&self, max: Option<i128>, totals: &[i128]) -> Vec<VariableSlot> {
        let cap = |range: Range, unit: i128| match max.map(|max| max.saturating_mul(unit)) {
            Some(max) => range.from(-max).up_to(max),
            None => range,
        };
        let range = |variable| match variable {
            Variable::Item(field) | Variable::Previous(field) => match &self.schema.fields[field] {
                field if field.is_text() => Range { low: 0, high: u32::from(char::MAX).into() },
                field => {
                    let is_wide = field.wide || (field.depth() == 0 && field.decimals() > 0);
                    cap(
                        Range::of_bits(if is_wide { 127 } else { 63 }),
                        10i128.pow(field.decimals()),
                    )
                }
            },
            Variable::Word(_) => Range { low: -1, high: MAX_LEN },
            Variable::Len { .. } => cap(Range { low: 0, high: MAX_LEN }, 1),
            Variable::Index(_)
            | Variable::Size
            | Variable::ListSummary(ListSummary::Distinct(_) | ListSummary::Count(_), _) => {
                Range { low: 0, high: MAX_LEN }
            }
            Variable::ListSummary(..) => Range::of_bits(110),
            Variable::Allowance(total) => Range::of_bits(110).up_to(totals[total]),
        };
        let slot = |(index, &variable)| VariableSlot {
            range: range(variable),
            level: self.level(index),
            turn: self.turn(index),
        };
        self.all.iter().enumerate().map(slot).collect()
    }

    /// The length of a field's list or text that is within `level` lists.
    pub fn len(&mut self, field: usize, level: usize) -> Option<Node> {
        let schema = self.schema;
        let line = schema.lines.iter().position(|line| line.contains(&field))?;
        let section = schema.sections.iter().find(|section| section.lines.contains(&line))?;
        let is_repeated = usize::from(section.repeats.is_some());
        match (&section.repeats, &schema.fields[field].length) {
            (Some(repeats), _) if level == 0 => self.term(&repeats.term),
            (_, Length::List(len)) if level == is_repeated => self.term(&len.term),
            _ => self.node(Variable::Len { field, level }),
        }
    }

    /// The length of the list in which the variable at `index` takes its values.
    pub fn count(&mut self, index: usize) -> Option<Node> {
        self.len(self.field_of(index)?, self.level(index).checked_sub(1)?)
    }

    fn term(&mut self, term: &Term) -> Option<Node> {
        Some(match *term {
            Term::Constant(value) => self.graph.constant(value),
            Term::Latest(field) => self.node_of(field),
            Term::TextLen(field) => self.len(field, self.schema.fields[field].depth())?,
            Term::Aggregate { aggregate: Aggregate::Len, field, is_inner } => {
                self.len(field, usize::from(is_inner))?
            }
            Term::Aggregate { aggregate, field, .. } => {
                self.node(Variable::ListSummary(ListSummary::Of(aggregate), field))?
            }
            Term::Arithmetic(operation, ref operands) => {
                let [a, b] = [self.term(&operands[0])?, self.term(&operands[1])?];
                self.graph.binary(binary(operation), a, b)
            }
            Term::Choice(ref parts) => {
                let [test, a, b] =
                    [self.term(&parts[0])?, self.term(&parts[1])?, self.term(&parts[2])?];
                let holds = self.graph.truth(test);
                self.graph.select(holds, a, b)
            }
        })
    }
}

fn binary(operation: Arithmetic) -> Binary {
    match operation {
        Arithmetic::Add => Binary::Add,
        Arithmetic::Subtract => Binary::Subtract,
        Arithmetic::Multiply => Binary::Multiply,
        Arithmetic::Divide => Binary::Divide,
        Arithmetic::Modulo => Binary::Modulo,
        Arithmetic::Power => Binary::Power,
        Arithmetic::And => Binary::And,
        Arithmetic::Or => Binary::Or,
        Arithmetic::Xor => Binary::Xor,
        Arithmetic::Min => Binary::Min,
        Arithmetic::Max => Binary::Max,
        Arithmetic::Less => Binary::Less,
        Arithmetic::Equal => Binary::Equal,
    }
}
