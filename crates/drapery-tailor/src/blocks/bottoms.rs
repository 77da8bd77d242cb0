//! The skirt and the trousers.

use drapery_pattern::{Facing, Garment, Part, Result, Side};
use glam::vec2;

use super::{Pen, Style, add_band, choose};
use crate::body::Measurements;

/// A waistband's width, as a share of the body's height.
const BAND: f32 = 0.02;

pub(super) fn skirt(garment: &mut Garment, body: &Measurements, style: Style) -> Result<()> {
    let unit = body.height;
    let ease = choose("ease", style.ease, 0.03 * unit, [0.0, 0.4 * unit])?;
    let usual = body.waist_level - 0.29 * unit;
    let length =
        choose("length", style.length, usual, [0.08 * unit, body.waist_level + 0.2 * unit])?;
    add_flare(garment, body, [waistline(body) / 4.0, 0.0], length - BAND * unit, ease, 0.8)?;
    let waist = [
        "skirt_back.right_waist",
        "skirt_front.right_waist",
        "skirt_front.left_waist",
        "skirt_back.left_waist",
    ];
    add_band(garment, "waistband", Part::Waist, BAND * unit, 1.0, waist)
}

/// The band's lower edge is where the body has begun to widen.
fn waistline(body: &Measurements) -> f32 {
    body.waist + 0.012 * body.height
}

/// Adds the front and back of a skirt, each a sector of `angle` radians, or more if the hips need it.
/// A quarter of its waist is the edges `waist` and `outer_waist`, which have these lengths.
pub(super) fn add_flare(
    garment: &mut Garment,
    body: &Measurements,
    waist: [f32; 2],
    length: f32,
    ease: f32,
    angle: f32,
) -> Result<()> {
    let quarter = waist[0] + waist[1];
    // The hips swell soonest just below the waist.
    let needed = ((body.hips + ease) / 4.0 - quarter) / (0.7 * (body.waist_level - body.hip_level));
    let half_angle = needed.clamp(angle / 2.0, 1.4);
    let (inner, outer) = (quarter / half_angle, quarter / half_angle + length);
    let at = |radius: f32, angle: f32| radius * vec2(angle.sin(), angle.cos());
    let arc = |radius: f32, from: f32, to: f32| {
        let handle = -4.0 / 3.0 * ((to - from) / 4.0).tan();
        let [from, to] = [from, to].map(|angle| at(radius, angle));
        [from + handle * from.perp(), to - handle * to.perp(), to]
    };
    for (name, facing) in [("skirt_front", Facing::Front), ("skirt_back", Facing::Back)] {
        let mut pen = Pen::at(at(inner, 0.0)).draw("waist", &arc(inner, 0.0, waist[0] / inner));
        if waist[1] > 0.0 {
            pen = pen.draw("outer_waist", &arc(inner, waist[0] / inner, half_angle));
        }
        let pen =
            pen.draw("side", &[at(outer, half_angle)]).draw("hem", &arc(outer, half_angle, 0.0));
        garment.add(
            pen.draw("fold", &[at(inner, 0.0)])
                .panel(name, Part::Waist, facing)?
                .unfolded("fold")?,
        )?;
    }
    garment.sew("skirt_front.side", "skirt_back.side")
}

pub(super) fn trousers(garment: &mut Garment, body: &Measurements, style: Style) -> Result<()> {
    let unit = body.height;
    let ease = choose("ease", style.ease, 0.03 * unit, [0.0, 0.4 * unit])?;
    let top = body.waist_level - BAND * unit;
    let (seat, crotch) =
        ((top - body.hip_level).max(0.07 * unit), top - body.crotch_level + 0.018 * unit);
    let usual = body.waist_level - 0.75 * body.ankle_level;
    let range = [crotch + (BAND + 0.02) * unit, body.waist_level + 0.05 * unit];
    let length = choose("length", style.length, usual, range)? - BAND * unit;

    let (hip, waist) = ((body.hips + ease) / 4.0, waistline(body) / 4.0);
    let forks = (body.thigh + 0.8 * ease - 2.0 * hip).max(0.13 * body.hips);
    let ankle = (body.calf + 0.02 * unit + 0.4 * ease) / 2.0;
    let taper = ((length - crotch) / (0.25 * unit)).min(1.0);
    // x runs from the middle of the body to the side. From behind, that is to the left.
    for (name, facing, way, fork, slant) in
        [("front", Facing::Front, 1.0, 0.33, 0.3), ("back", Facing::Back, -1.0, 0.67, 0.55)]
    {
        let (fork, slant) = (fork * forks, slant * (hip - waist));
        let at = |x: f32, y: f32| vec2(way * x, y);
        let (crease, half) =
            ((hip - fork) / 2.0, (hip + fork + taper * (ankle - hip - fork)) / 2.0);
        let rise = if facing == Facing::Back { -0.008 * unit } else { 0.004 * unit };
        let knee = crotch + 0.45 * (length - crotch);
        let leg = Pen::at(at(slant, rise))
            .draw("waist", &[at(slant + waist, 0.0)])
            .draw("side", &[at(hip, 0.45 * seat), at(hip, seat)])
            .draw("side", &[at(hip, crotch), at(crease + half, knee), at(crease + half, length)])
            .draw("hem", &[at(crease - half, length)])
            .draw("inseam", &[at(crease - half, knee), at(-fork, crotch)])
            .draw("rise", &[at(0.0, crotch), at(0.0, seat.min(0.7 * crotch))])
            .draw("rise", &[at(slant, rise)]);
        for panel in leg.panel(name, Part::Leg(Side::Left), facing)?.pair() {
            garment.add(panel)?;
        }
    }
    for [a, b] in [
        ["front.side", "back.side"],
        ["front.inseam", "back.inseam"],
        ["front.rise"; 2],
        ["back.rise"; 2],
    ] {
        garment.sew(a, b)?;
    }
    let waist = ["right_back.waist", "right_front.waist", "left_front.waist", "left_back.waist"];
    add_band(garment, "waistband", Part::Waist, BAND * unit, 1.0, waist)
}
