//! Adding, changing and removing cloth.

use drapery_cloth::{ClothMesh, Fabric, Touch};
use drapery_scene::{Aabb, Entity, Material, Mesh, Model};
use glam::{Vec3, Vec3Swizzles};

use super::binding::{Binding, Source};
use super::seats::Seat;
use super::simulation::Folds;
use super::{Set, Stage};
use crate::error::{Error, Result, ensure};
use crate::sheet::Cut;
use crate::{Look, Region, SheetSpec, Subject, Unit};

impl Set {
    pub(super) fn index_of(&self, entity: Entity) -> Result<usize> {
        self.bindings.iter().position(|b| b.entity == entity).ok_or(Error::NotCloth(entity))
    }

    /// Forgets each cloth whose entity or mesh is gone, with its cords and rings, and gives its trims back their meshes.
    pub(super) fn drop_broken_cloths(&mut self) -> Result<()> {
        self.bindings.retain(|binding| binding.is_intact(&self.scene));
        let is_orphan = |set: &Self, it: &Binding| it.host.is_some_and(|host| !set.is_cloth(host));
        while let Some(index) = self.bindings.iter().position(|it| is_orphan(self, it)) {
            self.bindings.remove(index).unbind(&mut self.scene)?;
        }
        let cords = self.cords.iter().map(|(&root, &(cloth, _))| (cloth, root));
        let fittings = cords.chain(self.rings.iter().map(|(&cloth, &rings)| (cloth, rings)));
        for (_, fitting) in Vec::from_iter(fittings.filter(|it| !self.is_cloth(it.0))) {
            // The user may have despawned it already.
            _ = self.scene.despawn(fitting);
            self.edition.advance();
        }
        self.cords.retain(|&root, _| self.scene.contains(root));
        self.rings.retain(|_, rings| self.scene.contains(*rings));
        Ok(())
    }

    /// A new entity named `stem`, or `stem2` and so on if that is taken.
    pub(super) fn spawn_numbered(&mut self, stem: &str) -> Result<Entity> {
        let mut names = (1..).map(|n| if n == 1 { stem.into() } else { format!("{stem}{n}") });
        let name = names.find(|name| self.scene.find(name).is_none());
        let entity = self.scene.spawn();
        self.scene.set_name(entity, name.unwrap_or_default())?;
        Ok(entity)
    }

    /// Fits a sheet over everything but `entity`, which is to be that sheet.
    fn cut(&self, entity: Entity, spec: SheetSpec, folds: &Folds) -> Result<Cut> {
        let scene = self.scene_with_barriers()?;
        let subject = self.subject_in(&scene, Some(entity));
        spec.cut(&scene, &subject, self.top(&subject, entity, folds), self.unit())
    }

    /// The height of the subject and of all cloth but `entity`; with neither, a metre.
    fn top(&self, subject: &Subject, entity: Entity, folds: &Folds) -> f32 {
        let others = self.bindings.iter().map(|binding| binding.entity);
        let tops = others.filter(|&it| it != entity && self.scene.is_shown(it)).filter_map(|it| {
            let laid = folds.get(&it).map(|points| Aabb::from_points(points.iter().copied()));
            Some(laid.or_else(|| self.scene.world_bounds(it))?.max().y)
        });
        tops.chain(subject.top()).reduce(f32::max).unwrap_or(self.unit().metres().recip())
    }

    /// Adds a model, scaled, turned and moved to where a sheet of this `spec` would start.
    fn hold_up(&mut self, model: &Model, spec: SheetSpec, folds: &Folds) -> Result<Entity> {
        let subject = self.subject_in(&*self.scene_with_barriers()?, None);
        let center = subject.bounds().and_then(|bounds| bounds.center()).unwrap_or_default();
        let root = self.scene.instantiate(model);
        let bounds = |set: &Self| {
            let drawn = set.scene.subtree_bounds(root).filter(|bounds| bounds.diagonal() > 0.0);
            drawn.ok_or_else(|| Error::invalid("the cloth's file has no mesh"))
        };
        let (extent, metres) = (bounds(self)?.size().max_element(), self.unit().metres());
        let scale = match spec.size {
            Some(size) => size.max_element() / extent,
            None if Unit::guess(extent * metres) == Unit::METRE => 1.0,
            None => Unit::guess(extent).metres() / metres,
        };
        ensure(scale > 0.0, "the size must be more than zero")?;
        self.scene.set_scale(root, Vec3::splat(scale))?;
        self.scene.set_rotation(root, spec.rotation)?;
        let bounds = bounds(self)?;
        let middle = bounds.center().unwrap_or_default();
        let over = spec.over.unwrap_or(center.xz());
        let centred = Aabb::new(bounds.min() - middle, bounds.max() - middle);
        let y = spec.height.over(self.top(&subject, root, folds), centred, self.unit());
        self.scene.set_position(root, Vec3::new(over.x, y, over.y) - middle)?;
        Ok(root)
    }

