//! Which statement a package gets: the setter's own, a given one, or a draft.

use std::path::PathBuf;

use super::Package;
use crate::error::{Error, Result};
use crate::judge::export::{Export, PackageFormat, read, statement};
use crate::wording::quote;

impl Package<'_> {
    pub(super) fn add_statement(&mut self) -> Result<()> {
        let Export { format, statement: given, .. } = *self.export;
        let (own, folder) = (self.own_statement(format), format.statement_folder());
        if let Some(other) = self.own_statement(format.other()).filter(|_| own.is_none()) {
            let (other, folder) = (other.display(), folder.display());
            return Err(Error::usage(format!(
                "your {other} is for the other --format; move it to {folder}/ first"
            )));
        }
        let earlier = self.earlier_statement().filter(|_| own.is_none());
        let Some(given) = given.or(earlier.as_deref()) else {
            return if own.is_some() { Ok(()) } else { self.add_draft() };
        };
        let kinds = format.statement_kinds();
        let kind = kinds
            .iter()
            .find(|kind| given.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        let kind = kind.ok_or_else(|| {
            let (kinds, given) = (kinds.join(" or ."), given.display());
            Error::usage(format!("a statement of this format ends in .{kinds}, unlike {given}"))
        })?;
        let mut text = read(given)?;
        if own.as_ref().is_some_and(|own| self.text_of(own).as_bytes() == text) {
            return Ok(());
        }
        if *kind == "tex" {
            statement::adopt(&mut text, &self.title());
        }
        self.add(own.unwrap_or_else(|| folder.join(format!("problem.en.{kind}"))), text)
    }

    fn add_draft(&mut self) -> Result<()> {
        let draft = statement::draft(self.file, &self.title())?;
        self.warnings.extend(statement::beyond_latin(&draft).map(|character| {
            let character = quote(character.to_string().as_bytes());
            format!("the statement has {character}, which a judge's TeX font may leave blank")
        }));
        self.add(self.export.format.statement_folder().join("problem.en.tex"), draft)
    }

    /// Those that are there for `format`.
    fn statements(&self, format: PackageFormat) -> Vec<PathBuf> {
        let is_statement = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("problem.")
                && format.statement_kinds().iter().any(|kind| name.ends_with(kind))
        };
        self.names_in(format.statement_folder()).filter(is_statement).collect()
    }

    /// One that the setter has written or edited for `format`.
    fn own_statement(&self, format: PackageFormat) -> Option<PathBuf> {
        self.statements(format).into_iter().filter(|name| !self.staging.is_free(name)).min()
    }

    /// The path of one that an earlier export was given.
    fn earlier_statement(&self) -> Option<PathBuf> {
        let format = self.export.format;
        let mut names = [format, format.other()].into_iter().flat_map(|each| self.statements(each));
        let is_given = |name: &PathBuf| {
            self.staging.is_free(name) && !statement::is_draft(&self.text_of(name))
        };
        names.find(is_given).map(|name| self.staging.folder.join(name))
    }
}
