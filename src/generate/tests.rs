//! Each part against plain enumeration, on problems that are small enough for that.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::generator::{flat_case, integers};
use super::*;
use crate::pipeline::Tuning;
use crate::problem::Problem;
use crate::schema::{Case, Datum};

/// On `a`, `b` and `c`, each from -6 to 6, with their plain twins.
type Condition = (&'static str, fn([i128; 3]) -> bool);

const CONDITIONS: [Condition; 8] = [
    ("a <= b <= c", |[a, b, c]| a <= b && b <= c),
    ("a + b + c == 2", |[a, b, c]| a + b + c == 2),
    ("a * b <= c - 9", |[a, b, c]| a * b <= c - 9),
    ("abs(a - b) == abs(c)", |[a, b, c]| (a - b).abs() == c.abs()),
    ("a == -1 or 1 <= a <= b", |[a, b, _]| a == -1 || (1 <= a && a <= b)),
    ("a % 4 == 1 and b in (-5, 0, 6)", |[a, b, _]| a.rem_euclid(4) == 1 && [-5, 0, 6].contains(&b)),
    ("b > 0 and a % b == 0", |[a, b, _]| b > 0 && a % b == 0),
    ("max(a, b) < min(c, 2)", |[a, b, c]| a.max(b) < c.min(2)),
];

fn problem(source: &str) -> Problem {
    Problem::from_source("p.py", source).unwrap()
}

fn generator(problem: &Problem) -> TestGenerator<'_> {
    TestGenerator::new(problem, Selection::default(), Tuning::default()).unwrap()
}

#[test]
#[ignore = "slow"]
fn the_sampler_and_the_builder_reach_every_valid_case_and_no_other() {
    for (condition, holds) in CONDITIONS {
        let triples =
            (0..13 * 13 * 13).map(|at| [at / 169, at / 13 % 13, at % 13].map(|it| it - 6));
        let valid: BTreeSet<_> = triples.filter(|&it| holds(it)).map(Vec::from).collect();
        // A total takes a formula's cases away from the sampler.
        for (setting, is_sampled) in [("", true), ("MAX_TOTAL = {'0': 0}", false)] {
            let bounds = "-6 <= a <= 6 and -6 <= b <= 6 and -6 <= c <= 6";
            let problem = problem(&format!(
                "{setting}\ndef limits(a, b, c): assert {bounds} and ({condition})"
            ));
            let generator = generator(&problem);
            assert_eq!(generator.domain.is_some(), is_sampled);
            for (profile, count) in [(Profile::Exhaustive, None), (Profile::Uniform, Some(60_000))]
            {
                let cases = generator.cases(TestRequest::new(profile, 1, count)).unwrap();
                let found: BTreeSet<_> = cases.iter().map(|case| integers(case)).collect();
                assert!(found == valid, "{condition}, {profile:?}, {setting}");
            }
        }
    }
}

#[test]
fn the_analysis_of_a_list_loses_no_case() {
    for (condition, count) in [
        ("all(1 <= x <= 3 for x in a)", 3 + 9 + 27),
        ("sorted(a) == list(range(1, n + 1))", 1 + 2 + 6),
        ("all(0 <= x <= 3 for x in a) and a == sorted(a)", 4 + 10 + 20),
        ("min(a) >= 0 and sum(a) == 3", 1 + 4 + 10),
        ("all(0 <= a[i] <= i for i in range(n))", 1 + 2 + 6),
        ("all(1 <= x <= 4 for x in a) and len(set(a)) == n", 4 + 12 + 24),
    ] {
        let limits = format!("def limits(n, a): assert 1 <= n <= 3 and {condition}");
        let problem = problem(&format!("LAYOUT = 'n\\na[n]'\n{limits}"));
        assert_eq!(generator(&problem).count_all().unwrap(), count, "{condition}");
    }
}

#[test]
fn packed_tests_keep_the_totals_and_drop_only_what_cannot_be_in_one() {
    let problem =
        problem("MIN_CASES, MAX_TOTAL = 2, {'n': 10}\ndef limits(n): assert 1 <= n <= 10");
    let cases = [4, 5, 3, 11, 9, 10, 2].map(|n| flat_case(&[n]));
    let tests = generator(&problem).pack(cases.into(), 5).unwrap();
    let tests: Vec<_> = tests.iter().map(|test| integers(&test.concat())).collect();
    assert_eq!(tests, [[4, 5], [3, 1], [9, 1], [2, 1]]);
}

#[test]
fn borders_lie_on_both_sides_of_a_comparison_in_either_engine() {
    for answer in ["n", "n / 1"] {
        let solve = format!("assert 0 <= n <= 10**9\n    return {answer} if n < 123456 else 0");
        let problem = problem(&format!("def solve(n):\n    {solve}"));
        let found = integers(&generator(&problem).borders(1, 20).unwrap().concat().concat());
        assert!(found.contains(&123_455) && found.contains(&123_456), "{answer}: {found:?}");
    }
}

#[test]
fn shrinking_ends_near_the_least_valid_input_that_fails() {
    let limits = "assert 1 <= n <= 99 and all(5 <= x <= 999 for x in a) and a == sorted(a)";
    let problem = problem(&format!("LAYOUT = 'n\\na[n]'\ndef limits(n, a): {limits}"));
    let generator = generator(&problem);
    let mut least = generator.cases(TestRequest::new(Profile::Uniform, 1, Some(20))).unwrap();
    let has_gap = |case: &Case| matches!(&case[1], Datum::Numbers(items) if items[items.len() - 1] - items[0] >= 100);
    let (start, deadline) = (least.clone(), Instant::now() + Duration::from_secs(3600));
    let mut fails = |cases: &[Case]| {
        let fails = cases.iter().any(has_gap);
        if fails {
            least = cases.into();
        }
        Ok(fails)
    };
    shrink(&generator, start, None, Depth::Values, deadline, &mut fails).unwrap();
    let [case] = &least[..] else { panic!("{least:?}") };
    assert!(
        matches!(&case[1], Datum::Numbers(items) if matches!(items[..], [5, 105..=110])),
        "{case:?}"
    );
}
