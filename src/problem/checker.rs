//! A problem file's `check`, run on one answer at a time.

use foldhash::HashMap;

use super::{ProblemFile, Rules};
use crate::engine::native::{EntryId, Host, Machine};
use crate::lang::Constant;
use crate::schema::Cases;
use crate::wording::{contrast, counted, quote};

/// An output, token by token.
pub(crate) trait TokenSource {
    /// The next token, or nothing at the end.
    fn peek(&mut self) -> &[u8];
    /// Steps over the first `len` bytes of the token that was seen last.
    fn advance(&mut self, len: usize);
}

impl TokenSource for &[u8] {
    fn peek(&mut self) -> &[u8] {
        *self = self.trim_ascii_start();
        self.split(u8::is_ascii_whitespace).next().unwrap_or_default()
    }

    fn advance(&mut self, len: usize) {
        *self = &self[len..];
    }
}

/// What `check` makes of an answer, or why it refuses it.
pub(crate) type CheckResult = Result<Constant, String>;

pub(crate) struct Checker<'p> {
    machine: Machine<'p>,
    entry: EntryId,
    prefix: &'p [String],
    rules: Rules,
    taken: TakenTokens,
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
            taken: TakenTokens::default(),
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
        while let Some(expected) = tokens.next() {
            let mut found = source.peek();
            // The answer may go on right after it.
            if tokens.peek().is_none() && prefix.as_bytes().ends_with(expected) {
                found = &found[..found.len().min(expected.len())];
            }
            if !self.rules.same_text(expected, found) {
                let [expected, found] = contrast([expected, found], self.rules.ignore_case);
                return Err(format!("expected {expected}, received {found}"));
            }
            source.advance(expected.len());
        }
        self.taken.text.clear();
        self.taken.ends.clear();
        let host = &mut Replay { source, taken: &mut self.taken, next: 0 };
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
        match answer.peek() {
            [] => Ok(finding),
            extra => Err(format!("`check` does not read the token {}", quote(extra))),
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

/// The tokens that one call has taken, which a rerun of it is given again.
#[derive(Default)]
struct TakenTokens {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl TakenTokens {
    fn get(&self, index: usize) -> &[u8] {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

struct Replay<'a> {
    source: &'a mut dyn TokenSource,
    taken: &'a mut TakenTokens,
    next: usize,
}

impl Host for Replay<'_> {
    fn token(&mut self, is_taken: bool) -> &[u8] {
        if self.next == self.taken.ends.len() {
            if !is_taken {
                return self.source.peek();
            }
            let token = self.source.peek();
            let len @ 1.. = token.len() else { return &[] };
            self.taken.text.extend_from_slice(token);
            self.taken.ends.push(self.taken.text.len());
            self.source.advance(len);
        }
        self.next += usize::from(is_taken);
        self.taken.get(self.next - usize::from(is_taken))
    }

    fn rewind(&mut self) {
        self.next = 0;
    }
}
