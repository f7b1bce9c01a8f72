//! Functions as values, and writing one out in place.

use super::assertion::Assertion;
use super::flow::{Label, LoopHead};
use super::names::{CodeOrigin, Frame, FrameId, ScopedName};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::library::LibraryModule;
use crate::engine::native::shape::Container;
use crate::engine::native::types::{ClosureId, Type};
use crate::lang::USE_A_REFERENCE;
use crate::lang::ast::{Expression, ExpressionKind, Function, Statement};

/// A user's function of up to so many bytes is inlined, within so many others.
const MAX_INLINED_LEN: usize = 400;
const MAX_INLINED_DEPTH: usize = 2;
const DEFAULT_CACHE_SIZE: i64 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClosureKind {
    /// It carries its defaults.
    Plain,
    /// It carries its defaults, its cache and that cache's size.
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

impl Closure<'_> {
    pub fn of_library(
        module: &'static LibraryModule,
        function: &'static Function,
        kind: ClosureKind,
    ) -> Self {
        Self {
            frame: Frame {
                function,
                outer: None,
                home: CodeOrigin::Library(module),
                iterable: None,
            },
            kind,
        }
    }
}

/// Where the statements of the current function go.
#[derive(Default)]
pub(super) struct Control<'a> {
    pub exit: Label,
    /// For each open loop, where `break` and `continue` go.
    pub loops: Vec<[Label; 2]>,
    pub consumer: Consumer<'a>,
    /// The types of the arguments, through which a closure could get out.
    arguments: Vec<Type>,
    has_closures: bool,
    /// The frames of the generators that it has opened. They end when it does.
    generators: Vec<FrameId>,
}

