//! One `convert`, as SQL: from a value to its text, and from that text to the new type.

use pgrx::pg_sys::{self, Oid};
use schema_profile_core::convert::Wire;
use schema_profile_core::error::{Code, Error, Result};

use crate::pg::receive::Receiver;
use crate::pg::relation;
use crate::pg::types::{self, BaseType, Parts};

const JSON: [Oid; 2] = [pg_sys::JSONOID, pg_sys::JSONBOID];
const STRINGS: [Oid; 3] = [pg_sys::BPCHAROID, pg_sys::TEXTOID, pg_sys::VARCHAROID];
const FLOATS: [Oid; 2] = [pg_sys::FLOAT4OID, pg_sys::FLOAT8OID];
const DISCRETE: [Oid; 3] = [pg_sys::DATEOID, pg_sys::INT4OID, pg_sys::INT8OID];

pub struct Conversion {
    from: BaseType,
    pub to: BaseType,
    pub type_id: Oid,
    pub modifier: i32,
    pub receiver: Receiver,
}

/// `None` for what is neither a range nor a multirange.
fn is_discrete_range(base: &BaseType) -> Option<bool> {
    let (Parts::Range(bound) | Parts::Multirange(bound)) = &base.parts else { return None };
    Some(DISCRETE.contains(&bound.id))
}

impl Conversion {
    pub fn new(from: BaseType, type_id: Oid, modifier: i32) -> Result<Self> {
        if from.holds(&|id| id == pg_sys::MONEYOID) && !types::money_counts_hundredths() {
            let message = format!("cannot convert values of type {}", relation::type_name(from.id, -1));
            return Err(Error::new(Code::Unsupported, message)
                .with_detail("Money is converted as hundredths, and the currency of lc_monetary has other units.")
                .with_hint("Change the column to numeric with ALTER TABLE."));
        }
        let (to, receiver) = (BaseType::of(type_id, modifier), Receiver::new(type_id, modifier)?);
        Ok(Self { from, to, type_id, modifier, receiver })
    }

    pub fn has_object_names(&self) -> bool {
        self.from.holds_object_names() || self.to.holds_object_names()
    }

    /// The text that `value` is converted by. Where no text would keep it whole, it is one that the new type refuses.
    pub fn text_of(&self, value: &str) -> String {
        let (from, to) = (&self.from, &self.to);
        let list = if from.is_array() { "[]" } else { "" };
        let text = |value: &str| match (from.is_array(), to.is_array()) {
            (true, true) => format!("{value}::pg_catalog.text[]::pg_catalog.text"),
            _ => format!("{value}::pg_catalog.text"),
        };
        let (plain, json) = (text(value), format!("pg_catalog.to_json({value})::pg_catalog.text"));
        let is_json = |base: &BaseType| JSON.contains(&base.element().id);
        let is_integer = match &self.receiver.wire {
            Wire::Array { element, .. } => matches!(**element, Wire::Integer(_)),
            wire => matches!(wire, Wire::Integer(_)),
        };
        if from.is_array() && is_json(to) && !(is_json(from) && to.is_array()) {
            // JSON has no bounds, and one null for two. An array of JSON takes only a list's first level apart.
            let mut losses = vec![format!("pg_catalog.starts_with({plain}, '[')")];
            if is_json(from) {
                losses.push(format!("'null' OPERATOR(pg_catalog.=) ANY ({value}::pg_catalog.text[])"));
            }
            if to.is_array() {
                losses.push(format!("pg_catalog.array_ndims({value}) OPERATOR(pg_catalog.>) 1"));
            }
            format!("CASE WHEN {} THEN {plain} ELSE {json} END", losses.join(" OR "))
        } else if !from.is_array() && !STRINGS.contains(&from.id) && to.is_array() {
            // A JSON object, a multirange and a line are in braces too, and are no arrays.
            format!(
                "CASE WHEN {plain} OPERATOR(pg_catalog.~) '^[[:space:]]*[{{]' \
                 THEN pg_catalog.to_json({plain})::pg_catalog.text ELSE {plain} END"
            )
        } else if FLOATS.contains(&from.element().id) && is_integer {
            // A large float prints with fewer digits than it has: 2^30 as 1.0737418e+09.
            let (wide, whole) =
                (format!("{value}::pg_catalog.float8{list}"), format!("{value}::pg_catalog.int8{list}"));
            format!(
                "CASE WHEN 9223372036854775808 OPERATOR(pg_catalog.<=) ANY (ARRAY[{wide}]) \
                 OR -9223372036854775808 OPERATOR(pg_catalog.>) ANY (ARRAY[{wide}]) THEN {plain} \
                 WHEN {whole}::pg_catalog.float8{list} OPERATOR(pg_catalog.=) {wide} THEN {} ELSE {plain} END",
                text(&whole)
            )
        } else if is_discrete_range(from) == Some(false) && is_discrete_range(to) == Some(true) {
            // Such a range moves its bounds to the form `[a,b)`, which makes `(1,2)` empty.
            format!(
                "CASE WHEN {plain} OPERATOR(pg_catalog.~) '[(][^,]|[]]' \
                 THEN pg_catalog.concat('bounds other than [): ', {plain}) ELSE {plain} END"
            )
        } else {
            plain
        }
    }

    /// The new value for `text`. `schema` is the extension's, quoted.
    pub fn value_of(&self, text: &str, schema: &str) -> String {
        let (id, base) = (self.type_id.to_u32(), types::qualified_name(self.to.id, -1));
        format!("{schema}._profile_convert({text}, {id}, {}, NULL::{base})", self.modifier)
    }
}
