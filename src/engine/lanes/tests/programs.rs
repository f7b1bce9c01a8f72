//! Seeded problem files over the fields `a b c`, and cases for them.

use crate::random::Random;

/// A grammar: `#I` is an integer, `#B` a condition, `#S` a sequence of integers, `#W` a word, `#T`
/// any text, `#A` an answer, `#K` a constant and `#V` a variable. Each list starts with its leaves.
const RULES: [(char, usize, &str); 8] = [
    (
        'K',
        30,
        "0;1;2;3;5;7;8;10;31;32;63;64;100;127;(-1);(-2);(-7);(-64);True;False;1000000007;46341;\
         2147483647;2147483648;(-2147483648);4294967296;10**18;9223372036854775807;\
         (-9223372036854775808);18446744073709551615",
    ),
    ('V', 7, "a;b;c;a;b;c;x"),
    (
        'I',
        3,
        "#V;#V;#K;(#I + #I);(#I - #I);(#I * #I);(#I // #I);(#I % #I);(#I // #K);(#I % #K);\
         (#I & #I);(#I | #I);(#I ^ #I);(#I >> #I);(#I << (#I & 63));(#V << #I);(#V ** (#I % 5));\
         ((#I % 3 - 1) ** #V);(2 ** (#V % 127));(-#I);(~#I);(+#I);abs(#I);min(#I, #I);\
         max(#I, #I, #I);min(#S);sum(#S);int(#B);#B;(#I if #B else #I);(#I and #I);(#I or #I);\
         (#I and #I or #I);gcd(#I, #I);lcm(#V, #I);isqrt(abs(#I));isqrt(#I);pow(#I, abs(#I), #I);\
         (#I).bit_length();(#I).bit_count();#S[#I % 2];#S[-1];#S[#I];\
         [3, 1, 4, 1, 5, -9][#I % 7 - 1];helper(#I, #I);(#I + #I * #I - #I);\
         (#V // #I if #V else #I)",
    ),
    (
        'B',
        2,
        "(#V < #V);(#V > #K);(#I < #I);(#I <= #I);(#I == #I);(#I != #I);(#I >= #I);\
         (#I < #I <= #I);(not #I);(#B and #B);(#B or #B);(#B ^ #B);(#I in #S);(#I not in #S);\
         (#I in range(#I, #I));(#S < #S);(#S == #S);(#S >= #S);(#W == #W);(#W in ('NO', ''));\
         bool(#T);(#V % 2 == 0)",
    ),
    (
        'S',
        1,
        "(#V, #V);(#I, #I);(#I, #I, #I);divmod(#I, #I);tuple(sorted(#S));(#S if #B else #S);\
         max(#S, #S)",
    ),
    (
        'W',
        3,
        "'YES';'NO';'';(#W if #B else #W);['NO', 'YES'][#B];('a', 'b', 'c', 'NO', 'e')[#I % 5];\
         (#W or #W)",
    ),
    (
        'T',
        1,
        "#W;f'{#V}:{#V:02}';f'{#V % 60:3} {#V < #V}';(#T + #T);str(#I);(#T if #B else #T);\
         (#T and #T)",
    ),
    ('A', 1, "#I;#I;#I;#B;#S;#T;(#I, #T);(#A if #B else #A);(#I or #T)"),
];

const OPENINGS: [&str; 8] = [
    "-1000 <= a <= 1000",
    "0 <= b <= 10**9",
    "1 <= c <= 10**18",
    "0 <= a <= b <= 10**6",
    "abs(c) < 2**31",
    "-(10**38) <= a <= 10**38",
    "abs(b) <= 10**30",
    "a != c",
];

fn expand(random: &mut Random, pattern: &str, depth: usize) -> String {
    let mut parts = pattern.split('#');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let &(_, leaves, choices) =
            RULES.iter().find(|(name, ..)| part.starts_with(*name)).unwrap();
        let choices: Vec<_> = choices.split(';').collect();
        let count = if depth == 0 || random.below(5) == 0 { leaves } else { choices.len() };
        let choice = choices[random.below(count)];
        text += &expand(random, choice, depth.saturating_sub(1));
        text += &part[1..];
    }
    text
}

fn block(random: &mut Random, indent: usize, answer: &str) -> String {
    let (margin, mut text) = ("    ".repeat(indent), String::new());
    for _ in 0..=random.below(2) {
        let lines: &[&str] = match random.below(if indent < 3 { 12 } else { 8 }) {
            0 | 1 => &["#V = #I"],
            2 => &["#V += #I"],
            3 => &["a, b = b, #I"],
            4 => &["#V, x = divmod(#I, #K)"],
            5 if indent > 1 => &["assert 0 <= #V <= 1"],
            6 if indent > 1 => &["assert #B or #B, f'bad {a}'"],
            5..=7 if indent > 1 => &[answer],
            5..=9 => &["if #B:"],
            _ => &["if #I:", "elif #B:", "else:"],
        };
        for line in lines {
            text += &format!("{margin}{}\n", expand(random, line, 2));
            if line.ends_with(':') {
                text += &block(random, indent + 1, answer);
            }
        }
    }
    text
}

pub fn program(random: &mut Random) -> String {
    let helper = block(random, 1, "return #I") + &expand(random, "    return #I\n", 2);
    let mut text =
        "from math import gcd, isqrt, lcm\ndef helper(a, b):\n    c, x = a ^ b, 3\n".to_owned();
    text += &helper.replace("helper", "max");
    text += "def solve(a, b, c):\n";
    for _ in 0..random.below(3) {
        text += &format!("    assert {}\n", OPENINGS[random.below(OPENINGS.len())]);
    }
    text += ["    x = a\n", "    if c % 8:\n        x = b\n"][usize::from(random.below(8) == 0)];
    text + &block(random, 1, "return #A") + &expand(random, "    return #A\n", 3)
}

/// Mostly a value at an edge of `-2^bits..2^bits`, or of a narrower range.
pub fn value(random: &mut Random, bits: u32, signed: bool) -> i128 {
    let most = i128::MAX >> (127 - bits);
    let any = random.bits() as i128 & most;
    let magnitude = match random.below(6) {
        0 => most,
        1 => most >> random.below(bits as usize),
        2 => any,
        3 => any >> random.below(bits as usize),
        _ => any & 7,
    };
    if signed && random.below(3) == 0 { !magnitude } else { magnitude }
}
