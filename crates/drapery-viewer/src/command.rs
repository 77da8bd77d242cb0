//! What a key, a menu or a script can ask for.

use drapery_cloth::FRAME;
use drapery_scene::{Entity, Lens, SceneError, Side, Visibility};
use drapery_stage::{Result, Stage};

use super::color_map::ColorMap;
use super::history::Direction;
use super::{Event, Navigation, Viewer};

/// A request to a [`Viewer`]. Those that change the stage can be undone.
///
/// Any other change, such as adding cloth, is an [`edit`](Viewer::edit).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Glides to fit the selection, or the subject and its cloth if that draws nothing.
    Frame,
    /// Glides back to the opening view.
    ResetView,
    /// Glides to look along an axis.
    LookFrom(Side),
    /// Changes the projection.
    SetLens(Lens),
    /// Hands the camera over, keeping the view unless it goes to an entity's camera.
    Navigate(Navigation),
    /// Stops or restarts time.
    TogglePause,
    /// Pauses, and simulates one frame.
    Step,
    /// Returns all cloth to where it started.
    ResetCloth,
    /// Pins what is held. With nothing held, pins the cloth under the mouse or pulls out the pin there.
    Pin,
    /// Frees this vertex of this cloth.
    Unpin(Entity, usize),
    /// Removes a sheet, or gives a mesh back its own shape.
    RemoveCloth(Entity),
    /// Hides or shows an entity. Cloth falls through what is hidden.
    ToggleHidden(Entity),
    /// Colours cloth by its strain, or stops.
    ToggleStrain,
    /// Draws every triangle's edges, or stops.
    ToggleWireframe,
    /// Takes back the last edit or grab.
    Undo,
    /// Takes back the last undo.
    Redo,
    /// Colours cloth by what it touches or crosses, or stops.
    ToggleContacts,
}

impl Viewer {
    /// Carries out a command.
    ///
    /// # Errors
    /// The stage refused it, as when an entity is gone, or is not cloth.
    pub fn run(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Frame => self.frame(),
            Command::ResetView => self.orbit_mut().reset(),
            Command::LookFrom(side) => self.orbit_mut().look_from(side),
            Command::SetLens(lens) => self.orbit_mut().set_lens(lens),
            Command::Navigate(navigation) => self.rig.switch(navigation, self.stage.scene()),
            Command::TogglePause => self.paused = !self.paused,
            Command::Step => {
                self.paused = true;
                self.stage_mut().step(FRAME)?;
            }
            Command::ResetCloth => self.edit("Reset", Stage::reset)?,
            Command::Pin => self.pin()?,
            Command::Unpin(cloth, vertex) => self.edit("Unpin", |it| it.unpin(cloth, vertex))?,
            Command::RemoveCloth(cloth) => {
                self.edit("Remove cloth", |it| it.remove_cloth(cloth))?
            }
            Command::ToggleHidden(entity) => self.toggle_hidden(entity)?,
            Command::ToggleStrain => self.picture.toggle(ColorMap::Strain),
            Command::ToggleContacts => self.picture.toggle(ColorMap::Contacts),
            Command::ToggleWireframe => self.settings_mut().overlay.wireframe ^= true,
            Command::Undo => self.travel(Direction::Back)?,
            Command::Redo => self.travel(Direction::Forward)?,
        }
        Ok(())
    }

    /// Runs a command that came from a gesture, and so has no caller to hand an error to.
    pub(crate) fn obey(&mut self, command: Command) {
        let outcome = self.run(command);
        self.report(outcome);
    }

    pub(crate) fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.emit(Event::Refused(error.to_string()));
        }
    }

    fn frame(&mut self) {
        let (scene, aspect) = (self.stage.scene(), self.size.x / self.size.y);
        let drawn = self.selection().filter(|&it| scene.subtree_drawables(it).next().is_some());
        match drawn {
            Some(entity) => self.rig.orbit(scene).focus(scene, [entity], aspect),
            None => {
                let subject = self.stage.subject().with(scene, self.stage.cloths());
                self.rig
                    .orbit(scene)
                    .focus_by(|from, fill| subject.framed(scene, from, aspect, fill));
            }
        }
    }

    fn pin(&mut self) -> Result<()> {
        if self.hands.are_holding() {
            self.pin_hands();
        } else if let Some(at) = self.pointers.hover() {
            if let Some(pin) = self.pin_near(super::Pointer::Mouse, at) {
                return self.run(Command::Unpin(pin.entity, pin.vertex));
            }
            let ray = self.ray(at);
            if let Some(grab) = self.stage.grab(ray) {
                self.edit("Pin", |stage| stage.pin_grab(grab))?;
            }
        }
        Ok(())
    }

    fn toggle_hidden(&mut self, entity: Entity) -> Result<()> {
        let (label, to) = match self.scene().visibility(entity) {
            Some(Visibility::Hidden) => ("Show", Visibility::default()),
            Some(_) => ("Hide", Visibility::Hidden),
            None => return Err(SceneError::Despawned(entity).into()),
        };
        self.edit(label, |stage| Ok(stage.scene_mut().set_visibility(entity, to)?))
    }

    fn travel(&mut self, direction: Direction) -> Result<()> {
        self.let_cloth_go();
        self.pace.nudge();
        self.history.travel(direction, &mut self.stage)
    }
}
