//! A reference program stands in for `solve`, and its faults are the judge's.

use std::process::Command;

use crate::common::{Folder, Run, pipe, run};

const LIMITS: &str = "LAYOUT = 'n\\na[n]'\nMIN_CASES, MAX_CASES = 1, 20\n\
    def limits(n, a):\n    assert 1 <= n <= 50 and all(0 <= x <= 99 for x in a)\n";
/// Prints the last item of each list.
const LAST: &str = "awk 'NR > 1 && NR % 2 { print $NF }'";

fn folder() -> Folder {
    Folder::with(&[("p.py", LIMITS), ("t/1.in", "2\n2\n5 7\n1\n3\n")])
}

fn with_reference(folder: &Folder, call: &str, reference: &str) -> Run {
    let (call, solution) = call.split_at(call.find(" -- ").unwrap_or(call.len()));
    let mut command = folder.casemill(call);
    command.env("TMPDIR", folder.path("")).args(["--reference", reference]);
    run(command.args(solution.split_whitespace()))
}

#[test]
fn it_answers_for_solve_check_and_a_suite() {
    let folder = folder();
    folder.run("solve p.py t/1.in").fails(2, &["--reference"]);
    assert_eq!(with_reference(&folder, "solve p.py t/1.in", LAST).success(), "7\n3\n");
    with_reference(&folder, "solve p.py t --write-ans", LAST).fails(0, &["1 new"]);
    with_reference(&folder, "check p.py t/1.in t/1.ans", LAST).fails(0, &["ok: 2 cases"]);
    folder.write("wrong", "7\n4\n");
    with_reference(&folder, "check p.py t/1.in wrong", LAST).fails(1, &["case 2", "expected `3`"]);
    with_reference(&folder, "check p.py t/1.in t/1.ans wrong", LAST)
        .fails(2, &["disagrees with the reference"]);

    let report = with_reference(&folder, "gen p.py --suite data", LAST).fails(0, &["wrote"]);
    assert!(!report.stderr.contains("reach"), "{}", report.stderr);
    with_reference(&folder, "solve p.py data --write-ans", LAST).fails(0, &["0 new, 0 changed"]);
}

#[test]
fn it_gets_a_plain_copy_of_a_checked_input() {
    let folder = folder();
    folder.write("odd.in", crate::common::gzip("\u{feff}2\r\n\r\n2\r\n 5\t7 \r\n1\r\n3"));
    assert_eq!(with_reference(&folder, "solve p.py odd.in", "cat").success(), "2\n2\n5 7\n1\n3\n");
    for (problem, input, plain) in [
        ("def solve(a, b): return a", "2\r\u{2212}5 2\r3 4\r", "2\n-5 2\n3 4\n"),
        (
            "LAYOUT = 'n x:float\\n(a[n]:float) * n\\ns:str'\ndef solve(n, x, a, s): return n",
            "2\n1\u{a0}\u{2212}0.50\n 7.0\nab\n\n0  1e3\nc",
            "2\n1 -0.50\n7.0\nab\n0 1e3\nc\n",
        ),
    ] {
        let folder = Folder::with(&[("p.py", problem), ("in", input)]);
        assert_eq!(with_reference(&folder, "solve p.py in", "cat").success(), plain);
    }
    folder.write("short.in", "1\n2\n5\n");
    with_reference(&folder, "solve p.py short.in", "cat").fails(1, &["short.in:3:"]);
}

#[test]
fn neither_it_nor_an_edit_made_meanwhile_is_overwritten() {
    let folder = folder();
    folder.write("last.sh", LAST);
    folder.write("out", "7\n3\n");
    with_reference(&folder, "check p.py --protocol testlib t/1.in out out last.sh", "sh last.sh")
        .fails(3, &["also an input"]);

    with_reference(&folder, "gen p.py --suite data", "sh last.sh").fails(0, &["wrote"]);
    folder.write("edit.sh", format!("echo mine > data/sample/01-sample.ans; {LAST}"));
    with_reference(&folder, "gen p.py --suite data --replace", "sh edit.sh")
        .fails(2, &["meanwhile"]);
    assert_eq!(folder.read("data/sample/01-sample.ans"), "mine\n");
}

