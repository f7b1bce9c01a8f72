//! A contest's tests: `sample/` and `secret/`, each input with its answers.

mod coverage;
mod maker;
mod plan;
mod samples;
mod writer;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::generate::Generator;
use super::oracle::Oracle;
use super::validate::group_folders;
use crate::engine::Profile;
use crate::error::{Error, Result};
use crate::input::walk::find_test_inputs;
use crate::lang::Setting;
use crate::output::{Fingerprint, Staging};
use crate::problem::draw::Selection;
use crate::wording::counted;
use coverage::Coverage;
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
}

#[derive(Default)]
pub(crate) struct Report {
    pub tests: usize,
    pub cases: u64,
    pub warnings: Vec<String>,
    /// What was measured, as in "bound and branch", and those of them that no test reached.
    pub goals: Option<&'static str>,
    pub missed: Vec<String>,
}

/// Whether a file of that `name` belongs to a suite that has a folder to itself.
pub(crate) fn is_in_suite(name: &Path) -> bool {
    name.starts_with("sample") || name.starts_with("secret")
}

impl Suite<'_> {
    /// Stages the tests within `root`. A test that someone has added or changed there stays.
    pub fn stage(&self, staging: &mut Staging, root: &Path) -> Result<Report> {
        let (problem, tuning) = (self.oracle.solver.problem, self.oracle.solver.tuning);
        problem.file()?.require(&[Setting::Groups])?;
        problem.rules(false)?;
        let whole = Generator::new(problem, self.selection, tuning)?;
        let holds = whole.schema.envelope.min_cases.max(1)..=whole.capacity().unwrap_or(u64::MAX);
        if let Some(cases) = self.cases_per_test.filter(|cases| !holds.contains(cases)) {
            return Err(Error::usage(format!(
                "a test of this problem cannot hold {}",
                counted(cases, "case")
            )));
        }
        let coverage = Coverage::new(&whole, self.oracle.reference.is_none())?;
        let mut writer = self.writer(staging, root, Some(&coverage));
        let planner = SuitePlanner { suite: self, generator: &whole };
        let mut samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        if samples.is_empty() {
            samples.extend(planner.sample()?);
        }
        writer.write_folder(&root.join("sample"), None, samples)?;
        let (groups, secret) = (whole.file.groups(), root.join("secret"));
        let folders = group_folders(&groups);
        for group in (0..groups.len()).filter(|_| self.selection.group.is_none()) {
            let selection = Selection { group: Some(group), ..self.selection };
            let generator = Generator::new(problem, selection, tuning)?;
            let tests = SuitePlanner { suite: self, generator: &generator }.secrets()?;
            writer.write_folder(&secret.join(&folders[group]), Some(groups[group]), tests)?;
            writer.report.warnings.extend(generator.warnings());
        }
        let group = self.selection.group.map(|group| groups[group]);
        let folder = match self.selection.group {
            _ if groups.is_empty() => secret,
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
    pub fn stage_samples(&self, staging: &mut Staging, root: &Path) -> Result<Report> {
        let mut writer = self.writer(staging, root, None);
        let samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        if samples.is_empty() {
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
        root: &Path,
        coverage: Option<&'w Coverage>,
    ) -> SuiteWriter<'w> {
        let seen = keep_foreign_tests(staging, root);
        SuiteWriter { oracle: &self.oracle, staging, coverage, seen, report: Report::default() }
    }
}

/// Keeps both files of a test if either is not casemill's, and returns the inputs that stay.
pub(crate) fn keep_foreign_tests(staging: &mut Staging, root: &Path) -> HashSet<Fingerprint> {
    let has_foreign_partner = |name: &&PathBuf| {
        let is_of_test = name.extension().is_some_and(|kind| kind == "in" || kind == "ans");
        is_of_test && ["in", "ans"].iter().any(|kind| !staging.is_free(&name.with_extension(kind)))
    };
    let kept: Vec<_> = staging.outgoing.iter().filter(has_foreign_partner).cloned().collect();
    kept.iter().for_each(|name| _ = staging.outgoing.remove(name));
    let (inputs, _) = find_test_inputs(&[staging.folder.join(root)]);
    let stays = |path: &&PathBuf| {
        path.strip_prefix(&staging.folder).is_ok_and(|name| !staging.is_free(name))
    };
    inputs.iter().filter(stays).filter_map(|path| Fingerprint::at(path)).collect()
}
