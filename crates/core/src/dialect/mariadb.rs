//! Where it differs from MySQL. Its UUID type is not used: release 10.11 refuses some values.

use super::mysql::DIALECT as MYSQL;
use super::*;

pub const DIALECT: Dialect = Dialect {
    name: "mariadb",
    // https://mariadb.com/kb/en/decimal/
    types: Types { decimal: &[Decimal::up_to("DECIMAL({p},{s})", 65, 38)], ..MYSQL.types },
    // https://mariadb.com/kb/en/alter-table/
    alter: Alter { add_if_missing: Alter::STANDARD.add_if_missing, ..MYSQL.alter },
    ..MYSQL
};
