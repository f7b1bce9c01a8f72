//! The typed code of a few small problem files. `CASEMILL_BLESS=1` writes it anew.

use std::fs;
use std::path::Path;

use casemill::{Problem, internals};

#[test]
fn each_program_is_lowered_as_its_snapshot_shows() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/native/snapshots");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| path.extension().unwrap() == "py").collect();
    assert!(!programs.is_empty());
    for program in programs {
        let listing = internals::listing(&Problem::from_path(&program).unwrap()).unwrap();
        let snapshot = program.with_extension("ir");
        if std::env::var_os("CASEMILL_BLESS").is_some() {
            fs::write(&snapshot, &listing).unwrap();
        }
        let expected = fs::read_to_string(&snapshot).unwrap();
        assert!(listing == expected, "{} would now be:\n{listing}", snapshot.display());
    }
}
