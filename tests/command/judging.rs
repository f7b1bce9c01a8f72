//! `validate` and `check` obey the settings of format 2.

use crate::common::{Folder, pipe};

fn example(name: &str) -> Folder {
    let path = format!("{}/data/problems/{name}.py", env!("CARGO_MANIFEST_DIR"));
    Folder::with(&[("p.py", &std::fs::read_to_string(path).unwrap())])
}

#[test]
fn validate_applies_counts_totals_and_groups() {
    let folder = example("climb");
    let case = |n: usize| format!("{n}\n{}\n", vec!["7"; n].join(" "));
    let too_much = format!("2\n{}{}", case(200_000), case(1));
    for (flags, input, code, phrase) in [
        ("", "0\n".to_owned(), 1, "the count is 0, but MIN_CASES is 1"),
        ("--any-count", "0\n".to_owned(), 0, ""),
        ("", format!("1\n{}", case(200_000)), 0, ""),
        (
            "",
            too_much.clone(),
            1,
            "`n` adds up to 200001 over the cases, but MAX_TOTAL allows 200000",
        ),
        ("--any-count", too_much, 0, ""),
        (
            "--group small",
            format!("2\n{}{}", case(100), case(101)),
            1,
            "4:1: this case is not in the group `small`: `n <= 100` fails for n = 101",
        ),
        ("--group large --protocol kattis", format!("1\n{}", case(101)), 42, ""),
        ("--group tiny", format!("1\n{}", case(1)), 2, "GROUPS has `small`, `large`"),
    ] {
        pipe(&mut folder.casemill(&format!("validate p.py {flags}")), input).fails(code, &[phrase]);
    }
    pipe(&mut folder.casemill("validate krug --group any"), "1\n5 1 2 3 4\n").success();
}

#[test]
fn validate_names_the_item_that_breaks_a_condition() {
    for (condition, expected) in [
        (
            "assert all(x > 0 for x in a)",
            "3:5: `assert all(x > 0 for x in a)` (p.py:3) fails for a[2] = 0",
        ),
        ("assert all(a[i] != 4 for i in range(n))", "a[3] = 4"),
        ("for x in a: assert x < n", "a[0] = 5"),
        ("assert min(a) >= 1", "a[2] = 0"),
        ("assert len(set(a)) == n", "a[0] = 5, a[1] = 5"),
        ("assert a == sorted(a)", "a[1] = 5, a[2] = 0"),
        ("assert sum(a) < 9", "sum(a) = 14"),
    ] {
        let source = format!("LAYOUT = 'n\\na[n]'\ndef limits(n, a):\n    {condition}\n");
        let folder = Folder::with(&[("p.py", &source)]);
        pipe(&mut folder.casemill("validate p.py"), "1\n4\n5 5 0 4\n").fails(1, &[expected]);
    }
}

#[test]
fn validate_names_the_edge_that_a_tree_cannot_have() {
    let folder = example("diameter");
    for (edges, expected) in [
        (
            "1 2\n2 3\n3 1\n",
            "5:1: `assert is_tree(n, u, v)` (p.py:16) fails for u[2] = 3 and its other end 1, \
             which close a cycle",
        ),
        ("1 2\n2 1\n3 4\n", "repeat an edge"),
        ("1 2\n2 5\n3 4\n", "not both vertices"),
    ] {
        pipe(&mut folder.casemill("validate p.py"), format!("1\n4\n{edges}")).fails(1, &[expected]);
    }
}

#[test]
fn validate_runs_no_more_of_a_native_solve_than_its_opening() {
    let source = "def solve(n):\n    assert n > 0\n    while n: pass\n    return n\n";
    let folder = Folder::with(&[("p.py", source)]);
    pipe(&mut folder.casemill("validate p.py"), "1\n1\n").success();
    pipe(&mut folder.casemill("validate p.py"), "1\n0\n").fails(1, &["`assert n > 0`"]);
    pipe(&mut folder.casemill("solve p.py --max-steps 1e3"), "1\n1\n")
        .fails(1, &["more than 1000 steps"]);
}

