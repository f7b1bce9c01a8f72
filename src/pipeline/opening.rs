//! Reads what stands above the cases, before any block is cut.

use crate::arch::Cpu;
use crate::error::{Error, Result};
use crate::input::{Cutter, Feed, ReadStatus};
use crate::lines::Position;
use crate::parse::head::{Head, Line};
use crate::parse::{Boundary, Grammar, ParseError};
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
    let text = through(Boundary::LineEnd, feed)?;
    let text = &text[..text.len().min(Boundary::REACH)];
    let line = &text[..Boundary::LineEnd.first(text, 0).unwrap_or(text.len())];
    head.survey(line);
    let (first, Grammar { sentinel, selection, .. }) = (head.values_on(line), head.grammar);
    if !schema.is_flat()
        || first == schema.lines[0].len()
        || sentinel.is_some()
        || selection.is_some()
    {
        return Ok(None);
    }
    while feed.available().len() <= SURVEYED_BYTES && feed.read_more()? == ReadStatus::More {}
    let text = feed.available();
    let mut lines = text[..text.len().min(SURVEYED_BYTES)].split(|byte| b"\r\n".contains(byte));
    if text.len() > SURVEYED_BYTES {
        lines.next_back();
    }
    Ok(Some(lines.any(|line| ![0, first].contains(&head.values_on(line)))))
}
