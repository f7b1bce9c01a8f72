//! The registers that a function keeps for its callers, for a collector that has to see them.

/// Whether [`callee_saved_registers`] knows this CPU.
pub(crate) const HAS_CALLEE_SAVED_REGISTERS: bool =
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// What they hold now, in any convention of the CPU. Any that the calling function has changed, it
/// has saved on the stack.
#[inline(always)]
pub(crate) fn callee_saved_registers() -> [usize; 12] {
    let mut saved = [0; 12];
    // SAFETY: it writes only within `saved`, and changes no register.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], rsi",
            "mov [rax + 24], rdi",
            "mov [rax + 32], r12",
            "mov [rax + 40], r13",
            "mov [rax + 48], r14",
            "mov [rax + 56], r15",
            in("rax") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, 16]",
            "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]",
            in("x0") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    saved
}
