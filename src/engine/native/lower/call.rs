//! Calls: finding what is called, and giving each parameter its value.

use super::attribute::takes_self;
use super::function::{Closure, ClosureKind};
use super::names::CodeOrigin;
use super::types::{ClosureId, Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::ObjectKind;
use crate::engine::native::library::{self, Class};
use crate::lang::CompileError;
use crate::lang::ast::{Call, Expression, ExpressionKind, Function, Parameter, ParameterKind};
use crate::wording::counted;

/// The functions whose results stay the same for a while, and then step.
const STEPPING: [&str; 6] = ["bit_length", "ceil", "floor", "int", "isqrt", "round"];

#[derive(Clone, Default)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<TypedValue>,
    /// A tuple of further ones, whose number is known only at run time.
    pub rest: Option<TypedValue>,
    pub keywords: Vec<(&'a str, TypedValue)>,
}

impl From<Vec<TypedValue>> for Arguments<'_> {
    fn from(positional: Vec<TypedValue>) -> Self {
        Self { positional, ..Self::default() }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: &'a Call) -> Flow<TypedValue> {
        let mut receiver_type = None;
        let callee = match &call.callee.kind {
            ExpressionKind::Attribute(owner, name) => {
                let (owner, whole) = (self.expression(owner)?, self.at.span);
                if owner.ty.is_text() && name.text == "format" {
                    return self
                        .arguments(call)
                        .and_then(|arguments| self.brace_format(&owner, &arguments));
                }
                receiver_type = self.library_name(&owner).and_then(Class::named);
                receiver_type.take_if(|_| name.text == "fromkeys");
                self.attribute(&owner, name).inspect(|_| self.at.span = whole)?
            }
            _ => self.expression(&call.callee)?,
        };
        let arguments = self.arguments(call)?;
        if let (Some(wanted), Some(given)) = (receiver_type, arguments.positional.first())
            && given.ty.variants().iter().all(|ty| Class::named(ty.class_name()) != Some(wanted))
        {
            return self.type_error(format!(
                "found {}, expected {}",
                given.ty.name(),
                wanted.python_name
            ));
        }
        let result = self.call_value(&callee, arguments)?;
        let name = match &call.callee.kind {
            ExpressionKind::Attribute(_, name) => Some(&*name.text),
            _ => call.callee.as_name(),
        };
        if name.is_some_and(|name| STEPPING.contains(&name)) {
            self.trace_step(result)
        } else {
            Ok(result)
        }
    }

    fn arguments(&mut self, call: &'a Call) -> Flow<Arguments<'a>> {
        let mut arguments = Arguments::default();
        for argument in &call.arguments {
            match (&arguments.rest, &argument.kind) {
                (_, ExpressionKind::Starred(items)) => {
                    self.unpack_argument(items, &mut arguments)?
                }
                (Some(rest), _) => self.append_item(&rest.clone(), argument)?,
                (None, _) => arguments.positional.push(self.expression(argument)?),
            }
        }
        for (keyword, value) in &call.keywords {
            arguments.keywords.push((&keyword.text, self.expression(value)?));
        }
        Ok(arguments)
    }

    fn unpack_argument(
        &mut self,
        items: &'a Expression,
        arguments: &mut Arguments<'a>,
    ) -> Flow<()> {
        let items = self.iterable(items)?;
        if let (Type::Tuple(_), None) = (&items.ty, &arguments.rest) {
            arguments.positional.extend(self.parts(&items));
            return Ok(());
        }
        let rest =
            arguments.rest.clone().map_or_else(|| self.new_container(ObjectKind::Tuple), Ok)?;
        arguments.rest = Some(rest.clone());
        self.call_library("sequences", "extend", vec![rest, items]).map(drop)
    }

    pub(super) fn library_member(&mut self, module: &str, name: &str) -> Flow<TypedValue> {
        match library::module(module)
            .and_then(|module| module.member(name).or_else(|| module.export(name)))
        {
            Some(member) => self.member_value(member),
            None => {
                self.refuse(CompileError::internal(&format!("the library lacks `{module}.{name}`")))
            }
        }
    }

    pub(super) fn call_library(
        &mut self,
        module: &str,
        name: &str,
        arguments: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        self.library_member(module, name)
            .and_then(|function| self.call_value(&function, arguments.into()))
    }

    pub(super) fn call_builtin(
        &mut self,
        name: &str,
        arguments: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        self.call_library("builtins", name, arguments)
    }

    pub(super) fn call_value(
        &mut self,
        callee: &TypedValue,
        arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        self.split(callee, &mut |this, callee| match callee.ty {
            Type::Function(closure, _) => {
                let carried = this.parts(callee);
                this.call_closure(closure, carried, arguments.clone())
            }
            Type::Marker(Marker::Intrinsic(intrinsic)) => {
                this.intrinsic(intrinsic, &arguments.positional)
            }
            Type::Marker(Marker::Native(native)) => this.native(native, &arguments.positional),
            _ => this.type_error(format!("{} cannot be called", callee.ty.name())),
        })
    }

    pub(super) fn call_closure(
        &mut self,
        id: ClosureId,
        mut carried: Vec<TypedValue>,
        mut arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        let closure = self.closure(id);
        if closure.kind == ClosureKind::Method {
            arguments.positional.insert(0, std::mem::replace(&mut carried[0], TypedValue::NONE));
        }
        let plain = self.intern(Closure { kind: ClosureKind::Plain, ..closure });
        if closure.kind == ClosureKind::Cached {
            return self.call_cached(plain, carried, arguments);
        }
        let values = self.bind_arguments(closure, &carried[1..], arguments)?;
        self.invoke(plain, [&carried[..1], &values].concat())
    }

    /// `plain` is the function without its cache.
    fn call_cached(
        &mut self,
        plain: ClosureId,
        mut carried: Vec<TypedValue>,
        arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        let (closure, cache) = (self.closure(plain), carried.split_off(carried.len() - 2));
        let (positional, keywords) =
            (arguments.positional.len(), arguments.keywords.iter().map(|&(name, _)| name));
        let is_plain = arguments.keywords.is_empty()
            && (arguments.rest.is_some() || positional == closure.frame.function.parameters.len());
        // Python keeps calls apart that spell the same arguments differently. A lone one is -1.
        let spelling = match &*format!("{positional} {}", keywords.collect::<Vec<_>>().join(" ")) {
            _ if is_plain && carried.len() == 1 => TypedValue::NONE,
            "1 " => self.integer(-1),
            other => {
                let number = self.text_id(other);
                self.integer(number.into())
            }
        };
        let values = self.bind_arguments(closure, &carried[1..], arguments)?;
        let (function, values) =
            (self.compose(&carried, |parts| Type::Function(plain, parts))?, self.tuple(&values)?);
        self.call_library(
            "functools",
            "_call_cached",
            [cache, vec![function, values, spelling]].concat(),
        )
    }

    /// A value for each parameter. A user's function carries its `defaults`.
    fn bind_arguments(
        &mut self,
        closure: Closure<'a>,
        defaults: &[TypedValue],
        arguments: Arguments<'a>,
    ) -> Flow<Vec<TypedValue>> {
        let (function, Arguments { positional, rest, keywords }) =
            (closure.frame.function, arguments);
        let (name, parameters) = (function.name.text.trim_end_matches('_'), &function.parameters);
        let mut values = self.bind_positional(function, positional, rest, &keywords)?;
        values.resize(parameters.len(), None);
        for (keyword, value) in keywords {
            let named = parameters
                .iter()
                .position(|each| each.name.text == keyword && each.kind != ParameterKind::Rest);
            let Some(index) = named else {
                let error = CompileError::wrong_type(
                    self.at.span,
                    format!("`{name}` has no parameter `{keyword}` here"),
                );
                return self.refuse(error.suggest(keyword, function.parameter_names()));
            };
            if values[index].replace(value).is_some() {
                return self.type_error(format!("`{name}` is given `{keyword}` twice"));
            }
        }
        let mut defaults = defaults.iter();
        let complete = |(value, parameter): (Option<TypedValue>, &'a Parameter)| {
            let carried = parameter.default.as_ref().and_then(|_| defaults.next());
            match (value.or(carried.cloned()), &parameter.default, closure.frame.origin) {
                (Some(value), ..) => Ok(value),
                (None, Some(default), CodeOrigin::Library(module)) => {
                    self.library_constant(module, default)
                }
                _ => {
                    self.type_error(format!("`{name}` needs a value for `{}`", parameter.name.text))
                }
            }
        };
        values.into_iter().zip(parameters).map(complete).collect()
    }

    /// The values of the plain parameters as far as they are given, and that of any `*rest`.
    fn bind_positional(
        &mut self,
        function: &Function,
        mut given: Vec<TypedValue>,
        mut rest: Option<TypedValue>,
        keywords: &[(&str, TypedValue)],
    ) -> Flow<Vec<Option<TypedValue>>> {
        let plain: Vec<_> = function
            .parameters
            .iter()
            .take_while(|each| each.kind == ParameterKind::Plain)
            .collect();
        let takes_rest = function
            .parameters
            .get(plain.len())
            .is_some_and(|each| each.kind == ParameterKind::Rest);
        let is_open = |parameter: &&&Parameter| {
            keywords.iter().all(|(keyword, _)| *keyword != parameter.name.text)
        };
        let open = plain.iter().skip(given.len()).take_while(is_open).count();
        if let Some(items) = rest.take_if(|_| open > 0 || !takes_rest) {
            given.extend(self.unpack(
                &items,
                open + usize::from(takes_rest),
                takes_rest.then_some(open),
            )?);
            rest = if takes_rest { given.pop() } else { None };
        }
        let surplus = given.split_off(plain.len().min(given.len()));
        let mut values: Vec<_> = given.into_iter().map(Some).collect();
        if takes_rest {
            values.resize(plain.len(), None);
            values.push(Some(self.gather_rest(&surplus, rest)?));
        } else if !surplus.is_empty() {
            let name = function.name.text.trim_end_matches('_');
            let most = plain.len().saturating_sub(takes_self(function).into());
            return self.type_error(format!(
                "`{name}` takes at most {}, not {}",
                counted(most, "argument"),
                most + surplus.len()
            ));
        }
        Ok(values)
    }

    /// A tuple of `first`, and then the items of `rest`.
    fn gather_rest(&mut self, first: &[TypedValue], rest: Option<TypedValue>) -> Flow<TypedValue> {
        match rest {
            None => self.tuple(first),
            Some(rest) if first.is_empty() && rest.ty.kind() == Some(ObjectKind::Tuple) => Ok(rest),
            Some(rest) => {
                let ty = self.container_type(ObjectKind::Tuple);
                let all = self.array_of(ty, first)?;
                self.call_library("sequences", "extend", vec![all.clone(), rest]).map(|_| all)
            }
        }
    }
}
