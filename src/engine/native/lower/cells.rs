//! Variables that code reaches from outside their routine, or after their function has returned.
//!
//! Such a variable has a *cell*: a field in a record of its frame. The frame's own code keeps the
//! value as it would any other, and copies it to the cell. Only if other code assigns it is the
//! cell its home.
//!
//! A cell's type is the join of what may be in it when it is read. For a function's variable that
//! is all that it holds once a closure over it exists. For one of the top level it is what it holds
//! at each call of a routine that uses it, so that a name which is used for two things in turn
//! costs nothing.

use super::frame::MODULE;
use super::lattice::Slot;
use super::locals::{Binding, Variable};
use super::types::{AliasSet, FrameId, Type};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Constant, ObjectKind, Op, Value};
use crate::lang::ast::Function;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// Whether code outside its frame's routine assigns it.
    is_home: bool,
    constancy: Constancy,
}

/// Whether all the values that have come to some place are one constant.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Constancy {
    #[default]
    Unseen,
    Always(Constant),
    Varies,
}

impl Constancy {
    /// With one more value. `is_same_type` tells whether that has the type of those before.
    pub fn with(self, constant: Option<Constant>, is_same_type: bool) -> Self {
        match (self, constant) {
            (Self::Unseen, Some(constant)) => Self::Always(constant),
            (Self::Always(known), Some(constant)) if known == constant && is_same_type => self,
            _ => Self::Varies,
        }
    }
}

/// How the current code gets to a variable.
pub(super) enum Access {
    /// Its frame is open in this routine.
    Direct,
    /// Through this environment of its frame, which for the top level is `None`.
    Remote(TypedValue),
}

impl<'a> Lowerer<'a> {
    fn cells_of(&mut self, frame: FrameId) -> AliasSet {
        *self.inference.records.entry(frame).or_insert_with(|| self.types.new_alias_set())
    }

    /// `None` if the frame has no cells.
    pub(super) fn record_of(&mut self, frame: FrameId) -> Type {
        match frame == MODULE || self.inference.records.contains_key(&frame) {
            true => Type::Object(ObjectKind::Record, self.cells_of(frame)),
            false => Type::None,
        }
    }

    /// The environment that the frame's function carries, and the frame's record.
    pub(super) fn environment_parts(&mut self, frame: FrameId) -> [Type; 2] {
        let own = self.inference.frames[frame.0 as usize];
        [self.environment_for(own.function, own.outer), self.record_of(frame)]
    }

    /// That of what `function` carries, if it is defined in the frame `outer`.
    fn environment_for(&self, function: &'a Function, outer: Option<FrameId>) -> Type {
        let has_own = |&outer: &FrameId| {
            self.free_variables(function, outer).any(|variable| variable.frame != MODULE)
        };
        outer.filter(has_own).map_or(Type::None, Type::Environment)
    }

    /// The record for a call of `frame` that is starting.
    pub(super) fn new_record(&mut self, frame: FrameId) -> Flow<TypedValue> {
        match self.record_of(frame) {
            Type::None => Ok(TypedValue::NONE),
            ty => self.with_unbound_fields(if frame == MODULE { Op::Globals } else { Op::New }, ty),
        }
    }

    /// What `function` carries if it is defined here. From now on it may see its variables' cells.
    pub(super) fn capture(&mut self, function: &'a Function) -> Flow<TypedValue> {
        let ty = self.environment_for(function, Some(self.at.frame));
        let Some(activation) =
            self.body.locals.activation(self.at.frame).filter(|_| ty != Type::None)
        else {
            return Ok(TypedValue::NONE);
        };
        let parts = [activation.outer.value, activation.record.value];
        for variable in self.free_variables(function, self.at.frame).collect::<Vec<_>>() {
            let Some(&cell) =
                self.inference.cells.get(&variable).filter(|_| variable.frame != MODULE)
            else {
                continue;
            };
            self.output.captured.insert(variable);
            // A function's own name is about to be assigned.
            if matches!(self.access(variable), Access::Direct)
                && variable.name != function.name.text
            {
                if cell.is_home {
                    self.note_boundness(variable);
                } else {
                    self.peek(variable)
                        .and_then(|value| self.store_in_cell(variable, &Access::Direct, &value))?;
                }
            }
        }
        Ok(self.emit(Op::Pack, &parts, ty))
    }

