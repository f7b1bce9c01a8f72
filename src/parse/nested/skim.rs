//! Finds where cases end, reading only the fields that their numbers of lines depend on.
//!
//! It can stop wherever the text does, and go on when there is more.

use std::ops::Range;

use super::line::{Blank, LayoutError, ValueReader, evaluate};
use super::tidy::TidySkimmer;
use super::walk::Walk;
use crate::arch::{Cpu, on_cpu};
use crate::parse::cursor::Cursor;
use crate::parse::error::ParseError;
use crate::parse::grammar::{Grammar, MAX_NESTED_LEN};
use crate::parse::sentinel;
use crate::parse::token::Tokens;
use crate::parse::units::{Boundary, find_unit};
use crate::schema::{Field, FieldKind, FieldValues, Length, Schema, Section, Style};

/// Fewer units than this are passed one by one.
const MIN_COUNTED_UNITS: u128 = 8;

/// The start of the text that makes a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cut {
    pub len: usize,
    /// 0 unless the cutter counts.
    pub cases: u64,
}

/// Why a case was not skimmed to its end.
enum SkimStop {
    NeedsText,
    /// The parser will stop here, at an error or at the sentinel.
    Final,
}

impl From<Box<LayoutError>> for SkimStop {
    fn from(_: Box<LayoutError>) -> Self {
        Self::Final
    }
}

impl From<ParseError> for SkimStop {
    fn from(_: ParseError) -> Self {
        Self::Final
    }
}

/// How to get over a section.
struct Route {
    /// The units in each repeat, if nothing in it has to be read.
    units: Option<usize>,
    /// Whether its units can be counted by their digits.
    is_numeric: bool,
}

/// How far a case has been skimmed, besides its [`Walk`].
#[derive(Clone, Copy, Default)]
struct SkimState {
    /// In free form, how many fields of the line that is due have been started on.
    fields_begun: usize,
    /// Lines that are not blank, or in free form tokens, that are still to be passed.
    units_left: u128,
    has_begun: bool,
    has_begun_line: bool,
    has_text: bool,
}

pub(crate) struct Skimmer<'g> {
    reader: ValueReader<'g>,
    cpu: Cpu,
    tidy: Option<TidySkimmer>,
    routes: Vec<Route>,
    /// A bit for each field that has to be read.
    needed: u64,
    values: Vec<FieldValues>,
    cursor: Cursor,
    walk: Walk,
    state: SkimState,
    cases: u64,
    /// The last place where a block can end.
    cut: Cut,
}

