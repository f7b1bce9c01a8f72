//! Functions that are not inlined: one routine for each set of argument types.
//!
//! Such a function gets the outer variables that it uses as further arguments, and returns those
//! that it assigns. Their owner waits meanwhile, so no copy can go stale.

use super::flow::Binding;
use super::function::Consumer;
use super::names::ScopedName;
use super::{Body, Flow, Halt, Key, Lowerer, Place, TypedValue};
use crate::engine::native::ir::{Callee, Instruction, Register, Terminator};
use crate::engine::native::types::{ClosureId, Type};

/// A recursive function that takes more than this would be slower than a user expects.
const MAX_WORDS: usize = 1000;

pub(super) struct Instance<'a> {
    closure: ClosureId,
    is_in_case: bool,
    captured: Captured<'a>,
    /// The types of the arguments, then of the captured variables, in the first call.
    first_inputs: Vec<Type>,
    /// Those in every call, the recursive ones too.
    inputs: Vec<Binding>,
    /// The types of the result, then of the assigned variables; `None` if it never returns.
    outputs: Option<Vec<Type>>,
}

#[derive(Clone, Default, PartialEq)]
struct Captured<'a> {
    read: Vec<ScopedName<'a>>,
    assigned: Vec<ScopedName<'a>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn active_instance(&self, closure: ClosureId) -> Option<usize> {
        self.output
            .active_instances
            .iter()
            .copied()
            .find(|&index| self.inference.instances[index].closure == closure)
    }

    pub(super) fn call_instance(
        &mut self,
        closure: ClosureId,
        mut inputs: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let active = self.active_instance(closure);
        let captured = active.map_or_else(
            || self.captured_by(closure, &inputs),
            |index| self.inference.instances[index].captured.clone(),
        );
        for &variable in &captured.read {
            let value = self.peek(variable);
            if value.ty == Type::UNBOUND {
                self.keep_joined(variable);
            } else if value.ty.any(&mut |ty| matches!(ty, Type::Generator(..))) {
                return self.refuse_stored_generator(&format!(
                    "`{}` is used by another function",
                    variable.1
                ));
            }
            inputs.push(value);
        }
        if inputs.iter().map(|input| input.words.len()).sum::<usize>() > MAX_WORDS {
            return self.refuse(self.error("this function uses too many values"));
        }
        self.output.code.is_recursive |= active.is_some();
        let index = active.unwrap_or_else(|| self.instance_for(closure, &captured, &inputs));
        let arguments = self.pass_inputs(index, &inputs)?;
        let routine =
            self.output.routines.get(&index).copied().unwrap_or_else(|| self.lower_instance(index));

        let types = self.inference.instances[index].outputs.clone();
        let outputs: Vec<_> =
            types.iter().flatten().map(|ty| self.fresh(self.types.canonical(ty))).collect();
        let (results, site) =
            (outputs.iter().flat_map(|output| output.words.clone()).collect(), self.site(""));
        self.builder().emit(Instruction::Call {
            callee: Callee::Routine(routine),
            arguments,
            results,
            site,
        });
        let (result, assigned) = outputs.split_first().ok_or(Halt)?;
        captured
            .assigned
            .iter()
            .zip(assigned)
            .for_each(|(&variable, value)| self.write(variable, value));
        Ok(result.clone())
    }

    /// The outer variables of `closure`, and of every closure that it may call.
    fn captured_by(&self, closure: ClosureId, arguments: &[TypedValue]) -> Captured<'a> {
        let (mut captured, mut seen) = (Captured::default(), Vec::new());
        let mut pending: Vec<_> = arguments
            .iter()
            .flat_map(|argument| self.closures_in(&argument.ty))
            .chain([closure])
            .collect();
        while let Some(next) = pending.pop() {
            if seen.contains(&next) {
                continue;
            }
            seen.push(next);
            for variable in self.free_variables(next).filter(|&variable| !self.is_global(variable))
            {
                if self.closure(next).frame.function.scope.nonlocal.contains(variable.1) {
                    captured.assigned.push(variable);
                }
                captured.read.push(variable);
                pending.extend(
                    self.body
                        .environment
                        .get(&variable)
                        .into_iter()
                        .flat_map(|binding| self.closures_in(&binding.ty)),
                );
            }
        }
        for variables in [&mut captured.read, &mut captured.assigned] {
            variables.sort();
            variables.dedup();
        }
        captured
    }

    fn instance_for(
        &mut self,
        closure: ClosureId,
        captured: &Captured<'a>,
        inputs: &[TypedValue],
    ) -> usize {
        let is_in_case = self.is_in_case();
        let fits = |instance: &Instance<'a>| {
            (instance.closure, instance.is_in_case, &instance.captured)
                == (closure, is_in_case, captured)
                && instance
                    .first_inputs
                    .iter()
                    .zip(inputs)
                    .all(|(ty, input)| self.types.are_same(ty, &input.ty))
        };
        self.inference.instances.iter().position(fits).unwrap_or_else(|| {
            let first_inputs = inputs.iter().map(|input| input.ty.clone()).collect();
            let inputs = inputs.iter().map(|input| self.binding_of(input)).collect();
            self.inference.instances.push(Instance {
                closure,
                is_in_case,
                captured: captured.clone(),
                first_inputs,
                inputs,
                outputs: None,
            });
            self.inference.instances.len() - 1
        })
    }

    /// Widens the instance to take `inputs` too, and returns their words as it takes them.
    fn pass_inputs(&mut self, index: usize, inputs: &[TypedValue]) -> Flow<Vec<Register>> {
        let mut words = Vec::new();
        for (position, input) in inputs.iter().enumerate() {
            let known = self.inference.instances[index].inputs[position].clone();
            let joined = self.join_bindings(&known, &self.binding_of(input));
            self.types.has_changed |= joined != known;
            words.extend(self.coerce(input, &joined.ty)?.words);
            self.inference.instances[index].inputs[position] = joined;
        }
        Ok(words)
    }

    fn lower_instance(&mut self, index: usize) -> usize {
        let routine = self.output.code.routines.len();
        self.output.code.routines.push(Default::default());
        self.output.routines.insert(index, routine);
        self.output.active_instances.push(index);
        let (outer_body, outer_place) = (std::mem::take(&mut self.body), self.at);
        // Its code is the same for every caller.
        self.at = Place { context: Key(u32::MAX - index as u32), node: 0, ..outer_place };
        _ = self.instance_body(index);

        let Body { builder, .. } = std::mem::replace(&mut self.body, outer_body);
        self.at = outer_place;
        self.output.active_instances.pop();
        let lowered = &mut self.output.code.routines[routine];
        *lowered = builder.routine;
        lowered.results =
            self.inference.instances[index].outputs.iter().flatten().map(Type::words).sum();
        routine
    }

    fn instance_body(&mut self, index: usize) -> Flow<()> {
        let Instance { closure, ref captured, ref inputs, .. } = self.inference.instances[index];
        let (captured, inputs) = (captured.clone(), inputs.clone());
        let mut arguments: Vec<_> = inputs.iter().map(|input| self.parameter(input)).collect();
        let outer_values = arguments.split_off(arguments.len() - captured.read.len());
        captured
            .read
            .iter()
            .zip(&outer_values)
            .for_each(|(&variable, value)| self.write(variable, value));
        captured.assigned.iter().for_each(|&variable| _ = self.keep_joined(variable));
        self.count_step();
        let exit = self.label();
        self.run(
            closure,
            &self.closure(closure).frame.function.body,
            arguments,
            exit,
            Consumer::Nobody,
        );

        let mut outputs = vec![self.land(exit)?];
        outputs.extend(captured.assigned.iter().map(|&variable| self.peek(variable)));
        let known = self.inference.instances[index].outputs.clone();
        let earlier =
            |position: usize| known.as_ref().map_or(&Type::Never, |known| &known[position]);
        let types: Vec<_> = outputs
            .iter()
            .enumerate()
            .map(|(position, output)| self.types.join(earlier(position), &output.ty))
            .collect();
        self.types.has_changed |= known.as_ref() != Some(&types);
        self.inference.instances[index].outputs = Some(types.clone());
        let words = outputs
            .iter()
            .zip(&types)
            .map(|(output, ty)| Ok(self.coerce(output, ty)?.words))
            .collect::<Flow<Vec<_>>>()?;
        self.builder().end(Terminator::Return(words.concat()));
        Ok(())
    }

    /// The next parameters of the routine, with the words that are the same in every call as
    /// constants.
    pub(super) fn parameter(&mut self, binding: &Binding) -> TypedValue {
        let mut value = self.fresh(self.types.canonical(&binding.ty));
        self.builder().routine.parameters.extend(&value.words);
        for (word, constant) in value.words.iter_mut().zip(&*binding.constants) {
            *word = constant.map_or(*word, |constant| self.builder().immediate(constant));
        }
        value
    }
}
