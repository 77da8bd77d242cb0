//! Puts a small table on a large one, turns the large one, and frames both.

use std::error::Error;
use std::f32::consts::FRAC_PI_2;

use drapery::glam::{Quat, Vec2, Vec3};
use drapery::{Keep, Orbit, Scene, builtin};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut scene, table) = (Scene::new(), builtin::table());
    let (parent, child) = (scene.instantiate(&table), scene.instantiate(&table));
    let top = scene.subtree_bounds(parent).ok_or("the table has no mesh")?.max().y;
    scene.set_parent(child, parent, Keep::Local)?;
    scene.set_position(child, Vec3::new(0.3, top, 0.0))?;
    scene.set_scale(child, Vec3::splat(0.25))?;

    // There is no update to call: every read is right straight after a write.
    scene.set_rotation(parent, Quat::from_rotation_y(FRAC_PI_2))?;
    let place = scene.world_position(child).ok_or("the child is gone")?;
    println!("The child stands at {place:.2}");

    let (mut orbit, size) = (Orbit::default(), Vec2::new(800.0, 600.0));
    orbit.frame_entities(&scene, [parent], size.x / size.y);
    let pixel = orbit.view().project(place, size).ok_or("the child is behind the camera")?;
    println!("From {:.2}, that is pixel {pixel:.0}", orbit.viewpoint().eye());
    Ok(())
}
