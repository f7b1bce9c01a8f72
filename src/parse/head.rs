//! What may stand above the cases: a title, a header of field names, and the count.

use std::cell::OnceCell;
use std::ops::Range;

use super::blanks::blank_len;
use super::cursor::Cursor;
use super::error::{ParseError, is_binary};
use super::grammar::{Grammar, MAX_LINE_LEN};
use super::header::{Header, field_named};
use super::selection::ColumnChoice;
use super::sentinel::is_sentinel;
use super::strict::check_strict_spacing;
use super::token::{Spelling, Tokens, unquoted};
use crate::lines::line_end_len;
use crate::schema::{CountLine, FramingRule, Schema, Style};
use crate::wording::{counted, quote};

/// What a line of the head turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Blank,
    /// A title or a header, with the warning that it deserves.
    Skipped(String),
    Count(u64),
    /// Not part of the head.
    Data,
}

/// What a caller says of an input, in place of all that its head would be searched for.
pub(crate) struct StatedForm {
    pub separator: Option<u8>,
    pub skipped_lines: usize,
    pub selection: ColumnChoice,
}

/// Reads the head a line at a time, and learns the input's grammar from it.
pub(crate) struct Head<'a> {
    pub grammar: Grammar<'a>,
    /// Whether a count is still to come.
    pub count_line: CountLine,
    title_seen: bool,
    header_seen: bool,
    /// Of a [`StatedForm`].
    lines_to_skip: Option<usize>,
    /// The last line that was skipped, if it names every field. With it, whether it could also be
    /// a mere title, which the first case will tell.
    header: Option<(Header, bool)>,
    /// Where the grammar's selection will be kept.
    selection: &'a OnceCell<ColumnChoice>,
}

impl<'a> Head<'a> {
    pub fn new(
        schema: &'a Schema,
        style: Style,
        rule: FramingRule<'a>,
        table: Option<&'a StatedForm>,
        selection: &'a OnceCell<ColumnChoice>,
    ) -> Self {
        let grammar = Grammar {
            sentinel: rule.sentinel,
            separator: table.and_then(|table| table.separator),
            selection: table.map(|table| &table.selection),
            ..Grammar::new(schema, style)
        };
        Self {
            grammar,
            count_line: rule.count_line,
            title_seen: false,
            header_seen: false,
            lines_to_skip: table.map(|table| table.skipped_lines),
            header: None,
            selection,
        }
    }

    pub fn skipped_a_line(&self) -> bool {
        self.title_seen || self.header_seen
    }

    /// Whether the next line can only be the first of a case, be it blank or text.
    pub fn is_over(&self) -> bool {
        let schema = self.grammar.schema;
        self.lines_to_skip == Some(0)
            || (!self.awaits_count() && (schema.may_start_blank() || !schema.has_only_integers()))
    }

    fn awaits_count(&self) -> bool {
        self.count_line != CountLine::Absent
    }

    /// Reads the line that `text` starts with, and returns how many bytes it takes with its end.
    pub fn read_line(&mut self, text: &[u8]) -> Result<(Line, usize), ParseError> {
        let (mut cursor, schema) = (Cursor::default(), self.grammar.schema);
        let range = match cursor.take_line(text, MAX_LINE_LEN) {
            Err(_) if !schema.is_flat() && !self.awaits_count() => return Ok((Line::Data, 0)),
            // No title, then. The parser will name the token that was taken for the start of one.
            Err(_) if self.grammar.style == Style::FreeForm => return Ok((Line::Data, 0)),
            taken => taken?,
        };
        let has_skipped_text = self.lines_to_skip.is_some() && !range.is_empty();
        // A ^Z is left for the parser, which sees to it that nothing follows.
        Ok(match self.classify(text, range.clone())? {
            Line::Blank if cursor.terminators.any() && !has_skipped_text => (Line::Data, range.end),
            line if cursor.terminators.any() => (line, range.end),
            line => (line, cursor.offset),
        })
    }

    fn classify(&mut self, text: &[u8], range: Range<usize>) -> Result<Line, ParseError> {
        if let Some(lines) = &mut self.lines_to_skip {
            *lines -= 1;
            return Ok(Line::Blank);
        }
        let (line, style) = (&text[range.clone()], self.grammar.style);
        let header =
            self.header.as_ref().map(|(header, _)| header).filter(|header| header.fits(line));
        let separator = self.grammar.separator.or(self.separator_on(line));
        let tokens =
            Tokens::new(text, range.clone(), header.map_or(separator, |header| header.separator));
        let values = tokens.clone().count();
        if is_sentinel(&Grammar { separator, ..self.grammar }, text, tokens.clone()) {
            return Ok(Line::Data);
        }
        if values == 0 {
            return Ok(if style == Style::Strict { Line::Data } else { Line::Blank });
        }
        if style != Style::Strict && self.grammar.schema.has_only_integers() {
            if let Some(warning) = self.skip_or_read_header(line)? {
                return Ok(Line::Skipped(warning));
            }
            if let Some(error) =
                self.refuse_text(text, line, tokens).filter(|_| self.header.is_none())
            {
                return Err(error);
            }
        }
        if self.count_line == CountLine::Optional && values > 1 {
            self.count_line = CountLine::Absent;
        }
        if !self.awaits_count() || style == Style::FreeForm {
            return Ok(Line::Data);
        }
        self.grammar.separator = separator;
        self.read_count_line(text, range).map(Line::Count)
    }

