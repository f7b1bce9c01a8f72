//! The Python programs of a package: each is the problem file, its settings, and some of
//! `runtime/`.

use std::collections::BTreeSet;

use super::quoting::{python_block, quoted};
use crate::judge::validate::group_folders;
use crate::lang::{Settings, Tolerance};
use crate::problem::ProblemFile;
use crate::schema::{Field, FieldKind, Framing, Length, Schema};

const PROBLEM: &str = include_str!("runtime/problem.py");
const TOKENS: &str = include_str!("runtime/tokens.py");

/// The modules of a program, of which the last says what it is.
pub(super) type Modules = &'static [&'static str];

pub(super) const SUBMISSION: Modules = &[PROBLEM, include_str!("runtime/submission.py")];
pub(super) const INPUT_VALIDATOR: Modules = &[PROBLEM, include_str!("runtime/input_validator.py")];
pub(super) const ANSWER_VALIDATOR: Modules =
    &[PROBLEM, TOKENS, include_str!("runtime/answer_validator.py")];
pub(super) const OUTPUT_VALIDATOR: Modules =
    &[PROBLEM, TOKENS, include_str!("runtime/output_validator.py")];

pub(super) struct Programs {
    /// What stands in the place of `embedded.py`.
    embedded: String,
}

impl Programs {
    pub fn new(file: &ProblemFile) -> Self {
        let settings = settings_of(file);
        let settings: String =
            settings.iter().map(|(name, value)| format!("    \"{name}\": {value},\n")).collect();
        let source = python_block(&file.source.text);
        Self { embedded: format!("SOURCE = {source}\n\nSETTINGS = {{\n{settings}}}\n") }
    }

    /// One file, with the modules' imports gathered at its top.
    pub fn bundle(&self, modules: Modules) -> String {
        let (mut docstring, mut imports, mut code) = ("", BTreeSet::new(), String::new());
        for module in modules {
            let is_import = |line: &str| line.starts_with("import ") || line.starts_with("from ");
            let mut lines = module.lines().peekable();
            docstring = lines.next().unwrap_or_default();
            while let Some(line) = lines.next_if(|line| line.is_empty() || is_import(line)) {
                let is_needed = is_import(line) && !line.starts_with("from .");
                if is_needed {
                    imports.insert((line.starts_with("from"), line));
                }
            }
            code += "\n\n";
            lines.for_each(|line| code.extend([line, "\n"]));
        }
        let imports: String = imports.into_iter().flat_map(|(_, line)| [line, "\n"]).collect();
        format!("#!/usr/bin/env python3\n{docstring}\n\n{imports}\n{}{code}", self.embedded)
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

fn optional(value: Option<impl ToString>) -> String {
    value.map_or("None".into(), |value| value.to_string())
}

fn truth(holds: bool) -> String {
    if holds { "True" } else { "False" }.into()
}

fn settings_of(file: &ProblemFile) -> Vec<(&'static str, String)> {
    let (Settings { solve, limits, judging, .. }, envelope) =
        (&file.settings, &file.schema.envelope);
    let framing =
        Framing::NAMES.into_iter().find(|&(_, framing)| framing == envelope.framing_for(1));
    let sentinel = envelope.sentinel.as_ref().map(|sentinel| match &sentinel.numbers {
        Some(numbers) => numbers.iter().map(i128::to_string).collect::<Vec<_>>().join(" "),
        None => sentinel.line(),
    });
    // As in `validate`, a `solve` runs to its end if it is a formula or has later `assert`s.
    let is_formula = file.solving_formula().is_some();
    let runs_solve = is_formula || file.settings.has_later_asserts;
    let conditions = [("limits", limits.is_some()), ("solve", runs_solve)];
    let conditions = conditions.into_iter().filter(|&(_, runs)| runs).map(|(name, _)| quoted(name));
    let opening = solve.as_ref().filter(|solve| !is_formula && !solve.opening_asserts().is_empty());
    let line_of_solve = opening.map(|solve| file.source.position(solve.name.span).line);

    let totals =
        judging.totals.iter().map(|(amount, most)| format!("({}, {most})", quoted(&amount.text)));
    let (names, mut groups) = (file.groups(), Vec::new());
    for ((name, condition), folder) in judging.groups.iter().zip(group_folders(&names)) {
        let keys = [name].into_iter().chain((folder != *name).then_some(&folder));
        groups.extend(keys.map(|key| format!("{}: {}", quoted(key), quoted(&condition.text))));
    }
    if !groups.is_empty() {
        let others = group_folders(&names).pop().unwrap_or_default();
        groups.push(format!("{}: \"True\"", quoted(&others)));
    }
    let tolerance = judging.tolerance.map(|Tolerance { absolute, relative }| {
        format!("({:?}, {:?})", absolute.unwrap_or(0.0), relative.unwrap_or(0.0))
    });
    let is_recursive =
        file.natives.as_ref().is_some_and(|natives| natives.executables.is_recursive());
    vec![
        ("layout", layout(&file.schema)),
        ("framing", optional(framing.map(|(name, _)| quoted(name)))),
        ("sentinel", optional(sentinel.as_deref().map(quoted))),
        ("cases", format!("({}, {})", envelope.min_cases, optional(envelope.max_cases))),
        ("conditions", list(conditions)),
        ("line_of_solve", optional(line_of_solve)),
        ("totals", list(totals)),
        ("groups", format!("{{{}}}", groups.join(", "))),
        ("prefix", list(file.settings.prefix.iter().map(|literal| quoted(literal)))),
        ("ignore_case", truth(judging.ignore_case)),
        ("tolerance", optional(tolerance)),
        (
            "best",
            optional(judging.best.map(|best| quoted(if best.is_lt() { "min" } else { "max" }))),
        ),
        ("is_recursive", truth(is_recursive)),
    ]
}

/// For each section, its count if it is repeated, and its lines.
fn layout(schema: &Schema) -> String {
    let field = |Field { name, kind, length, wide, .. }: &Field| {
        let (kind, limit) = match *kind {
            FieldKind::Integer => ("int", Some(if *wide { 128 } else { 64 })),
            FieldKind::Float(decimals) => ("float", decimals),
            FieldKind::Word => ("word", None),
            FieldKind::Line => ("line", None),
        };
        let length = match length {
            Length::One => None,
            Length::List(len) => Some(quoted(&len.text)),
            Length::Rest => Some(quoted("")),
        };
        format!("({}, \"{kind}\", {}, {})", quoted(name), optional(length), optional(limit))
    };
    let sections = schema.sections.iter().map(|section| {
        let lines = schema.lines[section.lines.clone()].iter();
        let lines = list(lines.map(|line| list(schema.fields[line.clone()].iter().map(field))));
        let count = optional(section.repeats.as_ref().map(|count| quoted(&count.text)));
        format!("        ({count}, {lines}),\n")
    });
    format!("[\n{}    ]", sections.collect::<String>())
}
