//! A header that names the fields in another order, or among other columns.

use super::selection::Selection;
use super::token::{Tokens, unquoted};
use crate::schema::Field;

pub(super) struct Header {
    pub separator: Option<u8>,
    pub selection: Selection,
}

impl Header {
    /// The error says what keeps `line` from naming each of `fields` exactly once.
    pub fn read(line: &[u8], fields: &[Field]) -> Result<Self, String> {
        let separators = [b';', b',', b'\t'].into_iter().filter(|each| line.contains(each));
        // A name may hold one of the others.
        let mut readings = separators.map(Some).chain([None]).map(|separator| {
            let names =
                Tokens::new(line, 0..line.len(), separator).map(|cell| unquoted(&line[cell]));
            let columns = match_columns(&names.collect::<Vec<_>>(), fields)?;
            let selection = Selection { columns, ignores_extra: false, comment: None };
            Ok(Self { separator, selection })
        });
        let first = readings.next().unwrap_or(Err(String::new()));
        first.or_else(|complaint| readings.find(Result::is_ok).unwrap_or(Err(complaint)))
    }

    /// Whether it only repeats the layout.
    pub fn is_plain(&self) -> bool {
        self.selection.columns.iter().zip(0..).all(|(&field, column)| field == Some(column))
    }
}

/// For each of `names`, its field. The exact spelling wins, since a problem may have `n` and `N`.
fn match_columns(names: &[&[u8]], fields: &[Field]) -> Result<Vec<Option<usize>>, String> {
    let field_named = |name: &&[u8]| {
        let name = String::from_utf8_lossy(name);
        let is_alike = |field: &Field| field.name.to_lowercase() == name.to_lowercase();
        let exact = fields.iter().position(|field| field.name == name);
        exact.or_else(|| fields.iter().position(is_alike))
    };
    let columns: Vec<_> = names.iter().map(field_named).collect();
    for (index, Field { name, .. }) in fields.iter().enumerate() {
        match columns.iter().filter(|&&field| field == Some(index)).count() {
            0 => return Err(format!("has no column `{name}`")),
            1 => {}
            _ => return Err(format!("has more than one column `{name}`")),
        }
    }
    Ok(columns)
}
