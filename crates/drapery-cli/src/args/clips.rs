//! `--clips`: which of a model's animations are baked.

use std::sync::Arc;

use drapery::{Clip, Entity, Stage};
use wildmatch::WildMatch;

use crate::args::model::choose;
use crate::failure::Failure;

/// A model's root, and some of its clips.
type Chosen = (Entity, Vec<Arc<Clip>>);

/// The root of the first model that has clips and cloth, or else clips, and those of its clips that
/// `lists` name. `None` if they name none.
pub fn find(stage: &Stage, lists: &[String]) -> Result<Option<Chosen>, Failure> {
    let scene = stage.scene();
    let dressed = stage.cloths().filter_map(|cloth| scene.instantiation(cloth));
    let copy = dressed.chain(scene.instantiations()).find(|copy| !copy.model().clips.is_empty());
    let clips = copy.map_or(&[][..], |copy| &copy.model().clips);
    let names: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();

    let mut is_chosen = vec![false; clips.len()];
    for list in lists {
        // A name may have a comma in it, or be one of the words below.
        let words = if names.contains(&list.as_str()) {
            vec![list.as_str()]
        } else {
            list.split(',').map(str::trim).collect()
        };
        for word in words.into_iter().filter(|word| !word.is_empty()) {
            let pattern = WildMatch::new_case_insensitive(word);
            match choose("animation", &names, word) {
                Ok(index) => is_chosen[index] = true,
                _ if word.eq_ignore_ascii_case("all") => is_chosen.fill(true),
                _ if word.eq_ignore_ascii_case("none") => {}
                Err(unknown) if !names.iter().any(|name| pattern.matches(name)) => {
                    return Err(unknown.into());
                }
                Err(_) => is_chosen
                    .iter_mut()
                    .zip(&names)
                    .for_each(|(it, name)| *it |= pattern.matches(name)),
            }
        }
    }
    let chosen: Vec<_> =
        clips.iter().zip(is_chosen).filter(|it| it.1).map(|it| it.0.clone()).collect();
    Ok(copy.filter(|_| !chosen.is_empty()).map(|copy| (copy.root(), chosen)))
}
