//! Finds a script's loops over independent cases, and makes an entry point of a turn of each.
//!
//! The turns of a loop are independent if its header takes nothing but counters, if they change no
//! object of a type that can be reached from before the loop, and if they do nothing to the world
//! but read lines and print. Before each turn, the loop then offers the console to do some in its
//! place.

use foldhash::HashMap;

use super::line_layout::{InductionVariable, counters_of, layout_of, reads_a_line};
use super::once::{OnceRoutine, once_routines};
use super::simplify::simplify;
use crate::engine::native::ir::{
    BinaryOp, BlockId, CaseLoop, Code, Constant, Instruction, LineRun, LoopId, MAX_VALUE_WORDS,
    Obstacle, Op, Routine, RoutineId, SiteId, StructKind, Terminator, Type, TypeId, Value,
};
use crate::engine::native::runtime::natives;
use crate::lang::Span;

/// Each is compiled by itself.
const MAX_CASE_LOOPS: usize = 8;

struct Proof {
    header: BlockId,
    blocks: Vec<BlockId>,
    counters: Vec<InductionVariable>,
    /// The values from before the loop that it uses.
    invariants: Vec<Value>,
    layout: Vec<LineRun>,
    site: SiteId,
}

pub(super) fn find_case_loops(code: &mut Code) -> Result<(), String> {
    for once in once_routines(code) {
        // A new header keeps the numbers of the other blocks, so one analysis serves all loops.
        for id in once.loops.ids().filter(|&id| once.loops[id].parent.is_none()) {
            match prove(code, &once, id) {
                Ok(Some(proof)) if code.case_loops.len() < MAX_CASE_LOOPS => {
                    outline(code, once.id, proof)?
                }
                Ok(_) => {}
                Err(obstacle) => code.obstacle = Some(obstacle),
            }
        }
        if !code.case_loops.is_empty() {
            simplify(&mut code[once.id]);
        }
    }
    Ok(())
}

/// `None` if the loop does not both read and print.
fn prove(code: &Code, once: &OnceRoutine, id: LoopId) -> Result<Option<Proof>, Obstacle> {
    let (routine, OnceRoutine { graph, loops, .. }) = (&code[once.id], once);
    let blocks: Vec<_> = graph.order.iter().copied().filter(|&it| loops.contains(id, it)).collect();
    let own = || blocks.iter().flat_map(|&it| &routine[it].body).map(|&it| (routine, &routine[it]));
    let callees = code.reachable_routines(
        &own().filter_map(|(_, it)| code.callee(routine, it)).collect::<Vec<_>>(),
    );
    let all = || {
        own().chain(
            callees.iter().flat_map(|&id| code[id].instructions().map(move |it| (&code[id], it))),
        )
    };
    let Some((_, read)) = all().find(|(_, it)| reads_a_line(it)) else { return Ok(None) };

    let span_of = |site: SiteId| code.sites[site.0 as usize].span;
    let site = own()
        .map(|(_, it)| it.site)
        .find(|&site| span_of(site) != Span::default())
        .unwrap_or(read.site);
    let obstacle = |at: SiteId, reason: &str| {
        let span = Some(span_of(at)).filter(|&it| it != Span::default());
        Obstacle { span: span.unwrap_or(span_of(site)), reason: reason.into() }
    };
    let header = loops[id].header;
    let counters = counters_of(routine, &loops[id])
        .ok_or_else(|| obstacle(site, "a variable that outlives its turn of this loop"))?;
    if let Some((_, culprit)) = all().find(|(_, it)| has_other_effect(it)) {
        return Err(obstacle(culprit.site, "something else than reading a line or printing"));
    }

    let invariants = invariants_of(routine, &blocks);
    let lent = || invariants.iter().map(|&it| routine[it].ty);
    let shared = code
        .types_within(lent().chain(code.case_loops.iter().map(|it| it.lent)).chain([code.globals]));
    let changes_shared = |&(routine, it): &(&Routine, &Instruction)| {
        it.changed_operands().any(|object| shared.contains(routine[object].ty))
    };
    if let Some((_, culprit)) = all().find(changes_shared) {
        return Err(obstacle(culprit.site, "a change to something that outlives the turn"));
    }
    let changed_earlier = code.changed_types(&code.entries[1..]).intersection(&shared);
    if !changed_earlier.is_empty()
        || code.types.words_of(&lent().collect::<Vec<_>>()) + counters.len() > MAX_VALUE_WORDS / 2
    {
        return Err(obstacle(site, "a loop that takes too much from before it"));
    }
    let layout =
        layout_of(code, once, id).map_err(|at| obstacle(at, "reads that form no layout"))?;
    let prints =
        all().any(|(_, it)| matches!(it.op, Op::Native(native) if native.module == "print"));
    Ok(prints.then_some(Proof { header, blocks, counters, invariants, layout, site }))
}

fn has_other_effect(instruction: &Instruction) -> bool {
    let Op::Native(native) = instruction.op else { return false };
    let is_harmless = reads_a_line(instruction) || *native == natives::flush_output;
    native.module == "console" && !is_harmless
        || [&natives::read_all_numbers, &natives::limit_digits].contains(&native)
}

