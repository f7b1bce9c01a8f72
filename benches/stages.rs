//! Every stage by itself, then all together. Each run's answers are checked, off the clock.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

#[path = "../tests/harness/mod.rs"]
mod harness;
#[path = "../tests/inputs/mod.rs"]
mod inputs;

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use casemill::internals::Stage;
use casemill::{Backend, Error, Input, Problem, Solver, internals};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use flate2::{Compression, write::GzEncoder};
use harness::backends;
use inputs::{Format, Random, Values};

const ODD_LINE_EVERY: usize = 100_000;
/// `cargo test --benches` only checks the answers.
const CASES: usize = if cfg!(debug_assertions) { ODD_LINE_EVERY } else { 20 * ODD_LINE_EVERY };

struct Workload {
    name: &'static str,
    problem: Problem,
    text: Vec<u8>,
    answers: Vec<u8>,
}

impl Workload {
    /// Every length of number up to the longest is as likely, so that no branch can learn them.
    fn new(name: &'static str, problem: &str, values: Values, line_end: &'static str) -> Self {
        let random = &mut Random::new(0);
        let cases = values.cases_of(problem, CASES, random);
        Self {
            name,
            problem: Problem::builtin(problem).unwrap(),
            text: Format { counted: false, line_end, ..Format::CLEAN }.write(&cases, random),
            answers: inputs::answers(problem, &cases).into_bytes(),
        }
    }

    /// Measures `run`, which is to append this workload's answers and return its time.
    fn measure(
        &self,
        group: &mut Group,
        variant: impl std::fmt::Display,
        mut run: impl FnMut(&mut Vec<u8>) -> Result<Duration, Error>,
    ) {
        let mut answers = Vec::with_capacity(self.answers.len());
        measure(group, format!("{}/{variant}", self.name), || {
            answers.clear();
            let time = run(&mut answers).unwrap();
            assert!(answers == self.answers, "wrong answers");
            time
        });
    }

    fn solve(&self, threads: usize, input: Input, output: &mut Vec<u8>) -> Result<Duration, Error> {
        let start = Instant::now();
        Solver::new(&self.problem).threads(threads).solve(input, output)?;
        Ok(start.elapsed())
    }
}

static WORKLOADS: LazyLock<[Workload; 5]> = LazyLock::new(|| {
    let six_digits = Values { max_digits: 6, signed: false };
    [
        Workload::new("knight", "knight", six_digits, "\n"),
        Workload::new("knight-crlf", "knight", six_digits, "\r\n"),
        Workload::new("bishop", "bishop", Values::CONTEST, "\n"),
        Workload::new("bishop-wide", "bishop", Values { max_digits: 18, signed: true }, "\n"),
        Workload::new("krug", "krug", Values::CONTEST, "\n"),
    ]
});

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    group.warm_up_time(Duration::from_secs(1)).measurement_time(Duration::from_secs(3));
    group
}

fn measure(group: &mut Group, name: String, mut run: impl FnMut() -> Duration) {
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|iterations| (0..iterations).map(|_| run()).sum());
    });
}

fn cases_and(bytes: &[u8]) -> Throughput {
    Throughput::ElementsAndBytes { elements: CASES as u64, bytes: bytes.len() as u64 }
}

fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn streamed(mut file: &File) -> Input<'_> {
    file.rewind().unwrap();
    Input::reader(file)
}

#[allow(unsafe_code)]
fn mapped(mut file: &File) -> Input<'_> {
    file.rewind().unwrap();
    // SAFETY: the file has no name, and is not written once it is read.
    unsafe { Input::map(file.try_clone().unwrap()) }
}

type Route = fn(&File) -> Input;
const ROUTES: [(&str, Route); 2] = [("mapped", mapped), ("streamed", streamed)];

fn read(criterion: &mut Criterion) {
    let (mut group, [knight, ..]) = (group(criterion, "read"), &*WORKLOADS);
    let file = file_of(&knight.text);
    group.throughput(cases_and(&knight.text));
    for (route, open) in ROUTES {
        measure(&mut group, route.into(), || {
            let (time, len) = internals::read(&knight.problem, Backend::Auto, open(&file)).unwrap();
            assert_eq!(len, knight.text.len() as u64);
            time
        });
    }
}

