//! Bad input ends in exit 1, with its place and its cause.

use std::io::{self, Read, Write};

use crate::common::{Folder, Run, casemill, ended, gzip, pipe, start, utf16};
use casemill::{Input, Problem, Solver, internals};

/// Asserts that `solve` refuses `bytes` at `place`, in one line that names `cause`.
#[track_caller]
fn refused(arguments: &str, bytes: impl AsRef<[u8]>, place: &str, cause: &str) -> Run {
    let folder = Folder::with(&[]);
    folder.write("bad.in", &bytes);
    let run = folder.run(&format!("solve {arguments} bad.in")).fails(1, &[cause]);
    let errors: Vec<_> = run.stderr.lines().filter(|line| !line.contains(" warning: ")).collect();
    assert!(errors.len() == 1 && errors[0].starts_with(&format!("bad.in:{place}: ")), "{errors:?}");
    let piped = pipe(&mut folder.casemill(&format!("solve {arguments}")), bytes);
    assert_eq!(piped.fails(1, &[&format!("<stdin>:{place}: ")]).stdout, run.stdout);
    run
}

#[test]
fn what_is_no_integer_is_named() {
    for (token, cause) in [
        ("1e9", "exponent"),
        ("1.00E+09", "exponent"),
        ("1.5", "decimal point"),
        ("1_000", "grouped"),
        ("1,000", "thousands separator"),
        ("e2", "found `e2`, expected an integer"),
        ("#DIV/0!", "a spreadsheet's formula failed"),
        ("0x10", "found `0x10`, expected an integer"),
        ("-", "a sign needs digits"),
        ("5-", "a sign belongs only at the start"),
        ("\u{2013}5", "not as a dash"),
        ("\0", "NUL"),
        ("\u{feff}5", "byte-order mark"),
        ("\u{ff15}", "only the digits 0 to 9"),
        ("18446744073709551621", "does not fit in 64 bits"),
    ] {
        for arguments in ["knight", "knight --free-form"] {
            let run = refused(arguments, format!("2\n1 1 4 5\n1 1 {token} 5\n"), "3:5", cause);
            assert_eq!(run.stdout, "Monke\n");
        }
    }
}

#[test]
fn separators_inside_numbers_never_make_extra_values() {
    for (text, place, cause) in [
        ("1,000 2 3\n", "1:3", "one kind of separator"),
        ("1,000\n1 1 4 5\n", "1:3", "thousands separator"),
        ("1,000,2,3\n", "1:3", "thousands separator"),
        ("1,5;2,5\n", "1:1", "decimal comma"),
        ("\"1,000\",1,4,5\n", "1:1", "thousands separator"),
        ("1,1,4,5\n1;1;4;5\n", "2:1", "one kind of separator"),
        ("1,1,4,5\n1 1 4 5\n", "2:1", "one kind of separator"),
        ("1 1 4 5\n1,1,4,5\n", "2:1", "one kind of separator"),
        ("1,,4,5\n", "1:3", "empty cell"),
        ("1,1,4,\n", "1:7", "empty cell, expected an integer (`y2`)"),
        ("1;1\u{a0}500;4;5\n", "1:3", "grouped"),
        (",1,1,4,5\n", "1:1", "empty cell"),
    ] {
        refused("knight", text, place, cause);
    }
}

#[test]
fn nothing_is_skipped_but_one_title_and_one_header() {
    for (text, place, cause) in [
        ("Test 1\n1 1 4 5\n", "1:1", "a title has no digit"),
        ("Knight\nInput\n1 1 4 5\n", "2:1", "only one title"),
        ("2\nNaN NaN NaN NaN\n1 1 4 5\n", "2:1", "a value cannot be missing"),
        ("x1,y1,x2,y2\nNaN,1,4,5\n", "2:1", "found `NaN`, expected an integer\n"),
        ("x1,y1,x2,y2\n", "2:1", "ends after its title or header"),
        ("1 1 4 5\n```\n", "2:1", "Markdown"),
        ("r1,c1,r2,c2\n1,1,4,5\n", "1:1", "a header is `x1 y1 x2 y2`"),
        ("x1 y1 x2 y2\nx1 y1 x2 y2\n1 1 4 5\n", "2:1", "only one header"),
        ("1 1 4 5\nx1 y1 x2 y2\n1 1 4 5\n", "2:1", "found `x1`"),
        ("1 1 4 5\nOutput\n", "2:1", "found `Output`"),
        ("1,1,4,5,checked\n", "1:9", "after `x1 y1 x2 y2`, expected the line to end"),
        ("1 1 4 5 # far\n", "1:9", "comments"),
        ("1 1 4 5\n\x1a1 1 4 5\n", "2:2", "after a ^Z"),
    ] {
        refused("knight", text, place, cause);
    }
}

