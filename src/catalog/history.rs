//! Reading a profile: the legacy rows are the truth, and the side tables add what they know of them.

use schema_profile_core::diff::{Change, Kind, Rewrite, Step, Version};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::model::{Column, pair_columns, widest};
use schema_profile_core::workflow::History;

use super::{LegacyColumn, SqlCatalog, encoding};
use crate::pg::report;
use crate::pg::spi::Row;

/// A profile's rows as they stand, and the last version that was recorded for it.
#[derive(Default)]
pub struct Current {
    pub(super) live: Vec<Column>,
    pub(super) fingerprint: i64,
    pub(super) recorded: Version,
    pub(super) rewrite: Rewrite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Recorded,
    /// The live rows are a version that no call has recorded yet.
    Pending,
    Unfinished,
}

impl Current {
    pub fn standing(&self) -> Standing {
        match &self.recorded {
            recorded if recorded.is_same_as(&self.live) => Standing::Recorded,
            recorded if recorded.is_unfinished(&self.live, &self.rewrite) => Standing::Unfinished,
            _ => Standing::Pending,
        }
    }

    /// The last finished version, with the changes that are not recorded yet.
    pub fn newest(&self) -> Step {
        match self.standing() {
            Standing::Unfinished => Step { version: self.recorded.clone(), changes: Vec::new() },
            _ if self.recorded.was_cut_short_of(&self.live, &self.rewrite) => {
                Version::default().step(&self.live, false)
            }
            _ => self.recorded.step(&self.live, false),
        }
    }
}

impl SqlCatalog<'_> {
    pub(super) fn history_with_warnings(&self, id: i64) -> Result<History> {
        let history = self.history_quietly(id)?;
        if self.state.is_some() && !self.can_read_side_tables() {
            report::warn(
                &Error::new(
                    Code::Privilege,
                    format!("only the legacy rows of profile \"{}\" can be read", history.name()),
                )
                .with_detail("Precision, nested types and history are in side tables, which this role may not read.")
                .with_hint("After a grant on t_sql_profile_column, run SELECT setup_profile_storage() again."),
            );
        }
        if history.is_unfinished && !history.newest.columns.is_empty() {
            let used = if history.newest.number > 0 {
                format!("version {}", history.newest.number)
            } else {
                "them as they are".to_owned()
            };
            report::warn(
                &Error::new(
                    Code::NotReady,
                    format!("the columns of profile \"{}\" are unfinished; using {used}", history.name()),
                )
                .with_detail("A writer is at work, or died half way.")
                .with_hint("The next complete save puts this right."),
            );
        }
        Ok(history)
    }

    pub(super) fn history_quietly(&self, id: i64) -> Result<History> {
        let (heading, current) = (self.read_heading(id)?, self.current(id)?);
        let (standing, Step { version: mut newest, changes }) = (current.standing(), current.newest());
        // A version remembers details that a rewrite has made unknown; the live rows say which still hold.
        if standing != Standing::Unfinished || newest.number == 0 {
            newest.columns = current.live;
        }
        let mut history = History::new(id, heading, newest);
        history.pending = (standing == Standing::Pending).then_some(changes);
        history.is_unfinished = standing == Standing::Unfinished;
        Ok(history)
    }

    pub(super) fn read_version(&self, id: i64, number: i32) -> Result<Option<Version>> {
        self.check_format()?;
        self.run("read_version", &[id.into(), number.into()]).first().map(|row| version(&row, id)).transpose()
    }

    pub(super) fn read_changes(&self, id: i64, version: i32) -> Vec<Change> {
        let rows = self.run("read_changes", &[id.into(), version.into()]);
        let change = |row: Row| {
            Some(Change {
                first_file: row.text(4),
                ..Change::new(&row.text(0)?, Kind::from_label(&row.text(1)?)?, row.text(2), row.text(3))
            })
        };
        rows.iter().filter_map(change).collect()
    }

    pub fn current(&self, id: i64) -> Result<Current> {
        self.current_with(id, None)
    }

    /// One statement, so that a concurrent save is seen whole or not at all. `cleared` stands for the live rows
    /// when they have just been deleted.
    pub(super) fn current_with(&self, id: i64, cleared: Option<&[LegacyColumn]>) -> Result<Current> {
        if !self.can_read_side_tables() {
            return Ok(Current {
                live: self
                    .run("read_columns", &[id.into()])
                    .iter()
                    .map(|row| LegacyColumn::read(&row).decode())
                    .collect(),
                ..Current::default()
            });
        }
        let rows = self.run("read_current", &[id.into()]);
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by_cached_key(|row| (row.get::<i32>(6), row.get::<i64>(5).unwrap_or(i64::MAX)));
        let mut rows = rows.into_iter();
        let (Some(newest), Some(state)) = (rows.next(), rows.next()) else { return Ok(Current::default()) };
        let live = cleared.map_or_else(|| rows.map(|row| LegacyColumn::read(&row)).collect(), <[_]>::to_vec);
        let rewrite = Rewrite {
            is_open: state.get::<i32>(4) == Some(1),
            is_racing: state.get::<i64>(3) == Some(1) && cleared.is_none(),
            has_gaps: live.last().is_some_and(|last| last.order > live.len() as i64),
            previous_attempt: encoding::from_json(state.text(1), id)?,
        };
        let fingerprint = LegacyColumn::fingerprint_of(&live);
        let mut live: Vec<_> = live.into_iter().map(LegacyColumn::decode).collect();
        attach_details(&mut live, encoding::from_json(state.text(0), id)?);
        Ok(Current { live, fingerprint, recorded: version(&newest, id)?, rewrite })
    }
}

/// Bounds are stored only where they are more than the columns themselves.
fn version(row: &Row, id: i64) -> Result<Version> {
    let columns: Vec<Column> = encoding::from_json(row.text(0), id)?;
    let bounds = encoding::from_json::<Option<_>>(row.text(1), id)?.unwrap_or_else(|| widest(&[], &columns));
    Ok(Version { number: row.get(4).unwrap_or(0), columns, bounds, departed: encoding::from_json(row.text(2), id)? })
}

/// A detail holds only while its row is still what the save wrote.
fn attach_details(columns: &mut [Column], mut measured: Vec<Column>) {
    let pairs = pair_columns(&measured, columns);
    for (column, index) in columns.iter_mut().zip(pairs) {
        if let Some(saved) = index
            .map(|index| &mut measured[index])
            .filter(|saved| saved.same_row(column) && saved.expression == column.expression)
        {
            column.detail = saved.detail.take();
        }
    }
}
