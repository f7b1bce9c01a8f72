//! Where an input's cases end. What a problem states and what a caller asks for are resolved here,
//! once, into a [`FramingRule`].

use super::Style;
use crate::error::{Error, Result};

/// How an input says where its cases end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Framing {
    /// The first line holds the number of cases
    Count,
    /// Cases run to the end of the input
    Eof,
    /// The problem's closing line follows the last case
    Sentinel,
    /// There is exactly one case
    Single,
}

impl Framing {
    /// As a problem file spells them.
    pub(crate) const NAMES: [(&str, Self); 4] = [
        ("count", Self::Count),
        ("eof", Self::Eof),
        ("sentinel", Self::Sentinel),
        ("single", Self::Single),
    ];
}

/// The line that closes an input.
#[derive(Clone, Debug)]
pub(crate) struct Sentinel {
    pub words: Vec<String>,
    /// The words' values, if all are integers.
    pub numbers: Option<Vec<i128>>,
}

impl Sentinel {
    pub fn new(line: &str) -> Self {
        let words: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
        Self { numbers: words.iter().map(|word| word.parse().ok()).collect(), words }
    }

    pub fn is_spelt_by(&self, text: &[u8]) -> bool {
        let words = str::from_utf8(text).unwrap_or_default().split_ascii_whitespace();
        match &self.numbers {
            Some(numbers) => {
                words.map(|word| word.parse().ok()).eq(numbers.iter().map(|&each| Some(each)))
            }
            None => words.eq(&self.words),
        }
    }

    pub fn line(&self) -> String {
        self.words.join(" ")
    }
}

/// What a problem says of the text around its cases.
#[derive(Clone, Debug, Default)]
pub(crate) struct Envelope {
    /// `None` where the problem does not say, which means a count.
    pub framing: Option<Framing>,
    pub sentinel: Option<Sentinel>,
    pub max_cases: Option<u64>,
    pub min_cases: u64,
}

/// Whether an input starts with the number of its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CountLine {
    Present,
    Absent,
    /// The first line will tell.
    Optional,
}

/// How the cases of one input are to be delimited.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FramingRule<'a> {
    pub count_line: CountLine,
    /// Whether there is exactly one case, unless a count says otherwise.
    pub is_single: bool,
    pub sentinel: Option<&'a Sentinel>,
    pub min_cases: u64,
    pub max_cases: Option<u64>,
}

impl Envelope {
    /// What to add to an error that a forgotten `FRAMING` would explain.
    pub fn doubt_of_count(&self) -> &'static str {
        match self.framing.is_none() && self.max_cases.is_none() {
            true => {
                r#"; if the input has no count of cases, add `FRAMING = "single"` to the problem"#
            }
            false => "",
        }
    }

    fn is_single(&self) -> bool {
        self.framing == Some(Framing::Single)
    }

    /// The rule for answering an input in `style`. A `requested` framing is taken at its word.
    pub(super) fn rule(
        &self,
        style: Style,
        requested: Option<Framing>,
        first_line_tells: bool,
    ) -> Result<FramingRule<'_>> {
        let framing = requested.or(self.framing).unwrap_or(Framing::Count);
        let is_open = requested.is_none() && (self.framing.is_none() || self.is_single());
        let is_guessed = is_open && style == Style::Lenient && first_line_tells;
        let may_be_counted = is_open && style == Style::Strict && self.is_single();
        let count_line = match framing {
            _ if is_guessed || may_be_counted => CountLine::Optional,
            Framing::Count => CountLine::Present,
            Framing::Eof | Framing::Sentinel | Framing::Single => CountLine::Absent,
        };
        let sentinel = self.sentinel.as_ref().filter(|_| framing == Framing::Sentinel);
        if framing == Framing::Sentinel && sentinel.is_none() {
            return Err(Error::usage("sentinel framing needs a problem that has a SENTINEL"));
        }
        let is_single = framing == Framing::Single && !is_guessed;
        Ok(FramingRule { count_line, is_single, sentinel, min_cases: 0, max_cases: None })
    }
}

impl Envelope {
    /// The rule for a contest's test, which has the problem's own framing and keeps its limits.
    pub fn contest_rule(&self) -> Result<FramingRule<'_>> {
        let own = self.framing.unwrap_or(Framing::Count);
        let (min_cases, max_cases) = (self.min_cases, self.max_cases);
        Ok(FramingRule { min_cases, max_cases, ..self.rule(Style::Strict, Some(own), false)? })
    }

    /// The most cases that a contest's test holds, if there is a limit.
    pub fn max_cases_per_test(&self) -> Option<u64> {
        if self.is_single() { Some(1) } else { self.max_cases }
    }

    /// That limit, or else a usual number.
    pub fn cases_per_test(&self) -> u64 {
        self.max_cases_per_test().unwrap_or(self.min_cases.max(1000))
    }

    /// The framing of a generated input: several cases of a `single` problem get a count.
    pub fn framing_for(&self, cases: u64) -> Framing {
        self.framing.filter(|_| !self.is_single() || cases == 1).unwrap_or(Framing::Count)
    }

    /// What stands before and after so many generated cases.
    pub fn around(&self, cases: u64) -> [String; 2] {
        let is_counted = self.framing_for(cases) == Framing::Count;
        let opening = if is_counted { format!("{cases}\n") } else { String::new() };
        [opening, self.sentinel.as_ref().map_or(String::new(), |sentinel| sentinel.line() + "\n")]
    }
}
