//! `save_profile` and `refresh_profile`.

use serde_json::{Map, Value};

use super::judge::Candidate;
use super::lake::{becomes_table, now_a_table};
use super::{
    Catalog, Format, Request, Revision, Save, Session, Storer, Target, Workflow, object_name_of, object_path_of,
};
use crate::diff::Refusal;
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::exchange::AgentArgs;
use crate::gate::Expectations;
use crate::model::calendar::format_instant;
use crate::options::Options;
use crate::source::{FileFormat, Reading, Syncing};
use crate::stats::Measurement;

/// These steer one call, and are not replayed by a refresh.
const ONE_CALL_OPTIONS: [&str; 5] = ["threads", "reset", "rescan", "allow_query", "allow_source"];

/// What to save, as the caller gave it or the profile records it.
struct Arguments {
    name: String,
    source: String,
    format: String,
    options: Options,
    origin: Origin,
}

enum Origin {
    Caller,
    /// The profile's own source, limited to the rights of the other role that stored it, if any.
    Recorded(Option<Storer>),
    /// The profile's own source, which the caller trusts for this call alone.
    Allowed,
}

/// What a save has measured.
pub(super) struct Saved {
    id: i64,
    pub request: Request,
    pub measurement: Measurement,
    pub warnings: Vec<Error>,
    /// As the profile's options have it.
    pub max_rejects: u64,
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    pub fn save_profile(&self, name: &str, source: &str, format: &str, options: &Options) -> Result<i64> {
        if name.is_empty() {
            return Err(Error::invalid("a profile's name must not be empty")
                .with_hint("Name it after its table, such as 'sales.orders'."));
        }
        let arguments = || {
            let [name, source, format] = [name, source, format].map(str::to_owned);
            Ok(Arguments { name, source, format, options: options.clone(), origin: Origin::Caller })
        };
        Ok(self.save(Target::Name(name), None, arguments)?.id)
    }

    pub fn refresh_profile(&self, id: i64, options: &Options) -> Result<i64> {
        Ok(self.save(Target::Id(id), None, || self.recorded_arguments(id, options.clone()))?.id)
    }

    /// Whether `refresh_profiles` takes the profile: it records files, or SQL that `options` allow.
    pub fn is_refreshable(&self, id: i64, options: &Options) -> Result<bool> {
        let allows_query = options.clone().flag("allow_query", false)?;
        // It may have been dropped since it was listed.
        let recorded = self.catalog.recorded(id).unwrap_or_default();
        Ok(match recorded.source.and(recorded.file_format).and_then(|format| Format::find(&format).ok()) {
            Some((_, Format::Files(_))) => true,
            Some((_, Format::Table | Format::Query)) => allows_query,
            _ => false,
        })
    }

    /// The result has each file's record. Where no file is there to be measured, the profile stays as it is.
    pub(super) fn refresh_for_sync(&self, id: i64, options: &Options, syncing: Syncing) -> Result<Saved> {
        self.save(Target::Id(id), Some(syncing), || self.recorded_arguments(id, options.clone()))
    }

    fn recorded_arguments(&self, id: i64, mut options: Options) -> Result<Arguments> {
        let heading = self.catalog.heading(id)?;
        let name = heading.profile_name.unwrap_or_default();
        let recorded = AgentArgs::parse(&heading.agent_args.unwrap_or_default());
        let (Some(source), Some(format)) = (recorded.source.clone(), recorded.file_format.clone()) else {
            return Err(Error::new(Code::NotReady, format!("profile \"{name}\" has no recorded source"))
                .with_detail("It was last written by something other than save_profile.")
                .with_hint("Call save_profile with its name and a source."));
        };
        let (allows_query, allows_source) = (options.flag("allow_query", false)?, options.flag("allow_source", false)?);
        let origin = match Format::find(&format)?.1 {
            // Whoever may write the profile chose this text, and it would run with the caller's rights.
            Format::Table | Format::Query if !allows_query => {
                return Err(Error::new(
                    Code::Privilege,
                    format!("profile \"{name}\" is refreshed by running SQL that another role may have written"),
                )
                .with_detail(format!("Its source is: {}", excerpt(&source)))
                .with_hint("If you trust it, pass option \"allow_query\"."));
            }
            Format::Files(_) if !allows_source => {
                self.catalog.ensure_can_save()?;
                Origin::Recorded(self.catalog.storer(id, &recorded))
            }
            _ => Origin::Allowed,
        };
        Ok(Arguments { name, source, format, options: options.or(self.replayed_options(id, &recorded)?), origin })
    }

    /// Measures without a lock. If another writer comes in between, starts again under the lock, so there is no third try.
    fn save(
        &self,
        target: Target,
        syncing: Option<Syncing>,
        arguments: impl Fn() -> Result<Arguments>,
    ) -> Result<Saved> {
        loop {
            if let Some(saved) = self.try_save(target, self.catalog.revision(target), syncing, arguments()?)? {
                return Ok(saved);
            }
        }
    }