fn parse(criterion: &mut Criterion) {
    let mut group = group(criterion, "parse");
    for workload @ Workload { problem, text, .. } in &*WORKLOADS {
        group.throughput(cases_and(text));
        for backend in backends() {
            workload.measure(&mut group, backend, |to| {
                internals::time(Stage::Parse, problem, backend, text, to)
            });
        }
        let plainly =
            |to: &mut _| internals::time(Stage::PlainParse, problem, Backend::Auto, text, to);
        workload.measure(&mut group, "plain", plainly);
    }
}

fn kernel(criterion: &mut Criterion) {
    let mut group = group(criterion, "kernel");
    group.throughput(Throughput::Elements(CASES as u64));
    for workload @ Workload { problem, text, .. } in &*WORKLOADS {
        for backend in backends() {
            workload.measure(&mut group, backend, |to| {
                internals::time(Stage::Solve, problem, backend, text, to)
            });
        }
    }
}

fn emit(criterion: &mut Criterion) {
    let mut group = group(criterion, "emit");
    for workload @ Workload { problem, text, answers, .. } in &*WORKLOADS {
        group.throughput(cases_and(answers));
        for backend in backends() {
            workload.measure(&mut group, backend, |to| {
                internals::time(Stage::Emit, problem, backend, text, to)
            });
        }
    }
}

fn write(criterion: &mut Criterion) {
    let (mut group, [knight, ..]) = (group(criterion, "write"), &*WORKLOADS);
    group.throughput(cases_and(&knight.answers));
    knight.measure(&mut group, "file", |written| {
        let mut file = tempfile::tempfile().unwrap();
        let time = internals::write(&knight.answers, &file);
        file.rewind().and_then(|()| file.read_to_end(written)).unwrap();
        time
    });
    knight.measure(&mut group, "pipe", |written| {
        let (mut reader, writer) = std::io::pipe().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || reader.read_to_end(written).unwrap());
            internals::write(&knight.answers, writer)
        })
    });
}

fn end_to_end(criterion: &mut Criterion) {
    let mut group = group(criterion, "end-to-end");
    for workload in &*WORKLOADS {
        let file = file_of(&workload.text);
        group.throughput(cases_and(&workload.text));
        for (route, open) in ROUTES {
            for (cores, threads) in [("one-thread", 1), ("all-cores", 0)] {
                let variant = format!("{route}/{cores}");
                workload
                    .measure(&mut group, variant, |to| workload.solve(threads, open(&file), to));
            }
        }
    }
}

fn odd_lines(criterion: &mut Criterion) {
    let (mut group, [knight, ..]) = (group(criterion, "odd-lines"), &*WORKLOADS);
    let mut odd = Vec::new();
    let mut oddities = ["+", "\n", "\t", "\u{a0}", "\r\n", "000000000"].into_iter().cycle();
    for (index, line) in knight.text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        if index % ODD_LINE_EVERY == ODD_LINE_EVERY / 2 {
            odd.extend(oddities.next().unwrap().bytes());
        }
        odd.extend(line);
    }
    group.throughput(cases_and(&knight.text));
    for (variant, text) in [("clean", &knight.text), ("one-in-100000", &odd)] {
        knight.measure(&mut group, variant, |to| knight.solve(1, Input::slice(text), to));
    }
}

/// Throughput is in bytes of decoded text.
fn decode(criterion: &mut Criterion) {
    let (mut group, [knight, ..]) = (group(criterion, "decode"), &*WORKLOADS);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&knight.text).unwrap();
    let utf_16 = [0xff, 0xfe].into_iter().chain(knight.text.iter().flat_map(|&byte| [byte, 0]));
    group.throughput(cases_and(&knight.text));
    for (variant, bytes) in [("gzip", gzip.finish().unwrap()), ("utf-16", utf_16.collect())] {
        knight.measure(&mut group, variant, |to| knight.solve(1, Input::slice(&bytes), to));
    }
}

criterion::criterion_group!(
    benches, read, parse, kernel, emit, write, end_to_end, odd_lines, decode
);
criterion::criterion_main!(benches);
