//! Finding the parts of a buffer that need to be uploaded again.

use std::ops::Range;

/// The words compared at once. Each upload has a fixed cost, so smaller ones would save nothing.
const PAGE: usize = 1024;

/// The runs of pages in which `new` differs from `old`.
pub(super) fn changes(old: &[f32], new: &[f32]) -> Vec<Range<usize>> {
    let [old, new] = [old, new].map(bytemuck::cast_slice::<f32, u32>);
    let pages = (0..new.len()).step_by(PAGE).map(|start| start..new.len().min(start + PAGE));
    let mut runs: Vec<Range<usize>> = Vec::new();
    for page in pages.filter(|page| old.get(page.clone()) != new.get(page.clone())) {
        match runs.last_mut() {
            Some(run) if run.end == page.start => run.end = page.end,
            _ => runs.push(page),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::pack;
    use super::*;
    use crate::colliders::Obstacles;
    use crate::{Collider, Colliders};

    #[test]
    fn changes_turn_the_old_words_into_the_new() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [mut old, mut new] = [(); 2].map(|()| vec![0.0; random.usize(1..8 * PAGE)]);
            for _ in 0..random.usize(..4) {
                let word = random.usize(..new.len());
                new[word] = 1.0;
            }
            let runs = changes(&old, &new);
            old.resize(new.len(), f32::NAN);
            runs.into_iter().for_each(|run| old[run.clone()].copy_from_slice(&new[run]));
            assert_eq!(old, new);
        }
    }

    #[test]
    fn a_moving_ball_leaves_still_colliders_where_they_are() {
        let words = |height: f32| {
            let mut colliders = Colliders::new();
            for post in 0..4000 {
                let place = Vec3::new((post % 64) as f32, 0.0, (post / 64) as f32);
                colliders.add(Collider::sphere(place, 0.1).unwrap());
            }
            let ball = |height| Collider::sphere(Vec3::new(9.5, height, 9.5), 0.1).unwrap();
            let id = colliders.add(ball(0.0));
            let mut obstacles = Obstacles::standing(Vec3::ZERO, &colliders);
            colliders.update(id, ball(height)).unwrap();
            obstacles.head_for(&colliders, 1, 1.0);
            obstacles.advance(0..0);
            pack::obstacles(&obstacles, &mut Default::default())
        };
        let (old, new) = (words(0.0), words(0.5));
        let uploaded: usize = changes(&old, &new).iter().map(Range::len).sum();
        assert!(uploaded > 0 && uploaded < new.len() / 10, "{uploaded} of {}", new.len());
    }
}
