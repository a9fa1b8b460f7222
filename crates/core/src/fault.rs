//! What can go wrong inside a file, before it is known which file and column to name.

use crate::error::{Code, Error};
use crate::model::MAX_NAME_BYTES;

pub type Outcome<T> = Result<T, Fault>;

#[derive(Debug)]
pub enum Fault {
    /// Completes "could not read file: ...".
    Damaged(&'static str),
    /// A crate refused the bytes, for the reason given.
    Malformed(String),
    /// The bytes ran out in the middle of something.
    Cut,
    /// Completes "It uses ...".
    Unsupported(&'static str),
    /// The same, with a name from the file.
    UnsupportedNamed(String),
    /// What there is too much of, and the most allowed.
    PastLimit(&'static str, usize),
    /// Bytes that would have to be in memory at once.
    NoRoom(usize),
    /// What is kept about all files so far has outgrown the memory limit.
    TooMuchToKeep,
    Reported(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Reported(error)
    }
}

pub fn ensure(holds: bool, otherwise: &'static str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Fault::Damaged(otherwise)) }
}

/// For the error of a crate that decodes.
pub fn malformed(cause: impl ToString) -> Fault {
    Fault::Malformed(cause.to_string())
}

pub fn ensure_name_fits(bytes: usize) -> Outcome<()> {
    if bytes <= MAX_NAME_BYTES { Ok(()) } else { Err(Fault::PastLimit("bytes in a column's name", MAX_NAME_BYTES)) }
}

impl Fault {
    /// The error for `subject`, such as `column "a" of file "/b"`.
    pub fn about(self, subject: &str, memory_limit: usize) -> Error {
        match self {
            Self::Reported(error) => error,
            Self::Malformed(reason) => Self::Damaged("it is malformed")
                .about(subject, memory_limit)
                .with_detail(format!("The decoder reported: {}.", reason.chars().take(300).collect::<String>())),
            Self::Cut => Self::Damaged("its data ends too early").about(subject, memory_limit),
            Self::Damaged(reason) => Error::new(Code::BadFile, format!("could not read {subject}: {reason}"))
                .with_hint("The file is damaged or incomplete. Write it again, or move it out of the source."),
            Self::Unsupported(feature) => Self::UnsupportedNamed(feature.to_owned()).about(subject, memory_limit),
            Self::UnsupportedNamed(feature) => {
                Error::new(Code::Unsupported, format!("cannot read {subject}: it uses {feature}"))
                    .with_hint("Write the file again with its writer's default settings.")
            }
            Self::PastLimit(what, most) => Error::new(Code::Limit, format!("{subject} has more than {most} {what}"))
                .with_hint("This limit is fixed. Write the data in a simpler shape."),
            Self::TooMuchToKeep => Error::new(
                Code::Limit,
                format!("the columns of the files up to {subject} exceed schema_profile.memory_limit"),
            )
            .with_detail(
                "Saving keeps figures for each column of each file, and measuring for each different list of columns.",
            )
            .with_hint("Raise schema_profile.memory_limit, or take fewer files at a time."),
            Self::NoRoom(bytes) => {
                let megabytes = bytes.div_ceil(1 << 20);
                Error::new(
                    Code::Limit,
                    format!("{subject} needs {megabytes} MB at once, which exceeds schema_profile.memory_limit"),
                )
                .with_detail(format!("It needs at least {bytes} bytes, and the limit is {memory_limit} bytes."))
                .with_hint("Raise schema_profile.memory_limit, or write the file with smaller pages.")
            }
        }
    }
}
