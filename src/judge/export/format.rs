//! What differs between the versions of the Kattis/ICPC package format.

use std::path::Path;

use super::quoting::quoted;
use crate::lang::Tolerance;
use crate::problem::Rules;
use crate::wording::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackageFormat {
    /// 2025-09.
    Current,
    Legacy,
}

/// What `problem.yaml` and the files of the test groups say.
pub(super) struct Metadata<'a> {
    pub title: &'a str,
    pub uuid: &'a str,
    pub seconds: f64,
    /// In MiB, if the usual one is too low.
    pub output_limit: Option<u64>,
    pub rules: Rules,
    pub has_checker: bool,
    /// The folders of `secret/` whose tests are in the group of that name.
    pub groups: &'a [String],
}

impl PackageFormat {
    pub(super) fn other(self) -> Self {
        if self == Self::Legacy { Self::Current } else { Self::Legacy }
    }

    pub(super) fn statement_folder(self) -> &'static Path {
        Path::new(if self == Self::Legacy { "problem_statement" } else { "statement" })
    }

    pub(super) fn statement_kinds(self) -> &'static [&'static str] {
        if self == Self::Legacy { &["tex", "pdf"] } else { &["tex", "md", "pdf"] }
    }

    pub(super) fn checker(self) -> &'static str {
        if self == Self::Legacy {
            "output_validators/check/check.py"
        } else {
            "output_validator/check.py"
        }
    }

    /// Whether `problem_yaml` is of this format.
    pub(super) fn is_stated_by(self, problem_yaml: &str) -> bool {
        let is_newer =
            |line: &str| line.contains("problem_format_version:") && !line.contains("legacy");
        problem_yaml.lines().any(is_newer) == (self == Self::Current)
    }

    /// The name and the text of each.
    pub(super) fn settings_files(self, metadata: &Metadata) -> Vec<[String; 2]> {
        if self == Self::Legacy { metadata.legacy_files() } else { metadata.current_files() }
    }
}

/// The lines to change for a kept file of settings to judge as a new one would.
pub(super) struct Edits<'a> {
    stale: Vec<&'a str>,
    missing: Vec<&'a str>,
}

impl<'a> Edits<'a> {
    pub fn between(kept: &'a str, new: &'a str) -> Self {
        const JUDGING_KEYS: [&str; 3] =
            ["validation:", "validator_flags:", "output_validator_args:"];
        let only_in = |text: &'a str, other: &'a str| {
            text.lines().map(str::trim).filter(|line| other.lines().all(|its| its.trim() != *line))
        };
        let judges = |line: &&str| JUDGING_KEYS.iter().any(|key| line.starts_with(key));
        Self {
            stale: only_in(kept, new).filter(judges).collect(),
            missing: only_in(new, kept).collect(),
        }
    }

    pub fn sets_time_limit(&self) -> bool {
        self.missing
            .iter()
            .any(|line| line.starts_with("time_limit:") || line.starts_with("timelimit"))
    }

    pub fn advice(&self) -> Option<String> {
        let mut steps = Vec::new();
        for (verb, lines) in [("remove", &self.stale), ("write", &self.missing)] {
            steps.extend(
                lines.iter().map(|line| format!("{verb} `{}`", excerpt(line.as_bytes(), 200))),
            );
        }
        (!steps.is_empty()).then(|| steps.join(", "))
    }
}

impl Metadata<'_> {
    fn identity(&self) -> String {
        format!("name: {}\nuuid: {}\n", quoted(self.title), self.uuid)
    }

    fn legacy_files(&self) -> Vec<[String; 2]> {
        let (mut problem, flags) = (self.identity(), self.flags());
        problem.extend(self.has_checker.then_some("validation: custom\n"));
        problem
            .extend((!flags.is_empty()).then(|| format!("validator_flags: {}\n", flags.join(" "))));
        problem.extend(self.output_limit.map(|limit| format!("limits:\n  output: {limit}\n")));
        let of_group = |group| {
            [
                format!("data/secret/{group}/testdata.yaml"),
                format!("input_validator_flags: \"--group {group}\"\n"),
            ]
        };
        let domjudge = ["domjudge-problem.ini".into(), format!("timelimit = {}\n", self.seconds)];
        [["problem.yaml".into(), problem], domjudge]
            .into_iter()
            .chain(self.groups.iter().map(of_group))
            .collect()
    }

    fn current_files(&self) -> Vec<[String; 2]> {
        let (identity, seconds) = (self.identity(), self.seconds);
        let mut problem = format!(
            "problem_format_version: 2025-09\n{identity}limits:\n  time_limit: {seconds}\n"
        );
        problem.extend((seconds.fract() != 0.0).then(|| format!("  time_resolution: {seconds}\n")));
        problem.extend(self.output_limit.map(|limit| format!("  output: {limit}\n")));
        let mut files = vec![["problem.yaml".into(), problem]];

        let flags: Vec<_> = self.flags().iter().map(|flag| quoted(flag)).collect();
        let arguments =
            (!flags.is_empty()).then(|| format!("output_validator_args: [{}]\n", flags.join(", ")));
        // BAPCtools makes up valid outputs, and needs to know if their case may differ.
        for folder in
            ["sample", "secret"].into_iter().chain(self.has_checker.then_some("valid_output"))
        {
            files.extend(
                arguments.clone().map(|text| [format!("data/{folder}/test_group.yaml"), text]),
            );
        }
        for group in self.groups {
            let text = format!("input_validator_args: [\"--group\", \"{group}\"]\n");
            files.push([
                format!("data/secret/{group}/test_group.yaml"),
                text + arguments.as_deref().unwrap_or(""),
            ]);
        }
        files
    }

    /// Those of the stock checker. One of the problem's own knows its tolerance, and may mind case.
    fn flags(&self) -> Vec<String> {
        let minds_case = self.has_checker || !self.rules.ignore_case;
        let mut flags = Vec::from_iter(minds_case.then(|| "case_sensitive".to_owned()));
        let Tolerance { absolute, relative } =
            self.rules.tolerance.filter(|_| !self.has_checker).unwrap_or_default();
        let tolerances = match absolute == relative {
            true => vec![("float", absolute)],
            false => vec![("float_absolute", absolute), ("float_relative", relative)],
        };
        for (kind, most) in tolerances {
            flags.extend(
                most.into_iter()
                    .flat_map(|most| [format!("{kind}_tolerance"), format!("{most:e}")]),
            );
        }
        flags
    }
}
