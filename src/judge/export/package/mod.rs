//! Puts a package together in a folder, around what the setter has there.

mod data;
mod statements;

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::format::{Metadata, PackageFormat};
use super::programs::{self, Programs};
use super::settings_file::{SettingsFile, USUAL_OUTPUT_MIB, output_limit_for};
use super::timing::{AcceptedProgram, TimeLimit};
use super::{Export, file_name, objections, read};
use crate::error::{Error, Result};
use crate::judge::suite::Report;
use crate::judge::validate::group_folders;
use crate::lang::Setting;
use crate::output::{GivenFile, Origin, Protected, Staging};
use crate::problem::ProblemFile;
use data::PackageTests;

/// What judges allow unless a package says otherwise.
const USUAL_CODE_KIB: usize = 128;
const PROBLEM_YAML: &str = "problem.yaml";

pub(super) struct Package<'a> {
    export: &'a Export<'a>,
    file: &'a ProblemFile,
    format: PackageFormat,
    /// The package's own path, be that a folder or an archive.
    destination: &'a Path,
    /// Whether the folder will be packed for DOMjudge.
    is_archive: bool,
    staging: Staging,
    /// The `problem.yaml` that is there already, or else an empty one.
    old_settings: SettingsFile,
    warnings: Vec<String>,
}

impl<'a> Package<'a> {
    pub fn begin(
        export: &'a Export,
        destination: &'a Path,
        folder: &Path,
        is_archive: bool,
        protected: &Protected,
    ) -> Result<Self> {
        let file = export.oracle.solver.problem.file()?;
        file.require(&[Setting::Groups])?;
        file.require(&Setting::OF_ANSWERS)?;
        let is_of_suite = |name: &Path| name.starts_with("sample") || name.starts_with("secret");
        let mut staging = Staging::begin(folder, is_of_suite)?;
        // A file that this export is made from stays, even if an earlier one wrote it.
        let is_read = |name: &&PathBuf| protected.refuse_path(&folder.join(name), "").is_err();
        for name in staging.outgoing().filter(is_read).cloned().collect::<Vec<_>>() {
            staging.spare(&name);
        }
        let old_settings = SettingsFile::read(folder, PROBLEM_YAML)?;
        let (format, warnings) = (PackageFormat::Current, Vec::new());
        let mut package =
            Self { export, file, format, destination, is_archive, staging, old_settings, warnings };
        package.format = export.format.unwrap_or_else(|| package.usual_format());
        Ok(package)
    }

    /// Released DOMjudge judges only a `legacy` archive right. One stays as it is if it holds
    /// something of the setter's that only the newer format has a place for.
    fn usual_format(&self) -> PackageFormat {
        let needs_current = self.own_format() == Some(PackageFormat::Current)
            || self.has_statement_only_for_current();
        if self.is_archive && !needs_current {
            PackageFormat::Legacy
        } else {
            PackageFormat::Current
        }
    }

    /// That of a `problem.yaml` which the setter has written or edited.
    fn own_format(&self) -> Option<PackageFormat> {
        self.staging.stays(PROBLEM_YAML.as_ref()).then(|| self.old_settings.format())
    }

    pub fn write(mut self) -> Result<(Report, TimeLimit)> {
        self.add_statement()?;
        if self.own_format() == Some(self.format.other()) {
            let message = "your problem.yaml is for the other --format; export to a new place";
            return Err(Error::usage(message));
        }
        let mut tests = self.add_tests()?;
        self.add_validators(tests.has_plain_answers)?;
        let submission = self.add_submission()?;
        let (solver, given_limit) = (&self.export.oracle.solver, self.export.time_limit);
        let mut time_limit = TimeLimit::new(solver, submission, &tests.all, given_limit)
            .map_err(|error| self.with_kept_files(error))?;
        self.add_settings(&mut time_limit, &tests)?;
        self.warnings.extend(objections::warnings(solver, self.format, &tests.all)?);
        tests.report.warnings.extend(self.warnings.into_iter().chain(time_limit.warning.clone()));
        self.staging.commit().map(|()| (tests.report, time_limit))
    }

    /// The submission that was tried may be an edited one, and not the one that was meant.
    fn with_kept_files(&self, error: Error) -> Error {
        let kept = self.warnings.iter().filter(|warning| warning.starts_with("kept your sub"));
        kept.fold(error, |error, warning| error.with_line(format_args!("note: {warning}")))
    }

    /// A file of that `name` that the setter has written or edited stays.
    fn add(&mut self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        self.add_from(Origin::Casemill, name.as_ref(), content.as_ref())
    }

