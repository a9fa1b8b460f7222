//! Errors from a store. A reply can quote the request's keys, so only its error code is ever shown.

use object_store::Error as Cause;
use object_store::client::{HttpError, HttpErrorKind};
use schema_profile_core::error::{Code, Error, excerpt};

use super::Client;
use super::s3::is_region;

const CHECK_KEYS: &str = "Check the server's keys, and that they may list the bucket and read its objects.";

pub fn network_fault(cause: &Cause) -> Option<HttpErrorKind> {
    let chain = std::iter::successors(Some(cause as &dyn std::error::Error), |cause| cause.source());
    chain.filter_map(|cause| cause.downcast_ref::<HttpError>()).last().map(HttpError::kind)
}

/// The HTTP status. object_store keeps the type that holds it private.
pub fn status(cause: &Cause) -> Option<u16> {
    cause.to_string().split_once("status code: ")?.1.get(..3)?.parse().ok()
}

pub fn changed(url: &str) -> Error {
    crate::store::changed("object", url)
}

impl Client {
    pub(super) fn explain(&self, action: &str, url: &str, cause: &Cause) -> Error {
        let (reply, own_region) = (cause.to_string(), self.connection.region.as_deref());
        let (vendor, setting, answer) = (self.vendor.name(), self.vendor.endpoint_setting(), error_code(&reply));
        let told_region = self.setup.connector.bucket_region.get().map(String::as_str);
        let other_region = told_region.or_else(|| element(&reply, "Region"));
        let other_region = other_region.filter(|region| is_region(region) && Some(*region) != own_region);
        let is_wrong_region = other_region.is_some()
            || reply.contains("redirect without LOCATION")
            || matches!(answer, Some("AuthorizationHeaderMalformed" | "PermanentRedirect" | "InvalidRegion"));
        let set_region = format!("Set schema_profile.s3_region to {}.", other_region.unwrap_or("the bucket's region"));
        let check_name = format!("Check the bucket's name, and {setting}.");
        let check_endpoint = format!("Check {setting}, with its http:// or https://, and the network.");
        let (code, reason, hint) = match (cause, answer) {
            (Cause::Precondition { .. }, _) => return changed(url),
            _ if is_wrong_region && own_region.is_some() => (Code::InvalidParameter, "wrong region", &*set_region),
            (_, Some("NoSuchBucket")) => (Code::MissingFile, "the bucket does not exist", &*check_name),
            (_, Some("ContainerNotFound")) => {
                (Code::MissingFile, "the container does not exist", "Check the names of the container and the account.")
            }
            (Cause::NotFound { .. }, _) | (_, Some("NoSuchKey" | "BlobNotFound")) => {
                (Code::MissingFile, "the object does not exist", "Run the call again once nothing is removing objects.")
            }
            (_, Some("RequestTimeTooSkewed")) => (Code::Io, "the clocks differ", "Set the database server's clock."),
            (_, Some("InvalidObjectState" | "BlobArchived")) => {
                (Code::Io, "the object is archived", "Restore it, or leave it out.")
            }
            (_, Some("ExpiredToken" | "InvalidToken" | "PublicAccessNotPermitted")) => {
                (Code::Privilege, "access denied", CHECK_KEYS)
            }
            _ => match (status(cause), network_fault(cause)) {
                (Some(401 | 403), _) => (Code::Privilege, "access denied", CHECK_KEYS),
                (Some(429 | 503), _) => {
                    (Code::Io, "the store is busy", "Run the call again later, or with fewer threads.")
                }
                (Some(500..), _) => (Code::Io, "the store failed", "Run the call again, or see the store's log."),
                _ if answer.is_some() => {
                    (Code::Io, "the request failed", "Run the call again, or see the store's log.")
                }
                (_, Some(HttpErrorKind::Connect)) => (Code::Io, "could not connect", &*check_endpoint),
                (_, Some(HttpErrorKind::Timeout)) => (Code::Io, "no reply in time", &*check_endpoint),
                (_, Some(_)) => (Code::Io, "the connection failed", &*check_endpoint),
                (_, None) => (Code::Io, "unexpected reply", &*check_endpoint),
            },
        };
        let answer = answer.map(str::to_owned).or_else(|| Some(format!("with status {}", status(cause)?)));
        let answer = answer.map(|answer| format!("{vendor} answered {answer}. ")).unwrap_or_default();
        let region = own_region.map(|region| format!("The region was {region}. ")).unwrap_or_default();
        Error::new(code, format!("could not {action} \"{}\": {reason}", excerpt(url)))
            .with_detail(format!("{answer}{region}{}", self.connection.signing))
            .with_hint(hint)
    }
}

pub fn error_code(xml: &str) -> Option<&str> {
    element(xml, "Code").filter(|code| code.len() <= 64 && code.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

pub fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}
