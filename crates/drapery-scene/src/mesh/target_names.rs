//! The names of morph targets, which glTF tools keep in a mesh's extras.

use serde_json::json;

use super::Mesh;

const KEY: &str = "targetNames";

impl Mesh {
    /// What the name of each morph target and joint that a bake adds starts with. Names, unlike
    /// extras, come through other programs.
    pub const BAKED: &str = "drapery_";

    /// How many of the morph targets are its own, which come before any [baked](Self::BAKED) ones.
    pub fn shape_key_count(&self) -> usize {
        self.target_names().iter().take_while(|name| !name.starts_with(Self::BAKED)).count()
    }

    /// The name of each morph target, from `extras.targetNames`. It is empty for one with none.
    pub fn target_names(&self) -> Vec<String> {
        let name =
            |index: usize| Some(self.extras.as_ref()?.get(KEY)?.get(index)?.as_str()?.to_owned());
        (0..self.morph_target_count()).map(|index| name(index).unwrap_or_default()).collect()
    }

    /// Puts `names` in the extras, unless those hold something other than an object.
    pub fn set_target_names(&mut self, names: Vec<String>) {
        let Some(extras) = self.extras.get_or_insert(json!({})).as_object_mut() else { return };
        if names.iter().all(String::is_empty) {
            extras.remove(KEY);
        } else {
            extras.insert(KEY.to_owned(), names.into());
        }
        self.extras.take_if(|extras| *extras == json!({}));
    }
}
