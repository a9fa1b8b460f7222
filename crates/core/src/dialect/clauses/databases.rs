//! Keys and partitions where a primary key is enforced.

use super::*;

pub const CLAUSES: &[(&str, Clauses)] = &[
    ("postgresql", [Ok(POSTGRESQL_KEY), NO_DISTRIBUTION, Ok(POSTGRESQL_PARTITION), NO_SORT]),
    ("greenplum", GREENPLUM),
    ("mysql", MYSQL),
    ("mariadb", MYSQL),
    ("sqlserver", SQL_SERVER),
    ("oracle", ORACLE),
    ("db2", DB2),
    ("exasol", EXASOL),
    // https://duckdb.org/docs/stable/sql/statements/alter_table#limitations
    ("duckdb", [Ok(Clause { freezes: Freezes::ColumnsAndDrops, ..PRIMARY }), NO_DISTRIBUTION, NO_PARTITIONS, NO_SORT]),
    // https://www.sqlite.org/lang_createtable.html#rowid: an INTEGER key would make up a number for a NULL.
    (
        "sqlite",
        [Ok(Clause { replaces_type: Some(("INTEGER", "INT")), ..PRIMARY }), NO_DISTRIBUTION, NO_PARTITIONS, NO_SORT],
    ),
];

const NO_PARTITIONS: Result<Clause, &str> = Err("Its tables have no partitions.");

// https://www.postgresql.org/docs/current/limits.html
const POSTGRESQL_KEY: Clause = Clause {
    most_columns: 32,
    refuses: |column| column.sql_type == "JSON",
    caveat: |column| {
        column.length().filter(|length| *length > 4096).map(|_| "a key fails past 2,704 bytes after compression")
    },
    freezes: Freezes::Nothing,
    ..PRIMARY
};

// https://www.postgresql.org/docs/current/ddl-partitioning.html: a row without a partition is refused.
const POSTGRESQL_PARTITION: Clause = Clause {
    template: "PARTITION BY LIST ({values})",
    several: Some("PARTITION BY RANGE ({values})"),
    most_columns: 32,
    refuses: POSTGRESQL_KEY.refuses,
    with_primary_key: WithPrimaryKey::Within,
    default_partition: Some("CREATE TABLE {if_not_exists}{partition} PARTITION OF {table} DEFAULT"),
    ..PARTITION
};

// https://github.com/greenplum-db/gpdb-archive/blob/main/gpdb-doc/markdown/ref_guide/sql_commands/CREATE_TABLE.html.md
const GREENPLUM: Clauses = [
    Ok(Clause { freezes: Freezes::Columns, ..POSTGRESQL_KEY }),
    Ok(Clause {
        template: "DISTRIBUTED BY ({values})",
        place: Place::Instead("DISTRIBUTED RANDOMLY"),
        refuses: POSTGRESQL_KEY.refuses,
        with_primary_key: WithPrimaryKey::WithinOrSame,
        ..CLAUSE
    }),
    Ok(Clause { place: Place::After("{columns}"), ..POSTGRESQL_PARTITION }),
    NO_SORT,
];

fn is_large_in_mysql(column: &KeyColumn) -> bool {
    ["TEXT", "BLOB", "JSON"].iter().any(|name| column.sql_type.contains(name))
}

fn ignores_case(column: &KeyColumn) -> Option<&'static str> {
    column.logical.is_text().then_some("the default collation takes values that differ only in case for the same key")
}

// https://dev.mysql.com/doc/refman/8.4/en/innodb-limits.html: a character counts as four bytes.
const MYSQL_KEY: Clause = Clause {
    most_columns: 16,
    most_bytes: Some((3072, |column| match column.length() {
        Some(length) if column.is_one_of(&["VARCHAR", "CHAR"]) => length.saturating_mul(4),
        length => length.unwrap_or(0).max(8),
    })),
    refuses: is_large_in_mysql,
    caveat: ignores_case,
    freezes: Freezes::Nothing,
    ..PRIMARY
};

