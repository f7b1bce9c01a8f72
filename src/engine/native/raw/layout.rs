//! The size of an object, which generated code and Rust have to agree on.

use super::{ArrayHeader, TableHeader, Word};
use crate::engine::native::ir::{TypeId, Verified};

/// Where the parts of an object lie, in bytes. Its header, if it has items, comes first.
#[derive(Clone, Copy)]
pub(crate) struct ObjectLayout {
    pub fields: usize,
    /// Of the word that tells who may change it, if its type is guarded.
    pub owner: Option<usize>,
    pub len: usize,
}

impl ObjectLayout {
    #[inline]
    pub fn of(code: &Verified, ty: TypeId) -> Self {
        let (fields, field_words) = match code.types.object(ty) {
            Some(object) if object.kind.is_array() => {
                (size_of::<ArrayHeader>(), code.types.words_of(&object.fields))
            }
            Some(object) if object.kind.is_table() => {
                (size_of::<TableHeader>(), code.types.words_of(&object.fields))
            }
            Some(object) => (0, code.types.words_of(&object.fields)),
            // A generator's frame starts with its state.
            None => (0, 1),
        };
        let end = fields + field_words * size_of::<Word>();
        let owner = code.is_guarded(ty).then_some(end);
        Self { fields, owner, len: end + owner.map_or(0, |_| size_of::<Word>()) }
    }
}
