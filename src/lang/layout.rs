//! `LAYOUT`: which fields stand on which lines, and what each holds.

use super::quantity::read_quantity;
use super::{CompileError, CompileResult, Globals, Span};
use crate::schema::{Field, FieldKind, Length, Schema, Section};

const EXAMPLES: &str = "an item is `n`, `a[n]`, `a[]`, `s:str`, `x:float` or `text:line`, \
                        and `(u v) * m` repeats lines";

/// `span` is the setting's, and `names` are the parameters of `owner`.
pub(super) fn read_layout(
    text: &str,
    span: Span,
    owner: &str,
    names: &[&str],
    globals: &Globals,
) -> CompileResult<Schema> {
    let schema = Schema {
        fields: Vec::new(),
        lines: Vec::new(),
        sections: Vec::new(),
        envelope: Default::default(),
    };
    let mut reader = LayoutReader { schema, span, globals };
    let mut rest = text.trim();
    while !rest.is_empty() {
        rest = reader.section(rest)?;
    }
    let found: Vec<_> = reader.schema.fields.iter().map(|field| &*field.name).collect();
    if found == names {
        return Ok(reader.schema);
    }
    let error = CompileError::new(
        span,
        format!("LAYOUT must name each parameter of `{owner}` once, in order"),
    )
    .hint(format!("they are `{}`", names.join(" ")));
    Err(match found.iter().find(|name| !names.contains(name)) {
        Some(stranger) => error.suggest(stranger, names.iter().copied()),
        None => error,
    })
}

struct LayoutReader<'a> {
    schema: Schema,
    span: Span,
    globals: &'a Globals,
}

impl LayoutReader<'_> {
    fn error(&self, message: impl std::fmt::Display) -> Box<CompileError> {
        CompileError::new(self.span, format!("in LAYOUT, {message}")).hint(EXAMPLES)
    }

    /// Reads the line or the group that `text` starts with, and returns what follows.
    fn section<'t>(&mut self, text: &'t str) -> CompileResult<&'t str> {
        let (first_line, first_field) = (self.schema.lines.len(), self.schema.fields.len());
        let Some(group) = text.trim_start_matches([' ', '\t']).strip_prefix('(') else {
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            self.line(line, None)?;
            self.schema.sections.push(Section { lines: first_line..first_line + 1, repeats: None });
            return Ok(rest);
        };
        let (lines, after) =
            split_at_closer(group, ')').ok_or_else(|| self.error("a `(` is never closed"))?;
        let (count, rest) = after.split_once('\n').unwrap_or((after, ""));
        let count = count
            .trim()
            .strip_prefix('*')
            .ok_or_else(|| self.error("a group needs `*` and a count after it"))?;
        let repeats = read_quantity(count, &self.schema.fields, first_field, self.globals)
            .map_err(|error| self.error(error))?;
        for line in lines.trim().split('\n') {
            self.line(line, Some(first_field))?;
        }
        self.schema
            .sections
            .push(Section { lines: first_line..self.schema.lines.len(), repeats: Some(repeats) });
        Ok(rest)
    }

    /// In a group, `group_start` is the group's first field.
    fn line(&mut self, text: &str, group_start: Option<usize>) -> CompileResult<()> {
        let (first, mut rest) = (self.schema.fields.len(), text.trim());
        if rest.is_empty() {
            return Err(CompileError::new(
                self.span,
                "LAYOUT cannot have a blank line inside a case",
            ));
        }
        while !rest.is_empty() {
            if let Some(last) =
                self.schema.fields[first..].last().filter(|last| last.takes_rest_of_line())
            {
                return Err(self.error(format!(
                    "`{}` takes the rest of its line, so nothing can follow it",
                    last.name
                )));
            }
            rest = self.field(rest, group_start)?.trim_start();
        }
        self.schema.lines.push(first..self.schema.fields.len());
        Ok(())
    }

    fn field<'t>(&mut self, text: &'t str, group_start: Option<usize>) -> CompileResult<&'t str> {
        let (name, mut rest) = split_word(text);
        if name.is_empty() {
            return Err(self.error(match text.starts_with('(') {
                true => "a group starts a line of its own, and groups do not nest".into(),
                false => {
                    format!("found {}, expected a name", crate::wording::quote(text.as_bytes()))
                }
            }));
        }
        if self.schema.fields.len() == crate::schema::MAX_FIELDS {
            return Err(self.error("there are too many fields"));
        }
        let mut field = Field { is_repeated: group_start.is_some(), ..Field::integer(name) };
        if let Some(bracketed) = rest.strip_prefix('[') {
            let length;
            (length, rest) = split_at_closer(bracketed, ']')
                .ok_or_else(|| self.error("a `[` is never closed"))?;
            field.length = self.length(length, group_start)?;
        }
        if let Some(typed) = rest.strip_prefix(':') {
            let kind;
            (kind, rest) = split_word(typed);
            field.kind = field_kind(kind)
                .ok_or_else(|| self.error(format!("`{name}:{kind}` is no type of a field")))?;
        }
        if field.kind == FieldKind::Line && field.is_list_on_its_line() {
            return Err(self.error(format!("a list of lines is written `({name}:line) * n`")));
        }
        self.schema.fields.push(field);
        Ok(rest)
    }

    fn length(&self, text: &str, group_start: Option<usize>) -> CompileResult<Length> {
        if text.trim().is_empty() {
            return Ok(Length::Rest);
        }
        let fields = &self.schema.fields;
        let quantity =
            read_quantity(text, fields, group_start.unwrap_or(fields.len()), self.globals);
        quantity.map(Length::List).map_err(|error| self.error(error))
    }
}

fn field_kind(name: &str) -> Option<FieldKind> {
    Some(match name {
        "int" => FieldKind::Integer,
        "str" => FieldKind::Word,
        "line" => FieldKind::Line,
        "float" => FieldKind::Float(None),
        _ => FieldKind::Float(Some(
            name.strip_prefix("float")?.parse().ok().filter(|&decimals| decimals < 20)?,
        )),
    })
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| c != '_' && !c.is_alphanumeric()).unwrap_or(text.len()))
}

/// What stands before and after the `closer` of a bracket that is already open.
fn split_at_closer(text: &str, closer: char) -> Option<(&str, &str)> {
    let mut depth = 0usize;
    for (at, character) in text.char_indices() {
        match character {
            _ if character == closer && depth == 0 => return Some((&text[..at], &text[at + 1..])),
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}
