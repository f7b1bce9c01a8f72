//! When two answers count as the same.

use crate::lang::Tolerance;
use crate::parse::decimal_number;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    /// Whether the white space must be the same too.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only Kattis asks for it"))]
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
            judges.is_finite() && (other - judges).abs() <= allowed
        })
    }

    #[inline]
    pub fn is_space(&self, byte: &u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
            || (self.page_breaks_are_space && matches!(byte, 0x0b | 0x0c))
    }

    pub fn tokens(self, text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        text.split(move |byte| self.is_space(byte)).filter(|token| !token.is_empty())
    }
}
