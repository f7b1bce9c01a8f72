//! Any value, seen through its layout.

use std::cell::Cell;
use std::ptr::with_exposed_provenance;

use super::{Array, Heap, Integer, ObjectLayout, Str, Table};
use crate::engine::native::ir::{Layout, StructKind, Type, TypeId};

/// A word that generated code may also have. Only this module's parent can write to one.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct Word(pub(super) Cell<i64>);

impl Word {
    #[inline(always)]
    pub fn get(&self) -> i64 {
        self.0.get()
    }
}

/// # Safety
///
/// `len` words must lie at `address`, which is not null, and stay there for `'a`.
#[inline(always)]
pub(super) unsafe fn words_at<'a>(address: usize, len: usize) -> &'a [Word] {
    // SAFETY: the caller vouches for the memory.
    unsafe { std::slice::from_raw_parts(with_exposed_provenance(address), len) }
}

/// Invariant: the words are a value of the layout or zeros, and what they point to lives for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    heap: &'a Heap,
    layout: &'a Layout,
    words: &'a [Word],
}

/// What a [`View`] turns out to be.
#[derive(Clone, Copy)]
pub(crate) enum Object<'a> {
    None,
    Bool(bool),
    Int(Integer<'a>),
    Float(f64),
    Char(u32),
    Str(Str<'a>),
    /// With a character for each byte.
    Bytes(Str<'a>),
    Range([Integer<'a>; 3]),
    /// One whose length is part of its type.
    Tuple(View<'a>),
    Array(Array<'a>),
    Table(Table<'a>),
    /// The keys, the values or the items of a dict.
    TableView(StructKind, Table<'a>),
    /// The address of an instance of a class.
    Instance(usize),
    Opaque,
}

impl Object<'_> {
    /// Of a string or a character.
    #[inline]
    pub fn text(&self) -> Option<Str<'_>> {
        match self {
            Self::Str(text) => Some(*text),
            Self::Char(code) => Some(Str::of_character(code)),
            _ => None,
        }
    }
}

impl<'a> View<'a> {
    /// # Safety
    ///
    /// `words` must start with a value of `layout` that lives for `'a`, in `heap` or its parent.
    #[inline(always)]
    pub(super) unsafe fn new(heap: &'a Heap, layout: &'a Layout, words: &'a [Word]) -> Self {
        Self { heap, layout, words: &words[..layout.words] }
    }

    #[inline(always)]
    pub fn layout(self) -> &'a Layout {
        self.layout
    }

    #[inline(always)]
    pub fn words(self) -> &'a [Word] {
        self.words
    }

    /// Whether its words alone compare and hash it.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.layout.is_plain && !self.words.iter().any(|word| self.heap.is_big(word.get()))
    }

    /// Those of a struct.
    #[inline]
    pub fn parts(self) -> impl ExactSizeIterator<Item = Self> {
        let parts = if let Type::Struct(_, parts) = &self.layout.ty { &parts[..] } else { &[] };
        let mut rest = self.words;
        parts.iter().map(move |&part| {
            let (layout, words) = (&self.heap.types()[part], rest);
            rest = &rest[layout.words..];
            Self { layout, words: &words[..layout.words], ..self }
        })
    }

    /// Its value, if its type is `int` and no union.
    #[inline(always)]
    pub fn as_integer(self) -> Option<Integer<'a>> {
        (self.layout.id == TypeId::INT).then(|| self.heap.integer(self.words[0].get()))
    }

    /// The string that it is, or that is its first part.
    #[inline(always)]
    pub fn leading_text(self) -> Option<Str<'a>> {
        let first = if let Type::Struct(_, parts) = &self.layout.ty {
            *parts.first()?
        } else {
            self.layout.id
        };
        // SAFETY: the view's invariant. Such a value starts with the words of that string.
        (first == TypeId::STR)
            .then(|| unsafe { Str::from_words([self.words[0].get(), self.words[1].get()]) })
    }

    /// The field at `index` of an object.
    pub fn field(self, index: usize) -> Option<Self> {
        let (types, address) = (self.heap.types(), self.words.first()?.get() as usize);
        let fields = &types.object(self.layout.id).filter(|_| address != 0)?.fields;
        let layout = &types[*fields.get(index)?];
        let offset = ObjectLayout::of(self.heap.code(), self.layout.id).fields
            + size_of::<Word>() * types.words_of(&fields[..index]);
        // SAFETY: the object has that field there, which holds a value of its type or zeros.
        Some(unsafe { Self::new(self.heap, layout, words_at(address + offset, layout.words)) })
    }

    /// The variant that a union is, or else itself.
    #[inline]
    pub fn variant(self) -> Self {
        let (types, first) = (self.heap.types(), || self.words[0].get());
        let (variant, words) = match (&self.layout.ty, self.layout.nullable) {
            (_, Some([object, unit])) => (if first() == 0 { unit } else { object }, self.words),
            (Type::Union(_), _) => (TypeId(first() as u32), &self.words[1..]),
            _ => return self,
        };
        Self { layout: &types[variant], words: &words[..types[variant].words], ..self }
    }

    #[inline]
    pub fn object(self) -> Object<'a> {
        let Self { heap, layout, words } = self.variant();
        let word = |index: usize| words[index].get();
        match layout.ty {
            Type::Bool => Object::Bool(word(0) != 0),
            Type::Int | Type::Byte => Object::Int(heap.integer(word(0))),
            Type::Float => Object::Float(f64::from_bits(word(0) as u64)),
            Type::Char => Object::Char(word(0) as u32),
            // SAFETY: the view's invariant.
            Type::Str => Object::Str(unsafe { Str::from_words([word(0), word(1)]) }),
            Type::Struct(StructKind::Bytes, _) => {
                // SAFETY: the view's invariant. Such a struct has one part, which is a string.
                Object::Bytes(unsafe { Str::from_words([word(0), word(1)]) })
            }
            Type::Struct(StructKind::None, _) => Object::None,
            Type::Struct(StructKind::Tuple, _) => Object::Tuple(Self { heap, layout, words }),
            Type::Struct(StructKind::Range, _) => {
                Object::Range([0, 1, 2].map(|at| heap.integer(word(at))))
            }
            Type::Struct(StructKind::Opaque, _) | Type::Never | Type::Union(_) | Type::Frame(_) => {
                Object::Opaque
            }
            _ if word(0) == 0 => Object::Opaque,
            Type::Struct(kind, ref parts) => {
                // SAFETY: the view's invariant. Such a struct has one part, which is a table.
                Object::TableView(kind, unsafe {
                    Table::new(heap, &heap.types()[parts[0]], word(0))
                })
            }
            // SAFETY: the view's invariant.
            Type::Object(ref object) => unsafe {
                match object.kind {
                    kind if kind.is_array() => Object::Array(Array::new(heap, layout, word(0))),
                    kind if kind.is_table() => Object::Table(Table::new(heap, layout, word(0))),
                    _ => Object::Instance(word(0) as usize),
                }
            },
        }
    }
}

