//! What each system does in its own way. No shell is needed, so Windows runs these too.

use std::fs::{self, File};
use std::time::Duration;

use crate::common::{Folder, pipe, run, wait_until};

const CASEMILL: &str = env!("CARGO_BIN_EXE_casemill");
const DOUBLE: &str =
    "FRAMING = 'single'\ndef solve(n):\n    assert 1 <= n <= 9\n    return 2 * n\n";

#[test]
fn a_script_recurses_deeply_and_outgrows_a_word() {
    let script = "def f(n):\n    return n and f(n - 1) + n**5\nprint(f(int(input())) % 10**25)\n";
    let folder = Folder::with(&[("s.py", script)]);
    let answer = (1..=200_000u128).map(|n| n.pow(5)).sum::<u128>() % 10u128.pow(25);
    let printed = pipe(&mut folder.casemill("run --compiled-only s.py"), "200000\r\n");
    assert_eq!(printed.success(), format!("{answer}\n"));
}

#[test]
fn an_input_is_never_the_output_under_any_name() {
    let folder = Folder::with(&[("p.py", DOUBLE), ("a.in", "4\n")]);
    fs::hard_link(folder.path("a.in"), folder.path("twin")).unwrap();
    folder.run("solve p.py a.in -o twin").fails(2, &["twin"]);
    let input = || File::options().read(true).append(true).open(folder.path("a.in")).unwrap();
    run(folder.casemill("solve p.py -o a.in").stdin(input())).fails(2, &["a.in"]);
    run(folder.casemill("solve p.py a.in").stdout(input())).fails(2, &["standard output"]);
    assert_eq!(folder.read("a.in"), "4\n");
}

#[test]
fn a_solution_gets_each_verdict() {
    let script = "n = int(input())\nwhile n == 3:\n    pass\nprint([0, 2, 5][n])\n";
    let folder = Folder::with(&[("p.py", DOUBLE), ("s.py", script)]);
    for (n, timeout, verdict) in
        [(1, 60, "ok"), (2, 60, "wrong answer"), (3, 1, "time-out"), (4, 60, "crash")]
    {
        folder.write("data/a.in", format!("{n}\n"));
        let mut test = folder.casemill(&format!("test p.py data --json --timeout {timeout} --"));
        let report = run(test.args([CASEMILL, "run", "s.py"])).stdout;
        assert!(report.contains(&format!("\"verdict\": \"{verdict}\"")), "{report}");
    }
}

#[test]
fn a_reference_may_be_named_by_its_path() {
    let folder = Folder::with(&[("p.py", DOUBLE), ("s.py", "print(3 * int(input()))")]);
    let mut solve = folder.casemill("solve p.py --reference");
    solve.arg(format!("\"{CASEMILL}\" run \"{}\"", folder.path("s.py").display()));
    assert_eq!(pipe(&mut solve, "4\n").success(), "12\n");
}

#[test]
fn what_a_solution_has_started_ends_with_it() {
    let ticker = "while True:\n    print(sum(i % 7 for i in range(10**5)), flush=True)\n";
    let folder = Folder::with(&[("p.py", DOUBLE), ("data/a.in", "1\n"), ("s.py", ticker)]);
    // The ticker gets no input, since output from a file to a file is held back in large pieces.
    let (shell, script) = match cfg!(windows) {
        true => (["cmd", "/c"], format!("@\"{CASEMILL}\" run s.py < nul > ticks\r\n")),
        false => (["sh", "-e"], format!("'{CASEMILL}' run s.py < /dev/null > ticks & wait\n")),
    };
    folder.write("parent.cmd", script);
    run(folder.casemill("test p.py data --timeout 3 --").args(shell).arg("parent.cmd"))
        .fails(1, &[]);
    let ticks = || fs::metadata(folder.path("ticks")).unwrap().len();
    wait_until("the ticks end", || {
        let before = ticks();
        std::thread::sleep(Duration::from_millis(300));
        ticks() == before
    });
    assert!(ticks() > 0);
}
