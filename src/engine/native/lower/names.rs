//! What a name stands for: a variable of some frame, a global, or something of the library.

use super::function::{Closure, ClosureKind};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::library::{self, LibraryModule, Member};
use crate::engine::native::types::{Marker, Type};
use crate::lang::USE_A_REFERENCE;
use crate::lang::ast::{Expression, Function, Module, Name};

/// The module's is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FrameId(pub u32);

pub(super) const MODULE: FrameId = FrameId(0);

pub(super) type ScopedName<'a> = (FrameId, &'a str);

/// Where some code is written.
#[derive(Clone, Copy)]
pub(super) enum CodeOrigin {
    File,
    /// In a string of one of the file's settings.
    Setting,
    Library(&'static LibraryModule),
}

/// One writing out of a function.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub function: &'a Function,
    /// The one that the function was defined in.
    pub outer: Option<FrameId>,
    pub home: CodeOrigin,
    /// Of a comprehension: the expression that its parameter stands for.
    pub iterable: Option<&'a Expression>,
}

impl<'a> Frame<'a> {
    pub fn of_module(module: &'a Module) -> Self {
        Self { function: &module.code, outer: None, home: CodeOrigin::File, iterable: None }
    }

    pub fn has_own_spans(&self) -> bool {
        matches!(self.home, CodeOrigin::File)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.home, CodeOrigin::Library(_))
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn frame(&self) -> &Frame<'a> {
        &self.inference.frames[self.at.frame.0 as usize]
    }

    fn frames_from(&self, innermost: FrameId) -> impl Iterator<Item = (FrameId, &Frame<'a>)> {
        let with_frame = |id: FrameId| (id, &self.inference.frames[id.0 as usize]);
        std::iter::successors(Some(with_frame(innermost)), move |(_, frame)| {
            frame.outer.map(with_frame)
        })
    }

    /// The variable that `name` means in `frame`.
    pub(super) fn resolve_in(&self, frame: FrameId, name: &'a str) -> Option<ScopedName<'a>> {
        let mut frames = self.frames_from(frame);
        frames
            .find(|(_, frame)| frame.function.scope.locals.contains_key(name))
            .map(|(id, _)| (id, name))
    }

    pub(super) fn resolve(&self, name: &'a str) -> Option<ScopedName<'a>> {
        self.resolve_in(self.at.frame, name)
    }

    pub(super) fn is_assigned_once(&self, (frame, name): ScopedName) -> bool {
        self.inference.frames[frame.0 as usize].function.scope.locals.get(name) == Some(&1)
    }

    /// Whether `variable` is the top level's, and that has finished.
    pub(super) fn is_global(&self, (frame, _): ScopedName) -> bool {
        frame == MODULE && self.is_in_case()
    }

    /// The type of `name`, if it is a variable that is known to have a value.
    pub(super) fn bound_type(&self, name: &'a str) -> Option<Type> {
        let variable = self.resolve(name)?;
        let binding = match &self.output.globals {
            Some(globals) if variable.0 == MODULE => globals.get(name),
            _ => self.body.environment.get(&variable),
        };
        let is_special = &mut |ty: &Type| matches!(ty, Type::Marker(_) | Type::Generator(..));
        binding.map(|binding| binding.ty.clone()).filter(|ty| !ty.any(is_special))
    }

    /// What `variable` holds, be that the mark of an unbound one.
    pub(super) fn content(&mut self, variable: ScopedName<'a>) -> Flow<TypedValue> {
        let value = match self.output.globals.as_ref().filter(|_| variable.0 == MODULE) {
            Some(globals) => match globals.get(variable.1).cloned() {
                Some(binding) => {
                    let words = binding
                        .constants
                        .iter()
                        .flatten()
                        .map(|&word| self.builder().immediate(word));
                    TypedValue { words: words.collect(), ty: binding.ty }
                }
                None => Self::marker(Marker::Unbound),
            },
            None => self.peek(variable),
        };
        if value.ty == Type::UNBOUND && !self.keep_joined(variable) { Err(Halt) } else { Ok(value) }
    }

    pub(super) fn read(&mut self, name: &'a str) -> Flow<TypedValue> {
        let Some(variable) = self.resolve(name) else { return self.read_library(name) };
        let mut value = self.content(variable)?;
        let complaint = || format!("`{name}` is used before it is assigned");
        if value.ty == Type::UNBOUND {
            return match library::builtin(name) {
                Some(_) if variable.0 == MODULE => self.read_library(name),
                _ => self.refuse(self.error(complaint())),
            };
        }
        if value.ty.variants().contains(&Type::UNBOUND) {
            let is_bound = self.is_variant(&value, |variant| *variant != Type::UNBOUND);
            self.require(is_bound, complaint())?;
            value = self.restricted(&value, |variant| *variant != Type::UNBOUND);
            if !self.is_global(variable) {
                self.write(variable, &value);
            }
        }
        if !self.frame().is_library() {
            self.take_once(variable, &value)?;
        }
        Ok(value)
    }

    /// A generator is inlined where it is used, so a variable can give it up only once.
    fn take_once(&mut self, variable: ScopedName<'a>, value: &TypedValue) -> Flow<()> {
        let name = variable.1;
        if value.ty.variants().contains(&Type::Marker(Marker::TypeHint)) {
            return self.refuse(
                self.error(format!("`{name}` is imported for type hints, and has no value here")),
            );
        }
        let has_generator = value.ty.any(&mut |ty| matches!(ty, Type::Generator(..)));
        if value.ty.variants().contains(&Type::Marker(Marker::Spent))
            || (has_generator && self.is_global(variable))
        {
            return self.refuse_stored_generator(&format!("`{name}` may be used more than once"));
        }
        if has_generator {
            self.write(variable, &Self::marker(Marker::Spent));
        }
        Ok(())
    }

    pub(super) fn refuse_stored_generator<T>(&mut self, why: &str) -> Flow<T> {
        let error = self.error(format!("stored generators are not supported, and {why}"));
        self.refuse(error.hint(format!("put `list(...)` around it; {USE_A_REFERENCE}")))
    }

    pub(super) fn assign_name(&mut self, name: &'a Name, value: &TypedValue) -> Flow<()> {
        match self.resolve(&name.text) {
            Some(variable)
                if variable.0 != MODULE
                    || self.at.frame == MODULE
                    || self.frame().iterable.is_some() && !self.is_in_case() =>
            {
                self.write(variable, value);
                Ok(())
            }
            _ => self.refuse(
                self.error(format!("no function around this one has a variable `{}`", name.text)),
            ),
        }
    }

    fn read_library(&mut self, name: &'a str) -> Flow<TypedValue> {
        let own = if let CodeOrigin::Library(module) = self.frame().home {
            module.member(name)
        } else {
            None
        };
        if let Some(member) = own.or_else(|| library::builtin(name)) {
            return self.member_value(member);
        }
        let defined = self
            .frames_from(self.at.frame)
            .flat_map(|(_, frame)| frame.function.scope.locals.keys().map(String::as_str));
        self.refuse(library::undefined(name, self.at.span, defined))
    }

    pub(super) fn member_value(&mut self, member: Member) -> Flow<TypedValue> {
        match member {
            Member::Function(module, function) => {
                let closure = Closure::of_library(module, function, ClosureKind::Plain);
                Ok(TypedValue {
                    ty: Type::Function(self.intern(closure), [].into()),
                    words: Vec::new(),
                })
            }
            Member::Constant(module, expression) => self.library_constant(module, expression),
            Member::Module(name) => Ok(Self::marker(Marker::Module(name))),
        }
    }

    /// An expression that stands outside any function of `module`.
    pub(super) fn library_constant(
        &mut self,
        module: &'static LibraryModule,
        expression: &'a Expression,
    ) -> Flow<TypedValue> {
        let outer = self.at;
        self.enter_frame(
            2,
            Frame {
                function: LibraryModule::empty_function(),
                outer: None,
                home: CodeOrigin::Library(module),
                iterable: None,
            },
        );
        let value = self.expression(expression);
        self.at = outer;
        value
    }

    /// Goes on in the frame that the current node has for `what`.
    pub(super) fn enter_frame(&mut self, what: usize, frame: Frame<'a>) -> FrameId {
        let (key, memory) = (self.key(what), &mut self.inference);
        let id = *memory.frame_ids.entry(key).or_insert(FrameId(memory.frames.len() as u32));
        match memory.frames.get_mut(id.0 as usize) {
            Some(known) => *known = frame,
            None => memory.frames.push(frame),
        }
        (self.at.frame, self.at.context) = (id, key);
        id
    }

    pub(super) fn import(&mut self, module: &Name, member: Option<&Name>) -> Flow<TypedValue> {
        let Some(found) = library::module(&module.text) else {
            return self
                .refuse(self.error(format!("the module `{}` is not supported", module.text)));
        };
        member.map_or(Ok(Self::marker(Marker::Module(found.name))), |member| {
            self.module_member(found.name, member)
        })
    }

    pub(super) fn module_member(&mut self, module: &'static str, name: &Name) -> Flow<TypedValue> {
        let Some(module) = library::module(module) else { return self.runtime_member(&name.text) };
        self.point_to(name.span);
        match module.export(&name.text) {
            Some(member) => self.member_value(member),
            None => self.refuse(module.lacks(&name.text, self.at.span)),
        }
    }
}
