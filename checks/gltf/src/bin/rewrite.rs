//! Saves a model twice, and checks that each copy reads back with the same geometry and looks.
//!
//! Usage: `rewrite MODEL PASSED_THROUGH.glb REBUILT.glb`. The first copy keeps all of the model's
//! file. The second is written from the engine's own data, as a scene made in code would be.

use std::error::Error;
use std::process::ExitCode;

use drapery_gltf as gltf;
use drapery_scene::{Drawable, Image, Material, Model, ModelData, Pixels, Scene};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, passed_through, rebuilt] = &arguments[..] else {
        eprintln!("usage: rewrite MODEL PASSED_THROUGH.glb REBUILT.glb");
        return ExitCode::from(2);
    };
    let outcome = rewrite(model, passed_through, rebuilt);
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn rewrite(path: &str, passed_through: &str, rebuilt: &str) -> Result<(), Box<dyn Error>> {
    let loaded = gltf::load(path)?;
    let mut data = ModelData::clone(&loaded);
    data.source = None;
    for (model, output) in [(loaded, passed_through), (Model::new(data)?, rebuilt)] {
        let scene = stage(&model);
        gltf::save(&scene, output)?;
        if std::fs::read(output)? != gltf::to_glb(&scene)? {
            return Err(format!("{output}: writing again gave other bytes").into());
        }
        let copy = stage(&gltf::load(output)?);
        let (before, after) = (drawn(&scene), drawn(&copy));
        if before.len() != after.len() || !before.iter().zip(&after).all(|(a, b)| same(a, b)) {
            return Err(format!("{output}: it draws something else than {path}").into());
        }
    }
    Ok(())
}

fn stage(model: &Model) -> Scene {
    let mut scene = Scene::new();
    scene.instantiate(model);
    scene
}

fn drawn(scene: &Scene) -> Vec<Drawable<'_>> {
    scene.drawables().filter(|drawable| !drawable.bounds().is_empty()).collect()
}

fn same(a: &Drawable<'_>, b: &Drawable<'_>) -> bool {
    let slack = 1e-5 * a.bounds().diagonal().max(a.bounds().max().abs().max_element());
    let parts = |drawable: &Drawable<'_>| {
        let parts = drawable.mesh().primitives.iter().enumerate();
        let parts = parts.filter(|(_, part)| !part.geometry().indices.is_empty());
        parts
            .map(|(i, part)| (part.geometry().clone(), look(drawable.material(i))))
            .collect::<Vec<_>>()
    };
    parts(a) == parts(b)
        && a.placements().len() == b.placements().len()
        && a.bounds().corners().zip(b.bounds().corners()).all(|(a, b)| a.abs_diff_eq(b, slack))
}

/// A material with its images' bytes in place of their identities, so that it can be compared.
fn look(material: &Material) -> (Material, Vec<Option<std::sync::Arc<[u8]>>>) {
    static BLANK: std::sync::LazyLock<Image> = std::sync::LazyLock::new(|| {
        Image::from_pixels("", Pixels::new(1, 1, vec![0; 4]).expect("one pixel is four bytes"))
    });
    let mut material = material.clone();
    let images = material.textures.values_mut().map(|texture| {
        let image = std::mem::replace(&mut texture.image, BLANK.clone());
        image.encoded().map(|file| file.bytes.clone())
    });
    let images = images.collect();
    (material, images)
}
