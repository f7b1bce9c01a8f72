//! The limit on memory counts what is live.

use casemill::{Input, Solver, internals};

/// Each of these takes far more than that in all.
const LIMIT: usize = 4 << 20;

#[test]
#[ignore = "slow"]
fn what_a_case_has_dropped_is_reclaimed() {
    for (body, answer) in [
        ("row = [0]\nfor i in range(n): row = [row[0] + 1] * 500\nreturn row[-1]", "20000"),
        ("s = ''\nfor i in range(n): s = s[:-1] + 'ab'\nreturn len(s)", "20001"),
        ("x = 1\nfor i in range(n): x += x\nreturn x.bit_length()", "20001"),
        ("for i in range(n): b = [i] * 200; c = [b]; b.append(c)\nreturn len(b)", "201"),
        ("for i in range(n // 20): d = {k: str(k) for k in range(500)}\nreturn len(d)", "500"),
        (
            "q = deque()\nfor i in range(n): q.append([i] * 99); i > 9 and q.popleft()\nreturn len(q)",
            "10",
        ),
        ("d = {}\nfor i in range(50 * n): d[i] = i; d.pop(i - 9, 0)\nreturn len(d)", "9"),
        ("kept = [('x' * 5000 + str(i))[-2:] for i in range(n)]\nreturn kept[-1]", "99"),
        ("def f(k): return k and len([0] * 9999) + f(k - 1)\nreturn f(n)", "199980000"),
    ] {
        let body = body.replace('\n', "\n    ");
        let source = format!("from collections import deque\ndef solve(n):\n    {body}\n");
        let problem = internals::load_with_budget("p.py", &source, u64::MAX, LIMIT).unwrap();
        let mut output = Vec::new();
        let outcome = Solver::new(&problem).solve(Input::slice(b"1\n20000\n"), &mut output);
        assert_eq!(outcome.err().map(|error| error.to_string()), None, "{body}");
        assert_eq!(String::from_utf8(output).unwrap().trim_end(), answer, "{body}");
    }
}
