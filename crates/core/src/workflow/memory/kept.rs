//! A profile in memory, as text that the command keeps from one sync to the next.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{MemoryCatalog, Stored};
use crate::diff::{Step, Version};
use crate::error::{Code, Error, Result};
use crate::exchange::{AgentArgs, Heading, to_ascii_json};
use crate::gate::Baseline;
use crate::model::Column;
use crate::stats::{FileRecord, Layout, digest};

/// All of it is JSON in ASCII.
pub struct KeptProfile {
    pub profile: String,
    /// The files' figures, in entries that stay the same while a file does. Losing one only costs a second read.
    pub cache: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Newest {
    object_name: Option<String>,
    agent_args: Option<String>,
    version: i32,
    columns: Vec<Column>,
    bounds: Vec<Column>,
    departed: Vec<Column>,
    baseline: Option<Baseline>,
}

/// Files share a layout by its digest.
#[derive(Serialize, Deserialize)]
enum Entry {
    Layout(i64, Arc<Layout>),
    File(i64, Box<FileRecord>),
}

impl MemoryCatalog {
    /// Adds a profile that a refresh reads from `source`. It goes on from the `kept` one, whose format stands for
    /// `auto`. Gives its id, and the source that it had.
    pub fn resume(
        &self,
        name: &str,
        kept: Option<KeptProfile>,
        source: &str,
        format: &str,
    ) -> Result<(i64, Option<String>)> {
        let damaged = |_| Error::new(Code::NotReady, format!("the record of profile \"{name}\" is damaged"));
        let newest = kept.as_ref().map(|kept| serde_json::from_str(&kept.profile)).transpose().map_err(damaged)?;
        let Newest { object_name, agent_args, version, columns, bounds, departed, baseline } =
            newest.unwrap_or_default();
        let mut recorded = AgentArgs::parse(&agent_args.unwrap_or_default());
        let earlier_source = recorded.source.replace(source.to_owned());
        if format != "auto" || recorded.file_format.is_none() {
            recorded.reading = recorded.reading_of(format);
            recorded.file_format = Some(AgentArgs::spell_format(format));
        }
        let heading = Heading { object_name, agent_args: Some(recorded.to_string()), ..Heading::of_name(name) };
        let mut stored = Stored { heading, baseline, ..Stored::default() };
        if let Some(kept) = kept {
            let version = Version { number: version, columns, bounds, departed };
            stored.steps.push(Step { version, changes: Vec::new() });
            stored.files = files_of(kept.cache);
        }
        let mut profiles = self.profiles.borrow_mut();
        profiles.push(stored);
        Ok((profiles.len() as i64, earlier_source))
    }

    pub fn keep(&self, id: i64) -> Result<KeptProfile> {
        self.read(id, |stored| {
            let Version { number, columns, bounds, departed } =
                stored.steps.last().map(|step| step.version.clone()).unwrap_or_default();
            let Heading { object_name, agent_args, .. } = stored.heading.clone();
            let baseline = stored.baseline.clone();
            let newest = Newest { object_name, agent_args, version: number, columns, bounds, departed, baseline };
            let (mut cache, mut keys) = (Vec::new(), HashMap::new());
            for record in &stored.files {
                let key = *keys.entry(Arc::as_ptr(&record.layout)).or_insert_with(|| {
                    let key = digest(&record.layout);
                    cache.push(to_ascii_json(&Entry::Layout(key, record.layout.clone())));
                    key
                });
                cache.push(to_ascii_json(&Entry::File(key, record.clone().into())));
            }
            KeptProfile { profile: to_ascii_json(&newest), cache }
        })
    }
}

/// In path order. What another release has written in another form is left out.
fn files_of(cache: Vec<String>) -> Vec<FileRecord> {
    let (mut layouts, mut files) = (HashMap::new(), Vec::new());
    for entry in cache.into_iter().filter_map(|json| serde_json::from_str(&json).ok()) {
        match entry {
            Entry::Layout(key, layout) => drop(layouts.insert(key, layout)),
            Entry::File(key, record) => files.push((key, record)),
        }
    }
    let whole =
        |(key, record): (i64, Box<FileRecord>)| Some(FileRecord { layout: layouts.get(&key)?.clone(), ..*record });
    let mut files: Vec<_> = files.into_iter().filter_map(whole).collect();
    files.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    files
}