    fn read_count_line(&mut self, text: &[u8], range: Range<usize>) -> Result<u64, ParseError> {
        let tokens = Tokens::new(text, range.clone(), self.grammar.separator);
        let counts: Vec<_> =
            tokens.map(|token| self.read_count(text, token)).collect::<Result<_, _>>()?;
        let [count] = counts[..] else {
            let found = counted(counts.len(), "value");
            let schema = self.grammar.schema;
            let doubt = if schema.lines.len() > 1 { schema.envelope.doubt_of_count() } else { "" };
            let message =
                format!("found {found} on this line, expected only the count of cases{doubt}");
            return Err(ParseError::new(0, message));
        };
        if self.grammar.style == Style::Strict {
            check_strict_spacing(text, range)?;
        }
        Ok(count)
    }

    /// In free form, reads the token that `text` starts with. Returns `None` if that is no number,
    /// and so perhaps the start of a title.
    pub fn read_token(&mut self, text: &[u8]) -> Result<Option<(Line, usize)>, ParseError> {
        if let len @ 1.. = blank_len(text).max(line_end_len(text)) {
            return Ok(Some((Line::Blank, len)));
        }
        let token = Cursor::default().take_token(text, MAX_LINE_LEN)?;
        if token.start > 0 {
            return Ok(Some((Line::Data, 0)));
        }
        let word = &text[token.clone()];
        let may_be_a_title = starts_with_letter(word) || !word.iter().any(u8::is_ascii_digit);
        if may_be_a_title && self.grammar.schema.has_only_integers() {
            return Ok(None);
        }
        let end = token.end;
        let kind = if self.awaits_count() {
            Line::Count(self.read_count(text, token)?)
        } else {
            Line::Data
        };
        Ok(Some((kind, end)))
    }

    /// Learns the separator and the columns from the first `line` of the first case.
    pub fn survey(&mut self, line: &[u8]) {
        let fields = self.grammar.schema.fields.len();
        self.grammar.separator = self.grammar.separator.or(self.separator_on(line));
        let Some((header, may_be_title)) = self.header.take() else { return };
        if may_be_title && self.values_on(line) == fields && !header.fits(line) {
            return;
        }
        let Header { separator, selection } = header;
        if selection.ignores_columns() {
            self.grammar.separator = separator;
        }
        self.grammar.selection = Some(self.selection.get_or_init(|| selection));
    }

    /// How many values a line holds, by its own separator.
    pub fn values_on(&self, line: &[u8]) -> usize {
        Tokens::new(line, 0..line.len(), self.separator_on(line)).count()
    }

    /// A semicolon wins, since a spreadsheet that uses it may write decimal commas.
    fn separator_on(&self, line: &[u8]) -> Option<u8> {
        let found = [b';', b','].into_iter().find(|separator| line.contains(separator));
        let Grammar { schema, style, .. } = self.grammar;
        found.filter(|_| style == Style::Lenient && schema.has_only_integers())
    }

    fn read_count(&mut self, text: &[u8], token: Range<usize>) -> Result<u64, ParseError> {
        let offset = token.start;
        let count = Spelling::of(&self.grammar, false).read(text, token)?;
        self.count_line = CountLine::Absent;
        let negative =
            |_| ParseError::new(offset, format!("the count of cases is negative: {count}"));
        count.try_into().map_err(negative)
    }

    /// As [`skip`](Self::skip), but a header that says where each field is may be in any order.
    fn skip_or_read_header(&mut self, line: &[u8]) -> Result<Option<String>, ParseError> {
        let Grammar { schema, style, .. } = self.grammar;
        if self.header_seen
            || style != Style::Lenient
            || !schema.is_flat()
            || schema.lines.len() > 1
        {
            return self.skip(line);
        }
        match (self.skip(line), Header::read(line, &schema.fields)) {
            (Ok(None), Err(_)) => Ok(None),
            (Ok(Some(warning)), header) => {
                self.header =
                    header.ok().filter(|header| !header.is_plain()).map(|header| (header, true));
                Ok(Some(warning))
            }
            (_, Ok(header)) => {
                (self.header, self.header_seen) = (Some((header, false)), true);
                Ok(Some(format!("skipped the header {}", quote(line))))
            }
            (Err(_), Err(complaint)) => {
                let (found, names) = (quote(line), schema.names(0..schema.fields.len()));
                Err(ParseError::new(
                    0,
                    format!("found the header {found}, which {complaint}; expected `{names}`"),
                ))
            }
        }
    }

