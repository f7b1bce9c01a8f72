//! Files as people type, paste, save and pack them get the clean file's answers.

use crate::common::{Folder, gzip, pipe, utf16};
use crate::harness::{Outcome, Trickle, backends, digest, digest_problem};
use crate::inputs::{Format, Random, Values, answers};
use casemill::{Input, Problem, Solver};

const CLEAN: &str = "3\n4 4 6 6\n-1 1 -1 3\n1 1 2 3\n";
const ANSWERS: &str = "1\n2\n-1\n";
/// The bishop's own framing is a single case, and free form guesses no other.
const FREE_FORM: &str = "--free-form --framing count";

/// Answers `bytes` as a file and from a pipe, and returns what the latter warned of.
#[track_caller]
fn warnings_for(flags: &str, bytes: impl AsRef<[u8]>) -> String {
    let (folder, bytes) = (Folder::with(&[]), bytes.as_ref());
    folder.write("odd.in", bytes);
    let from_file = folder.run(&format!("solve bishop odd.in {flags}"));
    let piped = pipe(&mut folder.casemill(&format!("solve bishop {flags}")), bytes);
    for run in [&from_file, &piped] {
        let shown = bytes.escape_ascii();
        assert_eq!((run.code, &*run.stdout), (Some(0), ANSWERS), "{shown}: {}", run.stderr);
    }
    assert_eq!(from_file.stderr.replace("odd.in", "<stdin>"), piped.stderr);
    piped.stderr
}

type Encoding = fn(&str) -> Vec<u8>;

const ENCODINGS: [(&str, Encoding); 7] = [
    ("UTF-8 with a BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16LE", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16(&text.replace('-', "\u{2212}"), u16::to_be_bytes)),
    ("gzip", |text| gzip(text)),
    ("gzip in members", |text| {
        let members = text.as_bytes().chunks(text.len() / 3 + 1).chain([&b""[..]]);
        members.flat_map(gzip).collect()
    }),
    ("gzip of a BOM", |text| gzip(format!("\u{feff}{text}"))),
    ("gzip of UTF-16", |text| gzip(utf16(text, u16::to_le_bytes))),
];

#[test]
fn white_space_and_spelling_change_nothing() {
    let everywhere = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        ("\n", "\n\n \t\n"),
        ("\n", " \t\n  "),
        (" ", "\t"),
        (" ", "   "),
        (" ", "\u{a0}"),
        (" ", "\u{202f}"),
        ("-", "\u{2212}"),
        ("3", "+3"),
        ("3", "003"),
        ("6", "0000000000000000000000000000000000000000006"),
    ];
    let others = [
        "3\r\n4 4 6 6\r-1 1 -1 3\r\r\n1 1 2 3\n".into(),
        CLEAN.trim_end().into(),
        format!("\n\r\n \n{CLEAN}"),
        format!("{CLEAN}\x1a"),
        format!("{}\x1a\r\n", CLEAN.trim_end()),
    ];
    for text in everywhere.map(|(plain, odd)| CLEAN.replace(plain, odd)).iter().chain(&others) {
        assert_eq!(warnings_for("", text), "");
        assert_eq!(warnings_for(FREE_FORM, text), "");
    }
}

#[test]
fn spreadsheet_cells_are_read() {
    let rows = "4,4,6,6\r\n-1,1,-1,3\r\n1,1,2,3\r\n";
    let quoted = "\"4\",\"4\",\"6\",\"6\"\n\"-1\",1,\"-1\",3\n1,1,2,\"3\"\n";
    let padded = "4, 4, 6, 6,,\n,,,,,\n-1 , 1 , -1 , 3,\"\",\n1,1,2,3,,\n,,,,,\n";
    for count in ["", "3\n", "3,,,\r\n", "\"3\",\"\",\"\",\"\"\n", ",,,\n3,,,\n,,,\n"] {
        for rows in [rows, quoted, padded] {
            for separator in [",", ";"] {
                assert_eq!(warnings_for("", format!("{count}{rows}").replace(',', separator)), "");
            }
        }
    }
}

