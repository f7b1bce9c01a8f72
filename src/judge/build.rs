//! Makes a command of a lone source file, with the usual tool.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::os;
use crate::output::ScratchFolder;

const SHOWN_LINES: usize = 40;
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// How to build the files of one extension.
struct Compiler {
    extension: &'static str,
    /// The environment variable that names another program.
    variable: &'static str,
    program: &'static str,
    /// They follow the source.
    options: &'static [&'static str],
}

const COMPILERS: [Compiler; 3] = [
    Compiler {
        extension: "cpp",
        variable: "CXX",
        program: "c++",
        options: &["-O2", "-std=gnu++20"],
    },
    Compiler { extension: "c", variable: "CC", program: "cc", options: &["-O2", "-lm"] },
    Compiler {
        extension: "rs",
        variable: "RUSTC",
        program: "rustc",
        options: &["-O", "--edition=2021", "--crate-name=main"],
    },
];

fn compiler_for(source: &Path) -> Option<&'static Compiler> {
    COMPILERS
        .iter()
        .find(|compiler| source.extension().is_some_and(|own| own == compiler.extension))
}

pub(super) fn is_source(path: &Path) -> bool {
    path.is_file()
        && (compiler_for(path).is_some() || path.extension().is_some_and(|own| own == "py"))
}

/// The command that runs `source`, and the folder that it needs.
pub(super) fn command_for(source: &Path) -> Result<(Vec<OsString>, Option<ScratchFolder>)> {
    // A name that starts with a dash must not be taken for an option.
    let path = Path::new(".").join(source);
    let compiler = match compiler_for(source) {
        _ if os::is_executable(source) => return Ok((vec![path.into()], None)),
        None => return Ok((vec![PYTHON.into(), path.into()], None)),
        Some(compiler) => compiler,
    };
    let mut folder = ScratchFolder::new()?;
    let built = folder.reserve(&format!("program{}", std::env::consts::EXE_SUFFIX));
    let program = std::env::var_os(compiler.variable).unwrap_or_else(|| compiler.program.into());
    let mut command = Command::new(&program);
    command.arg(path).args(compiler.options).arg("-o").arg(&built).stdin(Stdio::null());
    let (source, program) = (source.display(), program.display());
    let output = command.output().map_err(|cause| {
        Error::usage(format!("cannot start `{program}` to build {source}: {cause}"))
    })?;
    if !output.status.success() {
        let complaints = String::from_utf8_lossy(&output.stderr);
        let complaints: Vec<_> = complaints.lines().take(SHOWN_LINES).collect();
        return Err(Error::usage(format!(
            "`{program}` cannot build {source}:\n{}",
            complaints.join("\n")
        )));
    }
    Ok((vec![built.into()], Some(folder)))
}
