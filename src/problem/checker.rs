//! A problem file's `check`, run on one answer at a time.

use std::cmp::Ordering;
use std::ops::Range;

use dashu_int::IBig;
use foldhash::HashMap;

use super::{ProblemFile, Rules};
use crate::engine::native::{EntryId, Host, Machine};
use crate::lang::Constant;
use crate::schema::Cases;
use crate::wording::{contrast, counted, excerpt, quote};

/// Of an answer, so many characters are shown.
const SHOWN_CHARS: usize = 120;

/// An output that is read a piece at a time.
pub(crate) trait TokenSource {
    /// More than `len` unread bytes, or all that are left.
    fn ahead(&mut self, len: usize) -> &[u8];
    fn advance(&mut self, len: usize);
}

impl TokenSource for &[u8] {
    fn ahead(&mut self, _: usize) -> &[u8] {
        self
    }

    fn advance(&mut self, len: usize) {
        *self = &self[len..];
    }
}

/// The position of the first unread byte `from` there on that `ends` a piece, or else of the end.
fn find(source: &mut dyn TokenSource, mut from: usize, ends: impl Fn(&u8) -> bool) -> usize {
    loop {
        let unseen = &source.ahead(2 * from)[from..];
        match unseen.iter().position(&ends) {
            Some(len) => return from + len,
            None if unseen.is_empty() => return from,
            None => from += unseen.len(),
        }
    }
}

/// Where the next token is. It is empty at the end.
fn next_token(source: &mut dyn TokenSource, rules: Rules) -> Range<usize> {
    let start = find(source, 0, |byte| !rules.is_space(byte));
    start..find(source, start, |byte| rules.is_space(byte))
}

/// What `check` makes of an answer, or why it refuses it.
pub(crate) type CheckResult = Result<Constant, String>;

pub(crate) struct Checker<'p> {
    machine: Machine<'p>,
    entry: EntryId,
    prefix: &'p [String],
    rules: Rules,
    /// How a better cost compares with a worse.
    best: Option<Ordering>,
    taken: TakenTokens,
    taken_before: TakenTokens,
}

impl<'p> Checker<'p> {
    /// If the file has a `check`.
    pub fn new(file: &'p ProblemFile, rules: Rules) -> crate::error::Result<Option<Self>> {
        let Some(natives) = &file.natives else { return Ok(None) };
        let Some(entry) = natives.check else { return Ok(None) };
        let machine = Machine::new(&natives.executables);
        // Later, any failure would count against an answer.
        machine.prepare(entry)?;
        Ok(Some(Self {
            machine,
            entry,
            prefix: &file.settings.prefix,
            rules,
            best: file.settings.judging.best,
            taken: TakenTokens::default(),
            taken_before: TakenTokens::default(),
        }))
    }

    /// Reads the answer to the case at `row`, which is the input's `number`.
    pub fn read(
        &mut self,
        cases: &Cases,
        row: usize,
        number: u64,
        source: &mut dyn TokenSource,
    ) -> CheckResult {
        let prefix = self.prefix.join(itoa::Buffer::new().format(number));
        let mut tokens = self.rules.tokens(prefix.as_bytes()).peekable();
        // The answer before this one may have left the end of its line.
        let blank = find(source, 0, |byte| *byte == b'\n' || !self.rules.is_space(byte));
        if number > 1 && source.ahead(blank).get(blank) == Some(&b'\n') {
            source.advance(blank + 1);
        }
        while let Some(expected) = tokens.next() {
            let Range { start, end } = next_token(source, self.rules);
            let mut found = &source.ahead(0)[start..end];
            // The answer may go on right after it.
            if tokens.peek().is_none() && prefix.as_bytes().ends_with(expected) {
                found = &found[..found.len().min(expected.len())];
            }
            if !self.rules.same_text(expected, found) {
                let [expected, found] = contrast([expected, found], self.rules.ignore_case);
                return Err(format!("expected {expected}, received {found}"));
            }
            source.advance(start + expected.len());
        }
        std::mem::swap(&mut self.taken, &mut self.taken_before);
        self.taken.clear();
        let host = &mut Replay { source, rules: self.rules, taken: &mut self.taken, next: 0 };
        self.machine.evaluate(self.entry, cases, row, host).map_err(|rejection| {
            let read = self.taken.ends.len();
            match read.checked_sub(1) {
                Some(last) => format!(
                    "{} (after reading {}, the last {})",
                    rejection.message,
                    counted(read, "token"),
                    quote(self.taken.get(last))
                ),
                None => rejection.message,
            }
        })
    }

