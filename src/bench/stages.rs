//! Each stage timed by itself, on one thread.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use crate::arch::{Backend, Cpu};
use crate::emit::Emitter;
use crate::engine::{AnswerSheet, Answerer, Evaluator, WorkerContext};
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Block, Cutter, Input, ReadStatus};
use crate::lines::Position;
use crate::output::write_block;
use crate::parse::{Cursor, Grammar, Parser};
use crate::pipeline::Tuning;
use crate::problem::Problem;
use crate::schema::{Answers, Cases, ROWS, Style};

/// A kernel does one chunk in little more time than it takes to read the clock.
const CHUNKS_PER_LAP: usize = 16;
const CACHE_LINE: usize = 64;

/// Decodes `input`, cuts it into blocks and loads every cache line. Returns the time and the bytes.
pub fn read(problem: &Problem, backend: Backend, input: Input) -> Result<(Duration, u64)> {
    let grammar = Grammar::new(&problem.schema, Style::Lenient);
    let block_len = Tuning::default().block_len;
    let mut cutter = Cutter::new(grammar, false, block_len, Cpu::select(backend)?);
    let start = Instant::now();
    let bytes = input.settle(|| true).read_with(grammar.style, block_len, |mut feed| {
        let (mut block, mut bytes) = (Block::with_capacity(feed.block_capacity()), 0);
        loop {
            if let Some(cut) = cutter.cut(feed.available()) {
                feed.take(cut.len, &mut block);
                black_box(block.bytes().iter().step_by(CACHE_LINE).fold(0, |all, byte| all ^ byte));
                feed.release_before(block.bytes());
                bytes += cut.len;
            } else if feed.read_more()? == ReadStatus::End {
                return Ok(bytes + feed.available().len());
            }
        }
    })?;
    Ok((start.elapsed(), bytes as u64))
}

/// Times writing `answers`, in pieces as long as a block of input.
pub fn write(answers: &[u8], mut output: impl Write) -> Result<Duration> {
    let start = Instant::now();
    for piece in answers.chunks(Tuning::default().block_len) {
        write_block(&mut output, piece)?;
    }
    Ok(start.elapsed())
}

/// A stage between a block of text and its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The backend's parser.
    Parse,
    /// The plain parser.
    PlainParse,
    /// The kernel, or the native code with its printing.
    Solve,
    /// The formatter, which only lanes have.
    Emit,
}

enum Engine<'a> {
    Lanes(Evaluator<'a>, Box<Emitter>),
    Native(Box<dyn Answerer + 'a>),
}

/// Takes `text` the whole way and appends to `output`, so that the caller can check the work, and
/// returns the time of `stage`. The text holds only cases: no title, count or sentinel.
pub fn time(
    stage: Stage,
    problem: &Problem,
    backend: Backend,
    text: &[u8],
    output: &mut Vec<u8>,
) -> Result<Duration> {
    time_with_separator(stage, problem, backend, text, None, output)
}

pub(super) fn time_with_separator(
    stage: Stage,
    problem: &Problem,
    backend: Backend,
    text: &[u8],
    separator: Option<u8>,
    output: &mut Vec<u8>,
) -> Result<Duration> {
    let (schema, solution, cpu) = (&problem.schema, problem.solution()?, Cpu::select(backend)?);
    let in_lanes = solution.as_lanes();
    // One chunk at a time stays in L1, as it does in the pipeline.
    let is_quick = in_lanes.is_some() && matches!(stage, Stage::Solve | Stage::Emit);
    let grammar = Grammar { separator, ..Grammar::new(schema, Style::Lenient) };
    let mut parser = Parser::new(grammar, (stage != Stage::PlainParse).then_some(cpu));
    let context = WorkerContext::alone(cpu);
    let mut engine = match in_lanes {
        Some((program, template)) => {
            Engine::Lanes(program.evaluator(context), Emitter::new(template, cpu).into())
        }
        None => Engine::Native(solution.answerer(context, false)),
    };
    let columns = in_lanes.map_or(0, |(_, template)| template.columns());
    let new_chunk = |_| (Cases::of_schema(schema), Answers::new(columns));
    let mut chunks: Vec<_> =
        (0..if is_quick { CHUNKS_PER_LAP } else { 1 }).map(new_chunk).collect();
    let (mut cursor, mut sheet, mut cases_before) = (Cursor::default(), AnswerSheet::default(), 0);

    let mut total = Duration::ZERO;
    while cursor.offset < text.len() {
        let mut clock = Instant::now();
        let mut lap = || {
            let start = std::mem::replace(&mut clock, Instant::now());
            clock - start
        };
        for (cases, _) in &mut chunks {
            parser.fill(text, &mut cursor, ROWS, cases).map_err(|error| {
                Error::data(Position::START.after(&text[..error.offset]), error.message)
            })?;
        }
        let parsing = lap();
        for (cases, answers) in chunks.iter_mut().filter(|(cases, _)| cases.rows() > 0) {
            let outcome = match &mut engine {
                Engine::Lanes(evaluate, _) => evaluate(cases, answers),
                Engine::Native(answerer) => {
                    answerer.answer(cases, cases_before, &mut sheet).map(drop)
                }
            };
            outcome.map_err(|bad| Error::new(ErrorKind::Data, bad.message))?;
        }
        let solving = lap();
        for (cases, answers) in chunks.iter().filter(|(cases, _)| cases.rows() > 0) {
            if let Engine::Lanes(_, emitter) = &mut engine {
                emitter.emit(&answers.columns, cases.rows(), cases_before, &mut sheet.text);
            }
            cases_before += cases.rows() as u64;
        }
        total += match stage {
            Stage::Parse | Stage::PlainParse => parsing,
            Stage::Solve => solving,
            Stage::Emit => lap(),
        };
        output.extend_from_slice(sheet.text.as_bytes());
        sheet.clear();
    }
    Ok(total)
}
