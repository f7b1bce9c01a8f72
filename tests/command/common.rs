//! Runs the real binary.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

/// Only a hang takes this long.
pub const HANG: Duration = Duration::from_secs(60);

pub fn casemill(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_casemill"));
    command.args(arguments).stdin(Stdio::null());
    command
}

/// What a finished command left behind.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    /// The stdout of a run that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Asserts the exit code, and that stderr holds each of `phrases`.
    #[track_caller]
    pub fn fails(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        for phrase in phrases {
            let is_as_path = cfg!(windows) && self.stderr.replace('\\', "/").contains(phrase);
            assert!(
                self.stderr.contains(phrase) || is_as_path,
                "no `{phrase}` in: {}",
                self.stderr
            );
        }
        self
    }
}

pub fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

/// Runs `command` with `input` piped to it.
pub fn pipe(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = start(command);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // The command may rightly stop reading at an error.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap().into()
    })
}

/// Polls `condition`, and fails if it never holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < HANG, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Starts `command` with a pipe on each of its standard streams.
pub fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Waits for `child` to end by itself: its stdin stays open, and its output must fit the pipes.
#[track_caller]
pub fn ended(mut child: Child) -> Run {
    wait_until("the command ends", || child.try_wait().unwrap().is_some());
    child.wait_with_output().unwrap().into()
}

/// FNV-1a, which unlike the standard hasher never changes.
pub fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// `text` after a byte-order mark, in the byte order that `order` gives.
pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(order).collect()
}

/// A scratch folder for commands to run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// What lies directly in it, hidden files too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap);
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// The command, with `arguments` split at spaces.
    pub fn casemill(&self, arguments: &str) -> Command {
        let mut command = casemill(&arguments.split_whitespace().collect::<Vec<_>>());
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        run(&mut self.casemill(arguments))
    }

    /// A shell script, in which `$CASEMILL` is the command.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("CASEMILL", env!("CARGO_BIN_EXE_casemill"));
        shell.current_dir(self.0.path()).stdin(Stdio::null());
        shell
    }
}

/// Builds the program of that `name` in `tests/solutions`, and returns its path.
#[cfg(unix)]
pub fn build_solutions(name: &str) -> String {
    let program = format!("{}/solutions-{name}", env!("CARGO_TARGET_TMPDIR"));
    let source = format!("{}/tests/solutions/{name}.rs", env!("CARGO_MANIFEST_DIR"));
    // Another process may be building or running it.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let built = folder.path().join(name);
    let flags = ["--edition", "2024", "-Copt-level=1", &source, "-o"];
    run(Command::new("rustc").args(flags).arg(&built)).success();
    fs::rename(built, &program).unwrap();
    program
}