fn invariants_of(routine: &Routine, blocks: &[BlockId]) -> Vec<Value> {
    let (mut is_known, mut invariants) = (vec![false; routine.values.len()], Vec::new());
    let blocks = || blocks.iter().map(|&id| &routine[id]);
    blocks()
        .flat_map(|it| it.parameters.iter().chain(&it.body))
        .for_each(|it| is_known[it.index()] = true);
    for block in blocks() {
        let operands = block.body.iter().flat_map(|&it| &routine[it].operands);
        for &used in operands.chain(block.terminator.operands()) {
            if routine.constant(used).is_none()
                && !std::mem::replace(&mut is_known[used.index()], true)
            {
                invariants.push(used);
            }
        }
    }
    invariants
}

fn outline(code: &mut Code, id: RoutineId, proof: Proof) -> Result<(), String> {
    let invariants = proof.invariants.iter().map(|&it| code[id][it].ty);
    let parts = proof.counters.iter().map(|_| TypeId::INT).chain(invariants).collect();
    let lent = TypeId(code.types.all().len() as u32);
    code.types = code.types.changed(|types| types.push(Type::Struct(StructKind::Opaque, parts)))?;
    let (turn, index) = (turn_of(&code[id], &proof, lent), code.case_loops.len());
    offer_turns(&mut code[id], &proof, lent, index);
    code.entries.push(RoutineId(code.routines.len() as u32));
    code.routines.push(turn);
    code.case_loops.push(CaseLoop {
        span: code.sites[proof.site.0 as usize].span,
        lent,
        layout: proof.layout,
    });
    Ok(())
}

fn append(routine: &mut Routine, block: BlockId, op: Op, operands: &[Value], ty: TypeId) -> Value {
    let value = routine.add(op, operands, ty, SiteId::UNREACHABLE);
    routine[block].body.push(value);
    value
}

/// Ends `block` with a jump to `header`, with counters that are so many `turns` on from their
/// `starts`.
fn jump_ahead(
    routine: &mut Routine,
    [block, header]: [BlockId; 2],
    proof: &Proof,
    starts: &[Value],
    turns: Value,
) {
    let advanced = |(counter, &start): (&InductionVariable, &Value)| {
        let step = routine.add_integer(counter.step);
        let distance =
            append(routine, block, Op::Binary(BinaryOp::Multiply), &[turns, step], TypeId::INT);
        append(routine, block, Op::Binary(BinaryOp::Add), &[start, distance], TypeId::INT)
    };
    let counters = proof.counters.iter().zip(starts).map(advanced).collect();
    routine[block].terminator = Terminator::Jump(header, counters);
}

/// Gives the loop a new header, which offers the console the coming turns and skips those that it
/// does.
fn offer_turns(routine: &mut Routine, proof: &Proof, lent: TypeId, index: usize) {
    let offer = routine.add_block();
    for target in routine.blocks.iter_mut().flat_map(|block| block.terminator.successors_mut()) {
        if *target == proof.header {
            *target = offer;
        }
    }
    let starts: Vec<_> =
        proof.counters.iter().map(|_| routine.add_parameter(offer, TypeId::INT)).collect();
    let lent = append(routine, offer, Op::Pack, &[&starts[..], &proof.invariants].concat(), lent);
    let index = routine.add_integer(index as i64);
    let done = append(routine, offer, Op::Native(&natives::run_cases), &[index, lent], TypeId::INT);
    routine[done].site = proof.site;
    jump_ahead(routine, [offer, proof.header], proof, &starts, done);
}

/// A routine that takes what is `lent` and a number of turns, does the turn that is so many later,
/// and returns whether the loop goes on after it.
fn turn_of(source: &Routine, proof: &Proof, lent: TypeId) -> Routine {
    let mut turn = Routine {
        name: "turn".into(),
        values: source.values.clone(),
        result: TypeId::BOOL,
        ..Routine::default()
    };
    let start = turn.add_block();
    let [lent, later] = [lent, TypeId::INT].map(|ty| turn.add_parameter(start, ty));
    let starts: Vec<_> = (0..proof.counters.len() as u32)
        .map(|at| append(&mut turn, start, Op::Part(at), &[lent], TypeId::INT))
        .collect();
    for (at, &invariant) in (starts.len() as u32..).zip(&proof.invariants) {
        turn.replace(invariant, Op::Part(at), &[lent]);
        turn[start].body.push(invariant);
    }
    let copies: HashMap<_, _> = proof.blocks.iter().map(|&id| (id, turn.add_block())).collect();
    jump_ahead(&mut turn, [start, copies[&proof.header]], proof, &starts, later);
    for id in &proof.blocks {
        let mut block = source[*id].clone();
        for target in block.terminator.successors_mut() {
            *target = match copies.get(target).filter(|_| *target != proof.header) {
                Some(&copy) => copy,
                None => {
                    let (end, goes_on) =
                        (turn.add_block(), Constant::Bool(*target == proof.header));
                    source[*target]
                        .parameters
                        .iter()
                        .for_each(|&it| _ = turn.add_parameter(end, source[it].ty));
                    turn[end].terminator =
                        Terminator::Return(turn.add_constant(goes_on, TypeId::BOOL));
                    end
                }
            };
        }
        turn[copies[id]] = block;
    }
    simplify(&mut turn);
    turn
}
