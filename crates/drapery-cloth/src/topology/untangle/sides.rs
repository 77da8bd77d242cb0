//! Which side of a contour is the wrong one, by global intersection analysis (Baraff et al. 2003).
//!
//! A contour parts each of its two sheets into what lies in front of the other and what lies behind.
//! The lightest of those four parts is drawn back through, at the contour alone, which therefore
//! closes over it like a zip.

use glam::{Vec3, Vec3A};

use super::contours::{Contours, Pair, particles};
use super::effort::Effort;
use super::piercing::{barycentric, unit_normal};
use super::{Escapes, PASSAGES, Passage, Pull, Scene, effort, knots};
use crate::Ray;
use crate::colliders::Solids;
use crate::order::{float_key, sort_by_key};
use crate::solver::frame::Frame;

/// Gives each piece's layer.
pub(super) type Layers<'a> = &'a dyn Fn(usize) -> i32;

/// A part that was being drawn through in the last frame counts for this share of its weight, so
/// that two of like weight do not take turns.
const LOYALTY: f32 = 0.5;
/// The most particles that are weighed for one part. It bounds the cost of a lasting crossing.
const MOST_WEIGHED: usize = 1500;
/// The most places along a contour that are asked which way the body lies.
const MOST_VOTES: usize = 16;

/// What lies of one sheet on one side of the other.
#[derive(Debug, Clone, Copy)]
struct Part {
    sheet: usize,
    in_front: bool,
}

const PARTS: [Part; 4] = [
    Part { sheet: 0, in_front: false },
    Part { sheet: 0, in_front: true },
    Part { sheet: 1, in_front: false },
    Part { sheet: 1, in_front: true },
];

impl Part {
    /// The direction in which it passes back through the other sheet.
    fn way_out(self, scene: Scene, pair: &Pair) -> Vec3 {
        let normal = unit_normal(scene.corners(pair.triangles[1 - self.sheet]));
        if self.in_front { -normal } else { normal }
    }
}

/// A flood fill over one part.
#[derive(Default)]
struct Flood {
    particles: Vec<u32>,
    /// How many of them it has spread from.
    spent: usize,
    weight: f32,
}

#[derive(Default)]
pub(super) struct Sides {
    floods: [Flood; 4],
    /// Per particle and sheet, the last contour whose floods reached it.
    reached: Vec<[u64; 2]>,
    contours_seen: u64,
    /// The passages of the frame before.
    before: Vec<[Passage; PASSAGES]>,
}

impl Sides {
    /// Adds the pulls for every contour, and replaces the passages.
    pub fn choose(
        &mut self,
        scene: Scene,
        contours: &Contours,
        effort: &Effort,
        layers: Option<(Layers, &Solids)>,
        escapes: &mut Escapes,
    ) {
        std::mem::swap(&mut self.before, &mut escapes.passages);
        escapes.passages.clear();
        if contours.pairs.is_empty() {
            return;
        }
        let count = scene.positions.len();
        escapes.passages.resize(count, Default::default());
        self.before.resize(count, Default::default());
        self.reached.resize(count, [0; 2]);
        knots::unfold(scene, contours, effort, escapes);
        for (contour, number) in contours.iter().zip(1..) {
            let is_knotted = |&triangle: &usize| {
                let corner = scene.model.triangles[triangle][0];
                escapes.passages[corner as usize][0].sheet == Passage::KNOT.sheet
            };
            if contour[0].triangles.iter().all(is_knotted)
                || effort.gives_up(particles(scene, contour))
            {
                continue;
            }
            let stated = layers.and_then(|(layers, solids)| under(scene, contour, layers, solids));
            let part = stated.unwrap_or_else(|| self.lightest(scene, contours, contour));
            contour.iter().for_each(|pair| draw_through(scene, pair, part, escapes));
            open_passages(scene, contour, number, part, &mut escapes.passages);
        }
        if escapes.passages.iter().all(|slots| slots[0].sheet == 0) {
            escapes.passages.clear();
        }
    }

