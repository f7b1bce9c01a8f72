//! Classes: their definitions, their order of inheritance, and their instances.
//!
//! A file's class is a record of its attributes. One of the library has no state, and is looked up
//! in its syntax tree.

use foldhash::HashMap;

use super::arguments::{Arguments, takes_self};
use super::control::ClassMask;
use super::locals::Variable;
use super::types::{AliasSet, ClassId, FrameId, Marker, Shape, Type};
use super::{Flow, Key, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::{
    BinaryOp, Condition, ErrorClass, ObjectKind, Op, StructKind, Value,
};
use crate::engine::native::library::{self, LibraryModule, Member};
use crate::lang::ast::{Class, Module};

/// The field in which an instance has its class.
pub(super) const CLASS_FIELD: &str = ".class";
/// Python calls these at moments at which compiled code does not.
const UNSUPPORTED_METHODS: [&str; 16] = [
    "__class_getitem__",
    "__copy__",
    "__deepcopy__",
    "__del__",
    "__delattr__",
    "__delete__",
    "__get__",
    "__getattr__",
    "__getattribute__",
    "__getstate__",
    "__init_subclass__",
    "__new__",
    "__reduce__",
    "__set__",
    "__set_name__",
    "__setattr__",
];
/// The library's classes that a file's may inherit from, with those that inherit from them.
const OPEN_CLASSES: [&str; 4] = ["ABC", "BaseException", "IOBase", "NamedTuple"];

#[derive(Clone, Copy)]
pub(super) enum ClassOrigin {
    Library(&'static LibraryModule, &'static Class),
    /// With the alias set of its record.
    File(AliasSet),
}

pub(super) struct ClassInfo<'a> {
    pub definition: &'a Class,
    pub name: &'a str,
    pub origin: ClassOrigin,
    /// Itself, and then those that it inherits from.
    pub order: Vec<ClassId>,
    /// The library's classes that a decorator has put right after it.
    mixins: Vec<ClassId>,
    pub is_mixin: bool,
    /// Whether its instances have a [`CLASS_FIELD`].
    pub is_carried: bool,
}

#[derive(Default)]
pub(super) struct Classes<'a> {
    all: Vec<ClassInfo<'a>>,
    of_file: HashMap<Key, ClassId>,
    /// By the address of the definition.
    of_library: HashMap<usize, ClassId>,
    of_builtins: HashMap<&'a str, Option<ClassId>>,
    /// By the frame of the body.
    of_frames: HashMap<FrameId, ClassId>,
}

impl<'a> Classes<'a> {
    fn add(&mut self, definition: &'a Class, name: &'a str, origin: ClassOrigin) -> ClassId {
        self.all.push(ClassInfo {
            definition,
            name,
            origin,
            order: Vec::new(),
            mixins: Vec::new(),
            is_mixin: false,
            is_carried: false,
        });
        ClassId(self.all.len() as u32 - 1)
    }

    /// By the C3 rule, if it finds one.
    fn order_below(&self, bases: &[ClassId]) -> Option<Vec<ClassId>> {
        let mut lines: Vec<_> =
            bases.iter().map(|base| &self.all[base.0 as usize].order[..]).chain([bases]).collect();
        let mut order = Vec::new();
        while lines.iter().any(|line| !line.is_empty()) {
            let is_free = |head: &&ClassId| {
                lines.iter().all(|line| !line.iter().skip(1).any(|it| it == *head))
            };
            let next = *lines.iter().filter_map(|line| line.first()).find(is_free)?;
            lines.iter_mut().for_each(|line| *line = line.strip_prefix(&[next]).unwrap_or(line));
            order.push(next);
        }
        Some(order)
    }
}

/// The field in which a class's record has that of an ancestor.
pub(super) fn ancestor_field(ancestor: ClassId) -> String {
    format!(".{}", ancestor.0)
}

