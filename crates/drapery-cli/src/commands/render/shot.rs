//! What `render` draws: a model as it is, or a scene file once its cloth has been simulated.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery::gltf::Reader;
use drapery::{Bake, Clip, Motion, Scene, Viewpoint};

use crate::args::model::{ModelArgs, Opened};
use crate::args::staging::{Staged, is_scene_file};
use crate::failure::Failure;
use crate::output::progress::Bar;

pub struct Subject {
    pub opened: Opened,
    /// What `--animate` plays.
    pub clip: Option<Arc<Clip>>,
    pub viewpoint: Option<Viewpoint>,
    pub environment: Option<PathBuf>,
}

impl Subject {
    pub fn open(path: &Path, flags: &ModelArgs, motion: Motion) -> Result<Self, Failure> {
        let reader = flags.reader().for_drawing();
        if is_scene_file(path) {
            let staged = flags.open_scene_file(path, &flags.reader(), None)?;
            return Self::simulate(path, staged, flags.time, motion, &reader);
        }
        let opened = flags.stage(reader.load(path)?)?;
        let clip = flags.clip(&opened.model)?.or(opened.model.clips.first()).cloned();
        Ok(Self { opened, clip, viewpoint: None, environment: None })
    }

    /// Saved folds are drawn as they were arranged, unless `time` or `motion` asks for more.
    fn simulate(
        path: &Path,
        Staged { mut stage, file, mut warnings }: Staged,
        time: Option<f32>,
        motion: Motion,
        reader: &Reader,
    ) -> Result<Self, Failure> {
        let file = file.ok_or("it is not a scene file")?;
        let is_ready = file.is_arranged() && time.is_none() && motion == Motion::Still;
        let (glb, clip) = if is_ready || stage.simulation().is_none() {
            (drapery::gltf::to_glb(stage.scene())?, None)
        } else {
            let (mut bake, bar) = (Bake::default(), Bar::new(path));
            (bake.seconds, bake.settle, bake.motion) = (time.or(file.seconds), file.settle, motion);
            let baked = bake.run_blocking(&mut stage, |at| bar.show(at))?;
            warnings.extend(baked.warnings.iter().cloned());
            (baked.writer().to_glb()?, baked.playback.map(|playback| playback.clip))
        };
        // As one model, it is drawn exactly as the file that `simulate` writes would be.
        let model = reader.read(glb, &mut std::collections::BTreeMap::new())?;
        let clip = clip.and_then(|name| model.clip(&name)).or(model.clips.first()).cloned();
        let mut scene = Scene::new();
        let opened = Opened { root: scene.instantiate(&model), scene, model, warnings };
        Ok(Self { opened, clip, viewpoint: file.view, environment: file.environment })
    }
}
