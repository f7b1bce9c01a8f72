//! The routines that Rust calls: the top level, and the functions that take a case.

use super::control::Control;
use super::frame::{CodeOrigin, Frame, MODULE};
use super::guess::Guesses;
use super::lattice::Slot;
use super::locals::Variable;
use super::types::Type;
use super::{Body, Flow, Lowerer, Place, Purpose, TypedValue};
use crate::engine::native::ir::{BlockId, ObjectKind, Probing, Routine, RoutineId, Terminator};
use crate::engine::native::library;
use crate::lang::ast::{Expression, Function, Module, Statement};
use crate::lang::{CaseExpression, CompileError};
use crate::schema::{Field, FieldKind, Schema};

/// What a file is lowered as.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a, 'r> {
    Problem(&'a Schema, &'r [Request<'a>]),
    Script(&'r Guesses, Probing),
}

/// Something to compile an entry point for.
#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    /// It prints the answer. With `prints`, a case may have none.
    Solve {
        solve: &'a Function,
        prints: bool,
        probing: Probing,
    },
    OpeningAsserts(&'a Function),
    Limits(&'a Function),
    Check(&'a Function),
    Generate(&'a Function),
    /// It asserts the condition of the group of that name.
    Group(&'a str, &'a CaseExpression),
    /// An integer.
    Amount(&'a CaseExpression),
    /// The value of a name of the top level.
    Global(&'a str),
    /// The value of an expression of such names.
    Expression(&'a Expression),
}

impl<'a> Lowerer<'a> {
    /// Returns, for each request whose result is always one function of the top level, that
    /// function.
    pub(super) fn entry_points(&mut self, subject: Subject<'a, '_>) -> Vec<Option<&'a Function>> {
        let (schema, requests) = match subject {
            Subject::Problem(schema, requests) => (schema, requests),
            Subject::Script(_, probing) => {
                self.output.code.probing = probing;
                self.entry_point(0, "script", |this| this.script().map(|()| TypedValue::NONE));
                return Vec::new();
            }
        };
        self.entry_point(0, "top level", |this| this.top_level().map(|()| TypedValue::NONE));
        // If the top level always fails, that is all there is to say.
        let requests = if self.output.is_in_case { requests } else { &[] };
        let lower = |(number, &request): (usize, &Request<'a>)| {
            let Type::Function(id, _) =
                self.entry_point(number, "entry", |this| this.request(request, &schema.fields))
            else {
                return None;
            };
            let Frame { function, outer, .. } = self.closure(id);
            (outer == Some(MODULE)).then_some(function)
        };
        (1..).zip(requests).map(lower).collect()
    }

    /// Returns the type of its result.
    fn entry_point(
        &mut self,
        number: usize,
        name: &str,
        lower: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Type {
        (self.at, self.body, self.control) =
            (Place::default(), Body::new(name), Control::default());
        self.at.context = self.key(Purpose::Entry(number));
        let result = lower(self).inspect(|result| self.end(Terminator::Return(result.value)));
        let ty = result.map_or(Type::Never, |result| result.ty);
        let routine =
            Routine { result: self.ir_type(&ty), ..std::mem::take(&mut self.body.routine) };
        let code = &mut self.output.code;
        code.entries.push(RoutineId(code.routines.len() as u32));
        code.routines.push(routine);
        ty
    }

    fn top_level(&mut self) -> Flow<()> {
        self.activate(TypedValue::NONE)?;
        self.block(&self.module.code.body)?;
        self.output.suspended.push(self.body.locals.clone());
        self.output.is_in_case = true;
        Ok(())
    }

    fn script(&mut self) -> Flow<()> {
        self.activate(TypedValue::NONE)?;
        let body = |this: &mut Self| this.block(&this.module.code.body);
        let outcome = match self.inference.notes.contains("finishes") {
            true => self
                .with_cleanup(body, &|this, _| this.call_library("streams", "finish", Vec::new())),
            false => body(self),
        };
        let Module { code, definitions, hinted_names, .. } = self.module;
        let is_known = |name: &str| {
            let mut functions = definitions.iter().map(|it| &**it).chain([code]);
            functions.any(|it| it.scope.locals.contains_key(name))
                || self.library_global(name).is_some()
                || library::is_builtin_of_python(name)
                || self.output.starred.iter().any(|it| it.name == "typing")
        };
        if let Some((name, &span)) = hinted_names.iter().find(|(name, _)| !is_known(name)) {
            self.output
                .error
                .get_or_insert(CompileError::new(span, format!("`{name}` is not defined")));
        }
        outcome
    }

    fn request(&mut self, request: Request<'a>, all: &[Field]) -> Flow<TypedValue> {
        match request {
            Request::Solve { solve, prints, probing } => {
                self.output.code.probing = probing;
                let answer = self.call_with_fields(solve, &solve.body, all, None)?;
                let may_be_silent = self.boolean(prints);
                self.call_library("answers", "print_answer", vec![answer, may_be_silent])
            }
            Request::OpeningAsserts(solve) => {
                self.call_with_fields(solve, solve.opening_asserts(), all, None)
            }
            Request::Limits(limits) => match self
                .call_with_fields(limits, &limits.body, all, None)?
                .ty
            {
                Type::None => Ok(TypedValue::NONE),
                _ => self.refuse(
                    CompileError::new(limits.name.span, "what `limits` returns would be ignored")
                        .hint("state each limit with `assert`"),
                ),
            },
            Request::Check(check) => {
                let out = self.call_library("answers", "out", Vec::new())?;
                let result = self.call_with_fields(check, &check.body, all, Some(out))?;
                self.call_library("answers", "plain_data", vec![result])
            }
            Request::Generate(generate) => {
                let result = self.call_with_fields(
                    generate,
                    &generate.body,
                    &all[..generate.parameters.len()],
                    None,
                )?;
                self.call_library("answers", "plain_data", vec![result])
            }
            Request::Group(name, condition) => {
                self.body.citation =
                    Some(format!("this case is not in the group `{name}`: `{}`", condition.text));
                self.evaluate_setting(condition, all)
            }
            Request::Amount(expression) => {
                let value = self.evaluate_setting(expression, all)?;
                self.as_int(&value).map(|amount| TypedValue::of(Type::Int, amount))
            }
            Request::Global(name) => self.content(Variable { frame: MODULE, name }),
            Request::Expression(expression) => self.expression(expression),
        }
    }

    fn evaluate_setting(
        &mut self,
        expression: &'a CaseExpression,
        fields: &[Field],
    ) -> Flow<TypedValue> {
        self.at.span = expression.span;
        let arguments = self.fields(fields);
        self.call_in_module(
            &expression.function,
            &expression.function.body,
            CodeOrigin::Setting,
            arguments,
        )
    }

    fn call_with_fields(
        &mut self,
        function: &'a Function,
        body: &'a [Statement],
        fields: &[Field],
        last: Option<TypedValue>,
    ) -> Flow<TypedValue> {
        self.at.span = function.name.span;
        let arguments = self.fields(fields).into_iter().chain(last).collect();
        self.call_in_module(function, body, CodeOrigin::File, arguments)
    }

    fn call_in_module(
        &mut self,
        function: &'a Function,
        body: &'a [Statement],
        origin: CodeOrigin,
        arguments: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let frame = Frame { function, outer: Some(MODULE), origin, iterable: None };
        let closure = self.intern(frame);
        self.inline(closure, body, [vec![TypedValue::NONE], arguments].concat(), None)
    }

    fn fields(&mut self, fields: &[Field]) -> Vec<TypedValue> {
        let parameter = |field| {
            let ty = self.field_type(field);
            self.parameter(BlockId::ENTRY, &ty)
        };
        fields.iter().map(parameter).collect()
    }

    fn field_type(&mut self, field: &Field) -> Type {
        let item = match field.kind {
            FieldKind::Integer => Type::Int,
            FieldKind::Float(_) => Type::Float,
            FieldKind::Word | FieldKind::Line => Type::Str,
        };
        (0..field.depth()).fold(item, |item, _| {
            let list = self.container_type(ObjectKind::List);
            if let Type::Object(_, aliases) = list {
                self.types.store(aliases, Slot::Item, &item);
            }
            list
        })
    }
}
