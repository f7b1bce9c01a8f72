//! Any text must load as a problem or be refused, and what loads must answer alike everywhere.
#![no_main]

#[path = "../../harness/mod.rs"]
mod harness;

use casemill::{ErrorKind, Framing, Input, Solver, internals};
use harness::{Outcome, backends};

/// The fields of a case take these in turn. The rows need different lanes.
const VALUES: [&[i128]; 5] = [
    &[5, 1, 2, 3, 4, 1, 1],
    &[0, -1, 2, -7, 64],
    &[1_000_000_000, 999_999_999, 3, i32::MAX as i128, i32::MIN as i128],
    &[i64::MAX as i128, -1, i64::MIN as i128, 1 << 32, 2],
    &[i128::MAX, -1, i128::MIN, 1 << 64],
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let problem = match internals::load_with_budget(
        "fuzz.py",
        &String::from_utf8_lossy(data),
        100_000,
        4 << 20,
    ) {
        Ok(problem) => problem,
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
            assert!(!error.to_string().contains("please report"), "{error}");
            return;
        }
    };
    let solver = Solver::new(&problem).threads(1).framing(Framing::Eof).free_form(true);
    for values in VALUES {
        let cases =
            (0..3).flat_map(|case| values.iter().cycle().skip(case).take(problem.fields().len()));
        let text: String = cases.map(|value| format!("{value}\n")).collect();
        let mut outcomes = backends().map(|backend| {
            Outcome::of(&solver.clone().backend(backend), Input::slice(text.as_bytes()))
        });
        let first = outcomes.next().unwrap();
        outcomes.for_each(|other| other.assert_same(&first, &text));
        // The plan rejected a case that the graph accepts.
        assert!(!first.result.is_err_and(|failure| failure.message.contains("please report")));
    }
});
