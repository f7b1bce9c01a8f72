//! The setter's own tests in a suite or a package: they stay, and they have to be sound.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::input::walk::{beside, find_test_inputs, refuse_special_file};
use crate::input::{Input, is_encoded};
use crate::judge::check::OutputReader;
use crate::judge::oracle::Oracle;
use crate::judge::tester::TestFiles;
use crate::judge::validate::{Validator, find_group};
use crate::output::{Origin, Staging};

/// The files that belong to a test besides its input.
const COMPANIONS: [&str; 10] =
    ["ans", "out", "desc", "hint", "interaction", "yaml", "png", "jpg", "jpeg", "svg"];
/// So many bad tests are named.
const MAX_COMPLAINTS: usize = 10;

pub(crate) struct OwnTest {
    /// What its input will be called within the staged folder.
    pub name: PathBuf,
    /// Where it can be read now. It has no answer if casemill is to write that.
    pub files: TestFiles,
    /// An `.out` beside the answer, which statements show in its place.
    pub shown_output: Option<PathBuf>,
    /// What the manifest is to say of an answer that has to be copied to its place.
    pub origin: Origin,
}

/// What [`validate_and_answer`] found.
#[derive(Default)]
pub(crate) struct Settled {
    pub cases: u64,
    /// Whether an answer is right, but not byte for byte the oracle's.
    pub has_own_spelling: bool,
}

/// The tests within `roots` that stay, each with the name that `rename` gives it, or one like that.
/// A test stays if its input or its answer is not casemill's.
pub(crate) fn keep(
    staging: &mut Staging,
    roots: &[&Path],
    rename: impl Fn(&Staging, &Path) -> PathBuf,
) -> Result<Vec<OwnTest>> {
    let folder = staging.folder.clone();
    let roots = roots.iter().map(|root| folder.join(root)).filter(|root| root.exists());
    let (inputs, errors) = find_test_inputs(&roots.collect::<Vec<_>>());
    if let Some(error) = errors.into_iter().next() {
        return Err(error);
    }
    let mut tests = Vec::new();
    for path in &inputs {
        let name = path.strip_prefix(&folder).unwrap_or(path);
        let companions = companions_of(staging, name);
        if !(staging.stays(name) || companions.iter().any(|it| is_answer(it))) {
            continue;
        }
        staging.spare(name);
        let mut answers = companions.iter().filter(|it| is_answer(it)).map(|it| folder.join(it));
        let (answer, shown_output) = (answers.next(), answers.next());
        let mut new_name = rename(staging, name);
        if new_name != name {
            new_name = free_name(staging, new_name);
            for file in companions.iter().map(PathBuf::as_path).chain([name]) {
                let kind = file.extension().unwrap_or_default().to_ascii_lowercase();
                staging.rename(file, &new_name.with_extension(kind))?;
            }
        }
        let files = TestFiles { input: path.clone(), answer };
        tests.push(OwnTest { name: new_name, files, shown_output, origin: Origin::Casemill });
    }
    tests.iter_mut().try_for_each(|test| unlink_from_outgoing(staging, test))?;
    Ok(tests)
}

/// The files beside `input` that the commit leaves in place.
fn companions_of(staging: &Staging, input: &Path) -> Vec<PathBuf> {
    let paths = COMPANIONS.map(|kind| beside(&staging.folder.join(input), kind));
    let names = paths.iter().filter_map(|path| path.strip_prefix(&staging.folder).ok());
    names.filter(|name| staging.stays(name)).map(Into::into).collect()
}

fn is_answer(name: &Path) -> bool {
    ["ans", "out"]
        .iter()
        .any(|kind| name.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind)))
}

/// A link to a file that goes would be left dangling, or lead to another test.
fn unlink_from_outgoing(staging: &mut Staging, test: &mut OwnTest) -> Result<()> {
    let leads_to_outgoing = |staging: &Staging, name: &Path| {
        let path = staging.folder.join(name);
        let (Ok(folder), Ok(target)) = (staging.folder.canonicalize(), path.canonicalize()) else {
            return false;
        };
        staging.stays(name) && target.strip_prefix(folder).is_ok_and(|it| staging.is_outgoing(it))
    };
    if leads_to_outgoing(staging, &test.name) {
        staging.rename(&test.name, &test.name)?;
    }
    let answer = test.name.with_extension("ans");
    if leads_to_outgoing(staging, &answer) {
        staging.retire(&answer);
        test.files.answer = None;
    }
    Ok(())
}

