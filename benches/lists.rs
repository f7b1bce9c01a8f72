//! The parser for lists, rows and text, and the native engine. Every run's answers are checked.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

#[path = "../tests/harness/mod.rs"]
mod harness;
#[path = "../tests/inputs/random.rs"]
mod random;

use std::fmt::Write;
use std::time::Duration;

use casemill::internals::{self, Stage};
use casemill::{Backend, Problem};
use criterion::{Criterion, SamplingMode, Throughput};
use random::Random;

/// `cargo test --benches` only checks the answers.
const TEXT_LEN: usize = if cfg!(debug_assertions) { 1 << 20 } else { 32 << 20 };

/// Appends a case of about `size` values, and returns its answer.
type CaseWriter = fn(usize, &mut Random, &mut String) -> String;

fn array(size: usize, random: &mut Random, text: &mut String) -> String {
    let number = |random: &mut Random| {
        (random.bits() as i32 >> (2 + random.below(30))).clamp(-999_999_999, 999_999_999)
    };
    let heights: Vec<_> = (0..=random.below(size)).map(|_| number(random)).collect();
    let shown: Vec<_> = heights.iter().map(i32::to_string).collect();
    writeln!(text, "{}\n{}", heights.len(), shown.join(" ")).unwrap();
    heights.chunk_by(|a, b| a < b).map(<[_]>::len).max().unwrap().to_string()
}

fn tree(size: usize, random: &mut Random, text: &mut String) -> String {
    let parents: Vec<_> = (0..size).map(|vertex| random.below(vertex.max(1))).collect();
    writeln!(text, "{size}").unwrap();
    let (mut heights, mut diameter) = (vec![0; size], 0);
    for (vertex, &parent) in parents.iter().enumerate().skip(1).rev() {
        writeln!(text, "{} {}", vertex + 1, parent + 1).unwrap();
        diameter = diameter.max(heights[parent] + heights[vertex] + 1);
        heights[parent] = heights[parent].max(heights[vertex] + 1);
    }
    diameter.to_string()
}

fn word(size: usize, random: &mut Random, text: &mut String) -> String {
    let letters: Vec<_> = (0..=random.below(size)).map(|_| random.below(3) as u8).collect();
    text.extend(letters.iter().map(|letter| char::from(b'a' + letter)).chain(['\n']));
    let unpaired = letters.iter().fold(0u32, |odd, letter| odd ^ 1 << letter).count_ones();
    if unpaired <= 1 { "YES" } else { "NO" }.into()
}

fn lists(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lists");
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100));
    group.measurement_time(Duration::from_secs(1));
    for (name, file, size, write_case) in [
        ("long-arrays", "climb", 200_000, array as CaseWriter),
        ("short-arrays", "climb", 20, array),
        ("trees", "diameter", 20_000, tree),
        ("words", "mirror", 200, word),
    ] {
        let problem =
            Problem::from_path(format!("{}/data/problems/{file}.py", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        let (mut text, mut expected, random) = (String::new(), String::new(), &mut Random::new(0));
        while text.len() < TEXT_LEN {
            writeln!(expected, "{}", write_case(size, random, &mut text)).unwrap();
        }
        group.throughput(Throughput::Bytes(text.len() as u64));
        let parsers =
            harness::backends().map(|backend| (format!("parse/{backend}"), Stage::Parse, backend));
        let others = [("parse/plain", Stage::PlainParse), ("solve", Stage::Solve)];
        for (variant, stage, backend) in
            parsers.chain(others.map(|(variant, stage)| (variant.into(), stage, Backend::Auto)))
        {
            let run = |_| {
                let mut answers = Vec::with_capacity(expected.len());
                let time = internals::time(stage, &problem, backend, text.as_bytes(), &mut answers)
                    .unwrap();
                assert!(answers == expected.as_bytes(), "wrong answers");
                time
            };
            group.bench_function(format!("{name}/{variant}"), |bencher| {
                bencher.iter_custom(|iterations| (0..iterations).map(run).sum());
            });
        }
    }
}

criterion::criterion_group!(benches, lists);
criterion::criterion_main!(benches);
