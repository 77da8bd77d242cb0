//! A scene with cloth in it.

mod binding;
mod cells;
mod cloths;
mod cords;
mod cues;
mod doubts;
mod editing;
mod edition;
mod fit;
mod fitting;
mod friction;
mod furnishing;
mod grab;
mod jumps;
mod lag;
mod origin;
mod paint;
mod piece;
mod pins;
mod rig;
mod rigging;
mod rings;
mod roles;
mod seats;
mod sewing;
mod simulation;
mod snap;
mod solids;
mod solver;
mod undo;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod verdicts;
mod vicinity;
mod wear;
mod wearer;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use drapery_cloth::{self as cloth, Cloth, Collider, FRAME};
use drapery_scene::{Drawable, Entity, Model, Player, Scene, SceneError};

use self::binding::Binding;
pub use self::cords::{Cord, CordPath};
use self::cues::Cues;
pub use self::editing::Snapshot;
use self::edition::Edition;
pub use self::fitting::Fit;
pub use self::grab::Grab;
use self::origin::Origin;
pub use self::pins::PinnedVertex;
pub use self::sewing::{Design, SewSpec};
use self::simulation::{Folds, Simulation};
pub use self::solver::SolverChoice;
use self::solver::Solvers;
pub use self::vicinity::Vicinity;
pub use self::wear::WearSpec;
use crate::error::{Result, ensure};
use crate::{Role, Unit};

/// A [`Scene`] in which some entities are cloth.
///
/// Every other mesh that is shown is solid to the cloth, as it is posed, unless it is
/// [ignored](Self::set_role). Each step writes the cloth
/// back into its entity's mesh, so drawing, bounds, picks and export follow it. Points and lengths
/// are in scene units, save for the physical quantities of the [`cloth`] crate's types.
///
/// ```
/// use drapery::{SheetSpec, Stage, builtin, cloth::Fabric};
///
/// let mut stage = Stage::new();
/// stage.add_model(&builtin::table());
/// let sheet = stage.add_sheet(SheetSpec::fitted().with_resolution(24), Fabric::COTTON)?;
/// for _ in 0..60 {
///     stage.step(1.0 / 60.0)?;
/// }
/// assert!(stage.scene().world_bounds(sheet).unwrap().size().y > 0.2);
/// # Ok::<(), drapery::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Stage {
    set: Set,
    /// `None` while there is no cloth.
    simulation: Option<Simulation>,
    /// Stands in for the simulation within [`Stage::arrange`].
    draft: Option<Folds>,
    solvers: Solvers,
    grabs_made: u64,
}

/// All that the user has set up.
#[derive(Clone, Debug, Default)]
struct Set {
    pub scene: Scene,
    /// Advances with every edit that all cloth may feel: to the solids, the weather or the unit.
    pub edition: Edition,
    pub stated_unit: Option<Unit>,
    /// Holds the guess still while there is cloth.
    pub guessed_unit: Option<Unit>,
    pub floor: Floor,
    pub settings: cloth::Settings,
    pub bindings: Vec<Binding>,
    pub barriers: Vec<Collider>,
    pub frictions: BTreeMap<Entity, f32>,
    pub roles: BTreeMap<Entity, Role>,
    pub origin: Origin,
    /// By the root of the model that each animates.
    pub players: BTreeMap<Entity, Player>,
    pub players_edition: Edition,
    pub cues: Cues,
    /// By the root of each: the cloth that it is tied round, and how.
    pub cords: BTreeMap<Entity, (Entity, Cord)>,
    /// The curtain rings of each cloth that has some.
    pub rings: BTreeMap<Entity, Entity>,
    pub attachments: BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>,
}

/// Where the unseen floor is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Floor {
    /// At the [subject's](Stage::subject) ground or lowest point, when cloth was last added or reset.
    #[default]
    Lowest,
    /// At this Y, in scene units.
    At(f32),
    /// Nowhere: cloth that slides off falls for ever.
    None,
}

impl Set {
    pub fn is_cloth(&self, entity: Entity) -> bool {
        self.binding(entity).is_some()
    }

