//! The fast parser against the plain one, on shapes that no built-in problem has.

use super::*;
use crate::random::Random;
use crate::schema::{MAX_FIELDS, Schema, Sentinel, Style};

const LAYOUTS: [&[usize]; 7] = [&[1], &[2], &[5], &[1, 3], &[2, 2, 1], &[1, 1], &[MAX_FIELDS]];
const LINE_ENDS: [&str; 5] = ["\n", "\r\n", "\r", "\r\r\n", " \n"];

/// A magnitude of any length up to `bits`.
fn random_value(random: &mut Random, bits: usize, signed: bool) -> i128 {
    let magnitude = (random.bits() >> (127 - random.below(bits))) as i128;
    if signed && random.one_in(2) { -magnitude } else { magnitude }
}

fn random_cases(
    random: &mut Random,
    schema: &Schema,
    count: usize,
    bits: usize,
    signed: bool,
) -> Vec<Vec<i128>> {
    (0..count)
        .map(|_| schema.fields.iter().map(|_| random_value(random, bits, signed)).collect())
        .collect()
}

/// A schema with so many fields on each line.
fn schema(layout: &[usize], wide: bool) -> Schema {
    let mut schema = Schema::one_line(&vec!["x"; layout.iter().sum()]);
    schema.fields.iter_mut().for_each(|field| field.wide = wide);
    let starts = (0..).map(|line| layout[..line].iter().sum::<usize>());
    schema.lines = layout.iter().zip(starts).map(|(len, start)| start..start + len).collect();
    schema
}

fn written(schema: &Schema, cases: &[Vec<i128>], separator: &str, line_end: &str) -> Vec<u8> {
    let lines = cases.iter().flat_map(|case| schema.lines.iter().map(|line| &case[line.clone()]));
    let words = lines.map(|line| line.iter().map(i128::to_string).collect::<Vec<_>>());
    words.flat_map(|words| (words.join(separator) + line_end).into_bytes()).collect()
}

/// The values of a chunk, which must keep the promise of its magnitude.
fn values(chunk: &Cases) -> impl Iterator<Item = Vec<i128>> {
    (0..chunk.rows()).map(|row| {
        let case: Vec<_> = (0..chunk.columns.len()).map(|field| chunk.value(row, field)).collect();
        for &value in &case {
            assert!(crate::schema::bits_of(value) <= chunk.magnitude.bits);
            assert!(value >= 0 || chunk.magnitude.signed);
        }
        case
    })
}

/// The cases in `text`, and the cursor at its end or its first error.
fn parsed(
    grammar: Grammar,
    cpu: Option<Cpu>,
    text: &[u8],
    most: usize,
) -> (Vec<Vec<i128>>, Result<Cursor, ParseError>) {
    let (mut parser, mut cursor) = (Parser::new(grammar, cpu), Cursor::default());
    let (mut chunk, mut cases) = (Cases::new(grammar.schema.fields.len()), Vec::new());
    while cursor.offset < text.len() {
        let outcome = parser.fill(text, &mut cursor, most, &mut chunk);
        assert!(chunk.rows() <= most);
        cases.extend(values(&chunk));
        if let Err(error) = outcome {
            return (cases, Err(error));
        }
    }
    (cases, Ok(cursor))
}

#[test]
fn regular_text_never_needs_the_plain_parser() {
    let random = &mut Random::new(0);
    let lenient = LINE_ENDS.map(|line_end| (Style::Lenient, " ", line_end));
    let others = [
        (Style::Lenient, "\t", "\n"),
        (Style::Lenient, ",", "\r\n"),
        (Style::Lenient, ", ", "\n"),
        (Style::Strict, " ", "\n"),
        (Style::FreeForm, "\n", " "),
    ];
    for (style, separator, line_end) in lenient.into_iter().chain(others) {
        for (bits, signed) in [(3, true), (20, false), (31, true), (63, false), (127, true)] {
            let schema = schema(random.pick(&LAYOUTS[1..5]), bits > 63);
            let grammar = Grammar {
                separator: separator.starts_with(',').then_some(b','),
                ..Grammar::new(&schema, style)
            };
            let cases = random_cases(random, &schema, 600, bits, signed);
            let text = written(&schema, &cases, separator, line_end);
            for cpu in Cpu::available() {
                let (mut parser, mut cursor) = (FastParser::new(grammar, cpu), Cursor::default());
                let (mut chunk, mut found) = (Cases::new(schema.fields.len()), Vec::new());
                while parser.fill(&text, &mut cursor, ROWS, &mut chunk) {
                    found.extend(values(&chunk));
                }
                let context = format!("{cpu:?} {style:?} {separator:?} {line_end:?} {bits} bits");
                assert_eq!(cursor.offset, text.len(), "{context}");
                assert!(found == cases, "{context}");
            }
        }
    }
}

