//! What an expression stands for while its fields are unknown.

use std::collections::HashMap;
use std::rc::Rc;

use crate::engine::lanes::{End, Node};
use crate::lang::ast::Function;

pub(super) type Names<'a> = HashMap<&'a str, Symbol<'a>>;

#[derive(Clone)]
pub(super) enum Symbol<'a> {
    Unknown,
    Number(FixedPoint),
    /// The position in the list at `level`, plus `offset`.
    Position {
        level: usize,
        offset: i128,
    },
    /// One character, by its code.
    Character(FixedPoint),
    Text(Rc<str>),
    Part(FieldPart),
    /// The items of a literal tuple, list or set.
    Several(Rc<[Self]>),
    /// The items of each of these in turn.
    Joined(Rc<[Self]>),
    /// The items of each of its items, as `"".join` gives them.
    Flattened(Rc<Self>),
    /// From the first to just before the second.
    Range([FixedPoint; 2]),
    /// The same for the codes of characters.
    Letters([FixedPoint; 2]),
    Zip(Rc<[Self]>),
    /// A builtin of one argument, applied to each item.
    Mapped(&'a str, Rc<Self>),
    /// The code of a comprehension, and the names that it starts with.
    Generated(&'a Function, Rc<Names<'a>>),
    Set(Rc<Self>),
    /// With whether it is reversed.
    Sorted(Rc<Self>, bool),
    /// The least or the greatest of some numbers, each of which counts where its guard holds.
    Extreme(End, Rc<[(Node, FixedPoint)]>),
    Function(&'a Function),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FixedPoint {
    /// In units of the last decimal.
    pub node: Node,
    pub decimals: u32,
    /// If it reads one item of a list, as in `a[0]`: that list's level, and the position.
    pub pin: Option<(usize, Node)>,
}

impl From<Node> for FixedPoint {
    fn from(node: Node) -> Self {
        Self { node, decimals: 0, pin: None }
    }
}

/// A list or a text of a field, within the current item of `level` lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FieldPart {
    pub field: usize,
    pub level: usize,
    /// Of a slice: how many items it leaves out at the start, and any position that it ends before.
    pub skipped: Option<i128>,
    pub stop: Option<Node>,
}

impl<'a> Symbol<'a> {
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Several(items) | Self::Joined(items) => items.iter().all(Self::is_known),
            Self::Set(inner) | Self::Sorted(inner, _) | Self::Flattened(inner) => inner.is_known(),
            _ => true,
        }
    }

    /// The part that it is, unless it is a slice.
    pub fn whole(&self) -> Option<FieldPart> {
        if let &Self::Part(part @ FieldPart { skipped: None, .. }) = self {
            Some(part)
        } else {
            None
        }
    }

    /// What has the same members.
    pub fn members(&self) -> &Self {
        match self {
            Self::Set(inner) | Self::Sorted(inner, _) => inner.members(),
            other => other,
        }
    }

    /// The level of the first list that a loop over it goes through.
    pub fn level(&self) -> Option<usize> {
        match self {
            Self::Part(part) => Some(part.level),
            Self::Zip(columns) => columns.iter().find_map(Self::level),
            _ => None,
        }
    }
}
