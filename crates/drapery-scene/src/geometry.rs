//! Vertex data as plain arrays.

mod resample;

use std::fmt::Display;

use glam::{Vec2, Vec3, Vec4};

use crate::DataError;

/// What indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// One index each.
    Points,
    /// Two indices each.
    Lines,
    /// Three indices each, counter-clockwise seen from the front.
    #[default]
    Triangles,
}

/// The arrays from which a [`Primitive`](crate::Primitive) is made. Each attribute has one element
/// for each position, or is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// What the indices describe.
    pub topology: Topology,
    /// The vertices of each point, line or triangle in turn.
    pub indices: Vec<u32>,
    /// Where the vertices are.
    pub positions: Vec<Vec3>,
    /// Unit normals. Without them, faces are shaded flat.
    pub normals: Vec<Vec3>,
    /// Unit tangents, with the handedness of the frame (±1) in `w`.
    pub tangents: Vec<Vec4>,
    /// Sets of texture coordinates.
    pub uvs: Vec<Vec<Vec2>>,
    /// Sets of linear colours with alpha. The first multiplies the base colour.
    pub colors: Vec<Vec<Vec4>>,
    /// Sets of four joints for each vertex. In a primitive, a vertex's weights sum to one.
    pub influences: Vec<Influences>,
    /// Shapes that an entity's morph weights blend in.
    pub morph_targets: Vec<MorphTarget>,
}

/// Four joints for each vertex, and how much each moves it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into the [`Skin`](crate::Skin)'s joints.
    pub joints: Vec<[u16; 4]>,
    /// The share of each of those joints.
    pub weights: Vec<Vec4>,
}

/// What is added to each vertex at weight one. An empty array adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
    /// Added to each set of texture coordinates.
    pub uvs: Vec<Vec<Vec2>>,
    /// Added to each set of colours.
    pub colors: Vec<Vec<Vec4>>,
}

impl Geometry {
    /// Positions and indices, with no other attribute.
    pub fn new(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { topology, positions, indices, ..Self::default() }
    }

    /// A triangle mesh with no other attribute.
    pub fn from_triangles(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::new(Topology::Triangles, positions, triangles.into_flattened())
    }

    /// Adds normals.
    #[must_use]
    pub fn with_normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals, ..self }
    }

    /// Adds a set of texture coordinates.
    #[must_use]
    pub fn with_uvs(mut self, uvs: Vec<Vec2>) -> Self {
        self.uvs.push(uvs);
        self
    }

    /// The indices in threes; none for points and lines.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// The joints that move `vertex`, each with its weight.
    ///
    /// # Panics
    /// If it has joints, and no such vertex.
    pub fn joints_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let four = move |set: &Influences| {
            set.joints[vertex].map(usize::from).into_iter().zip(set.weights[vertex].to_array())
        };
        self.influences.iter().flat_map(four).filter(|&(_, weight)| weight > 0.0)
    }

    pub(crate) fn validate(&self) -> Result<(), DataError> {
        self.validate_indices()?;
        self.attribute("positions", &self.positions, Vec3::is_finite)?;
        self.attribute("normals", &self.normals, Vec3::is_finite)?;
        self.attribute("tangents", &self.tangents, Vec4::is_finite)?;
        self.sets("", &self.uvs, &self.colors)?;
        for (i, Influences { joints, weights }) in self.influences.iter().enumerate() {
            self.full(format_args!("influences[{i}].joints"), joints.len())?;
            self.full(format_args!("influences[{i}].weights"), weights.len())?;
            self.attribute(format_args!("influences[{i}].weights"), weights, Vec4::is_finite)?;
        }
        for (i, target) in self.morph_targets.iter().enumerate() {
            let at = format!("morph_targets[{i}].");
            self.attribute(format_args!("{at}positions"), &target.positions, Vec3::is_finite)?;
            self.attribute(format_args!("{at}normals"), &target.normals, Vec3::is_finite)?;
            self.attribute(format_args!("{at}tangents"), &target.tangents, Vec3::is_finite)?;
            self.sets(&at, &target.uvs, &target.colors)?;
        }
        Ok(())
    }

    /// Makes each vertex's weights sum to one. One with no weight follows its first joint.
    pub(crate) fn normalize_weights(&mut self) {
        let sets = &mut self.influences;
        for vertex in 0..sets.first().map_or(0, |set| set.weights.len()) {
            let mut total = 0.0;
            for set in sets.iter_mut() {
                set.weights[vertex] = set.weights[vertex].max(Vec4::ZERO);
                total += set.weights[vertex].as_dvec4().element_sum();
            }
            if total == 0.0 {
                sets[0].weights[vertex] = Vec4::X;
            } else if (total - 1.0).abs() > 2e-7 {
                for set in sets.iter_mut() {
                    set.weights[vertex] = (set.weights[vertex].as_dvec4() / total).as_vec4();
                }
            }
        }
    }

    fn validate_indices(&self) -> Result<(), DataError> {
        let each = match self.topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
        };
        let (count, vertices) = (self.indices.len(), self.positions.len());
        if !count.is_multiple_of(each) {
            return Err(DataError::new("indices", format!("{count} is not a multiple of {each}")));
        }
        match self.indices.iter().enumerate().find(|&(_, &index)| index as usize >= vertices) {
            Some((i, index)) => Err(DataError::new(
                format_args!("indices[{i}]"),
                format_args!("is {index}, but there are {vertices} vertices"),
            )),
            None => Ok(()),
        }
    }

    fn sets(&self, at: &str, uvs: &[Vec<Vec2>], colors: &[Vec<Vec4>]) -> Result<(), DataError> {
        for (i, set) in uvs.iter().enumerate() {
            self.attribute(format_args!("{at}uvs[{i}]"), set, Vec2::is_finite)?;
        }
        for (i, set) in colors.iter().enumerate() {
            self.attribute(format_args!("{at}colors[{i}]"), set, Vec4::is_finite)?;
        }
        Ok(())
    }

    fn attribute<T: Copy>(
        &self,
        place: impl Display,
        values: &[T],
        is_finite: impl Fn(T) -> bool,
    ) -> Result<(), DataError> {
        if !values.is_empty() {
            self.full(&place, values.len())?;
        }
        DataError::check_finite(place, values, is_finite)
    }

    fn full(&self, place: impl Display, count: usize) -> Result<(), DataError> {
        match self.positions.len() {
            vertices if vertices == count => Ok(()),
            vertices => {
                Err(DataError::new(place, format!("has {count} elements for {vertices} vertices")))
            }
        }
    }
}
