//! Checks that a model's compressed textures look like those of its uncompressed twin.
//!
//! Usage: `compare-textures COMPRESSED PLAIN`. Prints each texture's peak signal-to-noise ratio.

use std::error::Error;

use drapery_scene::Pixels;
use image::RgbaImage;
use image::imageops::{FilterType, resize};

/// Lossy codecs stay above this; a swapped channel or a flipped image does not.
const LEAST_DECIBELS: f64 = 25.0;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    let [compressed, plain] = &paths[..] else {
        return Err("usage: compare-textures COMPRESSED PLAIN".into());
    };
    let reader = drapery_gltf::Reader::new().for_drawing();
    let (compressed, plain) = (reader.load(compressed)?, reader.load(plain)?);
    let mut ratios = Vec::new();
    for material in &plain.materials {
        let twin = compressed.materials.iter().find(|twin| twin.name == material.name);
        for (slot, texture) in &material.textures {
            let twin =
                twin.and_then(|twin| twin.textures.get(slot)).ok_or("a texture is missing")?;
            let ratio = decibels(twin.image.pixels()?, texture.image.pixels()?);
            println!("{ratio:5.1} dB  {:?} {slot:?}", material.name);
            ratios.push(ratio);
        }
    }
    match ratios.into_iter().reduce(f64::min) {
        Some(LEAST_DECIBELS..) => Ok(()),
        _ => Err("the textures differ, or there are none".into()),
    }
}

/// Compressed copies are often smaller too, so `plain` is first brought to the same size.
fn decibels(compressed: &Pixels, plain: &Pixels) -> f64 {
    let plain = RgbaImage::from_raw(plain.width(), plain.height(), plain.rgba().to_vec());
    let plain = plain.expect("pixels fill their size");
    let plain = resize(&plain, compressed.width(), compressed.height(), FilterType::Lanczos3);
    let errors =
        compressed.rgba().iter().zip(plain.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)) / 255.0);
    -10.0 * (errors.map(|error| error * error).sum::<f64>() / plain.len() as f64).log10()
}
