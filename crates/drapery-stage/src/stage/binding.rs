//! The tie between one piece of cloth and its entity.

use std::sync::Arc;

use drapery_cloth::{ClothMesh, Fabric};
use drapery_geom::invert_affine;
use drapery_scene::{Drawable, Entity, Geometry, Mesh, Primitive, Scene, SceneError, Skin};
use glam::{Affine3A, Vec2, Vec3};

use super::edition::Edition;
use super::pins::Fastening;
use super::rig::{Rig, Weights, weighted_vertices};
use super::sewing::Tailoring;
use crate::error::{Result, ensure};
use crate::garment::{Welded, seam_points};
use crate::pin::texture_coordinates;
use crate::sheet::Cut;
use crate::{Finish, Look, SheetSpec, Unit, WearSpec};

/// What a cloth was made from.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Sheet(SheetSpec),
    Sewn(Arc<Tailoring>),
    /// The entity's own mesh, kept so that it can have it back.
    Mesh {
        mesh: Arc<Mesh>,
        skin: Option<Arc<Skin>>,
        weights: Vec<f32>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub entity: Entity,
    /// Advances when it is edited or dragged in a way that changes how it moves.
    pub edition: Edition,
    pub source: Source,
    pub fabric: Fabric,
    pub layer: i32,
    /// `None` leaves a mesh its own materials.
    pub look: Option<Look>,
    pub finish: Finish,
    /// In the scene's space, as the entity stood when it became cloth.
    pub rest: Arc<ClothMesh>,
    /// The normals that were modelled for `rest`, which vertices that ride keep; zero where none was.
    pub normals: Arc<[Vec3]>,
    /// Its mesh as it would be if it were not cloth: refined, but with its skin weights, shape
    /// keys and paint.
    pub modelled: Arc<Mesh>,
    /// The triangles of `rest` that may be simulated; `None` for all.
    pub simulated: Option<Arc<[[u32; 3]]>>,
    /// Where on `rest` another cloth may be sewn on.
    pub hem: Arc<[Vec3]>,
    /// The cloth that it rides on, if it is a trim.
    pub host: Option<Entity>,
    /// `Some` if it is worn.
    pub wear: Option<WearSpec>,
    /// What keeps a worn garment on its wearer, where no pin says otherwise.
    pub fit: Option<Arc<Fastening>>,
    /// The starting shape, which moves as the entity would if it were not cloth.
    pub home: Arc<Rig>,
    pub fastenings: Vec<Fastening>,
    /// The entity's world matrix when the vertices were last written.
    pub written_under: Option<Affine3A>,
}

impl Binding {
    /// The binding, and the mesh that `entity` is to have.
    pub fn of_sheet(scene: &Scene, entity: Entity, cut: Cut) -> Result<(Self, Mesh)> {
        let Cut { spec, rest, start } = cut;
        let geometry = Geometry::from_triangles(start.clone(), rest.triangles().to_vec())
            .with_normals(vec![Vec3::Y; start.len()])
            .with_uvs(rest.uvs().unwrap_or_default().to_vec());
        let mut mesh = Mesh::from(Primitive::new(geometry)?);
        mesh.name = scene.name(entity).unwrap_or_default().to_owned();
        let home = Rig::new(scene, entity, start.into_iter().map(|p| (p, Weights::new())))?;
        Ok((Self::new(entity, Source::Sheet(spec), rest, mesh.clone().into(), home), mesh))
    }

    /// The same for the entity's own mesh, as it is now posed.
    pub fn of_mesh(scene: &Scene, entity: Entity) -> Result<(Self, Mesh)> {
        let drawable = scene.drawable(entity).ok_or(SceneError::NoMesh(entity))?;
        ensure(scene.instances(entity).is_none(), "an instanced mesh cannot become cloth")?;
        let world = scene.world_matrix(entity).unwrap_or_default();
        invert_affine(&world).ok_or(SceneError::SingularParent)?;

        let own = drawable.mesh();
        let (mut mesh, mut triangles) = (Mesh::clone(own), own.triangles());
        for primitive in &mut mesh.primitives {
            *primitive = primitive.with_geometry(unrigged(primitive.geometry()))?;
        }
        mesh.morph_weights.clear();
        mesh.set_target_names(Vec::new());
        if world.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }

