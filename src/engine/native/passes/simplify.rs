//! Drops what lowering made to be on the safe side: blocks that only pass control on, parameters
//! that always get one value, and values that nothing needs.

use crate::engine::native::ir::{BlockId, FlowGraph, Op, Routine, Terminator, Value};

pub(super) fn simplify(routine: &mut Routine) {
    sort_blocks(routine);
    split_parameters(routine);
    remove_needless_parameters(routine);
    remove_dead_values(routine);
    merge_blocks(routine);
    sort_blocks(routine);
}

/// Puts each block after its dominators, and drops those that control never gets to.
fn sort_blocks(routine: &mut Routine) {
    let (order, mut numbers) =
        (FlowGraph::order_of(routine), vec![BlockId::ENTRY; routine.blocks.len()]);
    (0..).zip(&order).for_each(|(number, block)| numbers[block.index()] = BlockId(number));
    let mut blocks: Vec<_> = std::mem::take(&mut routine.blocks).into_iter().map(Some).collect();
    routine.blocks = order.iter().filter_map(|block| blocks[block.index()].take()).collect();
    for target in routine.blocks.iter_mut().flat_map(|block| block.terminator.successors_mut()) {
        *target = numbers[target.index()];
    }
}

/// For each parameter of a block that is jumped to, the values that it gets.
fn sources_of_parameters(routine: &Routine) -> Vec<Vec<Value>> {
    let mut sources = vec![Vec::new(); routine.values.len()];
    for block in &routine.blocks {
        if let Terminator::Jump(target, arguments) = &block.terminator {
            let pairs = routine[*target].parameters.iter().zip(arguments);
            pairs.for_each(|(parameter, &argument)| sources[parameter.index()].push(argument));
        }
    }
    sources
}

/// A parameter that gets only structs which are packed for it becomes one for each part. Other
/// passes can then follow those.
fn split_parameters(routine: &mut Routine) {
    let (sources, mut are_split) =
        (sources_of_parameters(routine), vec![Vec::new(); routine.blocks.len()]);
    let is_packed = |it: &Value| routine[*it].op == Op::Pack;
    let packs: Vec<_> = sources
        .iter()
        .map(|all| all.first().copied().filter(|_| all.iter().all(is_packed)))
        .collect();
    for block in routine.block_ids() {
        for whole in std::mem::take(&mut routine[block].parameters) {
            are_split[block.index()].push(packs[whole.index()].is_some());
            let Some(pack) = packs[whole.index()] else {
                routine[block].parameters.push(whole);
                continue;
            };
            let parts: Vec<_> = routine[pack]
                .operands
                .clone()
                .into_iter()
                .map(|it| routine.add_parameter(block, routine[it].ty))
                .collect();
            routine.replace(whole, Op::Pack, &parts);
            routine[block].body.insert(0, whole);
        }
    }
    let Routine { blocks, values, .. } = routine;
    for block in blocks {
        if let Terminator::Jump(target, arguments) = &mut block.terminator {
            let pairs = arguments.iter().zip(&are_split[target.index()]);
            *arguments = pairs
                .flat_map(|(whole, &is_split)| {
                    if is_split {
                        &values[whole.index()].operands
                    } else {
                        std::slice::from_ref(whole)
                    }
                })
                .copied()
                .collect();
        }
    }
}

/// Values that stand for others.
struct Aliases(Vec<Value>);

impl Aliases {
    fn new(routine: &Routine) -> Self {
        Self((0..routine.values.len() as u32).map(Value).collect())
    }

    fn resolve(&mut self, mut value: Value) -> Value {
        while self.0[value.index()] != value {
            self.0[value.index()] = self.0[self.0[value.index()].index()];
            value = self.0[value.index()];
        }
        value
    }

    fn apply(&mut self, routine: &mut Routine) {
        let of_values =
            routine.values.iter_mut().flat_map(|instruction| &mut instruction.operands[..]);
        let of_terminators =
            routine.blocks.iter_mut().flat_map(|block| block.terminator.operands_mut());
        of_values.chain(of_terminators).for_each(|operand| *operand = self.resolve(*operand));
    }
}

/// A parameter that gets only one value besides its own is that value, and so is a part of a struct
/// that is made right here.
fn remove_needless_parameters(routine: &mut Routine) {
    let (sources, mut aliases, mut has_changed) =
        (sources_of_parameters(routine), Aliases::new(routine), true);
    while std::mem::take(&mut has_changed) {
        for &value in
            routine.blocks.iter().flat_map(|block| block.parameters.iter().chain(&block.body))
        {
            let same = match routine[value].op {
                _ if aliases.resolve(value) != value => None,
                Op::Parameter => {
                    let mut others = sources[value.index()]
                        .iter()
                        .map(|&it| aliases.resolve(it))
                        .filter(|&it| it != value);
                    others.next().filter(|&first| others.all(|other| other == first))
                }
                Op::Part(index) => {
                    let whole = &routine[aliases.resolve(routine[value].operands[0])];
                    whole.operands.get(index as usize).copied().filter(|_| whole.op == Op::Pack)
                }
                _ => None,
            };
            if let Some(same) = same {
                (aliases.0[value.index()], has_changed) = (same, true);
            }
        }
    }
    aliases.apply(routine);
}