    pub(super) fn bind(&mut self, (binding, mesh): (Binding, Mesh), fabric: Fabric) -> Result<()> {
        let binding = Binding { fabric, ..binding };
        self.scene.set_mesh(binding.entity, mesh)?;
        self.scene.set_skin(binding.entity, None)?;
        let unit = self.unit();
        binding.dress(&mut self.scene, unit)?;
        match self.index_of(binding.entity) {
            Ok(index) => self.bindings[index] = binding,
            Err(_) => self.bindings.push(binding),
        }
        Ok(())
    }
}

/// Methods here that take a cloth's entity return `None` or [`Error::NotCloth`] for any other.
/// A request that fails changes nothing, and one about a cloth leaves the others moving.
impl Stage {
    /// Adds a sheet as an entity named `cloth`, or `cloth2` and so on if that name is taken.
    ///
    /// # Errors
    /// A parameter of the sheet or the fabric is out of range.
    pub fn add_sheet(&mut self, spec: SheetSpec, fabric: Fabric) -> Result<Entity> {
        self.rearrange(|set, folds| {
            let entity = set.spawn_numbered("cloth")?;
            let cut = set.cut(entity, spec, folds)?;
            set.bind(Binding::of_sheet(&set.scene, entity, cut)?, fabric)?;
            Ok(entity)
        })
    }

    /// Turns an entity's own mesh into cloth, at rest as it is now posed. Its vertices, texture
    /// coordinates and materials stay as they are. Small loose parts that lie on it ride along, and
    /// where its hem meets that of another such cloth, the two are sewn together.
    ///
    /// # Errors
    /// The entity is cloth already, has no triangles, is instanced or has zero scale, or the fabric
    /// is out of range.
    pub fn make_cloth(&mut self, entity: Entity, fabric: Fabric) -> Result<()> {
        ensure(!self.is_cloth(entity), "that mesh is cloth already")?;
        self.rearrange(|set, _| set.bind(Binding::of_mesh(&set.scene, entity)?, fabric))
    }

    /// Adds a model where a sheet of this `spec` would start, and turns each of its meshes into
    /// cloth. A size scales it until its longest side is that long. A mesh with no material gets
    /// the fabric's.
    ///
    /// # Errors
    /// As for [`make_cloth`](Self::make_cloth).
    pub fn drop_model(
        &mut self,
        model: &Model,
        spec: SheetSpec,
        fabric: Fabric,
    ) -> Result<Vec<Entity>> {
        ensure(spec.fold == [1, 1] && spec.toss.is_none(), "only a sheet can be folded or tossed")?;
        self.rearrange(|set, folds| {
            let root = set.hold_up(model, spec, folds)?;
            let surfaces = set.scene.subtree_drawables(root).filter(|d| d.triangle_count() > 0);
            let entities: Vec<Entity> = surfaces.map(|drawable| drawable.entity()).collect();
            ensure(!entities.is_empty(), "the cloth's file has no triangles")?;
            for &entity in &entities {
                let (mut binding, mesh) = Binding::of_mesh(&set.scene, entity)?;
                let is_bare = mesh.primitives.iter().all(|p| *p.material == Material::default());
                binding.look = is_bare.then(Look::default);
                set.bind((binding, mesh), fabric)?;
            }
            Ok(entities)
        })
    }

    /// Despawns a sheet or a sewn garment, or gives an entity back the mesh that it had.
    pub fn remove_cloth(&mut self, entity: Entity) -> Result<()> {
        self.rearrange(|set, _| {
            let binding = set.bindings.remove(set.index_of(entity)?);
            // A sheet's children go with it, and may be solids.
            if binding.is_generated() && set.scene.children(entity).next().is_some() {
                set.edition.advance();
            }
            binding.unbind(&mut set.scene)
        })
    }

    /// The entities that are cloth, in the order in which they became so.
    pub fn cloths(&self) -> impl Iterator<Item = Entity> {
        let intact = self.set.bindings.iter().filter(|binding| binding.is_intact(self.scene()));
        intact.map(|binding| binding.entity)
    }

    /// Whether the entity is cloth.
    pub fn is_cloth(&self, entity: Entity) -> bool {
        self.set.binding(entity).is_some_and(|binding| binding.is_intact(self.scene()))
    }

    /// How a sheet was cut and placed, with nothing left unsaid; `None` for a model's own mesh.
    pub fn sheet(&self, entity: Entity) -> Option<SheetSpec> {
        match self.set.binding(entity)?.source {
            Source::Sheet(spec) => Some(spec),
            Source::Mesh { .. } | Source::Sewn(_) => None,
        }
    }

