//! The parsers load whole words and vectors, but never a byte outside their input.
#![allow(unsafe_code)]

use std::io::{Seek, Write};

use crate::harness::{Outcome, backends, digest_problem};
use crate::inputs::{Format, Random, Values};
use casemill::{Framing, Input, Solver};
use memmap2::MmapMut;

/// Readable memory between two pages that fault when touched.
struct Fenced {
    map: MmapMut,
    page: usize,
}

impl Fenced {
    fn new(capacity: usize) -> Self {
        let page = rustix::param::page_size();
        let mut map = MmapMut::map_anon(capacity.next_multiple_of(page) + 2 * page).unwrap();
        for offset in [0, map.len() - page] {
            let fence = map[offset..].as_mut_ptr().cast();
            // SAFETY: the page is part of `map`, and `inside` never hands it out.
            assert_eq!(unsafe { libc::mprotect(fence, page, libc::PROT_NONE) }, 0);
        }
        Self { map, page }
    }

    fn inside(&mut self) -> &mut [u8] {
        let end = self.map.len() - self.page;
        &mut self.map[self.page..end]
    }
}

/// Answers `text` from against each fence. Digits beside it would show in a number read too far.
fn assert_stays_inside(fenced: &mut Fenced, solver: &Solver, text: &[u8]) {
    let expected = Outcome::reference(solver, text);
    let inside = fenced.inside();
    for start in [0, inside.len() - text.len()] {
        inside.fill(b'7');
        let placed = &mut inside[start..][..text.len()];
        placed.copy_from_slice(text);
        for backend in backends() {
            Outcome::of(&solver.clone().backend(backend), Input::slice(placed))
                .assert_same(&expected, format_args!("{backend}, {} bytes at {start}", text.len()));
        }
    }
}

#[test]
#[ignore = "slow"]
fn input_of_every_short_length_is_read_against_unreadable_pages() {
    // The second range is where the parser stops copying a block's end and reads in place.
    let lengths = (0..=300).chain(2000..=2250).chain(4030..=4230);
    let (mut fenced, random) = (Fenced::new(4230), &mut Random::new(0));
    let digits = Values { max_digits: 1, signed: false };
    for (fields, values, separator, line_end, free_form) in [
        (1, digits, " ", "\n", false),
        (4, Values::CONTEST, " ", "\r\n", false),
        (2, Values::ANY, " ", "\r\r\n", false),
        (3, Values::ANY, ",", "\r", false),
        (1, Values::ANY, " ", "\n", true),
    ] {
        let problem = digest_problem(fields);
        let solver = Solver::new(&problem).framing(Framing::Eof).free_form(free_form);
        let format = Format { counted: false, separator, line_end, ..Format::CLEAN };
        let text = format.write(&values.cases(2200, fields, random), random);
        for len in lengths.clone() {
            assert_stays_inside(&mut fenced, &solver, &text[..len]);
        }
    }
}

#[test]
fn a_mapped_file_may_end_with_its_page_and_without_a_newline() {
    let problem = digest_problem(1);
    for len in [4096, 2 * 4096, 64 << 10, 256 << 10] {
        for last in ["1", "12345678", "-1234567890123456789"] {
            let lines = "5\n".repeat((len - last.len()) / 2 - 1);
            let first = "9".repeat(len - last.len() - lines.len() - 1);
            // With one field, a case is its own digest.
            let text = format!("{first}\n{lines}{last}");
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            assert_eq!(file.metadata().unwrap().len(), len as u64);
            for backend in backends() {
                file.rewind().unwrap();
                // SAFETY: the file has no name, so nothing else can change it.
                let input = unsafe { Input::map(file.try_clone().unwrap()) };
                let solver = Solver::new(&problem).framing(Framing::Eof).backend(backend);
                let outcome = Outcome::of(&solver, input);
                assert!(outcome.result.is_ok(), "{:?}", outcome.result);
                outcome.assert_output(&format!("{text}\n"), format_args!("{backend}, {len} bytes"));
            }
        }
    }
}
