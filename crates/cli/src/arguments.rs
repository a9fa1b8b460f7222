//! The command line, its help and its completions.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;
use schema_profile_core::dialect;
use schema_profile_core::diff::Severity;
use schema_profile_core::render::Standard;
use schema_profile_core::source::FileFormat;

const NAME: &str = "schema-profile";

/// Measures data files, reports how they drift, and renders the SQL that fits them. It needs no server.
#[derive(Parser)]
#[command(name = NAME, version, after_help = "\
Examples:
  schema-profile profile orders/ --save orders.profile.json
  schema-profile ddl orders/ --dialect snowflake
  schema-profile diff orders.profile.json orders/ --refuse breaking

An input is a source (a file, a folder, a glob or an s3://, az://, abfss:// or gs:// URL), or a profile file named *.profile.json.
The exit status is 0, 1 where --refuse found a change, and 2 for an error.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The format of the sources, such as parquet, csv or delta
    #[arg(long, global = true, default_value = "auto", display_order = 100)]
    pub format: String,
    /// An option of the SQL function, as JSON or plain text. May be repeated
    #[arg(long = "option", short, global = true, value_name = "KEY=VALUE", value_parser = pair, display_order = 100)]
    pub options: Vec<(String, String)>,
    /// The memory that the threads share for what they read
    #[arg(long, global = true, value_name = "SIZE", default_value = "1GB", value_parser = size, display_order = 100)]
    pub memory_limit: usize,
}

#[derive(Subcommand)]
pub enum Command {
    /// Measure the columns
    #[command(after_help = "\
Examples:
  schema-profile profile orders/
  schema-profile profile people.csv --format csv --option 'delimiter=;' --json
  schema-profile profile s3://lake/orders/ --save orders.profile.json")]
    Profile {
        #[command(flatten)]
        input: OneInput,
        /// Print an array of objects
        #[arg(long)]
        json: bool,
        /// Write this profile file, or grow it if it exists
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
    },
    /// Print the CREATE TABLE that holds every value
    #[command(after_help = "\
Examples:
  schema-profile ddl orders/ --dialect snowflake
  schema-profile ddl orders.profile.json --dialect redshift --table raw.orders --option not_null=true")]
    Ddl {
        #[command(flatten)]
        input: OneInput,
        #[command(flatten)]
        target: Target,
    },
    /// Print the columns as a schema for another tool
    #[command(after_help = "\
Examples:
  schema-profile schema orders/ --standard avro > orders.avsc
  schema-profile schema orders.profile.json --standard dbt --option dialect=snowflake")]
    Schema {
        #[command(flatten)]
        input: OneInput,
        #[arg(long, help = format!("One of: {}", Standard::names().join(", ")))]
        standard: String,
    },
    /// List the changes from one input to another
    #[command(after_help = "\
Examples:
  schema-profile diff orders.profile.json orders/ --refuse breaking
  schema-profile diff march/ april/ --json --option 'renames={\"note\": \"comment\"}'")]
    Diff {
        #[command(flatten)]
        inputs: TwoInputs,
        /// Print an array of objects
        #[arg(long)]
        json: bool,
        /// Exit with status 1 if a change is this severe, or worse
        #[arg(long, value_name = "SEVERITY", value_parser = severity())]
        refuse: Option<Severity>,
    },
    /// Print the statements that let a table made for OLD hold NEW too
    #[command(after_help = "\
Examples:
  schema-profile alter orders.profile.json orders/ --dialect redshift
  schema-profile alter march/ april/ --dialect duckdb --table orders --option drop_columns=true")]
    Alter {
        #[command(flatten)]
        inputs: TwoInputs,
        #[command(flatten)]
        target: Target,
        /// Print an array of objects, with each statement's cost and note
        #[arg(long)]
        json: bool,
    },
    /// Print the statements that load the files
    #[command(after_help = "\
Examples:
  schema-profile copy orders/ --dialect duckdb --location /data/orders/
  schema-profile copy orders/ --dialect snowflake --location @lake/orders/ --table raw.orders")]
    Copy {
        #[command(flatten)]
        input: OneInput,
        #[command(flatten)]
        target: Target,
        /// Where the target finds the files
        #[arg(long)]
        location: String,
    },
    /// Print one HTML page with what needs a person, and the columns and DDL of each input
    #[command(after_help = "\
Examples:
  schema-profile report orders/ customers/ > profiles.html
  schema-profile report *.profile.json --option dialect=snowflake > profiles.html")]
    Report {
        /// Sources and profile files
        #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath, value_parser = not_empty())]
        inputs: Vec<String>,
    },
    /// List the data sets below a folder
    #[command(after_help = "\
Examples:
  schema-profile discover /lake/
  schema-profile discover s3://lake/raw/ --json")]
    Discover {
        /// A folder, or the URL of one
        #[arg(value_hint = ValueHint::DirPath, value_parser = not_empty())]
        root: String,
        /// Print an array of objects
        #[arg(long)]
        json: bool,
    },
    /// Keep a table in any PostgreSQL equal to a source, with each row once
    #[command(after_help = "\
Examples:
  schema-profile sync orders/ --into postgresql://loader@db.example.com/sales --table raw.orders
  schema-profile sync s3://lake/users/ --into 'dbname=sales sslmode=verify-full' --table users -o mode=upsert -o key=id

What the connection leaves out comes from PGHOST, PGUSER and libpq's other variables, and a password from ~/.pgpass or PGPASSWORD.")]
    Sync {
        /// A file, a folder, a glob, or an s3://, az://, abfss:// or gs:// URL
        #[arg(value_hint = ValueHint::AnyPath, value_parser = not_empty())]
        source: String,
        /// A postgresql:// URL, key=value pairs, or a database's name
        #[arg(long, value_name = "CONNECTION")]
        into: String,
        /// The table's name, as SQL
        #[arg(long, value_parser = not_empty())]
        table: String,
        /// Print an array of objects
        #[arg(long)]
        json: bool,
    },
    /// Print a shell's completions
    #[command(after_help = "\
Examples:
  source <(schema-profile completions bash)
  schema-profile completions fish > ~/.config/fish/completions/schema-profile.fish")]
    Completions { shell: Shell },
}

