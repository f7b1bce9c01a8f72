//! Text made of values: f-strings, `%`, `.format` and `print`.

use super::call::Arguments;
use super::template::{Selector, TemplatePart, parse_braces, parse_percent};
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::ObjectKind;
use crate::engine::native::runtime::natives;
use crate::lang::CompileError;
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

    fn template(
        &mut self,
        format: &TypedValue,
        parse: fn(&str) -> Result<Vec<TemplatePart>, String>,
    ) -> Flow<Vec<TemplatePart>> {
        match self.known_text(format).map(|text| parse(&text)) {
            Some(Ok(parts)) => Ok(parts),
            Some(Err(why)) => self.refuse(
                self.error(format!("this format is not supported: {why}"))
                    .hint("write an f-string"),
            ),
            None => self.refuse(
                CompileError::wrong_type(self.at.span, "the format must be a constant string")
                    .hint("write an f-string"),
            ),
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
        let parts = parse_percent(format.as_literal()?).ok()?;
        let fields: Vec<_> =
            parts.iter().filter(|part| matches!(part, TemplatePart::Field { .. })).collect();
        let is_plain = |(field, item): (&&TemplatePart, &Expression)| {
            matches!(field, TemplatePart::Field { conversion: Some(_), .. })
                && !matches!(item.kind, ExpressionKind::Starred(_))
        };
        (fields.len() == items.len() && fields.iter().zip(items).all(is_plain)).then_some(())?;
        let mut items = items.iter();
        Some(self.fill(parts, &mut |this, _| items.next().map(|item| this.expression(item))))
    }

    pub(super) fn percent_format(
        &mut self,
        format: &TypedValue,
        operand: &TypedValue,
    ) -> Flow<TypedValue> {
        let parts = self.template(format, parse_percent)?;
        let count = parts.iter().filter(|part| matches!(part, TemplatePart::Field { .. })).count();
        let values = match operand.ty.kind() {
            Some(ObjectKind::Tuple) => self.unpack(operand, count, None)?,
            _ if count == 1 => vec![operand.clone()],
            _ => return self.type_error(format!("this format takes a tuple of {count}")),
        };
        let mut values = values.into_iter();
        self.fill(parts, &mut |_, _| values.next().map(Ok))
    }

    pub(super) fn brace_format(
        &mut self,
        format: &TypedValue,
        arguments: &Arguments<'a>,
    ) -> Flow<TypedValue> {
        let (parts, mut arguments) = (self.template(format, parse_braces)?, arguments.clone());
        if let Some(rest) = arguments.rest.take() {
            let used = parts.iter().filter_map(|part| match part {
                TemplatePart::Field { selector: Selector::Position(position), .. } => {
                    Some(position + 1)
                }
                _ => None,
            });
            let missing = used.max().unwrap_or(0).saturating_sub(arguments.positional.len());
            arguments.positional.extend(self.unpack(&rest, missing + 1, Some(missing))?);
        }
        self.fill(parts, &mut |_, selector| {
            let named = |name: &str| {
                arguments
                    .keywords
                    .iter()
                    .find(|(keyword, _)| *keyword == name)
                    .map(|(_, value)| value)
            };
            match selector {
                &Selector::Position(position) => arguments.positional.get(position),
                Selector::Name(name) => named(name),
            }
            .cloned()
            .map(Ok)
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
        let is_opaque =
            |ty: &&Type| matches!(ty, Type::Generator(..) | Type::Function(..) | Type::Marker(_));
        let Some(opaque) = items.iter().chain([&value.ty]).find(is_opaque) else { return Ok(()) };
        let error = self.error(format!("a {} cannot be printed", opaque.name()));
        self.refuse(error.hint("call a function, and put `list(...)` around a generator"))
    }
}
