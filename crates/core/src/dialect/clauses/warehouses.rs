//! Keys and partitions in the warehouses, none of which enforces a primary key.

use super::*;

pub const CLAUSES: &[(&str, Clauses)] = &[
    ("redshift", REDSHIFT),
    // https://docs.snowflake.com/en/user-guide/tables-clustering-keys
    ("snowflake", [Ok(UNENFORCED), NO_DISTRIBUTION, SORT_INSTEAD, Ok(CLUSTER)]),
    ("bigquery", BIGQUERY),
    ("clickhouse", CLICKHOUSE),
    ("synapse", SYNAPSE),
    ("netezza", NETEZZA),
    ("yellowbrick", YELLOWBRICK),
    ("firebolt", FIREBOLT),
    // https://docs.databend.com/sql/sql-commands/ddl/clusterkey/dml-set-cluster-key
    ("databend", [NO_PRIMARY, NO_DISTRIBUTION, SORT_INSTEAD, Ok(Clause { refuses: is_nested_or_binary, ..CLUSTER })]),
];

const UNENFORCED: Clause = Clause { enforcement: Enforcement::Unenforced, ..PRIMARY };
const TRUSTED: Clause = Clause { enforcement: Enforcement::Trusted, ..PRIMARY };

fn is_nested_or_binary(column: &KeyColumn) -> bool {
    column.is_nested() || column.logical.is_binary()
}

fn is_no_redshift_key(column: &KeyColumn) -> bool {
    column.is_one_of(&["SUPER", "VARBYTE", "INTERVAL"])
}

// https://docs.aws.amazon.com/redshift/latest/dg/r_CREATE_TABLE_NEW.html
const REDSHIFT: Clauses = [
    Ok(Clause { refuses: is_no_redshift_key, ..TRUSTED }),
    Ok(Clause { template: "DISTSTYLE KEY DISTKEY ({values})", most_columns: 1, refuses: is_no_redshift_key, ..CLAUSE }),
    SORT_INSTEAD,
    Ok(Clause { template: "SORTKEY ({values})", most_columns: 400, refuses: is_no_redshift_key, ..CLAUSE }),
];

fn is_no_bigquery_key(column: &KeyColumn) -> bool {
    column.is_nested() || column.sql_type == "TIME" || column.is_one_of(&["FLOAT64", "BYTES", "JSON", "INTERVAL"])
}

// https://docs.cloud.google.com/bigquery/docs/reference/standard-sql/data-definition-language
const BIGQUERY: Clauses = [
    Ok(Clause {
        template: "PRIMARY KEY ({values}) NOT ENFORCED",
        most_columns: 16,
        refuses: is_no_bigquery_key,
        needs_not_null: false,
        in_temporary: false,
        ..TRUSTED
    }),
    NO_DISTRIBUTION,
    // https://docs.cloud.google.com/bigquery/quotas: one job writes to at most 4,000 partitions.
    Ok(Clause {
        template: "PARTITION BY {values}",
        value: |column| match (&*column.sql_type, column.days >= 4000) {
            ("DATE", false) => "{column}",
            ("DATE", true) => "DATE_TRUNC({column}, MONTH)",
            ("DATETIME", false) => "DATETIME_TRUNC({column}, DAY)",
            ("DATETIME", true) => "DATETIME_TRUNC({column}, MONTH)",
            (_, false) => "TIMESTAMP_TRUNC({column}, DAY)",
            (_, true) => "TIMESTAMP_TRUNC({column}, MONTH)",
        },
        most_columns: 1,
        refuses: |column| !column.is_one_of(&["DATE", "TIMESTAMP"]),
        ..PARTITION
    }),
    Ok(Clause { template: "CLUSTER BY {values}", most_columns: 4, refuses: is_no_bigquery_key, ..CLAUSE }),
];

// https://clickhouse.com/docs/engines/table-engines/mergetree-family/mergetree
// A key stays Nullable, or a NULL would be stored as zero.
const MERGE_TREE: Clause =
    Clause { nullable_setting: " SETTINGS allow_nullable_key = 1", in_temporary: true, ..CLAUSE };

