//! A syntax tree to a graph, by running it once on unknown fields.
//!
//! Both sides of every branch are run and their values merged with selects, and helpers are written
//! out where they are called. Whatever could raise an exception becomes a [`Check`].

mod builder;
mod builtins;
mod comparison;
mod expression;
mod numbers;
mod scope;
mod statement;
mod text;
mod top_level;
mod value;

use std::collections::BTreeMap;

use super::check::{Branch, Check, CheckKind};
use super::graph::{Graph, Node, Operation};
use super::limits::{MAX_INLINED_NESTING, MAX_OPERATIONS, MAX_STEPS};
use super::text::{TextPart, Words};
use super::widen::widen_fields;
use crate::lang::ast::{Function, Module, Statement, always_returns};
use crate::lang::{CompileError, CompileResult, Constant, Span};
use crate::schema::Schema;
pub(crate) use builder::{FormulaBuilder, Phrase};
use scope::InlinedCall;
use value::Value;

#[derive(Clone)]
pub(crate) struct Lowering<'a> {
    pub(super) graph: Graph,
    pub(super) words: Words,
    /// In the order that Python would make them.
    pub(super) checks: Vec<Check>,
    pub(super) branches: Vec<Branch>,
    /// The sides of each comparison in the `assert`s that open `solve`.
    pub(super) opening_comparisons: Vec<[Node; 2]>,
    /// The first reason why a statement of the top level was passed over.
    obstacle: Option<Box<CompileError>>,
    /// Floats and dicts, which settings may hold and formulas cannot use.
    inert: BTreeMap<&'a str, Constant>,
    in_opening_assert: bool,
    is_asserting: bool,
    /// The module's, then one for each call under way.
    frames: Vec<InlinedCall<'a>>,
    /// Whether a case gets to the code being run.
    reach: Node,
    depth: usize,
    steps: usize,
    tests: usize,
}

impl<'a> Lowering<'a> {
    /// Runs the module's own statements, which define its constants and functions.
    pub fn new(module: &'a Module) -> CompileResult<Self> {
        let mut lowering = Self::empty();
        lowering.top_level(module).map(|()| lowering)
    }

    fn empty() -> Self {
        Self {
            graph: Graph::new(Vec::new()),
            words: Words::new(),
            checks: Vec::new(),
            branches: Vec::new(),
            opening_comparisons: Vec::new(),
            obstacle: None,
            inert: BTreeMap::new(),
            in_opening_assert: false,
            is_asserting: false,
            frames: vec![InlinedCall::default()],
            reach: Node::TRUE,
            depth: 0,
            steps: 0,
            tests: 0,
        }
    }

    pub fn into_obstacle(self) -> Option<Box<CompileError>> {
        self.obstacle
    }

    /// Runs `solve`, and returns the text of its answer.
    pub(super) fn solve(&mut self, solve: &'a Function) -> CompileResult<Vec<TextPart>> {
        let (fields, span) = (self.fields(solve), solve.name.span);
        let answer = self.run(solve, &solve.body, 0, fields, span, true)?;
        let answer = self.returned(solve, answer)?;
        self.answer_text(&answer, span)
    }

    pub(super) fn take_branches(&mut self) -> Vec<Branch> {
        self.tests = 0;
        std::mem::take(&mut self.branches)
    }

    /// Runs only the `assert`s that open `solve`.
    pub(super) fn opening_asserts(&mut self, solve: &'a Function) -> CompileResult<()> {
        let fields = self.fields(solve);
        self.run(solve, solve.opening_asserts(), 0, fields, solve.name.span, true).map(drop)
    }

    /// Gives 128 bits to the fields of `schema` that those `assert`s ask it for, as far as they
    /// are about lone integers.
    pub fn widen_fields(mut self, solve: &'a Function, schema: &mut Schema) {
        let fields = self.fields(solve).into_iter().zip(&schema.fields);
        let fields = fields
            .map(|(value, field)| if field.is_lone_integer() { value } else { Value::Unknown });
        self.enter(solve, 0, fields.collect());
        self.in_opening_assert = true;
        for statement in solve.opening_asserts() {
            let Statement::Assert { test, .. } = statement else { continue };
            for part in test.conjuncts() {
                // Bounds found so far narrow the later comparisons, as they do in a formula.
                _ = self.condition(part).and_then(|holds| self.assume(holds, part.span));
            }
        }
        widen_fields(schema, &self.graph, &self.opening_comparisons);
    }

