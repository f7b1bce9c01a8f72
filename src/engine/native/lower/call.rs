//! Calls: finding what is called, and giving each parameter its value.

use super::arguments::{Arguments, takes_self};
use super::frame::{CodeOrigin, Frame};
use super::probe::STEPPING;
use super::types::{ClosureId, Marker, Shape, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass, ObjectKind};
use crate::engine::native::library::{self, public_name};
use crate::lang::CompileError;
use crate::lang::ast::{Call, Expression, ExpressionKind, Parameter, ParameterKind, UNPACKED};
use crate::wording::counted;

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: &'a Call) -> Flow<TypedValue> {
        let callee = match &call.callee.kind {
            ExpressionKind::Attribute(owner, name) => {
                let (owner, whole) = (self.expression(owner)?, self.at.span);
                self.attribute(&owner, name).inspect(|_| self.at.span = whole)?
            }
            ExpressionKind::Name(name) if name == "super" && self.resolve(name).is_none() => {
                return self.expressions(&call.arguments).and_then(|it| self.super_of(&it));
            }
            _ => self.expression(&call.callee)?,
        };
        let arguments = self.arguments(call)?;
        if let Some(result) = self.probed_call(call, &callee, &arguments) {
            return result;
        }
        let result = self.call_unpacking(&callee, arguments)?;
        let name = match &call.callee.kind {
            ExpressionKind::Attribute(_, name) => Some(&*name.text),
            _ => call.callee.as_name(),
        };
        if name.is_some_and(|name| STEPPING.contains(&name)) {
            self.probe_step(result)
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
                (Some(_), _) => arguments.trailing.push(self.expression(argument)?),
                (None, _) => arguments.positional.push(self.expression(argument)?),
            }
        }
        for (keyword, value) in &call.keywords {
            arguments.keywords.push((&keyword.text, self.expression(value)?));
        }
        Ok(arguments)
    }

    /// Calls `callee` with the keywords of each `**` among the `arguments` in its place.
    fn call_unpacking(
        &mut self,
        callee: &TypedValue,
        arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        let names = || arguments.keywords.iter().map(|&(name, _)| name);
        let Some(position) = names().position(|name| name == UNPACKED) else {
            let repeated =
                names().enumerate().find(|&(at, name)| names().take(at).any(|it| it == name));
            return match repeated {
                Some((_, name)) => self.refuse(self.error(format!("`{name}` is given twice"))),
                None => self.call_value(callee, arguments),
            };
        };
        self.split(&arguments.keywords[position].1, &mut |this, others| {
            let Type::Struct(Shape::Keywords(id), _) = others.ty else {
                return this
                    .refuse(this.error("`**` in a call can only pass on a parameter's keywords"));
            };
            let (values, mut arguments) = (this.parts(others), arguments.clone());
            let names = this.inference.keyword_names[id as usize].iter().copied();
            arguments.keywords.splice(position..=position, names.zip(values));
            this.call_unpacking(callee, arguments)
        })
    }

    fn unpack_argument(
        &mut self,
        items: &'a Expression,
        arguments: &mut Arguments<'a>,
    ) -> Flow<()> {
        let items = self.iterable(items)?;
        let items = self.as_plain_tuple(&items);
        if let (Type::Tuple(_), None) = (&items.ty, &arguments.rest) {
            arguments.positional.extend(self.parts(&items));
            return Ok(());
        }
        self.move_trailing_to_rest(arguments)?;
        let rest =
            arguments.rest.clone().map_or_else(|| self.new_container(ObjectKind::Tuple), Ok)?;
        arguments.rest = Some(rest.clone());
        self.call_library("sequences", "extend", vec![rest, items]).map(drop)
    }

    fn move_trailing_to_rest(&mut self, arguments: &mut Arguments<'a>) -> Flow<()> {
        let Some(rest) = arguments.rest.clone().filter(|_| !arguments.trailing.is_empty()) else {
            return Ok(());
        };
        let trailing = self.display(&std::mem::take(&mut arguments.trailing))?;
        self.call_library("sequences", "extend", vec![rest, trailing]).map(drop)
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
            Type::Struct(Shape::Method, _) => {
                let (function, mut arguments) = (this.part(callee, 0), arguments.clone());
                arguments.positional.insert(0, this.part(callee, 1));
                this.call_value(&function, arguments)
            }
            Type::Marker(Marker::Class(_)) | Type::Object(ObjectKind::Class(_), _) => {
                this.construct(callee, arguments.clone())
            }
            Type::Marker(Marker::TypeHint) => {
                this.refuse(this.error("a type hint cannot be called here"))
            }
            _ => this.call_method_with(callee, "__call__", arguments.clone(), "cannot be called"),
        })
    }

    pub(super) fn call_closure(
        &mut self,
        id: ClosureId,
        carried: Vec<TypedValue>,
        mut arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        let frame = self.closure(id);
        let parameters = &frame.function.parameters;
        let takes_rest = parameters.iter().any(|each| each.kind == ParameterKind::Rest);
        if takes_rest {
            self.move_trailing_to_rest(&mut arguments)?;
        }
        let is_open = |parameter: &&Parameter| {
            parameter.is_positional()
                && arguments.keywords.iter().all(|(keyword, _)| *keyword != parameter.name.text)
        };
        let open: Vec<_> =
            parameters.iter().skip(arguments.positional.len()).take_while(is_open).collect();
        let Some(items) = arguments.rest.take_if(|_| !open.is_empty() || !takes_rest) else {
            let values = self.bind_arguments(frame, &carried[1..], arguments)?;
            return self.invoke(id, [&carried[..1], &values].concat());
        };
        // There is a call for each number of items that the function can take.
        let (len, end) = (self.length(&items)?, self.label());
        let required = open.iter().filter(|parameter| parameter.default.is_none()).count();
        let trailing = std::mem::take(&mut arguments.trailing);
        let mut counts = (required..=open.len()).filter_map(|all| all.checked_sub(trailing.len()));
        let (earlier_error, mut errors, ways) =
            (self.output.error.take(), Vec::new(), counts.clone().count());
        let misfit = counts.try_for_each(|count| {
            let (next, has_more, wanted) =
                (self.label(), takes_rest && count == open.len(), self.integer(count as i64).value);
            let fits = self.compare(
                if has_more { Condition::AtMost } else { Condition::Equal },
                wanted,
                len,
            );
            let result = self.leave_unless(fits, true, next).and_then(|()| {
                let mut arguments = arguments.clone();
                arguments.positional.extend(self.items_of_sequence(
                    &items,
                    count + usize::from(has_more),
                    has_more.then_some(count),
                )?);
                arguments.rest = arguments.positional.pop_if(|_| has_more);
                arguments.positional.extend_from_slice(&trailing);
                self.call_closure(id, carried.clone(), arguments)
            });
            self.finish_at(end, result);
            errors.extend(self.output.error.take());
            self.land(next).map(drop)
        });
        self.settle_errors(earlier_error, errors, ways);
        let complaint = format!(
            "`{}` cannot take this number of arguments",
            public_name(&frame.function.name.text)
        );
        _ = misfit.and_then(|()| self.fail::<()>(ErrorClass::TypeError, complaint));
        self.land(end)
    }

    /// For a call that does not fit the function of `frame`.
    fn misfit<T>(&mut self, frame: Frame<'a>, complaint: &str, keyword: Option<&str>) -> Flow<T> {
        let name = public_name(&frame.function.name.text);
        let mut error = CompileError::wrong_type(self.at.span, format!("`{name}` {complaint}"));
        if let Some(keyword) = keyword {
            error = error.suggest(keyword, frame.function.parameter_names());
        }
        if frame.is_library() {
            self.refuse(error)
        } else {
            self.raise_or_refuse(ErrorClass::TypeError, error)
        }
    }

    /// A value for each parameter. A user's function carries its `defaults`.
    fn bind_arguments(
        &mut self,
        frame: Frame<'a>,
        defaults: &[TypedValue],
        arguments: Arguments<'a>,
    ) -> Flow<Vec<TypedValue>> {
        let (parameters, Arguments { positional, rest, keywords, .. }) =
            (&frame.function.parameters, arguments);
        let mut values = self.bind_positional(frame, positional, rest)?;
        values.resize(parameters.len(), None);
        let takes_others =
            parameters.last().is_some_and(|last| last.kind == ParameterKind::Keywords);
        let mut others = Vec::new();
        for (keyword, value) in keywords {
            let is_named = |each: &Parameter| {
                each.name.text == keyword
                    && matches!(each.kind, ParameterKind::Plain | ParameterKind::KeywordOnly)
            };
            match parameters.iter().position(is_named) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                Some(_) => return self.misfit(frame, &format!("is given `{keyword}` twice"), None),
                None if takes_others => others.push((keyword, value)),
                None => {
                    return self.misfit(
                        frame,
                        &format!("has no parameter `{keyword}` here"),
                        Some(keyword),
                    );
                }
            }
        }
        if takes_others {
            values[parameters.len() - 1] = Some(self.keywords(others)?);
        }
        let mut defaults = defaults.iter();
        let complete = |(value, parameter): (Option<TypedValue>, &'a Parameter)| {
            let carried = parameter.default.as_ref().and_then(|_| defaults.next());
            match (value.or(carried.cloned()), &parameter.default, frame.origin) {
                (Some(value), ..) => Ok(value),
                (None, Some(default), CodeOrigin::Library(module)) => {
                    self.library_constant(module, default)
                }
                _ => self.misfit(
                    frame,
                    &format!("needs a value for `{}`", parameter.name.text),
                    None,
                ),
            }
        };
        values.into_iter().zip(parameters).map(complete).collect()
    }

    fn keywords(&mut self, pairs: Vec<(&'a str, TypedValue)>) -> Flow<TypedValue> {
        let (names, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let all = &mut self.inference.keyword_names;
        let id = all.iter().position(|known| *known == names).unwrap_or(all.len());
        if id == all.len() {
            all.push(names);
        }
        self.compose(&values, |parts| Type::Struct(Shape::Keywords(id as u32), parts))
    }

    /// The values of the positional parameters as far as they are given, and that of any `*rest`.
    fn bind_positional(
        &mut self,
        frame: Frame<'a>,
        mut given: Vec<TypedValue>,
        rest: Option<TypedValue>,
    ) -> Flow<Vec<Option<TypedValue>>> {
        let parameters = &frame.function.parameters;
        let plain = parameters.iter().take_while(|each| each.is_positional()).count();
        let surplus = given.split_off(plain.min(given.len()));
        let mut values: Vec<_> = given.into_iter().map(Some).collect();
        if parameters.get(plain).is_some_and(|each| each.kind == ParameterKind::Rest) {
            values.resize(plain, None);
            values.push(Some(self.gather_rest(&surplus, rest)?));
        } else if !surplus.is_empty() {
            let most = plain.saturating_sub(takes_self(frame.function).into());
            return self.misfit(
                frame,
                &format!(
                    "takes at most {}, not {}",
                    counted(most, "argument"),
                    most + surplus.len()
                ),
                None,
            );
        }
        Ok(values)
    }

    /// A tuple of `first`, and then the items of `rest`.
    fn gather_rest(&mut self, first: &[TypedValue], rest: Option<TypedValue>) -> Flow<TypedValue> {
        match rest {
            None => self.display(first),
            Some(rest) if first.is_empty() && rest.ty.kind() == Some(ObjectKind::Tuple) => Ok(rest),
            Some(rest) => {
                let ty = self.container_type(ObjectKind::Tuple);
                let all = self.array_of(ty, first)?;
                self.call_library("sequences", "extend", vec![all.clone(), rest]).map(|_| all)
            }
        }
    }
}
