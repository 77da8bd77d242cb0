//! Opens a model or a scene file as a stage.

use std::path::Path;

use drapery::gltf::Reader;
use drapery::{SceneFile, Stage, Unit};

use crate::args::model::{ModelArgs, Opened};
use crate::failure::Failure;

pub struct Staged {
    pub stage: Stage,
    /// What it was made from, if that was a scene file.
    pub file: Option<SceneFile>,
    pub warnings: Vec<String>,
}

pub fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl ModelArgs {
    /// Opens a scene file, or a model with the animation that the flags ask for paused at `--time`.
    pub fn open_stage(&self, path: &Path, reader: &Reader) -> Result<Staged, Failure> {
        match is_scene_file(path) {
            true => self.open_scene_file(path, reader, None),
            false => self.put_on_stage(self.stage(reader.load(path)?)?),
        }
    }

    pub fn put_on_stage(&self, opened: Opened) -> Result<Staged, Failure> {
        let Opened { scene, root, model, warnings } = opened;
        let mut stage = Stage::from(scene);
        if let Some(clip) = self.clip(&model)? {
            let player = stage.player_mut(root)?;
            player.play(clip);
            player.seek(self.time.unwrap_or(0.0));
            player.pause();
        }
        Ok(Staged { stage, file: None, warnings })
    }

    /// `unit` overrides the file's.
    pub fn open_scene_file(
        &self,
        path: &Path,
        reader: &Reader,
        unit: Option<Unit>,
    ) -> Result<Staged, Failure> {
        if self.scene.is_some() || self.animation.is_some() || self.variant.is_some() {
            return Err("a scene file chooses its own scene, animation and variant".into());
        }
        let mut file = SceneFile::load(path)?;
        file.unit = unit.or(file.unit);
        if self.confine {
            let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
            let is_outside =
                |named: &&_| Path::canonicalize(named).is_ok_and(|real| !real.starts_with(&folder));
            let files = file.files();
            if let Some(outside) = files.iter().map(AsRef::as_ref).find(is_outside) {
                return Err(
                    format!("--confine: {} is outside its folder", outside.display()).into()
                );
            }
        }
        let stage = file.stage(reader)?;
        let models = stage.scene().instantiations().map(|copy| copy.model());
        let warnings =
            models.flat_map(|m| m.warnings.iter().map(|w| format!("{}: {w}", m.name))).collect();
        Ok(Staged { stage, file: Some(file), warnings })
    }
}
