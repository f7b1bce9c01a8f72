//! How an output fared, in words.

use std::fmt;

use crate::pipeline::AnsweredBlock;
use crate::wording::{counted, excerpt, indented};

/// Enough for any flat case.
const SHOWN_CHARS: usize = 160;
const SHOWN_LINES: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    pub(super) cases: u64,
    /// 0 where the answers after a wrong one cannot be told apart.
    pub(super) wrong: u64,
    pub(super) first_wrong: Option<Mistake>,
    /// What came after the last answer.
    pub(super) surplus: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Mistake {
    /// `None` if the mistake cannot be traced to one case.
    pub case: Option<ShownCase>,
    pub complaint: String,
    /// Whether the output has the right tokens in another order.
    pub is_reordered: bool,
}

#[derive(Clone, Debug)]
pub(super) struct ShownCase {
    /// From 1.
    number: u64,
    line: u64,
    /// Its start.
    input: Vec<u8>,
}

impl ShownCase {
    pub fn of(block: &mut AnsweredBlock, index: usize) -> Self {
        let (position, text) = block.case(index);
        let text = text.trim_ascii();
        let input = text[..text.len().min(SHOWN_LINES * 4 * SHOWN_CHARS)].into();
        Self { number: block.cases_before + index as u64 + 1, line: position.line, input }
    }
}

impl Verdict {
    pub fn is_right(&self) -> bool {
        self.first_wrong.is_none() && self.surplus.is_none()
    }

    /// The index of the first case that was answered wrongly.
    pub fn suspect(&self) -> Option<usize> {
        self.first_wrong.as_ref()?.case.as_ref().map(|case| case.number as usize - 1)
    }
}

impl fmt::Display for Verdict {
    /// One line, as judges show it. The alternate form has a case of several lines below that.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cases = counted(self.cases, "case");
        let Some(Mistake { case, complaint, is_reordered }) = &self.first_wrong else {
            return match &self.surplus {
                Some(surplus) => {
                    write!(f, "expected the output to end after {cases}, received {surplus}")
                }
                None => f.write_str(&cases),
            };
        };
        let below = case.as_ref().filter(|case| f.alternate() && case.input.contains(&b'\n'));
        match case {
            Some(ShownCase { number, line, .. }) if below.is_some() => {
                write!(f, "case {number} (input line {line}): ")?
            }
            Some(ShownCase { number, line, input }) => {
                let lines = input.split(|&byte| byte == b'\n').map(|line| {
                    line.split(u8::is_ascii_whitespace)
                        .filter(|token| !token.is_empty())
                        .collect::<Vec<_>>()
                        .join(&b' ')
                });
                write!(
                    f,
                    "case {number} (input line {line}: `{}`): ",
                    excerpt(&lines.collect::<Vec<_>>().join(&b'\n'), SHOWN_CHARS)
                )?;
            }
            None => {}
        }
        f.write_str(complaint)?;
        if self.wrong > 0 {
            write!(f, "; {} of {cases} wrong", self.wrong)?;
        }
        if *is_reordered {
            f.write_str(
                "; that is the answer in another order, so if several are right, write a `check`",
            )?;
        }
        below.map_or(Ok(()), |case| {
            write!(f, "\nthe case:{}", indented(&case.input, SHOWN_LINES, SHOWN_CHARS))
        })
    }
}
