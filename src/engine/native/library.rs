//! Python's built-ins, methods and modules, written in Python and lowered where they are used. In
//! these files a name that would hide a built-in has `_` after it.

mod complaints;

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use crate::lang::ast::{Class, Expression, Function, Statement, Target};
use crate::lang::{MainBlock, parse_module};
pub(super) use complaints::{is_builtin_of_python, no_method, no_module, undefined};

/// Who may import a module.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Library,
    ProblemFiles,
    Scripts,
    Everyone,
}

pub(super) struct LibraryModule {
    pub name: &'static str,
    audience: Audience,
    text: &'static str,
    /// It is parsed when it is first needed.
    body: OnceLock<Vec<Statement>>,
    /// The index of the statement that defines or imports each name.
    names: OnceLock<HashMap<&'static str, usize>>,
}

macro_rules! text_of {
    // The wheel installs this one for Python too.
    ("casemill") => {
        include_str!("../../../python/casemill/__init__.py")
    };
    ($name:tt) => {
        include_str!(concat!("library/", $name, ".py"))
    };
}

macro_rules! modules {
    ($($audience:ident: [$($name:tt)*];)*) => {
        static MODULES: [LibraryModule; [$($($name),*),*].len()] = [$($(LibraryModule {
            name: $name,
            audience: Audience::$audience,
            text: text_of!($name),
            body: OnceLock::new(),
            names: OnceLock::new(),
        }),*),*];
    };
}

modules! {
    Library: ["answers" "binary" "builtins" "comparing" "complexes" "dicts" "exceptions" "formats" "frozensets"
        "generators" "named_tuples" "numbers" "objects" "patterns" "probes" "sequences" "sets" "showing"
        "sorting" "streams" "tables" "text"];
    ProblemFiles: ["casemill"];
    Scripts: ["atexit" "gc" "io" "os" "sys" "threading" "time"];
    Everyone: ["abc" "array" "bisect" "collections" "copy" "dataclasses" "fractions" "functools"
        "heapq" "itertools" "math" "operator" "random" "re" "statistics" "string" "types" "typing"];
}

#[derive(Clone, Copy)]
pub(super) enum Member {
    Function(&'static LibraryModule, &'static Function),
    Class(&'static LibraryModule, &'static Class),
    Constant(&'static LibraryModule, &'static Expression),
    Module(&'static str),
}

pub(super) fn module(name: &str) -> Option<&'static LibraryModule> {
    MODULES.iter().find(|module| module.name == name)
}

/// The modules that a script may import, or else those that a problem file may.
pub(super) fn public_modules(is_script: bool) -> impl Iterator<Item = &'static LibraryModule> {
    let own = if is_script { Audience::Scripts } else { Audience::ProblemFiles };
    MODULES.iter().filter(move |module| [own, Audience::Everyone].contains(&module.audience))
}

pub(super) fn builtin(name: &str) -> Option<Member> {
    let exception =
        || module("exceptions").filter(|_| name.starts_with(char::is_uppercase))?.export(name);
    module("builtins")?.export(name).or_else(exception)
}

/// What a definition is called outside the library.
pub(super) fn public_name(name: &str) -> &str {
    let is_keyword = matches!(name, "and_" | "is_" | "not_" | "or_");
    name.strip_suffix('_').filter(|_| !is_keyword && !name.starts_with("__")).unwrap_or(name)
}

pub(super) fn is_private(name: &str) -> bool {
    name.starts_with('_') && !name.starts_with("__")
}

