//! From the binary fields that workers write to values of PostgreSQL's types, with domains and modifiers enforced.

use std::ffi::{c_char, c_int};

use pgrx::FromDatum;
use pgrx::pg_sys::{self, Datum, Oid};
use schema_profile_core::convert::{Wire, convert_text};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::pg_text::ArrayText;

use super::datum::to_server_cstring;
use super::exact_input;
use super::relation::{is_users_type, pg_type};
use super::types::BaseType;

pub struct Receiver {
    pub wire: Wire,
    /// Whether PostgreSQL may refuse a field that has passed the checks of its `wire`.
    pub may_refuse: bool,
    type_id: Oid,
    function: pg_sys::FmgrInfo,
    parameter: Oid,
    modifier: i32,
    base: BaseType,
    /// Receive functions may write one byte past their field.
    scratch: Vec<u8>,
}

impl Receiver {
    /// It lives no longer than the current memory context.
    pub fn new(type_id: Oid, modifier: i32) -> Result<Self> {
        let wire = pg_type(type_id, modifier).wire()?;
        let (mut id, mut parameter, mut function) = (Oid::INVALID, Oid::INVALID, pg_sys::FmgrInfo::default());
        // SAFETY: cache look-ups by id.
        unsafe {
            if wire == Wire::Input {
                pg_sys::getTypeInputInfo(type_id, &mut id, &mut parameter)
            } else {
                pg_sys::getTypeBinaryInputInfo(type_id, &mut id, &mut parameter)
            }
            pg_sys::fmgr_info(id, &mut function);
        }
        let is_plain = !is_users_type(type_id) && type_id != pg_sys::NAMEOID;
        let may_refuse = !is_plain || matches!(wire, Wire::Input | Wire::Json { .. } | Wire::Array { .. });
        let base = BaseType::of(type_id, modifier);
        Ok(Self { wire, may_refuse, type_id, function, parameter, modifier, base, scratch: Vec::new() })
    }

    /// The field for the text of a value in a table. `Err` has the reason.
    pub fn convert(&self, text: &str) -> std::result::Result<Vec<u8>, String> {
        let field = convert_text(text, &self.wire)?;
        let element = self.base.element().id;
        let mut loss = loss_in_table(element, text);
        if self.base.is_array() {
            ArrayText::read(text, &mut |text| {
                loss = loss.or_else(|| loss_in_table(element, text?));
                Some(())
            });
        }
        loss.map_or(Ok(field), |reason| Err(reason.to_owned()))
    }

    /// NULL passes through the type too, since a domain may forbid it. Needs `Utf8Client`.
    pub fn receive(&mut self, field: Option<&[u8]>) -> Option<Datum> {
        // SAFETY: the function is the type's own, and is given a buffer of the stated length that ends in NUL.
        let datum = unsafe {
            if self.wire == Wire::Input {
                let (text, _settings) = (field.map(String::from_utf8_lossy), self.base.pin_settings());
                let string = text.as_deref().map(to_server_cstring);
                let string = string.as_ref().map_or(std::ptr::null(), |string| string.as_ptr());
                let value =
                    pg_sys::InputFunctionCall(&mut self.function, string.cast_mut(), self.parameter, self.modifier);
                if let Some(Err(reason)) = text.map(|text| exact_input::check(&self.base, &text)) {
                    refuse(reason);
                }
                value
            } else {
                self.scratch.clear();
                self.scratch.extend_from_slice(field.unwrap_or_default());
                let length = self.scratch.len() as c_int;
                self.scratch.push(0);
                let mut buffer = pg_sys::StringInfoData {
                    data: self.scratch.as_mut_ptr().cast::<c_char>(),
                    len: length,
                    maxlen: length + 1,
                    cursor: 0,
                };
                let buffer = if field.is_some() { &raw mut buffer } else { std::ptr::null_mut() };
                pg_sys::ReceiveFunctionCall(&mut self.function, buffer, self.parameter, self.modifier)
            }
        };
        field.map(|_| datum)
    }

    pub fn receive_any(&mut self, field: Option<&[u8]>) -> Option<pgrx::AnyElement> {
        // SAFETY: the value is of this type.
        self.receive(field)
            .and_then(|value| unsafe { pgrx::AnyElement::from_polymorphic_datum(value, false, self.type_id) })
    }

    /// Receives a field, and gives the value's text.
    pub fn print(&mut self, field: &[u8]) -> String {
        // SAFETY: the value is of this type.
        self.receive(Some(field)).map(|value| unsafe { self.base.output(value) }).unwrap_or_default()
    }
}

/// In a file, blanks may be the padding of a fixed width, and an integer may be how a float was printed. In a table
/// they are the value.
fn loss_in_table(type_id: Oid, text: &str) -> Option<&'static str> {
    let integer = || text.parse::<i64>().ok().map(i128::from);
    match type_id {
        pg_sys::BPCHAROID if text.ends_with(' ') => Some("it ends in a blank, which the type ignores"),
        pg_sys::FLOAT4OID if integer().is_some_and(|n| n as f32 as i128 != n) => Some("it would be rounded"),
        pg_sys::FLOAT8OID if integer().is_some_and(|n| n as f64 as i128 != n) => Some("it would be rounded"),
        _ => None,
    }
}

/// Raises an error as an input function does, so that callers can name its place.
fn refuse(reason: String) {
    let hint = "Nothing is cut, rounded or guessed. Read the column as text, and cast it.";
    super::report::boundary(|| Err(Error::new(Code::OutOfRange, reason).with_hint(hint)))
}

/// A function that returns a value of `type_id` must have been declared to return it, or its base type.
pub fn ensure_result_type(call: pg_sys::FunctionCallInfo, type_id: i64) -> Result<Oid> {
    let type_id = Oid::from(type_id as u32);
    // SAFETY: `call` is what PostgreSQL passed, and the rest are cache look-ups.
    let agrees = unsafe {
        pg_sys::get_typtype(type_id) != 0 && pg_sys::getBaseType(type_id) == pg_sys::get_fn_expr_rettype((*call).flinfo)
    };
    if agrees {
        Ok(type_id)
    } else {
        Err(Error::invalid("the result is not of the type to convert to").with_hint("Use apply_changes."))
    }
}

/// Takes the next field off a row.
pub fn next_field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = i32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?);
    rest.split_off(..usize::try_from(length).ok()?)
}

/// Binary text is taken to be in the client's encoding. While this lives, that is UTF-8.
pub struct Utf8Client(c_int);

impl Utf8Client {
    pub fn begin() -> Self {
        let utf8 = pg_sys::pg_enc::PG_UTF8 as c_int;
        // SAFETY: an encoding that has been prepared can be set.
        unsafe {
            let before = pg_sys::pg_get_client_encoding();
            if before != utf8 && pg_sys::PrepareClientEncoding(utf8) == 0 {
                pg_sys::SetClientEncoding(utf8);
            }
            Self(before)
        }
    }
}

impl Drop for Utf8Client {
    fn drop(&mut self) {
        // SAFETY: it was in use, so it is prepared. This cannot raise an error.
        unsafe { pg_sys::SetClientEncoding(self.0) };
    }
}