    fn try_save(
        &self,
        target: Target,
        seen: Option<Revision>,
        syncing: Option<Syncing>,
        arguments: Arguments,
    ) -> Result<Option<Saved>> {
        let Arguments { name, source, format, mut options, origin } = arguments;
        let mut request = Request::read(self.session, source, &format, &mut options)?;
        if let Origin::Recorded(storer) = &origin {
            request.storer = storer.clone();
        }
        let object_name = options.text("object_name")?.unwrap_or_else(|| object_name_of(&name).to_owned());
        let object_path = options.text("object_path")?.unwrap_or_else(|| object_path_of(&name).to_owned());
        let role = options.choice("role", &[("source", "source"), ("target", "target")])?.unwrap_or("source");
        let id = seen.as_ref().map(|seen| seen.id);
        let (sequel, refusal) = (self.sequel(id, &mut request, &mut options)?, Refusal::read(&mut options)?);
        let expectations = Expectations::read(&mut options, |text| self.session.parse_interval(text))?;
        options.finish()?;
        if expectations.limits_age() && !matches!(request.format, Format::Files(_)) {
            return Err(Error::invalid(format!("a source of format \"{}\" has no age", request.format_name))
                .with_hint("Leave \"max_age\" out of option \"expect\"."));
        }
        self.catalog.ensure_can_save()?;
        let recorded = id.map(|id| self.catalog.recorded(id)).transpose()?.unwrap_or_default();

        let max_rejects = request.options.text.max_rejects;
        if syncing.is_some() {
            request.for_files(self.session)?;
            // Only the rejects of the files that are due count, and loading them does that.
            (request.options.syncing, request.options.text.max_rejects) = (syncing, u64::MAX);
        }
        let Warned { value: measurement, warnings } = self.measure_again(&request, &sequel)?;
        let is_now_a_table = becomes_table(&recorded, &request.source, measurement.format);
        let candidate = Candidate {
            id,
            name: &name,
            request: &request,
            measurement: &measurement,
            expectations: &expectations,
            starts_anew: sequel.reset || is_now_a_table,
        };
        if let Some(id) = id.filter(|_| syncing.is_some() && measurement.columns.is_empty()) {
            let run = self.judge(&candidate, &self.catalog.newest_version(id)?.columns)?;
            self.catalog.log_empty_run(id, &measurement.files, &run);
            return Ok(Some(Saved { id, request, measurement, warnings, max_rejects }));
        }
        if measurement.columns.is_empty() {
            return Err(Error::invalid(format!("source \"{}\" has no columns to save", excerpt(&request.source)))
                .with_hint("Its files are empty."));
        }
        let format = measurement.format.map_or(request.format_name, FileFormat::name);
        let earlier = if sequel.reset { Reading::default() } else { recorded.reading_of(format) };
        let agent_args = AgentArgs {
            file_format: Some(AgentArgs::spell_format(format)),
            compression: Some(measurement.compression.join(",")).filter(|codecs| !codecs.is_empty()),
            role: Some(role.to_owned()),
            source: Some(request.source.clone()),
            options: replayed(&options, &request, &recorded),
            reading: measurement.reading.clone().or(earlier),
        };
        let save = Save {
            target,
            seen,
            is_callers_source: match origin {
                Origin::Caller => true,
                Origin::Recorded(_) => !agent_args.reads_as(&recorded),
                Origin::Allowed => false,
            },
            kind: format.to_uppercase(),
            object_name,
            object_path,
            agent_args: agent_args.to_string(),
            files: &measurement.files,
            summary: measurement.summary.as_ref(),
            keeps_stored_files: measurement.is_recalled,
        };
        let id = self.catalog.save(&save, |before| {
            self.session.heed(Warned { value: (), warnings: warnings.clone() }, request.strict)?;
            let (columns, step) = self.fold_in(before, &request, &measurement, &sequel)?;
            let run = self.judge(&candidate, &columns)?;
            // The source has not drifted, and a stored gate would refuse every refresh from now on.
            if is_now_a_table {
                self.session.inform(&now_a_table(&name, format, &step.changes));
            } else {
                refusal.check(&name, &step.changes, &run.alerts)?;
            }
            Ok((columns, step, run))
        })?;
        Ok(id.map(|id| Saved { id, request, measurement, warnings, max_rejects }))
    }
}

/// The options to store for later refreshes, as JSON that means the same on every connection.
fn replayed(options: &Options, request: &Request, recorded: &AgentArgs) -> Option<String> {
    let replay = |(key, value): (&String, &Value)| {
        let value = match (key.as_str(), value) {
            (key, _) if ONE_CALL_OPTIONS.contains(&key) => return None,
            // Null lifts the gate for this call alone.
            ("refuse" | "expect", Value::Null) => recorded.saved_options().ok()?.given().get(key)?.clone(),
            ("refuse" | "expect", Value::String(gate)) if gate.eq_ignore_ascii_case(Refusal::NONE) => return None,
            ("modified_after", _) => format_instant(request.options.modified_after?).into(),
            (_, Value::Null) => return None,
            _ => value.clone(),
        };
        Some((key.clone(), value))
    };
    let replayed: Map<String, Value> = options.given().iter().filter_map(replay).collect();
    (!replayed.is_empty()).then(|| Value::Object(replayed).to_string())
}
