//! A contest's tests: `sample/` and `secret/`, each input with its answers.

mod kill_search;
mod kills;
mod maker;
pub(crate) mod own_tests;
mod plan;
mod programs;
mod progress;
mod samples;
mod walks;
mod writer;

use std::collections::HashSet;
use std::path::Path;

use super::oracle::Oracle;
use super::search::{Model, interleave};
use super::validate::{Validator, group_folders};
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::{Coverage, Explorer, Profile, Rng, Selection, TestGenerator, TestRequest};
use crate::input::Input;
use crate::lang::Setting;
use crate::output::Staging;
use crate::wording::counted;
pub(crate) use kill_search::WrongSolutions;
use maker::{CoverageTrackers, ScriptCoverage};
use own_tests::OwnTest;
use plan::{FolderPlan, SuitePlanner, TestPriority};
pub(crate) use programs::GeneratorProgram;
use programs::PrintedInputs;
pub(crate) use progress::ProgressRange;
use samples::own_samples;
use writer::{SuiteWriter, TestFolder};

/// A run of a solution and of the reference holds at most so many.
const OPEN_FILES_PER_RUN: usize = 12;

/// A group that has so many small cases of the problem, and its largest, is taken to have all.
const TRIED_IN_GROUP: usize = 300;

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
    pub generators: &'a [GeneratorProgram],
    pub wrong: &'a WrongSolutions,
    pub progress: ProgressRange<'a>,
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
    /// Sentences on how strong the tests are.
    pub strengths: Vec<String>,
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
        own_tests::validate_and_answer(&self.oracle, &mut staging, "secret".as_ref(), &own)?;
        let report = self.stage(&mut staging, root, &own)?;
        staging.commit().map(|()| Report { kept: own.len(), ..report })
    }

    /// Stages the tests within `root`, but none that repeats one of the setter's `own`.
    pub fn stage(&self, staging: &mut Staging, root: &Path, own: &[OwnTest]) -> Result<Report> {
        let (problem, tuning) = (self.oracle.solver.problem, self.oracle.solver.tuning);
        problem.file()?.require(&[Setting::Groups])?;
        problem.rules(false)?;
        let sources = TestGenerator::sources(problem, self.selection, tuning)?;
        let whole = &sources[0];
        let holds = whole.schema.envelope.min_cases.max(1)..=whole.capacity().unwrap_or(u64::MAX);
        if let Some(cases) = self.cases_per_test.filter(|cases| !holds.contains(cases)) {
            return Err(Error::usage(format!(
                "a test of this problem cannot hold {}",
                counted(cases, "case")
            )));
        }
        let least = whole.pack(whole.least().into_iter().collect(), *holds.start())?.concat();
        let least = Text::of_input(whole.schema, &least);
        let model = self.profile.is_none().then(|| Model::new(&self.oracle, &least));
        let model = model.transpose()?.flatten();
        let coverage = Coverage::new(whole, self.oracle.reference.is_none())?;
        let script =
            model.as_ref().and_then(Model::script).map(|it| ScriptCoverage::new(it, &least));
        let trackers = CoverageTrackers { of_problem: Some(&coverage), of_script: script.as_ref() };

        let mut writer = SuiteWriter::new(&self.oracle, staging, own, trackers);
        let mut samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        let planner = SuitePlanner { suite: self, sources: &sources, folders: 1 };
        if samples.is_empty() && !writer.has_own_test_in(&root.join("sample")) {
            samples.extend(planner.sample()?);
        }
        let progress = self.progress.stretch(0..0, 1);
        writer.write_folder(&mut TestFolder::of_samples(root), &samples, progress)?;
        let mutants =
            self.stage_secrets(&mut writer, &root.join("secret"), &sources, model.as_ref())?;

        writer.warn_of_answers();
        let mut report = writer.report;
        report.warnings.extend(sources.iter().flat_map(TestGenerator::warnings));
        let mut given = HashSet::new();
        report.warnings.retain(|warning| given.insert(warning.clone()));
        if let Some(name) = model.as_ref().map(Model::name).filter(|_| mutants > 0) {
            let mutants = counted(mutants, "mutant");
            report.strengths.push(format!(
                "the tests fail the {mutants} that the search could tell from {name}"
            ));
        }
        if let Some(branches) = script.map(|it| it.branches).filter(|it| it.count() > 0) {
            let (all, missed) = (branches.count(), branches.missed().len());
            let bound = if missed > 0 { "at least " } else { "" };
            report.strengths.push(format!(
                "the tests take {bound}{} of the reference's {all} branches",
                all - missed
            ));
        }
        Ok(Report { goals: coverage.goals(), missed: coverage.missed(), ..report })
    }

    /// Returns the most mutants that the tests of one folder fail.
    fn stage_secrets(
        &self,
        writer: &mut SuiteWriter,
        secret: &Path,
        whole: &[TestGenerator],
        model: Option<&Model>,
    ) -> Result<usize> {
        let (problem, tuning, names) =
            (self.oracle.solver.problem, self.oracle.solver.tuning, whole[0].file.groups());
        let groups = (0..names.len()).filter(|_| self.selection.group.is_none());
        let sources_of = |group| {
            TestGenerator::sources(
                problem,
                Selection { group: Some(group), ..self.selection },
                tuning,
            )
        };
        let of_groups = groups.map(sources_of).collect::<Result<Vec<_>>>()?;
        let mut all: Vec<&[_]> = of_groups.iter().map(Vec::as_slice).collect();
        match all.iter().rposition(|group| self.has_all_cases(&group[0], &whole[0])) {
            Some(widest) => all[widest..].rotate_left(1),
            None => all.push(whole),
        }
        let printed = PrintedInputs::of(self.generators, &self.oracle.solver, self.seed)?;
        let (folders, parts) =
            (group_folders(&names), 4 * all.len() + 4 * self.wrong.all.len().min(all.len()));
        let mut mutants = 0;
        for (index, &sources) in all.iter().enumerate() {
            let own = sources[0].selection.group;
            let folder = match names.is_empty() && !self.is_grouped {
                true => secret.into(),
                false => secret.join(&folders[own.unwrap_or(names.len())]),
            };
            let mut folder = TestFolder::new(folder, own.map(|group| names[group]), all.len());
            let planner = SuitePlanner { suite: self, sources, folders: all.len() };
            let stretch = |start: usize, end: usize| {
                self.progress.stretch(4 * index + start..4 * index + end, parts)
            };
            let FolderPlan { mut tests, findings } =
                planner.secrets(model, &printed.cases, stretch(0, 1))?;
            let validator = Validator::new(problem, folder.group)?;
            let given =
                printed.tests(|text| validator.validate(Input::slice(text), tuning).is_ok());
            let first_large = tests
                .iter()
                .position(|test| test.priority >= TestPriority::Shaped)
                .unwrap_or(tests.len());
            let large = tests.split_off(first_large);
            tests.extend(interleave(vec![given, large]));
            writer.write_folder(&mut folder, &tests, stretch(1, 4))?;
            writer.report.warnings.extend(sources.iter().flat_map(TestGenerator::warnings));
            mutants = mutants.max(findings.mutants);
            if index + 1 == all.len() && !self.wrong.all.is_empty() {
                let starts = [
                    findings.cover,
                    findings.borders,
                    findings.flips,
                    findings.by_answer,
                    printed.cases.clone(),
                ]
                .concat();
                let progress = self.progress.stretch(4 * all.len()..parts, parts);
                self.stage_kills(writer, &mut folder, (&planner, &starts), progress)?;
            }
        }
        Ok(mutants)
    }

    fn has_all_cases(&self, group: &TestGenerator, whole: &TestGenerator) -> bool {
        let explorers = [group, whole].map(|it| Explorer::new(it, Rng::new(self.seed, 0), false));
        let [Ok(mut group), Ok(mut all)] = explorers else { return false };
        let large =
            [Profile::Max, Profile::Uniform, Profile::Mixed].into_iter().flat_map(|profile| {
                whole.cases(TestRequest {
                    runs_solve: false,
                    ..TestRequest::new(profile, self.seed, Some(1))
                })
            });
        (0..TRIED_IN_GROUP)
            .filter_map(|_| all.fresh())
            .chain(large.flatten())
            .all(|case| group.is_valid(&case))
    }

    /// Stages only the problem file's own samples, which takes no generator.
    pub fn stage_samples(
        &self,
        staging: &mut Staging,
        root: &Path,
        own: &[OwnTest],
    ) -> Result<Report> {
        let mut writer = SuiteWriter::new(&self.oracle, staging, own, CoverageTrackers::default());
        let samples = own_samples(&self.oracle, &mut writer.report.warnings)?;
        if samples.is_empty() && !writer.has_own_test_in(&root.join("sample")) {
            writer
                .report
                .warnings
                .push("there is no sample; add SAMPLES, or a folder `sample`".into());
        }
        let mut folder = TestFolder::of_samples(root);
        writer.write_folder(&mut folder, &samples, self.progress).map(|()| writer.report)
    }
}
