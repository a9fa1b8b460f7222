//! A type as a target has it.

use crate::dialect::{Class, Dialect};
use crate::model::LogicalType;
use crate::render::plan::TargetColumn;
use crate::render::requirement::TypeRequirement;
use crate::render::types::Mapper;

pub(in crate::render) struct Stored {
    pub logical: LogicalType,
    pub class: Class,
    /// The type's name without the wrapper that makes it nullable, and with it.
    pub sql: String,
    pub column_type: String,
    /// The digits after the point, of a number or of a second.
    pub scale: u32,
    /// The caller chose it, so `logical` is only what the profile has.
    pub is_chosen: bool,
}

impl Stored {
    pub fn of_column(dialect: &Dialect, column: &TargetColumn) -> Self {
        let own = Self::of(dialect, &column.requirement);
        if !column.is_overridden {
            return Self { column_type: column.sql_type.clone(), ..own };
        }
        let column_type = bare_type(&column.sql_type).to_owned();
        let unwrap = |sql, wrapper| str::strip_prefix(sql, wrapper).and_then(|it| it.strip_suffix(')')).unwrap_or(sql);
        let sql = ["LowCardinality(", "Nullable("].into_iter().fold(&*column_type, unwrap).to_owned();
        let (class, scale) =
            if sql.eq_ignore_ascii_case(&own.sql) { (own.class, own.scale) } else { guess(dialect, &sql) };
        Self { logical: own.logical, class, sql, column_type, scale, is_chosen: true }
    }

    pub fn inner(dialect: &Dialect, logical: &LogicalType) -> Self {
        Self::of(dialect, &TypeRequirement::inner(logical))
    }

    pub fn of(dialect: &Dialect, requirement: &TypeRequirement) -> Self {
        use LogicalType::*;
        let (types, logical, mut mapper) = (&dialect.types, &requirement.logical, Mapper::new(dialect));
        let mapped = mapper.map(requirement);
        let class = match logical {
            _ if mapped.is_text => Class::Text,
            Null | Text | Enum | Json | Interval => Class::Text,
            Boolean => Class::Boolean,
            Int { .. } => Class::Integer,
            Decimal { .. } => Class::Decimal,
            Float16 | Float => Class::Float,
            Double => Class::Double,
            Binary | Bson | Fixed(_) | Geometry | Geography => Class::Binary,
            Date => Class::Date,
            Time { zoned: false, .. } => Class::Time,
            Time { zoned: true, .. } => Class::ZonedTime,
            Timestamp { zoned: true, .. } => Class::Instant,
            Int96 if types.int96_is_zoned => Class::Instant,
            Timestamp { .. } | Int96 => Class::Timestamp,
            Uuid => Class::Uuid,
            Duration { .. } | Months if types.intervals.is_some() => Class::Interval,
            Duration { .. } | Months => Class::Integer,
            _ if types.document.is_some_and(|document| document.name == mapped.sql) => Class::Document,
            Variant | List(_) | Map(..) | Struct(_) => Class::Nested,
        };
        let clocks = if matches!(logical, Time { .. }) { types.time } else { types.timestamp };
        let scale = match class {
            Class::Decimal => logical.scale(),
            Class::Time | Class::ZonedTime | Class::Timestamp | Class::Instant => {
                let own = if *logical == Int96 { 6 } else { logical.scale() };
                // A type that takes no digits has all that it can have.
                let fixed = clocks.iter().find(|clock| clock.template == mapped.sql).or(clocks.first());
                let fixed = fixed.filter(|clock| !clock.template.contains("{digits}"));
                let most = clocks.iter().map(|clock| u32::from(clock.digits)).max().unwrap_or(own);
                own.max(fixed.map_or(0, |clock| clock.digits.into())).min(most)
            }
            _ => 0,
        };
        let column_type = mapper.declare(requirement, true);
        Self { logical: logical.clone(), class, sql: mapped.sql, column_type, scale, is_chosen: false }
    }

