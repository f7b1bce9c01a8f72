//! How a row of columns reads as text.

use crate::padding::Padding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Literal(String),
    /// The word that a column indexes.
    Word {
        column: usize,
        words: Vec<String>,
    },
    /// A column's value, but nothing in rows where the `guard` column is 0.
    Number {
        column: usize,
        guard: Option<usize>,
        padding: Padding,
    },
    /// The row's number in its input, from 1.
    CaseNumber,
}

impl Part {
    pub fn number(column: usize) -> Self {
        Self::Number { column, guard: None, padding: Padding::NONE }
    }

    /// The `literals`, with the case's number between each two.
    pub fn prefix(literals: &[String]) -> Vec<Self> {
        let parts =
            literals.iter().flat_map(|text| [Self::CaseNumber, Self::Literal(text.clone())]);
        parts.skip(1).collect()
    }

    /// The most bytes that it takes.
    pub(super) fn longest(&self) -> usize {
        const MAX_NUMBER_LEN: usize = 40;
        match self {
            Self::Literal(text) => text.len(),
            Self::Word { words, .. } => words.iter().map(String::len).max().unwrap_or(0),
            Self::Number { padding, .. } => padding.width.max(MAX_NUMBER_LEN),
            Self::CaseNumber => MAX_NUMBER_LEN,
        }
    }
}

/// The parts of one row's text, its line end included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Template {
    pub(super) parts: Vec<Part>,
}

impl Template {
    /// One line of one column: a number, or if there are `words`, one of those.
    pub fn line(words: &[&str]) -> Self {
        let part = match words {
            [] => Part::number(0),
            _ => Part::Word { column: 0, words: words.iter().map(|&word| word.into()).collect() },
        };
        [part, Part::Literal("\n".into())].into_iter().collect()
    }

    /// The most bytes that a row takes.
    pub fn longest(&self) -> usize {
        self.parts.iter().map(Part::longest).sum()
    }

    pub fn numbers_cases(&self) -> bool {
        self.parts.contains(&Part::CaseNumber)
    }

    /// How many columns it reads.
    pub fn columns(&self) -> usize {
        let last = self.parts.iter().filter_map(|part| match *part {
            Part::Word { column, .. } => Some(column),
            Part::Number { column, guard, .. } => guard.max(Some(column)),
            Part::Literal(_) | Part::CaseNumber => None,
        });
        last.max().map_or(0, |last| last + 1)
    }
}

impl FromIterator<Part> for Template {
    /// Joins literals to their neighbours, since each part costs a store per row.
    fn from_iter<I: IntoIterator<Item = Part>>(unjoined: I) -> Self {
        const MAX_JOINED_LEN: usize = 16;
        let mut parts = Vec::new();
        for part in unjoined {
            match (parts.last_mut(), part) {
                (_, Part::Literal(text)) if text.is_empty() => {}
                (Some(Part::Literal(last)), Part::Literal(text)) => last.push_str(&text),
                (Some(Part::Word { words, .. }), Part::Literal(text))
                    if text.len() <= MAX_JOINED_LEN =>
                {
                    words.iter_mut().for_each(|word| word.push_str(&text));
                }
                (_, part) => parts.push(part),
            }
        }
        Self { parts }
    }
}
