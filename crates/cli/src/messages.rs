//! Errors and warnings on standard error, in the SQL functions' words.

use std::io::Write;

use schema_profile_core::error::{Code, Error};

use crate::output::printable;

/// What stands in for each setting, wherever it is named.
const SETTINGS: [(&str, &str); 3] = [
    ("schema_profile.memory_limit", "--memory-limit"),
    ("schema_profile.s3_endpoint", "AWS_ENDPOINT_URL"),
    ("schema_profile.s3_region", "AWS_REGION"),
];

/// Advice that only holds on a server, and what to do here instead.
const ADVICE: &[(&str, &str)] = &[
    (
        "Paths are read on the database server, not on the client.",
        "Check the path. A relative one starts at the working folder.",
    ),
    ("The operating-system user that runs PostgreSQL must", "Your user must"),
    (
        "the absolute path of a file, a folder or a glob on the database server",
        "a file, a folder, a glob or a bucket's URL",
    ),
    ("an absolute path on the database server", "a path on this machine"),
    ("The server is short", "This machine is short"),
    ("Lower the setting.", "Lower it."),
    ("the database server's clock", "this machine's clock"),
    ("The server has less memory", "This machine has less memory"),
    ("The server needs", "This machine needs"),
    ("The server has no keys", "AWS_ACCESS_KEY_ID is not set"),
    ("the server's keys", "your keys"),
    ("the server's environment", "the environment"),
    ("The server has no ", "There are no "),
    ("the server's Google credentials", "the Google credentials"),
    (" The setting schema_profile.s3_instance_role is off.", ""),
    (" The setting schema_profile.azure_instance_role is off.", ""),
    (" The setting schema_profile.gcs_instance_role is off.", ""),
    (" The role of an instance needs schema_profile.s3_instance_role.", ""),
    ("the server's AWS credentials", "the AWS credentials"),
    (" The server log has the details.", ""),
    (" diff_table lists what it lacks.", ""),
    ("Pass another table_name.", "Pass another name with --table."),
    ("Call refresh_profile first.", "Give the files at that location as the input."),
    ("call refresh_profile first", "give the source itself as the input"),
    ("Call refresh_profile just before, and pass", "Run this command just before the load, and pass"),
    ("render_columns shows each decision, and option", "Option"),
    ("build several tables from render_columns", "spread the columns over several tables"),
    ("as profile_source shows it", "as \"schema-profile profile\" shows it"),
    (
        "describe the table in a profile of its own, and pass it as option \"from_profile\"",
        "save the table's columns with --format columns, and give that profile file as OLD",
    ),
    ("This function has no options.", "This command has no options for a profile file."),
];

pub fn tell(level: &str, error: &Error) {
    let reword = |text: &str| {
        let text = SETTINGS.iter().chain(ADVICE).fold(text.to_owned(), |text, (sql, here)| text.replace(sql, here));
        text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
    };
    let parts = [(level, Some(&error.message)), ("detail", error.detail.as_ref()), ("hint", error.hint.as_ref())];
    let lines: String =
        parts.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}\n", reword(text?)))).collect();
    // A failure to report has nowhere to be reported.
    drop(std::io::stderr().write_all(lines.as_bytes()));
}

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let message = format!("internal error{place}: {}", panic.payload_as_str().unwrap_or_default());
        tell("error", &Error::new(Code::Internal, message).with_hint("This is a bug in schema_profile."));
    }));
}
