//! Makes a command of a lone source file, as a judge would.

pub(super) mod java;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::os;
use crate::output::ScratchFolder;
use crate::script::PYTHON;

const SHOWN_LINES: usize = 40;
/// How the files of Linux and macOS start that hold machine code.
const PROGRAM_SIGNATURES: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

#[derive(Clone, Copy)]
enum Language {
    Compiled(&'static Compiler),
    Java,
    Python,
}

struct Compiler {
    /// The environment variable that names another program, with any flags.
    variable: &'static str,
    program: &'static str,
    /// Each flag, with the starts of those that replace it if the variable has one.
    flags: &'static [(&'static str, &'static [&'static str])],
}

const CPP: Compiler = Compiler {
    variable: "CXX",
    program: "c++",
    flags: &[
        ("-xc++", &[]),
        ("-O2", &["-O"]),
        ("-std=gnu++20", &["-std=", "--std"]),
        ("-DONLINE_JUDGE", &["-DONLINE_JUDGE", "-UONLINE_JUDGE"]),
    ],
};
const C: Compiler = Compiler {
    variable: "CC",
    program: "cc",
    flags: &[
        ("-O2", &["-O"]),
        ("-DONLINE_JUDGE", &["-DONLINE_JUDGE", "-UONLINE_JUDGE"]),
        ("-lm", &[]),
    ],
};
const RUST: Compiler = Compiler {
    variable: "RUSTC",
    program: "rustc",
    flags: &[
        ("-O", &["-O", "-Copt-level", "opt-level"]),
        ("--edition=2021", &["--edition"]),
        ("--crate-name=main", &["--crate-name"]),
        ("--cfg=ONLINE_JUDGE", &[]),
    ],
};

impl Language {
    fn of(source: &Path) -> Option<Self> {
        let extension = source.extension()?.to_str()?;
        Some(match &*extension.to_ascii_lowercase() {
            "c" if extension == "c" => Self::Compiled(&C),
            "c" | "cpp" | "cc" | "cxx" | "c++" => Self::Compiled(&CPP),
            "rs" => Self::Compiled(&RUST),
            "java" => Self::Java,
            "py" => Self::Python,
            _ => return None,
        })
    }
}

/// The extensions, for a message.
pub(super) const SOURCE_KINDS: &str = ".cpp, .cc, .cxx, .c, .rs, .java or .py";

/// Whether its name is that of a source file, and it is not a program already.
pub(super) fn is_source(path: &Path) -> bool {
    let is_program = || PROGRAM_SIGNATURES.iter().any(|start| first_line(path).starts_with(start));
    path.is_file() && Language::of(path).is_some() && !is_program()
}

/// Splits `command` as a shell would, unless all of it names a file.
pub(crate) fn split_command(command: &OsStr) -> Option<Vec<OsString>> {
    if Path::new(command).is_file() {
        return Some(vec![command.into()]);
    }
    // On Windows a backslash is part of a path.
    let escaped = command.to_str()?.replace('\\', if cfg!(windows) { r"\\" } else { r"\" });
    let words = shlex::split(&escaped).filter(|words| !words.is_empty())?;
    Some(words.into_iter().map(Into::into).collect())
}

/// The command that runs `file`, and the folder that it needs. `None` if it is not named like a
/// source file. A program may use `memory` bytes.
pub(super) fn command_for(
    file: &Path,
    memory: u64,
) -> Result<Option<(Vec<OsString>, Option<ScratchFolder>)>> {
    let Some(language) = Language::of(file).filter(|_| file.is_file()) else { return Ok(None) };
    // A name that starts with a dash must not be taken for an option.
    let path = Path::new(".").join(file);
    if !is_source(file) || runs_by_itself(file) {
        return Ok(Some((vec![path.into()], None)));
    }
    let (command, folder) = match language {
        Language::Python => return Ok(Some((vec![PYTHON.into(), path.into()], None))),
        Language::Compiled(compiler) => compiler.build(file)?,
        Language::Java => java::build(file, memory)?,
    };
    Ok(Some((command, Some(folder))))
}

/// Files from some archives all have their run bit, so that alone says nothing. Neither does
/// Rust's `#![allow(...)]`, and a CR would become part of the interpreter's name.
fn runs_by_itself(file: &Path) -> bool {
    let line = first_line(file);
    let interpreter = line.strip_prefix(b"#!").unwrap_or_default().trim_ascii_start();
    interpreter.starts_with(b"/") && !line.ends_with(b"\r") && os::may_execute(file)
}

fn first_line(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    _ = File::open(file).and_then(|file| file.take(256).read_to_end(&mut start));
    start.split(|&byte| byte == b'\n').next().unwrap_or_default().into()
}

impl Compiler {
    fn build(&self, source: &Path) -> Result<(Vec<OsString>, ScratchFolder)> {
        let mut words = match std::env::var_os(self.variable).filter(|value| !value.is_empty()) {
            Some(value) => split_command(&value).ok_or_else(|| {
                Error::usage(format!("${} needs a command, with every quote closed", self.variable))
            })?,
            None => vec![self.program.into()],
        };
        let starts_with = |word: &OsString, start: &str| word.to_string_lossy().starts_with(start);
        let is_given = |start: &&str| words[1..].iter().any(|word| starts_with(word, start));
        let missing = self.flags.iter().filter(|(_, others)| !others.iter().any(is_given));
        words.extend(missing.map(|(flag, _)| OsString::from(flag)).collect::<Vec<_>>());
        // A linker looks in a library only for what the files before it lack.
        let (libraries, flags): (Vec<_>, Vec<_>) =
            words[1..].iter().partition(|word| starts_with(word, "-l") && word.len() > 2);

        let mut folder = ScratchFolder::new()?;
        let built = folder.reserve(&format!("program{}", std::env::consts::EXE_SUFFIX));
        let mut command = Command::new(&words[0]);
        command.args(flags).arg(Path::new(".").join(source)).args(libraries).arg("-o").arg(&built);
        let outcome = compile(&mut command, source);
        // Some flags make further files.
        folder.adopt_contents();
        outcome.map(|()| (vec![built.into()], folder))
    }
}

/// An error shows the start of the compiler's complaints.
fn compile(command: &mut Command, source: &Path) -> Result<()> {
    let output = command.stdin(Stdio::null()).output();
    let (source, program) = (source.display(), command.get_program().display());
    let output = output.map_err(|cause| {
        Error::usage(format!("cannot start `{program}` to build {source}: {cause}"))
    })?;
    if output.status.success() {
        return Ok(());
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    let complaints: Vec<_> = complaints.lines().take(SHOWN_LINES).collect();
    Err(Error::usage(format!("`{program}` cannot build {source}:\n{}", complaints.join("\n"))))
}
