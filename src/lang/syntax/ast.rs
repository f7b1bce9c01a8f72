//! The syntax tree. Chains are flat, so that its depth is that of the brackets and blocks.

use std::collections::HashSet;

use crate::lang::Span;
use crate::padding::{Align, Padding};

#[derive(Debug)]
pub struct Module {
    pub docstring: Option<String>,
    pub body: Vec<Statement>,
    /// Every name that is read anywhere.
    pub names_read: HashSet<String>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Vec<Statement>,
    /// The names that it assigns anywhere, which hide outer ones everywhere in it.
    pub locals: HashSet<String>,
}

#[derive(Debug)]
pub enum Statement {
    Assign(Vec<Target>, Expression),
    Update(Name, Operator, Expression),
    If {
        arms: Vec<(Expression, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    Return(Span, Option<Expression>),
    Assert {
        test: Expression,
        message: Option<Expression>,
    },
    Define(Function),
    /// `math` itself, or one `member` of it.
    Import {
        member: Option<Name>,
        binding: Name,
    },
    /// A name from a module that only type hints use.
    ImportType(Name),
    Evaluate(Expression),
}

#[derive(Debug)]
pub enum Target {
    Name(Name),
    Unpack(Vec<Target>, Span),
}

#[derive(Debug)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Integer(u128),
    Bool(bool),
    Text(Vec<Fragment>),
    Name(String),
    Sequence(Brackets, Vec<Expression>),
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
}

#[derive(Debug)]
pub struct Call {
    pub callee: Expression,
    pub arguments: Vec<Expression>,
    pub keywords: Vec<(Name, Expression)>,
}

#[derive(Debug)]
pub enum Fragment {
    Literal(String),
    Value(Expression, Option<Format>),
}

/// What follows the colon in `{h:02}`.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub fill: Option<u8>,
    pub align: Option<Align>,
    pub zero: bool,
    pub width: usize,
    /// `d` or `s`.
    pub kind: Option<u8>,
}

impl Format {
    pub fn padding(self, is_number: bool) -> Padding {
        let usual = match (is_number, self.zero) {
            (true, true) => Align::AfterSign,
            (true, false) => Align::Right,
            (false, _) => Align::Left,
        };
        let fill = self.fill.unwrap_or(if self.zero { b'0' } else { b' ' });
        Padding { width: self.width, fill, align: self.align.unwrap_or(usual) }
    }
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
    Divide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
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
}

impl Statement {
    /// A part of it to point at.
    pub fn span(&self) -> Span {
        match self {
            Self::Assign(_, part) | Self::Assert { test: part, .. } | Self::Evaluate(part) => {
                part.span
            }
            Self::Update(name, ..)
            | Self::Define(Function { name, .. })
            | Self::ImportType(name)
            | Self::Import { binding: name, .. } => name.span,
            Self::If { arms, .. } => arms.first().map_or_else(Span::default, |(test, _)| test.span),
            Self::Return(keyword, _) => *keyword,
        }
    }
}

impl Expression {
    /// Whether it is made of comparisons alone.
    pub fn is_comparison(&self) -> bool {
        match &self.form {
            Form::Comparison(..) | Form::Not(_) => true,
            Form::Logic(_, operands) => operands.iter().all(Self::is_comparison),
            _ => false,
        }
    }

    /// Calls `visit` with every name that it reads, in order.
    pub fn for_each_name<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        let children: Vec<&Self> = match &self.form {
            Form::Name(name) => return visit(name),
            Form::Integer(_) | Form::Bool(_) | Form::Text(_) => return,
            Form::Sequence(_, items) | Form::Logic(_, items) => items.iter().collect(),
            Form::Unary(_, inner) | Form::Not(inner) | Form::Attribute(inner, _) => vec![inner],
            Form::Arithmetic(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect()
            }
            Form::Comparison(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect()
            }
            Form::Conditional { arms, otherwise } => {
                arms.iter().flat_map(|(test, value)| [value, test]).chain([&**otherwise]).collect()
            }
            Form::Call(call) => [&call.callee].into_iter().chain(&call.arguments).collect(),
            Form::Index(sequence, index) => vec![sequence, index],
        };
        children.into_iter().for_each(|child| child.for_each_name(visit));
    }
}

/// Whether no path runs off the end of `block`.
pub fn always_returns(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Return(..) => true,
        Statement::Assert { test, .. } => matches!(test.form, Form::Bool(false) | Form::Integer(0)),
        Statement::If { arms, otherwise } => {
            arms.iter().all(|(_, body)| always_returns(body)) && always_returns(otherwise)
        }
        _ => false,
    })
}
