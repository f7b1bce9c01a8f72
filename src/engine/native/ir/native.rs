//! What the code knows of a function of the runtime.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};

use super::{Type, TypeId, Types};

/// What a function of the runtime takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Bool,
    Int,
    Float,
    Str,
    Array,
    ArrayMut,
    Table,
    TableMut,
    Any,
    /// A number of them that the first tells. Only code generation passes these.
    Integers,
}

#[derive(Debug)]
pub(crate) struct Native {
    pub name: &'static str,
    /// The file of the runtime that it is in.
    pub module: &'static str,
    pub parameters: &'static [ParameterKind],
    /// `None`, or a number or a string.
    pub result: TypeId,
    /// It takes the context, and returns whether it succeeded.
    pub entry: unsafe extern "C" fn(*const c_void) -> u8,
}

impl ParameterKind {
    pub fn admits(self, ty: TypeId, types: &Types) -> bool {
        let kind = if let Type::Object(object) = &types[ty].ty { Some(object.kind) } else { None };
        match self {
            Self::Bool => ty == TypeId::BOOL,
            Self::Int => ty == TypeId::INT,
            Self::Float => ty == TypeId::FLOAT,
            Self::Str => ty == TypeId::STR,
            Self::Array | Self::ArrayMut => kind.is_some_and(|kind| kind.is_array()),
            Self::Table | Self::TableMut => kind.is_some_and(|kind| kind.is_table()),
            Self::Any => true,
            Self::Integers => false,
        }
    }

    /// Whether the address of the argument's layout is passed before its words.
    pub fn is_generic(self) -> bool {
        !matches!(self, Self::Bool | Self::Int | Self::Float | Self::Str | Self::Integers)
    }

    pub fn is_changed(self) -> bool {
        matches!(self, Self::ArrayMut | Self::TableMut)
    }
}

impl PartialEq for Native {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Native {}

impl Hash for Native {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
