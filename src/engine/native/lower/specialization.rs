//! Functions that are not inlined, and generators that are stored: one routine for each set of
//! argument types.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::build::is_too_large;
use super::cells::Constancy;
use super::control::{Consumer, Control};
use super::types::{ClosureId, SpecializationId, Type};
use super::{Body, Flow, Halt, Key, Lowerer, Place, Purpose, TypedValue};
use crate::engine::native::ir::{
    BlockId, Cause, ErrorClass, Op, Routine, RoutineId, Terminator, Value,
};

/// A function with more sets of argument types than this gets one routine for all further ones.
/// Each level of helpers could otherwise double their number.
const MAX_SPECIALIZATIONS: usize = 24;
const MAX_LIBRARY_SPECIALIZATIONS: usize = 256;

pub(super) struct Specialization<'a> {
    pub closure: ClosureId,
    is_in_case: bool,
    /// The types of the environment and the arguments, in the first call.
    first_inputs: Vec<Type>,
    /// Those in every call, the recursive ones too.
    inputs: Vec<(Type, Constancy)>,
    /// A generator gives a tuple of the item, or `None` at its end.
    result: Type,
    /// The variables of the top level that it, or what it calls, uses.
    pub globals: BTreeSet<&'a str>,
    /// In this pass.
    routine: Option<RoutineId>,
    is_lowered: bool,
}