    pub(super) fn access(&mut self, variable: Variable<'a>) -> Access {
        let locals = &self.body.locals;
        let Some(mut activation) =
            locals.activation(self.at.frame).filter(|_| variable.frame != MODULE)
        else {
            return if locals.activation(variable.frame).is_some() {
                Access::Direct
            } else {
                Access::Remote(TypedValue::NONE)
            };
        };
        while activation.frame != variable.frame {
            // An environment that was packed in this routine and has come straight here is that of
            // the call which is open. Any other may be that of another call of the same function.
            let outer = &activation.outer;
            let is_fresh = self.made_by(&Op::Pack, outer.value).is_some();
            match outer.ty {
                Type::Environment(frame) if is_fresh && locals.activation(frame).is_some() => {
                    activation = locals.activation(frame).unwrap_or(activation);
                }
                _ => return Access::Remote(self.environment_at(outer.clone(), variable.frame)),
            }
        }
        Access::Direct
    }

    /// That of the `wanted` frame, among those around the `environment`.
    fn environment_at(&mut self, mut environment: TypedValue, wanted: FrameId) -> TypedValue {
        while let Type::Environment(frame) = environment.ty
            && frame != wanted
        {
            let [outer, _] = self.environment_parts(frame);
            environment = self.part_as(environment.value, 0, outer);
        }
        environment
    }

    fn record_at(&mut self, frame: FrameId, access: &Access) -> TypedValue {
        let ty = self.record_of(frame);
        match (access, self.body.locals.activation(frame)) {
            (Access::Direct, Some(activation)) => TypedValue::of(ty, activation.record.value),
            (Access::Remote(environment), _) if frame != MODULE => {
                self.part_as(environment.value, 1, ty)
            }
            _ => self.emit(Op::Globals, &[], ty),
        }
    }

    /// Lets the cell of `variable` hold a `ty`, which may be a `constant`.
    fn admit_to_cell(&mut self, variable: Variable<'a>, ty: &Type, constant: Option<Constant>) {
        let (cells, slot) = (self.cells_of(variable.frame), Slot::Field(variable.name));
        let is_same_type = self.types.are_same(&self.types.held(cells, slot), ty);
        self.types.store(cells, slot, ty);
        let cell = self.inference.cells.entry(variable).or_default();
        let constancy = cell.constancy.with(constant, is_same_type);
        self.types.has_changed |= std::mem::replace(&mut cell.constancy, constancy) != constancy;
    }

    /// Lets the cell of `variable` hold what this `binding` of it says.
    fn admit_binding(&mut self, variable: Variable<'a>, binding: Option<Binding>) {
        let is_home = self.has_home_in_cell(variable);
        let constant =
            if let Some(Binding::Bound { constant, .. }) = binding { constant } else { None };
        if Binding::assigned(binding.as_ref()).is_none() {
            self.keep_joined(variable);
        }
        for ty in Binding::types(binding.as_ref()) {
            match is_home {
                true if ty.may_be_unbound() => self.admit_to_cell(variable, &Type::UNBOUND, None),
                true => {}
                false => self.admit_to_cell(variable, ty, constant),
            }
        }
    }

    /// For a variable of an open frame whose home is a cell that may be read from now on.
    fn note_boundness(&mut self, variable: Variable<'a>) {
        self.admit_binding(variable, self.body.locals.get(variable).cloned());
    }

    /// Notes that the routines which are being lowered, or one that they call, use a variable of
    /// the top level.
    pub(super) fn use_global(&mut self, name: &'a str) {
        let variable = Variable { frame: MODULE, name };
        let top_level = self.output.suspended.first().unwrap_or(&self.body.locals);
        self.admit_binding(variable, top_level.get(variable).cloned());
        for id in &self.output.active_specializations {
            self.types.has_changed |= self.inference.specializations[id.0].globals.insert(name);
        }
    }

