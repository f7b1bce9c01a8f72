//! Everything that depends on the CPU.
//!
//! [`index`] and [`decode`] are the two halves of the fast parser, written once over the small
//! vocabulary of [`Isa`]. Each CPU module spells that vocabulary in its own instructions.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(crate) mod classes;
pub(crate) mod decode;
pub(crate) mod index;
mod isa;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod pairs;
mod portable;
mod registers;
pub(crate) mod short;

use std::fmt;

use crate::error::{Error, Result};
use isa::Decoder;
pub(crate) use isa::Isa;
#[cfg(feature = "native")]
pub(crate) use registers::{HAS_CALLEE_SAVED_REGISTERS, callee_saved_registers};

/// The instructions that parse, solve and format. The choice changes speed and nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Backend {
    /// The fastest that this CPU has
    #[default]
    Auto,
    /// 256-bit vectors on x86-64
    Avx2,
    /// 128-bit vectors on 64-bit Arm
    Neon,
    /// A machine word at a time, on any CPU
    Portable,
    /// 512-bit vectors on x86-64 with VBMI2
    Avx512,
}

impl Backend {
    /// Whether this CPU can run the backend.
    pub fn is_available(self) -> bool {
        Cpu::select(self).is_ok()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Portable => "portable",
        })
    }
}

/// A backend that this CPU is known to run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cpu {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(neon::Neon),
    Portable(portable::Portable),
}

impl Cpu {
    /// Every backend that runs here, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            neon::Neon::detect().map(Self::Neon),
            Some(Self::Portable(portable::Portable)),
        ]
        .into_iter()
        .flatten()
    }

    pub fn select(backend: Backend) -> Result<Self> {
        Self::available()
            .find(|cpu| backend == Backend::Auto || backend == cpu.backend())
            .ok_or_else(|| {
                Error::usage(format!("this CPU cannot run the {backend} backend; use `auto`"))
            })
    }

    pub fn backend(self) -> Backend {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Backend::Avx512,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Backend::Avx2,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon(_) => Backend::Neon,
            Self::Portable(_) => Backend::Portable,
        }
    }
}

/// Evaluates `$body` compiled for a [`Cpu`], with `$isa` bound to its [`Isa`].
///
/// Only code that is inlined into the body gets the CPU's instructions, hence the many
/// `#[inline(always)]` on the fast path. Plain loops in such code are vectorised by the compiler.
macro_rules! on_cpu {
    ($cpu:expr, $isa:pat => $body:expr) => {
        match $cpu {
            #[cfg(target_arch = "x86_64")]
            $crate::arch::Cpu::Avx512(isa) => $crate::arch::on_cpu!(@enter isa, $isa => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::arch::Cpu::Avx2(isa) => $crate::arch::on_cpu!(@enter isa, $isa => $body),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            $crate::arch::Cpu::Neon(isa) => $crate::arch::on_cpu!(@enter isa, $isa => $body),
            $crate::arch::Cpu::Portable(isa) => $crate::arch::on_cpu!(@enter isa, $isa => $body),
        }
    };
    (@enter $value:ident, $isa:pat => $body:expr) => {
        $crate::arch::Isa::enter($value, #[inline(always)] |$isa| $body)
    };
}
pub(crate) use on_cpu;
