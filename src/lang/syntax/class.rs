//! `class`, and `namedtuple`, which is read as one.

use std::sync::Arc;

use super::ast::{
    Brackets, Class, Expression, ExpressionKind, Function, GATHER, Name, Parameter, Statement,
    Target,
};
use super::function::function_of;
use super::parser::SyntaxParser;
use super::scope::{Declarations, ScopeKind, analyse};
use crate::lang::{CompileError, CompileResult, Span};

impl SyntaxParser<'_> {
    pub(super) fn class(
        &mut self,
        start: Span,
        decorators: Vec<Expression>,
    ) -> CompileResult<Statement> {
        self.advance();
        let (spelling, binding, mut bases) = (self.spelling(0), self.name()?, Vec::new());
        let has_bases = self.eat("(");
        while has_bases && !self.eat(")") {
            if self.spelling(1) == "=" {
                return Err(CompileError::new(
                    self.span(),
                    "a keyword among bases is not supported",
                ));
            }
            bases.push(self.expression()?);
            if !self.at(")") {
                self.expect(",")?;
            }
        }
        let outer = std::mem::replace(&mut self.class_name, spelling.trim_start_matches('_'));
        let (body, mut declared) = self.in_scope(ScopeKind::Class, Self::block)?;
        self.class_name = outer;
        if let [only] = &mut bases[..]
            && let Some((_, fields)) = take_named_tuple(only)
        {
            declared.fields = fields;
        }
        let (name, span) = (Name { text: spelling.into(), ..binding }, self.span_from(start));
        let class = class_of(
            binding,
            bases,
            Function { name, span, decorators, body, ..Function::default() },
            declared,
        );
        // The hints of its methods may name what the class defines.
        if let Statement::Class(class) = &class {
            self.findings
                .hinted_names
                .retain(|name, _| !class.code.scope.locals.contains_key(name));
        }
        Ok(class)
    }
}

fn class_of(
    binding: Name,
    bases: Vec<Expression>,
    mut code: Function,
    mut declared: Declarations,
) -> Statement {
    let fields = std::mem::take(&mut declared.fields);
    if !bases.is_empty() && !fields.is_empty() || !code.decorators.is_empty() {
        code.body.push(Statement::Define(Arc::new(gatherer(&fields, binding.span))));
    }
    code.scope = analyse(&code, declared);
    let fields = fields.into_iter().map(|(name, _)| name).collect();
    Statement::Class(Box::new(Class { binding, bases, code, fields }))
}

fn gatherer(fields: &[(Name, bool)], span: Span) -> Function {
    let parameter = |(name, has_default): &(Name, bool)| Parameter {
        default: has_default.then(|| Expression::of_name(name)),
        ..Parameter::plain(name.clone())
    };
    let values = fields.iter().map(|(name, _)| Expression::of_name(name)).collect();
    let result = Expression { kind: ExpressionKind::Sequence(Brackets::Tuple, values), span };
    let body = vec![Statement::Return(span, Some(result))];
    Function {
        name: Name { text: GATHER.into(), span },
        ..function_of(fields.iter().map(parameter).collect(), body)
    }
}

/// The assignment, or the class that `P = namedtuple("P", "x y")` stands for.
pub(super) fn as_named_tuple(targets: Vec<Target>, mut value: Expression) -> Statement {
    if let [Target::Name(binding)] = &targets[..]
        && let Some((name, fields)) = take_named_tuple(&mut value)
    {
        let code = Function { name, span: value.span, ..Function::default() };
        let declared = Declarations { kind: ScopeKind::Class, fields, ..Declarations::default() };
        return class_of(binding.clone(), vec![value], code, declared);
    }
    Statement::Assign(targets, value)
}

/// Takes the name and the fields out of a call of `namedtuple` with literals, and leaves the
/// function. Lowering checks that this is the library's.
fn take_named_tuple(expression: &mut Expression) -> Option<(Name, Vec<(Name, bool)>)> {
    let ExpressionKind::Call(call) = &mut expression.kind else { return None };
    let callee = match &call.callee.kind {
        ExpressionKind::Attribute(_, name) => &name.text,
        _ => call.callee.as_name()?,
    };
    let ("namedtuple", [title, spelling], []) = (callee, &call.arguments[..], &call.keywords[..])
    else {
        return None;
    };
    let names: Vec<_> = match &spelling.kind {
        ExpressionKind::Sequence(_, items) => {
            items.iter().map(Expression::as_literal).collect::<Option<_>>()?
        }
        _ => spelling.as_literal()?.split([' ', ',']).filter(|name| !name.is_empty()).collect(),
    };
    let is_sound = |(at, name): (usize, &&str)| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|each| each == '_' || each.is_alphanumeric())
            && !names[..at].contains(name)
    };
    if names.is_empty() || names.len() > 255 || !names.iter().enumerate().all(is_sound) {
        return None;
    }
    let name = |text: &str| Name { text: text.into(), span: spelling.span };
    let found = (name(title.as_literal()?), names.iter().map(|it| (name(it), false)).collect());
    let none = Expression { kind: ExpressionKind::None, span: expression.span };
    *expression = std::mem::replace(&mut call.callee, none);
    Some(found)
}
