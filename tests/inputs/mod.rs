//! Seeded cases, the many ways to write them down, and answers worked out without the library.
#![allow(dead_code, reason = "each test program uses its own part")]

mod random;

use std::fmt::Write;

pub use random::Random;

pub type Case = Vec<i64>;

/// Which numbers a file holds.
#[derive(Clone, Copy, Debug)]
pub struct Values {
    /// From 1 to 19. Every shorter length is as likely.
    pub max_digits: u32,
    pub signed: bool,
}

impl Values {
    pub const CONTEST: Self = Self { max_digits: 9, signed: false };
    pub const ANY: Self = Self { max_digits: 19, signed: true };

    pub fn random(random: &mut Random) -> Self {
        Self { max_digits: 1 + random.below(19) as u32, signed: random.one_in(2) }
    }

    fn draw(self, random: &mut Random) -> i64 {
        let digits = 1 + random.below(self.max_digits as usize) as u32;
        let most = 10i64.checked_pow(digits).map_or(i64::MAX, |power| power - 1);
        let magnitude = match random.below(64) {
            0 => most,
            1 => 10i64.pow(digits - 1),
            2 => (1 << most.ilog2()) - random.up_to(1),
            _ => random.up_to(most),
        };
        match self.signed && random.one_in(2) {
            true if magnitude == i64::MAX => i64::MIN,
            true => -magnitude,
            false => magnitude,
        }
    }

    pub fn cases(self, count: usize, fields: usize, random: &mut Random) -> Vec<Case> {
        (0..count).map(|_| (0..fields).map(|_| self.draw(random)).collect()).collect()
    }

    /// Cases that the built-in `problem` can answer, with every kind of answer among them.
    pub fn cases_of(self, problem: &str, count: usize, random: &mut Random) -> Vec<Case> {
        let mut cases = self.cases(count, if problem == "krug" { 5 } else { 4 }, random);
        for case in &mut cases {
            if problem == "krug" {
                let n = case[0].saturating_abs().max(1);
                *case = [n].into_iter().chain([(); 4].map(|()| random.up_to(n))).collect();
            } else if random.one_in(4) {
                let steps = random.up_to(3);
                (case[2], case[3]) = (case[0].wrapping_add(steps), case[1].wrapping_sub(steps));
            }
        }
        cases
    }
}

/// The answers of the built-in `problem`, in arithmetic that is too wide to overflow.
pub fn answers(problem: &str, cases: &[Case]) -> String {
    let answer = |case: &Case| {
        let case: Vec<i128> = case.iter().map(|&value| value.into()).collect();
        let colours_differ = case.iter().sum::<i128>() % 2 != 0;
        match (problem, &case[..]) {
            ("knight", _) => if colours_differ { "Monke" } else { "Potato" }.to_owned(),
            ("bishop", _) if colours_differ => "-1".to_owned(),
            ("bishop", [x1, y1, x2, y2]) => {
                (u8::from(x1 + y1 != x2 + y2) + u8::from(x1 - y1 != x2 - y2)).to_string()
            }
            ("krug", &[n, r_krug, c_krug, r_doran, c_doran]) => {
                let escapes = [
                    (r_krug < r_doran, r_doran),
                    (r_krug > r_doran, n - r_doran),
                    (c_krug < c_doran, c_doran),
                    (c_krug > c_doran, n - c_doran),
                ];
                let turns = escapes.into_iter().filter_map(|(open, turns)| open.then_some(turns));
                turns.max().unwrap_or(0).to_string()
            }
            _ => panic!("{case:?} is no case of {problem}"),
        }
    };
    cases.iter().map(|case| answer(case) + "\n").collect()
}

pub const LINE_ENDS: [&str; 4] = ["\n", "\r\n", "\r", "\r\r\n"];

