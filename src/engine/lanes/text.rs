//! Text that depends on a case, and the template that prints it.

use std::collections::HashMap;
use std::sync::Arc;

use super::graph::{Graph, Node};
use super::limits::{MAX_ANSWER_LEN, MAX_STEPS, MAX_TEXT_PARTS};
use crate::emit::{Part, Template};
use crate::engine::arithmetic::Binary;
use crate::lang::{CompileError, CompileResult, Span};
use crate::padding::Padding;

/// A number with fewer values than this is printed from a table.
const MAX_TABULATED: u128 = 128;

/// Every distinct string of a problem file, so that equal strings have equal indices.
#[derive(Clone)]
pub(super) struct Words {
    texts: Vec<Arc<str>>,
    indices: HashMap<Arc<str>, usize>,
    bytes: usize,
}

impl Words {
    pub const EMPTY: usize = 0;

    pub fn new() -> Self {
        let mut words = Self { texts: Vec::new(), indices: HashMap::new(), bytes: 0 };
        words.add("");
        words
    }

    pub fn add(&mut self, text: &str) -> usize {
        *self.indices.entry(text.into()).or_insert_with_key(|text| {
            self.bytes += text.len();
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }

    pub fn get(&self, index: i128) -> &str {
        usize::try_from(index).ok().and_then(|index| self.texts.get(index)).map_or("", |text| text)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum TextPart {
    /// One of the [`Words`]. The `choices` for its index are in order.
    Word {
        index: Node,
        choices: Arc<[usize]>,
    },
    Number {
        value: Node,
        shown: Node,
        padding: Padding,
    },
}

impl TextPart {
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Word { .. }, Self::Word { .. }) => true,
            (Self::Number { padding: a, .. }, Self::Number { padding: b, .. }) => a == b,
            _ => false,
        }
    }

    /// A like piece that prints nothing.
    pub fn hidden(&self) -> Self {
        match *self {
            Self::Word { .. } => Self::Word { index: Node::ZERO, choices: [Words::EMPTY].into() },
            Self::Number { value, padding, .. } => {
                Self::Number { value, shown: Node::FALSE, padding }
            }
        }
    }

    /// Its text for the case that gave the nodes these `values`.
    pub fn render(&self, words: &Words, values: &[i128]) -> String {
        match *self {
            Self::Word { index, .. } => words.get(values[index.index()]).into(),
            Self::Number { shown, .. } if values[shown.index()] == 0 => String::new(),
            Self::Number { value, padding, .. } => {
                padding.around(&values[value.index()].to_string())
            }
        }
    }

    /// The part that prints it, with the nodes that it reads added to `columns`.
    pub fn part(&self, words: &Words, graph: &mut Graph, columns: &mut Vec<Node>) -> Part {
        let mut column = |node| {
            columns.push(node);
            columns.len() - 1
        };
        match *self {
            Self::Word { index, ref choices } => {
                if let Some(index) = graph.value(index) {
                    return Part::Literal(words.get(index).into());
                }
                let first = choices.first().copied().unwrap_or(0);
                let mut table =
                    vec![String::new(); choices.last().map_or(0, |last| last + 1 - first)];
                choices
                    .iter()
                    .for_each(|&choice| table[choice - first] = words.get(choice as i128).into());
                let first = graph.constant(first as i128);
                Part::Word {
                    column: column(graph.binary(Binary::Subtract, index, first)),
                    words: table,
                }
            }
            Self::Number { value, shown, padding } => {
                let range = graph.range(value);
                if range.high.abs_diff(range.low) >= MAX_TABULATED {
                    let guard = (shown != Node::TRUE).then(|| column(shown));
                    return Part::Number { column: column(value), guard, padding };
                }
                let mut table: Vec<_> = (range.low..=range.high)
                    .map(|value| padding.around(&value.to_string()))
                    .collect();
                let [least, hidden] =
                    [range.low, table.len() as i128].map(|value| graph.constant(value));
                if shown != Node::TRUE {
                    table.push(String::new());
                }
                let index = graph.binary(Binary::Subtract, value, least);
                Part::Word { column: column(graph.select(shown, index, hidden)), words: table }
            }
        }
    }
}

/// The template that prints `answer` between a prefix and an end, and the nodes that its columns
/// hold. A part may stand for the `case_number`.
pub(super) fn template(
    (prefix, end): (&[String], &str),
    answer: &[TextPart],
    case_number: Option<&TextPart>,
    words: &Words,
    graph: &mut Graph,
    span: Span,
) -> CompileResult<(Template, Vec<Node>)> {
    let (mut parts, mut columns, mut table_bytes) = (Part::prefix(prefix), Vec::new(), 0);
    let too_long = || {
        CompileError::new(
            span,
            format!("an answer may be longer than the limit of {} KiB", MAX_ANSWER_LEN >> 10),
        )
    };
    for piece in answer {
        let part = if Some(piece) == case_number {
            Part::CaseNumber
        } else {
            piece.part(words, graph, &mut columns)
        };
        table_bytes += match &part {
            Part::Word { words, .. } => words.iter().map(|word| 1 + word.len()).sum(),
            _ => 0,
        };
        if table_bytes > MAX_STEPS || parts.len() > 2 * MAX_TEXT_PARTS {
            return Err(too_long());
        }
        parts.push(part);
    }
    let template: Template = parts.into_iter().chain([Part::Literal(end.into())]).collect();
    if template.longest() > MAX_ANSWER_LEN { Err(too_long()) } else { Ok((template, columns)) }
}
