//! `check` compares tokens, finds the wrong cases, and speaks each judge's protocol.

use crate::common::{Folder, pipe};

const RIGHT: &str = "1\n3\n4\n";

/// An input with a `right` and a `wrong` output.
fn krug() -> Folder {
    let input = "3\n2 0 0 1 1\n3 1 1 0 1\n6 1 3 3 2\n";
    Folder::with(&[
        ("in", input),
        ("right", RIGHT),
        ("wrong", "1\n<3\n4\n"),
        ("feedback/.keep", ""),
    ])
}

#[test]
fn outputs_are_compared_by_token() {
    let folder = krug();
    for (output, code, message) in [
        (RIGHT, 0, "ok: 3 cases"),
        ("1 \r\n3\t\r\n\r\n4", 0, "ok"),
        ("\u{feff}1 3 4\n\n", 0, "ok"),
        ("1\n7\n8\n", 1, "case 2 (input line 3: `3 1 1 0 1`): expected `3`, received `7`; 2 of 3"),
        ("1\n+3\n4\n", 1, "received `+3`; 1 of 3"),
        ("1\n03\n4\n", 1, "received `03`; 1 of 3"),
        ("1\n3.0\n4\n", 1, "received `3.0`; 1 of 3"),
        ("1\nno way\n4\n", 1, "received `no way`; 1 of 3"),
        ("1\n3\n4\0x\n", 1, "case 3"),
        ("1\n", 1, "received nothing; 2 of 3"),
        ("1\n3\n4\n5\n", 1, "an extra `5`"),
    ] {
        pipe(&mut folder.casemill("check krug in -"), output).fails(code, &[message]);
    }
}

#[test]
fn letter_case_and_spacing_count_as_each_judge_says() {
    let folder = Folder::with(&[("in", "1\n1 1 4 5\n"), ("ans", "Monke\n")]);
    for (arguments, output, code) in [
        ("in -", "MONKE\n", 1),
        ("--ignore-case in -", "MONKE\n", 0),
        ("--protocol testlib in - ans", "MONKE\n", 1),
        ("--protocol testlib in - ans", "\u{feff}Monke\r\n", 0),
        ("--protocol kattis in ans .", " MONKE", 42),
        ("--protocol kattis in ans . case_sensitive", "MONKE\n", 43),
        ("--protocol kattis in ans . space_change_sensitive", "MONKE\n", 42),
        ("--protocol kattis in ans . space_change_sensitive", "Monke \n", 43),
    ] {
        pipe(&mut folder.casemill(&format!("check knight {arguments}")), output).fails(code, &[]);
    }
}

#[test]
fn wrong_cases_are_counted_across_a_large_file() {
    let folder = Folder::with(&[]);
    folder.run("gen krug -n 200000 -o in").success();
    let answers = folder.run("solve krug in").success();
    let spoil = |(index, line)| if index % 30_000 == 29_999 { "-1" } else { line };
    folder.write("out", answers.lines().enumerate().map(spoil).collect::<Vec<_>>().join("\n"));
    for speed in ["--threads 1", "--threads 3", "--backend portable --no-mmap"] {
        let run = folder.run(&format!("check krug in out {speed}"));
        run.fails(1, &["case 30000 (input line 30001:", "; 6 of 200000 cases wrong"]);
    }
}

