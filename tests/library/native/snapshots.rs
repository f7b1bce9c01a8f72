//! The typed code of a few small problem files, and of a script for each pass.
//! `CASEMILL_BLESS=1` writes it anew.
#![cfg(feature = "cli")]

use std::fs;
use std::path::Path;

use casemill::{Problem, internals};

#[test]
fn each_program_is_lowered_as_its_snapshot_shows() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/native/snapshots");
    let entries =
        [folder.join("scripts"), folder].into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "py")).collect();
    assert!(!programs.is_empty());
    for program in programs {
        let listing = match program.parent().unwrap().ends_with("scripts") {
            true => {
                let source = fs::read_to_string(&program).unwrap();
                internals::Script::new(&source, None, 1 << 20, false).unwrap().listing().unwrap()
            }
            false => internals::listing(&Problem::from_path(&program).unwrap()).unwrap(),
        };
        let snapshot = program.with_extension("ir");
        if std::env::var_os("CASEMILL_BLESS").is_some() {
            fs::write(&snapshot, &listing).unwrap();
        }
        let expected = fs::read_to_string(&snapshot).unwrap();
        assert!(listing == expected, "{} would now be:\n{listing}", snapshot.display());
    }
}
