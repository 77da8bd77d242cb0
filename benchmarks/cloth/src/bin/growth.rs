//! Drops cotton on a ball at a usual size and at ten times it, with default settings on one
//! thread, and prints time and memory.

use std::f32::consts::{PI, TAU};
use std::num::NonZeroUsize;

use cpu_time::ProcessTime;
use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Collider, Colliders, Error, FRAME, Fabric, Pattern, Sheet};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Long enough for the cloth to land and fold against itself.
const FRAMES: u32 = 60;
const RADIUS: f32 = 0.25;

fn main() -> Result<(), Error> {
    [(63, 70), (201, 70), (63, 222)].into_iter().try_for_each(|(cells, rings)| drape(cells, rings))
}

fn drape(cells: u32, rings: u32) -> Result<(), Error> {
    let colliders = Colliders::from_iter([ball(rings)?, Collider::floor(-RADIUS)?]);
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let sheet = Sheet::square(1.0).resolution(cells).at(Vec3::Y * (RADIUS + 0.05));
    let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
    cloth.configure(|settings| settings.threads = NonZeroUsize::new(1))?;

    let start = ProcessTime::now();
    let frames: u32 = (0..FRAMES).map(|_| cloth.step(FRAME, &colliders)).sum();
    let milliseconds = start.elapsed().as_secs_f64() * 1e3 / f64::from(frames);
    let vertices = cloth.positions().len();
    let [held, peak] = [HEAP.current_usage(), HEAP.peak_usage()].map(|b| (b - before) / vertices);

    assert_eq!(cloth.report(&colliders).collider_crossings, 0);
    println!(
        "{vertices:>6} vertices on {:>6} triangles: {milliseconds:6.1} ms a frame, {} substeps, \
         {held} bytes a vertex ({peak} at the peak)",
        2 * rings * rings,
        cloth.substeps(),
    );
    Ok(())
}

/// A grid wrapped round the origin.
fn ball(rings: u32) -> Result<Collider, Error> {
    let grid = Sheet::square(1.0).resolution(rings).cut()?;
    let wrap = |point: &Vec3| {
        let ((sin, cos), (y, reach)) = ((TAU * point.x).sin_cos(), (PI * point.z).sin_cos());
        RADIUS * Vec3::new(reach * cos, y, reach * sin)
    };
    Collider::mesh(grid.positions().iter().map(wrap).collect(), grid.triangles().to_vec())
}
