//! What a name stands for: a variable of some frame, or something of the library.

use super::cells::Access;
use super::frame::{CodeOrigin, Frame, MODULE};
use super::function::is_recursive;
use super::locals::{Binding, Variable};
use super::types::{FrameId, Marker, Type};
use super::{Flow, Halt, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::library::{self, LibraryModule, Member};
use crate::lang::CompileError;
use crate::lang::ast::{Expression, Function, Name};

impl<'a> Lowerer<'a> {
    pub(super) fn frame(&self) -> &Frame<'a> {
        &self.inference.frames[self.at.frame.0 as usize]
    }

    pub(super) fn frames_from(
        &self,
        innermost: FrameId,
    ) -> impl Iterator<Item = (FrameId, &Frame<'a>)> {
        let with_frame = |id: FrameId| (id, &self.inference.frames[id.0 as usize]);
        std::iter::successors(Some(with_frame(innermost)), move |(_, frame)| {
            frame.outer.map(with_frame)
        })
    }

    /// The variable that `name` means in a function that is defined in `frame`.
    fn resolve_within(&self, frame: FrameId, name: &'a str) -> Option<Variable<'a>> {
        let scopes = self.frames_from(frame).map(|(id, frame)| (id, &frame.function.scope));
        scopes.filter(|(_, scope)| !scope.is_class).find_map(|(frame, scope)| {
            match scope.locals.contains_key(name) {
                true => Some(Variable { frame, name }),
                false => scope.globals.contains(name).then_some(Variable { frame: MODULE, name }),
            }
        })
    }

    pub(super) fn resolve(&self, name: &'a str) -> Option<Variable<'a>> {
        let (frame, scope) = (self.at.frame, &self.frame().function.scope);
        match scope.is_class && scope.locals.contains_key(name) {
            true => Some(Variable { frame, name }),
            false => self.resolve_within(frame, name),
        }
    }

    /// Those that `function` takes from the frame `outer`, where it is defined, and from around
    /// that.
    pub(super) fn free_variables(
        &self,
        function: &'a Function,
        outer: FrameId,
    ) -> impl Iterator<Item = Variable<'a>> {
        function.scope.free.iter().filter_map(move |name| self.resolve_within(outer, name))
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
        self.read_variable(self.resolve(name), name)
    }

    fn read_variable(&mut self, variable: Option<Variable<'a>>, name: &'a str) -> Flow<TypedValue> {
        let Some(variable) = variable else { return self.read_library(name) };
        let mut value = self.content(variable)?;
        if value.ty.may_be_unbound() {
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
        let is_local = !is_global && variable.frame == self.at.frame;
        let class = if is_local { ErrorClass::UnboundLocalError } else { ErrorClass::NameError };
        let is_of_class = self.inference.frames[variable.frame.0 as usize].function.scope.is_class;
        let has_other = is_of_class
            || is_global
                && (self.library_global(name).is_some() || library::is_builtin_of_python(name));
        // A later turn of a loop may assign it.
        if value.ty == Type::UNBOUND && !has_other {
            return match self.keep_joined(variable) {
                true => self.raise_or_refuse(class, self.error(complaint)),
                false => Err(Halt::TypeUnknown),
            };
        }
        self.keep_joined(variable);
        let bound = self.split(value, &mut |this, variant| match variant.ty == Type::UNBOUND {
            true if is_of_class => this.read_variable(this.resolve_within(MODULE, name), name),
            true if has_other
                && (value.ty == Type::UNBOUND || this.library_global(name).is_some()) =>
            {
                this.read_library(name)
            }
            true if has_other => this.fail(ErrorClass::Unsupported, complaint.clone()),
            true => this.fail(class, complaint.clone()),
            false => Ok(variant.clone()),
        })?;
        if !has_other {
            self.narrow(name, &bound)?;
        }
        Ok(bound)
    }

    /// A generator is inlined where it is used, so a variable can give it up only once. One that is
    /// wanted again has to be stored.
    fn take_once(&mut self, variable: Variable<'a>, value: &TypedValue) -> Flow<()> {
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
        match self.resolve(&name.text) {
            Some(variable) => self.write(variable, value),
            _ => self.refuse(
                self.error(format!("no function around this one has a variable `{}`", name.text)),
            ),
        }
    }

    /// What `name` means where the file has not assigned it.
    pub(super) fn library_global(&self, name: &str) -> Option<Member> {
        let starred = self.output.starred.iter().rev().find_map(|module| module.export(name));
        starred.or_else(|| library::builtin(name))
    }

    fn read_library(&mut self, name: &'a str) -> Flow<TypedValue> {
        let member = match self.frame().origin {
            CodeOrigin::Library(module) => module.member(name).or_else(|| library::builtin(name)),
            _ if name == "__name__" && self.is_script => return Ok(self.text("__main__")),
            _ => self.library_global(name),
        };
        if let Some(member) = member {
            return self.member_value(member);
        } else if self.output.starred.iter().any(|module| module.name == "typing")
            && name.starts_with(char::is_uppercase)
        {
            return Ok(self.marker(Marker::TypeHint));
        }
        let frames = self.frames_from(self.at.frame);
        let defined =
            frames.flat_map(|(_, frame)| frame.function.scope.locals.keys().map(String::as_str));
        let error = library::undefined(name, self.at.span, defined, self.is_script);
        // Python's own modules have names that the library's lack.
        match library::is_builtin_of_python(name)
            || !self.output.starred.is_empty()
            || self.frame().is_library()
        {
            true => self.refuse(error),
            false => self.raise_or_refuse(ErrorClass::NameError, error),
        }
    }

    pub(super) fn member_value(&mut self, member: Member) -> Flow<TypedValue> {
        match member {
            Member::Function(module, function) => {
                let closure = self.intern(Frame::of_library(module, function));
                let value =
                    self.compose(&[TypedValue::NONE], |parts| Type::Function(closure, parts))?;
                match &function.decorators[..] {
                    [decorator] if !is_recursive(function) => {
                        let decorator = self.library_constant(module, decorator)?;
                        self.call_value(&decorator, vec![value].into())
                    }
                    _ => Ok(value),
                }
            }
            Member::Class(module, class) => {
                let class = self.library_class(module, class);
                Ok(self.marker(Marker::Class(class)))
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

    fn importable(&mut self, name: &Name) -> Flow<&'static LibraryModule> {
        self.point_to(name.span);
        match library::public_modules(self.is_script).find(|module| module.name == name.text) {
            Some(module) => Ok(module),
            None => self.refuse(library::no_module(&name.text, self.at.span, self.is_script)),
        }
    }

    pub(super) fn import(&mut self, module: &Name, member: Option<&Name>) -> Flow<TypedValue> {
        let module = self.importable(module)?;
        match member {
            Some(member) => self.module_member(module.name, member),
            None => Ok(self.marker(Marker::Module(module.name))),
        }
    }

    pub(super) fn import_all(&mut self, module: &Name) -> Flow<()> {
        let module = self.importable(module)?;
        if module.name == "os" {
            return self.refuse(CompileError::new(self.at.span, "`os.open` is not supported"));
        }
        self.output.starred.push(module);
        for name in module.exports() {
            if let Some((variable, member)) = self.resolve(name).zip(module.export(name)) {
                self.member_value(member).and_then(|value| self.write(variable, &value))?;
            }
        }
        Ok(())
    }

    pub(super) fn module_member(&mut self, module: &'static str, name: &Name) -> Flow<TypedValue> {
        let Some(module) = library::module(module) else { return self.runtime_member(&name.text) };
        self.point_to(name.span);
        match module.export(&name.text) {
            Some(member) => self.member_value(member),
            None if module.name == "typing" && name.text.starts_with(char::is_uppercase) => {
                Ok(self.marker(Marker::TypeHint))
            }
            None => self.refuse(module.lacks(&name.text, self.at.span)),
        }
    }
}