/// Each line is spaced in its own way.
fn written_raggedly(random: &mut Random, grammar: Grammar, cases: &[Vec<i128>]) -> Vec<u8> {
    let (mut text, in_cells) = (String::new(), grammar.separator.is_some());
    let blank = |random: &mut Random| random.pick(&["", "", "", " ", "\t", "   "]);
    for case in cases {
        for line in &grammar.schema.lines {
            for (index, &value) in case[line.clone()].iter().enumerate() {
                let gap = if in_cells { "," } else { random.pick(&[" ", "\t"]) };
                let quote = if in_cells && random.one_in(3) { "\"" } else { "" };
                let plus = if value >= 0 && random.one_in(5) { "+" } else { "" };
                let (gap, before, after) = (&gap[..index.min(1)], blank(random), blank(random));
                text += &format!("{gap}{before}{quote}{plus}{value}{quote}{after}");
            }
            text += if in_cells { random.pick(&["", "", ",", ", ,"]) } else { "" };
            text += random.pick(&["\n", "\r\n"]);
        }
        text += random.pick(&["", "", "\n", " \r\n", if in_cells { ",,\n" } else { "\n\n" }]);
    }
    text.into_bytes()
}

fn ragged_grammar<'s>(random: &mut Random, schema: &'s Schema) -> Grammar<'s> {
    let (style, separator) = random.pick(&[
        (Style::Lenient, None),
        (Style::Lenient, Some(b',')),
        (Style::FreeForm, None),
    ]);
    Grammar { separator, ..Grammar::new(schema, style) }
}

#[test]
fn ragged_text_never_needs_the_plain_parser() {
    for seed in 0..100 {
        let random = &mut Random::new(seed);
        let schema = schema(random.pick(&LAYOUTS), false);
        let grammar = ragged_grammar(random, &schema);
        let mut cases = random_cases(random, &schema, 600, 63, true);
        cases[300][0] = i64::MIN.into();
        let text = written_raggedly(random, grammar, &cases);
        for cpu in Cpu::available() {
            let (mut parser, mut cursor) = (FastParser::new(grammar, cpu), Cursor::default());
            let (mut chunk, mut found) = (Cases::new(schema.fields.len()), Vec::new());
            while parser.fill(&text, &mut cursor, ROWS, &mut chunk) {
                found.extend(values(&chunk));
            }
            assert!(found == cases, "seed {seed} on {cpu:?}: {} cases", found.len());
        }
    }
}

