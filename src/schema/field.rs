//! One named part of a case.

use super::Quantity;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub kind: FieldKind,
    /// How many values it has on its line.
    pub length: Length,
    /// Whether its line is repeated, which makes it a list with an item for each repeat.
    pub is_repeated: bool,
    /// Whether it may take 128 bits rather than 64. Only a lone integer does.
    pub wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldKind {
    Integer,
    /// With the most decimals that a contest's test may give it.
    Float(Option<u8>),
    /// A token with no white space.
    Word,
    /// The rest of the line.
    Line,
}

#[derive(Clone, Debug)]
pub(crate) enum Length {
    One,
    List(Quantity),
    /// A list of all that is left on the line.
    Rest,
}

impl Field {
    pub fn integer(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: FieldKind::Integer,
            length: Length::One,
            is_repeated: false,
            wide: false,
        }
    }

    pub fn is_list_on_its_line(&self) -> bool {
        !matches!(self.length, Length::One)
    }

    /// 0 for a value, 1 for a list, 2 for a list of lists.
    pub fn depth(&self) -> usize {
        usize::from(self.is_repeated) + usize::from(self.is_list_on_its_line())
    }

    pub fn is_lone_integer(&self) -> bool {
        self.kind == FieldKind::Integer && self.depth() == 0
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, FieldKind::Word | FieldKind::Line)
    }

    pub fn takes_rest_of_line(&self) -> bool {
        self.kind == FieldKind::Line || matches!(self.length, Length::Rest)
    }
}
