//! The type in the code of each type that lowering infers.

use foldhash::HashMap;

use super::Lowerer;
use super::types::{AliasSet, Shape, Type};
use crate::engine::native::ir::{
    self, MAX_VALUE_WORDS, ObjectKind, ObjectType, StructKind, TypeId,
};
use crate::lang::{CompileError, CompileResult, Span};

pub(super) struct IrTypes {
    types: Vec<ir::Type>,
    ids: HashMap<Type, TypeId>,
    /// The objects that are not described yet. What they hold may lead back to them.
    objects: Vec<(TypeId, ObjectKind, AliasSet)>,
    /// Where each type first came up.
    spans: Vec<Span>,
}

impl Default for IrTypes {
    fn default() -> Self {
        let types = ir::Types::fixed();
        Self {
            spans: vec![Span::default(); types.len()],
            types,
            ids: HashMap::default(),
            objects: Vec::new(),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn ir_type(&mut self, ty: &Type) -> TypeId {
        match ty {
            Type::Never => TypeId::NEVER,
            Type::None => TypeId::NONE,
            Type::Bool => TypeId::BOOL,
            Type::Int => TypeId::INT,
            Type::Float => TypeId::FLOAT,
            Type::Byte => TypeId::BYTE,
            Type::Char => TypeId::CHAR,
            Type::Str => TypeId::STR,
            // The code of this pass will not be kept.
            _ if self.types.has_changed => TypeId::NEVER,
            _ => match self.output.ir_types.ids.get(ty) {
                Some(&id) => id,
                None if self.types.canonical(ty) != *ty => self.ir_type(&self.types.canonical(ty)),
                None => self.add_ir_type(ty),
            },
        }
    }

    fn add_ir_type(&mut self, ty: &Type) -> TypeId {
        let kind = if let Type::Struct(Shape::Value(class), _) = *ty {
            self.struct_kind(class)
        } else {
            StructKind::Opaque
        };
        let mut all = |types: &[Type]| types.iter().map(|each| self.ir_type(each)).collect();
        let described = match *ty {
            Type::Union(ref variants) => ir::Type::Union(all(variants)),
            Type::Tuple(_) => ir::Type::Struct(StructKind::Tuple, all(ty.parts())),
            Type::Range => ir::Type::Struct(StructKind::Range, all(ty.parts())),
            Type::View(kind, _) => ir::Type::Struct(kind, all(ty.parts())),
            Type::Generator(id, _) if self.types.is_stored(id) => {
                ir::Type::Frame(self.routine_of(self.inference.generators[id.0 as usize]))
            }
            Type::Environment(frame) => {
                let parts = self.environment_parts(frame);
                ir::Type::Struct(
                    StructKind::Opaque,
                    parts.iter().map(|part| self.ir_type(part)).collect(),
                )
            }
            _ => ir::Type::Struct(kind, ty.parts().iter().map(|part| self.ir_type(part)).collect()),
        };
        let IrTypes { types, ids, objects, spans } = &mut self.output.ir_types;
        let id = TypeId(types.len() as u32);
        types.push(described);
        spans.push(self.at.span);
        ids.insert(ty.clone(), id);
        objects.extend(if let &Type::Object(kind, aliases) = ty {
            Some((id, kind, aliases))
        } else {
            None
        });
        id
    }

    pub(super) fn finish_types(&mut self) -> CompileResult<ir::Types> {
        while self.finish_unlowered_generator() || self.describe_object() {}
        let IrTypes { types, spans, .. } = std::mem::take(&mut self.output.ir_types);
        let types = ir::Types::new(types).map_err(|why| CompileError::internal(&why))?;
        // An operation takes up to four such values.
        match types.all().iter().zip(spans).find(|(layout, _)| layout.words > MAX_VALUE_WORDS / 4) {
            Some((_, span)) => Err(CompileError::new(span, "a value here has too many parts")
                .hint("use a list in place of a tuple")),
            None => Ok(types),
        }
    }

    /// Returns whether there was one.
    fn describe_object(&mut self) -> bool {
        let Some((id, mut kind, aliases)) = self.output.ir_types.objects.pop() else {
            return false;
        };
        if kind == ObjectKind::Set && self.types.is_ordered_set(aliases) {
            kind = ObjectKind::OrderedSet;
        }
        let (item, fields) =
            (self.ir_type(&self.types.item(aliases)), self.types.fields(aliases).to_vec());
        let fields = fields.iter().map(|(_, ty)| self.ir_type(ty)).collect();
        self.output.ir_types.types[id.0 as usize] =
            ir::Type::Object(ObjectType { kind, item, fields });
        true
    }
}
