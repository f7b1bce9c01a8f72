//! Backends, threads, block sizes and routes change nothing: not a byte, and not the first error.

use std::io::{Seek, Write};

use crate::harness::{Outcome, Trickle, backends, digest, digest_problem};
use crate::inputs::{Case, Format, LINE_ENDS, Random, Values, answers, corrupt};
use casemill::{ErrorKind, Framing, Input, Problem, Solver, internals};

/// Threads start after the first mebibyte.
const THREADED_LEN: usize = 3 << 19;

#[allow(unsafe_code)]
fn mapped(text: &[u8]) -> Input<'static> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text).unwrap();
    file.rewind().unwrap();
    // SAFETY: the file has no name, so nothing else can change it.
    unsafe { Input::map(file) }
}

/// Compares every backend and route, at block sizes that `seed` picks, with the reference.
#[track_caller]
fn agreed_outcome(solver: &Solver, text: &[u8], seed: u64) -> Outcome {
    let expected = Outcome::reference(solver, text);
    let random = &mut Random::new(seed);
    let is_large = text.len() >= THREADED_LEN;
    let sizes: &[usize] = match is_large {
        true => &[1000, 4096, 30_000, 256 << 10],
        false => &[1, 2, 7, 63, 64, 65, 500, 2048, 2100, 5000, 256 << 10],
    };
    let mut solvers: Vec<_> = backends().map(|backend| solver.clone().backend(backend)).collect();
    solvers.extend((!is_large).then(|| internals::with_plain_parser(solver.clone())));
    for solver in solvers {
        let longest_read = random.pick(sizes);
        let stream = Input::reader(Trickle::new(text, longest_read));
        for (route, input) in
            [("slice", Input::slice(text)), ("map", mapped(text)), ("stream", stream)]
        {
            let threads = solver.clone().threads(random.pick(&[1, 2, 3, 8]));
            let solver = internals::with_block_len(threads, random.pick(sizes));
            let context = format_args!("seed {seed}, {route}, reads of {longest_read}, {solver:?}");
            Outcome::of(&solver, input).assert_same(&expected, context);
        }
    }
    expected
}

fn digests(cases: &[Case]) -> String {
    cases.iter().map(|case| format!("{}\n", digest(case.iter().copied()))).collect()
}

/// A valid input, chosen by a seed.
struct Trial {
    problem: Problem,
    format: Format,
    cases: usize,
    text: Vec<u8>,
    answers: String,
}

impl Trial {
    fn new(random: &mut Random, count: usize) -> Self {
        let values = Values::random(random);
        let format = Format::random(random);
        let (problem, cases, answers) = if random.one_in(3) {
            let name = random.pick(Problem::BUILTINS);
            let cases = values.cases_of(name, count, random);
            let answers = answers(name, &cases);
            (Problem::builtin(name).unwrap(), cases, answers)
        } else {
            let fields = random.pick(&[1, 2, 3, 4, 5, 9]);
            let cases = values.cases(count, fields, random);
            let answers = digests(&cases);
            (digest_problem(fields), cases, answers)
        };
        Self { problem, format, cases: count, text: format.write(&cases, random), answers }
    }

    fn small(random: &mut Random) -> Self {
        let most = random.pick(&[3, 40, 700]);
        let count = 1 + random.below(most);
        Self::new(random, count)
    }

    fn large(seed: u64) -> Self {
        let sample = Self::new(&mut Random::new(seed), 1000);
        let count = 1100 * THREADED_LEN / sample.text.len();
        let trial = Self::new(&mut Random::new(seed), count);
        assert!(trial.text.len() >= THREADED_LEN);
        trial
    }

