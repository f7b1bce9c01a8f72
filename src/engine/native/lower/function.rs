//! Functions as values, and inlining one.

use std::rc::Rc;

use super::flow::Label;
use super::iterate::Consumer;
use super::locals::{Activation, Variable};
use super::names::Frame;
use super::types::{ClosureId, Type};
use super::{Flow, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::ObjectKind;
use crate::lang::ast::{Expression, ExpressionKind, Function, Statement};

/// A user's function of up to so many bytes is inlined, within so many others.
const MAX_INLINED_LEN: usize = 400;
const MAX_INLINED_DEPTH: usize = 2;
const DEFAULT_CACHE_SIZE: i64 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ClosureKind {
    /// It carries its environment and its defaults.
    Plain,
    /// It carries those, and then its cache and that cache's size.
    Cached,
    /// It carries its first argument.
    Method,
}

#[derive(Clone, Copy)]
pub(super) struct Closure<'a> {
    /// What a call's frame is.
    pub frame: Frame<'a>,
    pub kind: ClosureKind,
}

/// Where the statements of the current function go.
#[derive(Clone, Default)]
pub(super) struct Control<'a> {
    pub exit: Label,
    /// Where `break` and `continue` go.
    pub innermost_loop: Option<[Label; 2]>,
    /// What a `yield` does.
    pub consumer: Option<Rc<Consumer<'a>>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn intern(&mut self, closure: Closure<'a>) -> ClosureId {
        let (key, closures) = (
            (std::ptr::from_ref(closure.frame.function).addr(), closure.frame.outer, closure.kind),
            &mut self.inference.closures,
        );
        *self.inference.closure_ids.entry(key).or_insert_with(|| {
            closures.push(closure);
            ClosureId(closures.len() as u32 - 1)
        })
    }

    pub(super) fn closure(&self, id: ClosureId) -> Closure<'a> {
        self.inference.closures[id.0 as usize]
    }

    /// `function` as it is defined in the current frame, and its environment.
    pub(super) fn close_over(
        &mut self,
        function: &'a Function,
        iterable: Option<&'a Expression>,
        kind: ClosureKind,
    ) -> Flow<(ClosureId, TypedValue)> {
        let frame =
            Frame { function, outer: Some(self.at.frame), origin: self.frame().origin, iterable };
        Ok((self.intern(Closure { frame, kind }), self.capture(function)?))
    }

    pub(super) fn define(&mut self, function: &'a Function) -> Flow<TypedValue> {
        let cache_size =
            function.decorator.as_ref().map(|decorator| self.cache_size(decorator)).transpose()?;
        let defaults =
            function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        let mut carried =
            defaults.map(|default| self.expression(default)).collect::<Flow<Vec<_>>>()?;
        carried.iter().for_each(|default| self.types.store_generators_in(&default.ty));
        let kind = if cache_size.is_some() { ClosureKind::Cached } else { ClosureKind::Plain };
        if let Some(size) = cache_size {
            carried.extend([self.new_container(ObjectKind::Dict)?, size]);
        }
        let (closure, environment) = self.close_over(function, None, kind)?;
        carried.insert(0, environment);
        self.compose(&carried, |parts| Type::Function(closure, parts))
    }

    /// The `maxsize` of a decorator, which must be one of the two caches.
    fn cache_size(&mut self, decorator: &'a Expression) -> Flow<TypedValue> {
        let (callee, call) = match &decorator.kind {
            ExpressionKind::Call(call) => (&call.callee, Some(call)),
            _ => (decorator, None),
        };
        let found = self.expression(callee)?;
        match (self.library_name(&found), call) {
            (Some("cache"), None) => Ok(TypedValue::NONE),
            (Some("lru_cache"), None) => Ok(self.integer(DEFAULT_CACHE_SIZE)),
            (Some("lru_cache"), Some(call)) => match (&call.arguments[..], &call.keywords[..]) {
                ([], []) => Ok(self.integer(DEFAULT_CACHE_SIZE)),
                ([size], []) => self.expression(size),
                ([], [(keyword, size)]) if keyword.text == "maxsize" => self.expression(size),
                _ => self.refuse(self.error("`lru_cache` takes only `maxsize`")),
            },
            _ => {
                self.point_to(decorator.span);
                let error = self.error("this decorator is not supported");
                self.refuse(error.hint("there are `functools.cache` and `functools.lru_cache`"))
            }
        }
    }

    /// The name of `value`, if it is a function of the library.
    pub(super) fn library_name(&self, value: &TypedValue) -> Option<&'a str> {
        let Type::Function(id, _) = value.ty else { return None };
        let Closure { frame, kind } = self.closure(id);
        (frame.is_library() && kind == ClosureKind::Plain)
            .then(|| frame.function.name.text.trim_end_matches('_'))
    }

    /// Calls a function. The `inputs` are its environment, and then a value for each parameter.
    pub(super) fn invoke(&mut self, id: ClosureId, inputs: Vec<TypedValue>) -> Flow<TypedValue> {
        let frame = self.closure(id).frame;
        let Function { scope, name, span, body, .. } = frame.function;
        if scope.yields {
            return self.make_generator(id, inputs);
        } else if frame.is_library() {
            return self.inline_library(id, inputs);
        }
        let is_small =
            span.range().len() <= MAX_INLINED_LEN && self.body.inlined.len() <= MAX_INLINED_DEPTH;
        if !is_small
            || scope.free.contains(&name.text)
            || self.body.inlined.contains(&id)
            || self.active_instance(id).is_some()
        {
            return self.call_instance(id, inputs);
        }
        self.body.inlined.push(id);
        let result = self.inline(id, body, inputs, None);
        self.body.inlined.pop();
        result
    }

    /// As for [`split`](Self::split), a type error that some variant of an argument gets past fails
    /// only the cases that meet it.
    fn inline_library(&mut self, id: ClosureId, inputs: Vec<TypedValue>) -> Flow<TypedValue> {
        let has_union = inputs.iter().any(|input| matches!(input.ty, Type::Union(_)));
        let earlier_error = self.output.error.take();
        let result = self.inline(id, &self.closure(id).frame.function.body, inputs, None);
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
        let (frame, outer_place, exit) = (self.closure(id).frame, self.at, self.label());
        let own = self.enter_frame(Purpose::Call(id), frame);
        let outer_control =
            std::mem::replace(&mut self.control, Control { exit, innermost_loop: None, consumer });
        let outcome = self.activate(inputs[0].clone()).and_then(|()| {
            for (parameter, argument) in frame.function.parameters.iter().zip(&inputs[1..]) {
                self.write(Variable { frame: own, name: &parameter.name.text }, argument)?;
            }
            self.block(body)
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
