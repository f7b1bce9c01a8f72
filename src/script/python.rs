//! Hands a script to Python, with the input as compiled code would have had it.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;

use super::console::{ReplayedOutput, ScriptConsole};
use super::replay::{BLOCK_LEN, ReplayedInput};
use crate::error::{Error, Result};
use crate::output::{scratch_file, write_block};

pub(crate) const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Runs the script as `__main__`, with any line end read and written as a line feed. It leaves no
/// name behind.
const LAUNCHER: &str = "(lambda sys, os: (\
    sys.stdin.reconfigure(newline=None), \
    sys.stdout.reconfigure(newline='\\n'), \
    sys.argv.pop(0), \
    globals().update(__file__=sys.argv[0]), \
    sys.path.__setitem__(0, os.path.dirname(os.path.realpath(__file__))), \
    exec(compile(open(__file__, 'rb').read(), __file__, 'exec'), globals())\
    ))(__import__('sys'), __import__('os'))";
const SYNTAX_CHECK: &str =
    "import sys; [compile(open(it, 'rb').read(), it, 'exec') for it in sys.argv[1:]]";

/// Whether there is a Python, and it finds no syntax error in any `script`.
pub(super) fn accepts(script: Option<&Path>) -> bool {
    let mut command = Command::new(PYTHON);
    command.args(["-I", "-S", "-c", SYNTAX_CHECK]).args(script).stdin(Stdio::null());
    command.output().is_ok_and(|output| output.status.success())
}

/// Returns the exit code.
pub(super) fn run(
    script: &Path,
    arguments: &[OsString],
    console: &mut ScriptConsole,
) -> Result<u8> {
    let failed = |cause| Error::io(format_args!("run {PYTHON}"), cause);
    let ScriptConsole { input, outputs: [output, _], .. } = console;
    let mut command = Command::new(PYTHON);
    command.args(["-X", "utf8", "-c", LAUNCHER]).arg(script).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    // A script may ask for the size of its input.
    if input.is_regular {
        let mut copy = scratch_file()?;
        copy_input(input, &mut copy, || true)?;
        copy.rewind().map_err(failed)?;
        command.stdin(copy);
    }
    let mut child = command.spawn().map_err(failed)?;
    let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
    let (fed, printed) = thread::scope(|scope| {
        let printer = scope.spawn(|| stdout.map_or(Ok(()), |stdout| copy_output(stdout, output)));
        let fed = stdin.map_or(Ok(()), |mut stdin| feed(input, &mut stdin, &mut child));
        (fed, printer.join().unwrap_or(Ok(())))
    });
    let status = child.wait().map_err(failed)?;
    fed.and(printed).map(|()| exit_code(status))
}

/// The script need not read all of its input. One that would miss some of it is ended.
fn feed(input: &mut ReplayedInput, stdin: &mut impl Write, child: &mut Child) -> Result<()> {
    match copy_input(input, stdin, || matches!(child.try_wait(), Ok(None))) {
        Err(error) if error.io_error().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
            Ok(())
        }
        outcome => outcome.inspect_err(|_| _ = child.kill()),
    }
}

fn copy_input(
    input: &mut ReplayedInput,
    to: &mut impl Write,
    mut is_wanted: impl FnMut() -> bool,
) -> Result<()> {
    loop {
        let block = &input.unread()[..input.unread().len().min(BLOCK_LEN)];
        write_block(to, block)?;
        input.take(block.len(), 0);
        if !is_wanted() || input.has_ended() && input.unread().is_empty() {
            return Ok(());
        } else if input.unread().is_empty() {
            input.poll()?;
        }
    }
}

fn copy_output(mut stdout: ChildStdout, output: &mut ReplayedOutput) -> Result<()> {
    let mut block = vec![0; BLOCK_LEN];
    loop {
        match stdout.read(&mut block) {
            Ok(0) => return Ok(()),
            Ok(len) => output.write(&block[..len])?,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(Error::io(format_args!("read from {PYTHON}"), cause)),
        }
    }
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 | signal as u8;
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}
