//! Integers from words and lines, with no strings made on the way.
//!
//! A *numeral* stands for a word of which only `int` will be asked. That of a plain number is its
//! value. That of any other word is a big integer that spells it, so an error comes only if the
//! word is converted, and the narrow tier never has to look.

use dashu_int::{IBig, UBig};

use super::parse::{parse_int, plain_integer};
use super::search::words_of;
use super::text::{decode, utf8};
use super::{Runtime, console};
use crate::engine::native::ir::TypeId;
use crate::engine::native::raw::{Array, ArrayMut, Integer, IntegerWord, Object, Outcome, Str};

/// It follows the spelling of a word, and makes that a big integer whatever its length.
const PADDING: [u8; 9] = [1; 9];

/// How a script asks for a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineSource {
    Input,
    Text,
    Bytes,
}

impl LineSource {
    fn of_word(word: i64) -> Self {
        [Self::Input, Self::Text].into_iter().find(|&it| it as i64 == word).unwrap_or(Self::Bytes)
    }

    fn read<'a>(self, runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
        match self {
            Self::Input => console::read_input(runtime),
            _ => console::read_line(runtime, self == Self::Text),
        }
    }
}

#[inline(always)]
fn push_integer<'a>(
    runtime: &Runtime<'a>,
    array: ArrayMut<'a>,
    IntegerWord(word): IntegerWord,
) -> Outcome<()> {
    match array.item_layout().id {
        TypeId::INT => array.extend_with_numbers(1, |_| word),
        _ => array.push_object(Object::Int(runtime.heap.integer(word))),
    }
}

#[cold]
fn odd_numeral(runtime: &mut Runtime, word: Str) -> Outcome<IntegerWord> {
    let digits = word.codes().skip(usize::from(b"+-".map(u32::from).contains(&word.code(0))));
    if (1..=19).contains(&digits.len())
        && digits.clone().all(|code| (48..58).contains(&code))
        && let Ok(IntegerWord(value)) = parse_int(runtime, word, 10)
        && !runtime.heap.is_big(value)
    {
        return Ok(IntegerWord(value));
    }
    let spelling = IBig::from(UBig::from_le_bytes(&[&utf8(word)[..], &PADDING].concat()));
    runtime.heap.word_of_big(spelling).map(IntegerWord)
}

pub(super) fn parse_numeral(runtime: &mut Runtime, numeral: Integer) -> Outcome<IntegerWord> {
    let spelling = match numeral {
        Integer::Small(value) => return Ok(IntegerWord(value)),
        Integer::Big(big) => big.clone().into_parts().1.to_le_bytes(),
    };
    let word = decode(runtime.heap, spelling.strip_suffix(&PADDING).unwrap_or_default())?;
    parse_int(runtime, word, 10)
}

/// `array.extend(map(int, words))`, where the `words` may be numerals.
pub(super) fn append_integers<'a>(
    runtime: &mut Runtime<'a>,
    array: ArrayMut<'a>,
    words: Array,
) -> Outcome<()> {
    runtime.spend(8 * words.len())?;
    if [array.item_layout().id, words.item_layout().id] == [TypeId::INT; 2]
        && words.has_plain_words()
    {
        return array.extend_from(words, 0, words.len(), 1);
    }
    array.reserve(words.len())?;
    for index in 0..words.len() {
        let value = match words.item(index).object() {
            Object::Str(word) | Object::Bytes(word) => parse_int(runtime, word, 10)?,
            Object::Int(numeral) => parse_numeral(runtime, numeral)?,
            _ => continue,
        };
        push_integer(runtime, array, value)?;
    }
    Ok(())
}

/// Appends `int` of each word of `text` if it `converts`, and else its numeral.
pub(super) fn split_numbers<'a>(
    runtime: &mut Runtime<'a>,
    array: ArrayMut<'a>,
    text: Str,
    is_bytes: bool,
    converts: bool,
) -> Outcome<()> {
    runtime.spend(text.len())?;
    for word in words_of(text, is_bytes).map(|place| text.slice(place)) {
        let value = match plain_integer(word) {
            Some(value) => IntegerWord(value),
            None if converts => parse_int(runtime, word, 10)?,
            None => odd_numeral(runtime, word)?,
        };
        push_integer(runtime, array, value)?;
    }
    Ok(())
}

/// Takes the next line if the vector parser has all of it as numbers, and appends those.
#[inline(always)]
fn take_plain_line(runtime: &mut Runtime, array: ArrayMut) -> Outcome<bool> {
    let (heap, console) = (runtime.heap, runtime.console()?);
    let Some((numbers, len)) = console.numbers_ahead() else { return Ok(false) };
    if array.item_layout().id != TypeId::INT || heap.has_big(numbers) {
        return Ok(false);
    }
    array.extend_with_numbers(numbers.len(), |index| numbers[index])?;
    console.take(len, 1);
    Ok(true)
}

/// [`split_numbers`] of the next line.
#[inline]
pub(super) fn read_numbers<'a>(
    runtime: &mut Runtime<'a>,
    array: ArrayMut<'a>,
    reader: i64,
    converts: bool,
) -> Outcome<()> {
    if take_plain_line(runtime, array)? {
        return Ok(());
    }
    let reader = LineSource::of_word(reader);
    let line = reader.read(runtime)?;
    split_numbers(runtime, array, line, reader == LineSource::Bytes, converts)
}

/// [`split_numbers`] of the rest of the input.
pub(super) fn read_all_numbers<'a>(
    runtime: &mut Runtime<'a>,
    array: ArrayMut<'a>,
    reader: i64,
    converts: bool,
) -> Outcome<()> {
    let (reader, mut odd_lines) = (LineSource::of_word(reader), Vec::new());
    loop {
        if odd_lines.is_empty() && take_plain_line(runtime, array)? {
            continue;
        }
        let line = reader.read(runtime)?;
        if line.is_empty() {
            break;
        }
        let is_plain = |place| plain_integer(line.slice(place)).is_some();
        // An error in a word has to wait until all has been read.
        if converts
            && !(odd_lines.is_empty() && words_of(line, reader == LineSource::Bytes).all(is_plain))
        {
            odd_lines.try_reserve(1).map(|()| odd_lines.push(line))?;
        } else {
            split_numbers(runtime, array, line, reader == LineSource::Bytes, converts)?;
        }
    }
    odd_lines.into_iter().try_for_each(|line| {
        split_numbers(runtime, array, line, reader == LineSource::Bytes, converts)
    })
}

/// `int` of the next line.
#[inline]
pub(super) fn read_integer(runtime: &mut Runtime, reader: i64) -> Outcome<IntegerWord> {
    let (heap, console) = (runtime.heap, runtime.console()?);
    if let Some((&[only], len)) = console.numbers_ahead() {
        console.take(len, 1);
        return heap.word_of(only).map(IntegerWord);
    }
    let line = LineSource::of_word(reader).read(runtime)?;
    parse_int(runtime, line, 10)
}
