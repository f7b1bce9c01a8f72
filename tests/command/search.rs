//! A suite's tests are chosen for their answers, and against mutants and wrong solutions.

use std::collections::BTreeSet;

use crate::common::{Folder, run};
use crate::suite::inputs;

/// Nearly every list that is drawn blindly has the answer `no`.
const HALVES: &str = "FRAMING = 'single'\nLAYOUT = 'n\\na[n]'\n\
    def limits(n, a):\n    assert 2 <= n <= 2000 and all(1 <= x <= 10**9 for x in a)\n";
const HALVES_SCRIPT: &str = "input()\na = list(map(int, input().split()))\n\
    print('yes' if any(2 * sum(a[:i]) == sum(a) for i in range(len(a))) else 'no')\n";
/// The same, in a language that casemill cannot see into.
const HALVES_AWK: &str = "NR == 2 { for (i = 1; i <= NF; i++) all += $i
    for (i = 1; i <= NF; i++) if (2 * (left += $i) == all) found = 1
    print found ? \"yes\" : \"no\" }";

fn sum_problem(rest: &str) -> Folder {
    let limits = "FRAMING = 'single'\n\
        def limits(a, b):\n    assert 1 <= a <= 10**6 and 1 <= b <= 10**6\n";
    Folder::with(&[("p.py", &format!("import random\n{limits}{rest}"))])
}

const SUM: &str = "def solve(a, b):\n    return a + b\n";

#[test]
#[ignore = "slow"]
fn a_rare_answer_gets_small_and_large_tests_with_any_reference() {
    for reference in ["right.py", "awk -f right.awk"] {
        let files = [("p.py", HALVES), ("right.py", HALVES_SCRIPT), ("right.awk", HALVES_AWK)];
        let folder = Folder::with(&files);
        let report = run(folder.casemill("gen p.py --suite data --reference").arg(reference));
        assert_eq!(report.stderr.contains("mutants"), reference == "right.py", "{}", report.stderr);
        let kind = |(name, text): (String, String)| {
            (folder.read(&name.replace(".in", ".ans")), text.starts_with("2000\n"))
        };
        let kinds: BTreeSet<_> = inputs(&folder, "data").into_iter().map(kind).collect();
        assert_eq!(kinds.len(), 4, "{reference}: {kinds:?}");
    }
}

/// A drawn case fails at its first row, and copies of a small one hold only a few names.
#[test]
#[ignore = "slow"]
fn a_large_test_keeps_the_reference_busy_with_many_names() {
    let problem = "FRAMING = 'single'\nLAYOUT = 'n\\n(parent:str child:str) * n'\n\
        def limits(n, parent, child):\n    assert 1 <= n <= 5000\n    \
        assert all(1 <= len(s) <= 6 and s.isalpha() and s.islower() for s in parent)\n    \
        assert all(1 <= len(s) <= 6 and s.isalpha() and s.islower() for s in child)\n";
    let script = "known = set()\nfor _ in range(int(input())):\n    \
        parent, child = input().split()\n    \
        if parent != child and parent not in known:\n        print('orphan')\n        break\n    \
        known.add(child)\nelse:\n    print('whole')\n";
    let folder = Folder::with(&[("p.py", problem), ("right.py", script)]);
    folder.run("gen p.py --suite data --reference right.py").fails(0, &[]);
    let count_names = |(name, text): (String, String)| {
        let is_whole = folder.read(&name.replace(".in", ".ans")) == "whole\n";
        is_whole.then(|| text.split_whitespace().collect::<BTreeSet<_>>().len())
    };
    let most_names = inputs(&folder, "data").into_iter().filter_map(count_names).max();
    assert!(most_names > Some(300), "{most_names:?}");
}

#[test]
fn an_answer_that_passes_nearly_every_test_is_named() {
    let solve =
        "def solve(a, b):\n    return 'hit' if pow(a, b, 10**9 + 7) == 987654321 else 'miss'\n";
    sum_problem(solve).run("gen p.py --suite data").fails(0, &["the answer `miss` passes"]);
    let report = sum_problem(SUM).run("gen p.py --suite data").fails(0, &[]);
    assert!(!report.stderr.contains("warning"), "{}", report.stderr);
}

#[test]
fn mutants_lead_to_the_tests_that_chance_would_miss() {
    let answer = |relation| format!("1 if 7 * a + 3 {relation} 5 * b + 40000 else 0");
    let folder = sum_problem("");
    let script =
        |relation| format!("a, b = map(int, input().split())\nprint({})\n", answer(relation));
    folder.write("right.py", script("<"));
    folder.write("wrong.py", script("<="));
    folder.run("gen p.py --suite data --reference right.py").fails(
        0,
        &[
            "mutants that the search could tell from the reference",
            "2 of the reference's 2 branches",
        ],
    );
    let mut test = folder.casemill("test p.py data --fail-fast --");
    run(test.args([env!("CARGO_BIN_EXE_casemill"), "run", "wrong.py"])).fails(1, &[]);
}

#[test]
fn the_slow_case_is_the_one_that_takes_the_most_steps_however_few() {
    let limits = "FRAMING = 'single'\nLAYOUT = 'n\\na[n]'\n\
        def limits(n, a):\n    assert n == 8 and all(1 <= x <= 5 for x in a)\n";
    let solve = "def solve(n, a):\n    total = 1000\n    for x in a:\n        \
        for turn in range(9 if x == 3 else 1):\n            total += turn\n    return total\n";
    let folder = Folder::with(&[("p.py", &[limits, solve].concat())]);
    folder.run("gen p.py --suite data").success();
    let slow = inputs(&folder, "data").into_iter().find(|(name, _)| name.ends_with("slow.in"));
    assert_eq!(slow.unwrap().1, "8\n3 3 3 3 3 3 3 3\n");
}

