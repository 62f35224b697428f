//! See [`doorstep_geometry_oracles::tree_queries`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    doorstep_geometry_oracles::tree_queries(&mut arbitrary::Unstructured::new(bytes))
        .expect("the generator makes an input of any bytes");
});