pub(super) fn remove_dead_values(routine: &mut Routine) {
    let (sources, mut pending) = (sources_of_parameters(routine), Vec::new());
    for block in &routine.blocks {
        pending.extend(block.body.iter().filter(|&&value| !routine[value].op.is_pure()));
        // These parameters come from a caller or a switch.
        pending.extend(block.parameters.iter().filter(|it| sources[it.index()].is_empty()));
        if !matches!(block.terminator, Terminator::Jump(..)) {
            pending.extend(block.terminator.operands());
        }
    }
    let mut is_needed = vec![false; routine.values.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[Value::index(value)], true) {
            pending.extend(routine[value].operands.iter().chain(&sources[value.index()]));
        }
    }
    let kept: Vec<Vec<_>> = routine
        .blocks
        .iter()
        .map(|block| block.parameters.iter().map(|it| is_needed[it.index()]).collect())
        .collect();
    for block in &mut routine.blocks {
        block.body.retain(|value| is_needed[value.index()]);
        block.parameters.retain(|value| is_needed[value.index()]);
        if let Terminator::Jump(target, arguments) = &mut block.terminator {
            let mut kept = kept[target.index()].iter();
            arguments.retain(|_| kept.next() == Some(&true));
        }
    }
}

/// Skips empty blocks, and appends a block to the only one that jumps to it.
fn merge_blocks(routine: &mut Routine) {
    let mut forwards: Vec<_> = (0..routine.blocks.len() as u32).map(BlockId).collect();
    // The two blocks of an attempt have a meaning of their own.
    let mut is_pinned = vec![false; routine.blocks.len()];
    for block in &routine.blocks {
        if let Terminator::Attempt(both) = block.terminator {
            both.iter().for_each(|it| is_pinned[it.index()] = true);
        }
    }
    for (index, block) in routine.blocks.iter().enumerate().skip(1).rev() {
        if let Terminator::Jump(target, arguments) = &block.terminator
            && arguments.is_empty()
            && block.parameters.is_empty()
            && block.body.is_empty()
            && !block.is_cold
            && !is_pinned[index]
            && target.index() > index
        {
            forwards[index] = forwards[target.index()];
        }
    }
    let mut predecessors = vec![0; routine.blocks.len()];
    for (index, block) in routine.blocks.iter_mut().enumerate() {
        for target in block.terminator.successors_mut() {
            *target = forwards[target.index()];
            predecessors[target.index()] += usize::from(forwards[index].index() == index);
        }
    }
    for index in (0..routine.blocks.len()).filter(|&index| forwards[index].index() == index) {
        while let Terminator::Jump(target, _) = routine.blocks[index].terminator
            && predecessors[target.index()] == 1
            && !is_pinned[index]
            && routine[target].parameters.is_empty()
            && target.index() > index
            && routine[target].is_cold == routine.blocks[index].is_cold
        {
            let body = std::mem::take(&mut routine[target].body);
            routine.blocks[index].terminator =
                std::mem::replace(&mut routine[target].terminator, Terminator::UNREACHABLE);
            routine.blocks[index].body.extend(body);
        }
    }
}

/// Drops the values that nothing needs, and numbers the others in their order.
pub(super) fn compact(routine: &mut Routine) {
    remove_dead_values(routine);
    let placed = routine.blocks.iter().flat_map(|block| block.parameters.iter().chain(&block.body));
    let used = routine
        .instructions()
        .flat_map(|it| &it.operands)
        .chain(routine.blocks.iter().flat_map(|it| it.terminator.operands()));
    let (mut numbers, mut values) = (vec![None; routine.values.len()], Vec::new());
    for &value in [&Value::NONE].into_iter().chain(placed).chain(used) {
        numbers[value.index()].get_or_insert_with(|| {
            values.push(routine[value].clone());
            Value(values.len() as u32 - 1)
        });
    }
    routine.values = values;
    let of_values = routine.values.iter_mut().flat_map(|instruction| &mut instruction.operands[..]);
    let of_blocks = routine.blocks.iter_mut().flat_map(|block| {
        block.parameters.iter_mut().chain(&mut block.body).chain(block.terminator.operands_mut())
    });
    of_values
        .chain(of_blocks)
        .for_each(|value| *value = numbers[value.index()].unwrap_or(Value::NONE));
}