impl<'g> Skimmer<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let (schema, is_free) = (grammar.schema, grammar.style == Style::FreeForm);
        let needed = needed_fields(schema, is_free);
        Self {
            reader: ValueReader::new(grammar),
            cpu,
            routes: schema
                .sections
                .iter()
                .map(|section| route(schema, section, needed, is_free))
                .collect(),
            tidy: TidySkimmer::new(grammar, needed, cpu),
            needed,
            values: vec![FieldValues::default(); schema.fields.len()],
            cursor: Cursor::default(),
            walk: Walk::default(),
            state: SkimState::default(),
            cases: 0,
            cut: Cut::default(),
        }
    }

    /// Cuts at the first case that ends after `block_len` bytes, or else at the last. `text` ends
    /// with a whole line or token. If there is no cut, the next text must start with this one.
    pub fn cut(&mut self, text: &[u8], block_len: usize) -> Option<Cut> {
        while self.cut.len < block_len {
            if self.skim_tidy_cases(text, block_len) {
                continue;
            }
            match self.skim_case(text) {
                Ok(()) => self.cases += 1,
                Err(SkimStop::NeedsText) if self.cut.len == 0 => return None,
                Err(SkimStop::NeedsText) => break,
                Err(SkimStop::Final) => self.cut = Cut { len: text.len(), cases: self.cases },
            }
            // Whether blank lines are cases depends on what follows them.
            self.walk = Walk::default();
            if std::mem::take(&mut self.state).has_text && self.cut.len < text.len() {
                self.cut = Cut { len: self.cursor.offset, cases: self.cases };
            }
            if self.cut.len == text.len() {
                break;
            }
        }
        let cut = self.cut;
        self.restart();
        (cut.len > 0).then_some(cut)
    }

    pub fn restart(&mut self) {
        (self.cursor, self.walk, self.state, self.cases, self.cut) = Default::default();
    }

    /// Returns whether there were any.
    fn skim_tidy_cases(&mut self, text: &[u8], block_len: usize) -> bool {
        let (Some(tidy), false) = (&mut self.tidy, self.state.has_begun) else { return false };
        let start = self.cursor.offset;
        let (len, cases) = tidy.skim(&text[start..], block_len.saturating_sub(start));
        if cases > 0 {
            (self.cursor.offset, self.cases) = (start + len, self.cases + cases);
            self.cut = Cut { len: start + len, cases: self.cases };
        }
        cases > 0
    }

    #[inline]
    fn skim_case(&mut self, text: &[u8]) -> Result<(), SkimStop> {
        let schema = self.reader.grammar.schema;
        if !self.state.has_begun {
            self.begin_case(text)?;
        }
        let start = self.cursor.offset;
        self.pass_units(text)?;
        while let Some(line) = self.walk.line(schema, &self.values)? {
            self.begin_on(text, line)?;
            self.pass_units(text)?;
        }
        let takes_nothing = self.cursor.offset == start && !self.state.has_text;
        let is_ambiguous = self.walk.just_missed.is_some() && schema.may_start_blank();
        if takes_nothing || is_ambiguous { Err(SkimStop::Final) } else { Ok(()) }
    }

    #[inline]
    fn begin_case(&mut self, text: &[u8]) -> Result<(), SkimStop> {
        let grammar = self.reader.grammar;
        if self.cursor.offset == text.len() {
            return Err(SkimStop::NeedsText);
        }
        // Endless white space must not pile up.
        if !grammar.schema.may_start_blank()
            && !text[self.cursor.offset].is_ascii_graphic()
            && self.cursor.has_only_space_left(text)
        {
            self.cut = Cut { len: text.len(), cases: self.cases };
            return Err(SkimStop::NeedsText);
        }
        if let Some(sentinel) = grammar.sentinel.filter(|_| grammar.style == Style::FreeForm) {
            let mut ahead = self.cursor;
            sentinel.words.iter().try_for_each(|_| next_token(text, &mut ahead).map(drop))?;
            sentinel::take_tokens(&grammar, text, &mut self.cursor);
            if self.cursor.terminators.sentinel {
                return Err(SkimStop::Final);
            }
        }
        for field in bits(self.needed) {
            self.values[field].clear();
            self.values[field].start_case(&grammar.schema.fields[field]);
        }
        self.state.has_begun = true;
        Ok(())
    }

    /// Skims `line`, which is due, or in free form its next field. Where nothing in its section has
    /// to be read, it leaves all of that as units to pass.
    #[inline]
    fn begin_on(&mut self, text: &[u8], line: usize) -> Result<(), SkimStop> {
        let Grammar { schema, style, .. } = self.reader.grammar;
        let fields = schema.lines[line].clone();
        if let Some(units) = self.routes[self.walk.section].units {
            self.state.units_left = self.walk.repeats_left().saturating_mul(units as u128);
            self.walk.repeat = self.walk.repeats;
        } else if style == Style::FreeForm {
            self.skim_field(text, fields.start + self.state.fields_begun)?;
            self.state.fields_begun = (self.state.fields_begun + 1) % fields.len();
            if self.state.fields_begun == 0 {
                self.walk.pass(schema, line);
            }
        } else {
            self.skim_line(text, fields)?;
            self.walk.pass(schema, line);
        }
        Ok(())
    }

    /// If it needs more text, it can be called again.
    #[inline]
    fn skim_line(&mut self, text: &[u8], fields: Range<usize>) -> Result<(), SkimStop> {
        let Grammar { schema, separator, .. } = self.reader.grammar;
        let needed = || fields.clone().take_while(|field| self.needed >> field & 1 != 0);
        if !std::mem::replace(&mut self.state.has_begun_line, true) {
            needed().for_each(|field| self.values[field].start_line(&schema.fields[field]));
        }
        let blank = match Blank::is_ruled_out(&schema.fields[fields.clone()]) {
            true => Blank::Skipped,
            false => Blank::on(schema, fields.clone(), &self.values),
        };
        let mut tokens = loop {
            let before = self.cursor;
            let tokens = Tokens::new(text, next_line(text, &mut self.cursor)?, separator);
            match (blank, tokens.is_empty()) {
                (Blank::Skipped, true) => {}
                (Blank::Expected, false) => {
                    (self.cursor, self.state.has_begun_line) = (before, false);
                    return self.miss_line();
                }
                (_, is_blank) => {
                    self.state.has_text |= !is_blank;
                    break tokens;
                }
            }
        };
        (self.state.has_begun_line, self.walk.just_missed) = (false, None);
        for field in needed() {
            let tally = match schema.fields[field].kind {
                FieldKind::Line => self.reader.read_field(
                    text,
                    field,
                    [tokens.rest()].into_iter(),
                    &mut self.values,
                )?,
                _ => self.reader.read_field(text, field, &mut tokens, &mut self.values)?,
            };
            if tally.found < tally.expected {
                return Err(SkimStop::Final);
            }
        }
        Ok(())
    }

    /// The same in free form.
    fn skim_field(&mut self, text: &[u8], index: usize) -> Result<(), SkimStop> {
        let schema = self.reader.grammar.schema;
        let field = &schema.fields[index];
        let count = match &field.length {
            Length::List(len) => evaluate(len, Some(field), schema, &self.values)?,
            Length::One | Length::Rest => 1,
        };
        if self.needed >> index & 1 == 0 {
            self.state.units_left = count;
        } else {
            let mut ahead = self.cursor;
            (0..count).try_for_each(|_| next_token(text, &mut ahead).map(drop))?;
            self.values[index].start_line(field);
            let tokens = std::iter::from_fn(|| next_token(text, &mut self.cursor).ok());
            self.reader.read_field(text, index, tokens, &mut self.values)?;
        }
        self.state.has_text |= count > 0;
        // A line of several empty lists is one to the parser.
        let is_empty_line = |line: &Range<usize>| {
            line.start == index && Blank::on(schema, line.clone(), &self.values) == Blank::Expected
        };
        let is_missing = count == 0 && schema.lines.iter().any(is_empty_line);
        if is_missing { self.miss_line() } else { Ok(()) }
    }

    fn miss_line(&mut self) -> Result<(), SkimStop> {
        if self.walk.miss_line(self.cursor.offset) { Ok(()) } else { Err(SkimStop::Final) }
    }

    #[inline]
    fn pass_units(&mut self, text: &[u8]) -> Result<(), SkimStop> {
        let Grammar { style, separator, .. } = self.reader.grammar;
        if self.state.units_left >= MIN_COUNTED_UNITS && self.routes[self.walk.section].is_numeric {
            self.pass_counted_units(text)?;
        }
        while self.state.units_left > 0 {
            let is_unit = match style {
                Style::FreeForm => next_token(text, &mut self.cursor).map(|_| true)?,
                _ => !Tokens::new(text, next_line(text, &mut self.cursor)?, separator).is_empty(),
            };
            self.state.units_left -= u128::from(is_unit);
            (self.state.has_text, self.walk.just_missed) = (self.state.has_text | is_unit, None);
        }
        Ok(())
    }

    fn pass_counted_units(&mut self, text: &[u8]) -> Result<(), SkimStop> {
        let boundary = Boundary::of(self.reader.grammar.style);
        let (rest, skip) = (
            &text[self.cursor.offset..],
            (self.state.units_left - 1).try_into().unwrap_or(usize::MAX),
        );
        (self.state.has_text, self.walk.just_missed) = (true, None);
        match on_cpu!(self.cpu, isa => find_unit(isa, boundary, rest, skip)) {
            Ok(at) => (self.cursor.offset, self.state.units_left) = (self.cursor.offset + at, 0),
            Err(units) => {
                (self.cursor.offset, self.state.units_left) =
                    (text.len(), self.state.units_left - units as u128);
                return Err(SkimStop::NeedsText);
            }
        }
        match boundary {
            Boundary::LineEnd => _ = self.cursor.take_break(text),
            Boundary::WhiteSpace => _ = next_token(text, &mut self.cursor)?,
        }
        Ok(())
    }
}

