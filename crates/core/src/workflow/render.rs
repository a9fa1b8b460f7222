//! The `render_*` functions: from a profile's id and the caller's options to statements.

use super::{Catalog, History, Session, Workflow};
use crate::dialect::{self, Dialect, Load};
use crate::error::{Code, Error, Result};
use crate::model::Profile;
use crate::options::Options;
use crate::render::{
    self, AlterOptions, AlterStep, LoadOptions, LoadSource, MeasuredNames, Origin, RenderOptions, TargetColumn,
};

/// The arguments that all render functions have.
struct Rendering {
    history: History,
    version: i32,
    profile: Profile,
    dialect: &'static Dialect,
    options: RenderOptions,
    strict: bool,
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// Takes the last of the options.
    fn rendering(&self, id: i64, dialect: &str, mut given: Options) -> Result<Rendering> {
        let dialect = dialect::find(dialect)?;
        let (options, strict) = (RenderOptions::read(&mut given)?, given.flag("strict", false)?);
        let number = given.positive("version")?.map(|number| number as i32);
        given.finish()?;
        let history = self.catalog.history(id)?;
        let version = self.catalog.version(&history, number)?;
        let (version, profile) = (version.number, history.profile(version));
        options.keys.positions(&profile)?;
        Ok(Rendering { version, profile, history, dialect, options, strict })
    }

    pub fn render_ddl(&self, id: i64, dialect: &str, table: Option<&str>, mut options: Options) -> Result<Vec<String>> {
        let external = options.text("external")?;
        let Rendering { history, version, profile, dialect, options, strict } = self.rendering(id, dialect, options)?;
        let Some(location) = external else {
            return self.session.heed(render::render_ddl(&profile, dialect, table, &options)?, strict);
        };
        let files = if version == history.newest.number { self.catalog.known_files(id)? } else { Vec::new() };
        let rendered = render::render_external(&profile, dialect, &location, &files, table, &options)?;
        self.check_saved_files(id, history.name())?;
        self.session.heed(rendered, strict)
    }

    pub fn render_columns(&self, id: i64, dialect: &str, options: Options) -> Result<Vec<TargetColumn>> {
        let Rendering { profile, dialect, options, strict, .. } = self.rendering(id, dialect, options)?;
        let rendered = render::render_columns(&profile, dialect, &options)?;
        // The warnings are in the result.
        if strict { self.session.heed(rendered, true) } else { Ok(rendered.value) }
    }

    pub fn render_alter(
        &self,
        id: i64,
        dialect: &str,
        from_version: Option<i32>,
        table: Option<&str>,
        mut options: Options,
    ) -> Result<Vec<AlterStep>> {
        let mut alter = AlterOptions::read(&mut options)?;
        let from_profile = options.read("from_profile", "the ids and names of profiles", |value| {
            Some(value.clone()).filter(|value| value.is_i64() || value.is_string())
        })?;
        if from_profile.is_some() && from_version.is_some() {
            return Err(Error::invalid("cannot start from both from_version and option \"from_profile\"")
                .with_hint("Leave one of them out."));
        }
        let mut rendering = self.rendering(id, dialect, options)?;
        if from_profile.is_some() {
            rendering.options = rendering.options.for_real_table();
        }
        self.catalog.ensure_set_up()?;
        let start = match &from_profile {
            Some(other) => {
                let other = other.as_i64().map_or_else(|| self.catalog.find(other.as_str().unwrap_or_default()), Ok)?;
                let recorded = self.catalog.recorded(other)?;
                let is_table = recorded.file_format.is_some_and(|format| format.eq_ignore_ascii_case("table"));
                if let Some(name) = recorded.source.filter(|_| is_table && rendering.dialect.name == "postgresql") {
                    alter.collations = self.session.collations(&name);
                }
                Some(self.catalog.history(other)?.newest_profile())
            }
            None => self.earlier_version(&rendering, from_version)?,
        };
        let Some(start) = &start else { return Ok(Vec::new()) };
        let origin = if from_profile.is_some() { Origin::Table(start) } else { Origin::Version(start) };
        let Rendering { profile, dialect, options, strict, .. } = &rendering;
        self.session.heed(render::render_alter(origin, profile, dialect, table, options, &alter)?, *strict)
    }

    /// The version that a table starts from: by default the one before. `None` if there is nothing to do.
    fn earlier_version(&self, rendering: &Rendering, number: Option<i32>) -> Result<Option<Profile>> {
        let Rendering { history, version, .. } = rendering;
        let earlier = match number {
            Some(number) if number == *version => None,
            Some(number) if (*version..=history.newest.number).contains(&number) => {
                let message = format!("cannot alter a table from version {number} back to version {version}");
                return Err(
                    Error::invalid(message).with_hint("A table takes the data of its earlier versions as it is.")
                );
            }
            Some(_) => Some(self.catalog.version(history, number)?),
            None if *version <= 1 => None,
            None => self.catalog.older_version(history.id, version - 1)?.or_else(|| {
                let (number, name) = (version - 1, history.name());
                let message =
                    format!("version {number} of profile \"{name}\" has been pruned, so its step cannot be rendered");
                let hint = "Describe the table in a profile of its own, and pass it as option \"from_profile\".";
                self.session.warn(&Error::new(Code::UndefinedObject, message).with_hint(hint));
                None
            }),
        };
        Ok(earlier.map(|version| history.profile(version)))
    }

    pub fn render_load(
        &self,
        id: i64,
        dialect: &str,
        location: &str,
        table: Option<&str>,
        mut options: Options,
    ) -> Result<Vec<String>> {
        let load = LoadOptions::read(&mut options, dialect::find(dialect)?)?;
        let Rendering { history, version, profile, dialect, options, strict } = self.rendering(id, dialect, options)?;
        // Only its files say how a source of text is written.
        let needs_files = version == history.newest.number || matches!(&*profile.kind, "CSV" | "NDJSON");
        let files = if needs_files { self.catalog.known_files(id)? } else { Vec::new() };
        let recorded = self.catalog.recorded(id)?;
        let (saved_from, compression) = (recorded.source.as_deref(), recorded.compression.as_deref());
        let is_current = matches!(dialect.load, Load::Parquet(_)) && self.check_saved_files(id, history.name())?;
        let source = LoadSource {
            profile_id: id,
            location,
            saved_from,
            compression,
            reading: &recorded.reading,
            files: &files,
            is_current,
            left_out: None,
        };
        self.session.heed(render::render_load(&profile, dialect, &source, table, &options, &load)?, strict)
    }

    pub fn render_schema(&self, id: i64, standard: &str, mut given: Options) -> Result<String> {
        let options = render::SchemaOptions::read(&mut given, render::Standard::find(standard)?)?;
        let (strict, number) = (given.flag("strict", false)?, given.positive("version")?);
        given.finish()?;
        let history = self.catalog.history(id)?;
        let version = self.catalog.version(&history, number.map(|number| number as i32))?;
        let number = version.number;
        self.session.heed(render::render_schema(&history.profile(version), number, &options)?, strict)
    }

    pub fn render_measure(&self, id: i64, dialect: &str, table: Option<&str>, mut options: Options) -> Result<String> {
        let names = options
            .choice("names", &[("rendered", MeasuredNames::Rendered), ("source", MeasuredNames::Source)])?
            .unwrap_or(MeasuredNames::Rendered);
        let Rendering { profile, dialect, options, strict, .. } = self.rendering(id, dialect, options)?;
        self.session.heed(render::render_measure(&profile, dialect, table, &options, names)?, strict)
    }
}
