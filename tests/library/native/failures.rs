//! What stops a case, and what is said of it.

use std::io;

use casemill::{ErrorKind, Input, Problem, Solver, internals};

fn load(top_level: &str, body: &str) -> Result<Problem, casemill::Error> {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    let source = format!("LAYOUT = 'n\\na[n]'\n{top_level}\ndef solve(n, a):\n{body}");
    internals::load_with_budget("p.py", &source, 3_000_000, 16 << 20)
}

#[test]
#[ignore = "slow"]
fn an_exception_names_both_lines_after_the_earlier_answers() {
    let recursive = "def f(k): return k and 1 + f(k - 1)";
    let deque = "from collections import deque";
    for (top_level, body, phrase) in [
        (
            "",
            "print('lost', end='') if n > 1 else 0\nreturn a[n * n - 1]",
            "list index out of range in `a[n * n - 1]` (p.py:5) for n = 2",
        ),
        ("", "return {1: 1}[a[0]]", "the key 0 is missing in `{1: 1}[a[0]]` (p.py:4)"),
        ("", "return max(x for x in a if x == 1)", "empty sequence"),
        ("", "for x in a: n //= x\nreturn n", "by zero in `n //= x` (p.py:4)"),
        ("", "for _ in range(a[-1]): n *= n\nreturn n", "more than 3000000 steps in `n *= n`"),
        ("", "return 10 ** 10 ** (10 * n - 10) // 10", "more than 16 MiB of memory"),
        ("", "return 1 << 2 ** (99 * n - 99) >> 1", "more than 16 MiB of memory"),
        ("", "d = dict.fromkeys(a[1:])\nfor k in d: d[k + 1] = d.pop(k)\nreturn 1", "keys changed"),
        (deque, "q = deque(a)\nfor _ in reversed(q): q.rotate()\nreturn 1", "deque mutated"),
        (
            "",
            "b, c = [], []\nfor _ in range(a[-1]): b, c = [b, b], [c, c]\nreturn len(sorted([b, c])) - 1",
            "--max-steps",
        ),
        (
            "",
            "for x in a:\n    assert x > 0\nreturn 1",
            "`assert x > 0` (p.py:5) fails for a[0] = 0",
        ),
        ("", "if n == 1: return a[0]", "neither prints nor returns"),
        (
            "",
            "while n > 1: pass\nreturn a[0]",
            "more than 3000000 steps in `n > 1` (p.py:4) for n = 2; --max-steps",
        ),
        ("", "return len([0] * n**40) * a[0]", "more than 16 MiB of memory"),
        ("", "while n > 1: print(a * 1000)\nreturn a[0]", "more than 16 MiB of memory"),
        (
            "",
            "b, c = ([[[0] * 999] * 999] * 999 ** (n - 1) for _ in 'bc')\nreturn int(b == c)",
            "--max-steps",
        ),
        (
            "",
            "b = c = []\nif n > 1: b, c = [[b]], [[b]]; b[0] += [b]; c[0] += [c]\nreturn int(b <= c)",
            "nested too deeply",
        ),
        ("", "b = [[0] * 20000] * 20000\nassert len(b) > n * 10000\nreturn 1", "len(b) = 20000"),
        (recursive, "return f(n**25 * len(a))", "--max-"),
    ] {
        let (problem, mut output) = (load(top_level, body).unwrap(), Vec::new());
        let input = Input::slice(b"3\n1\n1\n2\n0 99\n1\n1\n");
        let error = Solver::new(&problem).solve(input, &mut output).expect_err(body);
        assert!(error.to_string().contains(phrase), "no `{phrase}` in: {error}");
        assert!(matches!((error.kind(), error.line()), (ErrorKind::Data, Some(4 | 5))), "{error}");
        assert_eq!(output, b"1\n", "{body}");
    }
}

