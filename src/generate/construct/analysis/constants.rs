//! The names of the top level, and expressions that read nothing else.

use std::collections::HashMap;

use super::symbol::Symbol;
use super::{Analyser, FixedPoint};
use crate::engine::native::{Executables, Request};
use crate::lang::Constant;
use crate::lang::ast::{Expression, Function, Statement};
use crate::problem::ProblemFile;

/// Each evaluation runs the top level again.
const MAX_EVALUATIONS: usize = 24;
/// A longer list is a table to look things up in, and no choice of values.
pub(super) const MAX_LISTED: usize = 1000;

pub(in crate::generate::construct) struct TopLevelNames<'a> {
    file: &'a ProblemFile,
    /// By the address of the expression.
    evaluated: HashMap<usize, Constant>,
}

impl<'a> TopLevelNames<'a> {
    pub fn new(file: &'a ProblemFile) -> Self {
        Self { file, evaluated: HashMap::new() }
    }

    pub(super) fn get(&self, name: &str) -> Option<&'a Constant> {
        self.file.globals.get(name).map(|(constant, _)| constant)
    }

    pub(super) fn function(&self, name: &str) -> Option<&'a Function> {
        if let Some(Constant::Function(function)) = self.get(name) { Some(function) } else { None }
    }

    /// The module that `name` is, or that it comes from along with its name there.
    pub(super) fn import(&self, name: &str) -> Option<(&'a str, Option<&'a str>)> {
        self.file.module.code.body.iter().find_map(|statement| match statement {
            Statement::Import { module, member, binding } if binding.text == name => {
                Some((&*module.text, member.as_ref().map(|member| &*member.text)))
            }
            _ => None,
        })
    }

    fn evaluate(&mut self, expression: &'a Expression, request: Request<'a>) -> Constant {
        let (ProblemFile { source, module, budget, .. }, evaluated) =
            (self.file, &mut self.evaluated);
        let is_allowed = evaluated.len() < MAX_EVALUATIONS;
        let address = std::ptr::from_ref(expression).addr();
        if !is_allowed && !evaluated.contains_key(&address) {
            return Constant::Unknown;
        }
        let evaluate = || {
            let values = Executables::evaluate_constants(source, module, &[request], *budget);
            values.ok().and_then(|mut values| values.pop()).unwrap_or(Constant::Unknown)
        };
        evaluated.entry(address).or_insert_with(evaluate).clone()
    }
}

impl<'a> Analyser<'a, '_> {
    pub(super) fn reads_no_local(&self, expression: &'a Expression) -> bool {
        let mut is_closed = true;
        expression.for_each_name(&mut |name| is_closed &= !self.names.contains_key(name));
        is_closed
    }

    /// Has the native engine work out an expression of the top level's names.
    pub(super) fn evaluate_natively(&mut self, expression: &'a Expression) -> Option<Symbol<'a>> {
        let request = match expression.as_name() {
            Some(name) => self.top_level.get(name).map(|_| Request::Global(name))?,
            // Its spans are not within the file.
            None if self.is_in_setting => return None,
            None => Request::Expression(expression),
        };
        let constant = self.top_level.evaluate(expression, request);
        self.constant(&constant)
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Option<Symbol<'a>> {
        let mut several = |items: Vec<&Constant>| {
            let items = Some(items).filter(|items| (1..=MAX_LISTED).contains(&items.len()))?;
            items
                .into_iter()
                .map(|item| self.constant(item))
                .collect::<Option<_>>()
                .map(Symbol::Several)
        };
        match constant {
            Constant::Sequence(items) | Constant::Set(items) => several(items.iter().collect()),
            Constant::Dict(entries) => several(entries.iter().map(|[key, _]| key).collect())
                .map(|keys| Symbol::Set(keys.into())),
            &Constant::Bool(truth) => self.constant(&Constant::Integer(truth.into())),
            &Constant::Integer(value) => Some(Symbol::Number(self.graph().constant(value).into())),
            &Constant::Float(value) => self.float(value).map(Symbol::Number),
            Constant::Text(text) => Some(Symbol::Text(text.as_str().into())),
            _ => None,
        }
    }

    /// By its shortest spelling, so that `0.1` is a tenth.
    fn float(&mut self, value: f64) -> Option<FixedPoint> {
        let spelling = value.to_string();
        let (whole, fraction) = spelling.split_once('.').unwrap_or((&spelling, ""));
        let units = [whole, fraction].concat().parse().ok()?;
        Some(FixedPoint { decimals: fraction.len() as u32, ..self.graph().constant(units).into() })
    }
}
