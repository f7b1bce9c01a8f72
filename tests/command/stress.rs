//! `stress` catches wrong solutions, shrinks what they fail on, and leaves nothing running.

use std::os::unix::process::ExitStatusExt;
use std::sync::LazyLock;

use crate::common::{Folder, Run, build_solutions, casemill, pipe, run, start, wait_until};
use rustix::process::{Pid, Signal, kill_process};

/// The defaults would do, but on a busy machine they could end a run or the search early.
const PATIENT: &str = "--time 60 --timeout 60";

static SOLUTIONS: LazyLock<String> = LazyLock::new(|| build_solutions("formulas"));

fn stress(problem: &str, mistake: &str, options: &str) -> Run {
    let mut command = casemill(&["stress", problem]);
    command.env("RUST_BACKTRACE", "0");
    run(command.args(options.split_whitespace()).args(["--", &SOLUTIONS, problem, mistake]))
}

/// The valid input that a solution was caught on, within so few runs that a slow one would be too.
#[track_caller]
fn caught(problem: &str, mistake: &str, options: &str, symptom: &str) -> String {
    let run = stress(problem, mistake, options).fails(1, &[symptom]);
    let runs: u32 = run.stderr.split(' ').nth(1).unwrap().parse().unwrap();
    assert!(runs <= 50, "{mistake} {options}: {}", run.stderr);
    pipe(&mut casemill(&["validate", problem]), &run.stdout).success();
    run.stdout
}

