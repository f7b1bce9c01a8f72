//! Reads what stands above the cases, before any block is cut.

use crate::arch::Cpu;
use crate::error::{Error, Result};
use crate::input::{Cutter, Feed, ReadStatus};
use crate::lines::Position;
use crate::parse::head::{Head, Line};
use crate::parse::{Boundary, Grammar, ParseError, thousands};
use crate::schema::{CountLine, Style};

/// How far to look ahead for the cause of a wrong first line.
const SURVEYED_BYTES: usize = 4096;

pub(super) struct Opening {
    /// Where the cases start.
    pub position: Position,
    pub bytes: u64,
    pub count: Option<(u64, Position)>,
    /// Whether a title or a header was skipped.
    pub captioned: bool,
    /// If the first case's first line has the wrong length, whether the next lines differ from it.
    pub lines_vary: Option<bool>,
}

impl Opening {
    pub fn read(
        feed: &mut Feed,
        head: &mut Head,
        warn: &mut dyn FnMut(Position, &str),
    ) -> Result<Self> {
        let mut captions = Vec::new();
        let opening = Self::read_head(feed, head, &mut captions);
        // Only the first case tells some headers from titles.
        if let (Some((_, warning)), Some(_)) = (captions.last_mut(), head.grammar.selection) {
            *warning = "took the columns by their names in this header".into();
        }
        captions.iter().for_each(|(position, warning)| warn(*position, warning));
        opening
    }

    fn read_head(
        feed: &mut Feed,
        head: &mut Head,
        captions: &mut Vec<(Position, String)>,
    ) -> Result<Self> {
        let mut opening = Self {
            position: Position::START,
            bytes: 0,
            count: None,
            captioned: false,
            lines_vary: None,
        };
        while !head.is_over() {
            let here = opening.position;
            let (line, len) = next_line(feed, head, here).map_err(|error| error.or_at(here))?;
            match line {
                Line::Data => break,
                Line::Blank => {}
                Line::Skipped(warning) => captions.push((here, warning)),
                Line::Count(count) => opening.count = Some((count, here)),
            }
            opening.position = here.after(&feed.available()[..len]);
            opening.bytes += len as u64;
            feed.skip(len);
        }
        opening.captioned = head.skipped_a_line();
        if head.grammar.style != Style::FreeForm {
            refuse_doubtful_commas(feed, head.grammar, opening.position)?;
            opening.lines_vary =
                survey(feed, head).map_err(|error| error.or_at(opening.position))?;
        }
        Ok(opening)
    }
}

/// Where a case starts with a lone value, only the number of lines tells that from a count.
pub(super) fn count_line_by_length(
    feed: &mut Feed,
    grammar: Grammar,
    cpu: Cpu,
) -> Result<CountLine> {
    let schema = grammar.schema;
    if schema.sections.iter().any(|section| section.repeats.is_some()) {
        let (mut cutter, mut first_case) = (Cutter::new(grammar, false, 1, cpu), None);
        let mut goes_on = |text: &[u8]| {
            first_case = first_case.or_else(|| cutter.cut(text).map(|cut| cut.len));
            first_case.is_some_and(|len| !text[len..].trim_ascii_start().is_empty())
        };
        let text = feed.read_until(&mut goes_on)?;
        return Ok(if goes_on(text) { CountLine::Present } else { CountLine::Absent });
    }
    let lines = |text: &[u8]| {
        let lines = text[..text.len().min(SURVEYED_BYTES)].split(|&byte| byte == b'\n');
        lines.filter(|line| !line.trim_ascii().is_empty()).count()
    };
    let text =
        feed.read_until(|text| text.len() >= SURVEYED_BYTES || lines(text) > schema.lines.len())?;
    Ok(if lines(text) > schema.lines.len() { CountLine::Present } else { CountLine::Absent })
}

