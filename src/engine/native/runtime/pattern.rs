//! Regular expressions, by backtracking as in Python. An automaton would need a state for each turn
//! of `[a-z]{1,1000000}`, and could not refer to a group.

use std::sync::Arc;

use foldhash::HashSet;

use super::letters::{decimal_digit, is_alphanumeric};
use super::text::{is_space, utf8};
use super::{Meter, Runtime, size, unsupported};
use crate::engine::native::raw::{Outcome, Str};
use crate::engine::regex::{ASCII, Anchor, CharacterSet, IGNORE_CASE, Node, Regex};

/// After so many dead ends a match notes where it has been, so that it takes no exponential time.
const MAX_UNNOTED_FAILURES: usize = 1000;
const MAX_NOTED: usize = 1 << 20;
const MAX_CACHED: usize = 64;
const NOWHERE: usize = usize::MAX;

enum Step {
    /// So many characters of a set, as many as there are at first.
    Run {
        ascii: Box<[bool; 128]>,
        set: CharacterSet,
        least: usize,
        most: usize,
    },
    Anchor(Anchor),
    /// Goes on, or failing that at the other step.
    Fork(usize),
    Jump(usize),
    /// Notes the position in a counter.
    Mark(usize),
    /// Sets a loop's counter to 0.
    Enter(usize),
    /// Starts another turn of a loop, or leaves it for `exit`.
    Repeat {
        counter: usize,
        least: usize,
        most: usize,
        is_greedy: bool,
        exit: usize,
    },
    /// Tries the steps up to `exit` apart.
    Around {
        back: usize,
        is_wanted: bool,
        exit: usize,
    },
    Reference(usize),
    Accept,
}

struct Pattern {
    steps: Vec<Step>,
    /// The first ones are the start and the end of each group.
    counters: usize,
    groups: Vec<Option<String>>,
    flags: i64,
    /// Whether a state that has been reached before is sure to be a dead end.
    may_note: bool,
}

/// How many turns a loop has begun, and where in the text the last one did.
#[derive(Clone, Copy)]
struct Register {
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
    /// Take another turn of a lazy loop, which goes on at `step`.
    Turn {
        step: usize,
        counter: usize,
        next: Register,
    },
    Restore(usize, Register),
}

#[derive(Default)]
pub(super) struct Matcher {
    /// With the text and the flags of each.
    cache: Vec<(Vec<u8>, i64, Arc<Pattern>)>,
    choices: Vec<Choice>,
    counters: Vec<Register>,
    failures: usize,
    /// Steps, each with a position and the counters that it has been reached with.
    visited: HashSet<Vec<usize>>,
}

impl Pattern {
    fn new(Regex { root, groups, flags }: Regex) -> Self {
        let counters = 2 * (groups.len() + 1);
        let mut pattern = Self { steps: Vec::new(), counters, groups, flags, may_note: true };
        pattern.add(Node::Group(0, root.into()));
        pattern.steps.push(Step::Accept);
        pattern
    }

    fn add(&mut self, node: Node) {
        match node {
            Node::Set(set) => self.add_run(set, 1, 1),
            Node::Anchor(anchor) => self.steps.push(Step::Anchor(anchor)),
            Node::Group(number, body) => {
                self.steps.push(Step::Mark(2 * number));
                self.add(*body);
                self.steps.push(Step::Mark(2 * number + 1));
            }
            Node::Sequence(parts) => parts.into_iter().for_each(|part| self.add(part)),
            Node::Choice(branches) => {
                let mut ends = Vec::new();
                for branch in branches {
                    let fork = self.reserve_step();
                    self.add(branch);
                    ends.push(self.reserve_step());
                    self.steps[fork] = Step::Fork(self.steps.len());
                }
                self.add_run(CharacterSet::default(), 1, 1);
                let after = self.steps.len();
                for end in ends {
                    self.steps[end] = Step::Jump(after);
                }
            }
            Node::Repeat { least, most, is_greedy, body } => match *body {
                Node::Set(set) if is_greedy => self.add_run(set, least, most),
                body => {
                    let counter = self.counters;
                    self.counters += 1;
                    self.steps.push(Step::Enter(counter));
                    let head = self.reserve_step();
                    self.add(body);
                    self.steps.push(Step::Jump(head));
                    self.steps[head] =
                        Step::Repeat { counter, least, most, is_greedy, exit: self.steps.len() };
                }
            },
            Node::Around { back, is_wanted, body } => {
                let head = self.reserve_step();
                self.add(*body);
                self.steps.push(Step::Accept);
                (self.steps[head], self.may_note) =
                    (Step::Around { back, is_wanted, exit: self.steps.len() }, false);
            }
            Node::Reference(group) => {
                self.steps.push(Step::Reference(group));
                self.may_note = false;
            }
        }
    }

    fn reserve_step(&mut self) -> usize {
        self.steps.push(Step::Accept);
        self.steps.len() - 1
    }

