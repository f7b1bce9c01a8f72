//! Strings: rows of pieces, each a number or one of some constant words.

use std::collections::BTreeSet;

use super::value::Number;
use super::{Lowering, Value};
use crate::emit::{Align, Padding};
use crate::formula::arithmetic::Binary;
use crate::formula::graph::{Node, Operation};
use crate::formula::limits::{MOST_PIECES, MOST_TEXT};
use crate::formula::mistake::{Checked, Mistake, Span};
use crate::formula::syntax::ast::{Brackets, Format, Fragment};
use crate::formula::text::{Piece, Words};

impl Format {
    fn padding(self, is_number: bool) -> Padding {
        let usual = match (is_number, self.zero) {
            (true, true) => Align::AfterSign,
            (true, false) => Align::Right,
            (false, _) => Align::Left,
        };
        let fill = self.fill.unwrap_or(if self.zero { b'0' } else { b' ' });
        Padding { width: self.width, fill, align: self.align.unwrap_or(usual) }
    }
}

impl<'a> Lowering<'a> {
    fn intern(&mut self, text: &str, span: Span) -> Checked<usize> {
        self.spend(1 + text.len() / 64, span)?;
        let index = self.words.add(text);
        if self.words.bytes() > MOST_TEXT {
            let message = format!("the strings pass the limit of {} MiB in all", MOST_TEXT >> 20);
            return Err(Mistake::new(span, message));
        }
        Ok(index)
    }

    fn word(&mut self, text: &str, span: Span) -> Checked<Piece> {
        let index = self.intern(text, span)?;
        Ok(Piece::Word { index: self.graph.constant(index as i128), choices: [index].into() })
    }

    /// The text of `pieces`, if it is constant.
    pub(super) fn literal(&self, pieces: &[Piece]) -> Option<&str> {
        match pieces {
            [] => Some(""),
            [Piece::Word { index, .. }] => {
                self.graph.value(*index).map(|index| self.words.get(index))
            }
            _ => None,
        }
    }

