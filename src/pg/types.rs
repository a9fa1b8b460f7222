//! What a type is made of, and its values' way from and to text.

use std::ffi::CStr;

use pgrx::PgTupleDesc;
use pgrx::pg_sys::{self, Datum, Oid};

use super::datum::{from_server, to_server_cstring};
use super::pinned::PinnedSettings;
use super::relation;

/// Their text is the name of an object, which the `search_path` finds and shortens.
pub const OBJECT_NAMES: [Oid; 9] = [
    pg_sys::REGCLASSOID,
    pg_sys::REGCOLLATIONOID,
    pg_sys::REGCONFIGOID,
    pg_sys::REGDICTIONARYOID,
    pg_sys::REGOPERATOROID,
    pg_sys::REGOPEROID,
    pg_sys::REGPROCEDUREOID,
    pg_sys::REGPROCOID,
    pg_sys::REGTYPEOID,
];

/// A type with its domains replaced by their base types, at every level.
#[derive(Clone)]
pub struct BaseType {
    pub id: Oid,
    pub modifier: i32,
    pub parts: Parts,
}

#[derive(Clone)]
pub enum Parts {
    None,
    Array(Box<BaseType>),
    Range(Box<BaseType>),
    Multirange(Box<BaseType>),
    Record(Vec<BaseType>),
}

impl BaseType {
    pub fn of(type_id: Oid, mut modifier: i32) -> Self {
        // SAFETY: cache look-ups by id, each for a type of its kind. The row's descriptor is a copy.
        unsafe {
            pg_sys::check_stack_depth();
            let id = pg_sys::getBaseTypeAndTypmod(type_id, &mut modifier);
            let bound = |range| Self::of(pg_sys::get_range_subtype(range), -1).into();
            let parts = match (pg_sys::get_typtype(id) as u8, pg_sys::get_element_type(id)) {
                (pg_sys::TYPTYPE_RANGE, _) => Parts::Range(bound(id)),
                (pg_sys::TYPTYPE_MULTIRANGE, _) => Parts::Multirange(bound(pg_sys::get_multirange_range(id))),
                (pg_sys::TYPTYPE_COMPOSITE, _) => {
                    let row = PgTupleDesc::from_pg_unchecked(pg_sys::lookup_rowtype_tupdesc_copy(id, -1));
                    let fields = relation::describe(&row);
                    Parts::Record(fields.iter().map(|field| Self::of(field.type_id, field.type_modifier)).collect())
                }
                (_, Oid::INVALID) => Parts::None,
                (_, element) => Parts::Array(Self::of(element, modifier).into()),
            };
            Self { id, modifier, parts }
        }
    }

    /// The type of an array's elements, or else this one.
    pub fn element(&self) -> &Self {
        if let Parts::Array(element) = &self.parts { element } else { self }
    }

    pub fn is_array(&self) -> bool {
        matches!(self.parts, Parts::Array(_))
    }

    /// Whether one of the plain types that it is made of passes `test`.
    pub fn holds(&self, test: &dyn Fn(Oid) -> bool) -> bool {
        match &self.parts {
            Parts::None => test(self.id),
            Parts::Array(part) | Parts::Range(part) | Parts::Multirange(part) => part.holds(test),
            Parts::Record(fields) => fields.iter().any(|field| field.holds(test)),
        }
    }

    /// A record without a declared type may hold anything.
    pub fn holds_object_names(&self) -> bool {
        self.holds(&|id| OBJECT_NAMES.contains(&id) || id == pg_sys::RECORDOID)
    }

    pub fn pin_settings(&self) -> PinnedSettings {
        PinnedSettings::begin().with_search_path(self.holds_object_names())
    }

    /// Raises PostgreSQL's error for text that is not of the type.
    pub fn input(&self, text: &str, modifier: i32) -> Datum {
        let (mut function, mut parameter, text) = (Oid::INVALID, Oid::INVALID, to_server_cstring(text));
        // SAFETY: the function is the type's own, and only reads the string.
        unsafe {
            pg_sys::getTypeInputInfo(self.id, &mut function, &mut parameter);
            pg_sys::OidInputFunctionCall(function, text.as_ptr().cast_mut(), parameter, modifier)
        }
    }

    /// # Safety
    /// `value` is of this type.
    pub unsafe fn output(&self, value: Datum) -> String {
        let (mut function, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: the function is the type's own, and gives a fresh string.
        unsafe {
            pg_sys::getTypeOutputInfo(self.id, &mut function, &mut is_varlena);
            from_server(CStr::from_ptr(pg_sys::OidOutputFunctionCall(function, value)).to_bytes())
        }
    }

    /// The text of the value that `text` is read as.
    pub fn reprint(&self, text: &str, modifier: i32) -> String {
        // SAFETY: the value comes from the type's input function.
        unsafe { self.output(self.input(text, modifier)) }
    }
}

/// A name that means the type under any `search_path`.
pub fn qualified_name(type_id: Oid, modifier: i32) -> String {
    let flags = (pg_sys::FORMAT_TYPE_TYPEMOD_GIVEN | pg_sys::FORMAT_TYPE_FORCE_QUALIFY) as u16;
    // SAFETY: the name is a fresh string.
    from_server(unsafe { CStr::from_ptr(pg_sys::format_type_extended(type_id, modifier, flags)) }.to_bytes())
}

/// `money` counts the smallest unit of the currency that `lc_monetary` names, and does not record which that is.
pub fn money_counts_hundredths() -> bool {
    BaseType::of(pg_sys::MONEYOID, -1).input("1", -1).value() == 100
}
