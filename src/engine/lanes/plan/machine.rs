//! Runs a plan: one dispatch for each instruction, then a plain loop that the compiler vectorises.

use super::lockstep::{self, GROUP};
use super::{Action, ColumnInstruction, Operand, Plan, Plans};
use crate::arch::{Cpu, on_cpu};
use crate::engine::arithmetic::{Binary, Integer, Unary, checked};
use crate::schema::{Cases, Column, Width, with_lane};

/// One thread's registers.
pub(crate) struct PlanRunner<'p> {
    plans: &'p Plans,
    cpu: Cpu,
    /// Boxed, so that a result takes its register's place without being copied.
    #[allow(clippy::vec_box)]
    registers: Vec<Box<Column>>,
    result: Box<Column>,
    /// Those of the `current` plan, which stay from one chunk to the next.
    constants: Vec<Column>,
    current: Option<&'p Plan>,
}

impl<'p> PlanRunner<'p> {
    pub fn new(plans: &'p Plans, cpu: Cpu) -> Self {
        let (result, [registers, constants]) = (Box::new(Column::new()), plans.columns());
        let (registers, constants) =
            (vec![result.clone(); registers], vec![Column::new(); constants]);
        Self { plans, cpu, registers, result, constants, current: None }
    }

    /// Fills `outputs`, and returns whether every requirement held in every row.
    pub fn run(&mut self, cases: &Cases, outputs: &mut [Column]) -> bool {
        let (plan, rows) = (self.plans.for_magnitude(cases.magnitude), cases.rows());
        let Self { registers, result, constants, current, .. } = self;
        if current.replace(plan).is_none_or(|last| !std::ptr::eq(last, plan)) {
            for (column, &(value, width)) in constants.iter_mut().zip(&plan.constants) {
                with_lane!(width, T => column.lanes_mut::<T>().fill(value as T));
            }
        }
        on_cpu!(self.cpu, _ => {
            let mut all_held = true;
            for instruction in &plan.instructions {
                let column = inlined(#[inline(always)] |index| {
                    read(instruction.operands[index], cases, registers, constants)
                });
                all_held &= with_lane!(instruction.width, T => {
                    execute::<T>(instruction, column, rows, result)
                });
                std::mem::swap(result, &mut registers[instruction.register]);
            }
            for (output, &(operand, width)) in outputs.iter_mut().zip(&plan.outputs) {
                let values = read(operand, cases, registers, constants);
                output.assign(values, narrowed(values, width, rows), rows);
            }
            all_held
        })
    }
}

/// A closure can have an attribute only as an argument.
#[inline(always)]
fn inlined<R, F: Fn(usize) -> R>(closure: F) -> F {
    closure
}

#[inline(always)]
fn read<'a>(
    operand: Operand,
    cases: &'a Cases,
    registers: &'a [Box<Column>],
    constants: &'a [Column],
) -> &'a Column {
    match operand {
        Operand::Field(field) => &cases.columns[field],
        Operand::Register(register) => &registers[register],
        Operand::Constant(constant) => &constants[constant],
    }
}

/// Values are often smaller than can be proved, and narrow ones print much faster.
#[inline(always)]
fn narrowed(values: &Column, width: Width, rows: usize) -> Width {
    match width {
        Width::W64 if values.all_within(rows, i32::MIN.into(), i32::MAX.into()) => Width::W32,
        Width::W128 if values.all_within(rows, i64::MIN.into(), i64::MAX.into()) => Width::W64,
        _ => width,
    }
}

/// Evaluates `$body` with `$known` a constant equal to `$value`, so that each gets its own loop.
macro_rules! for_known {
    (
        $value:expr, $kind:ident [$($variant:ident)*],
        $known:ident => $body:expr $(, else $other:expr)?
    ) => {
        match $value {
            $($kind::$variant => {
                const $known: $kind = $kind::$variant;
                $body
            })*
            $(_ => $other)?
        }
    };
}

