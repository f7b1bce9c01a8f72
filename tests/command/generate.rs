//! `gen` writes valid cases only, and the same ones for the same seed.

use std::collections::HashSet;

use crate::common::{Folder, hash, pipe};

const PROFILES: [&str; 4] = ["uniform", "small", "edges", "mixed"];

/// Fields, a condition that is not a plain range for each, and the hash of its `uniform` cases.
const AWKWARD: &[(&str, &str, u64)] = &[
    ("a, b, c, d", "1 <= a < b < c < d <= 10**9", 0xb707_b47a_87ee_212e),
    ("a, b, c", "min(a, b, c) >= 0 and a + b + c == 10**18", 0xeb91_7f1b_5b01_11e6),
    ("a, b, c", "min(a, b, c) >= 1 and a * b * c <= 10**18", 0xb9cf_46e6_2dec_ef85),
    ("x, y", "x * x + y**2 <= 10**18", 0x7041_b4d5_3c19_83cf),
    ("n, m", "1 <= n <= 10**5 and n - 1 <= m <= n * (n - 1) // 2", 0xf6aa_fecb_25c8_e094),
    ("n, k", "1 <= k <= n <= 10**18 and n % k == 0", 0x4b43_7595_76cf_be74),
    ("n", "1 <= n <= 10**18 and n % 2 == 0 and n % (10**9 + 7) == 0", 0x7957_272f_b0ef_bc74),
    (
        "a, b, k",
        "1 <= a <= b <= 10**18 and 10**8 <= k <= 10**9 and (b - a) % k == 0",
        0xc687_9104_f7d4_da82,
    ),
    (
        "a, b",
        "1 <= b <= 10**9 and 1 <= a <= 10**18 and 1000000007 * b == a + 5",
        0xdf6a_4d02_57c2_2693,
    ),
    ("n, k", "n >= 1 and 1 <= k <= 100 and n // k <= 100", 0xd93e_e77b_0ee4_6eee),
    ("k, n", "k >= 0 and 2**k <= n <= 10**18", 0x110b_91ce_4fb0_6627),
    ("a, b", "1 <= -2 * a <= 100 and b >= 1 and b**3 <= 10**18", 0x2b0c_fbc6_a122_91a8),
    ("a, b", "a in (1, 1000, 10**12) and b in [-5, 7]", 0x9462_bcbf_84b3_6acd),
    ("a, b, c", "1 <= a <= 10**9 and 1 <= b <= 10**9 and c in (a, b)", 0xc8b7_5a2c_5e8b_f3a8),
    ("a", "1 <= a <= 10 or 10**17 <= a <= 10**17 + 5", 0x9e9a_5fcf_bb25_ad94),
    ("a", "10**18 - 5 <= abs(a) <= 10**18", 0xbd2d_7b87_aa2b_ec5a),
    (
        "a, b, c",
        "1 <= min(a, b, c) and max(a, b, c) <= 10**9 and abs(a - b) == abs(c - 9)",
        0xbb18_8c32_af71_87e3,
    ),
    (
        "t, a",
        "1 <= t <= 2 and (1 <= a <= 10 if t == 1 else 100 <= a <= 10**9)",
        0xeb00_077d_5280_2a7b,
    ),
    ("a, b", "-10**37 <= a <= 10**37 and a <= b <= 10**37", 0xc8e9_a503_4992_c9bc),
    ("a, b", "-2**63 <= a < b <= -10**17", 0x7184_b21c_1d13_f675),
];

fn problem(settings: &str, fields: &str, condition: &str) -> Folder {
    let text = format!("{settings}\ndef solve({fields}):\n    assert {condition}\n    return 1\n");
    Folder::with(&[("p.py", &text)])
}

#[track_caller]
fn valid(folder: &Folder, problem: &str, options: &str) -> String {
    let input = folder.run(&format!("gen {problem} {options}")).success();
    pipe(&mut folder.casemill(&format!("validate {problem} --any-count")), &input).success();
    input
}

fn cases(input: &str) -> Vec<Vec<i128>> {
    let values = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect();
    input.lines().skip(1).map(values).collect()
}

/// Users store seeds, so no hash in this file may ever change.
#[test]
fn uniform_and_exhaustive_bytes_are_frozen() {
    let settings = "FRAMING = 'sentinel'\nSENTINEL = '0 0'\nLAYOUT = 'a b\\nc'";
    let folder = problem(settings, "a, b, c", "abs(a) <= 20 and 0 <= b <= c <= 20");
    let changed = [
        ("krug --profile uniform", 0x6b32_f8f6_4d84_95d8),
        ("knight --profile uniform -n 9000 --seed 18446744073709551615", 0xf999_bef9_c892_13d0),
        ("bishop --profile uniform -n 9000 --seed 0 --max 1000", 0x0b9f_a54c_3428_6f63),
        ("p.py --profile uniform -n 9000 --seed 7", 0xe279_0e97_5896_be92),
        ("krug --profile exhaustive --max 8", 0x143a_a1bd_d8a8_b65d),
        ("bishop --profile exhaustive --max 10", 0xcf9e_e72c_e002_29da),
        ("p.py --profile exhaustive", 0x3fa9_47d0_8a68_175b),
    ]
    .map(|(call, frozen)| (call, frozen, hash(&folder.run(&format!("gen {call}")).success())));
    let awkward = AWKWARD.iter().map(|&(fields, condition, frozen)| {
        let run = problem("", fields, condition).run("gen p.py --profile uniform -n 5000");
        (condition, frozen, hash(&run.success()))
    });
    let changed: Vec<_> =
        changed.into_iter().chain(awkward).filter(|(_, frozen, found)| frozen != found).collect();
    assert!(changed.is_empty(), "{changed:x?}");
}

