//! How cases are laid out in a generated input.

use crate::parse::{Framing, Schema};

const CASES_WITHOUT_LIMIT: u64 = 1000;

impl Schema {
    /// The most cases that a contest's test holds, or a usual number if there is no limit.
    pub(crate) fn cases_per_test(&self) -> u64 {
        if self.framing == Some(Framing::Single) {
            1
        } else {
            self.max_cases.unwrap_or(CASES_WITHOUT_LIMIT)
        }
    }

    /// What stands before and after so many cases.
    pub(super) fn frame(&self, cases: u64) -> [String; 2] {
        match (self.framing, &self.sentinel) {
            (Some(Framing::Eof), _) => Default::default(),
            (Some(Framing::Single), _) if cases == 1 => Default::default(),
            (_, Some(sentinel)) => [String::new(), sentinel.line() + "\n"],
            _ => [format!("{cases}\n"), String::new()],
        }
    }

    pub(super) fn separator_after(&self, field: usize) -> &'static str {
        if self.lines.iter().any(|line| line.end == field + 1) { "\n" } else { " " }
    }

    /// A whole input that holds `cases`.
    pub(crate) fn input_of(&self, cases: &[Vec<i128>]) -> String {
        let [mut text, closing] = self.frame(cases.len() as u64);
        for (field, &value) in cases.iter().flat_map(|case| case.iter().enumerate()) {
            text.extend([itoa::Buffer::new().format(value), self.separator_after(field)]);
        }
        text + &closing
    }
}
