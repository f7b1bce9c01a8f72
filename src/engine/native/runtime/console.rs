//! A script's standard streams, and what else it has of the world.
//!
//! `passes/case_loops.rs` knows a native with an effect on the world by its being in this file.

use std::time::{SystemTime, UNIX_EPOCH};

use memchr::{memchr, memchr_iter, memchr2};

use super::text::{decode, decode_strictly, latin_1, utf8};
use super::{Runtime, size, unsupported};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::raw::{Exception, Loan, Outcome, Str, View, raise};

/// Why a console does not go on.
pub(crate) enum ConsoleStop {
    /// It would have to forget input, so a run that may need a rerun must have it now.
    WouldDropInput,
    /// It keeps the error.
    Failed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Errors,
}

pub(crate) trait Console {
    /// The bytes that have arrived and are not yet taken.
    fn unread(&self) -> &[u8];

    /// Takes the first `len` of them, which reach into so many new `lines`.
    fn take(&mut self, len: usize, lines: usize);

    /// The numbers of the next line and its length, if it has arrived and holds nothing else.
    fn numbers_ahead(&mut self) -> Option<(&[i64], usize)>;

    /// Whether no more will arrive.
    fn has_all_input(&self) -> bool;

    /// Waits for more bytes, or for the end.
    fn wait_for_input(&mut self) -> Result<(), ConsoleStop>;

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), ConsoleStop>;

    /// `None` for a turn of a loop that runs apart from its script.
    fn world(&mut self) -> Option<&mut dyn World>;
}

/// What else a whole script has.
pub(crate) trait World {
    /// How many bytes are taken, if the input is a regular file.
    fn position_in_file(&self) -> Option<u64>;

    /// From now on, keeps back the last `len` bytes of the output. It drops those that it has kept.
    fn withhold_output(&mut self, len: usize);

    /// Whether it would like to do some turns of the code's case loop at this `index`.
    fn wants_cases(&mut self, index: usize) -> bool;

    /// Does as many of them as it can, and returns how many.
    fn run_cases(&mut self, index: usize, loan: &Loan) -> Result<usize, ConsoleStop>;

    fn is_terminal(&self, descriptor: i64) -> bool;

    /// The script's name comes first.
    fn arguments(&self) -> &[String];

    /// A random number, which is the same at the same point of a rerun.
    fn fresh_seed(&mut self) -> u64;

    /// Goes to the start for a run, which does not write again what an earlier one has written.
    /// In the last one, input may be forgotten.
    fn rewind(&mut self, is_last: bool);
}

impl From<ConsoleStop> for Exception {
    fn from(stop: ConsoleStop) -> Self {
        match stop {
            // The script restarts in the wide tier now, while its input can still be replayed.
            ConsoleStop::WouldDropInput => Self::Overflow,
            ConsoleStop::Failed => Self::Console,
        }
    }
}

impl<'a> Runtime<'a> {
    #[inline]
    pub(super) fn console(&mut self) -> Outcome<&mut (dyn Console + 'a)> {
        match &mut self.state.console {
            Some(console) => Ok(&mut **console),
            None => unsupported("only a script has an input of its own"),
        }
    }

    #[inline]
    fn world(&mut self) -> Outcome<&mut dyn World> {
        self.console()?.world().map_or_else(|| unsupported("only a whole script can do this"), Ok)
    }

    /// Writes what has been printed.
    pub(super) fn flush(&mut self) -> Outcome<()> {
        if let Some(console) = &mut self.state.console {
            console.write(Stream::Output, self.state.output.as_bytes())?;
            self.state.output.clear();
        }
        Ok(())
    }

    /// Returns whether more input may have arrived.
    fn wait(&mut self) -> Outcome<bool> {
        let console = self.console()?;
        if console.has_all_input() {
            return Ok(false);
        }
        let len = console.unread().len();
        self.afford(len)?;
        self.flush()?;
        Ok(self.console()?.wait_for_input().map(|()| true)?)
    }

    /// Takes `len` bytes as text, with every line end as a line feed, or else as bytes.
    fn take_input(&mut self, len: usize, is_text: bool) -> Outcome<Str<'a>> {
        self.spend(len / 8)?;
        let (heap, console) = (self.heap, self.console()?);
        let bytes = &console.unread()[..len];
        let lines = memchr_iter(b'\n', bytes).count()
            + usize::from(bytes.last().is_some_and(|&it| it != b'\n'));
        let text = match is_text {
            false => latin_1(heap, bytes),
            true if memchr(b'\r', bytes).is_none() => decode_strictly(heap, bytes),
            true => decode_strictly(heap, &with_line_feeds(bytes)?),
        };
        console.take(len, lines);
        text
    }
}

fn with_line_feeds(bytes: &[u8]) -> Outcome<Vec<u8>> {
    let mut plain = Vec::new();
    plain.try_reserve(bytes.len())?;
    for (index, run) in bytes.split(|&byte| byte == b'\r').enumerate() {
        if index > 0 && !run.starts_with(b"\n") {
            plain.push(b'\n');
        }
        plain.extend_from_slice(run);
    }
    Ok(plain)
}

