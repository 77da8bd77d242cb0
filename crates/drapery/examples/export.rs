//! Drops silk on the model given as an argument, or else on a table, and writes its fall to
//! `draped.glb`. It needs no GPU and no display.

use drapery::{Bake, Motion, SheetSpec, Stage, builtin, cloth::Fabric, gltf};

fn main() -> drapery::Result<()> {
    let model = std::env::args_os().nth(1).map(gltf::load).transpose()?;
    let mut stage = Stage::new();
    stage.add_model(&model.unwrap_or_else(builtin::table));
    stage.add_sheet(SheetSpec::fitted().with_resolution(48), Fabric::SILK)?;

    let mut bake = Bake::default();
    bake.motion = Motion::Once;
    let baked = bake.run_blocking(&mut stage, |_| ())?;
    baked.writer().save("draped.glb")?;
    println!("Wrote {:.1} s with {} crossings", baked.simulated_seconds, baked.crossings);
    Ok(())
}
