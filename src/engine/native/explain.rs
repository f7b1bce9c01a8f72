//! What the values of a failing `assert` show, in words.

use super::ir::{Query, Witness, Witnesses};
use super::raw::{Object, View};
use super::runtime::{constant_of, items_of, shown};
use crate::lang::Constant;
use crate::wording::excerpt;

const MAX_MESSAGE_LEN: usize = 200;
/// A larger value is only shown.
const MAX_EXAMINED_BYTES: usize = 256 << 20;

/// One thing that was found, about the field or variable `name` and perhaps its `item`.
pub(super) struct Observation<'a> {
    pub text: String,
    pub name: &'a str,
    pub item: Option<usize>,
    /// The value, if that is an integer.
    pub number: Option<i64>,
}

impl Witnesses {
    pub(super) fn observations(&self, values: &[View]) -> Vec<Observation<'_>> {
        let mut observations: Vec<Observation> = Vec::new();
        for observation in self.witnesses.iter().filter_map(|witness| witness.observe(values)) {
            if observations.iter().all(|earlier| earlier.text != observation.text) {
                observations.push(observation);
            }
        }
        observations
    }

    pub(super) fn message(&self, values: &[View]) -> Option<String> {
        self.message.map(|message| match constant_of(values[message], MAX_EXAMINED_BYTES) {
            Constant::Text(text) => excerpt(text.as_bytes(), MAX_MESSAGE_LEN),
            _ => shown(values[message]),
        })
    }
}

/// The items of a sequence, a set or a string.
fn members(value: View) -> Option<Vec<Constant>> {
    match constant_of(value, MAX_EXAMINED_BYTES) {
        Constant::Sequence(items) | Constant::Set(items) => Some(items),
        Constant::Text(text) => {
            Some(text.chars().map(|character| Constant::Text(character.into())).collect())
        }
        _ => None,
    }
}

impl Witness {
    fn observe(&self, values: &[View]) -> Option<Observation<'_>> {
        let integer = |&witness: &usize| {
            if let Object::Int(index) = values[witness].object() { index.to_i128() } else { None }
        };
        let mut path: Vec<_> = self.positions.iter().map(integer).collect::<Option<_>>()?;
        let (mut value, mut character) = (values[self.value], None);
        for index in self.indices.iter().map(integer) {
            let index = index?;
            let position = |len: usize| {
                usize::try_from(if index < 0 { index + len as i128 } else { index }).ok()
            };
            match (value.object(), items_of(value.object())) {
                (_, Some((_, len, mut items))) => value = items.nth(position(len)?)?,
                (Object::Str(text), _) => {
                    character = Some(char::from_u32(text.codes().nth(position(text.len())?)?)?)
                }
                _ => return None,
            }
            path.push(index);
        }
        let name = path.iter().fold(self.name.clone(), |name, index| format!("{name}[{index}]"));
        let (text, found) = match character {
            Some(character) => (format!("{name} = {character:?}"), None),
            None => self.query.answer(&name, value, values)?,
        };
        let item = path.first().and_then(|&index| usize::try_from(index).ok()).or(found);
        let number = match value.object() {
            Object::Int(number) => number.to_i128().and_then(|it| it.try_into().ok()),
            _ => None,
        };
        Some(Observation { text, name: &self.name, item, number })
    }
}

impl Query {
    /// The words, and the item that they are about if there is one.
    fn answer(self, name: &str, value: View, values: &[View]) -> Option<(String, Option<usize>)> {
        let whole = || Some((format!("{name} = {}", shown(value)), None));
        if let (Self::Len, Some((_, len, _))) = (self, items_of(value.object())) {
            return Some((format!("len({name}) = {len}"), None));
        }
        let Some(items) = (!matches!(self, Self::Value)).then(|| members(value)).flatten() else {
            return whole();
        };
        let (mut positions, is_less) =
            (0..items.len(), |a: usize, b: usize| items[a].is_less(&items[b]));
        let about = |at: usize| format!("{name}[{at}] = {}", items[at]);
        let found = match self {
            Self::Len => return Some((format!("len({name}) = {}", items.len()), None)),
            Self::Sum => {
                let sum = items.iter().try_fold(0i128, |sum, item| {
                    if let Constant::Integer(item) = *item { sum.checked_add(item) } else { None }
                });
                return sum.map(|sum| (format!("sum({name}) = {sum}"), None)).or_else(whole);
            }
            _ if matches!(value.object(), Object::Table(..)) => None,
            Self::Least => positions
                .reduce(|best, next| if is_less(next, best) { next } else { best })
                .map(|at| (about(at), at)),
            Self::Greatest => positions
                .reduce(|best, next| if is_less(best, next) { next } else { best })
                .map(|at| (about(at), at)),
            Self::Disorder | Self::Repeat => {
                let mut seen = foldhash::HashMap::default();
                let repeat = positions
                    .clone()
                    .find_map(|at| Some([seen.insert(format!("{:?}", items[at]), at)?, at]));
                let mut fall =
                    || positions.find(|&at| at > 0 && is_less(at, at - 1)).map(|at| [at - 1, at]);
                let pair = if matches!(self, Self::Repeat) { repeat } else { fall() };
                pair.map(|[earlier, later]| {
                    (format!("{}, {}", about(earlier), about(later)), later)
                })
            }
            Self::BadEdge { witnesses: [vertices, others], is_tree } => {
                let (Object::Int(vertices), others) =
                    (values[vertices].object(), members(values[others])?)
                else {
                    return whole();
                };
                let edge = bad_edge(vertices.to_i128()?, &items, &others, is_tree);
                edge.map(|(at, why)| {
                    (format!("{} and its other end {}, {why}", about(at), others[at]), at)
                })
            }
            Self::NotAmong(allowed) => {
                let allowed: foldhash::HashSet<_> =
                    members(values[allowed])?.iter().map(|item| format!("{item:?}")).collect();
                positions
                    .find(|&at| !allowed.contains(&format!("{:?}", items[at])))
                    .map(|at| (about(at), at))
            }
            Self::Value => None,
        };
        found.map(|(text, at)| (text, Some(at))).or_else(whole)
    }
}

fn bad_edge(
    vertices: i128,
    ends: &[Constant],
    others: &[Constant],
    is_tree: bool,
) -> Option<(usize, &'static str)> {
    let (mut seen, mut leaders) = (foldhash::HashSet::default(), foldhash::HashMap::default());
    for (at, edge) in ends.iter().zip(others).enumerate() {
        let (&Constant::Integer(a), &Constant::Integer(b)) = edge else { return None };
        let [this, that] = [a, b].map(|mut vertex| {
            while let Some(&parent) = leaders.get(&vertex) {
                let grandparent = *leaders.get(&parent).unwrap_or(&parent);
                leaders.insert(vertex, grandparent);
                vertex = grandparent;
            }
            vertex
        });
        let why = if a.min(b) < 1 || a.max(b) > vertices {
            "which are not both vertices"
        } else if a == b {
            "which make a loop"
        } else if !seen.insert((a.min(b), a.max(b))) {
            "which repeat an edge"
        } else if this == that && is_tree {
            "which close a cycle"
        } else {
            if this != that {
                leaders.insert(this, that);
            }
            continue;
        };
        return Some((at, why));
    }
    None
}
