//! The T-shirt and the dress, which share a bodice and a sleeve.

use std::f32::consts::TAU;

use drapery_pattern::{Facing, Garment, Part, Result, Side};
use glam::{Vec2, vec2};

use super::{Pen, Style, add_band, bottoms, choose};
use crate::body::Measurements;

/// The front or the back above the hem. Lengths are from the middle, and from the neck point down.
#[derive(Clone, Copy)]
struct Bodice {
    neck: Vec2,
    shoulder: Vec2,
    underarm: Vec2,
    hem: Vec2,
    /// The cloth that a dart takes out of the hem.
    dart: f32,
}

pub(super) fn tshirt(garment: &mut Garment, body: &Measurements, style: Style) -> Result<()> {
    let unit = body.height;
    let ease = choose("ease", style.ease, 0.06 * unit, [0.0, 0.4 * unit])?;
    let sleeve = sleeve_length(body, style, 0.115 * unit)?;
    let mut back = Bodice::new(body, ease);
    let usual = body.neck_level - body.hip_level.midpoint(body.waist_level) + 0.07 * unit;
    let length =
        choose("length", style.length, usual, [back.underarm.y + 0.03 * unit, 0.8 * unit])?;
    let covered = if length > body.neck_level - body.waist_level { body.hips } else { body.waist };
    back.hem = vec2((covered.max(0.94 * body.chest) + ease) / 4.0, length);
    Bodice { neck: back.neck.with_y(0.058 * unit), ..back }.add_with(garment, back)?;
    add_sleeves(garment, body, sleeve, ease)?;
    let neckline = ["back.right_neck", "front.right_neck", "front.left_neck", "back.left_neck"];
    add_band(garment, "neckband", Part::Neck, 0.009 * unit, 0.86, neckline)
}

pub(super) fn dress(garment: &mut Garment, body: &Measurements, style: Style) -> Result<()> {
    let unit = body.height;
    let ease = choose("ease", style.ease, 0.025 * unit, [0.0, 0.4 * unit])?;
    let sleeve = sleeve_length(body, style, 0.0)?;
    let (mut back, drop) = (Bodice::new(body, ease), body.neck_level - body.waist_level);
    let usual = body.neck_level - 0.27 * unit;
    let length =
        choose("length", style.length, usual, [drop + 0.06 * unit, body.neck_level + 0.2 * unit])?;
    // The cloth goes over the chest and the shoulder blades, which is farther than straight down.
    back.hem = vec2((body.waist + ease) / 4.0, 1.07 * drop);
    back.neck += vec2(0.008, 0.012) * unit;
    if sleeve == 0.0 {
        back.shoulder = back.shoulder.lerp(back.neck.x * Vec2::X, 0.25);
        back.underarm = vec2((body.chest + 0.6 * ease) / 4.0, back.underarm.y - 0.014 * unit);
    }
    back.dart = (0.6 * (back.underarm.x - back.hem.x)).max(0.006 * unit);
    Bodice { neck: back.neck.with_y(0.08 * unit), ..back }.add_with(garment, back)?;
    add_sleeves(garment, body, sleeve, ease)?;

    bottoms::add_flare(garment, body, [0.5 * back.hem.x; 2], length - drop, ease, 1.15)?;
    for face in ["front", "back"] {
        garment.sew(&format!("{face}.dart_in"), &format!("{face}.dart_out"))?;
        garment.sew(&format!("{face}.hem"), &format!("skirt_{face}.waist"))?;
        garment.sew(&format!("{face}.outer_hem"), &format!("skirt_{face}.outer_waist"))?;
    }
    Ok(())
}

fn sleeve_length(body: &Measurements, style: Style, usual: f32) -> Result<f32> {
    choose("sleeve", style.sleeve, usual, [0.0, 1.1 * body.arm])
}

