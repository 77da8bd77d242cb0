//! Cuts, seeks, and loops of a walk that travels: moves that no cloth could follow.
//!
//! In such a frame each vertex is carried by its wearer, with its velocity, and feels nothing. If
//! the wearer keeps up its new speed it has dashed off rather than jumped, and the cloth is given
//! that speed too.

use std::collections::VecDeque;
use std::sync::Arc;

use drapery_cloth::{FRAME, Solver};
use drapery_geom::invert_affine;
use drapery_scene::Entity;
use glam::{Affine3A, Vec3};

use super::Set;
use super::rig::Rig;
use super::simulation::Simulation;
use crate::error::Result;

/// A wearer has jumped if its velocity anywhere changes by this many m/s in one frame. It is a
/// little less than the solver's pins will follow.
const JOLT: f32 = 7.5;
/// With no time passing, any move of this many metres is a jump.
const NUDGE: f32 = 1e-4;
/// How many of a cloth's vertices are watched.
const PROBES: usize = 64;

/// How one held cloth's wearer has been moving. Skinning is linear, so a difference between joint
/// matrices skins a point to its displacement.
#[derive(Debug)]
pub(super) struct Trail {
    rig: Arc<Rig>,
    probes: Vec<usize>,
    /// Each joint's matrix when it was last seen.
    seen: Vec<Affine3A>,
    /// The same in the frames before that which the cloth has yet to show, latest first.
    earlier: VecDeque<Vec<Affine3A>>,
    /// Its change over the last frame.
    last_move: Vec<Affine3A>,
    /// The change over a frame that the cloth's own speed is in keeping with.
    pace: Vec<Affine3A>,
}

/// One cloth's part in a jump.
struct Jump {
    rig: Arc<Rig>,
    from: Vec<Affine3A>,
    to: Vec<Affine3A>,
    /// What is added to its pace.
    boost: Vec<Affine3A>,
}

fn difference(a: &[Affine3A], b: &[Affine3A]) -> Vec<Affine3A> {
    let less = |(a, b): (&Affine3A, &Affine3A)| Affine3A {
        matrix3: a.matrix3 - b.matrix3,
        translation: a.translation - b.translation,
    };
    a.iter().zip(b).map(less).collect()
}

impl Trail {
    /// The farthest that a change in the joints moves a probe, in scene units.
    fn reach(&self, change: &[Affine3A]) -> f32 {
        self.probes.iter().map(|&probe| self.rig.place(change, probe).length()).fold(0.0, f32::max)
    }

    /// Carries the cloth from the pose that it last showed itself on to the present one.
    fn jump(&mut self, boost: Vec<Affine3A>) -> Jump {
        let from =
            std::mem::take(&mut self.earlier).pop_back().unwrap_or_else(|| self.seen.clone());
        Jump { rig: self.rig.clone(), from, to: self.seen.clone(), boost }
    }

    /// Takes in the wearer's pose after `seconds`, which are one frame or none, with the cloth `lag`
    /// frames behind. If it has jumped, returns what to add to the cloth's pace.
    fn follow(&mut self, set: &Set, seconds: f32, lag: usize) -> Option<Vec<Affine3A>> {
        let (to, metres) = (self.rig.matrices(&set.scene)?, set.unit().metres());
        let from = std::mem::replace(&mut self.seen, to.clone());
        let moved = difference(&to, &from);
        self.earlier.push_front(from.clone());
        self.earlier.truncate(lag + 1);
        let is_like =
            |other: &[Affine3A]| self.reach(&difference(&moved, other)) * metres < JOLT * FRAME;
        let (is_felt, is_kept_up) = match seconds > 0.0 {
            true => (is_like(&self.pace), is_like(&self.last_move)),
            false => (self.reach(&moved) * metres < NUDGE, false),
        };
        if seconds > 0.0 {
            self.last_move.clone_from(&moved);
        }
        if is_felt {
            self.pace = if seconds > 0.0 { moved } else { std::mem::take(&mut self.pace) };
            return None;
        }
        for (pace, (from, to)) in self.pace.iter_mut().zip(from.iter().zip(&to)) {
            let turn = to.matrix3 * invert_affine(from).unwrap_or_default().matrix3;
            *pace = Affine3A { matrix3: turn * pace.matrix3, translation: turn * pace.translation };
        }
        let pace = if is_kept_up { moved } else { self.pace.clone() };
        Some(difference(&pace, &std::mem::replace(&mut self.pace, pace.clone())))
    }
}

