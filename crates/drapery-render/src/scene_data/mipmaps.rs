//! Halves images in linear light.

use std::borrow::Cow;
use std::sync::LazyLock;

use drapery_scene::Pixels;

use crate::settings::{linear_from_srgb, srgb_from_linear};

/// One mip level.
pub(super) struct Level<'a> {
    pub size: [u32; 2],
    pub rgba: Cow<'a, [u8]>,
}

/// Converts between sRGB bytes and 14-bit linear values.
struct Srgb {
    linear: [u16; 256],
    encoded: Vec<u8>,
}

static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    const WHITE: f32 = 16383.0;
    let decode = |byte| (linear_from_srgb(byte as f32 / 255.0) * WHITE).round() as u16;
    let encode = |value| (srgb_from_linear(f32::from(value) / WHITE) * 255.0).round() as u8;
    Srgb { linear: std::array::from_fn(decode), encoded: (0..=WHITE as u16).map(encode).collect() }
});

/// Every level from `pixels` down to one texel.
pub(super) fn chain(pixels: &Pixels, srgb: bool) -> Vec<Level<'_>> {
    let full = Level { size: [pixels.width(), pixels.height()], rgba: pixels.rgba().into() };
    let plain = |texels: [[u8; 4]; 4], channel: usize| {
        ((texels.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8
    };
    let next = |level: &Level| {
        if !srgb {
            return level.halved(|texels| [0, 1, 2, 3].map(|channel| plain(texels, channel)));
        }
        let table = &*SRGB;
        level.halved(|texels| {
            let mean = |channel: usize| {
                let light = texels.map(|texel| table.linear[usize::from(texel[channel])]);
                table.encoded[usize::from(light.iter().sum::<u16>() / 4)]
            };
            [mean(0), mean(1), mean(2), plain(texels, 3)]
        })
    };
    std::iter::successors(Some(full), |level| (level.size != [1, 1]).then(|| next(level))).collect()
}

impl Level<'_> {
    /// An odd side leaves out its middle texel, which keeps the picture centred.
    fn halved(&self, mean: impl Fn([[u8; 4]; 4]) -> [u8; 4]) -> Level<'static> {
        let [width, height] = self.size.map(|side| side as usize);
        let pair = |index: usize, side: usize| {
            let first = 2 * index + usize::from(side % 2 == 1 && index > side / 4);
            [first, (first + 1).min(side - 1)]
        };
        let size = self.size.map(|side| (side / 2).max(1));
        let texels = self.rgba.as_chunks::<4>().0;
        let mut halved = Vec::with_capacity(size[0] as usize * size[1] as usize);
        for y in 0..size[1] as usize {
            let [top, bottom] = pair(y, height).map(|row| &texels[row * width..][..width]);
            halved.extend((0..size[0] as usize).map(|x| {
                let [left, right] = pair(x, width);
                mean([top[left], top[right], bottom[left], bottom[right]])
            }));
        }
        Level { size, rgba: halved.into_flattened().into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let stripes = Pixels::new(2, 1, vec![0, 0, 0, 0, 255, 255, 255, 255]).unwrap();
        assert_eq!(*chain(&stripes, true)[1].rgba, [188, 188, 188, 128]);
        assert_eq!(*chain(&stripes, false)[1].rgba, [128; 4]);
    }

    #[test]
    fn a_plain_colour_survives_every_size() {
        for (width, height) in (1..12).flat_map(|width| (1..12).map(move |height| (width, height)))
        {
            let color = [1, 20 * width as u8, 254, 77];
            let image =
                Pixels::new(width, height, color.repeat((width * height) as usize)).unwrap();
            let levels = chain(&image, true);
            assert_eq!(levels.len() as u32, width.max(height).ilog2() + 1);
            assert_eq!(*levels[levels.len() - 1].rgba, color);
        }
    }
}
