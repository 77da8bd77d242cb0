//! Any bytes as a PNG, JPEG, WebP or KTX2 image.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut limits = drapery_gltf::Limits::default();
    limits.image_side = 1024;
    if let Ok(image) = drapery_gltf::Reader::new().limits(limits).read_image("fuzzed", file) {
        let _ = image.pixels();
    }
});