impl LibraryModule {
    fn body(&self) -> &[Statement] {
        self.body.get_or_init(|| {
            parse_module(self.text, MainBlock::Read)
                .map(|module| module.code.body)
                .unwrap_or_default()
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
        self.meaning_of(self.statement_of(name)?)
    }

    fn meaning_of(&'static self, statement: &'static Statement) -> Option<Member> {
        match statement {
            Statement::Define(function) => Some(Member::Function(self, function)),
            Statement::Class(class) => Some(Member::Class(self, class)),
            Statement::Assign(_, value) => Some(Member::Constant(self, value)),
            Statement::Import { module: from, member: Some(member), .. } => module(&from.text)
                .map_or(Some(Member::Module(&member.text)), |from| from.member(&member.text)),
            _ => None,
        }
    }

    /// What a `class` of the module itself defines as `name`. One name may stand for an earlier
    /// one.
    pub fn class_member(&'static self, class: &'static Class, name: &str) -> Option<Member> {
        match self.meaning_of(class.code.body.iter().find(|it| name_of(it) == Some(name))?)? {
            constant @ Member::Constant(_, value) => {
                value.as_name().and_then(|other| self.class_member(class, other)).or(Some(constant))
            }
            member => Some(member),
        }
    }

    pub fn exports(&'static self) -> impl Iterator<Item = &'static str> {
        let names = self.body().iter().filter(|it| is_exported(it)).filter_map(name_of);
        names.filter(|name| !name.starts_with('_')).map(public_name)
    }

    /// What `name` means to a user's file.
    pub fn export(&'static self, name: &str) -> Option<Member> {
        let spellings = [name, &format!("{name}_")];
        let mut own = spellings.into_iter().filter(|it| public_name(it) == name && !is_private(it));
        self.meaning_of(own.find_map(|it| self.statement_of(it)).filter(|it| is_exported(it))?)
    }
}

/// An import is passed on if it has an `as`, as it is for a type checker.
fn is_exported(statement: &Statement) -> bool {
    match statement {
        Statement::Import { member: Some(member), binding, .. } => member.span != binding.span,
        _ => {
            matches!(statement, Statement::Define(_) | Statement::Class(_) | Statement::Assign(..))
        }
    }
}

pub(super) fn name_of(statement: &Statement) -> Option<&str> {
    match statement {
        Statement::Define(function) => Some(&function.name.text),
        Statement::Class(class) => Some(&class.binding.text),
        Statement::Import { binding, .. } => Some(&binding.text),
        Statement::Assign(targets, _) => match &targets[..] {
            [Target::Name(name)] => Some(&name.text),
            _ => None,
        },
        _ => None,
    }
}

/// A type that lowering knows by itself: Python's name for it, and the module and the name of the
/// class that has its methods.
const BUILTIN_TYPES: [[&str; 3]; 22] = [
    ["int", "numbers", "Int"],
    ["str", "text", "Str"],
    ["list", "sequences", "List"],
    ["bool", "numbers", "Bool"],
    ["float", "numbers", "Float"],
    ["tuple", "sequences", "Tuple"],
    ["range", "sequences", "Range"],
    ["deque", "collections", "_Deque"],
    ["Counter", "collections", "_Counter"],
    ["defaultdict", "collections", "_DefaultDict"],
    ["set", "sets", "Set"],
    ["dict", "dicts", "Dict"],
    ["dict_keys", "dicts", "Keys"],
    ["dict_values", "dicts", "Values"],
    ["dict_items", "dicts", "Items"],
    ["keywords", "dicts", "Keywords"],
    ["generator", "generators", "Generator"],
    ["function", "objects", "Function"],
    ["method", "objects", "Function"],
    ["type", "objects", "Type"],
    ["None", "objects", "NoneType"],
    ["NotImplemented", "objects", "NotImplementedType"],
];

pub(super) fn class_of_builtin(python_name: &str) -> Option<Member> {
    let [_, from, name] = BUILTIN_TYPES.iter().find(|[own, ..]| *own == python_name)?;
    module(from)?.member(name)
}

/// What Python calls a class of the library.
pub(super) fn class_name(from: &LibraryModule, class: &'static Class) -> &'static str {
    let name = &*class.binding.text;
    match BUILTIN_TYPES.iter().find(|own| own[1..] == [from.name, name]) {
        Some(["None", ..]) | None => name.trim_matches('_'),
        Some([python_name, ..]) => python_name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_parses_and_finds_what_it_imports() {
        for module in &MODULES {
            let parsed = parse_module(module.text, MainBlock::Read);
            assert!(parsed.is_ok(), "{}: {:?}", module.name, parsed.err());
            for name in module.body().iter().filter_map(name_of) {
                assert!(module.member(name).is_some(), "{}.{name}", module.name);
            }
        }
    }
}
