//! The public interface, also in the hands of kernels, readers and writers that misbehave.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::harness::{Outcome, backends};
use casemill::{
    Answers, Backend, Cases, Error, ErrorKind, Framing, Input, Kernel, Problem, Rejection, Solver,
};

/// Of `1 1 4 5`, enough to start threads.
const MANY: usize = 300_000;

fn knight() -> Problem {
    Problem::builtin("knight").unwrap()
}

fn solve(problem: &Problem, text: &str) -> Outcome {
    Outcome::of(&Solver::new(problem).threads(3), Input::slice(text.as_bytes()))
}

type Formula = fn(&Cases, &mut Answers) -> Result<(), Rejection>;

struct Own(&'static [&'static str], Formula);

impl Kernel for Own {
    type Scratch = ();

    fn words(&self) -> &[&str] {
        self.0
    }

    fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
        self.1(cases, answers)
    }
}

fn own(words: &'static [&'static str], formula: Formula) -> Problem {
    Problem::new("own", &["a", "b"], Own(words, formula)).unwrap()
}

fn product(cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
    for (row, answer) in answers.column::<i128>().iter_mut().enumerate() {
        *answer = cases.value(row, 0) * cases.value(row, 1);
    }
    Ok(())
}

/// A reader or writer made of a function.
struct Scripted<F>(F);

