//! A contest's tests: `sample/` and `secret/`, each input with its answers.

mod coverage;
mod plan;

use std::collections::HashSet;
use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use super::generate::Generator;
use super::oracle::Oracle;
use super::reference::judges_fault;
use super::validate::Validator;
use crate::engine::Profile;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::input::walk::find_test_inputs;
use crate::os;
use crate::output::{Fingerprint, Staging, write_block};
use crate::problem::draw::Selection;
use crate::wording::counted;
use coverage::Coverage;
use plan::{Content, Planner, Test};

/// The folder of the tests that are in no group, where others are.
const UNGROUPED: &str = "full";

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

/// The folder of each group of `names` within `secret/`, and then of the tests in no group.
pub(crate) fn group_folders(names: &[&str]) -> Vec<String> {
    let mut folders: Vec<String> = Vec::new();
    for name in names.iter().chain([&UNGROUPED]) {
        let plain =
            |each: char| if each.is_ascii_alphanumeric() || each == '-' { each } else { '_' };
        let name: String = name.chars().take(60).map(plain).collect();
        let is_fit = name.starts_with(char::is_alphanumeric);
        let mut folder = if is_fit { name } else { format!("group{name}") };
        while folders.iter().any(|taken| taken.eq_ignore_ascii_case(&folder)) {
            folder += "2";
        }
        folders.push(folder);
    }
    folders
}

impl Suite<'_> {
    /// Stages the tests within `root`. A test that someone has added or changed there stays.
    pub fn stage(&self, staging: &mut Staging, root: &Path) -> Result<Report> {
        let (problem, tuning) = (self.oracle.solver.problem, self.oracle.solver.tuning);
        let whole = Generator::new(problem, self.selection, tuning)?;
        let holds = whole.schema.envelope.min_cases.max(1)..=whole.capacity().unwrap_or(u64::MAX);
        if let Some(cases) = self.cases_per_test.filter(|cases| !holds.contains(cases)) {
            return Err(Error::usage(format!(
                "a test of this problem cannot hold {}",
                counted(cases, "case")
            )));
        }
        let coverage = Coverage::new(&whole, self.oracle.reference.is_none())?;
        let seen = keep_foreign_tests(staging, root);
        let mut writer =
            Writer { suite: self, staging, coverage: &coverage, seen, report: Report::default() };

        let samples =
            Planner { suite: self, generator: &whole }.samples(&mut writer.report.warnings)?;
        writer.write_folder(&root.join("sample"), &whole, None, samples)?;
        let (groups, secret) = (whole.file.groups(), root.join("secret"));
        let folders = group_folders(&groups);
        for group in (0..groups.len()).filter(|_| self.selection.group.is_none()) {
            let selection = Selection { group: Some(group), ..self.selection };
            let generator = Generator::new(problem, selection, tuning)?;
            let tests = Planner { suite: self, generator: &generator }.secrets()?;
            writer.write_folder(
                &secret.join(&folders[group]),
                &generator,
                Some(groups[group]),
                tests,
            )?;
            writer.report.warnings.extend(generator.warnings());
        }
        let group = self.selection.group.map(|group| groups[group]);
        let folder = match self.selection.group {
            _ if groups.is_empty() => secret,
            own => secret.join(&folders[own.unwrap_or(groups.len())]),
        };
        let planner = Planner { suite: self, generator: &whole };
        let mut next = writer.write_folder(&folder, &whole, group, planner.secrets()?)?;
        if self.profile.is_none() {
            for test in planner.listed("branches", coverage.search(&whole, self.seed)?)? {
                writer.write_test(&folder, &mut next, &whole, group, &test)?;
            }
        }
        let mut report = writer.report;
        report.warnings.extend(whole.warnings());
        report.warnings.dedup();
        Ok(Report { goals: coverage.goals(), missed: coverage.missed(), ..report })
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

struct Writer<'w> {
    suite: &'w Suite<'w>,
    staging: &'w mut Staging,
    coverage: &'w Coverage<'w>,
    /// The inputs so far.
    seen: HashSet<Fingerprint>,
    report: Report,
}