#[test]
fn field_names_in_another_order_never_pass_for_a_title() {
    for header in ["(n, rD, cD, rK, cK)", "n|rK|rD|cK|cD"] {
        refused("krug", format!("{header}\n9 4 1 4 2\n"), "1:1", "expected `n rK cK rD cD`");
    }
    refused("krug", "n,cK,rK,cD,rD,note\n9 4 1 4 2\n", "2:1", "found `9 4 1 4 2`");
}

#[test]
fn the_count_must_agree_with_the_cases() {
    let huge = "the count on line 1 is 1000000000000000000, but the input ends after 1 case";
    for (text, place, cause, answers) in [
        ("3\n1 1 4 5\n1 1 4 5\n", "4:1", "is 3, but the input ends after 2 cases", 2),
        ("1\n1 1 4 5\n1 1 4 5\n1 1 4 5\n", "3:1", "is 1, but the input has 3 cases", 1),
        ("0\n1 1 4 5\n", "2:1", "is 0, but the input has 1 case", 0),
        ("-1\n1 1 4 5\n", "1:1", "negative", 0),
        ("1000000000000000000\n1 1 4 5\n", "3:1", huge, 1),
        ("18446744073709551617\n1 1 4 5\n", "1:1", "out of range", 0),
    ] {
        for arguments in ["knight", "knight --free-form"] {
            assert_eq!(refused(arguments, text, place, cause).stdout, "Monke\n".repeat(answers));
        }
    }
    refused("knight --free-form", "1 1 1 4", "1:8", "ends inside a case, expected `y2`");
    refused("bishop --free-form", "2 4 4 6 6 1 1 1 3", "1:9", "use --framing count");
    assert_eq!(pipe(&mut casemill(&["solve", "knight"]), "0\n").success(), "");
}

#[test]
fn an_empty_input_is_refused_where_a_count_or_a_case_is_due() {
    for (bytes, place) in [(&b""[..], "1:1"), (b" \n\r\n", "3:1"), (b"\xff\xfe", "1:1")] {
        for flags in ["", "--framing count", "--framing single", "--free-form"] {
            refused(&format!("knight {flags}"), bytes, place, "the input is empty");
        }
        assert_eq!(pipe(&mut casemill(&["solve", "knight", "--framing=eof"]), bytes).success(), "");
    }
    refused("knight", gzip(""), "1:1", "the input is empty");
}

#[test]
fn free_form_is_suggested_only_where_lines_vary_in_length() {
    for (text, place, suggested) in [
        ("2\n1 1 4 5\n1 1\n3 3\n", "3:4", true),
        ("2\n1 1 4\n5 1 1 3 3\n", "2:6", true),
        ("2\n2 0 0 1 1\n3 1 1 0 1\n", "2:9", false),
        ("1 2 3\n4 5 6\n", "1:6", false),
        ("1,1,4,5\n1,1,3\n", "2:6", false),
    ] {
        let run = refused("knight", text, place, "expected 4 (`x1 y1 x2 y2`)");
        assert_eq!(run.stderr.contains("--free-form"), suggested, "{}", run.stderr);
    }
    refused("krug", "2\n1 1 4 5\n1 1 3 3\n", "2:8", "another problem's input");
}

