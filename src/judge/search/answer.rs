//! Sorts answers into kinds, so that a rare kind can be told from a common one.

use crate::parse::decimal_number;

/// A longer word is no verdict.
const MAX_WORD_LEN: usize = 24;
/// More tokens than this are a list.
const MAX_FEW: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AnswerKind {
    first: Token,
    /// Where there are only a few, such as a cost and a count.
    last: Token,
    /// About the logarithm of how many tokens there are, or of how many runs a lone word has.
    bulk: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token {
    Absent,
    Word(Vec<u8>),
    LongWord,
    /// One of the few that stand for "none" or "all".
    Exact(i8),
    /// How many of a few steps in size it is above, with its sign.
    Number(i8),
}

impl AnswerKind {
    /// Of the answer to one case, after its prefix.
    pub fn of(answer: &[u8]) -> Self {
        let tokens = answer.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let count = tokens.clone().count();
        let kind = |token: Option<_>| token.map_or(Token::Absent, |it| Token::of(it, count > 1));
        let first = kind(tokens.clone().next());
        let last = match kind(tokens.skip(1).last().filter(|_| count <= MAX_FEW)) {
            Token::Word(_) => Token::LongWord,
            other => other,
        };
        let bulk = match first {
            Token::LongWord if count == 1 => answer.chunk_by(u8::eq).count().ilog2().min(5),
            _ => count.saturating_sub(1).checked_ilog(4).map_or(0, |log| log.min(2) + 1),
        };
        Self { first, last, bulk }
    }

    /// The kind itself if it may stand for "no" or "none". Other answers all have `None`.
    pub(super) fn verdict(&self) -> Option<Self> {
        let is_verdict = matches!(self.first, Token::Word(_) | Token::Exact(-1 | 0));
        is_verdict.then(|| Self { first: self.first.clone(), last: Token::Absent, bulk: 0 })
    }

    /// Whether it starts with a word, which in some problems is a verdict and in others is data.
    pub(super) fn is_word(&self) -> bool {
        matches!(self.first, Token::Word(_))
    }
}

impl Token {
    fn of(token: &[u8], is_in_list: bool) -> Self {
        let is_digit_string = token.len() > 40 || matches!(token, [b'0', b'0'..=b'9', ..]);
        match decimal_number(token).filter(|_| !is_digit_string) {
            Some(number) => Self::of_number(number, is_in_list),
            None if token.len() <= MAX_WORD_LEN && token.iter().any(u8::is_ascii_alphabetic) => {
                Self::Word(token.into())
            }
            None => Self::LongWord,
        }
    }

    fn of_number(number: f64, is_in_list: bool) -> Self {
        const STEPS: [f64; 5] = [1.0, 8.0, 1e3, (1u64 << 31) as f64, (1u64 << 63) as f64];
        match number {
            -1.0 | 0.0 | 1.0 => Self::Exact(number as i8),
            _ if is_in_list => Self::Number(i8::from(number.abs() >= STEPS[3])),
            2.0 => Self::Exact(number as i8),
            _ => Self::Number(
                (1 + STEPS.partition_point(|&step| step <= number.abs()) as i8)
                    * number.signum() as i8,
            ),
        }
    }
}

/// `answer` without the `prefix` of the case of that `number`.
pub(crate) fn without_prefix<'a>(answer: &'a [u8], prefix: &[String], number: usize) -> &'a [u8] {
    answer
        .strip_prefix(prefix.join(&number.to_string()).trim_end().as_bytes())
        .unwrap_or(answer)
        .trim_ascii()
}

/// The answer to each of so many `cases`, if there is one case or each has a line.
pub(crate) fn split_answers<'a>(
    text: &'a [u8],
    prefix: &[String],
    cases: usize,
) -> Option<Vec<&'a [u8]>> {
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let answers: Vec<_> = if cases == 1 { vec![text] } else { lines.take(cases + 1).collect() };
    (answers.len() == cases).then(|| {
        (1..).zip(answers).map(|(number, it)| without_prefix(it, prefix, number)).collect()
    })
}
