//! What a file holds, in no file's format.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use glam::Affine3A;

use crate::local::Local;
use crate::{Camera, Clip, DataError, Extras, Light, LocalTransform, Material, Mesh, SceneError};
use crate::{Skin, Visibility};

/// Checked, immutable [`ModelData`], which a scene can
/// [instantiate](crate::Scene::instantiate) any number of times. Clones share everything.
#[derive(Clone, Debug)]
pub struct Model(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    data: ModelData,
    parents: Vec<Option<usize>>,
}

/// The contents of a [`Model`]. Indices refer to the lists here.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelData {
    /// What its root entity is called; may be empty.
    pub name: String,
    /// Every node of every scene.
    pub nodes: Vec<Node>,
    /// Alternative sets of nodes to show. With none, all nodes are shown.
    pub scenes: Vec<ModelScene>,
    /// The scene shown unless another is asked for; `None` for the first.
    pub default_scene: Option<usize>,
    /// The materials that clips can animate. Primitives hold the same [`Arc`]s.
    pub materials: Vec<Arc<Material>>,
    /// Skins, whose joints are node indices.
    pub skins: Vec<Skin<usize>>,
    /// Cameras.
    pub cameras: Vec<Camera>,
    /// Lights.
    pub lights: Vec<Light>,
    /// Animations.
    pub clips: Vec<Arc<Clip>>,
    /// The names of the material variants.
    pub variants: Vec<String>,
    /// What the reader had to guess or leave out.
    pub warnings: Vec<String>,
    /// The application's own data.
    pub extras: Option<Extras>,
    /// Whatever the reader needs in order to write the model again without loss.
    pub source: Option<Arc<dyn Any + Send + Sync>>,
}

/// What becomes one entity.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// What people call it; may be empty.
    pub name: String,
    /// Its children, in order. A node has at most one parent.
    pub children: Vec<usize>,
    /// Its place relative to its parent.
    pub transform: LocalTransform,
    /// Whether it starts hidden.
    pub visibility: Visibility,
    /// What it draws.
    pub mesh: Option<Arc<Mesh>>,
    /// Morph weights in place of the mesh's own.
    pub morph_weights: Option<Vec<f32>>,
    /// Where copies of the mesh are drawn, in the node's space.
    pub instances: Option<Arc<[Affine3A]>>,
    /// The skin that bends the mesh.
    pub skin: Option<usize>,
    /// Its camera.
    pub camera: Option<usize>,
    /// Its light.
    pub light: Option<usize>,
    /// The application's own data.
    pub extras: Option<Extras>,
}

/// One of a model's alternative sets of nodes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelScene {
    /// What people call it; may be empty.
    pub name: String,
    /// The nodes at its top, which have no parent. One that is listed twice is shown once.
    pub roots: Vec<usize>,
    /// The application's own data.
    pub extras: Option<Extras>,
}

impl Model {
    /// Checks `data`, in linear time.
    ///
    /// # Errors
    /// If an index is out of range, a matrix is not finite, the nodes do not form trees, or a
    /// scene's root has a parent. Clips are not checked: a channel that fits nothing does nothing.
    pub fn new(data: ModelData) -> Result<Self, DataError> {
        let parents = data.parents()?;
        data.check_acyclic(&parents)?;
        data.check_scenes(&parents)?;
        (0..data.nodes.len()).try_for_each(|node| data.check_node(node))?;
        for (i, skin) in data.skins.iter().enumerate() {
            let place = || format!("skins[{i}].joints");
            check_indices(skin.joints.iter().copied(), "node", data.nodes.len(), place)?;
            let place = format_args!("skins[{i}].inverse_bind_matrices");
            DataError::check_finite(place, &skin.inverse_bind_matrices, |m| m.is_finite())?;
        }
        Ok(Self(Arc::new(Checked { data, parents })))
    }

    /// The parent of a node, if it has one.
    pub fn parent(&self, node: usize) -> Option<usize> {
        *self.0.parents.get(node)?
    }

    /// The first clip of this name.
    pub fn clip(&self, name: &str) -> Option<&Arc<Clip>> {
        self.clips.iter().find(|clip| clip.name == name)
    }

    /// The index of the first variant of this name.
    pub fn variant(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| variant == name)
    }
}

impl Deref for Model {
    type Target = ModelData;

    fn deref(&self) -> &ModelData {
        &self.0.data
    }
}

/// Clones are equal; separately made models never are.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl ModelData {
    fn parents(&self) -> Result<Vec<Option<usize>>, DataError> {
        let mut parents = vec![None; self.nodes.len()];
        for (i, node) in self.nodes.iter().enumerate() {
            let place = || format!("nodes[{i}].children");
            check_indices(node.children.iter().copied(), "node", self.nodes.len(), place)?;
            for &child in &node.children {
                if let Some(other) = parents[child].replace(i) {
                    let cause = format!("node {child} is already a child of node {other}");
                    return Err(DataError::new(place(), cause));
                }
            }
        }
        Ok(parents)
    }

    fn check_acyclic(&self, parents: &[Option<usize>]) -> Result<(), DataError> {
        // Each walk upward marks its path, and ends at a root or at a mark. Its own mark is a cycle.
        let mut marks = vec![None; parents.len()];
        for start in 0..parents.len() {
            let mut next = Some(start);
            while let Some(node) = next {
                match marks[node] {
                    None => (marks[node], next) = (Some(start), parents[node]),
                    Some(mark) if mark != start => break,
                    Some(_) => {
                        let cause = "is its own ancestor, so the hierarchy has a cycle";
                        return Err(DataError::new(format_args!("nodes[{node}]"), cause));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_scenes(&self, parents: &[Option<usize>]) -> Result<(), DataError> {
        check_indices(self.default_scene, "scene", self.scenes.len(), || "default_scene".into())?;
        for (i, scene) in self.scenes.iter().enumerate() {
            let place = || format!("scenes[{i}].roots");
            check_indices(scene.roots.iter().copied(), "node", self.nodes.len(), place)?;
            if let Some(root) = scene.roots.iter().find(|&&root| parents[root].is_some()) {
                return Err(DataError::new(place(), format_args!("node {root} has a parent")));
            }
        }
        Ok(())
    }

    fn check_node(&self, i: usize) -> Result<(), DataError> {
        let node = &self.nodes[i];
        for (index, what, count) in [
            (node.skin, "skin", self.skins.len()),
            (node.camera, "camera", self.cameras.len()),
            (node.light, "light", self.lights.len()),
        ] {
            check_indices(index, what, count, || format!("nodes[{i}].{what}"))?;
        }
        Local::new(node.transform)
            .map_err(|cause| DataError::new(format_args!("nodes[{i}].transform"), cause))?;
        let instances = node.instances.as_deref().unwrap_or_default();
        DataError::check_finite(format_args!("nodes[{i}].instances"), instances, |m| m.is_finite())
    }
}

fn check_indices(
    indices: impl IntoIterator<Item = usize>,
    what: &'static str,
    count: usize,
    place: impl FnOnce() -> String,
) -> Result<(), DataError> {
    let mut indices = indices.into_iter();
    let checked = indices.try_for_each(|index| SceneError::check_index(what, index, count));
    checked.map_err(|cause| DataError::new(place(), cause))
}
