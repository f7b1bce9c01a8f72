//! `validate` and `solve --strict` hold an input to the byte and to the contest's limits.

use crate::common::{Folder, casemill, pipe, utf16};

const GOOD: &str = "1\n5 1 2 3 4\n";
const BAD: &str = "1\n5 2 2 2 2\n";

#[test]
fn each_fault_is_named_and_placed_alike_by_both_commands() {
    let wide = utf16(GOOD, u16::to_le_bytes);
    for (input, place, cause) in [
        (&b"1\n5 01 2 3 4\n"[..], "2:3", "leading zero"),
        (b"01\n5 1 2 3 4\n", "1:1", "leading zero"),
        (b"1\n5 -0 2 3 4\n", "2:3", "sign on zero"),
        (b"1\n5 +1 2 3 4\n", "2:3", "plus sign"),
        (b"1\n5\t1 2 3 4\n", "2:2", "a tab"),
        (b"1\n5  1 2 3 4\n", "2:3", "doubled space"),
        (b"1\n5 1 2 3 4 \n", "2:10", "trailing space"),
        (b"1\n\n5 1 2 3 4\n", "2:1", "blank line"),
        (b"1\n5 1 2 3 4\n\n", "3:1", "blank line"),
        (b"1\n5 1 2 3 4", "2:10", "newline after the last line"),
        (b"1\r\n5 1 2 3 4\r\n", "1:2", "CRLF"),
        (b"\xef\xbb\xbf1\n5 1 2 3 4\n", "1:1", "BOM"),
        (&wide, "1:1", "UTF-16"),
        (&crate::common::gzip(GOOD), "1:1", "gzip -dc"),
        (b"1\n5 1 2 3 4\n\x1a", "3:1", "^Z"),
        (b"1\n5 1 2 3 4\n\0", "3:1", "NUL"),
        (b"1\n5 1 2 3 4\n\xff", "3:1", "\\xff"),
        (b"2\n5 1 2 3 4\n", "3:1", "ends after 1 case"),
        (b"1\n5 1 2 3 4\n5 1 2 3 4\n", "3:1", "has 2 cases"),
        (b"5 1 2 3 4\n", "1:1", "count of cases"),
        (b"", "1:1", "empty"),
        (b"1\n5 6 2 2 2\n", "2:3", "fails for rK = 6, n = 5: the Krug is off the board"),
        (b"1\n1000000001 1 2 3 4\n", "2:1", "`assert n <= 10**9`"),
        (BAD.as_bytes(), "2:9", "rK = 2, cK = 2, rD = 2, cD = 2"),
    ] {
        let run = pipe(&mut casemill(&["validate", "krug"]), input);
        let run = run.fails(1, &[&format!("<stdin>:{place}: "), cause]);
        pipe(&mut casemill(&["solve", "krug", "--strict"]), input).fails(1, &[&run.stderr]);
    }
}

#[test]
fn any_count_and_strict_lift_only_the_limit_on_cases() {
    let many = format!("10001\n{}", "5 1 2 3 4\n".repeat(10_001));
    for (problem, input, refusal, answers) in [
        ("krug", &*many, "MAX_CASES is 10000", &*"4\n".repeat(10_001)),
        ("bishop", "2\n1 1 2 2\n1 1 1 2\n", "expected 4", "1\n-1\n"),
    ] {
        pipe(&mut casemill(&["validate", problem]), input).fails(1, &[refusal]);
        assert_eq!(pipe(&mut casemill(&["validate", problem, "--any-count"]), input).success(), "");
        assert_eq!(pipe(&mut casemill(&["solve", problem, "--strict"]), input).success(), answers);
    }
    pipe(&mut casemill(&["validate", "krug", "--any-count"]), BAD).fails(1, &["2:9"]);
}

