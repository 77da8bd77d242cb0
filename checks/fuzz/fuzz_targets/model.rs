//! Any bytes as a model: read, posed, bounded, picked and written.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| drop(check_gltf::exercise(file)));
