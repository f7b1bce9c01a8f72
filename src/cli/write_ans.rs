//! `casemill solve --write-ans`: an answer file beside every input.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::InputPath;
use super::options::Speed;
use super::progress::{Extent, Progress};
use super::report::{Exit, failure, say};
use crate::error::{Error, Result};
use crate::output::{Destination, FileChange, replaced_entry};
use crate::pipeline::Totals;
use crate::pipeline::threads::{self, Job, Supply};
use crate::solver::Solver;
use crate::wording::counted;

/// Files up to this size get a thread each; larger ones get all threads in turn.
const SMALL_FILE: u64 = 4 << 20;
/// Opening, creating and renaming cost about as much as solving this many bytes.
const BYTES_PER_FILE: usize = 128 << 10;

pub(super) fn write_answer_files(
    solver: &Solver,
    paths: &[PathBuf],
    speed: Speed,
    total: &mut Totals,
) -> Result<Exit> {
    let (mut inputs, mut exit) = find_inputs(paths)?;
    let clashes = remove_clashes(&mut inputs);
    let (mut outcomes, mut failed) = (Vec::new(), clashes.len());
    exit = clashes.iter().map(failure).fold(exit, Exit::max);
    let (small, large): (Vec<_>, _) =
        inputs.iter().partition(|input| input.len() <= Some(SMALL_FILE));
    Progress::during(Extent::of(&inputs), |progress| {
        let one_thread = solver.clone().threads(1);
        for (inputs, each, at_once) in [(small, &one_thread, solver), (large, solver, &one_thread)]
        {
            let mut inputs = inputs.into_iter();
            let source = |task: &mut Task| {
                task.input = inputs.next().cloned();
                let len = task.input.as_ref().map(|input| input.len().unwrap_or(0).min(SMALL_FILE));
                Ok(len.map_or(Supply::End, |len| Supply::Filled(BYTES_PER_FILE + len as usize)))
            };
            let commit = |task: &mut Task, _: &mut ()| {
                task.warnings.drain(..).for_each(|warning| progress.say(warning));
                match task.result.take().transpose() {
                    Ok(done) => done.into_iter().for_each(|(totals, outcome)| {
                        *total += totals;
                        outcomes.push(outcome);
                    }),
                    Err(error) => {
                        exit = exit.max(progress.aside(|| failure(&error)));
                        failed += 1;
                    }
                }
                Ok(ControlFlow::Continue(()))
            };
            let job = AnswerFiles { solver: each, speed, progress };
            let threads = threads::run(&job, || at_once.tuning.threads(), source, commit)?;
            total.threads = total.threads.max(threads);
        }
        Ok::<_, Error>(())
    })?;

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
    let is_input = |path: &Path| path.extension().is_some_and(|extension| extension == "in");
    if let Some(path) = paths.iter().find(|path| !is_input(path) && !path.is_dir()) {
        path.metadata().map_err(|cause| Error::unopened(path.display(), cause))?;
        let path = path.display();
        return Err(Error::usage(format!(
            "--write-ans takes folders and NAME.in files, and {path} is neither"
        )));
    }
    let (mut inputs, mut seen, mut exit) = (Vec::new(), HashSet::new(), Exit::DONE);
    for entry in
        paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name())
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => {
                let path = error.path().map(Path::to_owned).unwrap_or_default();
                if let Some(cause) = error.into_io_error().filter(|_| path.is_dir()) {
                    exit = exit.max(failure(&Error::unopened(path.display(), cause)));
                }
                // An input that cannot be opened is reported in its turn.
                path
            }
        };
        let folder =
            Path::new(".").join(&path).parent().and_then(|folder| folder.canonicalize().ok());
        if is_input(&path) && seen.insert((folder, path.file_name().map(ToOwned::to_owned))) {
            inputs.push(InputPath(path));
        }
    }
    if inputs.is_empty() && exit == Exit::DONE {
        return Err(Error::usage("found no NAME.in file to answer"));
    }
    Ok((inputs, exit))
}

fn answer_path(input: &InputPath) -> PathBuf {
    input.0.with_extension("ans")
}

/// Takes out the inputs whose answer file is a link to an input, or to another input's answers.
fn remove_clashes(inputs: &mut Vec<InputPath>) -> Vec<Error> {
    let is_linked = |input: &InputPath| answer_path(input).is_symlink();
    if !inputs.iter().any(is_linked) {
        return Vec::new();
    }
    let read: HashSet<_> = inputs.iter().filter_map(|input| replaced_entry(&input.0)).collect();
    let mut writers: HashMap<_, _> = inputs
        .iter()
        .filter(|input| !is_linked(input))
        .filter_map(|input| Some((replaced_entry(&answer_path(input))?, input.clone())))
        .collect();
    let mut clashes = Vec::new();
    inputs.retain(|input| {
        let answers = answer_path(input);
        let Some(entry) = replaced_entry(&answers) else { return true };
        let is_input = read.contains(&entry);
        let writer = writers.entry(entry).or_insert_with(|| input.clone());
        let clash = if is_input {
            "is also an input".to_owned()
        } else if writer.id() != input.id() {
            format!("is the same file as {}", answer_path(writer).display())
        } else {
            return true;
        };
        clashes.push(Error::usage(format!("{} {clash}; remove the link", answers.display())));
        false
    });
    clashes
}

struct AnswerFiles<'a> {
    solver: &'a Solver<'a>,
    speed: Speed,
    progress: &'a Progress,
}

#[derive(Default)]
struct Task {
    input: Option<InputPath>,
    warnings: Vec<String>,
    result: Option<Result<(Totals, FileChange)>>,
}

impl AnswerFiles<'_> {
    fn answer(&self, path: &InputPath, warnings: &mut Vec<String>) -> Result<(Totals, FileChange)> {
        let input = path.open(self.speed)?.metered(&self.progress.meter);
        let mut output = Destination::open(Some(&answer_path(path)), path.id().as_slice())?;
        let totals =
            self.solver.pass()?.write(input, &mut output, &mut |warning| warnings.push(warning))?;
        Ok((totals, output.finish_if_changed()?))
    }
}

impl Job for AnswerFiles<'_> {
    type Parcel = Task;
    type Scratch = ();

    fn parcel(&self) -> Task {
        Task::default()
    }

    fn scratch(&self) {}

    fn work(&self, task: &mut Task, (): &mut ()) {
        task.result = task.input.as_ref().map(|path| self.answer(path, &mut task.warnings));
    }
}
