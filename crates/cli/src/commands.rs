//! Each command, as the calls of SQL functions that it stands for.

mod options;

use std::path::Path;

use schema_profile_core::dialect::{self, Load};
use schema_profile_core::diff::Severity;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::options::Options;
use schema_profile_core::render::{AlterOptions, LoadOptions, SchemaOptions, Standard};
use schema_profile_core::report::{Moment, Origin, ReportOptions, Sight};
use schema_profile_core::source::{FileFormat, FileRequest};
use schema_profile_core::workflow::{self, Catalog, MemoryCatalog, ProfileRow, Session, Workflow};
use serde_json::json;

use crate::arguments::{self, Arguments, Command, Target, TwoInputs};
use crate::child;
use crate::input::{Content, Input, absolute};
use crate::output::{Rows, lines};
use crate::profile_file::{self, Destination};
use crate::remote;
use crate::session::Terminal;
use options::{Given, one};

const PROFILE_COLUMNS: &[&str] = &[
    "column_order",
    "column_name",
    "column_data_type",
    "column_length",
    "column_decimal_digits",
    "column_precision",
    "logical_type",
    "max_length",
    "max_chars",
    "declared_length",
    "nullable",
    "null_count",
    "row_count",
    "is_partition",
];
const CHANGE_COLUMNS: &[&str] = &["column_name", "change", "old_value", "new_value", "severity", "first_file"];
const DATA_SET_COLUMNS: &[&str] = &["name", "source", "format", "files", "bytes", "note"];
const SYNC_COLUMNS: &[&str] = &["files", "rows_added", "rows_removed", "rows_rejected", "version"];
const STEP_COLUMNS: &[&str] = &["step", "statement", "cost", "transactional", "note"];

pub struct Answer {
    pub text: String,
    /// What `--refuse` found.
    pub refusal: Option<Error>,
}

pub fn run(arguments: Arguments) -> Result<Answer> {
    let Arguments { command, format, options, memory_limit } = arguments;
    workflow::Format::find(&format)?;
    let (catalog, session) = (&MemoryCatalog::default(), &Terminal::new(memory_limit));
    let call = Call { steps: Workflow { catalog, session }, format: &format };
    let given = Given::new(options.clone(), session, &format);
    let text = match command {
        Command::Profile { input, json, save } => call.profile(&input.input, save.as_deref(), given).map(shown(json)),
        Command::Ddl { input, target } => call.ddl(&input.input, &target, given),
        Command::Schema { input, standard } => call.schema(&input.input, &standard, given),
        Command::Diff { inputs, json, refuse } => return call.diff(&inputs, json, refuse, given),
        Command::Alter { inputs, target, json } => call.alter(&inputs, &target, json, given),
        Command::Copy { input, target, location } => call.copy(&input.input, &target, &location, given),
        Command::Report { inputs } => call.report(&inputs, given),
        Command::Discover { root, json } => call.discover(&root, given).map(shown(json)),
        Command::Sync { source, into, table, json } => {
            let synced = remote::sync(&call.steps, &source, &format, &into, &table, Options::from_text(options))?;
            Ok(shown(json)(Rows { columns: SYNC_COLUMNS, rows: vec![json!(synced)] }))
        }
        Command::Completions { shell } => Ok(arguments::completions(shell)),
    }?;
    Ok(Answer { text, refusal: None })
}

fn shown(json: bool) -> impl Fn(Rows) -> String {
    move |rows| if json { rows.json() } else { rows.table() }
}

struct Call<'a> {
    steps: Workflow<'a, MemoryCatalog, Terminal>,
    format: &'a str,
}

