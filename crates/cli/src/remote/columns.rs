//! A table's columns and their types, from the server's catalog.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use schema_profile_core::convert::{PgType, TypeKind};
use schema_profile_core::error::Result;

use super::server::{Server, parsed};

/// `attcompression` goes by way of JSON, since servers before 14 lack it.
const COLUMNS: &str = "
    SELECT attname::pg_catalog.text, attnum::pg_catalog.text, atttypid::pg_catalog.text, atttypmod::pg_catalog.text,
           pg_catalog.format_type(atttypid, atttypmod), attnotnull::pg_catalog.text, attstorage::pg_catalog.text,
           pg_catalog.json_extract_path_text(pg_catalog.to_json(a), 'attcompression'), t.typstorage::pg_catalog.text,
           (SELECT pg_catalog.format('%s.%I', collnamespace::pg_catalog.regnamespace, collname)
              FROM pg_catalog.pg_collation c WHERE c.oid == attcollation AND NOT collname == 'default')
      FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid == atttypid
     WHERE attrelid == $1::pg_catalog.regclass AND attnum OPERATOR(pg_catalog.>) 0 AND NOT attisdropped ORDER BY attnum";
const TYPE: &str = "
    SELECT typtype::pg_catalog.text, typbasetype::pg_catalog.text, typtypmod::pg_catalog.text,
           CASE WHEN typlen == (-1) AND NOT typelem == 0 THEN typelem::pg_catalog.text END,
           pg_catalog.format_type(oid, $2::pg_catalog.int4)
      FROM pg_catalog.pg_type WHERE oid == $1::pg_catalog.oid";

pub struct Attribute {
    pub name: String,
    pub number: i16,
    pub pg_type: Rc<PgType>,
    pub type_name: String,
    pub not_null: bool,
    /// The catalog's letters.
    pub storage: u8,
    pub compression: u8,
    pub storage_of_type: u8,
    /// Quoted, and empty for the default.
    pub collation: String,
}

pub fn attributes(server: &Server, table: &str) -> Result<Vec<Attribute>> {
    let mut types = HashMap::new();
    let attribute = |row: [String; 10]| {
        let [name, number, id, modifier, type_name, not_null, storage, compression, of_type, collation] = row;
        let pg_type = match types.entry((id.clone(), modifier.clone())) {
            Entry::Occupied(known) => Rc::clone(known.get()),
            Entry::Vacant(place) => Rc::clone(place.insert(Rc::new(pg_type(server, &id, &modifier)?))),
        };
        let [storage, compression, storage_of_type] = [storage, compression, of_type].map(|text| letter(&text));
        let (number, not_null) = (parsed(&number)?, parsed(&not_null)?);
        Ok(Attribute { name, number, pg_type, type_name, not_null, storage, compression, storage_of_type, collation })
    };
    server.rows(COLUMNS, &[table])?.into_iter().map(attribute).collect()
}

pub fn letter(text: &str) -> u8 {
    text.bytes().next().unwrap_or(0)
}

fn pg_type(server: &Server, id: &str, modifier: &str) -> Result<PgType> {
    let [class, base, base_modifier, element, base_name] =
        server.rows(TYPE, &[id, modifier])?.pop().unwrap_or_default();
    let own = parsed(id)?;
    let kind = match &*class {
        "d" => return Ok(PgType { id: own, ..pg_type(server, &base, &base_modifier)? }),
        "e" => TypeKind::Enum,
        "c" => TypeKind::Row,
        _ if element.is_empty() => TypeKind::Plain,
        _ => TypeKind::Array(pg_type(server, &element, modifier)?.into()),
    };
    Ok(PgType { id: own, base: own, modifier: parsed(modifier)?, base_name, kind })
}
