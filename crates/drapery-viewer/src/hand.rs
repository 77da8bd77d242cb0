//! Pointers that hold cloth.
//!
//! Input arrives at its own rate and cloth moves in fixed frames. A hand spreads the pointer's
//! travel over the frames that are due, and times it, so that a fling is the same at any rate.

use std::collections::VecDeque;

use drapery_cloth::FRAME;
use drapery_stage::{Grab, PinnedVertex, Result, Snapshot};
use glam::Vec2;

use super::{Event, Pointer, Viewer};

/// A fling has the pointer's mean velocity over its last this many seconds.
const FLING_WINDOW: f64 = 0.05;
/// How far a line of scrolling moves a held point, in half heights of the picture.
const DEPTH_PER_LINE: f32 = 0.06;

#[derive(Default)]
pub(crate) struct Hands {
    all: Vec<Hand>,
    /// The stage before the first of them took hold, until one has changed something.
    before: Option<Snapshot>,
}

struct Hand {
    grab: Grab,
    grip: Grip,
    /// Where in the picture the held point should be, and how far it has been led so far.
    goal: Vec2,
    reached: Vec2,
    /// From the pointer to the held point, in the picture.
    offset: Vec2,
    /// Times, and where the goal was then. Only the first is older than the window.
    trail: VecDeque<(f64, Vec2)>,
    /// Whether it carries a pin, which goes back in when the pointer lets go.
    has_pin: bool,
    has_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Held(Pointer),
    /// Lets go on reaching its goal, at this many pixels a second.
    Flinging(Vec2),
    /// Pins the cloth on reaching its goal.
    Pinning,
}

impl Hand {
    fn sample(&mut self, now: f64) {
        // A pointer that reports less often than the display refreshes has not stopped.
        let is_recent =
            |&(time, at): &(f64, Vec2)| at == self.goal && now - time < FLING_WINDOW / 2.0;
        if !self.trail.back().is_some_and(is_recent) {
            self.trail.push_back((now, self.goal));
        }
        while self.trail.get(1).is_some_and(|&(time, _)| now - time >= FLING_WINDOW) {
            self.trail.pop_front();
        }
    }

    fn velocity(&mut self, now: f64) -> Vec2 {
        self.sample(now);
        let (then, there) = self.trail[0];
        (self.goal - there) / ((now - then) as f32).max(FRAME)
    }
}

impl Hands {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether a pointer is holding cloth.
    pub fn are_holding(&self) -> bool {
        self.holders().next().is_some()
    }

    pub fn are_moving(&self) -> bool {
        self.all.iter().any(|hand| hand.reached != hand.goal || !matches!(hand.grip, Grip::Held(_)))
    }

    pub fn holders(&self) -> impl Iterator<Item = (Pointer, Grab)> {
        self.all.iter().filter_map(|hand| match hand.grip {
            Grip::Held(pointer) => Some((pointer, hand.grab)),
            _ => None,
        })
    }

    pub fn sample(&mut self, now: f64) {
        self.all.iter_mut().for_each(|hand| hand.sample(now));
    }

    pub fn lead(&mut self, pointer: Pointer, to: Vec2) {
        if let Some(hand) = self.of(pointer) {
            hand.goal = to + hand.offset;
        }
    }

    fn of(&mut self, pointer: Pointer) -> Option<&mut Hand> {
        self.all.iter_mut().find(|hand| hand.grip == Grip::Held(pointer))
    }
}

impl Viewer {
    /// Takes hold of the cloth that is seen at `position`, and returns whether there was any.
    pub(crate) fn take_hold(&mut self, pointer: Pointer, position: Vec2) -> bool {
        let ray = self.ray(position);
        let grab = self.stage.grab(ray);
        grab.map(|grab| self.add_hand(pointer, grab, position)).is_some()
    }

    /// Takes a pin out and holds its vertex, for a pointer that was pressed at `position`.
    pub(crate) fn lift_pin(&mut self, pointer: Pointer, pin: PinnedVertex, position: Vec2) {
        let Some(seen_at) = self.view().project(pin.position, self.size) else { return };
        let ray = self.ray(seen_at);
        let Some(grab) = self.stage.grab_vertex(pin.entity, pin.vertex, ray) else { return };
        let hand = self.add_hand(pointer, grab, seen_at);
        (hand.offset, hand.has_pin) = (seen_at - position, true);
        self.record_hands("Move pin");
        let outcome = self.stage.unpin(pin.entity, pin.vertex);
        self.report(outcome);
    }

