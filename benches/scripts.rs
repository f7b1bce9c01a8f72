//! The stages of a script: compiling, each way to read and to print, and each route of a loop over
//! cases. All run on one thread, and every run's output is checked.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

#[path = "../tests/inputs/random.rs"]
mod random;

use std::time::Duration;

use casemill::{Input, internals::Script};
use criterion::{Criterion, SamplingMode, Throughput};
use random::Random;

/// `cargo test --benches` only checks the answers.
const PAIRS: usize = if cfg!(debug_assertions) { 1 << 12 } else { 1 << 21 };
const MEMORY: usize = 1 << 30;
const BLOCK_LEN: usize = 256 << 10;

const EACH_PAIR: &str = "for _ in range(int(input())):\n    a, b = map(int, input().split())\n";
const ALL_WORDS: &str = "import sys\nwords = sys.stdin.buffer.read().split()\n";

fn compile(source: &str) -> Script {
    Script::new(source, None, MEMORY, false).unwrap()
}

fn run(script: &Script, input: &str, expected: &str) -> String {
    let (output, route) = script.run(Input::slice(input.as_bytes()), 1, BLOCK_LEN);
    assert!(output == expected.as_bytes(), "wrong answers");
    route.unwrap()
}

fn scripts(criterion: &mut Criterion) {
    let random = &mut Random::new(0);
    let pairs: Vec<_> = (0..PAIRS).map(|_| [(); 2].map(|()| random.below(1_000_000_000))).collect();
    let lines = pairs.iter().map(|[a, b]| format!("{a} {b}\n"));
    let input = format!("{PAIRS}\n{}", lines.collect::<String>());
    let sums: String = pairs.iter().map(|[a, b]| format!("{}\n", a + b)).collect();
    let total = format!("{}\n", pairs.iter().flatten().sum::<usize>());

    let mut group = criterion.benchmark_group("scripts");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_secs(1));
    // Machine code is made by the first run.
    let adder = format!("{EACH_PAIR}    print(a + b)\n");
    group.bench_function("compile", |bencher| {
        bencher.iter(|| run(&compile(&adder), "1\n2 3\n", "5\n"))
    });

    group.throughput(Throughput::Bytes(input.len() as u64));
    let in_order = "native, in order";
    #[rustfmt::skip]
    let stages = [
        ("read/lines", format!("s = 0\n{EACH_PAIR}    s += a + b\nprint(s)\n"), &total, in_order),
        ("read/all", format!("{ALL_WORDS}print(sum(map(int, words[1:])))\n"), &total, in_order),
        ("read/index", format!("{ALL_WORDS}print(sum(int(words[i]) for i in range(1, len(words))))\n"), &total, in_order),
        ("read/iterator", format!("{ALL_WORDS}it = iter(words)\nprint(sum(int(next(it)) for _ in range(2 * int(next(it)))))\n"), &total, in_order),
        ("print/each", format!("s = 0\n{EACH_PAIR}    print(a + b + (s < 0))\n    s += a\n"), &sums, in_order),
        ("print/joined", format!("s = []\n{EACH_PAIR}    s.append(a + b)\nprint('\\n'.join(map(str, s[:])))\n"), &sums, in_order),
        ("cases/lanes", adder.clone(), &sums, "lanes"),
        ("cases/native", format!("{EACH_PAIR}    while a > b:\n        a, b = b, a\n    print(a + b)\n"), &sums, "native, on the pipeline"),
    ];
    for (name, source, expected, route) in stages {
        let script = compile(&source);
        let taken = run(&script, &input, expected);
        assert!(taken.starts_with(route), "{name} takes the route {taken}");
        group.bench_function(name, |bencher| bencher.iter(|| run(&script, &input, expected)));
    }
}

criterion::criterion_group!(benches, scripts);
criterion::criterion_main!(benches);
