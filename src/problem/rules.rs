//! When two answers count as the same.

use crate::lang::Tolerance;
use crate::parse::decimal_number;

/// What testlib allows beyond a tolerance.
const TESTLIB_SLACK: f64 = 1e-15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    /// Whether an error of just the tolerance may fail for how floats round, as it does on Kattis.
    pub has_no_slack: bool,
    /// Whether the white space must be the same too.
    pub exact_spacing: bool,
    /// Whether VT and FF separate tokens.
    pub page_breaks_are_space: bool,
}

impl Rules {
    #[inline]
    pub fn same_text(&self, a: &[u8], b: &[u8]) -> bool {
        a == b || (self.ignore_case && a.eq_ignore_ascii_case(b))
    }

    pub fn same_token(&self, judges: &[u8], other: &[u8]) -> bool {
        let numbers =
            || self.tolerance.and_then(|_| decimal_number(judges).zip(decimal_number(other)));
        self.same_text(judges, other)
            || numbers().is_some_and(|(judges, other)| self.is_near(judges, other))
    }

    pub fn is_near(&self, judges: f64, other: f64) -> bool {
        self.tolerance.is_some_and(|Tolerance { absolute, relative }| {
            let allowed = absolute.unwrap_or(0.0).max(relative.unwrap_or(0.0) * judges.abs());
            // Decimals are rounded when they are read, so 0.500001 - 0.5 is a little over 1e-6.
            let rounding = TESTLIB_SLACK + f64::EPSILON * judges.abs();
            let slack = if self.has_no_slack { 0.0 } else { rounding.min(allowed / 2.0) };
            judges.is_finite() && (other - judges).abs() <= allowed + slack
        })
    }

    #[inline]
    pub fn is_space(&self, byte: &u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
            || (self.page_breaks_are_space && matches!(byte, 0x0b | 0x0c))
    }

    /// The length of the start of `text` that is `expected` but for its spacing, if that is free.
    /// White space has to follow in `text` wherever it follows a token in `expected`.
    pub fn len_of_respaced(&self, expected: &[u8], text: &[u8]) -> Option<usize> {
        if self.exact_spacing {
            return None;
        }
        let skip_space = |mut at: usize| {
            while text.get(at).is_some_and(|byte| self.is_space(byte)) {
                at += 1;
            }
            at
        };
        let start = skip_space(0);
        let (mut at, mut is_in_token) = (start, false);
        for byte in expected {
            if !self.is_space(byte) {
                text.get(at).filter(|&found| found == byte)?;
                (at, is_in_token) = (at + 1, true);
            } else if std::mem::take(&mut is_in_token) {
                at = Some(skip_space(at)).filter(|&next| next > at)?;
            }
        }
        (at > start).then_some(at)
    }

    pub fn tokens(self, text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        text.split(move |byte| self.is_space(byte)).filter(|token| !token.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn respaced_text_has_the_same_tokens() {
        let (random, rules, mut matches) = (&mut Random::new(0), Rules::default(), 0);
        for _ in 0..50_000 {
            let [expected, text] = [b"1\n", b"" as &[u8]].map(|end| {
                let start = (0..random.below(7)).map(|_| random.pick(b"112 \r\n"));
                [&start.collect::<Vec<_>>(), end].concat()
            });
            let is_same = |&len: &usize| {
                text[..len].last().is_some_and(|byte| rules.is_space(byte))
                    && rules.tokens(&text[..len]).eq(rules.tokens(&expected))
            };
            let found = rules.len_of_respaced(&expected, &text);
            assert_eq!(found, (0..=text.len()).rfind(is_same), "{expected:?} {text:?}");
            matches += usize::from(found.is_some());
        }
        assert!(matches > 500, "{matches}");
    }
}
