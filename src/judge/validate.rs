//! Holds an input to the letter of the format and to the contest's limits.

use crate::engine::Program;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::lang::Setting;
use crate::pipeline::{Pass, Stages, Totals, Tuning};
use crate::problem::{Problem, ProblemFile, ValidationScope};
use crate::schema::Style;

/// The group of the tests that are in no other, where there are others.
const UNGROUPED: &str = "full";
/// What judges call the group of a sample, or of a test that is in none.
const NO_GROUP: [&str; 5] = ["", "0", "sample", "samples", UNGROUPED];

pub(crate) struct Validator<'p> {
    file: &'p ProblemFile,
    /// The index of the group that every case must be in.
    group: Option<usize>,
    any_count: bool,
}

impl<'p> Validator<'p> {
    /// A file without `GROUPS` ignores the `group`.
    pub fn new(problem: &'p Problem, group: Option<&str>) -> Result<Self> {
        problem.file()?.require(&Setting::OF_COUNTS)?;
        Ok(Self { any_count: false, ..Self::of_any_count(problem, group)? })
    }

    /// One that ignores MIN_CASES, MAX_CASES and MAX_TOTAL. A count line then allows several cases
    /// of a `single` problem.
    pub fn of_any_count(problem: &'p Problem, group: Option<&str>) -> Result<Self> {
        let file = problem.file()?;
        let group = group.map(|name| find_group(file, name)).transpose()?.flatten();
        Ok(Self { file, group, any_count: true })
    }

    /// A caller that `will_solve` every case gets to the later `assert`s of `solve` by that.
    pub fn conditions(&self, will_solve: bool) -> Option<Box<dyn Program>> {
        let Self { file, group, any_count } = *self;
        file.conditions(ValidationScope { group, adds_totals: !any_count, runs_solve: !will_solve })
    }

    /// One that answers nothing, and tests the `conditions`.
    pub fn pass<'a>(
        &'a self,
        conditions: Option<&'a dyn Program>,
        tuning: Tuning,
    ) -> Result<Pass<'a>> {
        let (schema, style) = (&self.file.schema, Style::Strict);
        let rule = if self.any_count {
            schema.framing_rule(style, None)?
        } else {
            schema.envelope.contest_rule()?
        };
        let stages = Stages { limits: conditions, ..Stages::default() };
        Ok(Pass { schema, style, rule, table: None, stages, tuning })
    }

    pub fn validate(&self, input: Input, tuning: Tuning) -> Result<Totals> {
        self.pass(self.conditions(false).as_deref(), tuning)?.run(input, &mut drop, |_| Ok(()))
    }
}

/// The index of the group that has this `name`, or whose folder has it. `None` if only the limits
/// hold in it.
pub(crate) fn find_group(file: &ProblemFile, name: &str) -> Result<Option<usize>> {
    file.require(&[Setting::Groups])?;
    let names = file.groups();
    let by_folder = || group_folders(&names).iter().position(|folder| folder == name);
    match names.iter().position(|&known| known == name).or_else(by_folder) {
        Some(index) => Ok((index < names.len()).then_some(index)),
        None if names.is_empty() || NO_GROUP.contains(&name) => Ok(None),
        None => Err(Error::usage(format!(
            "there is no group `{name}`; GROUPS has `{}`",
            names.join("`, `")
        ))),
    }
}

/// The folder of each group of `names` within `secret/`, and then of the tests in no group.
pub(crate) fn group_folders(names: &[&str]) -> Vec<String> {
    let mut folders: Vec<String> = Vec::new();
    for own in names.iter().chain([&UNGROUPED]) {
        let plain =
            |each: char| if each.is_ascii_alphanumeric() || each == '-' { each } else { '_' };
        let name: String = own.chars().take(60).map(plain).collect();
        let is_fit = name.starts_with(char::is_alphanumeric);
        let mut folder = if is_fit { name } else { format!("group{name}") };
        // A validator knows a group by its name and by its folder's.
        while folders.iter().any(|taken| taken.eq_ignore_ascii_case(&folder))
            || folder != *own && names.contains(&&*folder)
        {
            folder += "2";
        }
        folders.push(folder);
    }
    folders
}
