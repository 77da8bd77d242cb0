//! A character's own clothes, with nothing left for the user to set up.

use std::collections::HashSet;
use std::sync::Arc;

use drapery_cloth::Fabric;
use drapery_geom::TriangleBvh;
use drapery_scene::{Aabb, Drawable, Entity, Mesh, Player, Scene, SceneError, WorldTriangles};
use glam::Vec3;

use super::binding::Binding;
use super::rig::{Rig, borrow_weights, weighted_vertices};
use super::{Set, Stage, fit};
use crate::error::{Result, ensure};
use crate::garment::{Welded, area, lighten, one_wall, refine};

/// The width of a simulated cell, as a share of the wearer's height: 3 cm on a person. All of one
/// wearer's garments have the same, so that they split a shared seam alike.
const SPACING: f32 = 0.017;
/// An edge is split if it is longer than this many cells, so a cell's diagonal is not.
const LONGEST_EDGE: f32 = 1.6;
/// A garment that was baked before has stretched a little as it settled, and is fine enough.
const STRETCHED: f32 = 1.5;
/// A body is in a garment if it comes within this share of the garment's size.
const NEAR: f32 = 0.2;

/// How a garment is [worn](Stage::wear).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WearSpec {
    /// About how many simulated cells there are along its longest side, from 1 to 1024. `None`
    /// makes each a sixtieth of the wearer's height.
    pub resolution: Option<u32>,
}

impl Set {
    /// A copy whose models stand as their files have them, which is how garments were modelled.
    pub(super) fn unposed(&self) -> Result<Self> {
        let mut set = self.clone();
        set.players.values_mut().for_each(Player::stop);
        set.animate(0.0).map(|_| set)
    }

    /// The height of the model that `garment` is part of. It comes from the file, so that nothing
    /// done on the stage changes how the garment is refined.
    pub(super) fn stature(&self, garment: Entity) -> f32 {
        let of_model = self.scene.instantiation(garment).and_then(|copy| {
            let mut scene = Scene::new();
            let root = scene.instantiate(copy.model());
            scene.set_matrix(root, self.scene.world_matrix(copy.root())?).ok()?;
            let skinned = scene.drawables().filter(|it| !it.joint_matrices().is_empty());
            skinned.map(|it| it.bounds()).collect::<Aabb>().non_empty().or(scene.bounds())
        });
        let size = of_model.or(self.subject().bounds()).unwrap_or_default().size();
        // A horse is longer than it is tall.
        size.y.max(0.6 * size.max_element())
    }

    /// Refines the garment and picks its triangles to simulate, in a set that is [unposed](Self::unposed).
    fn tailor(&mut self, entity: Entity, spec: WearSpec) -> Result<(Binding, Mesh)> {
        let (Binding { source, rest, modelled, .. }, _) = Binding::of_mesh(&self.scene, entity)?;
        let length = Aabb::from_points(rest.positions().iter().copied()).size().max_element();
        let spacing = spec
            .resolution
            .map_or(SPACING * self.stature(entity).max(length), |n| length / n as f32);
        let local: Vec<Vec3> =
            modelled.primitives.iter().flat_map(|it| it.geometry().positions.clone()).collect();
        let scale =
            (area(rest.positions(), rest.triangles()) / area(&local, rest.triangles())).sqrt();
        ensure(scale > 0.0, drapery_cloth::Error::NoArea)?;

        let longest =
            LONGEST_EDGE * spacing / scale * if self.was_baked(entity) { STRETCHED } else { 1.0 };
        // Two walls that were rounded off, each by itself, would cross.
        let is_solid = one_wall(&Welded::new(rest.positions(), rest.triangles())).len()
            < rest.triangles().len();
        let weights = self.scene.morph_weights(entity).unwrap_or_default().to_vec();
        self.scene
            .set_mesh(entity, refine(&modelled, longest, if is_solid { 0.0 } else { 1.0 })?)?;
        self.scene.set_morph_weights(entity, &weights)?;
        let (mut binding, mesh) = Binding::of_mesh(&self.scene, entity)?;
        let points = binding.rest.positions();
        let (wall, others) =
            (one_wall(&Welded::new(points, binding.rest.triangles())), self.points_near(&binding));
        let light = lighten(points, wall, spacing, |point| {
            others.contains(&point.to_array().map(f32::to_bits))
        })?;
        if light.len() < binding.rest.triangles().len() {
            binding.simulated = Some(light.into());
        }
        if let Some(home) = self.skin_of_body(&binding)? {
            binding.home = home.into();
        }
        Ok((Binding { source, wear: Some(spec), ..binding }, mesh))
    }

    fn was_baked(&self, garment: Entity) -> bool {
        let joints = self.scene.skin(garment).into_iter().flat_map(|skin| &skin.joints);
        joints.filter_map(|&joint| self.scene.name(joint)).any(|name| name.starts_with(Mesh::BAKED))
            || self
                .scene
                .mesh(garment)
                .is_some_and(|it| it.shape_key_count() < it.morph_target_count())
    }