#[test]
fn short_numbers_of_every_length_reach_their_columns() {
    let random = &mut Random::new(0);
    for (fields, digits) in (1..=9).flat_map(|fields| (1..=11).map(move |most| (fields, most))) {
        let schema = schema(&[fields], false);
        let grammar = Grammar::new(&schema, Style::Lenient);
        for (signed, separator) in [(false, " "), (true, " "), (true, "  "), (false, "       ")] {
            let rows = 1 + random.below(2 * ROWS);
            let mut value = |_| {
                let below = 10i128.pow(1 + random.below(digits) as u32);
                let magnitude = (random.bits() >> 1) as i128 % below;
                if signed && random.one_in(2) { -magnitude } else { magnitude }
            };
            let cases: Vec<_> = (0..rows).map(|_| (0..fields).map(&mut value).collect()).collect();
            let text = written(&schema, &cases, separator, random.pick(&LINE_ENDS[..2]));
            for cpu in Cpu::available() {
                let found = parsed(grammar, Some(cpu), &text, ROWS).0;
                assert!(found == cases, "{cpu:?}: {fields} fields of up to {digits} digits");
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn both_parsers_agree_on_damaged_ragged_text() {
    let intruders = ["", "", "-", "+", "0", "7", " ", "\n", "\r", "\t", ",", "\"", "\"\"", ";"];
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..20_000 {
        let random = &mut Random::new(seed);
        let schema = schema(random.pick(&LAYOUTS[..6]), false);
        let grammar = ragged_grammar(random, &schema);
        let (count, bits) = (1 + random.below(40), random.pick(&[2, 8, 63]));
        let cases = random_cases(random, &schema, count, bits, true);
        let mut text = written_raggedly(random, grammar, &cases);
        let at = random.below(text.len());
        for _ in 0..=random.below(3) {
            let at = text.len().min(at + random.below(4));
            text.splice(at..text.len().min(at + random.below(2)), random.pick(&intruders).bytes());
        }
        let expected = parsed(grammar, None, &text, ROWS);
        *if expected.1.is_ok() { &mut accepted } else { &mut refused } += 1;
        for cpu in Cpu::available() {
            let found = parsed(grammar, Some(cpu), &text, random.pick(&[3, ROWS]));
            assert_eq!(found, expected, "seed {seed} on {cpu:?}");
        }
    }
    assert!(accepted > 3000 && refused > 3000, "{accepted} accepted, {refused} refused");
}

#[test]
#[ignore = "slow"]
fn both_parsers_find_the_same_cases_and_the_same_fault() {
    let intruders =
        ["", "-", "0", " ", " 0 ", "\n", "\r", "\t", ",", "+", "/", ":", "\x1a", "\u{a0}"];
    let long_intruders = ["\n0\n", "\n0 0\n", "\nEND\n", "-0", "9223372036854775808"];
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..3000 {
        let random = &mut Random::new(seed);
        let schema = schema(random.pick(&LAYOUTS), random.below(3) == 0);
        let style = random.pick(&[Style::Lenient, Style::Lenient, Style::FreeForm, Style::Strict]);
        let sentinel = Sentinel::new(random.pick(&["0", "0 0", "-1", "END"]));
        let has_sentinel = random.below(3) == 0 && sentinel.words.len() <= schema.fields.len();
        let (separator, line_end) = match style {
            Style::Strict => (" ", "\n"),
            Style::FreeForm => (random.pick(&[" ", "\n"]), random.pick(&["\n", "\r\n", " "])),
            Style::Lenient => (random.pick(&[" ", " ", "\t", ",", ", "]), {
                let others = ["\n\n", "\r\n\r\n", "\r\r", ",\n", " \n\r"];
                let choices = random.pick(&[&LINE_ENDS, &LINE_ENDS, &others]);
                random.pick(choices)
            }),
        };
        let grammar = Grammar {
            separator: separator.starts_with(',').then_some(b','),
            sentinel: has_sentinel.then_some(&sentinel),
            ..Grammar::new(&schema, style)
        };

        let count = 1 + random.below(1000 / schema.fields.len());
        let bits = 1 + random.below(if schema.fields[0].wide { 127 } else { 64 });
        let signed = random.below(2) == 0;
        let cases = random_cases(random, &schema, count, bits, signed);
        let mut text = written(&schema, &cases, separator, line_end);
        if has_sentinel {
            text.extend((sentinel.line() + line_end).bytes());
        }
        for _ in 0..random.below(3) {
            let at = random.below(text.len().max(1));
            let choices = random.pick(&[&intruders[..], &intruders, &long_intruders]);
            text.splice(at..text.len().min(at + random.below(2)), random.pick(choices).bytes());
        }

        let expected = parsed(grammar, None, &text, ROWS);
        *if expected.1.is_ok() { &mut accepted } else { &mut refused } += 1;
        for cpu in Cpu::available() {
            let found = parsed(grammar, Some(cpu), &text, random.pick(&[3, 100, ROWS, ROWS]));
            assert_eq!(found.1, expected.1, "seed {seed} on {cpu:?}");
            assert!(found.0 == expected.0, "seed {seed} on {cpu:?}");
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn the_limits_of_a_field_are_exact() {
    for (wide, least, most) in
        [(false, i64::MIN.into(), i64::MAX.into()), (true, i128::MIN, i128::MAX)]
    {
        let schema = schema(&[1], wide);
        for cpu in Cpu::available() {
            let read = |text: String| {
                let grammar = Grammar::new(&schema, Style::Lenient);
                let (cases, end) = parsed(grammar, Some(cpu), text.as_bytes(), ROWS);
                end.map(|_| cases.concat()).map_err(|error| error.offset)
            };
            assert_eq!(read(format!("1\n{most}\n-{most}\n")), Ok(vec![1, most, -most]));
            assert_eq!(read(format!("1\n{least}\n")), Ok(vec![1, least]));
            assert_eq!(read(format!("1\n{}\n", least.unsigned_abs())), Err(2));
            assert_eq!(read(format!("-1\n{}\n", least.unsigned_abs())), Err(3));
            assert_eq!(read(format!("1\n-{}\n", least.unsigned_abs() + 1)), Err(2));
            assert_eq!(read(format!("1\n{most}0\n")), Err(2));
        }
    }
}

/// Some fields in any order, among columns that are ignored.
fn random_selection(random: &mut Random, fields: usize) -> ColumnChoice {
    let mut columns: Vec<_> = (0..random.below(3)).map(|_| None).collect();
    for field in 0..fields {
        columns.insert(random.below(columns.len() + 1), Some(field));
    }
    ColumnChoice {
        columns,
        ignores_extra: random.one_in(2),
        comment: random.pick(&[None, Some(b'#')]),
    }
}

fn written_as_table(random: &mut Random, grammar: Grammar, cases: &[Vec<i128>]) -> Vec<u8> {
    let (selection, gap) =
        (grammar.selection.unwrap(), char::from(grammar.separator.unwrap_or(b' ')));
    let quoted = format!("\"7{gap}\"\"8\"");
    let long = "7x".repeat(70);
    let others = ["5", "-1.5", &long, "é", "", "a b", &quoted];
    let others = &others[..if grammar.separator.is_some() { others.len() } else { 4 }];
    let mut text = String::new();
    for case in cases {
        let extra = vec![None; if selection.ignores_extra { random.below(3) } else { 0 }];
        let cell = |field: &Option<usize>| {
            field.map_or_else(|| random.pick(others).to_owned(), |field| case[field].to_string())
        };
        let cells: Vec<_> = selection.columns.iter().chain(&extra).map(cell).collect();
        text += &cells.join(&gap.to_string());
        text +=
            selection.comment.map_or("", |_| random.pick(&["", "", "#", " # 1,\"2#", "\n# 3 4"]));
        text += random.pick(&["\n", "\n", "\r\n", "\n\n"]);
    }
    text.into_bytes()
}

#[test]
#[ignore = "slow"]
fn both_parsers_agree_on_tables_and_a_sound_one_needs_only_the_fast() {
    let intruders =
        ["", "", "-", "0", " ", "\n", "\r", "\t", ",", "\"", "#", "\x1a", "\u{a0}", "x"];
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..20_000 {
        let random = &mut Random::new(seed);
        let schema = schema(random.pick(&LAYOUTS[..3]), false);
        let selection = random_selection(random, schema.fields.len());
        let grammar = Grammar {
            separator: random.pick(&[None, Some(b','), Some(b'\t')]),
            selection: Some(&selection),
            ..Grammar::new(&schema, Style::Lenient)
        };
        // The sieve carries its state from batch to batch only in a long table.
        let most = if random.one_in(10) { 2 * ROWS } else { 30 };
        let (count, bits) = (1 + random.below(most), random.pick(&[2, 8, 63]));
        let cases = random_cases(random, &schema, count, bits, true);
        let mut text = written_as_table(random, grammar, &cases);
        let cpu = random.pick(&Vec::from_iter(Cpu::available()));
        let (mut parser, mut cursor) = (FastParser::new(grammar, cpu), Cursor::default());
        let (mut chunk, mut found) = (Cases::new(schema.fields.len()), Vec::new());
        while parser.fill(&text, &mut cursor, ROWS, &mut chunk) {
            found.extend(values(&chunk));
        }
        assert!(found == cases, "seed {seed} on {cpu:?}: {} cases", found.len());

        let at = random.below(text.len());
        for _ in 0..=random.below(3) {
            let at = text.len().min(at + random.below(6));
            text.splice(at..text.len().min(at + random.below(3)), random.pick(&intruders).bytes());
        }
        let expected = parsed(grammar, None, &text, ROWS);
        *if expected.1.is_ok() { &mut accepted } else { &mut refused } += 1;
        let found = parsed(grammar, Some(cpu), &text, random.pick(&[3, ROWS]));
        assert_eq!(found, expected, "seed {seed} on {cpu:?}");
    }
    assert!(accepted > 3000 && refused > 3000, "{accepted} accepted, {refused} refused");
}

#[test]
#[ignore = "slow"]
fn a_rare_quotation_mark_counts_wherever_a_batch_ends() {
    let (schema, batch_len) = (schema(&[1], false), batch::BATCH * crate::arch::index::STEP);
    let selection =
        ColumnChoice { columns: vec![None, Some(0)], ignores_extra: true, comment: None };
    let grammar = Grammar {
        separator: Some(b','),
        selection: Some(&selection),
        ..Grammar::new(&schema, Style::Lenient)
    };
    let rows = format!("{},1\n", "x".repeat(61)).repeat(2 * batch_len / 64);
    let long = format!("\"{}\",2", ",3".repeat(batch_len));
    for rare in ["\"a,3,\",2", " \"a,3,\",2", "a\"b,2,\",3", "\"a\"\",3,\",2", "\"a,3", &long] {
        for shift in 0..256 {
            let (before, gap) = (&rows[..batch_len - 256], "x".repeat(shift));
            let text = format!("{before}{gap},1\n{rare}\n{rows}{rare}\n{rows}").into_bytes();
            let expected = parsed(grammar, None, &text, ROWS);
            for cpu in Cpu::available() {
                assert_eq!(parsed(grammar, Some(cpu), &text, ROWS), expected, "{shift} on {cpu:?}");
            }
        }
    }
}
