//! The one error type.

use std::{fmt, io};

use crate::lines::Position;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is wrong.
    Data,
    /// The call or the problem's description is wrong.
    Usage,
    /// Reading or writing failed.
    Io,
}

/// Why a problem could not be loaded or an input could not be answered.
///
/// It displays as a compiler's message does: `tests/07.in:1843:9: expected ...`. The wording may
/// improve between releases; [`kind`](Self::kind), [`line`](Self::line) and
/// [`column`](Self::column) are for programs.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    position: Option<Position>,
    message: String,
    cause: Option<io::Error>,
    /// Of a script that has chosen to end with it.
    exit_code: Option<u8>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            file: None,
            position: None,
            message,
            cause: None,
            exit_code: None,
        }))
    }

    pub(crate) fn data(position: Position, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message).at(position)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// `attempt` completes "cannot ...".
    pub(crate) fn io(attempt: impl fmt::Display, cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, format!("cannot {attempt}: {cause}"));
        error.0.cause = Some(cause);
        error
    }

    /// A path that names no file is the caller's mistake; any other refusal is the system's.
    pub(crate) fn unopened(name: impl fmt::Display, cause: io::Error) -> Self {
        use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound};
        let misnamed = matches!(cause.kind(), NotFound | IsADirectory | NotADirectory)
            || cfg!(windows) && cause.kind() == InvalidFilename;
        let error = Self::io(format_args!("open {name}"), cause);
        if misnamed { error.with_kind(ErrorKind::Usage) } else { error }
    }

    pub(crate) fn at(mut self, position: Position) -> Self {
        self.0.position = Some(position);
        self
    }

    /// Gives a position to bad data that has none, such as a damaged archive.
    pub(crate) fn or_at(self, position: Position) -> Self {
        let unplaced = self.0.kind == ErrorKind::Data && self.0.position.is_none();
        if unplaced { self.at(position) } else { self }
    }

    /// Names the file that the error's position is in, unless it has a name already.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        if self.0.position.is_some() {
            self.0.file.get_or_insert_with(|| name.to_owned());
        }
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_exit_code(mut self, code: u8) -> Self {
        self.0.exit_code = Some(code);
        self
    }

    pub(crate) fn exit_code(&self) -> Option<u8> {
        self.0.exit_code
    }

    pub(crate) fn with_line(mut self, line: impl fmt::Display) -> Self {
        self.0.message += &format!("\n{line}");
        self
    }

    /// Whose fault the error is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line of the input or problem file, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.position.map(|position| position.line)
    }

    /// The character within [`line`](Self::line), counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.position.map(|position| position.column)
    }

    /// The failure that the reader, the writer or the system reported, if there was one.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.cause.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{file}:")?;
        }
        if let Some(Position { line, column }) = self.0.position {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
