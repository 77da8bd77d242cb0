//! Curtain rings, which show a pin's vertices as hanging from their rail. They are never solid.

use std::f32::consts::TAU;

use drapery_scene::{Aabb, Entity, Keep, Mesh, Primitive};
use glam::{Vec2, Vec3};

use super::pins::Fastening;
use super::{Set, Stage};
use crate::Color;
use crate::builtin::{self, Shapes};
use crate::error::{Error, Result, ensure};

/// A ring's radius and that of its wire, for a rail of radius 1.
const RING: f32 = 1.7;
const WIRE: f32 = 0.2;
const SEGMENTS: usize = 20;

impl Set {
    /// Gives a cloth the rings that its pins now ask for.
    pub(super) fn hang_rings(&mut self, index: usize) -> Result<()> {
        let (binding, mut shapes) = (&self.bindings[index], Shapes::default());
        let (cloth, mut rail) = (binding.entity, None);
        for fastening in binding.fastenings.iter().filter(|it| it.pin.rings > 0) {
            self.add_rings(fastening, &mut shapes)?;
            rail = fastening.pin.to;
        }
        // They are gone already if their rail is.
        _ = self.rings.remove(&cloth).map(|rings| self.scene.despawn(rings));
        if rail.is_some() {
            let mut brass = builtin::finish("brass", Color::hex(0xc9a45c), 0.3);
            brass.metallic = 1.0;
            let mesh = Mesh::from(Primitive::new(shapes.geometry())?.with_material(brass));
            let rings = self.scene.spawn_mesh(mesh);
            self.scene.set_name(rings, "rings")?;
            self.scene.set_parent(rings, rail, Keep::World)?;
            self.rings.insert(cloth, rings);
            self.edition.advance();
        }
        Ok(())
    }

    fn add_rings(
        &self,
        Fastening { pin, anchors, .. }: &Fastening,
        shapes: &mut Shapes,
    ) -> Result<()> {
        let rail =
            pin.to.and_then(|to| self.scene.drawable(to)).filter(|it| it.triangle_count() > 0);
        let rail =
            rail.ok_or_else(|| Error::invalid("rings need a `to` with a mesh, as their rail"))?;
        let world = rail.placements().first().copied().unwrap_or_default();
        let own = Aabb::from_points(rail.positions(0).iter().copied());
        let sides = Vec3::AXES.map(|axis| world.transform_vector3(axis * own.size()));
        let lengths = Vec3::from(sides.map(Vec3::length));
        let (along, radius) =
            (sides[lengths.max_position()].normalize_or(Vec3::X), lengths.min_element() / 2.0);
        let middle = world.transform_point3(own.center().unwrap_or_default());

        let hooks = anchors.pose(&self.scene).unwrap_or_default();
        ensure(pin.rings as usize <= hooks.len(), "there are more rings than pinned vertices")?;
        let [first, last] = [f32::min, f32::max]
            .map(|pick| hooks.iter().map(|it| it.dot(along)).reduce(pick).unwrap_or(0.0));
        let up = Vec3::Y.reject_from_normalized(along).normalize_or(Vec3::X);
        for ring in 0..pin.rings {
            let share = ring as f32 / (pin.rings - 1).max(1) as f32;
            let miss = |hook: &&Vec3| (hook.dot(along) - first - share * (last - first)).abs();
            let hook = *hooks.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(&middle);
            let center = middle + (hook - middle).project_onto_normalized(along)
                - (RING - WIRE - 1.0) * radius * up;
            shapes.loft(SEGMENTS + 1, 8, |segment, round| {
                let turn = Vec2::from_angle(TAU * (segment % SEGMENTS) as f32 / SEGMENTS as f32);
                let out = turn.x * up + turn.y * along.cross(up);
                center + radius * ((RING + WIRE * round.y) * out + WIRE * round.x * -along)
            });
            shapes.limb(
                (center - RING * radius * up, 0.6 * WIRE * radius),
                (hook, WIRE * radius),
                8,
            );
        }
        Ok(())
    }
}

impl Stage {
    /// The entity that has the [rings](crate::Pin::rings) of a cloth's pins.
    pub fn rings(&self, cloth: Entity) -> Option<Entity> {
        self.set.rings.get(&cloth).copied()
    }
}
