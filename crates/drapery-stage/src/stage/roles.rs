//! The stage's subject, and what the user has said of it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use drapery_scene::{Aabb, Entity, Geometry, Mesh, Primitive, Scene, SceneError};
use glam::Vec3;

use super::{Set, Stage};
use crate::error::Result;
use crate::subject::is_invisible;
use crate::{Aside, Role, Subject, builtin};

/// A helper encloses the subject if it reaches to within this share of its size on every side.
const ENCLOSING: f32 = 0.02;

/// Beyond this many metres from the origin, `f32` steps by more than cloth is thick.
const RANGE: f32 = 1e4;

/// Meshes' primitives, by entity and index.
pub(super) type Primitives = HashSet<(Entity, usize)>;

impl Set {
    /// The role of each entity that has one or is below one.
    fn inherited_roles(&self) -> HashMap<Entity, Role> {
        let mut roles = HashMap::new();
        for entity in self.scene.entities().take_while(|_| !self.roles.is_empty()) {
            let above = || roles.get(&self.scene.parent(entity)?);
            let role = self.roles.get(&entity).or_else(above).copied();
            roles.extend(role.map(|role| (entity, role)));
        }
        roles
    }

    pub fn subject(&self) -> Subject {
        self.subject_in(&self.scene, None)
    }

    /// `scene` is the set's own, or that with more in it. `without` and all below it are left out.
    pub fn subject_in(&self, scene: &Scene, without: Option<Entity>) -> Subject {
        let mut left_out: HashSet<_> = self.bindings.iter().map(|binding| binding.entity).collect();
        let apart = without.iter().chain(self.cords.keys()).chain(self.rings.values());
        left_out.extend(apart.flat_map(|&entity| scene.subtree(entity)));
        let roles = self.inherited_roles();
        Subject::among(scene, &|it| !left_out.contains(&it), &|it| roles.get(&it).copied())
    }

    /// The scene with a mesh for each finite barrier, so that a sheet is fitted to what it will
    /// land on, seen or not.
    pub fn scene_with_barriers(&self) -> Result<Cow<'_, Scene>> {
        let mut scene = Cow::Borrowed(&self.scene);
        for barrier in &self.barriers {
            let mut geometry = match (barrier.points(), barrier.radius()) {
                ([], _) => continue,
                (&[from, to], radius) if radius > 0.0 => builtin::capsule(from, to, radius),
                (points, _) => Geometry::from_triangles(points.into(), barrier.triangles().into()),
            };
            let metres = self.unit().metres();
            geometry.positions.iter_mut().for_each(|position| *position /= metres);
            scene.to_mut().spawn_mesh(Mesh::from(Primitive::new(geometry)?));
        }
        Ok(scene)
    }

    /// What is shown and yet not solid: all that is ignored; what is set aside and too far off to be
    /// placed precisely; and any unseen box round the subject, inside which a sheet would start.
    /// Another unseen mesh may be meant as a collider.
    pub fn passable(&self) -> Primitives {
        let mut passable = Primitives::new();
        for (entity, _) in self.inherited_roles().into_iter().filter(|it| it.1 == Role::Ignored) {
            let count = self.scene.mesh(entity).map_or(0, |mesh| mesh.primitives.len());
            passable.extend((0..count).map(|primitive| (entity, primitive)));
        }
        passable.extend(self.rings.values().map(|&rings| (rings, 0)));
        let has_unseen = self.solids().any(|solid| {
            (0..solid.mesh().primitives.len()).any(|index| is_invisible(solid.material(index)))
        });
        let range = Aabb::new(Vec3::ZERO, Vec3::ZERO).padded(RANGE / self.unit().metres());
        let holds =
            |outer: Aabb, inner: Aabb| outer.contains(inner.min()) && outer.contains(inner.max());
        if !has_unseen && self.scene.loose_bounds().is_none_or(|all| holds(range, all)) {
            return passable;
        }
        let subject = self.subject();
        let own = subject.bounds().unwrap_or_default();
        for (part, why) in subject.aside() {
            let encloses = holds(part.bounds.padded(ENCLOSING * own.size().max_element()), own);
            if (*why == Aside::Helper && encloses)
                || (holds(range, own) && !holds(range, part.bounds))
            {
                passable.insert((part.entity, part.primitive));
            }
        }
        passable
    }
}

impl Stage {
    /// What decides the sheet, the unit, the floor and the framing: all that is shown and is not
    /// cloth, less any ground, backdrop, helper or speck. [Roles](Self::set_role) override that.
    pub fn subject(&self) -> Subject {
        self.set.subject()
    }

    /// The role given to [`set_role`](Self::set_role) for this very entity.
    pub fn role(&self, entity: Entity) -> Option<Role> {
        self.set.roles.get(&entity).copied()
    }

    /// Gives a role to an entity, and to those below it that have none. `None` takes it away.
    /// Sheets that are already cut stay as they are.
    ///
    /// # Errors
    /// The entity is gone.
    pub fn set_role(&mut self, entity: Entity, role: Option<Role>) -> Result<()> {
        self.scene().contains(entity).then_some(()).ok_or(SceneError::Despawned(entity))?;
        let before = self.set.roles.clone();
        match role {
            Some(role) => self.set.roles.insert(entity, role),
            None => self.set.roles.remove(&entity),
        };
        self.refresh_solids().inspect_err(|_| self.set.roles = before)
    }
}
