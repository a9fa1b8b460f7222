//! Dedicated SQL pools, where they differ from SQL Server. Pages are under https://learn.microsoft.com/sql/t-sql/statements/.

use super::Retype::*;
use super::*;

fn is_large(sql_type: &str) -> bool {
    sql_type.to_ascii_uppercase().contains("(MAX)")
}

const CREATE: &str = "CREATE TABLE {table} {columns} WITH ({extras}, DISTRIBUTION = ROUND_ROBIN)";
const ALTER_COLUMN: Action = Action {
    note: "It resets the column's collation. It fails on a distribution column, and statistics can block it.",
    ..Action::metadata(sqlserver::ALTER_COLUMN)
};

pub const DIALECT: Dialect = Dialect {
    name: "synapse",
    aliases: &["sqlwarehouse"],
    verified: Verified::Documented,
    // copy-into-transact-sql: its table takes no database.
    names: Names { table_parts: 2, ..sqlserver::DIALECT.names },
    literal: Literal::National,
    types: sqlserver::DIALECT.types,
    // create-table-azure-sql-data-warehouse: a columnstore refuses the MAX types.
    create: Create {
        table: CREATE,
        temporary: Some(CREATE),
        extras: |columns| {
            if columns.iter().any(|(_, sql_type)| is_large(sql_type)) { "HEAP" } else { "CLUSTERED COLUMNSTORE INDEX" }
        },
        comments: Comments::Unsupported,
        ..sqlserver::DIALECT.create
    },
    // alter-table-transact-sql: under statistics, which a pool makes by itself, only a length may grow.
    alter: Alter {
        conversions: conversions::servers::SYNAPSE,

        transactional: false,
        special_adds: &[(|_, sql_type| is_large(sql_type), None)],
        drop_not_null: Some(ALTER_COLUMN),
        retype: &[(&[TextLength, BinaryLength], ALTER_COLUMN)],
        // rename-transact-sql
        rename_table: "RENAME OBJECT {table} TO {new_name}",
        ..sqlserver::DIALECT.alter
    },
    // copy-into-transact-sql
    load: Load::Parquet(Loader {
        by_position: true,
        instant: sqlserver::INSTANT,
        cautions: Cautions { codecs: Some(&["gzip", "snappy"]), unreachable, ..Cautions::NONE },
        forms: &[Form {
            prefixes: &["https://"],
            copy: &[
                "COPY INTO {table} FROM {path}\nWITH (FILE_TYPE = 'PARQUET', CREDENTIAL = (IDENTITY = {credential}))",
            ],
            select: &[],
        }],
        credential: Some(Credential { option: "identity", given: "{text}", absent: Some("'Managed Identity'") }),
        unreadable: sqlserver::unreadable,
        ..Loader::STANDARD
    }),
    // A pool has no UTF-8 collation, so this is the most that the text can take.
    measure: Measure { bytes: "3 * DATALENGTH({value}) / 2", ..sqlserver::DIALECT.measure },
};

// copy-into-transact-sql
fn unreachable(location: &str, identity: Option<&str>) -> Option<(&'static str, &'static str)> {
    let is_blob = location.split('/').nth(2).is_some_and(|host| host.to_ascii_lowercase().contains(".blob."));
    (is_blob && identity.is_none_or(|identity| identity.eq_ignore_ascii_case("Managed Identity")))
        .then_some((" with a managed identity", "Write .dfs. in place of .blob. in the location."))
}
