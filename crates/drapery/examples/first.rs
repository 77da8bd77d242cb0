//! Drops a cloth on a table, and draws them into `first.png`.

use drapery::render::{Gpu, Renderer, Settings};
use drapery::{SheetSpec, Stage, Viewpoint, builtin, cloth::Fabric};

fn main() -> drapery::Result<()> {
    let mut stage = Stage::new();
    stage.add_model(&builtin::table()); // or &drapery::gltf::load("chair.glb")?
    stage.add_sheet(SheetSpec::fitted(), Fabric::COTTON)?;
    for _ in 0..180 {
        stage.step(1.0 / 60.0)?;
    }
    let (scene, gpu) = (stage.scene(), Gpu::headless_blocking()?);
    let framed = Viewpoint::default().framing_entities(scene, scene.roots(), 1.0, 0.85);
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    let view = framed.unwrap_or_default().view();
    let picture = renderer.capture(scene, &view, &Settings::default(), [800, 800])?.wait()?;
    Ok(drapery::save_png(&picture, "first.png")?)
}
