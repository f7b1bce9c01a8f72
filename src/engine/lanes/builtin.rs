//! The built-in problems as branchless loops, exact for all 64-bit fields.

use std::sync::Arc;

use super::{Formula, Kernel, LaneSolution};
use crate::emit::Template;
use crate::engine::{Evaluator, Program, Rejection, WorkerContext};
use crate::schema::{Answers, Cases};

/// A problem file, and a kernel that does in one pass what the file's plan does in several.
pub(crate) struct BuiltinProblem {
    pub name: &'static str,
    pub source: &'static str,
    /// Given the compiled file, returns what answers in its place.
    pub kernel: fn(Arc<Formula>) -> LaneSolution,
}

macro_rules! builtin {
    ($name:literal, $kernel:expr) => {
        BuiltinProblem {
            name: $name,
            source: include_str!(concat!("../../../data/problems/", $name, ".py")),
            kernel: |formula| LaneSolution {
                program: Arc::new(ExplainedKernel { kernel: $kernel, formula }),
                template: Template::line($kernel.words()),
            },
        }
    };
}

pub(crate) const BUILTINS: [BuiltinProblem; 3] =
    [builtin!("knight", Knight), builtin!("bishop", Bishop), builtin!("krug", Krug)];

/// A kernel that only notices a bad case, and the formula that says which it is and why.
struct ExplainedKernel<K> {
    kernel: K,
    formula: Arc<Formula>,
}

impl<K: Kernel> Program for ExplainedKernel<K> {
    fn evaluator<'a>(&'a self, context: WorkerContext<'a>) -> Evaluator<'a> {
        let mut evaluate = self.kernel.evaluator(context);
        Box::new(move |cases, answers| {
            evaluate(cases, answers).map_err(|_| self.formula.first_rejection(cases, false))
        })
    }
}

/// Evaluates `$body` with the fields as equally long slices of `$lane`, in the chunk's own lanes.
macro_rules! with_fields {
    ($cases:ident, [$($field:ident),*]: $lane:ident => $body:expr) => {
        if $cases.column::<i32>(0).is_some() {
            with_fields!(@as i32, $cases, [$($field),*]: $lane => $body)
        } else {
            with_fields!(@as i64, $cases, [$($field),*]: $lane => $body)
        }
    };
    (@as $type:ty, $cases:ident, [$($field:ident),*]: $lane:ident => $body:expr) => {{
        type $lane = $type;
        let rows = $cases.rows();
        let mut columns = $cases.columns.iter().map(|column| &column.lanes::<$lane>()[..rows]);
        $(let $field = &columns.next().unwrap_or_default()[..rows];)*
        $body
    }};
}

struct Knight;

impl Kernel for Knight {
    type Scratch = ();

    fn words(&self) -> &[&str] {
        &["Potato", "Monke"]
    }

    #[inline(always)]
    fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
        let answers = &mut answers.column::<i32>()[..cases.rows()];
        with_fields!(cases, [x1, y1, x2, y2]: T => for row in 0..cases.rows() {
            answers[row] = i32::from((x1[row] ^ y1[row] ^ x2[row] ^ y2[row]) & 1 != 0);
        });
        Ok(())
    }
}

struct Bishop;

impl Kernel for Bishop {
    type Scratch = ();

    fn words(&self) -> &[&str] {
        &["0", "1", "2", "-1"]
    }

    #[inline(always)]
    fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
        let answers = &mut answers.column::<i32>()[..cases.rows()];
        with_fields!(cases, [x1, y1, x2, y2]: T => for row in 0..cases.rows() {
            // A distance needs one bit more than a field, which the unsigned type has.
            let (across, up) = (x1[row].abs_diff(x2[row]), y1[row].abs_diff(y2[row]));
            // Each condition implies the one before it, so their sum tells them apart.
            let (moved, off_diagonal) = (across | up != 0, across != up);
            let other_colour = (across ^ up) & 1 != 0;
            answers[row] = i32::from(moved) + i32::from(off_diagonal) + i32::from(other_colour);
        });
        Ok(())
    }
}

struct Krug;

impl Kernel for Krug {
    type Scratch = ();

    #[inline(always)]
    fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
        let all_on_board = with_fields!(cases, [n, r_krug, c_krug, r_doran, c_doran]: T => {
            let answers = &mut answers.column::<T>()[..cases.rows()];
            let mut all_on_board = true;
            for row in 0..cases.rows() {
                let n = n[row];
                let chase = |krug: T, doran: T| {
                    let wall = if krug < doran { doran } else { n.wrapping_sub(doran) };
                    if krug == doran { 0 } else { wall }
                };
                let along_rows = chase(r_krug[row], r_doran[row]);
                answers[row] = along_rows.max(chase(c_krug[row], c_doran[row]));
                // A negative coordinate reads as a huge unsigned one.
                let within = |coordinate: T| coordinate.cast_unsigned() <= n.cast_unsigned();
                all_on_board &= (n >= 1)
                    & within(r_krug[row])
                    & within(c_krug[row])
                    & within(r_doran[row])
                    & within(c_doran[row]);
            }
            all_on_board
        });
        if all_on_board { Ok(()) } else { Err(Rejection::new(0, 0, "")) }
    }
}
