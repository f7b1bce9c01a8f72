//! The names that mean something to casemill, and what they say about inputs and outputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ast::{Function, Module, ParameterKind};
use super::judging::SHAPES;
use super::layout::read_layout;
use super::limits::{MAX_FILE_LEN, MAX_SAMPLES};
use super::usage::NameUsage;
use super::{CompileError, CompileResult, Constant, Globals, JudgingSettings, Setting, Span};
use crate::schema::{Envelope, Field, FieldKind, Framing, MAX_FIELDS, Schema, Sentinel};
use crate::wording::near_miss;

/// The settings of format 1, which a file cannot have for its own ends.
const NAMES: [&str; 8] =
    ["solve", "limits", "FRAMING", "SENTINEL", "MAX_CASES", "LAYOUT", "PREFIX", "SAMPLES"];

pub(crate) struct Sample {
    pub input: String,
    pub output: String,
    pub span: Span,
}

pub(crate) struct Settings {
    pub title: Option<String>,
    /// At least one of these two is there.
    pub solve: Option<Arc<Function>>,
    pub limits: Option<Arc<Function>>,
    /// Whether `solve` has a `print`, or a helper of it has.
    pub prints: bool,
    /// Whether only a whole run of `solve` comes to all of its `assert`s.
    pub has_later_asserts: bool,
    /// So many statements at the start of `solve` speak of the fields as they were read.
    pub preamble_len: usize,
    /// Where `LAYOUT` is, if it is there.
    pub layout_span: Span,
    /// What stands around each `{case}` of `PREFIX`.
    pub prefix: Vec<String>,
    pub samples: Vec<Sample>,
    pub judging: JudgingSettings,
    pub warnings: Vec<CompileError>,
}

impl Settings {
    /// The names that the settings depend on, and whose values `globals` lacks.
    pub fn unknown_names(globals: &Globals) -> Vec<String> {
        let layout = text(globals, "LAYOUT").ok().flatten().map_or("", |(layout, _)| layout);
        let in_layout = layout.split(|c: char| c != '_' && !c.is_alphanumeric());
        let wanted: BTreeSet<_> = in_layout.chain(all_names().map(|name| name as &str)).collect();
        let is_unknown =
            |name: &&str| globals.get(*name).is_some_and(|(value, _)| !value.is_known());
        wanted.into_iter().filter(is_unknown).map(Into::into).collect()
    }

    /// Also returns what they say an input looks like.
    pub fn read(
        text_of_file: &str,
        module: &Module,
        globals: &Globals,
    ) -> CompileResult<(Self, Schema)> {
        refuse_near_misses(module, globals)?;
        let (solve, limits) = (function(globals, "solve")?, function(globals, "limits")?);
        let roots: Vec<&Function> = solve.into_iter().chain(limits).map(Arc::as_ref).collect();
        let names = field_names(&roots)?;
        let envelope = envelope(globals)?;
        let layout = text(globals, "LAYOUT")?;
        let owner = if solve.is_some() { "solve" } else { "limits" };
        let mut schema = match layout {
            Some((layout, span)) => read_layout(layout, span, owner, &names, globals)?,
            None => Schema::one_line(&names),
        };
        let (prefix, span) = text(globals, "PREFIX")?.unwrap_or_default();
        let (prefix, samples) = (split_prefix(prefix, span)?, samples(globals)?);

        let usage = NameUsage::new(module);
        let mut judging = JudgingSettings::read(module, &usage, globals, &roots, &names);
        if let Some(most) = envelope.max_cases.filter(|&most| most < judging.min_cases) {
            let message = format!("`MIN_CASES` is above `MAX_CASES`, which is {most}");
            let error = CompileError::new(globals["MIN_CASES"].1, message);
            judging.misshapen.push((Setting::MinCases, *error));
        }
        schema.envelope = Envelope { min_cases: judging.min_cases, ..envelope };
        let mut warnings = unused_names(module, globals);
        warnings
            .extend(roots.iter().find_map(|root| disagreeing_hint(text_of_file, root, &schema)));
        warnings.extend(judging.misshapen.iter().map(|(_, complaint)| complaint.clone()));
        warnings.extend(judging.generators.iter().filter_map(|it| it.as_ref().err().cloned()));

        let has_later_asserts = solve.is_some_and(|solve| usage.has_later_asserts(solve));
        let preamble_len = match solve {
            Some(solve) if has_later_asserts => usage.start_without_changes(solve).len(),
            Some(solve) => solve.opening_asserts().len(),
            None => 0,
        };
        let title = module.docstring.as_deref().and_then(|text| text.trim().lines().next());
        let settings = Self {
            title: title.map(|title| title.trim().into()),
            solve: solve.cloned(),
            limits: limits.cloned(),
            prints: solve.is_some_and(|solve| usage.reached_from(&[solve]).contains("print")),
            has_later_asserts,
            preamble_len,
            layout_span: layout.unwrap_or_default().1,
            prefix,
            samples,
            judging,
            warnings,
        };
        Ok((settings, schema))
    }
}

