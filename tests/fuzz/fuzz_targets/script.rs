//! Any text must be refused as a script, or compile and run without a crash.
#![no_main]

use casemill::{ErrorKind, Input, internals};

const INPUT: &[u8] = b"3\n1 -2 9223372036854775807\nab \xc3\xa9\r\n\n4 5";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let script =
        internals::Script::new(&String::from_utf8_lossy(data), Some(20_000), 4 << 20, false);
    let Err(error) = script.and_then(|script| script.run(Input::slice(INPUT), 1, 64).1) else {
        return;
    };
    assert_ne!(error.kind(), ErrorKind::Io, "{error}");
    assert!(!error.to_string().contains("please report"), "{error}");
});