impl Specialization<'_> {
    pub fn start_pass(&mut self) {
        (self.routine, self.is_lowered) = (None, false);
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn active_specialization(&self, closure: ClosureId) -> Option<SpecializationId> {
        self.output
            .active_specializations
            .iter()
            .copied()
            .find(|id| self.inference.specializations[id.0].closure == closure)
    }

    pub(super) fn new_specialization(
        &mut self,
        closure: ClosureId,
        inputs: &[TypedValue],
    ) -> SpecializationId {
        let is_generator = self.closure(closure).function.scope.yields > 0;
        self.inference.specializations.push(Specialization {
            closure,
            is_in_case: self.output.is_in_case,
            first_inputs: inputs.iter().map(|input| input.ty.clone()).collect(),
            inputs: vec![(Type::Never, Constancy::Unseen); inputs.len()],
            result: if is_generator { Type::None } else { Type::Never },
            globals: BTreeSet::new(),
            routine: None,
            is_lowered: false,
        });
        SpecializationId(self.inference.specializations.len() - 1)
    }

    pub(super) fn specialization_for(
        &mut self,
        closure: ClosureId,
        inputs: &[TypedValue],
    ) -> SpecializationId {
        let all = self.inference.specialization_ids.get(&closure).into_iter().flatten().copied();
        let alike: Vec<_> = all
            .filter(|id| self.inference.specializations[id.0].is_in_case == self.output.is_in_case)
            .collect();
        let fits = |id: &&SpecializationId| {
            let mut pairs = self.inference.specializations[id.0].first_inputs.iter().zip(inputs);
            pairs.all(|(ty, input)| self.types.are_same(ty, &input.ty))
        };
        let most = if self.closure(closure).is_library() {
            MAX_LIBRARY_SPECIALIZATIONS
        } else {
            MAX_SPECIALIZATIONS
        };
        alike.iter().find(fits).or(alike.get(most)).copied().unwrap_or_else(|| {
            let id = self.new_specialization(closure, inputs);
            self.inference.specialization_ids.entry(closure).or_default().push(id);
            id
        })
    }

    pub(super) fn call_specialization(
        &mut self,
        closure: ClosureId,
        inputs: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let id = self
            .active_specialization(closure)
            .unwrap_or_else(|| self.specialization_for(closure, &inputs));
        self.call_routine(id, &inputs)
    }

    pub(super) fn call_routine(
        &mut self,
        id: SpecializationId,
        inputs: &[TypedValue],
    ) -> Flow<TypedValue> {
        let (routine, arguments) = self.prepare_specialization(id, inputs)?;
        self.run_specialization(id, Op::Call(routine), &arguments, Cause::Unstated)
    }

    /// The next item of a stored `generator`, which is of the specialization `id`, in a tuple, or
    /// else `None`.
    pub(super) fn resume_specialization(
        &mut self,
        id: SpecializationId,
        generator: Value,
    ) -> Flow<TypedValue> {
        let cause = Cause::Error(ErrorClass::ValueError, "generator already executing".into());
        self.run_specialization(id, Op::Resume, &[generator], cause)
    }

    fn run_specialization(
        &mut self,
        id: SpecializationId,
        op: Op,
        operands: &[Value],
        cause: Cause,
    ) -> Flow<TypedValue> {
        for name in self.inference.specializations[id.0].globals.clone() {
            self.use_global(name);
        }
        let result = self.types.canonical(&self.inference.specializations[id.0].result);
        Some(self.checked(op, operands, result, cause))
            .filter(|result| result.ty != Type::Never)
            .ok_or(Halt::TypeUnknown)
    }

    /// Widens the specialization to take `inputs` too, and lowers it unless this pass has. Returns
    /// its routine, and the inputs as it takes them.
    pub(super) fn prepare_specialization(
        &mut self,
        id: SpecializationId,
        inputs: &[TypedValue],
    ) -> Flow<(RoutineId, Vec<Value>)> {
        let mut arguments = Vec::new();
        for (position, input) in inputs.iter().enumerate() {
            let Specialization { inputs: known, is_lowered, .. } =
                &self.inference.specializations[id.0];
            let ((ty, constancy), is_lowered) = (known[position].clone(), *is_lowered);
            let now =
                constancy.with(self.constant_in(input.value), self.types.are_same(&ty, &input.ty));
            let joined = self.types.join(&ty, &input.ty);
            self.types.has_changed |=
                is_lowered && (now != constancy || !self.types.are_same(&joined, &ty));
            if is_too_large(&joined) {
                self.types.store_generators_in(&joined);
            }
            self.inference.specializations[id.0].inputs[position] = (joined.clone(), now);
            arguments.push(self.coerce(input, &joined)?.value);
        }
        let routine = self.routine_of(id);
        if !std::mem::replace(&mut self.inference.specializations[id.0].is_lowered, true) {
            self.output.code[routine] = self.lower_specialization(id);
        }
        Ok((routine, arguments))
    }

    pub(super) fn routine_of(&mut self, id: SpecializationId) -> RoutineId {
        *self.inference.specializations[id.0].routine.get_or_insert_with(|| {
            self.output.code.routines.push(Routine::default());
            RoutineId(self.output.code.routines.len() as u32 - 1)
        })
    }

    fn lower_specialization(&mut self, id: SpecializationId) -> Routine {
        let frame = self.closure(self.inference.specializations[id.0].closure);
        let (outer_body, outer_place) =
            (std::mem::replace(&mut self.body, Body::new(&frame.function.name.text)), self.at);
        self.output.suspended.push(outer_body.locals.clone());
        self.output.active_specializations.push(id);
        // Its code is the same for every caller.
        self.at = Place { context: Key::default(), node: 0, ..outer_place };
        self.at.context = self.key(Purpose::Specialization(id));
        let generators = self.control.generators.clone();
        let outer_control =
            std::mem::replace(&mut self.control, Control { generators, ..Control::default() });
        let is_generator = frame.function.scope.yields > 0;
        self.body.routine.is_placeless = frame.is_library() && !is_generator;
        _ = self.specialization_body(id, is_generator);

        let result = self.ir_type(&self.inference.specializations[id.0].result.clone());
        self.output.active_specializations.pop();
        self.output.suspended.pop();
        (self.at, self.control) = (outer_place, outer_control);
        Routine { result, is_generator, ..std::mem::replace(&mut self.body, outer_body).routine }
    }

    fn specialization_body(&mut self, id: SpecializationId, is_generator: bool) -> Flow<()> {
        let (closure, inputs) = (
            self.inference.specializations[id.0].closure,
            self.inference.specializations[id.0].inputs.clone(),
        );
        let input = |(ty, constancy): &(Type, Constancy)| match (
            self.parameter(BlockId::ENTRY, ty),
            *constancy,
        ) {
            (parameter, Constancy::Always(constant)) => self.constant(constant, parameter.ty),
            (parameter, _) => parameter,
        };
        let inputs = inputs.iter().map(input).collect();
        self.count_step();
        let consumer = is_generator.then(|| Rc::new(Consumer::Caller(id)));
        let result =
            self.inline(closure, &self.closure(closure).function.body, inputs, consumer)?;
        let result = self.result_for(id, &result)?;
        self.end(Terminator::Return(result));
        Ok(())
    }

    /// `value` as a result of the specialization.
    fn result_for(&mut self, id: SpecializationId, value: &TypedValue) -> Flow<Value> {
        let known = self.inference.specializations[id.0].result.clone();
        let joined = self.types.join(&known, &value.ty);
        self.types.has_changed |= !self.types.are_same(&known, &joined);
        self.inference.specializations[id.0].result = joined.clone();
        Ok(self.coerce(value, &joined)?.value)
    }

    pub(super) fn yield_to_caller(&mut self, id: SpecializationId, item: &TypedValue) -> Flow<()> {
        self.types.store_generators_in(&item.ty);
        let result = self
            .tuple(std::slice::from_ref(item))
            .and_then(|result| self.result_for(id, &result))?;
        let next = self.body.routine.add_block();
        self.end(Terminator::Yield(result, next));
        self.body.block = next;
        Ok(())
    }

    /// Gives a routine to a generator that a type still names, although this pass makes none.
    /// Returns whether there was one.
    pub(super) fn finish_unlowered_generator(&mut self) -> bool {
        let mut specializations = self.inference.specializations.iter_mut();
        let Some(specialization) =
            specializations.find(|it| it.routine.is_some() && !it.is_lowered)
        else {
            return false;
        };
        specialization.is_lowered = true;
        let (routine, result) = (specialization.routine, specialization.result.clone());
        let stub =
            Routine { result: self.ir_type(&result), is_generator: true, ..Routine::new("unused") };
        if let Some(routine) = routine {
            self.output.code[routine] = stub.clone();
        }
        true
    }
}
