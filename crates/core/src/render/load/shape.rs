//! One layout of the files, set against the table.

use super::Job;
use crate::error::{Code, Error, excerpt};
use crate::model::calendar::GREGORIAN_START;
use crate::model::{Column, Detail, LogicalType, pair_names};
use crate::render::names::Namer;
use crate::render::plan::TargetColumn;
use crate::render::requirement::{Days, TypeRequirement};
use crate::render::table_name::TableName;
use crate::render::types::Mapper;
use crate::stats::{Layout, LayoutColumn};

pub(super) struct Shape<'a> {
    pub layout: &'a Layout,
    /// For each target, its position in the files.
    pub positions: Vec<Option<usize>>,
    /// A table with exactly the files' columns.
    pub mirror: Vec<TargetColumn>,
    /// For each of those, whether its name finds an earlier one.
    pub is_repeated: Vec<bool>,
    pub stage: TableName<'a>,
}

impl<'a> Shape<'a> {
    /// Where no file was measured, a type that the caller chose is the best guess at the files' own.
    pub fn new(job: &Job<'a>, layout: &'a Layout, is_measured: bool, number: usize) -> Self {
        let positions = pair_names(
            layout.columns.iter().map(|column| &*column.name),
            job.targets.iter().map(|target| &*target.source_name),
        );
        let mut targets = vec![None; layout.columns.len()];
        for (target, position) in job.targets.iter().zip(&positions) {
            position.iter().for_each(|position| targets[*position] = Some(target));
        }
        let reader = job.loader.reader.unwrap_or(job.dialect);
        let names = &reader.names;
        let mut namer = Namer::new(names);
        let mirror = |(index, (own, target)): (usize, (&LayoutColumn, Option<&TargetColumn>))| {
            let mut logical = own.physical.as_ref().unwrap_or(&own.logical).without_durations();
            if let LogicalType::Timestamp { zoned, .. } = &mut logical {
                *zoned &= job.loader.instant.is_none();
            }
            let column = Column::measured(own.name.clone(), u64::MAX, Detail::of(logical.clone()));
            let requirement = target.map_or_else(
                || TypeRequirement::of(&column, &column, false),
                |target| TypeRequirement { logical: logical.clone(), ..target.requirement.clone() },
            );
            let is_made_instant =
                job.loader.instant.is_some() && matches!(own.logical, LogicalType::Timestamp { zoned: true, .. });
            let sql_type = match target.filter(|target| target.is_overridden && !is_measured && !is_made_instant) {
                Some(target) => job.destination(target).sql,
                None => Mapper::new(reader).map(&requirement).sql,
            };
            let name = namer.assign(&own.name, own.name.clone(), &names.column).name;
            TargetColumn { sql_type, ..TargetColumn::new(index, &column, name, requirement.clone(), requirement) }
        };
        let mirror = layout.columns.iter().zip(targets).enumerate().map(mirror).collect();
        Self { layout, positions, mirror, is_repeated: job.repeats(layout), stage: job.table.stage(number) }
    }

    /// What the target would fail on, or get wrong.
    pub fn warnings(&self, job: &Job) -> Vec<Error> {
        let dialect = job.dialect.name;
        let warning = |column: &LayoutColumn, problem: String, hint: &str| {
            Error::new(Code::DoesNotFit, format!("column \"{}\": {problem}", excerpt(&column.name))).with_hint(hint)
        };
        let unreadable = self.layout.columns.iter().filter_map(|column| {
            let (logical, reason) = column.logical.find(&job.loader.unreadable)?;
            let problem = format!("{dialect} cannot load {logical}: {reason}");
            Some(warning(column, problem, "Write the files with another type for it."))
        });
        let misread = job.targets.iter().zip(&self.positions).filter_map(|(target, position)| {
            let own = &self.layout.columns[(*position)?];
            let (problem, hint) = self.misreading(job, own, target)?;
            Some(warning(own, problem, hint))
        });
        unreadable.chain(misread).collect()
    }

    /// What only the writer's metadata says about a column, where the load does not make up for it.
    fn misreading(&self, job: &Job, own: &LayoutColumn, target: &TargetColumn) -> Option<(String, &'static str)> {
        let dialect = job.dialect.name;
        let table_type = if target.is_overridden { &LogicalType::Text } else { &target.requirement.logical };
        if let Some(duration) = job.bare_count(&own.logical, table_type) {
            let problem = format!("{dialect} loads its {duration} as a bare count of {}", duration.unit_name());
            return Some((problem, "Write all files with one unit for it."));
        }
        let is_stored_otherwise = |stored: &&LogicalType| **stored != own.logical.without_durations();
        if let Some(stored) =
            own.physical.as_ref().filter(is_stored_otherwise).filter(|_| own.logical != LogicalType::Null)
        {
            let (logical, stored) = (excerpt(&own.logical.to_string()), excerpt(&stored.to_string()));
            let problem = format!("its {logical} is stored as {stored}, and {dialect} may load it as that");
            return Some((problem, "Write the files with another type for it."));
        }
        let may_be_early = match target.requirement.days {
            Days::Within(range) => range.0 < GREGORIAN_START,
            Days::Unknown => own.logical.any(&LogicalType::has_days),
            Days::NoValues => false,
        };
        (self.layout.has_legacy_calendar && may_be_early && !matches!(dialect, "spark" | "databricks")).then(|| {
            let problem = format!("{dialect} shifts days before 1582-10-15, which are in Spark's legacy calendar");
            (problem, "Write the files again with Spark's rebase modes set to CORRECTED.")
        })
    }

    /// Whether the target's plain copy puts every value where it belongs.
    pub fn can_be_copied(&self, job: &Job) -> bool {
        if job.loader.by_position {
            return false;
        }
        let pairs = || job.targets.iter().zip(&self.positions);
        let is_as_it_is = |(target, position): (&TargetColumn, &Option<usize>)| {
            position.is_some_and(|position| {
                (!target.requirement.logical.has_durations()
                    || self.layout.columns[position].logical == target.requirement.logical)
                    && self.mirror[position].sql_type == job.destination(target).sql
            })
        };
        let is_mirror = self.mirror.len() == job.targets.len() && pairs().all(is_as_it_is);
        let needs_no_folder = pairs().all(|(target, position)| position.is_some() || !job.is_partition(target));
        job.keeps_names() && (is_mirror || (job.copies_mixed_files() && needs_no_folder))
    }
}
