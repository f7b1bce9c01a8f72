//! Calls of the runtime's functions.

use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Callee, Instruction, Register};
use crate::engine::native::raw::{ParameterType, Returned};
use crate::engine::native::runtime::native;
use crate::engine::native::types::Type;

impl Lowerer<'_> {
    /// Calls a function of the runtime, with each argument converted to what that takes.
    pub(super) fn native(&mut self, name: &str, arguments: &[TypedValue]) -> Flow<TypedValue> {
        let Some(function) =
            native(name).filter(|function| function.parameters.len() == arguments.len())
        else {
            return self
                .refuse(self.error(format!("the runtime lacks `{name}` for these arguments")));
        };
        // A function that changes a list takes it first.
        if function.parameters.first() == Some(&ParameterType::Array) {
            for ty in arguments[0].ty.variants() {
                self.output.changed.extend(if let &Type::Container(_, aliases) = ty {
                    Some(aliases)
                } else {
                    None
                });
            }
        }
        let mut words = Vec::new();
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            words.extend(self.native_argument(parameter, argument)?);
        }
        let ty = match function.result {
            Returned::None => Type::None,
            Returned::Bool => Type::Bool,
            Returned::Int => Type::Int,
            Returned::Float => Type::Float,
            Returned::Str => Type::Str,
            Returned::Object => arguments[0].ty.clone(),
        };
        Ok(TypedValue { words: self.call_native(name, words, ty.words())?, ty })
    }

    fn native_argument(
        &mut self,
        parameter: ParameterType,
        argument: &TypedValue,
    ) -> Flow<Vec<Register>> {
        let (expected, fits): (_, fn(&Type) -> bool) = match parameter {
            ParameterType::Int => return self.index_word(argument).map(|word| vec![word]),
            ParameterType::Float => return self.float_word(argument).map(|word| vec![word]),
            ParameterType::View => {
                return Ok([vec![self.shape(&argument.ty)], argument.words.clone()].concat());
            }
            ParameterType::Str => ("a str", |ty| *ty == Type::Str),
            ParameterType::Array => ("a list", Type::is_array),
            ParameterType::Table => (
                "a dict or a set",
                |ty| matches!(ty, Type::Container(container, _) if !container.is_array()),
            ),
            ParameterType::Shape => ("a shape", |_| false),
        };
        let fitting = self.split(argument, &mut |this, argument| match fits(&argument.ty) {
            true if parameter == ParameterType::Str => Ok(argument.clone()),
            true => Ok(TypedValue::of(Type::Int, argument.words[0])),
            false => this.type_error(format!("found {}, expected {expected}", argument.ty.name())),
        });
        fitting.map(|fitting| fitting.words)
    }

    /// The same for arguments that are ready, and a result of so many words.
    pub(super) fn call_native(
        &mut self,
        name: &str,
        arguments: Vec<Register>,
        words: usize,
    ) -> Flow<Vec<Register>> {
        let function = native(name).ok_or(Halt)?;
        let results: Vec<_> = (0..words)
            .map(|_| self.builder().register(function.result == Returned::Float))
            .collect();
        let site = self.site("");
        self.builder().emit(Instruction::Call {
            callee: Callee::Native(function),
            arguments,
            results: results.clone(),
            site,
        });
        Ok(results)
    }
}
