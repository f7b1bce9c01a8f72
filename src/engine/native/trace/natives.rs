//! The functions of the runtime that a formula can call, on symbols.

use super::symbol::{MAX_ITEMS, Symbol};
use super::{Path, Tracer};
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{Node, Operation, Phrase};
use crate::engine::native::ir::{Native, TypeId};
use crate::engine::native::runtime::Comparison;
use crate::lang::CompileResult;

/// Of a list that is sorted by a network of minima and maxima.
const MAX_SORTED_LEN: usize = 8;

impl<'v> Tracer<'_, 'v> {
    /// The `arguments` have these `types`.
    pub(super) fn native(
        &mut self,
        native: &Native,
        arguments: &[Symbol<'v>],
        types: &[TypeId],
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        match native.module {
            "console" | "numerals" | "parse" => self.read(native.name, arguments, types, path),
            "print" => self.print(native.name, arguments, types, path).map(|()| Symbol::unit()),
            "repr" | "text" | "format" => self.make_text(native.name, arguments, types, path),
            "array" | "sort" => {
                self.rearrange(native.name, arguments, types, path).map(|()| Symbol::unit())
            }
            "integer" | "compare" => self.calculate(native.name, arguments),
            "float" | "math" => self.builder.refuse("a float"),
            "table" | "ordered_set" | "hash" => self.builder.refuse("a set or a dict"),
            _ => self.builder.refuse("the characters of a string"),
        }
    }

    fn next_line(&mut self, path: &mut Path) -> CompileResult<usize> {
        path.lines_read += 1;
        if path.lines_read <= self.lines.len() {
            Ok(path.lines_read - 1)
        } else {
            self.builder.refuse("a varying number of lines")
        }
    }

    fn only_number(&mut self, line: usize) -> CompileResult<Symbol<'v>> {
        match self.lines[line][..] {
            [only] => Ok(Symbol::Number(only)),
            _ => self.builder.refuse("a line that is not one integer"),
        }
    }

    /// `array` is of the type `ty`.
    fn append_integers(
        &mut self,
        array: &Symbol,
        ty: TypeId,
        numbers: Vec<Symbol<'v>>,
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        if self.code.types[ty].storage.item != TypeId::INT {
            return self.builder.refuse("a list of several types");
        }
        self.items_mut(array, path).map(|items| items.extend(numbers)).map(|()| Symbol::unit())
    }

    fn read(
        &mut self,
        name: &str,
        arguments: &[Symbol<'v>],
        types: &[TypeId],
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let numbers = |this: &Self, line: usize| {
            this.lines[line].iter().copied().map(Symbol::Number).collect()
        };
        match (name, arguments) {
            ("flush_output", _) => Ok(Symbol::unit()),
            ("read_input" | "read_line", _) => self.next_line(path).map(Symbol::Line),
            ("read_integer", _) => self.next_line(path).and_then(|line| self.only_number(line)),
            ("parse_int", [Symbol::Line(line), base]) if self.known(base)? == 10 => {
                self.only_number(*line)
            }
            ("read_numbers", [array, ..]) => self
                .next_line(path)
                .and_then(|line| self.append_integers(array, types[0], numbers(self, line), path)),
            ("split_numbers", [array, Symbol::Line(line), ..]) => {
                self.append_integers(array, types[0], numbers(self, *line), path)
            }
            ("append_integers", [array, words])
                if self.code.types[types[1]].storage.item == TypeId::INT =>
            {
                let numerals = self.items(words, path)?.to_vec();
                self.append_integers(array, types[0], numerals, path)
            }
            _ => self.builder.refuse("input that is not integers"),
        }
    }

    /// `str` of each part of a tuple, or of each item of an array, with a `separator` between them.
    fn show_all(
        &mut self,
        values: &Symbol<'v>,
        ty: TypeId,
        separator: &Phrase,
        path: &Path<'v>,
    ) -> CompileResult<Phrase> {
        let all = match values {
            Symbol::Struct(parts) if self.code.types.is_tuple(ty) => {
                parts.iter().cloned().zip(self.code.types.parts(ty).iter().copied()).collect()
            }
            _ => self
                .items(values, path)?
                .iter()
                .map(|item| (item.clone(), self.code.types[ty].storage.item))
                .collect::<Vec<_>>(),
        };
        let mut phrases = Vec::new();
        for (value, ty) in all {
            phrases.extend([separator.clone(), self.show(&value, ty)?]);
        }
        self.builder.concatenate(phrases.get(1..).unwrap_or_default())
    }

    fn print(
        &mut self,
        name: &str,
        arguments: &[Symbol<'v>],
        types: &[TypeId],
        path: &mut Path<'v>,
    ) -> CompileResult<()> {
        let (shown, end) = match (name, arguments) {
            ("print_all", [values, separator, end]) => {
                (self.show_all(values, types[0], &self.phrase(separator)?, path)?, end)
            }
            (_, [value, end]) => (self.show(value, types[0])?, end),
            _ => return self.builder.refuse("printing bytes"),
        };
        path.output = self.builder.concatenate(&[path.output.clone(), shown, self.phrase(end)?])?;
        Ok(())
    }

    fn make_text(
        &mut self,
        name: &str,
        arguments: &[Symbol<'v>],
        types: &[TypeId],
        path: &Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let is_decimal = |this: &Self, spec| matches!(this.builder.literal(spec), Some("" | "d"));
        Ok(Symbol::Text(match (name, arguments) {
            ("strip_text", [line @ Symbol::Line(_), ..]) if types[1] == TypeId::NONE => {
                return Ok(line.clone());
            }
            ("to_str", [value]) => self.show(value, types[0])?,
            ("format_value", [value, Symbol::Text(spec)])
                if types[0] == TypeId::INT && is_decimal(self, spec) =>
            {
                self.show(value, types[0])?
            }
            ("concatenate", [parts]) => self.show_all(parts, types[0], &Phrase::default(), path)?,
            ("join_two", [left, right]) => {
                self.builder.concatenate(&[self.phrase(left)?, self.phrase(right)?])?
            }
            ("join_all" | "join_shown", [Symbol::Text(separator), items])
                if name == "join_shown"
                    || self.code.types[types[1]].storage.item == TypeId::STR =>
            {
                self.show_all(items, types[1], separator, path)?
            }
            _ => return self.builder.refuse("a string that lanes cannot hold"),
        }))
    }

    fn rearrange(
        &mut self,
        name: &str,
        arguments: &[Symbol<'v>],
        types: &[TypeId],
        path: &mut Path<'v>,
    ) -> CompileResult<()> {
        let count_of = |this: &Self, count| {
            this.known(count).map(|it| it.clamp(0, MAX_ITEMS as i64 + 1) as usize)
        };
        let added = match (name, &arguments[1..]) {
            ("append_slice", [source, start, count, step]) => {
                let (source, start, step) =
                    (self.items(source, path)?, self.known(start)?, self.known(step)?);
                let at = |turn: usize| {
                    usize::try_from(start.checked_add(step.checked_mul(turn as i64)?)?).ok()
                };
                (0..count_of(self, count)?)
                    .map(|turn| {
                        at(turn).and_then(|at| source.get(at)).cloned().unwrap_or(Symbol::Unknown)
                    })
                    .collect()
            }
            ("repeat_items", [times]) => {
                let (times, items) = (count_of(self, times)?, self.items_mut(&arguments[0], path)?);
                vec![std::mem::take(items); times].concat()
            }
            ("reverse_items", []) => {
                return self.items_mut(&arguments[0], path).map(|items| items.reverse());
            }
            ("sort", [is_reversed, _]) if self.code.types[types[0]].storage.item == TypeId::INT => {
                let (is_reversed, items) = (
                    self.known(is_reversed)? != 0,
                    std::mem::take(self.items_mut(&arguments[0], path)?),
                );
                self.sorted(&items, is_reversed)?
            }
            _ => return self.builder.refuse("this change to a list"),
        };
        self.items_mut(&arguments[0], path).map(|items| items.extend(added))
    }

    fn sorted(&mut self, items: &[Symbol], is_reversed: bool) -> CompileResult<Vec<Symbol<'v>>> {
        if items.len() > MAX_SORTED_LEN {
            return self.builder.refuse("sorting a long list");
        }
        let mut nodes =
            items.iter().map(|item| self.number(item)).collect::<CompileResult<Vec<_>>>()?;
        let order =
            if is_reversed { [Binary::Max, Binary::Min] } else { [Binary::Min, Binary::Max] };
        for at in (1..nodes.len()).flat_map(|inserted| (0..inserted).rev()) {
            let (a, b) = (nodes[at], nodes[at + 1]);
            [nodes[at], nodes[at + 1]] = order.map(|op| self.builder.graph().binary(op, a, b));
        }
        Ok(nodes.into_iter().map(Symbol::Number).collect())
    }

    fn calculate(&mut self, name: &str, arguments: &[Symbol<'v>]) -> CompileResult<Symbol<'v>> {
        let unary = |this: &mut Self, op, value| {
            this.number(value).map(|it| this.builder.graph().add(Operation::Unary(op, it)))
        };
        Ok(Symbol::Number(match (name, arguments) {
            ("gcd", [a, b]) => return self.binary(Binary::Gcd, a, b),
            ("power", [a, b]) => return self.binary(Binary::Power, a, b),
            ("power_modulo", [a, b, modulus]) => self.builder.power_modulo([
                self.number(a)?,
                self.number(b)?,
                self.number(modulus)?,
            ])?,
            ("isqrt", [value]) => self.builder.square_root(self.number(value)?)?,
            ("bit_length", [value]) => unary(self, Unary::BitLength, value)?,
            ("bit_count", [value]) => unary(self, Unary::BitCount, value)?,
            ("relate_texts", [Symbol::Text(a), Symbol::Text(b), relation])
                if self.known(relation)? == Comparison::Equal as i64 =>
            {
                self.builder.are_equal(a, b)?
            }
            ("relate_mixed", [Symbol::Number(_), Symbol::Float(bound), relation])
                if bound.is_infinite() =>
            {
                let holding = if *bound > 0.0 {
                    [Comparison::Less, Comparison::AtMost]
                } else {
                    [Comparison::Greater, Comparison::AtLeast]
                };
                if holding.map(|it| it as i64).contains(&self.known(relation)?) {
                    Node::TRUE
                } else {
                    Node::FALSE
                }
            }
            _ => return self.builder.refuse("an operation that lanes lack"),
        }))
    }
}
