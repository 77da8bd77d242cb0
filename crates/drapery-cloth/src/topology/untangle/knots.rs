//! Knots: places where so many contours meet that no side of any is the right one, and folds that
//! have turned through themselves and will not zip.
//!
//! A knot's cloth passes freely through itself, while its particles are pushed apart toward their
//! distances at rest. That unfolds it, until what is left is simple enough to zip.

use glam::Vec3A;

use super::contours::Contours;
use super::effort::Effort;
use super::{Escapes, Passage, Pull, Scene, effort, label};
use crate::order::sort_by_key;

/// A particle on this many sheets of contours is knotted.
const CROWDED: u32 = 3;
/// A connected region of crossed cloth is a knot if this share of it is knotted.
const KNOTTED_SHARE: f32 = 0.1;
/// Particles are pushed apart up to this share of their distance at rest.
const UNFOLDED: f32 = 0.8;
/// The others that each is pushed from, as shares of the way round the knot's list of particles.
/// Being irrational, they pair near and far alike.
const PARTNERS: [f32; 3] = [0.382, 0.146, 0.056];

/// Adds the passages and pulls of every knot.
pub(super) fn unfold(scene: Scene, contours: &Contours, effort: &Effort, escapes: &mut Escapes) {
    let Scene { model, positions, .. } = scene;
    // Per particle, the number of sheets that it is on, and the last of them.
    let mut sheets = vec![(0, usize::MAX); positions.len()];
    for (number, contour) in contours.iter().enumerate() {
        for side in 0..2 {
            for particle in contour.iter().flat_map(|pair| model.triangles[pair.triangles[side]]) {
                let (count, last) = &mut sheets[particle as usize];
                *count +=
                    u32::from(std::mem::replace(last, 2 * number + side) != 2 * number + side);
            }
        }
    }
    let on_sheets = |particle: u32| sheets[particle as usize].0;
    let knotted = |&particle: &u32| on_sheets(particle) >= CROWDED;
    let is_near = |p: u32| on_sheets(p) > 0 || model.around(p).any(|next| on_sheets(next) > 0);
    let labels =
        label(model, (0..model.spare()).filter(|&p| on_sheets(p) > 0), |_, next| is_near(next));
    let region_of = |particle: u32| labels[particle as usize];
    let stuck_folds: Vec<_> = contours
        .iter()
        .map(|contour| contour[0].triangles.map(|triangle| model.triangles[triangle][0]))
        .filter(|&[a, b]| region_of(a) == region_of(b) && effort.tries_unfolding(a))
        .map(|[a, _]| region_of(a))
        .collect();
    let mut crossed: Vec<u32> = (0..model.spare()).filter(|&p| region_of(p).is_some()).collect();
    sort_by_key(&mut crossed, |&particle| region_of(particle).map_or(0, u64::from));

    for knot in crossed.chunk_by(|&a, &b| region_of(a) == region_of(b)) {
        let share = knot.iter().copied().filter(knotted).count() as f32 / knot.len() as f32;
        let is_knot = share >= KNOTTED_SHARE || stuck_folds.contains(&region_of(knot[0]));
        if !is_knot || effort.gives_up(knot.iter().copied()) {
            continue;
        }
        for (index, &particle) in knot.iter().enumerate() {
            escapes.passages[particle as usize][0] = Passage::KNOT;
            for share in PARTNERS {
                let other =
                    knot[(index + (share * knot.len() as f32).ceil() as usize) % knot.len()];
                let apart = positions[particle as usize] - positions[other as usize];
                let at_rest = model.rest[particle as usize].distance(model.rest[other as usize]);
                let short = UNFOLDED * at_rest - apart.length();
                escapes.pulls.extend((short > 0.0).then(|| Pull {
                    particles: [particle, other, other, other],
                    weights: [1.0, -1.0, 0.0, 0.0],
                    direction: apart.normalize_or_zero().into(),
                    speed: effort::speed(short),
                    surface_velocity: Vec3A::ZERO,
                    strength: 0.0,
                }));
            }
        }
    }
}
