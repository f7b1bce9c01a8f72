//! What is wrong with a problem file, and where.

use std::ops::Range;

use crate::wording::near_miss;

/// Bytes of a problem file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}

pub(crate) type CompileResult<T> = Result<T, Box<CompileError>>;

#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// Whether CPython would fail too, and only if a case reached it with such a value.
    pub is_type_error: bool,
    /// Whether it is a mistake for every engine, rather than something that this one lacks.
    pub is_final: bool,
    /// Whether it is the system that failed, and not the file.
    pub is_of_system: bool,
}

impl CompileError {
    pub fn new(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            span,
            message: message.into(),
            hint: None,
            is_type_error: false,
            is_final: false,
            is_of_system: false,
        })
    }

    pub fn wrong_type(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { is_type_error: true, ..*Self::new(span, message) })
    }

    pub fn of_system(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { is_of_system: true, ..*Self::new(Span::default(), message) })
    }

    /// For a fault in casemill itself.
    pub fn internal(why: &str) -> Box<Self> {
        Self::of_system(format!(
            "casemill has made wrong code of this file: {why}; please report this"
        ))
    }

    pub fn for_every_engine(mut self: Box<Self>) -> Box<Self> {
        self.is_final = true;
        self
    }

    pub fn hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Self> {
        self.hint = Some(hint.into());
        self
    }

    /// Hints at the candidate that `word` is a misspelling of, if there is one.
    pub fn suggest<'a>(
        self: Box<Self>,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Box<Self> {
        match near_miss(word, candidates) {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None => self,
        }
    }
}