    fn lightest(&mut self, scene: Scene, contours: &Contours, contour: &[Pair]) -> Part {
        self.start_floods(scene, contour);
        let is_cut = |sheet| contour.iter().flat_map(Pair::ends).any(|end| end.0 == sheet);
        let bias = PARTS.map(|part| match is_cut(part.sheet) {
            true if self.was_drawn(scene, contour, part) => LOYALTY,
            true => 1.0,
            false => f32::INFINITY,
        });
        let cost = |floods: &[Flood; 4], k: usize| (floods[k].weight + f32::MIN_POSITIVE) * bias[k];
        // Ring by ring, so that where a contour does not part a sheet, each gets the nearer half.
        loop {
            let best =
                (0..4).min_by(|&a, &b| cost(&self.floods, a).total_cmp(&cost(&self.floods, b)));
            let best = best.unwrap_or(0);
            let Flood { particles, spent, .. } = &self.floods[best];
            if *spent == particles.len() || particles.len() > MOST_WEIGHED {
                return PARTS[best];
            }
            (0..4).for_each(|part| self.flood_a_ring(scene, contours, part));
        }
    }

    fn start_floods(&mut self, scene: Scene, contour: &[Pair]) {
        self.contours_seen += 1;
        for flood in &mut self.floods {
            flood.particles.clear();
            (flood.spent, flood.weight) = (0, 0.0);
        }
        let mut seeds = Vec::new();
        for pair in contour {
            for (sheet, piercing) in pair.ends() {
                let ends = piercing.ends(scene.model.triangles[pair.triangles[sheet]]);
                seeds.extend(ends.map(|(p, far, front)| (far, p, 2 * sheet + usize::from(front))));
            }
        }
        // An edge may pass through twice. Each end is on the side that the nearer crossing says.
        sort_by_key(&mut seeds, |seed| float_key(seed.0));
        seeds.into_iter().for_each(|(_, particle, part)| self.reach(scene, particle, part));
    }

    fn reach(&mut self, scene: Scene, particle: u32, part: usize) {
        let reached = &mut self.reached[particle as usize][PARTS[part].sheet];
        if std::mem::replace(reached, self.contours_seen) != self.contours_seen {
            self.floods[part].particles.push(particle);
            self.floods[part].weight += scene.weight(particle);
        }
    }

    fn flood_a_ring(&mut self, scene: Scene, contours: &Contours, part: usize) {
        let flood = &mut self.floods[part];
        for index in std::mem::replace(&mut flood.spent, flood.particles.len())..flood.spent {
            let particle = self.floods[part].particles[index];
            for next in scene.model.around(particle) {
                let is_new = self.reached[next as usize][PARTS[part].sheet] != self.contours_seen;
                if is_new && !contours.cuts(particle, next) {
                    self.reach(scene, next, part);
                }
            }
        }
    }

    fn was_drawn(&self, scene: Scene, contour: &[Pair], part: Part) -> bool {
        let agreement = |pair: &Pair| {
            let corners = scene.model.triangles[pair.triangles[part.sheet]];
            let before = corners.iter().flat_map(|&particle| self.before[particle as usize]);
            before.map(|passage| passage.direction).sum::<Vec3>().dot(part.way_out(scene, pair))
                / 3.0
        };
        contour.iter().map(agreement).sum::<f32>() > 0.3 * contour.len() as f32
    }
}

