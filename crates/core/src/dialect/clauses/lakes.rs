//! Keys and partitions where a table is files in a store.

use super::*;

pub const CLAUSES: &[(&str, Clauses)] =
    &[("spark", SPARK), ("databricks", DATABRICKS), ("trino", TRINO), ("athena", ATHENA)];

const BUCKETS: Result<Clause, &str> = Err("It spreads and sorts rows only in buckets, whose number it must be told.");

// https://spark.apache.org/docs/latest/sql-ref-syntax-ddl-create-table-datasource.html
// A value becomes a folder's name, so a timestamp would depend on the session's zone, and bytes would be taken for text.
const FOLDERS: Clause = Clause {
    template: "PARTITIONED BY ({values})",
    refuses: |column| column.is_nested() || column.is_timestamp() || column.logical.is_binary(),
    caveat: |column| column.logical.is_text().then_some("empty text in a partition column becomes NULL"),
    needs_other_column: true,
    ..PARTITION
};

const SPARK: Clauses = [NO_PRIMARY, BUCKETS, Ok(FOLDERS), BUCKETS];

const DATABRICKS: Clauses = [
    // https://docs.databricks.com/aws/en/tables/constraints
    Ok(Clause { enforcement: Enforcement::Unenforced, in_temporary: false, ..PRIMARY }),
    NO_DISTRIBUTION,
    Ok(Clause { place: Place::After("USING DELTA"), ..FOLDERS }),
    // https://docs.databricks.com/delta/clustering
    Ok(Clause {
        place: Place::After("USING DELTA"),
        most_columns: 4,
        refuses: |column| column.is_nested() || column.is_one_of(&["BOOLEAN", "BINARY"]),
        yields_to: Some(KeyKind::Partition),
        in_temporary: false,
        ..CLUSTER
    }),
];

/// Iceberg derives a partition from a value, and one statement writes to at most 100 of them.
fn iceberg_partition(column: &KeyColumn) -> &'static str {
    match column.days {
        3000.. => "year({column})",
        100.. => "month({column})",
        _ if column.is_timestamp() => "day({column})",
        _ => "{column}",
    }
}

// https://trino.io/docs/current/connector/iceberg.html#partitioned-tables
const TRINO: Clauses = [
    NO_PRIMARY,
    NO_DISTRIBUTION,
    Ok(Clause {
        template: "partitioning = ARRAY[{values}]",
        value: iceberg_partition,
        place: Place::Property,
        ..PARTITION
    }),
    Ok(Clause { template: "sorted_by = ARRAY[{values}]", place: Place::Property, ..CLAUSE }),
];

// https://docs.aws.amazon.com/athena/latest/ug/querying-iceberg-creating-tables.html
const ATHENA: Clauses = [
    NO_PRIMARY,
    NO_DISTRIBUTION,
    Ok(Clause {
        template: "PARTITIONED BY ({values})",
        value: iceberg_partition,
        place: Place::After("{columns}"),
        ..PARTITION
    }),
    Err("Its DDL cannot give an Iceberg table an order."),
];
