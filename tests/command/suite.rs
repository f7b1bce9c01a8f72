//! `gen --suite` writes valid, answered, distinct tests, and claims only what they reach.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use crate::common::Folder;

const CLIMB: &str = "LAYOUT = 'n\\nh[n]'\nMIN_CASES, MAX_CASES = 1, 50\nMAX_TOTAL = {'n': 300}\n\
    GROUPS = {'small': 'n <= 4', '../flat': 'max(h) <= 0'}\n\
    def limits(n, h):\n    assert 1 <= n <= 300 and all(0 <= x <= 99 for x in h)\n\
    def solve(n, h):\n    return sum(1 for x in h if x > 50 and x > 40)\n";

fn problem(settings: &str, fields: &str, condition: &str) -> Folder {
    let text = format!("{settings}\ndef solve({fields}):\n    assert {condition}\n    return 1\n");
    Folder::with(&[("p.py", &text)])
}

/// The text of each input below `name`, by its path within the folder.
pub fn inputs(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder.path(name)).unwrap().map(Result::unwrap) {
        let path = format!("{name}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            found.append(&mut inputs(folder, &path));
        } else if path.ends_with(".in") {
            found.insert(path.clone(), folder.read(&path));
        }
    }
    found
}

/// The first secret test with that `label`.
fn labelled(folder: &Folder, label: &str) -> String {
    let mut names = inputs(folder, "data/secret").into_keys();
    names.find(|name| name.ends_with(&format!("-{label}.in"))).unwrap()
}

#[test]
#[ignore = "slow"]
fn a_suite_is_valid_and_answered() {
    let powers = problem("", "n", "1 <= n <= 2**60 and n & (n - 1) == 0");
    for (folder, name) in
        [(Folder::with(&[]), "krug"), (Folder::with(&[]), "bishop"), (powers, "p.py")]
    {
        let call = format!("gen {name} --suite data");
        folder.run(&call).fails(0, &["every bound and branch"]);
        for group in ["data/sample", "data/secret"] {
            let paths =
                fs::read_dir(folder.path(group)).unwrap().map(|entry| entry.unwrap().path());
            let (inputs, answers): (Vec<_>, Vec<_>) =
                paths.partition(|path| path.extension().unwrap() == "in");
            assert!(!inputs.is_empty() && inputs.len() == answers.len());
            crate::common::run(folder.casemill(&format!("validate {name}")).args(&inputs))
                .success();
            for input in inputs {
                let mut check = folder.casemill(&format!("check {name}"));
                crate::common::run(check.arg(&input).arg(input.with_extension("ans"))).success();
            }
        }
        folder.run(&call).fails(2, &["not empty"]);
    }
}

#[test]
fn a_suite_reports_what_no_test_reached() {
    let text = "def solve(n):\n    assert 1 <= n <= 99 and n % 10 != 9\n    \
                return 1 if n % 10 == 9 else 2\n";
    let run = Folder::with(&[("p.py", text)]).run("gen p.py --suite data");
    run.fails(0, &["no test reached the upper bound n = 99", "`n % 10 == 9` is true"]);
}

#[test]
fn each_operand_is_a_branch() {
    let text = "FRAMING = 'single'\ndef solve(w):\n    assert 1 <= w <= 100\n    \
                return 'YES' if w % 2 == 0 and w > 2 or 0 < w < 2 else 'NO'\n";
    let folder = Folder::with(&[("p.py", text)]);
    let report = folder.run("gen p.py --suite data").fails(0, &["where `0 < w` is false"]);
    assert_eq!(report.stderr.matches("no test reached").count(), 1, "{}", report.stderr);
    let tests = inputs(&folder, "data");
    assert!(["2\n", "100\n"].iter().all(|wanted| tests.values().any(|test| test == wanted)));
}

#[test]
fn one_test_holds_all_cases_if_they_fit() {
    let folder = problem("MAX_CASES = 10**4", "a, b", "1 <= a <= 100 and 1 <= b <= 100");
    folder.run("gen p.py --suite data").success();
    assert_eq!(
        folder.read(&labelled(&folder, "all")).lines().collect::<HashSet<_>>().len(),
        10_001
    );
}

#[test]
fn groups_get_folders_and_native_branches_are_measured() {
    let folder = Folder::with(&[("p.py", CLIMB)]);
    let report =
        folder.run("gen p.py --suite data").fails(0, &["where `x > 40` is false (p.py:8)"]);
    assert_eq!(report.stderr.matches("no test reached").count(), 1, "{}", report.stderr);
    for (name, group) in
        [("small", "--group small"), ("group___flat", "--group ../flat"), ("full", "")]
    {
        let tests = inputs(&folder, &format!("data/secret/{name}"));
        assert!(tests.len() > 8, "{name}");
        crate::common::run(folder.casemill(&format!("validate p.py {group}")).args(tests.keys()))
            .success();
    }
    let tests = inputs(&folder, "data");
    assert_eq!(tests.values().collect::<HashSet<_>>().len(), tests.len());
    assert!(tests.values().any(|test| test.starts_with("1\n300\n")));
    folder.run("solve p.py data --write-ans").fails(0, &["0 new, 0 changed"]);
}

