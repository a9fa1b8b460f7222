//! Runs the fuzzers' checks on the inputs kept in `fuzz/inputs`: seeds, and whatever once failed.

mod checks;

use std::fs;

macro_rules! replay {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            let inputs = checks::kept_inputs(stringify!($target));
            assert!(!inputs.is_empty());
            for input in inputs {
                println!("{}", input.display());
                checks::$target(&fs::read(input).unwrap());
            }
        }
    )*};
}

replay!(pages, footer, csv, json, avro, orc, sheet, log, values, types, names, agent_args, profile, protocol);