#[test]
#[ignore = "slow"]
fn a_suite_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with(&[("p.py", HALVES), ("right.py", HALVES_SCRIPT)]);
    let [one, three] = [1, 3].map(|threads| {
        let call = format!("gen p.py --suite {threads} --reference right.py --threads {threads}");
        folder.run(&call).success();
        inputs(&folder, &threads.to_string()).into_values().collect::<Vec<_>>()
    });
    assert!(one == three);
}

#[test]
fn further_generators_join_the_drawing() {
    let folder =
        sum_problem(&format!("{SUM}def generate_twins(a):\n    return a % 1000 + 777000\n"));
    folder.write("pairs.sh", "echo $(($1 % 1000 + 555000)) 31337\n");
    run(folder.casemill("gen p.py --suite data --generator").arg("sh pairs.sh")).success();
    let tests = inputs(&folder, "data");
    for (label, mark) in
        [("-twins.in", " 777"), ("-generator.in", " 31337\n"), ("-uniform.in", " ")]
    {
        let mut labelled = tests.iter().filter(|(name, _)| name.ends_with(label)).peekable();
        assert!(
            labelled.peek().is_some() && labelled.all(|(_, text)| text.contains(mark)),
            "{label}"
        );
    }

    folder.write("wrong.sh", "read a b; echo $((a + b + (b / 1000 == 777 && b != 777000)))\n");
    let found = folder.run("stress p.py --time 60 -- sh wrong.sh").fails(1, &["wrong answer"]);
    assert!(found.stdout.contains(" 777"), "{}", found.stdout);

    for (script, complaint) in [("echo 0 1", "not valid"), ("echo oh >&2; exit 3", "oh")] {
        folder.write("pairs.sh", script);
        let mut call = folder.casemill("gen p.py --suite other --generator");
        run(call.arg("sh pairs.sh").env("TMPDIR", folder.path("")))
            .fails(2, &["`sh pairs.sh`", complaint]);
        assert!(!folder.path("other").exists());
    }
}

#[test]
fn kill_seeks_a_test_for_each_wrong_solution() {
    let folder = sum_problem(SUM);
    let source = |mistake: &str| {
        format!(
            "fn main() {{ let line = std::io::read_to_string(std::io::stdin()).unwrap();
            let v: Vec<i64> = line.split_whitespace().map(|it| it.parse().unwrap()).collect();
            println!(\"{{}}\", v[0] + v[1] + i64::from({mistake})) }}"
        )
    };
    folder.run("gen p.py --suite blind").success();
    let residue = |test: &String| test.split(' ').next().unwrap().parse::<u32>().unwrap() % 211;
    let seen: BTreeSet<_> = inputs(&folder, "blind").values().map(residue).collect();
    let unseen = (0..211).find(|residue| !seen.contains(residue)).unwrap();
    folder.write("all/accepted/right.rs", source("false"));
    folder.write("all/wrong_answer/rare.rs", source(&format!("v[0] % 211 == {unseen}")));
    folder.run("test p.py blind --submissions all").fails(1, &[]);
    folder
        .run("gen p.py --suite data --kill all")
        .fails(0, &["the tests fail 1 of 1 wrong solution"]);
    folder.run("test p.py data --submissions all").success();
    assert_eq!(inputs(&folder, "data").keys().filter(|name| name.ends_with("-kill.in")).count(), 1);
}

#[test]
#[ignore = "slow"]
fn kill_follows_new_answers_to_a_crowded_case() {
    let crowd = "len({(a, b) for a, b in zip(x, y) if abs(a - x[0]) + abs(b - y[0]) <= 40})";
    let problem = format!(
        "FRAMING = 'single'\nLAYOUT = 'n\\n(x y) * n'\ndef solve(n, x, y):\n    \
        assert 1 <= n <= 1000 and all(1 <= v <= 10**9 for v in x) and all(1 <= v <= 10**9 for v in y)\n    \
        return {crowd} if 1000 < x[0] < 10**9 - 1000 else 0\n"
    );
    let wrong = format!(
        "x, y = zip(*[map(int, input().split()) for _ in range(int(input()))])\n\
        print(min({crowd}, 85) if 1000 < x[0] < 10**9 - 1000 else 0)\n"
    );
    let folder = Folder::with(&[("p.py", &problem), ("wrong.py", &wrong)]);
    folder.run("gen p.py --suite data --kill wrong.py").fails(0, &["fail 1 of 1 wrong solution"]);
    assert!(inputs(&folder, "data").keys().any(|name| name.ends_with("-kill.in")));
}

#[test]
#[ignore = "slow"]
fn kill_names_a_solution_that_no_test_fails() {
    let problem = "FRAMING = 'single'\ndef solve(n):\n    assert 1 <= n <= 3\n    return n\n";
    let folder = Folder::with(&[
        ("p.py", problem),
        (
            "echo.rs",
            "fn main() { \
        std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }",
        ),
    ]);
    folder
        .run("gen p.py --suite data --kill echo.rs")
        .fails(0, &["found no test that echo.rs fails"]);
    folder.run("gen p.py --suite other --kill absent.rs").fails(2, &["absent.rs"]);
}
