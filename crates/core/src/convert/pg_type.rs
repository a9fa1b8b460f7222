//! A column's type as a server's catalog has it, and what follows from that for loading it.

use super::Wire;
use crate::error::{Code, Error, Result};
use crate::model::{DeclaredType, LogicalType};

/// The ids of built-in types, which are the same on every server.
pub mod oid {
    pub const BOOL: u32 = 16;
    pub const BYTEA: u32 = 17;
    pub const CHAR: u32 = 18;
    pub const NAME: u32 = 19;
    pub const INT8: u32 = 20;
    pub const INT2: u32 = 21;
    pub const INT4: u32 = 23;
    pub const TEXT: u32 = 25;
    pub const JSON: u32 = 114;
    pub const FLOAT4: u32 = 700;
    pub const FLOAT8: u32 = 701;
    pub const MONEY: u32 = 790;
    pub const BPCHAR: u32 = 1042;
    pub const VARCHAR: u32 = 1043;
    pub const DATE: u32 = 1082;
    pub const TIME: u32 = 1083;
    pub const TIMESTAMP: u32 = 1114;
    pub const TIMESTAMPTZ: u32 = 1184;
    pub const INTERVAL: u32 = 1186;
    pub const TIMETZ: u32 = 1266;
    pub const NUMERIC: u32 = 1700;
    pub const UUID: u32 = 2950;
    pub const JSONB: u32 = 3802;
    pub const FIRST_OF_USERS: u32 = 16384;
    /// Their input functions fail rather than lose anything: `xml`, `macaddr8`, `macaddr`, `inet`, `aclitem`, `bit`,
    /// `varbit`, `pg_lsn`, `jsonpath`, `regnamespace` and `regrole`.
    pub const STRICT: [u32; 11] = [142, 774, 829, 869, 1033, 1560, 1562, 3220, 4072, 4089, 4096];
}

/// The four bytes that the modifiers of text and numeric types count in.
const HEADER: i32 = 4;

pub struct PgType {
    pub id: u32,
    /// The type without its domains: its id, its modifier, and its name with that modifier.
    pub base: u32,
    pub modifier: i32,
    pub base_name: String,
    pub kind: TypeKind,
}

pub enum TypeKind {
    Plain,
    Enum,
    Row,
    Array(Box<PgType>),
}

impl PgType {
    pub fn wire(&self) -> Result<Wire> {
        let modifier = self.modifier;
        let (size, digits) = ((modifier >= HEADER).then(|| modifier - HEADER), u32::try_from(modifier).unwrap_or(6));
        let unsupported = || Error::new(Code::Unsupported, format!("cannot convert values to type {}", self.base_name));
        Ok(match (self.base, &self.kind) {
            (oid::BOOL, _) => Wire::Boolean,
            (oid::INT2, _) => Wire::Integer(2),
            (oid::INT4, _) => Wire::Integer(4),
            (oid::INT8, _) => Wire::Integer(8),
            (oid::FLOAT4, _) => Wire::Real,
            (oid::FLOAT8, _) => Wire::Double,
            // The scale is a signed number of eleven bits.
            (oid::NUMERIC, _) => Wire::Numeric(size.map(|both| (both >> 16, both << 21 >> 21))),
            (oid::TEXT | oid::VARCHAR | oid::BPCHAR | oid::NAME, _) => Wire::Text(size.map(|chars| chars as u64)),
            (oid::BYTEA, _) => Wire::Bytes,
            (oid::DATE, _) => Wire::Date,
            (oid::TIME, _) => Wire::Time(digits),
            (oid::TIMESTAMP | oid::TIMESTAMPTZ, _) => Wire::Timestamp(digits),
            (oid::UUID, _) => Wire::Uuid,
            (oid::JSON | oid::JSONB, _) => Wire::Json { is_binary: self.base == oid::JSONB },
            (oid::MONEY | oid::CHAR, _) => {
                return Err(unsupported()
                    .with_detail("Its input cuts or rounds values without an error.")
                    .with_hint("Read the column as numeric or text, and cast it."));
            }
            (_, TypeKind::Enum) => Wire::Text(None),
            (_, TypeKind::Plain | TypeKind::Row) => Wire::Input,
            (_, TypeKind::Array(element)) => match element.wire()? {
                Wire::Input => return Err(unsupported().with_hint("Read the column as text[] or jsonb, and cast it.")),
                inner => Wire::Array { element: inner.into(), element_type: element.id },
            },
        })
    }

    /// Domains count as their base type, composites as JSON, and whatever else has no counterpart as its text.
    pub fn declared(&self) -> DeclaredType {
        let plain = |logical| DeclaredType { logical, length: None };
        match &self.kind {
            TypeKind::Array(element) => plain(LogicalType::List(element.declared().logical.into())),
            TypeKind::Row => plain(LogicalType::Variant),
            TypeKind::Plain | TypeKind::Enum => DeclaredType::parse(self.base_name.trim_start_matches("pg_catalog."))
                .filter(|_| self.base < oid::FIRST_OF_USERS)
                .unwrap_or(plain(LogicalType::Text)),
        }
    }
}
