//! The classes and cases of characters, as in Unicode 14, which is CPython 3.11's.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::text::{is_space, take_text, utf8};
use super::{Runtime, unsupported};
use crate::engine::native::raw::{Outcome, Str};

const RARE: &str = "casemill does not know what Python makes of this character";

fn category(code: u32) -> Category {
    char::from_u32(code).map_or(Category::Surrogate, get_general_category)
}

/// Rust knows a later Unicode.
fn assigned(code: u32) -> Option<char> {
    char::from_u32(code).filter(|&it| get_general_category(it) != Category::Unassigned)
}

fn is_letter(code: u32) -> bool {
    use Category::{
        LowercaseLetter, ModifierLetter, OtherLetter, TitlecaseLetter, UppercaseLetter,
    };
    matches!(
        category(code),
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

fn is_number(code: u32) -> bool {
    matches!(
        category(code),
        Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber
    )
}

pub(super) fn is_alphanumeric(code: u32) -> bool {
    is_letter(code) || is_number(code)
}

pub(super) fn is_printable(code: u32) -> bool {
    use Category::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Surrogate,
        Unassigned,
    };
    code == 0x20
        || !matches!(
            category(code),
            Control
                | Format
                | Surrogate
                | PrivateUse
                | Unassigned
                | LineSeparator
                | ParagraphSeparator
                | SpaceSeparator
        )
}

/// Each script has its digits in a row, from 0 to 9.
pub(super) fn decimal_digit(code: u32) -> Option<u8> {
    let is_digit = |&code: &u32| category(code) == Category::DecimalNumber;
    ((0..=code).rev().take_while(is_digit).count() as u8).checked_sub(1).map(|digit| digit % 10)
}

fn is_lower(code: u32) -> bool {
    // These have been lower case only since Unicode 15, and U+0295 was until 16.
    let is_later = matches!(code, 0x10fc | 0xa7f2..=0xa7f4 | 0xab69);
    code == 0x295 || !is_later && assigned(code).is_some_and(char::is_lowercase)
}

fn is_upper(code: u32) -> bool {
    assigned(code).is_some_and(char::is_uppercase)
}

fn is_title(code: u32) -> bool {
    category(code) == Category::TitlecaseLetter
}

fn is_cased(code: u32) -> bool {
    is_lower(code) || is_upper(code) || is_title(code)
}

/// `method` is Python's name for the test.
pub(super) fn has_class(runtime: &mut Runtime, text: Str, method: Str) -> Outcome<bool> {
    runtime.spend(text.len())?;
    let Str::Ascii(method) = method else { return Ok(false) };
    if let Str::Ascii(bytes @ [_, ..]) = text {
        let any = |test: fn(&u8) -> bool| bytes.iter().any(test);
        match method {
            b"isdigit" | b"isdecimal" | b"isnumeric" => {
                return Ok(bytes.iter().all(u8::is_ascii_digit));
            }
            b"isalpha" => return Ok(bytes.iter().all(u8::is_ascii_alphabetic)),
            b"isalnum" => return Ok(bytes.iter().all(u8::is_ascii_alphanumeric)),
            b"islower" => return Ok(any(u8::is_ascii_lowercase) && !any(u8::is_ascii_uppercase)),
            b"isupper" => return Ok(any(u8::is_ascii_uppercase) && !any(u8::is_ascii_lowercase)),
            _ => {}
        }
    }
    let all = |test: fn(u32) -> bool| !text.is_empty() && text.codes().all(test);
    let any = |test: fn(u32) -> bool| text.codes().any(test);
    let is_ideograph = |code| code >= 0x3400 && category(code) == Category::OtherLetter;
    Ok(match method {
        // These two go by a property that the general category does not settle.
        b"isdigit" if all(is_number) && any(|code| category(code) == Category::OtherNumber) => {
            return unsupported(RARE);
        }
        b"isnumeric" if any(is_ideograph) => return unsupported(RARE),
        b"isdigit" | b"isdecimal" => all(|code| category(code) == Category::DecimalNumber),
        b"isnumeric" => all(is_number),
        b"isalpha" => all(is_letter),
        b"isalnum" => all(is_alphanumeric),
        b"isspace" => all(is_space),
        b"isascii" => !any(|code| code > 0x7f),
        b"isprintable" => !any(|code| !is_printable(code)),
        b"islower" => any(is_lower) && !any(is_upper) && !any(is_title),
        b"isupper" => any(is_upper) && !any(is_lower) && !any(is_title),
        _ => {
            let follows_cased = |at: usize| at > 0 && is_cased(text.code(at - 1));
            let is_in_place = |(at, code)| !is_cased(code) || is_lower(code) == follows_cased(at);
            any(is_cased) && text.codes().enumerate().all(is_in_place)
        }
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Lower,
    Upper,
    Title,
    Folded,
    Same,
}

/// What that method of Python's makes of the character at `at`.
#[inline]
fn case_at(
    method: &[u8],
    text: Str,
    at: usize,
    [is_lower, is_upper, is_cased]: [fn(u32) -> bool; 3],
) -> Case {
    match method {
        b"upper" => Case::Upper,
        b"casefold" => Case::Folded,
        b"swapcase" if is_lower(text.code(at)) => Case::Upper,
        b"swapcase" if !is_upper(text.code(at)) => Case::Same,
        b"capitalize" | b"title" if at == 0 => Case::Title,
        b"title" if !is_cased(text.code(at - 1)) => Case::Title,
        _ => Case::Lower,
    }
}

/// `method` is Python's name for the change.
pub(super) fn change_case<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    method: Str,
) -> Outcome<Str<'a>> {
    runtime.spend(text.len())?;
    let method = &*utf8(method);
    if let Str::Ascii(bytes) = text {
        let tests: [fn(u32) -> bool; 3] = [
            |code| (code as u8).is_ascii_lowercase(),
            |code| (code as u8).is_ascii_uppercase(),
            |code| (code as u8).is_ascii_alphabetic(),
        ];
        let changed = |(at, byte): (usize, &u8)| match case_at(method, text, at, tests) {
            Case::Upper | Case::Title => u32::from(byte.to_ascii_uppercase()),
            _ => u32::from(byte.to_ascii_lowercase()),
        };
        return runtime.heap.new_text(bytes.len(), false, |blank| {
            blank.write_codes(0, bytes.iter().enumerate().map(changed))
        });
    }
    runtime.afford(12 * text.len())?;
    let mut changed = String::new();
    changed.try_reserve(4 * text.len())?;
    for (at, code) in text.codes().enumerate() {
        let Some(character) = char::from_u32(code) else { return unsupported(RARE) };
        let (case, start) =
            (case_at(method, text, at, [is_lower, is_upper, is_cased]), changed.len());
        // Up to Cyrillic, a title is upper case and a fold is lower case, but for these.
        let is_irregular = code >= 0x530
            || "µßŉſǰΐΰςϐϑϕϖϰϱϵ\u{345}".contains(character)
            || matches!(code, 0x1c4..=0x1cc | 0x1f1..=0x1f3);
        match case {
            Case::Title | Case::Folded if is_irregular && is_cased(code) => {
                return unsupported(RARE);
            }
            Case::Lower if character == 'Σ' => changed.push(lower_sigma(text, at)),
            Case::Lower | Case::Folded => changed.extend(character.to_lowercase()),
            Case::Upper | Case::Title => changed.extend(character.to_uppercase()),
            Case::Same => changed.push(character),
        }
        if changed[start..].chars().chain([character]).any(|it| assigned(it.into()).is_none()) {
            changed.replace_range(start.., character.encode_utf8(&mut [0; 4]));
        }
    }
    runtime.state.scratch.text = changed.into_bytes();
    take_text(runtime)
}

/// It has another form at the end of a word, which `str::to_lowercase` knows.
fn lower_sigma(text: Str, at: usize) -> char {
    const CONTEXT: usize = 64;
    let spelt = |range| text.slice(range).codes().filter_map(char::from_u32).collect::<String>();
    let before = spelt(at.saturating_sub(CONTEXT)..at);
    let around = before.clone() + &spelt(at..text.len().min(at + CONTEXT));
    around.to_lowercase().chars().nth(before.to_lowercase().chars().count()).unwrap_or('σ')
}
