//! What is wrong with a problem file, and how that is shown.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::error::{Error, Position};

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

pub(super) type CompileResult<T> = Result<T, Box<CompileError>>;

#[derive(Clone, Debug)]
pub(super) struct CompileError {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// Whether CPython would fail too, and only if a case reached it with such a value.
    pub is_type_error: bool,
}

impl CompileError {
    pub fn new(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, message: message.into(), hint: None, is_type_error: false })
    }

    pub fn wrong_type(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { is_type_error: true, ..*Self::new(span, message) })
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

/// The candidate that differs from `word` only in letter case and a slip or two.
pub(crate) fn near_miss<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let close = candidates.into_iter().filter_map(|candidate| {
        let allowed = if candidate.len() > 6 { 2 } else { 1 };
        let comparable = word.len().abs_diff(candidate.len()) <= allowed && word.len() <= 64;
        let slips = comparable.then(|| strsim::osa_distance(&word, &candidate.to_lowercase()))?;
        (slips <= allowed && slips < candidate.len()).then_some((slips, candidate))
    });
    close.min().map(|(_, candidate)| candidate)
}

/// A problem file's name and text.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// Reads line ends and a byte-order mark as Python does.
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    fn position(&self, span: Span) -> Position {
        Position::START.after(&self.text.as_bytes()[..span.start])
    }

    /// `krug.py:31`.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.name, self.position(span).line)
    }

    /// The text of `span` on one line.
    pub fn code(&self, span: Span) -> String {
        let words: Vec<_> = self.text[span.range()].split_whitespace().collect();
        crate::wording::excerpt(words.join(" ").as_bytes(), 100)
    }

    /// An error that shows the line, underlines `span` and adds the hint.
    pub fn error(&self, span: Span, message: &str, hint: Option<&str>) -> Error {
        let position = self.position(span);
        let start = self.text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let line = self.text[start..].split('\n').next().unwrap_or_default();
        let underlined = span.start - start..line.len().min(span.end - start);
        let snippet = Snippet::source(line)
            .line_start(position.line as usize)
            .fold(false)
            .annotation(AnnotationKind::Primary.span(underlined));
        let help = hint.map(|hint| Level::HELP.message(hint));
        let group = Group::with_level(Level::ERROR).element(snippet).elements(help);
        let shown = Renderer::plain().render(&[group]);
        Error::usage(format!("{message}\n{shown}")).at(position).in_file(&self.name)
    }
}
