//! Reads [`Constraints`] out of `assert`s, by running them once on unknown fields.
//!
//! A loop's body is run once, for any item. Whatever is not understood is passed over, since every
//! case is still put through the `assert`s. A constraint that says more than they do loses valid
//! cases.

mod calls;
mod constants;
mod exits;
mod expression;
mod loops;
mod numbers;
mod requirement;
mod structure;
mod symbol;

use std::collections::BTreeSet;

use super::constraints::Constraints;
use super::variables::{Variable, nesting};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Graph, Node};
use crate::lang::ast::{Expression, ExpressionKind, Function, Relation, Statement, Target};
use crate::lang::{CaseExpression, Span};
pub(super) use constants::TopLevelNames;
pub(super) use exits::Jump;
use loops::Reads;
use symbol::{FieldPart, FixedPoint, Names, Symbol};

/// So many expressions are looked at, and helpers are followed so deep.
const MAX_EXPRESSIONS: usize = 200_000;
const MAX_CALL_DEPTH: usize = 6;

/// What becomes of an expression that is returned or yielded.
type Receiver<'r, 'a, 'p> = &'r mut dyn FnMut(&mut Analyser<'a, 'p>, &'a Expression);

pub(super) struct Analyser<'a, 'p> {
    pub constraints: Constraints<'p>,
    top_level: TopLevelNames<'a>,
    /// A loop with a jump beyond this one is not read.
    ignored_jump: Jump,
    names: Names<'a>,
    /// Whether a case gets here, and whether the loops around go through the current items.
    guard: Node,
    is_visited: Node,
    /// The level of the lists that a new loop over a range would go through.
    level: usize,
    /// What the current loop of each level has read.
    reads: [Reads; 3],
    /// The result that the current function is required to have.
    wanted_result: Option<bool>,
    /// The positions that have been found to be those of last items.
    last_positions: BTreeSet<Node>,
    /// The numbers that a `min`, a `max` or a `sum` has been given so far, with their guards.
    gathered: Vec<(Node, FixedPoint)>,
    /// Of the current `assert`, or of the setting that is being read in its place.
    span: Span,
    is_in_setting: bool,
    /// Whether the current expression is part of one that reads no field.
    is_in_constant: bool,
    call_depth: usize,
    expressions: usize,
}

impl<'a, 'p> Analyser<'a, 'p> {
    pub fn new(
        constraints: Constraints<'p>,
        top_level: TopLevelNames<'a>,
        ignored_jump: Jump,
    ) -> Self {
        Self {
            ignored_jump,
            constraints,
            top_level,
            names: Names::new(),
            guard: Node::TRUE,
            is_visited: Node::TRUE,
            level: 0,
            reads: Default::default(),
            wanted_result: None,
            last_positions: BTreeSet::new(),
            gathered: Vec::new(),
            span: Span::default(),
            is_in_setting: false,
            is_in_constant: false,
            call_depth: 0,
            expressions: 0,
        }
    }

    /// Reads some statements of a function that takes the fields.
    pub fn read(&mut self, function: &'a Function, statements: &'a [Statement]) {
        self.is_in_setting = false;
        self.bind_fields(function);
        self.block(statements, &mut |_, _| {});
    }

    /// Reads the condition of a group, or with its index an amount of `MAX_TOTAL`.
    pub fn read_setting(&mut self, setting: &'a CaseExpression, total: Option<usize>) {
        (self.span, self.is_in_setting) = (setting.span, true);
        self.bind_fields(&setting.function);
        self.block(&setting.function.body, &mut |this, amount| {
            let allowance = total.and_then(|total| this.variable(Variable::Allowance(total)));
            let Some(allowance) = allowance else { return };
            if amount.is_comparison() {
                let is_spent = this.constraints.binary(Binary::Less, allowance, Node::ONE);
                this.under(is_spent, |this| this.require(amount, false));
            } else {
                let amount = this.evaluate(amount);
                this.require_link(&amount, Relation::AtMost, &Symbol::Number(allowance.into()));
            }
        });
    }

    fn bind_fields(&mut self, function: &'a Function) {
        self.names = Self::unbound_locals(function);
        for (field, parameter) in function.parameters.iter().enumerate() {
            let symbol = self.part_of(field, 0);
            self.names.insert(&parameter.name.text, symbol);
        }
    }

    /// They hide the names of the top level.
    fn unbound_locals(function: &'a Function) -> Names<'a> {
        function.scope.locals.keys().map(|name| (&**name, Symbol::Unknown)).collect()
    }

    /// What a field is within the current item of `level` lists.
    fn part_of(&mut self, field: usize, level: usize) -> Symbol<'a> {
        if level < nesting(&self.constraints.variables.schema.fields[field]) {
            return Symbol::Part(FieldPart { field, level, skipped: None, stop: None });
        }
        let node = self.constraints.variables.node_of(field);
        self.item_of(field, node.into())
    }

    fn item_of(&self, field: usize, number: FixedPoint) -> Symbol<'a> {
        match &self.constraints.variables.schema.fields[field] {
            field if field.is_text() => Symbol::Character(number),
            field => Symbol::Number(FixedPoint { decimals: field.decimals(), ..number }),
        }
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.constraints.variables.graph
    }

    fn variable(&mut self, variable: Variable) -> Option<Node> {
        self.constraints.variables.node(variable)
    }

    fn under<T>(&mut self, condition: Node, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.guard = self.graph().and(outer, condition);
        let result = read(self);
        self.guard = outer;
        result
    }

    /// Reads up to the first statement that the next cannot be known to follow.
    fn block(&mut self, statements: &'a [Statement], receiver: Receiver<'_, 'a, 'p>) {
        self.under(Node::TRUE, |this| statements.iter().any(|each| this.statement(each, receiver)));
    }

    /// Returns whether to stop reading.
    fn statement(&mut self, statement: &'a Statement, receiver: Receiver<'_, 'a, 'p>) -> bool {
        match statement {
            Statement::Assert { test, .. } => {
                for part in test.conjuncts() {
                    if !self.is_in_setting {
                        self.span = part.span;
                    }
                    self.require(part, true);
                }
            }
            Statement::Assign(targets, value) => {
                let value = self.evaluate(value);
                targets.iter().for_each(|target| self.bind(target, &value));
            }
            Statement::If { arms, otherwise } => {
                self.branch(arms, otherwise, receiver);
                self.forget_changes(statement);
            }
            Statement::For(each) if self.furthest_exit(&each.body) <= self.ignored_jump => {
                let iterable = self.evaluate(&each.iterable);
                self.for_each(&iterable, &mut |this, item| {
                    this.forget_changes(statement);
                    this.bind(&each.target, &item);
                    this.block(&each.body, receiver);
                });
                self.forget_changes(statement);
            }
            Statement::Evaluate(call) => {
                let sorted = self.sorted_in_place(call);
                self.run_helper(call, None, &mut |_, _| {});
                self.forget_changes(statement);
                self.names.extend(sorted);
            }
            Statement::Define(function) => {
                self.names.insert(&function.name.text, Symbol::Function(function));
            }
            Statement::Yield(value) => receiver(self, value),
            Statement::Return(_, value) => {
                value.iter().for_each(|value| receiver(self, value));
                return true;
            }
            Statement::Break(_) | Statement::Continue(_) => return true,
            _ => self.forget_changes(statement),
        }
        // What follows a loop that may return is reached under conditions that are not known.
        matches!(
            statement,
            Statement::For(_) | Statement::While { .. } | Statement::Try(_) | Statement::With(_)
        ) && self.exit_of(statement) > Jump::None
    }

    fn branch(
        &mut self,
        arms: &'a [(Expression, Vec<Statement>)],
        otherwise: &'a [Statement],
        receiver: Receiver<'_, 'a, 'p>,
    ) {
        let (mut rest, mut has_left, names) = (Node::TRUE, Node::FALSE, self.names.clone());
        let arms = arms.iter().map(|(test, body)| (Some(test), &body[..]));
        let mut arms = arms.chain([(None, otherwise)]);
        while let Some((test, body)) = arms.next() {
            let may_leave = self.furthest_exit(body) > Jump::None;
            let Some(holds) = test.map_or(Some(Node::TRUE), |test| self.guard_of(test)) else {
                if may_leave || arms.any(|(_, body)| self.furthest_exit(body) > Jump::None) {
                    has_left = self.graph().or(has_left, rest);
                }
                break;
            };
            let is_taken = self.graph().and(rest, holds);
            self.under(is_taken, |this| this.block(body, receiver));
            if may_leave {
                has_left = self.graph().or(has_left, is_taken);
            }
            let fails = self.graph().not(holds);
            (rest, self.names) = (self.graph().and(rest, fails), names.clone());
        }
        let (guard, goes_on) = (self.guard, self.graph().not(has_left));
        self.guard = self.graph().and(guard, goes_on);
    }

    fn bind(&mut self, target: &'a Target, value: &Symbol<'a>) {
        match target {
            Target::Name(name) => _ = self.names.insert(&name.text, value.clone()),
            Target::Unpack(targets, _)
                if !targets.iter().any(|each| matches!(each, Target::Starred(_))) =>
            {
                for (position, target) in (0..).zip(targets) {
                    let position = Symbol::Number(self.graph().constant(position).into());
                    let item = self.subscript(value, &position).unwrap_or(Symbol::Unknown);
                    self.bind(target, &item);
                }
            }
            _ => self.forget_target(target),
        }
    }

    /// The name in `a.sort()`, and what it is after that.
    fn sorted_in_place(&self, call: &'a Expression) -> Option<(&'a str, Symbol<'a>)> {
        let ExpressionKind::Call(call) = &call.kind else { return None };
        let ExpressionKind::Attribute(list, method) = &call.callee.kind else { return None };
        let name = list.as_name().filter(|_| method.text == "sort" && call.keywords.is_empty())?;
        Some((name, Symbol::Sorted(self.names.get(name)?.clone().into(), false)))
    }

    /// Forgets each name that `statement` may assign, or whose list it may change.
    fn forget_changes(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Assign(targets, _) => {
                targets.iter().for_each(|each| self.forget_target(each))
            }
            Statement::Update(target, ..) | Statement::Delete(target) => self.forget_target(target),
            Statement::Evaluate(Expression { kind: ExpressionKind::Call(call), .. }) => {
                if let ExpressionKind::Attribute(owner, _) = &call.callee.kind {
                    self.forget(owner.as_name());
                }
            }
            Statement::For(each) => self.forget_target(&each.target),
            Statement::With(with) => with.target.iter().for_each(|it| self.forget_target(it)),
            _ => {}
        }
        statement.blocks().into_iter().flatten().for_each(|inner| self.forget_changes(inner));
    }

    fn forget_target(&mut self, target: &'a Target) {
        if let Target::Item(parts, _) = target {
            self.forget(parts[0].as_name());
        }
        target.for_each_name(&mut |name| self.forget(Some(&name.text)));
    }

    fn forget(&mut self, name: Option<&'a str>) {
        self.names.extend(name.map(|name| (name, Symbol::Unknown)));
    }

    /// One of the file's functions, and the local names that it sees.
    fn helper(&self, name: &str) -> Option<(&'a Function, Names<'a>)> {
        match self.names.get(name) {
            Some(&Symbol::Function(function)) => Some((function, self.names.clone())),
            Some(_) => None,
            None => self.top_level.function(name).map(|function| (function, Names::new())),
        }
    }

    /// Runs `call` if it is of one of the file's functions, and says whether it was.
    fn run_helper(
        &mut self,
        call: &'a Expression,
        wanted: Option<bool>,
        receiver: Receiver<'_, 'a, 'p>,
    ) -> bool {
        let Some((name, arguments)) = call.as_call() else { return false };
        let Some((function, mut names)) = self.helper(name) else { return false };
        if self.call_depth >= MAX_CALL_DEPTH || function.scope.yields > 0 {
            return true;
        }
        names.extend(Self::unbound_locals(function));
        for (index, parameter) in function.parameters.iter().enumerate() {
            let argument = arguments.get(index).or(parameter.default.as_ref());
            names.extend(argument.map(|value| (&*parameter.name.text, self.evaluate(value))));
        }
        self.call_depth += 1;
        let outer = std::mem::replace(&mut self.wanted_result, wanted);
        self.run(function, names, receiver);
        self.wanted_result = outer;
        self.call_depth -= 1;
        true
    }

    fn run(&mut self, function: &'a Function, names: Names<'a>, receiver: Receiver<'_, 'a, 'p>) {
        let outer = std::mem::replace(&mut self.names, names);
        self.block(&function.body, receiver);
        self.names = outer;
    }
}
