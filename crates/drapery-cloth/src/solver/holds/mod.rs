//! Everything that ties particles to places: pins, leashes, grabs, and the tethers between them.

pub(crate) mod tethers;

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};
use serde::{Deserialize, Serialize};

use crate::colliders::Plane;
use crate::solver::schedule::FRAME;
use crate::topology::Model;
use crate::topology::geodesic::{self, Nearest};

/// The hardest that a grab pulls, as an acceleration of the whole cloth in m/s².
const GRAB_STRENGTH: f32 = 40.0;
/// Particles within this many cells of a grab are made heavier, the nearer the more. The solver's
/// stiffness grows with mass, so this cancels the concentration of stress round a single point.
const GRAB_SPREAD: f32 = 12.0;
/// A pin whose velocity changes by more than this many m/s in a frame has jumped.
const HARDEST_JOLT: f32 = 8.0;
/// How far contacts may hold a particle beyond its leash, in cell widths. Past that it is snagged,
/// and the leash pulls it through.
pub(crate) const LEASH_GIVE: f32 = 1.0;
/// Tethers are a safety net. They allow the fabric's strain limit, or this strain if that is less.
const TETHER_STRAIN: f32 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// The particle has no mass of its own and goes where it is told.
    Pin,
    /// The particle moves freely within `slack` of the target.
    Leash,
    /// The particle is pulled to the target with limited force. Holds the grab's serial number.
    Grab(u64),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hold {
    /// The target at the start and end of this frame.
    pub from: Vec3,
    pub to: Vec3,
    /// Where it was at the start of the frame before.
    pub earlier: Vec3,
    /// Where the caller wants the target.
    pub goal: Vec3,
    pub slack: f32,
    /// Set on a grab that ends once it has reached its goal.
    pub letting_go: bool,
    /// Set on a pin that has jumped, until its particle arrives. It pulls as a grab does meanwhile,
    /// since a pin that outran the cloth would tear it.
    pub towing: bool,
    /// The frames since a pin last jumped.
    pub since_jump: f32,
}

impl Hold {
    /// Tows a pin that jolts or moves farther than `farthest`, and fixes one that has arrived.
    /// Returns whether it did either. `position` is `lag` frames old.
    fn update_towing(&mut self, position: Vec3, lag: f32, farthest: f32, gap: f32) -> bool {
        let travel = self.from.distance(self.to);
        // Contact does not stop a fixed pin, so it must have no gap left to close through a solid.
        let was_due = self.from.lerp(self.earlier, lag);
        let behind = position.distance(was_due) > gap + 0.25 * travel * (1.0 + lag);
        let jolt = (self.to - self.from).distance(self.from - self.earlier);
        let jumps = travel > farthest || jolt > HARDEST_JOLT * FRAME;
        self.since_jump = if jumps { 0.0 } else { self.since_jump + 1.0 };
        // A position from before the jump says nothing of whether the particle has caught up.
        let towing = jumps || self.towing && (behind || lag >= self.since_jump);
        std::mem::replace(&mut self.towing, towing) != towing
    }
}

#[derive(Debug, Default)]
pub(crate) struct Holds {
    /// By particle.
    pub all: BTreeMap<(u32, Kind), Hold>,
    /// Per particle and the spare.
    pub inverse_mass: Vec<f32>,
    /// Long Range Attachments (Kim et al. 2012): per particle, or empty.
    pub tethers: Vec<Option<Nearest>>,
    /// In newtons.
    pub grab_force: f32,
    /// Changes whenever the three fields above or the keys of `all` do.
    pub revision: u64,
    up_to_date: bool,
}

impl Holds {
    /// Adds a hold, starting at `start`, or gives one a new goal. Returns whether anything changed.
    pub fn set(&mut self, key: (u32, Kind), start: Vec3, goal: Vec3, slack: f32) -> bool {
        let fresh = Hold {
            from: start,
            to: start,
            earlier: start,
            goal,
            slack,
            letting_go: false,
            towing: false,
            since_jump: 0.0,
        };
        let Some(hold) = self.all.get_mut(&key) else {
            self.all.insert(key, fresh);
            self.invalidate();
            return true;
        };
        let before = (hold.goal, hold.slack);
        (hold.goal, hold.slack) = (goal, slack);
        before != (goal, slack)
    }

    /// Returns whether there was such a hold.
    pub fn remove(&mut self, key: (u32, Kind)) -> bool {
        let removed = self.all.remove(&key).is_some();
        self.up_to_date &= !removed;
        removed
    }

