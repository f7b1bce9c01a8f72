//! Problem files: their settings, their answers, and what is said of their mistakes.

use std::fs;
use std::io::{Seek, Write};

use crate::common::{Folder, HANG, pipe};
use crate::harness::{Outcome, Trickle, backends};
use crate::inputs::{Format, Random, Values, corrupt};
use casemill::{ErrorKind, Framing, Input, Problem, Solver, internals};

const PROBLEMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/problems");

/// A file with these `settings`, whose `solve(a, b)` has the lines of `body`.
fn file(settings: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    format!("{settings}\ndef solve(a, b):\n{body}")
}

#[track_caller]
fn load(source: &str) -> Problem {
    Problem::from_source("p.py", source).unwrap_or_else(|error| panic!("{error}"))
}

/// The outcome for `input`, which must be the same on every backend.
#[track_caller]
fn outcome(source: &str, input: &str) -> Outcome {
    let problem = load(source);
    let solver = Solver::new(&problem);
    let expected = Outcome::reference(&solver, input.as_bytes());
    for backend in backends() {
        Outcome::of(&solver.clone().backend(backend), Input::slice(input.as_bytes()))
            .assert_same(&expected, source);
    }
    expected
}

#[track_caller]
fn assert_answers(source: &str, input: &str, expected: &str) {
    let outcome = outcome(source, input);
    assert!(outcome.result.is_ok(), "{:?} from\n{source}", outcome.result);
    outcome.assert_output(expected, source);
}

#[track_caller]
fn assert_stops(source: &str, input: &str, answered: &str, line: u64, phrase: &str) {
    let Outcome { output, result } = outcome(source, input);
    let failure = result.expect_err(source);
    assert_eq!((failure.kind, failure.line), (ErrorKind::Data, Some(line)), "{failure:?}");
    assert!(failure.message.contains(phrase), "no `{phrase}` in: {}", failure.message);
    assert_eq!(output, answered, "{source}");
}

const ZEROS: &str = "FRAMING = 'sentinel'\nSENTINEL = '0 0'";
const END: &str = "FRAMING = 'sentinel'\nSENTINEL = 'END'";

#[test]
fn settings_shape_the_input_and_the_output() {
    for (settings, input, expected) in [
        ("", "2\n1 2\n3 4\n", "3\n7\n"),
        ("", "1 2\n3 4\n", "3\n7\n"),
        ("FRAMING = 'count'", "0\n", ""),
        ("FRAMING = 'eof'", "1 2\n3 4", "3\n7\n"),
        ("FRAMING = 'single'", "1 2\n", "3\n"),
        ("FRAMING = 'single'", "2\n1 2\n3 4\n", "3\n7\n"),
        (ZEROS, "0 2\n3 0\n0 0\n", "2\n3\n"),
        (ZEROS, "1 2\n-0  00\n\n", "3\n"),
        (END, "0 0\r\nEND\r\n", "0\n"),
        ("MAX_CASES = 1", "2\n1 2\n3 4\n", "3\n7\n"),
        ("def limits(a, b): assert a < 0", "1 2\n", "3\n"),
        ("LAYOUT = 'a\\nb'", "2\n1\n2\n\n3\n4\n", "3\n7\n"),
        ("LAYOUT = 'a\\nb'\nFRAMING = 'eof'", "2\n1\n2\n3\n", "3\n5\n"),
        ("PREFIX = 'Case #{case}: '", "1 2\n3 4\n", "Case #1: 3\nCase #2: 7\n"),
        ("PREFIX = '{{{case}}}{case}\\n'", "1 2\n", "{1}1\n3\n"),
    ] {
        assert_answers(&file(settings, "return a + b"), input, expected);
    }
}

#[test]
fn input_that_breaks_the_settings_is_refused() {
    for (settings, input, answered, line, phrase) in [
        ("FRAMING = 'count'", "1 2\n", "", 1, "count"),
        ("FRAMING = 'count'", "1\n1 2\n3 4\n", "3\n", 3, "has 2 cases"),
        ("FRAMING = 'eof'", "1\n1 2\n", "", 1, "expected 2"),
        (ZEROS, "1 2\n", "3\n", 2, "0 0"),
        (END, "1 2\nEND\n3 4\n", "3\n", 3, "END"),
        ("LAYOUT = 'a\\nb'", "1\n1 2\n", "", 2, "found"),
        ("LAYOUT = 'a\\nb'\nFRAMING = 'eof'", "1\n2\n3\n", "3\n", 4, "`b`"),
        ("", "1 9223372036854775808\n", "", 1, "64"),
    ] {
        assert_stops(&file(settings, "return a + b"), input, answered, line, phrase);
    }
}

