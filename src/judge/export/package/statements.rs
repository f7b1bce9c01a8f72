//! Which statement a package gets: the setter's own, a given one, or a draft.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Package;
use crate::error::{Error, Result};
use crate::input::walk::has_extension;
use crate::judge::export::{PackageFormat, read, statement};
use crate::wording::quote;

/// DOMjudge shows no other kind that casemill takes, and looks for it here.
const PDF_FOR_DOMJUDGE: &str = "problem.pdf";

/// A text for each kind of file, such as `tex`.
type Statements = BTreeMap<&'static str, Vec<u8>>;

impl Package<'_> {
    pub(super) fn add_statement(&mut self) -> Result<()> {
        let (format, folder) = (self.format, self.format.statement_folder());
        let own = self.own_statements(format);
        if let ([], [other, ..]) = (&own[..], &self.own_statements(format.other())[..]) {
            let (other, folder) = (other.display(), folder.display());
            return Err(Error::usage(format!(
                "your {other} is for the other --format; move it to {folder}/ first"
            )));
        }
        let own_of_kind = |kind: &str| own.iter().find(|name| has_extension(name, kind));
        let mut given = self.given_statements()?;
        for (kind, text) in &mut given {
            let name = own_of_kind(kind).cloned();
            let name = name.unwrap_or_else(|| folder.join(format!("problem.en.{kind}")));
            let is_in_place = read(&self.staging.folder.join(&name)).is_ok_and(|it| it == *text);
            if *kind == "tex" && !(is_in_place && self.staging.stays(&name)) {
                statement::adopt(text, &self.title());
            }
            self.add(name, text)?;
        }

        let has = |kind: &str| given.contains_key(kind) || own_of_kind(kind).is_some();
        if own.is_empty() && given.is_empty() {
            self.add_draft()?;
        } else if format == PackageFormat::Legacy && !has("tex") {
            self.add_draft()?;
            if !self.is_archive {
                let warning = "problemtools reads only TeX, so Kattis gets a draft beside your PDF";
                self.warnings.push(warning.into());
            }
        }
        let own_pdf = own_of_kind("pdf").map(|name| read(&self.staging.folder.join(name)));
        let pdf = own_pdf.transpose()?.or_else(|| given.remove("pdf"));
        self.add_statement_for_domjudge(pdf)
    }

    fn add_statement_for_domjudge(&mut self, pdf: Option<Vec<u8>>) -> Result<()> {
        let places = ["", "problem_statement"].map(Path::new);
        let names = ["pdf", "html", "txt"].map(|kind| Path::new("problem").with_extension(kind));
        let has_own =
            names.iter().any(|name| places.iter().any(|it| self.staging.stays(&it.join(name))));
        match pdf {
            Some(pdf) if self.is_archive || self.format == PackageFormat::Legacy => {
                return self.add(PDF_FOR_DOMJUDGE, pdf);
            }
            None if self.is_archive && !has_own => {
                let warning = "DOMjudge will show no statement; give one with --statement FILE.pdf";
                self.warnings.push(warning.into());
            }
            _ => {}
        }
        Ok(())
    }

    /// That of `--statement`, and those that earlier exports were given and it does not replace.
    fn given_statements(&self) -> Result<Statements> {
        let mut statements = Statements::new();
        // A `legacy` package may need both: TeX for Kattis, and a PDF for DOMjudge.
        let keeps_earlier = self.export.statement.is_none() || self.format == PackageFormat::Legacy;
        let earlier = if keeps_earlier { self.earlier_statements() } else { Vec::new() };
        let is_replaced =
            |path: &&PathBuf| has_extension(path, "md") && self.export.statement.is_some();
        let earlier = earlier.iter().filter(|path| !is_replaced(path)).map(PathBuf::as_path);
        for path in earlier.chain(self.export.statement) {
            let kinds = self.format.statement_kinds();
            let kind = kinds.iter().find(|kind| has_extension(path, kind)).ok_or_else(|| {
                let (kinds, path) = (kinds.join(" or ."), path.display());
                Error::usage(format!(
                    "a statement of this --format ends in .{kinds}, unlike {path}"
                ))
            })?;
            statements.insert(kind, read(path)?);
        }
        Ok(statements)
    }

    fn add_draft(&mut self) -> Result<()> {
        let draft = statement::draft(self.file, &self.title());
        self.warnings.extend(statement::beyond_latin(&draft).map(|character| {
            let character = quote(character.to_string().as_bytes());
            format!("the statement has {character}, which a judge's TeX font may leave blank")
        }));
        self.add(self.format.statement_folder().join("problem.en.tex"), draft)
    }

    pub(super) fn has_statement_only_for_current(&self) -> bool {
        !self.own_statements(PackageFormat::Current).is_empty()
            || self.earlier_statements().iter().any(|path| has_extension(path, "md"))
    }

    /// The names of those that are there for `format`, in order.
    fn statements(&self, format: PackageFormat) -> Vec<PathBuf> {
        let is_statement = |path: &PathBuf| {
            path.file_name().unwrap_or_default().to_string_lossy().starts_with("problem.")
                && format.statement_kinds().iter().any(|kind| has_extension(path, kind))
        };
        let mut names: Vec<_> =
            self.names_in(format.statement_folder()).filter(is_statement).collect();
        names.sort();
        names
    }

    /// The names of those that the setter has written or edited for `format`.
    fn own_statements(&self, format: PackageFormat) -> Vec<PathBuf> {
        self.statements(format).into_iter().filter(|name| self.staging.stays(name)).collect()
    }

    /// The paths of those that earlier exports were given.
    fn earlier_statements(&self) -> Vec<PathBuf> {
        let names = [PackageFormat::Current, PackageFormat::Legacy].map(|it| self.statements(it));
        let written = names.iter().flatten().filter(|name| self.staging.is_outgoing(name));
        let paths = written.map(|name| self.staging.folder.join(name));
        paths.filter(|path| !read(path).is_ok_and(|text| statement::is_draft(&text))).collect()
    }
}