/// The length of the next line without its end, and with it.
#[inline]
fn measure_line(runtime: &mut Runtime, is_text: bool) -> Outcome<[usize; 2]> {
    let mut searched = 0;
    loop {
        let unread = runtime.console()?.unread();
        let rest = &unread[searched..];
        let end = if is_text { memchr2(b'\n', b'\r', rest) } else { memchr(b'\n', rest) };
        let len = unread.len();
        searched += end.unwrap_or(rest.len());
        match unread[searched..] {
            [b'\r', b'\n', ..] => return Ok([searched, searched + 2]),
            [b'\n', ..] | [b'\r', _, ..] => return Ok([searched, searched + 1]),
            _ => {}
        }
        if !runtime.wait()? {
            return Ok([searched, len]);
        }
    }
}

/// As `input` does.
pub(super) fn read_input<'a>(runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
    let [len, whole] = measure_line(runtime, true)?;
    if whole == 0 {
        return raise(ErrorClass::EOFError, "EOF when reading a line");
    }
    let (heap, console) = (runtime.heap, runtime.console()?);
    let line = decode_strictly(heap, &console.unread()[..len]);
    console.take(whole, 1);
    line
}

pub(super) fn read_line<'a>(runtime: &mut Runtime<'a>, is_text: bool) -> Outcome<Str<'a>> {
    let [len, whole] = measure_line(runtime, is_text)?;
    let (heap, console) = (runtime.heap, runtime.console()?);
    let line = &console.unread()[..whole];
    if line[len..] != *b"\n" {
        return runtime.take_input(whole, is_text);
    }
    let line = if is_text { decode_strictly(heap, line) } else { latin_1(heap, line) };
    console.take(whole, 1);
    line
}

/// So many characters or bytes, as far as there are any. A negative `count` means all.
pub(super) fn read_many<'a>(
    runtime: &mut Runtime<'a>,
    count: i64,
    is_text: bool,
) -> Outcome<Str<'a>> {
    let (mut len, mut left) = (0, usize::try_from(count).unwrap_or(usize::MAX));
    while left > 0 {
        let rest = &runtime.console()?.unread()[len..];
        let (there, [needed, characters]) = (
            rest.len(),
            match *rest {
                [_, ..] if !is_text || count < 0 => [rest.len().min(left); 2],
                [b'\r'] | [b'\r', b'\n', ..] => [2, 1],
                [first, ..] => [(first.leading_ones() as usize).clamp(1, 4), 1],
                [] => [1, 1],
            },
        );
        if needed <= there {
            (len, left) = (len + needed, left - characters);
        } else if !runtime.wait()? {
            (len, left) = (len + there, 0);
        }
    }
    runtime.take_input(len, is_text)
}

/// As `os.read` does: from a pipe, no more than has arrived.
pub(super) fn read_ready<'a>(runtime: &mut Runtime<'a>, count: i64) -> Outcome<Str<'a>> {
    let least = if runtime.world()?.position_in_file().is_some() {
        size(count)
    } else {
        size(count).min(1)
    };
    while runtime.console()?.unread().len() < least && runtime.wait()? {}
    let len = runtime.console()?.unread().len().min(size(count));
    runtime.take_input(len, false)
}

/// As `os.fstat` gives it, which is 0 for a pipe.
pub(super) fn input_size(runtime: &mut Runtime) -> Outcome<usize> {
    let Some(position) = runtime.world()?.position_in_file() else { return Ok(0) };
    while runtime.wait()? {}
    Ok(position as usize + runtime.console()?.unread().len())
}

pub(super) fn flush_output(runtime: &mut Runtime) -> Outcome<()> {
    runtime.flush()
}

/// Keeps back as much of the output as `text` would take, and drops what was kept before.
pub(super) fn withhold_output(runtime: &mut Runtime, text: Str) -> Outcome<()> {
    runtime.flush()?;
    runtime.world().map(|world| world.withhold_output(utf8(text).len()))
}

/// Comes before each turn of the code's case loop at this `index`. Returns how many turns have been
/// done in its place.
#[inline]
pub(super) fn run_cases(runtime: &mut Runtime, index: i64, lent: View) -> Outcome<usize> {
    if !runtime.world()?.wants_cases(size(index)) {
        return Ok(0);
    }
    runtime.flush()?;
    let loan = Loan::new(runtime.context, lent)?;
    Ok(runtime.world()?.run_cases(size(index), &loan)?)
}

pub(super) fn write_error(runtime: &mut Runtime, text: Str) -> Outcome<()> {
    if runtime.world()?.is_terminal(1) {
        runtime.flush()?;
    }
    Ok(runtime.console()?.write(Stream::Errors, &utf8(text))?)
}

pub(super) fn is_terminal(runtime: &mut Runtime, descriptor: i64) -> Outcome<bool> {
    Ok(runtime.world()?.is_terminal(descriptor))
}

pub(super) fn argument_count(runtime: &mut Runtime) -> Outcome<usize> {
    Ok(runtime.world()?.arguments().len())
}

pub(super) fn argument<'a>(runtime: &mut Runtime<'a>, index: i64) -> Outcome<Str<'a>> {
    let heap = runtime.heap;
    decode(heap, runtime.world()?.arguments().get(size(index)).map_or(b"", |it| it.as_bytes()))
}

/// It has 62 bits.
pub(super) fn fresh_seed(runtime: &mut Runtime) -> Outcome<usize> {
    Ok((runtime.world()?.fresh_seed() >> 2) as usize)
}

/// In seconds since 1970.
pub(super) fn clock(_: &mut Runtime) -> Outcome<f64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64())
}