    pub(super) fn limits(&mut self, limits: &'a Function) -> CompileResult<()> {
        let fields = self.fields(limits);
        match self.run(limits, &limits.body, 0, fields, limits.name.span, false)? {
            None | Some(Value::Nothing) => Ok(()),
            Some(_) => {
                Err(CompileError::new(limits.name.span, "what `limits` returns would be ignored")
                    .hint("state each limit with `assert`")
                    .for_every_engine())
            }
        }
    }

    fn fields(&mut self, function: &Function) -> Vec<Value<'a>> {
        let fields = 0..function.parameters.len();
        fields.map(|field| Value::integer(self.graph.add(Operation::Field(field)))).collect()
    }

    /// The value of a call whose result is used. `None` means that no case gets through it.
    fn returned(
        &mut self,
        function: &Function,
        result: Option<Value<'a>>,
    ) -> CompileResult<Value<'a>> {
        let value = result.unwrap_or(Value::integer(Node::ZERO));
        if always_returns(&function.body) && value.without_nothing().is_none() {
            return Ok(value);
        }
        refuse(function.name.span, "a path that returns no value")
    }

    /// Rejects the cases that get here unless `holds`.
    fn check(&mut self, holds: Node, span: Span, cause: CheckKind) {
        let fails = self.graph.not(holds);
        let fails_here = self.graph.and(self.reach, fails);
        let passes = self.graph.not(fails_here);
        if passes != Node::TRUE {
            self.checks.push(Check { passes, span, cause });
        }
    }

    /// As [`check`](Self::check), for an exception. One that every case would raise is an error.
    fn require(&mut self, holds: Node, span: Span, complaint: &str) -> CompileResult<()> {
        if (self.reach, holds) == (Node::TRUE, Node::FALSE) {
            return Err(CompileError::new(span, complaint).for_every_engine());
        }
        self.check(holds, span, CheckKind::Exception(complaint.into()));
        Ok(())
    }

    /// Leaves the cases that get here to the native engine unless `holds`.
    fn confine(&mut self, holds: Node, span: Span, complaint: &'static str) -> CompileResult<()> {
        if (self.reach, holds) == (Node::TRUE, Node::FALSE) {
            return Err(CompileError::new(span, complaint));
        }
        self.check(holds, span, CheckKind::Limitation(complaint));
        Ok(())
    }

    /// Runs `code` for the cases that get here and meet `condition`, if there can be any.
    fn when<T>(
        &mut self,
        condition: Node,
        code: impl FnOnce(&mut Self) -> CompileResult<T>,
    ) -> CompileResult<Option<T>> {
        let outer = self.reach;
        self.reach = self.graph.and(outer, condition);
        let result = if self.reach == Node::FALSE { Ok(None) } else { code(self).map(Some) };
        self.reach = outer;
        result
    }

    /// A test that fails an `assert` is no branch, since no valid case takes it.
    fn note_branch(&mut self, condition: Node, span: Span) {
        if !self.is_asserting {
            self.branches.push(Branch { span, reach: self.reach, condition });
        }
    }

    /// Notes a test, and narrows the reach to the cases for which it is false.
    fn pass_over(&mut self, condition: Node, span: Span) {
        self.tests += 1;
        self.note_branch(condition, span);
        let opposite = self.graph.not(condition);
        // Frozen seeds depend on the order of nodes, so the first is made though nothing reads it.
        [_, self.reach] = [condition, opposite].map(|side| self.graph.and(self.reach, side));
    }

    fn nested<T>(
        &mut self,
        span: Span,
        code: impl FnOnce(&mut Self) -> CompileResult<T>,
    ) -> CompileResult<T> {
        self.spend(1, span)?;
        if self.depth >= MAX_INLINED_NESTING {
            return refuse(span, "nesting that is too deep");
        }
        self.depth += 1;
        let result = code(self);
        self.depth -= 1;
        result
    }

    fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS || self.graph.len() > MAX_OPERATIONS
    }

    /// Counts work, so that no file can keep the compiler busy.
    fn spend(&mut self, steps: usize, span: Span) -> CompileResult<()> {
        self.steps += steps;
        let size = self.graph.len().max(self.checks.len()).max(self.tests);
        if size > MAX_OPERATIONS || self.steps > MAX_STEPS {
            return refuse(span, "a formula that is too large");
        }
        Ok(())
    }
}

/// Keeps a function out of lanes. `construct` is what `--stats` shows; if the code is wrong, the
/// native engine says how.
fn refuse<T>(span: Span, construct: &str) -> CompileResult<T> {
    Err(CompileError::new(span, construct))
}
