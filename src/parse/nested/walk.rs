//! The way through a layout, line by line, which both reading and skimming take.

use super::line::{Reading, evaluate};
use crate::schema::{FieldValues, Schema};

/// Empty lines that are left out take memory and no input, so a case can have only so many.
const MAX_MISSING_LINES: usize = 1 << 22;

/// How far one case has come. It can be left at any line, and taken up again.
#[derive(Clone, Copy, Default)]
pub(super) struct Walk {
    pub section: usize,
    /// Of that section: the repeat that is under way, and how many there are.
    pub repeat: u128,
    pub repeats: u128,
    /// The line of the layout that is due, once the section has been entered.
    line: Option<usize>,
    /// The empty lines that the input has left out.
    pub missing_lines: usize,
    /// Where the last line is missing, if it is.
    pub just_missed: Option<usize>,
}

impl Walk {
    /// The line that is due, or `None` at the end of the case. `values` are those so far.
    #[inline(always)]
    pub fn line(&mut self, schema: &Schema, values: &[FieldValues]) -> Reading<Option<usize>> {
        while let Some(section) = schema.sections.get(self.section) {
            if self.line.is_none() {
                self.repeats = match &section.repeats {
                    Some(count) => evaluate(count, None, schema, values)?,
                    None => 1,
                };
                (self.repeat, self.line) = (0, Some(section.lines.start));
            }
            if self.repeat < self.repeats {
                return Ok(self.line);
            }
            (self.section, self.line) = (self.section + 1, None);
        }
        Ok(None)
    }

    /// Goes on after `line`, which was due.
    #[inline(always)]
    pub fn pass(&mut self, schema: &Schema, line: usize) {
        let lines = &schema.sections[self.section].lines;
        let ends_repeat = line + 1 == lines.end;
        self.line = Some(if ends_repeat { lines.start } else { line + 1 });
        self.repeat += u128::from(ends_repeat);
    }

    /// Between two repeats, how many of the section's are still to come.
    pub fn repeats_left(&self) -> u128 {
        self.repeats - self.repeat
    }

    /// Notes that an empty line is left out at `offset`, and returns whether that is still allowed.
    pub fn miss_line(&mut self, offset: usize) -> bool {
        (self.missing_lines, self.just_missed) = (self.missing_lines + 1, Some(offset));
        self.missing_lines <= MAX_MISSING_LINES
    }
}
