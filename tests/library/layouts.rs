//! Lists, rows, text and floats: every route reads the same values and finds the same first error.

use std::collections::HashMap;

use crate::example_layouts::{LAYOUTS, echo, item, parts};
use crate::harness::{Outcome, Trickle, backends};
use crate::inputs::{Random, corrupt};
use casemill::{ErrorKind, Input, Problem, Solver, internals};

const ROUNDS: u64 = 12;

/// Draws the cases of one input.
struct CaseWriter<'a> {
    random: &'a mut Random,
    max_count: usize,
    bits: usize,
    is_in_list: bool,
    /// The lengths that the current case has set.
    counts: HashMap<String, usize>,
    /// The tokens of each line.
    lines: Vec<Vec<String>>,
}

impl CaseWriter<'_> {
    fn count(&self, term: &str) -> usize {
        match term {
            "(n-1)" => self.counts["n"] - 1,
            "2*n" => 2 * self.counts["n"],
            _ => term.parse().unwrap_or_else(|_| self.counts[term]),
        }
    }

    /// Adds a token, and returns it as Python shows it in a list.
    fn value(&mut self, name: &str, kind: &str, least_count: usize) -> String {
        let token = match kind {
            "int" if ["n", "m", "k"].contains(&name) => {
                let count = least_count + self.random.below(self.max_count);
                self.counts.insert(name.into(), count);
                count.to_string()
            }
            "int" => (self.random.bits() as i64 >> (63 - self.random.below(self.bits))).to_string(),
            "float" => format!("{:?}", (self.random.below(4000) as f64 - 1000.0) / 8.0),
            "str" => self
                .random
                .pick(&["a", "007", "-", "(#.)", "caf\u{e9}", "1,2"])
                .repeat(1 + self.random.below(9)),
            _ => self.random.pick(&["", "x", "two  words", "5 6", "\u{4e00} #"]).into(),
        };
        // A list shows only ASCII.
        let token =
            if self.is_in_list { token.replace(|c: char| !c.is_ascii(), "?") } else { token };
        self.counts.insert(format!("len({name})"), token.chars().count());
        self.lines.last_mut().unwrap().extend((!token.is_empty()).then(|| token.clone()));
        if matches!(kind, "str" | "line") { format!("'{token}'") } else { token }
    }

    fn field(&mut self, text: &str, least_count: usize) -> String {
        let (name, length, kind) = item(text);
        let len = match length {
            None => return self.value(name, kind, least_count),
            Some("") => self.random.below(self.max_count),
            Some(term) => self.count(term),
        };
        format!("[{}]", (0..len).map(|_| self.value(name, kind, 0)).collect::<Vec<_>>().join(", "))
    }

    /// Adds a case, and returns what its echo prints.
    fn case(&mut self, layout: &str) -> String {
        let mut shown = Vec::new();
        for (lines, count) in parts(layout) {
            let mut columns = vec![Vec::new(); lines.split([' ', ';']).count()];
            for _ in 0..count.map_or(1, |count| self.count(count)) {
                let mut columns = columns.iter_mut();
                for line in lines.split(';') {
                    self.lines.push(Vec::new());
                    for (text, column) in line.split(' ').zip(&mut columns) {
                        self.is_in_list = count.is_some() || text.contains('[');
                        column.push(self.field(text, usize::from(layout.contains("n-1"))));
                    }
                }
            }
            shown.extend(columns.iter().map(|column| match count {
                Some(_) => format!("[{}]", column.join(", ")),
                None => column[0].trim_matches('\'').to_owned(),
            }));
        }
        shown.join(" ") + "\n"
    }
}

/// The lines of a counted input, and its answers.
fn draw(layout: &str, random: &mut Random) -> (Vec<Vec<String>>, Outcome) {
    let (max_count, cases) = random.pick(&[(3, 400), (20, 100), (70, 8), (3, 1)]);
    let max_count = if max_count == 70 && !layout.contains("]) *") { 700 } else { max_count };
    let (bits, lines) = (random.pick(&[4, 31, 64]), vec![vec![cases.to_string()]]);
    let mut writer =
        CaseWriter { random, max_count, bits, is_in_list: false, counts: HashMap::new(), lines };
    let output = (0..cases).map(|_| writer.case(layout)).collect();
    (writer.lines, Outcome { output, result: Ok((cases, Vec::new())) })
}

fn canonical(lines: &[Vec<String>]) -> String {
    lines.iter().map(|line| line.join(" ") + "\n").collect()
}

/// With odd gaps and line ends, and if blank lines mean nothing, with more and fewer of those.
fn ragged(lines: &[Vec<String>], blanks_matter: bool, random: &mut Random) -> String {
    let (mut text, one_in) = (String::new(), random.pick(&[2, 50]));
    let usual_end = random.pick(&["\n", "\r\n", "\r\r\n", " \n"]);
    let mut odd = |usual, others: &[&'static str]| {
        if random.one_in(one_in) { random.pick(others) } else { usual }
    };
    for line in lines {
        text += odd("", &[" ", "\t"]);
        for (index, token) in line.iter().enumerate() {
            // In a list of any length, a lone no-break space could group thousands.
            let no_break = if blanks_matter { " \u{a0}" } else { "\u{a0}" };
            text += if index > 0 { odd(" ", &["  ", "\t", no_break]) } else { "" };
            text += token;
        }
        text += match (blanks_matter, line.is_empty()) {
            (true, _) => odd(usual_end, &["\t\n", " \r\n"]),
            (false, true) => odd(usual_end, &[""]),
            (false, false) => odd(usual_end, &["\n\n", " \r\n \n", "\r"]),
        };
    }
    text
}

