//! Of an object's members with the same key, `jsonb` keeps only the last.

use std::borrow::Cow;

/// `json` is valid.
pub fn has_duplicate_keys(json: &str) -> bool {
    let (mut keys, mut objects) = (Vec::<Cow<str>>::new(), Vec::new());
    let (mut bytes, mut string, mut has_escape) = (json.bytes().enumerate(), "", false);
    while let Some((start, byte)) = bytes.next() {
        match byte {
            b'"' => {
                has_escape = false;
                while let Some((end, byte)) = bytes.next() {
                    if byte == b'"' {
                        string = &json[start..=end];
                        break;
                    } else if byte == b'\\' {
                        has_escape = bytes.next().is_some();
                    }
                }
            }
            b':' if has_escape => keys.push(serde_json::from_str(string).map_or(string.into(), Cow::Owned)),
            b':' => keys.push(string.trim_matches('"').into()),
            b'{' => objects.push(keys.len()),
            b'}' => {
                let first = objects.pop().unwrap_or(0);
                keys[first..].sort_unstable();
                if keys[first..].windows(2).any(|pair| pair[0] == pair[1]) {
                    return true;
                }
                keys.truncate(first);
            }
            _ => {}
        }
    }
    false
}
