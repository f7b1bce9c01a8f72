//! Tests that the setter has made, brought into a package.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{file_name, read};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::input::walk::find_test_inputs;
use crate::judge::check::Received;
use crate::judge::oracle::Oracle;
use crate::judge::validate::group_folders;
use crate::judge::tester::TestFiles;
use crate::judge::validate::Validator;
use crate::output::{Fingerprint, Staging};
use crate::problem::Problem;

/// Where a test belongs within `data/`, and the name of its group.
fn place_of<'p>(problem: &'p Problem, relative: &Path) -> Result<(PathBuf, Option<&'p str>)> {
    let mut parts: Vec<_> =
        relative.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    let top = parts.iter().position(|part| ["sample", "samples", "secret"].contains(&&**part));
    let is_sample = top.is_some_and(|top| parts[top] != "secret");
    parts.drain(..top.map_or(0, |top| top + 1));
    if is_sample {
        // Samples cannot be in folders.
        return Ok((Path::new("sample").join(file_name(&parts.join("-"))), None));
    }
    let names = problem.file()?.groups();
    let folders = group_folders(&names);
    let group =
        (0..names.len()).find(|&group| [names[group], &folders[group]].contains(&&*parts[0]));
    group.inspect(|&group| parts[0] = folders[group].clone());
    let within: PathBuf = parts.iter().map(|part| file_name(part)).collect();
    Ok((Path::new("secret").join(within), group.map(|group| names[group])))
}

/// Validates the input at `path`, which is at `relative` within a folder of tests. Returns the
/// number of its cases.
fn validate(oracle: &Oracle, path: &Path, relative: &Path) -> Result<u64> {
    let (problem, file) = (oracle.solver.problem, File::open(path));
    let input = Input::reader(file.map_err(|cause| Error::unopened(path.display(), cause))?);
    let validator = Validator::new(problem, place_of(problem, relative)?.1)?;
    validator
        .validate(input.named(path.display().to_string()), oracle.solver.tuning)
        .map(|totals| totals.cases)
}

pub(super) struct Answer {
    text: Vec<u8>,
    /// Whether it is right, but not byte for byte the oracle's.
    pub has_own_spelling: bool,
}

impl Answer {
    /// The answer file of `test`, which must be right, or else the oracle's answer to `input`.
    pub fn to(oracle: &Oracle, input: &[u8], test: &TestFiles) -> Result<Self> {
        let open = || Input::slice(input).named(test.input.display().to_string());
        let mut text = Vec::new();
        oracle.write_answers(open(), &mut text, &mut drop)?;
        if let Some(name) = &test.answer
            && let given = read(name)?
            && given != text
        {
            let rules = oracle.solver.problem.rules(false)?;
            let received = Received::new(name.display().to_string(), &given[..], rules);
            oracle.check(open(), [Some(received), None], rules, &mut drop)?;
            return Ok(Self { text: given, has_own_spelling: true });
        }
        Ok(Self { text, has_own_spelling: false })
    }
}

/// Of a test that is in the package already, under that `name`. An error is a warning.
pub(super) fn examine(oracle: &Oracle, test: &TestFiles, name: &Path) -> Result<Answer, String> {
    validate(oracle, &test.input, name)
        .map_err(|error| format!("your test is not valid: {error}"))?;
    if test.answer.is_none() {
        return Err(format!("your {} has no .ans file", name.display()));
    }
    read(&test.input)
        .and_then(|input| Answer::to(oracle, &input, test))
        .map_err(|error| format!("your test is not answered right: {error}"))
}

#[derive(Default)]
pub(super) struct Imported {
    pub tests: usize,
    pub cases: u64,
    pub has_sample: bool,
    /// As for [`Answer`], of any test.
    pub has_own_spelling: bool,
}

/// Stages every test below `folder`, once all have been validated. A missing answer is worked out.
pub(super) fn import(oracle: &Oracle, folder: &Path, staging: &mut Staging) -> Result<Imported> {
    fs::read_dir(folder).map_err(|cause| Error::unopened(folder.display(), cause))?;
    let ((inputs, errors), mut imported) =
        (find_test_inputs(&[folder.into()]), Imported::default());
    errors.into_iter().next().map_or(Ok(()), Err)?;
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_owned();
    for path in &inputs {
        imported.cases += validate(oracle, path, &relative(path))?;
    }
    let (mut taken, mut has_secret) = (HashSet::new(), false);
    for path in &inputs {
        let input = read(path)?;
        let answer = Answer::to(oracle, &input, &TestFiles::beside(path))?;
        imported.has_own_spelling |= answer.has_own_spelling;
        let place = Path::new("data").join(place_of(oracle.solver.problem, &relative(path))?.0);
        *if place.starts_with("data/sample") {
            &mut imported.has_sample
        } else {
            &mut has_secret
        } = true;
        imported.tests += 1;
        stage(staging, &mut taken, place, [&input, &answer.text])?;
    }
    let no_secret =
        || Error::usage(format!("{} has no NAME.in file that is not a sample", folder.display()));
    has_secret.then_some(imported).ok_or_else(no_secret)
}

/// Gives a test a name like `place` that no other has, unless it is there already.
fn stage(
    staging: &mut Staging,
    taken: &mut HashSet<PathBuf>,
    mut place: PathBuf,
    texts: [&[u8]; 2],
) -> Result<()> {
    loop {
        let names = ["in", "ans"].map(|kind| place.with_extension(kind));
        let is_there =
            Fingerprint::at(&staging.folder.join(&names[0])) == Fingerprint::of(texts[0]).ok();
        if taken.insert(place.clone())
            && (is_there || names.iter().all(|name| staging.is_free(name)))
        {
            let missing: Vec<_> =
                names.iter().zip(texts).filter(|(name, _)| staging.is_free(name)).collect();
            return missing.into_iter().try_for_each(|(name, text)| staging.write(name, text));
        }
        place.set_file_name(format!("{}-2.in", place.file_stem().unwrap_or_default().display()));
    }
}
