//! Replacing a model by a newer copy, under the work that the user has done on it.

use drapery::{Model, Stage};

/// Puts `model` where the stage's model is, in the same variant.
pub fn swap_model(stage: &mut Stage, model: &Model) -> drapery::Result<()> {
    let scene = stage.scene_mut();
    let Some(old) = scene.instantiations().next().cloned() else { return Ok(()) };
    let root = match old.scene_index().filter(|&index| index < model.scenes.len()) {
        Some(index) => scene.instantiate_scene(model, index)?,
        None => scene.instantiate(model),
    };
    scene.set_matrix(root, scene.world_matrix(old.root()).unwrap_or_default())?;
    scene.set_variant(root, old.variant().and_then(|i| model.variant(&old.model().variants[i])))?;
    let members = scene
        .entities()
        .filter(|&entity| scene.instantiation(entity).is_some_and(|it| it.root() == old.root()));
    let guests =
        |member| scene.children(member).filter(|&child| scene.instantiation(child).is_none());
    let (guests, members): (Vec<_>, Vec<_>) =
        (members.clone().flat_map(guests).collect(), members.collect());
    guests.into_iter().try_for_each(|guest| scene.set_parent(guest, None, drapery::Keep::World))?;
    for member in members {
        if scene.contains(member) {
            scene.despawn(member)?;
        }
    }
    Ok(())
}
