//! The settings that came with format 2. An older file may use their names for its own ends, so a
//! name is a setting only if it has the right shape and neither `solve` nor `limits` uses it.

use std::collections::BTreeSet;

use super::ast::{Expression, Function, Module, Name, Parameter, ParameterKind, Statement};
use super::{CompileError, CompileResult, Constant, Globals, Span, parse_expression};

/// Each name with the shape that makes it a setting.
pub(super) const SHAPES: [(&str, &str); 7] = [
    ("MIN_CASES", "an integer that is not negative"),
    ("MAX_TOTAL", r#"a dict such as `{"n": 2 * 10**5}`"#),
    ("GROUPS", r#"a dict such as `{"small": "n <= 1000"}`"#),
    ("IGNORE_CASE", "`True` or `False`"),
    ("TOLERANCE", r#"a number such as `1e-6`, or `{"absolute": 1e-3}` or `{"relative": 1e-6}`"#),
    ("check", "a function of all the fields and then `out`"),
    ("generate", "a function of the first few fields"),
];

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
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the judge's tools obey them"))]
pub(crate) struct JudgingSettings<'a> {
    pub min_cases: u64,
    pub totals: Vec<(CaseExpression, i128)>,
    pub groups: Vec<(String, CaseExpression)>,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    pub check: Option<&'a Function>,
    pub generate: Option<&'a Function>,
}

impl<'a> JudgingSettings<'a> {
    /// `roots` are `solve` and `limits`, whose parameters are the `fields`.
    pub(super) fn read(
        module: &Module,
        globals: &Globals<'a>,
        roots: &[&Function],
        fields: &[&str],
        warnings: &mut Vec<CompileError>,
    ) -> CompileResult<Self> {
        let (mut settings, used) = (Self::default(), names_used_by(roots, globals));
        for (name, shape) in SHAPES {
            let Some(&(ref value, span)) = globals.get(name) else { continue };
            let why_not = if used.contains(name) {
                // Format 1 has no such values, so this one was probably meant as the setting.
                matches!(value, Constant::Float(_) | Constant::Dict(_))
                    .then(|| "`solve` or `limits` uses it".into())
            } else {
                let is_taken = settings.take(name, value, span, fields, module)?;
                let is_helper =
                    name.starts_with(char::is_lowercase) && module.names_read.contains(name);
                (!is_taken && !is_helper).then(|| format!("it would have to be {shape}"))
            };
            warnings.extend(why_not.map(|why: String| {
                *CompileError::new(span, format!("`{name}` is not a setting here: {why}"))
            }));
        }
        Ok(settings)
    }

    /// Returns whether `value` has the shape of the setting `name`.
    fn take(
        &mut self,
        name: &str,
        value: &Constant<'a>,
        span: Span,
        fields: &[&str],
        module: &Module,
    ) -> CompileResult<bool> {
        let expression =
            |text: &str, statement| case_expression(name, text, span, fields, statement);
        match (name, value) {
            ("MIN_CASES", &Constant::Integer(least @ 0..)) => {
                self.min_cases = least.try_into().unwrap_or(u64::MAX)
            }
            ("IGNORE_CASE", &Constant::Bool(ignores)) => self.ignore_case = ignores,
            ("TOLERANCE", _) if tolerance(value).is_some() => self.tolerance = tolerance(value),
            ("MAX_TOTAL", Constant::Dict(entries)) => {
                let totals = entries.iter().map(|entry| match entry {
                    [Constant::Text(text), Constant::Integer(most)] => Some((text, *most)),
                    [Constant::Text(text), Constant::Float(most)] => {
                        Some((text, most.floor() as i128))
                    }
                    _ => None,
                });
                let Some(totals) = totals.collect::<Option<Vec<_>>>() else { return Ok(false) };
                for (text, most) in totals {
                    self.totals.push((
                        expression(text, |amount| Statement::Return(amount.span, Some(amount)))?,
                        most,
                    ));
                }
            }
            ("GROUPS", Constant::Dict(entries)) => {
                let groups = entries.iter().map(|entry| match entry {
                    [Constant::Text(group), Constant::Text(text)] => Some((group, text)),
                    _ => None,
                });
                let Some(groups) = groups.collect::<Option<Vec<_>>>() else { return Ok(false) };
                for (group, text) in groups {
                    self.groups.push((
                        group.clone(),
                        expression(text, |test| Statement::Assert { test, message: None })?,
                    ));
                }
            }
            ("check", Constant::Function(check)) if is_checker(check, fields.len(), module) => {
                self.check = Some(check)
            }
            ("generate", Constant::Function(generate))
                if generate.parameters.len() < fields.len()
                    && fields.starts_with(&generate.parameter_names()) =>
            {
                self.generate = Some(generate);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn is_checker(check: &Function, fields: usize, module: &Module) -> bool {
    let reads = ["int", "ints", "word", "float", "peek"]
        .iter()
        .any(|&method| module.attributes.contains(method));
    matches!(check.parameters.get(fields..), Some([out]) if reads || out.name.text == "out")
}

/// The global names that `roots` read, directly or through helpers.
pub(super) fn names_used_by<'a>(
    roots: &[&'a Function],
    globals: &Globals<'a>,
) -> BTreeSet<&'a str> {
    let (mut used, mut pending) = (BTreeSet::new(), roots.to_vec());
    while let Some(function) = pending.pop() {
        for name in &function.scope.free {
            if used.insert(&**name)
                && let Some(&(Constant::Function(helper), _)) = globals.get(&**name)
            {
                pending.push(helper);
            }
        }
    }
    used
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

fn case_expression(
    setting: &str,
    text: &str,
    span: Span,
    fields: &[&str],
    statement: fn(Expression) -> Statement,
) -> CompileResult<CaseExpression> {
    let value = parse_expression(text, 0..text.len()).map_err(|error| {
        CompileError::new(
            span,
            format!("in {setting}, {}: {}", crate::wording::quote(text.as_bytes()), error.message),
        )
    })?;
    let parameter = |&name: &&str| Parameter {
        name: Name { text: name.into(), span: value.span },
        kind: ParameterKind::Plain,
        hint: None,
        default: None,
    };
    let parameters = fields.iter().map(parameter).collect();
    let function = super::syntax::function_of(parameters, vec![statement(value)]);
    Ok(CaseExpression { text: text.trim().into(), function, span })
}
