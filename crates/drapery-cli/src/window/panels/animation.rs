//! The timeline.

use drapery::viewer::{Command, Viewer};
use drapery::{Entity, Instantiation, Player, Repeat};
use egui::{Button, DragValue, Slider, Ui};

use super::widgets;
use crate::window::session::Session;

/// Seconds over which one pose blends into the next.
const FADE: f32 = 0.4;

/// The root of the selection's model if that has what is `wanted`, or else of the first that has.
pub fn model_with(viewer: &Viewer, wanted: fn(&Instantiation) -> bool) -> Option<Entity> {
    let selected = viewer.selection().and_then(|entity| viewer.scene().instantiation(entity));
    let mut models = selected.into_iter().chain(viewer.scene().instantiations());
    models.find(|model| wanted(model)).map(Instantiation::root)
}

pub fn animated_model(viewer: &Viewer) -> Option<Entity> {
    model_with(viewer, |copy| !copy.model().clips.is_empty())
}

pub fn show(ui: &mut Ui, session: &mut Session, root: Entity) {
    let Some(copy) = session.viewer.scene().instantiation(root) else { return };
    let clips = copy.model().clips.clone();
    let player = session.viewer.stage().player(root).cloned().unwrap_or_else(|| Player::new(root));
    let current =
        player.clip().and_then(|clip| clips.iter().position(|it| std::sync::Arc::ptr_eq(it, clip)));
    let plays = player.is_playing() && !session.viewer.is_paused();
    let clip = &clips[current.unwrap_or(0)];
    let (mut time, duration) = (player.time(), clip.duration());

    ui.horizontal(|ui| {
        if ui.add_sized([56.0, 22.0], Button::new(if plays { "Pause" } else { "Play" })).clicked() {
            if session.viewer.is_paused() {
                session.run(Command::TogglePause);
            }
            let is_over = current.is_none() || time >= duration;
            steer(session, root, |player| match (plays, is_over) {
                (true, _) => player.pause(),
                (_, true) => player.cross_fade(clip, FADE),
                _ => player.resume(),
            });
        }
        let names = clips.iter().enumerate().map(|(index, clip)| {
            (widgets::name_or(&clip.name, || format!("Animation {index}")), Some(index))
        });
        let names = [("Rest pose".to_owned(), None)].into_iter().chain(names);
        match ui.allocate_ui([120.0, 22.0].into(), |ui| widgets::choice(ui, &current, names)).inner
        {
            Some(Some(index)) => steer(session, root, |it| it.cross_fade(&clips[index], FADE)),
            Some(None) => steer(session, root, Player::stop),
            None => {}
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 170.0).max(30.0);
        if widgets::rail(ui, Slider::new(&mut time, 0.0..=duration).smart_aim(false)).changed() {
            steer(session, root, |player| {
                player.play(clip);
                player.seek(time);
                player.pause();
            });
        }
        ui.add_sized([48.0, 22.0], egui::Label::new(format!("{time:.2} s")).truncate());
        manner(ui, session, root, &player);
    });
}

/// Speed and looping.
fn manner(ui: &mut Ui, session: &mut Session, root: Entity, player: &Player) {
    let (mut speed, loops) = (player.speed, player.repeat == Repeat::Loop);
    let number = DragValue::new(&mut speed).range(0.05..=4.0).speed(0.01).suffix("×");
    if widgets::number_box(ui, 46.0, number).on_hover_text("Speed").changed() {
        steer(session, root, |player| player.speed = speed);
    }
    if ui.add(Button::new("Loop").selected(loops)).clicked() {
        steer(session, root, |it| it.repeat = if loops { Repeat::Once } else { Repeat::Loop });
    }
}

fn steer(session: &mut Session, root: Entity, change: impl FnOnce(&mut Player)) {
    let outcome = session.viewer.stage_mut().player_mut(root).map(change);
    session.notices.report(outcome);
}
