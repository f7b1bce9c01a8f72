//! Random problem files and their cases, from `grammar.txt`. The fuzzer uses this file too.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The forms of a rule, and how many of the first end the recursion.
type Rule = (Vec<&'static str>, Option<usize>);

static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| {
    let rules = include_str!("grammar.txt").split("\n\n[").skip(1);
    let rule = |text: &'static str| {
        let (name, forms) = text.split_once("]\n").unwrap();
        let mut forms: Vec<_> = forms.lines().collect();
        let leaves = forms.iter().position(|&form| form == "--");
        forms.retain(|&form| form != "--");
        (name, (forms, leaves))
    };
    rules.map(rule).collect()
});

/// Gives a number below its argument.
pub type Choose<'a> = &'a mut dyn FnMut(usize) -> usize;

pub fn program(choose: Choose) -> String {
    let (mut marked, depth) = (String::new(), 3 + choose(3));
    expand("file", depth, choose, &mut marked);
    let (mut text, mut indent) = (String::new(), 0);
    for (index, piece) in marked.split('\\').enumerate() {
        match piece.split_at_checked(1).filter(|_| index > 0) {
            Some(("<", _)) => indent -= 1,
            Some((mark @ ("n" | ">"), line)) => {
                indent += usize::from(mark == ">");
                text += &format!("\n{}{line}", "    ".repeat(indent));
            }
            Some(_) => text += &format!("\\{piece}"),
            None => text += piece,
        }
    }
    text + "\n"
}

fn expand(rule: &str, depth: usize, choose: Choose, text: &mut String) {
    let (forms, leaves) = &RULES[rule];
    let form = forms[choose(leaves.filter(|_| depth == 0).unwrap_or(forms.len()))];
    let mut pieces = form.split('$');
    *text += pieces.next().unwrap();
    for piece in pieces {
        let len = piece.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(piece.len());
        let cost = if leaves.is_some() { 1 + choose(2) } else { 0 };
        expand(&piece[..len], depth.saturating_sub(cost), choose, text);
        *text += &piece[len..];
    }
}

/// The fields `n`, `m`, `a` and `s`.
#[derive(Debug)]
pub struct Case(pub i64, pub i64, pub Vec<i64>, pub &'static str);

impl Case {
    pub fn new(choose: Choose) -> Self {
        const LARGE: [i64; 6] =
            [i64::MAX, i64::MIN, 1 << 32, -1 << 31, 999_999_999_999, 1 << 53 | 1];
        const TEXTS: [&str; 8] = ["abacaba", "b", "", "12", "Ab  cZ", "a b a", "-7", "caf\u{e9} b"];
        let (has_large, len) = (choose(3) == 0, choose(7));
        let mut integer =
            || if has_large && choose(3) == 0 { LARGE[choose(6)] } else { choose(9) as i64 - 3 };
        let (n, m, a) = (integer(), integer(), (0..len).map(|_| integer()).collect());
        Self(n, m, a, TEXTS[choose(TEXTS.len())])
    }

    pub fn text(&self) -> String {
        let Self(n, m, a, s) = self;
        format!("{n} {m}\n{}\n{s}\n", a.iter().map(i64::to_string).collect::<Vec<_>>().join(" "))
    }
}
