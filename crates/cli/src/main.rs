//! The `schema-profile` command.

use clap::Parser;

#[derive(Parser)]
#[command(name = "schema-profile", version, about)]
struct Arguments {}

fn main() {
    Arguments::parse();
}