        let vertices = weighted_vertices(&drawable);
        let mut rest = ClothMesh::new(vertices.iter().map(|vertex| vertex.0).collect(), triangles)?;
        if let Some(uvs) = texture_coordinates(own) {
            rest = rest.with_uvs(uvs)?;
        }
        let (skin, weights) = (scene.skin(entity).cloned(), drawable.morph_weights().to_vec());
        let source = Source::Mesh { mesh: own.clone(), skin, weights };
        let hem = seam_points(&Welded::new(rest.positions(), rest.triangles())).into();
        let home = Rig::new(scene, entity, vertices)?;
        Ok((
            Self {
                hem,
                normals: posed_normals(&drawable).into(),
                ..Self::new(entity, source, rest, own.clone(), home)
            },
            mesh,
        ))
    }

    pub fn new(
        entity: Entity,
        source: Source,
        rest: ClothMesh,
        modelled: Arc<Mesh>,
        home: Rig,
    ) -> Self {
        Self {
            entity,
            edition: Edition::default(),
            look: matches!(source, Source::Sheet(_)).then(Look::default),
            source,
            fabric: Fabric::default(),
            finish: Finish::default(),
            layer: 0,
            rest: rest.into(),
            modelled,
            normals: Arc::default(),
            simulated: None,
            hem: Arc::default(),
            host: None,
            wear: None,
            fit: None,
            home: home.into(),
            fastenings: Vec::new(),
            written_under: None,
        }
    }

    pub fn is_sheet(&self) -> bool {
        matches!(self.source, Source::Sheet(_))
    }

    /// Whether its entity was made for it, and goes when it does.
    pub fn is_generated(&self) -> bool {
        !matches!(self.source, Source::Mesh { .. })
    }

    pub fn tailoring(&self) -> Option<&Tailoring> {
        if let Source::Sewn(tailoring) = &self.source { Some(tailoring) } else { None }
    }

    pub fn is_worn(&self) -> bool {
        self.wear.is_some()
    }

    /// Texture coordinates for the solver to lay the yarns by. A garment's own may lie in a
    /// palette, so its yarns run level and plumb.
    pub fn grain(&self) -> Vec<Vec2> {
        let plumb = || self.rest.positions().iter().map(|at| at.y * Vec2::Y).collect();
        self.rest.uvs().filter(|_| !self.is_worn()).map_or_else(plumb, <[Vec2]>::to_vec)
    }

    pub fn vertex_count(&self) -> usize {
        self.rest.positions().len()
    }

    /// Whether the entity is still there, with a mesh that the cloth fits.
    pub fn is_intact(&self, scene: &Scene) -> bool {
        scene.mesh(self.entity).is_some_and(|mesh| {
            let counts = mesh.primitives.iter().map(|part| part.geometry().positions.len());
            counts.sum::<usize>() == self.vertex_count()
        })
    }

    /// The starting shape, in the scene's space.
    pub fn start(&self, scene: &Scene) -> Vec<Vec3> {
        self.home.pose(scene).unwrap_or_else(|| self.rest.positions().to_vec())
    }

    /// Gives the entity back the mesh that it had, or despawns one that was generated.
    pub fn unbind(self, scene: &mut Scene) -> Result<()> {
        let Source::Mesh { mesh, skin, weights } = self.source else {
            return Ok(scene.despawn(self.entity)?);
        };
        scene.set_mesh(self.entity, mesh)?;
        scene.set_skin(self.entity, skin)?;
        Ok(scene.set_morph_weights(self.entity, &weights)?)
    }

    /// Gives the entity the material of its look, if it has one.
    pub fn dress(&self, scene: &mut Scene, unit: Unit) -> Result<()> {
        let Some(look) = &self.look else { return Ok(()) };
        // A pattern's coordinates are in metres already.
        let span =
            self.tailoring().map(|_| Vec2::ONE).or_else(|| Some(self.span()? * unit.metres()));
        let material = Arc::new(match span {
            Some(span) => look.woven(self.fabric, span),
            None => look.material(self.fabric),
        });
        let count = scene.mesh(self.entity).map_or(0, |mesh| mesh.primitives.len());
        (0..count).try_for_each(|part| scene.set_material(self.entity, part, material.clone()))?;
        Ok(())
    }

    /// How long one unit of each texture coordinate is on the cloth, on average and in scene units.
    fn span(&self) -> Option<Vec2> {
        let (uvs, mut lengths, mut area) = (self.rest.uvs()?, Vec2::ZERO, 0.0);
        for triangle in self.rest.triangles() {
            let [a, b, c] = triangle.map(|v| (self.rest.positions()[v as usize], uvs[v as usize]));
            let ((p, s), (q, t)) = ((b.0 - a.0, b.1 - a.1), (c.0 - a.0, c.1 - a.1));
            lengths += Vec2::new((p * t.y - q * s.y).length(), (q * s.x - p * t.x).length());
            area += s.perp_dot(t).abs();
        }
        Some(lengths / area).filter(|span| span.is_finite() && span.min_element() > 0.0)
    }

    /// Its fabric as the solver has it, with room for its finish.
    pub fn physics(&self, unit: Unit) -> Fabric {
        let (mut fabric, finished) =
            (self.fabric, self.finish.thickness.unwrap_or(0.0) * unit.metres());
        fabric.thickness = fabric.thickness.max(finished.min(0.1));
        fabric
    }

    /// The map from the cloth's metres to the entity's space; `None` while its scale is zero.
    pub fn to_local(&self, scene: &Scene, unit: Unit) -> Option<Affine3A> {
        let to_scene = Affine3A::from_scale(Vec3::splat(unit.metres().recip()));
        Some(invert_affine(&scene.world_matrix(self.entity)?)? * to_scene)
    }

    /// Writes the cloth's vertices, given in metres, into the entity's mesh.
    pub fn write(
        &mut self,
        scene: &mut Scene,
        unit: Unit,
        positions: &[Vec3],
        normals: &[Vec3],
    ) -> Result<()> {
        self.written_under = scene.world_matrix(self.entity);
        let (Some(to_local), Some(world)) = (self.to_local(scene, unit), self.written_under) else {
            return Ok(());
        };
        let (turn, mut first) = (world.matrix3.transpose(), 0);
        for primitive in 0..scene.mesh(self.entity).map_or(0, |mesh| mesh.primitives.len()) {
            first += scene.edit_vertices(self.entity, primitive, |places, directions| {
                for (place, &position) in places.iter_mut().zip(&positions[first..]) {
                    *place = to_local.transform_point3(position);
                }
                for (direction, &normal) in directions.iter_mut().zip(&normals[first..]) {
                    *direction = (turn * normal).normalize_or(Vec3::Y);
                }
                places.len()
            })?;
        }
        Ok(())
    }
}

fn posed_normals(drawable: &Drawable) -> Vec<Vec3> {
    let placement = drawable.placements().first().copied().unwrap_or_default();
    let (turn, mut normals) = (placement.matrix3.inverse().transpose(), Vec::new());
    for part in 0..drawable.mesh().primitives.len() {
        let end = normals.len() + drawable.positions(part).len();
        normals.extend(drawable.normals(part).iter().map(|&normal| turn * normal));
        normals.resize(end, Vec3::ZERO);
    }
    normals
}

/// Without skin, morph targets or tangents, none of which fit once it moves, and with normals.
fn unrigged(geometry: &Geometry) -> Geometry {
    let Geometry { topology, positions, indices, .. } = geometry;
    let mut plain = Geometry::new(*topology, positions.clone(), indices.clone())
        .with_normals(vec![Vec3::Y; positions.len()]);
    (plain.uvs, plain.colors) = (geometry.uvs.clone(), geometry.colors.clone());
    plain
}
