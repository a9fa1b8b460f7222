//! InnoDB with its default page size and row format. Pages are under https://dev.mysql.com/doc/refman/8.4/en/.

use super::*;

// identifiers.html, identifier-length.html
const NAME: NameRules =
    NameRules { allows: is_in_utf8mb3, allows_trailing_space: false, ..NameRules::up_to(64, Unit::Chars) };

// alter-table.html: there is no way to change only the type, or only NOT NULL.
const MODIFY: Action = Action {
    note: "It restates the column, which loses any default, collation or comment that is not added here.",
    ..Action::rewrite(&["ALTER TABLE {table} MODIFY COLUMN {definition}"])
};

// datetime.html: TIMESTAMP ends in 2038, so instants too go in a DATETIME, in UTC.
const DATETIME: &[Clock] = &[Clock::new("DATETIME({digits})", 6)];

// packet-too-large.html: no setting lets a longer value reach the server.
const PACKET: u64 = 1 << 30;

pub const DIALECT: Dialect = Dialect {
    name: "mysql",
    aliases: &[],
    verified: Verified::Run,
    names: Names {
        quote: Quote::Doubling('`', '`'),
        fold: None,
        ignores_case: true,
        // innodb-restrictions-limitations.html, innodb-fulltext-index.html
        column: NameRules { reserved: &["db_row_id", "db_trx_id", "db_roll_ptr", "fts_doc_id"], ..NAME },
        // identifier-mapping.html
        table: NameRules { reserved_prefixes: &["#mysql50#"], ..NAME },
        table_parts: 2,
    },
    // string-literals.html: this form stays text under NO_BACKSLASH_ESCAPES too.
    literal: Literal::Doubled,
    // data-types.html
    types: Types {
        boolean: "BOOLEAN",
        signed: ["TINYINT", "SMALLINT", "INT", "BIGINT"],
        unsigned: Some(["TINYINT UNSIGNED", "SMALLINT UNSIGNED", "INT UNSIGNED", "BIGINT UNSIGNED"]),
        float: "FLOAT",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 65, 30)],
        text: Sized {
            bounded: Some(("VARCHAR({n})", 16_383)),
            unit: Unit::Chars,
            widest: "LONGTEXT",
            capacity: PACKET,
        },
        binary: Some(Sized {
            bounded: Some(("VARBINARY({n})", 65_532)),
            unit: Unit::Bytes,
            widest: "LONGBLOB",
            capacity: PACKET,
        }),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME({digits})", 6)],
        zoned_time: &[],
        timestamp: DATETIME,
        zoned_timestamp: DATETIME,
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("CHAR(36)"),
        document: Some(Document { name: "JSON", capacity: PACKET }),
        nested: None,
    },
    // create-table.html
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} DEFAULT CHARSET=utf8mb4",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns} DEFAULT CHARSET=utf8mb4"),
        comments: Comments::INLINE,
        longest_comment: Some((1024, Unit::Chars)),
        comment_allows: is_in_utf8mb3,
        // innodb-limits.html
        max_columns: Some(1017),
        // column-count-limit.html
        row_limits: &[
            RowLimit { of: "the part of a row that stays in its page", bytes: 8125, overhead: 24, size: size_in_page },
            RowLimit { of: "a row", bytes: 65_535, overhead: 0, size: size_in_row },
        ],
        ..Create::STANDARD
    },
    // innodb-online-ddl-operations.html: only some VARCHARs grow without a copy, so none is promised to.
    alter: Alter {
        conversions: conversions::servers::MYSQL,
        // A failed cast is only a warning here, and a second row is an error.
        proof: "SELECT (SELECT 1 UNION ALL SELECT 1 FROM {counts}\nWHERE {differs})",
        add_if_missing: None,
        drop_not_null: Some(MODIFY),
        retype: &[(Retype::ALL, MODIFY)],
        // A bare name would move the table to the current database.
        rename_table: "ALTER TABLE {table} RENAME TO {new_table}",
        ..Alter::STANDARD
    },
    load: Load::Unsupported("Convert the files to CSV for LOAD DATA."),
    measure: Measure { text: "CAST({value} AS CHAR)", digits: "CAST({value} AS CHAR)", ..Measure::CONCAT },
};

// charset-metadata.html
fn is_in_utf8mb3(c: char) -> bool {
    c.len_utf8() <= 3
}

// storage-requirements.html
fn size_in_row(name: &str, n: u64) -> u64 {
    let with_length = |bytes: u64| bytes + if bytes > 255 { 2 } else { 1 };
    match name {
        "VARCHAR" | "CHAR" => with_length(4 * n),
        "VARBINARY" | "BINARY" => with_length(n),
        "DECIMAL" | "NUMERIC" => n / 2 + 2,
        "BOOLEAN" | "TINYINT" => 1,
        "SMALLINT" => 2,
        "DATE" => 3,
        "INT" | "INTEGER" | "FLOAT" => 4,
        _ if is_large_object(name) => 12,
        _ => 8,
    }
}

// innodb-row-format.html: a value leaves the page only if it has over 40 bytes, in a column that takes over 255.
fn size_in_page(name: &str, n: u64) -> u64 {
    let size = size_in_row(name, n);
    if size > 256 || is_large_object(name) { 41 } else { size }
}

fn is_large_object(name: &str) -> bool {
    name == "JSON" || name.ends_with("TEXT") || name.ends_with("BLOB")
}
