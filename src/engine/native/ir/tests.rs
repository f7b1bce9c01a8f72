//! The verifier, on code that lowering has made and that is then broken.

use super::*;
use crate::engine::native::lower::{Request, Subject, lower};
use crate::engine::native::passes::optimise;
use crate::engine::native::runtime::natives;
use crate::lang::{Source, parse_problem};
use crate::random::Random;
use crate::schema::Schema;

const PROGRAM: &str = "
TABLE = {1: 'a'}
def depth(k):
    return k and depth(k - 1) + 1
def solve(n):
    rows, best = [[n], []], None
    squares = (x * x for x in range(n))
    for row in rows:
        if row and row[0] > next(squares):
            best = (row[0] / 2, TABLE[n])
    return best, depth(n)
";

fn sound_code() -> Code {
    let source = Source::new("p.py", PROGRAM).unwrap();
    let (module, schema) = (parse_problem(&source.text).unwrap(), Schema::one_line(&["n"]));
    let solve = module.definitions.iter().find(|it| it.name.text == "solve").unwrap();
    let requests = [Request::Solve { solve, prints: false, probing: Probing::None }];
    let mut code = lower(&source, &module, Subject::Problem(&schema, &requests)).unwrap().code;
    optimise(&mut code, false).unwrap();
    code
}

fn solve(code: &mut Code) -> &mut Routine {
    let entry = code.entries[1];
    &mut code[entry]
}

fn first(code: &mut Code, test: fn(&Op) -> bool) -> &mut Instruction {
    solve(code).values.iter_mut().find(|it| test(&it.op)).unwrap()
}

fn first_end(code: &mut Code, test: fn(&Terminator) -> bool) -> &mut Terminator {
    solve(code).blocks.iter_mut().map(|block| &mut block.terminator).find(|it| test(it)).unwrap()
}

fn is_item(op: &Op) -> bool {
    *op == Op::Item
}

#[test]
fn each_kind_of_broken_code_is_refused() {
    type Breakage = fn(&mut Code);
    let breakages: &[(&str, Breakage)] = &[
        // An integer as an address, and an address as an integer.
        ("ill-typed", |code| first(code, is_item).operands.reverse()),
        ("ill-typed", |code| first(code, is_item).ty = TypeId::INT),
        ("ill-typed", |code| first(code, is_item).op = Op::Entry),
        ("ill-typed", |code| first(code, is_item).operands.truncate(1)),
        ("ill-typed", |code| first(code, |op| matches!(op, Op::Field(_))).op = Op::Field(9)),
        ("ill-typed", |code| first(code, |op| matches!(op, Op::Part(_))).op = Op::Part(9)),
        ("ill-typed", |code| first(code, |op| *op == Op::Widen).ty = TypeId::STR),
        ("ill-typed", |code| first(code, |op| matches!(op, Op::Call(_))).operands.clear()),
        ("ill-typed", |code| first(code, |op| *op == Op::Resume).op = Op::Len),
        ("ill-typed", |code| {
            first(code, |op| matches!(op, Op::Native(_))).op = Op::Native(&natives::allocate);
        }),
        ("may lack", |code| {
            first(code, |op| matches!(op, Op::Constant(Constant::Int(_)))).ty = TypeId::STR;
        }),
        ("may lack", |code| solve(code)[BlockId::ENTRY].body.reverse()),
        ("may lack", |code| {
            let late = solve(code).blocks.iter().rev().find_map(|it| it.body.last().copied());
            first(code, is_item).operands[1] = late.unwrap();
        }),
        ("defined twice", |code| {
            let body = &mut solve(code)[BlockId::ENTRY].body;
            body.push(body[0]);
        }),
        ("wrong end", |code| {
            let takes_some =
                |it: &Terminator| matches!(it, Terminator::Jump(_, all) if !all.is_empty());
            first_end(code, takes_some).operands_mut()[0] = Value::NONE;
        }),
        ("wrong end", |code| {
            first_end(code, |it| matches!(it, Terminator::Switch(..))).successors_mut().reverse();
        }),
        ("wrong end", |code| solve(code).result = TypeId::STR),
        ("unreachable", |code| _ = solve(code).add_block()),
        ("not there", |code| first(code, is_item).operands[0] = Value(u32::MAX)),
        ("not there", |code| first(code, is_item).ty = TypeId(u32::MAX)),
        ("not there", |code| code.texts.clear()),
        ("not there", |code| {
            first_end(code, |it| matches!(it, Terminator::Branch(..))).successors_mut()[0] =
                BlockId::ENTRY;
        }),
        ("no generator", |code| code.routines.iter_mut().for_each(|it| it.is_generator = false)),
        ("no record", |code| code.globals = TypeId::INT),
    ];
    let sound = sound_code();
    assert_eq!(verify(sound.clone()).err(), None);
    for (index, (phrase, breakage)) in breakages.iter().enumerate() {
        let mut code = sound.clone();
        breakage(&mut code);
        let complaint = verify(code).err();
        assert!(complaint.as_ref().is_some_and(|it| it.contains(phrase)), "{index}: {complaint:?}");
    }
}

#[test]
fn a_table_of_types_that_is_malformed_is_refused() {
    let object = |kind, item| Type::Object(ObjectType { kind, item, fields: Vec::new() });
    for malformed in [
        Type::Struct(StructKind::Tuple, vec![TypeId(Types::fixed().len() as u32)]),
        Type::Struct(StructKind::Range, vec![TypeId::STR]),
        Type::Struct(StructKind::Keys, vec![TypeId::INT]),
        Type::Union(vec![TypeId::INT]),
        object(ObjectKind::Dict, TypeId::INT),
        object(ObjectKind::List, TypeId(99)),
    ] {
        let all = [Types::fixed(), vec![malformed.clone()]].concat();
        assert!(Types::new(all).is_err(), "{malformed:?}");
    }
}

/// Some changes leave sound code, such as one integer for another.
#[test]
fn random_damage_is_mostly_refused_and_never_panics() {
    const TRIALS: usize = 3000;
    let (sound, mut random, mut refusals) = (sound_code(), Random::new(1), 0);
    for _ in 0..TRIALS {
        let mut code = sound.clone();
        let (types, routine) = (code.types.all().len(), solve(&mut code));
        let [value, other] = [(); 2].map(|()| Value(random.below(routine.values.len()) as u32));
        let [block, target] = [(); 2].map(|()| BlockId(random.below(routine.blocks.len()) as u32));
        match random.below(5) {
            0 => routine[value].ty = TypeId(random.below(types + 1) as u32),
            1 => routine[value].op = routine[other].op.clone(),
            2 => routine[value].operands = routine[other].operands.clone(),
            3 => routine[block].terminator = routine[target].terminator.clone(),
            _ => routine[block].body.insert(0, value),
        }
        refusals += usize::from(verify(code).is_err());
    }
    assert!(4 * refusals > 3 * TRIALS, "only {refusals} were refused");
}
