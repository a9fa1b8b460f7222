//! Versions 6 and 7, which are PostgreSQL but for what follows. Pages are under
//! https://github.com/greenplum-db/gpdb-archive/tree/main/gpdb-doc/markdown/ref_guide/sql_commands/.

use super::postgresql::DIALECT as POSTGRESQL;
use super::*;
use crate::model::LogicalType;

pub const DIALECT: Dialect = Dialect {
    name: "greenplum",
    aliases: &[],
    verified: Verified::Documented,
    names: Names {
        column: NameRules {
            reserved: &["oid", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "gp_segment_id"],
            ..POSTGRESQL.names.column
        },
        ..POSTGRESQL.names
    },
    // ALTER_TABLE.html.md: by default the first column is the distribution key, whose type cannot be changed.
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} DISTRIBUTED RANDOMLY",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns} DISTRIBUTED RANDOMLY"),
        // Its pages take 32 kB, and its append-optimized tables have none.
        tuple_limit: None,
        ..POSTGRESQL.create
    },
    // ADD COLUMN IF NOT EXISTS is not confirmed for version 6.
    alter: Alter { add_if_missing: None, ..POSTGRESQL.alter },
    // https://docs.vmware.com/en/VMware-Greenplum-Platform-Extension-Framework/6.7/greenplum-platform-extension-framework/objstore_parquet.html
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &["s3://", "gs://", "wasbs://", "hdfs:///"],
            copy: &[],
            select: &[
                "CREATE EXTERNAL TABLE {stage} ({file_columns})\nLOCATION ({pxf_url})\nFORMAT 'CUSTOM' (FORMATTER = 'pxfwritable_import')",
                "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage}",
                "DROP EXTERNAL TABLE {stage}",
            ],
        }],
        // That PXF reads subfolders is not confirmed.
        paths: Paths::Folder,
        locators: &[("pxf_url", pxf_url)],
        reader: Some(&POSTGRESQL),
        credential: Some(Credential { option: "pxf_server", given: "", absent: Some("") }),
        unreadable,
        ..Loader::STANDARD
    }),
    ..POSTGRESQL
};

fn pxf_url(path: &str, server: Option<&str>) -> String {
    let escaped = |text: &str| text.replace('?', "%3F").replace('&', "%26").replace('#', "%23");
    let (store, rest) = path.split_once("://").unwrap_or(("hdfs", path));
    let (rest, store, server) =
        (escaped(rest.trim_start_matches('/')), escaped(&store.to_lowercase()), escaped(server.unwrap_or("default")));
    format!("pxf://{rest}?PROFILE={store}:parquet&SERVER={server}")
}

// hdfs_parquet.html, beside the page above.
fn unreadable(logical: &LogicalType) -> Option<&'static str> {
    use LogicalType::*;
    match logical {
        Timestamp { .. } => Some("PXF 6.5 documents only INT96 timestamps; check that your release reads others"),
        Time { .. } | Uuid | Float16 | Fixed(_) | Interval | Variant | Int { bits: 32.., signed: false } => {
            Some("PXF has no mapping for it")
        }
        _ => logical.is_nested().then_some("PXF cannot read it as JSONB"),
    }
}