/// Returns false if a requirement fails.
#[inline(always)]
fn execute<'a, T: Integer>(
    instruction: &ColumnInstruction,
    column: impl Fn(usize) -> &'a Column,
    rows: usize,
    result: &mut Column,
) -> bool {
    // Whole groups need no scalar tail. The extra rows may hold anything: every operation is total.
    let padded = if T::WIDTH == Width::W128 { rows } else { rows.next_multiple_of(GROUP) };
    let operand = inlined(
        #[inline(always)]
        |index| &column(index).lanes::<T>()[..padded],
    );
    let out = &mut result.lanes_mut::<T>()[..padded];
    if let Some(truth) = instruction.guard {
        let conditions = operand(instruction.operands.len() - 1)[..rows].iter();
        if !conditions.fold(false, |any, &value| any | ((value != T::default()) == truth)) {
            return true;
        }
    }
    match instruction.action {
        Action::Convert => result.assign(column(0), T::WIDTH, padded),
        Action::Unary(operation) => for_known!(operation, Unary [Abs BitLength BitCount Isqrt],
            KNOWN => map(out, [operand(0)], #[inline(always)] |[a]| a.unary(KNOWN))),
        Action::Binary(Binary::Gcd) if T::WIDTH == Width::W32 => {
            lockstep::gcd(out, [operand(0), operand(1)]);
        }
        Action::Binary(operation) => for_known!(operation, Binary [
            Add Subtract Multiply Divide Modulo Power ShiftLeft ShiftRight And Or Xor Min Max
            Gcd Less AtMost Equal Unequal
        ],
        KNOWN => map(out, [operand(0), operand(1)], #[inline(always)] |[a, b]| {
            a.binary(KNOWN, b)
        })),
        Action::Fits(operation) => map(out, [operand(0), operand(1)], |[a, b]| {
            T::wrap(checked(operation, a.wide(), b.wide()).is_some().into())
        }),
        Action::DivideBy(reciprocal) => map(out, [operand(0)], |[a]| a.quotient_by(reciprocal)),
        Action::ModuloBy(reciprocal, divisor) => map(out, [operand(0)], |[a]| {
            let multiple = a.quotient_by(reciprocal).binary(Binary::Multiply, T::wrap(divisor));
            a.binary(Binary::Subtract, multiple)
        }),
        Action::Select => map(out, [operand(0), operand(1), operand(2)], |[condition, a, b]| {
            std::hint::select_unpredictable(condition != T::default(), a, b)
        }),
        Action::SelectBy(relation) => for_known!(relation, Binary [Less AtMost Equal Unequal],
            KNOWN => map(out, [operand(0), operand(1), operand(2), operand(3)], #[inline(always)] |[left, right, a, b]| {
                std::hint::select_unpredictable(left.binary(KNOWN, right) != T::default(), a, b)
            }),
            else {}),
        Action::Distance => map(
            out,
            [operand(0), operand(1)],
            #[inline(always)]
            |[a, b]| a.binary(Binary::Subtract, b).unary(Unary::Abs),
        ),
        Action::MultiplyAdd => map(
            out,
            [operand(0), operand(1), operand(2)],
            #[inline(always)]
            |[a, b, c]| a.binary(Binary::Multiply, b).binary(Binary::Add, c),
        ),
        Action::PowerModulo => {
            lockstep::powers_modulo(&mut out[..rows], [operand(0), operand(1), operand(2)]);
        }
        Action::LookUp(ref table) => map(out, [operand(0)], |[index]| {
            T::wrap(table[(index.wide() as usize).min(table.len() - 1)])
        }),
        Action::Require(relation) => {
            let pairs = operand(0)[..rows].iter().zip(operand(1));
            return for_known!(relation, Binary [Less AtMost Equal Unequal],
                KNOWN => pairs.fold(true, |all, (&a, &b)| {
                    all & (a.binary(KNOWN, b) != T::default())
                }),
                else false);
        }
    }
    true
}

/// Takes one to four `operands`.
#[inline(always)]
fn map<T: Copy, const N: usize>(out: &mut [T], operands: [&[T]; N], apply: impl Fn([T; N]) -> T) {
    // With a bounds check left in the loop, the compiler would do its last rows one by one.
    let [first, second, third, last] =
        [0, 1.min(N - 1), 2.min(N - 1), N - 1].map(|index| operands[index]);
    for ((((lane, &a), &b), &c), &d) in out.iter_mut().zip(first).zip(second).zip(third).zip(last) {
        *lane = apply(std::array::from_fn(|index| [a, b, c, d][index]));
    }
}
