//! Names, and the calls that they live in.

use std::collections::{BTreeMap, HashMap};

use super::builtins::Builtin;
use super::{Lowering, Value};
use crate::engine::lanes::graph::{End, Node, Operation};
use crate::lang::ast::{Function, Name};
use crate::lang::{CompileError, CompileResult, Globals, Span};

/// Each with the place of an assignment to it. Sorted, so that a file always gives one graph.
pub(super) type Variables<'a> = BTreeMap<&'a str, (Value<'a>, Span)>;

#[derive(Default)]
pub(super) struct Frame<'a> {
    /// `None` for the module.
    function: Option<&'a Function>,
    /// The frame that the function was defined in. Functions are not values, so none outlives it.
    outer: usize,
    variables: Variables<'a>,
}

impl<'a> Lowering<'a> {
    pub fn globals(&self) -> Globals<'a> {
        let variables = self.frames[0].variables.iter();
        variables.map(|(&name, (value, span))| (name, (self.constant(value), *span))).collect()
    }

    pub(super) fn innermost(&self) -> usize {
        self.frames.len() - 1
    }

    pub(super) fn variables(&mut self) -> &mut Variables<'a> {
        let innermost = self.innermost();
        &mut self.frames[innermost].variables
    }

    pub(super) fn assign(&mut self, name: &'a Name, value: Value<'a>) {
        self.variables().insert(&name.text, (value, name.span));
    }

    fn visible_frames(&self) -> impl Iterator<Item = &Frame<'a>> {
        std::iter::successors(self.frames.last(), |frame| {
            frame.function.map(|_| &self.frames[frame.outer])
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<Value<'a>> {
        for frame in self.visible_frames() {
            if let Some((value, _)) = frame.variables.get(name) {
                return Some(value.clone());
            }
            if frame.function.is_some_and(|function| function.locals.contains(name)) {
                return Some(Value::Nothing);
            }
        }
        Builtin::global(name).map(Value::Builtin)
    }

    pub(super) fn look_up(&mut self, name: &str, span: Span) -> CompileResult<Value<'a>> {
        let Some(value) = self.find(name) else {
            let defined = self.visible_frames().flat_map(|frame| frame.variables.keys().copied());
            return Err(Builtin::undefined(name, span, defined));
        };
        let Some((unassigned, value)) = value.without_nothing() else { return Ok(value) };
        let complaint = format!("`{name}` is used before it is assigned");
        if matches!(value, Value::Nothing) {
            return Err(CompileError::new(span, complaint));
        }
        let assigned = self.graph.not(unassigned);
        self.require(assigned, span, &complaint).map(|()| value)
    }

    /// Writes out a call. The result is `None` if no path returns.
    pub(super) fn run(
        &mut self,
        function: &'a Function,
        outer: usize,
        arguments: Vec<Value<'a>>,
        span: Span,
        is_solve: bool,
    ) -> CompileResult<Option<Value<'a>>> {
        let mut running = self.frames.iter().filter_map(|frame| frame.function);
        if running.any(|running| std::ptr::eq(running, function)) {
            let message =
                format!("recursion is not supported: `{}` calls itself", function.name.text);
            return Err(CompileError::new(span, message).hint("an answer must be a closed formula"));
        }
        self.spend(arguments.len(), span)?;
        self.frames.push(Frame { function: Some(function), outer, variables: Variables::new() });
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(name, value)| self.assign(name, value));
        let completion = self.nested(span, |this| this.block(&function.body, is_solve));
        self.frames.pop();
        Ok(completion?.value)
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
