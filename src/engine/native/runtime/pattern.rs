//! `re.fullmatch`, by backtracking. An automaton would need a state for each turn of
//! `[a-z]{1,1000000}`.

use foldhash::HashSet;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use super::text::ascii;
use super::{Meter, Runtime, size};
use crate::engine::native::raw::{Outcome, Str};
use crate::engine::regex::parse_pattern;

/// After so many dead ends a match notes where it has been, so that it takes no exponential time.
const MAX_UNNOTED_FAILURES: usize = 1000;
const MAX_NOTED: usize = 1 << 20;

enum Step {
    /// So many bytes of a set, as many as there are at first.
    Run {
        set: Box<[bool; 256]>,
        least: usize,
        most: usize,
    },
    Look(Look),
    /// Goes on, or failing that at the other step.
    Fork(usize),
    Jump(usize),
    /// Sets a loop's counter to 0.
    Enter(usize),
    /// Starts another turn of a loop, or leaves it for `exit`.
    Repeat {
        counter: usize,
        least: usize,
        most: usize,
        exit: usize,
    },
}

pub(crate) struct Pattern {
    steps: Vec<Step>,
    counters: usize,
}

/// How many turns a loop has begun, and where in the text the last one did.
#[derive(Clone, Copy, Default)]
struct Counter {
    turns: usize,
    start: usize,
}

/// What to do after a dead end.
enum Choice {
    /// Go on at `step`, from each position from `last` down to `first`.
    Retry {
        step: usize,
        first: usize,
        last: usize,
    },
    Restore(usize, Counter),
}

#[derive(Default)]
pub(super) struct Matcher {
    choices: Vec<Choice>,
    counters: Vec<Counter>,
    /// Steps, each with a position and the counters that it has been reached with.
    visited: HashSet<Vec<usize>>,
}

impl Pattern {
    pub fn new(python: &str) -> Result<Self, String> {
        let mut pattern = Self { steps: Vec::new(), counters: 0 };
        pattern.add(&parse_pattern(python)?);
        Ok(pattern)
    }

    fn add(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => {
                literal.0.iter().for_each(|&byte| self.add_run(|it| it == byte, 1, 1))
            }
            HirKind::Class(class) => self.add_run(|byte| has(class, byte), 1, 1),
            &HirKind::Look(look) => self.steps.push(Step::Look(look)),
            HirKind::Capture(capture) => self.add(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.add(part)),
            HirKind::Repetition(repetition) => self.add_loop(repetition),
            HirKind::Alternation(branches) => {
                let mut ends = Vec::new();
                for branch in branches {
                    let fork = self.reserve_step();
                    self.add(branch);
                    ends.push(self.reserve_step());
                    self.steps[fork] = Step::Fork(self.steps.len());
                }
                self.add_run(|_| false, 1, 1);
                let after = self.steps.len();
                ends.into_iter().for_each(|end| self.steps[end] = Step::Jump(after));
            }
        }
    }

    fn reserve_step(&mut self) -> usize {
        self.steps.push(Step::Jump(0));
        self.steps.len() - 1
    }

    fn add_run(&mut self, has: impl Fn(u8) -> bool, least: usize, most: usize) {
        self.steps.push(Step::Run {
            set: Box::new(std::array::from_fn(|byte| has(byte as u8))),
            least,
            most,
        });
    }

    fn add_loop(&mut self, Repetition { min, max, sub, .. }: &Repetition) {
        let (least, most) = (*min as usize, max.map_or(usize::MAX, |most| most as usize));
        match sub.kind() {
            HirKind::Class(class) => return self.add_run(|byte| has(class, byte), least, most),
            HirKind::Literal(literal) if literal.0.len() == 1 => {
                return self.add_run(|byte| byte == literal.0[0], least, most);
            }
            _ => self.counters += 1,
        }
        let counter = self.counters - 1;
        self.steps.push(Step::Enter(counter));
        let head = self.reserve_step();
        self.add(sub);
        self.steps.push(Step::Jump(head));
        self.steps[head] = Step::Repeat { counter, least, most, exit: self.steps.len() };
    }
}

fn has(class: &Class, byte: u8) -> bool {
    match class {
        Class::Bytes(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte))
        }
        Class::Unicode(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte.into()))
        }
    }
}

