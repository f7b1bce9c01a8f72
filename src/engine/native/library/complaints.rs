//! What is said of a name that the library lacks.

use super::{LibraryModule, module, public_modules};
use crate::lang::{CompileError, Span, USE_A_REFERENCE};

/// Python's built-in names that the library does not have, apart from classes of exceptions.
const LACKING: [&str; 22] = [
    "aiter",
    "anext",
    "ascii",
    "breakpoint",
    "compile",
    "copyright",
    "credits",
    "delattr",
    "dir",
    "eval",
    "exec",
    "globals",
    "help",
    "id",
    "license",
    "locals",
    "memoryview",
    "super",
    "vars",
    "Ellipsis",
    "GeneratorExit",
    "StopAsyncIteration",
];

pub(in crate::engine::native) fn is_builtin_of_python(name: &str) -> bool {
    let is_exception = ["Error", "Group", "Warning"].iter().any(|end| name.ends_with(end));
    LACKING.contains(&name) || name.starts_with("__") || is_exception
}

impl LibraryModule {
    pub fn lacks(&'static self, name: &str, span: Span) -> Box<CompileError> {
        let names: Vec<_> = self.exports().collect();
        let error = CompileError::new(span, format!("`{}.{name}` is not supported", self.name));
        error.hint(format!("`{}` has {}", self.name, names.join(", "))).suggest(name, names)
    }
}

pub(in crate::engine::native) fn no_module(
    name: &str,
    span: Span,
    is_script: bool,
) -> Box<CompileError> {
    let error = CompileError::new(span, format!("the module `{name}` is not supported"));
    let mut names: Vec<_> = public_modules(is_script).map(|module| module.name).collect();
    names.sort();
    error.hint(match name {
        _ if is_script => format!("there are {}", names.join(", ")),
        "sys" => "casemill does the I/O, and allows deep recursion without being asked".into(),
        _ => format!("there are {}; {USE_A_REFERENCE}", names.join(", ")),
    })
}

/// The type has the attributes of these `names`.
pub(in crate::engine::native) fn no_method(
    type_name: &str,
    mut names: Vec<&str>,
    name: &str,
    span: Span,
) -> Box<CompileError> {
    names.retain(|name| !name.starts_with(['_', '.']));
    names.sort();
    names.dedup();
    let error =
        CompileError::wrong_type(span, format!("{type_name} has no attribute `{name}` here"));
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
    is_script: bool,
) -> Box<CompileError> {
    if is_builtin_of_python(name) {
        let error = CompileError::new(span, format!("`{name}` is not supported"));
        return if is_script {
            error
        } else {
            error.hint(format!("do without it; {USE_A_REFERENCE}"))
        };
    }
    let error = CompileError::new(span, format!("`{name}` is not defined"));
    match public_modules(is_script)
        .find(|module| module.name == name || module.export(name).is_some())
    {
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
