//! A relation's columns, from the catalog.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Oid};
use pgrx::{IntoDatum, PgRelation};
use schema_profile_core::convert::{PgType, TypeKind};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::Profile;
use schema_profile_core::workflow::Evolution;

use super::datum::{Text, from_server};
use super::syscache;

pub struct Attribute {
    pub name: String,
    pub number: i16,
    pub type_id: Oid,
    pub type_modifier: i32,
    pub not_null: bool,
    /// A default, an identity or a generation expression gives it a value.
    pub has_default: bool,
    collation: Oid,
    storage: u8,
    compression: u8,
}

/// `ALTER COLUMN ... TYPE` resets a column's collation, storage and compression to those of the new type.
impl Attribute {
    /// What follows `TYPE new_type` to keep the collation: ` COLLATE ...`, or nothing.
    pub fn collate_clause(&self, new_type: Oid) -> String {
        // SAFETY: cache look-ups by id. The name is a fresh string, quoted and with its schema.
        unsafe {
            let is_default = [Oid::INVALID, pg_sys::DEFAULT_COLLATION_OID].contains(&self.collation);
            if is_default || !pg_sys::type_is_collatable(new_type) {
                return String::new();
            }
            let collation = pg_sys::ObjectAddress {
                classId: pg_sys::CollationRelationId,
                objectId: self.collation,
                objectSubId: 0,
            };
            let name = CStr::from_ptr(pg_sys::getObjectIdentity(&collation, false));
            format!(" COLLATE {}", from_server(name.to_bytes()))
        }
    }

    /// The actions that set its storage and compression again, each to follow `ALTER COLUMN name`.
    pub fn storage_actions(&self, new_type: Oid) -> Vec<&'static str> {
        // SAFETY: cache look-ups by id.
        let defaults = [self.type_id, new_type].map(|id| unsafe { pg_sys::get_typstorage(id) } as u8);
        Evolution::storage_actions(self.storage, self.compression, defaults)
    }
}

/// The relation that an SQL name means under the caller's `search_path`.
pub fn find(name: &str) -> Option<Oid> {
    // SAFETY: `to_regclass` takes text, and gives an oid or NULL.
    unsafe { pgrx::direct_function_call(pg_sys::to_regclass, &[Text(name.to_owned()).into_datum()]) }
}

/// The same, once whoever is dropping, renaming or replacing it has finished. It holds no lock afterwards.
pub fn find_after_changes(name: &str) -> Option<Oid> {
    // SAFETY: brings the caches up to date with what others have committed.
    unsafe { pg_sys::AcceptInvalidationMessages() };
    loop {
        let found = find(name)?;
        lock(found, pg_sys::AccessShareLock);
        let is_same = find(name) == Some(found);
        unlock(found, pg_sys::AccessShareLock);
        if is_same {
            return Some(found);
        }
    }
}

pub fn find_existing(name: &str) -> Result<Oid> {
    find(name).ok_or_else(|| {
        Error::new(Code::UndefinedTable, format!("relation \"{}\" does not exist", excerpt(name)))
            .with_hint("Write its name as in SQL, with its schema where needed.")
    })
}

/// With its schema, and quoted.
pub fn qualified_name(relation: Oid) -> String {
    // SAFETY: cache look-ups by id. The name is a fresh string, or null for a relation that is gone.
    let (schema, name) = unsafe {
        (
            pg_sys::get_rel_namespace(relation),
            pg_sys::get_rel_name(relation).as_ref().map(|name| from_server(CStr::from_ptr(name).to_bytes())),
        )
    };
    [syscache::schema_name(schema), name.unwrap_or_default()].map(|part| syscache::quote_identifier(&part)).join(".")
}

pub fn type_name(type_id: Oid, modifier: i32) -> String {
    // SAFETY: the name is a fresh string.
    from_server(unsafe { CStr::from_ptr(pg_sys::format_type_with_typemod(type_id, modifier)) }.to_bytes())
}

pub fn is_users_type(type_id: Oid) -> bool {
    type_id.to_u32() >= pg_sys::FirstNormalObjectId
}

