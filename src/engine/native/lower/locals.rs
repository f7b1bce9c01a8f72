//! What the variables of the open frames hold at one point of the code.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::TypedValue;
use super::types::{FrameId, Type};
use crate::engine::native::ir::{Constant, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Variable<'a> {
    pub frame: FrameId,
    pub name: &'a str,
}

#[derive(Clone)]
pub(super) enum Binding {
    Bound {
        value: TypedValue,
        /// The value as it was assigned. A test may since have narrowed its type.
        assigned: Value,
        constant: Option<Constant>,
    },
    /// Paths disagree about it, with these types, and it has not been seen to be read after that.
    /// So a variable that is dead never forces two types together.
    Disputed(Rc<[Type]>),
}

impl Binding {
    /// The types that a variable may have which has this `binding`, or none.
    pub fn types(binding: Option<&Self>) -> &[Type] {
        const UNBOUND: &[Type] = &[Type::UNBOUND];
        match binding {
            Some(Self::Bound { value, .. }) => std::slice::from_ref(&value.ty),
            Some(Self::Disputed(types)) => types,
            None => UNBOUND,
        }
    }

    pub fn assigned(binding: Option<&Self>) -> Option<Value> {
        if let Some(&Self::Bound { assigned, .. }) = binding { Some(assigned) } else { None }
    }
}

/// A call that is under way.
#[derive(Clone)]
pub(super) struct Activation<'a> {
    pub frame: FrameId,
    /// The environment that its function carried, or `None`.
    pub outer: TypedValue,
    /// The record of its cells, or `None`.
    pub record: TypedValue,
    /// How many loops were open when it started.
    pub outer_loops: usize,
    pub variables: BTreeMap<&'a str, Binding>,
}

/// The calls that are inlined in a routine, the outermost first. Copies share those that they have
/// not changed.
#[derive(Clone, Default)]
pub(super) struct Locals<'a>(pub Vec<Rc<Activation<'a>>>);

impl<'a> Locals<'a> {
    pub fn activation(&self, frame: FrameId) -> Option<&Activation<'a>> {
        self.0.iter().rfind(|activation| activation.frame == frame).map(|activation| &**activation)
    }

    pub fn get(&self, Variable { frame, name }: Variable) -> Option<&Binding> {
        self.activation(frame)?.variables.get(name)
    }

    /// It does nothing unless the variable's frame is open.
    pub fn set(&mut self, Variable { frame, name }: Variable<'a>, binding: Binding) {
        if let Some(activation) = self.0.iter_mut().rfind(|activation| activation.frame == frame) {
            Rc::make_mut(activation).variables.insert(name, binding);
        }
    }

    /// The variables that may differ between the two, among the frames that both have.
    pub fn differences<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = Variable<'a>> + 's {
        let pairs = self.0.iter().zip(&other.0).filter(|(a, b)| !Rc::ptr_eq(a, b));
        pairs.flat_map(|(a, b)| {
            let (mut these, mut those) =
                (a.variables.iter().peekable(), b.variables.iter().peekable());
            // Both are sorted by name, so one walk pairs them.
            std::iter::from_fn(move || {
                loop {
                    let name = *[these.peek(), those.peek()]
                        .into_iter()
                        .flatten()
                        .map(|(name, _)| *name)
                        .min()?;
                    match (
                        these.next_if(|(own, _)| **own == name),
                        those.next_if(|(own, _)| **own == name),
                    ) {
                        (Some((_, this)), Some((_, that))) if is_same(this, that) => {}
                        _ => return Some(Variable { frame: a.frame, name }),
                    }
                }
            })
        })
    }
}

fn is_same(a: &Binding, b: &Binding) -> bool {
    match (a, b) {
        (Binding::Bound { value: a, .. }, Binding::Bound { value: b, .. }) => a.value == b.value,
        (Binding::Disputed(a), Binding::Disputed(b)) => Rc::ptr_eq(a, b),
        _ => false,
    }
}
