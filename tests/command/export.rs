//! `export` writes a whole package, and keeps what the setter has put there.

use std::fs;
use std::process::Command;

use crate::common::{Folder, Run, run};

const SUM: &str = "\"\"\"Sum\"\"\"\nLAYOUT = 'n\\na[n]'\nMIN_CASES, MAX_CASES = 1, 5\n\
    GROUPS = {'one item': 'n == 1'}\nSAMPLES = [('1\\n2\\n3 4', '7')]\n\
    def limits(n, a):\n    assert 1 <= n <= 9 and all(0 <= x <= 9 for x in a)\n\
    def solve(n, a):\n    return sum(a)\n";

/// With one test of its own, which is quicker than a suite.
fn folder_with(problem: &str) -> Folder {
    Folder::with(&[("p.py", problem), ("tests/a.in", "1\n1\n5\n")])
}

fn export(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("export p.py {options} --time-limit 60"))
}

fn files(folder: &Folder, name: &str) -> Vec<String> {
    let root = folder.path(name);
    let entries = walkdir::WalkDir::new(&root).into_iter().flatten();
    let mut names: Vec<_> = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            entry.path().strip_prefix(&root).unwrap().display().to_string().replace('\\', "/")
        })
        .collect();
    names.sort();
    names
}

#[test]
fn each_format_has_its_files() {
    let folder = folder_with(SUM);
    folder.write("tests/one item/b c.in", "1\n1\n6\n");
    export(&folder, "new --tests tests").fails(0, &["wrote 3 tests", "60 s (as given)"]);
    assert_eq!(
        files(&folder, "new").join(" "),
        "answer_validators/validate.py casemill.manifest data/sample/01-sample.ans \
         data/sample/01-sample.in data/sample/test_group.yaml data/secret/full/a.ans \
         data/secret/full/a.in data/secret/full/test_group.yaml \
         data/secret/one_item/b_c.ans data/secret/one_item/b_c.in \
         data/secret/one_item/test_group.yaml data/secret/test_group.yaml \
         input_validators/validate.py problem.yaml statement/problem.en.tex \
         submissions/accepted/solve.py"
    );
    assert!(folder.read("new/problem.yaml").ends_with("limits:\n  time_limit: 60\n"));
    assert!(
        folder
            .read("new/data/secret/one_item/test_group.yaml")
            .contains(r#"["--group", "one_item"]"#)
    );

    folder.write("p.py", format!("{SUM}TOLERANCE = {{'absolute': 1e-3}}\n"));
    export(&folder, "Old --tests tests --format legacy").fails(0, &["only a-z and 0-9"]);
    assert!(
        folder.read("Old/problem.yaml").ends_with("case_sensitive float_absolute_tolerance 1e-3\n")
    );
    assert_eq!(folder.read("Old/domjudge-problem.ini"), "timelimit = 60\n");
    assert!(
        folder.read("Old/problem_statement/problem.en.tex").starts_with("\\problemname{Sum}\n")
    );
}

#[test]
fn a_failed_export_leaves_nothing() {
    let folder = folder_with(SUM);
    folder.write("tests/one item/b.in", "1\n2\n6 7\n");
    for destination in ["sum", "sum.zip"] {
        export(&folder, &format!("{destination} --tests tests"))
            .fails(1, &["b.in:2:", "not in the group"]);
    }
    folder.write("tests/one item/b.in", "1\n1\n6\n");
    folder.write("tests/a.ans", "4\n");
    export(&folder, "sum --tests tests").fails(2, &["a.ans disagrees"]);
    export(&folder, "sum --reference tests/a.in").fails(2, &["is no .cpp"]);
    export(&folder, "sum --statement p.py").fails(2, &["ends in .tex or"]);
    for call in ["export p.py tests/a.in", "gen p.py --suite tests/a.in"] {
        folder.run(call).fails(2, &["cannot open tests/a.in"]);
    }
    assert_eq!(folder.names(), ["p.py", "tests"]);
}

#[test]
fn another_export_keeps_what_is_the_setters() {
    let folder = folder_with(SUM);
    export(&folder, "sum --tests tests").success();
    let uuid =
        |yaml: String| yaml.lines().find(|line| line.starts_with("uuid")).unwrap().to_owned();
    let first = uuid(folder.read("sum/problem.yaml"));
    let own = [
        ("statement/problem.en.tex", "\\problemname{Sum} Mine."),
        ("submissions/wrong_answer/zero.py", "print(0)"),
        ("data/secret/mine.in", "1\n1\n7\n"),
        ("data/secret/mine.ans", "7\n"),
    ];
    own.iter().for_each(|(name, text)| folder.write(&format!("sum/{name}"), text));
    fs::rename(folder.path("tests/a.in"), folder.path("tests/b.in")).unwrap();
    folder.write("p.py", SUM.replace("sum(a)", "sum(a[::-1])"));

    export(&folder, "sum --tests tests").fails(0, &["kept 1 test of yours"]);
    assert!(own.iter().all(|(name, text)| folder.read(&format!("sum/{name}")) == *text));
    assert_eq!(uuid(folder.read("sum/problem.yaml")), first);
    assert!(folder.read("sum/submissions/accepted/solve.py").contains("[::-1]"));
    assert!(
        folder.path("sum/data/secret/b.in").exists()
            && !folder.path("sum/data/secret/a.in").exists()
    );
    export(&folder, "sum --format legacy").fails(2, &["for the other --format"]);
}

#[test]
#[ignore = "slow"]
fn a_test_that_was_given_once_stays() {
    let folder = folder_with(SUM);
    folder.write("other/a.in", "1\n1\n6\n");
    export(&folder, "sum --tests tests --format legacy").success();
    export(&folder, "sum --tests other --format legacy").success();
    folder.write("tests/a.in", "1\n1\n4\n");
    export(&folder, "sum --tests tests --format legacy").success();
    assert_eq!(files(&folder, "sum/data/secret"), ["a-2.ans", "a-2.in", "a.ans", "a.in"]);

    folder.write("p.py", SUM.replace("sum(a)", "sum(a) + (n == 1)"));
    export(&folder, "sum")
        .fails(0, &["kept 2 tests", "moved your data/secret/a.in to data/secret/full/a.in"]);
    let answers = ["a", "a-2"].map(|name| folder.read(&format!("sum/data/secret/full/{name}.ans")));
    assert_eq!(answers, ["5\n", "7\n"]);
    for group in ["full", "one_item"] {
        assert!(folder.read(&format!("sum/data/secret/{group}/test_group.yaml")).contains(group));
    }
}

#[test]
fn what_release_0_2_0_was_given_stays() {
    let folder = folder_with(SUM);
    let old = [
        ("data/secret/own.in", "1\n1\n8\n"),
        ("data/secret/own.ans", "stale\n"),
        ("data/secret/07-mixed.in", "1\n1\n9\n"),
        ("submissions/accepted/model.cpp", "int main() {}"),
    ];
    let mut manifest = String::from(
        "# casemill wrote these files, and may replace those that have not changed.\n",
    );
    for (name, text) in old {
        let mut crc = flate2::Crc::new();
        crc.update(text.as_bytes());
        manifest += &format!("{:08x} {} {name}\n", crc.sum(), text.len());
        folder.write(&format!("sum/{name}"), text);
    }
    folder.write("sum/casemill.manifest", manifest);
    export(&folder, "sum --tests tests")
        .fails(0, &["kept your earlier submissions/accepted/model.cpp"]);
    assert_eq!(
        files(&folder, "sum/data/secret"),
        ["a.ans", "a.in", "own.ans", "own.in", "test_group.yaml"]
    );
    assert_eq!(folder.read("sum/data/secret/own.ans"), "8\n");
}

#[test]
fn a_suites_stale_answers_are_worked_out_again() {
    let folder = Folder::with(&[(
        "p.py",
        "MAX_CASES = 99\ndef solve(n):\n    assert n == 5\n    return n\n",
    )]);
    folder.run("gen p.py --suite tests").success();
    folder.write("p.py", folder.read("p.py").replace("return n", "return -n"));
    export(&folder, "p --tests tests").success();
    folder.run("solve p.py p/data --write-ans").fails(0, &["0 new, 0 changed"]);
}

#[test]
#[ignore = "slow"]
fn a_kept_test_is_checked_like_the_others() {
    let folder = folder_with(SUM);
    folder.write("sum/data/secret/mine.in", "1\n1\n77\n");
    export(&folder, "sum --tests tests").fails(1, &["sum/data/secret/mine.in:3:"]);
    folder.write("sum/data/secret/mine.in", "1\n1\n7\n");
    export(&folder, "sum --tests tests").success();
    assert_eq!(folder.read("sum/data/secret/mine.ans"), "7\n");
    assert!(folder.path("sum/answer_validators").exists());
    folder.write("sum/data/secret/mine.ans", "8\n");
    export(&folder, "sum --tests tests").fails(2, &["mine.ans disagrees with the problem"]);
    folder.write("sum/data/secret/mine.ans", "7 \n");
    export(&folder, "sum --tests tests")
        .fails(0, &["mine.ans has a space next to", "there is no answer validator"]);
    assert!(!folder.path("sum/answer_validators").exists());
    folder.write("sum/answer_validators/mine.py", "");
    assert!(!export(&folder, "sum --tests tests").fails(0, &[]).stderr.contains("no answer val"));
    folder.write("sum/data/secret/mine.in", folder.read("tests/a.in"));
    folder.write("sum/data/secret/mine.ans", "5\n");
    folder.write("sum/data/secret/twin.in", folder.read("tests/a.in"));
    export(&folder, "sum --tests tests").fails(0, &["twin.in repeats data/secret/mine.in"]);
}

#[test]
#[ignore = "slow"]
fn edited_settings_stay_and_what_they_lack_is_named() {
    let folder = folder_with(SUM);
    export(&folder, "sum --tests tests --format legacy").success();
    let edited = folder.read("sum/problem.yaml") + "license: cc0\n";
    folder.write("sum/problem.yaml", &edited);
    assert!(!export(&folder, "sum --tests tests --format legacy").stderr.contains("warning"));
    export(&folder, "sum --tests tests").fails(2, &["problem.yaml is for the other --format"]);

    folder.write("p.py", format!("{SUM}IGNORE_CASE = True\n"));
    folder.write("sum/domjudge-problem.ini", "timelimit = 3\n");
    export(&folder, "sum --tests tests --format legacy").fails(
        0,
        &[
            "kept your problem.yaml; there, remove `validator_flags: case_sensitive`\n",
            "there, write `timelimit = 60`",
            "(as given; your domjudge-problem.ini has yet to say so)",
        ],
    );
    assert_eq!(folder.read("sum/problem.yaml"), edited);

    folder.write("p.py", SUM);
    let commented =
        edited.replace("validator_flags", "# problem_format_version: 2025-09\n# validator_flags");
    folder.write("sum/problem.yaml", commented);
    export(&folder, "sum --tests tests --format legacy")
        .fails(0, &["write `validator_flags: case_sensitive`"]);
    folder
        .write("sum/problem.yaml", edited.replace("case_sensitive", "\n  'case_sensitive' # ours"));
    assert!(!export(&folder, "sum --tests tests --format legacy").stderr.contains("problem.yaml"));
    folder.write("sum/problem.yaml", "name: [");
    export(&folder, "sum --tests tests").fails(2, &["problem.yaml is not YAML"]);
}

#[test]
#[ignore = "slow"]
fn a_given_statement_stays_until_another_is_given() {
    let folder = folder_with(SUM);
    export(&folder, "sum --tests tests").success();
    folder.write("mine.tex", folder.read("sum/statement/problem.en.tex") + "Mine.");
    export(&folder, "sum --tests tests --statement mine.tex").success();
    let manifest = folder.read("sum/casemill.manifest");
    folder.write("sum/casemill.manifest", manifest.replace('\n', "\r\n"));
    export(&folder, "sum --tests tests --format legacy").success();
    assert!(folder.read("sum/problem_statement/problem.en.tex").ends_with("Mine."));
    folder.write("mine.md", "Newer.");
    export(&folder, "sum --tests tests --statement mine.md").success();
    assert_eq!(files(&folder, "sum/statement"), ["problem.en.md"]);

    folder.write("own/statement/problem.en.tex", folder.read("mine.tex"));
    let run = export(&folder, "own --tests tests --statement own/statement/problem.en.tex");
    assert!(!run.fails(0, &[]).stderr.contains("warning"));
}

#[test]
#[cfg(unix)]
fn a_project_that_was_moved_still_has_its_tests_renewed() {
    let folder = Folder::with(&[("old/p.py", SUM), ("old/tests/a.in", "1\n1\n5\n")]);
    let call = "\"$CASEMILL\" export p.py sum --tests tests --time-limit 60";
    run(&mut folder.shell(&format!("cd old && {call} && cd .. && mv old new"))).success();
    folder.write("new/tests/a.in", "1\n1\n6\n");
    run(&mut folder.shell(&format!("cd new && {call}"))).success();
    assert_eq!(files(&folder, "new/sum/data/secret"), ["a.ans", "a.in", "test_group.yaml"]);
}

#[test]
fn an_answer_that_a_judge_would_refuse_stops_the_export() {
    let folder = folder_with(&format!("{}TOLERANCE = 1e-6\n", SUM.replace("sum(a)", "sum(a) / 1")));
    folder.write("tests/a.in", "1\n1\n1\n");
    folder.write("tests/a.ans", "0.999999\n");
    export(&folder, "sum --tests tests").fails(2, &["submission fails on data/secret/a.in"]);
    folder.write("tests/a.ans", "\u{feff}1\n");
    export(&folder, "sum --tests tests").fails(2, &["a.ans has a byte-order mark"]);
    folder.write("tests/a.ans", "1\n");
    export(&folder, "sum --tests tests").success();
    for (kind, text) in [("in", "1\n1\n2\n"), ("ans", "2\n"), ("out", "99\n")] {
        folder.write(&format!("sum/data/sample/x.{kind}"), text);
    }
    export(&folder, "sum --tests tests").fails(2, &["x.out disagrees"]);
}

#[test]
fn min_cases_cannot_be_above_max_cases() {
    folder_with(&SUM.replace("= 1, 5", "= 5, 2")).run("gen p.py").fails(2, &["is above"]);
}

#[test]
fn min_cases_needs_no_max_cases() {
    let folder = folder_with(&SUM.replace("MIN_CASES, MAX_CASES = 1, 5", "MIN_CASES = 1"));
    assert!(!export(&folder, "sum --tests tests").fails(0, &[]).stderr.contains("warning"));
}

#[test]
#[cfg(unix)]
fn a_reference_must_agree_with_the_samples() {
    let folder = folder_with(SUM);
    folder.write("five.rs", "fn main() { println!(\"5\") }");
    for call in ["export p.py sum --tests tests", "gen p.py --suite sum"] {
        folder
            .run(&format!("{call} --reference five.rs"))
            .fails(2, &["in sample 1 disagrees with the reference"]);
    }
}

#[test]
fn a_suite_and_a_package_do_not_replace_each_other() {
    let folder = folder_with(SUM);
    folder.run("export p.py sum --tests tests --time-limit 5").success();
    folder.run("gen p.py --suite sum --replace").fails(2, &["another command wrote"]);
    folder.run("gen p.py --suite suite").success();
    folder.run("export p.py suite --tests tests").fails(2, &["another command wrote"]);
}

#[test]
fn a_group_is_not_taken_for_the_folder_of_another() {
    let folder = folder_with(&SUM.replace("'n == 1'", "'n == 1', 'one_item': 'n > 1'"));
    folder.run("gen p.py --suite suite").fails(0, &["wrote"]);
    folder.run("validate p.py suite/secret/one_item/01-least.in --group one_item").success();
}

#[test]
fn an_archive_is_renewed_like_a_folder() {
    let folder = folder_with(SUM);
    let yaml = || {
        run(folder
            .casemill("export p.py sum.zip --tests tests --time-limit 60")
            .env("TMPDIR", folder.path("")))
        .success();
        let mut archive =
            zip::ZipArchive::new(fs::File::open(folder.path("sum.zip")).unwrap()).unwrap();
        assert!(archive.by_name("data/secret/a.ans").is_ok());
        std::io::read_to_string(archive.by_name("problem.yaml").unwrap()).unwrap()
    };
    assert_eq!(yaml(), yaml());
    assert_eq!(folder.names(), ["p.py", "sum.zip", "tests"]);
    folder.write("sum.zip", "something else");
    export(&folder, "sum.zip --tests tests").fails(2, &["cannot renew sum.zip"]);
    assert_eq!(folder.read("sum.zip"), "something else");
}

fn archived(folder: &Folder, name: &str) -> Option<String> {
    let mut archive =
        zip::ZipArchive::new(fs::File::open(folder.path("sum.zip")).unwrap()).unwrap();
    let entry = archive.by_name(name).ok()?;
    assert!(!entry.is_symlink());
    Some(std::io::read_to_string(entry).unwrap())
}

#[test]
#[ignore = "slow"]
fn an_archive_has_what_domjudge_reads() {
    let folder = folder_with(&format!("{SUM}TOLERANCE = 1e-6\n"));
    export(&folder, "sum.zip --tests tests").fails(0, &["DOMjudge will show no statement"]);
    assert!(
        archived(&folder, "problem.yaml")
            .unwrap()
            .contains("validator_flags: case_sensitive float_tol")
    );
    folder.write("s.pdf", "%PDF");
    export(&folder, "sum.zip --tests tests --statement s.pdf").success();
    assert!(archived(&folder, "problem_statement/problem.en.tex").is_some());
    export(&folder, "sum.zip --tests tests --format 2025-09")
        .fails(0, &["drop the checker's flags"]);
    assert_eq!(archived(&folder, "domjudge-problem.ini").unwrap(), "timelimit = 60\n");
    assert_eq!(archived(&folder, "problem.pdf").unwrap(), "%PDF");

    let file = fs::File::options().read(true).write(true).open(folder.path("sum.zip")).unwrap();
    let (mut archive, options) =
        (zip::ZipWriter::new_append(file).unwrap(), zip::write::SimpleFileOptions::default());
    archive.start_file("submissions/accepted/two/main.c", options).unwrap();
    archive.add_symlink("data/secret/own.in", "../sample/01-sample.in", options).unwrap();
    archive.finish().unwrap();
    export(&folder, "sum.zip --tests tests").success();
    assert_eq!(archived(&folder, "submissions/accepted/two/").unwrap(), "");
    assert_eq!(archived(&folder, "data/secret/own.in").unwrap(), "1\n2\n3 4\n");
    assert_eq!(archived(&folder, "data/secret/own.ans").unwrap(), "7\n");
}

#[test]
#[ignore = "slow"]
#[cfg(unix)]
fn a_reference_is_the_accepted_submission_and_is_timed() {
    let folder = folder_with("LAYOUT = 'n\\na[n]'\ndef solve(n, a):\n    return sum(a)\n");
    folder
        .write("my model.rs", "fn main() { for _ in 0..2_500_000 { print!(\"{}\", \"5\\n\"); } }");
    let mut command = folder.casemill("export p.py sum --tests tests --reference");
    run(command.arg("my model.rs"))
        .fails(0, &["(measured: ", "output limit is 10 MiB", "add `MIN_CASES = 1`"]);
    assert_eq!(files(&folder, "sum/submissions"), ["accepted/my_model.rs"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_recursive_solution_runs_within_a_judges_limit_on_addresses() {
    let problem = "def depth(n):\n    return depth(n - 1) + 1 if n else 0\n\
        def solve(n):\n    return depth(n)\n";
    let folder = Folder::with(&[("p.py", problem), ("tests/a.in", "1\n30000\n")]);
    export(&folder, "p --tests tests").success();
    if crate::python::run("", "").is_none() {
        return;
    }
    for stack in ["4096", "$(ulimit -H -s)"] {
        let limits = format!("ulimit -S -s {stack}; ulimit -v 400000");
        let line = format!("{limits}; python3 p/submissions/accepted/solve.py < tests/a.in");
        assert_eq!(run(&mut folder.shell(&line)).success(), "30000\n");
    }
}

#[test]
fn text_stays_text() {
    let title = r#"r"""50% of #1: {a_b} & "$x^2" \input{y} '''é''' -- ~""""#;
    let folder = folder_with(&SUM.replace(r#""""Sum""""#, title));
    export(&folder, "sum --tests tests").success();
    assert!(
        folder
            .read("sum/problem.yaml")
            .contains(r#"name: "50% of #1: {a_b} & \"$x^2\" \\input{y} '''é''' -- ~""#)
    );
    assert_eq!(
        folder.read("sum/statement/problem.en.tex").lines().next().unwrap(),
        concat!(
            r"\problemname{50\% of \#1: \{a\_b\} \& \textquotedbl{}\$x\textasciicircum{}2\textquotedbl{} ",
            r"\textbackslash{}input\{y\} '\/'\/'é'\/'\/' -\/- \textasciitilde{}}"
        )
    );
}

#[test]
fn what_judges_would_object_to_is_warned_of() {
    let warnings = |folder: &Folder, options: &str| {
        let stderr = export(folder, options).fails(0, &[]).stderr;
        Vec::from_iter(stderr.lines().filter(|line| line.starts_with("warning")).map(String::from))
    };
    let plain = folder_with(&SUM.replace("Sum", "Søren’s sum ≤ 9"));
    assert_eq!(warnings(&plain, "sum --tests tests"), [""; 0]);

    let problem = "'Эхо'\nLAYOUT, MIN_CASES = 's:line', 1\ndef solve(s):\n    return len(s)\n";
    let folder = Folder::with(&[
        ("p.py", problem),
        ("tests/sample/a.in", "1\na\n"),
        ("tests/b.in", "1\na  b\n"),
        ("tests/c.in", "1\na\tb  c\n"),
        ("tests/c.ans", " 6"),
    ]);
    export(&folder, "new --tests tests").fails(
        0,
        &[
            "the statement has `Э`",
            "secret/b.in has a space next to another or to a line break, like 1 other file;",
            "secret/c.in has a character that is not printable ASCII;",
            "secret/c.ans starts with white space;",
            "secret/c.ans lacks its last newline;",
            "sample/a.in stays valid with `hello` added",
        ],
    );
    assert_eq!(warnings(&folder, "old --tests tests --format legacy").len(), 1);
}

#[test]
fn an_answer_that_depends_on_the_order_of_a_set_stops_the_export() {
    if Command::new("pypy3").arg("--version").output().is_err() {
        return;
    }
    let folder = folder_with(&SUM.replace("return sum(a)", "return list({9, a[0], 1})[0]"));
    folder.write("p.py", folder.read("p.py").replace("SAMPLES", "# SAMPLES"));
    folder.write("tests/a.in", "1\n1\n8\n");
    export(&folder, "sum --tests tests").fails(2, &["under pypy3", "a loop over a set"]);
}

#[test]
fn an_answer_beside_the_tests_outlasts_another_export() {
    let folder = folder_with(SUM);
    export(&folder, "sum --tests tests").success();
    folder.write("sum/attachments/x.in", "1\n1\n4\n");
    folder.write("sum/sample/y.in", "1\n1\n6\n");
    folder.run("solve p.py sum/attachments sum/sample --write-ans").success();
    export(&folder, "sum --tests tests").success();
    assert_eq!(folder.read("sum/attachments/x.ans") + &folder.read("sum/sample/y.ans"), "4\n6\n");
}