    /// A string of `pieces`, with neighbouring constants made one.
    pub(super) fn join(&mut self, pieces: Vec<Piece>, span: Span) -> Checked<Value<'a>> {
        self.spend(pieces.len(), span)?;
        let (mut joined, mut pending) = (Vec::new(), String::new());
        for piece in pieces.into_iter().map(Some).chain([None]) {
            match self.literal(piece.as_slice()) {
                Some(text) if piece.is_some() && pending.len() <= MOST_TEXT => {
                    pending.push_str(text)
                }
                _ if pending.is_empty() => joined.extend(piece),
                _ => joined.extend(
                    [self.word(&std::mem::take(&mut pending), span)?].into_iter().chain(piece),
                ),
            }
        }
        if joined.len() > MOST_PIECES {
            let message = format!("this text has more than the limit of {MOST_PIECES} parts");
            return Err(Mistake::new(span, message));
        }
        Ok(Value::Text(joined.into()))
    }

    pub(super) fn string(&mut self, fragments: &'a [Fragment], span: Span) -> Checked<Value<'a>> {
        let mut pieces = Vec::new();
        for fragment in fragments {
            match fragment {
                Fragment::Literal(text) => pieces.push(self.word(text, span)?),
                Fragment::Value(expression, format) => {
                    let value = self.expression(expression)?;
                    pieces.extend(pieces_of(&self.formatted(&value, *format, expression.span)?));
                }
            }
        }
        self.join(pieces, span)
    }

    /// What `print` would show of an answer, whose items stand apart if it is a tuple.
    pub(super) fn answer_text(&mut self, answer: &Value<'a>, span: Span) -> Checked<Vec<Piece>> {
        let text = self.for_each_kind(answer, span, &mut |this, answer| match answer {
            Value::Sequence(Brackets::Tuple, items) => {
                let mut pieces = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    pieces.push(this.word(if index > 0 { " " } else { "" }, span)?);
                    pieces.extend(pieces_of(&this.formatted(item, None, span)?));
                    this.spend(pieces.len() / MOST_PIECES, span)?;
                }
                this.join(pieces, span)
            }
            _ => this.formatted(answer, None, span),
        })?;
        Ok(pieces_of(&text))
    }

    pub(super) fn formatted(
        &mut self,
        value: &Value<'a>,
        format: Option<Format>,
        span: Span,
    ) -> Checked<Value<'a>> {
        self.for_each_kind(value, span, &mut |this, value| match (value, format) {
            (Value::Text(_), None) => Ok(value.clone()),
            (Value::Text(_), Some(Format { kind: Some(b'd'), .. }))
            | (Value::Text(_), Some(Format { align: Some(Align::AfterSign), .. }))
            | (Value::Number(_), Some(Format { kind: Some(b's'), .. })) => {
                Err(Mistake::wrong_type(span, format!("this format is not for {}", value.kind())))
            }
            (Value::Text(pieces), Some(format)) => this.padded(pieces, format.padding(false), span),
            (Value::Sequence(..), _) => {
                let message = format!("{} cannot be printed here", value.kind());
                Err(Mistake::new(span, message).hint(
                    "an answer is an integer, a string or a flat tuple of them; \
                     `tuple(...)` converts a list",
                ))
            }
            _ => this.formatted_number(value, format, span),
        })
    }

    /// Without a `format`, a truth value prints as its name.
    fn formatted_number(
        &mut self,
        value: &Value<'a>,
        format: Option<Format>,
        span: Span,
    ) -> Checked<Value<'a>> {
        let Number { node, is_bool } = self.number(value, span)?;
        let padding = format.map_or(Padding::NONE, |format| format.padding(true));
        let digits = match self.graph.value(node) {
            Some(known) => self.word(&padding.around(&known.to_string()), span)?,
            None => Piece::Number { value: node, shown: Node::TRUE, padding },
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

    fn padded(&mut self, pieces: &[Piece], padding: Padding, span: Span) -> Checked<Value<'a>> {
        let (index, choices) = self.one_word(pieces, span)?;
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
    fn one_word(&mut self, pieces: &[Piece], span: Span) -> Checked<(Node, Vec<usize>)> {
        let mut words = pieces.iter().map(|piece| match piece {
            Piece::Word { index, choices } => Ok((*index, choices.to_vec())),
            Piece::Number { .. } => Err(Mistake::new(
                span,
                "a string that holds a computed number can only be printed or joined",
            )),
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

    pub(super) fn same_text(&mut self, a: &[Piece], b: &[Piece], span: Span) -> Checked<Node> {
        let ((a, these), (b, those)) = (self.one_word(a, span)?, self.one_word(b, span)?);
        self.spend(these.len() + those.len(), span)?;
        Ok(self.graph.binary(Binary::Equal, a, b))
    }

    pub(super) fn has_text(&mut self, pieces: &[Piece]) -> Node {
        pieces.iter().fold(Node::FALSE, |any, piece| {
            let (Piece::Word { index: filled, .. } | Piece::Number { shown: filled, .. }) = *piece;
            let filled = self.graph.truth(filled);
            self.graph.or(any, filled)
        })
    }

    pub(super) fn characters(&mut self, pieces: &[Piece], span: Span) -> Checked<Vec<Value<'a>>> {
        let text = self
            .literal(pieces)
            .ok_or_else(|| Mistake::new(span, "only a constant string can be taken apart"))?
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
            Value::Text(pieces) => match **pieces {
                [] => Some(Words::EMPTY as i128),
                [Piece::Word { index, .. }] => self.graph.value(index),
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
        Some(Value::Text([Piece::Word { index, choices }].into()))
    }

    /// Pairs up like pieces, and hides each of the others in the cases that take the other side.
    pub(super) fn merge_text<'p>(
        &mut self,
        condition: Node,
        mut a: &'p [Piece],
        mut b: &'p [Piece],
        span: Span,
    ) -> Checked<Value<'a>> {
        let mut merged = Vec::new();
        while let Some(first) = a.first().or(b.first()) {
            let leading = match b.first() {
                Some(word @ Piece::Word { .. }) => word,
                _ => first,
            };
            let [this, that] = [&mut a, &mut b].map(|pieces| match pieces.split_first() {
                Some((first, rest)) if first.is_like(leading) => {
                    *pieces = rest;
                    first.clone()
                }
                _ => leading.hidden(),
            });
            merged.push(match (this, that) {
                (
                    Piece::Word { index: a, choices: these },
                    Piece::Word { index: b, choices: those },
                ) => {
                    self.spend((these.len() + those.len()) / 16, span)?;
                    let mut choices = [&*these, &*those].concat();
                    choices.sort();
                    choices.dedup();
                    Piece::Word {
                        index: self.graph.select(condition, a, b),
                        choices: choices.into(),
                    }
                }
                (
                    Piece::Number { value: a, shown: this, padding },
                    Piece::Number { value: b, shown: that, .. },
                ) => {
                    let value = self.graph.select(condition, a, b);
                    let shown = self.graph.select(condition, this, that);
                    Piece::Number { value, shown, padding }
                }
                (unlike, _) => unlike,
            });
        }
        self.join(merged, span)
    }
}

fn pieces_of(text: &Value) -> Vec<Piece> {
    match text {
        Value::Text(pieces) => pieces.to_vec(),
        // No case gets here.
        _ => Vec::new(),
    }
}
