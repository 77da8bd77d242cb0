//! A primitive's indices and attributes.

use bytemuck::Pod;
use drapery_scene::{Geometry, Influences, MorphTarget, Topology};
use glam::{Vec3, Vec4};

use super::Context;
use crate::Result;
use crate::document::accessor::Accessor;
use crate::json::At;

/// More numbered sets of one attribute than any file has.
const MOST_SETS: usize = 64;

/// Which of the file's vertices a primitive gets.
struct Vertices {
    count: usize,
    /// Where many primitives share one large array, each takes only what it uses.
    used: Option<Vec<u32>>,
}

/// How whole numbers in an attribute are to be read.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    AsStated,
    Fractions,
}

impl Context<'_> {
    /// Empty for a primitive with no positions, so that the others keep their numbers.
    pub(super) fn geometry(&mut self, at: &At<'_>) -> Result<Geometry> {
        let Some(positions) = at.descend("attributes/POSITION") else {
            self.warn(at, "it has no POSITION, so it is not drawn");
            return Ok(Geometry::default());
        };
        let positions = Accessor::find(self.document, &positions)?;
        let (topology, mut indices) = self.indices(at, positions.count)?;
        let vertices = Vertices::new(positions.count, &mut indices);
        let mut geometry = Geometry::new(topology, self.positions(positions, &vertices)?, indices);

        let attributes = at.need("attributes")?;
        geometry.normals = self.attribute(attributes.get("NORMAL"), &vertices, Scale::Fractions)?;
        geometry.tangents =
            self.attribute(attributes.get("TANGENT"), &vertices, Scale::Fractions)?;
        self.settle_frames(&attributes, &mut geometry);
        geometry.uvs = self.sets(&attributes, "TEXCOORD", &vertices, Scale::AsStated)?;
        geometry.colors = self.sets(&attributes, "COLOR", &vertices, Scale::Fractions)?;
        geometry.influences = self.influences(&attributes, &vertices)?;
        for target in at.items("targets") {
            geometry.morph_targets.push(self.morph_target(&target, &vertices)?);
        }
        Ok(geometry)
    }

    /// The indices as a plain list, with strips, fans and loops taken apart.
    fn indices(&mut self, at: &At<'_>, vertices: usize) -> Result<(Topology, Vec<u32>)> {
        let mut order = match at.get("indices") {
            Some(reference) => Accessor::find(self.document, &reference)?.integers(self.budget)?,
            None => self.budget.spend(vertices, 4).map(|()| (0..).take(vertices).collect())?,
        };
        if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
            let cause = format!("index {index} is out of range: there are {vertices} vertices");
            return Err(at.need("indices")?.error(cause));
        }
        let mode = at.or("mode", 4_u32)?;
        if matches!(mode, 2 | 3 | 5 | 6) {
            self.budget.spend(order.len(), 3 * size_of::<u32>())?;
        }
        let each = match mode {
            1 => 2,
            4 => 3,
            _ => 1,
        };
        if !order.len().is_multiple_of(each) {
            self.warn(at, "its last line or triangle is incomplete, so it is left out");
            order.truncate(order.len() / each * each);
        }
        if mode == 2 && order.len() > 1 {
            order.push(order[0]);
        }
        let strip = |(i, w): (usize, &[u32])| [w[0], w[1 + i % 2], w[2 - i % 2]];
        let fan = |corners: &[u32]| [corners[1], corners[2], order[0]];
        Ok(match mode {
            0 => (Topology::Points, order),
            1 => (Topology::Lines, order),
            2 | 3 => (Topology::Lines, order.windows(2).flatten().copied().collect()),
            4 => (Topology::Triangles, order),
            5 => (Topology::Triangles, order.windows(3).enumerate().flat_map(strip).collect()),
            6 => (Topology::Triangles, order.windows(3).flat_map(fan).collect()),
            _ => return Err(at.need("mode")?.expected("a mode from 0 to 6")),
        })
    }

    fn positions(&self, accessor: Accessor<'_>, vertices: &Vertices) -> Result<Vec<Vec3>> {
        let accessor = accessor.of_width(3)?.select(vertices.used.as_deref());
        Ok(elements(accessor.finite(accessor.floats(self.budget)?)?))
    }

    /// One value for each vertex; none if the attribute is absent or does not cover the vertices.
    fn attribute<T: Pod>(
        &mut self,
        reference: Option<At<'_>>,
        vertices: &Vertices,
        scale: Scale,
    ) -> Result<Vec<T>> {
        let Some(reference) = reference else { return Ok(Vec::new()) };
        let mut accessor = Accessor::find(self.document, &reference)?;
        let (has, needs) = (accessor.count, vertices.count);
        if has < needs {
            self.warn(&reference, format_args!("left out: {has} values for {needs} vertices"));
            return Ok(Vec::new());
        }
        accessor = accessor.select(vertices.used.as_deref());
        let mut numbers = match scale {
            Scale::AsStated => accessor.floats(self.budget)?,
            Scale::Fractions => accessor.fractions(self.budget)?,
        };
        if numbers.iter().any(|number| !number.is_finite()) {
            self.warn(&reference, "some numbers are not finite, and were read as 0");
            numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|n| *n = 0.0);
        }
        let (stored, width) = (accessor.width(), size_of::<T>() / size_of::<f32>());
        if stored != width {
            // Colours may lack alpha, tangents their sign, and texture coordinates may have a third.
            self.budget.spend(numbers.len() / stored, size_of::<T>())?;
            let lane = |lane| if lane == 3 && scale == Scale::Fractions { 1.0 } else { 0.0 };
            let fit = |element: &[f32]| -> [f32; 4] {
                std::array::from_fn(|i| element.get(i).copied().unwrap_or(lane(i)))
            };
            numbers = numbers.chunks(stored).flat_map(|e| fit(e).into_iter().take(width)).collect();
        }
        numbers.truncate(needs * width);
        Ok(elements(numbers))
    }

    /// `NAME_0`, `NAME_1` and so on. A set that is skipped is empty.
    fn sets<T: Pod>(
        &mut self,
        attributes: &At<'_>,
        name: &str,
        vertices: &Vertices,
        scale: Scale,
    ) -> Result<Vec<Vec<T>>> {
        let mut sets = Vec::new();
        for (key, reference) in attributes.members() {
            let set = match key.strip_prefix(name) {
                Some("") => Some(0),
                suffix => suffix.and_then(|suffix| suffix.strip_prefix('_')?.parse().ok()),
            };
            if let Some(set) = set.filter(|&set| set < MOST_SETS) {
                sets.resize(sets.len().max(set + 1), Vec::new());
                sets[set] = self.attribute(Some(reference), vertices, scale)?;
            }
        }
        Ok(sets)
    }

    fn influences(&mut self, attributes: &At<'_>, vertices: &Vertices) -> Result<Vec<Influences>> {
        let joints = self.sets::<[f32; 4]>(attributes, "JOINTS", vertices, Scale::AsStated)?;
        // Whole numbers need no scaling, as each vertex's weights are brought to sum to one.
        let weights = self.sets(attributes, "WEIGHTS", vertices, Scale::AsStated)?;
        let sets = joints.into_iter().zip(weights).map(|(joints, weights)| Influences {
            joints: joints.into_iter().map(|four| four.map(|joint| joint as u16)).collect(),
            weights,
        });
        Ok(sets.filter(|set| !set.joints.is_empty() && !set.weights.is_empty()).collect())
    }

    fn morph_target(&mut self, at: &At<'_>, vertices: &Vertices) -> Result<MorphTarget> {
        let mut target = MorphTarget::default();
        target.positions = self.attribute(at.get("POSITION"), vertices, Scale::AsStated)?;
        target.normals = self.attribute(at.get("NORMAL"), vertices, Scale::Fractions)?;
        target.tangents = self.attribute(at.get("TANGENT"), vertices, Scale::Fractions)?;
        target.uvs = self.sets(at, "TEXCOORD", vertices, Scale::AsStated)?;
        target.colors = self.sets(at, "COLOR", vertices, Scale::AsStated)?;
        Ok(target)
    }

    /// Makes normals and tangents unit vectors, or drops them if they are only placeholders.
    fn settle_frames(&mut self, at: &At<'_>, geometry: &mut Geometry) {
        let Geometry { normals, tangents, .. } = geometry;
        if !normals.is_empty() && normals.iter().all(|&normal| normal == Vec3::ZERO) {
            self.warn(at, "every normal is zero, so the faces are shaded flat");
            normals.clear();
        }
        if normals.is_empty() || tangents.iter().all(|tangent| tangent.truncate() == Vec3::ZERO) {
            tangents.clear();
        }
        normals.iter_mut().for_each(|normal| *normal = unit(*normal));
        tangents.iter_mut().for_each(|tangent| *tangent = unit_tangent(*tangent));
    }
}

impl Vertices {
    /// Renumbers `indices` if they use only a small part of the `count` vertices.
    fn new(count: usize, indices: &mut [u32]) -> Self {
        if count < 1024 || indices.len() > count / 2 {
            return Self { count, used: None };
        }
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        for index in indices {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
        Self { count, used: Some(used) }
    }
}

/// `direction` at unit length. One that has it is kept to the bit.
pub(crate) fn unit(direction: Vec3) -> Vec3 {
    if direction.is_normalized() { direction } else { direction.normalize_or(Vec3::Y) }
}

pub(crate) fn unit_tangent(tangent: Vec4) -> Vec4 {
    unit(tangent.truncate()).extend(tangent.w.signum())
}

/// Numbers as vectors, in place where alignment allows.
pub(super) fn elements<T: Pod>(numbers: Vec<f32>) -> Vec<T> {
    bytemuck::allocation::try_cast_vec(numbers)
        .unwrap_or_else(|(_, numbers)| bytemuck::allocation::pod_collect_to_vec(&numbers))
}
