//! From templates to the page's bytes.

use std::io::Write;

use askama::Template;
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::error::{Code, Error, Result};

/// In ASCII, so that no encoding between the server and the file can harm it.
pub(super) fn rendered(template: &impl Template) -> Result<String> {
    let html = template
        .render()
        .map_err(|cause| Error::new(Code::Internal, format!("could not render the report: {cause}")))?;
    if html.is_ascii() && memchr::memchr2(b'\0', b'\r', html.as_bytes()).is_none() {
        return Ok(html);
    }
    let mut ascii = String::with_capacity(html.len());
    for c in html.chars() {
        match c {
            '\0' => ascii.push_str("&#xFFFD;"),
            // A browser would turn a bare one into a line feed.
            '\r' => ascii.push_str("&#13;"),
            _ if c.is_ascii() => ascii.push(c),
            _ => ascii.push_str(&format!("&#{};", u32::from(c))),
        }
    }
    Ok(ascii)
}

/// For an element's content, never an attribute. Statements are full of quotes, which need no escape there.
pub(super) fn as_content(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// No less than the text takes in the page.
pub(super) fn escaped_size(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() && !"<>&\"'\0\r".contains(c) { 1 } else { 10 }).sum()
}

pub(super) fn packed(html: &str) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    BASE64_STANDARD.encode(encoder.write_all(html.as_bytes()).and_then(|()| encoder.finish()).unwrap_or_default())
}

pub(super) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
