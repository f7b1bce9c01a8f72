//! `bench`, `list`, `completions`, and the help of every command.

use crate::common::{casemill, run};
use serde_json::Value;

const COMMANDS: [&str; 11] = [
    "solve",
    "gen",
    "validate",
    "check",
    "stress",
    "test",
    "export",
    "bench",
    "list",
    "show",
    "completions",
];

fn stdout_of(arguments: &[&str]) -> String {
    run(&mut casemill(arguments)).success()
}

#[test]
fn every_command_has_an_example_in_its_help() {
    for command in COMMANDS {
        let help = stdout_of(&[command, "--help"]);
        let (_, examples) = help.split_once("\nExample").expect(command);
        assert!(examples.contains(&format!("casemill {command}")), "{help}");
    }
}

#[test]
fn completions_know_every_command() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = stdout_of(&["completions", shell]);
        assert!(COMMANDS.iter().chain(&["any-count"]).all(|word| script.contains(word)), "{shell}");
    }
    run(&mut casemill(&["completions", "cobol"])).fails(2, &["bash"]);
}

#[test]
fn the_version_and_the_built_ins_are_listed() {
    assert_eq!(stdout_of(&["--version"]), format!("casemill {}\n", env!("CARGO_PKG_VERSION")));
    let list = stdout_of(&["list"]);
    let names: Vec<_> = list.lines().flat_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, casemill::Problem::BUILTINS);
    run(&mut casemill(&["solve", "krag"])).fails(2, &["did you mean `krug`?"]);
}

#[test]
#[ignore = "slow"]
fn bench_reports_each_stage_of_any_problem() {
    let folder = tempfile::tempdir().unwrap();
    let unbounded = folder.path().join("sum.py");
    std::fs::write(&unbounded, "FRAMING = 'single'\ndef solve(a):\n    return a, -a\n").unwrap();
    let examples = ["krug", "knight", "bishop", "big_mod", "queen", "spread", "wide_sum"];
    let examples = examples.map(|name| format!("data/problems/{name}.py").into());
    for problem in examples.into_iter().chain([unbounded]) {
        let arguments = [
            "bench",
            problem.to_str().unwrap(),
            "-n",
            "3e3",
            "--backend",
            "portable",
            "--threads",
            "3",
            "--json",
        ];
        let report: Value = serde_json::from_str(&stdout_of(&arguments)).unwrap();
        assert_eq!(report["cases"], 3000);
        let results = report["results"].as_array().unwrap();
        let rows: Vec<_> = results
            .iter()
            .map(|row| (row["stage"].as_str().unwrap(), row["threads"].as_u64().unwrap()))
            .collect();
        let stages = ["read", "parse", "solve", "emit", "write", "whole"].map(|stage| (stage, 1));
        assert_eq!(rows, [&stages[..], &[("whole", 2), ("whole", 3)]].concat());
        for row in results {
            assert_eq!(row["seconds"][2], row["median_seconds"]);
            let cases =
                row["cases_per_second"].as_f64().unwrap() * row["median_seconds"].as_f64().unwrap();
            assert_eq!(cases.round(), 3000.0);
        }
    }
}

#[test]
#[ignore = "slow"]
fn bench_takes_lists_and_a_file_of_ones_own() {
    let report = |arguments: &[&str]| -> Value {
        let arguments = [&["bench", "--json", "--threads", "1"], arguments].concat();
        serde_json::from_str(&stdout_of(&arguments)).unwrap()
    };
    for name in ["climb", "diameter", "route"] {
        let report = report(&[&format!("data/problems/{name}.py"), "-n", "20"]);
        assert_eq!(report["cases"], 20, "{name}");
        assert!(report["results"].as_array().unwrap().iter().all(|row| row["stage"] != "emit"));
    }
    assert!(report(&["data/problems/climb.py"])["cases"].as_u64().unwrap() >= 1);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cases.in");
    let input = path.to_str().unwrap();
    for (problem, text) in [
        ("knight", "2\n1 1 4 5\n\n1 1 3 3"),
        ("knight", "2\r\n\"1\",1,4,5\r\n1, 1, 3, 3\r\n"),
        ("data/problems/climb.py", "2\n3\n1 2 3\n1\n5\n"),
    ] {
        std::fs::write(&path, text).unwrap();
        let report = report(&[problem, "--input", input]);
        assert_eq!([&report["cases"], &report["bytes"]], [2, text.len()], "{text}");
    }
    for (text, code, message) in [("1\n1 1 4 x\n", 1, "cases.in:2:7"), ("0\n", 2, "no cases")] {
        std::fs::write(&path, text).unwrap();
        run(&mut casemill(&["bench", "knight", "--input", input])).fails(code, &[message]);
    }
}

#[cfg(unix)]
#[test]
fn bench_races_only_a_command_that_is_right() {
    let against =
        |command: &str| run(&mut casemill(&["bench", "knight", "-n", "500", "--against", command]));
    let solve = format!("'{}' solve knight", env!("CARGO_BIN_EXE_casemill"));
    let table = against(&solve).success();
    assert!(
        table.contains("\nagainst ") && table.contains("times as long") && table.contains('█'),
        "{table}"
    );
    assert_eq!(
        against(&format!("{solve} | sed 7s/o/0/")).fails(1, &["wrong answer", "case 7 "]).stdout,
        ""
    );
    against("echo broken >&2; exit 4").fails(1, &["exit status: 4", "broken"]);
    against("./no-such-solution").fails(2, &["cannot start"]);
}

#[cfg(unix)]
#[test]
fn bench_takes_a_script_with_its_input() {
    let script = "for _ in range(int(input())):\n    print(int(input()) * 2)\n";
    let folder =
        crate::common::Folder::with(&[("s.py", script), ("in", "2\n3\n4\n"), ("cut", "2\n3\n")]);
    let report = run(&mut folder.casemill("bench s.py --input in --json")).success();
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!([&report["lines"], &report["bytes"]], [3, 6]);
    let rows = report["results"].as_array().unwrap();
    assert!(rows[0]["stage"] == "read" && rows[1]["stage"] == "whole", "{report}");

    let against = |command| run(folder.casemill("bench s.py --input in --against").arg(command));
    assert!(against("echo 6 8").success().contains("times as long"));
    against("echo 6 9").fails(1, &["word 2 is '9', and the script's is '8'"]);
    run(&mut folder.casemill("bench s.py --input cut")).fails(1, &["EOFError"]);
    run(&mut folder.casemill("bench s.py")).fails(2, &["add --input FILE"]);
}

#[test]
fn stats_say_when_cases_share_state() {
    let problem = "SEEN = []\ndef solve(n):\n    if n > 5: SEEN.append(n)\n    return len(SEEN)\n";
    let folder = crate::common::Folder::with(&[
        ("p.py", problem),
        ("low.in", "2\n1\n2\n"),
        ("high.in", "2\n7\n8\n"),
    ]);
    assert!(!folder.run("solve p.py low.in --stats").stderr.contains("share state"));
    let run = folder.run("solve p.py high.in high.in --stats");
    assert!(run.stderr.contains("1 thread\ncases share state"), "{}", run.stderr);
    assert_eq!(run.stdout, "1\n2\n1\n2\n");
}
