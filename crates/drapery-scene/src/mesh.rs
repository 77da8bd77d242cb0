//! Meshes and skins.

mod target_names;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use drapery_geom::Aabb;
use glam::Affine3A;

use crate::shape::Shape;
use crate::{DataError, Entity, Extras, Geometry, Material, Revision};

/// Checked geometry and the material that it is drawn with. Clones share the geometry.
#[derive(Clone, Debug)]
pub struct Primitive {
    pub(crate) shape: Arc<Shape>,
    /// The material, unless a variant picks another.
    pub material: Arc<Material>,
    /// The material under each variant that changes it, by index into the model's variants.
    pub variants: BTreeMap<usize, Arc<Material>>,
    /// The application's own data.
    pub extras: Option<Extras>,
}

impl Primitive {
    /// Checks `geometry`, normalises its skin weights, and gives it the default material.
    ///
    /// # Errors
    /// If an index is out of range, an array has the wrong length, or a number is not finite.
    pub fn new(mut geometry: Geometry) -> Result<Self, DataError> {
        static DEFAULT: LazyLock<Arc<Material>> = LazyLock::new(Arc::default);
        geometry.validate()?;
        geometry.normalize_weights();
        let shape = Arc::new(Shape::new(geometry));
        Ok(Self { shape, material: DEFAULT.clone(), variants: BTreeMap::new(), extras: None })
    }

    /// Sets the material.
    #[must_use]
    pub fn with_material(self, material: impl Into<Arc<Material>>) -> Self {
        Self { material: material.into(), ..self }
    }

    /// A copy with the same materials and extras, and another shape.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_geometry(&self, geometry: Geometry) -> Result<Self, DataError> {
        Ok(Self { shape: Self::new(geometry)?.shape, ..self.clone() })
    }

    /// The vertex data, before morphing and skinning.
    pub fn geometry(&self) -> &Geometry {
        &self.shape.geometry
    }

    /// The box round the vertices that the indices use, before morphing and skinning.
    pub fn bounds(&self) -> Aabb {
        self.shape.extents().rest
    }

    /// A key for a copy of the geometry, such as one on the GPU. Clones share it. A vertex edit
    /// keeps it, unless the geometry was shared and so had to be copied first.
    pub fn geometry_id(&self) -> Revision {
        self.shape.id
    }

    /// Changes when positions or normals are edited.
    pub fn vertex_revision(&self) -> Revision {
        self.shape.revision
    }
}

/// The primitives that an entity draws. Entities share one through an [`Arc`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// What people call it; may be empty.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
    /// The morph weights that an entity starts with. Missing ones are zero.
    pub morph_weights: Vec<f32>,
    /// The application's own data.
    pub extras: Option<Extras>,
}

impl Mesh {
    /// An unnamed mesh of these primitives.
    pub fn new(primitives: impl IntoIterator<Item = Primitive>) -> Self {
        Self { primitives: primitives.into_iter().collect(), ..Self::default() }
    }

    /// The box round all primitives, before morphing and skinning.
    pub fn bounds(&self) -> Aabb {
        self.primitives.iter().map(Primitive::bounds).collect()
    }

    /// The number of triangles in all primitives.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.geometry().triangles().len()).sum()
    }

    /// The triangles of all primitives, with the vertices counted through the primitives in turn.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let (mut triangles, mut first) = (Vec::new(), 0);
        for geometry in self.primitives.iter().map(Primitive::geometry) {
            triangles.extend(geometry.triangles().iter().map(|t| t.map(|index| index + first)));
            first += geometry.positions.len() as u32;
        }
        triangles
    }

    /// The most morph targets that any primitive has.
    pub fn morph_target_count(&self) -> usize {
        let counts = self.primitives.iter().map(|part| part.geometry().morph_targets.len());
        counts.max().unwrap_or(0)
    }
}

impl From<Primitive> for Mesh {
    fn from(primitive: Primitive) -> Self {
        Self::new([primitive])
    }
}

/// The joints that bend a mesh: entities in a scene, or node indices in a [`Model`](crate::Model).
///
/// The joints alone place a skinned mesh; its entity's own transform and instances do not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skin<Joint = Entity> {
    /// What people call it; may be empty.
    pub name: String,
    /// What vertices' joint indices refer to. Vertices bound to one that is missing or despawned
    /// follow the mesh's own entity.
    pub joints: Vec<Joint>,
    /// For each joint, the map from the mesh's space to the joint's at rest. Missing ones are
    /// the identity.
    pub inverse_bind_matrices: Arc<[Affine3A]>,
}

impl<Joint> Skin<Joint> {
    /// An unnamed skin.
    pub fn new(joints: Vec<Joint>, inverse_bind_matrices: impl Into<Arc<[Affine3A]>>) -> Self {
        Self { name: String::new(), joints, inverse_bind_matrices: inverse_bind_matrices.into() }
    }
}
