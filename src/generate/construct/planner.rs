//! Works out a [`GenerationPlan`] from a problem's constraints.

use super::analysis::{Analyser, Jump, TopLevelNames};
use super::constraints::{Constraints, EdgeList, FieldConstraints};
use super::plan::{FieldPlan, GenerationPlan, VariableInfo};
use super::variables::{ListSummary, MAX_LEN, Variable, Variables, members, nesting};
use crate::engine::lanes::{Graph, Range};
use crate::error::{Error, Result};
use crate::generate::Selection;
use crate::generate::conditions::{DrawOrder, System, compared_constants, unbounded};
use crate::problem::ProblemFile;
use crate::schema::Field;

/// Items after a `break` may have no bounds. They then get those of the items before it.
pub(super) fn plan(file: &ProblemFile, selection: Selection) -> Result<GenerationPlan> {
    plan_through(Jump::Turn, file, selection).or_else(|error| {
        let unlistable = Some(error.to_string());
        let plan = plan_through(Jump::Loop, file, selection).map_err(|_| error)?;
        Ok(GenerationPlan { unlistable, ..plan })
    })
}

/// It reads the loops that have no jump further than `ignored`, and takes that for `continue`.
fn plan_through(ignored: Jump, file: &ProblemFile, selection: Selection) -> Result<GenerationPlan> {
    let constraints = constraints_of(file, selection, ignored)?;
    let totals = file.settings.judging.totals.iter().map(|&(_, most)| most).collect();
    let mut planner = Planner { file, constraints, max: selection.max, totals };
    let has_lists = !file.schema.is_flat();
    if has_lists {
        planner.add_what_lists_imply()?;
    }
    let stated = planner.solve()?;
    // The limit on size bounds everything, so whether the file does is noted before that is added.
    let (is_bounded, widths) = (stated.is_bounded.clone(), planner.widths(&stated));
    let system =
        if has_lists { planner.add_limit_on_size(&widths, is_bounded.len())? } else { stated };
    let plan = planner.assemble(&system, &widths)?;
    if selection.max.is_none() {
        planner.refuse_unbounded(&plan, &is_bounded)?;
    }
    Ok(plan)
}

fn too_many_fields() -> Error {
    Error::usage("this layout has too many fields to generate cases for")
}