impl Call<'_> {
    fn open(&self, argument: &str) -> Result<Input> {
        Input::open(argument, self.format)
    }

    /// `save_profile` for a source, and `import_profile` for a profile file.
    fn store(&self, name: &str, input: &Input, options: Options) -> Result<i64> {
        match &input.content {
            Content::Source(source) => self.steps.save_profile(name, source, self.format, &options),
            Content::Profile(document) => self.steps.import_profile(document, one("profile_name", name).or(options)),
        }
    }

    fn profile(&self, input: &str, save: Option<&Path>, mut given: Given) -> Result<Rows> {
        let input = self.open(input)?;
        let reading = given.reading(&input)?;
        match save {
            None => given.finish()?,
            Some(path) => {
                let (name, saving) = (given.profile_name()?, given.saving(&input)?.or(reading.clone()));
                given.finish()?;
                while !self.try_save(&input, path, name.as_deref(), &saving)? {}
            }
        }
        let rows = match (input.content, self.steps.session.take_measured()) {
            (Content::Profile(document), _) => ProfileRow::all(document.columns),
            (_, Some(measured)) => ProfileRow::all(measured),
            (Content::Source(source), None) => {
                workflow::profile_source(self.steps.session, source, self.format, reading)?
            }
        };
        Ok(Rows { columns: PROFILE_COLUMNS, rows: rows.iter().map(|row| json!(row)).collect() })
    }

    /// False if another save of the file came first.
    fn try_save(&self, input: &Input, path: &Path, name: Option<&str>, saving: &Options) -> Result<bool> {
        let call = Call { steps: Workflow { catalog: &MemoryCatalog::default(), ..self.steps }, ..*self };
        let destination = Destination::open(path)?;
        let old =
            (!destination.text.is_empty()).then(|| Input::of_profile_file(path, &destination.text)).transpose()?;
        let name = name.unwrap_or(&old.as_ref().unwrap_or(input).name);
        if let Some(old) = &old {
            call.store(name, old, Options::default())?;
        } else if !path.to_string_lossy().ends_with(profile_file::ENDING) {
            let warning = Error::invalid(format!("file \"{}\" will not be taken for a profile file", path.display()));
            self.steps.session.warn(&warning.with_hint(format!("End its name in {}.", profile_file::ENDING)));
        }
        let id = call.store(name, input, saving.clone())?;
        destination.replace(&call.steps.export_profile(id, Options::default())?)
    }

    fn ddl(&self, input: &str, target: &Target, mut given: Given) -> Result<String> {
        dialect::find(&target.dialect)?;
        let input = self.open(input)?;
        let (reading, rendering) = (given.reading(&input)?, given.rendering(|options| options.text("external"))?);
        given.finish()?;
        let id = self.store(&input.name, &input, reading)?;
        self.steps.render_ddl(id, &target.dialect, target.table.as_deref(), rendering).map(lines)
    }

    fn schema(&self, input: &str, standard: &str, mut given: Given) -> Result<String> {
        let found = Standard::find(standard)?;
        let input = self.open(input)?;
        let reading = given.reading(&input)?;
        let rendering =
            given.select(|options| SchemaOptions::read(options, found).and(options.flag("strict", false)))?;
        given.finish()?;
        self.steps.render_schema(self.store(&input.name, &input, reading)?, standard, rendering)
    }

    /// `diff_source` where NEW is a source, and `diff_profiles` where it is a profile file.
    fn diff(&self, inputs: &TwoInputs, json: bool, refuse: Option<Severity>, mut given: Given) -> Result<Answer> {
        let (old, new) = (self.open(&inputs.old)?, self.open(&inputs.new)?);
        let (reading, diffing) = (given.reading(&old)?, given.diffing(&new)?);
        given.finish()?;
        let id = self.store("old", &old, reading)?;
        let changes = match &new.content {
            Content::Source(source) => self.steps.diff_source(id, source.clone(), self.format, diffing),
            Content::Profile(_) => self.steps.diff_profiles(id, self.store("new", &new, Options::default())?, diffing),
        }?;
        let refusal = refuse.and_then(|mildest| {
            let count = changes.iter().filter(|change| change.kind.severity() >= mildest).count();
            let verb = if count == 1 { "change is" } else { "changes are" };
            (count > 0).then(|| Error::new(Code::Refused, format!("{count} {verb} \"{}\" or worse", mildest.label())))
        });
        let rows = changes.iter().map(|change| {
            json!({
                "column_name": change.column_name,
                "change": change.kind.label(),
                "old_value": change.old_value,
                "new_value": change.new_value,
                "severity": change.kind.severity().label(),
                "first_file": change.first_file,
            })
        });
        Ok(Answer { text: shown(json)(Rows { columns: CHANGE_COLUMNS, rows: rows.collect() }), refusal })
    }

    /// NEW is the next version of OLD, unless OLD describes a table: that is option `from_profile`.
    fn alter(&self, inputs: &TwoInputs, target: &Target, json: bool, mut given: Given) -> Result<String> {
        dialect::find(&target.dialect)?;
        let (old, mut new) = (self.open(&inputs.old)?, self.open(&inputs.new)?);
        let (reading, mut following) = (given.reading(&old)?, given.following(&new)?);
        let mut rendering = given.rendering(AlterOptions::read)?;
        given.finish()?;
        let old_id = self.store(&old.name, &old, reading)?;
        let table = self.steps.catalog.history(old_id)?.newest_profile();
        // The table exists, so it keeps the name that OLD gave it.
        match &mut new.content {
            Content::Source(_) => following = following.or(one("object_name", &*table.object_name)),
            Content::Profile(document) => document.heading.object_name = Some(table.object_name),
        }
        let mut name = old.name;
        if matches!(&*table.kind, "TABLE" | "COLUMNS") {
            name = format!("new.{name}");
            rendering = rendering.or(one("from_profile", old_id));
        }
        let id = self.store(&name, &new, following)?;
        let steps = self.steps.render_alter(id, &target.dialect, None, target.table.as_deref(), rendering)?;
        if !json {
            return Ok(lines(steps.into_iter().map(|step| step.statement)));
        }
        let rows = (1..).zip(steps).map(|(number, step)| {
            json!({
                "step": number,
                "statement": step.statement,
                "cost": step.cost.label(),
                "transactional": step.transactional,
                "note": step.note,
            })
        });
        Ok(Rows { columns: STEP_COLUMNS, rows: rows.collect() }.json())
    }

    fn copy(&self, input: &str, target: &Target, location: &str, mut given: Given) -> Result<String> {
        let dialect = dialect::find(&target.dialect)?;
        if matches!(dialect.load, Load::Call(_)) {
            let message = format!("cannot render a load for {} without a stored profile", dialect.name);
            return Err(Error::new(Code::Unsupported, message)
                .with_detail("The load is a call of load_profile, which takes the id of a profile in that database.")
                .with_hint("Use \"schema-profile sync\", or store one there with save_profile or import_profile, and call load_profile."));
        }
        let input = self.open(input)?;
        let reading = given.reading(&input)?;
        let rendering = given.rendering(|options| LoadOptions::read(options, dialect))?;
        given.finish()?;
        let id = self.store(&input.name, &input, reading)?;
        self.steps.render_load(id, dialect.name, location, target.table.as_deref(), rendering).map(lines)
    }

    fn discover(&self, root: &str, given: Given) -> Result<Rows> {
        given.finish()?;
        let found = child::discover(FileRequest::new(absolute(root)?, FileFormat::Auto, self.steps.session.host()))?;
        Ok(Rows { columns: DATA_SET_COLUMNS, rows: found.iter().map(|set| json!(set)).collect() })
    }

    /// Inputs of one name and one source are the versions of one profile.
    fn report(&self, inputs: &[String], mut given: Given) -> Result<String> {
        let inputs = inputs.iter().map(|input| self.open(input)).collect::<Result<Vec<_>>>()?;
        let readings = inputs.iter().map(|input| given.reading(input)).collect::<Result<Vec<_>>>()?;
        let options = ReportOptions::read(&mut given.select(ReportOptions::read)?)?;
        given.finish()?;
        let mut sources_by_name = std::collections::HashMap::<_, Vec<_>>::new();
        for (input, reading) in inputs.iter().zip(readings) {
            let (sources, source) = (sources_by_name.entry(&input.name).or_default(), input.source());
            let source = source.map(std::path::PathBuf::from);
            let namesakes = sources.iter().position(|known| *known == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            });
            let name = if namesakes == 0 { input.name.clone() } else { format!("{}_{}", input.name, namesakes + 1) };
            self.store(&name, input, reading)?;
        }
        let now = chrono::Utc::now();
        let origin = Origin {
            database: "schema-profile".to_owned(),
            now: Moment { micros: now.timestamp_micros(), text: now.format("%Y-%m-%d %H:%M UTC").to_string() },
            since: Moment::default(),
            role: None,
            sight: Sight::OnlyInputs,
        };
        let page = self.steps.catalog.render_report(&origin, &options)?;
        Ok(lines([page]))
    }
}
