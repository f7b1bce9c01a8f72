//! `test` runs a solution on a folder of tests.

use crate::common::Folder;
use serde_json::Value;

const SOLUTION: &str = r#"read n
case $n in
    2) echo 5 ;;
    3) echo oh >&2; exit 3 ;;
    4) exec yes ;;
    5) awk 'BEGIN { s = "x"; for (i = 0; i < 26; i++) s = s s; print 10 }' ;;
    6) sleep 600 ;;
    8) while :; do :; done ;;
    9) sleep 0.5; echo 18 ;;
    10) echo 20; head -c 9999999 /dev/zero >&2 ;;
    *) echo $((2 * n)) ;;
esac"#;

fn folder(inputs: &[u8]) -> Folder {
    let problem = "FRAMING = 'single'\ndef solve(n):\n    return 2 * n\n";
    let folder = Folder::with(&[("p.py", problem), ("s.sh", SOLUTION)]);
    inputs.iter().for_each(|n| folder.write(&format!("data/deep/{n}.in"), format!("{n}\n")));
    folder
}

#[test]
fn the_table_has_each_verdict_and_then_the_first_failure() {
    let table =
        folder(&[1, 2, 3, 4]).run("test p.py data --timeout 60 -- sh s.sh").fails(1, &[]).stdout;
    let starts = [
        "test ",
        "deep/1.in  ok ",
        "deep/2.in  wrong answer ",
        "deep/3.in  crash ",
        "deep/4.in  endless output ",
    ];
    assert!(table.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{table}");
    let failure = "deep/2.in: wrong answer: case 1 (input line 1: `2`): expected `4`, received `5`";
    assert!(table.contains(&format!("passed 1 of 4 tests\n{failure}")), "{table}");
}

#[test]
fn time_is_cpu_time_and_waiting_has_a_looser_limit() {
    let run = |input, timeout| {
        folder(&[input]).run(&format!("test p.py data --timeout {timeout} -- sh s.sh"))
    };
    let table = run(6, 0.1).fails(1, &[]).stdout;
    assert!(
        table.contains("time-out: the command was still running after it had waited"),
        "{table}"
    );
    run(9, 0.4).success();
    if cfg!(target_os = "linux") {
        let table = run(8, 0.1).fails(1, &[]).stdout;
        assert!(table.contains("still running after 100ms of CPU time"), "{table}");
    }
}

#[test]
fn memory_over_the_limit_fails_and_output_over_a_judges_gets_a_warning() {
    let table = folder(&[5, 7]).run("test p.py data --memory-limit 48 --timeout 60 -- sh s.sh");
    let table = table.fails(1, &[]).stdout;
    assert!(
        table.contains("1 of 2 tests\ndeep/5.in: memory limit: the command used over 48 MiB"),
        "{table}"
    );

    let folder = folder(&[10]);
    let call = "test p.py data --timeout 60 -- sh s.sh";
    folder.run(call).fails(0, &["deep/10.in the command writes 9.5 MiB", "limit of 8 MiB"]);
    folder.write("problem.yaml", "limits: {output: 16}\n");
    assert_eq!(folder.run(call).stderr, "");
}

#[test]
fn a_test_that_is_named_in_capitals_is_run() {
    let folder = folder(&[1]);
    folder.write("data/B.IN", "2\n");
    let table = folder.run("test p.py data --timeout 60 -- sh s.sh").fails(1, &[]).stdout;
    assert!(table.contains("B.IN: wrong answer"), "{table}");
    folder.write("data/B.ANS", "5\n");
    folder.run("test p.py data -- sh s.sh").fails(2, &["B.ANS disagrees"]);
    folder.run("solve p.py data --write-ans").fails(0, &["changed data/B.ANS"]);
}

#[test]
fn an_encoded_input_is_decoded_and_one_that_is_meant_to_fail_is_not_run() {
    let folder = folder(&[]);
    folder.write("data/bom.in", "\u{feff}7\n");
    folder.write("data/wide.in", b"\xff\xfe7\0\n\0");
    folder.write("data/invalid_input/word.in", "seven\n");
    let table = folder.run("test p.py data --timeout 60 -- sh s.sh").success();
    assert!(table.contains("passed 2 of 2"), "{table}");
}

/// Runs `solution`, saved as `name` with its run bit, on one test whose answer is 2.
fn try_source(name: &str, solution: &str, environment: &str) -> crate::common::Run {
    let folder = folder(&[1]);
    folder.write(name, solution);
    let call = format!("\"$CASEMILL\" test p.py data --timeout 60 -- {name}");
    crate::common::run(
        &mut folder.shell(&format!("chmod +x {name}; ulimit -S -s 1024; {environment} {call}")),
    )
}

fn is_installed(tool: &str) -> bool {
    let is_there = std::process::Command::new(tool).arg("--version").output().is_ok();
    assert!(is_there || std::env::var_os("CASEMILL_REQUIRE_TOOLS").is_none(), "{tool} is missing");
    is_there
}

#[test]
#[ignore = "slow"]
fn a_source_is_built_and_run_as_on_a_judge() {
    let deep = "#![allow(unexpected_cfgs)]\n\
        fn down(n: u32) -> u32 { if n == 0 { 0 } else { std::hint::black_box([down(n - 1); 16])[0] } }\n\
        fn main() { println!(\"{}\", down(500_000) + cfg!(ONLINE_JUDGE) as u32 + cfg!(more) as u32) }";
    try_source("deep.rs", deep, "RUSTC='rustc --edition 2018 --cfg more'").success();
    try_source("deep.rs", deep, "").fails(1, &[]);
    if is_installed("c++") {
        let source = "#include <cstdio>\nint main() { printf(\"%d\", ONLINE_JUDGE + (__cplusplus == 201703L)); }";
        for name in ["a.cc", "a.cxx", "A.CPP"] {
            try_source(name, source, "CXX='c++ -std=c++17'").success();
        }
    }
    if is_installed("javac") {
        let source = "class Helper {}\npublic class Solution {\n\
            static int down(int n) { return n == 0 ? 2 : down(n - 1); }\n\
            public static void main(String[] a) { System.out.println(down(500000)); }\n}";
        try_source("saved.java", source, "").success();
        let folder = folder(&[1]);
        folder.write("saved.java", source);
        folder.run("export p.py two --tests data --reference saved.java").success();
        assert_eq!(folder.read("two/submissions/accepted/Solution.java"), source);
    }
}

#[test]
fn a_program_that_is_named_like_a_source_is_run() {
    let folder = folder(&[1]);
    folder.write("two.rs", "fn main() { println!(\"2\") }");
    let script = "rustc two.rs -o x.c && \"$CASEMILL\" test p.py data --timeout 60 -- ./x.c";
    crate::common::run(&mut folder.shell(script)).success();
}

#[test]
fn json_has_each_runs_own_peak_memory() {
    let report = folder(&[5, 7]).run("test p.py data --json --timeout 60 -- sh s.sh").success();
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!((&report["passed"], &report["tests"][1]["verdict"]), (&2.into(), &"ok".into()));
    let [large, small] =
        [0, 1].map(|index| report["tests"][index]["peak_memory_bytes"].as_u64().unwrap());
    assert!(large > 64 << 20 && small < 32 << 20, "{report}");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn peak_memory_does_not_count_the_buffers_of_earlier_tests() {
    let folder =
        Folder::with(&[("p.py", "LAYOUT = 'n\\na[n]'\ndef solve(n, a): return sorted(a)")]);
    for test in 1..=4 {
        let len = test * 250_000;
        folder.write(&format!("data/{test}.in"), format!("1\n{len}\n{}\n", "12345 ".repeat(len)));
    }
    folder.write("data/5.in", "1\n1\n1\n");
    let report = folder.run("test p.py data --json --timeout 60 -- true").fails(1, &[]).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(report["tests"][4]["peak_memory_bytes"].as_u64().unwrap() < 12 << 20, "{report}");
}

#[test]
fn a_bad_test_is_the_judges_fault() {
    let folder = folder(&[3]);
    folder.write("data/deep/3.ans", "7\n");
    folder.run("test p.py data -- sh s.sh").fails(2, &["3.ans disagrees with the problem"]);
    folder.write("data/deep/3.in", "three\n");
    folder.run("test p.py data -- sh s.sh").fails(2, &["3.in:"]);
    folder.run("test p.py absent -- true").fails(2, &["absent"]);

    folder.write("p.py", "FRAMING = 'single'\ndef limits(n):\n    assert n > 0\n");
    folder.write("data/deep/3.in", "1\n");
    folder.run("test p.py data --timeout 60 -- sh s.sh").fails(1, &[]);
    folder.write("data/4.in", "1\n");
    folder.run("test p.py data -- sh s.sh").fails(2, &["no `solve`", "4.in no .ans"]);
}

#[test]
fn fail_fast_stops_at_the_first_failure() {
    let table =
        folder(&[1, 2, 7]).run("test p.py data --fail-fast -- sh s.sh").fails(1, &[]).stdout;
    assert!(table.contains("passed 1 of 3 tests, and skipped 1"), "{table}");
}

#[test]
#[ignore = "slow"]
fn each_submission_is_held_to_its_folder() {
    if crate::python::run("", "").is_none() {
        return;
    }
    let folder = folder(&[]);
    for (group, n) in [("small", 1), ("small", 2), ("small", 3), ("large", 100)] {
        folder.write(&format!("data/secret/{group}/{n}.in"), format!("{n}\n"));
    }
    let submit = |name: &str, answer: &str| {
        folder.write(&format!("all/{name}.py"), format!("n = int(input())\nprint({answer})\n"));
    };
    submit("accepted/right", "2 * n");
    submit("wrong_answer/square", "n * n");
    submit("run_time_error/short", "[0, 2, 4, 6][n]");
    submit("time_limit_exceeded/slow", "sum(2 for _ in range(n**n)) // n ** (n - 1)");
    let call = "test p.py data --submissions all --timeout 1";
    let table = folder.run(call).success();
    assert!(table.ends_with("4 of 4 submissions as expected\n"), "{table}");

    submit("time_limit_exceeded/slow", "n + n");
    submit("accepted/right", "n + 2");
    folder.run("test p.py data --submissions all/accepted/right.py").fails(1, &[]);
    let report = folder.run(&format!("{call} --json")).fails(1, &[]).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let row = |it: &Value| {
        let cells = it["groups"].as_array().unwrap().iter();
        let cells: String = cells
            .map(|it| format!(" {}={}/{}", it["name"], it["verdict"], it["tests_run"]))
            .collect();
        format!("{} {}{cells}", it["expected"], it["as_expected"]).replace('"', "")
    };
    let rows: Vec<_> = report["submissions"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(
        rows,
        [
            "accepted false large=wrong answer/1 small=wrong answer/1",
            "run_time_error true large=crash/1 small=ok/3",
            "time_limit_exceeded false large=ok/1 small=ok/3",
            "wrong_answer true large=wrong answer/1 small=wrong answer/1",
        ]
    );
}
