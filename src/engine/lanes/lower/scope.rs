//! Names, and the calls that they live in.

use std::collections::{BTreeMap, HashMap};

use super::builtins::Builtin;
use super::{Lowering, Value, refuse};
use crate::engine::lanes::graph::{End, Node, Operation};
use crate::lang::ast::{Function, Name, Parameter, ParameterKind, Statement};
use crate::lang::{CompileError, CompileResult, Span};

/// Each with the place of an assignment to it. Sorted, so that a file always gives one graph.
pub(super) type Bindings<'a> = BTreeMap<&'a str, (Value<'a>, Span)>;

#[derive(Clone, Default)]
pub(super) struct InlinedCall<'a> {
    /// `None` for the module.
    function: Option<&'a Function>,
    /// The frame that the function was defined in. Functions are not values, so none outlives it.
    outer: usize,
    pub variables: Bindings<'a>,
}

impl<'a> Lowering<'a> {
    pub(super) fn innermost(&self) -> usize {
        self.frames.len() - 1
    }

    pub(super) fn variables(&mut self) -> &mut Bindings<'a> {
        let innermost = self.innermost();
        &mut self.frames[innermost].variables
    }

    pub(super) fn assign(&mut self, name: &'a Name, value: Value<'a>) {
        self.variables().insert(&name.text, (value, name.span));
    }

    fn visible_frames(&self) -> impl Iterator<Item = &InlinedCall<'a>> {
        std::iter::successors(self.frames.last(), |frame| {
            frame.function.map(|_| &self.frames[frame.outer])
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<Value<'a>> {
        for frame in self.visible_frames() {
            if let Some((value, _)) = frame.variables.get(name) {
                return Some(value.clone());
            }
            if frame.function.is_some_and(|function| function.scope.locals.contains_key(name)) {
                return Some(Value::Nothing);
            }
        }
        Builtin::global(name).map(Value::Builtin)
    }

    pub(super) fn look_up(&mut self, name: &str, span: Span) -> CompileResult<Value<'a>> {
        let Some(value) = self.find(name) else {
            return refuse(span, &format!("`{name}`"));
        };
        if matches!(value, Value::Unknown) {
            return refuse(span, "a constant that only the native engine holds");
        }
        let Some((unassigned, value)) = value.without_nothing() else { return Ok(value) };
        let complaint = format!("`{name}` is used before it is assigned");
        if matches!(value, Value::Nothing) {
            return Err(CompileError::new(span, complaint));
        }
        let assigned = self.graph.not(unassigned);
        self.require(assigned, span, &complaint).map(|()| value)
    }

    /// Inlines a call. The result is `None` if no path returns.
    pub(super) fn run(
        &mut self,
        function: &'a Function,
        body: &'a [Statement],
        outer: usize,
        arguments: Vec<Value<'a>>,
        span: Span,
        is_solve: bool,
    ) -> CompileResult<Option<Value<'a>>> {
        if !is_plain(function) {
            return refuse(function.name.span, "a decorator, a default or `nonlocal`");
        }
        let mut running = self.frames.iter().filter_map(|frame| frame.function);
        if running.any(|running| std::ptr::eq(running, function)) {
            return refuse(span, "recursion");
        }
        self.spend(arguments.len(), span)?;
        self.enter(function, outer, arguments);
        let completion = self.nested(span, |this| this.block(body, is_solve));
        self.frames.pop();
        Ok(completion?.value)
    }

    pub(super) fn enter(
        &mut self,
        function: &'a Function,
        outer: usize,
        arguments: Vec<Value<'a>>,
    ) {
        self.frames.push(InlinedCall {
            function: Some(function),
            outer,
            variables: Bindings::new(),
        });
        for (parameter, value) in function.parameters.iter().zip(arguments) {
            self.assign(&parameter.name, value);
        }
    }

    /// Gives the variables the bounds that follow from `condition`, which has been checked.
    pub(super) fn assume(&mut self, condition: Node, span: Span) -> CompileResult<()> {
        let orderings = self.graph.orderings(condition);
        let mut bounded: HashMap<Node, Node> = HashMap::new();
        // Lower bounds travel forward along a chain of comparisons, and upper bounds backward.
        let forward = orderings.iter().map(|&[low, high]| (End::Low, high, low));
        let backward = orderings.iter().rev().map(|&[low, high]| (End::High, low, high));
        for (end, value, bound) in forward.chain(backward) {
            let operands = [value, bound]
                .map(|node| *bounded.get(&self.graph.unbounded(node)).unwrap_or(&node));
            bounded.insert(
                self.graph.unbounded(value),
                self.graph.add(Operation::Bounded(end, operands)),
            );
        }
        let mut variables = std::mem::take(self.variables());
        for (value, _) in variables.values_mut() {
            if let Value::Number(number) = value {
                number.node =
                    *bounded.get(&self.graph.unbounded(number.node)).unwrap_or(&number.node);
            }
        }
        let count = variables.len();
        *self.variables() = variables;
        self.spend(count + orderings.len(), span)
    }
}

pub(super) fn is_plain(function: &Function) -> bool {
    let is_plain = |parameter: &Parameter| {
        parameter.kind == ParameterKind::Plain && parameter.default.is_none()
    };
    function.decorators.is_empty()
        && function.scope.yields == 0
        && function.scope.nonlocal.is_empty()
        && function.parameters.iter().all(is_plain)
}
