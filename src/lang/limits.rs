//! How large a problem file may be. Each limit is far above real use, and keeps loading quick and
//! memory bounded whatever the file says.

pub(crate) const MAX_FILE_LEN: usize = 1 << 20;
pub(super) const MAX_NAME_LEN: usize = 256;
/// Of brackets, operators and blocks.
pub(super) const MAX_NESTING: usize = 100;
pub(super) const MAX_SAMPLES: usize = 1000;
