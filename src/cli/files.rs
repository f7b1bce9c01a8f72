//! Opens the inputs that the command line names.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::options::Speed;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::os;

/// How long a silent stream can keep the command from ending after an error.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);
/// Mapping has a fixed cost that a few reads undercut.
const WORTH_MAPPING: u64 = 1 << 18;
/// Below this, mapping and reading differ by a few milliseconds at most.
const WORTH_PROBING: u64 = 64 << 20;
const SMALL_FILE: u64 = 4 << 20;

/// A path, or `-` for standard input.
#[derive(Clone, Debug)]
pub(super) struct InputPath(pub PathBuf);

impl InputPath {
    /// No paths at all mean standard input.
    pub fn all(paths: &[PathBuf]) -> Vec<Self> {
        let standard_input = paths.is_empty().then(|| "-".into());
        paths.iter().cloned().chain(standard_input).map(Self).collect()
    }

    fn is_standard_input(&self) -> bool {
        self.0 == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_standard_input() { "<stdin>".into() } else { self.0.display().to_string() }
    }

    /// The length, if it is a regular file.
    pub fn len(&self) -> Option<u64> {
        match self.is_standard_input() {
            true => os::regular_len(&os::standard_input().ok()?),
            false => {
                self.0.metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
            }
        }
    }

    /// Whether, among others, it should get one thread and not all.
    pub fn is_small(&self) -> bool {
        !self.is_standard_input() && self.len() <= Some(SMALL_FILE)
    }

    pub fn is_typed(&self) -> bool {
        self.is_standard_input() && io::stdin().is_terminal()
    }

    pub fn open(&self, speed: Speed) -> Result<Input<'static>> {
        Ok(input_from(self.open_file()?, speed).named(self.name()))
    }

    pub fn open_file(&self) -> Result<File> {
        let opened = match self.is_standard_input() {
            true => os::standard_input(),
            false if self.0.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            false => File::open(&self.0),
        };
        let refuse_folder = |file: File| match file.metadata().is_ok_and(|about| about.is_dir()) {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => Ok(file),
        };
        opened.and_then(refuse_folder).map_err(|cause| Error::unopened(self.name(), cause))
    }
}

impl AsRef<Path> for InputPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

pub(super) fn input_from(file: File, speed: Speed) -> Input<'static> {
    let Some(len) = os::regular_len(&file) else {
        os::widen_pipe(&file);
        return Input::reader(PolledReader(file));
    };
    if speed.no_mmap || len < WORTH_MAPPING {
        Input::file(file)
    } else {
        let is_cheaper_read = len >= WORTH_PROBING && !os::maps_cheaply(&file, len);
        #[allow(unsafe_code)]
        // SAFETY: nothing can stop another process from changing the file. The command accepts
        // that: no unchecked index depends on reading a byte twice, and SIGBUS is handled.
        let input = unsafe { Input::map(file) };
        input.cheaper_read(is_cheaper_read)
    }
}

/// A stream whose reads give up now and then, so that the pipeline can look whether to go on.
struct PolledReader(File);

impl Read for PolledReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match os::readable_soon(&self.0, POLL_TIMEOUT) {
            true => self.0.read(buffer),
            false => Err(io::ErrorKind::WouldBlock.into()),
        }
    }
}
