//! Probes in the user's code, where those were requested.

use super::arguments::Arguments;
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Probe, ProbeKind, Probing, Value};
use crate::lang::Span;
use crate::lang::ast::{Call, Relation};

/// The functions whose results stay the same for a while, and then step.
pub(super) const STEPPING: [&str; 6] = ["bit_length", "ceil", "floor", "int", "isqrt", "round"];

impl<'a> Lowerer<'a> {
    /// An `assert` has none, since no valid case fails it.
    pub(super) fn has_probes(&self, probing: Probing) -> bool {
        self.output.code.probing >= probing
            && !self.body.is_asserting
            && self.frame().has_own_spans()
    }

    fn is_known(&self, value: Value) -> bool {
        self.body.routine.constant(value).is_some()
    }

    fn index_of_probe(&mut self, probe: Probe) -> TypedValue {
        let probes = &mut self.output.code.probes;
        let index = probes.iter().position(|&known| known == probe).unwrap_or_else(|| {
            probes.push(probe);
            probes.len() - 1
        });
        self.integer(index as i64)
    }

    /// `result`, which is an integer or a truth, or what the host puts in its place.
    fn probe(
        &mut self,
        probe: Probe,
        [a, b]: [&TypedValue; 2],
        result: TypedValue,
    ) -> Flow<TypedValue> {
        let function = if result.ty == Type::Bool { "truth" } else { "integer" };
        let arguments = vec![self.index_of_probe(probe), a.clone(), b.clone(), result];
        self.call_library("probes", function, arguments)
    }

    pub(super) fn probe_test(&mut self, truth: Value, span: Span) -> Flow<Value> {
        // Every script would have a branch that no input takes, for `__name__`.
        if !self.has_probes(Probing::Branches) || self.is_script && self.is_known(truth) {
            return Ok(truth);
        }
        let probe = Probe { span, kind: ProbeKind::Test };
        self.probe(probe, [&TypedValue::NONE; 2], TypedValue::of(Type::Bool, truth))
            .map(|it| it.value)
    }

    pub(super) fn probe_step(&mut self, value: TypedValue) -> Flow<TypedValue> {
        if self.output.code.probing == Probing::Branches
            && self.has_probes(Probing::Branches)
            && value.ty.is_integer()
        {
            let probe = Probe { span: self.at.span, kind: ProbeKind::Step };
            self.probe(probe, [&TypedValue::NONE; 2], value.clone())?;
        }
        Ok(value)
    }

    /// As [`relation`](Self::relation).
    pub(super) fn probed_relation(
        &mut self,
        relation: Relation,
        [a, b]: [&TypedValue; 2],
        span: Span,
    ) -> Flow<Value> {
        use Relation::{In, Is, IsNot, NotIn};
        let holds = self.relation(relation, a, b)?;
        let is_number = |it: &TypedValue| it.ty.variants().iter().all(Type::is_number);
        let is_of_numbers =
            is_number(a) && is_number(b) && !matches!(relation, In | NotIn | Is | IsNot);
        if !self.has_probes(Probing::All) || !is_of_numbers || self.is_known(holds) {
            return Ok(holds);
        }
        let probe = Probe { span, kind: ProbeKind::Comparison(relation) };
        self.probe(probe, [a, b], TypedValue::of(Type::Bool, holds)).map(|it| it.value)
    }

    /// Passes on the `result` of an operation on integers.
    pub(super) fn probe_integer(
        &mut self,
        kind: ProbeKind,
        operands: [&TypedValue; 2],
        result: TypedValue,
    ) -> Flow<TypedValue> {
        if !self.has_probes(Probing::All) || result.ty != Type::Int || self.is_known(result.value) {
            return Ok(result);
        }
        self.probe(Probe { span: self.at.span, kind }, operands, result)
    }

    /// The result of `call`, if it is of a builtin that has probes.
    pub(super) fn probed_call(
        &mut self,
        call: &'a Call,
        callee: &TypedValue,
        arguments: &Arguments<'a>,
    ) -> Option<Flow<TypedValue>> {
        let is_probed = self.has_probes(Probing::All) && arguments.keywords.is_empty();
        let name =
            call.callee.as_name().filter(|&name| is_probed && self.resolve(name).is_none())?;
        let mut arguments = arguments.clone();
        Some(match (name, &mut arguments.positional[..]) {
            ("min" | "max", _) => {
                let index =
                    self.index_of_probe(Probe { span: self.at.span, kind: ProbeKind::Term });
                arguments.positional.splice(..0, [index, callee.clone()]);
                self.library_member("probes", "extreme")
                    .and_then(|it| self.call_value(&it, arguments))
            }
            ("abs", [operand]) => {
                let operand = operand.clone();
                self.call_value(callee, arguments)
                    .and_then(|it| self.probe_integer(ProbeKind::Magnitude, [&operand; 2], it))
            }
            ("range", bounds) if bounds.len() == call.arguments.len() => {
                let mut bounds = bounds
                    .iter_mut()
                    .zip(&call.arguments)
                    .take(2)
                    .filter(|(it, _)| it.ty == Type::Int);
                let probed = bounds.try_for_each(|(bound, written)| {
                    let probe = Probe { span: written.span, kind: ProbeKind::Bound };
                    self.probe(probe, [&TypedValue::NONE; 2], bound.clone()).map(|it| *bound = it)
                });
                probed.and_then(|()| self.call_value(callee, arguments))
            }
            _ => return None,
        })
    }
}
