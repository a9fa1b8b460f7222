//! Fills `{placeholders}` in one pass, so that users' text is never taken for a placeholder.

use crate::control::cancel_point;

pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    cancel_point();
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known =
            piece.split_once('}').and_then(|(key, rest)| Some((values.iter().find(|value| value.0 == key)?.1, rest)));
        let (value, rest) = known.unwrap_or(("{", piece));
        filled.push_str(value);
        filled.push_str(rest);
    }
    filled
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_not_filled_again() {
        assert_eq!(super::fill("{a} {b} {c}", &[("a", "{b}"), ("b", "x")]), "{b} x {c}");
    }
}
