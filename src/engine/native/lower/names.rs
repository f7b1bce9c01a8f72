//! What a name stands for: a variable of some frame, or something of the library.

use super::cells::Access;
use super::function::{Closure, ClosureKind};
use super::locals::{Binding, Variable};
use super::types::{FrameId, Marker, Type};
use super::{Flow, Halt, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::library::{self, LibraryModule, Member};
use crate::lang::ast::{Expression, Function, Module, Name};

pub(super) const MODULE: FrameId = FrameId(0);

/// Where some code is written.
#[derive(Clone, Copy)]
pub(super) enum CodeOrigin {
    File,
    /// In a string of one of the file's settings.
    Setting,
    Library(&'static LibraryModule),
}

/// A function as it is inlined at one place, or lowered as one routine.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub function: &'a Function,
    /// The one that the function was defined in.
    pub outer: Option<FrameId>,
    pub origin: CodeOrigin,
    /// Of a comprehension: the expression that its parameter stands for.
    pub iterable: Option<&'a Expression>,
}

impl<'a> Frame<'a> {
    pub fn of_module(module: &'a Module) -> Self {
        Self { function: &module.code, outer: None, origin: CodeOrigin::File, iterable: None }
    }

    pub fn of_library(module: &'static LibraryModule, function: &'static Function) -> Self {
        Self { function, outer: None, origin: CodeOrigin::Library(module), iterable: None }
    }

    pub fn has_own_spans(&self) -> bool {
        matches!(self.origin, CodeOrigin::File)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.origin, CodeOrigin::Library(_))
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
    pub(super) fn resolve_in(&self, frame: FrameId, name: &'a str) -> Option<Variable<'a>> {
        let mut frames = self.frames_from(frame);
        frames
            .find(|(_, frame)| frame.function.scope.locals.contains_key(name))
            .map(|(frame, _)| Variable { frame, name })
    }

    pub(super) fn resolve(&self, name: &'a str) -> Option<Variable<'a>> {
        self.resolve_in(self.at.frame, name)
    }

    /// Those that `function` takes from the frame `outer`, where it is defined, and from around
    /// that.
    pub(super) fn free_variables(
        &self,
        function: &'a Function,
        outer: FrameId,
    ) -> impl Iterator<Item = Variable<'a>> {
        function.scope.free.iter().filter_map(move |name| self.resolve_in(outer, name))
    }

    /// The type of `name`, if it is a variable that is known to have a plain value.
    pub(super) fn bound_type(&self, name: &'a str) -> Option<Type> {
        let variable = self.resolve(name)?;
        let all = self.output.suspended.iter().chain([&self.body.locals]);
        let Binding::Bound { value, .. } =
            all.filter_map(|locals| locals.get(variable)).next_back()?
        else {
            return None;
        };
        let mut is_plain = !self.has_home_in_cell(variable) || value.ty.is_number();
        value.ty.for_each_within(&mut |ty| {
            is_plain &= !matches!(ty, Type::Marker(_) | Type::Generator(..))
        });
        is_plain.then(|| value.ty.clone())
    }

    /// The variable that `name` means, if its value is at hand and a test can narrow its type.
    pub(super) fn local_variable(&mut self, name: &'a str) -> Option<Variable<'a>> {
        let variable = self.resolve(name).filter(|&variable| !self.has_home_in_cell(variable))?;
        matches!(self.access(variable), Access::Direct).then_some(variable)
    }

    /// Has the variable `name`, if it is at hand, stand for the same value with a narrower type.
    pub(super) fn narrow(&mut self, name: &'a str, value: &TypedValue) -> Flow<()> {
        let Some(variable) = self.local_variable(name) else { return Ok(()) };
        let assigned = Binding::assigned(self.body.locals.get(variable));
        self.rebind(variable, value, assigned.unwrap_or(value.value))
    }

    pub(super) fn read(&mut self, name: &'a str) -> Flow<TypedValue> {
        let Some(variable) = self.resolve(name) else { return self.read_library(name) };
        let mut value = self.content(variable)?;
        if value.ty.variants().contains(&Type::UNBOUND) {
            value = self.require_bound(variable, &value)?;
        }
        if !self.frame().is_library() {
            self.take_once(variable, &value)?;
        }
        Ok(value)
    }

    fn require_bound(&mut self, variable: Variable<'a>, value: &TypedValue) -> Flow<TypedValue> {
        let (name, is_global) = (variable.name, variable.frame == MODULE);
        let complaint = format!("`{name}` is used before it is assigned");
        let is_builtin = is_global && library::builtin(name).is_some();
        // A later turn of a loop may assign it.
        if value.ty == Type::UNBOUND && !is_builtin {
            return if self.keep_joined(variable) {
                self.refuse(self.error(complaint))
            } else {
                Err(Halt::Starved)
            };
        }
        self.keep_joined(variable);
        let bound = self.split(value, &mut |this, value| match value.ty == Type::UNBOUND {
            true if is_builtin => this.read_library(name),
            true => this.fail(
                if is_global { ErrorClass::NameError } else { ErrorClass::UnboundLocalError },
                complaint.clone(),
            ),
            false => Ok(value.clone()),
        })?;
        if !is_builtin {
            self.narrow(name, &bound)?;
        }
        Ok(bound)
    }

    /// A generator is inlined where it is used, so a variable can give it up only once. One that is
    /// wanted again has to be stored.
    fn take_once(&mut self, variable: Variable<'a>, value: &TypedValue) -> Flow<()> {
        let name = variable.name;
        if value.ty.variants().contains(&Type::Marker(Marker::TypeHint)) {
            return self.refuse(
                self.error(format!("`{name}` is imported for type hints, and has no value here")),
            );
        }
        match value.ty {
            Type::Generator(id, _) if !self.types.is_stored(id) => {
                let spent = self.marker(Marker::Spent(id));
                self.write(variable, &spent)
            }
            _ => {
                self.types.store_generators_in(&value.ty);
                if self.types.canonical(&value.ty) == value.ty { Ok(()) } else { self.try_again() }
            }
        }
    }

    pub(super) fn assign_name(&mut self, name: &'a Name, value: &TypedValue) -> Flow<()> {
        let is_at_top_level =
            self.at.frame == MODULE || self.frame().iterable.is_some() && !self.output.is_in_case;
        match self.resolve(&name.text) {
            Some(variable) if variable.frame != MODULE || is_at_top_level => {
                self.write(variable, value)
            }
            _ => self.refuse(
                self.error(format!("no function around this one has a variable `{}`", name.text)),
            ),
        }
    }

    fn read_library(&mut self, name: &'a str) -> Flow<TypedValue> {
        let own = if let CodeOrigin::Library(module) = self.frame().origin {
            module.member(name)
        } else {
            None
        };
        if let Some(member) = own.or_else(|| library::builtin(name)) {
            return self.member_value(member);
        }
        let frames = self.frames_from(self.at.frame);
        let defined =
            frames.flat_map(|(_, frame)| frame.function.scope.locals.keys().map(String::as_str));
        self.refuse(library::undefined(name, self.at.span, defined))
    }

    pub(super) fn member_value(&mut self, member: Member) -> Flow<TypedValue> {
        match member {
            Member::Function(module, function) => {
                let closure = self.intern(Closure {
                    frame: Frame::of_library(module, function),
                    kind: ClosureKind::Plain,
                });
                self.compose(&[TypedValue::NONE], |parts| Type::Function(closure, parts))
            }
            Member::Constant(module, expression) => self.library_constant(module, expression),
            Member::Module(name) => Ok(self.marker(Marker::Module(name))),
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
            Purpose::LibraryConstant,
            Frame::of_library(module, LibraryModule::empty_function()),
        );
        let value = self.expression(expression);
        self.at = outer;
        value
    }

    /// Goes on in the frame that the current node has for that `purpose`.
    pub(super) fn enter_frame(&mut self, purpose: Purpose, frame: Frame<'a>) -> FrameId {
        let (key, inference) = (self.key(purpose), &mut self.inference);
        let id = *inference.frame_ids.entry(key).or_insert(FrameId(inference.frames.len() as u32));
        match inference.frames.get_mut(id.0 as usize) {
            Some(known) => *known = frame,
            None => inference.frames.push(frame),
        }
        (self.at.frame, self.at.context) = (id, key);
        id
    }

    pub(super) fn import(&mut self, module: &Name, member: Option<&Name>) -> Flow<TypedValue> {
        match (library::module(&module.text), member) {
            (Some(found), Some(member)) => self.module_member(found.name, member),
            (Some(found), None) => Ok(self.marker(Marker::Module(found.name))),
            (None, _) => {
                self.refuse(self.error(format!("the module `{}` is not supported", module.text)))
            }
        }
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
