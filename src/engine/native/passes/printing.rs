//! Prints the pieces of a string one by one, or adds them to a string that is being built, where
//! nothing else needs the string.

use super::reading::fuse_neighbours;
use super::simplify::remove_dead_values;
use crate::engine::native::ir::{
    Code, Constant, Native, Op, Routine, SiteId, TypeId, Types, Value,
};
use crate::engine::native::runtime::natives;

const MAX_PIECES: usize = 32;

#[derive(Clone, Copy)]
enum Piece {
    /// It is printed as `str` shows it.
    Scalar(Value),
    /// An array, and a separator.
    Items(Value, Value),
}

/// Whether `str` of such a value never changes.
pub(super) fn is_scalar(types: &Types, ty: TypeId) -> bool {
    let is_plain = |&ty: &TypeId| {
        [TypeId::NONE, TypeId::BOOL, TypeId::INT, TypeId::FLOAT, TypeId::CHAR, TypeId::STR]
            .contains(&ty)
    };
    types.variants(ty).iter().all(is_plain)
}

/// The function of the runtime that prints a scalar of that type, and then a string.
pub(super) fn printer_of(ty: TypeId) -> &'static Native {
    match ty {
        TypeId::INT => &natives::print_integer,
        TypeId::STR => &natives::print_text,
        _ => &natives::print_value,
    }
}

pub(super) fn add_text(routine: &mut Routine, texts: &mut Vec<String>, text: &str) -> Value {
    // The few that passes need are found at once from the end.
    let known =
        texts.iter().rev().take(16).position(|it| it == text).map(|back| texts.len() - 1 - back);
    let id = known.unwrap_or(texts.len());
    if known.is_none() {
        texts.push(text.into());
    }
    routine.add_constant(Constant::Text(id as u32), TypeId::STR)
}

pub(super) fn print_directly(code: &mut Code) {
    let Code { routines, types, texts, entries, has_handlers, .. } = code;
    for (index, routine) in routines.iter_mut().enumerate() {
        skip_copies(routine);
        // A handler could tell that a failure has come after the first piece.
        let is_watched = *has_handlers && index != entries[0].0 as usize;
        let (uses, handlers) = (routine.use_counts(), routine.handlers());
        for id in routine.block_ids().filter(|id| !is_watched && handlers[id.index()].is_none()) {
            let mut printer =
                Printer { types, texts, uses: &uses, builder: None, body: Vec::new(), routine };
            for value in std::mem::take(&mut printer.routine[id].body) {
                printer.add(value);
            }
            routine[id].body = printer.body;
        }
        remove_dead_values(routine);
    }
}

/// `print(*items)` has them in a tuple of their own.
fn skip_copies(routine: &mut Routine) {
    let uses = routine.use_counts();
    fuse_neighbours(routine, |routine, copy, print| {
        let (Some(&[tuple, source, start, count, step]), Some(&[printed, ..])) = (
            routine[copy].arguments_of(&natives::append_slice),
            routine[print].arguments_of(&natives::print_all),
        ) else {
            return false;
        };
        let is_whole = [start, step].map(|it| routine.known_integer(it)) == [Some(0), Some(1)]
            && routine[count].op == Op::Len
            && routine[count].operands[0] == source
            && uses[count.index()] == 1;
        let is_new = routine[tuple].op == Op::New && routine[tuple].operands.is_empty();
        let is_skipped = is_whole && is_new && printed == tuple && uses[tuple.index()] == 2;
        if is_skipped {
            routine[print].operands[0] = source;
        }
        is_skipped
    });
}

struct Printer<'a> {
    types: &'a Types,
    texts: &'a mut Vec<String>,
    routine: &'a mut Routine,
    uses: &'a [u32],
    /// Where the current pieces go, if not to the output.
    builder: Option<Value>,
    /// Of the block so far.
    body: Vec<Value>,
}

