//! The built-in figure with clothes of its own and more clips, as an artist would export it.

use std::f32::consts::TAU;
use std::sync::Arc;

use drapery::cloth::Fabric;
use drapery::glam::{Quat, Vec2, Vec3, Vec4};
use drapery::{Bake, Baked, Channel, Clip, Curve, Entity, Geometry, Influences, Interpolation};
use drapery::{Mesh, Model, Node, NodeProperty, Primitive, Scene, Stage, Target, WearSpec};
use drapery::{builtin, gltf};

use crate::props::drawn;

/// A surface of `at(u, v)`, with those as its texture coordinates.
pub fn grid([columns, rows]: [u32; 2], at: impl Fn(f32, f32) -> Vec3) -> Geometry {
    let width = columns + 1;
    let uv =
        |i: u32| Vec2::new((i % width) as f32 / columns as f32, (i / width) as f32 / rows as f32);
    let uvs: Vec<Vec2> = (0..width * (rows + 1)).map(uv).collect();
    let cells = (0..width * rows).filter(|i| i % width < columns);
    let triangles = cells.flat_map(|i| [[i, i + width, i + 1], [i + 1, i + width, i + width + 1]]);
    Geometry::from_triangles(uvs.iter().map(|uv| at(uv.x, uv.y)).collect(), triangles.collect())
        .with_uvs(uvs)
}

/// The point of a flared skirt that is `v` of the way down, and `out` metres off it.
pub fn skirt_point(u: f32, v: f32, out: f32) -> Vec3 {
    let (sin, cos) = (TAU * u.fract()).sin_cos();
    let (x, z) = (0.175 + 0.015 * v + out, 0.135 + 0.13 * v + out);
    Vec3::new(x * sin, 1.02 - 0.45 * v, z * cos)
}

/// A band of that skirt, on the hips.
pub fn skirt(cells: [u32; 2], [top, bottom]: [f32; 2]) -> Geometry {
    on_joint(0, grid(cells, |u, v| skirt_point(u, top + v * (bottom - top), 0.0)))
}

/// Four cells by six, on the chest.
pub fn cape() -> Geometry {
    on_joint(
        1,
        grid([4, 6], |u, v| {
            Vec3::new((0.5 - u) * (0.24 + 0.2 * v), 1.42 - 0.7 * v, -0.125 - 0.2 * v)
        }),
    )
}

/// A patch just off the front of the skirt.
pub fn pocket() -> Geometry {
    on_joint(0, grid([2, 2], |u, v| skirt_point(0.02 + 0.05 * u, 0.6 + 0.2 * v, 0.004)))
}

pub fn on_joint(joint: u16, mut geometry: Geometry) -> Geometry {
    let count = geometry.positions.len();
    geometry.influences =
        vec![Influences { joints: vec![[joint, 0, 0, 0]; count], weights: vec![Vec4::X; count] }];
    geometry
}

pub fn mesh(parts: impl IntoIterator<Item = Geometry>) -> Mesh {
    Mesh::new(parts.into_iter().map(|geometry| Primitive::new(geometry).unwrap()))
}

pub fn channel(
    node: usize,
    property: NodeProperty,
    interpolation: Interpolation,
    times: &[f32],
    values: &[f32],
) -> Channel {
    Channel {
        target: Target::Node(node, property),
        curve: Curve::new(interpolation, times, values).unwrap(),
    }
}

/// The number of the first garment's node.
pub fn first_garment() -> usize {
    builtin::figure().nodes.len()
}

