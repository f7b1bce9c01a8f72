//! Finds where cases end, by the lines that a turn is expected to read.

use memchr::{memchr, memchr_iter, memrchr_iter};

use crate::engine::native::{LineCount, LineRun};
use crate::parse::Cut;

/// How many words each of the first `lines` of `text` has.
pub(super) fn words_per_line(text: &[u8], lines: usize) -> Vec<usize> {
    let mut all = text.split(|&byte| byte == b'\n');
    (0..lines).map(|_| all.next().map_or(0, |line| words(line).take(1 << 10).count())).collect()
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The length of the first `lines` of `text`, if it has so many.
fn skip_lines(text: &[u8], lines: usize) -> Option<usize> {
    lines.checked_sub(1).map_or(Some(0), |last| Some(memchr_iter(b'\n', text).nth(last)? + 1))
}

/// Whole lines at the start of `text`, of about `len` bytes, which are not counted.
pub(super) fn cut_lines(text: &[u8], len: usize) -> Cut {
    let start = len.min(text.len()).saturating_sub(1);
    Cut { len: memchr(b'\n', &text[start..]).map_or(0, |end| start + end + 1), cases: 0 }
}

/// Whole cases at the start of `text`, of about `len` bytes. There are none if the first is
/// unfinished.
pub(super) fn cut_cases(text: &[u8], layout: &[LineRun], len: usize) -> Cut {
    let mut cut = Cut { len: 0, cases: 0 };
    if layout.iter().all(|run| *run == LineRun::One) {
        let block = &text[..cut_lines(text, len).len];
        let lines = memchr_iter(b'\n', block).count();
        let end = memrchr_iter(b'\n', block).nth(lines % layout.len());
        cut = Cut { len: end.map_or(0, |end| end + 1), cases: (lines / layout.len()) as u64 };
        if cut.cases > 0 {
            return cut;
        }
    }
    let mut starts = Vec::new();
    while cut.len < len
        && let Some(case_len) =
            len_of_case(&text[cut.len..], layout, &mut starts).filter(|&it| it > 0)
    {
        cut = Cut { len: cut.len + case_len, cases: cut.cases + 1 };
    }
    cut
}

/// `starts` is for the offset of each run.
fn len_of_case(text: &[u8], layout: &[LineRun], starts: &mut Vec<usize>) -> Option<usize> {
    let mut end = 0;
    starts.clear();
    for run in layout {
        let lines = match run {
            LineRun::One => 1,
            LineRun::Repeated(count, lines) => {
                evaluate(count, text, starts)?.checked_mul(*lines)?
            }
        };
        starts.push(end);
        end += skip_lines(&text[end..], lines)?;
    }
    Some(end)
}

fn evaluate(count: &LineCount, text: &[u8], starts: &[usize]) -> Option<usize> {
    let add = |sum: i64, &(line, index, factor): &(usize, usize, i64)| {
        let word = str::from_utf8(words(&text[*starts.get(line)?..]).nth(index)?).ok()?;
        sum.checked_add(word.parse::<i64>().ok()?.checked_mul(factor)?)
    };
    Some(count.terms.iter().try_fold(count.constant, add)?.max(0) as usize)
}
