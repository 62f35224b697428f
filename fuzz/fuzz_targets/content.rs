//! See [`doorstep_tests::oracles::content`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    doorstep_tests::oracles::content(&mut arbitrary::Unstructured::new(bytes))
        .expect("the generator makes an input of any bytes");
});