#[test]
fn a_lone_case_that_starts_with_one_value_is_not_taken_for_a_count() {
    let folder = Folder::with(&[
        ("one.py", "FRAMING = 'single'\ndef solve(a):\n    return a\n"),
        ("two.py", "FRAMING = 'single'\nLAYOUT = 'a\\nb'\ndef solve(a, b):\n    return a + b\n"),
    ]);
    for (problem, input, answers) in [
        ("one.py", "2\n", "2\n"),
        ("one.py", "2\n3\n4\n", "3\n4\n"),
        ("two.py", "1\n3\n", "4\n"),
        ("two.py", "1\n3\n4\n", "7\n"),
    ] {
        pipe(&mut folder.casemill(&format!("validate {problem} --any-count")), input).success();
        let run = pipe(&mut folder.casemill(&format!("solve {problem} --strict")), input);
        assert_eq!(run.success(), answers);
    }
    pipe(&mut folder.casemill("validate one.py"), "1\n3\n").fails(1, &["2:1"]);
}

#[test]
fn the_first_fault_of_a_large_file_does_not_depend_on_threads_or_backend() {
    let good = "5 1 2 3 4\n".repeat(100_000);
    let folder = Folder::with(&[("a.in", &format!("200002\n{good}5 2 2 2 2\n{good}5 01 2 3 4\n"))]);
    for speed in ["--threads 1", "--threads 3", "--backend portable --no-mmap"] {
        folder.run(&format!("validate krug --any-count a.in {speed}")).fails(1, &["a.in:100002:9"]);
    }
}

#[test]
fn every_bad_file_is_reported() {
    let folder = Folder::with(&[("a.in", BAD), ("b.in", GOOD), ("c.in", "")]);
    let run = folder.run("validate krug a.in b.in c.in").fails(1, &["a.in:2:9", "c.in:1:1"]);
    assert_eq!(run.stderr.lines().count(), 2);
}

#[test]
fn protocols_use_their_judges_codes() {
    let folder = Folder::with(&[]);
    let polygon = "krug --protocol testlib --testset tests --group 1 --testOverviewLogFileName log";
    for (arguments, input, code, start) in [
        (polygon, GOOD, 0, ""),
        (polygon, BAD, 3, "FAIL "),
        ("krug --protocol testlib --nonsense", GOOD, 3, "FAIL "),
        ("absent --protocol testlib", GOOD, 3, "FAIL "),
        ("krug --protocol kattis", GOOD, 42, ""),
        ("krug --protocol kattis", BAD, 43, "<stdin>:2:9"),
        ("absent --protocol kattis", GOOD, 2, "casemill: "),
    ] {
        let run =
            pipe(&mut folder.casemill(&format!("validate {arguments}")), input).fails(code, &[]);
        assert!(
            run.stderr.starts_with(start) && run.stderr.is_empty() == start.is_empty(),
            "{run:?}"
        );
    }
    assert_eq!(folder.names(), ["log"]);
}

#[test]
fn testlibs_logs_are_accepted() {
    let folder = Folder::with(&[]);
    for flags in [
        "--testMarkupFileName m",
        "--testCase 1 --testCaseFileName c",
        "--testOverviewLogFileName stderr --testMarkupFileName stdout",
    ] {
        pipe(
            &mut folder.casemill(&format!("validate knight --protocol testlib {flags}")),
            "1\n1 1 2 2\n",
        )
        .success();
    }
    assert_eq!(folder.names(), ["c", "m"]);
}

#[test]
#[ignore = "slow"]
fn limits_can_compare_cases_and_totals_count_each_case_once() {
    let problem = |total: u64, period: u64| {
        format!(
            "MAX_TOTAL = {{'n': {total}}}\nSEEN = set()\ndef limits(n):\n    \
             assert n % {period} not in SEEN\n    if n > 250000: SEEN.add(n % {period})\n"
        )
    };
    let (cases, sum) = (400_000, 200_000 * 400_001);
    let input: String = [cases].into_iter().chain(1..=cases).map(|n| format!("{n}\n")).collect();
    let (fine, over, repeats) = (problem(sum, cases), problem(sum - 1, cases), problem(sum, 9000));
    let folder = Folder::with(&[
        ("a.in", &input),
        ("fine.py", &fine),
        ("over.py", &over),
        ("repeats.py", &repeats),
    ]);
    for threads in [1, 3] {
        let validate =
            |problem| folder.run(&format!("validate {problem} a.in --threads {threads}"));
        validate("fine.py").success();
        validate("over.py").fails(1, &[&format!("adds up to {sum} ")]);
        validate("repeats.py").fails(1, &["a.in:259002:1", "not in SEEN"]);
    }
}