/// The most words that [`Heap::encode`] gives. Any further ones of the value are 0.
pub(super) const ENCODED_WORDS: usize = 3;

impl Heap {
    /// A number, a string or an array as a value of `layout`, which may be a union with its type.
    #[inline(always)]
    pub(super) fn encode(
        &self,
        object: Object,
        layout: &Layout,
    ) -> super::Outcome<[i64; ENCODED_WORDS]> {
        let (ty, [first, second]) = match object {
            Object::Int(Integer::Small(value)) => (TypeId::INT, [self.word_of(value)?, 0]),
            Object::Int(Integer::Big(value)) => {
                (TypeId::INT, [self.word_of_big(value.clone())?, 0])
            }
            Object::Float(value) => (TypeId::FLOAT, [value.to_bits() as i64, 0]),
            Object::Str(text) => (TypeId::STR, text.words()),
            Object::Bytes(text) if matches!(layout.ty, Type::Struct(StructKind::Bytes, _)) => {
                (layout.id, text.words())
            }
            Object::Array(array) => (array.layout().id, [array.address() as i64, 0]),
            _ => return mismatch(),
        };
        match &layout.ty {
            _ if layout.id == ty || layout.nullable.is_some_and(|[own, _]| own == ty) => {
                Ok([first, second, 0])
            }
            Type::Union(variants) if variants.contains(&ty) => Ok([ty.0.into(), first, second]),
            _ => mismatch(),
        }
    }
}

/// For a value that the runtime was told to put where its type does not belong.
pub(super) fn mismatch<T>() -> super::Outcome<T> {
    let message = "casemill has mixed up two types here; please report this";
    super::raise(crate::engine::native::ir::ErrorClass::Unsupported, message)
}