#[test]
fn awkward_conditions_are_met_by_every_profile() {
    for (fields, condition, _) in AWKWARD {
        let folder = problem("", fields, condition);
        for profile in PROFILES {
            let input = valid(&folder, "p.py", &format!("--profile {profile} -n 300"));
            assert!(input.lines().collect::<HashSet<_>>().len() > 2, "{condition}: {profile}");
        }
    }
}

#[test]
fn no_valid_case_is_out_of_reach() {
    type Holds = fn(i128, i128) -> bool;
    let conditions: [(&str, Holds); 7] = [
        ("a * a + b * b <= 20", |a, b| a * a + b * b <= 20),
        ("-3 * a >= b > 2 * a", |a, b| -3 * a >= b && b > 2 * a),
        ("b > 0 and -2 <= a // b <= 1", |a, b| b > 0 && (-2..=1).contains(&a.div_euclid(b))),
        ("-9 <= a**3 <= 27 and b**4 <= 81", |a, b| (-2..=3).contains(&a) && b.abs() <= 3),
        ("a >= 0 and 2**a <= b", |a, b| a >= 0 && 1 << a <= b),
        ("(a - b) % 5 == 2", |a, b| (a - b).rem_euclid(5) == 2),
        ("abs(a) == 9 and abs(b - 1) == 7", |a, b| a.abs() == 9 && (b - 1).abs() == 7),
    ];
    for (condition, holds) in conditions {
        let folder = problem("", "a, b", condition);
        let square = (-9..=9).flat_map(|a| (-9..=9).map(move |b| vec![a, b]));
        let all: Vec<_> = square.filter(|case| holds(case[0], case[1])).collect();
        assert_eq!(
            cases(&valid(&folder, "p.py", "--max 9 --profile exhaustive")),
            all,
            "{condition}"
        );
        let mut drawn = cases(&valid(&folder, "p.py", "--max 9 --profile uniform -n 9000"));
        drawn.sort();
        drawn.dedup();
        assert_eq!(drawn, all, "{condition}");
    }
}

#[test]
#[ignore = "slow"]
fn bytes_depend_on_the_seed_alone() {
    let folder = problem("", "a, b", "1 <= a <= 10**9 and (b == a or b == -a)");
    for (problem, profile) in
        ["krug", "p.py"].into_iter().flat_map(|name| PROFILES.map(|each| (name, each)))
    {
        let run =
            |more| hash(&valid(&folder, problem, &format!("--profile {profile} -n 20000 {more}")));
        let usual = run("");
        for same in ["--seed 1 --threads 1", "--threads 3", "--backend portable"] {
            assert_eq!(run(same), usual, "{problem} {profile} {same}");
        }
    }
    let first = |seed| {
        cases(&valid(&folder, "bishop", &format!("--profile uniform -n 2 --seed {seed}")))[0][0]
    };
    let tenths: HashSet<_> = (1..=20).map(|seed| first(seed) / 100_000_000).collect();
    assert!(tenths.len() > 5, "neighbouring seeds start alike");
}

#[test]
fn the_framing_and_the_number_of_cases_follow_the_problem() {
    for (settings, options, expected) in [
        ("", "", format!("1000\n{}", "1 1\n".repeat(1000))),
        ("MAX_CASES = 2", "", "2\n1 1\n1 1\n".into()),
        ("MAX_CASES = 1", "-n 2", "2\n1 1\n1 1\n".into()),
        ("FRAMING = 'single'", "", "1 1\n".into()),
        ("FRAMING = 'single'", "-n 2", "2\n1 1\n1 1\n".into()),
        ("FRAMING = 'eof'\nLAYOUT = 'a\\nb'", "-n 2", "1\n1\n1\n1\n".into()),
    ] {
        assert_eq!(valid(&problem(settings, "a, b", "a == b == 1"), "p.py", options), expected);
    }
    let folder = problem("FRAMING = 'sentinel'\nSENTINEL = '0'", "a", "0 <= a <= 1");
    assert_eq!(valid(&folder, "p.py", "-n 50"), "1\n".repeat(50) + "0\n");
}

