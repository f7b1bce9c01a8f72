//! Python's built-ins, methods and modules, written in the subset itself and lowered where they
//! are used. In these files a name that would hide a built-in has `_` after it.

mod complaints;

use std::sync::{LazyLock, OnceLock};

use super::shape::Container;
use super::types::{Marker, Type, Types};
use crate::lang::ast::{Expression, Function, Statement, Target};
use crate::lang::parse_library;
pub(super) use complaints::{no_method, undefined};

pub(super) struct LibraryModule {
    pub name: &'static str,
    text: &'static str,
    /// It is parsed when it is first needed.
    body: OnceLock<Vec<Statement>>,
}

macro_rules! modules {
    ($($name:literal),*) => {
        [$(LibraryModule {
            name: $name,
            text: include_str!(concat!("library/", $name, ".py")),
            body: OnceLock::new(),
        }),*]
    };
}

static MODULES: [LibraryModule; 17] = modules![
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
    "random",
    "re",
    "sequences",
    "sets",
    "string",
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

    fn definitions(&'static self) -> impl Iterator<Item = (&'static str, Member)> {
        self.body().iter().filter_map(move |statement| match statement {
            Statement::Define(function) => {
                Some((&*function.name.text, Member::Function(self, function)))
            }
            Statement::Assign(targets, value) => match &targets[..] {
                [Target::Name(name)] => Some((&*name.text, Member::Constant(self, value))),
                _ => None,
            },
            _ => None,
        })
    }

    /// What `name` means within the module.
    pub fn member(&'static self, name: &str) -> Option<Member> {
        let imported = |statement: &'static Statement| match statement {
            Statement::Import { module: from, member: Some(member), binding }
                if binding.text == name =>
            {
                module(&from.text)
                    .map_or(Some(Member::Module(&member.text)), |from| from.member(&member.text))
            }
            _ => None,
        };
        let defined =
            || self.definitions().find(|&(known, _)| known == name).map(|(_, member)| member);
        self.body().iter().find_map(imported).or_else(defined)
    }

    fn exports(&'static self) -> impl Iterator<Item = (&'static str, Member)> {
        self.definitions()
            .filter(|(name, _)| !name.starts_with('_'))
            .map(|(name, member)| (name.trim_end_matches('_'), member))
    }

    /// What `name` means to a problem file.
    pub fn export(&'static self, name: &str) -> Option<Member> {
        self.exports().find(|&(known, _)| known == name).map(|(_, member)| member)
    }

    /// The methods of a class, and then those that it inherits.
    fn methods(&'static self, class: &str) -> Vec<(&'static Self, &'static Function)> {
        for statement in self.body() {
            match statement {
                Statement::Class { name, base, body } if name.text == class => {
                    let own = body.iter().filter_map(|each| {
                        if let Statement::Define(method) = each {
                            Some((self, &**method))
                        } else {
                            None
                        }
                    });
                    return own
                        .chain(base.iter().flat_map(|base| self.methods(&base.text)))
                        .collect();
                }
                Statement::Import { module: from, binding, .. } if binding.text == class => {
                    return module(&from.text).map_or(Vec::new(), |from| from.methods(class));
                }
                _ => {}
            }
        }
        Vec::new()
    }
}

fn methods(ty: &Type) -> Vec<(&'static LibraryModule, &'static Function)> {
    let (home, class) = match (ty, ty.container()) {
        (_, Some(container)) => {
            let home = match container {
                Container::List | Container::Tuple => "sequences",
                Container::Deque | Container::Counter | Container::DefaultDict => "collections",
                Container::Set => "sets",
                Container::Dict | Container::Keys | Container::Values | Container::Items => "dicts",
            };
            (home, Container::ALL[container as usize].2)
        }
        (Type::Range, _) => ("sequences", "Range"),
        (Type::Str, _) => ("text", "Str"),
        (Type::Int | Type::Bool, _) => ("numbers", "Int"),
        (Type::Float, _) => ("numbers", "Float"),
        (Type::Function(..), _) => ("functools", "_Function"),
        (Type::Marker(Marker::Output), _) => ("answers", "Output"),
        _ => return Vec::new(),
    };
    module(home).map_or(Vec::new(), |home| {
        home.methods(&format!("{}{class}", if home.name == "collections" { "_" } else { "" }))
    })
}

pub(super) fn method(ty: &Type, name: &str) -> Option<(&'static LibraryModule, &'static Function)> {
    methods(ty).into_iter().find(|(_, method)| method.name.text == name)
}

/// A type whose methods the built-in `name` has, as in `str.lower`.
pub(super) fn type_named(name: &str) -> Option<Type> {
    let container = Container::ALL.into_iter().find(|&(_, known, _)| known == name);
    match name {
        "str" => Some(Type::Str),
        "int" => Some(Type::Int),
        _ => container
            .map(|(container, ..)| Type::Container(container, Types::default().new_class())),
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