/// What a `yield` does.
#[derive(Default)]
pub(super) enum Consumer<'a> {
    #[default]
    Nobody,
    /// It jumps to the label, and leaves the point at which the generator goes on.
    Loop(Label, Option<LoopHead<'a>>),
    /// It asserts its value.
    Assert(Assertion<'a>),
}

impl<'a> Lowerer<'a> {
    pub(super) fn intern(&mut self, closure: Closure<'a>) -> ClosureId {
        let closures = &mut self.inference.closures;
        let is_same = |known: &Closure| {
            std::ptr::eq(known.frame.function, closure.frame.function)
                && (known.frame.outer, known.kind) == (closure.frame.outer, closure.kind)
        };
        ClosureId(closures.iter().position(is_same).unwrap_or_else(|| {
            closures.push(closure);
            closures.len() - 1
        }) as u32)
    }

    pub(super) fn closure(&self, id: ClosureId) -> Closure<'a> {
        self.inference.closures[id.0 as usize]
    }

    /// `function`, as defined in the current frame.
    pub(super) fn close_over(
        &mut self,
        function: &'a Function,
        iterable: Option<&'a Expression>,
        kind: ClosureKind,
    ) -> ClosureId {
        self.control.has_closures = true;
        let frame =
            Frame { function, outer: Some(self.at.frame), home: self.frame().home, iterable };
        self.intern(Closure { frame, kind })
    }

    pub(super) fn define(&mut self, function: &'a Function) -> Flow<TypedValue> {
        let cache_size =
            function.decorator.as_ref().map(|decorator| self.cache_size(decorator)).transpose()?;
        let defaults =
            function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        let mut carried =
            defaults.map(|default| self.expression(default)).collect::<Flow<Vec<_>>>()?;
        let kind = if cache_size.is_some() { ClosureKind::Cached } else { ClosureKind::Plain };
        if let Some(size) = cache_size {
            carried.extend([self.new_container(Container::Dict)?, size]);
        }
        if carried.iter().any(|value| value.ty.any(&mut |ty| matches!(ty, Type::Generator(..)))) {
            return self.refuse_stored_generator("a default is one");
        }
        let closure = self.close_over(function, None, kind);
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
                self.refuse(
                    self.error("this decorator is not supported")
                        .hint("there are `functools.cache` and `functools.lru_cache`"),
                )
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

    /// Calls a function with a value for each of its parameters.
    pub(super) fn invoke(&mut self, id: ClosureId, arguments: Vec<TypedValue>) -> Flow<TypedValue> {
        let frame = self.closure(id).frame;
        let Function { scope, name, span, body, .. } = frame.function;
        if scope.yields {
            return self.compose(&arguments, |parts| Type::Generator(Some(id), parts));
        }
        if frame.is_library() {
            // The library asks for the type of its first argument, and gets a plain answer.
            let Some((first, rest)) = arguments.split_first() else {
                return self.inline(id, body, arguments);
            };
            return self.split(first, &mut |this, first| {
                this.inline(id, body, [std::slice::from_ref(first), rest].concat())
            });
        }
        let is_small =
            span.range().len() <= MAX_INLINED_LEN && self.body.inlined.len() <= MAX_INLINED_DEPTH;
        if !is_small
            || scope.free.contains(&name.text)
            || self.body.inlined.contains(&id)
            || self.active_instance(id).is_some()
        {
            return self.call_instance(id, arguments);
        }
        self.body.inlined.push(id);
        let result = self.inline(id, body, arguments);
        self.body.inlined.pop();
        result
    }

    pub(super) fn inline(
        &mut self,
        id: ClosureId,
        body: &'a [Statement],
        arguments: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let exit = self.label();
        self.run(id, body, arguments, exit, Consumer::Nobody);
        self.land(exit)
    }

    /// Lowers `body` in a frame of its own, and returns what became of `consumer`.
    pub(super) fn run(
        &mut self,
        id: ClosureId,
        body: &'a [Statement],
        arguments: Vec<TypedValue>,
        exit: Label,
        consumer: Consumer<'a>,
    ) -> Consumer<'a> {
        const FIRST_CLOSURE: usize = 16;
        let (frame, outer_place) = (self.closure(id).frame, self.at);
        let own = self.enter_frame(FIRST_CLOSURE + id.0 as usize, frame);
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let control = Control { exit, consumer, arguments: types, ..Control::default() };
        let outer_control = std::mem::replace(&mut self.control, control);
        self.forget(own);
        for (parameter, argument) in frame.function.parameters.iter().zip(&arguments) {
            self.write((own, &parameter.name.text), argument);
        }
        if self.block(body).is_ok() {
            self.leave(TypedValue::NONE);
        }
        self.at = outer_place;
        let Control { consumer, generators, .. } =
            std::mem::replace(&mut self.control, outer_control);
        if frame.function.scope.yields {
            self.control.generators.extend(generators.into_iter().chain([own]));
        }
        consumer
    }

    /// Returns from the current function.
    pub(super) fn leave(&mut self, value: TypedValue) -> Halt {
        for frame in self.control.generators.clone().into_iter().chain([self.at.frame]) {
            self.forget(frame);
        }
        if self.control.has_closures {
            let outside = self.body.environment.values().map(|binding| &binding.ty);
            let types: Vec<_> =
                outside.chain(&self.control.arguments).chain([&value.ty]).cloned().collect();
            if let Err(halt) = self.refuse_escape(&types) {
                return halt;
            }
        }
        self.jump(self.control.exit, value)
    }

    /// Refuses values of `types` that lead to a closure over the current frame's variables.
    pub(super) fn refuse_escape(&mut self, types: &[Type]) -> Flow<()> {
        let own = self.at.frame;
        let mut closures = types.iter().flat_map(|ty| self.closures_in(ty));
        let Some(escaping) =
            closures.find(|&id| self.free_variables(id).any(|(frame, _)| frame == own))
        else {
            return Ok(());
        };
        self.point_to(self.closure(escaping).frame.function.name.span);
        let error =
            self.error("closures that outlive their function are not supported, and this one does");
        self.refuse(
            error.hint(format!(
                "pass it the values as arguments, or make it a list; {USE_A_REFERENCE}"
            )),
        )
    }

    pub(super) fn closures_in(&self, ty: &Type) -> Vec<ClosureId> {
        let mut closures = Vec::new();
        self.types.for_each_reachable(ty, &mut |each| {
            if let Type::Function(id, _) | Type::Generator(Some(id), _) = *each {
                closures.push(id);
            }
        });
        closures
    }

    pub(super) fn free_variables(&self, id: ClosureId) -> impl Iterator<Item = ScopedName<'a>> {
        let Frame { function, outer, .. } = self.closure(id).frame;
        let resolve =
            move |name: &'a String| outer.and_then(|outer: FrameId| self.resolve_in(outer, name));
        function.scope.free.iter().filter_map(resolve)
    }
}
