//! The hands that keep a garment up while it is sewn.

use drapery_geom::components;
use drapery_pattern::{Cut, EdgeId, Garment, Hold, Part};
use glam::{Vec3, Vec3A};

use crate::body::Landmarks;
use crate::layout::Layout;

/// Each trouser leg keeps this many metres to its own side of the middle.
const LEG_PARTING: f32 = 0.002;
/// Free edges that are within this many metres of a garment's highest are its top.
const TOP: f32 = 0.04;

/// The box that a vertex is kept in, and perhaps a plane that it is kept in front of.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub min: Vec3A,
    pub max: Vec3A,
    /// The plane's normal, and its distance from the origin.
    pub plane: Option<(Vec3A, f32)>,
}

impl Limits {
    pub const NONE: Self = Self { min: Vec3A::MIN, max: Vec3A::MAX, plane: None };

    fn keep_above(&mut self, level: f32) {
        self.min.y = self.min.y.max(level);
    }

    fn keep_within(&mut self, x: f32) {
        (self.min.x, self.max.x) = (self.min.x.max(-x), self.max.x.min(x));
    }

    /// What two vertices that are sewn together are kept in.
    pub fn and(self, other: Self) -> Self {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        Self {
            min: min.min(min.midpoint(max)),
            max: max.max(min.midpoint(max)),
            plane: self.plane.or(other.plane),
        }
    }

    /// The nearest point to `at` that is within them.
    pub fn nearest(&self, at: Vec3A) -> Vec3A {
        let behind = |(normal, offset): (Vec3A, f32)| (offset - normal.dot(at)).max(0.0) * normal;
        (at + self.plane.map_or(Vec3A::ZERO, behind)).max(self.min).min(self.max)
    }
}

/// The limits of each vertex.
pub(crate) fn limits(
    garment: &Garment,
    cut: &Cut,
    layout: &Layout,
    body: &Landmarks,
) -> Vec<Limits> {
    let (start, mut limits) = (&layout.positions, vec![Limits::NONE; cut.points.len()]);
    let joined = garment.seams().iter().map(|seam| seam.edges.map(|id| id.panel as u32));
    let piece_of = components(cut.panels.len(), joined);
    let mut is_held = vec![false; piece_of.len()];
    let vertices = |id: EdgeId| cut.along(id).iter().map(|&vertex| vertex as usize);
    let top_of = |id: EdgeId| vertices(id).map(|vertex| start[vertex].y).fold(f32::MIN, f32::max);
    let outermost = body.shoulder_tip.x - 0.02 * body.height;

    // A seam that is to close over a shoulder must not sink and close through the chest.
    for &seam in garment
        .seams()
        .iter()
        .filter(|it| it.edges.iter().all(|id| !matches!(layout.parts[id.panel], Part::Arm(_))))
    {
        for pair in cut.stitches(seam).map(|pair| pair.map(|vertex| vertex as usize)) {
            let [a, b] = pair.map(|vertex| start[vertex]);
            let is_over_shoulder = a.y.min(b.y) > body.armpit.y.midpoint(body.shoulder_tip.y)
                && a.x.abs().max(b.x.abs()) < body.shoulder_tip.x
                && (a.z - b.z).abs() > 0.1 * body.height;
            if is_over_shoulder {
                pair.iter().for_each(|&vertex| limits[vertex].keep_above(body.shoulder_tip.y));
                is_held[piece_of[seam.edges[0].panel] as usize] = true;
            }
        }
    }

    let all = cut
        .panels
        .iter()
        .enumerate()
        .flat_map(|(panel, it)| (0..it.edges.len()).map(move |edge| EdgeId { panel, edge }));
    let is_free = |id: &EdgeId| !garment.seams().iter().any(|seam| seam.edges.contains(id));
    for id in all.clone() {
        let level = match garment.edge(id).hold {
            Some(Hold::Neck) => {
                vertices(id).for_each(|v| {
                    limits[v].keep_within(
                        start[v].x.abs().clamp(body.neck_base.x, outermost.max(body.neck_base.x)),
                    )
                });
                continue;
            }
            Some(Hold::Chest) => body.armpit.y - 0.01 * body.height,
            Some(Hold::Waist) if is_free(&id) => body.waist,
            _ => continue,
        };
        vertices(id).for_each(|vertex| limits[vertex].keep_above(level.min(top_of(id))));
        is_held[piece_of[id.panel] as usize] = true;
    }

    // Anything else hangs by its top, from where it starts.
    let loose: Vec<EdgeId> =
        all.filter(|id| is_free(id) && !is_held[piece_of[id.panel] as usize]).collect();
    let height = |id: EdgeId| {
        vertices(id).map(|vertex| start[vertex].y).sum::<f32>() / cut.along(id).len() as f32
    };
    for &id in &loose {
        let same_piece = loose.iter().filter(|other| piece_of[other.panel] == piece_of[id.panel]);
        if same_piece.into_iter().all(|&other| height(other) < height(id) + TOP) {
            vertices(id).for_each(|vertex| limits[vertex].keep_above(height(id)));
        }
    }

    for (mesh, part) in cut.panels.iter().zip(&layout.parts) {
        if let Part::Leg(side) = part {
            for limits in &mut limits[mesh.vertices.clone()] {
                *(if side.sign() > 0.0 { &mut limits.min.x } else { &mut limits.max.x }) =
                    side.sign() * LEG_PARTING;
            }
        }
    }
    thread_arms(garment, cut, layout, body, &mut limits);
    limits
}

/// Keeps each seam that runs along a sleeve on its own side of the arm, over it or under it. A narrow
/// cuff would otherwise close beside the arm.
fn thread_arms(
    garment: &Garment,
    cut: &Cut,
    layout: &Layout,
    body: &Landmarks,
    limits: &mut [Limits],
) {
    let start = |vertex: u32| layout.positions[vertex as usize];
    for &seam in garment.seams() {
        let [Part::Arm(side), Part::Arm(_)] = seam.edges.map(|id| layout.parts[id.panel]) else {
            continue;
        };
        let (arm, line) = (body.arm(side), cut.along(seam.edges[0]));
        let across = arm.direction.cross(Vec3::Z).normalize();
        // The outline runs anticlockwise, so its panel lies to the left of it.
        let run = start(line[line.len() - 1]) - start(line[0]);
        let [a, b, c] = cut.triangles[cut.panels[seam.edges[0].panel].triangles.start].map(start);
        let outward = run.cross((b - a).cross(c - a)).normalize_or_zero().dot(across);
        let is_through = cut
            .stitches(seam)
            .all(|[a, b]| (start(a).z - arm.root.z) * (start(b).z - arm.root.z) < 0.0);
        if is_through && outward.abs() > 0.6 && seam.edges[0].panel != seam.edges[1].panel {
            let normal = outward.signum() * across;
            let plane = Some((normal.into(), normal.dot(arm.root) + 0.012 * body.height));
            cut.stitches(seam).flatten().for_each(|vertex| limits[vertex as usize].plane = plane);
        }
    }
}
