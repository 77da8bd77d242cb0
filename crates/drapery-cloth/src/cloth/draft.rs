//! A short cut to rest: a coarse draft of the cloth does the falling.

use glam::Vec3;

use super::solver::Backend;
use super::{Cloth, Solver};
use crate::colliders::Colliders;
use crate::solver::forces::air::Haste;
use crate::solver::schedule::FRAME;
use crate::topology::coarse::Coarsening;

/// The draft of a cloth with fewer particles would be too coarse to fall as the cloth does.
const FEWEST_PARTICLES: usize = 5000;
/// A draft hands over as it lands, since folds are yet to form and its own would be too few. One
/// that is fine enough to have had a draft goes on until it is down to this share of its top speed.
const NEARLY_STILL: f32 = 0.05;
/// A draft that falls for ever hands over after this many frames.
const LONGEST_DRAFT: u32 = 300;
/// How far a particle may be from where it started, in cells, and still count as unmoved.
const UNMOVED: f32 = 0.01;

impl Cloth {
    /// Says that only the shape at rest matters, which the steps that follow then reach sooner: once
    /// the cloth has landed, its swinging is damped. Anything that disturbs it ends that, and a
    /// [replica](Self::use_remote) is never hurried.
    ///
    /// On the CPU, fine [`Sheet`](crate::Sheet)s that are unpinned and have yet to move also skip
    /// their fall, which a coarser draft makes within this call. `progress` is told the number of
    /// frames skipped so far, and the total is returned.
    pub fn hurry_to_rest(&mut self, colliders: &Colliders, mut progress: impl FnMut(u32)) -> u32 {
        self.hurry(colliders, &mut progress)
    }

    fn hurry(&mut self, colliders: &Colliders, progress: &mut dyn FnMut(u32)) -> u32 {
        // Otherwise the first sight of the colliders would be a disturbance.
        self.step(0.0, colliders);
        if self.settings().wind != Vec3::ZERO || matches!(self.backend, Backend::Remote(_)) {
            return 0;
        }
        let Some((mut draft, coarsening)) = self.draft() else {
            self.frame.air.haste = Some(Haste::default());
            return 0;
        };
        let is_fine = draft.hurry(colliders, progress) > 0;
        let is_done = |it: Haste| it.has_landed && (!is_fine || it.pace() < NEARLY_STILL);
        while draft.frames < LONGEST_DRAFT.into()
            && !draft.frame.air.haste.is_some_and(is_done)
            && draft.step(FRAME, colliders) > 0
        {
            progress(draft.frames as u32);
        }

        let origin = self.frame.model.origin;
        let positions: Vec<_> = draft.positions().iter().map(|point| point - origin).collect();
        self.state.positions = coarsening.refine(&positions).collect();
        self.state.velocities = coarsening.refine(&Vec::from_iter(draft.velocities())).collect();
        // A disc's hem does not lie within the draft's triangles, and a draft may itself be crossed.
        let report = self.report(colliders);
        if report.collider_crossings + report.self_crossings > 0 {
            self.reset();
            self.frame.air.haste = Some(Haste::default());
            return 0;
        }
        self.frames += draft.frames;
        self.restart();
        self.frame.air.haste = draft.frame.air.haste;
        draft.frames as u32
    }

    fn draft(&self) -> Option<(Self, Coarsening)> {
        let (model, state) = (&self.frame.model, &self.state);
        let is_unmoved = |(a, b): (&Vec3, &Vec3)| a.distance(*b) < UNMOVED * model.spacing;
        let can_have_one = self.solver() == Solver::Cpu
            && model.rest.len() >= FEWEST_PARTICLES
            && self.frame.holds.all.is_empty()
            && self.pieces.iter().all(|piece| piece.mesh.stuffing().is_none())
            && state.positions.iter().zip(&model.rest).all(is_unmoved);
        let coarsening = can_have_one.then(|| Coarsening::new(model))??;
        let mut draft = Self::new(&coarsening.meshes[0], self.pieces[0].fabric).ok()?;
        for (mesh, piece) in coarsening.meshes.iter().zip(&self.pieces).skip(1) {
            draft.add_piece(mesh, piece.fabric).ok()?;
        }
        draft.configure(|settings| *settings = self.settings()).ok()?;
        draft.pieces.iter_mut().zip(&self.pieces).for_each(|(its, ours)| its.layer = ours.layer);
        Some((draft, coarsening))
    }
}
