//! A formula as straight-line operations on integers, each with the range of its values.
//!
//! Truth values are 0 and 1. Equal operations are shared, and whatever the ranges decide is folded
//! as it is added, so adding a graph again with narrower fields specialises it.
//!
//! A range holds in every case that reaches the operation and has failed no check before it. Other
//! cases may compute nonsense there, which no answer depends on.

mod facts;
mod range;
mod simplify;

use std::sync::Arc;

use foldhash::HashMap;

use crate::engine::arithmetic::{Binary, Integer, Unary, checked, power_modulo};
pub(crate) use range::Range;

/// An operation, which comes after its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(u32);

impl Node {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const ZERO: Self = Self::FALSE;
    pub const ONE: Self = Self::TRUE;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The end of a range that an `assert` has fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Low,
    High,
}

impl End {
    pub fn opposite(self) -> Self {
        if self == Self::Low { Self::High } else { Self::Low }
    }

    pub fn tighter(self) -> Binary {
        if self == Self::Low { Binary::Max } else { Binary::Min }
    }

    pub fn of(self, range: Range) -> i128 {
        if self == Self::Low { range.low } else { range.high }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Constant(i128),
    Field(usize),
    Unary(Unary, Node),
    Binary(Binary, [Node; 2]),
    /// Whether the result fits in 128 bits.
    Fits(Binary, [Node; 2]),
    /// The first operand, which is known not to pass the second at that end.
    Bounded(End, [Node; 2]),
    /// A condition, the value if it holds, and the value if not.
    Select([Node; 3]),
    PowerModulo([Node; 3]),
    LookUp(Arc<[i128]>, Node),
}

impl Operation {
    pub fn operands(&self) -> &[Node] {
        match self {
            Self::Constant(_) | Self::Field(_) => &[],
            Self::Unary(_, operand) | Self::LookUp(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) | Self::Fits(_, operands) | Self::Bounded(_, operands) => {
                operands
            }
            Self::Select(operands) | Self::PowerModulo(operands) => operands,
        }
    }

    fn with_operands(&self, replace: impl Fn(Node) -> Node) -> Self {
        match self.clone() {
            leaf @ (Self::Constant(_) | Self::Field(_)) => leaf,
            Self::Unary(operation, operand) => Self::Unary(operation, replace(operand)),
            Self::Binary(operation, operands) => Self::Binary(operation, operands.map(replace)),
            Self::Fits(operation, operands) => Self::Fits(operation, operands.map(replace)),
            Self::Bounded(end, operands) => Self::Bounded(end, operands.map(replace)),
            Self::Select(operands) => Self::Select(operands.map(replace)),
            Self::PowerModulo(operands) => Self::PowerModulo(operands.map(replace)),
            Self::LookUp(table, index) => Self::LookUp(table, replace(index)),
        }
    }

