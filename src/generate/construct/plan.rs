//! How to build a problem's cases, worked out once.

use regex_syntax::hir::Hir;

use super::analysis::{Analyser, TopLevelNames};
use super::constraints::{Constraints, Direction, EdgeList, FieldConstraints};
use super::variables::{ListSummary, Variable, Variables, members, nesting};
use crate::engine::lanes::{Graph, Node, Range};
use crate::error::{Error, Result};
use crate::generate::Selection;
use crate::generate::conditions::{DrawOrder, System, compared_constants, unbounded};
use crate::lang::{Settings, Span};
use crate::problem::ProblemFile;
use crate::schema::Field;

pub(super) struct GenerationPlan {
    pub draw_order: DrawOrder,
    pub fields: Vec<FieldPlan>,
    pub variables: Vec<VariableInfo>,
    pub edge_lists: Vec<EdgeList>,
    /// The variables that are drawn before any list, in order.
    pub scalars: Vec<usize>,
    /// The set of those that a length depends on.
    pub sizes: u64,
    /// The set of the variables that the limits of items depend on.
    pub item_bounds: u64,
    /// The set of those in outermost lists whose values are needed again.
    pub row_inputs: u64,
    /// The given variables: the position at each level, each allowance, and the size.
    pub indices: [Option<usize>; 3],
    pub allowances: Vec<Option<usize>>,
    pub size: Option<usize>,
    pub constants: Vec<i128>,
    /// At most about so many bytes.
    pub largest_case: usize,
    /// The fields from this one on come from `generate`.
    pub generated: usize,
}

pub(super) struct FieldPlan {
    /// For each level, the length, and its variable if that is drawn.
    pub lens: Vec<(Node, Option<usize>)>,
    pub direction: Option<Direction>,
    pub pattern: Option<Hir>,
    pub original: Option<usize>,
    /// The variable that stands for one of its texts, and all those texts if they are listed.
    pub word: Option<usize>,
    pub words: Vec<String>,
    /// The set of the variables in outermost lists that its inner lists depend on.
    pub row_inputs: u64,
    /// About how many bytes an item takes.
    pub width: usize,
}

pub(super) struct VariableInfo {
    pub name: String,
    /// The one that it belongs to, if any.
    pub field: usize,
    pub level: usize,
    /// Whether its limits change along its list.
    pub has_moving_limits: bool,
    pub previous: Option<usize>,
    /// Of the values that it takes in one list, each with its variable.
    pub summaries: Vec<(ListSummary, usize)>,
    /// Of the last condition on it.
    pub place: Option<Span>,
}

impl GenerationPlan {
    pub fn new(file: &ProblemFile, selection: Selection) -> Result<Self> {
        let (constraints, totals) = file.with_syntax(|module, globals, settings| {
            let top_level = TopLevelNames::new(&file.source, module, globals, file.budget);
            let totals = settings.judging.totals.iter().map(|&(_, most)| most).collect();
            Ok((constraints_of(file, settings, top_level, selection.group)?, totals))
        })?;
        Planner { file, constraints, max: selection.max, totals }.plan()
    }
}

fn too_many_fields() -> Error {
    Error::usage("this layout has too many fields to generate cases for")
}

/// Takes from the formula what is in lanes, and reads the rest.
fn constraints_of<'a, 'p>(
    file: &'p ProblemFile,
    settings: &'a Settings<'a>,
    top_level: TopLevelNames<'a>,
    group: Option<usize>,
) -> Result<Constraints<'p>> {
    let (formula, fields) = (file.formula.as_deref(), file.schema.fields.len());
    let (graph, conditions) =
        formula.map_or_else(|| (Graph::new(Vec::new()), Vec::new()), |it| it.placed_conditions());
    let generated = settings.judging.generate.map_or(fields, |generate| generate.parameters.len());
    let mut constraints = Constraints {
        variables: Variables::new(&file.schema, graph, generated),
        conditions: conditions.into_iter().map(|(node, span)| (node, Some(span))).collect(),
        fields: vec![FieldConstraints::default(); fields],
        edge_lists: Vec::new(),
        of_ends: Vec::new(),
    };
    constraints.imply_layout().ok_or_else(too_many_fields)?;

    let mut analyser = Analyser::new(constraints, top_level);
    let has_all_of_solve =
        formula.is_some_and(|formula| formula.contents.has_solve || !settings.has_later_asserts);
    if let Some(solve) = settings.solve.filter(|_| !has_all_of_solve) {
        analyser.read(solve, settings.preamble);
    }
    if let Some(limits) =
        settings.limits.filter(|_| !formula.is_some_and(|it| it.contents.has_limits))
    {
        analyser.read(limits, &limits.body);
    }
    if let Some(group) = group {
        analyser.read_setting(&settings.judging.groups[group].1, None);
    }
    for (index, (amount, _)) in settings.judging.totals.iter().enumerate() {
        analyser.read_setting(amount, Some(index));
    }
    Ok(analyser.constraints)
}

