//! Prints answers as a script collects them, where it would only join and print them at the end.
//!
//! Each is printed with the separator after it. The console keeps back so many bytes, and drops the
//! last separator where the list would have been printed.

use super::once::{OnceRoutine, once_routines};
use super::printing::{add_text, is_scalar, printer_of};
use crate::engine::native::ir::{
    BlockId, Cause, Code, Constant, ErrorClass, Instruction, Op, Routine, Terminator, TypeId, Value,
};
use crate::engine::native::runtime::natives;

/// A list in a routine that runs once.
struct Collection {
    ty: TypeId,
    /// Where it is made, and where it is printed.
    start: (BlockId, Value),
    end: (BlockId, Value),
}

/// Rewrites at most one list, because a second would be printed while the first is still collected.
pub(super) fn print_as_collected(code: &mut Code) {
    let found = once_routines(code).into_iter().filter(|it| !it.is_attempted).find_map(|once| {
        let collection = collections(code, &once)
            .find(|it| is_only_collected(code, it.ty) && is_undisturbed(code, &once, it));
        Some((once.id, collection?))
    });
    let Some((id, Collection { ty, start, end })) = found else { return };
    let Code { routines, texts, .. } = code;
    let routine = &mut routines[id.0 as usize];
    let (&[_, separator, last], site) = (&routine[end.1].operands[..], routine[end.1].site) else {
        return;
    };
    let (constant, nothing) = (routine[separator].clone(), add_text(routine, texts, ""));
    routine.replace(end.1, Op::Native(&natives::print_text), &[last, nothing]);
    for ((block, before), withheld) in [(start, separator), (end, nothing)] {
        let withhold =
            routine.add(Op::Native(&natives::withhold_output), &[withheld], TypeId::NONE, site);
        let at = routine[block].body.iter().position(|&it| it == before).unwrap_or(0);
        routine[block].body.insert(at, withhold);
    }
    for routine in routines {
        for value in routine.placed_values() {
            if let (Op::Push, &[list, item]) = (&routine[value].op, &routine[value].operands[..])
                && routine[list].ty == ty
            {
                let separator = routine.add(constant.op.clone(), &[], constant.ty, constant.site);
                routine.replace(
                    value,
                    Op::Native(printer_of(routine[item].ty)),
                    &[item, separator],
                );
            }
        }
    }
}

/// The lists of scalars that are made empty and are printed whole, outside of any loop.
fn collections(code: &Code, once: &OnceRoutine) -> impl Iterator<Item = Collection> {
    let routine = &code[once.id];
    let straight = || {
        let blocks = routine.block_ids().filter(|&it| once.loops.around(it).next().is_none());
        blocks.flat_map(|block| routine[block].body.iter().map(move |&value| (block, value)))
    };
    straight().filter_map(move |end| {
        let &[list, separator, _] = routine[end.1].arguments_of(&natives::print_all)? else {
            return None;
        };
        let ty = routine[list].ty;
        let object = code.types.object(ty).filter(|object| object.kind.is_array())?;
        let is_plain = is_scalar(&code.types, object.item)
            && matches!(routine.constant(separator), Some(Constant::Text(_)));
        let start = straight()
            .find(|&(_, value)| routine[value].op == Op::New && routine[value].ty == ty)?;
        (is_plain && routine[start.1].operands.is_empty() && once.graph.dominates(start.0, end.0))
            .then_some(Collection { ty, start, end })
    })
}

/// Whether there is one object of the type `list`, and one look at what is appended to it.
fn is_only_collected(code: &Code, list: TypeId) -> bool {
    let (mut objects, mut looks, mut exposed) = (0, 0, code.types_seen_outside());
    for (routine, Instruction { op, operands, ty, .. }) in code.instructions() {
        let types = operands.iter().map(|&it| routine[it].ty);
        match op {
            Op::New => objects += usize::from(*ty == list),
            Op::Len | Op::Item | Op::SetItem | Op::Pop(_) | Op::Native(_) => {
                looks += types.clone().filter(|&ty| ty == list).count();
                exposed.extend(types.filter(|&ty| ty != list && matches!(op, Op::Native(_))));
            }
            _ => {}
        }
    }
    (objects, looks) == (1, 1) && !code.types_within(exposed).contains(list)
}

/// Whether every run that makes the list also prints it or fails, prints nothing else meanwhile,
/// and appends to it at no other time.
fn is_undisturbed(
    code: &Code,
    once: &OnceRoutine,
    &Collection { ty, start, end }: &Collection,
) -> bool {
    let routine = &code[once.id];
    let (mut is_seen, mut is_between) =
        (vec![false; routine.blocks.len()], vec![false; routine.values.len()]);
    let mut pending = vec![start.0];
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_seen[block.index()], true) {
            continue;
        }
        let body = routine[block].body.iter().skip_while(|&&it| block == start.0 && it != start.1);
        body.take_while(|&&it| it != end.1).for_each(|it| is_between[it.index()] = true);
        let terminator = &routine[block].terminator;
        if block != end.0 {
            if matches!(terminator, Terminator::Return(_)) || exits(code, terminator) {
                return false;
            }
            pending.extend(terminator.successors());
        }
    }
    let (during, otherwise): (Vec<_>, Vec<_>) =
        routine.placed_values().into_iter().partition(|it| is_between[it.index()]);
    let callees = |values: &[Value]| {
        values.iter().filter_map(|&it| code.callee(routine, &routine[it])).collect::<Vec<_>>()
    };
    let appends =
        |routine: &Routine, it: &Instruction| it.op == Op::Push && routine[it.operands[0]].ty == ty;
    let is_quiet = |callee: &Routine| {
        !callee.instructions().any(|it| disturbs(callee, it))
            && !callee.blocks.iter().any(|it| exits(code, &it.terminator))
    };

    let is_quiet = !during.iter().any(|&it| disturbs(routine, &routine[it]))
        && code.reachable_routines(&callees(&during)).into_iter().all(|id| is_quiet(&code[id]));
    let elsewhere =
        code.routines_apart_from(once.id, &[&callees(&otherwise)[..], &code.entries].concat());
    is_quiet
        && routine.handlers()[end.0.index()].is_none()
        && !otherwise.iter().any(|&it| appends(routine, &routine[it]))
        && !elsewhere.into_iter().any(|id| code[id].instructions().any(|it| appends(&code[id], it)))
}

fn exits(code: &Code, terminator: &Terminator) -> bool {
    matches!(*terminator, Terminator::Fail(site, _) if matches!(code.sites[site.0 as usize].cause, Cause::Error(ErrorClass::SystemExit, _)))
}

/// Whether `instruction` prints, or may end the script without an error.
fn disturbs(routine: &Routine, instruction: &Instruction) -> bool {
    match instruction.arguments_of(&natives::fail_with) {
        Some(&[class, ..]) => routine.known_integer(class) == Some(ErrorClass::SystemExit as i64),
        _ => matches!(instruction.op, Op::Native(native) if native.module == "print"),
    }
}