const CLICKHOUSE: Clauses = [
    Ok(Clause {
        template: "PRIMARY KEY {values}",
        several: Some(PRIMARY.template),
        enforcement: Enforcement::Unenforced,
        ..MERGE_TREE
    }),
    Err("Only a Distributed table over a cluster spreads rows."),
    // One insert writes to at most 100 partitions.
    Ok(Clause {
        template: "PARTITION BY {values}",
        several: Some(PARTITION.template),
        value: |column| match column.days {
            3000.. => "toYear({column})",
            100.. => "toYYYYMM({column})",
            _ if column.is_timestamp() => "toYYYYMM({column})",
            _ => "{column}",
        },
        refuses: |column| column.is_nested() || column.sql_type.contains("FLOAT"),
        ..MERGE_TREE
    }),
    Ok(Clause {
        template: "ORDER BY {values}",
        several: Some("ORDER BY ({values})"),
        place: Place::Instead("ORDER BY tuple()"),
        with_primary_key: WithPrimaryKey::BeginsOrSame,
        ..MERGE_TREE
    }),
];

fn is_max(column: &KeyColumn) -> bool {
    column.sql_type.contains("(MAX)")
}

// https://learn.microsoft.com/sql/t-sql/statements/create-table-azure-sql-data-warehouse
const SYNAPSE: Clauses = [
    // https://learn.microsoft.com/azure/synapse-analytics/sql-data-warehouse/sql-data-warehouse-table-constraints
    Ok(Clause {
        template: "PRIMARY KEY NONCLUSTERED ({values}) NOT ENFORCED",
        most_columns: 16,
        refuses: is_max,
        ..TRUSTED
    }),
    Ok(Clause {
        template: "HASH({values})",
        place: Place::Instead("ROUND_ROBIN"),
        most_columns: 1,
        refuses: is_max,
        ..CLAUSE
    }),
    Err("It needs the bounds of each partition."),
    Ok(Clause {
        template: "ORDER ({values})",
        place: Place::After("{extras}"),
        refuses: |column| column.sql_type.contains("CHAR") || is_max(column),
        not_with_extras: Some(("HEAP", "A table with a MAX column is a heap, which has no order.")),
        ..CLAUSE
    }),
];

// https://www.ibm.com/docs/en/netezza?topic=reference-create-table
const NETEZZA: Clauses = [
    Ok(UNENFORCED),
    Ok(Clause {
        template: "DISTRIBUTE ON ({values})",
        place: Place::Instead("DISTRIBUTE ON RANDOM"),
        most_columns: 4,
        ..CLAUSE
    }),
    SORT_INSTEAD,
    Ok(Clause {
        template: "ORGANIZE ON ({values})",
        most_columns: 4,
        refuses: |column| is_nested_or_binary(column) || column.logical.scale() > 0 && column.is_one_of(&["NUMERIC"]),
        in_temporary: false,
        ..CLAUSE
    }),
];

// https://docs.yellowbrick.com/latest/ybd_sqlref/create_table.html
const YELLOWBRICK: Clauses = [
    Ok(TRUSTED),
    Ok(Clause {
        template: "DISTRIBUTE ON ({values})",
        place: Place::Instead("DISTRIBUTE RANDOM"),
        most_columns: 1,
        refuses: |column| column.is_nested() || column.is_one_of(&["REAL", "DOUBLE", "FLOAT"]),
        ..CLAUSE
    }),
    Err("It needs the bounds or the number of the partitions."),
    Ok(Clause { template: "SORT ON ({values})", several: Some("CLUSTER ON ({values})"), most_columns: 4, ..CLAUSE }),
];

// https://docs.firebolt.io/reference-sql/commands/data-definition/create-fact-dimension-table
const FIREBOLT: Clauses = [
    Err("Its primary index is only an order, which option \"sort_key\" gives."),
    NO_DISTRIBUTION,
    Ok(Clause {
        template: "PARTITION BY {values}",
        value: |column| if column.is_timestamp() { "DATE_TRUNC('month', {column})" } else { "{column}" },
        refuses: |column| column.is_nested() || column.is_one_of(&["REAL", "DOUBLE", "NUMERIC", "DECIMAL"]),
        ..PARTITION
    }),
    Ok(Clause { template: "PRIMARY INDEX {values}", place: Place::After("{columns}"), ..CLAUSE }),
];
