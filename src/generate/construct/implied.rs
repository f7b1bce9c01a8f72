//! Conditions that nobody writes down: those of the layout, and what lists ask of earlier fields.

use super::constraints::{Constraints, Direction, EdgeList};
use super::variables::{ListSummary, Variable, members, nesting};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Node, Operation, Range};
use crate::generate::conditions::System;
use crate::schema::{Field, FieldKind, Length};

/// Numbers that count further are no vertices.
const MAX_VERTICES: i128 = 10_000_000;

impl Constraints<'_> {
    /// No length is negative, and no word is empty. `None` if there are too many variables.
    pub fn imply_layout(&mut self) -> Option<()> {
        for (index, field) in self.variables.schema.fields.iter().enumerate() {
            for level in 0..nesting(field) {
                let len = self.variables.len(index, level)?;
                let is_word = field.kind == FieldKind::Word && level == field.depth();
                self.add_order(if is_word { Node::ONE } else { Node::ZERO }, len, None);
            }
            if nesting(field) > 0 {
                self.variables.add(Variable::Size)?;
            }
        }
        Some(())
    }

    /// In a sorted list, a bound on the item at one end holds for all.
    pub fn imply_sorted_bounds(&mut self) {
        use Binary::{AtMost, Equal, Less};
        for (comparison, is_of_last, span) in std::mem::take(&mut self.of_ends) {
            let graph = &self.variables.graph;
            let Operation::Binary(relation @ (Less | AtMost | Equal), [a, b]) =
                *graph.operation(comparison)
            else {
                continue;
            };
            let readings = if relation == Equal {
                vec![(AtMost, [a, b]), (AtMost, [b, a])]
            } else {
                vec![(relation, [a, b])]
            };
            for (relation, [low, high]) in readings {
                let direction_of =
                    |side| self.fields.get(self.variables.index_in(side)?)?.direction;
                let is_greatest = |direction| is_of_last == (direction == Direction::Ascending);
                if direction_of(low).is_some_and(is_greatest)
                    || direction_of(high).is_some_and(|it| !is_greatest(it))
                {
                    let holds = self.binary(relation, low, high);
                    self.add(holds, Some(span));
                }
            }
        }
    }

    /// Drops the conditions on which word a field is, unless they list all that it can be.
    pub fn settle_words(&mut self, system: &System) {
        for field in 0..self.fields.len() {
            let Some(word) = self.variables.find(Variable::Word(field)) else { continue };
            let graph = &self.variables.graph;
            let has_room_for_it = |words: &[String]| system.ranges[word].high < words.len() as i128;
            if system.ranges[word].low < 0 || !has_room_for_it(&self.fields[field].words) {
                self.fields[field].words.clear();
                self.conditions.retain(|&(node, _)| graph.fields_of(node) >> word & 1 == 0);
                continue;
            }
            let lengths = self.fields[field].words.iter().map(|word| word.chars().count() as i128);
            let longest = self.constant(lengths.max().unwrap_or(0));
            let len = self.variables.len(field, self.variables.level(word));
            if let Some(len) = len {
                self.add_order(len, longest, None);
            }
        }
    }

    /// Replaces the conditions on a character alone by a list of those that meet them.
    pub fn settle_alphabets(&mut self, system: &System) {
        let (schema, mut values) = (self.variables.schema, Vec::new());
        for (index, field) in schema.fields.iter().enumerate().filter(|(_, field)| field.is_text())
        {
            let (graph, span) = (&self.variables.graph, self.place_of(index));
            let is_own = |(node, _): &mut (Node, _)| graph.fields_of(*node) == 1 << index;
            let own: Vec<_> =
                self.conditions.extract_if(.., is_own).map(|(node, _)| node).collect();
            let first = if field.kind == FieldKind::Line { b' ' } else { b'!' };
            let is_open =
                own.is_empty() && system.ranges[index].high == u32::from(char::MAX).into();
            let usual = if is_open { b'a'..=b'z' } else { first..=b'~' };
            let is_foreign = |&code: &i128| {
                let character = u32::try_from(code).ok().and_then(char::from_u32);
                !own.is_empty() && character.is_some_and(|it| it > '\u{a0}' && !it.is_whitespace())
            };
            let (graph, own) = graph.specialise(Vec::new(), &own);
            let foreign = graph.nodes().filter_map(|node| graph.value(node)).filter(is_foreign);
            let mut alphabet: Vec<_> = usual.map(i128::from).chain(foreign).collect();
            alphabet.retain(|&code| {
                graph.evaluate(&vec![code; index + 1], &mut values);
                own.iter().all(|node| values[node.index()] != 0)
            });
            let character = self.variables.node_of(index);
            let is_among = self.is_among(character, alphabet);
            self.add(is_among, span);
        }
    }

    /// The set of the variables that have values before the list of the one at `index` is begun.
    fn drawn_outside(&self, index: usize) -> u64 {
        let variables = &self.variables;
        variables.set_where(|other| {
            variables.level(other) < variables.level(index)
                && variables.turn(other) + 1 < variables.turn(index)
        })
    }

    /// Ties each sum and each count of different values to the length and the limits of its list.
    pub fn imply_summaries(&mut self, system: &System, from: usize) {
        for index in from..system.ranges.len() {
            let Variable::ListSummary(summary, of) = self.variables.all[index] else { continue };
            let Some(count) = self.variables.count(of) else { continue };
            match summary {
                ListSummary::SUM => self.imply_sum(system, [index, of], count),
                ListSummary::Distinct(others) => {
                    self.imply_distinct(system, index, others | 1 << of, count)
                }
                ListSummary::Count(_) => {
                    let own = self.variables.node_of(index);
                    self.add_order(own, count, self.place_of(index));
                }
                ListSummary::Magnitude => self.imply_magnitude(system, [index, of]),
                ListSummary::Of(_) => {}
            }
        }
    }

    /// Within the type's own range, an end is no limit.
    fn outer_limits(&mut self, system: &System, index: usize) -> [Option<Node>; 2] {
        let drawn = self.drawn_outside(index);
        let [low, high] = system.limits(&mut self.variables.graph, index, drawn);
        let [has_low, has_high] = system.is_bounded[index];
        [has_low.then_some(low), has_high.then_some(high)]
    }

    fn imply_sum(&mut self, system: &System, [index, of]: [usize; 2], count: Node) {
        let ([sum, item], span) =
            ([index, of].map(|each| self.variables.node_of(each)), self.place_of(index));
        let ([low, high], drawn) = (self.outer_limits(system, of), self.drawn_outside(of));
        let [least_sum, most_sum] = system.limits(&mut self.variables.graph, index, drawn);
        // Different items lie ever further from either limit.
        let distinct = self.variables.find(Variable::ListSummary(ListSummary::Distinct(0), of));
        let spread = distinct.map_or(Node::ZERO, |distinct| {
            let [different, _] = system.limits(&mut self.variables.graph, distinct, drawn);
            let fewer = self.binary(Binary::Subtract, different, Node::ONE);
            let product = self.binary(Binary::Multiply, different, fewer);
            self.binary(Binary::ShiftRight, product, Node::ONE)
        });
        let others = self.binary(Binary::Subtract, count, Node::ONE);
        if let Some(low) = low {
            let [all, rest] =
                [count, others].map(|items| self.binary(Binary::Multiply, items, low));
            let [least, room] = [
                self.binary(Binary::Add, all, spread),
                self.binary(Binary::Subtract, most_sum, rest),
            ];
            self.add_order(least, sum, span);
            if high.is_none() && system.is_bounded[index][1] {
                self.add_order(item, room, span);
            }
        }
        if let Some(high) = high {
            let [all, rest] =
                [count, others].map(|items| self.binary(Binary::Multiply, items, high));
            let [most, room] = [
                self.binary(Binary::Subtract, all, spread),
                self.binary(Binary::Subtract, least_sum, rest),
            ];
            self.add_order(sum, most, span);
            if low.is_none() && system.is_bounded[index][0] {
                self.add_order(room, item, span);
            }
        }
    }

    /// No item is further from 0 than they all are together.
    fn imply_magnitude(&mut self, system: &System, [index, of]: [usize; 2]) {
        let ([sum, item], span) =
            ([index, of].map(|each| self.variables.node_of(each)), self.place_of(index));
        self.add_order(Node::ZERO, sum, span);
        if system.is_bounded[index][1] {
            let drawn = self.drawn_outside(of);
            let [_, most] = system.limits(&mut self.variables.graph, index, drawn);
            let least = self.binary(Binary::Subtract, Node::ZERO, most);
            self.add_order(least, item, span);
            self.add_order(item, most, span);
        }
    }

    /// The least and the greatest value that either of two columns can have.
    fn hull(&mut self, system: &System, columns: [usize; 2]) -> Option<[Node; 2]> {
        let [[low, high], [other_low, other_high]] =
            columns.map(|it| self.outer_limits(system, it));
        Some([
            self.binary(Binary::Min, low?, other_low?),
            self.binary(Binary::Max, high?, other_high?),
        ])
    }

    /// Takes for edges two neighbours in a row that each count from 0 or 1 up to an earlier field.
    pub fn imply_edge_lists(&mut self, system: &System) {
        let schema = self.variables.schema;
        let is_column = |field: &Field| {
            field.kind == FieldKind::Integer
                && field.depth() == 1
                && matches!(field.length, Length::One)
        };
        let neighbours =
            schema.lines.iter().flat_map(|line| line.clone().zip(line.clone().skip(1)));
        for ends in neighbours
            .map(<[usize; 2]>::from)
            .filter(|ends| ends.iter().all(|&it| is_column(&schema.fields[it])))
        {
            let is_taken =
                self.edge_lists.iter().flat_map(|list| list.ends).any(|end| ends.contains(&end));
            let [a, b] = ends.map(|end| system.ranges[end]);
            let are_labels = (0..=1).contains(&a.low.min(b.low))
                && a.high.abs_diff(b.high) <= 1
                && a.high <= MAX_VERTICES;
            let Some([_, last]) = self.hull(system, ends).filter(|_| are_labels && !is_taken)
            else {
                continue;
            };
            let limits = ends.map(|end| self.outer_limits(system, end)[1]);
            if limits.into_iter().flatten().all(|high| self.variables.graph.value(high).is_none()) {
                let first = self.constant(a.low.min(b.low));
                let others = self.binary(Binary::Subtract, last, first);
                let vertices = self.binary(Binary::Add, others, Node::ONE);
                let distinct = Variable::ListSummary(ListSummary::Distinct(1 << ends[0]), ends[1]);
                let is_simple = self.variables.find(distinct).is_some();
                self.edge_lists.push(EdgeList {
                    ends,
                    vertices,
                    first,
                    applies: Node::TRUE,
                    is_simple,
                    is_connected: false,
                    is_guessed: true,
                });
            }
        }
    }

    /// How many pairs two columns can make, if a condition says how they compare.
    fn related_pairs(&mut self, system: &System, columns: u64) -> Option<Node> {
        let columns: [usize; 2] = members(columns).collect::<Vec<_>>().try_into().ok()?;
        let [a, b] = columns.map(|column| self.variables.node_of(column));
        let relation =
            [Binary::Less, Binary::AtMost, Binary::Unequal].into_iter().find(|&relation| {
                let spellings = [self.binary(relation, a, b), self.binary(relation, b, a)];
                let stated = self.conditions.iter().map(|&(node, _)| node).collect::<Vec<_>>();
                stated
                    .into_iter()
                    .flat_map(|it| self.variables.graph.conjuncts(it))
                    .any(|it| spellings.contains(&it))
            })?;
        let [low, high] = self.hull(system, columns)?;
        let span = self.binary(Binary::Subtract, high, low);
        let values = self.binary(Binary::Add, span, Node::ONE);
        let partners = if relation == Binary::AtMost {
            self.binary(Binary::Add, values, Node::ONE)
        } else {
            span
        };
        let ordered = self.binary(Binary::Multiply, values, partners);
        Some(if relation == Binary::Unequal {
            ordered
        } else {
            self.binary(Binary::ShiftRight, ordered, Node::ONE)
        })
    }

    fn imply_distinct(&mut self, system: &System, index: usize, columns: u64, count: Node) {
        let (distinct, span) = (self.variables.node_of(index), self.place_of(index));
        self.add_order(distinct, count, span);
        let mut combinations = Node::ONE;
        for column in members(columns) {
            let [Some(low), Some(high)] = self.outer_limits(system, column) else { return };
            let span = self.binary(Binary::Subtract, high, low);
            let values = self.binary(Binary::Add, span, Node::ONE);
            combinations = self.binary(Binary::Multiply, combinations, values);
        }
        let combinations = self
            .related_pairs(system, columns)
            .map_or(combinations, |pairs| self.binary(Binary::Min, pairs, combinations));
        if members(columns).map(|column| system.ranges[column].bits() + 1).sum::<u32>() < 126 {
            let fits = self.binary(Binary::AtMost, distinct, combinations);
            self.add_unless_empty(system, count, fits, index);
        }
    }

    fn add_unless_empty(&mut self, system: &System, count: Node, condition: Node, about: usize) {
        let is_empty = match system.range_of(count).low {
            ..=0 => self.binary(Binary::Equal, count, Node::ZERO),
            _ => Node::FALSE,
        };
        let condition = self.binary(Binary::Or, condition, is_empty);
        self.add(condition, self.place_of(about));
    }

    /// Keeps the lists of each length within [`Variable::Size`], by the `widths` of their items.
    pub fn imply_size(&mut self, widths: &[usize]) -> Option<()> {
        let mut groups: Vec<(Node, usize)> = Vec::new();
        for (field, &width) in widths.iter().enumerate() {
            let Some(count) = self.count_of_items(field) else { continue };
            match groups.iter_mut().find(|(known, _)| *known == count) {
                Some((_, sum)) => *sum += width,
                None => groups.push((count, width)),
            }
        }
        for (count, width) in groups {
            let (size, width) =
                (self.variables.node(Variable::Size)?, self.constant(width as i128));
            let most = self.binary(Binary::Divide, size, width);
            self.add_order(count, most, None);
        }
        Some(())
    }

    /// Of a field's two outermost levels, if it is a list or a text.
    fn count_of_items(&mut self, field: usize) -> Option<Node> {
        let levels =
            Some(nesting(&self.variables.schema.fields[field])).filter(|&levels| levels > 0)?;
        let outer = self.variables.len(field, 0)?;
        if levels == 1 {
            return Some(outer);
        }
        let inner = self.variables.len(field, 1)?;
        let mut read = members(self.variables.graph.fields_of(inner));
        match read.find(|&index| self.variables.level(index) == 1) {
            Some(column) => self.variables.node(Variable::ListSummary(ListSummary::SUM, column)),
            None => Some(self.binary(Binary::Multiply, outer, inner)),
        }
    }

    /// What is drawn first has to leave some value to each variable of a list.
    pub fn imply_room(&mut self, system: &System) {
        for index in 0..system.ranges.len() {
            let variables = &self.variables;
            if variables.turn(index) == 0 || variables.is_scalar(index) {
                continue;
            }
            let is_earlier = |other| variables.level(other) == 0 && variables.turn(other) <= 2;
            let (drawn, field) = (variables.set_where(is_earlier), variables.field_of(index));
            let [low, high] = system.limits(&mut self.variables.graph, index, drawn);
            let has_room = self.binary(Binary::AtMost, low, high);
            let count = match self.variables.level(index) {
                0 => Some(Node::ONE),
                _ => field.and_then(|field| self.variables.len(field, 0)),
            };
            if let Some(count) = count.filter(|_| system.range_of(has_room) != Range::of(1)) {
                self.add_unless_empty(system, count, has_room, index);
            }
        }
    }
}
