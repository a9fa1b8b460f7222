//! The regular expression by which a target leaves out hidden files and folders, as measuring does.

/// Any folders, and a file. A name is hidden if it starts with a dot or `_`, unless it is a partition's.
const VISIBLE: &str = "(([^_./][^/]*|_[^/=]*=[^/]*)?/)*[^_./][^/]*";

/// The location's own folders may have any name. They are optional, so that it does not matter from which folder on
/// the target matches a path.
pub(crate) fn visible_files(path: &str, _: Option<&str>) -> String {
    let (scheme, rest) = path.split_once("://").unwrap_or(("", path));
    // A bucket or a stage; or an account and its container.
    let roots = if scheme.eq_ignore_ascii_case("azure") { 2 } else { 1 };
    let folders = rest.split_inclusive('/').skip(roots).filter(|name| name.ends_with('/'));
    let mut own = String::new();
    for c in folders.flat_map(str::chars) {
        own.extend(r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]));
    }
    if own.is_empty() { VISIBLE.to_owned() } else { format!("((.*/)?{own})?{VISIBLE}") }
}
