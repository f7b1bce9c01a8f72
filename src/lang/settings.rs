//! The names that mean something to casemill, and what they say about inputs and outputs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::ast::{Function, Module};
use super::limits::{MAX_FILE_LEN, MAX_SAMPLES};
use super::{CompileError, CompileResult, Span};
use crate::schema::{Envelope, Field, Framing, MAX_FIELDS, Schema, Sentinel};
use crate::wording::near_miss;

const NAMES: [&str; 8] =
    ["solve", "limits", "FRAMING", "SENTINEL", "MAX_CASES", "LAYOUT", "PREFIX", "SAMPLES"];

/// What a name is worth once the top level has run.
pub(crate) enum Constant<'a> {
    Integer(i128),
    Text(String),
    Sequence(Vec<Self>),
    Function(&'a Function),
    Other,
}

/// The names that a file defines, each with the place of an assignment to it.
pub(crate) type Globals<'a> = BTreeMap<&'a str, (Constant<'a>, Span)>;

pub(crate) struct Sample {
    pub input: String,
    pub output: String,
    pub span: Span,
}

pub(crate) struct Settings<'a> {
    pub title: Option<String>,
    pub solve: &'a Function,
    pub limits: Option<&'a Function>,
    pub schema: Schema,
    /// What stands around each `{case}` of `PREFIX`.
    pub prefix: Vec<String>,
    pub samples: Vec<Sample>,
}

impl<'a> Settings<'a> {
    pub fn read(module: &Module, globals: &Globals<'a>) -> CompileResult<Self> {
        refuse_near_misses(module, globals)?;
        let solve = function(globals, "solve")?.ok_or_else(|| {
            CompileError::new(Span::default(), "this file defines no function `solve`")
                .hint("write `def solve(a, b):`, with a parameter for each value of a case")
        })?;
        let names = parameter_names(solve);
        if !(1..=MAX_FIELDS).contains(&names.len()) {
            let message =
                format!("`solve` needs 1 to {MAX_FIELDS} parameters, one for each value of a case");
            return Err(CompileError::new(solve.name.span, message));
        }
        let limits = function(globals, "limits")?;
        if let Some(limits) = limits.filter(|limits| parameter_names(limits) != names) {
            return Err(CompileError::new(
                limits.name.span,
                "`limits` must have the same parameters as `solve`",
            )
            .hint(format!("write `def limits({}):`", names.join(", "))));
        }

        let envelope = envelope(globals)?;
        let lines =
            text(globals, "LAYOUT")?.map(|(text, span)| layout(text, &names, span)).transpose()?;
        let schema = Schema {
            fields: names.iter().map(|&name| Field { name: name.into(), wide: false }).collect(),
            lines: lines.unwrap_or_else(|| Schema::one_line(&names).lines),
            envelope,
        };
        let prefix = text(globals, "PREFIX")?.unwrap_or_default();
        let (prefix, samples) = (split_prefix(prefix.0, prefix.1)?, samples(globals)?);
        let title =
            module.docstring.as_deref().and_then(|docstring| docstring.trim().lines().next());
        let title = title.map(|title| title.trim().into());
        Ok(Self { title, solve, limits, schema, prefix, samples })
    }
}

fn parameter_names(function: &Function) -> Vec<&str> {
    function.parameters.iter().map(|parameter| &*parameter.text).collect()
}

/// A misspelt setting would otherwise be ignored in silence.
fn refuse_near_misses(module: &Module, globals: &Globals) -> CompileResult<()> {
    let missing: Vec<_> = NAMES.into_iter().filter(|name| !globals.contains_key(name)).collect();
    for (&name, &(_, span)) in globals {
        if !module.names_read.contains(name)
            && let Some(meant) = near_miss(name, missing.iter().copied())
        {
            return Err(CompileError::new(span, format!("`{name}` is never used"))
                .hint(format!("did you mean `{meant}`?")));
        }
    }
    Ok(())
}

fn function<'a>(globals: &Globals<'a>, name: &str) -> CompileResult<Option<&'a Function>> {
    match globals.get(name) {
        Some(&(Constant::Function(function), _)) => Ok(Some(function)),
        Some(&(_, span)) => {
            Err(CompileError::new(span, format!("`{name}` must be a function defined with `def`")))
        }
        None => Ok(None),
    }
}

fn text<'w>(globals: &'w Globals, name: &str) -> CompileResult<Option<(&'w str, Span)>> {
    match globals.get(name) {
        Some((Constant::Text(text), span)) => Ok(Some((text, *span))),
        Some(&(_, span)) => Err(CompileError::new(span, format!("{name} must be a string"))),
        None => Ok(None),
    }
}