#[test]
fn binary_files_and_foreign_archives_are_named() {
    for (bytes, place, cause) in [
        (&b"\x7fELF\x02\x01\x01\0\0\0"[..], "1:1", "binary file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "3:1", "binary file"),
        (b"SQLite format 3\0\x10\0\x01", "1:1", "binary file"),
        (b"1\x00 \x001\x00\n\x00", "1:1", "UTF-16 without a byte-order mark"),
        (b"\xff\xfe\0\x001\0\0\0", "1:1", "iconv -f UTF-32"),
        (b"\x28\xb5\x2f\xfd\x04\x58", "1:1", "a zstd archive; pipe it in with `zstd -dc FILE |"),
        (b"\xfd7zXZ\0\0\x04", "1:1", "an xz archive; pipe it in with `xz -dc FILE |"),
        (b"PK\x03\x04\x14\0", "1:1", "a zip archive; pipe it in with `unzip -p FILE |"),
        (b"BZh91AY&SY\x01", "1:1", "bzip2 -dc"),
        (b"BZh11AY&SY\x01", "1:1", "bzip2 -dc"),
        (&gzip(gzip("0\n")), "1:1", "gzip -dc"),
    ] {
        refused("knight", bytes, place, cause);
    }
}

#[test]
fn a_truncated_or_damaged_archive_is_refused() {
    let knight = Problem::builtin("knight").unwrap();
    let solve = |bytes: &[u8]| Solver::new(&knight).solve(Input::slice(bytes), io::sink());
    // Without a count, nothing but the archive can tell that cases are missing.
    let first = gzip("1 1 4 5\n1 1 3 3\n");
    let whole = [&first[..], &gzip("1 1 4 55\n")].concat();
    for len in (2..whole.len()).filter(|&len| len != first.len()) {
        let message = solve(&whole[..len]).unwrap_err().to_string();
        assert!(message.ends_with("the gzip archive is truncated"), "{len} bytes: {message}");
    }
    refused("knight", &first[..first.len() - 1], "3:1", "the gzip archive is truncated");
    let mut wrong_checksum = first.clone();
    wrong_checksum[first.len() - 8] ^= 1;
    refused("knight", wrong_checksum, "3:1", "the gzip archive is damaged");
    refused("knight", [&first[..], b"1 1 4 5\n1 1 4 5\n"].concat(), "3:1", "is damaged");
}

#[test]
fn utf16_that_ends_inside_a_character_is_refused() {
    let whole = utf16("1 1 4 5\n1 1 4 55", u16::to_le_bytes);
    refused("knight", &whole[..whole.len() - 1], "2:7", "found `5\u{fffd}`");

    let knight = Problem::builtin("knight").unwrap();
    for block_len in 1..20 {
        let solver = internals::with_block_len(Solver::new(&knight), block_len);
        let error = solver.solve(Input::slice(&whole[..whole.len() - 1]), io::sink()).unwrap_err();
        assert!(error.to_string().starts_with("2:7: found `5\u{fffd}`"), "{error}");
    }
}

#[test]
fn the_longest_line_is_one_mebibyte() {
    let line = |len: usize| format!("1 1 4 5\n1 1 4{}5\n", " ".repeat(len - 6));
    assert_eq!(
        pipe(&mut casemill(&["solve", "knight"]), line(1 << 20)).success(),
        "Monke\nMonke\n"
    );
    refused("knight", line((1 << 20) + 1), "2:1", "line is longer than the limit of 1 MiB");
}

#[test]
fn an_endless_line_or_token_is_refused_after_a_bounded_read() {
    const PLENTY: u64 = 64 << 20;
    let knight = Problem::builtin("knight").unwrap();
    for (free_form, what) in [(false, "line"), (true, "token")] {
        for (before, line) in [("", 1), ("2\n1 1 4 5\n", 3)] {
            let mut endless = io::repeat(b'0').take(PLENTY);
            let input = Input::reader(before.as_bytes().chain(&mut endless));
            let solver = Solver::new(&knight).free_form(free_form).threads(2);
            let error = solver.solve(input, io::sink()).unwrap_err().to_string();
            assert!(error.starts_with(&format!("{line}:1: this {what} is longer")), "{error}");
            assert!(PLENTY - endless.limit() < 8 << 20, "{} bytes are left", endless.limit());
        }
    }
}

#[test]
fn an_error_ends_the_command_while_its_input_stays_open() {
    let threaded = "100000 100000 400000 500000\n".repeat(60_000);
    for (text, cause) in [
        ("1 1 4 x\n".into(), "found `x`"),
        ("1 1 4\n".into(), "found 3 values"),
        ("1\n1 1 4 5\n1 1 4 5\n".into(), "at least 2 cases"),
        (threaded + "1 1 4 x\n", "found `x`"),
        ("7".repeat(2 << 20), "longer than"),
    ] {
        let folder = Folder::with(&[]);
        let mut child = start(&mut folder.casemill("solve knight --threads 3 -o out"));
        // The command may stop reading before all is written.
        let _ = child.stdin.as_mut().unwrap().write_all(text.as_bytes());
        ended(child).fails(1, &[cause]);
    }
}

#[test]
fn quoted_input_is_cut_short_and_escaped() {
    let noise = format!("\x1b[2J\x07{}", "x".repeat(5000));
    let run = refused("knight", format!("1 1 4 {noise}\n"), "1:7", r"`\u{1b}[2J\u{7}xxx");
    assert!(run.stderr.len() < 200 && run.stderr.contains("...`"), "{}", run.stderr);
    assert!(!run.stderr.trim_end().contains(char::is_control));
}
