//! Functions as values, and inlining one.

use std::rc::Rc;

use super::control::{CHANNEL, Consumer, Control};
use super::frame::Frame;
use super::locals::{Activation, Variable};
use super::types::{ClosureId, Type};
use super::{Flow, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::{ObjectKind, Op};
use crate::engine::native::library::public_name;
use crate::lang::ast::{COMPREHENSION, Expression, ExpressionKind, Function, Statement};

/// A user's function of up to so many bytes is inlined, within so many others.
const MAX_INLINED_LEN: usize = 400;
const MAX_INLINED_DEPTH: usize = 2;

/// Whether a function of the library has `@rt.recursive`, as one that follows a type does.
pub(super) fn is_recursive(function: &Function) -> bool {
    let is_it = |it: &Expression| matches!(&it.kind, ExpressionKind::Attribute(_, name) if name.text == "recursive");
    function.decorators.iter().any(is_it)
}

impl<'a> Lowerer<'a> {
    /// For the function whose calls have such a `frame`.
    pub(super) fn intern(&mut self, frame: Frame<'a>) -> ClosureId {
        let (key, closures) = (
            (std::ptr::from_ref(frame.function).addr(), frame.outer),
            &mut self.inference.closures,
        );
        *self.inference.closure_ids.entry(key).or_insert_with(|| {
            closures.push(frame);
            ClosureId(closures.len() as u32 - 1)
        })
    }

    pub(super) fn closure(&self, id: ClosureId) -> Frame<'a> {
        self.inference.closures[id.0 as usize]
    }

    /// `function` as it is defined in the current frame, and its environment.
    pub(super) fn close_over(
        &mut self,
        function: &'a Function,
        iterable: Option<&'a Expression>,
    ) -> Flow<(ClosureId, TypedValue)> {
        let frame =
            Frame { function, outer: Some(self.at.frame), origin: self.frame().origin, iterable };
        Ok((self.intern(frame), self.capture(function)?))
    }

    pub(super) fn define(&mut self, function: &'a Function) -> Flow<TypedValue> {
        self.decorated(function, |this| {
            let defaults =
                function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
            let mut carried =
                defaults.map(|default| this.expression(default)).collect::<Flow<Vec<_>>>()?;
            carried.iter().for_each(|default| this.types.store_generators_in(&default.ty));
            let (closure, environment) = this.close_over(function, None)?;
            if this.has_attributes(closure) {
                let ty = this.container_type(ObjectKind::Record);
                carried.push(this.with_unbound_fields(Op::New, ty)?);
            }
            carried.insert(0, environment);
            this.compose(&carried, |parts| Type::Function(closure, parts))
        })
    }

    /// Whether all values of that function are one object, as those made by a loop are not.
    pub(super) fn is_defined_once(&self, id: ClosureId) -> bool {
        let frame = self.closure(id);
        let defines_it = |statement: &Statement| matches!(statement, Statement::Define(it) if std::ptr::eq(&**it, frame.function));
        frame.outer.is_none() || self.module.code.body.iter().any(defines_it)
    }

    /// Whether the function carries a record of attributes.
    pub(super) fn has_attributes(&self, id: ClosureId) -> bool {
        let frame = self.closure(id);
        !frame.is_library() && self.module.attribute_owners.contains(&frame.function.name.text)
    }

    /// What the decorators of `definition` make of the value that `make` gives.
    pub(super) fn decorated(
        &mut self,
        definition: &'a Function,
        make: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let (decorators, value) = (self.expressions(&definition.decorators)?, make(self)?);
        definition.decorators.iter().zip(decorators).try_rfold(
            value,
            |value, (spelling, decorator)| {
                self.within(spelling, spelling.span, |this| {
                    this.call_value(&decorator, vec![value].into())
                })
            },
        )
    }

    /// The name of a function of the library that is no method.
    pub(super) fn library_name(&self, ty: &Type) -> Option<&'a str> {
        let Type::Function(id, _) = *ty else { return None };
        let frame = self.closure(id);
        (frame.is_library() && frame.outer.is_none())
            .then(|| public_name(&frame.function.name.text))
    }

    /// Calls a function. The `inputs` are its environment, and then a value for each parameter.
    pub(super) fn invoke(&mut self, id: ClosureId, inputs: Vec<TypedValue>) -> Flow<TypedValue> {
        let frame = self.closure(id);
        let Function { scope, name, span, body, .. } = frame.function;
        if scope.is_coroutine {
            return self.make_coroutine(id, inputs);
        } else if scope.yields > 0 {
            return self.make_generator(id, inputs);
        } else if frame.is_library() && is_recursive(frame.function) {
            return self.follow_type(id, inputs);
        } else if frame.is_library() {
            return self.inline_library(id, inputs);
        }
        let is_small =
            span.range().len() <= MAX_INLINED_LEN && self.body.inlined.len() <= MAX_INLINED_DEPTH;
        if !is_small
            || scope.free.contains(&name.text)
            || self.body.inlined.contains(&id)
            || self.active_specialization(id).is_some()
        {
            return self.call_specialization(id, inputs);
        }
        self.body.inlined.push(id);
        let result = self.inline(id, body, inputs, None);
        self.body.inlined.pop();
        result
    }

    /// A recursive function of the library has a routine for each variant of its first argument.
    fn follow_type(&mut self, id: ClosureId, inputs: Vec<TypedValue>) -> Flow<TypedValue> {
        self.split(&inputs[1], &mut |this, first| {
            let inputs = [&inputs[..1], std::slice::from_ref(first), &inputs[2..]].concat();
            let specialization = this.specialization_for(id, &inputs);
            this.call_routine(specialization, &inputs)
        })
    }

    /// As for [`split`](Self::split), a type error that some variant of an argument gets past fails
    /// only the cases that meet it.
    fn inline_library(&mut self, id: ClosureId, inputs: Vec<TypedValue>) -> Flow<TypedValue> {
        let has_union = inputs.iter().any(|input| matches!(input.ty, Type::Union(_)));
        let earlier_error = self.output.error.take();
        let result = self.inline(id, &self.closure(id).function.body, inputs, None);
        let error = self
            .output
            .error
            .take()
            .filter(|error| !(has_union && result.is_ok() && error.is_type_error));
        self.output.error = earlier_error.or(error);
        result
    }

    /// Lowers `body` in a frame of its own, where each `yield` goes to the `consumer`.
    pub(super) fn inline(
        &mut self,
        id: ClosureId,
        body: &'a [Statement],
        inputs: Vec<TypedValue>,
        consumer: Option<Rc<Consumer<'a>>>,
    ) -> Flow<TypedValue> {
        let (frame, outer_place, exit) = (self.closure(id), self.at, self.label());
        let (own, function) = (self.enter_frame(Purpose::Call(id), frame), frame.function);
        let is_users_generator =
            function.scope.yields > 0 && !frame.is_library() && function.name.text != COMPREHENSION;
        let generators = self
            .control
            .generators
            .iter()
            .copied()
            .chain(is_users_generator.then_some(id))
            .collect();
        let control = Control {
            exit,
            consumer,
            handler: self.control.handler,
            generators,
            ..Control::default()
        };
        let outer_control = std::mem::replace(&mut self.control, control);
        let outcome = self.activate(inputs[0].clone()).and_then(|()| {
            let names = function.parameters.iter().map(|parameter| &*parameter.name.text);
            for (name, argument) in names.chain([CHANNEL]).zip(&inputs[1..]) {
                self.write(Variable { frame: own, name }, argument)?;
            }
            if is_users_generator { self.generator_block(body) } else { self.block(body) }
        });
        self.finish_at(exit, outcome.map(|()| TypedValue::NONE));
        (self.at, self.control) = (outer_place, outer_control);
        self.land(exit)
    }

    /// Opens the current frame, whose function has carried the environment `outer`.
    pub(super) fn activate(&mut self, outer: TypedValue) -> Flow<()> {
        let (frame, outer_loops) = (self.at.frame, self.body.open_loops);
        let record = self.new_record(frame)?;
        self.body.locals.0.push(Rc::new(Activation {
            frame,
            outer,
            record,
            outer_loops,
            variables: Default::default(),
        }));
        Ok(())
    }
}
