//! Db2 11.5 for Linux, UNIX and Windows, and Db2 Warehouse. Pages are under
//! https://www.ibm.com/docs/SSEPGG_11.5.0/com.ibm.db2.luw.sql.ref.doc/doc/.

use super::Retype::*;
use super::*;

// r0001029.html. Trailing blanks are said to be ignored (unconfirmed), so no name keeps them.
const NAME: NameRules = NameRules { allows_trailing_space: false, ..NameRules::up_to(128, Unit::Bytes) };

// Only z/OS has a zoned one, so instants are kept in UTC.
const TIMESTAMP: &[Clock] = &[Clock::new("TIMESTAMP({digits})", 12)];

pub const DIALECT: Dialect = Dialect {
    name: "db2",
    aliases: &["dashdb"],
    verified: Verified::Documented,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Upper),
        ignores_case: false,
        column: NAME,
        table: NAME,
        table_parts: 2,
    },
    literal: Literal::Standard,
    // r0001029.html
    types: Types {
        boolean: "BOOLEAN",
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 31, 31)],
        // Without OCTETS, a setting decides what the length counts.
        text: Sized {
            bounded: Some(("VARCHAR({n} OCTETS)", 32_672)),
            unit: Unit::Bytes,
            widest: "CLOB(1G OCTETS)",
            capacity: 1 << 30,
        },
        binary: Some(Sized {
            bounded: Some(("VARBINARY({n})", 32_672)),
            unit: Unit::Bytes,
            widest: "BLOB(1G)",
            capacity: 1 << 30,
        }),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME", 0)],
        zoned_time: &[],
        timestamp: TIMESTAMP,
        zoned_timestamp: TIMESTAMP,
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("CHAR(36 OCTETS)"),
        document: None,
        nested: None,
    },
    create: Create {
        // r0003272.html: it has no IF NOT EXISTS.
        temporary: Some("DECLARE GLOBAL TEMPORARY TABLE {table} {columns} ON COMMIT PRESERVE ROWS NOT LOGGED"),
        temporary_prefix: ("SESSION.", ""),
        // r0000901.html
        longest_comment: Some((254, Unit::Bytes)),
        // https://www.ibm.com/docs/en/ias?topic=tables-extended-row-size: with pages of 8 KB or more, and with
        // extended_row_sz on, as it is by default.
        max_columns: Some(1012),
        row_limits: &[RowLimit { of: "a row", bytes: 1_048_319, overhead: 0, size }],
        ..Create::STANDARD
    },
    // r0000888.html. What else a column-organized table allows is unconfirmed, and a row-organized one would need a
    // REORG. A rebuild suits both.
    alter: Alter {
        conversions: conversions::servers::DB2,

        transactional: true,
        add_if_missing: None,
        drop: None,
        rename: None,
        drop_not_null: None,
        retype: &[(
            &[TextLength],
            Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}"]),
        )],
        rename_table: "RENAME TABLE {table} TO {new_name}",
        ..Alter::STANDARD
    },
    // https://www.ibm.com/docs/en/db2/12.1.x?topic=datalake-tables
    load: Load::Unsupported(
        "Convert the files to CSV for LOAD, or select from a DATALAKE table where the deployment has them.",
    ),
    measure: Measure {
        chars: "CHARACTER_LENGTH({value}, CODEUNITS32)",
        text: "({value} || '')",
        long: "CAST({value} AS CLOB(16M))",
        ..Measure::STANDARD
    },
};

// r0000927.html, "Byte counts", rounded up.
fn size(name: &str, n: u64) -> u64 {
    match name {
        "VARCHAR" | "VARBINARY" | "CHAR" | "BINARY" => n + 5,
        "CLOB" | "BLOB" => 320,
        _ => 17,
    }
}