#[test]
fn verdicts_and_the_judges_own_faults_have_their_codes() {
    let folder = krug();
    for (arguments, code, stdout, stderr) in [
        ("in right right", 0, "", "ok"),
        ("in wrong right", 1, "", "wrong answer"),
        ("in right wrong", 2, "", "casemill: the judge's answer file"),
        ("in wrong wrong", 2, "", "casemill: the judge's answer file"),
        ("wrong right", 2, "", "wrong:2:1"),
        ("in", 2, "", "casemill: expected the arguments"),
        ("--protocol testlib --testset tests --group 1 in right right", 0, "", "ok "),
        ("--protocol testlib in wrong right", 1, "", "wrong answer "),
        ("--protocol testlib in absent right", 2, "", "wrong output format "),
        ("--protocol testlib in right wrong", 3, "", "FAIL "),
        ("--protocol testlib in right absent", 3, "", "FAIL "),
        ("--protocol testlib in right", 3, "", "FAIL "),
        ("--protocol testlib --nonsense", 3, "", "FAIL "),
        ("--protocol cms in right right", 0, "1.0\n", "translate:success\n"),
        ("--protocol cms in right wrong", 0, "0.0\n", "translate:wrong\n"),
        ("--protocol cms in wrong right", 2, "", "casemill: the judge's answer file"),
        ("--protocol kattis in wrong feedback/", 2, "", "casemill: the judge's answer file"),
        ("--protocol kattis in right", 2, "", "casemill: expected the arguments"),
    ] {
        let run = folder.run(&format!("check krug {arguments}")).fails(code, &[]);
        assert!(run.stdout == stdout && run.stderr.starts_with(stderr), "{arguments}: {run:?}");
    }
}

#[test]
fn messages_reach_the_files_that_judges_read() {
    let folder = krug();
    let xml = r#"<?xml version="1.0" encoding="windows-1251"?><result outcome = "#;
    for (arguments, code, start, phrase) in [
        ("wrong right report", 1, "case 2", "`<3`"),
        ("right right report -appes", 0, xml, r#""accepted">3 cases</result>"#),
        ("wrong right report -APPES", 1, xml, r#""wrong-answer">case 2"#),
        ("wrong right report -appes", 1, xml, "`&lt;3`"),
        ("absent right report -appes", 2, xml, r#""presentation-error">"#),
        ("right wrong report -appes", 3, xml, r#""fail">"#),
    ] {
        folder.run(&format!("check krug --protocol testlib in {arguments}")).fails(code, &[]);
        let report = folder.read("report");
        assert!(report.starts_with(start) && report.contains(phrase), "{arguments}: {report}");
    }
    let mut kattis = folder.casemill("check krug --protocol kattis in right feedback/");
    pipe(&mut kattis, "1\n3\n5\n").fails(43, &[]);
    assert!(folder.read("feedback/judgemessage.txt").starts_with("wrong answer: case 3"));
}

#[cfg(unix)]
#[test]
fn an_endless_token_is_a_wrong_answer() {
    krug().run("check krug in /dev/zero").fails(1, &["case 1 ", "3 of 3 cases wrong"]);
}

#[test]
fn page_breaks_are_white_space_where_the_judge_says_so() {
    let folder = krug();
    folder.write("paged", "1\x0b3\x0c4\x0c");
    folder.run("check krug --protocol testlib in paged right").fails(1, &[]);
    pipe(
        &mut folder.casemill("check krug --protocol kattis in right feedback"),
        folder.read("paged"),
    )
    .fails(42, &[]);
    for task_type in ["", "batch", "outputonly"] {
        let verdict = folder.run(&format!("check krug --protocol cms in right paged {task_type}"));
        assert_eq!(verdict.success(), "1.0\n");
    }
}

#[test]
fn the_framing_can_be_stated() {
    let problem = "FRAMING = 'single'\ndef solve(a):\n    return -a\n";
    let folder = Folder::with(&[("p.py", problem), ("in", "2\n5\n6\n"), ("out", "-5 -6")]);
    folder.run("check p.py in out").fails(2, &["--framing"]);
    folder.run("check p.py in out --framing count").fails(0, &["ok: 2 cases"]);
}

#[test]
fn a_long_answer_is_shown_where_it_differs() {
    let problem = format!("def solve(a):\n    return {}a + 1\n", "a, ".repeat(30));
    let folder = Folder::with(&[("p.py", &problem), ("in", "1\n1000000000000000000\n")]);
    folder.write("out", "1000000000000000000 ".repeat(30) + "1000000000000000007\n");
    folder
        .run("check p.py in out")
        .fails(1, &["expected `...1000", "0001`, received `...1000", "0007`;"]);
}
