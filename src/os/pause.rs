//! Waiting for a stream that does not block.

use std::time::Duration;

/// Leaves a reader or writer alone for a moment, after it has failed with `WouldBlock`.
pub(crate) fn pause() {
    std::thread::sleep(Duration::from_millis(1));
}
