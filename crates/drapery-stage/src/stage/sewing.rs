//! Garments that are sewn from a pattern, round a body on the stage.

use std::collections::BTreeMap;
use std::sync::Arc;

use drapery_cloth::{ClothMesh, Fabric};
use drapery_geom::smooth_normals;
use drapery_pattern::{Cut, Garment, Part};
use drapery_scene::{Drawable, Entity, Extras, Geometry, Mesh, Primitive, SceneError};
use drapery_tailor::{Block, Body, Measurements, Sewn, Style};
use glam::{Vec2, Vec3};

use super::binding::{Binding, Source};
use super::rig::{Rig, Weights, borrow_weights, weighted_vertices};
use super::{Set, Stage};
use crate::Look;
use crate::error::{Result, ensure};

/// What is to be sewn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Design {
    /// A pattern, as it is.
    Pattern(Garment),
    /// A built-in garment, which is drafted to the body's measurements.
    Block(Block, Style),
}

/// How a garment is [sewn](Stage::sew).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SewSpec {
    /// The width of a cell, in metres. The default is 1 cm.
    pub spacing: f32,
    /// The colour and print of the garment. A print's tiling is its repeats in a metre.
    pub look: Look,
    /// The same for the panels that differ, by name.
    pub panel_looks: BTreeMap<String, Look>,
    /// The last of an earlier [`sewing_history`](Stage::sewing_history) of this design on this body,
    /// which spares the seconds of sewing it again. Empty by default.
    pub sewn: Vec<Vec3>,
}

/// How a sewn cloth came to be.
#[derive(Debug)]
pub(super) struct Tailoring {
    pub design: Design,
    pub spec: SewSpec,
    pub garment: Garment,
    pub wearer: Entity,
    pub body: Body,
    pub sewn: Sewn,
}

impl Default for SewSpec {
    fn default() -> Self {
        let (look, panel_looks, sewn) = Default::default();
        Self { spacing: 0.01, look, panel_looks, sewn }
    }
}

impl From<Garment> for Design {
    fn from(garment: Garment) -> Self {
        Self::Pattern(garment)
    }
}

impl From<Block> for Design {
    fn from(block: Block) -> Self {
        Self::Block(block, Style::default())
    }
}

impl Set {
    /// The meshes at and below `wearer` that are part of the subject.
    fn flesh(&self, wearer: Entity) -> Vec<Drawable<'_>> {
        let subject = self.subject();
        let is_flesh =
            |it: &Drawable| subject.parts().iter().any(|part| part.entity == it.entity());
        self.scene.subtree_drawables(wearer).filter(is_flesh).collect()
    }

    fn bare_body(&self, wearer: Entity) -> Result<Body> {
        self.scene.world_matrix(wearer).ok_or(SceneError::Despawned(wearer))?;
        let (mut positions, mut triangles, metres) = (Vec::new(), Vec::new(), self.unit().metres());
        for mesh in self.flesh(wearer).iter().map(Drawable::world_triangles) {
            triangles
                .extend(mesh.triangles.iter().map(|it| it.map(|v| v + positions.len() as u32)));
            positions.extend(mesh.positions.iter().map(|at| at * metres));
        }
        ensure(!triangles.is_empty(), "the body has no triangles")?;
        Ok(Body::new(&positions, &triangles)?)
    }

    /// Sews in a set that is [unposed](Self::unposed), over the garments that `wearer` has already.
    fn tailoring(&self, wearer: Entity, design: Design, spec: SewSpec) -> Result<Tailoring> {
        let mut body = self.bare_body(wearer)?;
        let garment = match &design {
            Design::Pattern(garment) => garment.clone(),
            Design::Block(block, style) => block.draft(&body.measurements(), *style)?,
        };
        for name in spec.panel_looks.keys() {
            let is_known = garment.panels().iter().any(|panel| panel.name == *name);
            ensure(is_known, format_args!("no panel is `{name}`, so it cannot have a look"))?;
        }
        for under in self.garments_on(wearer) {
            let points: Vec<Vec3> =
                under.start(&self.scene).iter().map(|at| at * self.unit().metres()).collect();
            body.put_on(&points, under.rest.triangles());
        }
        Ok(Tailoring {
            sewn: body.sew_as(&garment, spec.spacing, &spec.sewn)?,
            design,
            spec,
            garment,
            wearer,
            body,
        })
    }

    fn garments_on(&self, wearer: Entity) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().filter(move |it| it.tailoring().is_some_and(|it| it.wearer == wearer))
    }

    /// Ties a garment's `points` to the wearer's joints, if it has any.
    fn borrowed_skin(
        &self,
        Tailoring { wearer, body, sewn, .. }: &Tailoring,
        points: &[Vec3],
    ) -> Result<Option<Rig>> {
        let (flesh, joints) =
            (self.flesh(*wearer), |it: &Drawable| Some(&self.scene.skin(it.entity())?.joints));
        let Some(main) =
            flesh.iter().filter(|it| joints(it).is_some()).max_by_key(|it| it.triangle_count())
        else {
            return Ok(None);
        };
        let whole: Vec<_> = flesh
            .iter()
            .filter(|it| joints(it) == joints(main))
            .flat_map(weighted_vertices)
            .collect();
        // A skirt must not follow the hand that hangs beside it.
        let mut armless = whole.clone();
        armless.retain(|vertex| !body.is_arm(vertex.0 * self.unit().metres()));
        let is_sleeve =
            |&vertex: &usize| matches!(sewn.parts[sewn.cut.panel_of(vertex)], Part::Arm(_));
        let (sleeves, others): (Vec<usize>, Vec<usize>) = (0..points.len()).partition(is_sleeve);
        let mut weights = vec![Weights::new(); points.len()];
        for (vertices, source) in [(sleeves, whole), (others, armless)] {
            let borrowed =
                borrow_weights(source, &Vec::from_iter(vertices.iter().map(|&v| points[v])));
            vertices.into_iter().zip(borrowed).for_each(|(vertex, own)| weights[vertex] = own);
        }
        // Both sides of a seam move alike, so that it stays closed.
        let weights = sewn.cut.sewn.iter().map(|&first| weights[first as usize].clone());
        Rig::new(&self.scene, main.entity(), points.iter().copied().zip(weights)).map(Some)
    }
}

