//! The syntax tree. Chains are flat, so that its depth is that of the brackets and blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lang::Span;

#[derive(Debug)]
pub struct Module {
    pub docstring: Option<String>,
    /// The top level, as a function without parameters.
    pub code: Function,
    /// Every `def` and `lambda`.
    pub definitions: Vec<Arc<Function>>,
    /// Every name that is read anywhere.
    pub names_read: BTreeSet<String>,
    /// Every word of an `if __name__ == "__main__":` block that was skipped.
    pub words_of_main: BTreeSet<String>,
    /// Every name that follows a dot.
    pub attributes: BTreeSet<String>,
    /// The names in type hints that Python evaluates, each at its first place.
    pub hinted_names: BTreeMap<String, Span>,
    /// Every `x` of an assignment to `x.attribute`.
    pub attribute_owners: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A `def`, a `lambda`, the loops of a comprehension, or the body of a class.
#[derive(Debug, Default)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// The outermost first.
    pub decorators: Vec<Expression>,
    pub body: Vec<Statement>,
    pub scope: Scope,
}

/// What a function does with names.
#[derive(Debug, Default)]
pub struct Scope {
    /// Those that it assigns, which hide outer ones everywhere in it, and at how many places.
    pub locals: BTreeMap<String, usize>,
    /// Those of outer scopes that it, or a function within it, reads or assigns.
    pub free: BTreeSet<String>,
    /// Those among them that are assigned.
    pub nonlocal: BTreeSet<String>,
    /// Those among the assigned ones that are declared `global`.
    pub globals: BTreeSet<String>,
    /// Of a class. The functions within it do not see its names.
    pub is_class: bool,
    /// At how many places.
    pub yields: usize,
    /// Whether it is a generator that takes what is sent to it, or returns a value.
    pub is_coroutine: bool,
    /// How many `assert`s it and the functions within it have.
    pub asserts: usize,
    /// Whether it, or a function within it, may change a value in place.
    pub may_mutate: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub hint: Option<Span>,
    pub default: Option<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    PositionalOnly,
    Plain,
    /// `*rest`.
    Rest,
    KeywordOnly,
    /// `**others`.
    Keywords,
}