    fn add_run(&mut self, set: CharacterSet, least: usize, most: usize) {
        let ascii = Box::new(std::array::from_fn(|byte| set.has_ascii(byte as u8, self.flags)));
        self.steps.push(Step::Run { ascii, set, least, most });
    }

    /// For a character beyond ASCII.
    fn is_in_class(&self, class: char, code: u32) -> bool {
        self.flags & ASCII == 0
            && match class {
                'd' => decimal_digit(code).is_some(),
                's' => is_space(code),
                _ => is_alphanumeric(code),
            }
    }

    fn sees(&self, anchor: Anchor, text: Str, at: usize) -> bool {
        let code_at = |at: usize| (at < text.len()).then(|| text.code(at));
        let is_feed = |at| code_at(at) == Some(b'\n'.into());
        let is_word = |at| match code_at(at) {
            Some(code @ 0x80..) => self.is_in_class('w', code),
            code => {
                code.is_some_and(|code| (code as u8).is_ascii_alphanumeric() || code as u8 == b'_')
            }
        };
        match anchor {
            Anchor::Start => at == 0,
            Anchor::End => at == text.len(),
            Anchor::LastLineEnd => at + usize::from(is_feed(at)) == text.len(),
            Anchor::LineStart => at == 0 || is_feed(at - 1),
            Anchor::LineEnd => at == text.len() || is_feed(at),
            Anchor::WordEdge(is_wanted) => {
                !text.is_empty() && (is_word(at.wrapping_sub(1)) != is_word(at)) == is_wanted
            }
        }
    }
}

/// One attempt to match.
#[derive(Clone, Copy)]
struct Task<'a> {
    pattern: &'a Pattern,
    text: Str<'a>,
    /// The least position that it may end at.
    least_end: usize,
    meter: Meter<'a>,
}

impl Matcher {
    fn pattern(&mut self, text: Str, flags: i64) -> Outcome<Arc<Pattern>> {
        let text = utf8(text);
        if let Some((.., pattern)) = self.cache.iter().find(|it| it.0 == *text && it.1 == flags) {
            return Ok(pattern.clone());
        }
        let pattern = match Regex::parse(&String::from_utf8_lossy(&text), flags) {
            Ok(regex) => Arc::new(Pattern::new(regex)),
            Err(why) => return unsupported(format!("this pattern is not supported: {why}")),
        };
        self.cache.truncate(MAX_CACHED);
        self.cache.insert(0, (text.into_owned(), flags, pattern.clone()));
        Ok(pattern)
    }

    /// Whether the steps from `step` on match at a position. If not, the counters are as before.
    fn matches(&mut self, task: Task, step: usize, at: usize) -> Outcome<bool> {
        let (floor, mut next) = (self.choices.len(), Some((step, at)));
        while let Some((step, at)) = next {
            if self.follow(task, step, at)? {
                return Ok(true);
            }
            (self.failures, next) = (self.failures + 1, self.backtrack(floor));
        }
        Ok(false)
    }

    /// Goes on until the match is whole or has met a dead end.
    fn follow(&mut self, task: Task, mut step: usize, mut at: usize) -> Outcome<bool> {
        let Task { pattern, text, least_end, meter } = task;
        loop {
            meter.afford(size_of_val(&self.choices[..]))?;
            self.choices.try_reserve(2)?;
            step += 1;
            match pattern.steps[step - 1] {
                Step::Run { ref ascii, ref set, least, most } => {
                    let has = |&code: &u32| match ascii.get(code as usize) {
                        Some(&has) => has,
                        None => set.has(code, false, |class| pattern.is_in_class(class, code)),
                    };
                    let len = text.slice(at..text.len()).codes().take(most).take_while(has).count();
                    meter.spend(8 + len)?;
                    if len < least {
                        return Ok(false);
                    }
                    if len > least {
                        self.choices.push(Choice::Retry {
                            step,
                            first: at + least,
                            last: at + len - 1,
                        });
                    }
                    at += len;
                }
                Step::Anchor(anchor) if pattern.sees(anchor, text, at) => {}
                Step::Anchor(_) => return Ok(false),
                Step::Fork(other) => {
                    self.choices.push(Choice::Retry { step: other, first: at, last: at })
                }
                Step::Jump(target) => step = target,
                Step::Mark(counter) => self.set(counter, Register { turns: 0, start: at }),
                Step::Enter(counter) => self.set(counter, Register { turns: 0, start: NOWHERE }),
                Step::Repeat { counter, least, most, is_greedy, exit } => {
                    meter.spend(8)?;
                    let Register { turns, start } = self.counters[counter];
                    // Beyond the least, only a loop with a bound has to count.
                    let next = Register {
                        turns: if most == usize::MAX { least.min(turns + 1) } else { turns + 1 },
                        start: at,
                    };
                    if pattern.may_note
                        && self.failures > MAX_UNNOTED_FAILURES
                        && !self.note(pattern, step, at)
                    {
                        return Ok(false);
                    } else if turns < least {
                        self.set(counter, Register { start, ..next });
                    } else if turns == most || start == at {
                        step = exit;
                    } else if is_greedy {
                        self.choices.push(Choice::Retry { step: exit, first: at, last: at });
                        self.set(counter, next);
                    } else {
                        self.choices.push(Choice::Turn { step, counter, next });
                        step = exit;
                    }
                }
                Step::Around { back, is_wanted, exit } => {
                    let floor = self.choices.len();
                    let is_there = at >= back
                        && self.matches(Task { least_end: 0, ..task }, step, at - back)?;
                    // Its groups stay, but it is not tried in other ways.
                    self.choices
                        .extract_if(floor.., |it| !matches!(it, Choice::Restore(..)))
                        .for_each(drop);
                    if is_there != is_wanted {
                        return Ok(false);
                    }
                    step = exit;
                }
                Step::Reference(group) => {
                    let [start, end] = [0, 1].map(|side| self.counters[2 * group + side].start);
                    if end == NOWHERE || start > end || end - start > text.len() - at {
                        return Ok(false);
                    }
                    meter.spend(8 + end - start)?;
                    let folds = pattern.flags & IGNORE_CASE != 0;
                    let fold =
                        |code| if folds { (code as u8).to_ascii_lowercase().into() } else { code };
                    if !text
                        .slice(start..end)
                        .codes()
                        .map(fold)
                        .eq(text.slice(at..at + end - start).codes().map(fold))
                    {
                        return Ok(false);
                    }
                    at += end - start;
                }
                Step::Accept => return Ok(at >= least_end),
            }
        }
    }

