//! The settings that only the judge's tools obey. A file may have their names for its own ends.

use std::cmp::Ordering;
use std::sync::Arc;

use super::ast::{Expression, Function, Module, Name, Parameter, Statement};
use super::usage::NameUsage;
use super::{CompileError, Constant, Globals, Span, parse_expression};
use crate::wording::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    MinCases,
    MaxTotal,
    Groups,
    IgnoreCase,
    Tolerance,
    Check,
    Best,
    Generate,
}

impl Setting {
    /// Those that say how many cases a test may have.
    pub const OF_COUNTS: [Self; 2] = [Self::MinCases, Self::MaxTotal];
    /// Those that say whether an output is right.
    pub const OF_ANSWERS: [Self; 4] = [Self::IgnoreCase, Self::Tolerance, Self::Check, Self::Best];
}

/// Each setting with its name and its shape.
pub(super) const SHAPES: [(Setting, &str, &str); 8] = [
    (Setting::MinCases, "MIN_CASES", "an integer that is not negative"),
    (Setting::MaxTotal, "MAX_TOTAL", r#"a dict such as `{"n": 2 * 10**5}`"#),
    (Setting::Groups, "GROUPS", r#"a dict such as `{"small": "n <= 1000"}`"#),
    (Setting::IgnoreCase, "IGNORE_CASE", "`True` or `False`"),
    (
        Setting::Tolerance,
        "TOLERANCE",
        r#"a number such as `1e-6`, or `{"absolute": 1e-3}` or `{"relative": 1e-6}`"#,
    ),
    (Setting::Check, "check", "a function of all the fields and then `out`"),
    (Setting::Best, "BEST", r#"`"min"` or `"max"`, in a file with a `check`"#),
    (Setting::Generate, "generate", SHAPE_OF_GENERATE),
];
const SHAPE_OF_GENERATE: &str = "a function of the first few fields, and not of all";
/// How the names of further generators start.
const GENERATOR: &str = "generate_";

/// How far a number may be from the judge's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

/// An expression of the fields that a setting holds as a string.
pub(crate) struct CaseExpression {
    pub text: String,
    /// It returns an amount, and asserts a condition. Its spans are within `text`.
    pub function: Function,
    /// The setting's.
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct JudgingSettings {
    pub min_cases: u64,
    pub totals: Vec<(CaseExpression, i128)>,
    pub groups: Vec<(String, CaseExpression)>,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    pub check: Option<Arc<Function>>,
    /// How a better cost compares with a worse, if `check` returns one.
    pub best: Option<Ordering>,
    pub generate: Option<Arc<Function>>,
    /// Each `generate_NAME` with its NAME, or else what is wrong with it.
    pub generators: Vec<Result<(String, Arc<Function>), CompileError>>,
    /// Those that have the wrong shape and no other use, each with what is wrong.
    pub misshapen: Vec<(Setting, CompileError)>,
}

/// A name of the top level that may be a setting.
struct Candidate<'c> {
    setting: Setting,
    value: &'c Constant,
    span: Span,
    fields: &'c [&'c str],
    /// Whether the file reads it.
    is_used: bool,
}

/// How a value falls short of a setting's shape.
enum ShapeError {
    WrongType,
    /// With a sentence that says which string it is, and why.
    NoExpression(String),
}

impl JudgingSettings {
    /// `roots` are `solve` and `limits`, whose parameters are the `fields`.
    pub(super) fn read<'m>(
        module: &Module,
        usage: &NameUsage<'m>,
        globals: &Globals,
        roots: &[&'m Function],
        fields: &[&str],
    ) -> Self {
        let (mut settings, helpers) = (Self::default(), usage.reached_from(roots));
        for (setting, name, shape) in SHAPES {
            let Some(&(ref value, span)) = globals.get(name) else { continue };
            if matches!(value, Constant::Function(_)) && helpers.contains(name) {
                continue;
            }
            let candidate =
                Candidate { setting, value, span, fields, is_used: usage.is_used(name) };
            let complaint = match settings.take(&candidate, module) {
                Ok(()) => continue,
                Err(_) if candidate.is_used => continue,
                Err(ShapeError::WrongType) => format!("`{name}` has to be {shape}"),
                Err(ShapeError::NoExpression(why)) => format!("in {name}, {why}"),
            };
            let error = CompileError::new(span, complaint)
                .hint("if it is not meant as the setting, give it another name");
            settings.misshapen.push((setting, *error));
        }
        for (name, &(ref value, span)) in globals.iter().filter(|(name, _)| !usage.is_used(name)) {
            let (Some(label), Constant::Function(function)) = (name.strip_prefix(GENERATOR), value)
            else {
                continue;
            };
            settings.generators.push(match is_generator(function, fields) {
                true => Ok((label.into(), function.clone())),
                false => Err(*CompileError::new(
                    span,
                    format!(
                        "`{name}` is not used, since a generator has to be {SHAPE_OF_GENERATE}"
                    ),
                )),
            });
        }
        settings
    }

    /// The name of each `generate_NAME`, and the function.
    pub fn named_generators(&self) -> impl Iterator<Item = &(String, Arc<Function>)> {
        self.generators.iter().flatten()
    }

    /// The named generator at `index`, or without one any plain `generate`.
    pub fn generator(&self, index: Option<usize>) -> Option<&Arc<Function>> {
        index.map_or(self.generate.as_ref(), |index| {
            self.named_generators().nth(index).map(|(_, it)| it)
        })
    }

    fn take(&mut self, candidate: &Candidate, module: &Module) -> Result<(), ShapeError> {
        let &Candidate { setting, value, fields, .. } = candidate;
        match (setting, value) {
            (Setting::MinCases, &Constant::Integer(least @ 0..)) => {
                self.min_cases = least.try_into().unwrap_or(u64::MAX);
            }
            (Setting::MaxTotal, Constant::Dict(entries)) => {
                let totals = entries.iter().map(|entry| candidate.total(entry));
                self.totals = totals.collect::<Result<_, _>>()?;
            }
            (Setting::Groups, Constant::Dict(entries)) => {
                let groups = entries.iter().map(|entry| candidate.group(entry));
                self.groups = groups.collect::<Result<_, _>>()?;
            }
            (Setting::IgnoreCase, &Constant::Bool(ignores)) => self.ignore_case = ignores,
            (Setting::Tolerance, _) => {
                self.tolerance = Some(tolerance(value).ok_or(ShapeError::WrongType)?);
            }
            (Setting::Check, Constant::Function(check))
                if is_checker(check, fields.len(), module) =>
            {
                self.check = Some(check.clone());
            }
            (Setting::Best, Constant::Text(end))
                if self.check.is_some() && ["min", "max"].contains(&&**end) =>
            {
                self.best = Some(if end == "min" { Ordering::Less } else { Ordering::Greater });
            }
            (Setting::Generate, Constant::Function(generate)) if is_generator(generate, fields) => {
                self.generate = Some(generate.clone());
            }
            _ => return Err(ShapeError::WrongType),
        }
        Ok(())
    }
}

impl Candidate<'_> {
    fn total(&self, entry: &[Constant; 2]) -> Result<(CaseExpression, i128), ShapeError> {
        let (text, most) = match entry {
            [Constant::Text(text), Constant::Integer(most)] => (text, *most),
            [Constant::Text(text), Constant::Float(most)] => (text, most.floor() as i128),
            _ => return Err(ShapeError::WrongType),
        };
        Ok((self.expression(text, |amount| Statement::Return(amount.span, Some(amount)))?, most))
    }

    fn group(&self, entry: &[Constant; 2]) -> Result<(String, CaseExpression), ShapeError> {
        let [Constant::Text(name), Constant::Text(text)] = entry else {
            return Err(ShapeError::WrongType);
        };
        Ok((name.clone(), self.expression(text, |test| Statement::Assert { test, message: None })?))
    }

    fn expression(
        &self,
        text: &str,
        statement: fn(Expression) -> Statement,
    ) -> Result<CaseExpression, ShapeError> {
        let misfit =
            |why: &str| ShapeError::NoExpression(format!("{}: {why}", quote(text.as_bytes())));
        let value =
            parse_expression(text, 0..text.len()).map_err(|error| misfit(&error.message))?;
        let parameter =
            |&name: &&str| Parameter::plain(Name { text: name.into(), span: value.span });
        let parameters = self.fields.iter().map(parameter).collect();
        let function = super::syntax::function_of(parameters, vec![statement(value)]);
        // In a table of the file's own, a word such as "vowel" parses too.
        let read = super::syntax::Uses::of(&function.body).read;
        if self.is_used && !read.is_empty() && !self.fields.iter().any(|&it| read.contains(it)) {
            return Err(misfit("it reads no field"));
        }
        Ok(CaseExpression { text: text.trim().into(), function, span: self.span })
    }
}

fn is_generator(function: &Function, fields: &[&str]) -> bool {
    function.parameters.len() < fields.len() && fields.starts_with(&function.parameter_names())
}

fn is_checker(check: &Function, fields: usize, module: &Module) -> bool {
    let reads = ["int", "ints", "word", "float", "peek", "line"]
        .iter()
        .any(|&method| module.attributes.contains(method));
    matches!(check.parameters.get(fields..), Some([out]) if reads || out.name.text == "out")
}

fn tolerance(value: &Constant) -> Option<Tolerance> {
    let amount =
        |value: &Constant| value.number().filter(|amount| (0.0..f64::INFINITY).contains(amount));
    let Constant::Dict(entries) = value else {
        return amount(value).map(|both| Tolerance { absolute: Some(both), relative: Some(both) });
    };
    let mut tolerance = Tolerance::default();
    for [kind, value] in entries {
        match kind {
            Constant::Text(kind) if kind == "absolute" => tolerance.absolute = Some(amount(value)?),
            Constant::Text(kind) if kind == "relative" => tolerance.relative = Some(amount(value)?),
            _ => return None,
        }
    }
    (!entries.is_empty()).then_some(tolerance)
}