#[test]
fn replace_renews_only_what_casemill_wrote() {
    let folder = problem("MAX_CASES = 500", "n", "1 <= n <= 10**9");
    folder.run("gen p.py --suite data").success();
    let before = inputs(&folder, "data");
    let (edited, drawn) = (labelled(&folder, "edges"), labelled(&folder, "uniform"));
    let respaced = folder.read(&edited.replace(".in", ".ans")).replace('\n', " ");
    let own = [
        ("data/secret/mine.in", "1\n7\n"),
        (&edited.replace(".in", ".ans"), &respaced),
        ("data/notes", "kept"),
    ];
    own.iter().for_each(|(name, text)| folder.write(name, text));

    folder.run("gen p.py --suite data --replace --seed 2").success();
    let after = inputs(&folder, "data");
    assert!(own.iter().all(|(name, text)| folder.read(name) == *text));
    assert_eq!(after[&edited], before[&edited]);
    assert!(after.values().all(|test| *test != before[&drawn]));
    assert_eq!(folder.read("data/secret/mine.ans"), "1\n");

    folder.write(
        "p.py",
        "def solve(n):\n    assert 1 <= n <= 10**9\n    return 1 + 0 * [n].index(n % 10**9)\n",
    );
    fs::remove_file(folder.path(&edited)).unwrap();
    let after = inputs(&folder, "data");
    let mut failing = folder.casemill("gen p.py --suite data --replace");
    crate::common::run(failing.env("TMPDIR", folder.path(""))).fails(2, &["saved as"]);
    assert_eq!(inputs(&folder, "data"), after);
}

#[test]
fn an_answer_that_casemill_wrote_is_renewed_whichever_command_wrote_it() {
    let folder = Folder::with(&[]);
    let change = |factor: u8| {
        let solve = format!("def solve(n):\n    assert 1 <= n <= 99\n    return {factor} * n\n");
        folder.write("p.py", format!("MAX_CASES = 9\n{solve}"));
    };
    change(1);
    folder.run("gen p.py --suite data").success();
    folder.write("data/secret/a.in", "1\n7\n");
    folder.write("data/extra/b.in", "1\n8\n");
    change(2);
    folder.run("solve p.py data --write-ans").success();
    folder.write("data/secret/c.in", "1\n9\n");
    folder.run("solve p.py data/secret/c.in -o data/secret/c.ans").success();
    change(3);
    folder.run("gen p.py --suite data --replace").fails(0, &["kept 3 tests of yours"]);
    let answers =
        ["secret/a", "extra/b", "secret/c"].map(|name| folder.read(&format!("data/{name}.ans")));
    assert_eq!(answers, ["21\n", "24\n", "27\n"]);
    folder.run("solve p.py data --write-ans").fails(0, &["0 new, 0 changed"]);
}

#[test]
fn a_suite_is_not_renewed_around_a_wrong_answer_or_an_invalid_test() {
    let folder = Folder::with(&[("p.py", CLIMB)]);
    folder.run("gen p.py --suite data").success();
    let before = inputs(&folder, "data/secret/full");
    let replace = || folder.run("gen p.py --suite data --replace --seed 2");
    folder.write("data/secret/small/own.in", "1\n5\n1 1 1 1 1\n");
    folder.write("data/secret/OLD.IN", "1\n1\n100\n");
    replace().fails(1, &["own.in:2:", "not in the group `small`", "OLD.IN:3:"]);
    folder.write("data/secret/small/own.in", "1\n1\n1\n");
    folder.write("data/secret/OLD.IN", "1\n1\n99\n");
    folder.write("data/secret/OLD.OUT", "0\n");
    replace().fails(2, &["OLD.", "disagrees", "nothing was written"]);
    assert_eq!(inputs(&folder, "data/secret/full"), before);
    folder.write("data/secret/OLD.OUT", "1\n");
    replace().success();
}

#[cfg(unix)]
#[test]
fn a_link_to_a_renewed_test_keeps_its_content() {
    let folder = problem("MAX_CASES = 9", "n", "1 <= n <= 10**9");
    folder.run("gen p.py --suite data").success();
    let (name, content) = inputs(&folder, "data/secret").pop_first().unwrap();
    for kind in ["in", "ans"] {
        let [target, link] = [&*name, "data/own"].map(|it| folder.path(it).with_extension(kind));
        std::os::unix::fs::symlink(target, link).unwrap();
    }
    folder.run("gen p.py --suite data --replace --seed 2").success();
    assert_eq!(folder.read("data/own.in"), content);
    folder.run("check p.py data/own.in data/own.ans").success();
}

#[cfg(unix)]
#[test]
fn two_runs_on_one_folder_leave_the_suite_of_one() {
    let folder = Folder::with(&[("p.py", CLIMB)]);
    let alone = [1, 2].map(|seed| {
        folder.run(&format!("gen p.py --suite {seed} --seed {seed}")).success();
        inputs(&folder, &seed.to_string()).into_values().collect::<Vec<_>>()
    });
    let start = |seed| {
        crate::common::start(
            &mut folder.casemill(&format!("gen p.py --suite both --replace --seed {seed}")),
        )
    };
    for child in [1, 2].map(start) {
        crate::common::ended(child).success();
    }
    assert!(alone.contains(&inputs(&folder, "both").into_values().collect()));
}
