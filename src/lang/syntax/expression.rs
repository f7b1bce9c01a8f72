//! Expressions, from the loosest binding to the tightest.

use super::ast::{Brackets, Call, Connective, Expression, Form, Operator, Relation, Sign};
use super::lexer::TokenKind;
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult, Span};

/// A binary operator, and how tightly it binds.
pub(super) fn operator(spelling: &str) -> Option<(Operator, u8)> {
    Some(match spelling {
        "|" => (Operator::Or, 0),
        "^" => (Operator::Xor, 1),
        "&" => (Operator::And, 2),
        "<<" => (Operator::ShiftLeft, 3),
        ">>" => (Operator::ShiftRight, 3),
        "+" => (Operator::Add, 4),
        "-" => (Operator::Subtract, 4),
        "*" => (Operator::Multiply, 5),
        "//" => (Operator::Divide, 5),
        "%" => (Operator::Modulo, 5),
        "**" => (Operator::Power, 6),
        _ => return None,
    })
}

impl SyntaxParser<'_> {
    fn finish(&self, start: Span, form: Form) -> Expression {
        Expression { form, span: self.span_from(start) }
    }

    /// An expression, or a tuple without brackets.
    pub(super) fn expressions(&mut self) -> CompileResult<Expression> {
        let (start, first) = (self.span(), self.expression()?);
        if !self.at(",") {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !matches!(self.spelling(0), "" | "=" | ";" | ")" | "]") {
            items.push(self.expression()?);
        }
        Ok(self.finish(start, Form::Sequence(Brackets::Tuple, items)))
    }

    pub(super) fn expression(&mut self) -> CompileResult<Expression> {
        self.nested(|parser| {
            let (start, mut arms) = (parser.span(), Vec::new());
            let mut value = parser.logic(Connective::Or)?;
            while parser.eat("if") {
                arms.push((parser.logic(Connective::Or)?, value));
                parser.expect("else")?;
                value = parser.logic(Connective::Or)?;
            }
            if arms.is_empty() {
                return Ok(value);
            }
            Ok(parser.finish(start, Form::Conditional { arms, otherwise: value.into() }))
        })
    }

    fn logic(&mut self, connective: Connective) -> CompileResult<Expression> {
        let (word, operand): (_, fn(&mut Self) -> _) = match connective {
            Connective::Or => ("or", |parser| parser.logic(Connective::And)),
            Connective::And => ("and", Self::negation),
        };
        let (start, first) = (self.span(), operand(self)?);
        if !self.at(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(self.finish(start, Form::Logic(connective, operands)))
    }

    fn negation(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.finish(start, Form::Not(operand.into())));
        }
        let (first, mut rest) = (self.arithmetic(0)?, Vec::new());
        while let Some(relation) = self.relation() {
            rest.push((relation, self.arithmetic(0)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(start, Form::Comparison(first.into(), rest))
        })
    }

    fn relation(&mut self) -> Option<Relation> {
        let relation = match (self.spelling(0), self.spelling(1)) {
            ("<", _) => Relation::Less,
            ("<=", _) => Relation::AtMost,
            (">", _) => Relation::Greater,
            (">=", _) => Relation::AtLeast,
            ("==", _) => Relation::Equal,
            ("!=", _) => Relation::Unequal,
            ("in", _) => Relation::In,
            ("not", "in") => Relation::NotIn,
            _ => return None,
        };
        self.next += if relation == Relation::NotIn { 2 } else { 1 };
        Some(relation)
    }

    /// Operators that bind at least as tightly as `loosest`.
    fn arithmetic(&mut self, loosest: u8) -> CompileResult<Expression> {
        let (start, first, mut rest) = (self.span(), self.signed()?, Vec::new());
        while let Some((operator, binding)) = operator(self.spelling(0))
            && binding >= loosest
        {
            self.advance();
            rest.push((operator, self.nested(|parser| parser.arithmetic(binding + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(start, Form::Arithmetic(first.into(), rest))
        })
    }

    fn signed(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        let sign = match self.spelling(0) {
            "+" => Sign::Plus,
            "-" => Sign::Minus,
            "~" => Sign::Invert,
            _ => return self.power(),
        };
        self.advance();
        let operand = self.nested(Self::signed)?;
        Ok(self.finish(start, Form::Unary(sign, operand.into())))
    }

    fn power(&mut self) -> CompileResult<Expression> {
        let (start, base) = (self.span(), self.postfix()?);
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.finish(start, Form::Arithmetic(base.into(), vec![(Operator::Power, exponent)])))
    }

    fn postfix(&mut self) -> CompileResult<Expression> {
        let (start, depth) = (self.span(), self.depth);
        let mut value = self.atom()?;
        loop {
            let form = if self.eat("(") {
                self.call(value)?
            } else if self.eat(".") {
                Form::Attribute(value.into(), self.name()?)
            } else if self.eat("[") {
                Form::Index(value.into(), self.index()?.into())
            } else {
                self.depth = depth;
                return Ok(value);
            };
            self.descend()?;
            value = self.finish(start, form);
        }
    }

    fn index(&mut self) -> CompileResult<Expression> {
        let index = if self.at(":") { None } else { Some(self.expression()?) };
        match index {
            Some(index) if !self.at(":") => self.expect("]").map(|()| index),
            _ => Err(CompileError::new(self.span(), "slices are not supported")
                .hint("index one item at a time")),
        }
    }

    fn call(&mut self, callee: Expression) -> CompileResult<Form> {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        while !self.eat(")") {
            if !keywords.is_empty() || (self.at_name() && self.spelling(1) == "=") {
                let name = self.name()?;
                self.expect("=")?;
                keywords.push((name, self.expression()?));
            } else {
                arguments.push(self.expression()?);
            }
            if !self.at(")") {
                self.expect(",")?;
            }
        }
        Ok(Form::Call(Box::new(Call { callee, arguments, keywords })))
    }

    fn atom(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        let form = match (self.kind(), self.spelling(0)) {
            (TokenKind::Number, spelling) => Form::Integer(integer(spelling, self.advance())?),
            (TokenKind::String, _) => Form::Text(self.strings()?),
            (_, truth @ ("True" | "False")) => {
                self.advance();
                Form::Bool(truth == "True")
            }
            (_, "(") if self.spelling(1) != ")" => {
                self.advance();
                let inner = self.expressions()?;
                self.expect(")")?;
                inner.form
            }
            (_, "(") => self.items(Brackets::Tuple, ")")?,
            (_, "[") => self.items(Brackets::List, "]")?,
            (_, "*") => {
                return Err(CompileError::new(start, "unpacking with `*` is not supported"));
            }
            _ if self.at_name() => {
                let name = self.name()?.text;
                self.names_read.insert(name.clone());
                Form::Name(name)
            }
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.finish(start, form))
    }

    fn items(&mut self, brackets: Brackets, closer: &str) -> CompileResult<Form> {
        self.advance();
        let mut items = Vec::new();
        while !self.eat(closer) {
            items.push(self.expression()?);
            if !self.at(closer) {
                self.expect(",")?;
            }
        }
        Ok(Form::Sequence(brackets, items))
    }
}

fn integer(spelling: &str, span: Span) -> CompileResult<u128> {
    let lower = spelling.to_ascii_lowercase();
    let (radix, grouped) = match lower.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, &*lower),
    };
    let digits = grouped.replace('_', "");
    if radix == 10
        && (digits.contains('.') || digits.trim_matches(|c: char| c.is_ascii_digit()) == "e")
    {
        let hint = match digits.split_once('e') {
            Some(("1", power)) if !power.is_empty() => format!("write `10**{power}`"),
            Some((factor, power)) if !factor.contains('.') && !power.is_empty() => {
                format!("write `{factor} * 10**{power}`")
            }
            _ => "keep to integers: `//` divides, and `math.isqrt` takes a square root".into(),
        };
        return Err(CompileError::new(span, "floats are not supported").hint(hint));
    }
    let is_well_formed = !digits.is_empty()
        && digits.chars().all(|digit| digit.is_digit(radix))
        && !(grouped.ends_with('_') || grouped.contains("__"));
    if !is_well_formed {
        return Err(CompileError::new(span, "this is not an integer"));
    }
    match u128::from_str_radix(&digits, radix) {
        Ok(1..) if radix == 10 && digits.starts_with('0') => {
            Err(CompileError::new(span, "an integer cannot start with 0"))
        }
        Ok(value) => Ok(value),
        Err(_) => Err(CompileError::new(span, "this integer does not fit in 128 bits")),
    }
}