    /// Gives cells to all that the current function takes from around it, since it is reached from
    /// afar.
    fn give_cells(&mut self) {
        let own = *self.frame();
        let variables =
            own.outer.into_iter().flat_map(|outer| self.free_variables(own.function, outer));
        for variable in variables
            .filter(|it| it.frame != MODULE && !self.inference.cells.contains_key(it))
            .collect::<Vec<_>>()
        {
            self.cells_of(variable.frame);
            self.inference.cells.insert(variable, Cell::default());
            self.types.has_changed = true;
            // The next pass fills it properly. What it holds now lets this one go on, and learn
            // more.
            let all = self.output.suspended.iter().chain([&self.body.locals]);
            let binding = all.filter_map(|locals| locals.get(variable)).next_back().cloned();
            if let Some(Binding::Bound { .. }) = binding {
                self.admit_binding(variable, binding);
            }
        }
    }

    /// What `variable` holds, be that the mark of an unbound one.
    pub(super) fn content(&mut self, variable: Variable<'a>) -> Flow<TypedValue> {
        let access = self.access(variable);
        match access {
            Access::Direct if self.has_home_in_cell(variable) => self.note_boundness(variable),
            Access::Direct => return self.peek(variable),
            Access::Remote(_) if variable.frame == MODULE => self.use_global(variable.name),
            Access::Remote(_) if self.inference.cells.contains_key(&variable) => {}
            Access::Remote(_) => self.give_cells(),
        }
        let record = self.record_at(variable.frame, &access);
        match self.inference.cells.get(&variable).map(|cell| cell.constancy) {
            Some(Constancy::Always(constant)) => {
                let cells = self.cells_of(variable.frame);
                Ok(self.constant(constant, self.types.held(cells, Slot::Field(variable.name))))
            }
            Some(Constancy::Varies) => self.field(&record, variable.name),
            _ => Err(Halt::TypeUnknown),
        }
    }

    pub(super) fn has_home_in_cell(&self, variable: Variable<'a>) -> bool {
        self.inference.cells.get(&variable).is_some_and(|cell| cell.is_home)
    }

    pub(super) fn write(&mut self, variable: Variable<'a>, value: &TypedValue) -> Flow<()> {
        let access = self.access(variable);
        if let Access::Remote(_) = access {
            if variable.frame == MODULE {
                self.use_global(variable.name)
            } else {
                self.give_cells()
            }
            let cell = self.inference.cells.entry(variable).or_default();
            self.types.has_changed |= !std::mem::replace(&mut cell.is_home, true);
            return self.store_in_cell(variable, &access, value);
        }
        self.rebind(variable, value, value.value)
    }

    /// Gives a variable of an open frame a `value`, which is or stands for the one that was
    /// `assigned`.
    pub(super) fn rebind(
        &mut self,
        variable: Variable<'a>,
        value: &TypedValue,
        assigned: Value,
    ) -> Flow<()> {
        let constant = self.constant_in(value.value);
        self.body.locals.set(variable, Binding::Bound { value: value.clone(), assigned, constant });
        let Some(&cell) = self.inference.cells.get(&variable) else { return Ok(()) };
        let is_wanted = match variable.frame {
            _ if cell.is_home => true,
            MODULE => {
                let cells = self.cells_of(MODULE);
                if !self.types.fits(&value.ty, &self.types.held(cells, Slot::Field(variable.name)))
                {
                    return Ok(());
                }
                return self.copy_to_cell(variable, &Access::Direct, value);
            }
            frame => {
                let is_in_loop = self
                    .body
                    .locals
                    .activation(frame)
                    .is_some_and(|it| it.outer_loops < self.body.open_loops);
                is_in_loop || self.output.captured.contains(&variable)
            }
        };
        if is_wanted { self.store_in_cell(variable, &Access::Direct, value) } else { Ok(()) }
    }

    fn store_in_cell(
        &mut self,
        variable: Variable<'a>,
        access: &Access,
        value: &TypedValue,
    ) -> Flow<()> {
        self.admit_to_cell(variable, &value.ty, self.constant_in(value.value));
        self.copy_to_cell(variable, access, value)
    }

    /// For a value that the cell's type has room for.
    fn copy_to_cell(
        &mut self,
        variable: Variable<'a>,
        access: &Access,
        value: &TypedValue,
    ) -> Flow<()> {
        if self
            .inference
            .cells
            .get(&variable)
            .is_none_or(|cell| cell.constancy != Constancy::Varies)
        {
            return Ok(());
        }
        let record = self.record_at(variable.frame, access);
        self.set_field(&record, variable.name, value)
    }
}
