//! Whether a file is cheaper to map or to read.
//!
//! Linux caches a file in pieces from 4 KiB to 2 MiB, depending on how it was written or read.
//! Mapping costs by the piece, and with small pieces more than a copy does.

use std::fs::File;
use std::hint::black_box;

use memmap2::MmapOptions;

const LARGE_PIECE: u64 = 2 << 20;
/// One page fault maps this much, or a whole large piece.
const FAULT_AROUND: usize = 64 << 10;
/// The file is probed at this many places, and each is touched this often.
const PLACES: u64 = 3;
const TOUCHES: usize = 8;

/// Whether most of `file`, which is `len` bytes long, seems to be cached in large pieces.
pub(crate) fn maps_cheaply(file: &File, len: u64) -> bool {
    if !cfg!(target_os = "linux") {
        return true;
    }
    let pieces = len / LARGE_PIECE;
    let offsets = (0..PLACES).map(|place| pieces * place / PLACES * LARGE_PIECE);
    pieces > 0 && offsets.filter(|&offset| is_one_piece(file, offset)).count() as u64 > PLACES / 2
}

fn is_one_piece(file: &File, offset: u64) -> bool {
    // SAFETY: the bytes' values are not used, and the command handles SIGBUS.
    let mapped = unsafe { MmapOptions::new().offset(offset).len(LARGE_PIECE as usize).map(file) };
    let Ok(piece) = mapped else { return false };
    let before = page_faults();
    black_box(piece.iter().step_by(FAULT_AROUND).take(TOUCHES).fold(0, |all, byte| all ^ byte));
    page_faults() - before < TOUCHES as libc::c_long / 2
}

fn page_faults() -> libc::c_long {
    // SAFETY: all zeros is a valid `rusage`, which the call fills.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_minflt + usage.ru_majflt
}