#[test]
fn letter_case_and_tolerance_come_from_the_file_or_from_kattis() {
    let folder = example("mirror");
    folder.write("in", "2\naab\nab\n");
    pipe(&mut folder.casemill("check p.py in -"), "Yes no").success();
    pipe(&mut folder.casemill("check p.py in -"), "Yes yes")
        .fails(1, &["case 2 (input line 3: `ab`)"]);

    let folder = example("route");
    folder.write("in", "1\n2\n0 0\n600 800\n");
    folder.write("ans", "1000.0009\n");
    for (arguments, output, code) in [
        ("in -", "1e3", 0),
        ("in -", "1000.0009", 0),
        ("in -", "1000.002", 1),
        ("in -", "nan", 1),
        ("in - ans", "1000.0018", 0),
        ("in - ans", "999.9995", 1),
        ("--protocol kattis in ans .", "1000.001", 42),
        ("--protocol kattis in ans . float_absolute_tolerance 2", "1002", 42),
        ("--protocol kattis in ans . float_relative_tolerance 1e-4", "1002", 43),
        ("--protocol kattis in ans . float_tolerance 0.01 space_change_sensitive", "1002\n", 42),
        ("--protocol kattis in ans . float_tolerance", "1000", 2),
    ] {
        pipe(&mut folder.casemill(&format!("check p.py {arguments}")), output).fails(code, &[]);
    }
}

#[test]
fn a_files_own_check_decides_under_every_protocol() {
    let folder = example("two_gifts");
    folder.write("in", "2\n4 10\n3 4 6 7\n2 2\n1 1\n");
    folder.write("ans", "2 3\n2 1\n");
    for (output, is_right, phrase) in [
        ("4 1 1 2", true, "2 cases"),
        ("1 4\n1 1\n", false, "`assert first != second`"),
        ("1 2\n1 2\n", false, "== budget"),
        ("1 x\n", false, "found `x`, expected an integer"),
        ("1 4\n1", false, "ends early"),
        ("1 4\n1 2 3", false, "an extra `3`"),
        ("1 99999999999999999999999\n1 2", false, "second = 99999999999999999999999"),
    ] {
        folder.write("out", output);
        let code = i32::from(!is_right);
        folder.run("check p.py in out").fails(code, &[phrase]);
        folder.run("check p.py --protocol testlib in out ans").fails(code, &[phrase]);
        pipe(&mut folder.casemill("check p.py --protocol kattis in ans ."), output)
            .fails(42 + code, &[]);
        let score = folder.run("check p.py --protocol cms in ans out").success();
        assert_eq!(score, if is_right { "1.0\n" } else { "0.0\n" });
    }
    folder.write("ans", "1 2\n1 2\n");
    folder.run("check p.py in out ans").fails(2, &["the judge's answer file ans"]);
}

#[test]
fn what_check_returns_must_agree_after_the_prefix() {
    let source = "PREFIX = 'Case {case}: '\nTOLERANCE = 0.1\n\
                  def solve(n): return n, 0\n\
                  def check(n, out): return out.float() + out.int(), 'ok'\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n5\n")]);
    for (output, code, phrase) in [
        ("Case 1: 2.1 3", 0, "ok"),
        ("Case 1: 4 3", 1, "`check` gives 7.0, expected 5.0 at [0]"),
        ("Case 2: 5 0", 1, "expected `1:`, received `2:`"),
    ] {
        pipe(&mut folder.casemill("check p.py in -"), output).fails(code, &[phrase]);
    }
}

#[test]
fn an_answer_may_touch_its_prefix_and_a_dicts_values_have_the_tolerance() {
    let source = "PREFIX = 'x='\nTOLERANCE = 0.1\ndef solve(n): return n\n\
                  def check(n, out): return {'x': out.float()}\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n5\n")]);
    for (output, code) in [("x=5.01", 0), ("x=7", 1), ("y=5", 1), ("x", 1)] {
        pipe(&mut folder.casemill("check p.py in -"), output).fails(code, &[]);
    }
}

