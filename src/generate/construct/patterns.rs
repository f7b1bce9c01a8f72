//! Text that a regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::generate::rng::Rng;

/// The printable characters that a match can hold, in ascending order.
pub(super) fn alphabet_of(pattern: &Hir) -> Vec<u8> {
    let mut alphabet: Vec<u8> = match pattern.kind() {
        HirKind::Literal(literal) => literal.0.to_vec(),
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().flat_map(|run| run.start()..=run.end()).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let characters = class.iter().flat_map(|run| run.start()..=run.end().min('~'));
            characters.map(|character| character as u8).collect()
        }
        other => other.subs().iter().flat_map(alphabet_of).collect(),
    };
    alphabet.retain(|byte| (b' '..=b'~').contains(byte));
    alphabet.sort_unstable();
    alphabet.dedup();
    alphabet
}

/// Whether its alphabet and its lengths are all there is to it.
pub(super) fn is_one_class(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Repetition(repetition) => matches!(repetition.sub.kind(), HirKind::Class(_)),
        HirKind::Class(_) => true,
        _ => false,
    }
}

fn lengths(pattern: &Hir) -> [usize; 2] {
    let properties = pattern.properties();
    [properties.minimum_len().unwrap_or(0), properties.maximum_len().unwrap_or(usize::MAX)]
}

/// Makes matches of about a given length.
pub(super) struct Speller<'a> {
    pub rng: &'a mut Rng,
    /// Whether a code may be used where there is a choice.
    pub is_allowed: &'a dyn Fn(u8) -> bool,
    /// Only so many of the first in each class are used.
    pub letters: usize,
    pub text: Vec<u8>,
}

impl Speller<'_> {
    pub fn spell(&mut self, pattern: &Hir, len: usize) {
        match pattern.kind() {
            HirKind::Literal(literal) => self.text.extend(&*literal.0),
            HirKind::Class(_) => self.pick_from(pattern, 1),
            HirKind::Alternation(options) => {
                let misfit = |option: &Hir| {
                    let [least, most] = lengths(option);
                    len.abs_diff(len.clamp(least, most.max(least)))
                };
                let best = options.iter().map(misfit).min();
                let fitting: Vec<_> =
                    options.iter().filter(|each| Some(misfit(each)) == best).collect();
                let option = self.rng.pick(&fitting);
                self.spell(option, len);
            }
            HirKind::Repetition(repetition) => {
                let [least, most] = lengths(&repetition.sub).map(|len| len.max(1));
                let fewest = len.div_ceil(most);
                let count = fewest + self.rng.index((len / least).saturating_sub(fewest) + 1);
                let count = count
                    .min(repetition.max.unwrap_or(u32::MAX) as usize)
                    .max(repetition.min as usize);
                match repetition.sub.kind() {
                    HirKind::Class(_) => self.pick_from(&repetition.sub, count),
                    _ => self.spell_in_turn(&vec![&*repetition.sub; count], len),
                }
            }
            other => self.spell_in_turn(&other.subs().iter().collect::<Vec<_>>(), len),
        }
    }

    /// Each part takes about its share of what the others leave.
    fn spell_in_turn(&mut self, parts: &[&Hir], len: usize) {
        let total = |end: usize| parts.iter().map(|part| lengths(part)[end] as u128).sum::<u128>();
        let (end, mut least_after, mut most_after) = (self.text.len() + len, total(0), total(1));
        for (index, part) in parts.iter().enumerate() {
            let ([least, most], left) =
                (lengths(part).map(|len| len as u128), end.saturating_sub(self.text.len()) as u128);
            (least_after, most_after) = (least_after - least, most_after - most);
            let low = left.saturating_sub(most_after).clamp(least, most.max(least));
            let spare = left.saturating_sub(least_after).min(most).saturating_sub(low);
            let share = spare.min(2 * spare / (parts.len() - index) as u128 + 1);
            let own = low as usize + self.rng.index(share as usize + 1);
            self.spell(part, own);
        }
    }

    fn pick_from(&mut self, class: &Hir, count: usize) {
        let mut alphabet = alphabet_of(class);
        alphabet.retain(|&code| (self.is_allowed)(code));
        alphabet.truncate(self.letters);
        if !alphabet.is_empty() {
            self.text.extend((0..count).map(|_| self.rng.pick(&alphabet)));
        }
    }
}
