#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| schema_profile_fuzz::json(input));
