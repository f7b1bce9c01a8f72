//! The one check that memory safety rests on: every value is defined before it is used, and is used
//! only as what it is.

use std::ops::Deref;

use super::{
    BinaryOp, BlockId, Code, Condition, Constant, FlowGraph, Instruction, ObjectType, Op, Routine,
    RoutineId, SiteId, Terminator, Type, TypeId, TypeSet, Types, UnaryOp, Value,
};

/// For one value, and for the operands of one instruction together.
pub(crate) const MAX_VALUE_WORDS: usize = 1000;

const NEVER: TypeId = TypeId::NEVER;
const NONE: TypeId = TypeId::NONE;
const BOOL: TypeId = TypeId::BOOL;
const INT: TypeId = TypeId::INT;
const FLOAT: TypeId = TypeId::FLOAT;
const CHAR: TypeId = TypeId::CHAR;
const STR: TypeId = TypeId::STR;

/// Code that has passed [`verify`]. Nothing else can be compiled.
pub(crate) struct Verified {
    code: Code,
    /// The types of the objects that some case may change.
    changed: TypeSet,
    /// Those among them that the top level may have made.
    guarded: TypeSet,
    /// The characters of each of the code's texts that is not ASCII.
    wide_texts: Vec<Option<Box<[u32]>>>,
}

impl Verified {
    pub fn wide_text(&self, id: u32) -> Option<&[u32]> {
        self.wide_texts[id as usize].as_deref()
    }

    pub fn is_changed_by_cases(&self, ty: TypeId) -> bool {
        self.changed.contains(ty)
    }

    /// Whether no case changes any object that it may share.
    pub fn shares_only_constants(&self) -> bool {
        self.guarded.is_empty()
    }

    /// Whether code has to ask who owns an object of this type before it changes it.
    pub fn is_guarded(&self, ty: TypeId) -> bool {
        self.guarded.contains(ty)
    }
}

impl Deref for Verified {
    type Target = Code;

    fn deref(&self) -> &Code {
        &self.code
    }
}

type Verdict = Result<(), String>;

fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

pub(crate) fn verify(code: Code) -> Result<Verified, String> {
    let has_type = |ty: TypeId| (ty.0 as usize) < code.types.all().len();
    let has_record = has_type(code.globals)
        && code.case_loops.iter().all(|it| has_type(it.lent))
        && code.types.object(code.globals).is_some_and(|it| it.kind == super::ObjectKind::Record);
    ensure(has_record, || "the top level has no record".into())?;
    for routine in &code.routines {
        check_indices(&code, routine).map_err(|why| format!("in `{}`, {why}", routine.name))?;
    }
    for layout in code.types.all() {
        if let Type::Frame(routine) = layout.ty {
            let is_generator =
                code.routines.get(routine.0 as usize).is_some_and(|it| it.is_generator);
            ensure(is_generator, || format!("t{} is the frame of no generator", layout.id.0))?;
        }
    }
    for &RoutineId(entry) in &code.entries {
        let is_function = code.routines.get(entry as usize).is_some_and(|routine| {
            let words = routine.parameters().iter().map(|&it| code.types[routine[it].ty].words);
            !routine.is_generator && words.sum::<usize>() <= MAX_VALUE_WORDS
        });
        ensure(is_function, || format!("the entry point r{entry} is no function"))?;
    }
    for routine in &code.routines {
        let verifier = Verifier { code: &code, types: &code.types, routine };
        verifier.check_routine().map_err(|why| format!("in `{}`, {why}", routine.name))?;
    }
    let changed = code.changed_types(code.entries.get(1..).unwrap_or_default());
    let widen = |text: &String| (!text.is_ascii()).then(|| text.chars().map(u32::from).collect());
    let wide_texts = code.texts.iter().map(widen).collect();
    Ok(Verified { guarded: changed.intersection(&code.shared_types()), changed, wide_texts, code })
}

/// Every number that indexes something is in range, so that the other checks can index freely.
fn check_indices(code: &Code, routine: &Routine) -> Verdict {
    let has_value = |value: &Value| value.index() < routine.values.len();
    let has_site = |site: SiteId| (site.0 as usize) < code.sites.len();
    let has_type = |ty: TypeId| {
        code.types.all().get(ty.0 as usize).is_some_and(|layout| layout.words <= MAX_VALUE_WORDS)
    };
    ensure(has_type(routine.result) && !routine.blocks.is_empty(), || {
        "the head is unsound".into()
    })?;
    for (index, Instruction { op, operands, ty, site }) in routine.values.iter().enumerate() {
        let has_subject = match *op {
            Op::Constant(Constant::Big(id)) => (id as usize) < code.big_integers.len(),
            Op::Constant(Constant::Text(id)) => (id as usize) < code.texts.len(),
            Op::Call(callee) | Op::Start(callee) => {
                (callee.0 as usize) < code.routines.len() && !code.entries.contains(&callee)
            }
            _ => true,
        };
        let is_sound =
            has_subject && has_type(*ty) && has_site(*site) && operands.iter().all(has_value);
        ensure(is_sound, || format!("v{index} names something that is not there"))?;
    }
    for (index, block) in routine.blocks.iter().enumerate() {
        let mut values =
            block.parameters.iter().chain(&block.body).chain(block.terminator.operands());
        let is_target = |next: &BlockId| (1..routine.blocks.len()).contains(&next.index());
        let is_sound = values.all(has_value)
            && block.terminator.successors().iter().all(is_target)
            && !matches!(block.terminator, Terminator::Fail(site, _) if !has_site(site));
        ensure(is_sound, || format!("b{index} names something that is not there"))?;
    }
    Ok(())
}