    /// Cuts a sheet afresh and drops it again. It keeps its fabric, look, finish and layer, the
    /// stuffing of the same outline, and those pins
    /// that still mean something on the new mesh.
    ///
    /// # Errors
    /// The entity is not a sheet, or a parameter is out of range.
    pub fn set_sheet(&mut self, entity: Entity, spec: SheetSpec) -> Result<()> {
        ensure(self.sheet(entity).is_some(), "only a sheet can be cut again")?;
        self.rearrange(|set, folds| {
            let old = set.bindings[set.index_of(entity)?].clone();
            let (new, mesh) = Binding::of_sheet(&set.scene, entity, set.cut(entity, spec, folds)?)?;
            let mut new = Binding { look: old.look, finish: old.finish, layer: old.layer, ..new };
            if let Source::Sheet(was) = old.source
                && was.outline == spec.outline
                && old.rest.stuffing()
                    != was.outline.stuffing(was.size.unwrap_or_default() * set.unit().metres())
            {
                new.rest = ClothMesh::clone(&new.rest).stuffed(old.rest.stuffing())?.into();
            }
            let start = new.start(&set.scene);
            let pins = old.fastenings.into_iter().map(|fastening| fastening.pin);
            let pins = pins.filter(|pin| !matches!(pin.region, Region::Vertices(_)));
            let held = pins.filter_map(|pin| new.fasten(set, pin, &start).ok());
            new.fastenings = held.collect();
            folds.remove(&entity);
            set.bind((new, mesh), old.fabric)?;
            set.hang_rings(set.index_of(entity)?)
        })
    }

    /// What a cloth is made of.
    pub fn fabric(&self, entity: Entity) -> Option<Fabric> {
        Some(self.set.binding(entity)?.fabric)
    }

    /// Changes what a cloth is made of, and its look's gloss to suit. It carries on as it lies.
    ///
    /// # Errors
    /// A parameter is out of range.
    pub fn set_fabric(&mut self, entity: Entity, fabric: Fabric) -> Result<()> {
        let index = self.set.index_of(entity)?;
        fabric.validate()?;
        let unit = self.unit();
        let physics = Binding { fabric, ..self.set.bindings[index].clone() }.physics(unit);
        let edit = |set: &mut Set| {
            set.bindings[index].fabric = fabric;
            set.bindings[index].edition.advance();
            set.bindings[index].dress(&mut set.scene, unit)
        };
        if let Some(simulation) = &mut self.simulation {
            match simulation.seat(entity).filter(|seat| seat.piece.members.len() == 1) {
                Some(Seat { index: piece, .. }) => simulation.cloth.set_fabric(piece, physics)?,
                None => return self.rearrange(|set, _| edit(set)),
            }
        }
        edit(&mut self.set)
    }

    /// See [`set_layer`](Self::set_layer).
    pub fn layer(&self, entity: Entity) -> Option<i32> {
        Some(self.set.binding(entity)?.layer)
    }

    /// Says which cloth is the outer one where two cross: that of the higher `layer`. All start in 0.
    pub fn set_layer(&mut self, entity: Entity, layer: i32) -> Result<()> {
        let index = self.set.index_of(entity)?;
        self.set.bindings[index].layer = layer;
        self.set.bindings[index].edition.advance();
        self.simulation.as_mut().map_or(Ok(()), |simulation| simulation.follow_layers(&self.set))
    }

    /// Where each of a cloth's vertices is, in the scene's space.
    pub fn folds(&self, entity: Entity) -> Option<Vec<Vec3>> {
        if let Some(folds) = &self.draft {
            return Some(self.set.binding(entity)?.shape(&self.set, folds));
        }
        self.simulation.as_ref()?.folds(entity, self.unit().metres())
    }

    /// Lays a cloth's vertices at these points in the scene, at a standstill.
    ///
    /// # Errors
    /// There is not one finite point for each vertex.
    pub fn set_folds(&mut self, entity: Entity, points: Vec<Vec3>) -> Result<()> {
        let index = self.set.index_of(entity)?;
        let (found, count) = (points.len(), self.set.bindings[index].vertex_count());
        ensure(found == count, format_args!("the folds have {found} points for {count} vertices"))?;
        self.rearrange(|set, folds| {
            set.bindings[index].edition.advance();
            folds.insert(entity, points);
            Ok(())
        })
    }

    /// The worst yarn strain at each of a cloth's vertices, for a colour map.
    pub fn strains(&self, entity: Entity) -> Option<Vec<f32>> {
        let simulation = self.simulation.as_ref()?;
        Some(simulation.seat(entity)?.spread(&simulation.cloth.strains()))
    }

    /// What each of a cloth's vertices touches, for a colour map.
    pub fn touches(&self, entity: Entity) -> Option<Vec<Touch>> {
        let simulation = self.simulation.as_ref()?;
        Some(simulation.seat(entity)?.spread(&Vec::from_iter(simulation.cloth.touches())))
    }
}
