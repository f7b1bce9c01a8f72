//! Where paths meet: the types of the variables there, and the conversions on the way in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::names::{FrameId, ScopedName};
use super::{Flow, Halt, Key, Lowerer, TypedValue};
use crate::engine::native::ir::{BlockId, Immediate, Register, Terminator};
use crate::engine::native::types::Type;

/// What is known of a variable at one point of the code.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Binding {
    pub ty: Type,
    /// For each word, or empty if none is a constant.
    pub constants: Rc<[Option<Immediate>]>,
}

impl Binding {
    pub fn of(ty: Type) -> Self {
        Self { ty, constants: Rc::default() }
    }

    fn with(ty: Type, constants: Vec<Option<Immediate>>) -> Self {
        if constants.iter().all(Option::is_none) {
            Self::of(ty)
        } else {
            Self { ty, constants: constants.into() }
        }
    }
}

/// A variable that paths disagree about is left out, unless it is among `InferenceState::joined`. Reading
/// it puts it there, so a variable that is dead never forces two types together.
pub(super) type Environment<'a> = Rc<BTreeMap<ScopedName<'a>, Binding>>;

/// A point further on, which takes a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Label(usize);

/// A jump to a label. Its block gets its end once all such jumps are known.
pub(super) struct PendingJump<'a> {
    block: BlockId,
    environment: Environment<'a>,
    value: TypedValue,
}

/// A point that later code jumps back to.
pub(super) struct LoopHead<'a> {
    key: Key,
    block: BlockId,
    environment: Environment<'a>,
}

/// A point to go on from later.
pub(super) struct Bookmark<'a>(BlockId, Environment<'a>);

impl<'a> Lowerer<'a> {
    pub(super) fn binding_of(&self, value: &TypedValue) -> Binding {
        let constants = value.words.iter().map(|&word| self.body.builder.constant_in(word));
        Binding::with(value.ty.clone(), constants.collect())
    }

    fn bank(&mut self, variable: ScopedName<'a>, word: usize, ty: &Type) -> Register {
        let (is_float, body) = (*ty == Type::Float, &mut self.body);
        *body
            .banks
            .entry((variable, word, is_float))
            .or_insert_with(|| body.builder.register(is_float))
    }

    pub(super) fn write(&mut self, variable: ScopedName<'a>, value: &TypedValue) {
        for (index, &word) in value.words.iter().enumerate() {
            let bank = self.bank(variable, index, &value.ty);
            self.builder().assign(bank, word);
        }
        let binding = self.binding_of(value);
        Rc::make_mut(&mut self.body.environment).insert(variable, binding);
    }

    /// A copy of what `variable` holds, which may be the mark of an unbound one.
    pub(super) fn peek(&mut self, variable: ScopedName<'a>) -> TypedValue {
        let Binding { ty, constants } =
            self.body.environment.get(&variable).cloned().unwrap_or(Binding::of(Type::UNBOUND));
        let word = |index| match constants.get(index).copied().flatten() {
            Some(immediate) => self.builder().immediate(immediate),
            None => {
                let bank = self.bank(variable, index, &ty);
                self.builder().variable(bank)
            }
        };
        TypedValue { words: (0..ty.words()).map(word).collect(), ty }
    }

    /// Has `variable` kept wherever paths meet, and returns whether it already was.
    pub(super) fn keep_joined(&mut self, variable: ScopedName<'a>) -> bool {
        let is_new = self.inference.joined.insert(variable);
        self.types.has_changed |= is_new;
        !is_new
    }

    pub(super) fn forget(&mut self, frame: FrameId) {
        if self
            .body
            .environment
            .range((frame, "")..)
            .next()
            .is_some_and(|((first, _), _)| *first == frame)
        {
            Rc::make_mut(&mut self.body.environment).retain(|&(owner, _), _| owner != frame);
        }
    }

    pub(super) fn join_bindings(&mut self, a: &Binding, b: &Binding) -> Binding {
        let ty = self.types.join(&a.ty, &b.ty);
        if !self.types.are_same(&a.ty, &b.ty) {
            return Binding::of(ty);
        }
        Binding::with(
            ty,
            a.constants.iter().zip(&*b.constants).map(|(a, b)| a.filter(|_| a == b)).collect(),
        )
    }

    fn merge(
        &mut self,
        variable: ScopedName<'a>,
        a: Option<&Binding>,
        b: Option<&Binding>,
    ) -> Option<Binding> {
        if a == b {
            return a.cloned();
        }
        let is_joined = self.inference.joined.contains(&variable);
        match (a, b) {
            (Some(a), Some(b)) if is_joined || !self.types.is_costly_to_join(&a.ty, &b.ty) => {
                Some(self.join_bindings(a, b))
            }
            (Some(only), None) | (None, Some(only)) if is_joined => {
                Some(self.join_bindings(only, &Binding::of(Type::UNBOUND)))
            }
            _ => None,
        }
    }

