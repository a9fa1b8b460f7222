//! A different profile name for each data set: its path below the root, with dots for slashes.

use std::collections::{HashMap, HashSet};

use schema_profile_core::source::DataSet;

use super::Found;
use crate::format::recognize::ending;

pub(super) fn assign(root: &str, mut found: Vec<Found>) -> Vec<DataSet> {
    found.sort_by(|a, b| a.source.cmp(&b.source));
    let plain: Vec<_> = found.iter().map(|set| name(root, &set.place)).collect();
    let mut uses = HashMap::<_, usize>::new();
    plain
        .iter()
        .zip(&found)
        .filter(|(_, set)| set.kind.is_ok())
        .for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let mut taken: HashSet<_> = uses.iter().filter(|(_, uses)| **uses == 1).map(|(name, _)| (*name).clone()).collect();
    let named = |(plain, Found { source, kind, files, bytes, .. }): (&String, Found)| {
        let format = kind.as_ref().ok().map(|kind| kind.format.name().to_owned());
        let name = if format.is_some() && uses[plain] == 1 {
            plain.clone()
        } else {
            let base = format.as_ref().map_or_else(|| plain.clone(), |format| format!("{plain}_{format}"));
            let mut choices = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
            choices.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        DataSet { name, source, format, files, bytes, note: kind.err().map(|error| error.message.clone()) }
    };
    plain.iter().zip(found).map(named).collect()
}

fn name(root: &str, place: &str) -> String {
    let own = format!(".{}", ending(place));
    let end = place.to_ascii_lowercase().rfind(&own).filter(|_| own.len() > 1).unwrap_or(place.len());
    let below = place[..end].strip_prefix(root).unwrap_or_default().trim_end_matches(['-', '_', ' ']);
    let mut parts: Vec<_> = below.split('/').filter(|part| !part.is_empty()).collect();
    if parts.is_empty() {
        parts.push(place[..end].rsplit('/').find(|part| !part.is_empty()).unwrap_or("data"));
    }
    // In a profile's name, a dot ends a schema.
    parts.iter().map(|part| part.replace('.', "_")).collect::<Vec<_>>().join(".")
}
