//! Strings: rows of parts, each a number or one of some constant words.

use std::collections::BTreeSet;

use super::value::Number;
use super::{Lowering, Value, refuse};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::graph::{Node, Operation};
use crate::engine::lanes::limits::{MAX_FORMAT_WIDTH, MAX_TEXT, MAX_TEXT_PARTS};
use crate::engine::lanes::text::{TextPart, Words};
use crate::lang::ast::{Brackets, Fragment};
use crate::lang::{CompileError, CompileResult, Span};
use crate::padding::{Align, FormatSpec, Padding};

impl<'a> Lowering<'a> {
    fn intern(&mut self, text: &str, span: Span) -> CompileResult<usize> {
        self.spend(1 + text.len() / 64, span)?;
        let index = self.words.add(text);
        if self.words.bytes() > MAX_TEXT {
            return refuse(span, "too much text");
        }
        Ok(index)
    }

    pub(super) fn word(&mut self, text: &str, span: Span) -> CompileResult<TextPart> {
        let index = self.intern(text, span)?;
        Ok(TextPart::Word { index: self.graph.constant(index as i128), choices: [index].into() })
    }

    /// The text of `parts`, if it is constant.
    pub(super) fn literal(&self, parts: &[TextPart]) -> Option<&str> {
        match parts {
            [] => Some(""),
            [TextPart::Word { index, .. }] => {
                self.graph.value(*index).map(|index| self.words.get(index))
            }
            _ => None,
        }
    }

