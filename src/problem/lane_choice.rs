//! How much of a problem file goes in lanes.

use std::sync::Arc;

use crate::engine::lanes::{Formula, FormulaParts, Lowering};
use crate::lang::{CompileError, CompileResult, Settings, Source};
use crate::schema::Schema;

pub(super) struct LaneChoice {
    pub formula: Option<Formula>,
    /// With 128 bits for the fields that need them, which lanes work out for either engine.
    pub schema: Schema,
    /// What keeps `solve` out of lanes.
    pub obstacle: Option<Box<CompileError>>,
}

impl LaneChoice {
    /// Puts as much in lanes as will go. `top_level` has run the module's own statements.
    pub fn make<'a>(
        source: &Arc<Source>,
        top_level: &Lowering<'a>,
        settings: &'a Settings,
        mut schema: Schema,
        plans_now: bool,
    ) -> CompileResult<Self> {
        if let (None, Some(limits)) = (&settings.solve, &settings.limits) {
            top_level.clone().widen_fields(limits, &mut schema);
        }
        let mut obstacle = obstacle_in_layout(settings, &schema);
        let attempts = if obstacle.is_none() { attempts(settings) } else { &[] };
        for &parts in attempts {
            let compiled =
                Formula::compile(source.clone(), top_level.clone(), settings, &schema, parts);
            let planned = compiled.and_then(|formula| match plans_now {
                true => formula.plan().map(|()| formula),
                false => Ok(formula),
            });
            match planned {
                Ok(formula) => {
                    let obstacle = if parts.has_solve { None } else { obstacle };
                    return Ok(Self {
                        schema: formula.schema.clone(),
                        formula: Some(formula),
                        obstacle,
                    });
                }
                Err(mistake) if mistake.is_final => return Err(mistake),
                Err(refusal) if parts.has_solve => obstacle = Some(refusal),
                Err(_) => {}
            }
        }
        if let Some(solve) = &settings.solve {
            top_level.clone().widen_fields(solve, &mut schema);
        }
        Ok(Self { formula: None, schema, obstacle })
    }
}

fn obstacle_in_layout(settings: &Settings, schema: &Schema) -> Option<Box<CompileError>> {
    let field = schema.fields.iter().find(|field| !field.is_lone_integer())?;
    Some(CompileError::new(settings.layout_span, format!("`{}` is not one integer", field.name)))
}

/// The parts to try in lanes, the largest set first. A missing `limits` counts as in lanes.
fn attempts(settings: &Settings) -> &'static [FormulaParts] {
    const BOTH: FormulaParts = FormulaParts { has_solve: true, has_limits: true };
    const SOLVE: FormulaParts = FormulaParts { has_solve: true, has_limits: false };
    const LIMITS: FormulaParts = FormulaParts { has_solve: false, has_limits: true };
    match (&settings.solve, &settings.limits) {
        (Some(_), Some(_)) => &[BOTH, SOLVE, LIMITS],
        (Some(_), None) => &[BOTH, LIMITS],
        (None, _) => &[LIMITS],
    }
}
