//! A connection's parameters, from its text, the service file and the environment. The client crate's parser lacks
//! the last two and most of TLS. No message quotes the text, which may have a password.

use std::collections::HashMap;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use schema_profile_core::error::{Code, Error, Result};

use crate::messages;

/// Each with its variable, if it has one.
const KEYS: [(&str, &str); 23] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("gssencmode", "PGGSSENCMODE"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("tcp_user_timeout", ""),
];
/// They ask for a check that is not made here, so they must not be passed over.
const UNSUPPORTED: [&str; 5] = ["PGREQUIREAUTH", "PGREQUIREPEER", "PGREQUIRESSL", "PGSSLCRL", "PGSSLCRLDIR"];

type Pairs = Vec<(String, String)>;

pub struct Parameters(HashMap<String, String>);

impl Parameters {
    pub fn read(text: &str) -> Result<Self> {
        let pairs = match text.strip_prefix("postgresql://").or(text.strip_prefix("postgres://")) {
            Some(rest) => of_url(rest),
            None if text.contains('=') || text.is_empty() => of_pairs(text),
            None => (!text.contains([':', '@'])).then(|| vec![("dbname".to_owned(), text.to_owned())]),
        };
        let mut given = Self(HashMap::new());
        given.add(pairs.ok_or_else(|| {
            Error::invalid("could not read the connection")
                .with_hint("Write it as postgresql://user@host:port/database, or as 'host=... user=... dbname=...'.")
        })?)?;
        if given.get("password").is_some() {
            let warning = Error::invalid("the connection has a password, which other users of this machine can see");
            messages::tell("warning", &warning.with_hint("Put it in ~/.pgpass, or in PGPASSWORD."));
        }
        if let Some(service) = given.get("service").map(str::to_owned).or(variable("PGSERVICE")) {
            given.add(of_service(&service)?)?;
        }
        given.add(KEYS.iter().filter_map(|(key, name)| Some(((*key).to_owned(), variable(name)?))).collect())?;
        let gss = (given.get("gssencmode") == Some("require")).then_some("gssencmode=require");
        match UNSUPPORTED.into_iter().find(|name| variable(name).is_some()).or(gss) {
            Some(name) => Err(Error::new(Code::Unsupported, format!("{name} is not supported"))
                .with_hint("Unset it, and use sslmode \"verify-full\" to be sure of the server.")),
            None => Ok(given),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).map(|list| list.split(',').collect()).unwrap_or_default()
    }

    /// The file that `key` names, or else the `usual` one below the home folder.
    pub fn file(&self, key: &str, usual: &str) -> Option<PathBuf> {
        self.get(key).map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(usual)))
    }

    /// What is there already wins, and among the `pairs` the later one.
    fn add(&mut self, pairs: Pairs) -> Result<()> {
        let has_password = pairs.iter().any(|(key, _)| key == "password");
        for (key, value) in pairs.into_iter().rev() {
            if !KEYS.iter().any(|(known, _)| *known == key) {
                // It may be the rest of a password that lacks its quotes.
                let is_safe = !has_password && key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
                let name = if is_safe { format!(" \"{key}\"") } else { String::new() };
                return Err(Error::invalid(format!("the connection has an unsupported parameter{name}"))
                    .with_hint(format!("Valid parameters are: {}.", KEYS.map(|(key, _)| key).join(", "))));
            }
            self.0.entry(key).or_insert(value);
        }
        Ok(())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn of_pairs(mut text: &str) -> Option<Pairs> {
    let mut pairs = Pairs::new();
    while !text.trim().is_empty() {
        let (key, rest) = text.split_once('=')?;
        let (is_quoted, mut value) = (rest.trim_start().starts_with('\''), String::new());
        let mut rest = rest.trim_start()[usize::from(is_quoted)..].chars();
        loop {
            match rest.next() {
                Some('\\') => value.extend(rest.next()),
                Some('\'') if is_quoted => break,
                Some(c) if is_quoted || !c.is_whitespace() => value.push(c),
                None if is_quoted => return None,
                _ => break,
            }
        }
        pairs.push((key.trim().to_owned(), value));
        text = rest.as_str();
    }
    Some(pairs)
}

/// `[user[:password]@][host[:port]][,...][/dbname][?key=value&...]`
fn of_url(text: &str) -> Option<Pairs> {
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (authority, database) = text.split_once('/').unwrap_or((text, ""));
    let (login, places) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    // That is a password with a slash in it, whose start would be shown as a port.
    if database.contains('@') {
        return None;
    }
    let places = places.split(',').map(|place| match place.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, rest)) => (address, rest.trim_start_matches(':')),
        None => place.split_once(':').unwrap_or((place, "")),
    });
    let (hosts, ports): (Vec<_>, Vec<_>) = places.unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    let parts = parts.into_iter().filter(|(_, value)| !value.is_empty()).map(Some);
    let decoded = |text: &str| percent_decode_str(text).decode_utf8().ok().map(String::from);
    let all = parts.chain(query.split_terminator('&').map(|pair| pair.split_once('=')));
    all.map(|pair| decoded(pair?.0).zip(decoded(pair?.1))).collect()
}

fn of_service(name: &str) -> Result<Pairs> {
    let own =
        variable("PGSERVICEFILE").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pg_service.conf")));
    let shared = variable("PGSYSCONFDIR").map(|folder| PathBuf::from(folder).join("pg_service.conf"));
    let section = |path: PathBuf| {
        let text = std::fs::read_to_string(path).ok()?;
        let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        lines.find(|line| *line == format!("[{name}]"))?;
        let pairs = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
        Some(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    };
    own.into_iter().chain(shared).find_map(section).ok_or_else(|| {
        Error::new(Code::UndefinedObject, format!("service \"{name}\" is not defined"))
            .with_hint("Define it in ~/.pg_service.conf, or in the file that PGSERVICEFILE names.")
    })
}
