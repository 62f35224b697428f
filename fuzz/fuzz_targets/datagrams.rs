//! See [`doorstep_tests::peers::check_datagrams`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| doorstep_tests::peers::check_datagrams(bytes));