    pub fn binding(&self, entity: Entity) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.entity == entity)
    }

    pub fn solids(&self) -> impl Iterator<Item = Drawable<'_>> {
        self.scene.drawables().filter(|drawable| !self.is_cloth(drawable.entity()))
    }

    pub fn unit(&self) -> Unit {
        let guess =
            || self.subject().bounds().map(|bounds| Unit::guess(bounds.size().max_element()));
        self.stated_unit.or(self.guessed_unit).or_else(guess).unwrap_or(Unit::METRE)
    }

    /// Returns whether any model moved.
    fn animate(&mut self, seconds: f32) -> Result<bool> {
        self.players.retain(|&root, _| self.scene.contains(root));
        if !self.cues.is_paused {
            self.cues.time += f64::from(seconds);
        }
        let mut moved = false;
        for player in self.players.values_mut() {
            moved |= player.advance(&mut self.scene, seconds)?;
        }
        Ok(moved)
    }
}

impl From<Scene> for Stage {
    fn from(scene: Scene) -> Self {
        Self { set: Set { scene, ..Set::default() }, ..Self::default() }
    }
}

impl Stage {
    /// An empty stage.
    pub fn new() -> Self {
        Self::default()
    }

    /// The scene, with the cloth as it now lies.
    pub fn scene(&self) -> &Scene {
        &self.set.scene
    }

