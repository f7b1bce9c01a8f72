//! `Reader`, as a Rust user calls it.

use crate::harness::{Trickle, backends};
use casemill::{ErrorKind, Input, Reader, Rows};

fn rows_of(rows: &Rows, columns: usize) -> impl Iterator<Item = Vec<i64>> {
    (0..rows.len()).map(move |row| (0..columns).map(|index| rows.column(index)[row]).collect())
}

/// The rows of two columns, and the error that ended them.
fn read(reader: Reader, text: &str) -> (Vec<Vec<i64>>, Option<String>) {
    let mut found = Vec::new();
    let input = Input::slice(text.as_bytes()).named("f");
    let outcome = reader.for_each(input, |rows| found.extend(rows_of(rows, 2)));
    (found, outcome.err().map(|error| error.to_string()))
}

#[test]
fn settings_say_what_is_skipped() {
    let (plain, piped) = (Reader::new(2), Reader::new(2).delimiter(b'|'));
    let tabbed = plain.delimiter(b'\t').ignore_extra_columns(true);
    for (reader, text) in [
        (plain, "\u{feff} 1\t-2\r\n\n+3 04"),
        (plain.delimiter(b' '), "1  -2\n3 4\n"),
        (plain.skip_lines(3), "2\n\n\"a b\n1 -2\n3 4\n"),
        (plain.comment(b'#'), "# 5 6\n1 -2 # 7\n  #\n3 4#"),
        (plain.ignore_extra_columns(true), "1 -2 0.5 é\n3 4\n"),
        (piped, "1 | -2|\n||\n\"3\"|004\n"),
        (piped.comment(b'#').ignore_extra_columns(true), "1|-2|\"#|\"\"\"\n#\"\n3|4|5\" disk\n"),
        (tabbed, "1\t-2\t\tx y\n3\t4\n"),
    ] {
        assert_eq!(read(reader, text), (vec![vec![1, -2], vec![3, 4]], None), "{text:?}");
    }
    assert_eq!(read(plain.skip_lines(9), "1 2\n"), (vec![], None));
}

#[test]
fn a_bad_row_is_placed_and_those_before_it_are_shown() {
    let (plain, cells) =
        (Reader::new(2), Reader::new(2).delimiter(b',').ignore_extra_columns(true));
    for (reader, text, complaint) in [
        (plain, "1 2\n3\n", "f:2:2: found 1 column on this line, expected 2"),
        (plain, "1 2\n3 4 5\n", "f:2:5: found 3 columns on this line, expected 2"),
        (plain, "1 2\n# note\n", "f:2:1: found `#`"),
        (plain.skip_lines(1), "a b\n1 2\n3 1e9\n", "f:3:3: found `1e9`"),
        (plain, "1 2\n9223372036854775808 0\n", "f:2:1: "),
        (cells, "1,2\n,,x\n", "f:2:1: found an empty cell"),
        (cells, "1,2\n1,000,5\n", "thousands"),
        (cells, "1,2\n3,4,\"x\n5,6,y\"\n", "f:2:5: found a quoted cell that does not end"),
        (cells.delimiter(b'\t'), "1\t2\n3\t\t4\n", "f:2:3: found an empty cell"),
    ] {
        let (rows, error) = read(reader, text);
        assert_eq!(rows, [[1, 2]], "{text:?}");
        assert!(error.as_ref().is_some_and(|error| error.contains(complaint)), "{error:?}");
    }
}

#[test]
fn senseless_settings_are_the_callers_fault() {
    let one = Reader::new(1);
    let same = one.delimiter(b';').comment(b';');
    for reader in [Reader::new(0), Reader::new(65), one.delimiter(b'7'), one.comment(b'.'), same] {
        let error = reader.for_each(Input::slice(b"1\n"), |_| {}).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage, "{reader:?}");
    }
}

#[test]
#[ignore = "slow"]
fn every_row_comes_once_and_in_order_on_any_route() {
    let expected: Vec<_> = (0..150_000_i64).map(|row| vec![row, (row - 999).pow(3)]).collect();
    let line = |row: &Vec<i64>| {
        let extra = ["", "|note", "|\"a|b\"|1.5", " # 7|8"][row[0] as usize / 700 % 4];
        format!("{}|{}{extra}\n", row[0], row[1])
    };
    let text: String = expected.iter().map(line).collect();
    let spoilt = format!("{text}1|x\n{text}");
    for (backend, threads) in backends().flat_map(|backend| [(backend, 1), (backend, 3)]) {
        let reader = Reader::new(2).delimiter(b'|').comment(b'#').ignore_extra_columns(true);
        let reader = reader.backend(backend).threads(threads);
        let (found, error) = read(reader, &spoilt);
        assert!(found == expected && error.unwrap().starts_with("f:150001:3: "), "{reader:?}");

        let input = Input::reader(Trickle::new(text.as_bytes(), 300_000));
        let keep = |mut kept: Vec<_>, rows: &Rows| {
            kept.extend(rows_of(rows, 2));
            kept
        };
        let join = |mut first: Vec<_>, second| {
            first.extend(second);
            first
        };
        assert!(reader.fold(input, Vec::new, keep, join).unwrap() == expected, "{reader:?}");
    }
    assert_eq!(Reader::new(1).fold(Input::slice(b"\n"), || 7, |_, _| 0, |_, _| 0).unwrap(), 7);
}

#[test]
fn a_skipped_line_is_no_row_even_before_a_ctrl_z() {
    let (reader, count) = (Reader::new(2).skip_lines(1), |sum, rows: &Rows| sum + rows.len());
    assert_eq!(reader.fold(Input::slice(b"1 2\x1a"), || 0, count, |a, b| a + b).unwrap(), 0);
}