// https://dev.mysql.com/doc/refman/8.4/en/partitioning-key.html: the one kind that needs no list of values.
const MYSQL: Clauses = [
    Ok(MYSQL_KEY),
    NO_DISTRIBUTION,
    Ok(Clause {
        template: "PARTITION BY KEY ({values}) PARTITIONS 16",
        most_columns: 16,
        most_bytes: MYSQL_KEY.most_bytes,
        refuses: is_large_in_mysql,
        with_primary_key: WithPrimaryKey::Within,
        ..PARTITION
    }),
    Err("Its tables are kept in the order of their primary key."),
];

// https://learn.microsoft.com/sql/t-sql/statements/create-table-transact-sql
const SQL_SERVER_KEY: Clause = Clause {
    most_columns: 32,
    most_bytes: Some((900, |column| match column.length() {
        Some(length) if column.is_one_of(&["NVARCHAR", "NCHAR"]) => length.saturating_mul(2),
        Some(length) if column.sql_type.contains("BINARY") || column.sql_type.contains("CHAR") => length,
        _ => 17,
    })),
    refuses: |column| column.sql_type.contains("(MAX)"),
    caveat: ignores_case,
    ..PRIMARY
};

const SQL_SERVER: Clauses = [
    Ok(SQL_SERVER_KEY),
    NO_DISTRIBUTION,
    Err("It needs a partition function with the bounds of each partition."),
    Ok(Clause {
        template: "INDEX sort_key CLUSTERED ({values})",
        caveat: |_| None,
        needs_not_null: false,
        yields_to: Some(KeyKind::Primary),
        ..SQL_SERVER_KEY
    }),
];

fn is_no_oracle_key(column: &KeyColumn) -> bool {
    column.is_one_of(&["CLOB", "BLOB", "JSON"]) || column.sql_type.contains("WITH TIME ZONE")
}

// https://docs.oracle.com/en/database/oracle/oracle-database/23/sqlrf/CREATE-TABLE.html
const ORACLE: Clauses = [
    Ok(Clause {
        most_columns: 32,
        // With blocks of 8 KB.
        most_bytes: Some((6398, |column| column.length().unwrap_or(0).max(22) + 1)),
        refuses: is_no_oracle_key,
        ..PRIMARY
    }),
    NO_DISTRIBUTION,
    // Each value gets a partition, which is too many for a timestamp.
    Ok(Clause {
        template: "PARTITION BY LIST ({values}) AUTOMATIC (PARTITION no_value VALUES (NULL))",
        most_columns: 1,
        refuses: |column| is_no_oracle_key(column) || column.is_timestamp(),
        ..PARTITION
    }),
    Ok(Clause {
        template: "CLUSTERING BY LINEAR ORDER ({values})",
        most_columns: 10,
        refuses: is_no_oracle_key,
        in_temporary: false,
        ..CLAUSE
    }),
];

// https://www.ibm.com/docs/en/db2/11.5?topic=statements-create-table
const DB2: Clauses = [
    Ok(Clause {
        most_columns: 64,
        // With pages of 4 KB.
        most_bytes: Some((1024, |column| column.length().unwrap_or(0).max(13) + 2)),
        refuses: |column| column.is_one_of(&["CLOB", "BLOB"]),
        in_temporary: false,
        ..PRIMARY
    }),
    Ok(Clause {
        template: "DISTRIBUTE BY HASH ({values})",
        refuses: |column| column.is_one_of(&["CLOB", "BLOB"]),
        with_primary_key: WithPrimaryKey::Within,
        in_temporary: false,
        ..CLAUSE
    }),
    Err("It needs the bounds of each partition."),
    NO_SORT,
];

// https://docs.exasol.com/db/latest/sql/create_table.htm
const EXASOL: Clauses = [
    Ok(PRIMARY),
    Ok(Clause { template: "DISTRIBUTE BY {values}", place: Place::Body, ..CLAUSE }),
    Ok(Clause {
        template: "PARTITION BY {values}",
        place: Place::Body,
        refuses: |column| column.is_one_of(&["VARCHAR", "CHAR"]),
        ..PARTITION
    }),
    Err("It orders and indexes its tables by itself."),
];
