//! Nodes and scenes.

use std::collections::HashSet;
use std::sync::Arc;

use drapery_scene::{LocalTransform, Mesh, ModelScene, Node, Transform, Visibility};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::geometry::elements;
use super::{Context, extras};
use crate::document::accessor::Accessor;
use crate::extensions::{INSTANCING, LIGHTS, VISIBILITY};
use crate::json::At;
use crate::{Limits, Result, limits};

/// What drawing a mesh once takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    primitives: u64,
    /// Counted once more for each morph target.
    vertices: u64,
    /// The vertices of which each node that skins or morphs the mesh holds a posed copy.
    posed: usize,
    targets: usize,
}

impl Cost {
    pub fn of(mesh: &Mesh) -> Self {
        let (primitives, targets) = (mesh.primitives.len() as u64, mesh.morph_target_count());
        let mut cost = Self { primitives, targets, ..Self::default() };
        for geometry in mesh.primitives.iter().map(|primitive| primitive.geometry()) {
            let vertices = geometry.positions.len().max(geometry.triangles().len()) as u64;
            let layers = 1 + geometry.morph_targets.len() as u64;
            cost.vertices = cost.vertices.saturating_add(vertices.saturating_mul(layers));
            cost.posed = cost.posed.saturating_add(geometry.positions.len());
        }
        cost
    }

    /// Adds `copies` of a mesh. Nodes share meshes, so a small file can ask for a great deal of
    /// drawing.
    pub fn add(&mut self, mesh: Self, copies: u64, most: &Limits) -> Result<()> {
        self.primitives = self.primitives.saturating_add(mesh.primitives.saturating_mul(copies));
        self.vertices = self.vertices.saturating_add(mesh.vertices.saturating_mul(copies));
        limits::check(self.primitives, "instances", most.instances, "instances")?;
        limits::check(self.vertices, "vertices to draw", most.drawn_vertices, "drawn-vertices")
    }
}

