//! Constants that do not fit in an operation: texts and big integers.

use dashu_int::IBig;
use foldhash::HashMap;

use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Constant, Value};
use crate::engine::native::raw::is_reserved;
use crate::engine::regex::Regex;

#[derive(Default)]
pub(super) struct Literals {
    pub texts: Vec<String>,
    text_ids: HashMap<String, u32>,
    pub big_integers: Vec<IBig>,
    big_ids: HashMap<IBig, u32>,
}

impl Lowerer<'_> {
    pub(super) fn integer(&mut self, value: i64) -> TypedValue {
        if is_reserved(value) {
            self.big_integer(value.into())
        } else {
            self.constant(Constant::Int(value), Type::Int)
        }
    }

    pub(super) fn big_integer(&mut self, value: IBig) -> TypedValue {
        if let Some(small) = i64::try_from(&value).ok().filter(|&small| !is_reserved(small)) {
            return self.integer(small);
        }
        let Literals { big_integers, big_ids, .. } = &mut self.inference.literals;
        let id = *big_ids.entry(value).or_insert_with_key(|value| {
            big_integers.push(value.clone());
            big_integers.len() as u32 - 1
        });
        self.constant(Constant::Big(id), Type::Int)
    }

    pub(super) fn known_big(&self, value: Value) -> Option<IBig> {
        match self.constant_in(value)? {
            Constant::Int(small) => Some(small.into()),
            Constant::Big(id) => Some(self.inference.literals.big_integers[id as usize].clone()),
            _ => None,
        }
    }

    /// A number that no other text has.
    pub(super) fn text_id(&mut self, text: &str) -> u32 {
        let Literals { texts, text_ids, .. } = &mut self.inference.literals;
        text_ids.get(text).copied().unwrap_or_else(|| {
            texts.push(text.into());
            *text_ids.entry(text.into()).or_insert(texts.len() as u32 - 1)
        })
    }

    /// It is a character if it has just one.
    pub(super) fn text(&mut self, text: &str) -> TypedValue {
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(only), None) => self.constant(Constant::Char(only.into()), Type::Char),
            _ => self.string_constant(text),
        }
    }

    pub(super) fn string_constant(&mut self, text: &str) -> TypedValue {
        let id = self.text_id(text);
        self.constant(Constant::Text(id), Type::Str)
    }

    pub(super) fn known_text(&self, value: &TypedValue) -> Option<String> {
        match self.constant_in(value.value)? {
            Constant::Text(id) => Some(self.inference.literals.texts[id as usize].clone()),
            Constant::Char(code) => char::from_u32(code).map(String::from),
            _ => None,
        }
    }

    /// Refuses a constant `pattern` that the runtime could not take, and gives its number of
    /// groups. For any other it gives `None`.
    pub(super) fn check_pattern(&mut self, pattern: &TypedValue, flags: Value) -> Flow<TypedValue> {
        let flags = self.known_integer(flags).unwrap_or(0);
        match self.known_text(pattern).map(|text| Regex::parse(&text, flags)) {
            Some(Err(why)) => {
                self.refuse(self.error(format!("this pattern is not supported: {why}")))
            }
            Some(Ok(regex)) => Ok(self.integer(regex.groups.len() as i64)),
            None => Ok(TypedValue::NONE),
        }
    }
}
