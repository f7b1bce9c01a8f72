//! What an expression is worth, in terms of the unknown fields.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::builtins::Builtin;
use crate::engine::lanes::graph::Node;
use crate::engine::lanes::text::TextPart;
use crate::lang::ast::{Brackets, Function};
use crate::lang::{CompileError, CompileResult, Constant, Huge, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub node: Node,
    /// Whether it prints as `True` or `False`.
    pub is_bool: Node,
}

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    Number(Number),
    /// Beyond an `i128`, and good only for stating a bound such as `x < 2**127`.
    Huge(Huge),
    Text(Rc<[TextPart]>),
    Sequence(Brackets, Rc<[Self]>),
    /// With the index of the frame that it was defined in.
    Function(&'a Arc<Function>, usize),
    Builtin(Builtin),
    Math,
    TypeHint,
    /// Of a name that only the native engine can give a value.
    Unknown,
    /// Of a variable that is not assigned yet, or a bare `return`.
    Nothing,
    /// Values of different kinds, each with the condition under which it is the one.
    Either(Rc<[(Node, Self)]>),
}

impl<'a> Value<'a> {
    pub fn integer(node: Node) -> Self {
        Self::Number(Number { node, is_bool: Node::FALSE })
    }

    pub fn boolean(node: Node) -> Self {
        Self::Number(Number { node, is_bool: Node::TRUE })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) | Self::Huge(_) => "an integer",
            Self::Text(_) => "a string",
            Self::Sequence(Brackets::Tuple, _) => "a tuple",
            Self::Sequence(Brackets::List, _) => "a list",
            Self::Function(..) | Self::Builtin(_) => "a function",
            Self::Math => "a module",
            Self::TypeHint => "a name from `typing`",
            Self::Unknown => "a value that no formula can hold",
            Self::Nothing => "no value",
            Self::Either(_) => "a value of several types",
        }
    }

    pub fn unexpected(&self, span: Span, expected: &str) -> Box<CompileError> {
        CompileError::wrong_type(span, format!("found {}, expected {expected}", self.kind()))
    }

    /// How deep its sequences nest, and how many values they hold in all.
    pub fn extent(&self) -> (usize, usize) {
        let add = |(depth, size): (usize, usize), (other, more)| (depth.max(other), size + more);
        match self {
            Self::Sequence(_, items) => {
                let (depth, size) = items.iter().map(Self::extent).fold((0, 1), add);
                (depth + 1, size)
            }
            Self::Either(choices) => {
                choices.iter().map(|(_, value)| value.extent()).fold((0, 0), add)
            }
            _ => (0, 1),
        }
    }

    pub fn may_be(&self, is_of_kind: fn(&Self) -> bool) -> bool {
        match self {
            Self::Either(choices) => choices.iter().any(|(_, value)| value.may_be(is_of_kind)),
            _ => is_of_kind(self),
        }
    }

    pub fn is_no_data(&self) -> bool {
        matches!(self, Self::Function(..) | Self::Builtin(_) | Self::Math | Self::TypeHint)
    }

    fn choices(&self) -> Vec<(Node, Self)> {
        match self {
            Self::Either(choices) => choices.to_vec(),
            _ => vec![(Node::TRUE, self.clone())],
        }
    }

    fn from_choices(mut choices: Vec<(Node, Self)>) -> Self {
        match choices.len() {
            0 | 1 => choices.pop().map_or(Self::Nothing, |(_, only)| only),
            _ => Self::Either(choices.into()),
        }
    }

    /// If it may be [`Nothing`](Self::Nothing): when it is, and what it is otherwise.
    pub fn without_nothing(&self) -> Option<(Node, Self)> {
        let index = match self {
            Self::Nothing => 0,
            Self::Either(choices) => {
                choices.iter().position(|(_, value)| matches!(value, Self::Nothing))?
            }
            _ => return None,
        };
        let mut choices = self.choices();
        Some((choices.remove(index).0, Self::from_choices(choices)))
    }

    fn is_same_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Huge(a), Self::Huge(b)) => a == b,
            (Self::Sequence(a, these), Self::Sequence(b, those)) => {
                a == b && these.len() == those.len()
            }
            (Self::Function(a, _), Self::Function(b, _)) => Arc::ptr_eq(a, b),
            (Self::Builtin(a), Self::Builtin(b)) => a == b,
            (Self::Either(_), _) => false,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl<'a> Lowering<'a> {
    /// `a if condition else b`.
    pub(super) fn merge(
        &mut self,
        condition: Node,
        a: &Value<'a>,
        b: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        self.spend(1, span)?;
        Ok(match (a, b) {
            _ if condition == Node::TRUE => a.clone(),
            _ if condition == Node::FALSE => b.clone(),
            _ if !a.is_same_kind(b) => self.merge_kinds(condition, a, b, span)?,
            (Value::Number(a), Value::Number(b)) => Value::Number(Number {
                node: self.graph.select(condition, a.node, b.node),
                is_bool: self.graph.select(condition, a.is_bool, b.is_bool),
            }),
            (Value::Text(a), Value::Text(b)) if !Rc::ptr_eq(a, b) => {
                self.merge_text(condition, a, b, span)?
            }
            (Value::Sequence(brackets, a), Value::Sequence(_, b)) if !Rc::ptr_eq(a, b) => {
                let items = a.iter().zip(&**b).map(|(a, b)| self.merge(condition, a, b, span));
                Value::Sequence(*brackets, items.collect::<CompileResult<_>>()?)
            }
            _ => a.clone(),
        })
    }

    fn merge_kinds(
        &mut self,
        condition: Node,
        a: &Value<'a>,
        b: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let (mut merged, mut unmatched) = (Vec::new(), b.choices());
        for (when, value) in a.choices() {
            self.spend(unmatched.len(), span)?;
            let twin = unmatched.iter().position(|(_, other)| value.is_same_kind(other));
            let (otherwise, value) = match twin.map(|index| unmatched.remove(index)) {
                Some((otherwise, other)) => {
                    (otherwise, self.merge(condition, &value, &other, span)?)
                }
                None => (Node::FALSE, value),
            };
            merged.push((self.graph.select(condition, when, otherwise), value));
        }
        for (when, value) in unmatched {
            merged.push((self.graph.select(condition, Node::FALSE, when), value));
        }
        Ok(Value::from_choices(merged))
    }

    /// The value of the first of `arms` whose condition holds, or else of the last.
    pub(super) fn merge_arms(
        &mut self,
        mut arms: Vec<(Node, Value<'a>)>,
        span: Span,
    ) -> CompileResult<Option<Value<'a>>> {
        let Some((_, last)) = arms.pop() else { return Ok(None) };
        let mut earlier = arms.iter().rev();
        earlier
            .try_fold(last, |rest, (condition, value)| self.merge(*condition, value, &rest, span))
            .map(Some)
    }

    /// Applies `apply` to each kind that `value` may be. A type error for some of them rejects only
    /// the cases in which it is such a kind.
    pub(super) fn for_each_kind(
        &mut self,
        value: &Value<'a>,
        span: Span,
        apply: &mut dyn FnMut(&mut Self, &Value<'a>) -> CompileResult<Value<'a>>,
    ) -> CompileResult<Value<'a>> {
        let Value::Either(choices) = value else { return apply(self, value) };
        let (mut arms, mut type_error) = (Vec::new(), None);
        for (condition, choice) in &**choices {
            self.spend(1, span)?;
            match self.when(*condition, |this| apply(this, choice)) {
                Ok(result) => arms.extend(result.map(|result| (*condition, result))),
                Err(error) if error.is_type_error => {
                    let avoided = self.graph.not(*condition);
                    self.require(avoided, error.span, &error.message)?;
                    type_error = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        match (self.merge_arms(arms, span)?, type_error) {
            (None, Some(error)) => Err(error),
            (merged, _) => Ok(merged.unwrap_or(Value::integer(Node::ZERO))),
        }
    }

    pub(super) fn for_both_kinds(
        &mut self,
        [a, b]: [&Value<'a>; 2],
        span: Span,
        apply: &mut dyn FnMut(&mut Self, &Value<'a>, &Value<'a>) -> CompileResult<Value<'a>>,
    ) -> CompileResult<Value<'a>> {
        self.for_each_kind(a, span, &mut |this, a| {
            this.for_each_kind(b, span, &mut |this, b| apply(this, a, b))
        })
    }

    pub(super) fn constant(&self, value: &Value<'a>) -> Constant {
        match value {
            Value::Number(Number { node, is_bool: Node::FALSE }) => {
                self.graph.value(*node).map_or(Constant::Other, Constant::Integer)
            }
            Value::Text(parts) => {
                self.literal(parts).map_or(Constant::Other, |text| Constant::Text(text.into()))
            }
            &Value::Number(Number { node, is_bool: Node::TRUE }) => {
                Constant::Bool(node == Node::TRUE)
            }
            Value::Unknown => Constant::Unknown,
            Value::Function(function, _) => Constant::Function(Arc::clone(function)),
            Value::Sequence(_, items) => {
                Constant::Sequence(items.iter().map(|item| self.constant(item)).collect())
            }
            _ => Constant::Other,
        }
    }
}
