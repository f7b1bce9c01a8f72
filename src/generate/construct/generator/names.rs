//! Gives the copied rows of a growing case names of their own, as shifting gives them numbers.
//!
//! A name is a run of letters in a list of texts. Equal names stay equal within a copy, so the
//! rows that refer to each other still do.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::CaseGenerator;
use crate::generate::conditions::Lattice;
use crate::generate::rng::Rng;
use crate::schema::{Case, Datum};

/// Names of this length hardly ever repeat, even in an alphabet of a few letters.
const MAX_NAME_LEN: usize = 12;

impl CaseGenerator<'_> {
    /// The greatest length that all names of `case` can have, if it has any that may be changed.
    pub(super) fn longest_names(&mut self, case: &Case) -> Option<usize> {
        if (0..case.len()).all(|field| self.letters_of(field).is_empty()) {
            return None;
        }
        (1..=MAX_NAME_LEN).rev().find(|&name_len| {
            let mut model = case.clone();
            for (field, datum) in model.iter_mut().enumerate() {
                self.rename_rows(field, datum, 0, name_len, 0);
            }
            model != *case && self.is_within_limits(&model)
        })
    }

    /// Renames the rows of `datum` from `first` on. One `seed` gives the same names in every field.
    pub(super) fn rename_rows(
        &self,
        field: usize,
        datum: &mut Datum,
        first: usize,
        name_len: usize,
        seed: u64,
    ) {
        let (Datum::List(rows), letters @ [_, ..]) = (datum, &self.letters_of(field)[..]) else {
            return;
        };
        for row in rows.iter_mut().skip(first) {
            if let Datum::Text(text) = row {
                *text = renamed(text, letters, name_len, seed);
            }
        }
    }

    /// Empty unless the field is a list of texts of any length that are not from a fixed set.
    fn letters_of(&self, field: usize) -> Vec<char> {
        let (about, plan) =
            (&self.space.plan.fields[field], &self.space.plan.draw_order.plans[field]);
        let is_free = self.space.file.schema.fields[field].is_text()
            && about.words.is_empty()
            && matches!(about.lens[..], [_, (_, Some(_))]);
        let codes = Lattice::new(plan.range.low, plan.range.high, None, &plan.choices);
        let is_allowed = |&letter: &char| {
            let code = u32::from(letter).into();
            is_free && codes.is_some_and(|codes| codes.snap(code) == code)
        };
        ('A'..='Z').chain('a'..='z').filter(is_allowed).collect()
    }
}

fn renamed(text: &str, letters: &[char], name_len: usize, seed: u64) -> String {
    let (mut new_text, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(|it: char| it.is_ascii_alphabetic()) {
        let (before, from_name) = rest.split_at(start);
        rest = from_name.trim_start_matches(|it: char| it.is_ascii_alphabetic());
        let name = &from_name[..from_name.len() - rest.len()];
        let mut rng = Rng::new(seed, FixedState::default().hash_one(name));
        new_text.push_str(before);
        new_text.extend((0..name_len).map(|_| rng.pick(letters)));
    }
    new_text + rest
}
