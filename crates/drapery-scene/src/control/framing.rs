//! Fits the picture to the outline of a set of points.

use drapery_geom::Aabb;
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::{Lens, Viewpoint};
use crate::{Entity, Scene};

/// How far off centre a subject may be left, in halves of its frame.
const CENTRED: f32 = 2e-4;
const MOST_ROUNDS: usize = 16;

/// Calls the function that it is given with each of some points.
type Points<'a> = dyn Fn(&mut dyn FnMut(Vec3)) + 'a;

/// `aspect` is the picture's width over its height. `fill` is the share of its width or height,
/// whichever is reached first, that the subject takes; 1 touches the edges. The direction of view
/// is kept. Each returns `None` if there is nothing to frame.
impl Viewpoint {
    /// Frames the outline of what these entities and their descendants draw.
    pub fn framing_entities(
        self,
        scene: &Scene,
        entities: impl IntoIterator<Item = Entity>,
        aspect: f32,
        fill: f32,
    ) -> Option<Self> {
        let subtrees = entities.into_iter().flat_map(|entity| scene.subtree_drawables(entity));
        let drawables: Vec<_> = subtrees.collect();
        self.framing_points(aspect, fill, &|visit| {
            drawables.iter().for_each(|drawable| drawable.for_each_point(&mut *visit));
        })
    }

    /// Frames the outline of a box.
    pub fn framing_box(self, bounds: Aabb, aspect: f32, fill: f32) -> Option<Self> {
        self.framing_points(aspect, fill, &|visit| bounds.corners().for_each(visit))
    }

    /// Frames the outline of the points that `points` visits. It is called several times.
    pub fn framing_points(self, aspect: f32, fill: f32, points: &Points<'_>) -> Option<Self> {
        let slopes = Vec2::new(aspect, 1.0) * self.slope() * fill;
        if !(slopes.is_finite() && slopes.min_element() > 0.0) {
            return None;
        }
        // Work along the eye's axes, from a point of the subject so that precision is not lost.
        let to_eye = Mat3::from_quat(self.rotation().inverse());
        let mut origin = None;
        points(&mut |point| origin = origin.or(point.is_finite().then_some(point)));
        let origin = origin?;
        let local = |visit: &mut dyn FnMut(Vec3)| {
            points(&mut |point| {
                if point.is_finite() {
                    visit(to_eye * (point - origin));
                }
            });
        };
        let mut bounds = Aabb::EMPTY;
        local(&mut |point| bounds = bounds.with_point(point));
        let middle = bounds.center()?;
        let eye = match self.lens {
            _ if bounds.diagonal() == 0.0 => middle + Vec3::Z * self.distance,
            Lens::Perspective => fit_perspective(local, slopes, &bounds),
            Lens::Orthographic => {
                let distance = (bounds.size().xy() / 2.0 / slopes).max_element();
                middle + Vec3::Z * distance.max(bounds.diagonal() * 1e-3)
            }
        };
        let target = origin + self.rotation() * eye.with_z(middle.z);
        Some(Self { target, distance: eye.z - middle.z, ..self })
    }
}

/// The nearest eye, looking along -Z, that has every point within `slopes` and centred.
fn fit_perspective(points: impl Fn(&mut dyn FnMut(Vec3)), slopes: Vec2, bounds: &Aabb) -> Vec3 {
    // Push each side of the pyramid in until it touches. Opposite sides meet at the eye.
    let touch = |slopes: Vec2| {
        let (mut high, mut low) = (Vec2::MIN, Vec2::MIN);
        points(&mut |p| {
            high = high.max(p.z * slopes + p.xy());
            low = low.max(p.z * slopes - p.xy());
        });
        ((high - low) / 2.0, (high + low) / (2.0 * slopes))
    };
    let (mut across, depths) = touch(slopes);
    // Something that points at the eye would let it come right up against the tip.
    let depth = depths.max_element().max(bounds.max().z + bounds.diagonal() * 0.05);
    // One pair of sides has room to spare. Narrowing it until it also meets at this depth centres
    // the subject; each round measures the outline from the last centre.
    for _ in 0..MOST_ROUNDS {
        let (mut high, mut low) = (Vec2::MIN, Vec2::MAX);
        points(&mut |p| {
            let seen = (p.xy() - across) / (depth - p.z);
            (high, low) = (high.max(seen), low.min(seen));
        });
        if ((high + low) / slopes).abs().max_element() < CENTRED {
            break;
        }
        across = touch(((high - low) / 2.0).min(slopes)).0;
    }
    across.extend(depth)
}
