//! The formula that turns a chunk of cases into a chunk of answers.

use crate::arch::on_cpu;
use crate::engine::{Evaluator, Program, Rejection, WorkerContext};
use crate::schema::{Answers, Cases};

/// A formula over columns, for [`Problem::new`](crate::Problem::new).
///
/// [`solve`](Self::solve) is called from several threads, with chunks in no particular order and
/// now and then with the same cases twice. Mark it `#[inline(always)]` to have its loops compiled
/// for the running CPU's vector instructions.
///
/// ```
/// use casemill::{Answers, Cases, Input, Kernel, Problem, Rejection, Solver};
///
/// struct Quotient;
///
/// impl Kernel for Quotient {
///     type Scratch = ();
///
///     fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
///         for (row, answer) in answers.column::<i128>().iter_mut().enumerate() {
///             let quotient = cases.value(row, 0).checked_div(cases.value(row, 1));
///             *answer = quotient.ok_or_else(|| Rejection::new(row, 1, "b is 0"))?;
///         }
///         Ok(())
///     }
/// }
///
/// let problem = Problem::new("quotient", &["a", "b"], Quotient)?;
/// let mut output = Vec::new();
/// let result = Solver::new(&problem).solve(Input::slice(b"2\n7 2\n1 0\n"), &mut output);
/// assert_eq!(output, b"3\n");
/// assert_eq!(result.unwrap_err().to_string(), "3:3: b is 0");
/// # Ok::<(), casemill::Error>(())
/// ```
pub trait Kernel: Send + Sync {
    /// Working memory that each thread keeps from one chunk to the next.
    type Scratch: Default;

    /// If there are any, each answer is the index of the word to print. Else it is the number.
    fn words(&self) -> &[&str] {
        &[]
    }

    /// Answers every case, or rejects the first that has no answer and answers those before it.
    fn solve(
        &self,
        scratch: &mut Self::Scratch,
        cases: &Cases,
        answers: &mut Answers,
    ) -> Result<(), Rejection>;
}

impl<K: Kernel> Program for K {
    fn evaluator<'a>(&'a self, WorkerContext { cpu, .. }: WorkerContext<'a>) -> Evaluator<'a> {
        let mut scratch = K::Scratch::default();
        Box::new(move |cases, answers| {
            answers.rows = cases.rows();
            on_cpu!(cpu, _ => {
                let outcome = self.solve(&mut scratch, cases, answers);
                let answered = outcome.as_ref().map_or_else(|bad| bad.row, |()| cases.rows());
                check_indices(answers, answered.min(cases.rows()), self.words().len()).and(outcome)
            })
        })
    }
}

#[inline(always)]
fn check_indices(answers: &Answers, rows: usize, words: usize) -> Result<(), Rejection> {
    let column = &answers.columns[0];
    if words == 0 || column.all_within(rows, 0, words as i128 - 1) {
        return Ok(());
    }
    let row = (0..rows).find(|&row| !(0..words as i128).contains(&column.get(row))).unwrap_or(0);
    let message = format!("the kernel answered {}, which is none of its words", column.get(row));
    Err(Rejection::new(row, 0, message))
}