#[test]
fn answers_are_those_of_python() {
    for (body, expected) in [
        ("return a // b, a % b", "-4 1|0 0|-2 -1"),
        ("return a < b", "True|True|False"),
        (
            "return a and b > 0, (a < b) & (b > 2), (a < b) + 0",
            "True False 1|0 True 1|False False 0",
        ),
        ("return max(a == 0, 0), min(1, b > 0)", "False 1|True 1|False False"),
        ("return ['NO', 'YES'][a < b]", "YES|YES|NO"),
        ("return f'{a:03}:{b:*^4}{a < b:2} é'", "-07:*2** 1 é|000:*5** 1 é|005:*-3* 0 é"),
        ("return 'none' if a == 0 else (a, 'x') if a < 0 else b", "-7 x|none|-3"),
        ("return (a, b) == [a, b], sorted((b, a)) == [a, b]", "False True|False True|False False"),
        (
            "s = 'a' if a > 0 else ''\nif b % 5: s += 'b'\nreturn s == 'ab', s != '', f'{s:.>3}'",
            "False True ..b|False False ...|True True .ab",
        ),
        ("return b // a if a else 'inf'", "-1|inf|-1"),
        ("def f(): return a\na = b\nreturn f()", "2|5|-3"),
        ("min, abs = a, b\nreturn max(min, abs)", "2|5|5"),
        ("return pow(a, 2**64, 2**64 - 59) == pow(a, 60, 2**64 - 59)", "True|True|True"),
        ("return pow(a, 2**127 - 2, 2**127 - 1)", "1|0|1"),
        (
            "top = 2**127 - 1 + 2**127\nreturn top > top - 1, -top < 1 - top, a < top",
            "True True True|True True True|True True True",
        ),
    ] {
        let expected = expected.replace('|', "\n") + "\n";
        assert_answers(&file("", body), "-7 2\n0 5\n5 -3\n", &expected);
    }
}

#[test]
fn opening_asserts_give_a_field_128_bits() {
    let source = file("", "assert -(2**127) <= a < 2**127\nreturn a + b");
    let (least, most) = (i128::MIN, i128::MAX);
    let (input, expected) = (format!("{least} 0\n{most} -1\n"), format!("{least}\n{}\n", most - 1));
    assert_answers(&source, &input, &expected);
    assert_stops(&source, &format!("{} 0\n", 1u128 << 127), "", 1, "128");
    assert_stops(&source, &format!("0 {}\n", 1u64 << 63), "", 1, "64");
}

#[test]
fn a_case_that_outgrows_lanes_is_answered_all_the_same() {
    let source =
        file("PREFIX = '{case}: '", "assert a ** 3 * b != 7\nreturn a ** b, pow(a, b, 11)");
    let usual = "2 3\n".repeat(700);
    let numbered = |cases: std::ops::Range<usize>| {
        cases.map(|case| format!("{case}: 8 8\n")).collect::<String>()
    };
    let (input, large) = (format!("{usual}10 50\n2 -2\n{usual}"), format!("1{}", "0".repeat(50)));
    let expected =
        format!("{}701: {large} 1\n702: 0.25 3\n{}", numbered(1..701), numbered(703..1403));
    assert_answers(&source, &input, &expected);

    let limits = "def limits(a, b):\n    assert a ** b % 10 == 0";
    let folder = Folder::with(&[
        ("p.py", &file(limits, "return a * 3 ** b")),
        ("good.in", "2\n10 2\n10 99\n"),
        ("bad.in", "2\n10 99\n11 99\n"),
    ]);
    folder.run("validate p.py good.in").success();
    folder.run("validate p.py bad.in").fails(1, &["bad.in:3:", "fails for a = 11"]);
}

