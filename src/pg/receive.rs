//! From the binary fields that workers write to values of PostgreSQL's types, with domains and modifiers enforced.

use std::ffi::{c_char, c_int};

use pgrx::FromDatum;
use pgrx::pg_sys::{self, Datum, Oid};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::measure::Wire;

use super::datum::{from_server, to_server_cstring};
use super::relation::{is_users_type, type_name};

/// The four bytes that the modifiers of text and numeric types count in.
const HEADER: i32 = 4;

pub struct Receiver {
    pub wire: Wire,
    /// Whether PostgreSQL may refuse a field that has passed the checks of its `wire`.
    pub may_refuse: bool,
    type_id: Oid,
    function: pg_sys::FmgrInfo,
    parameter: Oid,
    modifier: i32,
    /// The base type, if its input function rounds to a modifier.
    rounding: Option<Oid>,
    /// Receive functions may write one byte past their field.
    scratch: Vec<u8>,
}

fn wire(type_id: Oid, mut modifier: i32) -> Result<Wire> {
    // SAFETY: cache look-ups by id.
    let (base, element, is_enum) = unsafe {
        let base = pg_sys::getBaseTypeAndTypmod(type_id, &mut modifier);
        (base, pg_sys::get_element_type(base), pg_sys::type_is_enum(base))
    };
    let (size, digits) = ((modifier >= HEADER).then(|| modifier - HEADER), u32::try_from(modifier).unwrap_or(6));
    Ok(match base {
        pg_sys::BOOLOID => Wire::Boolean,
        pg_sys::INT2OID => Wire::Integer(2),
        pg_sys::INT4OID => Wire::Integer(4),
        pg_sys::INT8OID => Wire::Integer(8),
        pg_sys::FLOAT4OID => Wire::Real,
        pg_sys::FLOAT8OID => Wire::Double,
        // The scale is a signed number of eleven bits.
        pg_sys::NUMERICOID => Wire::Numeric(size.map(|both| (both >> 16, both << 21 >> 21))),
        pg_sys::TEXTOID | pg_sys::VARCHAROID | pg_sys::BPCHAROID | pg_sys::NAMEOID => {
            Wire::Text(size.map(|chars| chars as u64))
        }
        pg_sys::BYTEAOID => Wire::Bytes,
        pg_sys::DATEOID => Wire::Date,
        pg_sys::TIMEOID => Wire::Time(digits),
        pg_sys::TIMESTAMPOID | pg_sys::TIMESTAMPTZOID => Wire::Timestamp(digits),
        pg_sys::UUIDOID => Wire::Uuid,
        pg_sys::JSONOID | pg_sys::JSONBOID => Wire::Json { is_binary: base == pg_sys::JSONBOID },
        pg_sys::MONEYOID | pg_sys::CHAROID => {
            return Err(Error::new(
                Code::Unsupported,
                format!("cannot convert values to type {}", type_name(type_id, -1)),
            )
            .with_detail("Its input cuts or rounds values without an error.")
            .with_hint("Read the column as numeric or text, and cast it."));
        }
        _ if is_enum => Wire::Text(None),
        _ if element == Oid::INVALID => Wire::Input,
        _ => match wire(element, modifier)? {
            Wire::Input => {
                let message = format!("cannot convert values to type {}", type_name(type_id, -1));
                return Err(Error::new(Code::Unsupported, message)
                    .with_hint("Read the column as text[] or jsonb, and cast it."));
            }
            inner => Wire::Array { element: inner.into(), element_type: element.to_u32() },
        },
    })
}

impl Receiver {
    /// It lives no longer than the current memory context.
    pub fn new(type_id: Oid, modifier: i32) -> Result<Self> {
        let wire = wire(type_id, modifier)?;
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
        let mut base_modifier = modifier;
        // SAFETY: a cache look-up by id.
        let base = unsafe { pg_sys::getBaseTypeAndTypmod(type_id, &mut base_modifier) };
        let rounding = (base_modifier >= 0 && matches!(base, pg_sys::INTERVALOID | pg_sys::TIMETZOID)).then_some(base);
        Ok(Self { wire, may_refuse, type_id, function, parameter, modifier, rounding, scratch: Vec::new() })
    }

    /// NULL passes through the type too, since a domain may forbid it. Needs `Utf8Client`.
    pub fn receive(&mut self, field: Option<&[u8]>) -> Option<Datum> {
        // SAFETY: the function is the type's own, and is given a buffer of the stated length that ends in NUL.
        let datum = unsafe {
            if self.wire == Wire::Input {
                let text = field.map(|bytes| to_server_cstring(&String::from_utf8_lossy(bytes)));
                let text = text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr());
                let value =
                    pg_sys::InputFunctionCall(&mut self.function, text.cast_mut(), self.parameter, self.modifier);
                if let Some(base) = self.rounding.filter(|_| field.is_some()) {
                    ensure_unrounded(value, base, text.cast_mut());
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

    /// The binary form of a field that came as text.
    pub fn resend(&mut self, field: &[u8]) -> Vec<u8> {
        let (mut send, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: the value is of this type, and a send function gives a bytea.
        let sent = self.receive(Some(field)).and_then(|value| unsafe {
            pg_sys::getTypeBinaryOutputInfo(self.type_id, &mut send, &mut is_varlena);
            Vec::<u8>::from_datum(pg_sys::OidSendFunctionCall(send, value).into(), false)
        });
        sent.unwrap_or_default()
    }

    /// Receives a field, and gives its text: an array's as JSON if that is asked for.
    pub fn reprint(&mut self, field: Option<&[u8]>, arrays_as_json: bool) -> Option<String> {
        let value = self.receive(field)?;
        let (mut output, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: the value is of this type.
        unsafe {
            if arrays_as_json && matches!(self.wire, Wire::Array { .. }) {
                return pgrx::direct_function_call::<&[u8]>(pg_sys::array_to_json, &[Some(value)]).map(from_server);
            }
            pg_sys::getTypeOutputInfo(self.type_id, &mut output, &mut is_varlena);
            Some(from_server(std::ffi::CStr::from_ptr(pg_sys::OidOutputFunctionCall(output, value)).to_bytes()))
        }
    }
}

/// Raises an error as an input function does, so that callers can name its place.
///
/// # Safety
/// `value` is of type `base`, which has a fixed length and is passed by reference, and `text` is a C string.
unsafe fn ensure_unrounded(value: Datum, base: Oid, text: *mut c_char) {
    let (mut input, mut parameter) = (Oid::INVALID, Oid::INVALID);
    // SAFETY: both values are of that type.
    let is_kept = unsafe {
        pg_sys::getTypeInputInfo(base, &mut input, &mut parameter);
        let bytes =
            |value: Datum| std::slice::from_raw_parts(value.cast_mut_ptr::<u8>(), pg_sys::get_typlen(base) as usize);
        bytes(value) == bytes(pg_sys::OidInputFunctionCall(input, text, parameter, -1))
    };
    if !is_kept {
        super::report::boundary(|| {
            Err(Error::new(Code::OutOfRange, "it would be rounded").with_hint("Declare the type without its modifier."))
        })
    }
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
