//! Takes apart the text of arrays, composite values and ranges.

pub const MAX_DIMENSIONS: usize = 6;
const BLANKS: [char; 6] = [' ', '\t', '\n', '\r', '\x0B', '\x0C'];

/// The shape of an array such as `{{1,2},{3,NULL}}` or `[0:1]={a,"b c"}`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ArrayText {
    /// The length and the lower bound of each. An empty array has none.
    pub dimensions: Vec<(i32, i32)>,
    /// How many braces stand around an element, once one was seen.
    depth: Option<usize>,
}

impl ArrayText {
    /// Hands each element to `visit`, in order. `None` if the text is not an array, or `visit` gives `None`.
    pub fn read(text: &str, visit: &mut dyn FnMut(Option<&str>) -> Option<()>) -> Option<Self> {
        let (bounds, mut rest) = text.split_at(text.find('{')?);
        let mut array = Self::default();
        if rest[1..].trim_matches(BLANKS) != "}" {
            array.read_level(&mut rest, 0, visit).filter(|()| rest.trim_matches(BLANKS).is_empty())?;
        }
        let bounds = bounds.trim_matches(BLANKS);
        if !bounds.is_empty() {
            let bounds = bounds.strip_suffix('=')?.trim_end_matches(BLANKS).strip_prefix('[')?.strip_suffix(']')?;
            let mut bounds = bounds.split("][");
            for (length, lower) in &mut array.dimensions {
                let both = bounds.next()?;
                let (first, last) = both.split_once(':').unwrap_or(("1", both));
                *lower = first.parse().ok()?;
                (lower.checked_add(*length)? - 1 == last.parse::<i32>().ok()?).then_some(())?;
            }
            bounds.next().is_none().then_some(())?;
        }
        Some(array)
    }

    /// From an opening brace to its closing one.
    fn read_level(
        &mut self,
        rest: &mut &str,
        level: usize,
        visit: &mut dyn FnMut(Option<&str>) -> Option<()>,
    ) -> Option<()> {
        (level < MAX_DIMENSIONS).then_some(())?;
        self.dimensions.resize(self.dimensions.len().max(level + 1), (0, 1));
        let mut length = 0;
        while length == 0 || rest.starts_with(',') {
            *rest = rest[1..].trim_start_matches(BLANKS);
            if rest.starts_with('{') {
                self.read_level(rest, level + 1, visit)?;
            } else {
                (*self.depth.get_or_insert(level + 1) == level + 1).then_some(())?;
                visit(element(rest)?.as_deref())?;
            }
            (*rest, length) = (rest.trim_start_matches(BLANKS), length + 1);
        }
        *rest = rest.strip_prefix('}')?;
        [0, length].contains(&std::mem::replace(&mut self.dimensions[level].0, length)).then_some(())
    }
}

/// Takes an array's element off `rest`. The inner `None` is NULL.
fn element(rest: &mut &str) -> Option<Option<String>> {
    let is_quoted = rest.starts_with('"');
    // Blanks at the end count only up to the last escaped character.
    let (mut text, mut escaped_end, mut chars) = (String::new(), 0, rest[usize::from(is_quoted)..].chars());
    loop {
        *rest = chars.as_str();
        match chars.next()? {
            '\\' => {
                text.push(chars.next()?);
                escaped_end = text.len();
            }
            '"' if is_quoted => {
                *rest = chars.as_str();
                return Some(Some(text));
            }
            '"' | '{' if !is_quoted => return None,
            ',' | '}' if !is_quoted => break,
            other => text.push(other),
        }
    }
    text.truncate(text.trim_end_matches(BLANKS).len().max(escaped_end));
    (!text.is_empty()).then(|| (escaped_end > 0 || !text.eq_ignore_ascii_case("null")).then_some(text))
}

/// The fields of a composite value, or the bounds of a range, whose text PostgreSQL has accepted.
pub fn record_fields(text: &str) -> Vec<Option<String>> {
    if text.trim_matches(BLANKS).eq_ignore_ascii_case("empty") { Vec::new() } else { fields(text, "") }
}

/// The bounds of all the ranges in a multirange whose text PostgreSQL has accepted.
pub fn multirange_bounds(text: &str) -> Vec<Option<String>> {
    let is_bound = |bound: &String| !["", "empty"].iter().any(|word| bound.trim().eq_ignore_ascii_case(word));
    fields(text, "[]()").into_iter().map(|field| field.filter(is_bound)).collect()
}

/// What stands between the commas inside the outermost brackets, without the `ignored` marks.
fn fields(text: &str, ignored: &str) -> Vec<Option<String>> {
    let mut inside = text.trim_matches(BLANKS).chars();
    (_, _) = (inside.next(), inside.next_back());
    let (mut fields, mut field, mut is_quoted, mut chars) = (Vec::new(), None::<String>, false, inside.peekable());
    while let Some(next) = chars.next() {
        match next {
            ',' if !is_quoted => fields.push(field.take()),
            mark if !is_quoted && ignored.contains(mark) => {}
            '\\' => field.get_or_insert_default().extend(chars.next()),
            '"' if is_quoted && chars.next_if_eq(&'"').is_some() => field.get_or_insert_default().push('"'),
            '"' => {
                field.get_or_insert_default();
                is_quoted = !is_quoted;
            }
            other => field.get_or_insert_default().push(other),
        }
    }
    fields.push(field);
    fields
}
