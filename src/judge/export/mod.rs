//! A Kattis/ICPC problem package that needs no casemill.

mod archive;
mod format;
mod given_tests;
mod objections;
mod package;
mod programs;
mod quoting;
mod settings_file;
mod statement;
mod timing;

use std::path::Path;
use std::time::Duration;

use super::oracle::Oracle;
use super::suite::{GeneratorProgram, ProgressRange, Report, WrongSolutions};
use crate::error::{Error, Result};
use crate::output::Protected;
pub(crate) use format::PackageFormat;
use package::Package;
pub(crate) use settings_file::{is_in_legacy_package, output_limit_of};
pub(crate) use timing::TimeLimit;

pub(crate) struct Export<'a> {
    pub oracle: Oracle<'a>,
    /// `None` for the one that suits the destination.
    pub format: Option<PackageFormat>,
    pub seed: u64,
    pub tests: Option<&'a Path>,
    pub statement: Option<&'a Path>,
    /// The source of the oracle's reference.
    pub reference: Option<&'a Path>,
    pub time_limit: Option<Duration>,
    pub generators: &'a [GeneratorProgram],
    pub wrong: &'a WrongSolutions,
    pub progress: ProgressRange<'a>,
}

impl Export<'_> {
    /// `destination` is a folder, or ends in `.zip`.
    pub fn write(&self, destination: &Path, protected: &Protected) -> Result<(Report, TimeLimit)> {
        let is_archive =
            destination.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("zip"));
        let write_folder = |folder: &Path| {
            Package::begin(self, destination, folder, is_archive, protected)?.write()
        };
        let (mut report, time_limit) = match is_archive {
            true => archive::rewrite(destination, protected, write_folder)?,
            false => write_folder(destination)?,
        };
        let path = destination.canonicalize().unwrap_or(destination.into());
        let name = if is_archive { path.file_stem() } else { path.file_name() }.unwrap_or_default();
        if !name
            .as_encoded_bytes()
            .iter()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        {
            report.warnings.push(format!(
                "judges want a name of only a-z and 0-9, which `{}` is not",
                name.display()
            ));
        }
        Ok((report, time_limit))
    }
}

/// A name that every judge accepts.
fn file_name(name: &str) -> String {
    let plain =
        |each: char| if each.is_ascii_alphanumeric() || "-.".contains(each) { each } else { '_' };
    let name: String = name.chars().map(plain).collect();
    if name.starts_with(char::is_alphanumeric) { name } else { format!("x{name}") }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::unopened(path.display(), cause))
}
