//! `--write-ans`: an answer file beside every input.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;

use super::files::InputPath;
use super::options::Speed;
use super::progress::{Extent, Progress};
use super::report::{Exit, failure, say};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::input::walk::{beside, find_test_inputs, is_test_input, refuse_special_file};
use crate::os::FileId;
use crate::output::{Authorship, Destination, FileChange, FolderEntry, Protected};
use crate::pipeline::{Totals, for_each_in_order};
use crate::wording::counted;

/// An input, its new answers under two descriptors, and its old ones.
const OPEN_FILES_PER_THREAD: usize = 4;

/// What makes the answers to an input.
pub(super) trait InputAnswerer: Sync {
    /// Unless it `is_alone`, it gets one thread.
    fn answer(
        &self,
        path: &InputPath,
        input: Input,
        output: &mut (dyn Write + Send),
        is_alone: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals>;

    fn wants_all_threads(&self, path: &InputPath) -> bool;

    /// Whether it may not notice for long that nobody reads its answers.
    fn may_be_silent_for_long(&self) -> Result<bool>;
}

pub(super) fn write_answer_files(
    answerer: &dyn InputAnswerer,
    paths: &[PathBuf],
    protected: Protected,
    speed: Speed,
    total: &mut Totals,
) -> Result<Exit> {
    let (mut inputs, mut exit) = find_inputs(paths)?;
    let protected = &protected.and(&inputs);
    let clashes = remove_clashes(&mut inputs);
    let (mut outcomes, mut written, mut failed) = (Vec::new(), Vec::new(), clashes.len());
    exit = clashes.iter().map(failure).fold(exit, Exit::max);
    let (large, small): (Vec<_>, _) =
        inputs.iter().cloned().partition(|it| answerer.wants_all_threads(it));
    Progress::during(Extent::of(&inputs), |progress| {
        for (inputs, is_alone) in [(small, false), (large, true)] {
            let at_once = if is_alone { 1 } else { speed.tuning().threads() };
            let answer = |path: &InputPath| {
                let mut warnings = Vec::new();
                let result = write_answer_file(
                    answerer,
                    path,
                    is_alone,
                    protected,
                    speed,
                    &progress.meter,
                    &mut warnings,
                );
                (result, warnings)
            };
            let commit = |path: &InputPath, (result, warnings): (Result<_>, Vec<String>)| {
                warnings.into_iter().for_each(say);
                match result {
                    Ok((totals, outcome)) => {
                        *total += totals;
                        if outcome == FileChange::Changed {
                            say(format_args!("changed {}", answer_path(path).display()));
                        }
                        if outcome != FileChange::Unchanged {
                            written.push(answer_path(path));
                        }
                        outcomes.push(outcome);
                    }
                    Err(error) => {
                        exit = exit.max(failure(&error));
                        failed += 1;
                    }
                }
                Ok(())
            };
            let threads =
                for_each_in_order(&inputs, at_once, OPEN_FILES_PER_THREAD, answer, commit)?;
            total.threads = total.threads.max(threads);
        }
        Ok::<_, Error>(())
    })?;
    Authorship::claim(&written)?;

    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    say(format_args!(
        "{}: {} new, {} changed, {} unchanged{}",
        counted(outcomes.len(), "answer file"),
        count(FileChange::Created),
        count(FileChange::Changed),
        count(FileChange::Unchanged),
        if failed > 0 { format!("; {} failed", counted(failed, "input")) } else { String::new() },
    ));
    Ok(exit)
}

/// The inputs in a fixed order, each once, and the exit code for any folder that could not be read.
fn find_inputs(paths: &[PathBuf]) -> Result<(Vec<InputPath>, Exit)> {
    if let Some(path) = paths.iter().find(|path| !is_test_input(path) && !path.is_dir()) {
        path.metadata().map_err(|cause| Error::unopened(path.display(), cause))?;
        let path = path.display();
        return Err(Error::usage(format!(
            "--write-ans takes folders and NAME.in files, and {path} is neither"
        )));
    }
    let ((mut inputs, errors), mut seen) = (find_test_inputs(paths), HashSet::new());
    let exit = errors.iter().map(failure).fold(Exit::DONE, Exit::max);
    inputs.retain(|path| FolderEntry::named(path).is_none_or(|entry| seen.insert(entry)));
    if inputs.is_empty() && exit == Exit::DONE {
        return Err(Error::usage("found no NAME.in file to answer"));
    }
    Ok((inputs.into_iter().map(InputPath).collect(), exit))
}

fn answer_path(input: &InputPath) -> PathBuf {
    beside(&input.0, "ans")
}

/// Takes out the inputs whose answer file is another input's: through a link, or since their names
/// differ only as `a.in` and `a.IN` do.
fn remove_clashes(inputs: &mut Vec<InputPath>) -> Vec<Error> {
    let may_clash = |input: &InputPath| {
        input.0.extension().is_some_and(|own| own != "in") || answer_path(input).is_symlink()
    };
    if !inputs.iter().any(may_clash) {
        return Vec::new();
    }
    let mut writers: HashMap<_, _> = inputs
        .iter()
        .filter(|input| !may_clash(input))
        .filter_map(|input| Some((FolderEntry::behind(&answer_path(input))?, input.clone())))
        .collect();
    let mut clashes = Vec::new();
    inputs.retain(|input| {
        let Some(entry) = FolderEntry::behind(&answer_path(input)) else { return true };
        let writer = writers.entry(entry).or_insert_with(|| input.clone());
        let is_own = FileId::at(&writer.0) == FileId::at(&input.0);
        if !is_own {
            let [ours, theirs] =
                [input, writer].map(|input| answer_path(input).display().to_string());
            clashes.push(Error::usage(match ours == theirs {
                true => format!("{ours} would also answer {}; rename that", input.name()),
                false => format!("{ours} is the same file as {theirs}; remove the link"),
            }));
        }
        is_own
    });
    clashes
}

fn write_answer_file(
    answerer: &dyn InputAnswerer,
    path: &InputPath,
    is_alone: bool,
    protected: &Protected,
    speed: Speed,
    meter: &AtomicU64,
    warnings: &mut Vec<String>,
) -> Result<(Totals, FileChange)> {
    let answers = answer_path(path);
    refuse_special_file(&path.0).and_then(|()| refuse_special_file(&answers))?;
    let input = path.open(speed)?.metered(meter);
    let mut output = Destination::open(Some(&answers), protected)?;
    let totals = answerer
        .answer(path, input, &mut output, is_alone, &mut |warning| warnings.push(warning))?;
    Ok((totals, output.finish_if_changed()?))
}
