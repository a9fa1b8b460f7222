//! Text and JSON across the boundary. pgrx assumes UTF-8; these convert from and to the database's encoding.

use std::ffi::{CStr, c_int};

use pgrx::callconv::{Arg, ArgAbi, BoxRet, FcInfo};
use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, IntoDatum, impl_sql_translatable};

const UTF8: c_int = pg_sys::pg_enc::PG_UTF8 as c_int;

/// PostgreSQL counts its dates from the later one.
pub const DAYS_FROM_1970_TO_2000: i64 = 10_957;

pub fn database_is_utf8() -> bool {
    // SAFETY: reads a global of the backend.
    unsafe { pg_sys::GetDatabaseEncoding() == UTF8 }
}

type Conversion = unsafe fn(*const std::ffi::c_char, c_int, c_int) -> *mut std::ffi::c_char;

/// Raises PostgreSQL's own error for a character that has no equivalent.
fn convert<T>(bytes: &[u8], conversion: Conversion, consume: impl FnOnce(&[u8]) -> T) -> T {
    if bytes.is_ascii() || database_is_utf8() {
        return consume(bytes);
    }
    // SAFETY: the conversion returns its argument, or a new string that ends in NUL.
    unsafe {
        let converted = conversion(bytes.as_ptr().cast(), bytes.len() as c_int, UTF8);
        consume(if converted.cast_const() == bytes.as_ptr().cast() {
            bytes
        } else {
            CStr::from_ptr(converted).to_bytes()
        })
    }
}

pub fn from_server(bytes: &[u8]) -> String {
    // Checking alone is several times faster than looking for what to replace.
    let copy = |utf8: &[u8]| str::from_utf8(utf8).map_or_else(|_| String::from_utf8_lossy(utf8).into(), String::from);
    convert(bytes, pg_sys::pg_server_to_any, copy)
}

/// PostgreSQL's text cannot hold NUL, which a name in a file can.
pub fn to_server<T>(text: &str, consume: impl FnOnce(&[u8]) -> T) -> T {
    if text.contains('\0') {
        return to_server(&text.replace('\0', "\u{FFFD}"), consume);
    }
    convert(text.as_bytes(), pg_sys::pg_any_to_server, consume)
}

pub fn to_server_cstring(text: &str) -> std::ffi::CString {
    to_server(text, |bytes| std::ffi::CString::new(bytes).unwrap_or_default())
}

/// Whether the database's encoding has every character of `text`.
pub fn is_representable(text: &str) -> bool {
    if text.is_ascii() || database_is_utf8() {
        return !text.contains('\0');
    }
    let mut output = vec![0_u8; 4 * text.len() + 1];
    // SAFETY: no encoding takes more than four bytes for one, and with `noError` the conversion only stops early.
    unsafe {
        let encoding = pg_sys::GetDatabaseEncoding();
        let conversion = pg_sys::FindDefaultConversionProc(UTF8, encoding);
        let (source, length) = (text.as_ptr().cast_mut(), text.len() as c_int);
        conversion == Oid::INVALID
            || pg_sys::pg_do_encoding_conversion_buf(
                conversion,
                UTF8,
                encoding,
                source,
                length,
                output.as_mut_ptr(),
                output.len() as c_int,
                true,
            ) == length
    }
}

/// For text that has to be shown or stored even where the database's encoding lacks some of it.
pub fn escaped_if_needed(text: &str) -> String {
    if is_representable(text) || database_is_utf8() {
        return text.to_owned();
    }
    text.chars().map(|c| if c.is_ascii() { c.to_string() } else { c.escape_unicode().to_string() }).collect()
}

#[derive(Clone, Debug)]
pub struct Text(pub String);

impl FromDatum for Text {
    unsafe fn from_polymorphic_datum(datum: Datum, is_null: bool, oid: Oid) -> Option<Self> {
        // SAFETY: the caller passes a text datum, which is laid out as a bytea is.
        unsafe { <&[u8]>::from_polymorphic_datum(datum, is_null, oid) }.map(|bytes| Self(from_server(bytes)))
    }
}

impl IntoDatum for Text {
    fn into_datum(self) -> Option<Datum> {
        to_server(&self.0, |bytes| bytes.into_datum())
    }

    fn type_oid() -> Oid {
        pg_sys::TEXTOID
    }
}

// SAFETY: the datum is of the type that the function is declared to return.
unsafe impl BoxRet for Text {
    unsafe fn box_into<'fcx>(self, fcinfo: &mut FcInfo<'fcx>) -> pgrx::datum::Datum<'fcx> {
        match self.into_datum() {
            Some(datum) => unsafe { fcinfo.return_raw_datum(datum) },
            None => fcinfo.return_null(),
        }
    }
}

/// A `jsonb` argument, as text: parsing it is left to code that can report a failure well.
pub struct Jsonb(pub String);

impl FromDatum for Jsonb {
    unsafe fn from_polymorphic_datum(datum: Datum, is_null: bool, _: Oid) -> Option<Self> {
        // SAFETY: the caller passes a jsonb datum.
        let text =
            (!is_null).then(|| unsafe { pgrx::direct_function_call::<&CStr>(pg_sys::jsonb_out, &[Some(datum)]) })??;
        Some(Self(from_server(text.to_bytes())))
    }
}

// SAFETY: the function is declared to return jsonb.
unsafe impl BoxRet for Jsonb {
    unsafe fn box_into<'fcx>(self, fcinfo: &mut FcInfo<'fcx>) -> pgrx::datum::Datum<'fcx> {
        let text = to_server_cstring(&self.0);
        // SAFETY: `jsonb_in` takes a C string, which outlives the call, and gives a jsonb datum.
        unsafe {
            let datum = pgrx::direct_function_call_as_datum(pg_sys::jsonb_in, &[Some(text.as_ptr().into())]);
            match datum {
                Some(datum) => fcinfo.return_raw_datum(datum),
                None => fcinfo.return_null(),
            }
        }
    }
}

macro_rules! argument {
    ($type:ty, $sql:literal) => {
        impl_sql_translatable!($type, $sql);

        // SAFETY: the function is declared with this SQL type, and takes it as an `Option`.
        unsafe impl<'fcx> ArgAbi<'fcx> for $type {
            unsafe fn unbox_arg_unchecked(arg: Arg<'_, 'fcx>) -> Self {
                unsafe { arg.unbox_arg_using_from_datum() }.unwrap_or_else(|| Self(String::new()))
            }
        }
    };
}

argument!(Text, "text");
argument!(Jsonb, "jsonb");