    /// The scene, to edit. The cloth feels the changes over the next step. Moving a cloth's own
    /// entity moves its pins and its starting place, and despawning it removes the cloth.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.set.edition.advance();
        &mut self.set.scene
    }

    /// Puts a copy of a model in the scene, and returns its root.
    pub fn add_model(&mut self, model: &Model) -> Entity {
        self.scene_mut().instantiate(model)
    }

    /// Adds a shape that cloth collides with but nobody sees. It is in metres.
    ///
    /// # Errors
    /// A solid is too far from the origin to collide with.
    pub fn add_barrier(&mut self, shape: Collider) -> Result<()> {
        self.set.barriers.push(shape);
        self.refresh_solids().inspect_err(|_| _ = self.set.barriers.pop())
    }

    /// The shapes given to [`add_barrier`](Self::add_barrier).
    pub fn barriers(&self) -> &[Collider] {
        &self.set.barriers
    }

    /// The value of type `T` that was [attached](Self::attach), if one was.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.set.attachments.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Keeps a value with the stage and its snapshots, in place of any other of its type. The stage
    /// never reads it.
    pub fn attach<T: Any + Send + Sync>(&mut self, value: T) {
        self.set.attachments.insert(TypeId::of::<T>(), Arc::new(value));
    }

    /// How long a scene unit is: as stated, or else [guessed](Unit::guess) from the subject's size.
    pub fn unit(&self) -> Unit {
        self.set.unit()
    }

    /// The unit given to [`set_unit`](Self::set_unit), if any was.
    pub fn stated_unit(&self) -> Option<Unit> {
        self.set.stated_unit
    }

    /// States how long a scene unit is. Cloth keeps its place in the scene.
    ///
    /// # Errors
    /// The cloth would be too large or too small to simulate.
    pub fn set_unit(&mut self, unit: Unit) -> Result<()> {
        self.change_unit(|set| set.stated_unit = Some(unit))
    }

    /// Takes `unit` as the guess, in place of one from the subject's size. A stated unit
    /// still comes first.
    ///
    /// # Errors
    /// As for [`set_unit`](Self::set_unit).
    pub fn assume_unit(&mut self, unit: Unit) -> Result<()> {
        self.change_unit(|set| set.guessed_unit = Some(unit))
    }

    fn change_unit(&mut self, change: impl FnOnce(&mut Set)) -> Result<()> {
        let edit = |set: &mut Set| {
            change(set);
            set.edition.advance();
            let unit = set.unit();
            set.bindings.iter().try_for_each(|binding| binding.dress(&mut set.scene, unit))
        };
        match self.simulation {
            Some(_) => self.rearrange(|set, _| edit(set)),
            None => edit(&mut self.set),
        }
    }

    /// Where the floor was asked to be.
    pub fn floor(&self) -> Floor {
        self.set.floor
    }

    /// The floor's Y; `None` if there is no floor, or no cloth to land on it.
    pub fn floor_level(&self) -> Option<f32> {
        self.simulation.as_ref()?.solids.floor_level()
    }

    /// Moves or removes the floor.
    ///
    /// # Errors
    /// The level is not finite.
    pub fn set_floor(&mut self, floor: Floor) -> Result<()> {
        if let Floor::At(y) = floor {
            Collider::floor(y * self.unit().metres())?;
        }
        let before = std::mem::replace(&mut self.set.floor, floor);
        self.refresh_solids().inspect_err(|_| self.set.floor = before)
    }

    /// Wind, gravity, quality and the rest, which all cloth shares.
    pub fn settings(&self) -> cloth::Settings {
        self.set.settings
    }

    /// Edits the settings: `stage.configure(|settings| settings.wind = Vec3::X)`.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn configure(&mut self, edit: impl FnOnce(&mut cloth::Settings)) -> Result<()> {
        let mut settings = self.set.settings;
        edit(&mut settings);
        settings.validate()?;
        if let Some(simulation) = &mut self.simulation {
            simulation.cloth.configure(|old| *old = settings)?;
        }
        if std::mem::replace(&mut self.set.settings, settings) != settings {
            self.set.edition.advance();
        }
        Ok(())
    }

    /// The player of the model that `member` belongs to, if it has been asked for.
    pub fn player(&self, member: Entity) -> Option<&Player> {
        self.set.players.get(&self.scene().instantiation(member)?.root())
    }

    /// The player that [`step`](Self::step) animates `member`'s model with.
    ///
    /// # Errors
    /// The entity is not part of a model.
    pub fn player_mut(&mut self, member: Entity) -> Result<&mut Player> {
        let root = self.scene().instantiation(member).ok_or(SceneError::NoModel(member))?.root();
        self.set.players_edition.advance();
        Ok(self.set.players.entry(root).or_insert_with(|| Player::new(root)))
    }

    /// Every player that has been asked for.
    pub fn players_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        self.set.players_edition.advance();
        self.set.players.values_mut()
    }

    /// Lets `dt` seconds pass for animation and cloth, and returns whether anything moved.
    ///
    /// With cloth, time moves in whole [`FRAME`]s and four at most, so a slow machine sees slow
    /// motion. `step(0.0)` applies seeks and scene edits while paused.
    ///
    /// Cloth that is pinned or worn is carried along, and feels nothing, when its wearer jumps: at
    /// a seek, at a cut, or where a walk that travels starts again.
    ///
    /// # Errors
    /// `dt` is negative or not finite, or a solid is too far from the origin to collide with.
    pub fn step(&mut self, dt: f32) -> Result<bool> {
        ensure(dt >= 0.0 && dt.is_finite(), format_args!("a step cannot last {dt} s"))?;
        if self.set.bindings.iter().any(|binding| !binding.is_intact(&self.set.scene)) {
            self.rearrange(|_, _| Ok(()))?;
        }
        let Self { set, simulation: Some(simulation), .. } = self else {
            return self.set.animate(dt);
        };
        let mut moved = set.animate(0.0)?;
        if moved && dt == 0.0 {
            simulation.follow_seek(set)?;
        }
        for _ in 0..simulation.cloth.frames_due(dt).min(Cloth::MOST_FRAMES) {
            moved |= set.animate(FRAME)?;
            simulation.advance(set)?;
        }
        Ok(simulation.publish(set)? || moved)
    }

    /// See [`Cloth::frames_due`]. With no cloth, time does not move in frames, and none are due.
    pub fn frames_due(&mut self, dt: f32) -> u32 {
        self.simulation.as_mut().map_or(0, |simulation| simulation.cloth.frames_due(dt))
    }

    /// Whether stepping would change nothing: the cloth has settled, and no animation or cue is left.
    pub fn is_at_rest(&self) -> bool {
        self.simulation.as_ref().is_none_or(|simulation| simulation.is_at_rest(&self.set))
            && !self.set.players.values().any(Player::is_playing)
            && self.seconds_to_last_cue() == 0.0
    }

    /// The simulation itself, in metres: one piece for each of [`cloths`](Self::cloths), or for
    /// those that are sewn together. It leaves out the vertices that only ride on the cloth.
    pub fn simulation(&self) -> Option<&Cloth> {
        Some(&self.simulation.as_ref()?.cloth)
    }

    /// Measures strain and crossings of all the cloth; `None` if there is none.
    pub fn report(&self) -> Option<cloth::Report> {
        let simulation = self.simulation.as_ref()?;
        Some(simulation.cloth.report(&simulation.solids.colliders))
    }

    fn refresh_solids(&mut self) -> Result<()> {
        self.set.edition.advance();
        self.simulation.as_mut().map_or(Ok(()), |simulation| simulation.refresh_solids(&self.set))
    }
}