    /// The vertices of the other meshes that a garment may be sewn to.
    fn points_near(&self, binding: &Binding) -> HashSet<[u32; 3]> {
        let bounds = Aabb::from_points(binding.hem.iter().copied());
        let mut points: Vec<Vec3> =
            self.bindings.iter().flat_map(|it| it.hem.iter().copied()).collect();
        let others =
            self.solids().filter(|it| it.entity() != binding.entity && it.placements().len() == 1);
        others
            .filter(|it| it.loose_bounds().intersects(&bounds))
            .for_each(|it| it.for_each_point(|at| points.push(at)));
        points.into_iter().map(|point| point.to_array().map(f32::to_bits)).collect()
    }

    /// For a garment that no joint moves, the skin weights of the body that is in it.
    fn skin_of_body(&self, binding: &Binding) -> Result<Option<Rig>> {
        let points = binding.rest.positions();
        let skinned: Vec<_> = self.solids().filter(|it| !it.joint_matrices().is_empty()).collect();
        let reach = NEAR * Aabb::from_points(points.iter().copied()).diagonal();
        let nearness = |solid: &Drawable| {
            let WorldTriangles { positions, triangles } = solid.world_triangles();
            let tree = TriangleBvh::new(&positions, &triangles);
            points
                .iter()
                .filter_map(|&at| tree.nearest_point(at, reach))
                .map(|hit| reach - hit.distance)
                .sum::<f32>()
        };
        let around = skinned
            .iter()
            .filter(|_| !binding.home.is_skinned())
            .map(|it| (it.entity(), nearness(it)));
        let Some((body, _)) = around.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return Ok(None);
        };
        let joints = |entity| self.scene.skin(entity).map_or(&[][..], |skin| &skin.joints);
        if self.scene.ancestors(binding.entity).any(|it| joints(body).contains(&it)) {
            return Ok(None);
        }
        let parts: Vec<_> =
            skinned.into_iter().filter(|it| joints(it.entity()) == joints(body)).collect();
        let weights = borrow_weights(parts.iter().flat_map(weighted_vertices).collect(), points);
        Rig::new(&self.scene, body, points.iter().copied().zip(weights)).map(Some)
    }

    /// Fits anew each worn garment of the model that `member` belongs to. What is body, and what
    /// is a free hem, changes as more of its meshes become cloth.
    fn refit(&mut self, member: Entity) -> Result<()> {
        for (entity, fit) in fit::fit_garments(&self.unposed()?, member)? {
            let index = self.index_of(entity)?;
            self.bindings[index].fit = Some(Arc::new(fit));
            self.bindings[index].edition.advance();
        }
        Ok(())
    }
}

impl Stage {
    /// Turns a character's garment into cloth that stays on it. Where the garment hugs the body it
    /// follows its skin, and where it hangs it swings. [Pins](Self::pin) override that for the
    /// vertices that they hold.
    ///
    /// A coarse mesh gains vertices, after its own in each primitive. One that is dense or
    /// double-walled stays as it is, and follows a lighter proxy.
    ///
    /// # Errors
    /// As for [`make_cloth`](Self::make_cloth), or the resolution is out of range.
    pub fn wear(&mut self, entity: Entity, spec: WearSpec, fabric: Fabric) -> Result<()> {
        ensure(!self.is_cloth(entity), "that mesh is cloth already")?;
        ensure(
            spec.resolution.is_none_or(|n| (1..=1024).contains(&n)),
            "the resolution must be from 1 to 1024",
        )?;
        self.rearrange(|set, _| {
            set.bind(set.unposed()?.tailor(entity, spec)?, fabric)?;
            set.refit(entity)
        })
    }

    /// How a cloth is [worn](Self::wear), if it is.
    pub fn worn(&self, entity: Entity) -> Option<WearSpec> {
        self.set.binding(entity)?.wear
    }

    /// Has another entity's mesh, such as buttons or a badge, ride on a cloth. It counts among the
    /// [`cloths`](Self::cloths) until it or that cloth is removed.
    ///
    /// # Errors
    /// `cloth` is not cloth, is itself a trim or was sewn, or `trim` could not be [made cloth](Self::make_cloth).
    pub fn add_trim(&mut self, cloth: Entity, trim: Entity) -> Result<()> {
        let host = self.set.bindings[self.set.index_of(cloth)?].clone();
        ensure(host.host.is_none(), "a trim cannot carry another")?;
        ensure(host.tailoring().is_none(), "a sewn garment cannot carry a trim")?;
        ensure(!self.is_cloth(trim), "that mesh is cloth already")?;
        self.scene().mesh(trim).ok_or(SceneError::NoMesh(trim))?;
        self.rearrange(|set, _| {
            let unposed = host.is_worn().then(|| set.unposed()).transpose()?;
            let (mut binding, mesh) =
                Binding::of_mesh(&unposed.as_ref().unwrap_or(set).scene, trim)?;
            (binding.host, binding.simulated, binding.hem) =
                (Some(cloth), Some(Arc::default()), Arc::default());
            set.bind((binding, mesh), host.fabric)?;
            set.refit(cloth)
        })
    }

    /// The cloth that a [trim](Self::add_trim) rides on.
    pub fn host(&self, trim: Entity) -> Option<Entity> {
        self.set.binding(trim)?.host
    }
}
