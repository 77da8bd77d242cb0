//! Any bytes as a model: read, posed, bounded, picked and written.

#![no_main]

#[path = "../../crates/drapery-gltf/tests/gltf/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|file: &[u8]| drop(exercise::model(file)));