fn next_line(feed: &mut Feed, head: &mut Head, here: Position) -> Result<(Line, usize)> {
    let located = |text: &[u8], error: ParseError| {
        Error::data(here.after(&text[..error.offset]), error.message)
    };
    if head.grammar.style == Style::FreeForm {
        let text = through(Boundary::WhiteSpace, feed)?;
        if !text.is_empty()
            && let Some(token) = head.read_token(text).map_err(|error| located(text, error))?
        {
            return Ok(token);
        }
    }
    match through(Boundary::LineEnd, feed)? {
        [] => Ok((Line::Data, 0)),
        text => head.read_line(text).map_err(|error| located(text, error)),
    }
}

/// The available text, once it holds a `boundary`, or too much, or all there is.
fn through<'f>(boundary: Boundary, feed: &'f mut Feed) -> Result<&'f [u8]> {
    let mut searched = 0;
    feed.read_until(|text| {
        let from = std::mem::replace(&mut searched, text.len());
        text.len() >= Boundary::REACH || boundary.first(text, from).is_some()
    })
}

/// Shows `head` the first line of data, and works out [`Opening::lines_vary`].
fn survey(feed: &mut Feed, head: &mut Head) -> Result<Option<bool>> {
    let schema = head.grammar.schema;
    if !schema.has_only_integers() || head.grammar.selection.is_some() {
        return Ok(None);
    }
    let line = first_line(feed)?;
    head.survey(line);
    let (first, Grammar { sentinel, selection, .. }) = (head.values_on(line), head.grammar);
    if !schema.is_flat()
        || first == schema.lines[0].len()
        || sentinel.is_some()
        || selection.is_some()
    {
        return Ok(None);
    }
    Ok(Some(first_lines(feed)?.any(|line| ![0, first].contains(&head.values_on(line)))))
}

/// Where a line takes any number of values, `1,234` may be one or two. It is two only if one of
/// the first lines has commas that cannot group thousands.
fn refuse_doubtful_commas(feed: &mut Feed, grammar: Grammar, here: Position) -> Result<()> {
    let Grammar { schema, style, separator, .. } = grammar;
    let takes_one_or_more = match &schema.fields[schema.lines[0].clone()] {
        [open] | [_, open] => open.takes_rest_of_line(),
        _ => false,
    };
    let is_settled = separator.is_some() || style != Style::Lenient || !schema.has_only_integers();
    if is_settled || !takes_one_or_more {
        return Ok(());
    }
    let line = first_line(feed).map_err(|error| error.or_at(here))?;
    if !thousands::has_doubtful_commas(line) {
        return Ok(());
    }
    let complaint = Error::data(here, thousands::doubt(line, "commas"));
    let has_cells = |line: &[u8]| line.contains(&b',') && !thousands::has_doubtful_commas(line);
    // A pause in the input must not change the verdict.
    feed.read_until(|text| text.len() > SURVEYED_BYTES).map_err(|error| error.or_at(here))?;
    let mut lines = first_lines(feed)?;
    if lines.any(has_cells) { Ok(()) } else { Err(complaint) }
}

fn first_line<'f>(feed: &'f mut Feed) -> Result<&'f [u8]> {
    let text = through(Boundary::LineEnd, feed)?;
    let text = &text[..text.len().min(Boundary::REACH)];
    Ok(&text[..Boundary::LineEnd.first(text, 0).unwrap_or(text.len())])
}

/// The whole lines among the first [`SURVEYED_BYTES`], or among fewer if the input pauses.
fn first_lines<'f>(feed: &'f mut Feed) -> Result<impl Iterator<Item = &'f [u8]> + use<'f>> {
    while feed.available().len() <= SURVEYED_BYTES && feed.read_more()? == ReadStatus::More {}
    let text = feed.available();
    let mut lines = text[..text.len().min(SURVEYED_BYTES)].split(|byte| b"\r\n".contains(byte));
    if text.len() > SURVEYED_BYTES {
        lines.next_back();
    }
    Ok(lines)
}
