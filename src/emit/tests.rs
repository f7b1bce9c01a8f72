use super::*;
use crate::padding::Align;

/// Each power of ten and of two with its neighbours, in both signs.
fn edge_values() -> Vec<i128> {
    let powers = (0..39).map(|power| 10i128.pow(power)).chain((0..127).map(|power| 1 << power));
    let near = powers.flat_map(|power| [power - 1, power, power + 1, power / 7]);
    near.flat_map(|value| [value, -value]).chain([i128::MIN, i128::MAX]).collect()
}

fn column(values: &[i128], width: Width) -> Column {
    let mut column = Column::new();
    with_lane!(width, T => {
        for (lane, &value) in column.lanes_mut::<T>().iter_mut().zip(values) {
            *lane = T::wrap(value);
        }
    });
    column
}

fn emitted(cpu: Cpu, parts: &[Part], columns: &[Column], rows: usize, before: u64) -> String {
    let (mut text, mut ends) = (Text::default(), Vec::new());
    let mut emitter = Emitter::new(&parts.iter().cloned().collect(), cpu).keeping_rows_apart();
    emitter.emit(columns, rows, before, &mut text);
    emitter.row_ends(rows, 0, &mut ends);
    let newlines = memchr::memchr_iter(b'\n', text.as_bytes());
    assert_eq!(ends, newlines.map(|at| at + 1).collect::<Vec<_>>());
    String::from_utf8(text.as_bytes().to_vec()).unwrap()
}

#[test]
fn numbers_read_as_the_standard_library_writes_them() {
    let pad = |width, fill, align| Padding { width, fill, align };
    type Format = fn(&i128) -> String;
    let formats: [(Padding, Format); 6] = [
        (Padding::NONE, |value| format!("{value}\n")),
        (pad(2, b'0', Align::AfterSign), |value| format!("{value:02}\n")),
        (pad(11, b'0', Align::AfterSign), |value| format!("{value:011}\n")),
        (pad(70, b'0', Align::AfterSign), |value| format!("{value:070}\n")),
        (pad(6, b'*', Align::Centre), |value| format!("{value:*^6}\n")),
        (pad(6, b' ', Align::Left), |value| format!("{value:<6}\n")),
    ];
    for cpu in Cpu::available() {
        for width in [Width::W32, Width::W64, Width::W128] {
            let mut values = edge_values();
            values.retain(|&value| Width::holding(bits_of(value)) <= width);
            for (chunk, (padding, format)) in
                values.chunks(ROWS).flat_map(|chunk| formats.map(|f| (chunk, f)))
            {
                let parts =
                    [Part::Number { column: 0, guard: None, padding }, Part::Literal("\n".into())];
                let text = emitted(cpu, &parts, &[column(chunk, width)], chunk.len(), 0);
                assert_eq!(text, chunk.iter().map(format).collect::<String>(), "{cpu:?} {width:?}");
            }
        }
    }
}

#[test]
fn lone_numbers_read_as_the_standard_library_writes_them() {
    let mut edges = edge_values();
    edges.retain(|&value| i32::try_from(value).is_ok());
    let chunks = edges.chunks(ROWS).chain(edges.chunks(1)).map(<[_]>::to_vec);
    let short = (0..=ROWS as i128).map(|rows| (0..rows).map(|row| row * rows / 6).collect());
    for values in chunks.chain(short) {
        for (cpu, suffix) in Cpu::available().flat_map(|cpu| ["\n", " m\r\n"].map(|s| (cpu, s))) {
            let number = Part::Number { column: 0, guard: None, padding: Padding::NONE };
            let template = [number, Part::Literal(suffix.into())].into_iter().collect();
            let (mut emitter, mut text) = (Emitter::new(&template, cpu), Text::default());
            assert!(emitter.lone_numbers.is_some());
            emitter.emit(&[column(&values, Width::W32)], values.len(), 0, &mut text);
            let lines: String = values.iter().map(|value| format!("{value}{suffix}")).collect();
            assert_eq!(text.as_bytes(), lines.as_bytes(), "{cpu:?}");
        }
    }
}

#[test]
fn phrases_read_as_their_words_do() {
    let indices: Vec<_> = (0..ROWS as i128).map(|row| row * row / 7 + row / 5).collect();
    for words in [&["Potato", "Monke"][..], &["0", "1", "2", "-1"], &["", "7 bytes", "x"]] {
        let indices: Vec<_> = indices.iter().map(|index| index % words.len() as i128).collect();
        for (cpu, rows) in Cpu::available().flat_map(|cpu| (0..=ROWS).map(move |rows| (cpu, rows)))
        {
            let mut emitter = Emitter::new(&Template::line(words), cpu);
            let mut text = Text::default();
            assert!(emitter.phrases.is_some());
            emitter.emit(&[column(&indices, Width::W32)], rows, 0, &mut text);
            let lines = indices[..rows].iter().map(|&index| format!("{}\n", words[index as usize]));
            assert_eq!(text.as_bytes(), lines.collect::<String>().as_bytes());
        }
    }
}

#[test]
fn parts_are_stitched_in_order_whatever_their_length() {
    for (cpu, length) in Cpu::available().flat_map(|cpu| (0..100).map(move |length| (cpu, length)))
    {
        let word = "w".repeat(length);
        let parts = [
            Part::Literal("Case #".into()),
            Part::CaseNumber,
            Part::Literal(": ".into()),
            Part::Word { column: 0, words: vec![word.clone(), "-".into()] },
            Part::Number { column: 1, guard: Some(0), padding: Padding::NONE },
            Part::Literal("\n".into()),
        ];
        let columns = [column(&[0, 1], Width::W32), column(&[5, 6], Width::W64)];
        assert_eq!(
            emitted(cpu, &parts, &columns, 2, i32::MAX as u64 - 1),
            format!("Case #2147483647: {word}\nCase #2147483648: -6\n")
        );
    }
}

#[test]
fn a_single_number_is_written_as_the_standard_library_would() {
    let mut random = crate::random::Random::new(0);
    let powers = (0..19).flat_map(|exponent| [-1, 0, 1].map(|step| 10i128.pow(exponent) + step));
    let any = (0..100_000).map(|round| random.bits() as i128 >> (round % 128));
    for value in powers.chain(any).chain(0..20_000).chain([i64::MAX.into(), 1 << 63]) {
        let mut text = Text::default();
        text.push_integer(value);
        text.push_integer(!value + 1);
        text.push_integer_line(value);
        assert_eq!(text.as_bytes(), format!("{value}{}{value}\n", -value).as_bytes());
    }
}
