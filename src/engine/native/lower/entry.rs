//! The routines that Rust calls: the top level, and the functions that take a case.

use std::collections::BTreeMap;

use super::flow::Binding;
use super::function::{Closure, ClosureKind};
use super::names::{CodeOrigin, Frame, MODULE};
use super::{Flow, Key, Lowerer, Place, TypedValue};
use crate::engine::native::ir::{EntryPoint, Immediate, PassedField, Terminator};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{Marker, Slot, Type};
use crate::lang::ast::{Expression, Function, Statement};
use crate::lang::{CaseExpression, CompileError};
use crate::schema::{Field, FieldKind};

/// Something to compile an entry point for.
#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    /// It prints the answer. With `prints`, a case may have none.
    Solve {
        solve: &'a Function,
        prints: bool,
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
    /// It runs `solve` only to tell its host of each branch that it takes.
    Traced(&'a Function),
}

impl<'a> Lowerer<'a> {
    pub(super) fn entry_points(
        &mut self,
        requests: &[Request<'a>],
    ) -> Vec<(EntryPoint, Option<&'a Function>)> {
        let top_level = self.entry_point(0, |this| this.top_level().map(|()| TypedValue::NONE));
        // If the top level always fails, that is all there is to say.
        let requests = if self.is_in_case() { requests } else { &[] };
        let others = (1..)
            .zip(requests)
            .map(|(number, &request)| self.entry_point(number, |this| this.request(request)));
        [top_level].into_iter().chain(others).collect()
    }

    fn entry_point(
        &mut self,
        number: usize,
        lower: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> (EntryPoint, Option<&'a Function>) {
        self.at = Place { context: Key::default(), node: number, ..Place::default() };
        self.at.context = self.key(0);
        (self.body, self.control) = Default::default();
        let result = lower(self)
            .inspect(|result| self.builder().end(Terminator::Return(result.words.clone())));
        let ty = result.map_or(Type::Never, |result| result.ty);
        let (mut routine, fields) =
            (std::mem::take(&mut self.builder().routine), std::mem::take(&mut self.body.fields));
        let is_needed = if self.types.has_changed {
            vec![true; routine.registers.len()]
        } else {
            routine.remove_dead_code()
        };
        let is_used =
            |field: &TypedValue| field.words.iter().any(|word| is_needed[word.0 as usize]);
        let mut passed = Vec::new();
        for (field, value) in fields.iter().enumerate().filter(|(_, value)| is_used(value)) {
            passed.push(PassedField {
                field,
                shape: self.shape_index(&value.ty),
                offset: routine.parameters.len(),
                may_change: self.may_change(&value.ty),
            });
            routine.parameters.extend(&value.words);
        }
        self.output.code.routines.push(routine);
        let entry = EntryPoint {
            routine: self.output.code.routines.len() - 1,
            fields: passed,
            result: self.shape_index(&ty),
        };
        let Type::Function(id, _) = ty else { return (entry, None) };
        let Frame { function, outer, .. } = self.closure(id).frame;
        (entry, (outer == Some(MODULE)).then_some(function))
    }

    fn may_change(&self, ty: &Type) -> bool {
        let &Type::Container(_, aliases) = ty else { return false };
        self.types.is_shared(aliases)
            || self
                .output
                .changed
                .iter()
                .any(|&changed| self.types.leader(changed) == self.types.leader(aliases))
    }

    fn top_level(&mut self) -> Flow<()> {
        self.block(&self.module.code.body)?;
        let (mut globals, mut kept) = (BTreeMap::new(), 0..);
        for (&variable, binding) in
            self.body.environment.clone().iter().filter(|((frame, _), _)| *frame == MODULE)
        {
            let (mut binding, words) = (binding.clone(), binding.ty.words());
            if binding.constants.iter().flatten().count() < words {
                let value = self.peek(variable);
                self.native("keep_global", &[value])?;
                binding.constants =
                    kept.by_ref().take(words).map(|word| Some(Immediate::Global(word))).collect();
            }
            globals.insert(variable.1, binding);
        }
        self.output.globals = Some(globals);
        Ok(())
    }

    fn request(&mut self, request: Request<'a>) -> Flow<TypedValue> {
        let all = self.schema.fields.len();
        match request {
            Request::Solve { solve, prints } => {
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
                let result = self.call_with_fields(
                    check,
                    &check.body,
                    all,
                    Some(Self::marker(Marker::Output)),
                )?;
                self.call_library("answers", "plain_data", vec![result])
            }
            Request::Generate(generate) => {
                let result = self.call_with_fields(
                    generate,
                    &generate.body,
                    generate.parameters.len(),
                    None,
                )?;
                self.call_library("answers", "plain_data", vec![result])
            }
            Request::Group(name, condition) => {
                self.body.citation =
                    Some(format!("this case is not in the group `{name}`: `{}`", condition.text));
                self.evaluate_setting(condition)
            }
            Request::Amount(expression) => {
                let value = self.evaluate_setting(expression)?;
                self.index_word(&value).map(|amount| TypedValue::of(Type::Int, amount))
            }
            Request::Global(name) => self.content((MODULE, name)),
            Request::Expression(expression) => self.expression(expression),
            Request::Traced(solve) => {
                self.output.is_tracing = true;
                self.call_with_fields(solve, &solve.body, all, None).map(|_| TypedValue::NONE)
            }
        }
    }

    fn evaluate_setting(&mut self, expression: &'a CaseExpression) -> Flow<TypedValue> {
        self.at.span = expression.span;
        let arguments = self.fields(self.schema.fields.len());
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
        fields: usize,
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
        home: CodeOrigin,
        arguments: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let frame = Frame { function, outer: Some(MODULE), home, iterable: None };
        let closure = self.intern(Closure { frame, kind: ClosureKind::Plain });
        self.inline(closure, body, arguments)
    }

    fn fields(&mut self, count: usize) -> Vec<TypedValue> {
        for field in &self.schema.fields[..count] {
            let ty = self.field_type(field);
            let value = self.parameter(&Binding::of(ty));
            self.body.fields.push(value);
        }
        self.body.fields.clone()
    }

    fn field_type(&mut self, field: &Field) -> Type {
        let item = match field.kind {
            FieldKind::Integer => Type::Int,
            FieldKind::Float(_) => Type::Float,
            FieldKind::Word | FieldKind::Line => Type::Str,
        };
        (0..field.depth()).fold(item, |item, _| {
            let (list, aliases) = self.container_type(Container::List);
            self.types.store(aliases, Slot::Item, &item);
            list
        })
    }
}
