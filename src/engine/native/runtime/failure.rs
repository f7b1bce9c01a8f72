//! Catching a failure, and making one.

use super::text::{decode, utf8};
use super::{Runtime, size};
use crate::engine::native::ir::{Cause, ErrorClass, SiteId};
use crate::engine::native::raw::{Exception, Outcome, Stop, Str, raise};

/// Shows `look` the class and the message of the last failure, if Python code can catch it.
fn with_exception<T>(runtime: &Runtime, look: impl FnOnce(ErrorClass, &str) -> T) -> Option<T> {
    runtime.context.with_failure(|stop, site, exception| {
        let (class, message) = match (exception, &runtime.state.code.sites[site.0 as usize].cause) {
            _ if stop != Stop::Failure => return None,
            (Some(Exception::Raised(raised)), _) => (raised.0, &*raised.1),
            (None, Cause::Error(class, message)) => (*class, &**message),
            (None, Cause::Assert(_)) => (ErrorClass::AssertionError, ""),
            _ => return None,
        };
        (class != ErrorClass::Unsupported).then(|| look(class, message))
    })
}

pub(super) fn failure_class(runtime: &mut Runtime) -> Outcome<Option<usize>> {
    Ok(with_exception(runtime, |class, _| class as usize))
}

pub(super) fn failure_message<'a>(runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
    let heap = runtime.heap;
    with_exception(runtime, |_, message| decode(heap, message.as_bytes())).unwrap_or(Ok(Str::EMPTY))
}

/// Returns its site.
pub(super) fn take_failure(runtime: &mut Runtime) -> Outcome<usize> {
    Ok(runtime.context.take_failure().0 as usize)
}

/// With the `site` of an earlier failure, or 0 for that of the call.
pub(super) fn fail_with(runtime: &mut Runtime, class: i64, message: Str, site: i64) -> Outcome<()> {
    if size(site) < runtime.state.code.sites.len() {
        runtime.context.place_failure(SiteId(size(site) as u32));
    }
    runtime.spend(message.len())?;
    raise(ErrorClass::of_word(class), String::from_utf8_lossy(&utf8(message)).into_owned())
}