/// Takes from the formula what is in lanes, and reads the rest.
fn constraints_of(
    file: &ProblemFile,
    selection: Selection,
    ignored: Jump,
) -> Result<Constraints<'_>> {
    let (settings, fields) = (&file.settings, file.schema.fields.len());
    let (graph, conditions) = match &file.formula {
        Some(formula) => formula.placed_conditions(),
        None => (Graph::new(Vec::new()), Vec::new()),
    };
    let generated =
        settings.judging.generator(selection.generator).map_or(fields, |it| it.parameters.len());
    let mut constraints = Constraints {
        variables: Variables::new(&file.schema, graph, generated),
        conditions: conditions.into_iter().map(|(node, span)| (node, Some(span))).collect(),
        fields: vec![FieldConstraints::default(); fields],
        edge_lists: Vec::new(),
        of_ends: Vec::new(),
    };
    constraints.imply_layout().ok_or_else(too_many_fields)?;

    let mut analyser = Analyser::new(constraints, TopLevelNames::new(file), ignored);
    if let Some(solve) = &settings.solve
        && (file.formula.is_none() || file.validates_by_solving())
    {
        analyser.read(solve, &solve.body[..settings.preamble_len]);
    }
    if let Some(limits) = &settings.limits
        && !file.has_limits_in_lanes()
    {
        analyser.read(limits, &limits.body);
    }
    if let Some(group) = selection.group {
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
    /// The limits that the constraints so far set.
    fn solve(&mut self) -> Result<System> {
        let Constraints { variables, conditions, .. } = &mut self.constraints;
        let slots = variables.slots(self.max, &self.totals);
        let nodes: Vec<_> = conditions.iter().map(|&(node, _)| node).collect();
        System::new(&mut variables.graph, &nodes, &slots).map_err(|index| self.contradiction(index))
    }

    /// For the condition at `index`.
    fn contradiction(&self, index: usize) -> Error {
        let (source, conditions) = (&self.file.source, &self.constraints.conditions);
        let first_place = conditions.iter().find_map(|&(_, place)| place);
        let place = conditions[index].1.or(first_place).unwrap_or_default();
        let (code, line) = (source.code(place), source.place(place));
        let capped = self.max.map_or(String::new(), |max| format!(" and --max {max}"));
        let message =
            format!("no case gets past `{code}` ({line}), given the other conditions{capped}");
        source.error(place, &message, None)
    }

    /// Each step needs the limits that the one before has led to.
    fn add_what_lists_imply(&mut self) -> Result<()> {
        self.constraints.imply_sorted_bounds();
        let system = self.solve()?;
        self.constraints.settle_words(&system);
        self.constraints.settle_alphabets(&system);
        let system = self.solve()?;
        self.constraints.imply_edge_lists(&system);
        self.constraints.imply_summaries(&system, 0);
        Ok(())
    }

    /// The variables from `first_new` on are those that this adds.
    fn add_limit_on_size(&mut self, widths: &[usize], first_new: usize) -> Result<System> {
        self.constraints.imply_size(widths).ok_or_else(too_many_fields)?;
        let system = self.solve()?;
        self.constraints.imply_summaries(&system, first_new);
        let system = self.solve()?;
        self.constraints.imply_room(&system);
        self.solve()
    }

    /// About how many bytes an item of each field takes.
    fn widths(&self, system: &System) -> Vec<usize> {
        let width = |(field, range): (&Field, &Range)| {
            if field.is_text() { 1 } else { range.bits() as usize * 3 / 10 + 2 }
        };
        self.file.schema.fields.iter().zip(&system.ranges).map(width).collect()
    }

    fn refuse_unbounded(&self, plan: &GenerationPlan, is_bounded: &[[bool; 2]]) -> Result<()> {
        for (index, always) in is_bounded.iter().enumerate().rev() {
            let sometimes = plan.draw_order.plans[index].has_guarded_limit;
            let [has_low, has_high] = [always[0] || sometimes[0], always[1] || sometimes[1]];
            if self.needs_bounds(plan, index) && !(has_low && has_high) {
                return Err(unbounded(&plan.variables[index].name, has_low, has_high));
            }
        }
        Ok(())
    }

    /// Whether the variable at `index` is a number or a length that casemill draws.
    fn needs_bounds(&self, plan: &GenerationPlan, index: usize) -> bool {
        match self.constraints.variables.all[index] {
            Variable::Item(field) => {
                let is_copy = plan.fields[field].original.is_some();
                field < plan.generated && !self.file.schema.fields[field].is_text() && !is_copy
            }
            Variable::Len { field, .. } => field < plan.generated,
            _ => false,
        }
    }

    fn assemble(&mut self, system: &System, widths: &[usize]) -> Result<GenerationPlan> {
        let mut fields = Vec::new();
        for (field, &width) in widths.iter().enumerate() {
            fields.push(self.field(field, width).ok_or_else(too_many_fields)?);
        }
        let (variables, mut edge_lists) =
            (&self.constraints.variables, self.constraints.edge_lists.clone());
        let mut outputs = Vec::new();
        for field in &mut fields {
            outputs.extend(field.lens.iter_mut().map(|(len, _)| len));
        }
        for list in &mut edge_lists {
            outputs.extend([&mut list.vertices, &mut list.first, &mut list.applies]);
        }
        let draw_order = DrawOrder::new(variables.graph.clone(), system, outputs);
        for (index, field) in fields.iter_mut().enumerate() {
            field.row_inputs = self.row_inputs_of(index, field, &draw_order);
        }

        let mut scalars = draw_order.order.clone();
        scalars.retain(|&index| variables.is_scalar(index));
        let allowances = (0..self.totals.len()).map(Variable::Allowance);
        Ok(GenerationPlan {
            unlistable: None,
            variables: (0..variables.all.len()).map(|it| self.variable(it, &draw_order)).collect(),
            scalars,
            sizes: self.sizes(&fields, &edge_lists, &draw_order),
            item_bounds: self.item_bounds(&draw_order),
            row_inputs: self.row_inputs(&fields),
            indices: [0, 1, 2].map(|level| variables.find(Variable::Index(level))),
            allowances: allowances.map(|allowance| variables.find(allowance)).collect(),
            size: variables.find(Variable::Size),
            constants: compared_constants(&variables.graph),
            largest_case: largest_case(&fields, &draw_order),
            generated: variables.generated,
            draw_order,
            fields,
            edge_lists,
        })
    }

    /// See [`FieldPlan::row_inputs`].
    fn row_inputs_of(&self, index: usize, field: &FieldPlan, draw_order: &DrawOrder) -> u64 {
        let variables = &self.constraints.variables;
        let mut inputs = inputs_of_lens(field, draw_order);
        for own in members(variables.set_where(|other| variables.field_of(other) == Some(index))) {
            inputs |= draw_order.plans[own].inputs;
        }
        inputs & variables.set_where(|other| variables.level(other) == 1)
    }

    /// See [`GenerationPlan::row_inputs`].
    fn row_inputs(&self, fields: &[FieldPlan]) -> u64 {
        let mut inputs = 0;
        for field in fields {
            inputs |= field.row_inputs | field.original.map_or(0, |original| 1 << original);
        }
        for variable in &self.constraints.variables.all {
            if let Variable::ListSummary(ListSummary::Distinct(others @ 1..), last) = *variable {
                inputs |= others | 1 << last;
            }
        }
        inputs
    }

    /// See [`GenerationPlan::sizes`].
    fn sizes(&self, fields: &[FieldPlan], edge_lists: &[EdgeList], draw_order: &DrawOrder) -> u64 {
        let mut sizes = 0;
        for field in fields {
            sizes |= inputs_of_lens(field, draw_order);
        }
        for list in edge_lists {
            sizes |= draw_order.inputs_of(list.vertices);
        }
        // The `n` of `len(s) == n` is a size too.
        for size in members(sizes) {
            if matches!(self.constraints.variables.all[size], Variable::Len { .. }) {
                sizes |= draw_order.plans[size].limit_inputs;
            }
        }
        sizes
    }

    /// See [`GenerationPlan::item_bounds`].
    fn item_bounds(&self, draw_order: &DrawOrder) -> u64 {
        let variables = &self.constraints.variables;
        let items = members(variables.set_where(|index| variables.level(index) > 0));
        items.fold(0, |inputs, item| inputs | draw_order.plans[item].limit_inputs)
    }

    fn field(&mut self, field: usize, width: usize) -> Option<FieldPlan> {
        let Constraints { variables, fields, .. } = &mut self.constraints;
        let (FieldConstraints { direction, pattern, words, original, ends_before }, mut lens) =
            (fields[field].clone(), Vec::new());
        for level in 0..nesting(&variables.schema.fields[field]) {
            lens.push((
                variables.len(field, level)?,
                variables.find(Variable::Len { field, level }),
            ));
        }
        let word = variables.find(Variable::Word(field));
        Some(FieldPlan {
            lens,
            direction,
            pattern,
            original,
            ends_before,
            word,
            words,
            row_inputs: 0,
            width,
        })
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

/// The set of the variables that the lengths of `field` are, or depend on.
fn inputs_of_lens(field: &FieldPlan, draw_order: &DrawOrder) -> u64 {
    let mut inputs = 0;
    for &(len, variable) in &field.lens {
        inputs |= draw_order.inputs_of(len) | variable.map_or(0, |variable| 1 << variable);
    }
    inputs
}

/// In bytes, about.
fn largest_case(fields: &[FieldPlan], draw_order: &DrawOrder) -> usize {
    let mut total = 0usize;
    for field in fields {
        let mut bytes = field.width;
        for &(len, _) in &field.lens {
            bytes = bytes.saturating_mul(draw_order.range_of(len).high.clamp(1, MAX_LEN) as usize);
        }
        total = total.saturating_add(bytes);
    }
    total
}
