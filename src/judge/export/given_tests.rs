//! The tests of `--tests`, brought into a package.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::file_name;
use crate::error::{Error, Result};
use crate::input::walk::{find_test_inputs, refuse_special_file};
use crate::judge::suite::own_tests::{OwnTest, free_name};
use crate::judge::tester::TestFiles;
use crate::judge::validate::group_folders;
use crate::output::{Authorship, Fingerprint, GivenFile, Origin, Staging};

pub(super) struct GivenTest {
    /// Where its input belongs in the package.
    pub place: PathBuf,
    files: TestFiles,
    fingerprint: Fingerprint,
    given_file: GivenFile,
}

/// Every test below `folder`, for the `package` of a problem with these `groups`.
pub(super) fn find(folder: &Path, package: &Path, groups: &[&str]) -> Result<Vec<GivenTest>> {
    fs::read_dir(folder).map_err(|cause| Error::unopened(folder.display(), cause))?;
    let (inputs, errors) = find_test_inputs(&[folder.into()]);
    if let Some(error) = errors.into_iter().next() {
        return Err(error);
    }
    let (source, mut authorship) = (GivenFile::source_at(folder, package), Authorship::default());
    let mut tests = Vec::new();
    for input in inputs {
        refuse_special_file(&input)?;
        let fingerprint = File::open(&input).and_then(Fingerprint::of);
        let fingerprint = fingerprint.map_err(|cause| Error::unopened(input.display(), cause))?;
        let mut files = TestFiles::beside(&input);
        // An answer that casemill wrote is worked out again, since `solve` may have changed.
        files.answer.take_if(|answer| authorship.is_casemills(answer));
        let is_drawn = files.answer.is_none() && authorship.is_casemills(&input);
        let place = place_of(input.strip_prefix(folder).unwrap_or(&input), groups);
        tests.push(GivenTest {
            place,
            files,
            fingerprint,
            given_file: GivenFile { source, is_drawn },
        });
    }
    if !tests.iter().any(|test| test.place.starts_with("data/secret")) {
        let folder = folder.display();
        return Err(Error::usage(format!("{folder} has no NAME.in file that is not a sample")));
    }
    Ok(tests)
}

/// For a test that is at `relative` within a folder of tests.
fn place_of(relative: &Path, groups: &[&str]) -> PathBuf {
    let relative = relative.with_extension("in");
    let mut parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let is_named =
        |part: &str, names: &[&str]| names.iter().any(|it| part.eq_ignore_ascii_case(it));
    let top = parts.iter().position(|part| is_named(part, &["sample", "samples", "secret"]));
    let is_sample = top.is_some_and(|top| !is_named(&parts[top], &["secret"]));
    parts.drain(..top.map_or(0, |top| top + 1));
    if is_sample {
        // Samples cannot be in folders.
        return Path::new("data/sample").join(file_name(&parts.join("-")));
    }
    if let Some(group) = groups.iter().position(|&name| name == parts[0]) {
        parts[0] = group_folders(groups).swap_remove(group).into();
    }
    Path::new("data/secret").join(parts.iter().map(|part| file_name(part)).collect::<PathBuf>())
}

/// Lets go of what an earlier export took from the same folder, if the `tests` have it under the
/// same name or with the same content, or if casemill had only drawn it. `place_of` says where
/// such a test would be now.
pub(super) fn retire_earlier(
    staging: &mut Staging,
    tests: &[GivenTest],
    place_of: impl Fn(&Path) -> PathBuf,
) {
    let Some(source) = tests.first().map(|test| test.given_file.source) else { return };
    let places: HashSet<_> = tests.iter().map(|test| &test.place).collect();
    let contents: HashSet<_> = tests.iter().map(|test| test.fingerprint).collect();
    let mut superseded = Vec::new();
    for (name, fingerprint, given_file) in staging.given_files() {
        let answer = name.with_extension("ans");
        let is_given_again = places.contains(&place_of(name)) || contents.contains(&fingerprint);
        let has_edited_answer = staging.stays(&answer) && staging.given_file(&answer).is_none();
        if name.extension().is_some_and(|kind| kind == "in")
            && [0, source].contains(&given_file.source)
            && (is_given_again || given_file.is_drawn)
            && !has_edited_answer
        {
            superseded.push(name.clone());
            superseded.extend(staging.given_file(&answer).map(|_| answer));
        }
    }
    superseded.iter().for_each(|name| staging.retire(name));
}

/// Stages the inputs of those `tests` that are not among the `kept` ones, and returns them.
pub(super) fn stage(
    staging: &mut Staging,
    tests: Vec<GivenTest>,
    kept: &mut [OwnTest],
) -> Result<Vec<OwnTest>> {
    let content_of = |test: &OwnTest| File::open(&test.files.input).and_then(Fingerprint::of).ok();
    let contents: Vec<_> = kept.iter().map(content_of).collect();
    let mut staged = Vec::new();
    for GivenTest { place, files, fingerprint, given_file } in tests {
        let origin = Origin::Given(given_file);
        let same = kept.iter_mut().zip(&contents).find(|(test, content)| {
            **content == Some(fingerprint) && test.name.parent() == place.parent()
        });
        match same {
            Some((test, _)) if test.files.answer.is_none() => {
                (test.files.answer, test.origin) = (files.answer, origin);
            }
            Some(_) => {}
            None => {
                let name = free_name(staging, place);
                staging.copy(&files.input, &name, Some(origin))?;
                staged.push(OwnTest { name, files, shown_output: None, origin });
            }
        }
    }
    Ok(staged)
}
