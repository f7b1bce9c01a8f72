//! What is said of a name that the library lacks.

use super::{Class, LibraryModule, MODULES, module};
use crate::lang::{CompileError, Span, USE_A_REFERENCE};

impl LibraryModule {
    pub fn lacks(&'static self, name: &str, span: Span) -> Box<CompileError> {
        let names: Vec<_> = self.exports().collect();
        let error = CompileError::new(span, format!("`{}.{name}` is not supported", self.name));
        error.hint(format!("`{}` has {}", self.name, names.join(", "))).suggest(name, names)
    }
}

pub(in crate::engine::native) fn no_method(
    type_name: &str,
    class: Option<Class>,
    name: &str,
    span: Span,
) -> Box<CompileError> {
    let mut names = class.map_or(Vec::new(), Class::method_names);
    names.retain(|name| !name.starts_with('_'));
    names.sort();
    names.dedup();
    let error = CompileError::wrong_type(span, format!("{type_name} has no method `{name}` here"));
    if names.is_empty() {
        error
    } else {
        error.hint(format!("it has {}", names.join(", "))).suggest(name, names)
    }
}

/// The error of using `name`, which is neither built in nor `defined`.
pub(in crate::engine::native) fn undefined<'n>(
    name: &str,
    span: Span,
    defined: impl Iterator<Item = &'n str>,
) -> Box<CompileError> {
    let remedy = match name {
        "input" | "open" | "exit" | "quit" => {
            "casemill does the I/O: the fields are the parameters of `solve`".into()
        }
        "isinstance" | "type" => "types are known beforehand; for `None`, write `is None`".into(),
        "iter" => format!("loop over it, or index it; {USE_A_REFERENCE}"),
        "frozenset" => "use `tuple(sorted(...))`".into(),
        "bytes" | "bytearray" => "use a list of integers".into(),
        "complex" | "eval" | "exec" | "getattr" | "hash" | "id" | "object" | "slice" => {
            format!("do without it; {USE_A_REFERENCE}")
        }
        _ => return unknown(name, span, defined),
    };
    CompileError::new(span, format!("`{name}` is not supported")).hint(remedy)
}

fn unknown<'n>(
    name: &str,
    span: Span,
    defined: impl Iterator<Item = &'n str>,
) -> Box<CompileError> {
    let error = CompileError::new(span, format!("`{name}` is not defined"));
    let mut public = MODULES.iter().filter(|module| crate::lang::MODULES.contains(&module.name));
    match public.find(|module| module.name == name || module.export(name).is_some()) {
        Some(module) if module.name == name => error.hint(format!("add `import {name}`")),
        Some(module) => error.hint(format!("add `from {} import {name}`", module.name)),
        None => {
            let builtins = module("builtins")
                .into_iter()
                .flat_map(LibraryModule::exports)
                .map(|name| -> &str { name });
            error.suggest(name, defined.chain(builtins).chain(["True", "False", "None"]))
        }
    }
}
