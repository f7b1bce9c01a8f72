//! Runs verified code once on unknown numbers, to make a formula for lanes of it.
//!
//! Both sides of a branch are run, and merged with selects where they meet. A loop is unrolled for
//! as long as some case may stay in it. Objects from before the case never change, so they are read
//! as constants. Whatever could fail becomes a check, and a case that fails one is left to machine
//! code.

mod natives;
mod operation;
mod symbol;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::ir::{
    BlockId, Code, Constant, FlowGraph, LoopId, Loops, Obstacle, Routine, RoutineId, Terminator,
    Value,
};
use super::raw::View;
use crate::engine::lanes::{FormulaBuilder, LaneSolution, Node, Operation, Phrase};
use crate::lang::{CompileError, CompileResult, Span};
use crate::schema::Schema;
use symbol::{Symbol, TurnCounter};

const MAX_TURNS: usize = 40;
const MAX_CALL_DEPTH: usize = 8;
/// Blocks and instructions that are run, and values that are merged.
const MAX_WORK: usize = 200_000;

/// A turn of a script's loop, as a formula.
pub(crate) struct TracedTurn {
    pub schema: Schema,
    pub solution: LaneSolution,
    /// For so many turns it holds. After them, some test of a counter comes out otherwise.
    pub turns: u64,
    /// What the first of them prints as the number of its case.
    pub first_number: u64,
}

/// The cases that have got to some point, and what they have done.
#[derive(Clone, Default)]
struct Path<'v> {
    /// All of these are true of them.
    conditions: Vec<Node>,
    values: HashMap<Value, Symbol<'v>>,
    /// The items or the fields of what they have made.
    objects: BTreeMap<usize, Rc<Vec<Symbol<'v>>>>,
    output: Phrase,
    lines_read: usize,
}

struct Tracer<'a, 'v> {
    code: &'a Code,
    builder: FormulaBuilder,
    globals: View<'v>,
    /// The words of each line.
    lines: Vec<Vec<Node>>,
    turns: u64,
    first_number: Option<u64>,
    objects_made: usize,
    depth: usize,
    work: usize,
}

/// A call of a routine that is under way.
struct Call<'a, 'v> {
    routine: &'a Routine,
    graph: FlowGraph,
    loops: Loops,
    /// For each block, whether a case that gets there can still be answered.
    can_return: Vec<bool>,
    /// For each block, the paths that wait at its start.
    waiting: Vec<Vec<Path<'v>>>,
    /// Each has the result as its value of [`Value::NONE`].
    returned: Vec<Path<'v>>,
}

impl From<Box<CompileError>> for Obstacle {
    fn from(error: Box<CompileError>) -> Self {
        Self { span: error.span, reason: error.message }
    }
}

/// For cases whose lines have so many `words` each.
pub(super) fn trace_turn(
    code: &Code,
    turn: RoutineId,
    [lent, globals]: [View; 2],
    words: &[usize],
    span: Span,
) -> Result<TracedTurn, Obstacle> {
    let mut tracer = Tracer::new(code, globals, span);
    if words.contains(&0) || words.iter().sum::<usize>() > FormulaBuilder::MAX_FIELDS {
        return Err(Obstacle { span, reason: "a line that is not a few integers".into() });
    }
    let (schema, turn_number) =
        (Schema::of_integer_lines(words), Symbol::TurnCounter(TurnCounter { start: 0, step: 1 }));
    tracer.lines = schema
        .lines
        .iter()
        .map(|line| line.clone().map(|field| tracer.field(field)).collect())
        .collect();
    let arguments = vec![tracer.import(lent), turn_number];
    let path = tracer.call(turn, Path::default(), arguments)?;
    let (turns, first_number) = (tracer.turns, tracer.first_number.unwrap_or(1));
    tracer.builder.span = span;
    let solution = tracer.builder.finish(&schema, &[], &path.output)?;
    Ok(TracedTurn { schema, solution, turns, first_number })
}

/// For the entry point of a `solve` whose fields are lone integers.
pub(super) fn trace_solve(
    code: &Code,
    solve: RoutineId,
    globals: View,
    schema: &Schema,
    prefix: &[String],
) -> Result<LaneSolution, Obstacle> {
    let mut tracer = Tracer::new(code, globals, Span::default());
    let fields =
        (0..schema.fields.len()).map(|field| Symbol::Number(tracer.field(field))).collect();
    let path = tracer.call(solve, Path::default(), fields)?;
    Ok(tracer.builder.finish(schema, prefix, &path.output)?)
}

