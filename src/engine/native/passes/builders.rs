//! Keeps a list of strings as their bytes, where a program does nothing with it but append and
//! join.
//!
//! That takes a tenth of the memory for short strings, and most of them need never be made.

use crate::engine::native::ir::{
    Code, Constant, Instruction, ObjectKind, Op, Routine, Type, TypeId, Value,
};
use crate::engine::native::runtime::natives;

/// What a program does with the lists of one type.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Unseen,
    /// It joins them, always with this one of the code's texts.
    Joins(u32),
    Other,
}

/// The separator and the list, if `instruction` joins or prints the items of one.
fn joined(instruction: &Instruction) -> Option<[Value; 2]> {
    match (
        instruction.arguments_of(&natives::join_all),
        instruction.arguments_of(&natives::print_all),
    ) {
        (Some(&[separator, list]), _) | (_, Some(&[list, separator, _])) => Some([separator, list]),
        _ => None,
    }
}

/// For each type.
fn usages(code: &Code) -> Vec<Usage> {
    let is_candidate = |ty| {
        code.types
            .object(ty)
            .is_some_and(|it| it.kind == ObjectKind::List && it.item == TypeId::STR)
    };
    let mut usages: Vec<_> = code
        .types
        .all()
        .iter()
        .map(|it| if is_candidate(it.id) { Usage::Unseen } else { Usage::Other })
        .collect();
    let mut exposed = code.types_seen_outside();
    for (routine, instruction @ Instruction { op, operands, ty, .. }) in code.instructions() {
        match (op, joined(instruction)) {
            (_, Some([separator, list])) if is_candidate(routine[list].ty) => {
                let usage = &mut usages[routine[list].ty.0 as usize];
                *usage = match (*usage, routine.constant(separator)) {
                    (Usage::Unseen, Some(Constant::Text(id))) => Usage::Joins(id),
                    (Usage::Joins(known), Some(Constant::Text(id)))
                        if code.texts[known as usize] == code.texts[id as usize] =>
                    {
                        *usage
                    }
                    _ => Usage::Other,
                };
            }
            (Op::New, _) if !operands.is_empty() => usages[ty.0 as usize] = Usage::Other,
            (Op::Len | Op::Item | Op::SetItem | Op::Pop(_), _) => {
                usages[routine[operands[0]].ty.0 as usize] = Usage::Other
            }
            (Op::Native(_), _) => exposed.extend(operands.iter().map(|&it| routine[it].ty)),
            _ => {}
        }
    }
    let exposed = code.types_within(exposed);
    usages
        .into_iter()
        .zip((0..).map(TypeId))
        .map(|(usage, ty)| if exposed.contains(ty) { Usage::Other } else { usage })
        .collect()
}

pub(super) fn build_strings(code: &mut Code) -> Result<(), String> {
    let usages = usages(code);
    if !usages.iter().any(|it| matches!(it, Usage::Joins(_))) {
        return Ok(());
    }
    for routine in &mut code.routines {
        for block in routine.block_ids() {
            let body = std::mem::take(&mut routine[block].body).into_iter();
            routine[block].body = body
                .flat_map(|value| rewrite(routine, value, &usages).into_iter().chain([value]))
                .collect();
        }
    }
    code.types = code.types.changed(|types| {
        for (ty, usage) in types.iter_mut().zip(usages) {
            if let (Type::Object(list), Usage::Joins(_)) = (ty, usage) {
                list.item = TypeId::BYTE;
            }
        }
    })?;
    Ok(())
}

/// Returns any new instruction that has to come before `value`.
fn rewrite(routine: &mut Routine, value: Value, usages: &[Usage]) -> Option<Value> {
    let Instruction { op, operands, ty, site } = routine[value].clone();
    let list = if op == Op::Push { operands[0] } else { joined(&routine[value])?[1] };
    let Usage::Joins(id) = usages[routine[list].ty.0 as usize] else { return None };
    let separator = routine.add_constant(Constant::Text(id), TypeId::STR);
    match (op, ty) {
        (Op::Push, _) => routine.replace(
            value,
            Op::Native(&natives::build_text),
            &[list, operands[1], separator],
        ),
        (_, TypeId::STR) => {
            routine.replace(value, Op::Native(&natives::join_built), &[separator, list])
        }
        _ => {
            let text = routine.add(
                Op::Native(&natives::join_built),
                &[separator, list],
                TypeId::STR,
                site,
            );
            routine.replace(value, Op::Native(&natives::print_text), &[text, operands[2]]);
            return Some(text);
        }
    }
    None
}
