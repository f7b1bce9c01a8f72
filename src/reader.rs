//! Rows of integers for the library's user, without a problem to answer.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::arch::{Backend, Cpu, on_cpu};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::parse::ColumnChoice;
use crate::parse::head::StatedForm;
use crate::pipeline::{Collector, Pass, Share, Stages, Tuning};
use crate::schema::{Cases, Framing, MAX_FIELDS, Schema, Storage, Style, with_lane};

/// Reads lines of 64-bit integers, as fast as a [`Solver`](crate::Solver) and with the same checks.
///
/// Blank lines are skipped. Nothing is guessed: a header or a count has to be
/// [skipped](Self::skip_lines), and a [delimiter](Self::delimiter) named.
///
/// ```
/// use casemill::{Input, Reader, Rows};
///
/// let text = b"id|size|note\n1|20|first\n# none\n2|22|second\n";
/// let reader = Reader::new(2).delimiter(b'|').comment(b'#');
/// let reader = reader.skip_lines(1).ignore_extra_columns(true);
///
/// let mut ids = Vec::new();
/// reader.for_each(Input::slice(text), |rows: &Rows| ids.extend_from_slice(rows.column(0)))?;
/// assert_eq!(ids, [1, 2]);
///
/// let add = |sum: i64, rows: &Rows| sum + rows.column(1).iter().sum::<i64>();
/// assert_eq!(reader.fold(Input::slice(text), || 0, add, |a, b| a + b)?, 42);
/// # Ok::<(), casemill::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    columns: usize,
    delimiter: Option<u8>,
    comment: Option<u8>,
    skipped_lines: usize,
    ignores_extra: bool,
    tuning: Tuning,
}

impl Reader {
    /// A reader of so many `columns`, from 1 to 64, with spaces or tabs between them.
    pub fn new(columns: usize) -> Self {
        Self {
            columns,
            delimiter: None,
            comment: None,
            skipped_lines: 0,
            ignores_extra: false,
            tuning: Tuning::default(),
        }
    }

    /// Expects one `delimiter` between columns: a tab, or punctuation other than `+`, `-` and `"`.
    /// Cells may then be quoted. A space means any spaces or tabs.
    #[must_use]
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.delimiter = (delimiter != b' ').then_some(delimiter);
        self
    }

    /// Ignores the rest of a line from `mark`, unless that is in a quoted cell. `mark` is
    /// punctuation other than `+`, `-`, `.` and `"`.
    #[must_use]
    pub fn comment(mut self, mark: u8) -> Self {
        self.comment = Some(mark);
        self
    }

    /// Ignores the first so many `lines`, whatever text of up to 1 MiB they hold.
    #[must_use]
    pub fn skip_lines(mut self, lines: usize) -> Self {
        self.skipped_lines = lines;
        self
    }

    /// Allows further columns of any text, which are otherwise an error.
    #[must_use]
    pub fn ignore_extra_columns(mut self, ignore: bool) -> Self {
        self.ignores_extra = ignore;
        self
    }

    /// Uses at most this many threads, the caller's included; 0 means one per core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.tuning.threads = threads;
        self
    }

    /// Uses these instructions. Reading fails if the CPU lacks them.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.tuning.backend = backend;
        self
    }

    /// Shows `visit` every row exactly once, in the input's order and some at a time. All threads
    /// parse, and take turns to call it.
    ///
    /// # Errors
    ///
    /// At the first bad row, by which time `visit` has seen exactly those before it; if reading
    /// fails; or if the settings make no sense.
    pub fn for_each(&self, input: Input<'_>, visit: impl FnMut(&Rows) + Send) -> Result<()> {
        self.read(input, &ForEach { columns: self.columns, visit: Mutex::new(visit) })
    }

    /// Folds parts of the input on all threads, each from a fresh `start()`, and `merge`s the
    /// results in the input's order.
    ///
    /// # Errors
    ///
    /// As [`for_each`](Self::for_each), but `fold` may have seen rows after the bad one.
    pub fn fold<T: Send>(
        &self,
        input: Input<'_>,
        start: impl Fn() -> T + Sync,
        fold: impl Fn(T, &Rows) -> T + Sync,
        merge: impl FnMut(T, T) -> T + Send,
    ) -> Result<T> {
        let folder = Fold { columns: self.columns, start, fold, total: Mutex::new((None, merge)) };
        self.read(input, &folder)?;
        let total = lock(&folder.total).0.take();
        Ok(total.unwrap_or_else(folder.start))
    }

    fn read(&self, input: Input, collector: &dyn Collector) -> Result<()> {
        self.check_settings()?;
        let names: Vec<_> = (0..self.columns).map(|index| format!("column({index})")).collect();
        let schema = &Schema::one_line(&names.iter().map(String::as_str).collect::<Vec<_>>());
        let (columns, comment) = ((0..self.columns).map(Some).collect(), self.comment);
        let table = &StatedForm {
            separator: self.delimiter,
            skipped_lines: self.skipped_lines,
            selection: ColumnChoice { columns, ignores_extra: self.ignores_extra, comment },
        };
        let (style, tuning) = (Style::Lenient, self.tuning);
        let rule = schema.framing_rule(style, Some(Framing::Eof))?;
        let stages = Stages { collector: Some(collector), ..Stages::default() };
        let pass = Pass { schema, style, rule, table: Some(table), stages, tuning };
        pass.run(input, &mut drop, |_| Ok(())).map(drop)
    }

    fn check_settings(&self) -> Result<()> {
        let is_mark = |byte: u8| byte.is_ascii_punctuation() && !b"+-\"".contains(&byte);
        let complaint = match (self.delimiter, self.comment) {
            _ if !(1..=MAX_FIELDS).contains(&self.columns) => {
                format!("a reader takes 1 to {MAX_FIELDS} columns, not {}", self.columns)
            }
            (Some(byte), _) if !is_mark(byte) && byte != b'\t' => {
                format!("`{}` cannot be a delimiter", byte.escape_ascii())
            }
            (_, Some(byte)) if !is_mark(byte) || byte == b'.' => {
                format!("`{}` cannot start a comment", byte.escape_ascii())
            }
            (Some(delimiter), Some(mark)) if delimiter == mark => {
                "the delimiter cannot start a comment".into()
            }
            _ => return Ok(()),
        };
        Err(Error::usage(complaint))
    }
}

