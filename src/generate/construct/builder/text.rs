//! Words and lines.

use std::collections::HashSet;

use super::choice::ValueTarget;
use super::repair::merge_values;
use super::{Builder, Mode};
use crate::generate::conditions::Strategy;
use crate::generate::construct::constraints::Direction;
use crate::generate::construct::patterns::Speller;
use crate::generate::construct::variables::ListSummary;
use crate::schema::Datum;

/// A text that repeats an earlier one is drawn again at most so often.
const TEXT_TRIES: usize = 200;

impl Builder<'_> {
    /// Which of a field's listed words `text` is.
    pub(super) fn word_number(&self, field: usize, text: &Datum) -> i64 {
        let is_it = |word: &String| matches!(text, Datum::Text(text) if text == word);
        self.plan.fields[field].words.iter().position(is_it).unwrap_or(0) as i64
    }

    pub(super) fn text(
        &mut self,
        field: usize,
        len: usize,
        model: Option<&Datum>,
    ) -> Option<String> {
        let model = match model {
            Some(Datum::Text(text)) => {
                Some(text.chars().map(|each| u32::from(each).into()).collect::<Vec<i64>>())
            }
            _ => None,
        };
        let is_allowed = |code: u8| {
            self.plan.draw_order.plans[field].choices.binary_search(&code.into()).is_ok()
        };
        if let (Some(pattern), Mode::Random(options)) =
            (&self.plan.fields[field].pattern, self.mode)
        {
            let letters = self
                .list_style
                .letters
                .map_or(options.reach.value, |it| it.min(options.reach.value));
            let mut speller = Speller {
                rng: &mut self.rng,
                is_allowed: &is_allowed,
                letters: letters.clamp(0, 0x80) as usize + 1,
                text: Vec::new(),
            };
            speller.spell(pattern, len);
            let codes = speller.text.into_iter().map(i64::from).collect();
            return self.spell(field, codes);
        }
        if model.is_none() && self.is_uniform_and_free(field) {
            let [_, letters] = self.lattices(field)?;
            if letters.low > b' '.into() && letters.high < 0x80 {
                return String::from_utf8(
                    letters.uniform_items(len, &mut self.rng, |code| code as u8),
                )
                .ok();
            }
        }
        let codes = self.column(field, len, model.map(|model| self.fitted(&model, len)))?;
        self.spell(field, codes)
    }

    /// A line has no space at its ends.
    fn spell(&mut self, field: usize, mut codes: Vec<i64>) -> Option<String> {
        for end in [0, codes.len().wrapping_sub(1)] {
            if codes.get(end) == Some(&b' '.into()) && !matches!(self.mode, Mode::Listing) {
                let [all, _] = self.lattices(field)?;
                let visible = all.within(all.beside(all.low, 1), all.high);
                codes[end] = self.hit(&visible, ValueTarget::By(Strategy::Uniform)) as i64;
            }
        }
        if codes.iter().fold(0, |all, code| all | code) < 0x80 {
            return String::from_utf8(codes.iter().map(|&code| code as u8).collect()).ok();
        }
        codes.into_iter().map(|code| char::from_u32(code as u32)).collect()
    }

    /// Makes the texts of a list as alike, as distinct and as ordered as they have to be.
    pub(super) fn arrange_texts(
        &mut self,
        field: usize,
        level: usize,
        texts: &mut [Datum],
    ) -> Option<()> {
        let plan = &self.plan.fields[field];
        let summaries = plan.word.map_or(&[][..], |word| &self.plan.variables[word].summaries);
        let distinct = summaries.iter().find(|(summary, _)| *summary == ListSummary::Distinct(0));
        if let Some(&(_, distinct)) = distinct.filter(|_| plan.words.is_empty()) {
            let [allowed, _] = self.lattices(distinct)?;
            merge_values(texts, allowed.high as usize);
            self.separate_texts(field, level, texts, allowed.low as usize)?;
        }
        match plan.direction.filter(|_| plan.word.is_some()) {
            Some(Direction::Ascending) => texts.sort(),
            Some(Direction::Descending) => texts.sort_by(|a, b| b.cmp(a)),
            None => {}
        }
        Some(())
    }

    fn separate_texts(
        &mut self,
        field: usize,
        level: usize,
        texts: &mut [Datum],
        least: usize,
    ) -> Option<()> {
        let (plan, mut seen) = (&self.plan.fields[field], HashSet::new());
        let repeats: Vec<_> =
            (0..texts.len()).filter(|&index| !seen.insert(texts[index].clone())).collect();
        let len = plan.lens[level + 1].1?;
        for position in repeats.into_iter().take(least.saturating_sub(seen.len())) {
            self.enter(level, position, plan.row_inputs);
            let old_len = texts[position].len();
            texts[position] = (0..TEXT_TRIES).find_map(|attempt| {
                // There may be too few texts of its length.
                let new_len =
                    self.choose(len, ValueTarget::Near((old_len + attempt / 4) as i128))? as usize;
                self.work += new_len;
                let text = if plan.pattern.is_some() {
                    self.text(field, new_len, None)?
                } else {
                    let codes =
                        self.lattices(field)?[0].uniform_items(new_len, &mut self.rng, |code| code);
                    let codes = self.column(field, new_len, Some(codes))?;
                    self.spell(field, codes)?
                };
                Some(Datum::Text(text)).filter(|text| seen.insert(text.clone()))
            })?;
        }
        Some(())
    }
}
