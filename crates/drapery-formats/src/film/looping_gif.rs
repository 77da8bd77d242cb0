//! A GIF with one palette and a fixed dither, so that what stands still neither flickers nor takes room.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

/// The index that leaves a pixel as the frame before had it. The others are colours.
const UNCHANGED: u8 = 255;
/// About how many pixels the palette learns from.
const SAMPLES: usize = 400_000;
/// Bayer's ordered dither, in levels of a byte.
const DITHER: [[i8; 4]; 4] = [[-3, 0, -3, 1], [2, -2, 3, -1], [-2, 1, -3, 0], [3, 0, 2, -1]];

pub(super) fn encode(
    frames: &[Vec<[u8; 3]>],
    size: [u32; 2],
    fps: f32,
) -> Result<Vec<u8>, EncodingError> {
    // An odd stride seldom keeps to the same columns.
    let stride = (frames.len() * frames[0].len() / SAMPLES) | 1;
    let samples = frames.iter().flatten().step_by(stride).flat_map(|&[r, g, b]| [r, g, b, u8::MAX]);
    let samples = Vec::from_iter(samples);
    let palette =
        NeuQuant::new(1, UNCHANGED.into(), &samples.repeat(SAMPLES.div_ceil(samples.len())));
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = Encoder::new(Vec::new(), width, height, &palette.color_map_rgb())?;
    encoder.set_repeat(Repeat::Infinite)?;

    let centiseconds = |frame: usize| (100.0 * frame as f64 / f64::from(fps)).round() as u64;
    let mut shown = vec![UNCHANGED; frames[0].len()];
    for (number, frame) in frames.iter().enumerate() {
        let index = |(pixel, (color, shown)): (usize, (&[u8; 3], &mut u8))| {
            if number > 0 && frames[number - 1][pixel] == *color {
                return UNCHANGED;
            }
            let nudge = DITHER[pixel / usize::from(width) % 4][pixel % usize::from(width) % 4];
            let [r, g, b] = color.map(|it| it.saturating_add_signed(nudge));
            let index = palette.index_of(&[r, g, b, u8::MAX]) as u8;
            if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
        };
        encoder.write_frame(&Frame {
            width,
            height,
            delay: (centiseconds(number + 1) - centiseconds(number)) as u16,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: frame.iter().zip(&mut shown).enumerate().map(index).collect(),
            ..Frame::default()
        })?;
    }
    encoder.into_inner()
}
