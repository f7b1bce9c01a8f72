//! CPython, the twin of both engines. The unit tests use this file too.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::Write;
use std::process::Command;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// What `driver` prints, given the path of a file that holds `script`. Without Python 3.10 or
/// later, it says so and returns `None`.
pub fn run(driver: &str, script: &str) -> Option<String> {
    let probe = Command::new(PYTHON).args(["-c", "int.bit_count"]).output();
    if !probe.is_ok_and(|ran| ran.status.success()) {
        let is_required = std::env::var_os("CASEMILL_REQUIRE_TOOLS").is_some();
        assert!(!is_required, "python3 (3.10 or later) is required");
        // Unlike `eprintln!`, this is not captured.
        _ = writeln!(std::io::stderr(), "skipped a comparison with Python: there is no python3");
        return None;
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(script.as_bytes()).unwrap();
    let ran = Command::new(PYTHON)
        .args(["-X", "utf8", "-W", "ignore", "-c", driver])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    Some(
        String::from_utf8(ran.stdout)
            .unwrap()
            .replace(if cfg!(windows) { "\r\n" } else { "\n" }, "\n"),
    )
}

/// How many random programs to try; `CASEMILL_PROGRAMS` asks for another number.
pub fn programs(usual: u64) -> u64 {
    std::env::var("CASEMILL_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}