    /// Leaves the framing to be guessed where it can be.
    fn solver(&self) -> Solver<'_> {
        let solver = Solver::new(&self.problem).free_form(self.format.reflowed);
        match (self.format.reflowed || self.problem.fields().len() == 1, self.format.counted) {
            (true, true) => solver.framing(Framing::Count),
            (true, false) => solver.framing(Framing::Eof),
            (false, _) => solver,
        }
    }

    #[track_caller]
    fn assert_answered(&self, outcome: &Outcome, seed: u64) {
        let context = format!("seed {seed}, {:?}", self.format);
        assert_eq!(outcome.result, Ok((self.cases as u64, Vec::new())), "{context}");
        outcome.assert_output(&self.answers, context);
    }
}

#[test]
#[ignore = "slow"]
fn valid_input_in_any_format_is_answered() {
    for seed in 0..500 {
        let trial = Trial::small(&mut Random::new(seed));
        trial.assert_answered(&agreed_outcome(&trial.solver(), &trial.text, seed), seed);
    }
}

#[test]
#[ignore = "slow"]
fn every_digit_length_and_sign_is_read_exactly_with_every_line_end() {
    let (problem, random) = (digest_problem(3), &mut Random::new(0));
    for max_digits in 1..=19 {
        for (signed, line_end) in [false, true].into_iter().flat_map(|s| LINE_ENDS.map(|e| (s, e)))
        {
            let cases = Values { max_digits, signed }.cases(400, 3, random);
            let text = Format { line_end, ..Format::CLEAN }.write(&cases, random);
            agreed_outcome(&Solver::new(&problem), &text, max_digits.into())
                .assert_output(&digests(&cases), format_args!("{max_digits} digits"));
        }
    }
}

#[test]
#[ignore = "slow"]
fn corrupted_input_gives_the_same_first_error() {
    let mut refused = 0;
    for seed in 1000..2200 {
        let random = &mut Random::new(seed);
        let mut trial = Trial::small(random);
        (0..=random.below(2)).for_each(|_| corrupt(&mut trial.text, random));
        refused += usize::from(agreed_outcome(&trial.solver(), &trial.text, seed).result.is_err());
    }
    assert!(refused > 600, "only {refused} corruptions did any harm");
}