#[test]
fn a_title_or_header_is_skipped_with_a_warning() {
    for (above, kind) in [
        ("Input", "title"),
        ("Sample input:", "title"),
        ("=== Input ===", "title"),
        ("# bishop", "title"),
        ("Входные данные", "title"),
        ("Input,,,", "title"),
        ("x1 y1 x2 y2", "header"),
        ("X1\tY1\tX2\tY2", "header"),
        ("x1,y1,x2,y2", "header"),
        ("\"x1\";\"Y1\";\"x2\";\"y2\"", "header"),
    ] {
        let shown = above.replace('\t', "\\t");
        let warning = format!("<stdin>:2:1: warning: skipped the {kind} `{shown}`\n");
        assert_eq!(warnings_for("", format!("\n{above}\r\n{CLEAN}")), warning);
        assert_eq!(warnings_for("", format!("\n{above}\n\n{}", &CLEAN[2..])), warning);
        assert_eq!(warnings_for("", format!("3\n{above}\n{}", &CLEAN[2..])), warning);
        assert_eq!(warnings_for(FREE_FORM, format!("\n{above}\n{CLEAN}")), warning);
    }
    let sheet = "\u{feff}Input,,,\n3,,,\nx1,y1,x2,y2\n4,4,6,6\n-1,1,-1,3\n1,1,2,3\n";
    assert_eq!(warnings_for("", sheet).lines().count(), 2);
}

#[test]
fn free_form_takes_line_breaks_anywhere() {
    let ragged = "3 4\n4 6 6 -1 1\n\n-1\r\n3 1 1 2\n3";
    for text in [&CLEAN.replace('\n', " "), &CLEAN.replace(' ', "\n"), ragged] {
        assert_eq!(warnings_for(FREE_FORM, text), "");
    }
    let one_long_line = format!("3 4 4 6 6{}-1 1 -1 3 1 1 2 3", " ".repeat(3 << 20));
    assert_eq!(warnings_for(FREE_FORM, one_long_line), "");
}

#[test]
fn encodings_and_archives_are_known_by_their_first_bytes() {
    let bishop = Problem::builtin("bishop").unwrap();
    for (name, encode) in ENCODINGS {
        let bytes = encode(CLEAN);
        assert_eq!(warnings_for("", &bytes), "", "{name}");
        for longest_read in [1, 2, 3, 7] {
            let stream = Input::reader(Trickle::new(&bytes, longest_read).stalling(100));
            let outcome = Outcome::of(&Solver::new(&bishop), stream);
            assert_eq!((&*outcome.output, outcome.result), (ANSWERS, Ok((3, vec![]))), "{name}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn large_encoded_files_are_read_alike_on_every_backend_and_thread_count() {
    let random = &mut Random::new(0);
    let cases = Values::ANY.cases_of("bishop", 40_000, random);
    let text = Format::CLEAN.write(&cases, random);
    let (text, expected) = (String::from_utf8(text).unwrap(), answers("bishop", &cases));
    let folder = Folder::with(&[]);
    for (name, encode) in ENCODINGS {
        folder.write("large.in", encode(&text));
        for backend in backends() {
            for speed in ["--threads 1", "--threads 3", "--threads 2 --no-mmap"] {
                let run = folder.run(&format!("solve bishop large.in --backend {backend} {speed}"));
                assert!(run.success() == expected, "{name}, {backend}, {speed}");
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn one_odd_line_is_read_exactly_wherever_it_stands() {
    const LINES: usize = 700;
    let (problem, clean) = (digest_problem(3), "70 -5 12345\n");
    let expected = format!("{}\n", digest([70, -5, 12345])).repeat(LINES + 1);
    let odd_lines = ["+70 \u{2212}5 012345\n", "\t70\u{a0}-5  12345 \r\r\n\n", "70 -5 12345\r"];
    for (before, odd) in (0..=LINES).zip(odd_lines.iter().cycle()) {
        let text = clean.repeat(before) + odd + &clean.repeat(LINES - before);
        for backend in backends() {
            Outcome::of(&Solver::new(&problem).backend(backend), Input::slice(text.as_bytes()))
                .assert_output(&expected, format_args!("{backend}, after {before} lines"));
        }
    }
}

#[test]
fn zeros_may_pad_a_gzip_archive_but_hide_nothing() {
    let bishop = Problem::builtin("bishop").unwrap();
    for zeros in [1, 3, 100_000] {
        let padded = [gzip(CLEAN), vec![0; zeros]].concat();
        let outcome = Outcome::of(&Solver::new(&bishop), Input::reader(Trickle::new(&padded, 999)));
        assert_eq!((&*outcome.output, outcome.result), (ANSWERS, Ok((3, vec![]))));
        let outcome =
            Outcome::of(&Solver::new(&bishop), Input::slice(&[padded, gzip("1")].concat()));
        assert!(outcome.result.unwrap_err().message.contains("other data"));
    }
}