/// Consecutive rows of a [`Reader`]'s input, by column.
pub struct Rows {
    columns: Vec<Vec<i64>>,
}

impl Rows {
    fn new(columns: usize) -> Self {
        Self { columns: vec![Vec::new(); columns] }
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether there are none, which a [`Reader`] never shows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One value for each row. Columns are counted from 0.
    ///
    /// # Panics
    ///
    /// If the reader has no such column.
    #[inline]
    pub fn column(&self, index: usize) -> &[i64] {
        &self.columns[index]
    }

    fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
    }

    fn append(&mut self, cases: &Cases, cpu: Cpu) {
        on_cpu!(cpu, _ => for (values, column) in self.columns.iter_mut().zip(&cases.columns) {
            with_lane!(column.width(), T => {
                let start = values.len();
                values.resize(start + cases.rows(), 0);
                for (value, lane) in values[start..].iter_mut().zip(column.lanes::<T>()) {
                    *value = lane.wide() as i64;
                }
            });
        });
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.columns).finish()
    }
}

/// Only the caller's own closure can have panicked, and that panic reaches the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct ForEach<V> {
    columns: usize,
    visit: Mutex<V>,
}

struct KeptRows<'a, V> {
    whole: &'a ForEach<V>,
    cpu: Cpu,
    rows: Rows,
}

impl<V: FnMut(&Rows) + Send> Collector for ForEach<V> {
    fn share(&self, cpu: Cpu) -> Box<dyn Share + '_> {
        Box::new(KeptRows { whole: self, cpu, rows: Rows::new(self.columns) })
    }
}

impl<V: FnMut(&Rows) + Send> Share for KeptRows<'_, V> {
    fn clear(&mut self) {
        self.rows.clear();
    }

    fn add(&mut self, cases: &Cases) {
        self.rows.append(cases, self.cpu);
    }

    fn commit(&mut self) {
        if !self.rows.is_empty() {
            lock(&self.whole.visit)(&self.rows);
        }
    }
}

struct Fold<T, S, F, M> {
    columns: usize,
    start: S,
    fold: F,
    /// With the function that merges into it.
    total: Mutex<(Option<T>, M)>,
}

struct PartialFold<'a, T, S, F, M> {
    whole: &'a Fold<T, S, F, M>,
    cpu: Cpu,
    chunk: Rows,
    result: Option<T>,
}

impl<T: Send, S, F, M> Collector for Fold<T, S, F, M>
where
    S: Fn() -> T + Sync,
    F: Fn(T, &Rows) -> T + Sync,
    M: FnMut(T, T) -> T + Send,
{
    fn share(&self, cpu: Cpu) -> Box<dyn Share + '_> {
        Box::new(PartialFold { whole: self, cpu, chunk: Rows::new(self.columns), result: None })
    }
}

impl<T: Send, S, F, M> Share for PartialFold<'_, T, S, F, M>
where
    S: Fn() -> T + Sync,
    F: Fn(T, &Rows) -> T + Sync,
    M: FnMut(T, T) -> T + Send,
{
    fn clear(&mut self) {
        self.result = None;
    }

    fn add(&mut self, cases: &Cases) {
        self.chunk.clear();
        self.chunk.append(cases, self.cpu);
        let so_far = self.result.take().unwrap_or_else(&self.whole.start);
        self.result = Some((self.whole.fold)(so_far, &self.chunk));
    }

    fn commit(&mut self) {
        let (total, merge) = &mut *lock(&self.whole.total);
        *total = total.take().into_iter().chain(self.result.take()).reduce(merge);
    }
}
