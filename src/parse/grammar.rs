//! What an input is expected to look like.

use std::ops::Range;

/// The most fields in a case.
pub(crate) const MAX_FIELDS: usize = 64;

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

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    /// Whether it may take 128 bits rather than 64.
    pub wide: bool,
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

    pub fn line(&self) -> String {
        self.words.join(" ")
    }
}

/// What a problem says about its inputs.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub fields: Vec<Field>,
    /// The fields on each line of a case.
    pub lines: Vec<Range<usize>>,
    /// `None` where the problem does not say, which means a count.
    pub framing: Option<Framing>,
    pub sentinel: Option<Sentinel>,
    pub max_cases: Option<u64>,
}

impl Schema {
    /// 64-bit fields on one line, with nothing said about framing.
    pub fn one_line(names: &[&str]) -> Self {
        Self {
            fields: names.iter().map(|&name| Field { name: name.into(), wide: false }).collect(),
            lines: std::iter::once(0..names.len()).collect(),
            framing: None,
            sentinel: None,
            max_cases: None,
        }
    }

    pub fn names(&self, fields: Range<usize>) -> String {
        self.fields[fields].iter().map(|field| &*field.name).collect::<Vec<_>>().join(" ")
    }
}

/// How much an input may stray from the form that a generator writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    /// Values stand on their proper lines, however the file was typed or saved.
    #[default]
    Lenient,
    /// As `Lenient`, with line breaks anywhere.
    FreeForm,
    /// Not by a byte.
    Strict,
}

/// The syntax of the cases in one input, settled once its head is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grammar<'a> {
    pub schema: &'a Schema,
    pub style: Style,
    /// The comma or semicolon between cells; `None` for white space.
    pub separator: Option<u8>,
    /// The closing line, if this input has one.
    pub sentinel: Option<&'a Sentinel>,
}

impl<'a> Grammar<'a> {
    pub fn new(schema: &'a Schema, style: Style) -> Self {
        Self { schema, style, separator: None, sentinel: None }
    }

    /// The sentinel's values, if a well-formed case could start with them and be taken for it.
    pub fn sentinel_like_a_case(&self) -> Option<&'a [i128]> {
        let numbers = self.sentinel?.numbers.as_deref()?;
        (self.style == Style::FreeForm || numbers.len() == self.schema.lines[0].len())
            .then_some(numbers)
    }
}
