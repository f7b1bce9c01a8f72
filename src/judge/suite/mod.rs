//! A contest's tests: `sample/` and `secret/`, each input with its answers.

mod maker;
pub(crate) mod own_tests;
mod plan;
mod samples;
mod writer;

use std::fs::File;
use std::path::Path;

use super::oracle::Oracle;
use super::validate::group_folders;
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::Selection;
use crate::generate::{Coverage, TestGenerator};
use crate::lang::Setting;
use crate::output::{Fingerprint, Staging};
use crate::wording::counted;
use own_tests::OwnTest;
use plan::SuitePlanner;
use samples::own_samples;
use writer::SuiteWriter;

pub(crate) struct Suite<'a> {
    pub oracle: Oracle<'a>,
    /// With a group, it alone gets tests.
    pub selection: Selection,
    /// `None` for all of them.
    pub profile: Option<Profile>,
    pub seed: u64,
    /// `None` for as many as fit.
    pub cases_per_test: Option<u64>,
    /// Whether its secret tests have to be in a folder, even if the problem has no groups.
    pub is_grouped: bool,
}

#[derive(Default)]
pub(crate) struct Report {
    pub tests: usize,
    pub cases: u64,
    /// The setter's tests that were there already.
    pub kept: usize,
    pub warnings: Vec<String>,
    /// What was measured, as in "bound and branch", and those of them that no test reached.
    pub goals: Option<&'static str>,
    pub missed: Vec<String>,
}

impl Suite<'_> {
    /// Renews a folder that holds only a suite. A test that someone has added or changed stays.
    pub fn write(&self, folder: &Path, may_replace: bool) -> Result<Report> {
        let of_package = ["problem.yaml", "input_validators", "submissions"];
        let mut staging =
            Staging::begin(folder, |name| of_package.iter().any(|part| name.starts_with(part)))?;
        if !staging.was_empty && !may_replace {
            let folder = folder.display();
            let message = format!("{folder} is not empty; name a new folder, or add --replace");
            return Err(Error::usage(message));
        }
        let root = Path::new("");
        let own = own_tests::keep(&mut staging, &[root], |_, name| name.into())?;
        own_tests::settle(&self.oracle, &mut staging, "secret".as_ref(), &own)?;
        let report = self.stage(&mut staging, root, &own)?;
        staging.commit().map(|()| Report { kept: own.len(), ..report })
    }

    /// Stages the tests within `root`, but none that repeats one of the setter's `own`.
    pub fn stage(&self, staging: &mut Staging, root: &Path, own: &[OwnTest]) -> Result<Report> {
        let (problem, tuning) = (self.oracle.solver.problem, self.oracle.solver.tuning);
        problem.file()?.require(&[Setting::Groups])?;
        problem.rules(false)?;
        let whole = TestGenerator::new(problem, self.selection, tuning)?;
        let holds = whole.schema.envelope.min_cases.max(1)..=whole.capacity().unwrap_or(u64::MAX);
        if let Some(cases) = self.cases_per_test.filter(|cases| !holds.contains(cases)) {
            return Err(Error::usage(format!(
                "a test of this problem cannot hold {}",
                counted(cases, "case")
            )));
        }
        let coverage = Coverage::new(&whole, self.oracle.reference.is_none())?;
        let mut writer = self.writer(staging, own, Some(&coverage));
        let planner = SuitePlanner { suite: self, generator: &whole };
        let mut samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        if samples.is_empty() && !writer.has_own_test_in(&root.join("sample")) {
            samples.extend(planner.sample()?);
        }
        writer.write_folder(&root.join("sample"), None, samples)?;
        let (groups, secret) = (whole.file.groups(), root.join("secret"));
        let folders = group_folders(&groups);
        for group in (0..groups.len()).filter(|_| self.selection.group.is_none()) {
            let selection = Selection { group: Some(group), ..self.selection };
            let generator = TestGenerator::new(problem, selection, tuning)?;
            let tests = SuitePlanner { suite: self, generator: &generator }.secrets()?;
            writer.write_folder(&secret.join(&folders[group]), Some(groups[group]), tests)?;
            writer.report.warnings.extend(generator.warnings());
        }
        let group = self.selection.group.map(|group| groups[group]);
        let folder = match self.selection.group {
            _ if groups.is_empty() && !self.is_grouped => secret,
            own => secret.join(&folders[own.unwrap_or(groups.len())]),
        };
        let mut next = writer.write_folder(&folder, group, planner.secrets()?)?;
        if self.profile.is_none() {
            let tests = planner.listed("branches", coverage.search(&whole, self.seed)?)?;
            writer.write_tests(&folder, &mut next, group, &tests)?;
        }
        let mut report = writer.report;
        report.warnings.extend(whole.warnings());
        report.warnings.dedup();
        Ok(Report { goals: coverage.goals(), missed: coverage.missed(), ..report })
    }

    /// Stages only the problem file's own samples, which takes no generator.
    pub fn stage_samples(
        &self,
        staging: &mut Staging,
        root: &Path,
        own: &[OwnTest],
    ) -> Result<Report> {
        let mut writer = self.writer(staging, own, None);
        let samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        if samples.is_empty() && !writer.has_own_test_in(&root.join("sample")) {
            writer
                .report
                .warnings
                .push("there is no sample; add SAMPLES, or a folder `sample`".into());
        }
        writer.write_folder(&root.join("sample"), None, samples).map(|_| writer.report)
    }

    fn writer<'w>(
        &'w self,
        staging: &'w mut Staging,
        own: &'w [OwnTest],
        coverage: Option<&'w Coverage>,
    ) -> SuiteWriter<'w> {
        let inputs = own.iter().filter_map(|test| File::open(&test.files.input).ok());
        let seen = inputs.flat_map(Fingerprint::of).collect();
        SuiteWriter {
            oracle: &self.oracle,
            staging,
            coverage,
            own,
            seen,
            report: Report::default(),
        }
    }
}