    /// As [`read`](Self::read), for all that `solve` printed.
    pub fn read_whole(
        &mut self,
        cases: &Cases,
        row: usize,
        number: u64,
        mut answer: &[u8],
    ) -> CheckResult {
        let finding = self.read(cases, row, number, &mut answer)?;
        match self.rules.tokens(answer).next().unwrap_or_default() {
            [] => Ok(finding),
            extra => Err(format!("`check` does not read the token {}", quote(extra))),
        }
    }

    /// The starts of the last two answers that were read.
    pub fn shown_answers(&self) -> [String; 2] {
        [&self.taken_before, &self.taken].map(|taken| {
            let pieces = (0..taken.ends.len().min(SHOWN_CHARS)).map(|index| taken.get(index));
            excerpt(&pieces.collect::<Vec<_>>().join(&b' '), SHOWN_CHARS)
        })
    }

    /// Whether the cost `own` beats the `other`. `None`, for no solution, is the worst of all.
    pub fn is_better(&self, own: &Constant, other: &Constant) -> bool {
        self.best.is_some_and(|best| match (own, other) {
            (Constant::None, _) => false,
            (_, Constant::None) => true,
            _ => self.order(own, other) == Some(best),
        })
    }

    /// As Python compares them, but what is within the tolerance is equal.
    fn order(&self, a: &Constant, b: &Constant) -> Option<Ordering> {
        match (a, b) {
            _ if self.difference(b, a).is_none() => Some(Ordering::Equal),
            (Constant::Sequence(a), Constant::Sequence(b)) => {
                let mut orders = a.iter().zip(b).map(|(a, b)| self.order(a, b));
                orders
                    .find(|&order| order != Some(Ordering::Equal))
                    .unwrap_or(Some(a.len().cmp(&b.len())))
            }
            (Constant::Text(a), Constant::Text(b)) => Some(a.cmp(b)),
            _ => match (as_number(a), as_number(b)) {
                (Constant::Integer(a), Constant::Integer(b)) => Some(a.cmp(&b)),
                (Constant::BigInteger(a), Constant::BigInteger(b)) => {
                    Some(a.parse::<IBig>().ok()?.cmp(&b.parse().ok()?))
                }
                (a, b) => a.number()?.partial_cmp(&b.number()?),
            },
        }
    }

    /// How two findings differ, if they do.
    pub fn difference(&self, judges: &Constant, other: &Constant) -> Option<String> {
        use Constant::{Dict, Sequence, Set, Text};
        let agree = match (judges, other) {
            (Sequence(judges), Sequence(other)) if judges.len() == other.len() => {
                let mut pairs = judges.iter().zip(other).enumerate();
                return pairs.find_map(|(index, (judges, other))| {
                    Some(format!("{} at [{index}]", self.difference(judges, other)?))
                });
            }
            (Text(judges), Text(other)) => {
                self.rules.same_token(judges.as_bytes(), other.as_bytes())
            }
            (Dict(own), Dict(others)) if own.len() == others.len() => {
                let others: HashMap<_, _> =
                    others.iter().map(|[key, value]| (canonical(key), value)).collect();
                own.iter().all(|[key, value]| {
                    others
                        .get(&canonical(key))
                        .is_some_and(|other| self.difference(value, other).is_none())
                })
            }
            (Set(_), Set(_)) => canonical(judges) == canonical(other),
            (Constant::None, Constant::None) => true,
            _ => self.numbers_agree(judges, other),
        };
        (!agree).then(|| format!("`check` gives {other}, expected {judges}"))
    }

