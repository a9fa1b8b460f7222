//! What each `sslmode` tries and checks: https://www.postgresql.org/docs/current/libpq-ssl.html

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use schema_profile_core::error::{Code, Error, Result};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::oid::db::{rfc4519::CN, rfc5280::ID_CE_SUBJECT_ALT_NAME};
use x509_cert::der::{Decode, Encode};

use super::parameters::Parameters;

type Checked<T> = std::result::Result<T, rustls::Error>;

/// The mode to try first, the one to fall back on, and the TLS for both. A Unix socket never has any.
pub fn plan(given: &Parameters, is_socket: bool) -> Result<((SslMode, Option<SslMode>), MakeRustlsConnect)> {
    let uses_system = given.get("sslrootcert") == Some("system");
    let mode = given.get("sslmode").unwrap_or(if uses_system { "verify-full" } else { "prefer" });
    let modes = match mode {
        _ if uses_system && mode != "verify-full" => {
            return Err(Error::invalid("sslrootcert \"system\" needs sslmode \"verify-full\"")
                .with_hint("Anyone can get a certificate from those authorities, so its name must be checked."));
        }
        "disable" => (SslMode::Disable, None),
        "allow" => (SslMode::Disable, Some(SslMode::Require)),
        "prefer" => (SslMode::Prefer, Some(SslMode::Disable)),
        "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
        _ => {
            return Err(Error::invalid("invalid value for \"sslmode\" in the connection")
                .with_hint("Valid values are disable, allow, prefer, require, verify-ca and verify-full."));
        }
    };
    let is_plain = is_socket || mode == "disable";
    #[allow(deprecated, reason = "the other provider needs CMake and aws-lc")]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Verifier {
        roots: if is_plain { None } else { roots(given, mode)? },
        checks_name: mode == "verify-full",
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.expect("ring has them").dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match given.file("sslcert", ".postgresql/postgresql.crt").filter(|it| !is_plain && it.exists()) {
        Some(path) => {
            builder.with_client_auth_cert(certificates(&path)?, key(given)?).map_err(|it| unreadable(&path, it))?
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((if is_plain { (SslMode::Disable, None) } else { modes }, MakeRustlsConnect::new(config)))
}

/// Where there is such a file, every mode checks the server against it.
fn roots(given: &Parameters, mode: &str) -> Result<Option<Vec<CertificateDer<'static>>>> {
    match given.file("sslrootcert", ".postgresql/root.crt").unwrap_or_default() {
        path if path == Path::new("system") => Ok(Some(rustls_native_certs::load_native_certs().certs)),
        path if path.exists() => certificates(&path).map(Some),
        path if mode.starts_with("verify") => {
            Err(Error::new(Code::MissingFile, format!("root certificate file \"{}\" does not exist", path.display()))
                .with_hint("Name the file of the server's authority in PGSSLROOTCERT, or set that to \"system\"."))
        }
        _ => Ok(None),
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<std::result::Result<Vec<_>, _>>);
    all.ok().filter(|all| !all.is_empty()).ok_or_else(|| unreadable(path, "it has no certificate, or may not be read"))
}

fn key(given: &Parameters) -> Result<PrivateKeyDer<'static>> {
    let path = given.file("sslkey", ".postgresql/postgresql.key").unwrap_or_default();
    let metadata = path.metadata().map_err(|cause| unreadable(&path, cause))?;
    if metadata.mode() & if metadata.uid() == 0 { 0o037 } else { 0o077 } != 0 {
        return Err(unreadable(&path, "it has group or world access").with_hint("Give it the permissions u=rw (0600)."));
    }
    PrivateKeyDer::from_pem_file(&path).map_err(|_| unreadable(&path, "it has no private key"))
}

fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::new(Code::BadFile, format!("could not use \"{}\" for TLS: {reason}", path.display()))
        .with_hint("Certificates and keys are PEM files, and a key has no passphrase.")
}

#[derive(Debug)]
struct Verifier {
    /// `None` takes any certificate.
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

fn decoded(certificate: &CertificateDer) -> Checked<Certificate> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding.into())
}

/// libpq takes the common name of a certificate that has no other.
fn has_only_common_name(certificate: &CertificateDer, host: &ServerName) -> bool {
    let Ok(Certificate { tbs_certificate: own, .. }) = decoded(certificate) else { return false };
    let common = own.subject.0.iter().flat_map(|part| part.0.iter()).find(|attribute| attribute.oid == CN);
    !own.extensions.iter().flatten().any(|extension| extension.extn_id == ID_CE_SUBJECT_ALT_NAME)
        && common.is_some_and(|name| name.value.value().eq_ignore_ascii_case(host.to_str().as_bytes()))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        if roots.iter().any(|root| root == own) {
            // A self-signed certificate is its own authority, which rustls does not allow.
            let validity = decoded(own)?.tbs_certificate.validity;
            let [from, to] = [validity.not_before, validity.not_after].map(|time| time.to_unix_duration().as_secs());
            if !(from..=to).contains(&now.as_secs()) {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let (mut store, parsed) = (RootCertStore::empty(), ParsedCertificate::try_from(own)?);
            store.add_parsable_certificates(roots.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &store, intermediates, now, self.algorithms.all)?;
        }
        if self.checks_name && !has_only_common_name(own, host) {
            verify_server_name(&ParsedCertificate::try_from(own)?, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, own, signed, &self.algorithms)
    }

    /// By the key alone, since rustls reads no certificate of X.509's first version.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        let key = decoded(own)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