/// The part of an outer layer that lies under an inner one; `None` within one layer.
fn under(scene: Scene, contour: &[Pair], layers: Layers, solids: &Solids) -> Option<Part> {
    let Scene { model, positions, frame } = scene;
    let pieces = contour[0].triangles.map(|t| model.piece_of[model.triangles[t][0] as usize]);
    let [first, second] = pieces.map(layers);
    let outer = (first != second).then_some(usize::from(second > first))?;
    let places = contour.iter().step_by(contour.len().div_ceil(MOST_VOTES)).map(|pair| {
        let corners = scene.corners(pair.triangles[1 - outer]);
        Ray::new(corners.iter().sum::<Vec3>() / 3.0, unit_normal(corners))
    });

    // Inward is toward the nearer collider. With none, it is toward the inner piece's middle, or down.
    let nearness = |ray: Ray| nearness(frame, solids, &ray);
    let by_colliders: f32 = places
        .clone()
        .map(|ray| nearness(ray) - nearness(Ray::new(ray.origin, -ray.direction)))
        .sum();
    let own = positions.iter().zip(&model.piece_of).filter(|it| *it.1 == pieces[1 - outer]);
    let middle = own.clone().map(|it| *it.0).sum::<Vec3>() / own.count() as f32
        + 0.1 * model.extent * frame.settings.gravity.normalize_or(Vec3::NEG_Y);
    let by_shape: f32 = places.map(|ray| ray.direction.dot(middle - ray.origin)).sum();
    let faces_inward = if by_colliders != 0.0 { by_colliders > 0.0 } else { by_shape > 0.0 };
    Some(Part { sheet: outer, in_front: faces_inward })
}

/// From 1 for a collider at the ray's origin, to 0 for none within a quarter of the cloth's size.
fn nearness(frame: &Frame, solids: &Solids, ray: &Ray) -> f32 {
    let planes = frame.obstacles.planes.iter().filter_map(|plane| {
        let descent = -plane.normal.dot(ray.direction.into());
        (descent > 0.0).then(|| (plane.normal.dot(ray.origin.into()) - plane.offset) / descent)
    });
    let distance = planes.chain(solids.distance_along(ray)).fold(f32::MAX, f32::min);
    (1.0 - distance / (0.25 * frame.model.extent)).max(0.0)
}

/// Pulls the corner that is farthest on the wrong side against the triangle that it has crossed.
fn draw_through(scene: Scene, pair: &Pair, part: Part, escapes: &mut Escapes) {
    let [ours, theirs] = [part.sheet, 1 - part.sheet].map(|sheet| pair.triangles[sheet]);
    let ends = pair.ends().map(|(sheet, end)| end.point(scene.corners(pair.triangles[sheet])));
    let (sum, count) = ends.fold((Vec3::ZERO, 0.0), |(sum, count), end| (sum + end, count + 1.0));
    let (middle, direction) = (sum / count, part.way_out(scene, pair));
    let depths = Vec3::from(scene.corners(ours).map(|corner| direction.dot(middle - corner)));

    let vertex = scene.model.triangles[ours][depths.max_position()];
    let ([a, b, c], weights) =
        (scene.model.triangles[theirs], -barycentric(middle, scene.corners(theirs)));
    escapes.pulls.push(Pull {
        particles: [vertex, a, b, c],
        weights: [1.0, weights.x, weights.y, weights.z],
        direction: direction.into(),
        speed: effort::speed(
            depths.max_element() + scene.model.materials[vertex as usize].self_gap,
        ),
        surface_velocity: Vec3A::ZERO,
        strength: 0.0,
    });
}

/// Lets both sheets pass at a contour.
fn open_passages(
    scene: Scene,
    contour: &[Pair],
    number: u32,
    part: Part,
    passages: &mut [[Passage; PASSAGES]],
) {
    let mut opened = Vec::new();
    for pair in contour {
        let way = part.way_out(scene, pair);
        for (side, direction) in [(part.sheet, way), (1 - part.sheet, -way)] {
            let sheet = 2 * number + side as u32;
            for particle in scene.model.triangles[pair.triangles[side]] {
                let slots = &mut passages[particle as usize];
                if let Some(slot) = slots.iter_mut().find(|it| it.sheet == sheet || it.sheet == 0) {
                    opened.extend((slot.sheet == 0).then_some(particle));
                    *slot = Passage { direction: slot.direction + direction, sheet };
                }
            }
        }
    }
    for particle in opened {
        let slots = passages[particle as usize].iter_mut();
        slots.for_each(|slot| slot.direction = slot.direction.normalize_or_zero());
    }
}