#[test]
fn what_could_differ_from_python_is_refused() {
    for (body, phrase) in [
        ("return bool(re.fullmatch('(a)?(?(1)a)', 'a'))", "pattern is not supported"),
        ("return re.fullmatch('a', 'a') == re.fullmatch('b', 'b')", "not supported"),
        ("list.append(tuple(a), 1)\nreturn n", "doesn't apply to a 'tuple'"),
        ("return '{b}'.format(b=1, b=n)", "given twice"),
        ("a.append(1, 2)\nreturn n", "at most 1 argument, not 2"),
    ] {
        let solve = |problem| Solver::new(&problem).solve(Input::slice(b"1\n0\n"), io::sink());
        let error = load("import re", body).and_then(solve).expect_err(body).to_string();
        assert!(error.contains(phrase), "no `{phrase}` in: {error}");
    }
}

#[test]
fn the_top_level_and_the_samples_have_the_same_limits() {
    for (top_level, body) in [
        ("while True: pass", "return n"),
        ("T = [0] * 10**9", "return n"),
        ("SAMPLES = [('1\\n0\\n', '0')]", "while True: n += 1\nreturn n"),
    ] {
        let error = load(top_level, body).expect_err(top_level);
        assert!(
            error.kind() == ErrorKind::Usage && error.to_string().contains("raises the limit"),
            "{error}"
        );
    }
}

#[test]
fn recursion_goes_a_million_calls_deep_and_no_deeper() {
    let source = "def depth(n): return n and 1 + depth(n - 1)\ndef solve(n): return depth(n)\n";
    let (problem, mut output) = (Problem::from_source("p.py", source).unwrap(), Vec::new());
    let outcome = Solver::new(&problem).solve(Input::slice(b"2\n999000\n1000001\n"), &mut output);
    assert!(outcome.unwrap_err().to_string().contains("more than 1000000 nested calls"));
    assert_eq!(output, b"999000\n");
}

#[test]
fn a_bad_case_ends_a_later_one_that_would_never_end() {
    let source = "def solve(n):\n    while n > 1: pass\n    return 1 // n\n";
    let problem = internals::load_with_budget("p.py", source, u64::MAX, 1 << 20).unwrap();
    let outcome =
        Solver::new(&problem).threads(3).solve(Input::slice(b"4\n1\n0\n2\n2\n"), io::sink());
    assert_eq!(outcome.unwrap_err().line(), Some(3));
}

#[test]
fn a_few_cases_get_every_thread_and_long_answers_keep_their_order() {
    let source = "PREFIX = '{case}:'\ndef solve(n):\n    return 'x' * n\n";
    let problem = Problem::from_source("p.py", source).unwrap();
    let lengths = [1, 900_000, 2, 3_000_000, 700_000, 800_000, 900_000, 5];
    let cases: String = lengths.iter().map(|len| format!("{len}\n")).collect();
    let expected: String =
        (1..).zip(lengths).map(|(case, len)| format!("{case}:{}\n", "x".repeat(len))).collect();
    for threads in [1, 3] {
        let (input, mut output) = (format!("8\n{cases}"), Vec::new());
        let summary = Solver::new(&problem)
            .threads(threads)
            .solve(Input::slice(input.as_bytes()), &mut output);
        assert_eq!(summary.unwrap().threads(), threads);
        assert!(output == expected.as_bytes());
    }
}

/// Stacks of some GiB then lie between the pieces of their code.
#[test]
fn many_recursive_functions_reach_each_other() {
    let function = |k| format!("def f{k}(n): return f{k}(n - 1) + f{}(0) if n else {k}\n", k - 1);
    let source = format!(
        "def f0(n): return 0\n{}def solve(n): return f40(n)\n",
        (1..=40).map(function).collect::<String>()
    );
    let (problem, mut output) = (Problem::from_source("p.py", &source).unwrap(), Vec::new());
    Solver::new(&problem).threads(3).solve(Input::slice(b"2\n1\n2\n"), &mut output).unwrap();
    assert_eq!(output, b"79\n118\n");
}