impl Jump {
    /// A vertex's new position and velocity, in metres.
    fn carry(
        &self,
        vertex: usize,
        position: Vec3,
        velocity: Vec3,
        metres: f32,
    ) -> Option<(Vec3, Vec3)> {
        let [from, to, boost] =
            [&self.from, &self.to, &self.boost].map(|it| self.rig.blend(it, vertex));
        let back = invert_affine(&from)?;
        let bound = back.transform_point3(position / metres);
        let velocity = (to * back).transform_vector3(velocity)
            + boost.transform_point3(bound) * metres / FRAME;
        Some((to.transform_point3(bound) * metres, velocity))
    }
}

impl Simulation {
    /// Starts to watch the wearer of each cloth that is held and has no trail yet.
    pub fn watch_wearers(&mut self, set: &Set) {
        for piece in &self.pieces {
            let group: Vec<_> =
                piece.members.iter().filter_map(|it| set.binding(it.entity)).collect();
            if !group.iter().any(|binding| binding.is_held()) {
                continue;
            }
            for binding in group.iter().filter(|it| it.host.is_none()) {
                if self.trails.contains_key(&binding.entity) {
                    continue;
                }
                let rig = set.wearer(binding, &group);
                let Some(seen) = rig.matrices(&set.scene) else { continue };
                // A skin tells of legs that jump. Any other free vertex is only a long lever.
                let watched: Vec<usize> = match binding.home.is_skinned()
                    || binding.fastenings.is_empty()
                {
                    true => (0..binding.vertex_count()).collect(),
                    false => {
                        binding.fastenings.iter().flat_map(|it| &it.held).map(|it| it.0).collect()
                    }
                };
                let probes =
                    watched.iter().copied().step_by(watched.len().div_ceil(PROBES)).collect();
                let still = vec![Affine3A::ZERO; seen.len()];
                self.trails.insert(
                    binding.entity,
                    Trail {
                        rig,
                        probes,
                        seen,
                        earlier: VecDeque::new(),
                        last_move: still.clone(),
                        pace: still,
                    },
                );
            }
        }
    }

    /// Carries along each cloth whose wearer has jumped in the last `seconds`, which are one frame
    /// or none. Pins and solids must have followed the scene. Returns whether any had.
    pub fn follow_jumps(&mut self, set: &Set, seconds: f32) -> Result<bool> {
        // Where a teleport cannot wait for the solver, it starts from cloth that is some frames old.
        let waits = cfg!(not(target_family = "wasm")) && self.cloth.solver() == Solver::Gpu;
        let lag = if waits { 0 } else { self.cloth.lag() as usize };
        let boosts =
            Vec::from_iter(self.trails.values_mut().map(|it| it.follow(set, seconds, lag)));
        if boosts.iter().all(Option::is_none) {
            return Ok(false);
        }
        let jump = |((&cloth, trail), boost): ((&Entity, &mut Trail), Option<_>)| {
            let still = || (lag > 0).then(|| vec![Affine3A::ZERO; trail.seen.len()]);
            boost.or_else(still).map(|boost| (cloth, trail.jump(boost)))
        };
        let jumps: Vec<_> = self.trails.iter_mut().zip(boosts).filter_map(jump).collect();
        let owners: Vec<_> = (0..self.cloth.positions().len()).map(|v| self.owner(v)).collect();
        let metres = set.unit().metres();
        self.cloth.teleport(&self.solids.colliders, |vertex, position, velocity| {
            let (cloth, vertex) = owners[vertex];
            let jump = jumps.iter().find(|jump| jump.0 == cloth);
            jump.and_then(|jump| jump.1.carry(vertex, position, velocity, metres))
                .unwrap_or((position, velocity))
        })?;
        self.unpublished = true;
        Ok(true)
    }
}
