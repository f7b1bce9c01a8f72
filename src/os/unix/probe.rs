//! Whether a file is cheaper to map or to read.
//!
//! Linux caches a file in pieces from 4 KiB to 2 MiB, depending on how it was written or read.
//! Mapping costs by the piece, and with small pieces more than a copy does.

use std::fs::File;

const LARGE_PIECE: u64 = 2 << 20;
/// One page fault maps this much, or a whole large piece.
const FAULT_AROUND: usize = 64 << 10;
const PLACES: u64 = 3;

/// Whether most of `file`, which is `len` bytes long, seems to be cached in large pieces.
pub(crate) fn maps_cheaply(file: &File, len: u64) -> bool {
    let offsets = (0..PLACES).map(|place| len / LARGE_PIECE * place / PLACES * LARGE_PIECE);
    let cheap = offsets.filter(|&offset| offset + LARGE_PIECE <= len && is_one_piece(file, offset));
    !cfg!(target_os = "linux") || cheap.count() as u64 > PLACES / 2
}

fn is_one_piece(file: &File, offset: u64) -> bool {
    // SAFETY: the bytes' values are not used, and the command handles SIGBUS.
    let Ok(piece) =
        (unsafe { memmap2::MmapOptions::new().offset(offset).len(LARGE_PIECE as usize).map(file) })
    else {
        return false;
    };
    let (before, touches) = (page_faults(), 8);
    std::hint::black_box(
        piece.iter().step_by(FAULT_AROUND).take(touches).fold(0, |all, byte| all ^ byte),
    );
    page_faults() - before < touches as libc::c_long / 2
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