#[test]
fn a_case_without_an_answer_names_its_line_and_the_code() {
    for (body, phrase) in [
        ("return a // (b + 1)", "division by zero in `a // (b + 1)` (p.py:3) for a = 9, b = -1"),
        ("pass\nreturn a << b", "shift count is negative in `a << b` (p.py:4)"),
        ("return (a - 9) ** b", "negative power in `(a - 9) ** b` (p.py:3)"),
        ("return a ** 50 // (b + 1)", "by zero in `a ** 50 // (b + 1)` (p.py:3)"),
        ("return (1, 0)[a - 1]", "index is out of range in `(1, 0)[a - 1]` (p.py:3)"),
        ("return int(a in range(1, 5, b + 1))", "step of `range` is zero"),
        ("if a == 1: c = 1\nreturn c", "`c` is used before it is assigned in `c` (p.py:4)"),
        (
            "assert a > 0 and b >= 0, f'{b}?'\nreturn a",
            "`assert b >= 0` (p.py:3) fails for b = -1: -1?",
        ),
    ] {
        assert_stops(&file("", body), "3\n1 0\n\n9 -1\n9 -1\n", "1\n", 4, phrase);
    }
}

fn mapped(text: &[u8]) -> Input<'static> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text).unwrap();
    file.rewind().unwrap();
    #[allow(unsafe_code)]
    // SAFETY: the file has no name, so nothing else can change it.
    unsafe {
        Input::map(file)
    }
}

#[test]
#[ignore = "slow"]
fn numbered_cases_of_several_lines_cross_block_borders() {
    const CASES: usize = 1500;
    let random = &mut Random::new(1);
    let framings = [
        ("'count'", format!("{CASES}\n"), ""),
        ("'eof'", String::new(), ""),
        ("'sentinel'\nSENTINEL = 'END'", String::new(), "END\n"),
    ];
    for (framing, head, tail) in framings {
        let problem = load(&format!(
            "FRAMING = {framing}\nLAYOUT = 'a\\nb c\\nd'\nPREFIX = 'Case #{{case}}: '\n\
             def solve(a, b, c, d):\n    assert abs(d) < 10**38\n    return a - b, c + d\n"
        ));
        for (line_end, blank_one_in) in [("\n", usize::MAX), ("\r\n", usize::MAX), ("\r\n", 5)] {
            let (mut text, mut expected) = (head.clone(), String::new());
            for (number, case) in (1..).zip(Values::ANY.cases(CASES, 4, random)) {
                let [a, b, c, d] = [0, 1, 2, 3].map(|field| i128::from(case[field]));
                let (d, gap) = (d << random.below(60), usize::from(random.one_in(blank_one_in)));
                text += &format!("{a}\n{b} {c}\n{d}\n{}", "\n".repeat(gap));
                expected += &format!("Case #{number}: {} {}\n", a - b, c + d);
            }
            let text = (text + tail).replace('\n', line_end).into_bytes();
            let mut damaged = text.clone();
            corrupt(&mut damaged, random);
            let solver = Solver::new(&problem);
            let whole = Outcome { output: expected, result: Ok((CASES as u64, Vec::new())) };
            for (text, due) in [(&text, whole), (&damaged, Outcome::reference(&solver, &damaged))] {
                for (threads, block_len) in [(1, 1), (2, 61), (3, 1000), (8, 9000)] {
                    let solver =
                        internals::with_block_len(solver.clone().threads(threads), block_len);
                    for input in
                        [Input::slice(text), mapped(text), Input::reader(Trickle::new(text, 700))]
                    {
                        let context = format!("{framing}, {line_end:?}, blocks of {block_len}");
                        Outcome::of(&solver, input).assert_same(&due, context);
                    }
                }
            }
        }
    }
}

