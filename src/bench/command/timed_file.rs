//! A file that a benchmark reads again and again.

use std::fs::File;
use std::io::{self, Seek};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::output::scratch_file;

/// Maps a file or not, as the user has asked.
pub(crate) type Opener<'a> = &'a (dyn Fn(File) -> Input<'static> + 'a);

pub(crate) struct TimedFile<'a> {
    pub(super) file: File,
    open: Opener<'a>,
}

impl<'a> TimedFile<'a> {
    pub fn new(mut file: File, open: Opener<'a>) -> Result<Self> {
        // A pipe can be read only once.
        if crate::os::regular_len(&file).is_none() {
            let mut copy = scratch_file()?;
            io::copy(&mut file, &mut copy).map_err(unreadable)?;
            file = copy;
        }
        Ok(Self { file, open })
    }

    pub(super) fn input(&self) -> Result<Input<'static>> {
        let copy = (&self.file).rewind().and_then(|()| self.file.try_clone());
        copy.map(self.open).map_err(unreadable)
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::io("read the benchmark's file", cause)
}