#[test]
fn without_solve_the_answer_file_decides() {
    let source = "LAYOUT = 'n\\na[n]'\ndef limits(n, a): pass\n";
    let folder =
        Folder::with(&[("p.py", source), ("in", "2\n1\n5\n2\n6 7\n"), ("ans", "5\n6 7\n")]);
    pipe(&mut folder.casemill("check p.py in - ans"), "5 6\n7").success();
    let shown =
        ["case 2 (input line 4)", "the case:\n    2\n    6 7\n", "expected `6 7`, received `6 8`"];
    pipe(&mut folder.casemill("check p.py in - ans"), "5\n6 8\n").fails(1, &shown);
    pipe(&mut folder.casemill("check p.py in - ans"), "5 6 7 8").fails(1, &["an extra `8`"]);
    pipe(&mut folder.casemill("check p.py in -"), "5").fails(2, &["no `solve`"]);
    folder.run("solve p.py in").fails(2, &["no `solve`", "--reference"]);
}

#[test]
fn long_and_unfinished_answers_are_compared_by_token() {
    let source = "def solve(n):\n    print('x' * n, end=' ' if n % 2 else '')\n";
    let folder = Folder::with(&[("p.py", source), ("in", "3\n2\n999999\n4\n")]);
    let long = "x".repeat(1_000_001);
    pipe(&mut folder.casemill("check p.py in -"), format!("{long}\nxxxx")).success();
    pipe(&mut folder.casemill("check p.py in -"), format!("{long}y xxxx")).fails(1, &["xxy`"]);
    pipe(&mut folder.casemill("check p.py in -"), format!("{long} xxx")).fails(1, &["`xxx`"]);
}

#[test]
fn a_warning_is_not_shown_to_a_judge() {
    let source = "LAYOUT = 's'\ndef solve(s: str): return s\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n5\n"), ("out", "5\n")]);
    folder.run("solve p.py in").fails(0, &["write `s:str`"]);
    assert_eq!(folder.run("check p.py --protocol testlib in out out").stderr, "ok 1 case\n");
}

#[test]
fn a_misshapen_setting_stops_just_the_commands_that_would_obey_it() {
    let calls = [
        "solve p.py t/a.in",
        "validate p.py t/a.in --any-count",
        "validate p.py t/a.in",
        "validate p.py t/a.in --group small",
        "check p.py t/a.in t/a.ans",
        "gen p.py -n 1",
    ];
    for (setting, codes) in [
        ("MIN_CASES = 1.5", [0, 0, 2, 2, 0, 2]),
        ("MAX_TOTAL = 100", [0, 0, 2, 2, 0, 2]),
        ("GROUPS = ['small']", [0, 0, 0, 2, 0, 0]),
        ("GROUPS = {'small': 'n <'}", [0, 0, 0, 2, 0, 0]),
        ("IGNORE_CASE = 'yes'", [0, 0, 0, 0, 2, 0]),
        ("TOLERANCE = '1e-6'", [0, 0, 0, 0, 2, 0]),
        ("def check(out): return check(out)", [0, 0, 0, 0, 2, 0]),
        ("def generate(n): return n", [0, 0, 0, 0, 0, 2]),
    ] {
        // A local variable of the same name is no use of the setting.
        let solve = "def solve(n):\n    assert 1 <= n <= 9\n    check = n\n    return check\n";
        let source = format!("{setting}\n{solve}");
        let folder = Folder::with(&[("p.py", &source), ("t/a.in", "1\n5\n"), ("t/a.ans", "5\n")]);
        assert_eq!(calls.map(|call| folder.run(call).code.unwrap()), codes, "{setting}");
        for call in ["gen p.py --suite s", "export p.py e"] {
            folder.run(call).fails(2, &["give it another name"]);
        }
    }
}

