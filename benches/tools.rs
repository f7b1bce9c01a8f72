//! Compiling and evaluating problem files, and the setter's tools. Every result is checked.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use casemill::internals::Stage;
use casemill::{Backend, Input, Problem, Reader, Rows, Solver, internals};
use criterion::{Criterion, SamplingMode, Throughput};

/// `cargo test --benches` only checks the results.
const CASES: u64 = if cfg!(debug_assertions) { 20_000 } else { 2_000_000 };

fn source_of(name: &str) -> String {
    fs::read_to_string(format!("{}/data/problems/{name}.py", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs the command, which must succeed, and returns what it wrote to `stdout`.
fn casemill(arguments: &[&str], stdout: fn() -> Stdio) -> Vec<u8> {
    let ran = Command::new(env!("CARGO_BIN_EXE_casemill"))
        .args(arguments)
        .stdout(stdout())
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    ran.stdout
}

/// Includes making the plans or the machine code, and checking the samples.
fn compile(criterion: &mut Criterion) {
    for name in Problem::BUILTINS.iter().chain(&["climb", "diameter", "mirror", "two_gifts"]) {
        let source = source_of(name);
        criterion.bench_function(&format!("compile/{name}"), |bencher| {
            bencher.iter(|| Problem::from_source(name, &source).unwrap());
        });
    }
}

fn evaluate(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("evaluate");
    group.sampling_mode(SamplingMode::Flat).sample_size(10).throughput(Throughput::Elements(CASES));
    group.warm_up_time(Duration::from_millis(50)).measurement_time(Duration::from_millis(200));
    for name in Problem::BUILTINS {
        let input = casemill(&["gen", name, "-n", &CASES.to_string()], Stdio::piped);
        let lines = input.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
        let (builtin, mut expected) = (Problem::builtin(name).unwrap(), Vec::new());
        Solver::new(&builtin).solve(Input::slice(&input), &mut expected).unwrap();
        let compiled = Problem::from_source(name, &source_of(name)).unwrap();
        for (variant, problem) in [("compiled", compiled), ("hand-written", builtin)] {
            let run = |_| {
                let mut answers = Vec::with_capacity(expected.len());
                let time =
                    internals::time(Stage::Solve, &problem, Backend::Auto, lines, &mut answers)
                        .unwrap();
                assert!(answers == expected, "wrong answers");
                time
            };
            group.bench_function(format!("{name}/{variant}"), |bencher| {
                bencher.iter_custom(|iterations| (0..iterations).map(run).sum());
            });
        }
    }
}

/// Whole commands on Krug, with all cores.
fn judge(criterion: &mut Criterion) {
    let (folder, cases) = (tempfile::tempdir().unwrap(), CASES.to_string());
    let [input, answers] =
        ["krug.in", "krug.ans"].map(|name| folder.path().join(name).display().to_string());
    let mut group = criterion.benchmark_group("judge");
    group.sampling_mode(SamplingMode::Flat).sample_size(20).throughput(Throughput::Elements(CASES));
    for profile in ["uniform", "mixed"] {
        let generate = ["gen", "krug", "-n", &cases, "--profile", profile];
        let validate = ["validate", "krug", "--any-count", &input];
        fs::write(&input, casemill(&generate, Stdio::piped)).unwrap();
        casemill(&validate, Stdio::null);
        casemill(&["solve", "krug", &input, "-o", &answers], Stdio::null);
        for arguments in [&generate[..], &validate, &["check", "krug", &input, &answers]] {
            group.bench_function(format!("{}/{profile}", arguments[0]), |bencher| {
                bencher.iter(|| casemill(arguments, Stdio::null));
            });
        }
    }
}

/// Summing a column of Krug cases on all cores.
fn reader(criterion: &mut Criterion) {
    let input =
        casemill(&["gen", "krug", "-n", &CASES.to_string(), "--profile", "uniform"], Stdio::piped);
    let (input, mut group) =
        (String::from_utf8(input).unwrap(), criterion.benchmark_group("reader"));
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(20)
        .measurement_time(Duration::from_secs(2));
    let first = |line: &str| line.split(' ').next().unwrap().parse::<i64>().unwrap();
    let expected: i64 = input.lines().skip(1).map(first).sum();
    let plain = Reader::new(5).skip_lines(1);
    let (wide, cells) = (plain.ignore_extra_columns(true), input.replace(' ', ","));
    for (name, reader, text) in [
        ("plain", plain, input.clone()),
        ("comments", plain.comment(b'#'), input.replace("7\n", "7 # a note\n# 1 2\n")),
        ("extra-words", wide, input.replace('\n', " 0.5 word\n")),
        ("extra-cells", wide.delimiter(b','), cells.replace('\n', ",0.5,\"Ng, J.\"\n")),
    ] {
        let add = |sum, rows: &Rows| sum + rows.column(0).iter().sum::<i64>();
        let sum = || reader.fold(Input::slice(text.as_bytes()), || 0, add, |a, b| a + b).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| assert_eq!(sum(), expected)));
    }
}

criterion::criterion_group!(benches, compile, evaluate, judge, reader);
criterion::criterion_main!(benches);