impl Tailoring {
    /// What the solver takes. Only its `points` are in the scene's units.
    fn cloth(&self, points: Vec<Vec3>, fabric: Fabric) -> Result<ClothMesh> {
        let Cut { triangles, rest, panels, give, .. } = &self.sewn.cut;
        let mut mesh = ClothMesh::new(points, triangles.clone())?
            .with_uvs(self.uvs())?
            .with_flat_triangles(rest.clone())?;
        for (panel, cut) in self.garment.panels().iter().zip(panels) {
            if let Some(own) = panel.fabric {
                mesh = mesh.with_panel(cut.vertices.clone(), own)?;
            }
            for vertex in cut.vertices.clone().filter(|&vertex| give[vertex] > 0.0) {
                let mut elastic = panel.fabric.unwrap_or(fabric);
                elastic.strain_limit += give[vertex];
                mesh = mesh.with_panel(vertex..vertex + 1, elastic)?;
            }
        }
        Ok(mesh)
    }

    /// In metres, so that prints are true to size.
    fn uvs(&self) -> Vec<Vec2> {
        let panels = self.garment.panels().iter().zip(&self.sewn.cut.panels);
        let on_grain = panels.flat_map(|(panel, cut)| {
            self.sewn.cut.points[cut.vertices.clone()]
                .iter()
                .map(|&at| Vec2::from_angle(-panel.grain).rotate(at))
        });
        on_grain.map(|at| Vec2::new(at.x, -at.y)).collect()
    }

    /// One primitive for each panel.
    fn mesh(&self, points: &[Vec3], fabric: Fabric) -> Result<Mesh> {
        let Cut { triangles, panels, .. } = &self.sewn.cut;
        let (normals, uvs, mut mesh) =
            (smooth_normals(points, triangles), self.uvs(), Mesh::default());
        let usual = Arc::new(self.spec.look.woven(fabric, Vec2::ONE));
        for (panel, cut) in self.garment.panels().iter().zip(panels) {
            let (own, first) = (|| cut.vertices.clone(), cut.vertices.start as u32);
            let faces =
                triangles[cut.triangles.clone()].iter().map(|it| it.map(|vertex| vertex - first));
            let geometry = Geometry::from_triangles(points[own()].to_vec(), faces.collect())
                .with_normals(normals[own()].to_vec())
                .with_uvs(uvs[own()].to_vec());
            let material = match (self.spec.panel_looks.get(&panel.name), panel.fabric) {
                (None, None) => usual.clone(),
                (look, own) => {
                    look.unwrap_or(&self.spec.look).woven(own.unwrap_or(fabric), Vec2::ONE).into()
                }
            };
            let mut primitive = Primitive::new(geometry)?.with_material(material);
            primitive.extras = Some(Extras::from_iter([("panel", panel.name.as_str())]));
            mesh.primitives.push(primitive);
        }
        mesh.name.clone_from(&self.garment.name);
        Ok(mesh)
    }
}

