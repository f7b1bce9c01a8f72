//! Which objects code can reach and change, by their types.

use super::{Code, Instruction, Op, Routine, RoutineId, Terminator, Type, TypeId, Types, Value};

#[derive(Clone)]
pub(crate) struct TypeSet(Vec<bool>);

impl TypeSet {
    pub fn new(types: &Types) -> Self {
        Self(vec![false; types.all().len()])
    }

    pub fn contains(&self, ty: TypeId) -> bool {
        self.0[ty.0 as usize]
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, ty: TypeId) -> bool {
        !std::mem::replace(&mut self.0[ty.0 as usize], true)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.contains(&true)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }
}

impl Instruction {
    /// The objects that it changes itself, and not through a routine that it calls.
    pub fn changed_operands(&self) -> impl Iterator<Item = Value> {
        let is_changed = |index: usize| match self.op {
            Op::SetField(_) | Op::SetItem | Op::Push | Op::Pop(_) | Op::SetValue | Op::Resume => {
                index == 0
            }
            Op::Native(native) => native.parameters[index].is_changed(),
            _ => false,
        };
        let operands = self.operands.iter().enumerate();
        operands.filter_map(move |(index, &operand)| is_changed(index).then_some(operand))
    }
}

impl Code {
    /// The routine that an `instruction` of `routine` calls or resumes.
    pub fn callee(&self, routine: &Routine, instruction: &Instruction) -> Option<RoutineId> {
        match instruction.op {
            Op::Call(callee) => Some(callee),
            Op::Resume => match self.types[routine[instruction.operands[0]].ty].ty {
                Type::Frame(callee) => Some(callee),
                _ => None,
            },
            _ => None,
        }
    }

    fn callees(&self, id: RoutineId) -> impl Iterator<Item = RoutineId> {
        self[id].instructions().filter_map(move |instruction| self.callee(&self[id], instruction))
    }

    /// The `roots`, and all routines that can run on their behalf.
    pub fn reachable_routines(&self, roots: &[RoutineId]) -> Vec<RoutineId> {
        self.unseen_routines(roots, vec![false; self.routines.len()])
    }

    /// The same, without the routine `avoided` and what only that leads to.
    pub fn routines_apart_from(&self, avoided: RoutineId, roots: &[RoutineId]) -> Vec<RoutineId> {
        self.unseen_routines(
            roots,
            (0..self.routines.len()).map(|it| it == avoided.0 as usize).collect(),
        )
    }

    fn unseen_routines(&self, roots: &[RoutineId], mut is_seen: Vec<bool>) -> Vec<RoutineId> {
        let mut found = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut is_seen[next.0 as usize], true) {
                found.push(next);
                pending.extend(self.callees(next));
            }
        }
        found
    }

    /// For each routine, whether it can lead to one that runs on its own behalf.
    pub fn leads_to_recursion(&self) -> Vec<bool> {
        let len = self.routines.len();
        let (mut callers, mut calls) = (vec![Vec::new(); len], vec![0; len]);
        for (caller, count) in calls.iter_mut().enumerate() {
            for callee in self.callees(RoutineId(caller as u32)) {
                callers[callee.0 as usize].push(caller);
                *count += 1;
            }
        }
        // Routines that call no remaining one are taken away.
        let mut leaves: Vec<_> = (0..len).filter(|&index| calls[index] == 0).collect();
        while let Some(leaf) = leaves.pop() {
            for &caller in &callers[leaf] {
                calls[caller] -= 1;
                if calls[caller] == 0 {
                    leaves.push(caller);
                }
            }
        }
        calls.into_iter().map(|count| count > 0).collect()
    }

    /// The types of the objects that a run of one of the `roots` may change.
    pub fn changed_types(&self, roots: &[RoutineId]) -> TypeSet {
        let mut changed = TypeSet::new(&self.types);
        for routine in self.reachable_routines(roots).into_iter().map(|id| &self[id]) {
            for object in routine.instructions().flat_map(Instruction::changed_operands) {
                changed.insert(routine[object].ty);
            }
        }
        changed
    }

    /// The types of all that the top level's variables, and what a script lends, can lead to.
    pub fn shared_types(&self) -> TypeSet {
        self.types_within(self.case_loops.iter().map(|it| it.lent).chain([self.globals]))
    }

    /// The types that entry points take and give, and those that failures show.
    pub fn types_seen_outside(&self) -> Vec<TypeId> {
        let mut types = Vec::new();
        for entry in self.entries.iter().map(|&id| &self[id]) {
            types.extend(entry.parameters().iter().map(|&it| entry[it].ty).chain([entry.result]));
        }
        for routine in &self.routines {
            for block in &routine.blocks {
                if let Terminator::Fail(_, evidence) = block.terminator {
                    types.push(routine[evidence].ty);
                }
            }
        }
        types
    }

    /// The `roots`, and the types of all that their values can lead to.
    pub fn types_within(&self, roots: impl IntoIterator<Item = TypeId>) -> TypeSet {
        let (mut shared, mut pending) = (TypeSet::new(&self.types), Vec::from_iter(roots));
        while let Some(next) = pending.pop() {
            if !shared.insert(next) {
                continue;
            }
            match &self.types[next].ty {
                Type::Struct(_, inner) | Type::Union(inner) => pending.extend(inner),
                Type::Object(object) => pending.extend(object.fields.iter().chain([&object.item])),
                &Type::Frame(routine) => {
                    pending.extend(self[routine].values.iter().map(|it| it.ty))
                }
                _ => {}
            }
        }
        shared
    }
}