/// Numbers the tests of a folder.
struct Numbering {
    next: usize,
    digits: usize,
}

impl Writer<'_> {
    fn write_folder(
        &mut self,
        folder: &Path,
        generator: &Generator,
        group: Option<&str>,
        tests: Vec<Test>,
    ) -> Result<Numbering> {
        let mut numbering = Numbering { next: 1, digits: (tests.len() + 20).to_string().len() };
        for test in &tests {
            self.write_test(folder, &mut numbering, generator, group, test)?;
        }
        // A judge refuses an empty folder, which only a problem with very few inputs would have.
        let is_empty = numbering.next == 1
            && find_test_inputs(&[self.staging.folder.join(folder)]).0.iter().all(|path| {
                path.strip_prefix(&self.staging.folder).is_ok_and(|name| self.staging.is_free(name))
            });
        if let Some(test) = tests.first().filter(|_| is_empty && !folder.ends_with("sample")) {
            let seen = std::mem::take(&mut self.seen);
            self.write_test(folder, &mut numbering, generator, group, test)?;
            self.seen = seen;
        }
        Ok(numbering)
    }

    /// Stages an input and its answers, unless there is such an input already.
    fn write_test(
        &mut self,
        folder: &Path,
        numbering: &mut Numbering,
        generator: &Generator,
        group: Option<&str>,
        Test { label, content }: &Test,
    ) -> Result<()> {
        let named = |number: usize| {
            folder.join(format!("{number:0digits$}-{label}.in", digits = numbering.digits))
        };
        let is_free = |name: PathBuf| {
            self.staging.is_free(&name) && self.staging.is_free(&name.with_extension("ans"))
        };
        let number = (numbering.next..).find(|&number| is_free(named(number))).unwrap_or_default();
        let name = named(number);
        let failed = |cause| Error::io(format_args!("write {}", name.display()), cause);

        let mut input = self.staging.create(&name)?;
        match content {
            Content::Text(text) => write_block(&mut input, text.as_bytes())?,
            Content::Drawn(order) => generator.write_input(*order, &mut input, &0.into())?,
        }
        if !self.seen.insert(rewound(&input).and_then(Fingerprint::of).map_err(failed)?) {
            self.staging.discard(&name);
            return Ok(());
        }
        let mut answers = self.staging.create(&name.with_extension("ans"))?;
        self.report.cases +=
            self.answer(&input, group, &mut answers).map_err(|error| match error.kind() {
                ErrorKind::Data => {
                    judges_fault(&format!("the test {} fails at {error}", name.display()), &input)
                }
                _ => error,
            })?;
        (self.report.tests, numbering.next) = (self.report.tests + 1, number + 1);
        os::close(input).and(os::close(answers)).map_err(failed)
    }

    /// Also validates the input and measures its coverage. Returns the number of its cases.
    fn answer(&self, input: &File, group: Option<&str>, answers: &mut File) -> Result<u64> {
        let Oracle { solver, reference } = &self.suite.oracle;
        let open =
            || rewound(input).map(Input::reader).map_err(|cause| Error::io("read a test", cause));
        let validator = Validator::new(solver.problem, group)?;
        let conditions = validator.conditions();
        let mut pass = validator.pass(conditions.as_deref(), solver.tuning)?;
        pass.stages.observer = Some(self.coverage);
        pass.stages.solution = solver.reading_pass()?.stages.solution;
        let totals = pass.write(open()?, &mut *answers, &mut drop)?;
        if let Some(reference) = reference {
            let (text, rules) = (reference.answer(input)?, solver.problem.rules(false));
            let checked = super::check::check_command(solver, open()?, Some(&text), &text, rules);
            checked.map_err(|error| judges_fault(&error.to_string(), input))?;
            write_block(answers, &text)?;
        }
        Ok(totals.cases)
    }
}

fn rewound(mut file: &File) -> std::io::Result<&File> {
    file.rewind().map(|()| file)
}
