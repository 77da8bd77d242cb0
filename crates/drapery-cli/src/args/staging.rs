//! Opens a model or a scene file as a stage.

use std::path::{Path, PathBuf};

use drapery::gltf::Reader;
use drapery::{ModelFormat, SceneFile, Stage, Unit};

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

impl Staged {
    fn new(stage: Stage, file: Option<SceneFile>, mut warnings: Vec<String>) -> Self {
        let remedy = match file {
            Some(_) => "a node's `role` overrides that",
            None => "--on and --ignore override that",
        };
        let guess = stage.subject().warning(stage.scene());
        warnings.extend(guess.map(|guess| format!("{guess}; {remedy}")));
        Self { stage, file, warnings }
    }
}

impl ModelArgs {
    /// Every file that opening `path` would read, be it a model or a scene file.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let is_model = ModelFormat::of(path).is_some();
        let named = (!is_model)
            .then(|| SceneFile::files_of(path))
            .into_iter()
            .flatten()
            .chain([path.to_owned()]);
        named.flat_map(|file| drapery::model_files(file, &self.reader())).collect()
    }

    /// Opens a scene file, or a model with the animation that the flags ask for paused at `--time`.
    pub fn open_stage(&self, path: &Path, reader: &Reader) -> Result<Staged, Failure> {
        match is_scene_file(path) {
            true => self.open_scene_file(path, reader, None),
            false => self.put_on_stage(self.stage(drapery::load_model(path, reader)?)?),
        }
    }

    pub fn put_on_stage(&self, opened: Opened) -> Result<Staged, Failure> {
        let Opened { scene, root, model, warnings } = opened;
        let mut stage = Stage::from(scene);
        self.give_roles(&mut stage, root)?;
        stage.recentre()?;
        if let Some(clip) = self.clip(&model)? {
            let player = stage.player_mut(root)?;
            player.play(clip);
            player.seek(self.time.unwrap_or(0.0));
            player.pause();
        }
        Ok(Staged::new(stage, None, warnings))
    }

    /// `unit` overrides the file's.
    pub fn open_scene_file(
        &self,
        path: &Path,
        reader: &Reader,
        unit: Option<Unit>,
    ) -> Result<Staged, Failure> {
        self.stage_scene_file(path, reader, unit, |_| ())
    }

    /// Opens a scene file that has garments, with `body` in place of its first model.
    pub fn open_pattern_file(
        &self,
        path: &Path,
        body: Option<&Path>,
        unit: Option<Unit>,
    ) -> Result<Staged, Failure> {
        let mut flags = self.clone();
        let up = flags.up.take_if(|_| body.is_some()).unwrap_or_default();
        flags.animation = None;
        let staged = flags.stage_scene_file(path, &self.reader(), unit, |file| {
            body.into_iter().for_each(|it| file.set_body(it, up))
        })?;
        let has_garment = staged.stage.cloths().any(|cloth| staged.stage.garment(cloth).is_some());
        has_garment.then_some(staged).ok_or_else(|| {
            "it has no garment to sew; other scene files go to `drapery simulate`".into()
        })
    }

    /// `edit` may name files that `--confine` would not allow.
    fn stage_scene_file(
        &self,
        path: &Path,
        reader: &Reader,
        unit: Option<Unit>,
        edit: impl FnOnce(&mut SceneFile),
    ) -> Result<Staged, Failure> {
        if self.scene.is_some() || self.animation.is_some() || self.variant.is_some() {
            return Err("a scene file chooses its own scene, animation and variant".into());
        }
        if self.up.is_some() || !self.on.is_empty() || !self.ignore.is_empty() {
            return Err("a scene file has `up` for each model and `role` for each node".into());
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
        edit(&mut file);
        let stage = file.stage(reader)?;
        file.view.iter_mut().for_each(|view| view.target -= stage.origin());
        let (mut warnings, mut seen) = (Vec::new(), Vec::new());
        for model in stage.scene().instantiations().map(|copy| copy.model()) {
            if !model.warnings.is_empty() && !seen.contains(&model) {
                warnings.extend(model.warnings.iter().map(|it| format!("{}: {it}", model.name)));
                seen.push(model);
            }
        }
        Ok(Staged::new(stage, Some(file), warnings))
    }
}
