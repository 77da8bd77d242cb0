//! Picks a cloth up off a ball and lets it fall, with no scene and no renderer.

use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Ray, Sheet};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ball = Collider::sphere(Vec3::new(0.0, 0.25, 0.0), 0.25)?;
    let colliders = Colliders::from_iter([ball, Collider::floor(0.0)?]);
    let sheet = Sheet::square(1.0).resolution(32).at(Vec3::new(0.0, 0.55, 0.0));
    let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
    for _ in 0..90 {
        cloth.step(FRAME, &colliders);
    }

    // A pointer is a ray from the eye. The held point stays on it as it turns.
    let eye = Vec3::new(0.0, 1.5, 2.0);
    let aim = |height: f32| Ray::new(eye, Vec3::Y * height - eye);
    let grab = cloth.grab(aim(0.5)).ok_or("the ray missed the cloth")?;
    let vertex = grab.vertex();
    println!("Took vertex {vertex} at {:.2}", cloth.positions()[vertex]);
    for frame in 1..=60 {
        cloth.drag(&grab, aim(0.5 + frame as f32 / 60.0))?;
        cloth.step(FRAME, &colliders);
    }
    println!("Lifted it to {:.2}", cloth.positions()[vertex]);

    cloth.release(grab);
    for _ in 0..120 {
        cloth.step(FRAME, &colliders);
    }
    println!("It fell to {:.2}", cloth.positions()[vertex]);
    Ok(())
}