impl<'a, 'v> Call<'a, 'v> {
    /// With `is_turn`, returning `False` is leaving the loop.
    fn new(routine: &'a Routine, is_turn: bool) -> Self {
        let (graph, mut can_return) = (FlowGraph::of(routine), vec![false; routine.blocks.len()]);
        let succeeds = |&block: &BlockId| match routine[block].terminator {
            Terminator::Return(result) => {
                !is_turn || routine.constant(result) != Some(Constant::Bool(false))
            }
            _ => false,
        };
        let mut pending: Vec<_> = routine.block_ids().filter(succeeds).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut can_return[block.index()], true) {
                pending.extend(&graph.predecessors[block.index()]);
            }
        }
        let (loops, waiting) = (Loops::of(routine, &graph), vec![Vec::new(); routine.blocks.len()]);
        Self { routine, graph, loops, can_return, waiting, returned: Vec::new() }
    }
}

impl<'a, 'v> Tracer<'a, 'v> {
    fn new(code: &'a Code, globals: View<'v>, span: Span) -> Self {
        Self {
            code,
            builder: FormulaBuilder::new(span),
            globals,
            lines: Default::default(),
            turns: u64::MAX,
            first_number: Default::default(),
            objects_made: Default::default(),
            depth: Default::default(),
            work: Default::default(),
        }
    }

    fn field(&mut self, index: usize) -> Node {
        self.builder.graph().add(Operation::Field(index))
    }

    fn spend(&mut self, work: usize) -> CompileResult<()> {
        self.work += work;
        if self.work > MAX_WORK {
            self.builder.refuse("a formula that is too large")
        } else {
            Ok(())
        }
    }

    fn all_of(&mut self, conditions: &[Node]) -> Node {
        conditions.iter().fold(Node::TRUE, |all, &next| self.builder.graph().and(all, next))
    }

    /// Has the checks from now on apply to the cases of `path`.
    fn follow(&mut self, path: &Path) {
        let reach = self.all_of(&path.conditions);
        self.builder.set_reach(reach);
    }