#[derive(Debug)]
pub enum Statement {
    Assign(Vec<Target>, Expression),
    Update(Target, Operator, Expression),
    Delete(Target),
    If {
        arms: Vec<(Expression, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    For(Box<ForLoop>),
    While {
        test: Expression,
        body: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Break(Span),
    Continue(Span),
    Return(Span, Option<Expression>),
    Yield(Expression),
    Assert {
        test: Expression,
        message: Option<Expression>,
    },
    Define(Arc<Function>),
    /// A module itself, or one `member` of it.
    Import {
        module: Name,
        member: Option<Name>,
        binding: Name,
    },
    /// `from module import *`.
    ImportAll(Name),
    /// A name from a module that only type hints use.
    ImportType(Name),
    Class(Box<Class>),
    Try(Box<Try>),
    /// Without an exception, it raises the one that is being handled.
    Raise(Span, Option<Expression>),
    With(Box<With>),
    Evaluate(Expression),
}

#[derive(Debug)]
pub struct ForLoop {
    pub target: Target,
    pub iterable: Expression,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
}

#[derive(Debug)]
pub struct Class {
    /// The variable that gets it.
    pub binding: Name,
    pub bases: Vec<Expression>,
    /// It has the name and the decorators.
    pub code: Function,
    /// The names with type hints, which a `dataclass` or a named tuple takes as its fields.
    pub fields: Vec<Name>,
}

/// The function in the body of a [`Class`] that takes its fields and returns a tuple of them.
pub const GATHER: &str = ".gather";

#[derive(Debug)]
pub struct Try {
    pub span: Span,
    pub body: Vec<Statement>,
    pub clauses: Vec<ExceptClause>,
    pub otherwise: Vec<Statement>,
    pub finally: Vec<Statement>,
}

#[derive(Debug)]
pub struct ExceptClause {
    pub classes: Option<Expression>,
    pub binding: Option<Name>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct With {
    pub manager: Expression,
    pub target: Option<Target>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub enum Target {
    Name(Name),
    Unpack(Vec<Target>, Span),
    Starred(Box<Target>),
    /// A container, and an index or a slice.
    Item(Box<[Expression; 2]>, Span),
    Attribute(Box<Expression>, Name),
}

#[derive(Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExpressionKind {
    Integer(u128),
    /// One that is larger.
    BigInteger {
        digits: String,
        radix: u32,
    },
    Float(f64),
    Imaginary(f64),
    Bool(bool),
    None,
    Ellipsis,
    Text(Vec<Fragment>),
    /// With a character for each byte.
    Bytes(String),
    Name(String),
    Sequence(Brackets, Vec<Expression>),
    Set(Vec<Expression>),
    /// `**other` is a starred key.
    Dict(Vec<[Expression; 2]>),
    Comprehension(Box<Comprehension>),
    Lambda(Arc<Function>),
    Unary(Sign, Box<Expression>),
    Not(Box<Expression>),
    /// Applied from left to right.
    Arithmetic(Box<Expression>, Vec<(Operator, Expression)>),
    Comparison(Box<Expression>, Vec<(Relation, Expression)>),
    Logic(Connective, Vec<Expression>),
    /// Each arm is a test and its value.
    Conditional {
        arms: Vec<(Expression, Expression)>,
        otherwise: Box<Expression>,
    },
    Call(Box<Call>),
    Attribute(Box<Expression>, Name),
    Index(Box<Expression>, Box<Expression>),
    /// Only as an index.
    Slice(Box<[Option<Expression>; 3]>),
    /// Only among items or arguments.
    Starred(Box<Expression>),
    /// `name := value`.
    Binding(Name, Box<Expression>),
    /// One whose value is used.
    Yield(Box<Expression>),
    YieldFrom(Box<Expression>),
    /// A function of the library's `patterns`, which `match` is made of.
    PatternTest(&'static str),
}

/// As in CPython, a generator function that is called with the first clause's iterable.
#[derive(Debug)]
pub struct Comprehension {
    /// `list`, `set` or `dict`; `None` for a generator expression.
    pub collector: Option<&'static str>,
    pub generator: Function,
    pub iterable: Expression,
}

/// The name of the function of a [`Comprehension`] that has a collector.
pub const COMPREHENSION: &str = "<comprehension>";
/// The parameter of a [`Comprehension`], which no file can spell.
pub const FIRST_ITERABLE: &str = ".0";

/// The keyword of `**others` in a [`Call`].
pub const UNPACKED: &str = "**";

#[derive(Debug)]
pub struct Call {
    pub callee: Expression,
    pub arguments: Vec<Expression>,
    pub keywords: Vec<(Name, Expression)>,
}

#[derive(Debug)]
pub enum Fragment {
    Literal(String),
    /// `{value!r:format}`.
    Value {
        value: Expression,
        conversion: Option<Conversion>,
        format: Vec<Fragment>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Str,
    Repr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    Tuple,
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Plus,
    Minus,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `//`.
    Divide,
    TrueDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl Operator {
    /// Each with its spelling, and how tightly it binds.
    pub const ALL: [(Self, &str, u8); 12] = [
        (Self::Or, "|", 0),
        (Self::Xor, "^", 1),
        (Self::And, "&", 2),
        (Self::ShiftLeft, "<<", 3),
        (Self::ShiftRight, ">>", 3),
        (Self::Add, "+", 4),
        (Self::Subtract, "-", 4),
        (Self::Multiply, "*", 5),
        (Self::Divide, "//", 5),
        (Self::TrueDivide, "/", 5),
        (Self::Modulo, "%", 5),
        (Self::Power, "**", 6),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    In,
    NotIn,
    Is,
    IsNot,
}

impl Module {
    /// One of its functions, to keep.
    pub fn share(&self, function: &Function) -> Option<Arc<Function>> {
        self.definitions.iter().find(|own| std::ptr::eq(&***own, function)).cloned()
    }
}

impl Function {
    pub fn parameter_names(&self) -> Vec<&str> {
        self.parameters.iter().map(|parameter| &*parameter.name.text).collect()
    }

    /// The statements at its start that do nothing but `assert`.
    pub fn opening_asserts(&self) -> &[Statement] {
        &self.body[..self.body.iter().take_while(|statement| statement.only_asserts()).count()]
    }
}

impl Statement {
    /// A part of it to point at.
    pub fn span(&self) -> Span {
        match self {
            Self::Assign(_, part)
            | Self::Assert { test: part, .. }
            | Self::While { test: part, .. }
            | Self::Yield(part)
            | Self::Evaluate(part) => part.span,
            Self::Update(target, ..) | Self::Delete(target) => target.span(),
            Self::Define(function) => function.name.span,
            Self::Import { binding: name, .. } | Self::ImportAll(name) | Self::ImportType(name) => {
                name.span
            }
            Self::Class(class) => class.binding.span,
            Self::Try(attempt) => attempt.span,
            Self::With(with) => with.manager.span,
            Self::If { arms, .. } => arms.first().map_or_else(Span::default, |(test, _)| test.span),
            Self::For(each) => each.target.span().to(each.iterable.span),
            Self::Return(keyword, _)
            | Self::Raise(keyword, _)
            | Self::Break(keyword)
            | Self::Continue(keyword) => *keyword,
        }
    }

    /// The blocks directly within it and in its own scope.
    pub fn blocks(&self) -> Vec<&[Self]> {
        match self {
            Self::If { arms, otherwise } => {
                arms.iter().map(|(_, body)| &body[..]).chain([&otherwise[..]]).collect()
            }
            Self::For(each) => vec![&each.body, &each.otherwise],
            Self::While { body, otherwise, .. } => vec![body, otherwise],
            Self::Try(attempt) => {
                let clauses = attempt.clauses.iter().map(|clause| &clause.body[..]);
                clauses.chain([&attempt.body[..], &attempt.otherwise, &attempt.finally]).collect()
            }
            Self::With(with) => vec![&with.body],
            _ => Vec::new(),
        }
    }

    /// Whether it is an `assert`, a docstring, or a loop or branch with nothing else in it.
    fn only_asserts(&self) -> bool {
        let all = |block: &[Self]| block.iter().all(Self::only_asserts);
        match self {
            Self::Assert { .. }
            | Self::Evaluate(Expression { kind: ExpressionKind::Text(_), .. }) => true,
            Self::If { arms, otherwise } => {
                arms.iter().all(|(_, body)| all(body)) && all(otherwise)
            }
            Self::For(each) => all(&each.body) && all(&each.otherwise),
            _ => false,
        }
    }
}

impl Target {
    pub fn span(&self) -> Span {
        match self {
            Self::Name(name) => name.span,
            Self::Unpack(_, span) | Self::Item(_, span) => *span,
            Self::Starred(target) => target.span(),
            Self::Attribute(owner, name) => owner.span.to(name.span),
        }
    }

    pub fn for_each_name<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        match self {
            Self::Name(name) => visit(name),
            Self::Unpack(targets, _) => targets.iter().for_each(|each| each.for_each_name(visit)),
            Self::Starred(target) => target.for_each_name(visit),
            Self::Item(..) | Self::Attribute(..) => {}
        }
    }
}

impl Parameter {
    pub fn plain(name: Name) -> Self {
        Self { name, kind: ParameterKind::Plain, hint: None, default: None }
    }

    pub fn is_positional(&self) -> bool {
        matches!(self.kind, ParameterKind::PositionalOnly | ParameterKind::Plain)
    }
}

impl Expression {
    pub fn of_name(name: &Name) -> Self {
        Self { kind: ExpressionKind::Name(name.text.clone()), span: name.span }
    }

    /// Whether it is made of comparisons alone.
    pub fn is_comparison(&self) -> bool {
        match &self.kind {
            ExpressionKind::Comparison(..) | ExpressionKind::Not(_) => true,
            ExpressionKind::Logic(_, operands) => operands.iter().all(Self::is_comparison),
            _ => false,
        }
    }

    /// The operands of an `and`, or else itself.
    pub fn conjuncts(&self) -> &[Self] {
        match &self.kind {
            ExpressionKind::Logic(Connective::And, operands) => operands,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_name(&self) -> Option<&str> {
        if let ExpressionKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The text of a string without fields.
    pub fn as_literal(&self) -> Option<&str> {
        if let ExpressionKind::Text(fragments) = &self.kind {
            Fragment::literal(fragments)
        } else {
            None
        }
    }

    /// The function's name and the arguments, if it is a call without keywords such as `len(a)`.
    pub fn as_call(&self) -> Option<(&str, &[Self])> {
        let ExpressionKind::Call(call) = &self.kind else { return None };
        call.keywords.is_empty().then_some((call.callee.as_name()?, &call.arguments))
    }

    /// The expressions directly within it and in its own scope, as they are written.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            ExpressionKind::Sequence(_, items)
            | ExpressionKind::Set(items)
            | ExpressionKind::Logic(_, items) => items.iter().collect(),
            ExpressionKind::Dict(entries) => entries.iter().flatten().collect(),
            ExpressionKind::Unary(_, inner)
            | ExpressionKind::Not(inner)
            | ExpressionKind::Attribute(inner, _)
            | ExpressionKind::Starred(inner)
            | ExpressionKind::Yield(inner)
            | ExpressionKind::YieldFrom(inner)
            | ExpressionKind::Binding(_, inner) => vec![inner],
            ExpressionKind::Arithmetic(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect()
            }
            ExpressionKind::Comparison(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect()
            }
            ExpressionKind::Conditional { arms, otherwise } => {
                arms.iter().flat_map(|(test, value)| [value, test]).chain([&**otherwise]).collect()
            }
            ExpressionKind::Call(call) => {
                [&call.callee].into_iter().chain(&call.arguments).collect()
            }
            ExpressionKind::Index(sequence, index) => vec![sequence, index],
            ExpressionKind::Slice(parts) => parts.iter().flatten().collect(),
            ExpressionKind::Comprehension(comprehension) => vec![&comprehension.iterable],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` with every name that it reads in its own scope, in order.
    pub fn for_each_name<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self.as_name() {
            Some(name) => visit(name),
            None => self.children().into_iter().for_each(|child| child.for_each_name(visit)),
        }
    }
}

impl Fragment {
    /// The text of `fragments`, if there is no field among them.
    pub fn literal(fragments: &[Self]) -> Option<&str> {
        match fragments {
            [] => Some(""),
            [Self::Literal(text)] => Some(text),
            _ => None,
        }
    }
}

/// Whether no path runs off the end of `block`.
pub fn always_returns(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Return(..) => true,
        Statement::Assert { test, .. } => {
            matches!(test.kind, ExpressionKind::Bool(false) | ExpressionKind::Integer(0))
        }
        Statement::If { arms, otherwise } => {
            arms.iter().all(|(_, body)| always_returns(body)) && always_returns(otherwise)
        }
        _ => false,
    })
}
