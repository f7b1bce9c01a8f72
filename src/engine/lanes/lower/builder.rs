//! Lowering's checked arithmetic and its text, for a caller that has other code than a syntax tree.

use std::rc::Rc;
use std::sync::Arc;

use super::{Lowering, Value, refuse};
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::LaneSolution;
use crate::engine::lanes::graph::{Graph, Node, Operation};
use crate::engine::lanes::limits::MAX_TEXT_PARTS;
use crate::engine::lanes::text::{TextPart, template};
use crate::engine::lanes::unexplained::UnexplainedFormula;
use crate::lang::{CompileResult, Span};
use crate::padding::Padding;
use crate::schema::{MAX_FIELDS, Schema};

/// Lanes work out every branch, so a larger formula is slower than machine code.
const MAX_OPERATIONS: usize = 600;

/// A string that depends on the case.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Phrase(Rc<[TextPart]>);

pub(crate) struct FormulaBuilder {
    lowering: Lowering<'static>,
    /// What a refusal points to.
    pub span: Span,
}

impl FormulaBuilder {
    /// The field that stands for the case's number. It may only be printed.
    const CASE_NUMBER: usize = MAX_FIELDS - 1;
    pub const MAX_FIELDS: usize = Self::CASE_NUMBER;

    pub fn new(span: Span) -> Self {
        Self { lowering: Lowering::empty(), span }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.lowering.graph
    }

    pub fn value(&self, node: Node) -> Option<i128> {
        self.lowering.graph.value(node)
    }

    pub fn refuse<T>(&self, construct: &str) -> CompileResult<T> {
        refuse(self.span, construct)
    }

    /// Has the checks from now on apply only to the cases for which `condition` holds.
    pub fn set_reach(&mut self, condition: Node) {
        self.lowering.reach = condition;
    }

    pub fn require(&mut self, holds: Node) -> CompileResult<()> {
        self.lowering.confine(holds, self.span, "code that no case gets through")
    }

    pub fn checked(&mut self, operation: Binary, a: Node, b: Node) -> CompileResult<Node> {
        self.lowering.checked(operation, a, b, self.span)
    }

    pub fn square_root(&mut self, value: Node) -> CompileResult<Node> {
        self.lowering.square_root(value, self.span)
    }

    pub fn power_modulo(&mut self, operands: [Node; 3]) -> CompileResult<Node> {
        self.lowering.power_modulo(operands, self.span)
    }

    /// `a if condition else b`, as a minimum, a maximum or a magnitude where it is one. Those have
    /// tighter ranges.
    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        let graph = self.graph();
        let Operation::Binary(Binary::Less | Binary::AtMost, [low, high]) =
            *graph.operation(condition)
        else {
            return graph.select(condition, a, b);
        };
        let negates = |negated: Node, value| {
            *graph.operation(negated) == Operation::Binary(Binary::Subtract, [Node::ZERO, value])
        };
        match (a, b) {
            _ if (a, b) == (low, high) => graph.binary(Binary::Min, a, b),
            _ if (a, b) == (high, low) => graph.binary(Binary::Max, a, b),
            _ if (low, high) == (b, Node::ZERO) && negates(a, b) => {
                graph.add(Operation::Unary(Unary::Abs, b))
            }
            _ if (low, high) == (Node::ZERO, a) && negates(b, a) => {
                graph.add(Operation::Unary(Unary::Abs, a))
            }
            _ => graph.select(condition, a, b),
        }
    }

    pub fn word(&mut self, text: &str) -> CompileResult<Phrase> {
        let part = (!text.is_empty()).then(|| self.lowering.word(text, self.span)).transpose()?;
        Ok(Phrase(part.into_iter().collect()))
    }

    pub fn digits(&self, value: Node) -> Phrase {
        Phrase([TextPart::Number { value, shown: Node::TRUE, padding: Padding::NONE }].into())
    }

    pub fn case_number(&mut self) -> Phrase {
        let field = self.graph().add(Operation::Field(Self::CASE_NUMBER));
        self.digits(field)
    }

    pub fn literal(&self, phrase: &Phrase) -> Option<&str> {
        self.lowering.literal(&phrase.0)
    }

    pub fn concatenate(&self, phrases: &[Phrase]) -> CompileResult<Phrase> {
        let parts: Rc<[_]> = phrases.iter().flat_map(|phrase| phrase.0.iter().cloned()).collect();
        if parts.len() > MAX_TEXT_PARTS {
            self.refuse("a text of too many parts")
        } else {
            Ok(Phrase(parts))
        }
    }

    pub fn are_equal(&mut self, a: &Phrase, b: &Phrase) -> CompileResult<Node> {
        self.lowering.same_text(&a.0, &b.0, self.span)
    }

    /// `a if condition else b`.
    pub fn choose(
        &mut self,
        condition: Node,
        Phrase(a): &Phrase,
        Phrase(b): &Phrase,
    ) -> CompileResult<Phrase> {
        let start = a.iter().zip(&**b).take_while(|(a, b)| a == b).count();
        let end = a[start..]
            .iter()
            .rev()
            .zip(b[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let [this, that] = [a, b].map(|parts| &parts[start..parts.len() - end]);
        let Value::Text(middle) = self.lowering.merge_text(condition, this, that, self.span)?
        else {
            return self.refuse("this text");
        };
        Ok(Phrase([&a[..start], &middle, &a[a.len() - end..]].concat().into()))
    }

    /// What prints the `prefix` and the `answer` for cases of `schema`.
    pub fn finish(
        mut self,
        schema: &Schema,
        prefix: &[String],
        answer: &Phrase,
    ) -> CompileResult<LaneSolution> {
        let (number, mut parts) = (self.case_number(), Vec::new());
        for part in &*answer.0 {
            let known = match *part {
                TextPart::Number { value, shown: Node::TRUE, .. } => self.value(value),
                _ => None,
            };
            parts.push(
                known.map_or(Ok(part.clone()), |it| {
                    self.lowering.word(&it.to_string(), self.span)
                })?,
            );
        }
        let Lowering { mut graph, words, checks, .. } = self.lowering;
        let (template, columns) =
            template((prefix, ""), &parts, number.0.first(), &words, &mut graph, self.span)?;
        let conditions: Vec<_> = checks.iter().map(|check| check.passes).collect();
        let roots = [&columns[..], &conditions].concat();
        if roots.iter().any(|&root| graph.fields_of(root) >> Self::CASE_NUMBER != 0) {
            return refuse(self.span, "a case's number that is not always printed");
        } else if graph.needed_by(&roots).into_iter().filter(|&it| it).count() > MAX_OPERATIONS {
            return refuse(self.span, "a formula that is too large");
        }
        Ok(LaneSolution {
            program: Arc::new(UnexplainedFormula::new(&graph, schema, &columns, &conditions)),
            template,
        })
    }
}
