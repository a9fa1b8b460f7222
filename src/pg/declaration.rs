//! What a table declares of its columns besides their types: the primary key, comments, dimensions and labels.

use pgrx::pg_sys::{self, Oid};
use schema_profile_core::convert::{PgType, TypeKind};
use schema_profile_core::error::Result;
use schema_profile_core::model::{Declaration, MAX_DIMENSIONS};
use schema_profile_core::stats::TableColumn;

use super::relation::{self, Attribute};
use super::spi;

// These run under the caller's `search_path`, so each name has its schema.
const KEY: &str = "
    SELECT pg_catalog.unnest(conkey)::pg_catalog.int4 FROM pg_catalog.pg_constraint
     WHERE conrelid OPERATOR(pg_catalog.=) $1 AND contype OPERATOR(pg_catalog.=) 'p'";
const COLUMNS: &str = "
    SELECT pg_catalog.col_description(attrelid, attnum::pg_catalog.int4), GREATEST(attndims::pg_catalog.int4, typndims)
      FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type AS t ON t.oid OPERATOR(pg_catalog.=) atttypid
     WHERE attrelid OPERATOR(pg_catalog.=) $1 AND attnum OPERATOR(pg_catalog.>) 0::pg_catalog.int2 AND NOT attisdropped
     ORDER BY attnum";
const LABELS: &str = "
    SELECT enumlabel::pg_catalog.text FROM pg_catalog.pg_enum WHERE enumtypid OPERATOR(pg_catalog.=) $1
     ORDER BY enumsortorder";

pub fn table_columns(table: Oid) -> Result<Vec<TableColumn>> {
    let (attributes, most) = (relation::attributes(table)?, i32::from(MAX_DIMENSIONS));
    Ok(spi::connect(|connection| {
        let key: Vec<i32> = connection.execute_once(KEY, &[table.into()]).iter().filter_map(|row| row.get(0)).collect();
        let rows = connection.execute_once(COLUMNS, &[table.into()]);
        let mut notes = rows.iter().map(|row| (row.text(0), row.get::<i32>(1).unwrap_or(0)));
        let column = |attribute: &Attribute| {
            let (comment, dimensions) = notes.next().unwrap_or_default();
            let own = relation::pg_type(attribute.type_id, attribute.type_modifier);
            let (element, depth) = innermost(&own);
            let labels: Vec<_> = match element.kind {
                TypeKind::Enum => {
                    let labels = connection.execute_once(LABELS, &[Oid::from(element.base).into()]);
                    labels.iter().filter_map(|row| row.text(0)).collect()
                }
                _ => Vec::new(),
            };
            let longest_label = labels.iter().map(|label| label.chars().count().max(1) as u64).max();
            let declaration = Declaration {
                dimensions: if depth == 0 { 0 } else { dimensions.clamp(depth.min(most), most) as u8 },
                printed_length: longest_label.or(printed_length(element)).filter(|_| depth == 0),
                labels,
                ..Declaration::default()
            };
            let place = key.iter().position(|number| *number == i32::from(attribute.number));
            TableColumn {
                not_null: attribute.not_null,
                key_position: place.map(|at| at as u32 + 1),
                comment,
                declaration,
            }
        };
        attributes.iter().map(column).collect()
    }))
}

/// The type inside any arrays, and how many there are: a domain over an array can be the element of another.
fn innermost(own: &PgType) -> (&PgType, i32) {
    let TypeKind::Array(element) = &own.kind else { return (own, 0) };
    let (inner, depth) = innermost(element);
    (inner, depth + 1)
}

/// Of the types that count as text, those whose text has a limit.
fn printed_length(own: &PgType) -> Option<u64> {
    match Oid::from(own.base) {
        pg_sys::BITOID | pg_sys::VARBITOID => u64::try_from(own.modifier).ok(),
        pg_sys::NAMEOID => Some(u64::from(pg_sys::NAMEDATALEN) - 1),
        pg_sys::INETOID | pg_sys::CIDROID => Some(49),
        pg_sys::MACADDROID => Some(17),
        pg_sys::MACADDR8OID => Some(23),
        _ => None,
    }
}
