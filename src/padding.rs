//! Python's format specifications, and filling text up to a width as they do.

/// Where a number stands within its padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Align {
    Left,
    Centre,
    #[default]
    Right,
    /// The padding goes between the sign and the digits.
    AfterSign,
}

/// A least width for a number, as in Python's format specifications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Padding {
    pub width: usize,
    /// An ASCII character.
    pub fill: u8,
    pub align: Align,
}

impl Padding {
    pub const NONE: Self = Self { width: 0, fill: b' ', align: Align::Right };

    pub fn around(self, text: &str) -> String {
        let mut padded = Vec::new();
        self.apply(text, |piece| padded.extend_from_slice(piece));
        String::from_utf8_lossy(&padded).into_owned()
    }

    /// Passes the pieces of `text`, padded, to `put`.
    pub fn apply(self, text: &str, mut put: impl FnMut(&[u8])) {
        let missing = self.width.saturating_sub(text.chars().count());
        let (before, sign) = match self.align {
            Align::Left => (0, 0),
            Align::Centre => (missing / 2, 0),
            Align::Right => (missing, 0),
            Align::AfterSign => (missing, usize::from(text.starts_with('-'))),
        };
        let (sign, rest) = text.as_bytes().split_at(sign);
        put(sign);
        (0..before).for_each(|_| put(&[self.fill]));
        put(rest);
        (before..missing).for_each(|_| put(&[self.fill]));
    }
}

/// What follows the colon in `{x:>8.3f}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FormatSpec {
    pub fill: Option<u8>,
    pub align: Option<Align>,
    /// `+`, `-` or a space.
    pub sign: Option<u8>,
    /// `#`.
    pub is_alternate: bool,
    pub zero: bool,
    pub width: usize,
    /// `,` or `_`.
    pub grouping: Option<u8>,
    pub precision: Option<usize>,
    pub kind: Option<u8>,
}

impl FormatSpec {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (fill, align, mut rest) = match *text {
            [fill @ ..0x80, align, ref rest @ ..] if alignment(align).is_some() => {
                (Some(fill), alignment(align), rest)
            }
            [align, ref rest @ ..] if alignment(align).is_some() => (None, alignment(align), rest),
            _ => (None, None, text),
        };
        let sign = take_one_of(b"+- ", &mut rest);
        let is_alternate = take_one_of(b"#", &mut rest).is_some();
        let zero = rest.starts_with(b"0");
        let width = take_number(&mut rest).unwrap_or(0);
        let grouping = take_one_of(b",_", &mut rest);
        let precision = if take_one_of(b".", &mut rest).is_some() {
            Some(take_number(&mut rest)?)
        } else {
            None
        };
        let kind = take_one_of(b"bcdeEfFgGosxX%", &mut rest);
        rest.is_empty().then_some(Self {
            fill,
            align,
            sign,
            is_alternate,
            zero,
            width,
            grouping,
            precision,
            kind,
        })
    }

    pub fn padding(self, is_number: bool) -> Padding {
        let usual = match (is_number, self.zero) {
            (true, true) => Align::AfterSign,
            (true, false) => Align::Right,
            (false, _) => Align::Left,
        };
        let fill = self.fill.unwrap_or(if self.zero { b'0' } else { b' ' });
        Padding { width: self.width, fill, align: self.align.unwrap_or(usual) }
    }
}

fn alignment(byte: u8) -> Option<Align> {
    match byte {
        b'<' => Some(Align::Left),
        b'^' => Some(Align::Centre),
        b'>' => Some(Align::Right),
        b'=' => Some(Align::AfterSign),
        _ => None,
    }
}

fn take_one_of(choices: &[u8], text: &mut &[u8]) -> Option<u8> {
    let first = *text.first().filter(|first| choices.contains(first))?;
    *text = &text[1..];
    Some(first)
}

fn take_number(text: &mut &[u8]) -> Option<usize> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    *text = rest;
    Some(number)
}
