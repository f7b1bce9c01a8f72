//! The compiled plans against a walk of the syntax tree, and both against Python.

mod programs;
#[path = "../../../../tests/inputs/python.rs"]
mod python;
mod walker;

use super::*;
use crate::arch::Cpu;
use crate::emit::{Emitter, Text};
use crate::engine::Program;
use crate::lang::ast::Module;
use crate::lang::{CompileResult, Settings, Source, parse_problem};
use crate::random::Random;
use crate::schema::{Answers, Cases, Schema, bits_of};
use walker::{NoAnswer, Walked};

type Triple = [i128; 3];

/// Batches of cases, one for every plan.
fn batches(random: &mut Random, schema: Option<&Schema>) -> Vec<Vec<Triple>> {
    let mut batch = |bits: u32, signed| {
        let bits = [0, 1, 2].map(|field| {
            if schema.is_some_and(|schema| schema.fields[field].wide) { bits } else { bits.min(63) }
        });
        (0..8).map(|_| bits.map(|bits| programs::value(random, bits, signed))).collect()
    };
    [3, 15, 24, 30, 31, 60, 62, 63, 127]
        .into_iter()
        .flat_map(|bits| [batch(bits, false), batch(bits, true)])
        .collect()
}

/// Each case's answer, or `None` where it is rejected.
fn compiled_answers(formula: &Formula, cpu: Cpu, batch: &[Triple]) -> Vec<Option<String>> {
    let mut evaluate = formula.evaluator(crate::engine::WorkerContext::alone(cpu));
    let mut emitter = Emitter::new(&formula.template, cpu);
    let (mut cases, mut columns) = (Cases::new(3), Answers::new(formula.template.columns()));
    let mut answers = Vec::new();
    while answers.len() < batch.len() {
        let rest = &batch[answers.len()..];
        for (field, column) in cases.columns.iter_mut().enumerate() {
            column.lanes_mut().iter_mut().zip(rest).for_each(|(lane, case)| *lane = case[field]);
        }
        cases.measure_and_seal(rest.len());
        let rejection = evaluate(&cases, &mut columns).err();
        assert!(rejection.iter().all(|rejection| !rejection.message.contains("disagree")));
        let mut text = Text::default();
        emitter.emit(
            &columns.columns,
            rejection.as_ref().map_or(rest.len(), |bad| bad.row),
            0,
            &mut text,
        );
        answers
            .extend(str::from_utf8(text.as_bytes()).unwrap().lines().map(|line| Some(line.into())));
        answers.extend(rejection.map(|_| None));
    }
    answers
}

fn formula_of(program: &str, module: &Module) -> CompileResult<Formula> {
    let (source, lowering) = (Source::new("random.py", program).unwrap(), Lowering::new(module)?);
    lowering.clone().into_obstacle().map_or(Ok(()), Err)?;
    let (settings, schema) = Settings::read(program, module, &lowering.globals())?;
    let parts = FormulaParts { has_solve: true, has_limits: true };
    Formula::compile(source.into(), lowering, &settings, &schema, parts)
}

/// A seed's program, and its cases with the outcome that both evaluators agree on.
fn trial(seed: u64) -> (String, Vec<(Triple, Walked<String>)>) {
    let random = &mut Random::new(seed);
    let program = programs::program(random);
    let module = parse_problem(&program).unwrap_or_else(|error| panic!("{error:?}\n{program}"));
    let formula = formula_of(&program, &module);
    let mut outcomes = Vec::new();
    for batch in batches(random, formula.as_ref().ok().map(|formula| &formula.schema)) {
        let walked: Vec<_> = batch.iter().map(|case| walker::answer(&module, case)).collect();
        for cpu in Cpu::available() {
            let (compiled, refusal) = match &formula {
                Ok(formula) => (compiled_answers(formula, cpu, &batch), String::new()),
                Err(error) => (vec![None; batch.len()], error.message.clone()),
            };
            for ((case, walked), compiled) in batch.iter().zip(&walked).zip(compiled) {
                assert_eq!(
                    compiled,
                    walked.clone().ok(),
                    "seed {seed}, {cpu:?}, {case:?}:\n{program}{refusal}"
                );
            }
        }
        outcomes.extend(batch.into_iter().zip(walked));
    }
    (program, outcomes)
}

#[test]
#[ignore = "slow"]
fn every_plan_agrees_with_a_walk_of_the_tree() {
    let (mut answered, mut wide, mut rejected) = (0, 0, 0);
    for (case, outcome) in (0..python::programs(600)).flat_map(|seed| trial(seed).1) {
        *if outcome.is_ok() { &mut answered } else { &mut rejected } += 1;
        wide += usize::from(outcome.is_ok() && case.iter().any(|&value| bits_of(value) > 63));
    }
    assert!(answered > 20_000 && wide > 200 && rejected > 10_000, "{answered}, {wide}, {rejected}");
}

#[test]
fn a_costly_operation_is_skipped_only_where_no_row_needs_it() {
    let answers = [
        "pow(x, y, z) if x == y else x",
        "x if x != y else gcd(x + 12, z) // z",
        "(isqrt(z) if z > 20 else z ** 3 % y) if x == y else 3 ** (y & 7) * (-1) ** x",
        "(x if x == y else gcd(y, z)) + (gcd(y, z) if x == y else 0)",
    ];
    for answer in answers {
        let program =
            format!("from math import gcd, isqrt\ndef solve(x, y, z):\n    return {answer}\n");
        let module = parse_problem(&program).unwrap();
        let formula = formula_of(&program, &module).unwrap();
        for (rare_row, usually_equal) in (0..=40).flat_map(|row| [(row, false), (row, true)]) {
            let case = |row: i128| {
                [row + 1, row + 2 - i128::from((row == rare_row) != usually_equal), row + 3]
            };
            let batch: Vec<_> = (0..40).map(case).collect();
            let walked: Vec<_> =
                batch.iter().map(|case| Some(walker::answer(&module, case).unwrap())).collect();
            for cpu in Cpu::available() {
                assert_eq!(compiled_answers(&formula, cpu, &batch), walked, "{answer}, {rare_row}");
            }
        }
    }
}

const PYTHON_DRIVER: &str = "
import ast, sys
for line in open(sys.argv[1]):
    program, cases = ast.literal_eval(line)
    names = {}
    exec(program, names)
    for case in cases:
        try:
            answer = names['solve'](*case)
            print(*(answer if isinstance(answer, tuple) else [answer]))
        except Exception:
            print('raises')
";

#[test]
#[ignore = "slow"]
fn both_agree_with_python() {
    let (mut script, mut expected) = (String::new(), Vec::new());
    for seed in (0..python::programs(600) / 2).map(|seed| !seed) {
        let (program, mut outcomes) = trial(seed);
        outcomes.retain(|(_, outcome)| *outcome != Err(NoAnswer::Inexact));
        script += &format!(
            "{:?}\n",
            (program, outcomes.iter().map(|(case, _)| case).collect::<Vec<_>>())
        );
        expected.extend(
            outcomes
                .into_iter()
                .map(|(case, outcome)| (seed, case, outcome.unwrap_or("raises".into()))),
        );
    }
    let Some(printed) = python::run(PYTHON_DRIVER, &script) else { return };
    assert_eq!(printed.lines().count(), expected.len());
    for (python, (seed, case, ours)) in printed.lines().zip(expected) {
        assert_eq!(
            ours,
            python,
            "seed {seed}, {case:?}:\n{}",
            programs::program(&mut Random::new(seed))
        );
    }
}