    /// The warning for a title or header that may be skipped here.
    fn skip(&mut self, line: &[u8]) -> Result<Option<String>, ParseError> {
        let text = String::from_utf8_lossy(line);
        if self.header_seen || !text.contains(char::is_alphabetic) {
            return Ok(None);
        }
        let fields = &self.grammar.schema.fields;
        let cells = lower_case_cells(line);
        let names: Vec<_> = fields.iter().map(|field| field.name.to_lowercase()).collect();
        let shuffled = self.shuffles_the_fields(&text);
        if cells == names && !shuffled {
            self.header_seen = true;
            return Ok(Some(format!("skipped the header {}", quote(line))));
        }
        let misplaced = |(cell, name)| cell != name && names.contains(cell);
        if shuffled
            || (cells.len() == names.len() && cells.iter().zip(&names).any(misplaced))
            || (cells.len() > 1 && cells.iter().all(|cell| names.contains(cell)))
        {
            let (found, order) = (quote(line), self.grammar.schema.names(0..fields.len()));
            let message =
                format!("found the header {found}, expected the fields in the order `{order}`");
            return Err(ParseError::new(0, message));
        }
        let unlike_a_title = |c: char| c.is_numeric() || (c.is_control() && c != '\t');
        if self.title_seen || text.contains(unlike_a_title) || are_missing_values(&cells) {
            return Ok(None);
        }
        self.title_seen = true;
        Ok(Some(format!("skipped the title {}", quote(line))))
    }

    /// Whether `line` names every field once and out of order, whatever stands between the names.
    fn shuffles_the_fields(&self, line: &str) -> bool {
        let fields = &self.grammar.schema.fields;
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        let named: Vec<_> = words.filter_map(|word| field_named(word, fields)).collect();
        named.len() == fields.len()
            && (0..fields.len()).all(|index| named.contains(&index))
            && !named.is_sorted()
    }

    /// Says why a `line` that starts with a word was not skipped.
    fn refuse_text(&self, text: &[u8], line: &[u8], mut tokens: Tokens) -> Option<ParseError> {
        let Grammar { schema, style, sentinel, .. } = self.grammar;
        let first = tokens.next()?;
        let word = &text[first.clone()];
        let may_start_sentinel = style == Style::FreeForm && sentinel.is_some();
        let spelling = Spelling { style, in_cell: false, wide: true };
        let numbers = tokens.filter(|token| spelling.read(text, token.clone()).is_ok()).count();
        let is_a_case_but_for_it = numbers > 0 && numbers + 1 == schema.lines[0].len();
        if !starts_with_letter(word)
            || is_binary(word)
            || may_start_sentinel
            || is_a_case_but_for_it
        {
            return None;
        }
        let rule = if is_binary(line) {
            "is this a binary file?"
        } else if are_missing_values(&lower_case_cells(line)) {
            "a value cannot be missing"
        } else if self.header_seen {
            "only one header is skipped, and nothing below it"
        } else if String::from_utf8_lossy(line).contains(char::is_numeric) {
            let names = schema.names(0..schema.fields.len());
            &format!("a title has no digit in it, and a header is `{names}`")
        } else {
            "only one title is skipped"
        };
        Some(ParseError::new(
            first.start,
            format!("found {}, expected an integer; {rule}", quote(word)),
        ))
    }
}

fn starts_with_letter(token: &[u8]) -> bool {
    String::from_utf8_lossy(token).trim_start_matches('"').starts_with(char::is_alphabetic)
}

fn lower_case_cells(line: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(line);
    let cells = text.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let cells = cells.map(|cell| unquoted(cell.as_bytes())).filter(|cell| !cell.is_empty());
    cells.map(|cell| String::from_utf8_lossy(cell).to_lowercase()).collect()
}

/// Whether a line of these `cells` is a case that a spreadsheet or a script had no numbers for.
fn are_missing_values(cells: &[String]) -> bool {
    const MARKERS: [&str; 16] = [
        "",
        "na",
        "n/a",
        "n.a",
        "nan",
        "nat",
        "null",
        "nil",
        "none",
        "undefined",
        "missing",
        "inf",
        "infinity",
        "\\n",
        "true",
        "false",
    ];
    let is_marker = |cell: &String| {
        // A spreadsheet words its errors in the user's language: `#VALUE!`, `#WERT!`, `#N/D`.
        let is_error = cell.starts_with('#') && (cell.contains(['!', '?', '/']) || cell == "#nv");
        is_error || MARKERS.contains(&cell.trim_matches(|c| "+-.?<>()#".contains(c)))
    };
    let is_one_word_repeated = cells.len() > 1 && cells.iter().all(|cell| *cell == cells[0]);
    is_one_word_repeated || cells.iter().all(is_marker)
}
