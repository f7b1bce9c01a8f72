//! How large a formula may be. Each limit is far above real use, and keeps compiling quick.

/// Of brackets, operators and blocks, with helpers inlined in their callers.
pub(super) const MAX_INLINED_NESTING: usize = 250;
pub(super) const MAX_TUPLE_NESTING: usize = 16;
pub(super) const MAX_TUPLE_VALUES: usize = 100_000;
/// Expressions visited and items handled while helpers are inlined.
pub(super) const MAX_STEPS: usize = 2_000_000;
/// Distinct operations, constants and checks.
pub(super) const MAX_OPERATIONS: usize = 50_000;
/// Columns that a plan needs at the same time.
pub(super) const MAX_REGISTERS: usize = 1024;
/// All distinct strings together, in bytes.
pub(super) const MAX_TEXT: usize = 4 << 20;
/// Numbers and strings in one answer.
pub(super) const MAX_TEXT_PARTS: usize = 256;
pub(super) const MAX_ANSWER_LEN: usize = 64 << 10;
/// The width in an f-string's format.
pub(super) const MAX_FORMAT_WIDTH: usize = 200;
