//! What is timed of a script: reading its input, the whole with compiling, and a rival command.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::time::Instant;

use super::measure::{Amount, Subject, TimedRow, tunings};
use super::rival::time_rival;
use super::timed_file::TimedFile;
use crate::error::Result;
use crate::input::ReadStatus;
use crate::pipeline::Tuning;
use crate::script::{Script, Surroundings};
use crate::wording::excerpt;

const SHOWN_CHARS: usize = 40;

pub(crate) struct ScriptWorkload<'a> {
    load: &'a dyn Fn() -> Result<Script>,
    file: TimedFile<'a>,
    name: String,
    tuning: Tuning,
    pub amount: Amount,
    pub route: String,
    output: Vec<u8>,
}

impl<'a> ScriptWorkload<'a> {
    /// Runs the script once on the `file` of that `name`.
    pub fn new(
        load: &'a dyn Fn() -> Result<Script>,
        file: TimedFile<'a>,
        name: String,
        tuning: Tuning,
    ) -> Result<Self> {
        let (amount, mut output) = (count_lines(&file, tuning)?, Vec::new());
        let unrun =
            Self { load, file, name, tuning, amount, route: String::new(), output: Vec::new() };
        let route = unrun.run(tuning, &mut output)?;
        Ok(Self { route, output, ..unrun })
    }

    /// The `rival` is a shell command, with whether its letter case is ignored.
    pub fn rows<'r>(&'r self, rival: Option<(&'r OsStr, bool)>) -> Vec<TimedRow<'r>> {
        let row = |subject, work: Box<dyn Fn() -> Result<()> + 'r>| {
            TimedRow::new(subject, self.amount, move || {
                let started = Instant::now();
                work().map(|()| started.elapsed())
            })
        };
        let read = Box::new(|| count_lines(&self.file, self.tuning).map(drop));
        let mut rows = vec![row(Subject::Read, read).on(None, 1)];
        rows.extend(tunings(self.tuning).map(|tuning| {
            let whole = Box::new(move || self.run(tuning, &mut io::sink()).map(drop));
            row(Subject::Whole, whole).on(Some(tuning.backend), tuning.threads)
        }));
        rows.extend(rival.map(|(command, ignore_case)| {
            let mistake =
                move |output: &[u8]| Ok(first_difference([&self.output, output], ignore_case));
            let timer =
                move || time_rival(command, &self.file.file, self.output.len() as u64, mistake);
            TimedRow::new(Subject::Rival, self.amount, timer)
        }));
        rows
    }

    /// Returns the route.
    fn run(&self, tuning: Tuning, output: &mut (dyn Write + Send)) -> Result<String> {
        let (errors, cancelled) = (&mut io::sink(), &false.into());
        let surroundings = Surroundings::unattended(errors, tuning, cancelled);
        let input = self.file.input()?.named(&self.name);
        (self.load)()?.compiled()?.run(input, output, surroundings).map(|run| run.route)
    }
}

fn count_lines(file: &TimedFile, tuning: Tuning) -> Result<Amount> {
    file.input()?.read_with(crate::schema::Style::Lenient, tuning.block_len, |mut feed| {
        let mut amount = Amount::default();
        loop {
            let text = feed.available();
            amount.items += memchr::memchr_iter(b'\n', text).count() as u64;
            amount.bytes += text.len() as u64;
            feed.skip(text.len());
            if feed.read_more()? == ReadStatus::End && feed.available().is_empty() {
                return Ok(amount);
            }
        }
    })
}

/// Between the words of the script's output and the rival's.
fn first_difference(outputs: [&[u8]; 2], ignore_case: bool) -> Option<String> {
    let [mut expected, mut found] =
        outputs.map(|text| text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()));
    let shown = |word: Option<&[u8]>| {
        word.map_or("nothing".into(), |word| format!("'{}'", excerpt(word, SHOWN_CHARS)))
    };
    for number in 1u64.. {
        match (expected.next(), found.next()) {
            (None, None) => break,
            (Some(a), Some(b)) if a == b || (ignore_case && a.eq_ignore_ascii_case(b)) => {}
            (a, b) => {
                return Some(format!(
                    "word {number} is {}, and the script's is {}",
                    shown(b),
                    shown(a)
                ));
            }
        }
    }
    None
}
