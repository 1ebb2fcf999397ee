//! What a caller and its callee must agree on, beyond the types of their values.

use std::fmt;

use relive_ir::Function;
use serde::{Deserialize, Serialize};

use crate::machine::{Passing, convention};

/// How one of the two passes its values, as far as it spells that out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interface {
    convention: Option<String>,
    /// The result is at position 0, and the arguments follow.
    ways: Vec<(usize, Way)>,
}

/// Something that is said of how one value is passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// An attribute gives it a place of its own.
    Placed(String),
    /// It is `byval`, with this size.
    Copied(u64),
    /// Its copy has this stated alignment. Without one, the code generator picks.
    Aligned(u64),
    ZeroExtended,
    SignExtended,
    InVectorRegister,
}

/// A point on which the two surely disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clash {
    Convention {
        caller: String,
        callee: String,
    },
    Value {
        position: usize,
        caller: Option<Way>,
        callee: Option<Way>,
    },
}

impl Interface {
    /// How a function expects to be called.
    pub fn of(module: &relive_ir::Module, function: &Function) -> Interface {
        Interface {
            convention: convention(&function.calling_convention).map(|it| it.to_string()),
            ..Passing::of(module, function).interface().clone()
        }
    }

    pub(crate) fn add(&mut self, position: usize, way: Way) {
        self.ways.push((position, way));
    }

    /// The same for the result and the first `count` arguments alone.
    pub(crate) fn up_to(&self, count: usize) -> Interface {
        let mut part = self.clone();
        part.ways.retain(|(position, _)| *position <= count);
        part
    }

    /// Why a caller with this interface cannot call `callee`.
    pub fn clash(&self, callee: &Interface) -> Option<Clash> {
        if self.convention != callee.convention {
            let [caller, callee] =
                [self, callee].map(|it| it.convention.clone().unwrap_or_else(|| "ccc".into()));
            return Some(Clash::Convention { caller, callee });
        }
        let mut said = self.ways.iter().chain(&callee.ways);
        said.find_map(|(position, way)| {
            let [caller, callee] = [self, callee].map(|it| it.like(*position, way));
            let (giver, taker) = match position {
                0 => (callee, caller),
                _ => (caller, callee),
            };
            let is_harmless = match way {
                Way::Aligned(_) => giver.is_none() || taker.is_none(),
                Way::ZeroExtended | Way::SignExtended => taker.is_none(),
                Way::Placed(_) | Way::Copied(_) | Way::InVectorRegister => false,
            };
            (giver != taker && !is_harmless).then(|| Clash::Value {
                position: *position,
                caller: caller.cloned(),
                callee: callee.cloned(),
            })
        })
    }

    /// What this says at a position on the point that `way` speaks to.
    fn like(&self, position: usize, way: &Way) -> Option<&Way> {
        let is_like = |own: &&Way| match (own, way) {
            (Way::Copied(_), Way::Copied(_)) | (Way::Aligned(_), Way::Aligned(_)) => true,
            _ => *own == way,
        };
        let here = self.ways.iter().filter(|(at, _)| *at == position);
        here.map(|(_, own)| own).find(is_like)
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Way::Placed(attribute) => write!(f, "`{attribute}`"),
            Way::Copied(size) => write!(f, "a `byval` copy of {size} bytes"),
            Way::Aligned(align) => write!(f, "a `byval` copy aligned to {align}"),
            Way::ZeroExtended => f.write_str("`zeroext`"),
            Way::SignExtended => f.write_str("`signext`"),
            Way::InVectorRegister => f.write_str("in a floating-point or vector register"),
        }
    }
}

impl Clash {
    /// A clause about it, with these words for the caller and the callee.
    pub fn describe(&self, caller_name: &str, callee_name: &str) -> String {
        match self {
            Clash::Convention { caller, callee } => {
                format!(
                    "the convention is `{caller}` in {caller_name} and `{callee}` in {callee_name}"
                )
            }
            Clash::Value {
                position,
                caller,
                callee,
            } => {
                let what = match position {
                    0 => "the result".to_owned(),
                    _ => format!("argument {position}"),
                };
                match (caller, callee) {
                    (Some(own), Some(other)) => {
                        format!("{what} is {own} in {caller_name} and {other} in {callee_name}")
                    }
                    (Some(own), None) => {
                        format!("{what} is {own} in {caller_name} and not in {callee_name}")
                    }
                    (None, Some(other)) => {
                        format!("{what} is {other} in {callee_name} and not in {caller_name}")
                    }
                    (None, None) => format!("{what} is passed otherwise"),
                }
            }
        }
    }
}