fn values(input: &str) -> Vec<i64> {
    input.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
fn wrong_krug_solutions_are_shrunk_to_the_fewest_cases_and_the_least_board() {
    for (mistake, symptom, cases, board) in [
        ("four-corners", "wrong answer: case 1", 1, 2..=2),
        ("equal-rows", "wrong answer: case 1", 1, 2..=2),
        ("overflow", "wrong answer: case 1", 1, 715_827_883..=715_827_883),
        ("only-at-the-limit", "wrong answer: case 1", 1, 1_000_000_000..=1_000_000_000),
        ("leftover-state", "wrong answer: case 2", 2, 2..=2),
        ("crash", "divide by zero", 1, 1..=1),
        ("endless-output", "endless output", 1, 1..=1),
    ] {
        let input = values(&caught("krug", mistake, PATIENT, symptom));
        assert!(input[0] == cases && board.contains(&input[1]), "{mistake}: {input:?}");
    }
}

#[test]
#[ignore = "slow"]
fn wrong_bishop_solutions_are_caught_early_though_a_test_holds_one_case() {
    for seed in 1..=3 {
        for (mistake, least) in [
            ("same-square", &["1 1 1 1\n"][..]),
            ("one-diagonal", &["1 2 2 1\n", "2 1 1 2\n"]),
            ("three-directions", &["2 1 1 2\n"]),
        ] {
            let input = caught("bishop", mistake, &format!("{PATIENT} --seed {seed}"), "wrong");
            assert!(least.contains(&&*input), "{mistake}, seed {seed}: {input}");
        }
    }
    let walk = values(&caught("bishop", "short-walk", PATIENT, "wrong"));
    assert_eq!(walk.iter().sum::<i64>(), 2004, "{walk:?}");
    let sum: i64 = values(&caught("bishop", "overflow", PATIENT, "wrong")).iter().sum();
    assert_eq!(sum, (1 << 31) + 1);
}

#[test]
#[ignore = "slow"]
fn a_hang_is_caught_with_default_settings() {
    let input = values(&caught("krug", "hang", "", "still running after"));
    assert_eq!(input[..2], [1, 1]);
}

#[test]
fn right_solutions_pass() {
    for problem in ["krug", "bishop"] {
        let run = stress(problem, "none", "--time 1 --timeout 60").fails(0, &["no failure in"]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn the_failing_input_is_saved_and_the_seed_repeats_it() {
    let folder = Folder::with(&[]);
    let call = format!("stress knight {PATIENT} --seed 9 --save bad.in -- echo Monke");
    let first = folder.run(&call).fails(1, &["expected `Potato`, received `Monke`"]);
    assert_eq!(first.stdout, "1\n1 1 1 1\n");
    assert_eq!(folder.read("bad.in"), first.stdout);
    assert_eq!(folder.run(&call), first);
}

#[test]
fn a_bad_call_is_no_verdict() {
    let folder = Folder::with(&[("free.py", "def solve(a):\n    return a\n")]);
    folder.run("stress krug --save bad.in -- ./absent").fails(2, &["cannot start `./absent`"]);
    folder.run("stress krug --time 0 -- true").fails(2, &["positive number"]);
    folder.run("stress free.py -- cat").fails(2, &["`a` has no bounds"]);
    assert_eq!(folder.names(), ["free.py"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_child_is_left_running() {
    // A shell makes its background jobs ignore Ctrl-C, and the command inherits that.
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:\t")).unwrap();
    let is_heard = u64::from_str_radix(ignored, 16).unwrap() >> (Signal::INT.as_raw() - 1) & 1 == 0;
    let interrupt = if is_heard { Signal::INT } else { Signal::TERM };
    let spawn = "sleep 600 & echo $! >> pids; setsid sleep 600 & echo $! >> pids; : > ready";
    for (ending, signal) in
        [("exit 1", None), ("wait", Some(interrupt)), ("wait", Some(Signal::TERM))]
    {
        let folder = Folder::with(&[("solution", &format!("{spawn}; {ending}"))]);
        let mut child =
            start(&mut folder.casemill(&format!("stress bishop {PATIENT} -- sh solution")));
        wait_until("the solution runs", || folder.path("ready").exists());
        signal.inspect(|&signal| kill_process(Pid::from_child(&child), signal).unwrap());
        assert_eq!(child.wait().unwrap().signal(), signal.map(Signal::as_raw));
        for pid in folder.read("pids").lines() {
            let is_gone = |about: String| about.contains(") Z");
            wait_until("the child is gone", || {
                std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, is_gone)
            });
        }
    }
}

#[test]
fn letter_case_can_be_ignored() {
    let problem = "FRAMING = 'single'\ndef solve(a):\n    assert 0 <= a <= 9\n    return 'YES'\n";
    let folder = Folder::with(&[("p.py", problem), ("yes.sh", "echo Yes")]);
    folder.run("stress p.py --timeout 60 -- sh yes.sh").fails(1, &["received `Yes`"]);
    folder.run("stress p.py --time 0.1 --timeout 60 --ignore-case -- sh yes.sh").success();
    run(folder.casemill("bench p.py -n 1 --ignore-case").args(["--against", "sh yes.sh"]))
        .success();
    folder.run("stress p.py -- yes.sh").fails(2, &["write `./yes.sh`"]);
}

/// The least input on which `wrong`, as the body of another `solve`, differs.
fn border_found(settings: &str, fields: &str, limits: &str, right: &str, wrong: &str) -> Vec<i64> {
    let text = |answer| {
        format!(
            "from math import isqrt\n{settings}\n\
             def solve({fields}):\n    assert {limits}\n    return {answer}\n"
        )
    };
    let folder = Folder::with(&[("right.py", &text(right)), ("wrong.py", &text(wrong))]);
    let mut stress = folder.casemill(&format!("stress right.py {PATIENT} --"));
    let caught =
        run(stress.args([env!("CARGO_BIN_EXE_casemill"), "solve", "wrong.py"])).fails(1, &[]);
    assert!(
        caught.stderr.split(' ').nth(1).unwrap().parse::<u32>().unwrap() <= 60,
        "{}",
        caught.stderr
    );
    values(&caught.stdout)
}

#[test]
fn faults_that_show_only_at_a_border_are_caught() {
    let (single, limits) = ("FRAMING = 'single'", "1 <= min(a, b) and max(a, b) <= 10**9");
    let found = border_found(
        single,
        "a, b",
        limits,
        "int(5 * a + 3 * b >= 777777777)",
        "int(5 * a + 3 * b > 777777777)",
    );
    assert_eq!(5 * found[0] + 3 * found[1], 777_777_777);
    let limits = "1 <= n <= 10**18";
    let found =
        border_found("", "n", limits, "isqrt(12 * n + 5)", "isqrt(12 * n + 5 + 12 * (n >> 58))");
    assert!(found[1] >= 1 << 58);
    let found = border_found(single, "n", limits, "n.bit_length()", "(n + (n >> 52)).bit_length()");
    assert!(found[0] >= (1 << 53) - 1);
    let found = border_found("", "n", limits, "n // 1000003", "(n + (n >> 59)) // 1000003");
    assert_eq!(found[1] % 1_000_003, 1_000_002);
}
