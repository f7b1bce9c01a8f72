//! Puts a package together in a folder, around what the setter has there.

mod statements;

use std::fs;
use std::path::{Path, PathBuf};

use super::format::{Edits, Metadata, PackageFormat};
use super::programs::{self, Programs};
use super::timing::{Submission, TimeLimit};
use super::{Export, file_name, given_tests, objections, read};
use crate::error::{Error, Result};
use crate::input::walk::{find_test_inputs, is_test_input};
use crate::judge::suite::is_in_suite;
use crate::judge::suite::{Report, Suite, keep_foreign_tests};
use crate::judge::validate::group_folders;
use crate::lang::Setting;
use crate::judge::tester::TestFiles;
use crate::output::{Protected, Staging};
use crate::problem::ProblemFile;
use crate::problem::draw::Selection;

/// What judges allow unless a package says otherwise.
const USUAL_OUTPUT_MIB: u64 = 8;
const USUAL_CODE_KIB: usize = 128;

pub(super) struct Package<'a> {
    export: &'a Export<'a>,
    file: &'a ProblemFile,
    staging: Staging,
    warnings: Vec<String>,
}

impl<'a> Package<'a> {
    pub fn begin(export: &'a Export, folder: &Path, protected: &Protected) -> Result<Self> {
        export.oracle.solver.problem.file()?.require(&[Setting::Groups])?;
        export.oracle.solver.problem.rules(false)?;
        let mut staging = Staging::begin(folder, |name| !is_in_suite(name))?;
        // A file that this export is made from stays, even if an earlier one wrote it.
        staging.outgoing.retain(|name| protected.refuse_path(&folder.join(name), "").is_ok());
        Ok(Self {
            export,
            file: export.oracle.solver.problem.file()?,
            staging,
            warnings: Vec::new(),
        })
    }

    pub fn write(mut self) -> Result<(Report, TimeLimit)> {
        self.add_statement()?;
        self.refuse_settings_of_other_format()?;
        let (mut report, has_plain_answers) = self.add_tests()?;
        let (tests, has_own_spelling) = self.sound_tests();
        self.add_validators(has_plain_answers && !has_own_spelling)?;
        let submission = self.add_submission()?;
        let mut time_limit =
            TimeLimit::new(&self.export.oracle.solver, submission, &tests, self.export.time_limit)?;
        self.add_settings(&mut time_limit, &tests)?;
        let Export { oracle, format, .. } = self.export;
        self.warnings.extend(objections::foresee(&oracle.solver, *format, &tests)?);
        report.warnings.extend(self.warnings.into_iter().chain(time_limit.warning.clone()));
        self.staging.commit().map(|()| (report, time_limit))
    }

    /// A file of that `name` that the setter has written or edited stays.
    fn add(&mut self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let (name, content) = (name.as_ref(), content.as_ref());
        if self.staging.is_free(name) {
            return self.staging.write(name, content);
        }
        if fs::read(self.staging.folder.join(name)).ok().as_deref() != Some(content) {
            self.warnings
                .push(format!("kept your {}; remove it to have it renewed", name.display()));
        }
        Ok(())
    }

    fn title(&self) -> String {
        let name =
            Path::new(self.export.oracle.solver.problem.name()).file_stem().unwrap_or_default();
        let title = self.file.title.clone().filter(|title| !title.is_empty());
        title.unwrap_or_else(|| name.to_string_lossy().into_owned())
    }

