//! Connects as libpq would: https://www.postgresql.org/docs/current/libpq-connect.html

mod parameters;
mod password;
mod tls;

use std::error::Error as _;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use postgres::config::SslMode;
use postgres::error::{DbError, Severity, SqlState};
use postgres::{Client, Config};
use schema_profile_core::error::{Code, Error, Result};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::server::{failure, reported};
use crate::messages;
use parameters::Parameters;

const DEFAULT_PORT: &str = "5432";
/// Those that the client crate reads as libpq does.
const PASSED_ON: [&str; 9] = [
    "options",
    "application_name",
    "channel_binding",
    "target_session_attrs",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "tcp_user_timeout",
    "sslnegotiation",
];
const HINT: &str = "Check --into and the PG* variables. A password comes from ~/.pgpass, PGPASSFILE or PGPASSWORD.";

/// Tries each of the hosts in turn.
pub fn connect(text: &str) -> Result<Client> {
    let given = Parameters::read(text)?;
    let (hosts, addresses, ports) = (given.list("host"), given.list("hostaddr"), given.list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    if ![0, 1, count].contains(&ports.len()) || [&hosts, &addresses].iter().any(|it| ![0, count].contains(&it.len())) {
        return Err(Error::invalid("the connection's lists of hosts and ports differ in length").with_hint(HINT));
    }
    let mut index = 0;
    loop {
        let at = |list: &[&'_ str], index: usize| list.get(index).filter(|it| !it.is_empty()).map(|it| it.to_string());
        let (address, port) = (at(&addresses, index), at(&ports, if ports.len() == 1 { 0 } else { index }));
        let host = at(&hosts, index).or(address.clone()).unwrap_or_else(|| default_socket_folder().to_owned());
        index += 1;
        match connect_to(&given, &host, address.as_deref(), port.as_deref().unwrap_or(DEFAULT_PORT)) {
            Err(error) if index < count => messages::tell("notice", &error),
            result => return result,
        }
    }
}

fn default_socket_folder() -> &'static str {
    ["/var/run/postgresql"].into_iter().find(|folder| Path::new(folder).is_dir()).unwrap_or("/tmp")
}

fn connect_to(given: &Parameters, host: &str, address: Option<&str>, port: &str) -> Result<Client> {
    let invalid = |key: &str| Error::invalid(format!("invalid value for \"{key}\" in the connection")).with_hint(HINT);
    let pair = |key: &&str| Some(format!("{key}='{}' ", given.get(key)?.replace('\\', "\\\\").replace('\'', "\\'")));
    let passed_on: String = PASSED_ON.iter().filter_map(pair).collect();
    let mut config: Config =
        format!("application_name=schema-profile {passed_on}").parse().map_err(|it| failure(&it))?;
    let user =
        given.get("user").map(str::to_owned).or_else(|| whoami::username().ok()).ok_or_else(|| invalid("user"))?;
    let database = given.get("dbname").unwrap_or(&user);
    config.host(host).port(port.parse().map_err(|_| invalid("port"))?).user(&user).dbname(database);
    config.notice_callback(tell);
    if let Some(address) = address {
        config.hostaddr(address.parse().map_err(|_| invalid("hostaddr"))?);
    }
    let known_as = if host == default_socket_folder() { "localhost" } else { host };
    if let Some(password) = password::find(given, [known_as, port, database, &user]) {
        config.password(password);
    }
    let seconds = given.get("connect_timeout").unwrap_or("0").trim().parse::<i32>();
    let seconds = u64::try_from(seconds.map_err(|_| invalid("connect_timeout"))?).unwrap_or(0);
    let patience = if seconds == 0 { Duration::MAX } else { Duration::from_secs(seconds) };

    let is_socket = host.starts_with('/') && address.is_none();
    let (modes, tls) = tls::plan(given, is_socket)?;
    // The crate's own timeout would end with the TCP handshake.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(try_modes(config, modes, tls)).is_ok());
    let cause = match receiver.recv_timeout(patience) {
        Ok(Ok(client)) => return Ok(client),
        Ok(Err(cause)) => cause,
        Err(_) => Error::new(Code::Io, "timeout expired"),
    };
    let error = Error::new(Code::Io, format!("could not connect to server \"{host}\", port {port}: {cause}"));
    Err(cause.detail.iter().fold(error, Error::with_detail).with_hint(cause.hint.as_deref().unwrap_or(HINT)))
}

/// The second mode is for when TLS fails, or pg_hba.conf refuses the first.
fn try_modes(mut config: Config, modes: (SslMode, Option<SslMode>), tls: MakeRustlsConnect) -> Result<Client> {
    let first = match config.ssl_mode(modes.0).connect(tls.clone()) {
        Ok(client) => return Ok(client),
        Err(cause) => cause,
    };
    let io = first.source().and_then(|cause| cause.downcast_ref::<std::io::Error>()?.get_ref());
    let is_of_tls = io.is_some_and(|cause| cause.is::<rustls::Error>());
    let is_refused = first.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
    let error = match modes.1.filter(|_| is_of_tls || is_refused).map(|mode| config.ssl_mode(mode).connect(tls)) {
        Some(Ok(client)) => return Ok(client),
        Some(Err(second)) => {
            failure(&first).with_detail(format!("The other way, with or without TLS: {}.", failure(&second)))
        }
        None => failure(&first),
    };
    let hint = "Check that \"sslrootcert\" has the server's authority, and that its certificate names this host.";
    Err(if is_of_tls { error.with_hint(hint) } else { error })
}

fn tell(notice: DbError) {
    let level = if notice.parsed_severity() == Some(Severity::Warning) { "warning" } else { "notice" };
    messages::tell(level, &reported(&notice, notice.message().to_owned()));
}