    fn add_hand(&mut self, pointer: Pointer, grab: Grab, at: Vec2) -> &mut Hand {
        if !self.hands.are_holding() {
            self.hands.before = Some(self.stage.snapshot());
        }
        let point = self.ray(at).at(self.stage.grab_distance(grab).unwrap_or_default());
        self.emit(Event::Grabbed(grab.entity(), point));
        self.hands.all.push_mut(Hand {
            grab,
            grip: Grip::Held(pointer),
            goal: at,
            reached: at,
            offset: Vec2::ZERO,
            trail: [(self.pace.earliest(), at)].into(),
            has_pin: false,
            has_moved: false,
        })
    }

    /// Starts a new step of undo for a drag that continues past an edit.
    pub(super) fn begin_next_grab_step(&mut self) {
        if self.hands.are_holding() {
            self.hands.before = Some(self.stage.snapshot());
        }
    }

    /// Notes that the hands have changed the cloth. All that they do together is one step to undo.
    pub(crate) fn record_hands(&mut self, label: &'static str) {
        match self.hands.before.take() {
            Some(before) => self.history.record(label, before, &self.stage),
            None => self.history.touch(),
        }
    }

    /// Moves all that is held away by `lines` of scrolling.
    pub(crate) fn push_hands(&mut self, lines: f32) {
        let view = self.view();
        for hand in &self.hands.all {
            let Some(distance) = self.stage.grab_distance(hand.grab) else { continue };
            let farther = distance + lines * DEPTH_PER_LINE * view.half_height_at(distance);
            self.stage.set_grab_distance(hand.grab, farther.clamp(distance / 2.0, distance * 2.0));
        }
        self.record_hands("Grab");
        self.pace.nudge();
    }

    /// Lets go with the pointer's velocity.
    pub(crate) fn fling(&mut self, pointer: Pointer) {
        let now = self.pace.now();
        if let Some(velocity) = self.hands.of(pointer).map(|hand| hand.velocity(now)) {
            self.open_hand(pointer, Grip::Flinging(velocity));
        }
    }

    /// Lets go without a throw.
    pub(crate) fn drop_cloth(&mut self, pointer: Pointer) {
        self.open_hand(pointer, Grip::Flinging(Vec2::ZERO));
    }

    /// Pins all that is held, and lets go.
    pub(crate) fn pin_hands(&mut self) {
        self.record_hands("Pin");
        for (pointer, _) in self.hands.holders().collect::<Vec<_>>() {
            self.open_hand(pointer, Grip::Pinning);
        }
    }

    fn open_hand(&mut self, pointer: Pointer, grip: Grip) {
        let Some(hand) = self.hands.of(pointer) else { return };
        hand.grip = if hand.has_pin { Grip::Pinning } else { grip };
        let entity = hand.grab.entity();
        self.emit(Event::Released(entity));
    }

    /// Lets go of everything at once, without waiting for a frame.
    pub(crate) fn let_cloth_go(&mut self) {
        for (pointer, _) in self.hands.holders().collect::<Vec<_>>() {
            self.drop_cloth(pointer);
        }
        for hand in std::mem::take(&mut self.hands).all {
            let outcome = self.finish(&hand);
            self.report(outcome);
        }
    }

    /// Forgets the hands whose cloth was removed, reset or restored from under them.
    pub(crate) fn forget_lapsed_hands(&mut self) {
        let has_lapsed = |hand: &mut Hand| self.stage.grab_distance(hand.grab).is_none();
        for hand in self.hands.all.extract_if(.., has_lapsed).collect::<Vec<_>>() {
            if matches!(hand.grip, Grip::Held(_)) {
                self.emit(Event::Released(hand.grab.entity()));
            }
        }
    }

    /// Leads each hand through the first of `frames_left` in which it is to reach its goal.
    pub(crate) fn pull_hands(&mut self, frames_left: u32) -> Result<()> {
        for mut hand in std::mem::take(&mut self.hands.all) {
            let has_arrived = hand.reached == hand.goal;
            let heading = hand.goal - hand.reached;
            hand.has_moved |= !has_arrived;
            hand.reached = match hand.grip {
                Grip::Flinging(velocity) if has_arrived => hand.goal + velocity * FRAME,
                _ if has_arrived || frames_left == 1 => hand.goal,
                _ => hand.reached.lerp(hand.goal, 1.0 / frames_left as f32),
            };
            if hand.has_moved {
                self.steer_round_solids(hand.grab, hand.reached, heading);
            }
            let ray = self.ray(hand.reached);
            let dragged = self.stage.drag(hand.grab, ray);
            if dragged.is_err() || has_arrived && !matches!(hand.grip, Grip::Held(_)) {
                self.finish(&hand)?;
            } else {
                self.hands.all.push(hand);
            }
        }
        Ok(())
    }

    fn finish(&mut self, hand: &Hand) -> Result<()> {
        if hand.grip == Grip::Pinning {
            return self.stage.pin_grab(hand.grab);
        }
        self.stage.release(hand.grab);
        Ok(())
    }
}
