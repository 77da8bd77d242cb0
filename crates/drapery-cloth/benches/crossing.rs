//! What a crossing that cannot be undone costs: a coat in the wind, with a collar that is pinned
//! through it or clear of it.

use std::f32::consts::FRAC_PI_2;
use std::time::Instant;

use drapery_cloth::glam::{Quat, Vec3};
use drapery_cloth::{Cloth, Colliders, Error, FRAME, Fabric, Sheet};

const FRAMES: u32 = 600;

/// The collar lies level, with its middle this far behind the coat.
fn coat(cells: u32, behind: f32) -> Result<Cloth, Error> {
    let upright = Sheet::rectangle(0.6, 1.0).rotated(Quat::from_rotation_x(FRAC_PI_2));
    let mut cloth = Cloth::new(&upright.resolution(cells), Fabric::WOOL)?;
    let collar = Sheet::rectangle(0.4, 0.1).resolution(2 * cells / 5);
    cloth.add_piece(&collar.at(Vec3::new(0.003, 0.458, -behind)), Fabric::WOOL)?;
    for (vertex, place) in cloth.positions().to_vec().into_iter().enumerate() {
        let holds_coat = place.y > 0.499 || (0.39..0.43).contains(&place.y);
        let holds_collar = ((place.z + behind).abs() - 0.05).abs() < 1e-4;
        if holds_coat || holds_collar {
            cloth.pin(vertex, place)?;
        }
    }
    cloth.configure(|settings| settings.wind = 2.0 * Vec3::Z)?;
    Ok(cloth)
}

fn main() -> Result<(), Error> {
    let nothing = Colliders::new();
    for cells in [30, 80] {
        let (mut cloths, mut seconds) = ([coat(cells, 0.007)?, coat(cells, 0.1)?], [0.0; 2]);
        for _ in 0..FRAMES {
            for (cloth, seconds) in cloths.iter_mut().zip(&mut seconds) {
                let start = Instant::now();
                cloth.step(FRAME, &nothing);
                *seconds += start.elapsed().as_secs_f64();
            }
        }
        let [crossed, clean] = cloths.each_ref().map(|cloth| cloth.report(&nothing));
        println!(
            "{} vertices: {:.2} times as long with {} crossings as with {}, at {:.1}% strain at most",
            cloths[0].positions().len(),
            seconds[0] / seconds[1],
            crossed.self_crossings,
            clean.self_crossings,
            100.0 * crossed.max_strain,
        );
    }
    Ok(())
}
