//! `stress` catches wrong solutions to problems with lists, text and trees, and shrinks their
//! inputs.

use std::sync::LazyLock;

use crate::common::{Folder, Run, build_solutions, pipe, run};

static SOLUTIONS: LazyLock<String> = LazyLock::new(|| build_solutions("lists"));

/// Those without a `solve` get their answers from the solution that makes no mistake.
const PROBLEMS: [(&str, &str); 3] = [
    (
        "stretch",
        r#"
LAYOUT = "n\na[n]"
MIN_CASES, MAX_CASES = 1, 10**4
MAX_TOTAL = {"n": 2 * 10**5}
def limits(n, a):
    assert 1 <= n <= 2 * 10**5 and all(abs(x) <= 10**9 for x in a)
"#,
    ),
    (
        "coins",
        r#"
LAYOUT = "n price\ncoins[n]"
MIN_CASES, MAX_CASES = 1, 100
def limits(n, price, coins):
    assert 1 <= n <= 100 and 1 <= price <= 1000
    assert coins[0] == 1 and all(1 <= coin <= 1000 for coin in coins)
    assert all(a < b for a, b in zip(coins, coins[1:]))
"#,
    ),
    (
        "swaps",
        r#"
LAYOUT = "n\np[n]"
MIN_CASES, MAX_CASES = 1, 1000
MAX_TOTAL = {"n": 10**5}
def limits(n, p):
    assert 1 <= n <= 10**5 and sorted(p) == list(range(1, n + 1))
"#,
    ),
];

fn stress(problem: &str, mistake: &str, options: &str) -> Run {
    let own = PROBLEMS.iter().find(|(name, _)| *name == problem).map(|(_, text)| text.to_string());
    let example = || std::fs::read_to_string(format!("data/problems/{problem}.py")).unwrap();
    let folder = Folder::with(&[("p.py", &own.clone().unwrap_or_else(example))]);
    let mut command = folder.casemill(&format!("stress p.py --timeout 60 {options}"));
    if own.is_some() {
        command.args(["--reference", &format!("'{}' {problem} none", *SOLUTIONS)]);
    }
    let ran = run(command.env("RUST_BACKTRACE", "0").args(["--", &SOLUTIONS, problem, mistake]));
    if ran.code == Some(1) {
        pipe(&mut folder.casemill("validate p.py"), &ran.stdout).success();
    }
    ran
}

#[test]
#[ignore = "slow"]
fn wrong_solutions_are_caught_early_and_shrunk_to_what_a_person_would_write() {
    // The most tokens, and the most bytes.
    for (problem, mistake, tokens, bytes) in [
        ("stretch", "all-negative", 3, 7),
        ("stretch", "one-item", 3, 6),
        ("stretch", "32-bits", 6, 50),
        ("stretch", "leftover", 5, 10),
        ("climb", "ties", 4, 8),
        ("coins", "greedy", 6, 14),
        ("swaps", "one-swap", 6, 12),
        ("diameter", "from-the-root", 6, 12),
        ("diameter", "deep-tree", 500, 2000),
        ("mirror", "no-z", 2, 5),
        ("mirror", "needs-a-middle", 2, 5),
        ("lakes", "diagonal", 4, 10),
        ("two_gifts", "same-gift", 6, 14),
        ("route", "few-digits", 6, 26),
    ] {
        let caught = stress(problem, mistake, "--time 60").fails(1, &["shrinking"]);
        let runs: u32 = caught.stderr.split(' ').nth(1).unwrap().parse().unwrap();
        let is_small =
            caught.stdout.split_whitespace().count() <= tokens && caught.stdout.len() <= bytes;
        assert!(runs <= 80 && is_small, "{mistake}: {}{}", caught.stderr, caught.stdout);
    }
}

