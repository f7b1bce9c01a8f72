//! `test` runs a solution on a folder of tests.
#![cfg(all(unix, feature = "cli"))]

mod common;

use common::Folder;
use serde_json::Value;

const SOLUTION: &str = r#"read n
case $n in
    2) echo 5 ;;
    3) echo oh >&2; exit 3 ;;
    4) exec yes ;;
    5) awk 'BEGIN { s = "x"; for (i = 0; i < 26; i++) s = s s; print 10 }' ;;
    6) sleep 600 ;;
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
    let table = folder(&[6]).run("test p.py data --timeout 0.1 -- sh s.sh").fails(1, &[]).stdout;
    assert!(table.contains("time-out: the command was still running after 100ms"), "{table}");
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