#[test]
fn a_mistake_is_underlined_with_a_hint() {
    let with = |settings| file(settings, "return a");
    for (source, underlined, phrase, hint) in [
        (file("", "while a: pass"), "solve", "neither prints nor returns", "`return`"),
        (file("", "assert 1 <= a, b <= 5"), "b <= 5", "not checked", "`and`"),
        (file("", "1 <= a <= 5"), "1 <= a <= 5", "no effect", "`assert`"),
        (file("def ok(x): return x > 0", "ok(a)"), "ok(a)", "no effect", "`assert`"),
        (file("", "return input()"), "input", "whole program", "def solve"),
        (file("", "return gcd(a, b)"), "gcd", "not defined", "`from math import gcd`"),
        (file("MOD = 7", "return a % MDO"), "MDO", "not defined", "`MOD`"),
        (file("", "x = [a]\nx.apend(b)\nreturn x"), "apend", "no attribute", "`append`"),
        (with("import sys"), "sys", "not supported", "I/O"),
        (with("import numpy"), "numpy", "not supported", "--reference"),
        (with("from heapq import heapsh"), "heapsh", "not supported", "`heappush`"),
        (with("SENTINEL = '0'"), "SENTINEL", "its framing", "FRAMING"),
        (with("FRAMING = 'sentinel'"), "FRAMING", "needs a SENTINEL", "closing line"),
        (with("FRAMING = 'EOF'"), "FRAMING", "must be", "`eof`"),
        (with("LAYOUT = 'b a'"), "LAYOUT", "in order", "`a b`"),
        (with("PREFIX = '{}'"), "PREFIX", "`{case}`", "Case #"),
        (with("def limits(b, a): pass"), "limits", "same parameters", "limits(a, b)"),
        (with("PREFX = 'x'"), "PREFX", "never used", "`PREFIX`"),
        (with("def limit(a, b): pass"), "limit", "never used", "`limits`"),
        (with("SAMPLES = ['1 2', '1']"), "SAMPLES", "(input, output)", "SAMPLES = "),
    ] {
        let run = Folder::with(&[("p.py", &source)]).run("solve p.py").fails(2, &[phrase]);
        let [place, _, code, carets, _, help] = run.stderr.lines().collect::<Vec<_>>()[..] else {
            panic!("{}", run.stderr)
        };
        assert!(place.starts_with("p.py:") && help.contains(hint), "{}", run.stderr);
        assert_eq!(&code[carets.find('^').unwrap()..carets.len()], underlined);
    }
}

/// Loads `source` with the stack that Rust gives a new thread, and says what is wrong with it.
fn verdict(source: String) -> String {
    let (sender, receiver) = std::sync::mpsc::channel();
    let load = move || sender.send(Problem::from_source("p.py", &source).map(drop));
    std::thread::Builder::new().stack_size(2 << 20).spawn(load).unwrap();
    receiver.recv_timeout(HANG).unwrap().map_or_else(|error| error.to_string(), |()| "loads".into())
}

#[test]
#[ignore = "slow"]
fn extreme_files_load_or_are_refused_quickly_on_a_small_stack() {
    let lines = |count, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    // Helpers `f0` to `f{count}`, in whose `body` a `g` is the one before.
    let helpers = |count, body: &str| {
        let helper =
            |i| format!("def f{i}(x): return {}\n", body.replace('g', &format!("f{}", i - 1)));
        file(
            &format!("def f0(x): return x + 1\n{}", lines(count, &helper)),
            &format!("return f{count}(a)"),
        )
    };
    let nested = |open: &str, close: &str, depth| {
        file("", &format!("return {}a{}", open.repeat(depth), close.repeat(depth)))
    };
    let doubled = |name, first, times| {
        format!("{name} = {first}\n") + &format!("{name} += {name}\n").repeat(times)
    };
    let with = |settings: String| file(&settings, "return a");
    let then_return = |body: String| file("", &(body + "return a"));
    let unequal = lines(3000, &|i| format!(" and a != {i}"));
    for (source, phrase) in [
        (with("x = 10**10**10".into()), "2048 MiB"),
        (helpers(30, "g(x) + g(x)"), "loads"),
        (helpers(30, "g(g(x))"), "loads"),
        (helpers(5000, "g(x)"), "1000 levels"),
        (helpers(5000, "f'{max(0, 1 < (g(x),)[0])}'"), "1000 levels"),
        (file("", &format!("s = 'x' if a else 'y'\nreturn s == s{}", " + s".repeat(60))), "loads"),
        (helpers(80, "g(x)"), "loads"),
        (nested("(", ")", 10_000), "100 levels"),
        (nested("abs(", ")", 10_000), "100 levels"),
        (nested("[", "][0]", 10_000), "100 levels"),
        (nested("not ", "", 10_000), "100 levels"),
        (nested("b ** -", "", 10_000), "100 levels"),
        (nested("", ".bit_count()", 10_000), "100 levels"),
        (nested("abs(", ")", 90), "loads"),
        (nested("b + ", "", 10_000), "loads"),
        (file("", &lines(500, &|i| format!("{:i$}if a:\n", ""))), "100 levels"),
        (with("#".repeat(1 << 20)), "1 MiB"),
        (with("n".repeat(1000) + " = 1"), "256 bytes"),
        (with("# \0".into()), "NUL"),
        (with(doubled("s", "'x'", 23) + "s *= 1 << 20"), "2048 MiB"),
        (with(doubled("t", "1, 2, 3", 14) + "u = " + &"t, ".repeat(200_000)), "too large"),
        (
            with(doubled("s", "' '", 20) + &doubled("SAMPLES", "(s, s),", 9)),
            "1000 samples and 1 MiB",
        ),
        (with(doubled("SAMPLES", "('0', ''),", 14)), "1000 samples and 1 MiB"),
        (with("SAMPLES = [('0' * 10**6, '')] * 10**6".into()), "SAMPLES"),
        (with(lines(15_000, &|i| format!("x = pow({i}, 2**127 - 2, 2**127 - 1)\n"))), "too large"),
        (
            then_return(
                lines(200, &|i| format!("v{i} = a\n"))
                    + &lines(12_000, &|i| format!("assert a >= {i}\n")),
            ),
            "loads",
        ),
        (then_return(format!("c = a > 0{unequal}\n") + &"assert c\n".repeat(10_000)), "loads"),
    ] {
        let verdict = verdict(source);
        assert!(verdict.contains(phrase), "no `{phrase}` in: {verdict}");
    }
}

