//! The syntax of Python's regular expressions.

use std::ops::RangeInclusive;

/// The bits of Python's flags.
pub(crate) const IGNORE_CASE: i64 = 2;
const MULTILINE: i64 = 8;
const DOT_ALL: i64 = 16;
pub(crate) const ASCII: i64 = 256;
const MAX_NESTING: usize = 100;

pub(crate) struct Regex {
    pub root: Node,
    /// The name of each group, from the first on.
    pub groups: Vec<Option<String>>,
    pub flags: i64,
}

pub(crate) enum Node {
    /// One character.
    Set(CharacterSet),
    Anchor(Anchor),
    /// With its number, from 1.
    Group(usize, Box<Node>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        least: usize,
        most: usize,
        is_greedy: bool,
        body: Box<Node>,
    },
    /// The body has to match, or not to, from so many characters back.
    Around {
        back: usize,
        is_wanted: bool,
        body: Box<Node>,
    },
    /// The text of that group again.
    Reference(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    End,
    /// The end, or before a line feed that ends the text.
    LastLineEnd,
    LineStart,
    LineEnd,
    WordEdge(bool),
}

#[derive(Clone, Default)]
pub(crate) struct CharacterSet {
    is_negated: bool,
    ranges: Vec<RangeInclusive<u32>>,
    /// Each as the letter of its escape, such as `d` or `W`.
    classes: Vec<char>,
}

impl CharacterSet {
    fn of(character: char) -> Self {
        Self { ranges: vec![character.into()..=character.into()], ..Self::default() }
    }

    /// `is_in_class` tells for `d`, `s` or `w`. With `ignores_case`, the character is ASCII.
    pub fn has(&self, code: u32, ignores_case: bool, is_in_class: impl Fn(char) -> bool) -> bool {
        let is_listed = |code| self.ranges.iter().any(|range| range.contains(&code));
        let is_of_class =
            |class: &char| is_in_class(class.to_ascii_lowercase()) == class.is_lowercase();
        let has_twin = ignores_case && (code as u8).is_ascii_alphabetic() && is_listed(code ^ 0x20);
        (is_listed(code) || has_twin || self.classes.iter().any(is_of_class)) != self.is_negated
    }

    pub fn has_ascii(&self, byte: u8, flags: i64) -> bool {
        self.has(byte.into(), flags & IGNORE_CASE != 0, |class| match class {
            'd' => byte.is_ascii_digit(),
            's' => {
                matches!(byte, 0x9..=0xd | 0x20) || flags & ASCII == 0 && matches!(byte, 0x1c..0x20)
            }
            _ => byte.is_ascii_alphanumeric() || byte == b'_',
        })
    }
}

impl Node {
    /// The number of characters that it matches, if that is always the same.
    fn width(&self) -> Option<usize> {
        match self {
            Self::Set(_) => Some(1),
            Self::Anchor(_) | Self::Around { .. } => Some(0),
            Self::Group(_, body) => body.width(),
            Self::Sequence(parts) => {
                parts.iter().try_fold(0, |sum: usize, it| sum.checked_add(it.width()?))
            }
            Self::Choice(all) => all.iter().map(Self::width).reduce(|a, b| a.filter(|_| a == b))?,
            Self::Repeat { least, most, body, .. } => {
                body.width().filter(|_| least == most)?.checked_mul(*least)
            }
            Self::Reference(_) => None,
        }
    }
}

type Parsed<T> = Result<T, String>;

impl Regex {
    pub fn parse(text: &str, flags: i64) -> Parsed<Self> {
        let mut parser = RegexParser { rest: text, groups: Vec::new(), open: Vec::new(), flags };
        while let Some((letters, rest)) =
            parser.rest.strip_prefix("(?").and_then(|it| it.split_once(')'))
            && !letters.is_empty()
            && let Some(more) = letters.chars().map(flag_of).collect::<Option<Vec<_>>>()
        {
            (parser.flags, parser.rest) = (more.into_iter().fold(parser.flags, |a, b| a | b), rest);
        }
        if parser.flags & !(IGNORE_CASE | MULTILINE | DOT_ALL | ASCII) != 0 {
            return Err("its flags are not known".into());
        } else if parser.flags & IGNORE_CASE != 0 && !text.is_ascii() {
            return Err("it ignores case and is not ASCII".into());
        }
        let root = parser.choice()?;
        match parser.rest {
            "" => Ok(Self { root, groups: parser.groups, flags: parser.flags }),
            _ => Err("a `)` closes nothing".into()),
        }
    }
}

fn flag_of(letter: char) -> Option<i64> {
    let flags = [('i', IGNORE_CASE), ('m', MULTILINE), ('s', DOT_ALL), ('a', ASCII)];
    flags.into_iter().find(|&(own, _)| own == letter).map(|(_, flag)| flag)
}

struct RegexParser<'a> {
    rest: &'a str,
    groups: Vec<Option<String>>,
    /// The number of each open bracket's group, or 0.
    open: Vec<usize>,
    flags: i64,
}

