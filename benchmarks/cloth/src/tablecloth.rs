//! The default scene: a tablecloth falls, and is then dragged about by a corner.

use std::num::NonZeroUsize;

use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Error, FRAME, Fabric, Grab, Sheet};

/// Frames. `harness/tablecloth.py` knows these too.
const FALLING: u32 = 120;
const DRAGGED: u32 = 300;

pub struct Tablecloth {
    cloth: Cloth,
    colliders: Colliders,
    hand: Option<(Grab, Vec3)>,
    frame: u32,
}

impl Tablecloth {
    pub fn new(threads: usize) -> Result<Self, Error> {
        let block = |size, center| Collider::cuboid(size, Affine3A::from_translation(center));
        let top = block(Vec3::new(1.2, 0.04, 1.2), Vec3::Y * 0.73)?;
        let mut colliders = Colliders::from_iter([top, Collider::floor(0.0)?]);
        for (x, z) in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)] {
            colliders.add(block(Vec3::new(0.06, 0.71, 0.06), Vec3::new(x, 0.355, z))?);
        }
        let sheet = Sheet::square(1.65).resolution(83).at(Vec3::Y * 0.775);
        let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
        cloth.configure(|it| (it.threads, it.sleep) = (NonZeroUsize::new(threads), false))?;
        Ok(Self { cloth, colliders, hand: None, frame: 0 })
    }

    /// Simulates a frame, and returns whether any are left.
    pub fn step(&mut self) -> Result<bool, Error> {
        if self.frame == FALLING {
            self.hand = Some((self.cloth.grab_vertex(0)?, self.cloth.positions()[0]));
        }
        if let Some((grab, start)) = &self.hand {
            // Up for a second, and then to and fro over the table, folding the cloth on itself.
            let seconds = (self.frame - FALLING) as f32 * FRAME;
            let across = 0.4 * (1.0 - (3.0 * (seconds - 1.0).max(0.0)).cos());
            self.cloth.drag_to(grab, start + Vec3::new(across, 0.6 * seconds.min(1.0), across))?;
        }
        self.cloth.step(FRAME, &self.colliders);
        self.frame += 1;
        Ok(self.frame < FALLING + DRAGGED)
    }
}
