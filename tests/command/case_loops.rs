//! A script's loop over cases gives the same on every route as in order, and as under CPython.

use std::io::Read;

use crate::inputs::Random;
use casemill::{Input, internals::Script};

const MEMORY: usize = 256 << 20;
/// A limit keeps every loop in order.
const STEPS: u64 = 1 << 40;

/// It is given a Python expression on each line, and prints the value in hexadecimal.
const DRIVER: &str = r#"
import io, random, sys

def printed(source, data=b""):
    real = sys.stdin, sys.stdout
    sys.stdin, sys.stdout = io.TextIOWrapper(io.BytesIO(data), "utf-8"), io.StringIO()
    try:
        try:
            exec(source, {"__name__": "__main__", "r": random.Random(1).randint})
        except SystemExit:
            pass
        return sys.stdout.getvalue()
    except Exception:
        return "failed"
    finally:
        sys.stdin, sys.stdout = real

for line in sys.stdin.readlines():
    print(eval(line).encode().hex())
"#;

fn evaluate(expressions: impl Iterator<Item = String>) -> Option<Vec<String>> {
    let printed = crate::python::run(DRIVER, &expressions.map(|it| it + "\n").collect::<String>())?;
    let bytes = |digits: &str| {
        (0..digits.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
            .collect()
    };
    Some(printed.lines().map(|digits| String::from_utf8(bytes(digits)).unwrap()).collect())
}

/// The `clean` input first, then as people save it, and then with one line damaged.
fn variants(clean: &str, random: &mut Random) -> Vec<String> {
    let mut all = vec![
        clean.into(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \n"),
        clean.replace(' ', "\t "),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\r\r\n"),
        clean.replace('\n', "\n\n"),
        clean.trim_end().into(),
        clean[..clean.len() / 2].into(),
        format!("{clean}{clean}"),
        format!("{clean}the end\n"),
    ];
    let words = [
        "0", "1_0", "+7", "007", "-0", "x", "1.0", "", "3 4", "2\n", "2\r", "\u{663}", "1,2",
        "5 # five",
    ];
    for word in words.into_iter().chain(
        ["9223372036854775807", "-99999999999999999999999"]
            .into_iter()
            .filter(|_| clean.contains('-')),
    ) {
        let mut lines: Vec<_> = clean.lines().map(String::from).collect();
        let at = 1 + random.below(lines.len() - 1);
        let start = lines[at].rfind(' ').map_or(0, |space| space + 1);
        lines[at].replace_range(start.., word);
        all.push(lines.join("\n") + "\n");
    }
    all
}

/// It gives a few hundred bytes at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(701);
        self.0.read(&mut buffer[..len])
    }
}

/// Each script is named after its route, and is followed by a program that prints its input. One
/// that prints a minus sign may be given huge numbers.
fn compare_routes(route: &str, expected: &str) {
    let sections = include_str!("../scripts/loops.txt")
        .split("\n# === ")
        .filter_map(|it| it.strip_prefix(route));
    let scripts: Vec<_> = sections
        .map(|section| {
            let (name, rest) = section.split_once('\n').unwrap();
            (name, rest.split_once("# --- input\n").unwrap())
        })
        .collect();
    assert!(scripts.len() > 5);
    let Some(inputs) =
        evaluate(scripts.iter().map(|(_, (_, maker))| format!("printed({maker:?})")))
    else {
        return;
    };
    let mut random = Random::new(1);
    for ((name, (source, _)), clean) in scripts.into_iter().zip(inputs) {
        let inputs = variants(&clean, &mut random);
        let answers =
            evaluate(inputs.iter().map(|input| format!("printed({source:?}, {input:?}.encode())")))
                .unwrap();
        let [in_order, routed] =
            [Some(STEPS), None].map(|steps| Script::new(source, steps, MEMORY, false).unwrap());
        for (index, (input, answer)) in inputs.iter().zip(answers).enumerate() {
            let context = format!("{route}{name}, input {index}");
            let (output, ending) = in_order.run(Input::slice(input.as_bytes()), 1, 1 << 16);
            let ours =
                if ending.is_ok() { String::from_utf8_lossy(&output) } else { "failed".into() };
            assert!(ours == answer && (index > 0 || ending.is_ok()), "{context}: {ending:?}");
            for (threads, block_len, is_streamed) in
                [(2, 1 << 16, false), (3, 40, false), (1, 300, false), (2, 100, true)]
            {
                let input = if is_streamed {
                    Input::reader(Trickle(input.as_bytes()))
                } else {
                    Input::slice(input.as_bytes())
                };
                let (routed_output, taken) = routed.run(input, threads, block_len);
                let [error, due] =
                    [&taken, &ending].map(|it| it.as_ref().err().map(ToString::to_string));
                assert!(
                    routed_output == output && error == due,
                    "{context}, blocks of {block_len}: {error:?}"
                );
                assert!(
                    index > 1 || taken.as_ref().unwrap().starts_with(expected),
                    "{context}: {taken:?}"
                );
            }
        }
    }
}

#[test]
fn formulas_run_in_lanes() {
    compare_routes("lanes: ", "lanes");
}

#[test]
fn other_independent_cases_run_on_all_threads() {
    compare_routes("threads: ", "native, on the pipeline");
}

#[test]
fn cases_that_only_look_independent_run_in_order() {
    compare_routes("order: ", "native, in order");
}