#[inline]
fn next_line(text: &[u8], cursor: &mut Cursor) -> Result<Range<usize>, SkimStop> {
    if cursor.offset == text.len() {
        Err(SkimStop::NeedsText)
    } else {
        Ok(cursor.take_line(text, MAX_NESTED_LEN)?)
    }
}

fn next_token(text: &[u8], cursor: &mut Cursor) -> Result<Range<usize>, SkimStop> {
    Some(cursor.take_token(text, MAX_NESTED_LEN)?)
        .filter(|token| !token.is_empty())
        .ok_or(SkimStop::NeedsText)
}

fn bits(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn fields_of_length(field: &Field) -> u64 {
    if let Length::List(len) = &field.length { len.term.fields() } else { 0 }
}

/// On a line, those that come before a needed field are needed too.
fn needed_fields(schema: &Schema, is_free: bool) -> u64 {
    let counts = schema.sections.iter().filter_map(|section| section.repeats.as_ref());
    let mut needed = counts.fold(0, |all, count| all | count.term.fields());
    for line in schema.lines.iter().rev() {
        let lengths_matter = is_free || !Blank::is_ruled_out(&schema.fields[line.clone()]);
        for field in line.clone().rev() {
            if !is_free && field + 1 < line.end {
                needed |= needed >> 1 & 1 << field;
            }
            if lengths_matter || needed >> field & 1 != 0 {
                needed |= fields_of_length(&schema.fields[field]);
            }
        }
    }
    needed
}

fn route(schema: &Schema, section: &Section, needed: u64, is_free: bool) -> Route {
    let lines = &schema.lines[section.lines.clone()];
    let indices = lines[0].start..lines[lines.len() - 1].end;
    let (mut fields, mut lines) = (
        schema.fields[indices.clone()].iter(),
        lines.iter().map(|line| &schema.fields[line.clone()]),
    );
    let is_passed = indices.clone().all(|field| needed >> field & 1 == 0);
    if is_free {
        let is_fixed = fields.clone().all(|field| !field.is_list_on_its_line());
        let is_numeric = fields.all(|field| field.kind == FieldKind::Integer);
        return Route { units: (is_passed && is_fixed).then_some(indices.len()), is_numeric };
    }
    let units =
        (is_passed && lines.clone().all(Blank::is_ruled_out)).then_some(section.lines.len());
    Route {
        units,
        is_numeric: lines
            .all(|line| line.iter().any(|field| !field.is_text() && !field.is_list_on_its_line())),
    }
}
