//! Waiting for a stream that does not block.

use std::time::Duration;

/// Leaves a reader or writer alone for a moment, after it has failed with `WouldBlock`.
pub(crate) fn pause() {
    std::thread::sleep(Duration::from_millis(1));
}

/// A reader that is never interrupted or postponed, for a decoder that would then lose bytes.
pub(crate) struct Blocking<R>(pub R);

impl<R: std::io::Read> std::io::Read for Blocking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == std::io::ErrorKind::WouldBlock => pause(),
                result => return result,
            }
        }
    }
}
