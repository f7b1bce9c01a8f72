//! A problem file's text, and messages that point into it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::limits::MAX_FILE_LEN;
use super::{CompileError, Span};
use crate::error::{Error, ErrorKind, Result};
use crate::lines::Position;

/// A problem file's name and text.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// Reads line ends and a byte-order mark as Python does.
    pub fn new(name: &str, text: &str) -> Result<Self> {
        refuse_if_large(name, text.as_bytes())?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Ok(Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_LEN as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::unopened(&name, cause))?;
        refuse_if_large(&name, &bytes)?;
        let text = std::str::from_utf8(&bytes).map_err(|error| {
            let position = Position::START.after(&bytes[..error.valid_up_to()]);
            Error::usage("this is not UTF-8 text; save the file as UTF-8")
                .at(position)
                .in_file(&name)
        })?;
        Self::new(&name, text)
    }

    pub fn position(&self, span: Span) -> Position {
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

    /// Names one outcome of the test at `span`.
    pub fn branch(&self, span: Span, outcome: bool) -> String {
        format!("the branch where `{}` is {outcome} ({})", self.code(span), self.place(span))
    }

    pub fn warning(&self, warning: &CompileError) -> String {
        let Position { line, column } = self.position(warning.span);
        format!("{}:{line}:{column}: warning: {}", self.name, warning.message)
    }

    pub fn report(&self, error: &CompileError) -> Error {
        if error.is_of_system {
            return Error::new(ErrorKind::Io, &error.message);
        }
        self.error(error.span, &error.message, error.hint.as_deref())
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

fn refuse_if_large(name: &str, text: &[u8]) -> Result<()> {
    if text.len() <= MAX_FILE_LEN {
        return Ok(());
    }
    let limit = MAX_FILE_LEN >> 20;
    Err(Error::usage(format!(
        "{name} is larger than the limit of {limit} MiB for a file of Python"
    )))
}
