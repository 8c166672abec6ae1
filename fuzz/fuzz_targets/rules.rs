#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| gruntle_fuzz::rules(input));
