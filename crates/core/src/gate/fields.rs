//! The columns and struct fields that every file so far has had.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::delivery::key;
use super::{Alert, AlertKind};
use crate::control::cancel_point;
use crate::model::LogicalType;
use crate::source::MeasureOptions;
use crate::stats::{FieldIds, FileRecord};

/// Names with their field ids, by the key of their struct's path, which ends in a dot. That of the columns is empty.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct CommonFields(BTreeMap<String, Vec<(String, Option<i32>)>>);

/// A column or a field of one file.
struct Member<'a> {
    name: &'a str,
    logical: &'a LogicalType,
    ids: Option<&'a FieldIds>,
}

impl CommonFields {
    pub fn is_unknown(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in some files, and gives an alert for each column or field that one of them is the first to lack.
    pub fn narrow(&mut self, files: &[&FileRecord], options: &MeasureOptions) -> Vec<Alert> {
        let (mut met, mut alerts) = (HashSet::new(), Vec::new());
        // An empty text file does not say what its columns are.
        for record in files.iter().filter(|record| !record.layout.columns.is_empty()) {
            cancel_point();
            let folders = if options.partitions { record.file.folder_values() } else { Vec::new() };
            let folders: Vec<_> = folders.iter().map(|folder| folder.key.to_string()).collect();
            if !met.insert((Arc::as_ptr(&record.layout), folders.clone())) {
                continue;
            }
            // Only a lake table's ids are known to mean the same in every file.
            let has_ids = record.file.log_entry.is_some();
            let own = record.layout.columns.iter();
            let own = own.map(|it| Member { name: &it.name, logical: &it.logical, ids: has_ids.then_some(&it.ids) });
            let in_folders = folders.iter().map(|name| Member { name, logical: &LogicalType::Null, ids: None });
            let mut lost = Vec::new();
            self.narrow_struct("", own.chain(in_folders).collect(), options, &mut lost);
            alerts.extend(lost.into_iter().map(|path| Alert {
                column_name: Some(path),
                kind: AlertKind::ColumnMissing,
                detail: "Every earlier file had it.".to_owned(),
                first_file: record.file.path.clone(),
            }));
        }
        alerts
    }

    fn narrow_struct(&mut self, prefix: &str, members: Vec<Member>, options: &MeasureOptions, lost: &mut Vec<String>) {
        let id = |member: &Member| member.ids?.id;
        let by_id: HashMap<_, _> = members.iter().filter_map(|member| Some((id(member)?, member))).collect();
        let by_name: HashMap<_, _> = members.iter().rev().map(|member| (key(member.name, options), member)).collect();
        let named = |member: &Member| (member.name.to_owned(), id(member));
        let earlier = self.0.remove(&key(prefix, options)).unwrap_or_else(|| members.iter().map(named).collect());
        let mut kept = Vec::new();
        for (name, id) in earlier {
            match id.and_then(|id| by_id.get(&id)).or_else(|| by_name.get(&key(&name, options))) {
                Some(member) => kept.push(*member),
                None => lost.push(format!("{prefix}{name}")),
            }
        }
        self.0.insert(key(prefix, options), kept.iter().map(|member| named(member)).collect());
        for Member { name, logical, ids } in kept.into_iter().filter(|member| member.logical.is_nested()) {
            self.narrow_inside(&format!("{prefix}{name}"), logical, *ids, options, lost);
        }
    }

    /// A value that is no struct in this file, because it is always null, says nothing about its fields.
    fn narrow_inside(
        &mut self,
        path: &str,
        logical: &LogicalType,
        ids: Option<&FieldIds>,
        options: &MeasureOptions,
        lost: &mut Vec<String>,
    ) {
        let part = |position: usize| ids?.parts.get(position);
        match logical {
            LogicalType::List(element) => self.narrow_inside(&format!("{path}[]"), element, part(0), options, lost),
            LogicalType::Map(keys, values) => {
                self.narrow_inside(&format!("{path}{{key}}"), keys, part(0), options, lost);
                self.narrow_inside(&format!("{path}{{}}"), values, part(1), options, lost);
            }
            LogicalType::Struct(fields) => {
                let members = fields.iter().enumerate();
                let members = members.map(|(at, it)| Member { name: &it.name, logical: &it.logical, ids: part(at) });
                self.narrow_struct(&format!("{path}."), members.collect(), options, lost);
            }
            _ => {}
        }
    }
}
