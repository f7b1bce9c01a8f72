//! Uses every public item of the released library.

use casemill::*;

struct Parity;

impl Kernel for Parity {
    type Scratch = Vec<i128>;

    fn words(&self) -> &[&str] {
        &["even", "odd"]
    }

    fn solve(
        &self,
        sums: &mut Vec<i128>,
        cases: &Cases,
        answers: &mut Answers,
    ) -> Result<(), Rejection> {
        // All columns of a chunk have the same lanes.
        assert!(both::<i32>(cases) || both::<i64>(cases) || both::<i128>(cases));
        sums.clear();
        sums.extend((0..cases.rows()).map(|row| cases.value(row, 0) + cases.value(row, 1)));
        for (row, answer) in answers.column::<i32>().iter_mut().enumerate() {
            if sums[row] < 0 {
                return Err(Rejection::new(row, 1, "negative"));
            }
            *answer = (sums[row] & 1) as i32;
        }
        Ok(())
    }
}

fn both<T: Lane>(cases: &Cases) -> bool {
    cases.column::<T>(0).is_some() && cases.column::<T>(1).is_some()
}

fn shareable<T: Send + Sync>(_: &T) {}

#[test]
#[allow(unsafe_code)]
fn a_program_against_the_released_library_runs() -> Result<(), Box<dyn std::error::Error>> {
    let parity = Problem::new("parity", &["a", "b"], Parity)?;
    shareable(&parity);
    assert_eq!((parity.name(), parity.fields().collect::<Vec<_>>()), ("parity", vec!["a", "b"]));
    let solver = Solver::new(&parity).threads(2).backend(Backend::Portable).framing(Framing::Eof);
    let mut output = Vec::new();
    let text = &b"1 5000000000\n2 2\n1 -9\n"[..];
    let error = solver.clone().solve(Input::reader(text).named("in"), &mut output).unwrap_err();
    shareable(&error);
    assert_eq!(output, b"odd\neven\n");
    assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::Data, Some(3), Some(3)));
    assert!(error.io_error().is_none());

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("sum.py");
    std::fs::write(&path, "\"\"\"Sum.\"\"\"\ndef solve(a, b):\n    return a + b\n")?;
    let sum = Problem::from_path(&path)?;
    let mut output = Vec::new();
    let summary: Summary =
        Solver::new(&sum).free_form(true).solve(Input::slice(b"2 1\n2 3 4"), &mut output)?;
    assert_eq!(
        (sum.title(), &output[..], summary.cases(), summary.bytes()),
        ("Sum.", &b"3\n7\n"[..], 2, 9)
    );
    assert!(
        summary.backend().is_available() && summary.threads() == 1 && summary.warnings().is_empty()
    );
    assert_eq!(Problem::from_source("bad.py", "def solve(").unwrap_err().kind(), ErrorKind::Usage);

    std::fs::write(&path, "1 1 4 5\n")?;
    let file = std::fs::File::open(&path)?;
    let mut output = Vec::new();
    // SAFETY: nothing changes the file meanwhile.
    let input = unsafe { Input::map(file) };
    Solver::new(&Problem::builtin(Problem::BUILTINS[0])?).solve(input, &mut output)?;
    assert_eq!(output, b"Monke\n");
    Ok(())
}
