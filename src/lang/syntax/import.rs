//! `import`.

use super::ast::{Name, Statement};
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult};

/// The names of `typing` that have a meaning outside type hints.
const TYPING_VALUES: [&str; 5] = ["NamedTuple", "NewType", "TYPE_CHECKING", "TypeVar", "cast"];

impl SyntaxParser<'_> {
    pub(super) fn import(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        if self.eat("import") {
            return self.import_modules(block);
        }
        self.advance();
        // The native engine's library imports from its own folder.
        let is_own_folder = self.eat(".") && self.at("import");
        let module = if is_own_folder { Name::default() } else { self.module_name()? };
        self.expect("import")?;
        if self.at("*") {
            if !self.declarations.is_empty() {
                return Err(CompileError::new(self.span(), "`import *` belongs at the top level"));
            }
            self.advance();
            block.push(Statement::ImportAll(module));
            return Ok(());
        }
        let bracketed = self.eat("(");
        loop {
            let member = self.name()?;
            let binding = if self.eat("as") { self.name()? } else { member.clone() };
            self.findings.postpones_hints |=
                module.text == "__future__" && member.text == "annotations";
            let is_hint = module.text == "typing" && !TYPING_VALUES.contains(&&*member.text);
            block.push(match is_hint || module.text == "__future__" {
                true => Statement::ImportType(binding),
                false => {
                    Statement::Import { module: module.clone(), member: Some(member), binding }
                }
            });
            if !self.eat(",") || self.at(")") {
                return if bracketed { self.expect(")") } else { Ok(()) };
            }
        }
    }

    fn import_modules(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        loop {
            let module = self.module_name()?;
            let binding = if self.eat("as") { self.name()? } else { module.clone() };
            block.push(Statement::Import { module, member: None, binding });
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// With its dots.
    fn module_name(&mut self) -> CompileResult<Name> {
        let mut name = self.name()?;
        while self.eat(".") {
            let part = self.name()?;
            name = Name {
                text: format!("{}.{}", name.text, part.text),
                span: name.span.to(part.span),
            };
        }
        Ok(name)
    }
}