impl<'a> Lowerer<'a> {
    pub(super) fn class(&self, id: ClassId) -> &ClassInfo<'a> {
        &self.inference.classes.all[id.0 as usize]
    }

    pub(super) fn class_mut(&mut self, id: ClassId) -> &mut ClassInfo<'a> {
        &mut self.inference.classes.all[id.0 as usize]
    }

    /// Such a class has at most one base.
    pub(super) fn library_class(
        &mut self,
        module: &'static LibraryModule,
        definition: &'static Class,
    ) -> ClassId {
        let address = std::ptr::from_ref(definition).addr();
        if let Some(&id) = self.inference.classes.of_library.get(&address) {
            return id;
        }
        let name = library::class_name(module, definition);
        let id =
            self.inference.classes.add(definition, name, ClassOrigin::Library(module, definition));
        self.inference.classes.of_library.insert(address, id);
        let base = definition.bases.first().and_then(|base| module.member(base.as_name()?));
        let base = self
            .class_among(base.or_else(|| library::builtin("object")))
            .filter(|&base| base != id);
        self.class_mut(id).order = [id]
            .into_iter()
            .chain(base.into_iter().flat_map(|it| self.class(it).order.clone()))
            .collect();
        id
    }

    fn class_among(&mut self, member: Option<Member>) -> Option<ClassId> {
        let Member::Class(module, definition) = member? else { return None };
        Some(self.library_class(module, definition))
    }

    fn builtin_class(&mut self, name: &'a str) -> Option<ClassId> {
        if let Some(&known) = self.inference.classes.of_builtins.get(name) {
            return known;
        }
        let class = self.class_among(library::class_of_builtin(name));
        *self.inference.classes.of_builtins.entry(name).or_insert(class)
    }

    pub(super) fn class_of_instance(ty: &Type) -> Option<ClassId> {
        match *ty {
            Type::Object(ObjectKind::Instance(id), _) => Some(ClassId(id)),
            Type::Struct(Shape::Value(id), _) => Some(id),
            _ => None,
        }
    }

    /// That of the values of `ty`.
    pub(super) fn class_of(&mut self, ty: &Type) -> Option<ClassId> {
        Self::class_of_instance(ty).or_else(|| self.builtin_class(ty.class_name()))
    }

    /// The class that a value of `ty` is. The library has `int` and its like as functions.
    pub(super) fn as_class(&mut self, ty: &Type) -> Option<ClassId> {
        match *ty {
            Type::Marker(Marker::Class(id)) => Some(id),
            Type::Object(ObjectKind::Class(id), _) => Some(ClassId(id)),
            Type::Function(id, _) if !takes_self(self.closure(id).function) => {
                self.builtin_class(self.library_name(ty)?)
            }
            _ => None,
        }
    }

    /// Whether `ty` is an instance of one of the file's own classes.
    pub(super) fn is_of_file(&self, ty: &Type) -> bool {
        Self::class_of_instance(ty)
            .is_some_and(|class| matches!(self.class(class).origin, ClassOrigin::File(_)))
    }

    /// What the library knows a type by, which for a file's own is `object`.
    pub(super) fn builtin_name(&self, ty: &Type) -> &'a str {
        let class = Self::class_of_instance(ty).filter(|_| !self.is_of_file(ty));
        class.map_or(ty.class_name(), |class| self.class(class).name)
    }

    pub(super) fn name_of(&self, ty: &Type) -> String {
        let name = |ty| {
            Self::class_of_instance(ty).map_or(ty.class_name(), |class| self.class(class).name)
        };
        match ty {
            Type::Union(variants) => variants.iter().map(name).collect::<Vec<_>>().join(" | "),
            _ => name(ty).into(),
        }
    }

    /// Whether the class is, or inherits from, the library's of that `name`.
    pub(super) fn inherits(&self, class: ClassId, name: &str) -> bool {
        let mut order = self.class(class).order.iter().map(|&it| self.class(it));
        order.any(|it| it.name == name && matches!(it.origin, ClassOrigin::Library(..)))
    }

    /// What the runtime takes the values of a class for.
    pub(super) fn struct_kind(&self, class: ClassId) -> StructKind {
        if self.inherits(class, "bytes") {
            StructKind::Bytes
        } else if self.inherits(class, "NamedTuple") {
            StructKind::Tuple
        } else {
            StructKind::Opaque
        }
    }

    /// A named tuple as a plain one, and anything else as it is.
    pub(super) fn as_plain_tuple(&mut self, value: &TypedValue) -> TypedValue {
        match value.ty {
            Type::Struct(Shape::Value(class), ref parts)
                if self.struct_kind(class) == StructKind::Tuple =>
            {
                let items = self.parts(value);
                self.pack(items.iter().map(|item| item.value).collect(), Type::Tuple(parts.clone()))
            }
            _ => value.clone(),
        }
    }

    /// Whether the class of `ty` inherits from that of `other`, and is not the same.
    pub(super) fn is_of_subclass(&self, ty: &Type, other: &Type) -> bool {
        let both = Self::class_of_instance(ty).zip(Self::class_of_instance(other));
        both.is_some_and(|(class, base)| self.class(class).order[1..].contains(&base))
    }

    pub(super) fn define_class(&mut self, definition: &'a Class) -> Flow<TypedValue> {
        let names = &definition.code.scope.locals;
        let Module { names_read, attributes, .. } = self.module;
        let may_copy = ["copy", "deepcopy"]
            .iter()
            .any(|it| names_read.contains(*it) || attributes.contains(*it));
        let matters =
            |name: &&&str| names.contains_key(**name) && (may_copy || !name.ends_with("copy__"));
        if let Some(name) = UNSUPPORTED_METHODS.iter().find(matters) {
            return self.refuse(self.error(format!("a class with `{name}` is not supported")));
        }
        self.decorated(&definition.code, |this| {
            let mut bases = this.expressions(&definition.bases)?;
            bases.retain(|base| base.ty != Type::Marker(Marker::TypeHint));
            let (id, aliases) = this.declare_class(definition, &bases)?;
            let record =
                this.with_unbound_fields(Op::New, Type::Object(ObjectKind::Class(id.0), aliases))?;
            for base in bases.iter().filter(|base| matches!(base.ty, Type::Object(..))) {
                for ancestor in
                    this.as_class(&base.ty).map_or(Vec::new(), |it| this.class(it).order.clone())
                {
                    if let ClassOrigin::File(_) = this.class(ancestor).origin {
                        let inherited = this.record_of_class(base, ancestor)?;
                        this.set_field(&record, &ancestor_field(ancestor), &inherited)?;
                    }
                }
            }
            this.class_body(id, &record).map(|()| record)
        })
    }

    fn declare_class(
        &mut self,
        definition: &'a Class,
        bases: &[TypedValue],
    ) -> Flow<(ClassId, AliasSet)> {
        let mut classes = Vec::new();
        for base in bases {
            let class = match self.library_name(&base.ty) {
                Some("namedtuple") => self.class_among(
                    library::module("named_tuples").and_then(|it| it.member("NamedTuple")),
                ),
                _ => self.as_class(&base.ty),
            };
            let is_open = |&class: &ClassId| {
                let info = self.class(class);
                matches!(info.origin, ClassOrigin::File(_))
                    || info.name == "object"
                    || OPEN_CLASSES.iter().any(|it| self.inherits(class, it))
            };
            match class.filter(is_open) {
                Some(class) => classes.push(class),
                None => {
                    return self
                        .refuse(self.error("a subclass of a built-in type is not supported"));
                }
            }
        }
        if classes.is_empty() {
            classes.extend(self.class_among(library::builtin("object")));
        }
        let Some(inherited) = self.inference.classes.order_below(&classes) else {
            return self.refuse(self.error("these bases have no order of inheritance"));
        };
        let (key, all) = (self.key(Purpose::Class), &mut self.inference.classes);
        let aliases =
            *self.inference.alias_sets.entry(key).or_insert_with(|| self.types.new_alias_set());
        let known = all.of_file.get(&key).copied();
        let id = known.unwrap_or_else(|| {
            all.add(definition, &definition.code.name.text, ClassOrigin::File(aliases))
        });
        all.of_file.insert(key, id);
        let info = self.class_mut(id);
        info.order = [&[id], &info.mixins[..], &inherited].concat();
        Ok((id, aliases))
    }

    /// Runs it, and puts its variables in the class's `record`.
    fn class_body(&mut self, id: ClassId, record: &TypedValue) -> Flow<()> {
        let (code, outer_place, end) = (&self.class(id).definition.code, self.at, self.label());
        let (closure, environment) = self.close_over(code, None)?;
        let frame = self.enter_frame(Purpose::Call(closure), self.closure(closure));
        self.inference.classes.of_frames.insert(frame, id);
        let outcome =
            self.activate(environment).and_then(|()| self.block(&code.body)).and_then(|()| {
                for name in code.scope.locals.keys() {
                    let value = self.peek(Variable { frame, name })?;
                    self.set_field(record, name, &value)?;
                }
                let has = |name| code.scope.locals.contains_key(name);
                if has("__eq__") && !has("__hash__") {
                    self.set_field(record, "__hash__", &TypedValue::NONE)
                } else {
                    Ok(())
                }
            });
        self.finish_at(end, outcome.map(|()| TypedValue::NONE));
        self.at = outer_place;
        self.land(end).map(drop)
    }

    /// Has `class` inherit from `mixin` before anything else.
    pub(super) fn mix_in(&mut self, class: ClassId, mixin: ClassId) {
        self.class_mut(mixin).is_mixin = true;
        let info = self.class_mut(class);
        if !info.mixins.contains(&mixin) {
            info.mixins.insert(0, mixin);
            info.order.insert(1, mixin);
            self.types.has_changed = true;
        }
    }

    /// Calls a `class`.
    pub(super) fn construct(
        &mut self,
        class: &TypedValue,
        mut arguments: Arguments<'a>,
    ) -> Flow<TypedValue> {
        let Some(id) = self.as_class(&class.ty) else { return self.try_again() };
        if self.definer_in(id, "__new__").is_some() {
            let new = self.class_attribute(class, &self.class(id).order.clone(), "__new__")?;
            arguments.positional.insert(0, class.clone());
            return self.call_value(&new, arguments);
        }
        let ty = self.container_type(ObjectKind::Instance(id.0));
        let instance = self.with_unbound_fields(Op::New, ty)?;
        if self.class(id).is_carried {
            self.set_field(&instance, CLASS_FIELD, class)?;
        }
        if self.inherits(id, "BaseException") {
            self.call_method_with(
                &instance,
                "_keep",
                Arguments { keywords: Vec::new(), ..arguments.clone() },
                "",
            )?;
        }
        self.call_method_with(&instance, "__init__", arguments, "").map(|_| instance)
    }

    /// `super(...)`.
    pub(super) fn super_of(&mut self, arguments: &[TypedValue]) -> Flow<TypedValue> {
        let (frame, classes) = (*self.frame(), &self.inference.classes);
        let own = frame.outer.and_then(|outer| classes.of_frames.get(&outer).copied());
        let found = match (arguments, own.zip(frame.function.parameters.first())) {
            ([], Some((class, first))) if first.is_positional() => {
                Some((class, self.read(&first.name.text)?))
            }
            ([class, object], _) => self.as_class(&class.ty).map(|class| (class, object.clone())),
            _ => None,
        };
        match found {
            Some((class, object)) => {
                self.compose(&[object], |parts| Type::Struct(Shape::Super(class), parts))
            }
            None => self.refuse(self.error("this use of `super` is not supported")),
        }
    }

    /// The classes in what `isinstance` takes, if that is known while compiling.
    pub(super) fn classes_in(&mut self, ty: &Type) -> Option<Vec<ClassId>> {
        match ty {
            Type::Tuple(parts) => Some(
                parts.iter().map(|it| self.classes_in(it)).collect::<Option<Vec<_>>>()?.concat(),
            ),
            Type::None => self.class_of(ty).map(|class| vec![class]),
            _ => self.as_class(ty).map(|class| vec![class]),
        }
    }

    pub(super) fn is_among(&self, class: Option<ClassId>, classes: &[ClassId]) -> bool {
        match class {
            Some(class) => self.class(class).order.iter().any(|it| classes.contains(it)),
            None => classes.iter().any(|&it| self.class(it).order.len() == 1),
        }
    }

    /// Those of the failures of generated code, each with Python's class for it.
    pub(super) fn failure_classes(&mut self) -> Vec<(ErrorClass, ClassId)> {
        ErrorClass::NAMED
            .iter()
            .filter_map(|&(own, name)| Some((own, self.class_among(library::builtin(name))?)))
            .collect()
    }

    /// Those that are instances of one of the `classes`, and all that may be objects.
    pub(super) fn failures_among(&mut self, classes: &[ClassId]) -> ClassMask {
        let among = self
            .failure_classes()
            .into_iter()
            .filter(|&(_, class)| self.is_among(Some(class), classes));
        among.fold(1 << ErrorClass::Thrown as u32, |mask, (class, _)| mask | 1 << class as u32)
    }

    pub(super) fn is_instance(&mut self, value: &TypedValue, classes: &TypedValue) -> Flow<Value> {
        let holds = self.split_both(value, classes, &mut |this, value, classes| {
            let Some(classes) = this.classes_in(&classes.ty) else {
                return this.refuse(this.error("casemill cannot tell which classes these are"));
            };
            if !this.is_failure(&value.ty) {
                let class = this.class_of(&value.ty);
                return Ok(this.boolean(this.is_among(class, &classes)));
            }
            let mask = this.failures_among(&classes) & !(1 << ErrorClass::Thrown as u32);
            if mask == 0 {
                return Ok(this.boolean(false));
            }
            let (mask, class) = (this.integer(mask.into()).value, this.part(value, 0).value);
            let shifted = this.binary(BinaryOp::ShiftRight, mask, class);
            let bit = this.binary_with(BinaryOp::And, shifted, 1);
            Ok(TypedValue::of(Type::Bool, this.compare_with(Condition::Equal, bit, 1)))
        });
        holds.map(|holds| holds.value)
    }

    /// `type(value)`, for one variant.
    pub(super) fn type_of(&mut self, value: &TypedValue) -> Flow<TypedValue> {
        if self.is_failure(&value.ty) {
            let (own, mut chosen) = (self.part(value, 0).value, None);
            for (failure, class) in self.failure_classes() {
                let (is_it, class) = (
                    self.compare_with(Condition::Equal, own, failure as i64),
                    self.marker(Marker::Class(class)),
                );
                chosen = Some(
                    chosen.map_or(Ok(class.clone()), |other| self.select(is_it, &class, &other))?,
                );
            }
            return chosen.map_or_else(|| self.try_again(), Ok);
        }
        let name = match (&value.ty, self.builtin_name(&value.ty)) {
            (&Type::Generator(id, _), _) if self.is_library_generator(id) => "",
            (_, "Coroutine") => "generator",
            (_, name) => name,
        };
        let constructor = ["builtins", "collections"]
            .into_iter()
            .find_map(|from| library::module(from)?.export(name));
        match (self.class_of(&value.ty), constructor) {
            (Some(class), _) if self.is_of_file(&value.ty) => self.record_of_class(value, class),
            (_, Some(constructor @ Member::Function(..))) => self.member_value(constructor),
            (class, _) => {
                match self.builtin_class(name).or(class).filter(|_| !name.is_empty()) {
                    Some(class) => Ok(self.marker(Marker::Class(class))),
                    None => self.refuse(self.error(format!(
                        "the type of this {} is not known",
                        self.name_of(&value.ty)
                    ))),
                }
            }
        }
    }
}
