//! A header that names the fields in another order, or among other columns.

use super::selection::ColumnChoice;
use super::token::{Tokens, unquoted};
use crate::schema::Field;

pub(super) struct Header {
    pub separator: Option<u8>,
    pub selection: ColumnChoice,
}

impl Header {
    /// The error says what keeps `line` from naming each of `fields` exactly once.
    pub fn read(line: &[u8], fields: &[Field]) -> Result<Self, String> {
        // As numpy and gnuplot write one.
        let line = line.strip_prefix(b"#").unwrap_or(line);
        let separators = [b';', b',', b'\t'].into_iter().filter(|each| line.contains(each));
        // A name may hold one of the others.
        let mut readings = separators.map(Some).chain([None]).map(|separator| {
            let names =
                Tokens::new(line, 0..line.len(), separator).map(|cell| unquoted(&line[cell]));
            let names: Vec<_> = names.collect();
            let columns = match_columns(&names, fields)?;
            if separator.is_none() && names.iter().any(|name| is_prose(name)) {
                return Err("is not only names".into());
            }
            let selection = ColumnChoice { columns, ignores_extra: false, comment: None };
            Ok(Self { separator, selection })
        });
        let first = readings.next().unwrap_or(Err(String::new()));
        first.or_else(|complaint| readings.find(Result::is_ok).unwrap_or(Err(complaint)))
    }

    /// Whether `row` is sure to stand under it, even with only as many values as fields.
    pub fn fits(&self, row: &[u8]) -> bool {
        let Self { separator, selection } = self;
        let cells = row.split(|&byte| Some(byte) == *separator).count();
        let is_alike_either_way =
            selection.takes_bare_rows(*separator) && *separator != Some(b'\t');
        cells > 1 && (cells == selection.columns.len() || is_alike_either_way)
    }

    /// Whether it only repeats the layout.
    pub fn is_plain(&self) -> bool {
        self.selection.columns.iter().zip(0..).all(|(&field, column)| field == Some(column))
    }
}

fn is_prose(word: &[u8]) -> bool {
    word == b"and" || word.iter().any(|&byte| byte.is_ascii_punctuation() && byte != b'_')
}

/// The exact spelling wins, since a problem may have both `n` and `N`.
pub(super) fn field_named(name: &str, fields: &[Field]) -> Option<usize> {
    let is_alike = |field: &Field| field.name.to_lowercase() == name.to_lowercase();
    let exact = fields.iter().position(|field| field.name == name);
    exact.or_else(|| fields.iter().position(is_alike))
}

/// For each of `names`, its field.
fn match_columns(names: &[&[u8]], fields: &[Field]) -> Result<Vec<Option<usize>>, String> {
    let columns: Vec<_> =
        names.iter().map(|name| field_named(&String::from_utf8_lossy(name), fields)).collect();
    for (index, Field { name, .. }) in fields.iter().enumerate() {
        match columns.iter().filter(|&&field| field == Some(index)).count() {
            0 => return Err(format!("has no column `{name}`")),
            1 => {}
            _ => return Err(format!("has more than one column `{name}`")),
        }
    }
    Ok(columns)
}
