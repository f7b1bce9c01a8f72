//! Python's built-ins, methods and modules, written in the subset itself and lowered where they
//! are used. In these files a name that would hide a built-in has `_` after it.

mod complaints;

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use crate::lang::ast::{Expression, Function, Statement, Target};
use crate::lang::parse_library;
pub(super) use complaints::{no_method, undefined};

pub(super) struct LibraryModule {
    pub name: &'static str,
    text: &'static str,
    /// It is parsed when it is first needed.
    body: OnceLock<Vec<Statement>>,
    /// The index of the statement that defines or imports each name.
    names: OnceLock<HashMap<&'static str, usize>>,
}

macro_rules! modules {
    ($($name:literal),*) => {
        [$(LibraryModule {
            name: $name,
            text: include_str!(concat!("library/", $name, ".py")),
            body: OnceLock::new(),
            names: OnceLock::new(),
        }),*]
    };
}

static MODULES: [LibraryModule; 19] = modules![
    "answers",
    "bisect",
    "builtins",
    "casemill",
    "collections",
    "dicts",
    "functools",
    "heapq",
    "itertools",
    "math",
    "numbers",
    "operator",
    "random",
    "re",
    "sequences",
    "sets",
    "string",
    "tables",
    "text"
];

#[derive(Clone, Copy)]
pub(super) enum Member {
    Function(&'static LibraryModule, &'static Function),
    Constant(&'static LibraryModule, &'static Expression),
    Module(&'static str),
}

pub(super) fn module(name: &str) -> Option<&'static LibraryModule> {
    MODULES.iter().find(|module| module.name == name)
}

pub(super) fn builtin(name: &str) -> Option<Member> {
    module("builtins")?.export(name)
}

impl LibraryModule {
    fn body(&self) -> &[Statement] {
        self.body.get_or_init(|| {
            parse_library(self.text).map(|module| module.code.body).unwrap_or_default()
        })
    }

    /// Stands for the module where a frame needs a function.
    pub fn empty_function() -> &'static Function {
        static EMPTY: LazyLock<Function> = LazyLock::new(Function::default);
        &EMPTY
    }

    fn statement_of(&'static self, name: &str) -> Option<&'static Statement> {
        let named = |(index, statement)| Some((name_of(statement)?, index));
        let names =
            self.names.get_or_init(|| self.body().iter().enumerate().filter_map(named).collect());
        names.get(name).map(|&index| &self.body()[index])
    }

    /// What `name` means within the module.
    pub fn member(&'static self, name: &str) -> Option<Member> {
        match self.statement_of(name)? {
            Statement::Define(function) => Some(Member::Function(self, function)),
            Statement::Assign(_, value) => Some(Member::Constant(self, value)),
            Statement::Import { module: from, member: Some(member), .. } => module(&from.text)
                .map_or(Some(Member::Module(&member.text)), |from| from.member(&member.text)),
            _ => None,
        }
    }

    fn exports(&'static self) -> impl Iterator<Item = &'static str> {
        let defined = self
            .body()
            .iter()
            .filter(|it| matches!(it, Statement::Define(_) | Statement::Assign(..)));
        defined
            .filter_map(name_of)
            .filter(|name| !name.starts_with('_'))
            .map(|name| name.trim_end_matches('_'))
    }

    /// What `name` means to a problem file.
    pub fn export(&'static self, name: &str) -> Option<Member> {
        let is_own = |name: &&str| {
            matches!(self.statement_of(name), Some(Statement::Define(_) | Statement::Assign(..)))
        };
        let suffixed = format!("{name}_");
        let mut spellings = [name, &suffixed]
            .into_iter()
            .filter(|_| !name.starts_with('_') && !name.ends_with('_'));
        self.member(spellings.find(is_own)?)
    }

    /// Shows `visit` the methods of a class, and then those that it inherits, until it gives a
    /// result.
    fn find_method<T>(
        &'static self,
        class: &str,
        visit: &mut dyn FnMut(&'static Self, &'static Function) -> Option<T>,
    ) -> Option<T> {
        match self.statement_of(class)? {
            Statement::Class { base, body, .. } => {
                let own = body.iter().find_map(|each| {
                    if let Statement::Define(method) = each { visit(self, method) } else { None }
                });
                own.or_else(|| self.find_method(&base.as_ref()?.text, visit))
            }
            Statement::Import { module: from, .. } => module(&from.text)?.find_method(class, visit),
            _ => None,
        }
    }
}

fn name_of(statement: &Statement) -> Option<&str> {
    match statement {
        Statement::Define(function) => Some(&function.name.text),
        Statement::Class { name, .. } | Statement::Import { binding: name, .. } => Some(&name.text),
        Statement::Assign(targets, _) => {
            if let [Target::Name(name)] = &targets[..] {
                Some(&name.text)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The class of the library that has the methods of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Class {
    pub python_name: &'static str,
    module: &'static str,
    name: &'static str,
}

impl Class {
    pub fn named(python_name: &str) -> Option<Self> {
        let (python_name, module, name) = match python_name {
            "list" => ("list", "sequences", "List"),
            "tuple" => ("tuple", "sequences", "Tuple"),
            "range" => ("range", "sequences", "Range"),
            "deque" => ("deque", "collections", "_Deque"),
            "Counter" => ("Counter", "collections", "_Counter"),
            "defaultdict" => ("defaultdict", "collections", "_DefaultDict"),
            "set" => ("set", "sets", "Set"),
            "dict" => ("dict", "dicts", "Dict"),
            "dict_keys" => ("dict_keys", "dicts", "Keys"),
            "dict_values" => ("dict_values", "dicts", "Values"),
            "dict_items" => ("dict_items", "dicts", "Items"),
            "str" => ("str", "text", "Str"),
            "int" | "bool" => ("int", "numbers", "Int"),
            "float" => ("float", "numbers", "Float"),
            "function" => ("function", "functools", "_Function"),
            "out" => ("out", "answers", "Output"),
            _ => return None,
        };
        Some(Self { python_name, module, name })
    }

    pub fn method(self, name: &str) -> Option<(&'static LibraryModule, &'static Function)> {
        module(self.module)?.find_method(self.name, &mut |module, method| {
            (method.name.text == name).then_some((module, method))
        })
    }

    fn method_names(self) -> Vec<&'static str> {
        let mut names = Vec::new();
        let note = &mut |_, method: &'static Function| {
            names.push(&*method.name.text);
            None::<()>
        };
        module(self.module).and_then(|module| module.find_method(self.name, note));
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_parses() {
        for module in &MODULES {
            assert!(
                !module.body().is_empty(),
                "{}: {:?}",
                module.name,
                parse_library(module.text).err()
            );
        }
    }
}
