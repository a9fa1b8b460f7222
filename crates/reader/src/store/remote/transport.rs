//! What object_store's requests pass through, for what it does not offer itself: a bucket's true region, an early end
//! to retries where no server listens, and listings that survive a key which it cannot address.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
};

/// In a listed key, stands before a part that is empty, `.` or `..`, and in place of a control character. Unicode keeps
/// it for a program's own use.
pub const ODD: char = '\u{fdd0}';
const FIRST_CONNECTION_RETRIES: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Connector {
    /// As S3 gave it with a refusal.
    pub bucket_region: Arc<OnceLock<String>>,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Transport {
            inner: ReqwestConnector::default().connect(options)?,
            connector: self.clone(),
            has_answered: AtomicBool::new(false),
            failed_connections: AtomicUsize::new(0),
        }))
    }
}

#[derive(Debug)]
struct Transport {
    inner: HttpClient,
    connector: Connector,
    has_answered: AtomicBool,
    failed_connections: AtomicUsize,
}

impl Transport {
    /// A server that has never answered is more likely misnamed than busy. An unknown kind of error is not retried.
    fn judge(&self, error: HttpError) -> HttpError {
        let is_hopeless = error.kind() == HttpErrorKind::Connect
            && !self.has_answered.load(Relaxed)
            && self.failed_connections.fetch_add(1, Relaxed) >= FIRST_CONNECTION_RETRIES;
        if is_hopeless { HttpError::new(HttpErrorKind::Unknown, error) } else { error }
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mut parameters = request.uri().query().unwrap_or_default().split('&');
        let is_listing = parameters.any(|pair| matches!(pair, "list-type=2" | "comp=list"));
        let reply = self.inner.execute(request).await.map_err(|error| self.judge(error))?;
        self.has_answered.store(true, Relaxed);
        let region = reply.headers().get("x-amz-bucket-region").and_then(|region| region.to_str().ok());
        if let Some(region) = region.filter(|_| matches!(reply.status().as_u16(), 301 | 400)) {
            self.connector.bucket_region.get_or_init(|| region.to_owned());
        }
        if !is_listing || !reply.status().is_success() {
            return Ok(reply);
        }
        let (head, body) = reply.into_parts();
        let bytes = body.bytes().await?;
        let body = str::from_utf8(&bytes).map_or_else(|_| bytes.clone().into(), |xml| mark_odd_keys(xml).into());
        Ok(HttpResponse::from_parts(head, body))
    }
}

fn mark_odd_keys(xml: &str) -> String {
    let mut marked = String::with_capacity(xml.len());
    for piece in xml.split_inclusive('<') {
        let element = piece.strip_suffix('<').and_then(|piece| piece.split_once('>'));
        let Some((tag @ ("Key" | "Name" | "Prefix"), key)) = element else {
            marked.push_str(piece);
            continue;
        };
        marked.extend([tag, ">"]);
        for part in key.split_inclusive('/') {
            marked.extend(matches!(part.trim_end_matches('/'), "" | "." | "..").then_some(ODD));
            push_without_controls(&mut marked, part);
        }
        marked.push('<');
    }
    marked
}

/// XML gives a control character as itself or by its number.
fn push_without_controls(marked: &mut String, mut text: &str) {
    while let Some(first) = text.chars().next() {
        let numbered = text.strip_prefix("&#").and_then(|rest| rest.split_once(';')).filter(|(number, _)| {
            let code = number.strip_prefix('x').map_or_else(|| number.parse(), |hex| u8::from_str_radix(hex, 16));
            code.is_ok_and(|code| code.is_ascii_control())
        });
        marked.push(if numbered.is_some() || first.is_ascii_control() { ODD } else { first });
        text = numbered.map_or(&text[first.len_utf8()..], |(_, rest)| rest);
    }
}
