//! `gen` meets conditions on lists, text and graphs by construction, at any size.

use std::collections::HashSet;

use crate::common::{Folder, hash, pipe};

const PROFILES: [&str; 5] = ["uniform", "small", "edges", "mixed", "max"];
const IMPORTS: &str =
    "import re, random, string\nfrom casemill import is_tree, is_simple, is_connected\n";

/// A layout with `|` between its lines, statements of `limits`, and the fewest tokens in `max`.
/// Chance would meet none of these at that size.
const CONDITIONS: &[(&str, &str, usize)] = &[
    ("n|a[n]", "assert 1 <= n <= 900 and all(1 <= x <= n for x in a)", 900),
    ("n|a[n]", "assert 1 <= n <= 900 and -5 <= min(a) and max(a) <= 5", 900),
    (
        "n|a[n]",
        "assert 0 <= n <= 900\nfor i in range(n):\n    assert abs(a[i]) <= 9 and a[i] != 0",
        900,
    ),
    ("n|a[n]", "assert 1 <= n <= 900 and all(x in (1, 5, 70) for x in a)", 900),
    ("n|a[n]", "assert 1 <= n <= 900 and all(x == -1 or 1 <= x <= n for x in a)", 900),
    ("n|a[n]", "assert 1 <= n <= 900 and all(0 <= x <= 10**6 and x % 7 == 3 for x in a)", 900),
    (
        "n|a[n]",
        "assert 1 <= n <= 900 and max(map(abs, a)) <= 2\n\
         assert all(a[i] != a[i + 1] for i in range(n - 1))",
        900,
    ),
    ("n|p[n - 1]", "assert 1 <= n <= 900 and all(1 <= p[i] <= i + 1 for i in range(n - 1))", 900),
    ("n|p[n - 1]", "assert 1 <= n <= 900 and all(1 <= x < i for i, x in enumerate(p, 2))", 900),
    ("n|p[n - 1]", "assert 1 <= n <= 900 and is_tree(n, range(2, n + 1), p)", 900),
    (
        "n q|(l r) * q",
        "assert 1 <= n <= 99 and 0 <= q <= 900\nassert all(1 <= a < b <= n for a, b in zip(l, r))",
        1800,
    ),
    ("n|(p[2]) * n", "assert 1 <= n <= 900\nfor a, b in p:\n    assert 1 <= a <= b <= 50", 1800),
    (
        "n q|(t x y) * q",
        "assert 1 <= n <= 99 and 1 <= q <= 900\n\
         for k, a, b in zip(t, x, y):\n    assert k in (1, 2)\n    \
         if k == 1:\n        assert 1 <= a <= b <= n\n    else:\n        assert 1 <= a <= n and \
         abs(b) <= 10**9",
        2700,
    ),
    (
        "q|(op:str x) * q",
        "assert 1 <= q <= 900\nfor o, a in zip(op, x):\n    assert o in ('add', 'pop')\n    \
         assert 1 <= a <= 99 if o == 'add' else a == 0",
        1800,
    ),
    (
        "n k|a[n]",
        "assert 1 <= n <= 900 and 1 <= k <= 700\n\
         assert len(set(a)) == n and all(1 <= x <= k for x in a)",
        700,
    ),
    ("n|a[n]", "assert 1 <= n <= 900 and a == sorted(a) and all(0 <= x <= 99 for x in a)", 900),
    (
        "n|a[n]",
        "assert 1 <= n <= 900 and a == sorted(a, reverse=True) and set(a) <= set(range(9))",
        900,
    ),
    (
        "n|a[n]",
        "assert 1 <= n <= 900 and all(x < y for x, y in zip(a, a[1:]))\n\
         assert 1 <= min(a) and max(a) <= 1000",
        900,
    ),
    (
        "n|a[n]",
        "assert 1 <= n <= 900 and all(1 <= x <= 999 for x in a)\n\
         for i in range(1, n):\n    assert a[i - 1] > a[i]",
        900,
    ),
    ("n|p[n]", "assert 1 <= n <= 900 and sorted(p) == list(range(1, n + 1))", 900),
    (
        "n|a[n]",
        "assert 1 <= n <= 900\nfor x in a:\n    assert 0 <= x <= 9\n    if x == 0: break",
        900,
    ),
    (
        "n|(l r) * n",
        "assert 1 <= n <= 900 and all(1 <= a <= b <= 10**4 for a, b in zip(l, r))\n\
         assert all(r[i] < l[i + 1] for i in range(n - 1))",
        1800,
    ),
    ("n|a[n]", "assert 1 <= n <= 900 and sum(abs(x) for x in a) <= 1000", 900),
    ("n|a[n]", "assert 1 <= n <= 900 and set(a) <= {0, 1, 2} and a.count(2) == 1", 900),
    (
        "n|a[n]|s[n]",
        "assert 1 <= n <= 60 and all(0 <= x <= 10**9 for x in a + s)\nsums = [0]\n\
         for i in range(n):\n    sums.append((7 * sums[-1] + a[i]) % 999999937)\n    assert s[i] == sums[i + 1]",
        120,
    ),
    ("n|p[n]", "assert 1 <= n <= 900 and sorted(p) == list(range(n))", 900),
    ("n|a[n]", "assert 0 <= n <= 900\nif not a: return\nassert all(0 < x <= n for x in a)", 900),
    (
        "n|a[n]",
        "def fit():\n    for x in a:\n        if x < 1 or x > 99: return 0\n    return 1\n\
         assert 1 <= n <= 900 and fit()",
        900,
    ),
    (
        "n|(x y) * n",
        "assert 1 <= n <= 900 and len(set(zip(x, y))) == n\n\
         assert all(1 <= c <= 30 for c in x + y)",
        1800,
    ),
    ("n|a[n]", "assert 1 <= n <= 900 and min(a) >= 1 and sum(a) <= 1000", 900),
    (
        "n m|a[n]",
        "assert 1 <= n <= 900 and 1 <= m <= 10**6\n\
         assert all(0 <= x <= 1000 for x in a) and sum(a) == m",
        900,
    ),
    ("n|a[n]", "assert 1 <= n <= 900 and all(abs(x) <= 10**9 for x in a) and sum(a) == 0", 900),
    (
        "n m|a[n]",
        "assert 1 <= n <= 900 and 1 <= m <= 10**5 and min(a) >= 1\n\
         assert len(set(a)) == n and a == sorted(a) and sum(a) == m",
        440,
    ),
    ("n k|a[n]", "assert 1 <= n <= 900 and all(0 <= x <= 3 for x in a) and 1 <= k <= sum(a)", 900),
    (
        "n|(k b[k]) * n",
        "assert 1 <= n <= 99 and min(k) >= 0 and sum(k) <= 900\n\
         assert all(len(set(r)) == len(r) and all(1 <= x <= n for x in r) for r in b)",
        990,
    ),
    (
        "n m|(a[m]) * n",
        "assert 1 <= n and 1 <= m and n * m <= 900\n\
         assert all(0 <= a[i][j] <= 9 for i in range(n) for j in range(m))",
        900,
    ),
    ("n k|a[n]", "assert 1 <= n <= 900 and 1 <= min(a) and max(a) <= k <= sum(a) <= 10**6", 900),
    ("n|a[n]", "assert 1 <= n <= 900 and 1 <= a[0] and a[-1] <= 10**9 and a == sorted(a)", 900),
    (
        "n|p[n]|q[n]",
        "assert 1 <= n <= 900 and sorted(q) == sorted(p) == [i + 1 for i in range(n)]",
        1800,
    ),
    (
        "n m k|(g:str) * n",
        "assert 1 <= n <= 900 and 1 <= m <= 9 and 1 <= k <= 26 and all(len(r) == m for r in g)\n\
         assert set(''.join(g)) == set(string.ascii_uppercase[:k])",
        900,
    ),
    ("n|p[n]", "assert 1 <= n <= 900 and sorted(p) == [*range(1, n + 1)]", 900),
    (
        "q|(t r[]) * q",
        "assert 1 <= q <= 900\n\
         for k, row in zip(t, r):\n    assert 1 <= k <= 2 and all(0 <= x <= 9 for x in \
         row)\n    if k == 1:\n        assert len(row) == 1\n    else:\n        assert len(row) \
         == 2",
        2700,
    ),
    (
        "n|(u v) * (n - 1)",
        "assert 1 <= n <= 900 and is_tree(n, u, v) and all(x == 1 for x in u)",
        1799,
    ),
    (
        "n|(u v) * (n - 1)",
        "assert 1 <= n <= 900 and is_tree(n, u, v)\n\
         assert all(u[i] == i + 1 and v[i] == i + 2 for i in range(n - 1))",
        1799,
    ),
    ("a[]", "assert 1 <= len(a) <= 900 and all(0 <= x <= 9 for x in a)", 900),
    ("n|a[n]|b[sum(a)]", "assert 1 <= n <= 30 and all(1 <= x <= 30 for x in a + b)", 900),
    ("n|x[n]:float2", "assert 1 <= n <= 900 and all(0 < v <= 0.5 for v in x)", 900),
    (
        "n|(x:float y:float) * n",
        "assert 1 <= n <= 900\nassert all(a * a + b**2 <= 1e4 for a, b in zip(x, y))",
        1800,
    ),
    ("n|s:str", "assert 1 <= n <= 900 and len(s) == n and set(s) <= set('01') and s[0] != '0'", 2),
    (
        "n k|s:str",
        "assert 1 <= k <= 26 and 1 <= n == len(s) <= 900\n\
         assert set(s) <= set(string.ascii_uppercase[:k])",
        3,
    ),
    (
        "s:str|t:str",
        "assert 1 <= len(t) <= len(s) <= 900 and s.islower()\n\
         assert all(c.isdigit() or c == 'é' for c in t)",
        2,
    ),
    (
        "n m|(g:str) * n",
        "assert 1 <= n <= 900 and 1 <= m <= 9\n\
         for row in g:\n    assert len(row) == m and all(c in '.#' for c in row)",
        900,
    ),
    (
        "n|(s:str) * n",
        "assert 1 <= n <= 900 and all(re.fullmatch('[a-h][1-8]', x) for x in s)",
        900,
    ),
    (
        "n|(s:str) * n",
        "assert 1 <= n <= 900\n\
         assert all(len(x) <= 20 and re.fullmatch(r'(\\d+[-+])*[1-9]\\d*|nil', x) for x in s)",
        900,
    ),
    (
        "n|w[n]:str",
        "assert 1 <= n <= 900 and len(set(w)) == n and w == sorted(w)\n\
         assert all(len(x) <= 12 and set(x) <= {'a', 'b'} for x in w)",
        900,
    ),
    ("n|(w:str) * n", "assert 1 <= n <= 900 and sum(len(x) for x in w) <= 1000", 900),
    (
        "n|(s:line) * n",
        "assert 1 <= n <= 900 and all(re.fullmatch('[a ]{1,9}', x) for x in s)",
        900,
    ),
    ("n|(u v) * (n - 1)", "assert 1 <= n <= 900 and is_tree(n, u, v)", 1799),
    (
        "n|u[n - 1]|v[n - 1]",
        "assert 1 <= n <= 900 and is_tree(n, u, v, first=0)\n\
         assert all(a < b for a, b in zip(u, v))",
        1799,
    ),
    ("n m|(u v) * m", "assert 1 <= n <= 40 and 0 <= m <= 900 and is_simple(n, u, v)", 1560),
    (
        "n m|(u v w) * m",
        "assert 1 <= n <= 900 and 0 <= m <= 900 and all(1 <= x <= 9 for x in w)\n\
         assert is_simple(n, u, v) and is_connected(n, u, v)",
        2700,
    ),
    ("n m|(u v) * m", "assert 1 <= n <= 900 and 0 <= m <= 900 and is_connected(n, u, v)", 1800),
    (
        "n|a[n]",
        "def within(x, low, high):\n    assert low <= x <= high\nmost = 30**2\n\
         within(n, 1, most)\nfor x in a:\n    within(x, 0, n)",
        900,
    ),
];

