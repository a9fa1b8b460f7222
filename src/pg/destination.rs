//! A column that the fields of batches go to: in binary where PostgreSQL can take that, and else by way of their text.
//!
//! Binary input reads text in the client's encoding, and fields are in UTF-8. The client's encoding cannot be changed
//! while users' code runs, whose notices would be garbled. So for another encoding a field is received as a built-in
//! type and printed, and the column's own type, with its domain checks, reads the text.

use pgrx::pg_sys::{self, Datum, Oid};
use schema_profile_core::convert::Wire;
use schema_profile_core::error::Result;

use super::datum::{database_is_utf8, to_server_cstring};
use super::receive::{Receiver, Utf8Client};
use super::relation::Attribute;

pub struct Destination {
    /// For the column's own type, unless that is an array whose elements have no binary input.
    own: Option<Receiver>,
    /// For the type without its domains.
    plain: Receiver,
    has_domain: bool,
    type_id: Oid,
    modifier: i32,
    client_is_utf8: bool,
}

/// Whether binary input takes UTF-8 as it is. A client in SQL_ASCII is held to the database's encoding.
pub fn client_is_utf8() -> bool {
    // SAFETY: reads a global of the backend.
    let encoding = unsafe { pg_sys::pg_get_client_encoding() } as pg_sys::pg_enc::Type;
    encoding == pg_sys::pg_enc::PG_UTF8 || (encoding == pg_sys::pg_enc::PG_SQL_ASCII && database_is_utf8())
}

fn has_binary_input(type_id: Oid) -> bool {
    // SAFETY: a cache look-up by id, whose row is read before it is released.
    unsafe {
        let row = pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::TYPEOID as i32, type_id.into());
        !row.is_null() && {
            let receive = (*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_type>(row)).typreceive;
            pg_sys::ReleaseSysCache(row);
            receive != Oid::INVALID
        }
    }
}

impl Destination {
    /// It lives no longer than the current memory context.
    pub fn new(column: &Attribute) -> Result<Self> {
        let (type_id, modifier) = (column.type_id, column.type_modifier);
        let (mut plain_modifier, mut has_own) = (modifier, true);
        // SAFETY: cache look-ups by id.
        let plain = unsafe {
            let base = pg_sys::getBaseTypeAndTypmod(type_id, &mut plain_modifier);
            let element = pg_sys::get_element_type(base);
            let plain_element =
                (element != Oid::INVALID).then(|| pg_sys::getBaseTypeAndTypmod(element, &mut plain_modifier));
            match plain_element {
                Some(element) if !has_binary_input(element) => {
                    (has_own, plain_modifier) = (false, -1);
                    pg_sys::TEXTARRAYOID
                }
                Some(plain) if plain != element && pg_sys::get_array_type(plain) != Oid::INVALID => {
                    pg_sys::get_array_type(plain)
                }
                _ => base,
            }
        };
        Ok(Self {
            own: has_own.then(|| Receiver::new(type_id, modifier)).transpose()?,
            plain: Receiver::new(plain, plain_modifier)?,
            has_domain: plain != type_id,
            type_id,
            modifier,
            client_is_utf8: client_is_utf8(),
        })
    }

    /// The form that its fields must have.
    pub fn wire(&self) -> &Wire {
        &self.own.as_ref().unwrap_or(&self.plain).wire
    }

    /// Whether the type's binary input takes the fields as they are. If not, `text` and `value` need `PinnedSettings`.
    pub fn takes_binary(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.wire != Wire::Input && (self.client_is_utf8 || !holds_text(&own.wire)))
    }

    /// What the type's text input reads as the field's value.
    pub fn text(&mut self, field: &[u8]) -> String {
        if matches!(self.plain.wire, Wire::Text(_)) && !self.plain.may_refuse {
            return String::from_utf8_lossy(field).into_owned();
        }
        let _client = self.utf8_client(field);
        self.plain.print(field)
    }

    pub fn value(&mut self, field: Option<&[u8]>) -> Option<Datum> {
        let client = field.and_then(|field| self.utf8_client(field));
        if let Some(own) = self.own.as_mut().filter(|_| client.is_none() || !self.has_domain) {
            return own.receive(field);
        }
        drop(client);
        let text = field.map(|field| to_server_cstring(&self.text(field)));
        let (mut input, mut parameter) = (Oid::INVALID, Oid::INVALID);
        // SAFETY: the function is the type's own. NULL passes through it too, since a domain may forbid it.
        let value = unsafe {
            pg_sys::getTypeInputInfo(self.type_id, &mut input, &mut parameter);
            let text = text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr());
            pg_sys::OidInputFunctionCall(input, text.cast_mut(), parameter, self.modifier)
        };
        field.map(|_| value)
    }

    /// ASCII is the same in every encoding.
    fn utf8_client(&self, field: &[u8]) -> Option<Utf8Client> {
        (!self.client_is_utf8 && holds_text(&self.plain.wire) && !field.is_ascii()).then(Utf8Client::begin)
    }
}

fn holds_text(wire: &Wire) -> bool {
    match wire {
        Wire::Array { element, .. } => holds_text(element),
        _ => matches!(wire, Wire::Text(_) | Wire::Json { .. }),
    }
}