#[test]
fn a_sample_is_not_compared_by_rules_that_are_misshapen() {
    let source = "TOLERANCE = 'a bit'\nSAMPLES = [('1\\n1', '0.33')]\ndef solve(n): return n / 3\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n3\n")]);
    assert_eq!(folder.run("solve p.py in").fails(0, &["`TOLERANCE` has to be"]).stdout, "1.0\n");
}

#[test]
fn a_constant_is_a_setting_whoever_reads_it_and_another_shape_is_the_files_own() {
    let source = "MIN_CASES, IGNORE_CASE, TOLERANCE = 2, True, [7]\n\
                  GROUPS = {'a': 'vowel', 'b': 'no vowel'}\n\
                  def check(n, out): return n + out\n\
                  def limits(n): assert n >= MIN_CASES\n\
                  def solve(n): return GROUPS['a'] * IGNORE_CASE, check(n, TOLERANCE[0])\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n8\n")]);
    folder.run("validate p.py in --group any").fails(1, &["MIN_CASES is 2"]);
    let checked = pipe(&mut folder.casemill("check p.py in -"), "VOWEL 15");
    assert_eq!(checked.stderr, "ok: 1 case\n");
}

#[test]
fn every_assert_of_a_native_solve_makes_a_case_invalid() {
    let opening = "def solve(n, k):\n    assert 1 <= n <= 100 and 1 <= k <= 100\n";
    for source in [
        format!("{opening}    half = n / 2\n    assert k <= n\n    return half\n"),
        format!("{opening}    a = [k]\n    while a: assert a.pop() <= n\n    print(n)\n"),
        format!(
            "def inner(n, k):\n    assert k <= n\n    return n / k\n{opening}    return inner(n, k)\n"
        ),
        format!(
            "def f(n, k):\n    assert k <= n\nF = [f]\n{opening}    F[0](n, k)\n    return n / k\n"
        ),
    ] {
        let folder = Folder::with(&[("p.py", &source), ("good", "1\n5 2\n"), ("bad", "1\n2 5\n")]);
        assert_eq!(folder.run("validate p.py good").success(), "");
        folder.run("validate p.py bad").fails(1, &["<= n` (p.py:"]);
        folder.run("solve p.py bad --strict --reference cat").fails(1, &["<= n` (p.py:"]);
        for profile in ["mixed", "uniform", "small", "edges", "max", "exhaustive"] {
            let count = if profile == "exhaustive" { 5050 } else { 300 };
            let cases = folder.run(&format!("gen p.py --profile {profile} -n {count}")).success();
            let answers = pipe(&mut folder.casemill("solve p.py"), cases).success();
            assert_eq!(answers.lines().count(), count, "{source}");
        }
    }
}

#[test]
fn a_later_assert_is_met_by_construction_and_one_on_a_changed_list_is_not_misread() {
    let source = "LAYOUT = 'n\\na[n]'\ndef solve(n, a):\n    assert 2 <= n <= 500\n    half = n // 2\n    \
                  assert all(0 <= x <= half for x in a)\n    last = a.pop()\n    \
                  assert len(a) == n - 1\n    return last\n";
    let generated = Folder::with(&[("p.py", source)]).run("gen p.py --profile max -n 1");
    assert!(generated.stdout.starts_with("1\n500\n250 250 ") && generated.stderr.is_empty());
}

#[test]
fn a_solve_that_is_too_slow_for_its_asserts_makes_no_case_invalid() {
    let source = "def solve(n):\n    assert 10**6 <= n <= 10**18\n    while n: n -= 1\n    \
                  assert n == 0\n    return n\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n1000000\n")]);
    folder.run("validate p.py in --max-steps 1000").fails(2, &["--max-steps"]);
    folder.run("gen p.py --max-steps 1000").fails(2, &["cannot tell whether a case is valid"]);
    folder.write("p.py", source.replace("    assert n == 0\n", ""));
    folder.run("validate p.py in --max-steps 1000").success();
}

