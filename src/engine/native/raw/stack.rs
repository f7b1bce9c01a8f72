//! The stack that generated code runs on.

use corosensei::stack::{DefaultStack, Stack as _};

pub(crate) struct Stack(DefaultStack);

/// Proof that the code which has it runs on a [`Stack`], between these addresses.
pub(crate) struct StackBounds {
    pub(super) limit: usize,
    pub(super) base: usize,
}

impl Stack {
    /// Room for the largest routine that lowering allows, and for the runtime below it.
    const MARGIN: usize = 8 << 20;

    /// One with `len` bytes for recursion. Its pages cost nothing until they are used, but under
    /// `ulimit -v` a smaller one has to do.
    pub fn new(len: usize) -> Option<Self> {
        let wanted = (2 * Self::MARGIN + len.min(1 << 40)).min(crate::os::longest_stack());
        let lengths =
            std::iter::successors(Some(wanted.max(2 * Self::MARGIN)), |len| Some(len / 2));
        lengths
            .take_while(|&len| len > Self::MARGIN)
            .find_map(|len| DefaultStack::new(len).ok())
            .map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.base().get() - self.0.limit().get()
    }

    pub fn enter<T>(&mut self, run: impl FnOnce(&StackBounds) -> T) -> T {
        let bounds =
            StackBounds { limit: self.0.limit().get() + Self::MARGIN, base: self.0.base().get() };
        corosensei::on_stack(&mut self.0, || run(&bounds))
    }
}
