//! Parses the words of `split` at once, where a program asks nothing of them but `int`.
//!
//! The list then holds *numerals*, which `runtime/numerals.rs` describes, in place of strings. That
//! goes by the list's type, so it may be indexed, sliced or passed on in any way.

use super::simplify::remove_dead_values;
use crate::engine::native::ir::{
    Code, Constant, Instruction, Op, Routine, StructKind, Type, TypeId, TypeSet, UnaryOp, Value,
};
use crate::engine::native::runtime::natives;

pub(super) fn parse_words_at_once(code: &mut Code) -> Result<(), String> {
    if !code.instructions().any(|(_, it)| it.arguments_of(&natives::split_words).is_some()) {
        return Ok(());
    }
    let lists = lists_of_numerals(code);
    for index in 0..code.routines.len() {
        let mut routine = std::mem::take(&mut code.routines[index]);
        rewrite(code, &mut routine, &lists);
        code.routines[index] = routine;
    }
    code.types = code.types.changed(|types| {
        for (ty, id) in types.iter_mut().zip((0..).map(TypeId)) {
            if let (Type::Object(list), true) = (ty, lists.contains(id)) {
                list.item = TypeId::INT;
            }
        }
    })?;
    Ok(())
}

/// Whether `list` holds bytes, if it is an array of text or of bytes.
pub(super) fn holds_bytes(code: &Code, list: TypeId) -> Option<bool> {
    let item = code.types.object(list).filter(|object| object.kind.is_array())?.item;
    let is_bytes = matches!(code.types[item].ty, Type::Struct(StructKind::Bytes, _));
    (is_bytes || item == TypeId::STR).then_some(is_bytes)
}

/// The word that `instruction` takes `int` of.
pub(super) fn parsed_word(routine: &Routine, instruction: &Instruction) -> Option<Value> {
    let &[word, base] = instruction.arguments_of(&natives::parse_int)? else { return None };
    (routine.known_integer(base) == Some(10)).then_some(word)
}

/// For each value, whether it has a use, and each is `int` of it or of the string within it.
fn only_parsed(routine: &Routine) -> Vec<bool> {
    let (uses, mut parses) = (routine.use_counts(), vec![0; routine.values.len()]);
    for word in routine.instructions().filter_map(|it| parsed_word(routine, it)) {
        parses[word.index()] += 1;
    }
    for &value in routine.blocks.iter().flat_map(|block| &block.body) {
        if routine[value].op == Op::Part(0) && parses[value.index()] == uses[value.index()] {
            parses[routine[value].operands[0].index()] += 1;
        }
    }
    uses.into_iter().zip(parses).map(|(uses, parses)| uses > 0 && uses == parses).collect()
}

fn lists_of_numerals(code: &Code) -> TypeSet {
    let (mut exposed, mut converted, mut copies) =
        (code.types_seen_outside(), Vec::new(), Vec::new());
    for routine in &code.routines {
        let is_only_parsed = only_parsed(routine);
        for &value in routine.blocks.iter().flat_map(|block| &block.body) {
            let Instruction { ref op, ref operands, ty, .. } = routine[value];
            let type_of = |index: usize| routine[operands[index]].ty;
            let is_words = |ty| holds_bytes(code, ty).is_some();
            match *op {
                Op::New if !operands.is_empty() && is_words(ty) => exposed.push(ty),
                Op::SetItem | Op::Push if is_words(type_of(0)) => exposed.push(type_of(0)),
                Op::Item | Op::Pop(_) if is_words(type_of(0)) => {
                    match is_only_parsed[value.index()] {
                        true => converted.push(type_of(0)),
                        false => exposed.push(type_of(0)),
                    }
                }
                Op::Native(native) if *native == natives::append_integers => {
                    converted.push(type_of(1))
                }
                Op::Native(native)
                    if *native == natives::append_slice
                        && is_words(type_of(0))
                        && is_words(type_of(1)) =>
                {
                    copies.push([type_of(0), type_of(1)]);
                }
                Op::Native(native)
                    if [&natives::split_words, &natives::reverse_items, &natives::remove_items]
                        .contains(&native) => {}
                Op::Native(_) => exposed.extend((0..operands.len()).map(type_of)),
                _ => {}
            }
        }
    }
    // A list and its slices have to hold the same.
    let with_copies = |mut types: TypeSet| {
        while let Some(pair) = copies.iter().find(|&&[a, b]| types.contains(a) != types.contains(b))
        {
            pair.iter().for_each(|&ty| _ = types.insert(ty));
        }
        types
    };
    let (exposed, mut lists) = (with_copies(code.types_within(exposed)), TypeSet::new(&code.types));
    for list in
        converted.into_iter().filter(|&it| !exposed.contains(it) && holds_bytes(code, it).is_some())
    {
        lists.insert(list);
    }
    with_copies(lists)
}

fn rewrite(code: &Code, routine: &mut Routine, lists: &TypeSet) {
    let takes_numeral = |routine: &Routine, value: Value| {
        matches!(routine[value].op, Op::Item | Op::Pop(_))
            && lists.contains(routine[routine[value].operands[0]].ty)
    };
    for value in routine.placed_values() {
        if takes_numeral(routine, value) {
            routine[value].ty = TypeId::INT;
        } else if let Some(word) = parsed_word(routine, &routine[value]) {
            let word =
                if routine[word].op == Op::Part(0) { routine[word].operands[0] } else { word };
            if takes_numeral(routine, word) {
                routine.replace(value, Op::Unary(UnaryOp::Numeral), &[word]);
            }
        } else if let Some(&[list, text]) = routine[value].arguments_of(&natives::split_words)
            && lists.contains(routine[list].ty)
        {
            let flags = [holds_bytes(code, routine[list].ty) == Some(true), false];
            let [is_bytes, converts] =
                flags.map(|it| routine.add_constant(Constant::Bool(it), TypeId::BOOL));
            routine.replace(
                value,
                Op::Native(&natives::split_numbers),
                &[list, text, is_bytes, converts],
            );
        }
    }
    remove_dead_values(routine);
}