impl Context<'_> {
    pub(super) fn nodes(&mut self, meshes: &[Arc<Mesh>]) -> Result<Vec<Node>> {
        let costs: Vec<_> = meshes.iter().map(|mesh| Cost::of(mesh)).collect();
        let mut total = Cost::default();
        let nodes = self.document.root().items("nodes");
        let count = nodes.len();
        self.budget.spend(count, size_of::<Node>())?;
        self.each(nodes, |this, at| {
            let mut node = this.node(at, count)?;
            if let Some(reference) = at.get("mesh") {
                let mesh = reference.index(meshes.len(), "meshes")?;
                node.mesh = Some(meshes[mesh].clone());
                node.instances = this.instances(at)?;
                this.charge(&node, costs[mesh], &mut total)?;
            }
            Ok(node)
        })
    }

    fn node(&mut self, at: &At<'_>, count: usize) -> Result<Node> {
        let mut node = Node::default();
        node.name = at.name().to_owned();
        node.extras = extras(at);
        node.transform = self.transform(at)?;
        node.morph_weights = at.optional("weights")?;
        let children = at.items("children").map(|child| child.index(count, "nodes"));
        node.children = children.collect::<Result<_>>()?;
        let mut seen = HashSet::new();
        node.children.retain(|&child| seen.insert(child));
        if at.extension(VISIBILITY).map(|at| at.or("visible", true)).transpose()? == Some(false) {
            node.visibility = Visibility::Hidden;
        }
        node.skin =
            at.get("skin").map(|at| at.index(self.model.skins.len(), "skins")).transpose()?;
        let light = at.extension(LIGHTS).and_then(|at| at.get("light"));
        node.light = self.attachment(light, self.model.lights.len(), "lights")?;
        node.camera = self.attachment(at.get("camera"), self.model.cameras.len(), "cameras")?;
        Ok(node)
    }

    fn attachment(&mut self, at: Option<At<'_>>, len: usize, list: &str) -> Result<Option<usize>> {
        at.map_or(Ok(None), |at| self.warnings.tolerate(at.index(len, list), "it is left out"))
    }

    fn transform(&mut self, at: &At<'_>) -> Result<LocalTransform> {
        let matrix = at.optional("matrix")?.map(|numbers| Mat4::from_cols_array(&numbers));
        if let Some(mut matrix) = matrix.filter(|&matrix| matrix != Mat4::IDENTITY) {
            let is_affine = |matrix: Mat4| matrix.row(3).abs_diff_eq(Vec4::W, 1e-5);
            if !is_affine(matrix) && is_affine(matrix.transpose()) {
                self.warn(at, "its matrix is written by rows, and was read so");
                matrix = matrix.transpose();
            } else if !is_affine(matrix) {
                self.warn(at, "the last row of its matrix was read as 0, 0, 0, 1");
            }
            return Ok(LocalTransform::Matrix(Affine3A::from_mat4(matrix)));
        }
        let stated = Vec4::from(at.or("rotation", [0.0, 0.0, 0.0, 1.0])?);
        if stated == Vec4::ZERO {
            self.warn(at, "its rotation is all zeros, and was read as none");
        }
        Ok(LocalTransform::Parts(Transform {
            translation: at.or("translation", [0.0; 3])?.into(),
            rotation: rotation(stated),
            scale: at.or("scale", [1.0; 3])?.into(),
        }))
    }

    fn instances(&mut self, node: &At<'_>) -> Result<Option<Arc<[Affine3A]>>> {
        let attributes = node.extension(INSTANCING).and_then(|at| at.get("attributes"));
        let Some(attributes) = attributes else { return Ok(None) };
        let Some((_, first)) = attributes.members().next() else { return Ok(None) };
        let count = Accessor::find(self.document, &first)?.count;
        limits::check(count as u64, "instances", self.budget.limits.instances, "instances")?;
        self.budget.spend(count, size_of::<Affine3A>())?;
        let column = |key, width| {
            let Some(reference) = attributes.get(key) else { return Ok(Vec::new()) };
            let accessor = Accessor::find(self.document, &reference)?.of_width(width)?;
            if accessor.count != count {
                let has = accessor.count;
                return Err(reference.error(format_args!("{has} values for {count} instances")));
            }
            accessor.finite(accessor.floats(self.budget)?)
        };
        let translations: Vec<Vec3> = elements(column("TRANSLATION", 3)?);
        let rotations: Vec<Vec4> = elements(column("ROTATION", 4)?);
        let scales: Vec<Vec3> = elements(column("SCALE", 3)?);
        let place = |index| Transform {
            translation: translations.get(index).copied().unwrap_or_default(),
            rotation: rotations.get(index).copied().map_or(Quat::IDENTITY, rotation),
            scale: scales.get(index).copied().unwrap_or(Vec3::ONE),
        };
        Ok(Some((0..count).map(|index| place(index).matrix()).collect()))
    }

    fn charge(&self, node: &Node, cost: Cost, total: &mut Cost) -> Result<()> {
        let copies = node.instances.as_ref().map_or(1, |instances| instances.len() as u64);
        total.add(cost, copies, &self.budget.limits)?;
        let joints = node.skin.map_or(0, |skin| self.model.skins[skin].joints.len());
        self.budget.spend(joints, size_of::<Affine3A>())?;
        self.budget.spend(cost.targets, size_of::<f32>())?;
        self.budget.spend(if joints + cost.targets > 0 { cost.posed } else { 0 }, size_of::<Vec3>())
    }

    pub(super) fn scenes(&mut self) -> Result<()> {
        let root = self.document.root();
        let tops = tops(&self.model.nodes);
        self.model.scenes = self.each(root.items("scenes"), |this, at| {
            let mut scene = ModelScene::default();
            scene.name = at.name().to_owned();
            scene.extras = extras(at);
            for reference in at.items("nodes") {
                let node = reference.index(tops.len(), "nodes")?;
                if tops[node] != node {
                    this.warn(at, "it lists nodes that have parents; their trees are shown once");
                }
                scene.roots.push(tops[node]);
            }
            Ok(scene)
        })?;
        let stated = root.get("scene").filter(|_| !self.model.scenes.is_empty());
        self.model.default_scene = self.attachment(stated, self.model.scenes.len(), "scenes")?;
        Ok(())
    }
}

/// A unit quaternion. One that is already is kept to the bit.
fn rotation(numbers: Vec4) -> Quat {
    if (numbers.length_squared() - 1.0).abs() < 1e-6 {
        return Quat::from_vec4(numbers);
    }
    numbers.as_dvec4().try_normalize().map_or(Quat::IDENTITY, |q| Quat::from_vec4(q.as_vec4()))
}

/// The top of each node's tree. A node in a cycle, which is refused later, is its own.
fn tops(nodes: &[Node]) -> Vec<usize> {
    let mut is_waiting = vec![false; nodes.len()];
    nodes.iter().flat_map(|node| &node.children).for_each(|&child| is_waiting[child] = true);
    let mut tops: Vec<_> = (0..nodes.len()).collect();
    let mut stack: Vec<_> = (0..nodes.len()).filter(|&node| !is_waiting[node]).collect();
    while let Some(node) = stack.pop() {
        for &child in &nodes[node].children {
            if std::mem::take(&mut is_waiting[child]) {
                tops[child] = tops[node];
                stack.push(child);
            }
        }
    }
    tops
}
