//! What differs between the versions of the Kattis/ICPC package format.

use std::path::Path;

use super::quoting::quoted;
use crate::lang::Tolerance;
use crate::problem::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackageFormat {
    /// 2025-09.
    Current,
    Legacy,
}

/// What `problem.yaml` and the files of the test groups say.
pub(super) struct Metadata<'a> {
    pub title: &'a str,
    pub uuid: uuid::Uuid,
    pub seconds: f64,
    /// In MiB, if the usual one is too low.
    pub output_limit: Option<u64>,
    pub rules: Rules,
    pub has_checker: bool,
    pub is_for_domjudge: bool,
    /// The folders of `secret/` that are groups, and those that the input validator knows.
    pub groups: &'a [String],
    pub known_groups: &'a [String],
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

    /// The name and the text of each.
    pub(super) fn settings_files(self, metadata: &Metadata) -> Vec<[String; 2]> {
        let is_legacy = self == Self::Legacy;
        let mut files = if is_legacy { metadata.legacy_files() } else { metadata.current_files() };
        if is_legacy || metadata.is_for_domjudge {
            let time_limit = format!("timelimit = {}\n", metadata.seconds);
            files.push(["domjudge-problem.ini".into(), time_limit]);
        }
        files
    }

    /// A warning of what a released DOMjudge would import wrongly.
    pub(super) fn lost_by_domjudge(self, metadata: &Metadata) -> Option<String> {
        let flags = metadata.flags();
        let loss = match metadata.has_checker {
            _ if self == Self::Legacy || !metadata.is_for_domjudge => return None,
            true => "DOMjudge 8.3 drops the checker".into(),
            false if flags.is_empty() => return None,
            false => format!("DOMjudge 8.3 and 9.0 drop the checker's flags `{}`", flags.join(" ")),
        };
        Some(format!("{loss} of a 2025-09 archive, and will judge wrongly; use --format legacy"))
    }
}

impl Metadata<'_> {
    fn identity(&self) -> String {
        format!("name: {}\nuuid: {}\n", quoted(self.title), self.uuid)
    }

    fn legacy_files(&self) -> Vec<[String; 2]> {
        let (mut problem, flags) = (self.identity(), self.flags());
        if self.has_checker {
            problem.push_str("validation: custom\n");
        }
        if !flags.is_empty() {
            problem.push_str(&format!("validator_flags: {}\n", flags.join(" ")));
        }
        problem.extend(self.output_limit.map(|limit| format!("limits:\n  output: {limit}\n")));
        let of_group = |group| {
            [
                format!("data/secret/{group}/testdata.yaml"),
                format!("input_validator_flags: \"--group {group}\"\n"),
            ]
        };
        [["problem.yaml".into(), problem]]
            .into_iter()
            .chain(self.groups.iter().map(of_group))
            .collect()
    }

    fn current_files(&self) -> Vec<[String; 2]> {
        let (identity, seconds) = (self.identity(), self.seconds);
        let mut problem = format!(
            "problem_format_version: 2025-09\n{identity}limits:\n  time_limit: {seconds}\n"
        );
        if seconds.fract() != 0.0 {
            problem.push_str(&format!("  time_resolution: {seconds}\n"));
        }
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
            let text = match self.known_groups.contains(group) {
                true => format!("input_validator_args: [\"--group\", \"{group}\"]\n"),
                false => "input_validator_args: []\n".into(),
            };
            files.push([
                format!("data/secret/{group}/test_group.yaml"),
                text + arguments.as_deref().unwrap_or(""),
            ]);
        }
        files
    }

    /// The flags for the output validator. A problem's own `check` gets only `case_sensitive`.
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
