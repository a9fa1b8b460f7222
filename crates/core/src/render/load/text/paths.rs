//! How a group's files are named to the target.

use super::TextJob;
use super::groups::Group;
use crate::dialect::{Loader, Paths};
use crate::error::Result;
use crate::render::load::KnownFile;
use crate::render::load::location::{LoadLocation, TargetPath};

type Placeholders = Vec<(&'static str, String)>;

impl TextJob<'_> {
    /// One path for everything at the location, unless a later file there could be loaded into the wrong columns.
    pub(super) fn whole(&self, location: &LoadLocation, groups: &[Group], locations: &Loader) -> Option<TargetPath> {
        let [group] = groups else { return None };
        let has_header = group.contents.text.csv.as_ref().is_some_and(|csv| csv.header_lines > 0);
        let is_safe = (!has_header || self.loader.csv.header_check.is_some())
            && group.folders.len() <= location.folders.len()
            && group.files.len() == location.files.len()
            && !matches!(locations.paths, Paths::Folder)
            && !(location.text.contains('*') && locations.wildcards.characters.is_empty());
        location.whole().filter(|_| is_safe || location.names_one_file())
    }

    /// The placeholders for each run of the statements. `all` are the paths known to be there, in order.
    pub(super) fn files(
        &self,
        location: &LoadLocation,
        group: &Group,
        whole: Option<&TargetPath>,
        locations: &Loader,
        all: &[&str],
    ) -> Result<Vec<Placeholders>> {
        let literal = |text: &str| self.dialect.literal.apply(text);
        let list = |texts: &mut dyn Iterator<Item = &str>| texts.map(literal).collect::<Vec<_>>().join(", ");
        let placeholders = |paths: &[TargetPath], folder: &str, names: String| {
            if let Some(path) = paths.iter().find(|path| path.is_ambiguous) {
                return Err(self.refusal(&path.text, "a wildcard in its path"));
            }
            Ok(vec![
                ("paths", list(&mut paths.iter().map(|path| &*path.text))),
                ("depth", paths[0].depth.to_string()),
                ("folder", literal(folder)),
                ("files", if names.is_empty() { names } else { format!(" FILES = ({names})") }),
            ])
        };
        let takes_prefixes = matches!(locations.paths, Paths::Prefix) && self.loader.max_paths == 1;
        for file in group.files.iter().filter(|_| takes_prefixes && (whole.is_none() || location.names_one_file())) {
            let next = all.get(all.partition_point(|other| *other <= file.path.as_str()));
            if next.is_some_and(|next| next.starts_with(&file.path)) {
                return Err(self.refusal(&file.path, "a name that is the beginning of another file's"));
            }
        }
        if let Some(path) = whole {
            let file = path.text.rsplit_once('/').filter(|_| location.names_one_file());
            let (folder, names) =
                file.map_or((path.text.clone(), String::new()), |(folder, name)| (format!("{folder}/"), literal(name)));
            return Ok(vec![placeholders(std::slice::from_ref(path), &folder, names)?]);
        }
        let run = |files: &[&KnownFile]| {
            let paths: Vec<_> = files.iter().map(|file| location.file(file)).collect();
            let folder = paths[0].text.strip_suffix(location.below(files[0])).unwrap_or_default();
            placeholders(&paths, folder, list(&mut files.iter().map(|file| location.below(file))))
        };
        group.files.chunks(self.loader.max_paths).map(run).collect()
    }
}