    /// `path` after the call. It has the result as its only value.
    fn call(
        &mut self,
        id: RoutineId,
        mut path: Path<'v>,
        arguments: Vec<Symbol<'v>>,
    ) -> CompileResult<Path<'v>> {
        let routine = &self.code[id];
        if self.depth >= MAX_CALL_DEPTH {
            return self.builder.refuse("recursion");
        }
        self.spend(routine.blocks.len())?;
        let mut call = Call::new(routine, self.depth == 0 && !self.lines.is_empty());
        path.values = routine.parameters().iter().copied().zip(arguments).collect();
        call.waiting[BlockId::ENTRY.index()].push(path);
        self.depth += 1;
        self.region(&mut call, None)?;
        self.depth -= 1;
        let Some(path) = self.merge_all(call.returned)? else {
            return self.builder.refuse("code that no case gets through");
        };
        self.follow(&path);
        Ok(path)
    }

    /// Runs one turn of the loop `within`, or the whole routine.
    fn region(&mut self, call: &mut Call<'a, 'v>, within: Option<LoopId>) -> CompileResult<()> {
        self.spend(call.graph.order.len() / 8)?;
        for rank in 0..call.graph.order.len() {
            let block = call.graph.order[rank];
            let innermost = call.loops.around(block).next();
            match innermost {
                _ if innermost == within => self.block(call, block)?,
                Some(inner)
                    if call.loops[inner].header == block && call.loops[inner].parent == within =>
                {
                    self.unroll(call, inner)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn unroll(&mut self, call: &mut Call<'a, 'v>, id: LoopId) -> CompileResult<()> {
        let header = call.loops[id].header;
        for _ in 0..=MAX_TURNS {
            if call.waiting[header.index()].is_empty() {
                return Ok(());
            }
            self.region(call, Some(id))?;
        }
        if let Some(&first) = call.routine[header].body.first() {
            self.point_to(&call.routine[first]);
        }
        self.builder.refuse("a loop that may be long")
    }

    fn block(&mut self, call: &mut Call<'a, 'v>, id: BlockId) -> CompileResult<()> {
        let (routine, waiting) = (call.routine, std::mem::take(&mut call.waiting[id.index()]));
        let Some(mut path) = self.merge_all(waiting)? else { return Ok(()) };
        self.spend(1 + routine[id].body.len())?;
        self.follow(&path);
        for &value in &routine[id].body {
            let result = self.instruction(routine, &routine[value], &mut path)?;
            path.values.insert(value, result);
        }
        let terminator = &routine[id].terminator;
        let operands = self.operands(routine, terminator.operands(), &path);
        let ways = match (terminator, &operands[..]) {
            (&Terminator::Jump(target, _), _) => vec![(Node::TRUE, target, operands)],
            (&Terminator::Attempt([attempted, _]), _) => vec![(Node::TRUE, attempted, Vec::new())],
            (&Terminator::Branch(_, [if_true, if_false]), [condition]) => {
                let holds = self.number(condition)?;
                vec![
                    (holds, if_true, Vec::new()),
                    (self.builder.graph().not(holds), if_false, Vec::new()),
                ]
            }
            (Terminator::Switch(subject, targets), [Symbol::Union(choices)]) => {
                let variants = self.code.types.variants(routine[*subject].ty).iter().zip(targets);
                let way = |(&variant, &target)| {
                    let choice = choices.iter().find(|choice| choice.ty == variant)?;
                    Some((choice.condition, target, vec![choice.symbol.clone()]))
                };
                variants.filter_map(way).collect()
            }
            (Terminator::Return(_), [result]) => {
                path.values = [(Value::NONE, result.clone())].into_iter().collect();
                call.returned.push(path);
                return Ok(());
            }
            _ => return self.builder.refuse("a value that lanes cannot hold"),
        };
        self.take_ways(call, path, ways)
    }

    /// Sends the cases of `path` on. Each way has a condition, a block and its arguments.
    fn take_ways(
        &mut self,
        call: &mut Call<'a, 'v>,
        path: Path<'v>,
        mut ways: Vec<(Node, BlockId, Vec<Symbol<'v>>)>,
    ) -> CompileResult<()> {
        ways.retain(|&(condition, ..)| condition != Node::FALSE);
        for (condition, ..) in
            ways.extract_if(.., |(_, target, _)| !call.can_return[target.index()])
        {
            let is_avoided = self.builder.graph().not(condition);
            self.builder.require(is_avoided)?;
        }
        let count = ways.len();
        self.spend(count.saturating_sub(1) * path.values.len() / 8)?;
        for ((condition, target, arguments), mut path) in
            ways.into_iter().zip(std::iter::repeat_n(path, count))
        {
            if count > 1 {
                path.conditions.push(condition);
            }
            path.values.extend(call.routine[target].parameters.iter().copied().zip(arguments));
            call.waiting[target.index()].push(path);
        }
        Ok(())
    }

    /// The paths that parted last are merged first, so that their conditions cancel.
    fn merge_all(&mut self, mut paths: Vec<Path<'v>>) -> CompileResult<Option<Path<'v>>> {
        paths.sort_by(|a, b| a.conditions.cmp(&b.conditions));
        let shared = |a: &Path, b: &Path| {
            a.conditions.iter().zip(&b.conditions).take_while(|(a, b)| a == b).count()
        };
        while let Some(at) = (1..paths.len()).max_by_key(|&at| shared(&paths[at - 1], &paths[at])) {
            let other = paths.remove(at);
            let shared = shared(&paths[at - 1], &other);
            self.merge_paths(&mut paths[at - 1], other, shared)?;
        }
        Ok(paths.pop())
    }

    /// The two have so many conditions in common.
    fn merge_paths(
        &mut self,
        path: &mut Path<'v>,
        other: Path<'v>,
        shared: usize,
    ) -> CompileResult<()> {
        let (is_own, is_other) = (
            self.all_of(&path.conditions.split_off(shared)),
            self.all_of(&other.conditions[shared..]),
        );
        let graph = self.builder.graph();
        if graph.not(is_own) != is_other && graph.not(is_other) != is_own {
            path.conditions.push(graph.or(is_own, is_other));
        }
        if path.lines_read != other.lines_read {
            return self.builder.refuse("a line that only some cases read");
        }
        self.spend(path.values.len() / 8)?;
        // In the order of the values, so that a file always gives one graph.
        let mut differing: Vec<_> = other
            .values
            .iter()
            .filter(|&(value, symbol)| path.values.get(value).is_some_and(|own| !own.is(symbol)))
            .collect();
        differing.sort_by_key(|&(&value, _)| value);
        for (&value, symbol) in differing {
            let merged = self.merge(is_own, &path.values[&value], symbol);
            path.values.insert(value, merged);
        }
        for (id, others) in other.objects {
            let own = path.objects.entry(id).or_insert_with(|| others.clone());
            if own.len() != others.len() {
                *own = Rc::new(vec![Symbol::Unknown; symbol::MAX_ITEMS + 1]);
            } else if !Rc::ptr_eq(own, &others) {
                *own = Rc::new(
                    own.iter().zip(&*others).map(|(a, b)| self.merge(is_own, a, b)).collect(),
                );
            }
        }
        path.output = self.builder.choose(is_own, &path.output, &other.output)?;
        Ok(())
    }
}
