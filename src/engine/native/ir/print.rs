//! Code as text, for tests and for the verifier's messages.

use std::fmt::{self, Debug, Display, Write};

use super::{Code, Constant, Op, Routine, StructKind, Terminator, Type, TypeId, Value};

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for layout in self.types.all() {
            let Type::Object(object) = &layout.ty else { continue };
            write!(f, "type t{} = {}", layout.id.0, snake_case(object.kind))?;
            if object.item != TypeId::NEVER {
                write!(f, " of {}", self.type_name(object.item))?;
            }
            if !object.fields.is_empty() {
                write!(f, " with {}", self.type_names(&object.fields, ", "))?;
            }
            writeln!(f)?;
        }
        for (index, routine) in self.routines.iter().enumerate() {
            let kind = if routine.is_generator { "generator" } else { "routine" };
            writeln!(
                f,
                "\n{kind} r{index} {} -> {}",
                routine.name,
                self.type_name(routine.result)
            )?;
            self.write_blocks(f, routine)?;
        }
        Ok(())
    }
}

impl Code {
    fn write_blocks(&self, f: &mut fmt::Formatter, routine: &Routine) -> fmt::Result {
        for (index, block) in routine.blocks.iter().enumerate() {
            let declare = |&it: &Value| format!("v{}: {}", it.0, self.type_name(routine[it].ty));
            let parameters: Vec<_> = block.parameters.iter().map(declare).collect();
            let parameters = if parameters.is_empty() {
                String::new()
            } else {
                format!("({})", parameters.join(", "))
            };
            writeln!(f, "b{index}{parameters}:{}", if block.is_cold { " cold" } else { "" })?;
            for &value in &block.body {
                writeln!(f, "    {}", self.show(routine, value))?;
            }
            let keyword = match block.terminator {
                Terminator::Jump(..) => "jump",
                Terminator::Branch(..) => "branch",
                Terminator::Switch(..) => "switch",
                Terminator::Return(_) => "return",
                Terminator::Yield(..) => "yield",
                Terminator::Fail(..) => "fail",
                Terminator::Attempt(_) => "attempt",
                Terminator::Unwind => "unwind",
            };
            write!(f, "    {keyword}{}", self.operands(routine, block.terminator.operands()))?;
            for (position, target) in block.terminator.successors().iter().enumerate() {
                write!(f, "{} b{}", if position == 0 { " to" } else { "," }, target.0)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// The line that defines `value`.
    pub(super) fn show(&self, routine: &Routine, value: Value) -> String {
        let instruction = &routine[value];
        let name = match &instruction.op {
            Op::Unary(op) => snake_case(op),
            Op::Binary(op) => snake_case(op),
            Op::Compare(condition) => snake_case(condition),
            Op::SumModulo(terms) => terms.iter().fold("sum_modulo".into(), |name, term| {
                format!("{name}{}{}", if term.is_subtracted { '-' } else { '+' }, term.factors)
            }),
            Op::Is(variant) => format!("is({})", self.type_name(*variant)),
            Op::Native(native) => format!("rt.{}", native.name),
            Op::Call(callee) => format!("call(r{})", callee.0),
            Op::Start(callee) => format!("start(r{})", callee.0),
            other => snake_case(other),
        };
        let operands = self.operands(routine, &instruction.operands);
        match instruction.ty {
            TypeId::NONE => format!("{name}{operands}"),
            ty => format!("v{}: {} = {name}{operands}", value.0, self.type_name(ty)),
        }
    }

    /// Each after a space or a comma.
    fn operands(&self, routine: &Routine, values: &[Value]) -> String {
        let mut text = String::new();
        for (position, &value) in values.iter().enumerate() {
            text += if position == 0 { " " } else { ", " };
            _ = match routine.constant(value) {
                None if routine[value].ty != TypeId::NONE => write!(text, "v{}", value.0),
                None | Some(Constant::Unit) => {
                    write!(text, "{}", self.type_name(routine[value].ty))
                }
                Some(Constant::Bool(truth)) => write!(text, "{truth}"),
                Some(Constant::Int(known)) => write!(text, "{known}"),
                Some(Constant::Big(id)) => write!(text, "{}", self.big_integers[id as usize]),
                Some(Constant::Float(bits)) => write!(text, "{:?}", f64::from_bits(bits)),
                Some(Constant::Char(code)) => {
                    write!(text, "{:?}", char::from_u32(code).unwrap_or('?'))
                }
                Some(Constant::Text(id)) => write!(text, "{:?}", self.texts[id as usize]),
            };
        }
        text
    }

    fn type_name(&self, id: TypeId) -> String {
        match self.types.all().get(id.0 as usize).map(|layout| &layout.ty) {
            None | Some(Type::Object(_)) => format!("t{}", id.0),
            Some(Type::Frame(routine)) => format!("frame(r{})", routine.0),
            Some(Type::Union(variants)) => self.type_names(variants, " | "),
            Some(Type::Struct(StructKind::Tuple, parts)) => {
                format!("({})", self.type_names(parts, ", "))
            }
            Some(Type::Struct(kind, parts)) if parts.is_empty() => snake_case(kind),
            Some(Type::Struct(kind, parts)) => {
                format!("{}({})", snake_case(kind), self.type_names(parts, ", "))
            }
            Some(scalar) => snake_case(scalar),
        }
    }

    fn type_names(&self, ids: &[TypeId], separator: &str) -> String {
        ids.iter().map(|&id| self.type_name(id)).collect::<Vec<_>>().join(separator)
    }
}

/// `SetField(2)` as `set_field(2)`.
fn snake_case(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && name.ends_with(char::is_lowercase) {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
