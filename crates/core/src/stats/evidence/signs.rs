//! The first values of a column that prove a form, leave it in doubt, or stand in the way of a type.

use serde::{Deserialize, Serialize};

use crate::error::excerpt;
use crate::text::text_reason::TextReason;

/// A value's place. Only the line is stored: a file's record must not hold what the file says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Witness {
    #[serde(skip)]
    pub file: usize,
    pub line: u64,
    #[serde(skip)]
    pub value: Option<Box<str>>,
}

impl Witness {
    pub fn new(text: &str, line: u64) -> Self {
        Self { file: 0, line, value: Some(excerpt(text).into()) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Signs {
    /// For each style, a value that only it can read.
    #[serde(skip_serializing_if = "is_default")]
    pub proofs: [Option<Witness>; 2],
    /// A value that the styles read differently. Not looked for after a proof.
    #[serde(skip_serializing_if = "is_default")]
    pub doubt: Option<Witness>,
    /// One of them is like `1,234`.
    #[serde(skip_serializing_if = "is_default")]
    pub has_doubtful_comma: bool,
    /// A value without a type.
    #[serde(skip_serializing_if = "is_default")]
    pub stray: Option<(Witness, TextReason)>,
    /// How many of them are plainly text, and how many are words such as N/A.
    #[serde(skip_serializing_if = "is_default")]
    pub strays: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub nulls: u64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Signs {
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    pub fn is_contradictory(&self) -> bool {
        self.proofs.iter().all(Option::is_some)
    }

    pub fn witnesses(&mut self) -> impl Iterator<Item = &mut Witness> {
        self.proofs.iter_mut().flatten().chain(&mut self.doubt).chain(self.stray.iter_mut().map(|stray| &mut stray.0))
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.proofs.iter_mut().zip(&other.proofs) {
            keep_first(own, other, |witness| witness);
        }
        keep_first(&mut self.doubt, &other.doubt, |witness| witness);
        keep_first(&mut self.stray, &other.stray, |stray| &stray.0);
        self.has_doubtful_comma |= other.has_doubtful_comma;
        self.strays = self.strays.saturating_add(other.strays);
        self.nulls = self.nulls.saturating_add(other.nulls);
    }
}

fn keep_first<T: Clone>(own: &mut Option<T>, other: &Option<T>, witness: fn(&T) -> &Witness) {
    let place = |sign: &T| (witness(sign).file, witness(sign).line);
    if other.as_ref().is_some_and(|other| own.as_ref().is_none_or(|own| place(other) < place(own))) {
        own.clone_from(other);
    }
}