#[test]
fn each_framing_judges_an_input_alike_on_every_route() {
    for seed in 3000..3100 {
        let trial = Trial::small(&mut Random::new(seed));
        for framing in [Framing::Count, Framing::Eof, Framing::Single, Framing::Sentinel] {
            let outcome = agreed_outcome(&trial.solver().framing(framing), &trial.text, seed);
            let fits = match framing {
                Framing::Count => trial.format.counted,
                Framing::Eof => !trial.format.counted,
                Framing::Single => !trial.format.counted && trial.cases == 1,
                _ => false,
            };
            if fits {
                trial.assert_answered(&outcome, seed);
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn any_foreign_byte_is_refused_in_its_place() {
    let (problem, random) = (digest_problem(2), &mut Random::new(0));
    let cases = Values::ANY.cases(300, 2, random);
    let clean = Format { counted: false, ..Format::CLEAN }.write(&cases, random);
    for byte in (0..=u8::MAX).filter(|byte| !b"0123456789+- \t\r\n\x1a".contains(byte)) {
        let at = 100 + random.below(clean.len() - 100);
        let mut text = clean.clone();
        text[at] = byte;
        let good = clean[..at].iter().filter(|&&byte| byte == b'\n').count();
        let token_len = clean[..at].iter().rev().position(u8::is_ascii_whitespace).unwrap();
        let line_len = clean[..at].iter().rev().position(|&byte| byte == b'\n').unwrap();

        let outcome = agreed_outcome(&Solver::new(&problem), &text, byte.into());
        outcome.assert_output(&digests(&cases[..good]), format_args!("byte {byte}"));
        let failure = outcome.result.unwrap_err();
        let place = (Some(good as u64 + 1), Some((line_len - token_len) as u64 + 1));
        assert_eq!((failure.kind, (failure.line, failure.column)), (ErrorKind::Data, place));
    }
}

#[test]
fn numbers_just_beyond_64_bits_are_refused_among_good_ones() {
    let (problem, random) = (digest_problem(2), &mut Random::new(0));
    let cases = Values::ANY.cases(200, 2, random);
    let good = String::from_utf8(Format { counted: false, ..Format::CLEAN }.write(&cases, random));
    let good = good.unwrap();
    let powers = [1 << 63, 1 << 64, 10i128.pow(19), 10i128.pow(23), 10i128.pow(24), 1 << 96];
    for beyond in powers.into_iter().flat_map(|power| [power, power + 5, -power - 1]) {
        let text = format!("{good}1 {beyond}\n{good}");
        let outcome = agreed_outcome(&Solver::new(&problem), text.as_bytes(), beyond as u64);
        outcome.assert_output(&digests(&cases), beyond);
        let message = outcome.result.unwrap_err().message;
        assert!(message.starts_with("201:3: ") && message.contains("64 bits"), "{message}");
    }
}

#[test]
#[ignore = "slow"]
fn threads_answer_large_input_in_order() {
    for seed in 0..6 {
        let trial = Trial::large(seed);
        trial.assert_answered(&agreed_outcome(&trial.solver(), &trial.text, seed), seed);
    }
}

#[test]
#[ignore = "slow"]
fn threads_report_the_first_of_many_errors() {
    for seed in 10..16 {
        let (mut trial, random) = (Trial::large(seed), &mut Random::new(seed));
        let mut threaded_part = trial.text.split_off(5 << 18);
        (0..4).for_each(|_| corrupt(&mut threaded_part, random));
        trial.text.extend(threaded_part);
        trial.text.resize(THREADED_LEN.max(trial.text.len() + 1), b'?');
        assert!(agreed_outcome(&trial.solver(), &trial.text, seed).result.is_err());
    }
}

#[test]
#[ignore = "slow"]
fn threads_hold_large_input_against_its_count() {
    let (problem, random) = (digest_problem(4), &mut Random::new(0));
    let cases = Values::ANY.cases(50_000, 4, random);
    let lines = Format { counted: false, ..Format::CLEAN }.write(&cases, random);
    for count in [0, 40_000, 49_999, 50_001] {
        let text = [format!("{count}\n").as_bytes(), &lines].concat();
        let outcome = agreed_outcome(&Solver::new(&problem), &text, count as u64);
        outcome.assert_output(&digests(&cases[..count.min(cases.len())]), count);
        let message = outcome.result.unwrap_err().message;
        assert!(message.contains(&format!("is {count},")), "{message}");
        assert!(message.ends_with(" 50000 cases"), "{message}");
    }
}

#[test]
fn a_stream_that_would_block_loses_nothing() {
    let small = (0..30).map(|seed| (seed, Trial::small(&mut Random::new(seed)), 50));
    for (seed, trial, longest_read) in small.chain([(0, Trial::large(0), 60_000)]) {
        for backend in backends() {
            let stream = Input::reader(Trickle::new(&trial.text, longest_read).stalling(20));
            let solver = trial.solver().backend(backend).threads(3);
            trial.assert_answered(&Outcome::of(&solver, stream), seed);
        }
    }
}

/// The wording may differ: an error does not wait for an idle stream to complete its advice.
#[test]
fn a_stream_that_would_block_fails_at_the_same_place() {
    let place = |outcome: Outcome| {
        (outcome.output, outcome.result.map_err(|failure| (failure.line, failure.column)))
    };
    for seed in 0..100 {
        let random = &mut Random::new(seed);
        let mut trial = Trial::new(random, 10);
        corrupt(&mut trial.text, random);
        let stream = Input::reader(Trickle::new(&trial.text, 40).stalling(10));
        let expected = Outcome::reference(&trial.solver(), &trial.text);
        assert_eq!(place(Outcome::of(&trial.solver(), stream)), place(expected), "seed {seed}");
    }
}
