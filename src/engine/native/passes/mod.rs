//! Changes to code that keep what it does, and what can be known of its values.

mod builders;
mod case_loops;
mod collected;
mod fuse;
mod line_layout;
mod liveness;
mod numerals;
mod once;
mod printing;
mod ranges;
mod reading;
mod simplify;
#[cfg(test)]
mod tests;

use super::ir::Code;
pub(super) use liveness::{live_across, live_values};
pub(super) use ranges::{Interval, ranges};

pub(super) fn optimise(code: &mut Code, is_script: bool) -> Result<(), String> {
    for routine in &mut code.routines {
        simplify::simplify(routine);
        fuse::fuse_modulo(routine);
    }
    reading::convert_while_splitting(code);
    numerals::parse_words_at_once(code)?;
    printing::print_directly(code);
    if is_script {
        reading::parse_while_reading(code);
        collected::print_as_collected(code);
    }
    builders::build_strings(code)?;
    printing::print_directly(code);
    if is_script {
        case_loops::find_case_loops(code)?;
    }
    code.routines.iter_mut().for_each(simplify::compact);
    Ok(())
}
