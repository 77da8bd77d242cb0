//! What `render` draws: a model as it is, or a scene file once its cloth has been simulated.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery::gltf::{self, Reader};
use drapery::{Bake, Clip, Entity, FilmFormat, Finish, Motion, Role, Stage, Viewpoint};

use super::Args;
use crate::args::staging::{Staged, is_scene_file};
use crate::failure::Failure;
use crate::output::progress::Bar;

/// A child of this name carries its parent's role through a GLB that nobody else sees.
const ROLE_TAGS: [(Role, &str); 2] =
    [(Role::Subject, "drapery:subject"), (Role::Ignored, "drapery:ignored")];

/// Nobody downloads a film's morph targets, so it can have enough to keep every ripple.
const FILM_TARGETS: usize = 96;

pub struct Shot {
    /// It has no cloth.
    pub stage: Stage,
    pub root: Entity,
    /// What `--animate` plays.
    pub clip: Option<Arc<Clip>>,
    pub viewpoint: Option<Viewpoint>,
    pub environment: Option<PathBuf>,
    pub warnings: Vec<String>,
}

impl Shot {
    pub fn open(path: &Path, args: &Args, motion: Motion) -> Result<Self, Failure> {
        let (flags, reader) = (&args.model, args.model.reader().for_drawing());
        if is_scene_file(path) {
            let staged = flags.open_scene_file(path, &flags.reader(), None)?;
            return Self::simulate(path, staged, args, motion, &reader);
        }
        if args.frame_model {
            return Err("--frame-model needs a scene file; for a model, --ignore its cloth".into());
        }
        let opened = flags.stage(drapery::load_model(path, &reader)?)?;
        let (root, clip) =
            (opened.root, flags.clip(&opened.model)?.or(opened.model.clips.first()).cloned());
        let Staged { stage, warnings, .. } = flags.put_on_stage(opened)?;
        Ok(Self { stage, root, clip, viewpoint: None, environment: None, warnings })
    }

    /// Saved folds are drawn as they were arranged, unless `--time` or `motion` asks for more.
    fn simulate(
        path: &Path,
        Staged { mut stage, file, mut warnings }: Staged,
        args: &Args,
        motion: Motion,
        reader: &Reader,
    ) -> Result<Self, Failure> {
        let mut file = file.ok_or("it is not a scene file")?;
        let time = args.model.time;
        for cloth in Vec::from_iter(stage.cloths().filter(|_| args.frame_model)) {
            tag(&mut stage, cloth, ROLE_TAGS[1].1)?;
        }
        tag_roles(&mut stage, args)?;
        let is_plain = stage.cloths().all(|cloth| stage.finish(cloth) == Some(Finish::default()));
        let is_ready = file.is_arranged() && time.is_none() && motion == Motion::Still;
        let (glb, clip) = if (is_ready && is_plain) || stage.simulation().is_none() {
            (gltf::to_glb(&stage.put_back(stage.scene().clone())?)?, None)
        } else {
            let (mut bake, mut bar) = (Bake::default(), Bar::new(path));
            file.seconds.take_if(|_| time.is_some());
            file.check_seconds(Bake::LONGEST)?;
            (bake.seconds, bake.settle, bake.motion) = (time.or(file.seconds), file.settle, motion);
            if is_ready {
                (bake.seconds, bake.settle) = (Some(0.0), None);
            }
            if FilmFormat::of(&args.output).is_some() {
                bake.most_targets = FILM_TARGETS;
            }
            let baked = bake.run_blocking(&mut stage, |at| bar.show(at))?;
            warnings.extend(baked.warnings.iter().cloned());
            (baked.writer().to_glb()?, baked.playback.map(|playback| playback.clip))
        };

        // As one model, it is drawn exactly as the file that `simulate` writes would be.
        let model = reader.read(glb, &mut BTreeMap::new())?;
        let clip = clip.and_then(|name| model.clip(&name)).or(model.clips.first()).cloned();
        let mut drawn = Stage::new();
        let root = drawn.add_model(&model);
        for (role, name) in ROLE_TAGS {
            let named = Vec::from_iter(
                drawn.scene().find_all(name).filter_map(|it| drawn.scene().parent(it)),
            );
            named.into_iter().try_for_each(|entity| drawn.set_role(entity, Some(role)))?;
        }
        drawn.recentre()?;
        file.view.iter_mut().for_each(|view| view.target += stage.origin() - drawn.origin());
        Ok(Self {
            stage: drawn,
            root,
            clip,
            viewpoint: file.view,
            environment: file.environment,
            warnings,
        })
    }
}

/// Where the user has chosen a subject, its cloth must be in the picture too.
fn tag_roles(stage: &mut Stage, args: &Args) -> Result<(), Failure> {
    for (role, name) in ROLE_TAGS {
        let entities = stage.scene().entities();
        let mut named = Vec::from_iter(entities.filter(|&entity| stage.role(entity) == Some(role)));
        if role == Role::Subject && !named.is_empty() && !args.frame_model {
            named.extend(stage.cloths());
        }
        named.into_iter().try_for_each(|entity| tag(stage, entity, name))?;
    }
    Ok(())
}

fn tag(stage: &mut Stage, entity: Entity, name: &str) -> Result<(), Failure> {
    let tag = stage.scene_mut().spawn_child(entity)?;
    Ok(stage.scene_mut().set_name(tag, name)?)
}
