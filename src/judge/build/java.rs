//! Builds a Java solution, whatever its file and its classes are called.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use memchr::memmem;
use walkdir::WalkDir;

use super::compile;
use crate::error::{Error, Result};
use crate::input::walk::has_extension;
use crate::output::ScratchFolder;

/// The JVM takes no larger stack.
const MAX_STACK_MIB: u64 = 1024;
/// Two constants of a class file that has a `main`: its name after its length, and its type.
const MARKS_OF_MAIN: [&[u8]; 2] = [b"\x01\x00\x04main", b"([Ljava/lang/String;)V"];

/// The command that runs `source` within `memory` bytes, and the folder of its classes.
pub(super) fn build(source: &Path, memory: u64) -> Result<(Vec<OsString>, ScratchFolder)> {
    let mut folder = ScratchFolder::new()?;
    let outcome = compile_under_any_name(source, &mut folder);
    folder.adopt_contents();
    outcome?;
    let class = main_class(folder.path(), source)
        .ok_or_else(|| Error::usage(format!("{} has no class with a `main`", source.display())))?;
    let heap = (memory >> 20).max(8);
    let (heap, stack) = (format!("-Xmx{heap}m"), format!("-Xss{}m", heap.min(MAX_STACK_MIB)));
    let start = ["java", "-XX:+UseSerialGC", "-DONLINE_JUDGE=true", &heap, &stack, "-cp"];
    let command = start.map(OsString::from).into_iter().chain([folder.path().into(), class.into()]);
    Ok((command.collect(), folder))
}

/// Solutions are saved under any name, but javac wants that of the public class, and says which.
fn compile_under_any_name(source: &Path, folder: &mut ScratchFolder) -> Result<()> {
    let classes = folder.path().to_owned();
    let javac = |file: &Path| {
        let mut command = Command::new("javac");
        command.args(["-J-Duser.language=en", "-encoding", "UTF-8", "-d"]).arg(&classes);
        compile(command.arg(Path::new(".").join(file)), source)
    };
    let Err(error) = javac(source) else { return Ok(()) };
    let complaints = error.to_string();
    let Some((_, rest)) = complaints.split_once("should be declared in a file named ") else {
        return Err(error);
    };
    let name = Path::new(rest.split_whitespace().next().unwrap_or_default()).file_name();
    let copy = folder.reserve(&name.unwrap_or_default().to_string_lossy());
    fs::copy(source, &copy).map_err(|cause| Error::io("write a temporary file", cause))?;
    javac(&copy)
}

/// Judges want the file named after its public class, or else after the one with `main`.
pub(in crate::judge) fn proper_name(classes: &Path, source: &Path) -> Option<OsString> {
    let main = main_class(classes, source)?;
    let files = fs::read_dir(classes).ok()?.flatten().map(|entry| entry.file_name());
    let mut renamed = files.filter(|name| has_extension(name.as_ref(), "java"));
    renamed.next().or_else(|| Some(format!("{}.java", main.rsplit('.').next()?).into()))
}

/// Of several, the one that is named like the `source`, or else `Main`, or else the first.
fn main_class(classes: &Path, source: &Path) -> Option<String> {
    let has_main = |file: &Path| {
        let code = fs::read(file).unwrap_or_default();
        MARKS_OF_MAIN.iter().all(|mark| memmem::find(&code, mark).is_some())
    };
    let files = WalkDir::new(classes).sort_by_file_name().into_iter().flatten();
    let file = files
        .map(|entry| entry.into_path())
        .filter(|file| file.extension().is_some_and(|kind| kind == "class") && has_main(file))
        .min_by_key(|file| {
            (file.file_stem() != source.file_stem(), !file.ends_with("Main.class"))
        })?;
    let within = file.strip_prefix(classes).ok()?.with_extension("");
    Some(within.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("."))
}
