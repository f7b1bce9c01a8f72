//! A script's objects, as other threads read them while the script waits.

use std::marker::PhantomData;
use std::sync::Arc;

use super::stack::StackBounds;
use super::view::mismatch;
use super::{
    Collecting, Context, Environment, Executable, Instance, Limits, Object, Outcome, TopLevel,
    View, Word,
};
use crate::engine::native::ir::{Tier, TypeId, Verified};

/// What a case loop lends to its turns. The run that made it is in the runtime for as long as it
/// lives.
pub(crate) struct Loan<'a> {
    context: &'a Context,
    lent: View<'a>,
}

/// The same, for any thread.
pub(crate) struct SharedLoan<'a> {
    top_level: Arc<TopLevel>,
    ty: TypeId,
    words: Vec<i64>,
    max_digits: usize,
    lifetime: PhantomData<&'a ()>,
}

/// One thread's heap, whose objects may point to those of a loan.
pub(crate) struct Borrower<'a> {
    loan: &'a SharedLoan<'a>,
    instance: Instance,
}

impl<'a> Loan<'a> {
    pub(in crate::engine::native) fn new(context: &'a Context, lent: View<'a>) -> Outcome<Self> {
        let code = context.heap.code();
        let is_lendable = code.case_loops.iter().any(|it| it.lent == lent.layout().id);
        if is_lendable && code.shares_only_constants() {
            Ok(Self { context, lent })
        } else {
            mismatch()
        }
    }

    pub(in crate::engine::native) fn code(&self) -> &Arc<Verified> {
        self.context.heap.code()
    }

    /// What is lent, and the record of the top level.
    pub(in crate::engine::native) fn views(&self) -> [View<'a>; 2] {
        [self.lent, self.context.view_of_globals()]
    }

    pub(in crate::engine::native) fn share(&self) -> SharedLoan<'_> {
        SharedLoan {
            top_level: Arc::new(TopLevel::lent_by(self.context)),
            ty: self.lent.layout().id,
            words: self.lent.words().iter().map(Word::get).collect(),
            max_digits: self.context.max_digits.get(),
            lifetime: PhantomData,
        }
    }
}

impl<'a> Borrower<'a> {
    pub fn new(loan: &'a SharedLoan, memory: usize, collecting: Collecting) -> Self {
        let instance = Instance::below(&loan.top_level, memory, collecting);
        instance.limit_digits(loan.max_digits);
        Self { loan, instance }
    }

    pub fn tier(&self) -> Tier {
        self.loan.top_level.tier
    }

    /// Runs a `turn` of a case loop, and returns whether it has got to its end.
    #[inline]
    pub fn run_turn(
        &mut self,
        executable: &Executable,
        stack: &StackBounds,
        limits: Limits,
        environment: &mut impl Environment,
        turn: u64,
    ) -> bool {
        let types = [self.loan.ty, TypeId::INT];
        assert!(executable.parameters.iter().all(|read| types.get(read.index) == Some(&read.ty)));
        let words = self.loan.words.iter().copied().chain([turn as i64]);
        let mut runs = self.instance.runs(executable, stack, limits);
        // SAFETY: those are the types of its parameters, and the loan keeps its objects in place.
        let result = unsafe { runs.run_on_words(environment, words) };
        result.is_ok_and(|it| matches!(it.object(), Object::Bool(true)))
    }
}
