//! Values as plain data.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Span;
use super::ast::Function;

/// A value that no longer changes.
#[derive(Clone, Debug)]
pub(crate) enum Constant {
    None,
    Bool(bool),
    Integer(i128),
    /// One beyond 128 bits, in decimal.
    BigInteger(String),
    Float(f64),
    Text(String),
    Sequence(Vec<Self>),
    Set(Vec<Self>),
    Dict(Vec<[Self; 2]>),
    Function(Arc<Function>),
    /// Only the native engine can work it out.
    Unknown,
    Other,
}

/// The names that a file defines, each with the place of an assignment to it.
pub(crate) type Globals = BTreeMap<String, (Constant, Span)>;

impl Constant {
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Sequence(items) => items.iter().all(Self::is_known),
            _ => true,
        }
    }

    /// What 128 bits can say of an integer. Anything else is 0.
    #[cfg(feature = "native")]
    pub fn nearest_integer(&self) -> i128 {
        match self {
            Self::Integer(value) => *value,
            Self::BigInteger(digits) if digits.starts_with('-') => i128::MIN,
            Self::BigInteger(_) => i128::MAX,
            _ => 0,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::BigInteger(ref digits) => digits.parse().ok(),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }
}

impl Constant {
    /// For two numbers or two strings.
    pub fn is_less(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a < b,
            (Self::Text(a), Self::Text(b)) => a < b,
            _ => self.number().zip(other.number()).is_some_and(|(a, b)| a < b),
        }
    }
}

impl fmt::Display for Constant {
    /// Much as Python shows it, but cut short.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_ITEMS: usize = 10;
        let list = |items: Vec<String>, len| {
            items.join(", ") + if len > SHOWN_ITEMS { ", ..." } else { "" }
        };
        let shown = |items: &[Self]| {
            list(items.iter().take(SHOWN_ITEMS).map(Self::to_string).collect(), items.len())
        };
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(truth) => f.write_str(if *truth { "True" } else { "False" }),
            Self::Integer(value) => write!(f, "{value}"),
            Self::BigInteger(digits) => {
                f.write_str(&crate::wording::excerpt(digits.as_bytes(), 60))
            }
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "'{}'", crate::wording::excerpt(text.as_bytes(), 60)),
            Self::Sequence(items) => write!(f, "[{}]", shown(items)),
            Self::Set(items) => write!(f, "{{{}}}", shown(items)),
            Self::Dict(entries) => {
                let pairs =
                    entries.iter().take(SHOWN_ITEMS).map(|[key, value]| format!("{key}: {value}"));
                write!(f, "{{{}}}", list(pairs.collect(), entries.len()))
            }
            Self::Function(_) | Self::Unknown | Self::Other => f.write_str("..."),
        }
    }
}