fn problem(settings: &str, layout: &str, limits: &str) -> Folder {
    let mut fields = Vec::new();
    for line in layout.split('|') {
        let items = line.split(") * ").next().unwrap().trim_start_matches('(').replace(" - ", "-");
        fields
            .extend(items.split(' ').map(|item| item.split(['[', ':']).next().unwrap().to_owned()));
    }
    let (layout, fields, limits) =
        (layout.replace('|', "\\n"), fields.join(", "), limits.replace('\n', "\n    "));
    let text =
        format!("{IMPORTS}LAYOUT = '{layout}'\ndef limits({fields}):\n    {limits}\n{settings}\n");
    Folder::with(&[("p.py", &text)])
}

/// It comes without a warning, too.
#[track_caller]
fn valid(folder: &Folder, options: &str) -> String {
    let ran = folder.run(&format!("gen p.py {options}"));
    assert_eq!(ran.stderr, "", "{options}: {}", folder.read("p.py"));
    let group = options.find("--group").map_or("", |start| &options[start..]);
    pipe(&mut folder.casemill(&format!("validate p.py {group}")), &ran.stdout).success();
    ran.stdout
}

fn numbers(line: &str) -> Vec<i64> {
    line.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
#[ignore = "slow"]
fn every_kind_of_condition_is_met_by_every_profile() {
    for (layout, limits, tokens) in CONDITIONS {
        let folder = problem("", layout, limits);
        for profile in PROFILES {
            let input = valid(
                &folder,
                &format!("--profile {profile} -n {}", if profile == "max" { 1 } else { 40 }),
            );
            let is_strong = match profile {
                "max" => input.split_whitespace().count() > *tokens && input.len() > 900,
                _ => input.lines().collect::<HashSet<_>>().len() > 4,
            };
            assert!(is_strong, "{profile}: {limits}\n{:.300}", input);
        }
    }
}

#[test]
#[ignore = "slow"]
fn bytes_depend_on_the_seed_alone() {
    let folder = problem("", "n|(u v) * (n - 1)", "assert 1 <= n <= 20000 and is_tree(n, u, v)");
    for profile in PROFILES {
        let run = |more| hash(&valid(&folder, &format!("--profile {profile} -n 30 {more}")));
        assert_eq!(run("--threads 1"), run("--threads 3"), "{profile}");
        assert_ne!(run("--seed 1"), run("--seed 2"), "{profile}");
    }
}

#[test]
fn edges_have_the_shapes_that_break_solutions() {
    let folder = problem("", "n|a[n]", "assert 1 <= n <= 40 and all(abs(x) <= 10**9 for x in a)");
    let input = valid(&folder, "--profile edges");
    let lists: Vec<_> = input.lines().skip(2).step_by(2).map(numbers).collect();
    assert!(lists.iter().any(|list| list.len() == 1));
    let values = |list: &[i64]| list.iter().collect::<HashSet<_>>().len();
    let descents = |list: &[i64]| list.windows(2).filter(|two| two[0] > two[1]).count();
    type Shape<'a> = &'a dyn Fn(&[i64]) -> bool;
    let shapes: [Shape; 8] = [
        &|list| values(list) == 1 && list[0].abs() < 1_000_000_000,
        &|list| values(list) == 2,
        &|list| values(list) > 20 && list.iter().all(|&item| item < 0),
        &|list| values(list) > 20 && descents(list) == 0,
        &|list| values(list) > 20 && descents(list) == values(list) - 1,
        &|list| values(list) > 20 && (1..5).contains(&descents(list)),
        &|list| list.iter().all(|&item| item == 1_000_000_000),
        &|list| list.iter().all(|&item| item == -1_000_000_000),
    ];
    for (number, is_of_shape) in shapes.iter().enumerate() {
        assert!(lists.iter().any(|list| list.len() > 30 && is_of_shape(list)), "shape {number}");
    }

    let input = valid(&problem("", "s:str", "assert len(s) == 40"), "--profile edges");
    let words: Vec<_> = input.lines().skip(1).map(str::as_bytes).collect();
    let has_period = |word: &[u8], period: usize| word[period..] == word[..40 - period];
    assert!(words.iter().any(|word| has_period(word, 1)));
    assert!(words.iter().any(|word| has_period(word, 3) && !has_period(word, 1)));
    assert!(words.iter().any(|word| word.iter().eq(word.iter().rev()) && !has_period(word, 2)));

    let folder = problem("", "n|u[n - 1] v[n - 1]", "assert n == 31 and is_tree(n, u, v)");
    let degrees = |line| {
        let mut degrees = [0; 32];
        numbers(line).into_iter().for_each(|vertex| degrees[vertex as usize] += 1);
        (*degrees.iter().max().unwrap(), degrees.iter().filter(|&&degree| degree == 1).count())
    };
    let trees: HashSet<_> =
        valid(&folder, "--profile edges").lines().skip(2).step_by(2).map(degrees).collect();
    // The greatest degree and the leaves of a path, a star, a broom and a binary tree.
    assert!(
        [(2, 2), (30, 30), (16, 16), (3, 16)].iter().all(|tree| trees.contains(tree)),
        "{trees:?}"
    );
}

#[test]
fn the_largest_grids_are_tall_wide_and_square() {
    let limits = "assert min(n, m) >= 1 and n * m <= 400 and all(len(row) == m for row in g)";
    let input = valid(&problem("", "n m|(g:str) * n", limits), "--profile max -n 30");
    let sizes: HashSet<_> = input.lines().filter(|line| line.contains(' ')).collect();
    assert_eq!(sizes, HashSet::from(["400 1", "1 400", "20 20"]));
}

#[test]
fn a_test_keeps_its_totals_its_least_count_and_its_group() {
    let settings = "MIN_CASES, MAX_CASES = 3, 500\nMAX_TOTAL = {'n': 2000, 'n > 100': 2}\n\
                    GROUPS = {'easy': 'n <= 7 and len(set(a)) == n'}";
    let folder =
        problem(settings, "n|a[n]", "assert 1 <= n <= 2000 and all(0 <= x <= 9 for x in a)");
    let lens = |options: &str| -> Vec<i64> {
        valid(&folder, options).lines().skip(1).step_by(2).flat_map(numbers).collect()
    };
    assert_eq!(lens("--profile max"), [1998, 1, 1]);
    assert_eq!(lens("--profile max --group easy")[..2], [7, 7]);
    assert_eq!(lens("--profile uniform").iter().sum::<i64>(), 2000);
    assert_eq!(lens("-n 400").len(), 400);
    let tests: Vec<_> =
        (1..=12).map(|seed| lens(&format!("--profile edges --seed {seed}"))).collect();
    assert!(tests.iter().any(|test| test[0] > 1900) && tests.iter().any(|test| test.len() > 300));
    folder.run("gen p.py --group hard").fails(2, &["GROUPS has `easy`"]);
}

#[test]
fn exhaustive_lists_small_lists_and_words() {
    let folder = problem(
        "",
        "n|a[n]",
        "assert 1 <= n <= 99 and min(a) >= 1 and max(a) <= 99 and a == sorted(a)",
    );
    assert_eq!(
        valid(&folder, "--profile exhaustive --max 2"),
        "5\n1\n1\n1\n2\n2\n1 1\n2\n1 2\n2\n2 2\n"
    );
    folder.run("gen p.py --profile exhaustive").fails(2, &["lower --max"]);
    let folder = problem("", "s:str", "assert len(s) <= 99 and set(s) <= set('ab')");
    assert_eq!(valid(&folder, "--profile exhaustive --max 2"), "6\na\nb\naa\nab\nba\nbb\n");
    // Cayley's 16 trees, each in 3! orders and 2^3 orientations.
    let folder = problem("", "n|(u v) * (n - 1)", "assert n == 4 and is_tree(n, u, v)");
    assert!(valid(&folder, "--profile exhaustive").starts_with("768\n"));
}

#[test]
fn no_valid_case_is_lost_to_a_condition_that_says_less_than_it_seems() {
    let lists = |len: u32| (0..3usize.pow(len)).map(move |code| (len, code));
    let line = |(len, code): (u32, usize)| {
        let items: Vec<_> = (0..len).map(|at| (code / 3usize.pow(at) % 3).to_string()).collect();
        format!("{len}\n{}\n", items.join(" "))
    };
    let all: String = lists(2).chain(lists(3)).map(line).collect();
    let positive = "def f():\n    for x in a:\n        if x == 0: return True\n    return n == 2\n";
    for condition in [
        "assert all(x > 0 for x in a[:-1])",
        "assert all(x > 0 for x in a[:2]) and a[-1] != 2",
        "assert all(x < y for x, y in zip(a[:-2], a[1:]))",
        "assert all(a[i] > 0 for i in range(n - 1))",
        "assert all(a[i - 1] <= a[i] for i in range(2, n))",
        "assert all(a[i] <= a[i + 1] for i in range(n - 2))",
        "assert all(x > 0 for x, _ in zip(a, range(1)))",
        "assert sum(a[i] for i in range(n - 1)) == 1",
        "assert len({a[i] for i in range(n - 1)}) == 1",
        "assert all(n == 3 for _ in range(n - 2))",
        "if a.count(0) > 0: return\nassert n == 2",
        "if n == 3:\n    if a.count(0) > 0: return\nassert n == 2",
        "for x in a:\n    if x == 0: break\n    assert x == 1",
        "for x in a:\n    if x == 0: return\nassert n == 2",
        &format!("{positive}assert f()"),
        "assert len({n, 2, 3}) == 2",
        "assert len({*a}) == 1",
        "assert n <= (n - 3 and 2 or 3)",
        "assert a[0] is not None",
        "assert a[0] * 0 + len(set(a)) <= a[1] * 0 + len(set(a))",
    ] {
        let limits = format!("assert 2 <= n <= 3 and all(0 <= x <= 2 for x in a)\n{condition}");
        let solve = "def solve(n, a):\n    return int(is_valid(n, a))\n";
        let test = limits.replace("assert ", "if not (").replace("return\n", "return True\n");
        let close = |line: &str| match line.contains("if not (") {
            true => format!("    {line}): return False\n"),
            false => format!("    {line}\n"),
        };
        let test: String = test.lines().map(close).collect();
        let settings = format!("def is_valid(n, a):\n{test}    return True\n{solve}");
        let folder = problem(&settings, "n|a[n]", &limits);
        let verdicts = pipe(&mut folder.casemill("solve p.py"), format!("36\n{all}")).success();
        let listed = valid(&folder, "--profile exhaustive");
        assert_eq!(numbers(&listed)[0], numbers(&verdicts).iter().sum::<i64>(), "{condition}");
    }
}

#[test]
#[ignore = "slow"]
fn generate_builds_what_casemill_cannot() {
    let limits = "assert 30 <= n <= 99 and all(1 <= x <= 10**9 for x in a)\n\
        assert a[3] * a[9] == a[20] + 10**17 + 12345";
    let folder = problem("", "n|a[n]", limits);
    folder
        .run("gen p.py")
        .fails(2, &["`assert a[3] * a[9] ==", "p.py:6", "def generate(n):", "return a"]);

    let limits = "assert 1 <= n <= 99 and all(1 <= x <= 9 for x in a) and a == a[::-1]";
    let generate = |body| problem(&format!("def generate(n):\n    {body}"), "n|a[n]", limits);
    let input = valid(&generate("return [random.randint(1, 9)] * n"), "--profile max");
    assert_eq!(input.lines().collect::<HashSet<_>>().len(), 11);
    generate("return [0] * n")
        .run("gen p.py")
        .fails(2, &["fails for a[0] = 0", "`generate` has to"]);
    generate("return [1] * (n + 1)").run("gen p.py").fails(2, &["`a` has 2 items, but `n` is 1"]);
    let longer = "def generate(n):\n    return [1] * (2 * n)";
    let folder = problem(longer, "n|a[]", "assert 1 <= n <= 9 and len(a) <= 18 and set(a) <= {1}");
    assert!(valid(&folder, "-n 9 --max 3").lines().all(|line| numbers(line).len() <= 3));
    generate("return 'a'").run("gen p.py").fails(2, &["does not fit LAYOUT"]);
}

#[test]
fn what_is_only_filtered_or_unbounded_is_said() {
    let limits = "assert 1 <= n <= 9000 and all(1 <= x <= 10**9 for x in a)\n\
        assert all(a[i] < a[i + 2] < a[i + 1] for i in range(0, n - 2, 3))";
    problem("", "n|a[n]", limits)
        .run("gen p.py --profile max -n 3")
        .fails(0, &["tests are weak", "def generate(n):"]);
    problem("", "n|a[n]", "assert 1 <= n <= 9 and min(a) >= 0")
        .run("gen p.py")
        .fails(2, &["`a` has no upper bound"]);
    problem("", "s:str", "assert s.islower()")
        .run("gen p.py")
        .fails(2, &["`len(s)` has no upper bound"]);
    let limits = "assert 20 <= n <= 99 and len(set(a)) == n and all(0 <= x <= 9 for x in a)";
    problem("", "n|a[n]", limits).run("gen p.py").fails(2, &["no case gets past", "p.py:5"]);
}

/// The lines of each case of a `uniform` input in which a line `-7` starts each case.
fn cases_of(layout: &str, limits: &str) -> Vec<Vec<Vec<i64>>> {
    let folder = problem("", &format!("mark|{layout}"), &format!("assert mark == -7\n{limits}"));
    let input = valid(&folder, "--profile uniform -n 200");
    input.split("\n-7\n").skip(1).map(|case| case.lines().map(numbers).collect()).collect()
}

#[test]
fn a_condition_on_a_graph_binds_only_the_cases_that_meet_its_if() {
    let cases = cases_of(
        "t n m|(u v) * m",
        "assert 1 <= t <= 2 and 30 <= n <= 40 and 0 <= m <= 50\n\
         assert all(1 <= x <= n for x in u + v)\nif t == 1:\n    assert is_tree(n, u, v)",
    );
    let count = |has: fn(&[i64]) -> bool| cases.iter().filter(|case| has(&case[0])).count();
    assert!(count(|head| head[0] == 1) > 40);
    assert!(count(|head| head[2] < head[1] - 1) > 20, "too few edges to connect it");
}

#[test]
fn an_order_binds_only_the_lists_that_it_is_asserted_of() {
    for order in ["r == sorted(r)", "all(a <= b for a, b in zip(r, r[1:]))", "len(set(r)) == 3"] {
        let bounds = "assert n == 2 and all(1 <= x <= 4 for r in g for x in r)";
        let cases =
            cases_of("n|(g[3]) * n", &format!("{bounds}\nfor r in g[1:]:\n    assert {order}"));
        let falls_and_repeats = |row: &[i64]| row[0] == row[1] && row[1] > row[2];
        assert!(cases.iter().any(|case| falls_and_repeats(&case[1])), "{order}");
    }
    let cases = cases_of(
        "k|a[3]",
        "assert 0 <= k <= 1 and all(1 <= x <= 9 for x in a) and a == sorted(a, reverse=k == 1)",
    );
    assert!(cases.iter().any(|case| case[1][0] > case[1][2]));
}