#[test]
fn every_profile_obeys_generate() {
    let source = "def solve(n):\n    assert 1 <= n <= 1000\n    return int(n > 500)\n\
                  def generate():\n    return 7\n";
    let folder = Folder::with(&[("p.py", source)]);
    for profile in ["mixed", "uniform", "small", "edges", "max", "exhaustive"] {
        let cases = folder.run(&format!("gen p.py --profile {profile} -n 200")).success();
        let mut values = cases.lines().skip(1).peekable();
        assert!(values.peek().is_some() && values.all(|value| value == "7"), "{profile}");
    }
}

#[test]
fn an_error_of_exactly_the_tolerance_is_within_it() {
    for (tolerance, answer, border, beyond) in [
        ("1e-6", "0.500000", "0.500001", "0.50000100001"),
        ("{'absolute': 1e-3}", "123456.789", "123456.788", "123456.78799999"),
        ("{'relative': 1e-4}", "3000.0", "3000.3", "3000.3000001"),
    ] {
        let source = format!("TOLERANCE = {tolerance}\ndef limits(n): pass\n");
        let folder = Folder::with(&[("p.py", &source), ("in", "1\n1\n"), ("ans", answer)]);
        pipe(&mut folder.casemill("check p.py in - ans"), border).success();
        pipe(&mut folder.casemill("check p.py in - ans"), beyond).fails(1, &[]);
    }
}

#[test]
fn the_groups_of_samples_and_of_other_tests_have_only_the_limits() {
    let source = "GROUPS = {'one digit': 'n <= 9'}\ndef limits(n): assert n <= 99\n";
    let folder = Folder::with(&[("p.py", source), ("in", "1\n50\n"), ("bad", "1\n100\n")]);
    for group in ["0", "samples", "full"] {
        folder.run(&format!("validate p.py in --protocol testlib --group {group}")).success();
        folder.run(&format!("validate p.py bad --group {group}")).fails(1, &["n <= 99"]);
    }
    folder.run("validate p.py in --group one_digit").fails(1, &["not in the group"]);
    folder.run("validate p.py in --group other").fails(2, &["no group `other`"]);
}

#[test]
fn digits_in_groups_of_three_are_never_taken_for_items() {
    let source = "FRAMING, LAYOUT = 'eof', 'a[]'\ndef solve(a): return sum(a)\n";
    let folder = Folder::with(&[("p.py", source)]);
    let solve = |input| pipe(&mut folder.casemill("solve p.py"), input);
    for input in ["1,234\n12,500\n", "-1,234,567\r\n5\r\n", "7\n5 1\u{a0}234\n", "10\u{202f}000\n"]
    {
        solve(input).fails(1, &["thousands separators"]);
    }
    for (input, answers) in [
        ("1,2,3\n4,567\n", "6\n571\n"),
        ("4,567\n1,2,3\n", "571\n6\n"),
        ("1;234\n", "235\n"),
        ("1\u{a0}2\u{a0}345 1\u{a0}100\n", "449\n"),
    ] {
        assert_eq!(solve(input).success(), answers);
    }
}

#[test]
fn a_first_row_of_missing_values_is_no_title() {
    let folder = Folder::with(&[("p.py", "FRAMING = 'eof'\ndef solve(a, b): return a + b\n")]);
    for row in ["#N/A,#N/A", "NA,NaN", "#WERT!,#NV", "None null", "\"n/a\",-", "leer,leer", "<NA>,"]
    {
        pipe(&mut folder.casemill("solve p.py"), format!("{row}\n1,2\n")).fails(1, &["<stdin>:1:"]);
    }
    for title in ["# by hand", "NA regional", "Input"] {
        assert_eq!(
            pipe(&mut folder.casemill("solve p.py"), format!("{title}\n1,2\n")).success(),
            "3\n"
        );
    }
}

