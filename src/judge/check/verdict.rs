//! How an output fared, in words.

use std::fmt;

use crate::pipeline::AnsweredBlock;
use crate::wording::{counted, excerpt};

/// Enough for any flat case.
const SHOWN_CHARS: usize = 160;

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
    /// Unless it is not known.
    pub case: Option<ShownCase>,
    pub complaint: String,
}

#[derive(Clone, Debug)]
pub(super) struct ShownCase {
    /// From 1.
    number: u64,
    line: u64,
    input: String,
}

impl ShownCase {
    pub fn of(block: &mut AnsweredBlock, index: usize) -> Self {
        let (position, text) = block.case(index);
        let tokens = text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let start = tokens.flat_map(|token| b" ".iter().chain(token)).skip(1).take(4 * SHOWN_CHARS);
        let input = excerpt(&start.copied().collect::<Vec<_>>(), SHOWN_CHARS);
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
    /// One line, as judges show it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cases = counted(self.cases, "case");
        let Some(Mistake { case, complaint }) = &self.first_wrong else {
            return match &self.surplus {
                Some(surplus) => {
                    write!(f, "expected the output to end after {cases}, received {surplus}")
                }
                None => f.write_str(&cases),
            };
        };
        if let Some(ShownCase { number, line, input }) = case {
            write!(f, "case {number} (input line {line}: `{input}`): ")?;
        }
        f.write_str(complaint)?;
        if self.wrong > 0 { write!(f, "; {} of {cases} wrong", self.wrong) } else { Ok(()) }
    }
}
