//! What the library reaches as `rt.NAME`: the runtime's functions, and what lowering does itself.

use super::expression::MAX_FIXED_LEN;
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, HeaderField, Op, Register, UnaryOp};
use crate::engine::native::runtime::{CompiledRegex, native};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{Marker, Slot, Type};
use crate::lang::CompileError;

const INTRINSICS: &[&str] = &[
    "absolute",
    "adopt",
    "append",
    "as_float",
    "carried",
    "code_of",
    "entry",
    "entry_count",
    "factory",
    "is_a",
    "is_array",
    "is_fixed",
    "is_live",
    "item_for",
    "length",
    "like",
    "make_range",
    "may_be",
    "new",
    "pattern",
    "print_all",
    "range_part",
    "refuse",
    "refuse_key",
    "refuse_set",
    "refuse_set_order",
    "same",
    "select",
    "set_factory",
    "share",
    "square_root",
    "take_first",
    "take_last",
    "tuple_of",
    "version",
    "view",
    "zip",
];

impl<'a> Lowerer<'a> {
    pub(super) fn runtime_member(&mut self, name: &str) -> Flow<TypedValue> {
        let known = INTRINSICS
            .iter()
            .copied()
            .find(|&known| known == name)
            .or_else(|| Some(native(name)?.name));
        match (name, known) {
            ("MISSING", _) => Ok(Self::marker(Marker::Missing)),
            ("MATCH", _) => Ok(Self::marker(Marker::Match)),
            (_, Some(known)) => Ok(Self::marker(Marker::Intrinsic(known))),
            _ => self.refuse(self.error(format!("the runtime lacks `{name}`"))),
        }
    }

    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[TypedValue]) -> Flow<TypedValue> {
        let int = |word| TypedValue::of(Type::Int, word);
        Ok(match (name, arguments) {
            ("is_a" | "may_be", [value, names @ ..]) => {
                let names: Vec<_> = names.iter().filter_map(|name| self.known_text(name)).collect();
                let mut verdicts =
                    value.ty.variants().iter().map(|variant| names.contains(&variant.name()));
                self.boolean(if name == "is_a" {
                    verdicts.all(|is_one| is_one)
                } else {
                    verdicts.any(|is_one| is_one)
                })
            }
            ("is_array", [value]) => self.boolean(value.ty.is_array()),
            ("is_fixed", [value]) => self.boolean(matches!(value.ty, Type::Tuple(_))),
            ("refuse", [message, subjects @ ..]) => return self.refuse_as_told(message, subjects),
            ("refuse_key", [key]) => self.refuse_unhashable(key).map(|()| TypedValue::NONE)?,
            ("refuse_set", [value]) => self.refuse_printed_set(value).map(|()| TypedValue::NONE)?,
            ("refuse_set_order", [value]) => {
                self.refuse_set_order(value).map(|()| TypedValue::NONE)?
            }
            ("select", [condition, a, b]) => {
                self.truth(condition).and_then(|truth| self.select(truth, a, b))?
            }
            ("same", [a, b]) => TypedValue::of(Type::Bool, self.are_same_item(a, b)?),
            ("carried", [function, index]) => {
                let parts = function.parts();
                let from_end = self
                    .known_integer(index)
                    .and_then(|index| parts.iter().nth_back(index as usize));
                from_end.cloned().unwrap_or(TypedValue::NONE)
            }
            ("length", [value]) => int(self.length(value)?),
            ("as_float", [value]) => TypedValue::of(Type::Float, self.float_word(value)?),
            ("absolute" | "square_root", [value]) => {
                let (op, operand) = (
                    if name == "absolute" { UnaryOp::FloatAbs } else { UnaryOp::SquareRoot },
                    self.float_word(value)?,
                );
                TypedValue::of(Type::Float, self.builder().compute(Op::Unary(op, operand)))
            }
            ("code_of", [text]) if text.ty == Type::Str => {
                let is_byte = self.builder().compare_with(Condition::Equal, text.words[1], 1);
                self.mostly(
                    is_byte,
                    |this| Ok(int(this.first_byte(text))),
                    |this| this.native(name, arguments),
                )?
            }
            ("make_range", _) => TypedValue {
                ty: Type::Range,
                words: arguments.iter().map(|bound| self.index_word(bound)).collect::<Flow<_>>()?,
            },
            ("range_part", [range, index]) => {
                int(range.words[self.known_integer(index).ok_or(Halt)? as usize])
            }
            ("zip", [iterables]) => {
                self.compose(&iterables.parts(), |parts| Type::Generator(None, parts))?
            }
            ("pattern", [pattern]) => self.pattern(pattern)?,
            ("print_all", [values, separator]) => {
                self.print_all(values, separator).map(|()| TypedValue::NONE)?
            }
            ("share", [value]) => {
                self.share_reachable(&value.ty);
                self.native("freeze", arguments)?
            }
            _ => return self.container_intrinsic(name, arguments),
        })
    }

    fn container_intrinsic(&mut self, name: &str, arguments: &[TypedValue]) -> Flow<TypedValue> {
        let is_table = |value: &TypedValue| {
            value.ty.container().is_some_and(|container| !container.is_array())
        };
        Ok(match (name, arguments) {
            ("new", [kind]) => {
                self.container_named(kind).and_then(|container| self.new_container(container))?
            }
            ("like", [container]) => self.empty(container.ty.clone())?,
            ("item_for", [container, value]) => self.item_for(container, value)?,
            ("append", [array, value]) if array.ty.is_array() => {
                self.append(array, value).map(|()| TypedValue::NONE)?
            }
            ("take_first" | "take_last", [array]) if array.ty.is_array() => {
                self.take_end(array, name == "take_first")?
            }
            ("adopt", [array, source]) => {
                let (aliases, source) = (self.class_of(array)?, self.class_of(source)?);
                let item = self.admit(aliases, &self.types.item(source))?;
                self.boolean(item == self.types.item(source))
            }
            ("tuple_of", [items, len]) => match self.known_integer(len) {
                Some(len @ 0..) if len <= MAX_FIXED_LEN as i128 => {
                    let item = |index| {
                        let index = self.builder().integer(index);
                        self.item_at(items, index)
                    };
                    (0..len)
                        .map(item)
                        .collect::<Flow<Vec<_>>>()
                        .and_then(|items| self.tuple(&items))?
                }
                _ => self.call_library("sequences", "leading", arguments.into())?,
            },
            ("view", [table, kind]) if is_table(table) => TypedValue {
                ty: Type::Container(self.container_named(kind)?, self.class_of(table)?),
                words: table.words.clone(),
            },
            ("entry_count" | "version", [table]) if is_table(table) => {
                let field = if name == "version" { HeaderField::Version } else { HeaderField::Len };
                TypedValue::of(Type::Int, self.builder().field(table.words[0], field))
            }
            ("entry", [table, position]) if is_table(table) => {
                self.entry_position(table, position).and_then(|at| self.load(table, at, 1))?
            }
            ("is_live", [table, position]) if is_table(table) => {
                let hash = self
                    .entry_position(table, position)
                    .and_then(|at| self.load_hash(table, at))?;
                TypedValue::of(Type::Bool, self.builder().is_not_negative(hash))
            }
            ("find", [table, key]) if key.ty == Type::Int && self.has_integer_keys(table) => {
                self.native("find_integer", arguments)?
            }
            ("put", [table, pair, overwrites])
                if pair.words.len() <= 2 && self.has_integer_keys(table) =>
            {
                let pair = self.item_for(table, pair)?;
                let [key, value] = [pair.words.first(), pair.words.last()]
                    .map(|word| word.map(|&word| TypedValue::of(Type::Int, word)));
                self.native(
                    "put_integer",
                    &[table.clone(), key.ok_or(Halt)?, value.ok_or(Halt)?, overwrites.clone()],
                )?
            }
            ("set_factory", [table, factory]) => {
                self.set_factory(table, factory).map(|()| TypedValue::NONE)?
            }
            ("factory", [table]) => {
                match self.class_of(table).map(|aliases| self.types.held(aliases, Slot::Factory))? {
                    ty if ty.words() == 0 => TypedValue { ty, words: Vec::new() },
                    _ => {
                        return self.refuse(
                            self.error(
                                "this may be one of several `defaultdict`s, whose defaults differ",
                            )
                            .hint("give them the same function"),
                        );
                    }
                }
            }
            _ => return self.native(name, arguments),
        })
    }

    fn has_integer_keys(&self, table: &TypedValue) -> bool {
        let Type::Container(container, aliases) = table.ty else { return false };
        !container.is_array() && matches!(self.types.item(aliases).parts(), [Type::Int, _])
    }

    fn container_named(&self, name: &TypedValue) -> Flow<Container> {
        let name = self.known_text(name).ok_or(Halt)?;
        Container::ALL
            .into_iter()
            .find(|&(_, known, _)| known == name)
            .map(|(container, ..)| container)
            .ok_or(Halt)
    }

    fn entry_position(&mut self, table: &TypedValue, position: &TypedValue) -> Flow<Register> {
        let (position, len) =
            (self.index_word(position)?, self.builder().field(table.words[0], HeaderField::Len));
        let is_inside = self.builder().compare(Condition::Below, position, len);
        self.require(is_inside, "the collection changed during the loop").map(|()| position)
    }

    fn set_factory(&mut self, table: &TypedValue, factory: &TypedValue) -> Flow<()> {
        if !factory.words.is_empty() {
            return self.refuse(
                self.error("this cannot make a `defaultdict`'s values")
                    .hint("write a `lambda` without parameters"),
            );
        }
        let aliases = self.class_of(table)?;
        self.types.store(aliases, Slot::Factory, &factory.ty);
        Ok(())
    }

    fn share_reachable(&mut self, ty: &Type) {
        let mut alias_sets = Vec::new();
        self.types.for_each_reachable(ty, &mut |each| {
            alias_sets.extend(if let &Type::Container(_, aliases) = each {
                Some(aliases)
            } else {
                None
            })
        });
        alias_sets.into_iter().for_each(|aliases| self.types.share(aliases));
    }

    /// Each `{}` of `message` is the type of one of `subjects`, and a line break starts the hint.
    fn refuse_as_told<T>(&mut self, message: &TypedValue, subjects: &[TypedValue]) -> Flow<T> {
        let template = self.known_text(message).unwrap_or_default();
        let text = subjects
            .iter()
            .fold(template, |text, subject| text.replacen("{}", &subject.ty.name(), 1));
        self.refuse(match text.split_once('\n') {
            Some((message, hint)) => CompileError::wrong_type(self.at.span, message).hint(hint),
            None => CompileError::wrong_type(self.at.span, text),
        })
    }

    fn refuse_unhashable(&mut self, key: &TypedValue) -> Flow<()> {
        match &key.ty {
            Type::Tuple(_) => key.parts().iter().try_for_each(|part| self.refuse_unhashable(part)),
            &Type::Container(container, _) if container != Container::Tuple => {
                let message = format!("a {} cannot be a key or an item of a set", container.name());
                self.refuse(
                    CompileError::wrong_type(self.at.span, message)
                        .hint("convert it with `tuple(...)`"),
                )
            }
            _ => Ok(()),
        }
    }

    fn pattern(&mut self, pattern: &TypedValue) -> Flow<TypedValue> {
        let Some(text) = self.known_text(pattern) else {
            return self.refuse(self.error("the pattern must be a constant string"));
        };
        if !self.inference.patterns.iter().any(|(known, _)| *known == text) {
            match CompiledRegex::new(&text) {
                Ok(compiled) => self.inference.patterns.push((text.clone(), compiled)),
                Err(why) => {
                    return self
                        .refuse(self.error(format!("this pattern is not supported: {why}")));
                }
            }
        }
        let index =
            self.inference.patterns.iter().position(|(known, _)| *known == text).ok_or(Halt)?;
        Ok(self.integer(index as i64))
    }
}