    /// The same holds on a new model's particles, less those on particles that are gone.
    pub fn carried_over(&self, renumbered: &[Option<u32>], shift: Vec3) -> Self {
        let moved = self.all.iter().filter_map(|(&(particle, kind), hold)| {
            let [from, to, earlier, goal] =
                [hold.from, hold.to, hold.earlier, hold.goal].map(|point| point + shift);
            Some((
                (renumbered[particle as usize]?, kind),
                Hold { from, to, earlier, goal, ..*hold },
            ))
        });
        Self { all: moved.collect(), ..Self::default() }
    }

    /// The hold of the grab with this serial number, unless its particle is gone.
    pub fn grab(&mut self, serial: u64) -> Option<&mut Hold> {
        Some(self.all.iter_mut().find(|(key, _)| key.1 == Kind::Grab(serial))?.1)
    }

    pub fn invalidate(&mut self) {
        self.up_to_date = false;
    }

    /// Moves on to the next frame, the first of `frames_left` in which to reach the goals.
    pub fn advance(&mut self, frames_left: u32) {
        let before = self.all.len();
        self.all.retain(|_, hold| !(hold.letting_go && hold.to == hold.goal));
        self.up_to_date &= self.all.len() == before;
        for hold in self.all.values_mut() {
            (hold.earlier, hold.from) = (hold.from, hold.to);
            hold.to = if frames_left > 1 {
                hold.to.lerp(hold.goal, 1.0 / frames_left as f32)
            } else {
                hold.goal
            };
        }
    }

    /// Keeps pins in front of the planes, and tows those that move more than `farthest` this frame.
    /// The positions are `lag` frames old.
    pub fn rein_pins(
        &mut self,
        model: &Model,
        (positions, lag): (&[Vec3], u64),
        planes: &[Plane],
        farthest: f32,
    ) {
        for (&(particle, _), hold) in self.all.iter_mut().filter(|(key, _)| key.1 == Kind::Pin) {
            let gap = model.materials[particle as usize].collider_gap;
            for Plane { normal, offset, motion, .. } in planes {
                let depth = offset + normal.dot(motion - Vec3A::from(hold.to));
                if depth > 0.0 {
                    hold.to += Vec3::from(normal * (depth + gap));
                }
            }
            let position = positions[particle as usize];
            self.up_to_date &= !hold.update_towing(position, lag as f32, farthest, gap);
        }
    }

    /// Whether a particle has a pin or a leash.
    pub fn ties(&self, particle: u32) -> bool {
        self.all.range((particle, Kind::Pin)..=(particle, Kind::Leash)).next().is_some()
    }

    /// The pins that fix their particles.
    pub fn fixed(&self) -> impl Iterator<Item = (u32, &Hold)> {
        let pins = self.all.iter().filter(|(key, hold)| key.1 == Kind::Pin && !hold.towing);
        pins.map(|(key, hold)| (key.0, hold))
    }

    /// Brings the masses and tethers up to date.
    pub fn weigh(&mut self, model: &Model, tethers: bool) {
        if self.up_to_date {
            return;
        }
        let pins: Vec<u32> = self.fixed().map(|(particle, _)| particle).collect();
        let pulling =
            self.all.iter().filter(|(key, hold)| matches!(key.1, Kind::Grab(_)) || hold.towing);
        let spread = (GRAB_SPREAD * model.spacing).min(0.25 * model.extent);
        let grabs = geodesic::nearest(model, pulling.map(|(key, _)| key.0), spread);
        let weight = |grab: Nearest| (spread / grab.distance.max(0.5 * model.spacing)).max(1.0);

        self.inverse_mass.clear();
        self.inverse_mass.extend(
            model
                .mass
                .iter()
                .zip(grabs)
                .map(|(mass, grab)| 1.0 / (mass * grab.map_or(1.0, weight))),
        );
        self.inverse_mass.push(0.0);
        pins.iter().for_each(|&particle| self.inverse_mass[particle as usize] = 0.0);

        self.tethers.clear();
        if tethers && !pins.is_empty() {
            self.tethers = geodesic::nearest(model, pins.into_iter(), f32::MAX);
            let slack = 1.0
                + model
                    .quads
                    .iter()
                    .map(|quad| quad.strain_limit)
                    .fold(0.0, f32::max)
                    .min(TETHER_STRAIN);
            self.tethers.iter_mut().flatten().for_each(|tether| tether.distance *= slack);
        }
        self.grab_force = GRAB_STRENGTH * model.mass.iter().sum::<f32>();
        self.revision += 1;
        self.up_to_date = true;
    }
}