#[track_caller]
fn assert_every_route(
    solver: &Solver,
    text: &[u8],
    expected: &Outcome,
    random: &mut Random,
    context: &str,
) {
    for backend in backends() {
        let (threads, block_len) = (random.pick(&[1, 1, 3]), random.pick(&[1, 100, 5000, 1 << 18]));
        let solver =
            internals::with_block_len(solver.clone().backend(backend).threads(threads), block_len);
        let context = format!("{context}, {backend}, {threads} threads, blocks of {block_len}");
        Outcome::of(&solver, Input::slice(text)).assert_same(expected, &context);
        let stream = Trickle::new(text, random.pick(&[3, 200, 9000]));
        Outcome::of(&solver, Input::reader(stream)).assert_same(expected, context + ", streamed");
    }
}

#[test]
#[ignore = "slow"]
fn every_route_agrees_on_good_and_damaged_inputs() {
    let mut refused = 0;
    for (index, layout) in (0..).zip(LAYOUTS) {
        let problem = Problem::from_source("echo.py", &echo(layout, "")).unwrap();
        let is_open_ended = layout.contains("[]") || layout.contains(":line");
        for seed in (0..ROUNDS).map(|round| 1000 * index + round) {
            let random = &mut Random::new(seed);
            let ((lines, expected), solver) = (draw(layout, random), Solver::new(&problem));
            let (solver, text) = match seed % 4 {
                0 => (internals::with_strict_syntax(solver), canonical(&lines)),
                1 if !is_open_ended => (
                    solver.free_form(true),
                    ragged(&[lines.concat()], false, random).replace('\t', "\n"),
                ),
                2 => (solver, canonical(&lines)),
                _ => (solver, ragged(&lines, is_open_ended, random)),
            };
            let (mut text, context) = (text.into_bytes(), format!("{layout}, seed {seed}"));
            Outcome::reference(&solver, &text).assert_same(&expected, &context);
            assert_every_route(&solver, &text, &expected, random, &context);
            corrupt(&mut text, random);
            let expected = Outcome::reference(&solver, &text);
            refused += usize::from(expected.result.is_err());
            assert_every_route(&solver, &text, &expected, random, &(context + ", damaged"));
        }
    }
    assert!(refused > 100, "only {refused} damaged inputs were refused");
}

const EOF: &str = "FRAMING = 'eof'";

fn outcome(layout: &str, settings: &str, is_strict: bool, text: &str) -> Outcome {
    let problem = Problem::from_source("echo.py", &echo(layout, settings)).unwrap();
    let solver = Solver::new(&problem);
    let solver = if is_strict { internals::with_strict_syntax(solver) } else { solver };
    let expected = Outcome::reference(&solver, text.as_bytes());
    assert_every_route(&solver, text.as_bytes(), &expected, &mut Random::new(0), text);
    expected
}

#[test]
fn blank_lines_mean_what_the_layout_says() {
    for (layout, settings, text, expected) in [
        ("n|a[n]", "", "3\n0\n\n0\n1\n7", "0 []|0 []|1 [7]|"),
        ("n|a[n]", "", "1\n0", "0 []|"),
        ("n|a[n]", "", "2\n2\n1,2\n1\n3\n", ""),
        ("n m|(u v) * m", EOF, "1,2\n3,4\n5,6,,\n,,\n7,0\n", "1 2 [3, 5] [4, 6]|7 0 [] []|"),
        ("n|a[n]", "FRAMING = 'sentinel'\nSENTINEL = '0'", "1\n0\n0\n\n", "1 [0]|"),
        ("s:str", "FRAMING = 'sentinel'\nSENTINEL = 'END'", "a\nENDS\nEND\n", "a|ENDS|"),
        ("s:str", EOF, "Title\n\nword\n", "Title|word|"),
        ("a[]", EOF, "\n1 2\n\n3\n\n\n", "[]|[1, 2]|[]|[3]|"),
        ("a[]", "", "3\n1\n\n\n\n", "[1]|[]|[]|"),
        ("s:line", "", "2\n\n  a  b \n", "|a  b|"),
        ("n|a[n]|b[]", "", "1\n0\n\n\n", "0 [] []|"),
        ("x:float", EOF, "1e3\n-.5\n+2.\n\u{2212}1\n", "1000.0|-0.5|2.0|-1.0|"),
        ("s:str", "PREFIX = '#{case} '", "2\na\n\nb\n\u{1a}", "#1 a|#2 b|"),
    ] {
        let Outcome { output, result } = outcome(layout, settings, false, text);
        assert_eq!(
            (output.replace('\n', "|"), result.is_ok()),
            (expected.into(), !expected.is_empty()),
            "{text:?}: {result:?}"
        );
    }
}

