//! The line that closes an input, and what may follow it.

use std::ops::Range;

use super::cursor::{Cursor, Terminators};
use super::error::{ParseError, binary_hint};
use super::grammar::Grammar;
use super::token::{Spelling, unquoted};
use crate::schema::Style;
use crate::wording::quote;

/// Whether `tokens` are exactly the grammar's sentinel.
pub(super) fn is_sentinel(
    grammar: &Grammar,
    block: &[u8],
    mut tokens: impl Iterator<Item = Range<usize>>,
) -> bool {
    let Some(sentinel) = grammar.sentinel else { return false };
    let spelling = Spelling::of(grammar, true);
    let all_match = sentinel.words.iter().enumerate().all(|(index, word)| {
        tokens.next().is_some_and(|token| match &sentinel.numbers {
            Some(numbers) => spelling.read(block, token) == Ok(numbers[index]),
            None if grammar.style == Style::Strict => &block[token] == word.as_bytes(),
            None => unquoted(&block[token]) == word.as_bytes(),
        })
    });
    all_match && tokens.next().is_none()
}

/// In free form, steps over the sentinel if it comes next.
pub(super) fn take_tokens(grammar: &Grammar, block: &[u8], cursor: &mut Cursor) {
    let Some(sentinel) = grammar.sentinel.filter(|_| !cursor.terminators.any()) else { return };
    let (mut ahead, max_len) = (*cursor, grammar.max_line_len());
    let tokens = sentinel.words.iter().map_while(|_| ahead.take_token(block, max_len).ok());
    if is_sentinel(grammar, block, tokens) && !ahead.terminators.any() {
        *cursor = ahead;
        cursor.terminators.sentinel = true;
    }
}

/// `token` stands after `terminators`.
#[cold]
pub(super) fn after_the_end(
    grammar: &Grammar,
    block: &[u8],
    token: Range<usize>,
    terminators: Terminators,
) -> ParseError {
    let closer = match grammar.sentinel {
        Some(sentinel) if terminators.sentinel => {
            format!("the sentinel {}", quote(sentinel.line().as_bytes()))
        }
        _ => "a ^Z (end-of-file mark)".to_owned(),
    };
    let (found, cause) = (quote(&block[token.clone()]), binary_hint(&block[token.clone()]));
    let message = format!("found {found} after {closer}, expected the input to end{cause}");
    ParseError::new(token.start, message)
}