impl<F: FnMut(&[u8]) -> io::Result<usize>> Write for Scripted<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<F: FnMut() -> io::Result<usize>> Read for Scripted<F> {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

#[test]
fn problems_are_found_by_name() {
    for &name in Problem::BUILTINS {
        assert_eq!(Problem::builtin(name).unwrap().name(), name);
    }
    assert!(knight().fields().eq(["x1", "y1", "x2", "y2"]));
    assert_eq!(Problem::builtin("rook").unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn problems_solvers_and_errors_can_cross_threads() {
    const fn shareable<T: Send + Sync>() {}
    const _: [(); 3] = [shareable::<Problem>(), shareable::<Solver>(), shareable::<Error>()];

    let knight = knight();
    let outputs = std::thread::scope(|scope| {
        let knight = &knight;
        let runs = ["1 1 4 5", "1 1 3 3"].map(|text| scope.spawn(move || solve(knight, text)));
        runs.map(|run| run.join().unwrap().output)
    });
    assert_eq!(outputs, ["Monke\n", "Potato\n"]);
}

#[test]
fn the_summary_says_what_ran() {
    let knight = knight();
    for (cases, threads) in [(1000, 1), (MANY, 3)] {
        let text = format!("Input\n{}", "1 1 4 5\r\n".repeat(cases));
        for backend in backends() {
            let solver = Solver::new(&knight).backend(backend).threads(3);
            let summary = solver.solve(Input::slice(text.as_bytes()), io::sink()).unwrap();
            assert_eq!((summary.cases(), summary.bytes()), (cases as u64, text.len() as u64));
            assert_eq!((summary.backend(), summary.threads()), (backend, threads));
            assert_eq!(summary.warnings(), ["1:1: warning: skipped the title `Input`"]);
        }
    }
    let summary = Solver::new(&knight).solve(Input::slice(b"0\n"), io::sink()).unwrap();
    assert_eq!(Some(summary.backend()), backends().next());
}

#[test]
fn impossible_settings_are_usage_errors() {
    let knight = knight();
    let missing = [Backend::Avx2, Backend::Neon].into_iter().find(|each| !each.is_available());
    let solver = Solver::new(&knight);
    for solver in [solver.clone().backend(missing.unwrap()), solver.framing(Framing::Sentinel)] {
        let outcome = Outcome::of(&solver, Input::slice(b"1 1 4 5\n"));
        assert_eq!((&*outcome.output, outcome.result.unwrap_err().kind), ("", ErrorKind::Usage));
    }
    for (fields, allowed) in [(0, false), (1, true), (64, true), (65, false)] {
        let problem = Problem::new("own", &vec!["a"; fields], Own(&[], product));
        assert_eq!(problem.err().map(|error| error.kind()), (!allowed).then_some(ErrorKind::Usage));
    }
}

#[test]
fn an_error_names_its_input_line_and_column() {
    let input = Input::slice("2\n1 1 4 5\n1\u{a0}1 x 5\n".as_bytes()).named("07.in");
    let mut output = Vec::new();
    let error = Solver::new(&knight()).solve(input, &mut output).unwrap_err();
    assert_eq!(output, b"Monke\n");
    assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::Data, Some(3), Some(5)));
    assert!(error.to_string().starts_with("07.in:3:5: found `x`"), "{error}");
    assert!(error.io_error().is_none());
}

#[test]
#[allow(unsafe_code)]
fn a_file_is_mapped_from_its_offset() {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(b"1 1 3 3\n1 1 4 5\n").unwrap();
    for (offset, expected) in [(0, "Potato\nMonke\n"), (8, "Monke\n"), (16, "")] {
        file.seek(SeekFrom::Start(offset)).unwrap();
        // SAFETY: the file has no name, so nothing else can change it.
        let input = unsafe { Input::map(file.try_clone().unwrap()) };
        let outcome = Outcome::of(&Solver::new(&knight()).framing(Framing::Eof), input);
        assert_eq!((&*outcome.output, outcome.result.is_ok()), (expected, true));
    }
}

#[test]
fn a_kernel_may_answer_with_128_bits() {
    let outcome = solve(&own(&[], product), &format!("2 -3\n{0} {0}\n", i64::MIN));
    assert_eq!(outcome.output, format!("-6\n{}\n", 1i128 << 126));
}

#[test]
fn a_kernel_gets_columns_in_the_narrowest_lanes() {
    let lane_bits = own(&[], |cases, answers| {
        assert!(cases.column::<i32>(2).is_none() && cases.column::<i128>(0).is_none());
        let (narrow, wide) = (cases.column::<i32>(0), cases.column::<i64>(0));
        assert_eq!(narrow.map(<[_]>::len).xor(wide.map(<[_]>::len)), Some(cases.rows()));
        answers.column::<i32>().fill(if narrow.is_some() { 32 } else { 64 });
        Ok(())
    });
    assert_eq!(solve(&lane_bits, "1 -2147483647\n").output, "32\n");
    assert_eq!(solve(&lane_bits, "1 2147483648\n").output, "64\n");
}

#[test]
fn a_kernels_words_may_be_empty_or_long() {
    const LONG: &str =
        "a word that is much longer than the sixty-four bytes of the widest store: é";
    let problem = own(&["", "NO", LONG], product);
    let outcome = solve(&problem, &"0 1\n2 1\n1 1\n".repeat(1000));
    outcome.assert_output(&format!("\n{LONG}\nNO\n").repeat(1000), "words");
}

#[test]
fn the_first_rejection_wins_over_later_ones_and_over_bad_syntax() {
    let problem = own(&[], |cases, answers| {
        product(cases, answers)?;
        let zero = (0..cases.rows()).find(|&row| cases.value(row, 1) == 0);
        zero.map_or(Ok(()), |row| Err(Rejection::new(row, 1, "b is 0")))
    });
    let good = "100 200\n".repeat(MANY);
    let outcome = solve(&problem, &format!("{good}17 0\n1 x\n{good}1 0\n"));
    outcome.assert_output(&"20000\n".repeat(MANY), "before the rejection");
    assert_eq!(outcome.result.unwrap_err().message, format!("{}:4: b is 0", MANY + 1));
}

#[test]
fn an_index_that_is_no_word_is_an_error() {
    for index in [2, -1, 1i64 << 32] {
        let outcome = solve(&own(&["NO", "YES"], product), &format!("1 1\n1 {index}\n0 0\n"));
        assert_eq!(outcome.output, "YES\n");
        let message = outcome.result.unwrap_err().message;
        assert!(message.starts_with(&format!("2:1: the kernel answered {index},")), "{message}");
    }
}

#[test]
fn a_rejection_of_a_row_or_field_that_does_not_exist_is_still_an_error() {
    let problem = own(&[], |cases, answers| {
        product(cases, answers).and(Err(Rejection::new(usize::MAX, usize::MAX, "lost")))
    });
    let outcome = solve(&problem, "1 2\n3 4\n");
    assert_eq!(outcome.output, "2\n");
    assert_eq!(outcome.result.unwrap_err().message, "2:3: lost");
}

#[test]
fn a_kernels_panic_reaches_the_caller_and_no_later_answer_is_written() {
    let problem = own(&[], |cases, answers| {
        assert!((0..cases.rows()).all(|row| cases.value(row, 0) != 13), "an unlucky case");
        product(cases, answers)
    });
    let later = "300 400\n".repeat(MANY);
    for (before, threads) in [(0, 1), (MANY, 1), (MANY, 2), (MANY, 8)] {
        let text = format!("{}13 1\n{later}", "100 200\n".repeat(before));
        let (solver, mut output) = (Solver::new(&problem).threads(threads), Vec::new());
        let run = AssertUnwindSafe(|| solver.solve(Input::slice(text.as_bytes()), &mut output));
        assert!(catch_unwind(run).is_err());
        assert!("20000\n".repeat(before).as_bytes().starts_with(&output));
    }
}

/// Solves `MANY` cases into a writer that takes most of their answers and then calls `fail`.
fn write_until(threads: usize, mut fail: impl FnMut() -> io::Result<usize> + Send) -> Error {
    let (text, mut room) = ("1 1 4 5\n".repeat(MANY), 5 * MANY);
    let writer = Scripted(|bytes: &[u8]| {
        let len = bytes.len().min(room);
        room -= len;
        if len == 0 { fail() } else { Ok(len) }
    });
    let knight = knight();
    Solver::new(&knight).threads(threads).solve(Input::slice(text.as_bytes()), writer).unwrap_err()
}

#[test]
fn a_failed_write_ends_the_run_with_its_cause() {
    for threads in [1, 3] {
        let mut failures = 0;
        let full = write_until(threads, || {
            failures += 1;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!((full.kind(), full.line(), failures), (ErrorKind::Io, None, 1));
        assert_eq!(full.io_error().unwrap().kind(), io::ErrorKind::StorageFull);
        let stuck = write_until(threads, || Ok(0));
        assert_eq!(stuck.io_error().unwrap().kind(), io::ErrorKind::WriteZero);
    }
}

#[test]
fn a_writers_panic_reaches_the_caller() {
    for threads in [1, 3] {
        assert!(catch_unwind(|| write_until(threads, || panic!("a broken writer"))).is_err());
    }
}

#[test]
fn a_failed_flush_is_an_error() {
    let too_small = io::BufWriter::new(io::Cursor::new([0; 3]));
    let error = Solver::new(&knight()).solve(Input::slice(b"1 1 4 5\n"), too_small).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
fn short_interrupted_and_postponed_writes_lose_nothing() {
    let (text, mut output, mut calls) = ("1 1 4 5\n1 1 3 3\n".repeat(MANY / 2), Vec::new(), 0);
    let writer = Scripted(|bytes: &[u8]| {
        calls += 1;
        match calls % 200 {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            1..20 => Err(io::ErrorKind::Interrupted.into()),
            _ => output.write(&bytes[..bytes.len().min(calls)]),
        }
    });
    Solver::new(&knight()).threads(3).solve(Input::slice(text.as_bytes()), writer).unwrap();
    assert!(output == "Monke\nPotato\n".repeat(MANY / 2).as_bytes());
}

#[test]
fn a_failed_read_comes_after_the_answers_to_the_complete_cases() {
    for cases in [1, MANY] {
        // Had the input ended here, its last line would be a case.
        let text = "1 1 4 5\n".repeat(cases) + "1 1 4 5";
        let broken = text.as_bytes().chain(Scripted(|| Err(io::Error::other("a torn cable"))));
        let outcome = Outcome::of(&Solver::new(&knight()).threads(3), Input::reader(broken));
        outcome.assert_output(&"Monke\n".repeat(cases), "before the failure");
        let failure = outcome.result.unwrap_err();
        assert_eq!(failure.kind, ErrorKind::Io);
        assert!(failure.message.contains("a torn cable"), "{}", failure.message);
    }
}

#[test]
fn bad_input_ends_the_run_though_the_stream_never_ends() {
    let text = "1 1 4 5\n".repeat(MANY) + "1 1 4 x\n";
    for threads in [1, 3] {
        let endless = Input::reader(text.as_bytes().chain(io::repeat(b'\n')));
        let outcome = Outcome::of(&Solver::new(&knight()).threads(threads), endless);
        assert_eq!(outcome.result.unwrap_err().line, Some(MANY as u64 + 1));
    }
}
