//! What a package's files of settings say, once the setter may have edited them.

use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use yaml_rust2::yaml::Hash;
use yaml_rust2::{Yaml, YamlLoader};

use super::PackageFormat;
use crate::error::{Error, Result};
use crate::wording::excerpt;

/// What judges allow unless a package says otherwise.
pub(super) const USUAL_OUTPUT_MIB: u64 = 8;
/// The keys that change a verdict by being there.
const JUDGING_KEYS: [&str; 3] = ["validation", "validator_flags", "output_validator_args"];
/// A folder of tests is at most so far below its package: `data/secret/GROUP/PART`.
const MAX_DEPTH: usize = 4;

/// In MiB, for answers of up to `longest` bytes. A right output may be spaced otherwise.
pub(super) fn output_limit_for(longest: u64) -> u64 {
    (2 * longest).div_ceil(1 << 20).max(USUAL_OUTPUT_MIB)
}

/// In MiB: that of the package which the folder of `tests` is in, or else the one that `export`
/// would set for answers of up to `longest` bytes.
pub(crate) fn output_limit_of(tests: &Path, longest: u64) -> u64 {
    let Some(package) = package_around(tests) else { return output_limit_for(longest) };
    let settings = SettingsFile::read(&package, "problem.yaml").ok();
    let stated = settings.and_then(|settings| settings.keys["limits"]["output"].as_i64());
    stated.map_or(USUAL_OUTPUT_MIB, |limit| limit.clamp(0, 1 << 30) as u64)
}

pub(crate) fn is_in_legacy_package(folder: &Path) -> bool {
    let settings =
        package_around(folder).and_then(|it| SettingsFile::read(&it, "problem.yaml").ok());
    settings.is_some_and(|settings| settings.format() == PackageFormat::Legacy)
}

fn package_around(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().unwrap_or(folder.into());
    let mut above = folder.ancestors().take(MAX_DEPTH + 1);
    above.find(|folder| folder.join("problem.yaml").is_file()).map(Into::into)
}

pub(super) struct SettingsFile {
    keys: Yaml,
    is_ini: bool,
}

/// What to change in a file for it to judge as another would.
#[derive(Default)]
pub(super) struct Edits {
    pub steps: Vec<String>,
    pub set_time_limit: bool,
}

impl SettingsFile {
    /// A file that is not there says nothing.
    pub fn read(package: &Path, name: &str) -> Result<Self> {
        let path = package.join(name);
        if !path.exists() {
            return Self::parse(name, "");
        }
        let text = super::read(&path)?;
        Self::parse(name, &UTF_8.decode(&text).0)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if name.ends_with(".ini") {
            let pairs = text.lines().filter_map(|line| {
                let (key, value) = line.split([';', '#']).next()?.split_once('=')?;
                let value = value.trim().trim_matches(['"', '\'']);
                Some((Yaml::String(key.trim().into()), Yaml::from_str(value)))
            });
            return Ok(Self { keys: Yaml::Hash(pairs.collect()), is_ini: true });
        }
        let documents = YamlLoader::load_from_str(text);
        let documents =
            documents.map_err(|why| Error::usage(format!("{name} is not YAML: {why}")))?;
        Ok(Self { keys: documents.into_iter().next().unwrap_or(Yaml::Null), is_ini: false })
    }

    pub fn uuid(&self) -> Option<uuid::Uuid> {
        self.keys["uuid"].as_str()?.parse().ok()
    }

    pub fn format(&self) -> PackageFormat {
        match self.keys["problem_format_version"].as_str() {
            Some(version) if !version.starts_with("legacy") => PackageFormat::Current,
            _ => PackageFormat::Legacy,
        }
    }

    pub fn edits_towards(&self, new: &Self) -> Edits {
        let mut edits = Edits::default();
        for key in JUDGING_KEYS {
            if !is_absent(&self.keys[key]) && is_absent(&new.keys[key]) {
                edits.steps.push(format!("remove `{key}: {}`", spelt(&self.keys[key])));
            }
        }
        self.add_missing(&self.keys, &new.keys, "", &mut edits);
        edits
    }

    /// `place` names the key that both `kept` and `new` are under.
    fn add_missing(&self, kept: &Yaml, new: &Yaml, place: &str, edits: &mut Edits) {
        for (key, value) in new.as_hash().unwrap_or(&Hash::new()) {
            let key = key.as_str().unwrap_or_default();
            // The setter may call the problem anything, in several languages.
            let is_settled = agree(&kept[key], value) || (key == "name" && !is_absent(&kept[key]));
            if value.as_hash().is_some() {
                self.add_missing(&kept[key], value, &format!(" under `{key}`"), edits);
            } else if !is_settled {
                let sign = if self.is_ini { " =" } else { ":" };
                edits.steps.push(format!("write `{key}{sign} {}`{place}", spelt(value)));
                edits.set_time_limit |= ["time_limit", "timelimit"].contains(&key);
            }
        }
    }
}

fn is_absent(value: &Yaml) -> bool {
    value.is_badvalue() || value.is_null()
}

/// The words of a string, or of the strings in a list.
fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        Yaml::String(text) | Yaml::Real(text) => text.split_whitespace().map(Into::into).collect(),
        Yaml::Integer(whole) => vec![whole.to_string()],
        _ => Vec::new(),
    }
}

/// `1e-6` is as good as `0.000001`.
fn agree(kept: &Yaml, new: &Yaml) -> bool {
    let (kept, new) = (words(kept), words(new));
    let is_same =
        |(a, b): (&String, &String)| a == b || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    kept.len() == new.len() && kept.iter().zip(&new).all(is_same)
}

fn spelt(value: &Yaml) -> String {
    let words = words(value);
    let text = match value {
        Yaml::Array(_) => format!("[\"{}\"]", words.join("\", \"")),
        _ => words.join(" "),
    };
    excerpt(text.as_bytes(), 200)
}