fn envelope(globals: &Globals) -> CompileResult<Envelope> {
    let framing = text(globals, "FRAMING")?;
    let sentinel = match (framing, text(globals, "SENTINEL")?) {
        (Some(("sentinel", span)), None) => {
            return Err(CompileError::new(span, "this framing needs a SENTINEL")
                .hint(r#"give the closing line, as in `SENTINEL = "0 0"`"#));
        }
        (_, line) => line,
    };
    let is_closed = matches!(framing, Some(("sentinel", _)));
    let framing = framing.map(|(name, span)| framing_named(name, span)).transpose()?;
    if let Some((_, span)) = sentinel.filter(|_| !is_closed) {
        return Err(CompileError::new(span, "SENTINEL needs its framing")
            .hint(r#"add `FRAMING = "sentinel"`"#));
    }
    let sentinel = sentinel.map(|(line, span)| closing_line(line, span)).transpose()?;
    Ok(Envelope { framing, sentinel, max_cases: max_cases(globals)? })
}

fn framing_named(name: &str, span: Span) -> CompileResult<Framing> {
    let known = Framing::NAMES.into_iter().find(|&(known, _)| known == name);
    known.map(|(_, framing)| framing).ok_or_else(|| {
        CompileError::new(span, r#"FRAMING must be "count", "eof", "sentinel" or "single""#)
            .suggest(name, Framing::NAMES.map(|(name, _)| name))
    })
}

fn closing_line(line: &str, span: Span) -> CompileResult<Sentinel> {
    let line = line.trim();
    if line.is_empty()
        || line.contains(|character: char| character.is_control() && character != '\t')
    {
        return Err(CompileError::new(span, "SENTINEL must be one line that is not blank"));
    }
    Ok(Sentinel::new(line))
}

fn max_cases(globals: &Globals) -> CompileResult<Option<u64>> {
    match globals.get("MAX_CASES") {
        Some(&(Constant::Integer(most @ 1..), _)) => Ok(Some(most.try_into().unwrap_or(u64::MAX))),
        Some(&(_, span)) => Err(CompileError::new(span, "MAX_CASES must be a positive integer")),
        None => Ok(None),
    }
}

fn layout(text: &str, names: &[&str], span: Span) -> CompileResult<Vec<Range<usize>>> {
    if !text.split_whitespace().eq(names.iter().copied()) {
        let error =
            CompileError::new(span, "LAYOUT must name each parameter of `solve` once, in order")
                .hint(format!("they are `{}`", names.join(" ")));
        let stranger = text.split_whitespace().find(|word| !names.contains(word));
        return Err(match stranger {
            Some(stranger) => error.suggest(stranger, names.iter().copied()),
            None => error,
        });
    }
    let mut next = 0;
    let lines = text.trim().lines().map(|line| match line.split_whitespace().count() {
        0 => Err(CompileError::new(span, "LAYOUT cannot have a blank line inside a case")),
        count => {
            next += count;
            Ok(next - count..next)
        }
    });
    lines.collect()
}

/// Reads `text` as `str.format` does, with `case` as its only field.
fn split_prefix(mut text: &str, span: Span) -> CompileResult<Vec<String>> {
    let (mut literals, mut literal) = (Vec::new(), String::new());
    while let Some(brace) = text.find(['{', '}']) {
        literal += &text[..brace];
        let rest = &text[brace..];
        if let Some(after) = rest.strip_prefix("{case}") {
            literals.push(std::mem::take(&mut literal));
            text = after;
        } else if rest.starts_with("{{") || rest.starts_with("}}") {
            literal += &rest[..1];
            text = &rest[2..];
        } else {
            return Err(CompileError::new(span, "the only field that PREFIX can have is `{case}`")
                .hint("write `Case #{case}: `, and double a brace to print it"));
        }
    }
    literals.push(literal + text);
    Ok(literals)
}

fn samples<'w>(globals: &'w Globals) -> CompileResult<Vec<Sample>> {
    let Some(&(ref samples, span)) = globals.get("SAMPLES") else { return Ok(Vec::new()) };
    let malformed = || {
        CompileError::new(span, "SAMPLES must be a list of (input, output) strings")
            .hint(r#"write `SAMPLES = [("1\n2 3\n", "5\n")]`"#)
    };
    let Constant::Sequence(samples) = samples else { return Err(malformed()) };
    let pair = |sample: &'w Constant| match sample {
        Constant::Sequence(pair) => match &pair[..] {
            [Constant::Text(input), Constant::Text(output)] => Ok([&**input, &**output]),
            _ => Err(malformed()),
        },
        _ => Err(malformed()),
    };
    let pairs = samples.iter().map(pair).collect::<CompileResult<Vec<_>>>()?;
    let bytes: u64 = pairs.as_flattened().iter().map(|text| text.len() as u64).sum();
    if pairs.len() > MAX_SAMPLES || bytes > MAX_FILE_LEN as u64 {
        let limit = format!("{MAX_SAMPLES} samples and {} MiB", MAX_FILE_LEN >> 20);
        return Err(CompileError::new(
            span,
            format!("SAMPLES is larger than the limit of {limit}"),
        ));
    }
    let sample =
        |[input, output]: [&str; 2]| Sample { input: input.into(), output: output.into(), span };
    Ok(pairs.into_iter().map(sample).collect())
}