fn all_names() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().chain(SHAPES.map(|(_, name, _)| name))
}

/// `roots` are `solve` and `limits`, as far as the file has them.
fn field_names<'a>(roots: &[&'a Function]) -> CompileResult<Vec<&'a str>> {
    let owner = roots.first().ok_or_else(|| {
        CompileError::new(Span::default(), "this file defines no function `solve`")
            .hint("write `def solve(a, b):`, with a parameter for each value of a case; to run a script as it is, use `casemill run`")
    })?;
    let names = owner.parameter_names();
    let are_plain = owner.parameters.iter().all(|parameter| parameter.kind == ParameterKind::Plain);
    if !(1..=MAX_FIELDS).contains(&names.len()) || !are_plain {
        let message = format!(
            "`{}` needs 1 to {MAX_FIELDS} parameters, one for each value of a case",
            owner.name.text
        );
        return Err(CompileError::new(owner.name.span, message));
    }
    match roots.get(1).filter(|limits| limits.parameter_names() != names) {
        Some(limits) => Err(CompileError::new(
            limits.name.span,
            "`limits` must have the same parameters as `solve`",
        )
        .hint(format!("write `def limits({}):`", names.join(", ")))),
        None => Ok(names),
    }
}

/// Types come from the layout alone, which a user of type hints may not expect.
fn disagreeing_hint(text: &str, function: &Function, schema: &Schema) -> Option<CompileError> {
    function.parameters.iter().zip(&schema.fields).find_map(|(parameter, field)| {
        let span = parameter.hint?;
        let hint = text[span.range()].replace([' ', '"', '\''], "").to_lowercase();
        let (depth, item) =
            (hint.matches("list").count(), hint.replace("list", "").replace(['[', ']'], ""));
        let (suffix, agrees) = match &*item {
            "int" => ("", field.kind == FieldKind::Integer),
            "float" => (":float", matches!(field.kind, FieldKind::Float(_))),
            "str" => (":str", field.is_text()),
            "" => ("", true),
            _ => return None,
        };
        let Field { name, .. } = field;
        let item = match depth {
            _ if agrees && (depth == field.depth() || item.is_empty() && depth < field.depth()) => {
                return None;
            }
            0 => format!("{name}{suffix}"),
            1 => format!("{name}[n]{suffix}"),
            _ => format!("({name}[m]{suffix}) * n"),
        };
        let message =
            format!("this hint is ignored, since types come from LAYOUT; there, write `{item}`");
        Some(*CompileError::new(span, message))
    })
}

/// A name in upper case that nothing reads may have been meant as a setting.
fn unused_names(module: &Module, globals: &Globals) -> Vec<CompileError> {
    let unused = globals.iter().filter(|(name, _)| {
        !module.names_read.contains(*name) && all_names().all(|known| known != *name)
    });
    let warning = |(name, &(ref value, span)): (&String, &(Constant, Span))| {
        let meant = near_miss(name, all_names().filter(|&known| !globals.contains_key(known)));
        let is_upper_case = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        let is_suspect = meant.is_some() || (is_upper_case && !matches!(value, Constant::Other));
        let guess = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
        is_suspect.then(|| {
            *CompileError::new(span, format!("`{name}` is no setting, and is never used{guess}"))
        })
    };
    unused.filter_map(warning).collect()
}

/// A misspelt setting would otherwise be ignored in silence.
fn refuse_near_misses(module: &Module, globals: &Globals) -> CompileResult<()> {
    let missing: Vec<_> = NAMES.into_iter().filter(|&name| !globals.contains_key(name)).collect();
    for (name, &(_, span)) in globals {
        if !module.names_read.contains(name)
            && all_names().all(|known| known != name)
            && let Some(meant) = near_miss(name, missing.iter().copied())
        {
            return Err(CompileError::new(span, format!("`{name}` is never used"))
                .hint(format!("did you mean `{meant}`?")));
        }
    }
    Ok(())
}

fn function<'g>(globals: &'g Globals, name: &str) -> CompileResult<Option<&'g Arc<Function>>> {
    match globals.get(name) {
        Some((Constant::Function(function), _)) => Ok(Some(function)),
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
    Ok(Envelope { framing, sentinel, min_cases: 0, max_cases: max_cases(globals)? })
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
