//! Seeded random programs over the whole language, and some awkward ones, against CPython.

use casemill::{Input, Problem, Solver, internals};

use super::programs::{Case, program};
use crate::inputs::Random;
use crate::python;

const CASES: usize = 6;
/// Where CPython has an answer, only these may stop a case.
const EXCUSES: [&str; 3] = ["casemill does not", "`nan`", "not real"];

/// Where lists of several types meet, these may refuse a program.
const DOUBTS: [&str; 2] = ["Python leaves open", "casemill cannot tell"];

type Load = fn(&str, &str, u64, usize) -> Result<Problem, casemill::Error>;

fn trial(seed: u64) -> (String, Vec<Case>) {
    let mut random = Random::new(seed);
    let choose = &mut |bound| random.below(bound);
    (program(choose), (0..CASES).map(|_| Case::new(choose)).collect())
}

fn solve(problem: &Problem, cases: &[&Case]) -> Result<String, String> {
    let text: String = cases.iter().map(|case| case.text()).collect();
    let (input, mut output) = (format!("{}\n{text}", cases.len()), Vec::new());
    match Solver::new(problem).threads(1).solve(Input::slice(input.as_bytes()), &mut output) {
        Ok(_) => Ok(String::from_utf8(output).unwrap()),
        Err(error) if output.is_empty() || cases.len() > 1 => Err(error.to_string()),
        Err(error) => Ok(format!("{} and then {error}", String::from_utf8_lossy(&output))),
    }
}

#[cfg(feature = "cli")]
fn run_as_script(program: &str, cases: &[&Case]) -> Result<String, String> {
    const MAIN: &str = "
import sys
sys.set_int_max_str_digits(0)
for line in sys.stdin:
    answer = solve(*map(int, line.split()), [int(it) for it in input().split()], input())
    if answer is not None:
        print(*(answer if isinstance(answer, (tuple, list)) else [answer]))
";
    let input: String = cases.iter().map(|case| case.text()).collect();
    let script =
        internals::Script::new(&format!("{program}{MAIN}"), Some(20_000_000), 64 << 20, false);
    let (output, route) = script.map_err(|error| format!("refused: {error}"))?.run(
        Input::slice(input.as_bytes()),
        1,
        64,
    );
    route.map(|_| String::from_utf8(output).unwrap()).map_err(|error| error.to_string())
}

fn from_hex(digits: &str) -> String {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    String::from_utf8((0..digits.len()).step_by(2).map(byte).collect()).unwrap()
}

/// Whether we have Python's answer, unless we are excused.
fn agrees(ours: Result<String, String>, python: &str) -> Result<bool, String> {
    match (ours, python) {
        (Err(error), _) if error.contains("please report") => Err(error),
        (Err(_), "!") | (_, "~") => Ok(false),
        (Err(error), _) if EXCUSES.iter().any(|excuse| error.contains(excuse)) => Ok(false),
        (ours, "!" | "?") => Err(format!("Python fails, but we give {ours:?}")),
        (Ok(ours), python) if ours == from_hex(python) => Ok(true),
        (ours, python) => Err(format!("\n  ours   {ours:?}\n  Python Ok({:?})", from_hex(python))),
    }
}

/// Returns how many cases both answered. The last of the `outcomes` is that of all together.
fn compare(program: &str, cases: &[Case], outcomes: &[&str], load: Load) -> Result<usize, String> {
    let problem = match load("random.py", program, 3_000_000, 64 << 20) {
        Err(_) if outcomes[..CASES].iter().all(|&it| it == "?" || it == "!") => return Ok(0),
        Err(error) if DOUBTS.iter().any(|doubt| error.to_string().contains(doubt)) => return Ok(0),
        // A problem file may not hold code that is sure to fail, even if no case gets there.
        #[cfg(feature = "cli")]
        Err(error) if error.to_string().contains("is used before it is assigned") => {
            for (case, outcome) in cases.iter().zip(outcomes) {
                agrees(run_as_script(program, &[case]), outcome)
                    .map_err(|why| format!("as a script, {case:?}: {why}"))?;
            }
            return Ok(0);
        }
        loaded => loaded.map_err(|error| format!("refused: {error}"))?,
    };
    let mut answered = Vec::new();
    for (case, outcome) in cases.iter().zip(outcomes) {
        let is_answered = agrees(solve(&problem, &[case]), outcome);
        answered.extend(is_answered.map_err(|why| format!("{case:?}: {why}"))?.then_some(case));
    }
    if answered.len() == outcomes[..CASES].iter().filter(|it| !["!", "~"].contains(it)).count() {
        let together = agrees(solve(&problem, &answered), outcomes[CASES]);
        together.map_err(|why| format!("all together: {why}"))?;
        #[cfg(feature = "cli")]
        agrees(run_as_script(program, &answered), outcomes[CASES])
            .map_err(|why| format!("as a script: {why}"))?;
    }
    Ok(answered.len())
}

/// Returns how many cases were answered, unless there is no Python. Every other program runs with
/// a collection at every chance.
fn compare_all(trials: &[(String, Vec<Case>)], first_seed: u64) -> Option<usize> {
    let line = |(program, cases): &(String, Vec<Case>)| {
        format!(
            "{:?}\n",
            (program, cases.iter().map(|Case(n, m, a, s)| (n, m, a, s)).collect::<Vec<_>>())
        )
    };
    let script: String = trials.iter().map(line).collect();
    let printed = python::run(include_str!("driver.py"), &script)?;
    let outcomes: Vec<_> = printed.lines().collect();
    assert_eq!(outcomes.len(), (CASES + 1) * trials.len());

    let (mut answered, mut failures) = (0, Vec::new());
    for ((seed, (program, cases)), outcomes) in
        (first_seed..).zip(trials).zip(outcomes.chunks(CASES + 1))
    {
        let load =
            if seed % 2 == 0 { internals::load_with_budget } else { internals::load_collecting };
        match compare(program, cases, outcomes, load) {
            Ok(cases) => answered += cases,
            Err(why) => failures.push(format!("seed {seed}: {why}\n{program}")),
        }
    }
    assert!(failures.is_empty(), "{} programs differ:\n{}", failures.len(), failures.join("\n"));
    Some(answered)
}

#[test]
#[ignore = "slow"]
fn random_programs_agree_with_python() {
    let first = std::env::var("CASEMILL_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let trials: Vec<_> = (first..first + python::programs(250)).map(trial).collect();
    if let Some(answered) = compare_all(&trials, first) {
        assert!(2 * answered > CASES * trials.len(), "only {answered} cases were answered");
    }
}

#[test]
#[ignore = "slow"]
fn awkward_programs_agree_with_python() {
    let cases = || {
        let long = vec![5, 2, 7, 2, 4, 1, 6];
        let cases = [(0, 0, vec![], ""), (3, 2, long, "ab ac b"), (-4, 9, vec![1], "zz")];
        cases.iter().chain(&cases).map(|(n, m, a, s)| Case(*n, *m, a.clone(), s)).collect()
    };
    let programs = include_str!("tricky.txt").split("\n\n");
    let trials: Vec<_> =
        programs.map(|text| (format!("LAYOUT = 'n m\\na[]\\ns:line'\n{text}"), cases())).collect();
    assert!(compare_all(&trials, 0).is_none_or(|answered| answered == CASES * trials.len()));
}
