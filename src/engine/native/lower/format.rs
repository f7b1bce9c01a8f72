//! Text made of values: f-strings, `%`, `.format` and `print`.

use super::intrinsic::Need;
use super::template::{Selector, TemplatePart, parse_braces, parse_percent};
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass, ObjectKind};
use crate::engine::native::runtime::natives;
use crate::lang::ast::{Brackets, Conversion, Expression, ExpressionKind, Fragment, Operator};
use crate::padding::FormatSpec;

/// So many pieces of a string are joined in one call.
const MAX_PIECES: usize = 32;

impl<'a> Lowerer<'a> {
    pub(super) fn string(&mut self, fragments: &'a [Fragment]) -> Flow<TypedValue> {
        let piece = |fragment: &'a Fragment| match fragment {
            Fragment::Literal(text) => Ok(self.text(text)),
            Fragment::Value { value, conversion, format } => {
                let (value, format) = (self.expression(value)?, self.string(format)?);
                self.formatted(&value, *conversion, &format)
            }
        };
        let pieces = fragments.iter().map(piece).collect::<Flow<_>>()?;
        self.concatenate(pieces)
    }

    fn concatenate(&mut self, mut pieces: Vec<TypedValue>) -> Flow<TypedValue> {
        pieces.retain(|piece| self.known_text(piece).is_none_or(|text| !text.is_empty()));
        if let Some(known) = pieces
            .iter()
            .map(|piece| self.known_text(piece))
            .collect::<Option<String>>()
            .filter(|text| text.len() <= 1 << 20)
        {
            return Ok(self.text(&known));
        }
        while pieces.len() > 1 || !pieces[0].ty.is_text() {
            let first: Vec<_> = pieces.drain(..pieces.len().min(MAX_PIECES)).collect();
            let joined = self
                .tuple(&first)
                .and_then(|first| self.native(&natives::concatenate, &[first]))?;
            pieces.insert(0, joined);
        }
        Ok(pieces.swap_remove(0))
    }

    /// Text, or an integer that has yet to be made text.
    fn formatted(
        &mut self,
        value: &TypedValue,
        conversion: Option<Conversion>,
        format: &TypedValue,
    ) -> Flow<TypedValue> {
        self.prepare_to_show(value)?;
        if self.needs_library(&value.ty, Need::Text) {
            let text = match conversion {
                Some(Conversion::Repr) => self.call_builtin("repr", vec![value.clone()])?,
                Some(Conversion::Str) => self.call_builtin("str", vec![value.clone()])?,
                None => {
                    return self.call_library(
                        "showing",
                        "formatted",
                        vec![value.clone(), format.clone()],
                    );
                }
            };
            return self.formatted(&text, None, format);
        }
        let spec = self.known_text(format);
        let value = match conversion {
            Some(Conversion::Repr) => {
                self.native(&natives::to_repr, std::slice::from_ref(value))?
            }
            Some(Conversion::Str) if spec.as_deref() != Some("") => {
                self.native(&natives::to_str, std::slice::from_ref(value))?
            }
            _ => value.clone(),
        };
        match (spec, self.body.routine.known_integer(value.value)) {
            (Some(spec), _) if FormatSpec::parse(spec.as_bytes()).is_none() => self.refuse(
                self.error(format!("the format `{spec}` is not supported"))
                    .hint("formats look like `>8`, `02`, `.6f` or `b`"),
            ),
            (Some(spec), Some(known)) if spec.is_empty() => Ok(self.text(&known.to_string())),
            (Some(spec), _) if spec.is_empty() && (value.ty.is_text() || value.ty == Type::Int) => {
                Ok(value)
            }
            _ => self.native(&natives::format_value, &[value, format.clone()]),
        }
    }

    /// CPython makes an f-string of `"%s %r" % (a, b)`, and so shows `a` before it evaluates `b`.
    pub(super) fn inline_percent_format(
        &mut self,
        format: &'a Expression,
        (operator, operand): &'a (Operator, Expression),
    ) -> Option<Flow<TypedValue>> {
        let (Operator::Modulo, ExpressionKind::Sequence(Brackets::Tuple, items)) =
            (operator, &operand.kind)
        else {
            return None;
        };
        let parts = parse_percent(format.as_literal()?)?;
        let fields: Vec<_> =
            parts.iter().filter(|part| matches!(part, TemplatePart::Field { .. })).collect();
        let is_plain = |(field, item): (&&TemplatePart, &Expression)| {
            matches!(field, TemplatePart::Field { conversion: Some(_), .. })
                && !matches!(item.kind, ExpressionKind::Starred(_))
        };
        if fields.len() != items.len() || !fields.iter().zip(items).all(is_plain) {
            return None;
        }
        let mut items = items.iter();
        Some(self.fill(parts, &mut |this, _| items.next().map(|item| this.expression(item))))
    }

    pub(super) fn percent_format(
        &mut self,
        format: &TypedValue,
        operand: &TypedValue,
    ) -> Flow<TypedValue> {
        let Some(parts) = self.known_text(format).and_then(|text| parse_percent(&text)) else {
            return self.call_library(
                "formats",
                "with_percents",
                vec![format.clone(), operand.clone()],
            );
        };
        let count = parts.iter().filter(|part| matches!(part, TemplatePart::Field { .. })).count();
        let operand = &self.as_plain_tuple(operand);
        let values = match operand.ty.kind() {
            Some(ObjectKind::Tuple) => {
                let len = self.length(operand)?;
                let fits = self.compare_with(Condition::Equal, len, count as i64);
                self.require(
                    fits,
                    ErrorClass::TypeError,
                    format!("this format takes a tuple of {count}"),
                )?;
                self.items_of_sequence(operand, count, None)?
            }
            _ if count == 1 => vec![operand.clone()],
            // Python lets a mapping pass, and takes a list for one.
            _ if count == 0 => return self.refuse(self.error("this format has no field")),
            _ => return self.type_error(format!("this format takes a tuple of {count}")),
        };
        let mut values = values.into_iter();
        self.fill(parts, &mut |_, _| values.next().map(Ok))
    }

    /// `values` is a tuple.
    pub(super) fn brace_format(
        &mut self,
        format: &TypedValue,
        values: &TypedValue,
        keywords: &TypedValue,
    ) -> Flow<TypedValue> {
        let Some(parts) = self.known_text(format).and_then(|text| parse_braces(&text)) else {
            return self.call_library(
                "formats",
                "with_braces",
                vec![format.clone(), values.clone(), keywords.clone()],
            );
        };
        self.fill(parts, &mut |this, selector| match selector {
            &Selector::Position(position) => {
                let index = this.integer(position as i64).value;
                Some(this.item_at(values, index))
            }
            Selector::Name(name) => this.keyword(keywords, name).map(Ok),
        })
    }

    fn fill(
        &mut self,
        parts: Vec<TemplatePart>,
        value_for: &mut dyn FnMut(&mut Self, &Selector) -> Option<Flow<TypedValue>>,
    ) -> Flow<TypedValue> {
        let piece = |part| match part {
            TemplatePart::Literal(text) => Ok(self.text(&text)),
            TemplatePart::Field { selector, conversion, through, spec } => {
                let Some(mut value) = value_for(self, &selector).transpose()? else {
                    return self.type_error("the format has a field that no argument fills");
                };
                if let Some(function) = through {
                    value = self.call_library("text", function, vec![value])?;
                }
                let spec = self.text(&spec);
                self.formatted(&value, conversion, &spec)
            }
        };
        let pieces = parts.into_iter().map(piece).collect::<Flow<_>>()?;
        self.concatenate(pieces)
    }

    /// Refuses a `value` that has no text, and has each set within it keep its order.
    pub(super) fn prepare_to_show(&mut self, value: &TypedValue) -> Flow<()> {
        for ty in self.types.reachable(&value.ty) {
            if let Type::Object(ObjectKind::Set, aliases) = ty {
                self.types.watch(aliases);
            }
        }
        let items = if let Type::Tuple(items) = &value.ty { &items[..] } else { &[] };
        let is_opaque = |ty: &&Type| {
            matches!(ty, Type::Generator(..) | Type::Function(..))
                && self.library_name(ty).is_none()
        };
        let Some(opaque) = items.iter().chain([&value.ty]).find(is_opaque) else { return Ok(()) };
        let error = self.error(format!("a {} cannot be printed", opaque.class_name()));
        self.refuse(error.hint("call a function, and put `list(...)` around a generator"))
    }
}