#[test]
fn type_hints_are_ignored_but_hide_no_statement() {
    for (body, phrase) in [
        ("x: typing.Tuple[int, ...] | None = a, b\nreturn x", "loads"),
        ("def f(x: 'int', y: (int, str)) -> Literal[-1, 'NO']: return x\nreturn f(a, b)", "loads"),
        ("if a: return 1\nels: return 2\nreturn 3", "found `return`, expected a type"),
        ("ass:ert a < b\nreturn a", "found `a`, expected the end of the line"),
        (&format!("x: {}{} = 1", "t[".repeat(10_000), "]".repeat(10_000)), "100 levels"),
    ] {
        let verdict = verdict(file("", body));
        assert!(verdict.contains(phrase), "no `{phrase}` in: {verdict}");
    }
}

#[test]
fn samples_are_checked_on_loading() {
    for (samples, phrase) in [
        (r"('1 2', '3'), ('2\n1 1\n2 2\n', '2 \n4\n\n')", "loads"),
        (
            r"('1 2', '3'), ('1 2', '4')",
            "sample 2 fails: on line 1 of its output `solve` gives `3`",
        ),
        (r"('1 2', '3\n3')", "sample 1 fails: on line 2"),
        (r"('1 2\n1 2', '3')", "sample 1 fails: on line 2"),
        (r"('1 x', '3')", "the input of sample 1 is refused"),
    ] {
        let verdict = verdict(file(&format!("SAMPLES = [{samples}]"), "return a + b"));
        assert!(verdict.contains(phrase), "no `{phrase}` in: {verdict}");
    }
}

#[test]
fn show_prints_a_file_that_solves_like_the_built_in() {
    let folder = Folder::with(&[]);
    for name in Problem::BUILTINS {
        let shown = folder.run(&format!("show {name}")).success();
        assert_eq!(shown, fs::read_to_string(format!("{PROBLEMS}/{name}.py")).unwrap());
        folder.write("mine.py", &shown);
        assert_eq!(folder.run("show mine.py").success(), shown);
        let sample =
            |end| fs::read_to_string(format!("{PROBLEMS}/../samples/{name}.{end}")).unwrap();
        assert_eq!(
            pipe(&mut folder.casemill("solve mine.py"), sample("in")).success(),
            sample("ans")
        );
    }
}

#[test]
#[ignore = "slow"]
fn each_built_in_kernel_agrees_with_its_file() {
    let random = &mut Random::new(2);
    let format = Format { counted: false, ..Format::CLEAN };
    let edges = [i64::MIN, i64::MIN + 1, -1 << 31, -1, 0, 1, (1 << 31) - 1, 1 << 31, i64::MAX];
    for &name in Problem::BUILTINS {
        let source = fs::read_to_string(format!("{PROBLEMS}/{name}.py")).unwrap();
        let problems =
            [Problem::builtin(name), Problem::from_source(&format!("{name}.py"), &source)]
                .map(Result::unwrap);
        for round in 0..200 {
            let mut cases = Values::random(random).cases_of(name, 300, random);
            // Krug has no answer for most of these.
            for _ in 0..round % 4 * 10 {
                let case = &mut cases[random.below(300)];
                case.iter_mut().for_each(|value| *value = random.pick(&edges));
            }
            let text = format.write(&cases, random);
            for backend in backends() {
                let [kernel, compiled] = problems.each_ref().map(|problem| {
                    let solver = Solver::new(problem).backend(backend).framing(Framing::Eof);
                    Outcome::of(&solver, Input::slice(&text))
                });
                compiled.assert_same(&kernel, format!("{name}, {backend}, round {round}"));
                assert!(kernel.result.is_ok() || (name == "krug" && round % 4 > 0));
            }
        }
    }
}