    /// A string of `parts`, with neighbouring constants made one.
    pub(super) fn join(&mut self, parts: Vec<TextPart>, span: Span) -> CompileResult<Value<'a>> {
        self.spend(parts.len(), span)?;
        let (mut joined, mut pending) = (Vec::new(), String::new());
        for part in parts.into_iter().map(Some).chain([None]) {
            match self.literal(part.as_slice()) {
                Some(text) if part.is_some() && pending.len() <= MAX_TEXT => pending.push_str(text),
                _ if pending.is_empty() => joined.extend(part),
                _ => joined.extend(
                    [self.word(&std::mem::take(&mut pending), span)?].into_iter().chain(part),
                ),
            }
        }
        if joined.len() > MAX_TEXT_PARTS {
            return refuse(span, "a text of too many parts");
        }
        Ok(Value::Text(joined.into()))
    }

    pub(super) fn string(
        &mut self,
        fragments: &'a [Fragment],
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut parts = Vec::new();
        for fragment in fragments {
            match fragment {
                Fragment::Literal(text) => parts.push(self.word(text, span)?),
                Fragment::Value { value: expression, conversion, format } => {
                    let format = simple_format(format).filter(|_| conversion.is_none());
                    let format =
                        format.ok_or_else(|| CompileError::new(expression.span, "this format"))?;
                    let value = self.expression(expression)?;
                    parts.extend(parts_of(&self.formatted(&value, format, expression.span)?));
                }
            }
        }
        self.join(parts, span)
    }

    /// What `print` would show of an answer, whose items stand apart if it is a tuple.
    pub(super) fn answer_text(
        &mut self,
        answer: &Value<'a>,
        span: Span,
    ) -> CompileResult<Vec<TextPart>> {
        let text = self.for_each_kind(answer, span, &mut |this, answer| match answer {
            Value::Sequence(Brackets::Tuple, items) => {
                let mut parts = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    parts.push(this.word(if index > 0 { " " } else { "" }, span)?);
                    parts.extend(parts_of(&this.formatted(item, None, span)?));
                    this.spend(parts.len() / MAX_TEXT_PARTS, span)?;
                }
                this.join(parts, span)
            }
            _ => this.formatted(answer, None, span),
        })?;
        Ok(parts_of(&text))
    }

    pub(super) fn formatted(
        &mut self,
        value: &Value<'a>,
        format: Option<FormatSpec>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        self.for_each_kind(value, span, &mut |this, value| match (value, format) {
            (Value::Text(_), None) => Ok(value.clone()),
            (Value::Text(_), Some(FormatSpec { kind: Some(b'd'), .. }))
            | (Value::Text(_), Some(FormatSpec { align: Some(Align::AfterSign), .. }))
            | (Value::Number(_), Some(FormatSpec { kind: Some(b's'), .. })) => Err(
                CompileError::wrong_type(span, format!("this format is not for {}", value.kind())),
            ),
            (Value::Text(parts), Some(format)) => this.padded(parts, format.padding(false), span),
            (Value::Sequence(..), _) => refuse(span, "printing a list or a nested tuple"),
            _ => this.formatted_number(value, format, span),
        })
    }

    /// Without a `format`, a truth value prints as its name.
    fn formatted_number(
        &mut self,
        value: &Value<'a>,
        format: Option<FormatSpec>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let Number { node, is_bool } = self.number(value, span)?;
        let padding = format.map_or(Padding::NONE, |format| format.padding(true));
        let digits = match self.graph.value(node) {
            Some(known) => self.word(&padding.around(&known.to_string()), span)?,
            None => TextPart::Number { value: node, shown: Node::TRUE, padding },
        };
        let digits = Value::Text([digits].into());
        if format.is_some() || is_bool == Node::FALSE {
            return Ok(digits);
        }
        let (yes, no) = (self.word("True", span)?, self.word("False", span)?);
        let truth = self.graph.truth(node);
        let name = self.merge_text(truth, &[yes], &[no], span)?;
        self.merge(is_bool, &name, &digits, span)
    }

    fn padded(
        &mut self,
        parts: &[TextPart],
        padding: Padding,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let (index, choices) = self.one_word(parts, span)?;
        let mut arms = Vec::new();
        for choice in choices {
            let word = self.word(&padding.around(self.words.get(choice as i128)), span)?;
            let choice = self.graph.constant(choice as i128);
            arms.push((
                self.graph.binary(Binary::Equal, index, choice),
                Value::Text([word].into()),
            ));
        }
        Ok(self.merge_arms(arms, span)?.unwrap_or(Value::Text([].into())))
    }

    /// The index of a string as one word, and what it may be. Several words make every combination.
    fn one_word(&mut self, parts: &[TextPart], span: Span) -> CompileResult<(Node, Vec<usize>)> {
        let mut words = parts.iter().map(|part| match part {
            TextPart::Word { index, choices } => Ok((*index, choices.to_vec())),
            TextPart::Number { .. } => refuse(span, "looking into a string that holds a number"),
        });
        let first = words.next().unwrap_or(Ok((Node::ZERO, vec![Words::EMPTY])))?;
        words.try_fold(first, |(head, heads), next| {
            let (tail, tails) = next?;
            let (mut index, mut choices) = (Node::ZERO, BTreeSet::new());
            for (a, b) in heads.iter().flat_map(|&a| tails.iter().map(move |&b| (a, b))) {
                let text = [a, b].map(|word| self.words.get(word as i128)).concat();
                let word = self.intern(&text, span)?;
                let [a, b, joined] = [a, b, word].map(|word| self.graph.constant(word as i128));
                let [is_a, is_b] =
                    [(head, a), (tail, b)].map(|(x, y)| self.graph.binary(Binary::Equal, x, y));
                let is_joined = self.graph.and(is_a, is_b);
                index = self.graph.select(is_joined, joined, index);
                choices.insert(word);
            }
            Ok((index, choices.into_iter().collect()))
        })
    }

    pub(super) fn same_text(
        &mut self,
        a: &[TextPart],
        b: &[TextPart],
        span: Span,
    ) -> CompileResult<Node> {
        let ((a, these), (b, those)) = (self.one_word(a, span)?, self.one_word(b, span)?);
        self.spend(these.len() + those.len(), span)?;
        Ok(self.graph.binary(Binary::Equal, a, b))
    }

    pub(super) fn has_text(&mut self, parts: &[TextPart]) -> Node {
        parts.iter().fold(Node::FALSE, |any, part| {
            let (TextPart::Word { index: filled, .. } | TextPart::Number { shown: filled, .. }) =
                *part;
            let filled = self.graph.truth(filled);
            self.graph.or(any, filled)
        })
    }

    pub(super) fn characters(
        &mut self,
        parts: &[TextPart],
        span: Span,
    ) -> CompileResult<Vec<Value<'a>>> {
        let text = self
            .literal(parts)
            .ok_or_else(|| CompileError::new(span, "taking apart a string that is not constant"))?
            .to_owned();
        let character =
            |character: char| Ok(Value::Text([self.word(&character.to_string(), span)?].into()));
        text.chars().map(character).collect()
    }

    pub(super) fn table_of_words(
        &mut self,
        items: &[Value<'a>],
        position: Node,
    ) -> Option<Value<'a>> {
        let table = items.iter().map(|item| match item {
            Value::Text(parts) => match **parts {
                [] => Some(Words::EMPTY as i128),
                [TextPart::Word { index, .. }] => self.graph.value(index),
                _ => None,
            },
            _ => None,
        });
        let table: Vec<_> = table.collect::<Option<_>>()?;
        let choices = table
            .iter()
            .map(|&index| index as usize)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let index = self.graph.add(Operation::LookUp(table.into(), position));
        Some(Value::Text([TextPart::Word { index, choices }].into()))
    }

    /// Pairs up like parts, and hides each of the others in the cases that take the other side.
    pub(super) fn merge_text<'p>(
        &mut self,
        condition: Node,
        mut a: &'p [TextPart],
        mut b: &'p [TextPart],
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut merged = Vec::new();
        while let Some(first) = a.first().or(b.first()) {
            let leading = match b.first() {
                Some(word @ TextPart::Word { .. }) => word,
                _ => first,
            };
            let [this, that] = [&mut a, &mut b].map(|parts| match parts.split_first() {
                Some((first, rest)) if first.is_like(leading) => {
                    *parts = rest;
                    first.clone()
                }
                _ => leading.hidden(),
            });
            merged.push(match (this, that) {
                (
                    TextPart::Word { index: a, choices: these },
                    TextPart::Word { index: b, choices: those },
                ) => {
                    self.spend((these.len() + those.len()) / 16, span)?;
                    let mut choices = [&*these, &*those].concat();
                    choices.sort();
                    choices.dedup();
                    TextPart::Word {
                        index: self.graph.select(condition, a, b),
                        choices: choices.into(),
                    }
                }
                (
                    TextPart::Number { value: a, shown: this, padding },
                    TextPart::Number { value: b, shown: that, .. },
                ) => {
                    let value = self.graph.select(condition, a, b);
                    let shown = self.graph.select(condition, this, that);
                    TextPart::Number { value, shown, padding }
                }
                (unlike, _) => unlike,
            });
        }
        self.join(merged, span)
    }
}

fn parts_of(text: &Value) -> Vec<TextPart> {
    match text {
        Value::Text(parts) => parts.to_vec(),
        // No case gets here.
        _ => Vec::new(),
    }
}

/// A fill, an alignment and a width, or no format at all. Anything more is `None`.
fn simple_format(format: &[Fragment]) -> Option<Option<FormatSpec>> {
    let text = Fragment::literal(format)?;
    let spec = FormatSpec::parse(text.as_bytes())?;
    let is_simple = matches!(
        spec,
        FormatSpec {
            sign: None,
            is_alternate: false,
            grouping: None,
            precision: None,
            kind: None | Some(b'd' | b's'),
            width: ..=MAX_FORMAT_WIDTH,
            ..
        }
    );
    is_simple.then_some((!text.is_empty()).then_some(spec))
}