impl Stage {
    /// Measures the humanoid that is made of the meshes at and below `wearer`, as its file poses it.
    ///
    /// # Errors
    /// It is not a humanoid in an A- or T-pose.
    pub fn measure(&self, wearer: Entity) -> Result<Measurements> {
        Ok(self.set.unposed()?.bare_body(wearer)?.measurements())
    }

    /// Sews a garment round `wearer`, over any that were sewn on it before, as an entity named
    /// `garment`, or `garment2` and so on. This takes about a second, and leaves the garment hanging
    /// loosely: stepping settles it.
    ///
    /// It is sewn on the body as its file poses it, and has that body's skin. Nothing holds it on
    /// but its own shape and friction. Its mesh has one primitive for each panel.
    ///
    /// ```
    /// use drapery::{Block, SewSpec, Stage, builtin, cloth::Fabric};
    ///
    /// let mut stage = Stage::new();
    /// let mannequin = stage.add_model(&builtin::mannequin());
    /// let skirt = stage.sew(mannequin, Block::Skirt, SewSpec::default(), Fabric::WOOL)?;
    /// assert_eq!(stage.garment(skirt).unwrap().panels().len(), 3);
    /// # Ok::<(), drapery::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`measure`](Self::measure), or the design cannot be drafted or meshed.
    pub fn sew(
        &mut self,
        wearer: Entity,
        design: impl Into<Design>,
        spec: SewSpec,
        fabric: Fabric,
    ) -> Result<Entity> {
        fabric.validate()?;
        std::iter::once(&spec.look)
            .chain(spec.panel_looks.values())
            .try_for_each(Look::validate)?;
        self.rearrange(|set, _| {
            let entity = set.spawn_numbered("garment")?;
            let unposed = set.unposed()?;
            let tailoring = unposed.tailoring(wearer, design.into(), spec)?;
            let points: Vec<Vec3> =
                tailoring.sewn.positions.iter().map(|at| at / set.unit().metres()).collect();
            let home = match unposed.borrowed_skin(&tailoring, &points)? {
                Some(skin) => skin,
                None => {
                    Rig::new(&unposed.scene, entity, points.iter().map(|&at| (at, Weights::new())))?
                }
            };
            let (mesh, rest) = (tailoring.mesh(&points, fabric)?, tailoring.cloth(points, fabric)?);
            let is_plain = tailoring.spec.panel_looks.is_empty()
                && tailoring.garment.panels().iter().all(|it| it.fabric.is_none());
            let look = is_plain.then(|| tailoring.spec.look.clone());
            let layer = set.garments_on(wearer).map(|under| under.layer + 1).max().unwrap_or(0);
            let binding = Binding::new(
                entity,
                Source::Sewn(tailoring.into()),
                rest,
                mesh.clone().into(),
                home,
            );
            set.bind((Binding { look, layer, ..binding }, mesh), fabric).map(|()| entity)
        })
    }

    /// The pattern of a cloth that was [sewn](Self::sew).
    pub fn garment(&self, entity: Entity) -> Option<&Garment> {
        Some(&self.set.binding(entity)?.tailoring()?.garment)
    }

    /// What [`sew`](Self::sew) was given for a cloth: its wearer, its design and its spec.
    pub fn sewn_from(&self, entity: Entity) -> Option<(Entity, &Design, &SewSpec)> {
        let Tailoring { wearer, design, spec, .. } = self.set.binding(entity)?.tailoring()?;
        Some((*wearer, design, spec))
    }

    /// Where a garment's vertices were as it was sewn, in metres: from the flat panels to the end.
    pub fn sewing_history(&self, entity: Entity) -> Option<&[Vec<Vec3>]> {
        Some(&self.set.binding(entity)?.tailoring()?.sewn.history)
    }
}
