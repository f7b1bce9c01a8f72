//! Programs of the whole language, compiled and run. The bytes choose among the grammar's forms,
//! and may then swap words of the program, so that its types no longer fit.
#![no_main]

#[path = "../../harness/mod.rs"]
mod harness;
#[path = "../../library/native/programs.rs"]
mod programs;

use casemill::{ErrorKind, Input, Solver, internals};
use harness::Outcome;
use programs::{Case, program};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bytes = data.iter().map(|&byte| usize::from(byte));
    let choose = &mut |bound: usize| {
        let mut next = || bytes.next().unwrap_or(0);
        (if bound > 256 { next() << 8 | next() } else { next() }) % bound
    };
    let (swaps, cases) = (choose(4), [(); 3].map(|()| Case::new(choose).text()));
    let source = program(choose);
    let mut words: Vec<_> = source
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
        .collect();
    let names: Vec<_> =
        (0..words.len()).filter(|&at| words[at][0].is_ascii_alphanumeric()).collect();
    for _ in 0..swaps {
        let [to, from] = [(); 2].map(|()| names[names.len() - 1 - choose(names.len())]);
        words[to] = words[from];
    }
    let source = String::from_utf8_lossy(&words.concat()).into_owned();

    let problem = match internals::load_with_budget("fuzz.py", &source, 100_000, 4 << 20) {
        Ok(problem) => problem,
        Err(error) => {
            assert!(
                error.kind() == ErrorKind::Usage && !error.to_string().contains("please report"),
                "{error}\n{source}"
            );
            return;
        }
    };
    let solve = |cases: &[String]| {
        let text = format!("{}\n{}", cases.len(), cases.concat());
        Outcome::of(&Solver::new(&problem).threads(1), Input::slice(text.as_bytes()))
    };
    // A case must not depend on those before it, which also decide the width of its words.
    let mut one_by_one = String::new();
    for Outcome { output, result } in cases.chunks(1).map(solve) {
        one_by_one += &output;
        if let Err(failure) = result {
            assert!(
                !["please report", "cannot compile"]
                    .iter()
                    .any(|bug| failure.message.contains(bug)),
                "{failure:?}\n{source}"
            );
            break;
        }
    }
    let together = solve(&cases);
    let is_beyond_budget =
        together.result.as_ref().is_err_and(|failure| failure.message.contains("--max-"));
    assert!(is_beyond_budget || together.output.starts_with(&one_by_one), "{source}");
});