#[test]
fn every_shipped_file_loads_with_samples_and_a_title() {
    let paths: Vec<_> =
        fs::read_dir(PROBLEMS).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() > Problem::BUILTINS.len());
    for path in paths.iter().filter(|path| path.is_file()) {
        let problem = Problem::from_path(path).unwrap_or_else(|error| panic!("{error}"));
        assert_ne!(problem.title(), problem.name());
        assert!(fs::read_to_string(path).unwrap().contains("\nSAMPLES = "), "{}", problem.name());
    }
}

#[test]
fn what_python_would_read_otherwise_is_refused() {
    let body = "def solve(a):\n    return len('é') + sum((a, a), 5) + sum([a], start=1)\n";
    for comment in [
        " # coding: latin-1",
        "# coding: latin-1 (was utf-8)",
        "\n#coding=cp1251",
        "# coding: utf-7",
    ] {
        assert!(verdict(format!("{comment}\n{body}")).contains("as UTF-8"), "{comment}");
    }
    for comment in ["# -*- coding: UTF_8 -*-", "K = 1\n# coding: latin-1", "# decoding"] {
        assert_answers(&format!("{comment}\n{body}"), "1\n10\n", "37\n");
    }
    let ascii = body.replace('é', "e");
    for name in ["latin-1", "iso8859_15", "us-ascii", "cp936", "Shift_JIS", "utf-8-unix"] {
        assert_answers(&format!("# coding: {name}\n{ascii}"), "1\n10\n", "37\n");
    }
    for name in ["utf-7", "unicode_escape", "utf-16", "hz", "shift_jis_2004"] {
        assert!(verdict(format!("# coding: {name}\n{ascii}")).contains("as UTF-8"), "{name}");
    }
    assert!(Problem::from_source("p.py", "def solve(a):\n    return sum(start=(a, a))\n").is_err());
    let either = "if a:\n        def f(): return 1\n    else:\n        def f(): return 2";
    assert_answers(
        &format!("def solve(a):\n    {either}\n    return int(f == f)\n"),
        "1\n0\n",
        "1\n",
    );
    assert_answers("def solve(a):\n    return min(7, *range(a, 9))\n", "2\n3\n8\n", "3\n7\n");
    let shadowed = |import| format!("K = 1\n{import}\ndef solve(a):\n    return K\n");
    assert_answers(&shadowed("from typing import TYPE_CHECKING as K"), "1\n0\n", "False\n");
    assert!(verdict(shadowed("import typing as K")).contains("module"));
}

#[test]
fn a_pasted_solution_is_called_one() {
    for program in [
        "a, b = map(int, input().split())\nprint(a + b)\n",
        "import sys\nfor line in sys.stdin:\n    print(line)\n",
        "def solve():\n    pass\n\
         if __name__ == '__main__':\n    for _ in range(int(input())):\n        solve()\n",
    ] {
        assert!(verdict(program.into()).contains("whole program"), "{program}");
    }
    let slip =
        "def solve(a):\n    return b\nif __name__ == '__main__':\n    print(solve(int(input())))\n";
    assert!(verdict(slip.into()).contains("`b` is not defined"));
}

#[test]
fn a_word_may_start_as_an_archive_does() {
    let source = "FRAMING, LAYOUT = 'eof', 's:str'\ndef solve(s): return len(s)\n";
    assert_answers(source, "BZhello\n", "7\n");
}

#[test]
fn a_sentinel_of_several_words_is_not_cut_in_free_form() {
    let problem =
        load("FRAMING, SENTINEL = 'sentinel', 'THE END'\ndef solve(a, b): return a + b\n");
    let (input, mut output) = (std::io::Read::chain(&b"1 2\nTHE "[..], &b"END\n"[..]), Vec::new());
    Solver::new(&problem).free_form(true).solve(Input::reader(input), &mut output).unwrap();
    assert_eq!(output, b"3\n");
}

#[test]
fn a_sample_has_to_match_an_unfinished_last_line_too() {
    let verdict = verdict(file("SAMPLES = [('1 2', '3')]", "print(a + b); print('x', end='')"));
    assert!(verdict.contains("sample 1 fails: on line 2"), "{verdict}");
}
