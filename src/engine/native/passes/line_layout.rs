//! Works out how many lines a turn of a loop reads. The result is only a guess at where cases end.

use foldhash::HashMap;

use super::numerals::parsed_word;
use super::once::OnceRoutine;
use crate::engine::native::ir::{
    BinaryOp, BlockId, Code, Condition, FlowGraph, Instruction, LineCount, LineRun, Loop, LoopId,
    Loops, Op, Routine, RoutineId, SiteId, Terminator, TypeId, UnaryOp, Value,
};
use crate::engine::native::runtime::natives;

const MAX_RUNS: usize = 64;
const MAX_CALL_DEPTH: usize = 8;

/// A parameter of a loop's header that each turn moves by the same amount.
pub(super) struct InductionVariable {
    pub step: i64,
}

/// One for each parameter of the header, if all are such.
pub(super) fn counters_of(routine: &Routine, cycle: &Loop) -> Option<Vec<InductionVariable>> {
    (0..routine[cycle.header].parameters.len())
        .map(|index| counter_at(routine, cycle, index))
        .collect()
}

fn counter_at(routine: &Routine, cycle: &Loop, index: usize) -> Option<InductionVariable> {
    let parameter = routine[cycle.header].parameters[index];
    let step_at = |&latch: &BlockId| {
        let next = &routine[*routine[latch].terminator.operands().get(index)?];
        match (&next.op, &next.operands[..]) {
            (Op::Binary(BinaryOp::Add | BinaryOp::Advance), &[own, step] | &[step, own])
                if own == parameter =>
            {
                routine.known_integer(step)
            }
            (Op::Binary(BinaryOp::Subtract), &[own, step]) if own == parameter => {
                routine.known_integer(step)?.checked_neg()
            }
            _ => None,
        }
    };
    let step = step_at(cycle.latches.first()?).filter(|_| routine[parameter].ty == TypeId::INT)?;
    cycle
        .latches
        .iter()
        .all(|latch| step_at(latch) == Some(step))
        .then_some(InductionVariable { step })
}

pub(super) fn reads_a_line(instruction: &Instruction) -> bool {
    let readers =
        [&natives::read_input, &natives::read_line, &natives::read_numbers, &natives::read_integer];
    matches!(instruction.op, Op::Native(native) if readers.contains(&native))
}

/// The lines of a turn of the loop `id`, or else the site of a read that does not fit.
pub(super) fn layout_of(
    code: &Code,
    once: &OnceRoutine,
    id: LoopId,
) -> Result<Vec<LineRun>, SiteId> {
    let reads = |id| {
        code.reachable_routines(&[id])
            .into_iter()
            .any(|it| code[it].instructions().any(reads_a_line))
    };
    let readers = (0..code.routines.len() as u32).map(RoutineId).map(reads).collect();
    let mut survey = Survey { code, readers, runs: Vec::new(), depth: 0 };
    let mut scope = Scope {
        routine: &code[once.id],
        graph: &once.graph,
        loops: &once.loops,
        origins: HashMap::default(),
    };
    survey.region(&mut scope, Some(id), &once.loops[id].latches).map(|()| survey.runs)
}

/// Where a value comes from.
#[derive(Clone)]
enum Origin {
    Number(LineCount),
    /// It is the line at this index of the runs, or is taken to hold its words in their order.
    Line(usize),
}

struct Scope<'a> {
    routine: &'a Routine,
    graph: &'a FlowGraph,
    loops: &'a Loops,
    origins: HashMap<Value, Origin>,
}

struct Survey<'a> {
    code: &'a Code,
    /// For each routine, whether it may read.
    readers: Vec<bool>,
    runs: Vec<LineRun>,
    depth: usize,
}

impl LineCount {
    fn word(line: usize, index: usize) -> Self {
        Self { constant: 0, terms: vec![(line, index, 1)] }
    }