#[test]
fn its_failure_is_the_judges_fault_and_leaves_the_input() {
    for (reference, phrase) in
        [("sh -c 'echo oh >&2; exit 4'", "stderr: oh"), ("./absent", "cannot start")]
    {
        for call in [
            "solve p.py t/1.in",
            "check p.py t/1.in t/1.in",
            "gen p.py --suite data",
            "stress p.py -- false",
        ] {
            let folder = folder();
            let ran = with_reference(&folder, call, reference).fails(2, &["the reference", phrase]);
            let saved = ran.stderr.trim_end().rsplit("saved as ").next().unwrap();
            pipe(&mut folder.casemill("validate p.py"), std::fs::read(saved).unwrap()).success();
            assert!(!folder.path("data").exists());
        }
    }
    with_reference(&folder(), "solve p.py t/1.in", "'open").fails(2, &["every quote closed"]);
}

#[test]
#[ignore = "slow"]
fn a_slow_one_names_its_input_and_timeout_ends_it() {
    let folder = folder();
    for (call, input) in [
        ("solve p.py t/1.in", "t/1.in"),
        ("check p.py t/1.in t/1.in", "t/1.in"),
        ("gen p.py --suite data", "the test sample/*-sample.in"),
    ] {
        with_reference(&folder, &format!("{call} --timeout 0.1"), "sleep 600")
            .fails(2, &[&format!("on {input}, the reference was still running"), "saved as"]);
    }
    with_reference(&folder, "solve p.py t/1.in --timeout 1.5", "sleep 600")
        .fails(2, &["note: the reference is still running on t/1.in (12 bytes)"]);
}

#[test]
#[ignore = "slow"]
fn stress_stays_below_the_size_at_which_it_is_too_slow() {
    let folder = folder();
    folder.write("last.sh", LAST);
    folder
        .write("slow.sh", "awk 'NF > 2 { system(\"sleep 600\") } NR > 1 && NR % 2 { print $NF }'");
    let ran =
        with_reference(&folder, "stress p.py --time 3 --timeout 1 -- sh last.sh", "sh slow.sh");
    ran.fails(0, &["no failure", "the reference was too slow for an input of"]);
    let ran = with_reference(&folder, "stress p.py --timeout 0.2 -- sh last.sh", "sleep 600");
    ran.fails(2, &["even for the least input"]);
}

#[test]
fn a_lone_source_file_is_built_once_and_leaves_nothing() {
    let folder = folder();
    folder.write("t/2.in", "1\n1\n0\n");
    folder.write("my ref.rs", "fn main() { println!(\"built\"); }");
    folder.write("counting-rustc", "#!/bin/sh\necho >> builds\nexec rustc \"$@\"\n");
    run(Command::new("chmod").arg("+x").arg(folder.path("counting-rustc"))).success();
    let mut solve = folder.casemill("solve p.py t/1.in t/2.in --reference");
    solve.arg("my ref.rs").env("RUSTC", "./counting-rustc").env("TMPDIR", folder.path(""));
    assert_eq!(run(&mut solve).success(), "built\nbuilt\n");
    assert_eq!(folder.read("builds"), "\n");
    assert_eq!(folder.names(), ["builds", "counting-rustc", "my ref.rs", "p.py", "t"]);

    folder.write("bad.rs", "fn main() { undefined() }");
    with_reference(&folder, "solve p.py t/1.in", "bad.rs")
        .fails(2, &["cannot build bad.rs", "undefined"]);
    with_reference(&folder, "stress p.py -- bad.rs", LAST).fails(2, &["cannot build bad.rs"]);
    folder.write("last.sh", LAST);
    with_reference(&folder, "solve p.py t/1.in -o last.sh", "sh last.sh").fails(2, &["last.sh"]);
    assert_eq!(folder.read("last.sh"), LAST);
}