/// A name like `wanted` that no test has.
pub(crate) fn free_name(staging: &Staging, wanted: PathBuf) -> PathBuf {
    let stem = wanted.file_stem().unwrap_or_default().display().to_string();
    let is_free =
        |name: &PathBuf| staging.is_free(name) && staging.is_free(&name.with_extension("ans"));
    let numbered = (2u64..).map(|number| wanted.with_file_name(format!("{stem}-{number}.in")));
    [wanted.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

/// Fails unless all `tests` are valid and the setter's answers right, and stages the other answers.
/// Groups have their folders in `secret`.
pub(crate) fn validate_and_answer(
    oracle: &Oracle,
    staging: &mut Staging,
    secret: &Path,
    tests: &[OwnTest],
) -> Result<Settled> {
    let mut settled = Settled::default();
    for_all(tests, "mend or remove what is not valid", |test| {
        settled.cases += validate(oracle, secret, test)?;
        Ok(())
    })?;
    let remedy = "mend or remove what is wrong; an answer that is missing is worked out";
    for_all(tests, remedy, |test| {
        settled.has_own_spelling |= answer(oracle, staging, test)?;
        Ok(())
    })?;
    Ok(settled)
}

/// Goes on past a bad test, so that one run names several.
fn for_all(
    tests: &[OwnTest],
    remedy: &str,
    mut examine: impl FnMut(&OwnTest) -> Result<()>,
) -> Result<()> {
    let mut complaints = Vec::new();
    for test in tests {
        match examine(test) {
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(error) if complaints.len() + 1 == MAX_COMPLAINTS => {
                complaints.push(error);
                break;
            }
            outcome => complaints.extend(outcome.err()),
        }
    }
    let mut complaints = complaints.into_iter();
    let Some(first) = complaints.next() else { return Ok(()) };
    let all = complaints.fold(first, |all, next| all.with_line(next));
    Err(all.with_line(format_args!("help: nothing was written; {remedy}")))
}

/// Returns the number of its cases.
fn validate(oracle: &Oracle, secret: &Path, test: &OwnTest) -> Result<u64> {
    let (problem, path) = (oracle.solver.problem, &test.files.input);
    let folder =
        test.name.parent().and_then(|parent| parent.strip_prefix(secret).ok()?.iter().next());
    let folder = folder.map(|folder| folder.to_string_lossy());
    let file = problem.file()?;
    let group = folder.as_deref().filter(|folder| find_group(file, folder).is_ok());
    let totals = Validator::new(problem, group)?.validate(open(path)?, oracle.solver.tuning)?;
    Ok(totals.cases)
}

/// Returns whether the setter's answer is spelt otherwise than the oracle's.
fn answer(oracle: &Oracle, staging: &mut Staging, test: &OwnTest) -> Result<bool> {
    let (TestFiles { input, answer }, mut text) = (&test.files, Vec::new());
    oracle.write_answers(open(input)?, &mut text, &mut drop)?;
    let (mut origin, mut has_own_spelling) = (Origin::Casemill, false);
    if let Some(path) = &test.shown_output {
        checked_answer(oracle, input, path, &text)?;
    }
    if let Some(path) = answer {
        let given = checked_answer(oracle, input, path, &text)?;
        (origin, has_own_spelling, text) = (test.origin, given != text, given);
    }
    let name = test.name.with_extension("ans");
    let is_in_capitals = answer.as_ref() == Some(&staging.folder.join(name.with_extension("ANS")));
    if staging.is_free(&name) && !is_in_capitals {
        staging.write(&name, &text, origin)?;
    }
    Ok(has_own_spelling)
}

/// What the setter's answer at `path` holds, if that is right. The oracle's is `expected`.
fn checked_answer(oracle: &Oracle, input: &Path, path: &Path, expected: &[u8]) -> Result<Vec<u8>> {
    refuse_special_file(path)?;
    let (name, given) = (path.display(), fs::read(path));
    let given = given.map_err(|cause| Error::unopened(&name, cause))?;
    if given == expected {
        return Ok(given);
    }
    if is_encoded(&given[..]) {
        let message = format!("{name} has a byte-order mark or is packed; save it as plain UTF-8");
        return Err(Error::usage(message));
    }
    let rules = oracle.solver.problem.rules(false)?;
    let received = OutputReader::new(name.to_string(), &given[..], rules);
    oracle.check(open(input)?, [Some(received), None], rules, &mut drop)?;
    Ok(given)
}

fn open(path: &Path) -> Result<Input<'static>> {
    refuse_special_file(path)?;
    let file = File::open(path).map_err(|cause| Error::unopened(path.display(), cause))?;
    Ok(Input::reader(file).named(path.display().to_string()))
}