impl Bodice {
    /// A back, with no hem yet.
    fn new(body: &Measurements, ease: f32) -> Self {
        let unit = body.height;
        let neck = vec2(body.neck / TAU + 0.013 * unit, 0.016 * unit);
        let shoulder = vec2(
            (body.shoulders / 2.0).max(neck.x + 0.03 * unit),
            body.neck_level - body.shoulder_level,
        );
        // The armhole must go round the arm, however high the armpit is.
        let armhole =
            (body.shoulder_level - body.armpit_level + 0.04 * unit).max(0.55 * body.upper_arm);
        let underarm = vec2(
            ((body.chest + ease) / 4.0).max(shoulder.x + 0.015 * unit),
            shoulder.y + armhole + 0.1 * ease,
        );
        Self { neck, shoulder, underarm, hem: underarm, dart: 0.0 }
    }

    /// Adds this as the front, and sews it to `back`.
    fn add_with(self, garment: &mut Garment, back: Self) -> Result<()> {
        for (name, facing, half) in [("front", Facing::Front, self), ("back", Facing::Back, back)] {
            garment.add(half.outline().panel(name, Part::Torso, facing)?.unfolded("fold")?)?;
        }
        garment.sew("front.shoulder", "back.shoulder")?;
        garment.sew("front.side", "back.side")
    }

    fn outline(self) -> Pen {
        let Self { neck, shoulder, underarm, hem, dart } = self;
        let (scye, depth) =
            (shoulder.x - 0.08 * (underarm.y - shoulder.y), underarm.y - shoulder.y);
        let pen = Pen::at(neck.y * Vec2::Y)
            .draw(
                "neck",
                &[vec2(0.6 * neck.x, neck.y), vec2(neck.x, 0.6 * neck.y), neck.x * Vec2::X],
            )
            .draw("shoulder", &[shoulder])
            .draw(
                "armhole",
                &[vec2(scye, shoulder.y + 0.55 * depth), vec2(scye, underarm.y), underarm],
            )
            .draw("side", &[hem + dart * Vec2::X]);
        let middle = 0.5 * hem.x;
        let pen = match dart > 0.0 {
            true => pen
                .draw("outer_hem", &[vec2(middle + dart, hem.y)])
                .draw(
                    "dart_out",
                    &[vec2(middle + dart / 2.0, underarm.y + 0.2 * (hem.y - underarm.y))],
                )
                .draw("dart_in", &[vec2(middle, hem.y)]),
            false => pen,
        };
        pen.draw("hem", &[hem.y * Vec2::Y]).draw("fold", &[neck.y * Vec2::Y])
    }
}

/// Adds sleeves whose caps are as long as the armholes.
fn add_sleeves(garment: &mut Garment, body: &Measurements, length: f32, ease: f32) -> Result<()> {
    if length == 0.0 {
        return Ok(());
    }
    let armhole = garment.edge(garment.find("front.armhole")?[0]).length();
    let half = (0.5 * body.upper_arm + 0.012 * body.height + 0.15 * ease)
        .clamp(0.8 * armhole, 0.95 * armhole);
    // The cap's curve is about this much longer than its chord.
    let cap = ((armhole / 1.02).powi(2) - half * half).sqrt();
    let length = length.max(cap + 0.012 * body.height);
    let cuff = half * (1.0 - 0.42 * (length - cap) / (body.arm - cap));
    let [top, front, back] = [Vec2::ZERO, vec2(-half, cap), vec2(half, cap)];
    let sleeve = Pen::at(top)
        .draw("back_cap", &[vec2(0.45 * half, 0.0), vec2(0.6 * half, cap), back])
        .draw("back_seam", &[vec2(cuff, length)])
        .draw("cuff", &[vec2(-cuff, length)])
        .draw("front_seam", &[front])
        .draw("front_cap", &[vec2(-0.6 * half, cap), vec2(-0.45 * half, 0.0), top]);
    for panel in sleeve.panel("sleeve", Part::Arm(Side::Left), Facing::Around)?.pair() {
        garment.add(panel)?;
    }
    garment.sew("sleeve.front_seam", "sleeve.back_seam")?;
    garment.sew("sleeve.front_cap", "front.armhole")?;
    garment.sew("sleeve.back_cap", "back.armhole")
}
