//! The digits of floats, as Python writes them. Each function appends to a text, and shapes what it
//! wrote in place.

use std::io::Write;

/// As `repr` does.
pub(super) fn write_repr(text: &mut Vec<u8>, value: f64) {
    if value.is_sign_negative() && !value.is_nan() {
        text.push(b'-');
    }
    if !value.is_finite() {
        return text.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
    let (start, magnitude) = (text.len(), value.abs());
    write_digits(text, magnitude, None);
    // Of two shortest that are as near, Python takes the even one, as a precision does.
    let decimals = text.drain(start..).len() - 1;
    _ = write!(text, "{magnitude:.decimals$e}");
    let reads_back = read(text, start) == Some(magnitude);
    let exponent = write_digits(text, magnitude, reads_back.then_some(decimals));
    place_point(text, start, exponent, !(-4..16).contains(&exponent));
    keep_point(text, start);
}

/// The `f` format. This and the next two take a finite number without its sign.
pub(super) fn write_fixed(text: &mut Vec<u8>, magnitude: f64, decimals: usize) {
    _ = write!(text, "{magnitude:.decimals$}");
}

/// The `e` format.
pub(super) fn write_scientific(text: &mut Vec<u8>, magnitude: f64, decimals: usize) {
    let start = text.len();
    let exponent = write_digits(text, magnitude, Some(decimals));
    place_point(text, start, exponent, true);
}

/// The `g` format. Without a letter, a whole number keeps a `.0`, which takes a digit's place.
pub(super) fn write_general(
    text: &mut Vec<u8>,
    magnitude: f64,
    significant: usize,
    keeps_point: bool,
) {
    let start = text.len();
    let exponent = write_digits(text, magnitude, Some(significant - 1));
    while text.len() > start + 1 && text.ends_with(b"0") {
        text.pop();
    }
    place_point(
        text,
        start,
        exponent,
        !(-4..significant as i32 - i32::from(keeps_point)).contains(&exponent),
    );
    if keeps_point {
        keep_point(text, start);
    }
}

/// Takes out what was written from `start` on, as a number.
pub(super) fn read<T: std::str::FromStr>(text: &mut Vec<u8>, start: usize) -> Option<T> {
    str::from_utf8(text.drain(start..).as_slice()).ok()?.parse().ok()
}

/// Writes one digit and so many `decimals`, or else the fewest that read back, with no point.
/// Returns the power of ten of the first.
fn write_digits(text: &mut Vec<u8>, magnitude: f64, decimals: Option<usize>) -> i32 {
    let start = text.len();
    _ = match decimals {
        Some(decimals) => write!(text, "{magnitude:.decimals$e}"),
        None => write!(text, "{magnitude:e}"),
    };
    let letter = text.iter().rposition(|&byte| byte == b'e').unwrap_or(start);
    let exponent = read(text, letter + 1).unwrap_or(0);
    text.pop();
    if text.len() > start + 1 {
        text.remove(start + 1);
    }
    exponent
}

/// The digits from `start` on have `exponent`. They get a point if they need one.
fn place_point(text: &mut Vec<u8>, start: usize, exponent: i32, is_scientific: bool) {
    let whole = if is_scientific { 1 } else { exponent + 1 };
    let zeros = std::iter::repeat_n(b'0', (1 - whole).max(0) as usize);
    text.splice(start..start, zeros);
    let point = start + whole.max(1) as usize;
    if point < text.len() {
        text.insert(point, b'.');
    } else {
        text.resize(point, b'0');
    }
    if is_scientific {
        _ = write!(text, "e{exponent:+03}");
    }
}

fn keep_point(text: &mut Vec<u8>, start: usize) {
    if text[start..].iter().all(u8::is_ascii_digit) {
        text.extend_from_slice(b".0");
    }
}