#[test]
fn an_error_has_its_place_and_both_numbers() {
    let huge = "1000000000000000000";
    for (layout, is_strict, text, expected) in [
        ("n|a[n]", false, "1\n3\n1 2\n", "3:4: found 2 values on this line, expected 3 (`a[n]`)"),
        ("n|a[n]", false, "1\n1\n1 2 3\n", "3:3: found 3 values on this line, expected 1 (`a[n]`)"),
        (
            "n|a[n]",
            false,
            "1\n3\n",
            "3:1: the input ends inside a case: found 0 values, expected 3",
        ),
        ("n|a[n]", false, "1\n -3\n", "2:2: the length of `a` is negative: `n` is -3"),
        (
            "n|a[n]",
            false,
            &format!("1\n{huge}\n1\n"),
            &format!("3:2: found 1 value on this line, expected {huge}"),
        ),
        (
            "n|a[n]",
            false,
            "1\n1\n9223372036854775808\n",
            "3:1: `9223372036854775808` is out of range",
        ),
        (
            "n m|(u v) * m",
            false,
            "1\n1 3\n1 2\n",
            "4:1: the input ends inside a case: found 1 row of `u v`, expected 3",
        ),
        (
            "n|(u v) * n",
            false,
            "2\n2\n1 2\n1\n1 2\n",
            "4:2: found 1 value on this line, expected 2 (`u v`, row 2 of 2)",
        ),
        ("n|(u) * (n-1)", false, "1\n0\n", "2:1: the number of rows is negative: `n-1` is -1"),
        (
            "n|(u) * n",
            false,
            &format!("1\n{huge}\n"),
            &format!("3:1: the input ends inside a case: found 0 rows of `u`, expected {huge}"),
        ),
        ("n|a[n]|b[]", false, "1\n0\n5\n", "3:1: expected an empty line here"),
        ("a[]", false, "2\n1\n", "3:1: the count on line 1 is 2, but the input ends after 1 case"),
        ("s:str", false, "1\na b\n", "2:3: found 2 values on this line, expected 1 (`s`)"),
        (
            "s:str",
            false,
            "1\na\u{2003}b\n",
            "2:2: found `a\\u{2003}b`, which holds unusual white space",
        ),
        ("s:line", false, "1\na\0b\n", "2:2: found `a\\0b`, which holds a control character"),
        ("x:float", false, "1\ninf\n", "2:1: found `inf`, expected a finite number"),
        (
            "x:float",
            false,
            "1\n1,5\n",
            "2:1: found `1,5`, expected a number; write a decimal point",
        ),
        ("n|a[n]", true, "2\n0\n1\n1\n", "3:1: expected an empty line here"),
        ("n|a[n]", true, "1\n2\n1 02\n", "3:3: found `02`, with a leading zero"),
        ("n|a[n]", true, "1\n2\n1 2 \n", "3:4: found a trailing space"),
        ("a[]", true, "1\n1\n\n", "3:1: found a blank line"),
        ("s:line", true, "1\na  b \n", "2:5: found a trailing space"),
        (
            "x:float2",
            true,
            "2\n1.25\n1.250\n",
            "3:1: found `1.250`, with 3 decimals; expected at most 2",
        ),
        ("x:float2", true, "1\n1e1\n", "2:1: found `1e1`, with an exponent"),
        ("x:float", true, "2\n1e1\n.5\n", "3:1: found `.5`, with no digit before the point"),
    ] {
        let failure = outcome(layout, "", is_strict, text).result.expect_err(text);
        assert!(
            failure.kind == ErrorKind::Data && failure.message.starts_with(expected),
            "{text:?}: {failure:?}"
        );
    }
}

#[test]
fn empty_rows_that_are_left_out_cannot_fill_the_memory() {
    let problem = Problem::from_source("echo.py", &echo("n m|(a[m]) * n", "")).unwrap();
    let outcome = Outcome::of(&Solver::new(&problem), Input::slice(b"1\n1000000000000000000 0\n"));
    assert!(outcome.result.unwrap_err().message.contains("too many empty lines"));
}

#[test]
fn a_line_may_be_longer_than_any_block() {
    let source =
        "LAYOUT = 'a[]\\ns:str'\nFRAMING = 'eof'\ndef solve(a, s):\n    return sum(a), len(s)\n";
    let problem = Problem::from_source("long.py", source).unwrap();
    let text = format!("{}\n{}\n1\nx", "12 ".repeat(2_000_000), "y".repeat(5_000_000));
    for input in [Input::slice(text.as_bytes()), Input::reader(text.as_bytes())] {
        assert_eq!(Outcome::of(&Solver::new(&problem), input).output, "24000000 5000000\n1 1\n");
    }
}

#[test]
fn a_bad_line_after_a_missing_empty_one_spares_the_case_before_it() {
    let Outcome { output, result } = outcome("n|a[n]", EOF, false, "0\u{1a}#");
    assert_eq!((&*output, result.is_err()), ("0 []\n", true));
}
