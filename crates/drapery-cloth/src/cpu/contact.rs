//! The order of work in a substep's contacts.
//!
//! Contacts push first, as well as one pass can. The guards then cut short any move that would
//! still cross something, so they alone need to know of every pair.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;

use super::guard::LayerGuard;
use super::layers::Layers;
use super::particles::rest_on_planes;
use super::probes::Probes;
use super::push::Body;
use super::survey::Survey;
use crate::frame::{FARTHEST_MOVE, Frame};
use crate::model::Model;

pub(super) struct Contact {
    survey: Survey,
    layers: Layers,
    guard: LayerGuard,
    probes: Probes,
    /// Each particle's move before contacts pushed it.
    proposed: Vec<Vec3A>,
    /// The share of its move that each particle may make.
    allowed: Vec<f32>,
}

impl Contact {
    pub fn new(model: &Model) -> Self {
        Self {
            survey: Survey::new(model),
            layers: Layers::default(),
            guard: LayerGuard::default(),
            probes: Probes::new(model),
            proposed: vec![Vec3A::ZERO; model.rest.len()],
            allowed: vec![1.0; model.rest.len()],
        }
    }

    pub fn colliders_changed(&mut self) {
        self.survey.invalidate();
        self.probes.invalidate();
    }

    /// Corrects the moves of a substep that starts `phase` of the way into the frame.
    pub fn resolve(&mut self, level: Level, frame: &Frame, phase: f32, body: &mut Body) {
        let Self { survey, layers, guard, probes, proposed, allowed } = self;
        // Colliders that have just appeared or moved must push from their first substep.
        if !survey.is_valid() {
            dispatch!(level, simd => survey.run(simd, frame, body, layers, probes));
        }
        proposed.copy_from_slice(&body.moves[..allowed.len()]);
        dispatch!(level, simd => layers.find_touches(simd, body));
        dispatch!(level, _ => layers.solve(body));
        dispatch!(level, simd => probes.solve(simd, frame, phase, body));
        dispatch!(level, _ => rest_on_planes(frame, phase, body));

        let pushed_far = dispatch!(level, _ => limit_moves(&frame.model, body.moves, proposed));
        dispatch!(level, _ => survey.watch(body));
        let strayed = !survey.is_valid();
        if strayed {
            dispatch!(level, simd => survey.run(simd, frame, body, layers, probes));
        }
        if strayed || pushed_far {
            dispatch!(level, simd => layers.find_touches(simd, body));
        }
        dispatch!(level, simd => probes.guard(simd, frame, phase, body, allowed));
        dispatch!(level, simd => guard.run(simd, layers.touches(), body, allowed));
        for (step, allowed) in
            body.moves.iter_mut().zip(allowed).filter(|(_, allowed)| **allowed < 1.0)
        {
            *step *= std::mem::replace(allowed, 1.0);
        }
    }
}

/// Applies the speed limit. Returns whether any move now differs from the proposed one by enough
/// to close a gap that was wide enough for that.
#[inline(always)]
fn limit_moves(model: &Model, moves: &mut [Vec3A], proposed: &[Vec3A]) -> bool {
    let (farthest, mut pushed_far) = (FARTHEST_MOVE * model.spacing, false);
    for ((step, &proposed), skin) in moves.iter_mut().zip(proposed).zip(&model.skins) {
        if step.length_squared() > farthest * farthest {
            *step = step.normalize_or_zero() * farthest;
        }
        pushed_far |= step.distance_squared(proposed) > (0.4 * skin.layer_gap).powi(2);
    }
    pushed_far
}