#[derive(Args)]
pub struct OneInput {
    /// A file, a folder, a glob, an s3://, az://, abfss:// or gs:// URL, or a *.profile.json
    #[arg(value_hint = ValueHint::AnyPath, value_parser = not_empty())]
    pub input: String,
}

#[derive(Args)]
pub struct TwoInputs {
    /// The earlier source or profile file
    #[arg(value_hint = ValueHint::AnyPath, value_parser = not_empty())]
    pub old: String,
    /// The later source or profile file
    #[arg(value_hint = ValueHint::AnyPath, value_parser = not_empty())]
    pub new: String,
}

#[derive(Args)]
pub struct Target {
    #[arg(long, help = format!("One of: {}", dialect_names().join(", ")))]
    pub dialect: String,
    /// The table's name, as SQL [default: the name of the source or the profile]
    #[arg(long)]
    pub table: Option<String>,
}

fn dialect_names() -> Vec<&'static str> {
    dialect::ALL.iter().map(|dialect| dialect.name).collect()
}

fn not_empty() -> NonEmptyStringValueParser {
    NonEmptyStringValueParser::new()
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as key=value, such as header=true")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// In PostgreSQL's units, as the setting takes it.
fn size(text: &str) -> Result<usize, &'static str> {
    let lower = text.to_lowercase();
    let in_unit =
        |(unit, bits): (&str, u32)| lower.strip_suffix(unit)?.trim().parse::<usize>().ok()?.checked_mul(1 << bits);
    let bytes = [("kb", 10), ("mb", 20), ("gb", 30), ("tb", 40)].into_iter().find_map(in_unit);
    bytes.filter(|bytes| (1 << 20..=1 << 40).contains(bytes)).ok_or("give a size from 1MB to 1TB, such as 4GB")
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    const ALL: [Severity; 3] = [Severity::Info, Severity::Alter, Severity::Breaking];
    let find =
        |label: String| ALL.into_iter().find(|severity| severity.label() == label).ok_or("unrecognized severity");
    PossibleValuesParser::new(ALL.map(Severity::label)).try_map(find)
}

/// Only completions list the dialects and formats for clap, so that a wrong one gets the SQL function's error.
pub fn completions(shell: Shell) -> String {
    let offer = |argument: clap::Arg| match argument.get_id().as_str() {
        "dialect" => argument.value_parser(dialect_names()),
        "standard" => argument.value_parser(Standard::names()),
        "format" => argument.value_parser(FileFormat::ALL.map(FileFormat::name)),
        _ => argument,
    };
    let mut command = Arguments::command().mut_args(offer).mut_subcommands(|command| command.mut_args(offer));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, NAME, &mut script);
    // For bash, clap_complete takes the hyphen in the name for a subcommand's in some places, and completes nothing.
    String::from_utf8_lossy(&script).replace("schema__subcmd__profile", "schema__profile")
}
