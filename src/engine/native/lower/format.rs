//! Text made of values: f-strings, `%`, `.format` and `print`.

use super::call::Arguments;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::shape::Container;
use crate::engine::native::template::{Selector, TemplatePart, parse_braces, parse_percent};
use crate::engine::native::types::Type;
use crate::lang::CompileError;
use crate::lang::ast::{Conversion, Fragment};
use crate::padding::FormatSpec;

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
        if let [only] = &pieces[..] {
            return Ok(only.clone());
        }
        pieces.iter().try_for_each(|piece| {
            self.native("push_text", std::slice::from_ref(piece)).map(drop)
        })?;
        self.native("finish_text", &[])
    }

    fn formatted(
        &mut self,
        value: &TypedValue,
        conversion: Option<Conversion>,
        format: &TypedValue,
    ) -> Flow<TypedValue> {
        self.refuse_printed_set(value)?;
        let value = match conversion {
            Some(Conversion::Repr) => self.native("to_repr", std::slice::from_ref(value))?,
            Some(Conversion::Str) => self.native("to_str", std::slice::from_ref(value))?,
            None => value.clone(),
        };
        match (self.known_text(format), self.known_integer(&value)) {
            (Some(spec), _) if FormatSpec::parse(spec.as_bytes()).is_none() => self.refuse(
                self.error(format!("the format `{spec}` is not supported"))
                    .hint("formats look like `>8`, `02`, `.6f` or `b`"),
            ),
            (Some(spec), _) if spec.is_empty() && value.ty == Type::Str => Ok(value),
            (Some(spec), Some(known)) if spec.is_empty() && value.ty == Type::Int => {
                Ok(self.text(&known.to_string()))
            }
            _ => self.native("format_value", &[value, format.clone()]),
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

    pub(super) fn percent_format(
        &mut self,
        format: &TypedValue,
        operand: &TypedValue,
    ) -> Flow<TypedValue> {
        let parts = self.template(format, parse_percent)?;
        let count = parts.iter().filter(|part| matches!(part, TemplatePart::Field { .. })).count();
        let values = match operand.ty.container() {
            Some(Container::Tuple) => self.unpack(operand, count, None)?,
            _ if count == 1 => vec![operand.clone()],
            _ => return self.type_error(format!("this format takes a tuple of {count}")),
        };
        self.fill(parts, &values.into())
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
        self.fill(parts, &arguments)
    }

    fn fill(&mut self, parts: Vec<TemplatePart>, arguments: &Arguments<'a>) -> Flow<TypedValue> {
        let piece = |part| match part {
            TemplatePart::Literal(text) => Ok(self.text(&text)),
            TemplatePart::Field { selector, conversion, through, spec } => {
                let value = match &selector {
                    &Selector::Position(position) => arguments.positional.get(position),
                    Selector::Name(name) => arguments
                        .keywords
                        .iter()
                        .find(|(keyword, _)| keyword == name)
                        .map(|(_, value)| value),
                };
                let Some(mut value) = value.cloned() else {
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

    /// Prints each item of the tuple or list `values`.
    pub(super) fn print_all(&mut self, values: &TypedValue, separator: &TypedValue) -> Flow<()> {
        self.refuse_printed_set(values)?;
        if values.ty.is_array() {
            return self.native("print_items", &[values.clone(), separator.clone()]).map(drop);
        }
        values.parts().into_iter().try_for_each(|value| {
            let function = if value.ty == Type::Int { "print_integer" } else { "print_value" };
            self.native(function, &[value, separator.clone()]).map(drop)
        })
    }

    pub(super) fn refuse_printed_set(&mut self, value: &TypedValue) -> Flow<()> {
        let (mut has_set, mut opaque) = (false, None);
        self.types.for_each_reachable(&value.ty, &mut |ty| {
            has_set |= ty.container() == Some(Container::Set)
        });
        for part in value.parts().iter().chain([value]) {
            opaque = opaque.or(matches!(
                part.ty,
                Type::Generator(..) | Type::Function(..) | Type::Marker(_)
            )
            .then(|| part.ty.name()));
        }
        match opaque {
            Some(name) => self.refuse(
                self.error(format!("a {name} cannot be printed"))
                    .hint("call a function, and put `list(...)` around a generator"),
            ),
            None if has_set => self.refuse_order_of_set(),
            None => Ok(()),
        }
    }

    /// Refuses to print or join the items of `iterable`, if they come in the order of a set.
    pub(super) fn refuse_set_order(&mut self, iterable: &TypedValue) -> Flow<()> {
        fn has_order_of_set(ty: &Type) -> bool {
            match ty {
                Type::Generator(_, parts) => parts
                    .iter()
                    .any(|part| part.any(&mut |each| each.container() == Some(Container::Set))),
                _ => ty.container() == Some(Container::Set),
            }
        }
        if iterable.ty.variants().iter().any(has_order_of_set) {
            self.refuse_order_of_set()
        } else {
            Ok(())
        }
    }

    fn refuse_order_of_set<T>(&mut self) -> Flow<T> {
        self.refuse(
            self.error("a set cannot be printed or joined, since Python leaves its order open")
                .hint("put `sorted(...)` around it"),
        )
    }
}