    /// Of a file that is there already, and else nothing.
    fn text_of(&self, name: impl AsRef<Path>) -> String {
        let bytes = fs::read(self.staging.folder.join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Of what is in that folder of the package already.
    fn names_in(&self, folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(self.staging.folder.join(&folder)).into_iter().flatten();
        entries.flatten().map(move |entry| folder.as_ref().join(entry.file_name()))
    }

    /// That of an earlier export, or else a new one.
    fn uuid(&self) -> String {
        let old = self.text_of("problem.yaml");
        let stated =
            old.lines().find_map(|line| line.strip_prefix("uuid:")?.split_whitespace().next());
        let stated =
            stated.and_then(|text| uuid::Uuid::try_parse(text.trim_matches(['"', '\''])).ok());
        stated.unwrap_or_else(uuid::Uuid::new_v4).to_string()
    }

    fn refuse_settings_of_other_format(&self) -> Result<()> {
        let name = Path::new("problem.yaml");
        if !self.staging.is_free(name) && !self.export.format.is_stated_by(&self.text_of(name)) {
            return Err(Error::usage(
                "your problem.yaml is for the other --format; export to a new place",
            ));
        }
        Ok(())
    }

    /// Also returns whether every answer is byte for byte the oracle's.
    fn add_tests(&mut self) -> Result<(Report, bool)> {
        let (Export { oracle, seed, tests, .. }, data) = (self.export, Path::new("data"));
        let (selection, seed) = (Selection::default(), *seed);
        let suite =
            Suite { oracle: oracle.clone(), selection, profile: None, seed, cases_per_test: None };
        let Some(folder) = tests else {
            return suite.stage(&mut self.staging, data).map(|report| (report, true));
        };
        keep_foreign_tests(&mut self.staging, data);
        let imported = given_tests::import(oracle, folder, &mut self.staging)?;
        let mut report = if imported.has_sample {
            Report::default()
        } else {
            suite.stage_samples(&mut self.staging, data)?
        };
        (report.tests, report.cases) =
            (report.tests + imported.tests, report.cases + imported.cases);
        Ok((report, !imported.has_own_spelling))
    }

    fn has_checker(&self) -> bool {
        self.file.natives.as_ref().is_some_and(|natives| natives.check.is_some())
    }

    fn add_validators(&mut self, has_plain_answers: bool) -> Result<()> {
        let (Export { format, reference, .. }, programs) = (self.export, Programs::new(self.file)?);
        if self.has_checker() {
            self.add(format.checker(), programs.bundle(programs::OUTPUT_VALIDATOR))?;
        } else if *format == PackageFormat::Current {
            self.add_answer_validator(&programs, reference.is_none() && has_plain_answers)?;
        }
        self.add("input_validators/validate.py", programs.bundle(programs::INPUT_VALIDATOR))
    }

    /// It compares an answer with `solve`'s, byte for byte.
    fn add_answer_validator(&mut self, programs: &Programs, would_pass: bool) -> Result<()> {
        if would_pass {
            return self
                .add("answer_validators/validate.py", programs.bundle(programs::ANSWER_VALIDATOR));
        }
        if self.names_in("answer_validators").all(|name| self.staging.is_free(&name)) {
            self.warnings.push(
                "not every answer is `solve`'s own, so there is no answer validator, which \
                `bt validate` warns of"
                    .into(),
            );
        }
        Ok(())
    }

    fn add_submission(&mut self) -> Result<Submission<'a>> {
        let (name, code) = match self.export.reference {
            Some(source) => (
                file_name(&source.file_name().unwrap_or_default().to_string_lossy()),
                read(source)?,
            ),
            None => (
                "solve.py".into(),
                Programs::new(self.file)?.bundle(programs::SUBMISSION).into_bytes(),
            ),
        };
        if code.len() > USUAL_CODE_KIB << 10 {
            self.warnings
                .push(format!("the accepted submission is over the usual {USUAL_CODE_KIB} KiB"));
        }
        let path = Path::new("submissions/accepted").join(&name);
        self.add(&path, code)?;
        Ok(match self.export.oracle.reference.filter(|_| !name.ends_with(".py")) {
            Some(reference) => Submission::Built(&reference.runner),
            None => Submission::Python(self.staging.path_of(&path)),
        })
    }

    fn files_of(&self, name: &Path) -> TestFiles {
        let answer = Some(self.staging.path_of(&name.with_extension("ans")));
        TestFiles { input: self.staging.path_of(name), answer: answer.filter(|path| path.exists()) }
    }

    /// The staged tests and the setter's own sound ones, with a warning for each other. Also
    /// returns whether an answer of those that were there is spelt otherwise than the oracle's.
    fn sound_tests(&mut self) -> (Vec<(PathBuf, TestFiles)>, bool) {
        let staged = self.staging.names().filter(|name| is_test_input(name));
        let mut tests: Vec<_> = staged.map(|name| (name.clone(), self.files_of(name))).collect();
        let mut has_own_spelling = false;
        for name in self.foreign_tests() {
            let files = self.files_of(&name);
            match given_tests::examine(&self.export.oracle, &files, &name) {
                Ok(answer) => {
                    has_own_spelling |= answer.has_own_spelling;
                    tests.push((name, files));
                }
                Err(warning) => self.warnings.push(warning),
            }
        }
        (tests, has_own_spelling)
    }

    /// The inputs of the setter's own, by their names in the package.
    fn foreign_tests(&self) -> Vec<PathBuf> {
        let folder = &self.staging.folder;
        let (inputs, _) =
            find_test_inputs(&["data/sample", "data/secret"].map(|data| folder.join(data)));
        let names = inputs.iter().filter_map(|path| path.strip_prefix(folder).ok());
        names.filter(|name| !self.staging.is_free(name)).map(Into::into).collect()
    }

    fn add_settings(
        &mut self,
        time_limit: &mut TimeLimit,
        tests: &[(PathBuf, TestFiles)],
    ) -> Result<()> {
        let sizes = tests.iter().filter_map(|(_, files)| files.answer.as_ref()?.metadata().ok());
        let longest = sizes.map(|about| about.len()).max().unwrap_or(0);
        // A right output may be spaced otherwise, or be another answer.
        let output_limit =
            Some((2 * longest).div_ceil(1 << 20)).filter(|&limit| limit > USUAL_OUTPUT_MIB);
        self.warnings.extend(output_limit.map(|limit| {
            let longest = longest >> 20;
            format!(
                "an answer takes {longest} MiB, so the output limit is {limit} MiB, not the \
                usual {USUAL_OUTPUT_MIB}"
            )
        }));
        let (names, foreign) = (self.file.groups(), self.foreign_tests());
        let has_tests = |folder: &String| {
            let mut all = tests.iter().map(|(name, _)| name).chain(&foreign);
            all.any(|name| name.starts_with(Path::new("data/secret").join(folder)))
        };
        let groups =
            &Vec::from_iter(group_folders(&names).into_iter().take(names.len()).filter(has_tests));
        let (title, uuid, has_checker) = (&self.title(), &self.uuid(), self.has_checker());
        let metadata = Metadata {
            title,
            uuid,
            seconds: time_limit.seconds,
            output_limit,
            rules: self.file.rules,
            has_checker,
            groups,
        };
        for [name, text] in self.export.format.settings_files(&metadata) {
            if self.staging.is_free(name.as_ref()) {
                self.staging.write(name.as_ref(), text.as_bytes())?;
                continue;
            }
            let kept = self.text_of(&name);
            let edits = Edits::between(&kept, &text);
            if edits.sets_time_limit() {
                time_limit.origin += &format!("; your {name} has yet to say so");
            }
            self.warnings
                .extend(edits.advice().map(|steps| format!("kept your {name}; there, {steps}")));
        }
        Ok(())
    }
}