    /// It, and `other` so many `times`.
    fn plus(mut self, other: Self, times: i64) -> Self {
        self.constant = self.constant.saturating_add(other.constant.saturating_mul(times));
        self.terms.extend(
            other
                .terms
                .into_iter()
                .take(MAX_RUNS)
                .map(|(line, index, factor)| (line, index, factor.saturating_mul(times))),
        );
        self
    }
}

impl Scope<'_> {
    fn origin(&self, value: Value) -> Option<Origin> {
        let known = self
            .routine
            .known_integer(value)
            .map(|constant| LineCount { constant, terms: Vec::new() });
        known.map(Origin::Number).or_else(|| self.origins.get(&value).cloned())
    }

    fn number(&self, value: Value) -> Option<LineCount> {
        if let Origin::Number(number) = self.origin(value)? { Some(number) } else { None }
    }

    /// How many turns a loop takes, if its header tests a counter that moves by one.
    fn turns_of(&self, cycle: &Loop) -> Option<LineCount> {
        let (routine, header) = (self.routine, &self.routine[cycle.header]);
        let Terminator::Branch(test, _) = header.terminator else { return None };
        let test = if routine[test].op == Op::Unary(UnaryOp::Not) {
            routine[test].operands[0]
        } else {
            test
        };
        let (Op::Compare(condition), &[a, b]) = (&routine[test].op, &routine[test].operands[..])
        else {
            return None;
        };
        let index = header.parameters.iter().position(|&it| it == a || it == b)?;
        let step = counter_at(routine, cycle, index).filter(|it| it.step.abs() == 1)?.step;
        let entry = self.graph.predecessors[cycle.header.index()]
            .iter()
            .find(|it| !cycle.latches.contains(it))?;
        let start = self.number(*routine[*entry].terminator.operands().get(index)?)?;
        let stop = self.number(if header.parameters[index] == a { b } else { a })?;
        let last =
            LineCount { constant: (*condition == Condition::AtMost).into(), terms: Vec::new() };
        Some(last.plus(stop, step).plus(start, -step))
    }
}

