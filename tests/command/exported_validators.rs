//! The validators that `export` writes give the verdicts of `validate` and `check`.

use std::fs;

use crate::common::{Folder, run};
use crate::inputs::Random;

/// Between them, every kind of field, framing and rule.
const PROBLEMS: [&str; 8] = [
    r#"
def halves(n, k):
    assert k <= n
    return n / 2
def solve(n, k):
    assert 1 <= n <= 99 and 1 <= k <= 99
    print(n)
    return halves(n, k)
"#,
    r#"
from casemill import is_tree
LAYOUT = "n\n(u v) * (n - 1)\nk a[k]"
MIN_CASES, MAX_CASES = 2, 4
MAX_TOTAL = {"n + k": 24}
PREFIX = "Case #{case}: "
def limits(n, u, v, k, a):
    a.sort()
    assert is_tree(n, u, v) and all(abs(x) <= 10**18 for x in a)
def solve(n, u, v, k, a):
    assert 1 <= n <= 6 and 0 <= k <= 3
    return [n.bit_count(), *a]
def check(n, u, v, k, a, out):
    count = out.int()
    assert sorted(out.ints(k)) == sorted(a)
    return count
"#,
    r#"
FRAMING, SENTINEL = "sentinel", "0 0"
def solve(a, b):
    assert abs(a) <= 10**30 and 0 <= b <= 9
    return a // (b - 3), f"{'ab':05}"
"#,
    r#"
FRAMING, LAYOUT = "eof", "a[]\nw:str s:line"
IGNORE_CASE = True
def limits(a, w, s):
    assert len(a) <= 3 and all(0 <= x <= 99 for x in a) and len(w) <= 4 and len(s) <= 9
def solve(a, w, s):
    return "Yes" if a else "No", w
def check(a, w, s, out):
    return [out.word(), out.word() == w]
"#,
    r#"
FRAMING, LAYOUT = "single", "n x:float\n(k\ny[k]:float2) * n"
TOLERANCE, PREFIX = 1e-3, "x="
def limits(n, x, k, y):
    assert 0 <= n <= 3 and abs(x) <= 1e9 and all(0 <= c <= 2 for c in k)
    assert all(abs(v) <= 50 for row in y for v in row)
def solve(n, x, k, y):
    return x / 3, n
def check(n, x, k, y, out):
    return {"x": out.float()}, (out.word() if out.peek() else "")
"#,
    r#"
LAYOUT = "s:line"
MAX_CASES = 3
def limits(s):
    assert len(s) <= 5 and set(s) <= set("a0 \t")
def solve(s):
    return len(s)
"#,
    r#"
FRAMING, SENTINEL, LAYOUT = "sentinel", "THE END", "w[2]:str\nn[len(w)]"
def limits(w, n):
    assert all(len(word) <= 3 for word in w) and all(abs(x) < 2**63 - 1 for x in n)
def solve(w, n):
    return max(n)
"#,
    r#"
BEST, PREFIX = "max", "No. {case}: "
def solve(n):
    assert 1 <= n <= 3
    return f"{10 * n}\n" + "a b " * n
def check(n, out):
    cost = out.int()
    assert out.line() == "" and out.line().split() == ["a", "b"] * n
    return cost
"#,
];

const DAMAGE: [&[u8]; 30] = [
    b" ",
    b"  ",
    b"\n",
    b"\n\n",
    b"\r",
    b"\t",
    b"\x0b",
    b"\0",
    b"\x1a",
    b"\x1c",
    b"\xff",
    b"0",
    b"1",
    b"-",
    b"+",
    b".",
    b"e",
    b"e1",
    b"_",
    b",",
    b"A",
    b"nan",
    b"0 0\n",
    b"THE END\n",
    b"9223372036854775808",
    "\u{feff}".as_bytes(),
    "\u{a0}".as_bytes(),
    "\u{2212}".as_bytes(),
    "\u{663}".as_bytes(),
    "\u{2028}".as_bytes(),
];

fn damaged(text: &str, random: &mut Random) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.below(3) {
        let start = random.below(bytes.len() + 1);
        let end = bytes.len().min(start + [0, 0, 1, 1, 2, 99][random.below(6)]);
        let replacement = match random.below(5) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(2),
            2 => bytes[start..end].to_ascii_uppercase(),
            _ => DAMAGE[random.below(DAMAGE.len())].to_vec(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Runs each line's program on its stdin with its arguments, in one process, and prints its code.
const DRIVER: &str = r#"
import io, runpy, sys
for line in open(sys.argv[1]).read().splitlines():
    stdin, *sys.argv = line.split("\t")
    sys.stdin, sys.stderr = open(stdin), io.StringIO()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        print(end.code)
    except AssertionError:
        print(2)
    finally:
        sys.stderr = sys.__stderr__
"#;

#[test]
#[ignore = "slow"]
fn they_agree_on_damaged_files() {
    for (seed, problem) in (0..).zip(PROBLEMS) {
        let (folder, mut random) = (Folder::with(&[("p.py", problem)]), Random::new(seed));
        let generate = |seed| {
            folder.run(&format!(
                "gen p.py --seed {seed} -n {}",
                if problem.contains("single") { 1 } else { 3 }
            ))
        };
        for seed in 0..5 {
            folder.write(&format!("tests/{seed}.in"), generate(seed).success());
        }
        folder.run("export p.py p --tests tests --time-limit 60").success();
        let (path, mut calls) = (|name: &str| folder.path(name).display().to_string(), Vec::new());
        for trial in 0..100 {
            let [input, answer] =
                ["in", "ans"].map(|kind| format!("p/data/secret/{}.{kind}", trial % 5));
            let [bad_input, output] = [("in", &input), ("out", &answer)].map(|(kind, original)| {
                folder.write(
                    &format!("{trial}.{kind}"),
                    damaged(&folder.read(original), &mut random),
                );
                format!("{trial}.{kind}")
            });
            let ours = folder.run(&format!("validate p.py {bad_input}"));
            calls.push((vec![bad_input, "p/input_validators/validate.py".into()], ours));
            if problem.contains("def check") {
                let flags = if problem.contains("IGNORE_CASE") { "" } else { "case_sensitive" };
                let mut check = folder
                    .casemill(&format!("check p.py --protocol kattis {input} {answer} . {flags}"));
                let ours = run(check.stdin(fs::File::open(folder.path(&output)).unwrap()));
                calls.push((
                    vec![output, "p/output_validator/check.py".into(), input, answer, ".".into()],
                    ours,
                ));
            }
        }
        let line = |names: &[String]| {
            names.iter().map(|name| path(name)).collect::<Vec<_>>().join("\t") + "\n"
        };
        let Some(codes) = crate::python::run(
            DRIVER,
            &String::from_iter(calls.iter().map(|(names, _)| line(names))),
        ) else {
            return;
        };
        assert_eq!(codes.lines().count(), calls.len());
        for ((names, ours), code) in calls.iter().zip(codes.lines()) {
            let expected = match ours.code {
                Some(0 | 42) => "42",
                Some(2) if ours.stderr.contains("beats") => "2",
                _ => "43",
            };
            let text = fs::read(folder.path(&names[0])).unwrap();
            assert_eq!(
                code,
                expected,
                "{problem}{}: {}\n{}",
                names[1],
                text.escape_ascii(),
                ours.stderr
            );
        }
        assert!(["42", "43"].iter().all(|code| codes.matches(code).count() > calls.len() / 5));
    }
}
