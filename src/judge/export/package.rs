//! Puts a package together in a folder, around what the setter has there.

use std::fs;
use std::path::{Path, PathBuf};

use super::format::{Metadata, PackageFormat};
use super::programs::{self, Programs};
use super::timing::{Submission, TimeLimit};
use super::{Export, file_name, given_tests, objections, read, statement};
use crate::error::{Error, Result};
use crate::input::walk::{find_test_inputs, is_test_input};
use crate::judge::suite::is_in_suite;
use crate::judge::suite::{Report, Suite, group_folders, keep_foreign_tests};
use crate::judge::tester::TestFiles;
use crate::output::{Protected, Staging};
use crate::problem::ProblemFile;
use crate::problem::draw::Selection;
use crate::wording::quote;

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
        let (mut report, has_plain_answers) = self.add_tests()?;
        self.add_validators(has_plain_answers)?;
        let (submission, tests) = (self.add_submission()?, self.staged_tests());
        let time_limit =
            TimeLimit::new(&self.export.oracle.solver, submission, &tests, self.export.time_limit)?;
        self.add_settings(time_limit.seconds, &tests)?;
        let Export { oracle, format, .. } = self.export;
        self.warnings.extend(objections::foresee(&oracle.solver, *format, &tests)?);
        self.warn_of_foreign_tests();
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

    /// That of an earlier export, or else a new one.
    fn uuid(&self) -> String {
        let old = fs::read_to_string(self.staging.folder.join("problem.yaml")).unwrap_or_default();
        let stated =
            old.lines().find_map(|line| line.strip_prefix("uuid:")?.split_whitespace().next());
        let stated =
            stated.and_then(|text| uuid::Uuid::try_parse(text.trim_matches(['"', '\''])).ok());
        stated.unwrap_or_else(uuid::Uuid::new_v4).to_string()
    }

    /// One that the setter has written or edited for `format`.
    fn own_statement(&self, format: PackageFormat) -> Option<PathBuf> {
        let entries = fs::read_dir(self.staging.folder.join(format.statement_folder())).ok()?;
        let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_statement = |name: &String| {
            name.starts_with("problem.")
                && format.statement_kinds().iter().any(|kind| name.ends_with(kind))
        };
        let names = names.filter(is_statement).map(|name| format.statement_folder().join(name));
        names.filter(|name| !self.staging.is_free(name)).min()
    }

    fn add_statement(&mut self) -> Result<()> {
        let Export { format, statement: given, .. } = *self.export;
        let (own, folder) = (self.own_statement(format), format.statement_folder());
        if let Some(other) = self.own_statement(format.other()).filter(|_| own.is_none()) {
            let (other, folder) = (other.display(), folder.display());
            return Err(Error::usage(format!(
                "your {other} is for the other --format; move it to {folder}/ first"
            )));
        }
        let Some(given) = given else {
            return if own.is_some() { Ok(()) } else { self.add_draft() };
        };
        let kinds = format.statement_kinds();
        let kind = kinds
            .iter()
            .find(|kind| given.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        let kind = kind.ok_or_else(|| {
            Error::usage(format!("a statement of this format ends in .{}", kinds.join(" or .")))
        })?;
        let mut text = read(given)?;
        if *kind == "tex" && memchr::memmem::find(&text, b"\\problemname").is_none() {
            text.splice(..0, statement::heading(&self.title()).into_bytes());
        }
        self.add(own.unwrap_or_else(|| folder.join(format!("problem.en.{kind}"))), text)
    }

    fn add_draft(&mut self) -> Result<()> {
        let draft = statement::draft(self.file, &self.title())?;
        self.warnings.extend(statement::beyond_latin(&draft).map(|character| {
            let character = quote(character.to_string().as_bytes());
            format!("the statement has {character}, which a judge's TeX font may leave blank")
        }));
        self.add(self.export.format.statement_folder().join("problem.en.tex"), draft)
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
        } else if *format == PackageFormat::Current && reference.is_none() && has_plain_answers {
            self.add("answer_validators/validate.py", programs.bundle(programs::ANSWER_VALIDATOR))?;
        }
        self.add("input_validators/validate.py", programs.bundle(programs::INPUT_VALIDATOR))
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

    fn staged_tests(&self) -> Vec<(PathBuf, TestFiles)> {
        let test = |name: &PathBuf| {
            let [input, answer] =
                [name, &name.with_extension("ans")].map(|name| self.staging.path_of(name));
            (name.clone(), TestFiles { input, answer: Some(answer) })
        };
        self.staging.names().filter(|name| is_test_input(name)).map(test).collect()
    }

    /// The inputs of the setter's own, by their names in the package.
    fn foreign_tests(&self) -> Vec<PathBuf> {
        let folder = &self.staging.folder;
        let (inputs, _) =
            find_test_inputs(&["data/sample", "data/secret"].map(|data| folder.join(data)));
        let names = inputs.iter().filter_map(|path| path.strip_prefix(folder).ok());
        names.filter(|name| !self.staging.is_free(name)).map(Into::into).collect()
    }

    fn add_settings(&mut self, seconds: f64, tests: &[(PathBuf, TestFiles)]) -> Result<()> {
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
            seconds,
            output_limit,
            rules: self.file.rules,
            has_checker,
            groups,
        };
        self.export
            .format
            .settings_files(&metadata)
            .into_iter()
            .try_for_each(|[name, text]| self.add(name, text))
    }

    fn warn_of_foreign_tests(&mut self) {
        for name in self.foreign_tests() {
            if let Err(error) =
                given_tests::validate(&self.export.oracle, &self.staging.folder.join(&name), &name)
            {
                self.warnings.push(format!("your test is not valid: {error}"));
            } else if !self.staging.path_of(&name.with_extension("ans")).exists() {
                self.warnings.push(format!("your {} has no .ans file", name.display()));
            }
        }
    }
}