impl Printer<'_> {
    fn add(&mut self, value: Value) {
        let (instruction, mut pieces) = (self.routine[value].clone(), Vec::new());
        let built = instruction.arguments_of(&natives::build_text);
        self.builder = built.map(|arguments| arguments[0]);
        if let Some(&[.., text, end]) = built.or(instruction.arguments_of(&natives::print_text)) {
            self.take_apart(end, &mut pieces);
            self.take_apart(text, &mut pieces);
        } else if let Some(&[values, separator, end]) =
            instruction.arguments_of(&natives::print_all)
            && let Some(parts) = self.scalars_in(values)
        {
            pieces.push(Piece::Scalar(end));
            for (index, part) in parts.into_iter().enumerate().rev() {
                self.take_apart(part, &mut pieces);
                if index > 0 {
                    pieces.push(Piece::Scalar(separator));
                }
            }
        } else {
            return self.body.push(value);
        }
        while let Some(piece) = pieces.pop() {
            let end = self.take_end(&mut pieces);
            self.print(piece, end, instruction.site);
        }
    }

    /// The parts of a tuple that is made right here, if all are scalars.
    fn scalars_in(&self, tuple: Value) -> Option<Vec<Value>> {
        let made = &self.routine[tuple];
        let is_tuple = self.types.is_tuple(made.ty);
        let are_scalars =
            made.operands.iter().all(|&it| is_scalar(self.types, self.routine[it].ty));
        (made.op == Op::Pack && is_tuple && are_scalars && made.operands.len() <= MAX_PIECES)
            .then(|| made.operands.to_vec())
    }

    /// Adds the pieces of `text`, the last first. What has made the string leaves the block, if it
    /// is the last thing there with an effect.
    fn take_apart(&mut self, text: Value, pieces: &mut Vec<Piece>) {
        let last = self.body.iter().rposition(|&it| !self.routine[it].op.is_pure());
        let is_free = |&at: &usize| {
            self.body[at] == text
                && self.uses.get(text.index()) == Some(&1)
                && pieces.len() < MAX_PIECES
        };
        let Some((at, parts)) = last.filter(is_free).zip(self.pieces_of(text)) else {
            return pieces.push(Piece::Scalar(text));
        };
        self.body.remove(at);
        for part in parts.into_iter().rev() {
            match part {
                Piece::Scalar(value) => self.take_apart(value, pieces),
                items => pieces.push(items),
            }
        }
    }

    fn pieces_of(&self, text: Value) -> Option<Vec<Piece>> {
        let Op::Native(native) = self.routine[text].op else { return None };
        let item_of = |array: Value| self.types[self.routine[array].ty].storage.item;
        Some(match self.routine[text].operands[..] {
            [left, right] if *native == natives::join_two => {
                vec![Piece::Scalar(left), Piece::Scalar(right)]
            }
            [only]
                if *native == natives::to_str && is_scalar(self.types, self.routine[only].ty) =>
            {
                vec![Piece::Scalar(only)]
            }
            [parts] if *native == natives::concatenate => {
                self.scalars_in(parts)?.into_iter().map(Piece::Scalar).collect()
            }
            [_, _] if self.builder.is_some() => return None,
            [separator, array]
                if *native == natives::join_shown
                    || *native == natives::join_all
                        && [TypeId::STR, TypeId::CHAR].contains(&item_of(array)) =>
            {
                vec![Piece::Items(array, separator)]
            }
            _ => return None,
        })
    }

    /// The string that comes next, as far as it needs no call of its own.
    fn take_end(&mut self, pieces: &mut Vec<Piece>) -> Value {
        let mut literal = String::new();
        while let Some(&Piece::Scalar(next)) = pieces.last() {
            match self.routine.constant(next) {
                Some(Constant::Text(id)) => literal += &self.texts[id as usize],
                Some(Constant::Char(code @ ..0x80)) => literal.push(char::from(code as u8)),
                _ => break,
            }
            pieces.pop();
        }
        match pieces[..] {
            [Piece::Scalar(only)] if literal.is_empty() && self.routine[only].ty == TypeId::STR => {
                pieces.clear();
                only
            }
            _ => add_text(self.routine, self.texts, &literal),
        }
    }

    fn print(&mut self, piece: Piece, end: Value, site: SiteId) {
        let (native, operands) = match (piece, self.builder) {
            (Piece::Scalar(value), Some(list)) => {
                let is_text = self.routine[value].ty == TypeId::STR;
                (
                    if is_text { &natives::build_text } else { &natives::build_value },
                    vec![list, value, end],
                )
            }
            (Piece::Scalar(value), None) => (printer_of(self.routine[value].ty), vec![value, end]),
            (Piece::Items(array, separator), _) => {
                (&natives::print_all, vec![array, separator, end])
            }
        };
        self.body.push(self.routine.add(Op::Native(native), &operands, TypeId::NONE, site));
    }
}