    fn set(&mut self, counter: usize, value: Register) {
        self.choices
            .push(Choice::Restore(counter, std::mem::replace(&mut self.counters[counter], value)));
    }

    /// Returns whether the match has not been in this state before.
    fn note(&mut self, pattern: &Pattern, step: usize, at: usize) -> bool {
        let of_loops = self.counters.iter().skip(2 * (pattern.groups.len() + 1));
        let counters = of_loops.map(|counter| 2 * counter.turns + usize::from(counter.start == at));
        let state = [step, at].into_iter().chain(counters).collect();
        if self.visited.len() < MAX_NOTED {
            self.visited.insert(state)
        } else {
            !self.visited.contains(&state)
        }
    }

    /// Takes back the choices above the `floor`, until one has another way to go.
    fn backtrack(&mut self, floor: usize) -> Option<(usize, usize)> {
        while self.choices.len() > floor {
            match self.choices.pop()? {
                Choice::Restore(counter, value) => self.counters[counter] = value,
                Choice::Turn { step, counter, next } => {
                    self.set(counter, next);
                    return Some((step, next.start));
                }
                Choice::Retry { step, first, last } => {
                    if first < last {
                        self.choices.push(Choice::Retry { step, first, last: last - 1 });
                    }
                    return Some((step, last));
                }
            }
        }
        None
    }
}

/// Tries each start from `first` to `last` for a match that ends at `least_end` or later.
pub(super) fn find_match(
    runtime: &mut Runtime,
    pattern: Str,
    flags: i64,
    text: Str,
    first: i64,
    last: i64,
    least_end: i64,
) -> Outcome<bool> {
    let (meter, matcher) = (runtime.meter(), &mut runtime.state.scratch.matcher);
    let pattern = &matcher.pattern(pattern, flags)?;
    // These four have an ASCII letter as their other case. A reference could tell of any.
    let has_twin =
        |code| matches!(code, 0x130 | 0x131 | 0x17f | 0x212a) || code > 0x7f && !pattern.may_note;
    if pattern.flags & IGNORE_CASE != 0 && text.is_wide() && text.codes().any(has_twin) {
        return unsupported("this pattern can ignore case only in ASCII text");
    }
    matcher.choices.clear();
    matcher.counters.clear();
    matcher.counters.resize(pattern.counters, Register { turns: 0, start: NOWHERE });
    matcher.visited.clear();
    matcher.failures = 0;
    for start in size(first)..size(last).min(text.len()) + 1 {
        if matcher.matches(Task { pattern, text, least_end: size(least_end), meter }, 0, start)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Of the last match. A group's start has twice its number as its `index`, and its end one more.
pub(super) fn group_bound(runtime: &mut Runtime, index: i64) -> Outcome<Option<usize>> {
    let counter = runtime.state.scratch.matcher.counters.get(size(index));
    Ok(counter.map(|counter| counter.start).filter(|&at| at != NOWHERE))
}

pub(super) fn count_groups(runtime: &mut Runtime, pattern: Str, flags: i64) -> Outcome<usize> {
    Ok(runtime.state.scratch.matcher.pattern(pattern, flags)?.groups.len())
}

pub(super) fn named_group(
    runtime: &mut Runtime,
    pattern: Str,
    flags: i64,
    name: Str,
) -> Outcome<Option<usize>> {
    let (pattern, name) = (runtime.state.scratch.matcher.pattern(pattern, flags)?, utf8(name));
    let is_it = |own: &Option<String>| own.as_ref().is_some_and(|own| own.as_bytes() == &*name);
    Ok(pattern.groups.iter().position(is_it).map(|index| index + 1))
}