struct Verifier<'a> {
    code: &'a Code,
    types: &'a Types,
    routine: &'a Routine,
}

impl Verifier<'_> {
    fn check_routine(&self) -> Verdict {
        let Self { routine, types, .. } = *self;
        let can_end = !routine.is_generator || types.variants(routine.result).contains(&NONE);
        ensure(can_end, || "the generator has no way to say that it has ended".into())?;
        let graph = FlowGraph::of(routine);
        ensure(graph.order.len() == routine.blocks.len(), || "a block is unreachable".into())?;
        // Blocks come after their dominators, so a value that may be used has been seen.
        let mut homes = vec![None; routine.values.len()];
        for &id in &graph.order {
            let check_use = |homes: &[Option<BlockId>], used: Value| {
                let is_there = match homes[used.index()] {
                    Some(home) => graph.dominates(home, id),
                    None => routine.constant(used).is_some() && self.is_well_typed(&routine[used]),
                };
                ensure(is_there, || format!("b{} uses v{}, which it may lack", id.0, used.0))
            };
            let block = &routine[id];
            for (position, &value) in block.parameters.iter().chain(&block.body).enumerate() {
                let instruction = &routine[value];
                instruction.operands.iter().try_for_each(|&used| check_use(&homes, used))?;
                let is_sound = match position < block.parameters.len() {
                    true => instruction.op == Op::Parameter && instruction.ty != NEVER,
                    false => routine.constant(value).is_none() && self.is_well_typed(instruction),
                };
                ensure(is_sound, || format!("`{}` is ill-typed", self.code.show(routine, value)))?;
                let is_new = homes[value.index()].replace(id).is_none();
                ensure(is_new, || format!("v{} is defined twice", value.0))?;
            }
            block.terminator.operands().iter().try_for_each(|&used| check_use(&homes, used))?;
            ensure(self.ends_well(&block.terminator, &graph), || {
                format!("b{} has a wrong end", id.0)
            })?;
        }
        Ok(())
    }

    fn types_of(&self, values: &[Value]) -> smallvec::SmallVec<[TypeId; 8]> {
        values.iter().map(|&value| self.routine[value].ty).collect()
    }

    fn ends_well(&self, terminator: &Terminator, graph: &FlowGraph) -> bool {
        let Self { routine, types, .. } = *self;
        let takes = |block: BlockId, wanted: &[TypeId]| {
            *self.types_of(&routine[block].parameters) == *wanted
        };
        match *terminator {
            Terminator::Jump(target, ref arguments) => takes(target, &self.types_of(arguments)),
            Terminator::Branch(condition, targets) => {
                routine[condition].ty == BOOL && targets.iter().all(|&target| takes(target, &[]))
            }
            Terminator::Switch(subject, ref targets) => {
                let variants = types.variants(routine[subject].ty);
                variants.len() > 1
                    && variants.len() == targets.len()
                    && targets
                        .iter()
                        .zip(variants)
                        .all(|(&target, &variant)| takes(target, &[variant]))
            }
            Terminator::Return(result) => routine[result].ty == routine.result,
            Terminator::Yield(item, next) => {
                routine.is_generator && routine[item].ty == routine.result && takes(next, &[])
            }
            Terminator::Attempt(targets) => targets
                .iter()
                .all(|&target| takes(target, &[]) && graph.predecessors[target.index()].len() == 1),
            Terminator::Fail(..) | Terminator::Unwind => true,
        }
    }

    fn is_well_typed(&self, &Instruction { ref op, ref operands, ty, .. }: &Instruction) -> bool {
        let (types, operands) = (self.types, self.types_of(operands));
        let is_among = |part: TypeId, whole: TypeId| {
            let all = types.variants(whole);
            all.len() > 1 && types.variants(part).iter().all(|variant| all.contains(variant))
        };
        let takes = |callee: RoutineId, is_generator: bool| {
            let callee = &self.code[callee];
            let parameters = callee.parameters().iter().map(|&parameter| callee[parameter].ty);
            callee.is_generator == is_generator && parameters.eq(operands.iter().copied())
        };
        // Only a call can have no value, since it need not return.
        if types.words_of(&operands) > MAX_VALUE_WORDS || ty == NEVER && !matches!(op, Op::Call(_))
        {
            return false;
        }
        match (op, &operands[..]) {
            (&Op::Constant(constant), []) => self.is_constant_of(constant, ty),
            (&Op::Unary(op), &[operand]) => unary_result(op, operand) == Some(ty),
            (&Op::Binary(op), &[a, b]) => a == ty && b == ty && is_defined_on(op, ty),
            (Op::SumModulo(terms), _) => {
                let factors = || terms.iter().map(|term| usize::from(term.factors));
                (1..=8).contains(&terms.len())
                    && factors().all(|count| (1..8).contains(&count))
                    && factors().sum::<usize>() + 1 == operands.len()
                    && operands.iter().chain([&ty]).all(|&each| each == INT)
            }
            (&Op::Compare(condition), &[a, b]) => {
                let is_identity = condition == Condition::Equal && types.object(a).is_some();
                a == b && ty == BOOL && (is_identity || [BOOL, INT, FLOAT, CHAR].contains(&a))
            }
            (Op::Select, &[BOOL, a, b]) => a == ty && b == ty,
            (Op::Pack, parts) => matches!(&types[ty].ty, Type::Struct(_, own) if own == parts),
            (&Op::Part(index), &[whole]) => types.parts(whole).get(index as usize) == Some(&ty),
            (Op::Widen, &[narrow]) => is_among(narrow, ty),
            (&Op::Is(variant), &[wide]) => {
                ty == BOOL
                    && types.variants(wide).len() > 1
                    && types.variants(wide).contains(&variant)
            }
            (Op::Globals, []) => ty == self.code.globals,
            (Op::New, items) => types.object(ty).is_some_and(|object| {
                items.iter().all(|&item| object.kind.is_array() && item == object.item)
            }),
            (Op::Len, [STR]) => ty == INT,
            (Op::Item, [STR, INT]) => ty == CHAR,
            (Op::Require, [BOOL]) | (Op::Step, []) => ty == NONE,
            (Op::Native(native), _) => {
                let mut pairs = native.parameters.iter().zip(&operands);
                ty == native.result
                    && native.parameters.len() == operands.len()
                    && pairs.all(|(parameter, &operand)| parameter.admits(operand, types))
            }
            (&Op::Call(callee), _) => takes(callee, false) && ty == self.code[callee].result,
            (&Op::Start(callee), _) => takes(callee, true) && types[ty].ty == Type::Frame(callee),
            (Op::Resume, &[frame]) => {
                matches!(types[frame].ty, Type::Frame(callee) if self.code[callee].result == ty)
            }
            (_, &[owner, ref rest @ ..]) => {
                types.object(owner).and_then(|object| self.object_result(op, object, rest))
                    == Some(ty)
            }
            _ => false,
        }
    }

    fn is_constant_of(&self, constant: Constant, ty: TypeId) -> bool {
        match constant {
            Constant::Unit => {
                matches!(self.types[ty].ty, Type::Struct(..)) && self.types[ty].words == 0
            }
            Constant::Bool(_) => ty == BOOL,
            Constant::Int(_) | Constant::Big(_) => ty == INT,
            Constant::Float(_) => ty == FLOAT,
            Constant::Char(_) => ty == CHAR,
            Constant::Text(_) => ty == STR,
        }
    }

    /// What `op` gives for an `object` and the `rest` of its operands.
    fn object_result(&self, op: &Op, object: &ObjectType, rest: &[TypeId]) -> Option<TypeId> {
        let &ObjectType { kind, item, ref fields } = object;
        let (is_array, is_table) = (kind.is_array(), kind.is_table());
        let (holds, result) = match (op, rest) {
            (&Op::Field(index), []) => (true, *fields.get(index as usize)?),
            (&Op::SetField(index), [value]) => (fields.get(index as usize)? == value, NONE),
            (Op::Len, []) => (is_array || is_table, INT),
            (Op::Item, [INT]) | (Op::Pop(_), []) => (is_array, item),
            (Op::SetItem, &[INT, value]) | (Op::Push, &[value]) => {
                (is_array && value == item, NONE)
            }
            (Op::EntryCount, []) | (Op::DirectLookup, [INT]) => (is_table, INT),
            (Op::IsLive, [INT]) => (is_table, BOOL),
            (Op::Entry, [INT]) => (is_table, item),
            (Op::SetValue, [INT, value]) => {
                (is_table && self.types.parts(item).get(1)? == value, NONE)
            }
            _ => return None,
        };
        holds.then_some(result)
    }
}

fn unary_result(op: UnaryOp, operand: TypeId) -> Option<TypeId> {
    Some(match (op, operand) {
        (UnaryOp::Not, BOOL) => BOOL,
        (UnaryOp::ToByte, INT) => TypeId::BYTE,
        (UnaryOp::ToInt, BOOL | CHAR | TypeId::BYTE) | (UnaryOp::LoneCode, STR) => INT,
        (UnaryOp::Numeral, INT) => INT,
        (UnaryOp::ToFloat, INT) => FLOAT,
        (UnaryOp::ToStr, CHAR) => STR,
        (UnaryOp::ToChar, INT) => CHAR,
        (UnaryOp::Negate | UnaryOp::Absolute | UnaryOp::SquareRoot, FLOAT) => FLOAT,
        _ => return None,
    })
}

fn is_defined_on(op: BinaryOp, ty: TypeId) -> bool {
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => ty == INT || ty == FLOAT,
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => ty == INT || ty == BOOL,
        BinaryOp::Divide => ty == FLOAT,
        _ => ty == INT,
    }
}
