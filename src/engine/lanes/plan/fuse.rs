//! Makes one instruction of two, which saves storing and loading a column.

use super::{Action, ColumnInstruction, Operand};
use crate::engine::arithmetic::{Binary, Unary};
use crate::schema::Width;

/// Each instruction writes the register of its own number.
pub(super) fn fuse(
    mut instructions: Vec<ColumnInstruction>,
    outputs: &[(Operand, Width)],
) -> Vec<ColumnInstruction> {
    let mut readers = vec![0; instructions.len()];
    let operands = instructions.iter().flat_map(|each| &each.operands);
    for operand in operands.chain(outputs.iter().map(|(operand, _)| operand)) {
        if let Operand::Register(register) = *operand {
            readers[register] += 1;
        }
    }
    let mut is_absorbed = vec![false; instructions.len()];
    for index in 0..instructions.len() {
        let outer = &instructions[index];
        let fused = outer.operands.iter().enumerate().find_map(|(position, &operand)| {
            let Operand::Register(writer) = operand else { return None };
            let inner = Some(&instructions[writer]).filter(|_| readers[writer] == 1)?;
            let action = fused_action(&outer.action, position, &inner.action)?;
            let others = outer.operands.iter().filter(|&&other| other != operand);
            Some((writer, action, inner.operands.iter().chain(others).copied().collect()))
        });
        if let Some((writer, action, operands)) = fused {
            (instructions[index].action, instructions[index].operands) = (action, operands);
            is_absorbed[writer] = true;
        }
    }
    instructions.retain(|each| !is_absorbed[each.register]);
    instructions
}

/// For an `outer` action whose operand at `position` is the result of `inner`.
fn fused_action(outer: &Action, position: usize, inner: &Action) -> Option<Action> {
    use Binary::*;
    Some(match (outer, position, inner) {
        (Action::Select, 0, &Action::Binary(relation @ (Less | AtMost | Equal | Unequal))) => {
            Action::SelectBy(relation)
        }
        (Action::Unary(Unary::Abs), _, Action::Binary(Subtract)) => Action::Distance,
        (Action::Binary(Add), _, Action::Binary(Multiply)) => Action::MultiplyAdd,
        _ => return None,
    })
}
