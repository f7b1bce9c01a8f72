//! What judges would object to in a package, although it is right.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::format::PackageFormat;
use super::read;
use crate::error::Result;
use crate::input::Input;
use crate::judge::tester::TestFiles;
use crate::judge::validate::Validator;
use crate::output::Fingerprint;
use crate::schema::Framing;
use crate::solver::Solver;
use crate::wording::counted;

/// BAPCtools warns of a larger test.
const USUAL_INPUT_MIB: u64 = 20;

struct Oddity {
    description: &'static str,
    is_in: fn(&[u8]) -> bool,
}

/// `bt validate` fails on an input or an answer with one of these.
const ODDITIES: [Oddity; 5] = [
    Oddity { description: "is empty", is_in: <[u8]>::is_empty },
    Oddity {
        description: "starts with white space",
        is_in: |text| matches!(text, [b' ' | b'\n', ..]),
    },
    Oddity {
        description: "lacks its last newline",
        is_in: |text| text.last().is_some_and(|&last| last != b'\n'),
    },
    Oddity {
        description: "has a space next to another or to a line break",
        is_in: |text| [b"  ", b" \n", b"\n "].iter().any(|gap| memmem::find(text, *gap).is_some()),
    },
    Oddity {
        description: "has a character that is not printable ASCII",
        is_in: |text| text.iter().any(|byte| !matches!(byte, b'\n' | b' '..=b'~')),
    },
];

/// Each of the `tests` comes with its name within the package.
pub(super) fn warnings(
    solver: &Solver,
    format: PackageFormat,
    tests: &[(PathBuf, TestFiles)],
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let envelope = &solver.problem.file()?.schema.envelope;
    if envelope.min_cases == 0 && envelope.framing_for(1) != Framing::Single {
        warnings.push("the validator accepts a test without cases; add `MIN_CASES = 1`".into());
    }
    let is_large =
        |path: &Path| path.metadata().is_ok_and(|about| about.len() > USUAL_INPUT_MIB << 20);
    if let Some((name, _)) = tests.iter().find(|(_, files)| is_large(&files.input)) {
        let name = name.display();
        warnings.push(format!("{name} is over {USUAL_INPUT_MIB} MiB, which judges warn of"));
    }
    warnings.extend(repeated_input(tests));
    if format == PackageFormat::Current {
        warnings.extend(odd_files(tests)?);
        warnings.extend(sample_with_open_end(solver, tests)?);
    }
    Ok(warnings)
}

fn repeated_input(tests: &[(PathBuf, TestFiles)]) -> Option<String> {
    let mut seen = HashMap::new();
    tests.iter().find_map(|(name, files)| {
        let first = seen.insert(Fingerprint::at(&files.input)?, name)?;
        Some(format!("{} repeats {}, which judges warn of", name.display(), first.display()))
    })
}

fn odd_files(tests: &[(PathBuf, TestFiles)]) -> Result<Vec<String>> {
    let mut found = ODDITIES.map(|oddity| (oddity, Vec::new()));
    for (name, TestFiles { input, answer }) in tests {
        let answer = answer.as_ref().map(|path| (name.with_extension("ans"), path));
        for (name, path) in [(name.clone(), input)].into_iter().chain(answer) {
            let text = read(path)?;
            for (_, names) in found.iter_mut().filter(|(oddity, _)| (oddity.is_in)(&text)) {
                names.push(name.clone());
            }
        }
    }
    let warning = |(Oddity { description, .. }, names): &(Oddity, Vec<PathBuf>)| {
        let (first, others) = names.split_first()?;
        let others = match others.len() {
            0 => String::new(),
            count => format!(", like {}", counted(count, "other file")),
        };
        Some(format!(
            "{} {description}{others}; `bt validate` will want --no-test-case-sanity-checks",
            first.display()
        ))
    };
    Ok(found.iter().filter_map(warning).collect())
}

/// `bt validate` adds a word or a number to a sample, and expects that to be refused.
fn sample_with_open_end(solver: &Solver, tests: &[(PathBuf, TestFiles)]) -> Result<Option<String>> {
    let validator = Validator::new(solver.problem, None)?;
    for (name, files) in tests.iter().filter(|(name, _)| name.starts_with("data/sample")) {
        let sample = read(&files.input)?;
        let sample = sample.strip_suffix(b"\n").unwrap_or(&sample);
        let is_valid_with = |ending: &&str| {
            let longer = [sample, ending.as_bytes(), b"\n"].concat();
            validator.validate(Input::slice(&longer), solver.tuning).is_ok()
        };
        if let Some(ending) = [" hello", " 42", "\nhello", "\n42"].into_iter().find(is_valid_with) {
            return Ok(Some(format!(
                "{} stays valid with `{}` added, which `bt validate` takes for a fault",
                name.display(),
                ending.trim_start()
            )));
        }
    }
    Ok(None)
}
