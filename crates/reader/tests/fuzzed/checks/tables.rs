//! The logs of lake tables.

use std::fs;
use std::path::{Path, PathBuf};

use schema_profile_core::source::FileFormat;
use tempfile::TempDir;

thread_local! {
    /// A copy of `fuzz/tables`, and those of its files that hold no rows.
    static TABLES: (TempDir, Vec<PathBuf>) = {
        let (copy, mut files) = (TempDir::new().unwrap(), Vec::new());
        copy_folder(&super::fuzz_folder().join("tables"), copy.path(), &mut files);
        files.retain(|file| file.extension().is_some_and(|ending| ending != "parquet"));
        (copy, files)
    };
}

/// The first byte picks a commit, a metadata file, a manifest or a deletion vector, and the rest takes its place.
pub fn log(input: &[u8]) {
    let Some((choice, content)) = input.split_first() else { return };
    TABLES.with(|(copy, files)| {
        let file = &files[usize::from(*choice) % files.len()];
        let (sound, table) =
            (fs::read(file).unwrap(), file.ancestors().find(|above| above.parent() == Some(copy.path())));
        let format = if table.unwrap().ends_with("delta") { FileFormat::Delta } else { FileFormat::Iceberg };
        fs::write(file, content).unwrap();
        super::source::check(table.unwrap().to_str().unwrap(), format, "{}");
        fs::write(file, sound).unwrap();
    });
}

fn copy_folder(from: &Path, to: &Path, files: &mut Vec<PathBuf>) {
    fs::create_dir_all(to).unwrap();
    for entry in super::entries(from) {
        let copy = to.join(entry.file_name().unwrap());
        match entry.is_dir() {
            true => copy_folder(&entry, &copy, files),
            false => _ = fs::copy(entry, files.push_mut(copy)).unwrap(),
        }
    }
}