#[test]
#[ignore = "slow"]
fn the_borders_of_a_solve_with_loops_are_found() {
    let problem = "from math import isqrt\nLAYOUT = 'n\\nw[n]'\n\
                   def limits(n, w):\n    assert 1 <= n <= 100 and all(1 <= x <= 10**18 for x in \
                   w)\n\
                   def solve(n, w):\n    return sum(isqrt(x) for x in w if 7 * x >= 4999995)\n";
    let folder = Folder::with(&[("p.py", problem)]);
    let mut command = folder.casemill("stress p.py --time 60 --timeout 60 --");
    let caught = run(command.args([&SOLUTIONS, "tariff", "at-the-threshold"]));
    assert_eq!(caught.fails(1, &["wrong answer"]).stdout, "1\n1\n714285\n");

    folder.run("gen p.py --suite tests").success();
    let mut command = folder.casemill("test p.py tests --timeout 60 --");
    let table = run(command.args([&SOLUTIONS, "tariff", "float-root"])).fails(1, &[]).stdout;
    assert!(table.lines().any(|row| row.contains("borders") && row.contains("wrong")), "{table}");
}

#[test]
#[ignore = "slow"]
fn right_solutions_pass_under_each_way_of_judging() {
    for problem in ["stretch", "diameter", "mirror", "two_gifts", "route"] {
        stress(problem, "none", "--time 1").fails(0, &["no failure in"]);
    }
}

#[test]
#[ignore = "slow"]
fn inputs_keep_to_a_group_and_to_max() {
    stress("diameter", "deep-tree", "--time 1 --max 200").fails(0, &["no failure in"]);
    stress("stretch", "32-bits", "--time 1 --max 1000").fails(0, &["no failure in"]);
    // Without the group, that solution would be caught.
    let problem = std::fs::read_to_string("data/problems/diameter.py").unwrap();
    let folder = Folder::with(&[("p.py", &(problem + "GROUPS = {'small': 'n <= 200'}\n"))]);
    let mut command = folder.casemill("stress p.py --time 2 --timeout 60 --group small --");
    run(command.args([&SOLUTIONS, "diameter", "deep-tree"])).fails(0, &["no failure in"]);
    stress("climb", "ties", "--group tiny").fails(2, &["there is no group `tiny`"]);
}

#[test]
fn a_seed_finds_the_same_failure_on_any_number_of_threads() {
    let [one, three] = [1, 3]
        .map(|threads| stress("stretch", "32-bits", &format!("--time 60 --threads {threads}")));
    assert_eq!(one, three);
}

#[test]
#[ignore = "slow"]
fn scripts_are_searched_in_the_process_and_python_confirms_a_failure() {
    if crate::python::run("", "").is_none() {
        return;
    }
    let problem = "FRAMING = 'single'\nLAYOUT = 'n\\na[n]'\n\
        def limits(n, a):\n    assert 1 <= n <= 3000 and all(0 <= x <= 9 for x in a)\n";
    let read = "input()\na = list(map(int, input().split()))\n";
    let folder =
        Folder::with(&[("p.py", problem), ("right.py", &format!("{read}print(sum(a))\n"))]);
    let stress = |solution: &str| {
        folder.write("s.py", format!("{read}{solution}"));
        folder.run("stress p.py --time 60 --reference right.py -- s.py")
    };
    let rare = stress("print(sum(a) + (a[:3] == [3, 1, 4]))\n").fails(1, &["wrong answer"]);
    assert_eq!(rare.stdout, "3\n3 1 4\n");
    let deep = "def f(i):\n    return a[i] + f(i + 1) if i < len(a) else 0\nprint(f(0))\n";
    stress(deep).fails(1, &["RecursionError"]);
}

#[test]
fn no_input_runs_twice_and_too_few_runs_are_named() {
    let problem = "FRAMING = 'single'\nLAYOUT = 'n\\na[n]'\ndef solve(n, a):\n    \
        assert 1 <= n <= 3 and all(0 <= x <= 1 for x in a)\n    return n\n";
    let folder =
        Folder::with(&[("p.py", problem), ("s.sh", "read n; read a; echo $a >> log; echo $n")]);
    folder
        .run("stress p.py --time 60 -- sh s.sh")
        .fails(0, &["no failure in 14 runs", "no more inputs"]);
    assert_eq!(folder.read("log").lines().count(), 14);
    folder.write("s.sh", "read n; sleep 0.2; echo $n");
    folder.run("stress p.py --time 0.1 -- sh s.sh").fails(0, &["too few", "--time"]);
}