    fn evaluate(&self, case: &[i128], value: impl Fn(Node) -> i128) -> i128 {
        match *self {
            Self::Constant(constant) => constant,
            Self::Field(field) => case[field],
            Self::Unary(operation, operand) => value(operand).unary(operation),
            Self::Binary(operation, [a, b]) => value(a).binary(operation, value(b)),
            Self::Fits(operation, [a, b]) => {
                checked(operation, value(a), value(b)).is_some().into()
            }
            Self::Bounded(_, [bounded, _]) => value(bounded),
            Self::Select([condition, a, b]) => value(if value(condition) != 0 { a } else { b }),
            Self::PowerModulo([a, b, modulus]) => power_modulo(value(a), value(b), value(modulus)),
            Self::LookUp(ref table, index) => {
                table[value(index).clamp(0, table.len() as i128 - 1) as usize]
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    operations: Vec<Operation>,
    ranges: Vec<Range>,
    /// Whether each node is 0 or 1 even in the cases that do not reach it.
    always_truths: Vec<bool>,
    /// A bit for each field that a node depends on.
    fields: Vec<u64>,
    /// The node under each one's bounds.
    unbounded: Vec<Node>,
    known: HashMap<Operation, Node>,
    /// Any field that is not listed may have any value.
    field_ranges: Vec<Range>,
}

impl Graph {
    pub fn new(field_ranges: Vec<Range>) -> Self {
        let mut graph = Self {
            operations: Vec::new(),
            ranges: Vec::new(),
            always_truths: Vec::new(),
            fields: Vec::new(),
            unbounded: Vec::new(),
            known: HashMap::default(),
            field_ranges,
        };
        graph.constant(0);
        graph.constant(1);
        graph
    }

    pub fn len(&self) -> usize {
        self.operations.len()
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (0..self.len() as u32).map(Node)
    }

    pub fn operation(&self, node: Node) -> &Operation {
        &self.operations[node.index()]
    }

    pub fn range(&self, node: Node) -> Range {
        self.ranges[node.index()]
    }

    /// A bit for each field that `node` depends on.
    pub fn fields_of(&self, node: Node) -> u64 {
        self.fields[node.index()]
    }

    /// The value of a node that has only one.
    pub fn value(&self, node: Node) -> Option<i128> {
        self.range(node).only()
    }

    pub fn add(&mut self, operation: Operation) -> Node {
        if let Some(&node) = self.known.get(&operation) {
            return node;
        }
        let operands = operation.operands();
        let range =
            if !operands.is_empty() && operands.iter().all(|&node| self.value(node).is_some()) {
                Range::of(operation.evaluate(&[], |node| self.range(node).low))
            } else {
                self.range_of(&operation)
            };
        let simpler = match (range.only(), &operation) {
            (_, Operation::Constant(_)) => None,
            (Some(value), _) => Some(self.constant(value)),
            (None, _) => self.simplify(&operation, range),
        };
        let node = simpler.unwrap_or_else(|| {
            self.operations.push(operation.clone());
            self.ranges.push(range);
            self.fields.push(match operation {
                Operation::Field(field) => 1 << field,
                Operation::Bounded(_, [value, _]) => self.fields_of(value),
                _ => operands.iter().fold(0, |fields, &operand| fields | self.fields_of(operand)),
            });
            self.always_truths.push(self.gives_truth(&operation));
            let node = Node(self.len() as u32 - 1);
            self.unbounded.push(match operation {
                Operation::Bounded(_, [value, _]) => self.unbounded(value),
                _ => node,
            });
            node
        });
        self.known.insert(operation, node);
        node
    }

    fn is_always_truth(&self, node: Node) -> bool {
        self.always_truths[node.index()]
    }

    fn gives_truth(&self, operation: &Operation) -> bool {
        use Binary::*;
        match *operation {
            Operation::Constant(0 | 1)
            | Operation::Fits(..)
            | Operation::Binary(Less | AtMost | Equal | Unequal, _) => true,
            Operation::Binary(And, [a, b]) => self.is_always_truth(a) || self.is_always_truth(b),
            Operation::Binary(Or | Xor, [a, b]) | Operation::Select([_, a, b]) => {
                self.is_always_truth(a) && self.is_always_truth(b)
            }
            _ => false,
        }
    }

    pub fn constant(&mut self, value: i128) -> Node {
        self.add(Operation::Constant(value))
    }

    pub fn binary(&mut self, operation: Binary, a: Node, b: Node) -> Node {
        self.add(Operation::Binary(operation, [a, b]))
    }

    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        self.add(Operation::Select([condition, a, b]))
    }

    pub fn and(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Or, a, b)
    }

    pub fn not(&mut self, node: Node) -> Node {
        self.binary(Binary::Equal, node, Node::ZERO)
    }

    pub fn truth(&mut self, node: Node) -> Node {
        self.binary(Binary::Unequal, node, Node::ZERO)
    }

    /// For each node, whether any of `roots` depends on it.
    pub fn needed_by(&self, roots: &[Node]) -> Vec<bool> {
        let mut needed = vec![false; self.len()];
        roots.iter().for_each(|root| needed[root.index()] = true);
        for node in self.nodes().rev() {
            if needed[node.index()] {
                self.operation(node)
                    .operands()
                    .iter()
                    .for_each(|operand| needed[operand.index()] = true);
            }
        }
        needed
    }

    /// The graph of `roots` for narrower fields, and the roots in it.
    pub fn specialise(&self, field_ranges: Vec<Range>, roots: &[Node]) -> (Self, Vec<Node>) {
        let (mut graph, needed) = (Self::new(field_ranges), self.needed_by(roots));
        let mut copies = vec![Node::ZERO; self.len()];
        for node in self.nodes().filter(|node| needed[node.index()]) {
            copies[node.index()] =
                graph.add(self.operation(node).with_operands(|old| copies[old.index()]));
        }
        (graph, roots.iter().map(|root| copies[root.index()]).collect())
    }

    /// Brings the `values` of some `nodes` up to date with a changed case.
    #[inline]
    pub fn update(&self, nodes: &[Node], case: &[i128], values: &mut [i128]) {
        for &node in nodes {
            values[node.index()] = self.operation(node).evaluate(case, |node| values[node.index()]);
        }
    }

    /// Fills `values` with every node's value for one case.
    pub fn evaluate(&self, case: &[i128], values: &mut Vec<i128>) {
        values.clear();
        for operation in &self.operations {
            let value = operation.evaluate(case, |node| values[node.index()]);
            values.push(value);
        }
    }
}