/// Its clips are `Walk`; `Travel`, the same at 1.5 m/s; `Cut`, which jumps 3 m at 0.2 s; `Dash`, at
/// 12 m/s; `Twist`, an action; `Bow`, which ends bent; `Pose`, of no length; and `more`.
pub fn dressed(garments: Vec<(&str, Mesh)>, more: Vec<Clip>) -> Model {
    use {Interpolation::*, NodeProperty::*};
    let mut data = drapery::ModelData::clone(&builtin::figure());
    for (name, mesh) in garments {
        let mut node = Node::default();
        node.skin = (!mesh.primitives[0].geometry().influences.is_empty()).then_some(0);
        (node.name, node.mesh) = (name.to_owned(), Some(mesh.into()));
        data.nodes.push(node);
    }
    let hips = |how, times: &[f32], z: &[f32]| {
        channel(0, Translation, how, times, &Vec::from_iter(z.iter().flat_map(|&z| [0.0, 0.95, z])))
    };
    let chest = |times: &[f32], turns: &[Quat]| {
        channel(
            1,
            Rotation,
            Linear,
            times,
            &Vec::from_iter(turns.iter().flat_map(|it| it.to_array())),
        )
    };
    let mut travel = data.clips[0].channels.clone();
    travel.retain(|it| it.target != Target::Node(0, Translation));
    travel.push(hips(Linear, &[0.0, 1.2], &[0.0, 1.8]));
    let (straight, turned, bent) =
        (Quat::IDENTITY, Quat::from_rotation_y(0.8), Quat::from_rotation_x(0.7));
    let clips = [
        Clip::new("Travel", travel),
        Clip::new("Cut", vec![hips(Step, &[0.0, 0.2, 0.5], &[0.0, 3.0, 3.0])]),
        Clip::new("Dash", vec![hips(Linear, &[0.0, 0.1, 0.4, 0.6], &[0.0, 0.0, 3.6, 3.6])]),
        Clip::new(
            "Twist",
            vec![chest(
                &[0.0, 0.1, 0.3, 0.5, 0.8],
                &[straight, straight, turned, straight, straight],
            )],
        ),
        Clip::new("Bow", vec![chest(&[0.0, 0.5], &[straight, bent])]),
        Clip::new("Pose", vec![chest(&[0.0], &[bent])]),
    ];
    data.clips.extend(clips.into_iter().chain(more).map(Arc::new));
    data.source = None;
    let mut scene = Scene::new();
    scene.instantiate(&Model::new(data).unwrap());
    gltf::from_bytes(gltf::to_glb(&scene).unwrap()).unwrap()
}

/// A model on a stage, and a way to play it.
pub struct Cast {
    pub stage: Stage,
    pub model: Model,
    pub root: Entity,
}

impl Cast {
    pub fn new(model: Model) -> Self {
        let mut stage = Stage::new();
        Self { root: stage.add_model(&model), stage, model }
    }

    pub fn reopened(baked: &Baked) -> Self {
        Self::new(gltf::from_bytes(baked.writer().to_glb().unwrap()).unwrap())
    }

    pub fn find(&self, name: &str) -> Entity {
        self.stage.scene().find(name).unwrap()
    }

    pub fn wear(&mut self, name: &str) -> Entity {
        let garment = self.find(name);
        self.stage.wear(garment, WearSpec::default(), Fabric::COSTUME).unwrap();
        garment
    }

    pub fn seek(&mut self, clip: &str, time: f32) {
        let player = self.stage.player_mut(self.root).unwrap();
        player.play(self.model.clip(clip).unwrap());
        player.seek(time);
        self.stage.step(0.0).unwrap();
    }

    /// A mesh's vertices as they are drawn, seen from a joint.
    pub fn seen_from(&self, joint: &str, mesh: &str) -> Vec<Vec3> {
        let back = self.stage.scene().world_matrix(self.find(joint)).unwrap().inverse();
        drawn(self.stage.scene(), self.find(mesh))
            .into_iter()
            .map(|at| back.transform_point3(at))
            .collect()
    }

    pub fn at(&mut self, mesh: &str, clip: &str, time: f32) -> Vec<Vec3> {
        self.seek(clip, time);
        drawn(self.stage.scene(), self.find(mesh))
    }

    pub fn bake(&mut self, clips: &[&str], edit: impl FnOnce(&mut Bake)) -> Baked {
        let (mut bake, clips) = (
            Bake::default(),
            Vec::from_iter(clips.iter().map(|it| self.model.clip(it).unwrap().clone())),
        );
        edit(&mut bake);
        pollster::block_on(bake.run_clips(&mut self.stage, self.root, &clips, |_| ())).unwrap()
    }
}