    /// Whether a cast could drop digits of a `from` without an error.
    pub(super) fn may_round(&self, from: &Self) -> bool {
        use Class::*;
        let digits = from.logical.without_durations().exact_digits().map_or(0, |(whole, scale)| whole + scale);
        match (from.class, self.class) {
            (Float | Double, Integer | Decimal) | (Double, Float) => true,
            (Integer | Decimal, Float) => digits > 6,
            (Integer | Decimal, Double) => digits > 15,
            (Decimal, Integer | Decimal) | (Time, Time) | (Timestamp | Instant, Timestamp | Instant) => {
                from.scale > self.scale
            }
            _ => false,
        }
    }
}

/// The class and the scale of a type that the caller wrote.
fn guess(dialect: &Dialect, sql: &str) -> (Class, u32) {
    let upper = sql.to_ascii_uppercase();
    let name = upper.split(['(', ' ']).next().unwrap_or_default();
    let arguments = upper.split(['(', ')']).nth(1).unwrap_or_default();
    let number = |position| arguments.split(',').nth(position).and_then(|text: &str| text.trim().parse::<u16>().ok());
    let is_instant = upper.contains("WITH ")
        || dialect.types.zoned_timestamp.iter().any(|clock| clock.template.eq_ignore_ascii_case(name))
        || matches!(name, "TIMESTAMPTZ" | "TIMESTAMP_TZ" | "TIMESTAMP_LTZ" | "DATETIMEOFFSET");
    let is_numbered = |stem| name.strip_prefix(stem).is_some_and(|rest: &str| rest.bytes().all(|c| c.is_ascii_digit()));
    let class = match name {
        _ if upper.contains(['[', '<']) => Class::Unknown,
        _ if dialect.types.document.is_some_and(|document| document.name == name) => Class::Document,
        "FIXEDSTRING" => Class::Unknown,
        _ if ["CHAR", "TEXT", "STRING", "CLOB"].iter().any(|word| name.contains(word)) => Class::Text,
        _ if ["BINARY", "VARBINARY", "VARBYTE", "BYTEA", "BYTES", "BLOB", "RAW"].contains(&name) => Class::Binary,
        "BOOL" | "BOOLEAN" | "BIT" => Class::Boolean,
        _ if is_numbered("INT") || is_numbered("UINT") => Class::Integer,
        "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" | "HUGEINT" => Class::Integer,
        // Without arguments, the scale differs from target to target.
        "DECIMAL" | "NUMERIC" | "NUMBER" if number(0).is_some() => Class::Decimal,
        "DOUBLE" | "FLOAT8" | "FLOAT64" | "BINARY_DOUBLE" => Class::Double,
        "DATE" | "DATE32" => Class::Date,
        _ if name.starts_with("TIMESTAMP") || name.starts_with("DATETIME") => match is_instant {
            true => Class::Instant,
            false => Class::Timestamp,
        },
        _ => Class::Unknown,
    };
    let scale = match class {
        Class::Decimal => number(1).unwrap_or(0),
        Class::Timestamp | Class::Instant if name.ends_with("_NS") => 9,
        Class::Timestamp | Class::Instant => number(0).unwrap_or(6),
        _ => 0,
    };
    (class, scale.into())
}

/// A type from option `column_types` without the attributes of its column, which a cast does not take.
fn bare_type(text: &str) -> &str {
    const ATTRIBUTES: &str = "NOT NULL DEFAULT COLLATE CHARSET ENCODE DISTKEY SORTKEY PRIMARY UNIQUE CHECK REFERENCES \
        CONSTRAINT COMMENT OPTIONS CODEC TTL COMPRESSION STORAGE SPARSE IDENTITY GENERATED AUTO_INCREMENT \
        AUTOINCREMENT MASKING MASKED MASK TAG";
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        match c {
            '(' | '<' | '[' => depth += 1,
            ')' | '>' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let (head, rest) = text.split_at(at + c.len_utf8());
        if depth > 0 || !matches!(c, ' ' | ')' | '>' | ']') || rest.starts_with(' ') {
            continue;
        }
        let mut words = rest.split([' ', '(']).filter(|word| !word.is_empty()).map(str::to_ascii_uppercase);
        let is_attribute = |word: &str| ATTRIBUTES.split(' ').any(|known| known == word);
        match (words.next().as_deref(), words.next().as_deref()) {
            (Some("CHARACTER"), Some("SET")) => return head.trim_end(),
            (Some("WITH"), Some(word)) | (Some(word), _) if is_attribute(word) => return head.trim_end(),
            _ => {}
        }
    }
    text.trim_end()
}