impl Survey<'_> {
    fn reads(&self, routine: &Routine, instruction: &Instruction) -> bool {
        reads_a_line(instruction)
            || self.code.callee(routine, instruction).is_some_and(|it| self.readers[it.0 as usize])
    }

    /// Goes through a turn of the loop `within`, or a whole routine. Every read has to be on the
    /// way to each of its `ends`.
    fn region(
        &mut self,
        scope: &mut Scope,
        within: Option<LoopId>,
        ends: &[BlockId],
    ) -> Result<(), SiteId> {
        let Scope { routine, graph, loops, .. } = *scope;
        let is_certain = |block| ends.iter().all(|&end| graph.dominates(block, end));
        for &block in &graph.order {
            let Some(id) = loops.around(block).next().filter(|&it| Some(it) != within) else {
                if loops.around(block).next() == within {
                    routine[block]
                        .body
                        .iter()
                        .try_for_each(|&value| self.instruction(scope, value, is_certain(block)))?;
                }
                continue;
            };
            if loops[id].header == block && loops[id].parent == within {
                self.inner_loop(scope, id, is_certain(block))?;
            }
        }
        Ok(())
    }

    fn inner_loop(
        &mut self,
        scope: &mut Scope,
        id: LoopId,
        is_certain: bool,
    ) -> Result<(), SiteId> {
        let (Scope { routine, loops, .. }, before) = (&*scope, self.runs.len());
        let (routine, loops) = (*routine, *loops);
        let blocks = routine.block_ids().filter(|&it| loops.contains(id, it));
        let Some(&read) =
            blocks.flat_map(|it| &routine[it].body).find(|&&it| self.reads(routine, &routine[it]))
        else {
            return Ok(());
        };
        let turns = scope.turns_of(&loops[id]).filter(|_| is_certain).ok_or(routine[read].site)?;
        self.region(scope, Some(id), &loops[id].latches)?;
        let lines = self.runs.split_off(before);
        self.runs.push(LineRun::Repeated(turns, lines.len()));
        if lines.iter().all(|it| *it == LineRun::One) { Ok(()) } else { Err(routine[read].site) }
    }

    fn instruction(
        &mut self,
        scope: &mut Scope,
        value: Value,
        is_certain: bool,
    ) -> Result<(), SiteId> {
        let (routine, instruction) = (scope.routine, &scope.routine[value]);
        let origin = match instruction.op {
            _ if !self.reads(routine, instruction) => self.origin_of(scope, instruction),
            _ if !is_certain || self.runs.len() >= MAX_RUNS => return Err(instruction.site),
            Op::Call(callee) if self.depth < MAX_CALL_DEPTH => {
                self.call(scope, callee, &instruction.operands)?
            }
            Op::Native(native) => {
                let line = self.runs.len();
                self.runs.push(LineRun::One);
                if *native == natives::read_numbers {
                    scope.origins.insert(instruction.operands[0], Origin::Line(line));
                }
                Some(if *native == natives::read_integer {
                    Origin::Number(LineCount::word(line, 0))
                } else {
                    Origin::Line(line)
                })
            }
            _ => return Err(instruction.site),
        };
        scope.origins.extend(origin.map(|origin| (value, origin)));
        Ok(())
    }

    /// Returns the origin of the result.
    fn call(
        &mut self,
        caller: &Scope,
        callee: RoutineId,
        arguments: &[Value],
    ) -> Result<Option<Origin>, SiteId> {
        let routine = &self.code[callee];
        let graph = &FlowGraph::of(routine);
        let origins = routine
            .parameters()
            .iter()
            .zip(arguments)
            .filter_map(|(&own, &given)| Some((own, caller.origin(given)?)));
        let mut scope =
            Scope { routine, graph, loops: &Loops::of(routine, graph), origins: origins.collect() };
        let ends: Vec<_> = routine
            .block_ids()
            .filter(|&it| matches!(routine[it].terminator, Terminator::Return(_)))
            .collect();
        self.depth += 1;
        self.region(&mut scope, None, &ends)?;
        self.depth -= 1;
        Ok(ends.first().and_then(|&end| scope.origin(routine[end].terminator.operands()[0])))
    }

    fn origin_of(&self, scope: &Scope, instruction: &Instruction) -> Option<Origin> {
        let (routine, operands) = (scope.routine, &instruction.operands);
        let word = |index: i64| match scope.origin(operands[0])? {
            Origin::Line(line) => Some(LineCount::word(line, index.try_into().ok()?)),
            Origin::Number(word) => Some(word),
        };
        let sum = |times| Some(scope.number(operands[0])?.plus(scope.number(operands[1])?, times));
        let multiple = |[a, b]: [usize; 2]| {
            Some(
                LineCount::default()
                    .plus(scope.number(operands[a])?, routine.known_integer(operands[b])?),
            )
        };
        Some(Origin::Number(match instruction.op {
            Op::New | Op::Pack => return self.runs.len().checked_sub(1).map(Origin::Line),
            Op::Native(native) if *native == natives::strip_text => {
                return scope.origin(operands[0]);
            }
            Op::Item => word(routine.known_integer(operands[1])?)?,
            Op::Part(index) => word(index.into())?,
            Op::Unary(UnaryOp::Numeral) => word(0)?,
            Op::Native(_) => parsed_word(routine, instruction).and_then(|_| word(0))?,
            Op::Binary(BinaryOp::Add | BinaryOp::Advance) => sum(1)?,
            Op::Binary(BinaryOp::Subtract) => sum(-1)?,
            Op::Binary(BinaryOp::Multiply) => multiple([0, 1]).or_else(|| multiple([1, 0]))?,
            _ => return None,
        }))
    }
}
