#![no_main]

libfuzzer_sys::fuzz_target!(init: schema_profile_fuzz::allow_foreign_panics(), |input: &[u8]| schema_profile_fuzz::orc(input));