/// How a file is written. Every one of these is valid.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub counted: bool,
    pub separator: &'static str,
    pub line_end: &'static str,
    pub last_line_ends: bool,
    /// Whether line breaks fall anywhere, which takes free form to read.
    pub reflowed: bool,
    /// One value or gap in so many is written in an unusual way.
    pub odd_one_in: Option<usize>,
}

impl Format {
    pub const CLEAN: Self = Self {
        counted: true,
        separator: " ",
        line_end: "\n",
        last_line_ends: true,
        reflowed: false,
        odd_one_in: None,
    };

    pub fn random(random: &mut Random) -> Self {
        let separator = random.pick(&[" ", " ", " ", "\t", ",", ";"]);
        Self {
            counted: random.one_in(2),
            separator,
            line_end: random.pick(&LINE_ENDS),
            last_line_ends: !random.one_in(3),
            reflowed: separator.trim().is_empty() && random.one_in(4),
            odd_one_in: random.pick(&[None, None, Some(3), Some(100), Some(3000)]),
        }
    }

    pub fn write(self, cases: &[Case], random: &mut Random) -> Vec<u8> {
        let mut text = String::new();
        if self.counted {
            write!(text, "{}{}", cases.len(), self.line_end).unwrap();
        }
        for case in cases {
            for (field, &value) in case.iter().enumerate() {
                self.write_value(value, &mut text, random);
                self.write_gap(field + 1 == case.len(), &mut text, random);
            }
        }
        if !self.last_line_ends {
            text.truncate(text.trim_end().len());
        }
        if self.is_odd(random) {
            text.push('\x1a');
        }
        text.into_bytes()
    }

    fn is_odd(self, random: &mut Random) -> bool {
        self.odd_one_in.is_some_and(|times| random.one_in(times))
    }

    fn has_cells(self) -> bool {
        !self.separator.trim().is_empty()
    }

    fn write_value(self, value: i64, text: &mut String, random: &mut Random) {
        match self.is_odd(random).then(|| random.below(3)) {
            None => write!(text, "{value}"),
            Some(0) if value < 0 => write!(text, "\u{2212}{}", value.unsigned_abs()),
            Some(0) => write!(text, "{value:+}"),
            Some(_) if self.has_cells() => write!(text, "\"{value}\""),
            Some(_) => write!(text, "{value:0width$}", width = random.below(45)),
        }
        .unwrap();
    }

    fn write_gap(self, ends_case: bool, text: &mut String, random: &mut Random) {
        let ends_line = if self.reflowed { random.one_in(4) } else { ends_case };
        let blanks = [" ", "  ", "\t", "\u{a0}", "\u{202f}"];
        if self.is_odd(random) {
            text.push_str(random.pick(&blanks));
        }
        text.push_str(if ends_line { self.line_end } else { self.separator });
        if self.is_odd(random) {
            let blank_line = ends_line && random.one_in(2);
            text.push_str(random.pick(if blank_line { &LINE_ENDS } else { &blanks }));
        }
    }
}

/// Damages `text` in one place. The result may happen to be valid.
pub fn corrupt(text: &mut Vec<u8>, random: &mut Random) {
    const INTRUDERS: [&[u8]; 20] = [
        b"-",
        b"--",
        b" - ",
        b"+",
        b" ",
        b" 7 ",
        b"\n",
        b"\r",
        b"\t",
        b",",
        b"\"",
        b"0",
        b"/",
        b":",
        b"e9",
        b".5",
        b"\0",
        b"\x1a",
        b"\xe2\x88",
        b"18446744073709551621",
    ];
    let at = random.below(text.len() + 1);
    let removed = at..text.len().min(at + random.pick(&[0, 0, 1, 1, 1, 2, 30]));
    match random.below(8) {
        0 => text.truncate(at),
        1 => drop(text.drain(removed)),
        2 => drop(text.splice(removed, [random.below(256) as u8])),
        _ => drop(text.splice(removed, random.pick(&INTRUDERS).iter().copied())),
    }
}
