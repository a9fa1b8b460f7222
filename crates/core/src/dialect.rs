//! What each target accepts, as data. Shared code reads these rules and never asks which dialect it has.

mod alter;
mod cautions;
mod clauses;
mod conversions;
mod external;
mod lists;
mod load;
mod measure;
pub(crate) mod pattern;
mod rules;
pub mod text;
mod types;

pub use alter::*;
pub use cautions::*;
pub use clauses::*;
pub use conversions::{Class, Conversions, How, Reshape};
pub use external::*;
pub use lists::*;
pub use load::*;
pub use measure::*;
pub use rules::*;
pub use types::*;

use crate::error::{Error, Result, excerpt};

mod athena;
mod bigquery;
mod clickhouse;
mod databend;
mod databricks;
mod db2;
mod duckdb;
mod exasol;
mod firebolt;
mod greenplum;
mod mariadb;
mod mysql;
mod netezza;
mod oracle;
mod postgresql;
mod redshift;
mod snowflake;
mod spark;
mod sqlite;
mod sqlserver;
mod synapse;
mod trino;
mod yellowbrick;

pub static ALL: &[&Dialect] = &[
    &postgresql::DIALECT,
    &redshift::DIALECT,
    &snowflake::DIALECT,
    &clickhouse::DIALECT,
    &spark::DIALECT,
    &databricks::DIALECT,
    &bigquery::DIALECT,
    &sqlserver::DIALECT,
    &synapse::DIALECT,
    &oracle::DIALECT,
    &mysql::DIALECT,
    &mariadb::DIALECT,
    &db2::DIALECT,
    &netezza::DIALECT,
    &yellowbrick::DIALECT,
    &greenplum::DIALECT,
    &exasol::DIALECT,
    &firebolt::DIALECT,
    &trino::DIALECT,
    &databend::DIALECT,
    &duckdb::DIALECT,
    &athena::DIALECT,
    &sqlite::DIALECT,
];

pub struct Dialect {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub verified: Verified,
    pub names: Names,
    pub literal: Literal,
    pub types: Types,
    pub create: Create,
    pub alter: Alter,
    pub load: Load,
    pub measure: Measure,
}

impl Dialect {
    /// The rules for `SELECT` and `INSERT`.
    pub fn in_queries(&self) -> &Self {
        self.create.queries.unwrap_or(self)
    }

    pub fn cautions(&self) -> &Cautions {
        if let Load::Parquet(loader) = &self.load { &loader.cautions } else { &Cautions::NONE }
    }

    /// Whether its copy needs a table with exactly the columns of the files, so that each partition is a load of its own.
    pub fn loads_by_position(&self) -> bool {
        matches!(self.load, Load::Parquet(Loader { by_position: true, .. }))
    }
}

/// How the tests check a dialect's statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verified {
    /// On the real engine, with the values read back.
    Run,
    /// By an independent parser.
    Parsed,
    /// Against the vendor's documentation only.
    Documented,
}

impl Verified {
    pub fn label(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Parsed => "parsed",
            Self::Documented => "docs",
        }
    }
}

pub fn find(name: &str) -> Result<&'static Dialect> {
    let is_named = |dialect: &&Dialect| {
        dialect.aliases.iter().chain([&dialect.name]).any(|known| known.eq_ignore_ascii_case(name))
    };
    ALL.iter().copied().find(is_named).ok_or_else(|| {
        let names: Vec<_> = ALL.iter().map(|dialect| dialect.name).collect();
        Error::invalid(format!("unrecognized dialect \"{}\"", excerpt(name)))
            .with_hint(format!("Valid dialects are: {}.", names.join(", ")))
    })
}
