//! What a target's load may fail on, or get wrong, beside the types of the files.

use crate::model::LogicalType;

/// What completes "... cannot read from <location>", and a hint.
type Refusal = (&'static str, &'static str);

pub struct Cautions {
    pub longest_value: Option<ValueLimit>,
    /// The bytes that one row of a file may take.
    pub longest_row: Option<u64>,
    /// The codecs that it is known to read, where it lists them.
    pub codecs: Option<&'static [&'static str]>,
    /// Takes a location and the credential's name.
    pub unreachable: fn(&str, Option<&str>) -> Option<Refusal>,
    /// Its type for such values, which is passed over because no load is known to fill it.
    pub unproven_type: fn(&LogicalType) -> Option<&'static str>,
}

impl Cautions {
    pub const NONE: Self = Self {
        longest_value: None,
        longest_row: None,
        codecs: None,
        unreachable: |_, _| None,
        unproven_type: |_| None,
    };

    /// The problem with values of up to `longest` bytes, and a hint.
    pub fn too_long(&self, logical: &LogicalType, longest: Option<u64>) -> Option<(String, &'static str)> {
        let (limit, longest) = self.longest_value.as_ref().zip(longest)?;
        let ValueLimit { bytes, reason, hint, .. } = limit;
        ((limit.applies)(logical) && longest > *bytes)
            .then(|| (format!("its values take up to {longest} bytes, and {reason}"), *hint))
    }
}

/// A limit below that of the column's type.
pub struct ValueLimit {
    pub applies: fn(&LogicalType) -> bool,
    pub bytes: u64,
    /// Completes "its values take up to ... bytes, and ".
    pub reason: &'static str,
    pub hint: &'static str,
}
