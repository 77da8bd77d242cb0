//! Joints that walk on the spot, for the built-in figures.

use std::f32::consts::TAU;
use std::sync::Arc;

use drapery_scene::{Channel, Clip, Curve, Geometry, Interpolation, LocalTransform, Material};
use drapery_scene::{
    Mesh, Model, ModelData, Node, NodeProperty, Primitive, Skin, Target, Transform,
};
use glam::{Affine3A, Quat, Vec3};

use super::model_of;

/// The seconds that two steps take, and the keys in them.
const STRIDE: f32 = 1.2;
const KEYS: usize = 36;

#[derive(Default)]
pub(super) struct Skeleton {
    data: ModelData,
    /// Each bone's place at rest.
    pivots: Vec<Vec3>,
    channels: Vec<Channel>,
}

impl Skeleton {
    /// Adds a joint that turns with the stride's phase, and returns its number.
    pub fn bone(
        &mut self,
        name: &str,
        parent: Option<usize>,
        pivot: Vec3,
        turn: impl Fn(f32) -> Quat,
    ) -> usize {
        let (index, mut node) = (self.pivots.len(), Node::default());
        let offset = pivot - parent.map_or(Vec3::ZERO, |parent| self.pivots[parent]);
        node.name = name.to_owned();
        node.transform = LocalTransform::Parts(Transform::from_translation(offset));
        self.data.nodes.push(node);
        self.pivots.push(pivot);
        if let Some(parent) = parent {
            self.data.nodes[parent].children.push(index);
        }
        self.animate(index, NodeProperty::Rotation, |phase| turn(phase).to_array());
        index
    }

    pub fn animate<const N: usize>(
        &mut self,
        bone: usize,
        property: NodeProperty,
        value: impl Fn(f32) -> [f32; N],
    ) {
        let shares = || (0..=KEYS).map(|key| key as f32 / KEYS as f32);
        let times: Vec<f32> = shares().map(|share| STRIDE * share).collect();
        let values: Vec<f32> = shares().flat_map(|share| value(TAU * share)).collect();
        let curve =
            Curve::new(Interpolation::Linear, times, values).expect("the keys are in order");
        self.channels.push(Channel { target: Target::Node(bone, property), curve });
    }

    /// A model whose skinned mesh has its own `name`, with a clip named `Walk`.
    pub fn finish(self, name: &'static str, geometry: Geometry, material: Material) -> Model {
        let Self { mut data, pivots, channels } = self;
        let primitive = Primitive::new(geometry).expect("the figure is finite");
        let mut node = Node::default();
        (node.name, node.skin) = (name.to_owned(), Some(0));
        node.mesh = Some(Arc::new(Mesh::from(primitive.with_material(material))));
        data.nodes.push(node);
        let unbind: Vec<_> =
            pivots.iter().map(|&pivot| Affine3A::from_translation(-pivot)).collect();
        data.skins.push(Skin::new((0..pivots.len()).collect(), unbind));
        data.clips.push(Arc::new(Clip::new("Walk", channels)));
        model_of(name, data)
    }
}
