//! How well a sewn garment fits: where it is tight, and whether it has stayed on.

use std::collections::BTreeMap;

use drapery_cloth::Touch;
use drapery_pattern::Cut;
use drapery_scene::Entity;
use glam::{Mat2, Vec2, Vec3};

use super::Stage;
use super::sewing::Tailoring;

/// A place's stretch is that which this share of its cloth stays under.
const TYPICAL: f32 = 0.9;
/// A place is too tight if it is stretched by this much more than its fabric's limit.
const TOO_TIGHT: f32 = 0.03;
/// The shoulders carry a garment's weight, which may stretch a narrow strap by this much more.
const CARRYING: f32 = 0.06;
/// A garment has slipped if its top has sunk by this share of the body's height.
const SLIPPED: f32 = 0.07;
/// A place with fewer of a garment's vertices than this is only brushed by it.
const FEWEST_VERTICES: usize = 20;

/// How a sewn garment fits. See [`Stage::fit`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// For each part of the body that it covers, the stretch that nine tenths of the cloth there
    /// stay under. The tightest comes first.
    pub stretch: Vec<(&'static str, f32)>,
    /// For each seam of its pattern, the widest gap between the two sides, in metres.
    pub seam_gaps: Vec<f32>,
    /// How far it has slid down since it was sewn, in metres.
    pub slip: f32,
    /// Where it is too tight, has slipped or is tangled, after any warnings of its pattern.
    pub warnings: Vec<String>,
}

impl Stage {
    /// How far the cloth at each of a sewn garment's vertices is stretched past its pattern, along
    /// the tighter of its yarns. Gathered and slack cloth has none.
    pub fn tightness(&self, entity: Entity) -> Option<Vec<f32>> {
        let Tailoring { garment, sewn, .. } = self.set.binding(entity)?.tailoring()?;
        let (Cut { points, triangles, panels, .. }, folds) = (&sewn.cut, self.folds(entity)?);
        let (mut sums, metres) = (vec![(Vec2::ZERO, 0.0); points.len()], self.unit().metres());
        for (panel, cut) in garment.panels().iter().zip(panels) {
            let weft = Vec2::from_angle(panel.grain);
            for corners @ [a, b, c] in
                triangles[cut.triangles.clone()].iter().map(|it| it.map(|v| v as usize))
            {
                let flat = Mat2::from_cols(points[b] - points[a], points[c] - points[a]);
                let length = |yarn: Vec2| {
                    let weights = flat.inverse_or_zero() * yarn;
                    metres
                        * (weights.x * (folds[b] - folds[a]) + weights.y * (folds[c] - folds[a]))
                            .length()
                };
                let (lengths, area) =
                    (Vec2::new(length(weft), length(weft.perp())), flat.determinant());
                corners
                    .iter()
                    .for_each(|&v| sums[v] = (sums[v].0 + area * lengths, sums[v].1 + area));
            }
        }
        Some(
            sums.into_iter().map(|(sum, area)| (sum.max_element() / area - 1.0).max(0.0)).collect(),
        )
    }

    /// How a sewn garment fits as it now lies.
    pub fn fit(&self, entity: Entity) -> Option<Fit> {
        let binding = self.set.binding(entity)?;
        let Tailoring { garment, body, sewn, .. } = binding.tailoring()?;
        let (folds, metres) = (self.folds(entity)?, self.unit().metres());
        // Places go by where the cloth was sewn, so that they hold in any pose.
        let places: Vec<&str> = sewn.positions.iter().map(|&at| body.place_of(at)).collect();
        let mut by_place = BTreeMap::<_, Vec<f32>>::new();
        places
            .iter()
            .zip(self.tightness(entity)?)
            .for_each(|(&place, it)| by_place.entry(place).or_default().push(it));
        by_place.retain(|_, all| all.len() >= FEWEST_VERTICES);
        let typical = |(place, mut all): (_, Vec<f32>)| {
            let rank = (TYPICAL * all.len() as f32) as usize;
            (place, *all.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        let mut stretch: Vec<(&str, f32)> = by_place.into_iter().map(typical).collect();
        stretch.sort_by(|a, b| b.1.total_cmp(&a.1));

        let (name, mut warnings) = (&garment.name, garment.warnings.clone());
        let limits = garment
            .panels()
            .iter()
            .map(|panel| panel.fabric.unwrap_or(binding.fabric).strain_limit);
        let limit = limits.fold(0.0, f32::max) + TOO_TIGHT;
        let limit =
            |place: &str| if place.ends_with("shoulder") { limit + CARRYING } else { limit };
        let tight = stretch
            .iter()
            .filter(|it| it.1 > limit(it.0))
            .map(|it| format!("the {} by {:.0}%", it.0, 100.0 * it.1));
        if let Some(tight) = tight.reduce(|all, next| format!("{all}, {next}")) {
            warnings.push(format!("\"{name}\" is too tight: it is stretched at {tight}"));
        }

        // A hood or a collar falls by right, so the top is that of the cloth which was over the trunk.
        let start = binding.start(self.scene());
        let on_trunk =
            Vec::from_iter((0..folds.len()).filter(|&v| !["head", "neck"].contains(&places[v])));
        let top = |points: &[Vec3]| {
            on_trunk.iter().copied().max_by(|&a, &b| points[a].y.total_cmp(&points[b].y))
        };
        let slip = top(&start)
            .zip(top(&folds))
            .map_or(0.0, |(was, is)| metres * (start[was].y - folds[is].y).max(0.0));
        if let Some(highest) = top(&start).filter(|_| slip > SLIPPED * body.measurements().height) {
            let (place, slip) = (places[highest], 100.0 * slip);
            warnings.push(format!(
                "\"{name}\" does not stay on: it has slid {slip:.0} cm down from the {place}"
            ));
        }

        let touches = self.touches(entity)?;
        let mut tangled = Vec::from_iter(
            (0..folds.len()).filter(|&v| touches[v] == Touch::Crossed).map(|v| places[v]),
        );
        tangled.sort_unstable();
        tangled.dedup();
        warnings.extend(
            (!tangled.is_empty())
                .then(|| format!("\"{name}\" is caught at the {}", tangled.join(", "))),
        );

        let gap = |[a, b]: [u32; 2]| metres * folds[a as usize].distance(folds[b as usize]);
        let seam_gaps = garment
            .seams()
            .iter()
            .map(|&seam| sewn.cut.stitches(seam).map(gap).fold(0.0, f32::max));
        Some(Fit { stretch, seam_gaps: seam_gaps.collect(), slip, warnings })
    }
}
