//! Curtain rings, which show a pin's vertices as hanging from their rail. They are never solid.

use std::f32::consts::TAU;

use drapery_scene::{Drawable, Entity, Keep, Mesh, Primitive};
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
        ensure(
            pin.last_cue() == 0.0,
            "rings stay on their rail, so their pin has no keys or times",
        )?;
        let rail =
            pin.to.and_then(|to| self.scene.drawable(to)).filter(|it| it.triangle_count() > 0);
        let rail =
            rail.ok_or_else(|| Error::invalid("rings need a `to` with a mesh, as their rail"))?;
        let (middle, along, radius) = rod(&rail);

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

/// A point on the axis of a long mesh, the axis, and how far the mesh reaches from it.
fn rod(mesh: &Drawable) -> (Vec3, Vec3, f32) {
    let mut points = Vec::new();
    mesh.for_each_point_of(0, |point| points.push(point));
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let offsets = || points.iter().map(|point| point - middle);
    let mut along = offsets().fold(Vec3::ZERO, |a, b| if b.length() > a.length() { b } else { a });
    // Power iteration finds the direction in which they spread most.
    for _ in 0..4 {
        along = offsets().map(|it| it * it.dot(along)).sum::<Vec3>().normalize_or(Vec3::X);
    }
    (
        middle,
        along,
        offsets().map(|it| it.reject_from_normalized(along).length()).fold(0.0, f32::max),
    )
}

impl Stage {
    /// The entity that has the [rings](crate::Pin::rings) of a cloth's pins.
    pub fn rings(&self, cloth: Entity) -> Option<Entity> {
        self.set.rings.get(&cloth).copied()
    }
}
