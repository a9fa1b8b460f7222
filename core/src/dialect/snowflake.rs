//! Pages are under https://docs.snowflake.com/en/sql-reference/.

use super::Retype::*;
use super::*;

// identifiers-syntax
const NAME: NameRules = NameRules::up_to(255, Unit::Chars);

pub const DIALECT: Dialect = Dialect {
    name: "snowflake",
    aliases: &[],
    verified: Verified::Documented,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Upper),
        ignores_case: false,
        // reserved-keywords
        column: NameRules {
            reserved: &["current_date", "current_role", "current_time", "current_timestamp", "current_user", "localtime", "localtimestamp", "constraint"],
            ..NAME
        },
        table: NAME,
        table_parts: 3,
    },
    // data-types-text
    literal: Literal::Doubled,
    types: Types {
        boolean: "BOOLEAN",
        // data-types-numeric: the integer types are all NUMBER(38,0), and the floats all 64 bits.
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "FLOAT",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("NUMBER({p},{s})", 38, 37)],
        // data-types-text: a bare VARCHAR is not the widest, and a BINARY can never be widened.
        text: Sized { bounded: Some(("VARCHAR({n})", 134_217_728)), unit: Unit::Chars, widest: "VARCHAR(134217728)", capacity: 134_217_728 },
        binary: Some(Sized { capacity: 67_108_864, ..Sized::unbounded("BINARY(67108864)") }),
        fixed: None,
        // data-types-datetime
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME({digits})", 9)],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP_NTZ({digits})", 9)],
        zoned_timestamp: &[Clock::new("TIMESTAMP_TZ({digits})", 9)],
        // sql/copy-into-table: so the vectorized scanner reads it.
        int96_is_zoned: true,
        uuid: None,
        // data-types-semistructured
        document: Some(Document { name: "VARIANT", capacity: 134_217_728 }),
        nested: None,
    },
    // sql/create-table
    create: Create { comments: Comments::INLINE, ..Create::STANDARD },
    // sql/alter-table-column: text and precision may grow, and nothing else may change.
    alter: Alter {
        retype: &[
            (&[TextLength, TextToWidest, Precision], Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}"])),
            (&[Integer, IntegerToDecimal, FloatToDouble], Action::NOTHING),
        ],
        casts: &[(&[Zone], "CAST(CONVERT_TIMEZONE('UTC', {column}) AS {type})")],
        // sql/alter-table: an unqualified new name would move the table to the current schema.
        rename_table: "ALTER TABLE {table} RENAME TO {new_table}",
        ..Alter::STANDARD
    },
    loads_by_position: false,
};