impl<'a> RegexParser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Parsed<char> {
        let first = self.rest.chars().next().ok_or("it ends too early")?;
        self.rest = &self.rest[first.len_utf8()..];
        Ok(first)
    }

    fn until(&mut self, closer: char) -> Parsed<&'a str> {
        let (taken, rest) = self.rest.split_once(closer).ok_or("it ends too early")?;
        self.rest = rest;
        Ok(taken)
    }

    fn choice(&mut self) -> Parsed<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.swap_remove(0) } else { Node::Choice(branches) })
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if self.repetition().is_some() {
                return Err("a repetition has nothing to repeat".into());
            }
            let part = self.atom()?;
            parts.push(match self.repetition() {
                Some([least, most]) if least > most || matches!(part, Node::Anchor(_)) => {
                    return Err("a repetition is impossible".into());
                }
                Some([least, most]) => {
                    Node::Repeat { least, most, is_greedy: !self.eat("?"), body: part.into() }
                }
                None => part,
            });
        }
        Ok(Node::Sequence(parts))
    }

    /// The least and the most turns. Braces around anything else stand for themselves.
    fn repetition(&mut self) -> Option<[usize; 2]> {
        let signs = [("*", [0, usize::MAX]), ("+", [1, usize::MAX]), ("?", [0, 1])];
        if let Some((_, turns)) = signs.into_iter().find(|(sign, _)| self.eat(sign)) {
            return Some(turns);
        }
        let (bounds, rest) =
            self.rest.strip_prefix('{')?.split_once('}').filter(|(it, _)| !it.is_empty())?;
        let (least, most) = bounds.split_once(',').unwrap_or((bounds, bounds));
        let number = |digits: &str, default| match digits {
            "" => Some(default),
            _ => digits
                .bytes()
                .all(|it| it.is_ascii_digit())
                .then(|| digits.parse().unwrap_or(usize::MAX)),
        };
        let turns = [number(least, 0)?, number(most, usize::MAX)?];
        self.rest = rest;
        Some(turns)
    }

    fn atom(&mut self) -> Parsed<Node> {
        let is_multiline = self.flags & MULTILINE != 0;
        Ok(match self.next()? {
            '(' => return self.bracket(),
            '[' => Node::Set(self.set()?),
            '.' if self.flags & DOT_ALL != 0 => {
                Node::Set(CharacterSet { is_negated: true, ..Default::default() })
            }
            '.' => Node::Set(CharacterSet { is_negated: true, ..CharacterSet::of('\n') }),
            '^' => Node::Anchor(if is_multiline { Anchor::LineStart } else { Anchor::Start }),
            '$' => Node::Anchor(if is_multiline { Anchor::LineEnd } else { Anchor::LastLineEnd }),
            '\\' if self.eat("A") => Node::Anchor(Anchor::Start),
            '\\' if self.eat("Z") => Node::Anchor(Anchor::End),
            '\\' if self.eat("b") => Node::Anchor(Anchor::WordEdge(true)),
            '\\' if self.eat("B") => Node::Anchor(Anchor::WordEdge(false)),
            '\\' => match *self.rest.as_bytes() {
                [digit @ b'1'..=b'9', ref rest @ ..]
                    if !rest.first().is_some_and(u8::is_ascii_digit) =>
                {
                    self.next()?;
                    return self.reference(Some((digit - b'0').into()));
                }
                _ => Node::Set(self.escape()?),
            },
            character => Node::Set(CharacterSet::of(character)),
        })
    }

    fn reference(&self, group: Option<usize>) -> Parsed<Node> {
        let is_closed = |group: &usize| *group <= self.groups.len() && !self.open.contains(group);
        group
            .filter(is_closed)
            .map(Node::Reference)
            .ok_or_else(|| "it refers to no earlier group".into())
    }

    fn bracket(&mut self) -> Parsed<Node> {
        if self.eat("?P=") {
            let name = self.until(')')?;
            return self.reference(
                self.groups.iter().position(|it| it.as_deref() == Some(name)).map(|at| at + 1),
            );
        }
        let form = ["?:", "?=", "?!", "?<=", "?<!", "?P<", "?"].into_iter().find(|it| self.eat(it));
        let is_group = matches!(form, None | Some("?P<"));
        if form == Some("?") || self.open.len() >= MAX_NESTING {
            return Err("it has brackets of a rare kind".into());
        } else if is_group {
            let name = form.map(|_| self.until('>').map(String::from)).transpose()?;
            self.groups.push(name);
        }
        let number = if is_group { self.groups.len() } else { 0 };
        self.open.push(number);
        let body = Box::new(self.choice()?);
        self.open.pop();
        self.next()?;
        Ok(match form {
            None | Some("?P<") => Node::Group(number, body),
            Some("?:") => Node::Sequence(vec![*body]),
            Some(form) => {
                let back = if form.contains('<') { body.width() } else { Some(0) };
                let back = back.ok_or("it looks behind for text of no fixed length")?;
                Node::Around { back, is_wanted: form.ends_with('='), body }
            }
        })
    }

    fn escape(&mut self) -> Parsed<CharacterSet> {
        Ok(CharacterSet::of(match self.next()? {
            class @ ('d' | 'D' | 's' | 'S' | 'w' | 'W') => {
                return Ok(CharacterSet { classes: vec![class], ..Default::default() });
            }
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'f' => '\x0c',
            'v' => '\x0b',
            other if other.is_ascii_alphanumeric() => return Err(format!("it has `\\{other}`")),
            other => other,
        }))
    }

    fn set(&mut self) -> Parsed<CharacterSet> {
        let mut set = CharacterSet { is_negated: self.eat("^"), ..Default::default() };
        while set.ranges.is_empty() && set.classes.is_empty() || !self.eat("]") {
            let mut member = self.member()?;
            if !self.rest.starts_with("-]") && self.eat("-") {
                match (&mut member.ranges[..], &self.member()?.ranges[..]) {
                    ([first], [last]) if first.start() <= last.end() => {
                        *first = *first.start()..=*last.end()
                    }
                    _ => return Err("it has a range that is none".into()),
                }
            }
            set.ranges.extend(member.ranges);
            set.classes.extend(member.classes);
        }
        Ok(set)
    }

    fn member(&mut self) -> Parsed<CharacterSet> {
        match self.next()? {
            '\\' => self.escape(),
            character => Ok(CharacterSet::of(character)),
        }
    }
}
