//! The work on one block: parse, check, solve and emit, a chunk at a time.

use super::threads::Job;
use crate::arch::Cpu;
use crate::emit::{Emitter, Template, Text};
use crate::engine::{Evaluator, Observer, Program, Watcher};
use crate::input::Block;
use crate::parse::{Cursor, Grammar, ParseError, Parser, Terminators};
use crate::schema::{Answers, Cases};

/// What to do with each case.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stages<'a> {
    /// Rejects cases beyond the contest's limits.
    pub limits: Option<&'a dyn Program>,
    pub observer: Option<&'a dyn Observer>,
    /// Answers the cases, in columns that the template reads.
    pub answers: Option<(&'a dyn Program, &'a Template)>,
    /// Whether to note where each answer ends.
    pub answer_ends: bool,
}

pub(super) struct BlockJob<'a> {
    pub grammar: Grammar<'a>,
    pub stages: Stages<'a>,
    pub cpu: Cpu,
    pub plain_parser: bool,
    pub block_capacity: usize,
    pub max_cases_in_block: usize,
}

pub(super) struct Parcel<'a> {
    pub block: Block<'a>,
    /// The cases in earlier blocks, if the answers are numbered.
    pub cases_before: u64,
    pub text: Text,
    pub answer_ends: Vec<u32>,
    /// The good cases at the block's start.
    pub cases: u64,
    /// Where the work stopped, unless that was at an error.
    pub cursor: Cursor,
    pub error: Option<ParseError>,
}

pub(super) struct Worker<'a> {
    pub parser: Parser<'a>,
    cases: Cases,
    answers: Answers,
    /// The limits first, so that they get the blame for a case that fails both.
    evaluators: Vec<Evaluator<'a>>,
    observe: Option<Watcher<'a>>,
    emitter: Option<Emitter>,
    answer_ends: bool,
}

impl<'a> Job for BlockJob<'a> {
    type Parcel = Parcel<'a>;
    type Scratch = Worker<'a>;

    fn parcel(&self) -> Parcel<'a> {
        let most = self.max_cases_in_block;
        let text =
            self.stages.answers.map_or(0, |(_, template)| Emitter::capacity_for(template, most));
        Parcel {
            block: Block::with_capacity(self.block_capacity),
            cases_before: 0,
            text: Text::with_capacity(text),
            answer_ends: Vec::with_capacity(if self.stages.answer_ends { most } else { 0 }),
            cases: 0,
            cursor: Cursor::default(),
            error: None,
        }
    }

    fn scratch(&self) -> Worker<'a> {
        let Stages { limits, observer, answers, answer_ends } = self.stages;
        let (program, template) = answers.unzip();
        Worker {
            parser: Parser::new(self.grammar, (!self.plain_parser).then_some(self.cpu)),
            cases: Cases::new(self.grammar.schema.fields.len()),
            answers: Answers::new(template.map_or(0, Template::columns)),
            evaluators: limits
                .into_iter()
                .chain(program)
                .map(|each| each.evaluator(self.cpu))
                .collect(),
            observe: observer.map(|observer| observer.for_thread(self.cpu)),
            emitter: template
                .map(|template| Emitter::new(template, self.cpu))
                .map(|emitter| if answer_ends { emitter.keeping_rows_apart() } else { emitter }),
            answer_ends,
        }
    }

    fn work(&self, parcel: &mut Parcel<'a>, worker: &mut Worker<'a>) {
        worker.work(parcel, Terminators::default(), u64::MAX);
    }
}

impl Worker<'_> {
    /// Does up to `most` cases of a block that comes after `terminators`.
    pub fn work(&mut self, parcel: &mut Parcel, terminators: Terminators, most: u64) {
        let block = parcel.block.bytes();
        parcel.text.clear();
        parcel.answer_ends.clear();
        (parcel.cases, parcel.error) = (0, None);
        parcel.cursor = Cursor { terminators, ..Cursor::default() };
        while parcel.error.is_none() && parcel.cursor.offset < block.len() && parcel.cases < most {
            let chunk_start = parcel.cursor;
            let wanted = usize::try_from(most - parcel.cases).unwrap_or(usize::MAX);
            parcel.error =
                self.parser.fill(block, &mut parcel.cursor, wanted, &mut self.cases).err();
            let mut good = self.cases.rows();
            if good == 0 {
                break;
            }
            for evaluate in &mut self.evaluators {
                if let Err(rejection) = evaluate(&self.cases, &mut self.answers) {
                    // A user's kernel may name a row or field that does not exist.
                    let row = rejection.row.min(self.cases.rows() - 1);
                    let field = rejection.field.min(self.cases.columns.len() - 1);
                    if row < good {
                        let offset = self.parser.locate(block, chunk_start, row, field);
                        (good, parcel.error) =
                            (row, Some(ParseError::new(offset, rejection.message)));
                    }
                }
            }
            if let Some(observe) = &mut self.observe {
                observe(&self.cases);
            }
            if let Some(emitter) = &mut self.emitter {
                let start = parcel.text.as_bytes().len();
                let before = parcel.cases_before + parcel.cases;
                emitter.emit(&self.answers.columns, good, before, &mut parcel.text);
                if self.answer_ends {
                    emitter.row_ends(good, start, &mut parcel.answer_ends);
                }
            }
            parcel.cases += good as u64;
        }
    }
}