    fn add_from(&mut self, origin: Origin, name: &Path, content: &[u8]) -> Result<()> {
        if self.staging.is_free(name) {
            return self.staging.write(name, content, origin);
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
        let title = self.file.settings.title.clone().filter(|title| !title.is_empty());
        title.unwrap_or_else(|| name.to_string_lossy().into_owned())
    }

    /// Of what is in that folder of the package already.
    fn names_in(&self, folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(self.staging.folder.join(&folder)).into_iter().flatten();
        entries.flatten().map(move |entry| folder.as_ref().join(entry.file_name()))
    }

    fn has_checker(&self) -> bool {
        self.file.settings.judging.check.is_some()
    }

    fn add_validators(&mut self, has_plain_answers: bool) -> Result<()> {
        let (format, programs) = (self.format, Programs::new(self.file));
        if self.has_checker() {
            self.add(format.checker(), programs.bundle(programs::OUTPUT_VALIDATOR))?;
        } else if format == PackageFormat::Current {
            self.add_answer_validator(
                &programs,
                self.export.reference.is_none() && has_plain_answers,
            )?;
        }
        self.add("input_validators/validate.py", programs.bundle(programs::INPUT_VALIDATOR))
    }

    /// It compares an answer with `solve`'s, byte for byte.
    fn add_answer_validator(&mut self, programs: &Programs, would_pass: bool) -> Result<()> {
        if would_pass {
            return self
                .add("answer_validators/validate.py", programs.bundle(programs::ANSWER_VALIDATOR));
        }
        if self.names_in("answer_validators").all(|name| !self.staging.stays(&name)) {
            self.warnings.push(
                "not every answer is `solve`'s own, so there is no answer validator, which \
                `bt validate` warns of"
                    .into(),
            );
        }
        Ok(())
    }

    fn add_submission(&mut self) -> Result<AcceptedProgram<'a>> {
        let (name, code) = match self.export.reference {
            Some(source) => {
                let built = self.export.oracle.reference.map(|reference| &reference.runner);
                let name = built.and_then(|runner| runner.name_for_judges(source));
                let name = name.as_deref().or(source.file_name()).unwrap_or_default();
                (file_name(&name.to_string_lossy()), read(source)?)
            }
            None => (
                "solve.py".into(),
                Programs::new(self.file).bundle(programs::SUBMISSION).into_bytes(),
            ),
        };
        if code.len() > USUAL_CODE_KIB << 10 {
            self.warnings
                .push(format!("the accepted submission is over the usual {USUAL_CODE_KIB} KiB"));
        }
        let path = Path::new("submissions/accepted").join(&name);
        if self.export.reference.is_some() {
            self.add_given_submission(&path, &code)?;
        } else {
            self.add(&path, code)?;
        }
        let is_earlier = |name: &&PathBuf| name.starts_with("submissions") && **name != path;
        for name in self.staging.given_files().map(|(name, ..)| name).filter(is_earlier) {
            self.warnings.push(format!("kept your earlier {}, and did not try it", name.display()));
        }
        Ok(match self.export.oracle.reference.filter(|_| !name.ends_with(".py")) {
            Some(reference) => AcceptedProgram::Built(&reference.runner),
            None => AcceptedProgram::Python(self.staging.path_of(&path)),
        })
    }

    fn add_given_submission(&mut self, name: &Path, code: &[u8]) -> Result<()> {
        if self.staging.given_file(name).is_some() {
            self.staging.retire(name);
        }
        if memmem::find(code, b"ONLINE_JUDGE").is_some() {
            let warning = "the accepted submission looks at ONLINE_JUDGE, which casemill defines, \
                           but DOMjudge and problemtools do not";
            self.warnings.push(warning.into());
        }
        self.add_from(Origin::Given(GivenFile::default()), name, code)
    }

    fn add_settings(&mut self, time_limit: &mut TimeLimit, tests: &PackageTests) -> Result<()> {
        let longest = tests.all.iter().map(|(_, files)| files.answer_len()).max().unwrap_or(0);
        let output_limit = Some(output_limit_for(longest)).filter(|&it| it > USUAL_OUTPUT_MIB);
        self.warnings.extend(output_limit.map(|limit| {
            let longest = longest >> 20;
            format!(
                "an answer takes {longest} MiB, so the output limit is {limit} MiB, not the \
                usual {USUAL_OUTPUT_MIB}"
            )
        }));
        let metadata = Metadata {
            title: &self.title(),
            uuid: self.old_settings.uuid().unwrap_or_else(uuid::Uuid::new_v4),
            seconds: time_limit.seconds,
            output_limit,
            rules: self.file.rules(),
            has_checker: self.has_checker(),
            is_for_domjudge: self.is_archive,
            groups: &tests.groups,
            known_groups: &group_folders(&self.file.groups()),
        };
        self.warnings.extend(self.format.lost_by_domjudge(&metadata));
        for [name, text] in self.format.settings_files(&metadata) {
            if self.staging.is_free(name.as_ref()) {
                self.staging.write(name.as_ref(), text.as_bytes(), Origin::Casemill)?;
                continue;
            }
            let kept = SettingsFile::read(&self.staging.folder, &name)?;
            let edits = kept.edits_towards(&SettingsFile::parse(&name, &text)?);
            if edits.set_time_limit {
                time_limit.origin += &format!("; your {name} has yet to say so");
            }
            if !edits.steps.is_empty() {
                self.warnings.push(format!("kept your {name}; there, {}", edits.steps.join(", ")));
            }
        }
        Ok(())
    }
}