#[test]
fn stats_name_the_engine_and_what_kept_solve_out_of_lanes() {
    let folder = Folder::with(&[("p.py", "def solve(n):\n    return n / 2\n"), ("in", "1\n5\n")]);
    folder.run("solve p.py in --stats").fails(0, &["engine native, not lanes: ", "(p.py:2)"]);
    folder.write(
        "p.py",
        "MAX_TOTAL = {'n': 9}\nTOLERANCE = 1e-6\ndef solve(n):\n    return n // 2\n",
    );
    folder.run("solve p.py in --stats").fails(0, &["engine lanes"]);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_a_case_that_would_never_end() {
    let folder = Folder::with(&[
        ("p.py", "def solve(n):\n    while n: pass\n    return n\n"),
        ("in", "1\n1\n"),
    ]);
    let mut child = crate::common::start(&mut folder.casemill("solve p.py in --max-steps 1e19"));
    drop(child.stdout.take());
    crate::common::ended(child).success();
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_leaves_no_temporary_file() {
    let reference = "fn main() { std::fs::write(\"started\", \"\").unwrap(); std::thread::park() }";
    let folder =
        Folder::with(&[("p.py", "def limits(n): assert n"), ("in", "1\n1\n"), ("r.rs", reference)]);
    let mut command = folder.casemill("solve p.py in --reference r.rs");
    let mut child = crate::common::start(command.env("TMPDIR", folder.path("")));
    crate::common::wait_until("the reference runs", || folder.path("started").exists());
    assert!(folder.names().len() > 4);
    drop(child.stdout.take());
    crate::common::ended(child).success();
    assert_eq!(folder.names(), ["in", "p.py", "r.rs", "started"]);
}

#[test]
fn the_number_of_rows_of_a_single_case_is_not_taken_for_a_count() {
    let source = "FRAMING, LAYOUT = 'single', 'n\\n(x) * n'\ndef solve(n, x): return n + sum(x)\n";
    let folder = Folder::with(&[("p.py", source)]);
    for (input, answers) in [("2\n0\n0\n", "2\n"), ("0\n", "0\n"), ("2\n1\n5\n0\n", "6\n0\n")] {
        assert_eq!(pipe(&mut folder.casemill("solve p.py --strict"), input).success(), answers);
    }
}

#[test]
fn best_makes_a_better_answer_the_judges_fault() {
    let problem = "BEST = 'min'\ndef solve(n):\n    return 'go ' * (n + 1)\n\
        def check(n, out):\n    words = out.line().split()\n    \
        assert set(words) == {'go'} and len(words) >= n\n    return len(words)\n";
    let folder = Folder::with(&[("p.py", problem), ("in", "2\n1\n2\n")]);
    for (output, code, phrase) in [
        ("go go\r\ngo  go go", 0, "ok"),
        ("go go go\ngo go go\n", 1, "case 1"),
        ("go go go go go\n", 1, "case 1"),
        ("go go\ngo\n", 1, "case 2"),
        ("go go\ngo go\n", 2, "beats"),
    ] {
        let run = pipe(&mut folder.casemill("check p.py in -"), output);
        assert_eq!(run.code, Some(code), "{output:?}: {run:?}");
        assert!((run.stdout + &run.stderr).contains(phrase), "{output:?}");
    }
}

#[test]
fn an_answer_in_another_order_gets_a_hint() {
    let folder = Folder::with(&[("p.py", "def solve(n):\n    return 1, n\n"), ("in", "1\n6\n")]);
    for (output, is_hinted) in [("6 1\n", true), ("6 2\n", false)] {
        let run = pipe(&mut folder.casemill("check p.py in -"), output).fails(1, &[]);
        assert_eq!((run.stdout + &run.stderr).contains("`check`"), is_hinted, "{output}");
    }
}

#[test]
fn a_forgotten_framing_is_suggested() {
    let folder =
        Folder::with(&[("p.py", "LAYOUT = 'n k\\na[n]'\ndef solve(n, k, a):\n    return k\n")]);
    for command in ["solve", "validate"] {
        pipe(&mut folder.casemill(&format!("{command} p.py")), "3 1\n4 5 6\n")
            .fails(1, &["FRAMING = \"single\""]);
    }
}