    fn merge_environments(&mut self, a: Environment<'a>, b: &Environment<'a>) -> Environment<'a> {
        if Rc::ptr_eq(&a, b) {
            return a;
        }
        self.inference.work += a.len() / 16;
        let variables = a.keys().chain(b.keys().filter(|variable| !a.contains_key(variable)));
        let merged = variables.filter_map(|&variable| {
            Some((variable, self.merge(variable, a.get(&variable), b.get(&variable))?))
        });
        Rc::new(merged.collect())
    }

    /// Converts the variables to the types that `target` gives them.
    fn convert_to(&mut self, target: &Environment<'a>) -> Flow<()> {
        if !Rc::ptr_eq(target, &self.body.environment) {
            for (&variable, wanted) in &**target {
                if self
                    .body
                    .environment
                    .get(&variable)
                    .is_none_or(|binding| binding.ty != wanted.ty)
                {
                    let value = self.peek(variable);
                    let converted = self.coerce(&value, &wanted.ty)?;
                    self.write(variable, &converted);
                }
            }
        }
        Ok(())
    }

    pub(super) fn bookmark(&self) -> Bookmark<'a> {
        Bookmark(self.body.builder.current, self.body.environment.clone())
    }

    pub(super) fn resume(&mut self, Bookmark(block, environment): Bookmark<'a>) {
        (self.body.builder.current, self.body.environment) = (block, environment);
    }

    /// Goes on where `condition` holds, and returns the point where it does not.
    pub(super) fn fork(&mut self, condition: Register) -> Bookmark<'a> {
        Bookmark(self.builder().fork(condition), self.body.environment.clone())
    }

    pub(super) fn label(&mut self) -> Label {
        self.output.labels.push(Vec::new());
        Label(self.output.labels.len() - 1)
    }

    pub(super) fn jump(&mut self, label: Label, value: TypedValue) -> Halt {
        let Bookmark(block, environment) = self.bookmark();
        self.output.labels[label.0].push(PendingJump { block, environment, value });
        Halt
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
        condition: Register,
        wanted: bool,
        label: Label,
    ) -> Flow<()> {
        match self.builder().known(condition) {
            Some(truth) if (truth != 0) == wanted => Ok(()),
            Some(_) => Err(self.jump(label, TypedValue::NONE)),
            None => {
                let mut leaving = self.builder().fork(condition);
                if !wanted {
                    leaving = std::mem::replace(&mut self.builder().current, leaving);
                }
                let edge = PendingJump {
                    block: leaving,
                    environment: self.body.environment.clone(),
                    value: TypedValue::NONE,
                };
                self.output.labels[label.0].push(edge);
                Ok(())
            }
        }
    }

    /// Goes on at `label`, with the value that the jumps to it bring.
    pub(super) fn land(&mut self, label: Label) -> Flow<TypedValue> {
        let mut edges = std::mem::take(&mut self.output.labels[label.0]);
        let last = edges.pop().ok_or(Halt)?;
        if edges.is_empty() {
            self.resume(Bookmark(last.block, last.environment));
            return Ok(last.value);
        }
        let (mut environment, mut ty) = (last.environment.clone(), last.value.ty.clone());
        for edge in &edges {
            environment = self.merge_environments(environment, &edge.environment);
            ty = self.types.join(&ty, &edge.value.ty);
        }
        let (joined, result) = (self.builder().block(), self.fresh(ty));
        for edge in edges.into_iter().chain([last]) {
            self.resume(Bookmark(edge.block, edge.environment));
            if let Ok(value) =
                self.convert_to(&environment).and_then(|()| self.coerce(&edge.value, &result.ty))
            {
                self.assign_words(&result, &value);
                self.builder().end(Terminator::Jump(joined));
            }
        }
        self.resume(Bookmark(joined, environment));
        Ok(result)
    }

    /// Starts a loop here, with the types that earlier passes saw come back to it.
    pub(super) fn loop_head(&mut self) -> Flow<LoopHead<'a>> {
        let (key, mut variables) = (self.key(0), (*self.body.environment).clone());
        self.inference.work += variables.len() / 16;
        for (&variable, binding) in
            variables.iter_mut().filter(|(_, binding)| !binding.constants.is_empty())
        {
            if !self.is_assigned_once(variable) {
                binding.constants = Rc::default();
            }
        }
        for (variable, returning) in
            self.inference.back_edges.get(&key).cloned().unwrap_or_default()
        {
            let entering = variables.remove(&variable);
            variables.extend(
                self.merge(variable, entering.as_ref(), returning.as_ref())
                    .map(|merged| (variable, merged)),
            );
        }
        let (block, environment) = (self.builder().block(), Rc::new(variables));
        self.convert_to(&environment)?;
        self.builder().end(Terminator::Jump(block));
        self.resume(Bookmark(block, environment.clone()));
        Ok(LoopHead { key, block, environment })
    }

    /// A head that only jumps back will reach, with the variables of `environment`.
    pub(super) fn resumption(
        &mut self,
        Bookmark(_, environment): &Bookmark<'a>,
    ) -> Flow<LoopHead<'a>> {
        let orphan = self.builder().block();
        self.resume(Bookmark(orphan, environment.clone()));
        self.loop_head()
    }

    pub(super) fn jump_back(&mut self, head: &LoopHead<'a>) -> Halt {
        let current = self.body.environment.clone();
        let merged = self.merge_environments(head.environment.clone(), &current);
        if merged != head.environment {
            let variables: BTreeSet<_> = merged.keys().chain(head.environment.keys()).collect();
            let changed = variables
                .into_iter()
                .filter(|variable| merged.get(variable) != head.environment.get(variable));
            let returning = changed.map(|variable| (*variable, merged.get(variable).cloned()));
            self.inference.back_edges.entry(head.key).or_default().extend(returning);
            self.types.has_changed = true;
        } else if self.convert_to(&head.environment).is_ok() {
            self.builder().end(Terminator::Jump(head.block));
        }
        Halt
    }
}
