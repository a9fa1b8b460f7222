//! Errors from S3. A reply can quote the request's keys, so only its error code is ever shown.

use object_store::Error as Cause;
use object_store::client::{HttpError, HttpErrorKind};
use schema_profile_core::error::{Code, Error, excerpt};

use super::Client;

const CHECK_KEYS: &str = "Check the server's keys, and that they may list the bucket and read its objects.";
const CHECK_ENDPOINT: &str =
    "Check schema_profile.s3_endpoint, with its http:// or https://, schema_profile.s3_region, and the network.";

pub fn network_fault(cause: &Cause) -> Option<HttpErrorKind> {
    let mut chain = std::iter::successors(Some(cause as &dyn std::error::Error), |cause| cause.source());
    chain.find_map(|cause| cause.downcast_ref::<HttpError>()).map(HttpError::kind)
}

pub fn changed(url: &str) -> Error {
    crate::store::changed("object", url)
}

impl Client {
    pub(super) fn explain(&self, action: &str, url: &str, cause: &Cause) -> Error {
        let reply = cause.to_string();
        let s3_code = element(&reply, "Code");
        let is_wrong_region = reply.contains("redirect without LOCATION")
            || matches!(s3_code, Some("AuthorizationHeaderMalformed" | "PermanentRedirect" | "InvalidRegion"));
        let (code, reason, hint) = match (cause, s3_code) {
            (Cause::Precondition { .. }, _) => return changed(url),
            _ if is_wrong_region => {
                (Code::InvalidParameter, "wrong region", "Set schema_profile.s3_region to the bucket's region.")
            }
            (_, Some("NoSuchBucket")) => (
                Code::MissingFile,
                "the bucket does not exist",
                "Check the bucket's name, and schema_profile.s3_endpoint.",
            ),
            (_, Some("NoSuchKey")) => {
                (Code::MissingFile, "the object does not exist", "Run the call again once nothing is removing objects.")
            }
            (_, Some("RequestTimeTooSkewed")) => (Code::Io, "the clocks differ", "Set the database server's clock."),
            (_, Some("InvalidObjectState")) => (Code::Io, "the object is archived", "Restore it, or leave it out."),
            (Cause::PermissionDenied { .. } | Cause::Unauthenticated { .. }, _)
            | (_, Some("AccessDenied" | "InvalidAccessKeyId" | "SignatureDoesNotMatch"))
            | (_, Some("ExpiredToken" | "InvalidToken")) => (Code::Privilege, "access denied", CHECK_KEYS),
            (Cause::InvalidPath { .. }, _) => (
                Code::Unsupported,
                "a key holds \"//\", a control character, or a part that is \".\" or \"..\"",
                "Rename that object, or give a prefix that leaves it out.",
            ),
            (_, Some(_)) => (Code::Io, "the request failed", "Run the call again, or see the S3 server's log."),
            _ => match network_fault(cause) {
                Some(HttpErrorKind::Connect) => (Code::Io, "could not connect", CHECK_ENDPOINT),
                Some(HttpErrorKind::Timeout) => (Code::Io, "no reply in time", CHECK_ENDPOINT),
                Some(_) => (Code::Io, "the connection failed", CHECK_ENDPOINT),
                None => (Code::Io, "unexpected reply", CHECK_ENDPOINT),
            },
        };
        let answer = s3_code.map(|code| format!("S3 answered {code}. ")).unwrap_or_default();
        Error::new(code, format!("could not {action} \"{}\": {reason}", excerpt(url)))
            .with_detail(format!("{answer}The region was {}. {}", self.region, self.signing))
            .with_hint(hint)
    }
}

fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (text, _) = xml.split_once(&format!("<{name}>"))?.1.split_once('<')?;
    (text.len() <= 64 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(text)
}