#[test]
fn profiles_reach_what_they_promise() {
    let folder = Folder::with(&[]);
    let bishop = |options| cases(&valid(&folder, "bishop", &format!("-n 20000 {options}")));
    assert!(bishop("--profile small").concat().iter().all(|&value| value <= 10));
    assert_eq!(bishop("--max 77").concat().into_iter().max(), Some(77));
    let edges = bishop("--profile edges");
    for value in [1, 2, 1000, 65_536, 999_999_999, 1_000_000_000] {
        assert!((0..4).all(|field| edges.iter().any(|case| case[field] == value)), "{value}");
    }
    let mixed = bishop("");
    assert_eq!(mixed.iter().map(|case| case[0].ilog10()).collect::<HashSet<_>>().len(), 10);
    for slope in [1, -1] {
        assert!(
            mixed.iter().any(|c| c[0] - c[2] > 1_000_000 && c[0] - c[2] == slope * (c[1] - c[3]))
        );
    }
}

#[test]
#[ignore = "slow"]
fn what_cannot_be_written_is_refused_by_name() {
    for (condition, options, phrase) in [
        ("1 <= b <= 9 and 5 <= a <= 4", "", "`assert 5 <= a <= 4`"),
        ("False", "", "`assert False`"),
        ("1 <= b <= 9 and a >= 100", "--max 9", "and --max 9"),
        ("1 <= a <= b <= 999 and a % 2 == 0 and a % 4 == 1", "", "`assert a % 2 == 0`"),
        ("1 <= a <= b", "", "`b` has no upper bound"),
        ("1 <= a <= b <= 10**9", "--profile exhaustive", "lower --max"),
        ("1 <= a <= b <= 9", "--profile exhaustive -n 44", "there are 45"),
    ] {
        let run = problem("", "a, b", condition).run(&format!("gen p.py {options}"));
        assert_eq!(run.fails(2, &[phrase]).stdout, "");
    }
}

#[test]
fn cases_that_overflow_are_not_left_out_in_silence() {
    let source =
        "def solve(a, b):\n    assert 1 <= a <= 10**9 and 0 <= b <= 1000\n    return a**b % 10\n";
    let folder = Folder::with(&[("p.py", source)]);
    let frozen = folder.run("gen p.py -n 5 --profile uniform");
    frozen.fails(0, &["warning", "outgrow lanes", "`a**b` (p.py:3)"]);
    assert_eq!(folder.run("gen krug -n 5").stderr, "");
}

#[test]
fn a_field_whose_bounds_need_128_bits_is_told_how_to_get_them() {
    for (condition, phrase) in [
        ("0 <= n <= 9 and 0 <= k < 2**64", "`k` needs 128 bits"),
        ("1 <= n <= 10**9 and 1 <= k <= n**3", "`k` needs 128 bits"),
        ("abs(n - k) <= 5", "has no"),
    ] {
        let source =
            format!("def limits(n, k):\n    assert {condition}\ndef solve(n, k):\n    return n\n");
        Folder::with(&[("p.py", &source)]).run("gen p.py").fails(2, &[phrase]);
    }
}

#[cfg(unix)]
#[test]
fn samples_without_a_count_suggest_a_framing() {
    let source =
        "SAMPLES = [('1 2', '1')]\ndef solve(a, b):\n    assert 0 <= a <= b <= 9\n    return a\n";
    let folder = Folder::with(&[("p.py", source)]);
    for (call, code) in [("gen p.py", 0), ("bench p.py -n 9", 0), ("stress p.py -- false", 1)] {
        folder.run(call).fails(code, &[r#"add `FRAMING = "single"`"#]);
    }
}

#[test]
#[ignore = "slow"]
fn rare_cases_are_built_and_differ() {
    let fields = (0..34).map(|field| format!("f{field}")).collect::<Vec<_>>().join(", ");
    let extremes = format!("1 <= min({fields}) and max({fields}) <= 10**9");
    for (fields, condition, least) in [
        ("n", "1 <= n <= 10**18 and n % 10**4 == 0 and n % 9973 == 1 and n % 9967 == 5", 25),
        ("n", "n >= 0 and 20 <= n.bit_length() <= 40", 25),
        (&fields, &extremes, 25),
        ("a, b, c", "1 <= a <= b <= c <= 1000 and a * a + b * b == c * c", 15),
    ] {
        for profile in ["uniform", "mixed"] {
            let input = valid(
                &problem("", fields, condition),
                "p.py",
                &format!("--profile {profile} -n 50"),
            );
            assert!(input.lines().collect::<HashSet<_>>().len() > least, "{condition}: {input}");
        }
    }
}

#[test]
fn max_makes_everything_as_large_as_allowed() {
    let folder =
        problem("MAX_CASES = 2", "n, k", "1 <= k < n <= 10**9 and n % 7 == 0 and k != n - 1");
    assert_eq!(
        valid(&folder, "p.py", "--profile max"),
        format!("2\n{}", "999999994 999999992\n".repeat(2))
    );
}

#[test]
fn cases_that_outgrow_lanes_are_drawn_by_all_but_the_frozen_profiles() {
    let file = "def solve(n):\n    assert 0 <= n <= 200\n    return 2**n\n";
    let folder = Folder::with(&[("p.py", file)]);
    let greatest = |text: &str| text.lines().skip(1).map(|n| n.parse::<u32>().unwrap()).max();
    assert_eq!(greatest(&folder.run("gen p.py -n 500").success()), Some(200));
}
