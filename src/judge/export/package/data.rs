//! Which tests a package gets, and in which folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Package;
use crate::error::Result;
use crate::generate::Selection;
use crate::input::walk::{find_test_inputs, is_test_input};
use crate::judge::export::given_tests::{self, GivenTest};
use crate::judge::export::{Export, PackageFormat};
use crate::judge::suite::own_tests::{self, OwnTest};
use crate::judge::suite::{Report, Suite};
use crate::judge::tester::TestFiles;
use crate::judge::validate::group_folders;
use crate::output::Staging;

const SAMPLE: &str = "data/sample";
const SECRET: &str = "data/secret";

pub(super) struct PackageTests {
    pub report: Report,
    /// Each with its name.
    pub all: Vec<(PathBuf, TestFiles)>,
    /// Whether every answer is byte for byte the oracle's.
    pub has_plain_answers: bool,
    /// The folders of `secret/` that need a file of settings.
    pub groups: Vec<String>,
}

/// In the format 2025-09, once `secret/` has one group, all that is in it has to be in a group.
struct Grouping {
    is_needed: bool,
    /// Those of the problem's groups, and then that of all other tests.
    folders: Vec<String>,
}

impl Grouping {
    /// The place of a test that would otherwise be at `name`.
    fn place(&self, name: &Path) -> PathBuf {
        let is_in_group = folder_of(name).is_some_and(|folder| self.folders.contains(&folder));
        match (name.strip_prefix(SECRET), self.folders.last()) {
            (Ok(within), Some(others)) if self.is_needed && !is_in_group => {
                Path::new(SECRET).join(others).join(within)
            }
            _ => name.into(),
        }
    }

    /// The same for a test that is in the package. A folder that the setter made stays as it is.
    fn place_of_kept(&self, staging: &Staging, name: &Path) -> PathBuf {
        let is_in_own_folder = folder_of(name).is_some() && staging.given_file(name).is_none();
        // Judges pass over `.IN`.
        if is_in_own_folder { name.into() } else { self.place(name) }.with_extension("in")
    }
}

/// The folder of `secret/` that the test of that `name` is in.
fn folder_of(name: &Path) -> Option<String> {
    let folder = name.parent()?.strip_prefix(SECRET).ok()?.iter().next()?;
    Some(folder.to_string_lossy().into_owned())
}

impl Package<'_> {
    pub(super) fn add_tests(&mut self) -> Result<PackageTests> {
        let Export { ref oracle, seed, tests: source, generators, wrong, progress, .. } =
            *self.export;
        let mut given = match source {
            Some(folder) => given_tests::find(folder, self.destination, &self.file.groups())?,
            None => Vec::new(),
        };
        let grouping = self.grouping(&given);
        given.iter_mut().for_each(|test| test.place = grouping.place(&test.place));
        let staging = &mut self.staging;
        given_tests::retire_earlier(staging, &given, |name| grouping.place(name));
        let place = |staging: &Staging, name: &Path| grouping.place_of_kept(staging, name);
        let mut kept = own_tests::keep(staging, &[SAMPLE.as_ref(), SECRET.as_ref()], place)?;
        let given = given_tests::stage(staging, given, &mut kept)?;
        let of_given = own_tests::validate_and_answer(oracle, staging, SECRET.as_ref(), &given)?;
        let of_kept = own_tests::validate_and_answer(oracle, staging, SECRET.as_ref(), &kept)?;
        self.warn_of_moves(&kept);

        let has_given_sample = given.iter().any(|test| test.name.starts_with(SAMPLE));
        let (counts, own) =
            ([given.len(), kept.len()], Vec::from_iter(given.into_iter().chain(kept)));
        let suite = Suite {
            oracle: oracle.clone(),
            selection: Selection::default(),
            profile: None,
            seed,
            cases_per_test: None,
            is_grouped: grouping.is_needed,
            generators,
            wrong,
            progress,
        };
        let mut report = match source {
            None => suite.stage(&mut self.staging, "data".as_ref(), &own)?,
            Some(_) if has_given_sample => Report::default(),
            Some(_) => suite.stage_samples(&mut self.staging, "data".as_ref(), &own)?,
        };
        report.tests += counts[0];
        report.cases += of_given.cases;
        report.kept = counts[1];

        let drawn = self.staging.names().filter(|name| is_test_input(name));
        let names: BTreeSet<_> = drawn.chain(own.iter().map(|test| &test.name)).collect();
        let mut groups: BTreeSet<_> = names.iter().filter_map(|name| folder_of(name)).collect();
        let conditional = &grouping.folders[..grouping.folders.len() - 1];
        groups.retain(|folder| grouping.is_needed || conditional.contains(folder));
        Ok(PackageTests {
            report,
            all: names.into_iter().map(|name| (name.clone(), self.files_of(name))).collect(),
            has_plain_answers: !of_given.has_own_spelling && !of_kept.has_own_spelling,
            groups: groups.into_iter().collect(),
        })
    }

    fn grouping(&self, given: &[GivenTest]) -> Grouping {
        let (folders, staging) = (group_folders(&self.file.groups()), &self.staging);
        let conditional = &folders[..folders.len() - 1];
        let (present, _) = find_test_inputs(&[staging.folder.join(SECRET)]);
        let present = present.iter().filter_map(|path| path.strip_prefix(&staging.folder).ok());
        let stays =
            |name: &&Path| staging.stays(name) || staging.stays(&name.with_extension("ans"));
        let names = present.filter(stays).chain(given.iter().map(|test| &*test.place));
        let is_group = |folder: String| {
            conditional.contains(&folder)
                || staging.stays(&Path::new(SECRET).join(folder).join("test_group.yaml"))
        };
        let draws_groups = self.export.tests.is_none() && !conditional.is_empty();
        let has_group = draws_groups || names.filter_map(folder_of).any(is_group);
        Grouping { is_needed: self.format == PackageFormat::Current && has_group, folders }
    }

    fn warn_of_moves(&mut self, kept: &[OwnTest]) {
        for OwnTest { name, files, .. } in kept {
            let old = files.input.strip_prefix(&self.staging.folder).unwrap_or(name);
            if old != name {
                let (old, new) = (old.display(), name.display());
                self.warnings.push(format!("moved your {old} to {new}, as this format needs"));
            }
        }
    }

    fn files_of(&self, name: &Path) -> TestFiles {
        let answer = Some(self.staging.path_of(&name.with_extension("ans")));
        TestFiles { input: self.staging.path_of(name), answer }
    }
}
