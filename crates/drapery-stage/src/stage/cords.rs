//! Cords and bands that tighten round a cloth.
//!
//! A taut cord lies on the convex hull of what it goes round. Here it is a solid that closes from
//! the hull of the cloth as that starts to the hull that it ends on. Both are sampled in the same
//! directions, so every blend of the two is convex as well.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use drapery_cloth::Fabric;
use drapery_geom::smooth_normals;
use drapery_scene::{
    Channel, Clip, Curve, Entity, Geometry, Interpolation, Mesh, Model, ModelData,
};
use drapery_scene::{MorphTarget, Node, NodeProperty, Primitive, Target};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::{Set, Stage};
use crate::error::{Error, Result, ensure};
use crate::{Color, Look};

const DIRECTIONS: usize = 48;
const SIDES: usize = 10;
/// The room under a rope for the cloth and the gaps that it keeps, and round cloth that is not yet
/// held, in cells.
const ROOM: f32 = 0.55;
const SLACK: f32 = 1.0;
/// How thick each layer of bunched cloth is, in cells.
const PACKING: f32 = 0.25;
/// Cloth must slide under a cord as that takes it in.
const FRICTION: f32 = 0.02;

/// A cord to [tie](Stage::tie) round a cloth. Lengths are in scene units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cord {
    /// Where it ends up.
    pub path: CordPath,
    /// Half its thickness; `None` is 6 mm, or for a band 2 mm.
    pub radius: Option<f32>,
    /// Makes it a flat band this wide.
    pub width: Option<f32>,
    /// `None` is the colour of hemp.
    pub color: Option<Color>,
    /// The [times](Stage::time) at which it starts to tighten, and is tight.
    pub tighten: [f32; 2],
}

/// Where a [`Cord`] is when it is tight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CordPath {
    /// A level loop, as a curtain's tie-back is.
    Round {
        /// Its middle.
        center: Vec3,
        /// Its length.
        girth: f32,
    },
    /// From one point to another, over the solids between them and the cloth on those.
    Over(Vec3, Vec3),
}

impl Cord {
    /// A rope that gives the cloth a second to land, and two more to be drawn in.
    pub fn new(path: CordPath) -> Self {
        Self { path, radius: None, width: None, color: None, tighten: [1.0, 3.0] }
    }
}

/// A point of a cord in its plane, slack and then tight, and the direction that is outward there.
type Station = ([Vec2; 2], Vec2);

/// The two points at which each of these triangles crosses the XY plane, if it does.
fn section(triangles: impl Iterator<Item = [Vec3; 3]>) -> Vec<Vec2> {
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges
        .filter(|(a, b)| (a.z < 0.0) != (b.z < 0.0))
        .map(|(a, b)| a.lerp(b, a.z / (a.z - b.z)).xy())
        .collect()
}

fn farthest(points: &[Vec2], toward: Vec2) -> Vec2 {
    points
        .iter()
        .copied()
        .max_by(|a, b| a.dot(toward).total_cmp(&b.dot(toward)))
        .unwrap_or_default()
}

impl CordPath {
    /// From the cord's own plane, XY, to the scene.
    fn plane(self) -> Result<Affine3A> {
        let (x, y, origin) = match self {
            Self::Round { center, girth } => {
                ensure(girth > 0.0 && girth.is_finite(), "a cord's girth must be more than zero")?;
                (Some(Vec3::X), Vec3::NEG_Z, center)
            }
            Self::Over(from, to) => ((to - from).with_y(0.0).try_normalize(), Vec3::Y, from),
        };
        let x = x.filter(|_| origin.is_finite());
        let x = x.ok_or_else(|| {
            Error::invalid("a cord's ends must be finite, and not one above the other")
        })?;
        Ok(Affine3A::from_cols(x.into(), y.into(), x.cross(y).into(), origin.into()))
    }
}

impl Set {
    fn stations(&self, cloth: Entity, path: CordPath, radius: f32) -> Result<Vec<Station>> {
        let (binding, to_plane) = (&self.bindings[self.index_of(cloth)?], path.plane()?.inverse());
        let flatten = |triangle: [Vec3; 3]| triangle.map(|at| to_plane.transform_point3(at));
        let start = binding.start(&self.scene);
        let triangles = || binding.rest.triangles().iter().map(|it| it.map(|v| start[v as usize]));
        let area: f32 = triangles().map(|[a, b, c]| (b - a).cross(c - a).length()).sum();
        let (cell, mut loose) =
            ((area / triangles().len() as f32).sqrt(), section(triangles().map(flatten)));
        ensure(
            !loose.is_empty(),
            "the cord would miss the cloth, which it must go round as that starts",
        )?;

        let (core, offset, turn) = match path {
            CordPath::Round { girth, .. } => {
                let width: f32 = loose.chunks_exact(2).map(|ends| ends[0].distance(ends[1])).sum();
                let least = (2.0 * TAU * width * PACKING * cell).sqrt();
                ensure(
                    girth >= least,
                    format_args!(
                        "the cloth needs a girth of {least:.3} or more, or else finer cells"
                    ),
                )?;
                (vec![Vec2::ZERO], girth / TAU + radius, TAU)
            }
            CordPath::Over(_, to) => {
                let (end, scene) =
                    (to_plane.transform_point3(to).xy(), self.scene_with_barriers()?);
                let (subject, mut core) = (self.subject_in(&scene, None), Vec::new());
                for (solid, part) in subject.drawables(&scene) {
                    let placed =
                        solid.placements().iter().flat_map(|it| solid.placed_triangles(part, it));
                    core.extend(section(placed.map(flatten)));
                }
                core.retain(|point| 0.0 < point.x && point.x < end.x);
                ([core, vec![Vec2::ZERO, end]].concat(), ROOM * cell + radius, PI)
            }
        };
        loose.extend(&core);
        let station = |step: usize| {
            let out = Vec2::from_angle(turn * step as f32 / DIRECTIONS as f32);
            let tight = farthest(&core, out) + offset * out;
            let slack = farthest(&loose, out) + (SLACK * cell + radius) * out;
            ([if (slack - tight).dot(out) > 0.0 { slack } else { tight }, tight], out)
        };
        let mut stations = Vec::from_iter((0..=DIRECTIONS).map(station));
        if turn < TAU {
            // A rope's ends go down to the height of its anchors, even while it is slack.
            let grounded = |([slack, tight], out): Station| {
                ([slack, tight].map(|at| at.with_y(tight.y - offset)), out)
            };
            stations.push(grounded(stations[DIRECTIONS]));
            stations.insert(0, grounded(stations[0]));
        }
        Ok(stations)
    }
}

