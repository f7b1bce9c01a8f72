//! Where one block ends and the next begins.
//!
//! Blocks hold whole cases. Where a flat case is a line, any line end will do. For other flat cases
//! the cutter counts units, and the rest have to be skimmed.

use super::forecast::Forecast;
use crate::arch::{Cpu, on_cpu};
use crate::lines::line_end_len;
use crate::parse::{
    Boundary, Cut, Grammar, MAX_CASE_LEN, MAX_LINE_LEN, MAX_NESTED_LEN, Skimmer, count_units,
};
use crate::schema::Style;

/// Where to cut for the boundary at `at`: after its line end, and never after both CRs of what
/// may turn out to be CR CR LF.
fn cut_for(text: &[u8], at: usize) -> usize {
    let at = if text[..=at].ends_with(b"\r\r") { at - 1 } else { at };
    at + line_end_len(&text[at..]).max(1)
}

pub(crate) struct Cutter<'g> {
    /// About how long the next block is to be.
    pub block_len: usize,
    pub forecast: Option<&'g Forecast<'g>>,
    skimmer: Option<Skimmer<'g>>,
    cpu: Cpu,
    boundary: Boundary,
    /// `None` if units need no counting.
    units_per_case: Option<usize>,
    /// Whether words that are no units may have to stay together.
    has_sentinel_phrase: bool,
    scanned: Scanned,
}

/// What is known of a text that held no whole case, so that a trickle is not searched again.
#[derive(Default)]
struct Scanned {
    /// The byte after the last boundary.
    counted: usize,
    /// The units before `counted`.
    units: usize,
    /// There is no boundary from `counted` up to here.
    searched: usize,
}

impl<'g> Cutter<'g> {
    /// With `count_cases`, every [`Cut`] says how many cases it holds.
    pub fn new(grammar: Grammar<'g>, count_cases: bool, block_len: usize, cpu: Cpu) -> Self {
        let Grammar { schema, style, .. } = grammar;
        let units = if style == Style::FreeForm { schema.fields.len() } else { schema.lines.len() };
        Self {
            block_len,
            forecast: None,
            skimmer: (!schema.is_flat()).then(|| Skimmer::new(grammar, cpu)),
            cpu,
            boundary: Boundary::of(style),
            units_per_case: (count_cases || units > 1).then_some(units),
            has_sentinel_phrase: style == Style::FreeForm
                && grammar.sentinel.is_some_and(|it| it.numbers.is_none() && it.words.len() > 1),
            scanned: Scanned::default(),
        }
    }

    /// Whether any line feed can end a block, so that there is no need to see the rest.
    pub fn takes_any_line(&self) -> bool {
        self.skimmer.is_none() && self.units_per_case.is_none()
    }

    /// One that would help it with the `whole` input, if it counts.
    pub fn forecast_for<'a>(&self, whole: &'a [u8], lead: usize) -> Option<Forecast<'a>> {
        let counts = self.skimmer.is_none() && self.units_per_case.is_some();
        counts.then(|| Forecast::new(whole, self.boundary, self.cpu, lead))
    }

    /// Cuts a block from `text`, or waits to be called again with more of the same text.
    pub fn cut(&mut self, text: &[u8]) -> Option<Cut> {
        let cut = if self.skimmer.is_some() { self.skim(text)? } else { self.find_cut(text)? };
        // A skimmer is shown all whole lines, and a long last one must not be searched again.
        let kept =
            |offset: usize| self.skimmer.as_ref().map_or(0, |_| offset.saturating_sub(cut.len));
        self.scanned = Scanned {
            counted: kept(self.scanned.counted),
            units: 0,
            searched: kept(self.scanned.searched),
        };
        Some(cut)
    }

    /// Takes `len` bytes without looking, such as the input's last.
    pub fn cut_unseen(&mut self, len: usize) -> Cut {
        self.scanned = Scanned::default();
        self.skimmer.as_mut().map(Skimmer::restart);
        Cut { len, cases: 0 }
    }

    fn skim(&mut self, text: &[u8]) -> Option<Cut> {
        // A last CR may be the start of a longer line end.
        let settled =
            text.len() - text.iter().rev().take(2).take_while(|&&byte| byte == b'\r').count();
        let Scanned { counted, searched, .. } = &mut self.scanned;
        if let Some(at) = self.boundary.last(&text[..settled], settled.min(*searched)) {
            *counted = at + 1;
        }
        *searched = settled;
        let cut = self.skimmer.as_mut()?.cut(&text[..*counted], self.block_len);
        // The parser will refuse a case that is this long, so there is no need to see its end.
        cut.or_else(|| {
            (text.len() > MAX_NESTED_LEN + Boundary::REACH).then(|| self.cut_unseen(text.len()))
        })
    }

    fn find_cut(&mut self, text: &[u8]) -> Option<Cut> {
        let units_per_case = self.units_per_case.unwrap_or(1);
        loop {
            let Some(at) = self.next_boundary(text) else {
                let is_overlong = self.scanned.searched - self.scanned.counted >= Boundary::REACH;
                return is_overlong.then_some(Cut { len: self.scanned.searched, cases: 0 });
            };
            let units = self.scanned.units + self.count_units(&text[self.scanned.counted..=at]);
            let (cases, spare_units) = ((units / units_per_case) as u64, units % units_per_case);
            let may_go_on = spare_units > 0 || self.has_sentinel_phrase;
            if cases > 0 && may_go_on {
                let at = self.boundary_before_last(spare_units, &text[..=at]);
                return Some(Cut { len: cut_for(text, at), cases });
            }
            // The parser will refuse a case that is this long, so there is no need to see its end.
            let is_overlong = at > self.block_len + MAX_LINE_LEN + MAX_CASE_LEN;
            if !may_go_on || is_overlong {
                return Some(Cut { len: cut_for(text, at), cases });
            }
            self.scanned = Scanned { counted: at + 1, units, searched: at + 1 };
        }
    }

    /// The last new boundary within a block's length, or else the first beyond that.
    fn next_boundary(&mut self, text: &[u8]) -> Option<usize> {
        let Scanned { counted, searched, .. } = self.scanned;
        let block_end = text.len().min(self.block_len.max(searched));
        let search_end = text.len().min(block_end.max(counted + Boundary::REACH));
        self.scanned.searched = search_end;
        let within_block = self.boundary.last(&text[..block_end], searched);
        within_block.or_else(|| self.boundary.first(&text[..search_end], block_end))
    }

    /// The boundary that closes the unit before the last `units` of `text`.
    fn boundary_before_last(&self, units: usize, text: &[u8]) -> usize {
        let last_digit = |end: usize| text[..end].iter().rposition(u8::is_ascii_digit).unwrap_or(0);
        let mut end = text.len();
        for _ in 0..units {
            let before = &text[..last_digit(end)];
            let gap = match self.boundary {
                Boundary::LineEnd => self.boundary.last(before, 0),
                Boundary::WhiteSpace => before.iter().rposition(|byte| !byte.is_ascii_digit()),
            };
            end = gap.unwrap_or(0);
        }
        self.boundary.first(text, last_digit(end)).unwrap_or(text.len() - 1)
    }

    fn count_units(&self, text: &[u8]) -> usize {
        match self.units_per_case {
            Some(_) => self
                .forecast
                .and_then(|forecast| forecast.units_in(text))
                .unwrap_or_else(|| on_cpu!(self.cpu, isa => count_units(isa, self.boundary, text))),
            None => 0,
        }
    }
}
