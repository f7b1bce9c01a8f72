//! How a value's words are to be read, for the runtime. A list or a table knows its own items'
//! shape.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Container {
    List,
    /// A tuple whose length is not part of its type.
    Tuple,
    Deque,
    Set,
    Dict,
    Counter,
    DefaultDict,
    Keys,
    Values,
    Items,
}

impl Container {
    /// Each with its name in Python, and its class in the library.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::List, "list", "List"),
        (Self::Tuple, "tuple", "Tuple"),
        (Self::Deque, "deque", "Deque"),
        (Self::Set, "set", "Set"),
        (Self::Dict, "dict", "Dict"),
        (Self::Counter, "Counter", "Counter"),
        (Self::DefaultDict, "defaultdict", "DefaultDict"),
        (Self::Keys, "dict_keys", "Keys"),
        (Self::Values, "dict_values", "Values"),
        (Self::Items, "dict_items", "Items"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it is a row of items. If not, it is a hash table of pairs.
    pub fn is_array(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::Deque)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub words: usize,
    /// Whether it is an integer or a flat tuple of them, so that its words alone compare and hash
    /// it.
    pub is_plain: bool,
    pub kind: ShapeKind,
}

#[derive(Clone, Debug)]
pub(super) enum ShapeKind {
    None,
    Bool,
    Int,
    Float,
    /// An address and a length. The length's bits are inverted if the text is not ASCII.
    Str,
    /// A start, a stop and a step.
    Range,
    Tuple(Vec<Shape>),
    /// A tag, and then the words of the variant that has it.
    Union(Vec<(i64, Shape)>),
    /// The address of a header, with the index of its items' shape.
    Container(Container, u32),
    /// Something that the runtime never looks into, such as a function.
    Opaque,
}