/// A tube through the tight stations, with a morph target that slackens it.
fn tube(stations: &[Station], plane: Affine3A, section: Vec2) -> Geometry {
    let (mut shapes, mut uvs, mut triangles) = ([Vec::new(), Vec::new()], Vec::new(), Vec::new());
    let mut length = 0.0;
    for (index, (points, out)) in stations.iter().enumerate() {
        length += points[1].distance(stations[index.saturating_sub(1)].0[1]);
        for side in 0..=SIDES {
            let round = section * Vec2::from_angle(TAU * (side % SIDES) as f32 / SIDES as f32);
            for (shape, point) in shapes.iter_mut().zip(points) {
                shape.push(plane.transform_point3((point + round.x * out).extend(round.y)));
            }
            let (c, back) = (uvs.len() as u32, SIDES as u32 + 1);
            uvs.push(Vec2::new(length, PI * section.element_sum() * side as f32 / SIDES as f32));
            if index > 0 && side < SIDES {
                triangles.extend([[c - back, c, c + 1], [c - back, c + 1, c + 1 - back]]);
            }
        }
    }
    let ([slack, tight], mut target) = (shapes, MorphTarget::default());
    target.positions = slack.iter().zip(&tight).map(|(slack, tight)| slack - tight).collect();
    let normals = smooth_normals(&tight, &triangles);
    let mut geometry =
        Geometry::from_triangles(tight, triangles).with_normals(normals).with_uvs(uvs);
    geometry.morph_targets.push(target);
    geometry
}

impl Stage {
    /// Ties a cord round a cloth, and returns the root of its model. It goes when the cloth does.
    ///
    /// # Errors
    /// A length or a time is out of range, or the cord would not go round the cloth as that starts.
    pub fn tie(&mut self, cloth: Entity, cord: Cord) -> Result<Entity> {
        let (metres, [from, until]) = (self.unit().metres(), cord.tighten);
        let radius =
            cord.radius.unwrap_or(if cord.width.is_some() { 0.002 } else { 0.006 } / metres);
        let section = Vec2::new(radius, cord.width.map_or(radius, |width| width / 2.0));
        ensure(
            section.is_finite()
                && section.min_element() > 0.0
                && section.max_element() * metres <= 0.5,
            "a cord must be more than 0 and at most 1 m thick and wide",
        )?;
        ensure(
            0.0 <= from && from < until && until <= 3600.0,
            "a cord must start to tighten before it is tight, between 0 and 3600 s",
        )?;

        let geometry =
            tube(&self.set.stations(cloth, cord.path, radius)?, cord.path.plane()?, section);
        let look = Look::dyed(cord.color.unwrap_or(Color::hex(0xc8a977)));
        let material = match cord.width {
            Some(_) => look.woven(Fabric::CANVAS, Vec2::splat(metres)),
            None => look.twisted(TAU * radius),
        };
        let (mut data, mut node) = (ModelData::default(), Node::default());
        let mesh = Mesh::from(Primitive::new(geometry)?.with_material(material));
        (node.name, node.mesh) = ("cord".to_owned(), Some(Arc::new(mesh)));
        data.nodes.push(node);
        let curve =
            Curve::new(Interpolation::CubicSpline, [from, until], [0.0, 1.0, 0.0, 0.0, 0.0, 0.0])?;
        let channel = Channel { target: Target::Node(0, NodeProperty::MorphWeights), curve };

        let root = self.add_model(&Model::new(data)?);
        self.set.cords.insert(root, (cloth, cord));
        self.cue(root, &Arc::new(Clip::new("tighten", vec![channel])))?;
        self.set_friction(root, Some(FRICTION)).map(|()| root)
    }

    /// The cords round a cloth, each with the root of its model.
    pub fn cords(&self, cloth: Entity) -> impl Iterator<Item = (Entity, Cord)> {
        let ours = self
            .set
            .cords
            .iter()
            .filter(move |(root, it)| it.0 == cloth && self.scene().contains(**root));
        ours.map(|(&root, &(_, cord))| (root, cord))
    }
}
