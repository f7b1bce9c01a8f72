//! Makes one call of the steps from a line of input to its numbers, so that no string is made.

use super::numerals::{holds_bytes, parsed_word};
use super::simplify::remove_dead_values;
use crate::engine::native::ir::{Code, Constant, Instruction, Op, Routine, TypeId, Value};
use crate::engine::native::runtime::{LineSource, natives};

/// Shows `fuse` each instruction that has an effect, with the one before it in its block. It
/// returns whether the earlier one is no longer needed.
pub(super) fn fuse_neighbours(
    routine: &mut Routine,
    mut fuse: impl FnMut(&mut Routine, Value, Value) -> bool,
) {
    for id in routine.block_ids() {
        let mut body: Vec<Value> = Vec::new();
        for value in std::mem::take(&mut routine[id].body) {
            while !routine[value].op.is_pure()
                && let Some(last) = body.iter().rposition(|&it| !routine[it].op.is_pure())
                && fuse(routine, body[last], value)
            {
                body.remove(last);
            }
            body.push(value);
        }
        routine[id].body = body;
    }
    remove_dead_values(routine);
}

/// For `list(map(int, text.split()))`.
pub(super) fn convert_while_splitting(code: &mut Code) {
    let holds_bytes: Vec<_> =
        code.types.all().iter().map(|it| holds_bytes(code, it.id) == Some(true)).collect();
    for routine in &mut code.routines {
        let uses = routine.use_counts();
        fuse_neighbours(routine, |routine, split, append| {
            let (Some(&[words, text]), Some(&[array, source])) = (
                routine[split].arguments_of(&natives::split_words),
                routine[append].arguments_of(&natives::append_integers),
            ) else {
                return false;
            };
            let is_fused =
                source == words && routine[words].op == Op::New && uses[words.index()] == 2;
            if is_fused {
                let flags = [holds_bytes[routine[words].ty.0 as usize], true];
                let [is_bytes, converts] =
                    flags.map(|it| routine.add_constant(Constant::Bool(it), TypeId::BOOL));
                routine.replace(
                    append,
                    Op::Native(&natives::split_numbers),
                    &[array, text, is_bytes, converts],
                );
            }
            is_fused
        });
    }
}

/// The text that `instruction` strips of white space.
fn stripped_text(routine: &Routine, instruction: &Instruction) -> Option<Value> {
    let &[text, characters, ..] = instruction.arguments_of(&natives::strip_text)? else {
        return None;
    };
    (routine[characters].ty == TypeId::NONE).then_some(text)
}

/// How `instruction` reads a string, and whether that is all of the input.
fn reader_of(routine: &Routine, instruction: &Instruction) -> Option<(LineSource, bool)> {
    let reader = |is_text| match routine.constant(is_text)? {
        Constant::Bool(true) => Some(LineSource::Text),
        _ => Some(LineSource::Bytes),
    };
    if let Some(&[is_text]) = instruction.arguments_of(&natives::read_line) {
        Some((reader(is_text)?, false))
    } else if let Some(&[count, is_text]) = instruction.arguments_of(&natives::read_many) {
        routine.known_integer(count).filter(|&count| count < 0).and(Some((reader(is_text)?, true)))
    } else {
        instruction.arguments_of(&natives::read_input).map(|_| (LineSource::Input, false))
    }
}

pub(super) fn parse_while_reading(code: &mut Code) {
    for routine in &mut code.routines {
        let uses = routine.use_counts();
        fuse_neighbours(routine, |routine, text, parse| {
            uses[text.index()] == 1 && fuse_parse(routine, text, parse)
        });
    }
}

/// Has `parse` do the work of `text`, if it is the only use of that.
fn fuse_parse(routine: &mut Routine, text: Value, parse: Value) -> bool {
    let split = routine[parse]
        .arguments_of(&natives::split_numbers)
        .and_then(|it| <[Value; 4]>::try_from(it).ok());
    let is_split = split.is_some_and(|[_, own, ..]| own == text);
    let is_parsed = parsed_word(routine, &routine[parse]) == Some(text);
    if let Some(whole) = stripped_text(routine, &routine[text]).filter(|_| is_split) {
        routine[parse].operands[1] = whole;
        return true;
    }
    let Some((reader, is_all)) = reader_of(routine, &routine[text]) else { return false };
    let (word, is_bytes) =
        (routine.add_integer(reader as i64), Constant::Bool(reader == LineSource::Bytes));
    match split {
        Some([array, _, splits_bytes, converts])
            if is_split && routine.constant(splits_bytes) == Some(is_bytes) =>
        {
            let native = if is_all { &natives::read_all_numbers } else { &natives::read_numbers };
            routine.replace(parse, Op::Native(native), &[array, word, converts]);
        }
        None if is_parsed && !is_all => {
            routine.replace(parse, Op::Native(&natives::read_integer), &[word])
        }
        _ => return false,
    }
    true
}
