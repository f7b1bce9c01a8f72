//! The names that mean something to casemill, and what they say about inputs and outputs.

use std::ops::Range;

use super::error::{CompileError, CompileResult, Span, near_miss};
use super::limits::{MAX_FILE_LEN, MAX_SAMPLES};
use super::lower::{Constant, Lowering};
use super::syntax::ast::{Function, Module};
use crate::emit::Part;
use crate::parse::{Field, Framing, MAX_FIELDS, Schema, Sentinel};

const NAMES: [&str; 8] =
    ["solve", "limits", "FRAMING", "SENTINEL", "MAX_CASES", "LAYOUT", "PREFIX", "SAMPLES"];
const FRAMINGS: [(&str, Framing); 4] = [
    ("count", Framing::Count),
    ("eof", Framing::Eof),
    ("sentinel", Framing::Sentinel),
    ("single", Framing::Single),
];

pub(crate) struct Sample {
    pub input: String,
    pub output: String,
    pub span: Span,
}

pub(super) struct Settings<'a> {
    pub solve: &'a Function,
    pub limits: Option<&'a Function>,
    pub schema: Schema,
    pub prefix: Vec<Part>,
    pub samples: Vec<Sample>,
}

impl<'a> Settings<'a> {
    pub fn read(module: &Module, globals: &Lowering<'a>) -> CompileResult<Self> {
        refuse_near_misses(module, globals)?;
        let solve = globals.global_function("solve")?.ok_or_else(|| {
            CompileError::new(Span::default(), "this file defines no function `solve`")
                .hint("write `def solve(a, b):`, with a parameter for each value of a case")
        })?;
        let names = parameter_names(solve);
        if !(1..=MAX_FIELDS).contains(&names.len()) {
            let message =
                format!("`solve` needs 1 to {MAX_FIELDS} parameters, one for each value of a case");
            return Err(CompileError::new(solve.name.span, message));
        }
        let limits = globals.global_function("limits")?;
        if let Some(limits) = limits.filter(|limits| parameter_names(limits) != names) {
            return Err(CompileError::new(
                limits.name.span,
                "`limits` must have the same parameters as `solve`",
            )
            .hint(format!("write `def limits({}):`", names.join(", "))));
        }

        let (framing, sentinel) = framing(globals)?;
        let lines =
            text(globals, "LAYOUT")?.map(|(text, span)| layout(text, &names, span)).transpose()?;
        let schema = Schema {
            fields: names.iter().map(|&name| Field { name: name.into(), wide: false }).collect(),
            lines: lines.unwrap_or_else(|| Schema::one_line(&names).lines),
            framing,
            sentinel,
            max_cases: max_cases(globals)?,
        };
        let prefix =
            text(globals, "PREFIX")?.map_or(Ok(Vec::new()), |(text, span)| prefix(text, span))?;
        Ok(Self { solve, limits, schema, prefix, samples: samples(globals)? })
    }
}

fn parameter_names(function: &Function) -> Vec<&str> {
    function.parameters.iter().map(|parameter| &*parameter.text).collect()
}

/// A misspelt setting would otherwise be ignored in silence.
fn refuse_near_misses(module: &Module, globals: &Lowering) -> CompileResult<()> {
    let missing: Vec<_> = NAMES
        .into_iter()
        .filter(|&name| globals.globals().all(|(defined, _)| defined != name))
        .collect();
    for (name, span) in globals.globals() {
        if !module.names_read.contains(name)
            && let Some(meant) = near_miss(name, missing.iter().copied())
        {
            return Err(CompileError::new(span, format!("`{name}` is never used"))
                .hint(format!("did you mean `{meant}`?")));
        }
    }
    Ok(())
}

fn text<'w>(globals: &'w Lowering, name: &str) -> CompileResult<Option<(&'w str, Span)>> {
    match globals.global_constant(name) {
        Some((Constant::Text(text), span)) => Ok(Some((text, span))),
        Some((_, span)) => Err(CompileError::new(span, format!("{name} must be a string"))),
        None => Ok(None),
    }
}

fn framing(globals: &Lowering) -> CompileResult<(Option<Framing>, Option<Sentinel>)> {
    let mut framing = None;
    if let Some((name, span)) = text(globals, "FRAMING")? {
        let known = FRAMINGS.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            CompileError::new(span, r#"FRAMING must be "count", "eof", "sentinel" or "single""#)
                .suggest(name, FRAMINGS.map(|(name, _)| name))
        })?;
        framing = Some((known.1, span));
    }
    match (framing, text(globals, "SENTINEL")?) {
        (Some((Framing::Sentinel, _)), Some((line, span))) => {
            Ok((Some(Framing::Sentinel), Some(sentinel(line, span)?)))
        }
        (Some((Framing::Sentinel, span)), None) => {
            Err(CompileError::new(span, "this framing needs a SENTINEL")
                .hint(r#"give the closing line, as in `SENTINEL = "0 0"`"#))
        }
        (_, Some((_, span))) => Err(CompileError::new(span, "SENTINEL needs its framing")
            .hint(r#"add `FRAMING = "sentinel"`"#)),
        (framing, None) => Ok((framing.map(|(framing, _)| framing), None)),
    }
}

fn sentinel(line: &str, span: Span) -> CompileResult<Sentinel> {
    let line = line.trim();
    if line.is_empty()
        || line.contains(|character: char| character.is_control() && character != '\t')
    {
        return Err(CompileError::new(span, "SENTINEL must be one line that is not blank"));
    }
    Ok(Sentinel::new(line))
}

fn max_cases(globals: &Lowering) -> CompileResult<Option<u64>> {
    match globals.global_constant("MAX_CASES") {
        Some((Constant::Integer(most @ 1..), _)) => Ok(Some(most.try_into().unwrap_or(u64::MAX))),
        Some((_, span)) => Err(CompileError::new(span, "MAX_CASES must be a positive integer")),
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
fn prefix(mut text: &str, span: Span) -> CompileResult<Vec<Part>> {
    let mut parts = Vec::new();
    while let Some(brace) = text.find(['{', '}']) {
        let (literal, rest) = text.split_at(brace);
        let (part, len) = match rest.as_bytes() {
            [b'{', b'{', ..] | [b'}', b'}', ..] => (Part::Literal(rest[..1].into()), 2),
            _ if rest.starts_with("{case}") => (Part::CaseNumber, "{case}".len()),
            _ => {
                return Err(CompileError::new(
                    span,
                    "the only field that PREFIX can have is `{case}`",
                )
                .hint("write `Case #{case}: `, and double a brace to print it"));
            }
        };
        parts.extend([Part::Literal(literal.into()), part]);
        text = &rest[len..];
    }
    parts.push(Part::Literal(text.into()));
    Ok(parts)
}

fn samples(globals: &Lowering) -> CompileResult<Vec<Sample>> {
    let Some((samples, span)) = globals.global_constant("SAMPLES") else { return Ok(Vec::new()) };
    let malformed = || {
        CompileError::new(span, "SAMPLES must be a list of (input, output) strings")
            .hint(r#"write `SAMPLES = [("1\n2 3\n", "5\n")]`"#)
    };
    let Constant::Sequence(samples) = samples else { return Err(malformed()) };
    let pair = |sample| match sample {
        Constant::Sequence(pair) => match pair[..] {
            [Constant::Text(input), Constant::Text(output)] => Ok([input, output]),
            _ => Err(malformed()),
        },
        _ => Err(malformed()),
    };
    let pairs = samples.into_iter().map(pair).collect::<CompileResult<Vec<_>>>()?;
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