    fn numbers_agree(&self, judges: &Constant, other: &Constant) -> bool {
        let (judges, other) = (as_number(judges), as_number(other));
        match (judges.number(), other.number()) {
            (Some(a), Some(b)) => {
                canonical(&judges) == canonical(&other) && !a.is_nan() || self.rules.is_near(a, b)
            }
            _ => false,
        }
    }
}

/// As in Python, `True`, `1` and `1.0` are one number.
fn as_number(value: &Constant) -> Constant {
    match *value {
        Constant::Bool(truth) => Constant::Integer(truth.into()),
        Constant::Integer(value) => Constant::Integer(value),
        Constant::Float(value) if value.fract() == 0.0 && value.abs() < i128::MAX as f64 => {
            Constant::Integer(value as i128)
        }
        Constant::Float(value) if value.fract() == 0.0 => {
            Constant::BigInteger(format!("{value:.0}"))
        }
        Constant::BigInteger(_) | Constant::Float(_) => value.clone(),
        _ => Constant::Other,
    }
}

/// The same text for equal values, whatever the order of their sets.
fn canonical(value: &Constant) -> String {
    let each = |items: &[Constant]| items.iter().map(canonical).collect::<Vec<_>>();
    match value {
        Constant::Sequence(items) => format!("[{}]", each(items).join(",")),
        Constant::Set(items) => {
            let mut parts = each(items);
            parts.sort_unstable();
            format!("{{{}}}", parts.join(","))
        }
        Constant::Text(_) | Constant::None => format!("{value:?}"),
        _ => format!("{:?}", as_number(value)),
    }
}

/// The tokens and lines that one call has taken, which a rerun of it is given again.
#[derive(Default)]
struct TakenTokens {
    text: Vec<u8>,
    ends: Vec<usize>,
    /// Whether the last was a line. Its end stays unread, as that of a token's line does.
    has_ended_line: bool,
    /// What `peek` has seen before each that was a line.
    peeked: HashMap<usize, Vec<u8>>,
}

impl TakenTokens {
    fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.peeked.clear();
        self.has_ended_line = false;
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

struct Replay<'a> {
    source: &'a mut dyn TokenSource,
    rules: Rules,
    taken: &'a mut TakenTokens,
    next: usize,
}

impl Replay<'_> {
    fn take(&mut self, piece: Range<usize>, is_line: bool) {
        let text = &self.source.ahead(0)[piece.clone()];
        self.taken.text.extend_from_slice(if is_line { text.trim_ascii() } else { text });
        self.taken.ends.push(self.taken.text.len());
        self.taken.has_ended_line = is_line;
        self.source.advance(piece.end);
    }
}

impl Host for Replay<'_> {
    fn token(&mut self, is_taken: bool) -> &[u8] {
        if self.next == self.taken.ends.len() {
            let token = next_token(self.source, self.rules);
            if !is_taken || token.is_empty() {
                return &self.source.ahead(0)[token];
            }
            self.take(token, false);
        }
        let index = self.next;
        self.next += usize::from(is_taken);
        self.taken.peeked.get(&index).map_or_else(|| self.taken.get(index), Vec::as_slice)
    }

    fn rest_of_line(&mut self) -> &[u8] {
        if self.next == self.taken.ends.len() {
            let token = next_token(self.source, self.rules);
            self.taken.peeked.insert(self.next, self.source.ahead(0)[token].into());
            let start = usize::from(self.taken.has_ended_line && !self.source.ahead(0).is_empty());
            let end = find(self.source, start, |&byte| byte == b'\n');
            self.take(start..end, true);
        }
        self.next += 1;
        self.taken.get(self.next - 1)
    }

    fn rewind(&mut self) {
        self.next = 0;
    }
}