struct Planner<'p> {
    file: &'p ProblemFile,
    constraints: Constraints<'p>,
    max: Option<i128>,
    totals: Vec<i128>,
}

impl Planner<'_> {
    fn settle(&mut self) -> Result<System> {
        let Constraints { variables, conditions, .. } = &mut self.constraints;
        let (slots, nodes) =
            (variables.slots(self.max, &self.totals), conditions.iter().map(|&(node, _)| node));
        System::new(&mut variables.graph, &nodes.collect::<Vec<_>>(), &slots).map_err(|culprit| {
            let capped = self.max.map_or(String::new(), |max| format!(" and --max {max}"));
            let place = conditions[culprit].1.or(conditions.iter().find_map(|&(_, place)| place));
            let (source, place) = (&self.file.source, place.unwrap_or_default());
            let (code, line) = (source.code(place), source.place(place));
            let message =
                format!("no case gets past `{code}` ({line}), given the other conditions{capped}");
            source.error(place, &message, None)
        })
    }

    fn plan(mut self) -> Result<GenerationPlan> {
        if !self.file.schema.is_flat() {
            self.constraints.imply_sorted_bounds();
            let stated = self.settle()?;
            self.constraints.settle_words(&stated);
            self.constraints.settle_alphabets(&stated);
            let stated = self.settle()?;
            self.constraints.imply_summaries(&stated, 0);
        }
        let mut system = self.settle()?;
        let (is_bounded, widths) = (system.is_bounded.clone(), self.widths(&system));
        if !self.file.schema.is_flat() {
            self.constraints.imply_size(&widths).ok_or_else(too_many_fields)?;
            system = self.settle()?;
            self.constraints.imply_summaries(&system, is_bounded.len());
            system = self.settle()?;
            self.constraints.imply_room(&system);
            system = self.settle()?;
        }
        let plan = self.assemble(&system, &widths)?;
        self.refuse_unbounded(&plan, &is_bounded).map(|()| plan)
    }

    fn widths(&self, system: &System) -> Vec<usize> {
        let width = |(field, range): (&Field, &Range)| {
            if field.is_text() { 1 } else { range.bits() as usize * 3 / 10 + 2 }
        };
        self.file.schema.fields.iter().zip(&system.ranges).map(width).collect()
    }

    /// `is_bounded` is as it was before the size was limited.
    fn refuse_unbounded(&self, plan: &GenerationPlan, is_bounded: &[[bool; 2]]) -> Result<()> {
        let variables = &self.constraints.variables;
        for (index, &stated) in is_bounded.iter().enumerate().rev().filter(|_| self.max.is_none()) {
            let is_drawn = match variables.all[index] {
                Variable::Item(field) => {
                    let is_copy = plan.fields[field].original.is_some();
                    field < variables.generated
                        && !variables.schema.fields[field].is_text()
                        && !is_copy
                }
                Variable::Len { field, .. } => field < variables.generated,
                _ => false,
            };
            let has =
                |end: usize| stated[end] || plan.draw_order.plans[index].has_guarded_limit[end];
            if is_drawn && !(has(0) && has(1)) {
                return Err(unbounded(&plan.variables[index].name, has(0), has(1)));
            }
        }
        Ok(())
    }

    fn assemble(&mut self, system: &System, widths: &[usize]) -> Result<GenerationPlan> {
        let fields = widths.iter().enumerate().map(|(field, &width)| self.field(field, width));
        let mut fields = fields.collect::<Option<Vec<_>>>().ok_or_else(too_many_fields)?;
        let (Constraints { variables, .. }, mut edge_lists) =
            (&self.constraints, self.constraints.edge_lists.clone());
        let lens = fields.iter_mut().flat_map(|field| &mut field.lens).map(|(len, _)| len);
        let of_graphs =
            edge_lists.iter_mut().flat_map(|list| [&mut list.vertices, &mut list.first]);
        let draw_order =
            DrawOrder::new(variables.graph.clone(), system, lens.chain(of_graphs).collect());

        let outermost = variables.set_where(|index| variables.level(index) == 1);
        let mut sizes = 0;
        for (index, field) in fields.iter_mut().enumerate() {
            let of_lens = field.lens.iter().fold(0, |set, &(len, own)| {
                set | draw_order.inputs_of(len) | own.map_or(0, |own| 1 << own)
            });
            let own =
                members(variables.set_where(|other| variables.field_of(other) == Some(index)));
            field.row_inputs =
                own.fold(of_lens, |set, own| set | draw_order.plans[own].inputs) & outermost;
            sizes |= of_lens;
        }
        sizes |= edge_lists.iter().fold(0, |set, list| set | draw_order.inputs_of(list.vertices));
        // The `n` of `len(s) == n` is a size too.
        let is_tied = |&size: &usize| matches!(variables.all[size], Variable::Len { .. });
        sizes |= members(sizes)
            .filter(is_tied)
            .fold(0, |set, len| set | draw_order.plans[len].limit_inputs);
        let largest = |field: &FieldPlan| {
            let lens = field
                .lens
                .iter()
                .map(|&(len, _)| draw_order.range_of(len).high.clamp(1, 1 << 40) as usize);
            lens.fold(field.width, usize::saturating_mul)
        };
        let of_tuples = variables.all.iter().map(|variable| match *variable {
            Variable::ListSummary(ListSummary::Distinct(others @ 1..), last) => others | 1 << last,
            Variable::Item(field) => fields[field].original.map_or(0, |original| 1 << original),
            _ => 0,
        });
        let of_lists = members(variables.set_where(|index| variables.level(index) > 0));
        let item_bounds = of_lists.fold(0, |set, index| set | draw_order.plans[index].limit_inputs);
        let row_inputs = fields.iter().map(|field| field.row_inputs).chain(of_tuples);
        Ok(GenerationPlan {
            largest_case: fields.iter().map(largest).fold(0, usize::saturating_add),
            row_inputs: row_inputs.fold(0, |all, set| all | set),
            variables: (0..variables.all.len())
                .map(|index| self.variable(index, &draw_order))
                .collect(),
            scalars: draw_order
                .order
                .iter()
                .copied()
                .filter(|&index| variables.is_scalar(index))
                .collect(),
            sizes,
            item_bounds,
            indices: [0, 1, 2].map(|level| variables.find(Variable::Index(level))),
            allowances: (0..self.totals.len())
                .map(|total| variables.find(Variable::Allowance(total)))
                .collect(),
            size: variables.find(Variable::Size),
            constants: compared_constants(&variables.graph),
            generated: variables.generated,
            draw_order,
            fields,
            edge_lists,
        })
    }

    fn field(&mut self, field: usize, width: usize) -> Option<FieldPlan> {
        let Constraints { variables, fields, .. } = &mut self.constraints;
        let (FieldConstraints { direction, pattern, words, original }, mut lens) =
            (fields[field].clone(), Vec::new());
        for level in 0..nesting(&variables.schema.fields[field]) {
            lens.push((
                variables.len(field, level)?,
                variables.find(Variable::Len { field, level }),
            ));
        }
        let word = variables.find(Variable::Word(field));
        Some(FieldPlan { lens, direction, pattern, original, word, words, row_inputs: 0, width })
    }

    fn variable(&self, index: usize, draw_order: &DrawOrder) -> VariableInfo {
        let (variables, level) =
            (&self.constraints.variables, self.constraints.variables.level(index));
        let field =
            variables.field_of(index).map_or("", |field| &variables.schema.fields[field].name);
        let summary = |(own, variable): (usize, &Variable)| match *variable {
            Variable::ListSummary(summary, of) if of == index => Some((summary, own)),
            _ => None,
        };
        let as_deep = variables.set_where(|other| variables.level(other) >= level);
        VariableInfo {
            name: match variables.all[index] {
                Variable::Len { .. } => format!("len({field}{})", "[i]".repeat(level)),
                _ => field.into(),
            },
            field: variables.field_of(index).unwrap_or(0),
            level,
            has_moving_limits: draw_order.plans[index].limit_inputs & as_deep != 0,
            previous: variables.find(Variable::Previous(index)),
            summaries: variables.all.iter().enumerate().filter_map(summary).collect(),
            place: self.constraints.place_of(index),
        }
    }
}