fn sees(look: Look, text: &[u8], at: usize) -> bool {
    let is_word =
        |at: usize| text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    match look {
        Look::Start => at == 0,
        Look::End => at == text.len(),
        _ => is_word(at.wrapping_sub(1)) != is_word(at),
    }
}

impl Matcher {
    fn is_full_match(&mut self, pattern: &Pattern, text: &[u8], meter: Meter) -> Outcome<bool> {
        self.choices.clear();
        self.counters.clear();
        self.counters.resize(pattern.counters, Counter::default());
        self.visited.clear();
        let mut start = Some((0, 0));
        for failures in 0.. {
            let Some((step, at)) = start else { break };
            if self.follow(pattern, text, (step, at), failures > MAX_UNNOTED_FAILURES, meter)? {
                return Ok(true);
            }
            start = self.backtrack();
        }
        Ok(false)
    }

    /// Goes on from a step and a position, until the match is whole or has met a dead end.
    fn follow(
        &mut self,
        pattern: &Pattern,
        text: &[u8],
        (mut step, mut at): (usize, usize),
        notes: bool,
        meter: Meter,
    ) -> Outcome<bool> {
        while let Some(current) = pattern.steps.get(step) {
            meter.afford(size_of_val(&self.choices[..]))?;
            self.choices.try_reserve(2)?;
            step += 1;
            match *current {
                Step::Run { ref set, least, most } => {
                    let len = text[at..]
                        .iter()
                        .take(most)
                        .take_while(|&&byte| set[usize::from(byte)])
                        .count();
                    meter.spend(8 + len)?;
                    if len < least {
                        return Ok(false);
                    }
                    self.choices.extend((len > least).then(|| Choice::Retry {
                        step,
                        first: at + least,
                        last: at + len - 1,
                    }));
                    at += len;
                }
                Step::Look(look) if sees(look, text, at) => {}
                Step::Look(_) => return Ok(false),
                Step::Fork(other) => {
                    self.choices.push(Choice::Retry { step: other, first: at, last: at })
                }
                Step::Jump(target) => step = target,
                Step::Enter(counter) => self.set(counter, Counter { turns: 0, start: usize::MAX }),
                Step::Repeat { counter, least, most, exit } => {
                    meter.spend(8)?;
                    let Counter { turns, start } = self.counters[counter];
                    if notes && !self.note(step, at) {
                        return Ok(false);
                    } else if turns >= least && (turns == most || start == at) {
                        step = exit;
                        continue;
                    }
                    self.choices.extend((turns >= least).then_some(Choice::Retry {
                        step: exit,
                        first: at,
                        last: at,
                    }));
                    // Beyond the least, only a loop with a bound has to count.
                    let turns = if most == usize::MAX { least.min(turns + 1) } else { turns + 1 };
                    self.set(counter, Counter { turns, start: at });
                }
            }
        }
        Ok(at == text.len())
    }

    fn set(&mut self, counter: usize, value: Counter) {
        self.choices
            .push(Choice::Restore(counter, std::mem::replace(&mut self.counters[counter], value)));
    }

    /// Returns whether the match has not been in this state before.
    fn note(&mut self, step: usize, at: usize) -> bool {
        let counters = self
            .counters
            .iter()
            .map(|counter| 2 * counter.turns + usize::from(counter.start == at));
        let state = [step, at].into_iter().chain(counters).collect();
        if self.visited.len() < MAX_NOTED {
            self.visited.insert(state)
        } else {
            !self.visited.contains(&state)
        }
    }

    fn backtrack(&mut self) -> Option<(usize, usize)> {
        loop {
            match self.choices.pop()? {
                Choice::Restore(counter, value) => self.counters[counter] = value,
                Choice::Retry { step, first, last } => {
                    self.choices.extend((first < last).then(|| Choice::Retry {
                        step,
                        first,
                        last: last - 1,
                    }));
                    return Some((step, last));
                }
            }
        }
    }
}

pub(super) fn matches(runtime: &mut Runtime, pattern: i64, text: Str) -> Outcome<bool> {
    let (pattern, meter) = (&runtime.state.patterns[size(pattern)], runtime.meter());
    runtime.state.scratch.matcher.is_full_match(pattern, &ascii(text)?, meter)
}
