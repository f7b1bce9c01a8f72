//! Where paths meet: the types of the variables there, and the parameters that carry them.

use std::collections::BTreeSet;

use super::locals::{Binding, Locals, Variable};
use super::types::{Marker, Type};
use super::{Flow, Halt, Key, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::{BlockId, Terminator, Value};

/// A point further on, which takes a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Label(usize);

/// The jumps to a label. Their blocks get their ends once all are known.
pub(super) struct PendingJumps<'a> {
    /// How many frames are open at the label.
    depth: usize,
    jumps: Vec<(Bookmark<'a>, TypedValue)>,
}

/// A point that later code jumps back to.
pub(super) struct LoopHead<'a> {
    key: Key,
    start: Bookmark<'a>,
    /// Those that the block's parameters carry, after the loop's own state.
    carried: Vec<(Variable<'a>, Type)>,
}

/// A point to go on from later.
#[derive(Clone)]
pub(super) struct Bookmark<'a>(BlockId, Locals<'a>);

impl<'a> Lowerer<'a> {
    pub(super) fn bookmark(&self) -> Bookmark<'a> {
        Bookmark(self.body.block, self.body.locals.clone())
    }

    pub(super) fn resume(&mut self, Bookmark(block, locals): Bookmark<'a>) {
        (self.body.block, self.body.locals) = (block, locals);
    }

    pub(super) fn label(&mut self) -> Label {
        self.output
            .labels
            .push(PendingJumps { depth: self.body.locals.0.len(), jumps: Vec::new() });
        Label(self.output.labels.len() - 1)
    }

    pub(super) fn add_jump(&mut self, block: BlockId, label: Label, value: TypedValue) {
        let PendingJumps { depth, jumps } = &mut self.output.labels[label.0];
        jumps.push((Bookmark(block, Locals(self.body.locals.0[..*depth].into())), value));
    }

    pub(super) fn jump(&mut self, label: Label, value: TypedValue) -> Halt {
        self.add_jump(self.body.block, label, value);
        Halt::Jumps
    }

    /// Jumps to `label` with the value of some code, if control gets through that code.
    pub(super) fn finish_at(&mut self, label: Label, outcome: Flow<TypedValue>) {
        if let Ok(value) = outcome {
            self.jump(label, value);
        }
    }

    /// Jumps to `label` unless the truth of `condition` is as `wanted`.
    pub(super) fn leave_unless(
        &mut self,
        condition: Value,
        wanted: bool,
        label: Label,
    ) -> Flow<()> {
        match self.known_truth(condition) {
            Some(truth) if truth == wanted => return Ok(()),
            Some(_) => return Err(self.jump(label, TypedValue::NONE)),
            None => {}
        }
        let [staying, leaving] = [(); 2].map(|()| self.body.routine.add_block());
        self.end(Terminator::Branch(
            condition,
            if wanted { [staying, leaving] } else { [leaving, staying] },
        ));
        self.add_jump(leaving, label, TypedValue::NONE);
        self.body.block = staying;
        Ok(())
    }

    /// Goes on at `label`, with the value that the jumps to it bring.
    pub(super) fn land(&mut self, label: Label) -> Flow<TypedValue> {
        let mut jumps = std::mem::take(&mut self.output.labels[label.0].jumps);
        if jumps.len() < 2 {
            let (only, value) = jumps.pop().ok_or(Halt::Jumps)?;
            self.resume(only);
            return Ok(value);
        }
        let (block, first) = (self.body.routine.add_block(), &jumps[0].0.1);
        let differing: BTreeSet<_> =
            jumps[1..].iter().flat_map(|(it, _)| first.differences(&it.1)).collect();
        self.inference.work += differing.len() * jumps.len() / 4;
        let (mut locals, mut carried) = (first.clone(), Vec::new());
        let ty = jumps.iter().fold(Type::Never, |ty, (_, value)| self.types.join(&ty, &value.ty));
        let is_one_value = jumps
            .iter()
            .all(|(_, it)| self.are_same_value(it.value, jumps[0].1.value) && it.ty == ty);
        let result = if is_one_value { jumps[0].1.clone() } else { self.parameter(block, &ty) };
        for variable in differing {
            let bindings: Vec<_> = jumps.iter().map(|(it, _)| it.1.get(variable)).collect();
            locals.set(variable, self.meet(variable, &bindings, block, &mut carried));
        }
        for (start, value) in jumps {
            self.resume(start);
            let leading = if is_one_value {
                Ok(None)
            } else {
                self.coerce(&value, &ty).map(|it| Some(it.value))
            };
            _ = leading.and_then(|leading| self.enter(block, leading, &carried));
        }
        self.resume(Bookmark(block, locals));
        Ok(result)
    }

    /// What `variable` holds at the start of `block`, where paths with these `bindings` meet.
    fn meet(
        &mut self,
        variable: Variable<'a>,
        bindings: &[Option<&Binding>],
        block: BlockId,
        carried: &mut Vec<(Variable<'a>, Type)>,
    ) -> Binding {
        let as_constant = |binding: &Option<&Binding>| match binding {
            Some(Binding::Bound { value, constant: Some(constant), .. }) => {
                Some((value.ty.clone(), *constant))
            }
            _ => None,
        };
        if let Some(first) = bindings[0].filter(|_| as_constant(&bindings[0]).is_some())
            && bindings.iter().all(|binding| as_constant(binding) == as_constant(&bindings[0]))
        {
            return first.clone();
        }
        let types: Vec<_> =
            bindings.iter().flat_map(|&binding| Binding::types(binding)).cloned().collect();
        let mut met = self.carry(variable, types, block, carried);
        if let (Binding::Bound { assigned, .. }, Some(first)) =
            (&mut met, Binding::assigned(bindings[0]))
            && bindings.iter().all(|&binding| Binding::assigned(binding) == Some(first))
        {
            *assigned = first;
        }
        met
    }

    /// Has a new parameter of `block` carry `variable`, unless its `types` are in dispute.
    fn carry(
        &mut self,
        variable: Variable<'a>,
        types: Vec<Type>,
        block: BlockId,
        carried: &mut Vec<(Variable<'a>, Type)>,
    ) -> Binding {
        let (is_joined, mut joined) = (self.inference.joined.contains(&variable), Type::Never);
        for ty in &types {
            if !is_joined && (*ty == Type::UNBOUND || self.types.is_costly_to_join(&joined, ty)) {
                return Binding::Disputed(self.distinct(types).into());
            }
            joined = self.types.join(&joined, ty);
        }
        let value = self.parameter(block, &joined);
        carried.push((variable, joined));
        Binding::Bound { assigned: value.value, value, constant: None }
    }

    fn distinct(&self, types: Vec<Type>) -> Vec<Type> {
        let mut distinct = Vec::new();
        for ty in types.iter().map(|ty| self.types.canonical(ty)) {
            if !distinct.contains(&ty) {
                distinct.push(ty);
            }
        }
        distinct
    }

    /// Ends the current block with a jump to `block`, which takes a `leading` value and the
    /// `carried` ones.
    fn enter(
        &mut self,
        block: BlockId,
        leading: Option<Value>,
        carried: &[(Variable<'a>, Type)],
    ) -> Flow<()> {
        let mut arguments = Vec::from_iter(leading);
        for (variable, ty) in carried {
            let value = self.peek(*variable)?;
            arguments.push(self.coerce(&value, ty)?.value);
        }
        self.end(Terminator::Jump(block, arguments));
        Ok(())
    }

    /// What a variable of an open frame holds, which may be the mark of an unbound one.
    pub(super) fn peek(&mut self, variable: Variable<'a>) -> Flow<TypedValue> {
        match self.body.locals.get(variable).cloned() {
            Some(Binding::Bound { value, .. }) => {
                Ok(TypedValue::of(self.types.canonical(&value.ty), value.value))
            }
            Some(Binding::Disputed(types)) => {
                // The next pass will have it. This one goes on with its type, to learn more.
                self.keep_joined(variable);
                self.types.has_changed = true;
                let ty = types.iter().fold(Type::Never, |all, ty| self.types.join(&all, ty));
                Ok(self.parameter(self.body.block, &ty))
            }
            None => Ok(self.marker(Marker::Unbound)),
        }
    }

    /// Has `variable` kept wherever paths meet, and returns whether it already was.
    pub(super) fn keep_joined(&mut self, variable: Variable<'a>) -> bool {
        let is_new = self.inference.joined.insert(variable);
        self.types.has_changed |= is_new;
        !is_new
    }

    /// Starts a loop here, which has an integer `state` of its own and assigns the `expected`
    /// variables. They get the types that earlier passes saw come back.
    pub(super) fn loop_head(
        &mut self,
        state: Option<Value>,
        expected: Vec<Variable<'a>>,
    ) -> Flow<(LoopHead<'a>, Option<Value>)> {
        let (key, block) = (self.key(Purpose::Loop), self.body.routine.add_block());
        let mut returning = self.inference.back_edges.get(&key).cloned().unwrap_or_default();
        for variable in expected {
            returning.entry(variable).or_default();
        }
        self.inference.work += returning.len() / 4;
        let own_state = state.map(|_| self.parameter(block, &Type::Int).value);
        let (mut locals, mut carried) = (self.body.locals.clone(), Vec::new());
        for (variable, mut types) in returning {
            let entering = self.body.locals.get(variable);
            if entering.is_some() || !types.is_empty() {
                types.splice(..0, Binding::types(entering).iter().cloned());
                locals.set(variable, self.carry(variable, types, block, &mut carried));
            }
        }
        self.enter(block, state, &carried)?;
        self.resume(Bookmark(block, locals));
        self.count_step();
        Ok((LoopHead { key, start: self.bookmark(), carried }, own_state))
    }

    pub(super) fn jump_back(&mut self, head: &LoopHead<'a>, state: Option<Value>) {
        let LoopHead { key, start: Bookmark(block, start), carried } = head;
        let (mut is_settled, differing) =
            (true, Vec::from_iter(start.differences(&self.body.locals)));
        for variable in differing {
            let (before, now) = (start.get(variable), self.body.locals.get(variable));
            if Binding::assigned(before)
                .is_some_and(|assigned| Binding::assigned(now) == Some(assigned))
            {
                continue;
            }
            let is_fine = match (carried.iter().find(|(own, _)| *own == variable), now) {
                (Some((_, ty)), Some(Binding::Bound { value, .. })) => {
                    self.types.fits(&value.ty, ty)
                }
                (Some(_), _) => false,
                (None, _) => {
                    Binding::assigned(before).is_none()
                        && !self.inference.joined.contains(&variable)
                }
            };
            is_settled &= is_fine;
            let known = self
                .inference
                .back_edges
                .entry(*key)
                .or_default()
                .remove(&variable)
                .unwrap_or_default();
            let types = self.distinct([&known[..], Binding::types(now)].concat());
            self.inference.back_edges.entry(*key).or_default().insert(variable, types);
        }
        match is_settled {
            true => _ = self.enter(*block, state, carried),
            false => self.types.has_changed = true,
        }
    }

    pub(super) fn either(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Flow<TypedValue>,
        if_false: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let (elsewhere, end) = (self.label(), self.label());
        let outcome = self.leave_unless(condition, true, elsewhere).and_then(|()| if_true(self));
        self.finish_at(end, outcome);
        let outcome = self.land(elsewhere).and_then(|_| if_false(self));
        self.finish_at(end, outcome);
        self.land(end)
    }

    /// The same, with the `rare` code kept out of the way.
    pub(super) fn likely_branch(
        &mut self,
        is_usual: Value,
        usual: impl FnOnce(&mut Self) -> Flow<TypedValue>,
        rare: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        self.either(is_usual, usual, |this| {
            if this.known_truth(is_usual).is_none() {
                this.mark_cold();
            }
            rare(this)
        })
    }
}