/// So that no role locks a table that it could not load.
pub fn ensure_may_insert(relation: Oid) -> Result<()> {
    let (mode, any) = (pg_sys::ACL_INSERT as pg_sys::AclMode, pg_sys::AclMaskHow::ACLMASK_ANY);
    // SAFETY: a cache look-up by id.
    let on_columns = || unsafe { pg_sys::pg_attribute_aclcheck_all(relation, pg_sys::GetUserId(), mode, any) };
    if syscache::may(relation, pg_sys::ACL_INSERT) || on_columns() == pg_sys::AclResult::ACLCHECK_OK {
        return Ok(());
    }
    Err(Error::new(Code::Privilege, format!("permission denied for table {}", qualified_name(relation)))
        .with_hint("Loading it needs INSERT, a mirror also SELECT and DELETE, and an upsert also SELECT and UPDATE."))
}

pub fn lock(relation: Oid, mode: u32) {
    // SAFETY: any id can be locked.
    unsafe { pg_sys::LockRelationOid(relation, mode as i32) }
}

/// Gives up one hold of a lock that this call took. The transaction's earlier holds stay.
pub fn unlock(relation: Oid, mode: u32) {
    // SAFETY: a lock that is not held gives a warning.
    unsafe { pg_sys::UnlockRelationOid(relation, mode as i32) }
}

/// The relation stays locked against changes of shape until the transaction ends.
pub fn attributes(relation: Oid) -> Result<Vec<Attribute>> {
    // SAFETY: the relation is opened under a lock, and closed by `PgRelation` without releasing it.
    let opened = unsafe {
        let opened = pg_sys::try_relation_open(relation, pg_sys::AccessShareLock as i32);
        (!opened.is_null()).then(|| PgRelation::from_pg_owned(opened))
    };
    let name = if opened.is_some() { qualified_name(relation) } else { relation.to_u32().to_string() };
    let opened = opened.filter(|opened| {
        opened.is_table()
            || opened.is_partitioned_table()
            || opened.is_view()
            || opened.is_matview()
            || opened.is_foreign_table()
    });
    let opened = opened.ok_or_else(|| {
        Error::new(Code::UndefinedObject, format!("relation {name} is not a table or a view"))
            .with_hint("Name a table or a view.")
    })?;
    Ok(describe(&opened.tuple_desc()))
}

pub fn describe(row: &pgrx::PgTupleDesc) -> Vec<Attribute> {
    let attributes = row.iter().filter(|attribute| !attribute.attisdropped).map(|attribute| {
        let name: Vec<u8> =
            attribute.attname.data.iter().map(|byte| *byte as u8).take_while(|byte| *byte != 0).collect();
        Attribute {
            name: from_server(&name),
            number: attribute.attnum,
            type_id: attribute.atttypid,
            type_modifier: attribute.atttypmod,
            not_null: attribute.attnotnull,
            has_default: attribute.atthasdef || attribute.attidentity != 0,
            collation: attribute.attcollation,
            storage: attribute.attstorage as u8,
            compression: attribute.attcompression as u8,
        }
    });
    attributes.collect()
}

pub fn pg_type(type_id: Oid, mut modifier: i32) -> PgType {
    // SAFETY: cache look-ups by id.
    unsafe {
        let base = pg_sys::getBaseTypeAndTypmod(type_id, &mut modifier);
        let kind = match pg_sys::get_element_type(base) {
            Oid::INVALID if pg_sys::type_is_enum(base) => TypeKind::Enum,
            Oid::INVALID if pg_sys::type_is_rowtype(base) => TypeKind::Row,
            Oid::INVALID => TypeKind::Plain,
            element => TypeKind::Array(pg_type(element, modifier).into()),
        };
        PgType { id: type_id.to_u32(), base: base.to_u32(), modifier, base_name: type_name(base, modifier), kind }
    }
}

/// The table as it is declared, with nothing measured.
pub fn as_profile(attributes: &[Attribute]) -> Profile {
    let column = |attribute: &Attribute| {
        pg_type(attribute.type_id, attribute.type_modifier)
            .declared()
            .column(attribute.name.clone(), !attribute.not_null)
    };
    Profile { kind: "TABLE".to_owned(), columns: attributes.iter().map(column).collect(), ..Profile::default() }
}
