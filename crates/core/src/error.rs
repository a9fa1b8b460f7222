//! Errors and warnings, worded as PostgreSQL words its own.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

/// The SQLSTATEs that this project raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Unsupported,
    DoesNotFit,
    OutOfRange,
    DateOutOfRange,
    InvalidCharacter,
    InvalidText,
    NullArgument,
    InvalidParameter,
    BadFile,
    Serialization,
    Privilege,
    InvalidName,
    DuplicateColumn,
    UndefinedColumn,
    UndefinedObject,
    UndefinedTable,
    TypeConflict,
    Refused,
    NullKey,
    Limit,
    TooManyColumns,
    NotReady,
    Cancelled,
    Io,
    MissingFile,
    Internal,
    /// Among warnings, something to know that is no fault. It is told as a NOTICE, and passes `strict`.
    Notice,
}

/// An error, or a warning that `strict` would make one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub code: Code,
    pub message: String,
    pub detail: Option<String>,
    pub hint: Option<String>,
    /// In place of a message that quotes a value from a file, for those who may not read the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message_without_value: Option<String>,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Report { code, message: message.into(), detail: None, hint: None, message_without_value: None }))
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidParameter, message)
    }

    /// `could not <action> "<path>": <reason>`, with the code that the reason calls for.
    pub fn io(action: &str, path: impl fmt::Display, cause: &io::Error) -> Self {
        let reason = cause.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default();
        let (code, hint) = match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                (Code::MissingFile, "Paths are read on the database server, not on the client.")
            }
            io::ErrorKind::PermissionDenied => {
                (Code::Privilege, "The operating-system user that runs PostgreSQL must be able to read it.")
            }
            _ => (Code::Io, "Check the path, and that nothing is still writing to it."),
        };
        Self::new(code, format!("could not {action} \"{path}\": {reason}")).with_hint(hint)
    }

    /// For a message that quotes a value from a file. `describe` is given the value in quotes, or words that stand for it.
    pub fn quoting(code: Code, value: &str, describe: impl Fn(&str) -> String) -> Self {
        let mut error = Self::new(code, describe(&format!("\"{}\"", excerpt(value))));
        error.0.message_without_value = Some(describe("the one"));
        error
    }

    /// As it may be stored.
    pub fn without_value(&self) -> Self {
        let mut error = self.clone();
        if let Some(message) = error.0.message_without_value.take() {
            error.0.message = message;
        }
        error
    }

    /// For those who may not read the files. Only a gate's detail is known to quote no value.
    pub fn for_the_log(&self) -> String {
        let detail = self.detail.iter().filter(|_| self.code == Code::Refused);
        detail.fold(self.without_value().to_string(), |message, detail| format!("{message}\n{detail}"))
    }

    pub fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.0.detail = Some(detail.into());
        self
    }

    pub fn or_hint(self, hint: &str) -> Self {
        if self.hint.is_some() { self } else { self.with_hint(hint) }
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }
}

impl std::ops::Deref for Error {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A result with the warnings that arose on the way to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warned<T> {
    pub value: T,
    pub warnings: Vec<Error>,
}

/// Users' text, cut to a length that suits a message.
pub fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 200;
    match text.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
