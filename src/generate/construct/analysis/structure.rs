//! Conditions on a whole list or text: its order, its members, a pattern, a graph.

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, Repetition};

use super::Analyser;
use super::symbol::{FieldPart, FixedPoint, Symbol};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::Node;
use crate::engine::regex::{Node as RegexNode, Regex};
use crate::generate::construct::constraints::{Direction, EdgeList};
use crate::generate::construct::patterns::{alphabet_of, is_one_class};
use crate::generate::construct::variables::{ListSummary, Variable};
use crate::lang::ast::{Call, Expression, FIRST_ITERABLE, Relation};

impl<'a> Analyser<'a, '_> {
    fn require_order(&mut self, low: Node, high: Node) {
        let holds = self.constraints.binary(Binary::AtMost, low, high);
        self.assume(holds.into());
    }

    fn require_equal(&mut self, a: Node, b: Node) {
        let holds = self.constraints.binary(Binary::Equal, a, b);
        self.assume(holds.into());
    }

    /// Whether the current code runs for every case, and for every item of the lists around it.
    fn is_unconditional(&self) -> bool {
        self.guard == Node::TRUE && self.is_visited == Node::TRUE
    }

    /// The values that the variable at `column` takes in one list all differ.
    pub(super) fn require_distinct(&mut self, column: usize) -> Option<()> {
        let distinct = self.variable(Variable::ListSummary(ListSummary::Distinct(0), column))?;
        let count = self.constraints.variables.count(column)?;
        self.require_equal(distinct, count);
        Some(())
    }

    /// `arranged == other`, where the first is `sorted(a)`, `set(a)` or both.
    pub(super) fn require_same_items(
        &mut self,
        arranged: &Symbol<'a>,
        other: &Symbol<'a>,
    ) -> Option<()> {
        let list = arranged.members();
        let is_alphabet = matches!(other.members(), Symbol::Letters(_));
        if matches!(arranged, Symbol::Set(_))
            && (is_alphabet || matches!(list, Symbol::Flattened(_) | Symbol::Generated(..)))
        {
            // That each member occurs is left to chance, which a large case has plenty of.
            self.require_among(list, other.members());
        }
        let column = self.column(list).filter(|_| arranged.whole().is_none())?;
        if let Symbol::Sorted(items, is_reversed) = arranged
            && other.whole() == list.whole()
        {
            let field =
                self.constraints.variables.field_of(column).filter(|_| self.is_unconditional())?;
            let direction = if *is_reversed { Direction::Descending } else { Direction::Ascending };
            self.constraints.fields[field].direction = Some(direction);
            return if let Symbol::Set(_) = **items {
                self.require_distinct(column)
            } else {
                Some(())
            };
        }
        if let (Symbol::Sorted(..), Symbol::Sorted(..), Some(original)) =
            (arranged, other, self.column(other.members()))
        {
            return self.require_rearranged([column, original]);
        }
        let range = self.as_range(other.members());
        let members = range.as_ref().unwrap_or(other.members());
        if !matches!(members, Symbol::Range(_)) && Self::listed(members).is_none() {
            return None;
        }
        self.require_among(list, members);
        let (own, wanted) = (self.len(arranged)?, self.len(range.as_ref().unwrap_or(other))?);
        self.require_equal(own, wanted);
        let is_permutation = matches!(members, Symbol::Range(_))
            && matches!(arranged, Symbol::Sorted(items, _) if items.whole().is_some());
        if is_permutation { self.require_distinct(column) } else { Some(()) }
    }

    fn require_rearranged(&mut self, mut columns: [usize; 2]) -> Option<()> {
        columns.sort_unstable();
        let is_unconditional = self.is_unconditional();
        let ([original, copy], variables) = (columns, &mut self.constraints.variables);
        let is_of_numbers = |&column: &usize| {
            variables
                .schema
                .fields
                .get(column)
                .is_some_and(|field| !field.is_text() && field.depth() == 1)
        };
        if !columns.iter().all(is_of_numbers) || original == copy || !is_unconditional {
            return None;
        }
        let [own, other] = [variables.count(copy)?, variables.count(original)?];
        self.constraints.fields[copy].original = Some(original);
        self.require_equal(own, other);
        Some(())
    }

    /// The range that something like `[i + 1 for i in range(n)]` is.
    fn as_range(&mut self, items: &Symbol<'a>) -> Option<Symbol<'a>> {
        let Symbol::Generated(_, names) = items else { return None };
        let (len, mut first) = (self.len(names.get(FIRST_ITERABLE)?)?, None);
        let guard = self.guard;
        self.for_each(items, &mut |this, item| {
            first = if let Symbol::Position { offset, .. } = item { Some(offset) } else { None }
                .filter(|_| this.guard == guard);
        });
        let first = self.graph().constant(first?);
        Some(Symbol::Range([first.into(), self.constraints.binary(Binary::Add, first, len).into()]))
    }

    pub(super) fn require_match(
        &mut self,
        pattern: &'a Expression,
        text: &'a Expression,
    ) -> Option<()> {
        let (Symbol::Text(pattern), text) = (self.evaluate(pattern), self.evaluate(text)) else {
            return None;
        };
        let regex = Regex::parse(&pattern, 0).ok().filter(|_| pattern.is_ascii())?;
        let pattern = hir_of(&regex.root, regex.flags)?;
        let alphabet = alphabet_of(&pattern);
        self.for_each(&text, &mut |this, character| {
            if let Symbol::Character(code) = character {
                let node =
                    this.constraints.is_among(code.node, alphabet.iter().map(|&byte| byte.into()));
                this.assume(FixedPoint { node, ..code });
            }
        });
        let FieldPart { field, level, .. } = self.as_text(&text)?;
        let (len, properties) =
            (self.constraints.variables.len(field, level)?, pattern.properties());
        let [least, most] = [properties.minimum_len(), properties.maximum_len()]
            .map(|limit| limit.map(|limit| self.graph().constant(limit as i128)));
        if let Some(least) = least {
            self.require_order(least, len);
        }
        if let Some(most) = most {
            self.require_order(len, most);
        }
        if self.is_unconditional() && !is_one_class(&pattern) {
            self.constraints.fields[field].pattern = Some(pattern);
        }
        Some(())
    }

    /// `test` is the name of one of `casemill`'s functions.
    pub(super) fn require_edges(&mut self, test: &str, call: &'a Call) -> Option<()> {
        let [vertices, u, v, rest @ ..] = &call.arguments[..] else { return None };
        let first = rest.first().or(call.keywords.first().map(|(_, first)| first));
        let first = first.map_or(Some(Node::ONE), |first| self.plain_number(first))?;
        let (vertices, ends) = (self.plain_number(vertices)?, [self.evaluate(u), self.evaluate(v)]);
        let beyond = self.constraints.binary(Binary::Add, first, vertices);
        let labels = Symbol::Range([first.into(), beyond.into()]);
        let lists: Vec<_> = ends.iter().filter(|end| end.whole().is_some()).collect();
        lists.iter().for_each(|list| self.require_among(list, &labels));

        let edges = self.len(lists.first()?)?;
        let fewest = self.constraints.binary(Binary::Subtract, vertices, Node::ONE);
        let pairs = self.constraints.binary(Binary::Multiply, vertices, fewest);
        let most = self.constraints.binary(Binary::ShiftRight, pairs, Node::ONE);
        match test {
            "is_tree" => self.require_equal(edges, fewest),
            "is_connected" => self.require_order(fewest, edges),
            _ => self.require_order(edges, most),
        }
        if let [children @ Symbol::Range(_), parents] | [parents, children @ Symbol::Range(_)] =
            &ends
        {
            // Parents that come before their children make a tree.
            self.for_each(
                &Symbol::Zip([parents.clone(), children.clone()].into()),
                &mut |this, edge| {
                    if let Symbol::Several(edge) = edge {
                        this.require_link(&edge[0], Relation::Less, &edge[1]);
                    }
                },
            );
            return Some(());
        }
        let mut ends = [self.column(&ends[0])?, self.column(&ends[1])?];
        ends.sort_unstable();
        let variables = &self.constraints.variables;
        let is_of_numbers =
            |&end: &usize| end < variables.schema.fields.len() && variables.level(end) == 1;
        if !ends.iter().all(is_of_numbers) || ends[0] == ends[1] {
            return None;
        }
        self.constraints.edge_lists.push(EdgeList {
            ends,
            vertices,
            first,
            applies: self.guard,
            is_simple: test != "is_connected",
            is_connected: test != "is_simple",
            is_guessed: false,
        });
        Some(())
    }
}

/// A pattern that matches all the ASCII text that `node` does in full, and perhaps more.
fn hir_of(node: &RegexNode, flags: i64) -> Option<Hir> {
    let all = |nodes: &[RegexNode]| nodes.iter().map(|it| hir_of(it, flags)).collect::<Option<_>>();
    Some(match node {
        RegexNode::Set(set) => {
            let members = (0..0x80).filter(|&byte| set.has_ascii(byte, flags));
            Hir::class(Class::Bytes(ClassBytes::new(
                members.map(|it| ClassBytesRange::new(it, it)),
            )))
        }
        RegexNode::Anchor(_) | RegexNode::Around { .. } => Hir::empty(),
        RegexNode::Group(_, body) => hir_of(body, flags)?,
        RegexNode::Sequence(parts) => Hir::concat(all(parts)?),
        RegexNode::Choice(branches) => Hir::alternation(all(branches)?),
        &RegexNode::Repeat { least, most, ref body, .. } => Hir::repetition(Repetition {
            min: least.try_into().ok()?,
            max: most.try_into().ok(),
            greedy: true,
            sub: hir_of(body, flags)?.into(),
        }),
        RegexNode::Reference(_) => return None,
    })
}
