//! How much time passes in a frame, and how much cloth there is time for.

use drapery_cloth::FRAME;

/// A longer gap between frames counts as this many seconds.
const LONGEST_FRAME: f32 = 0.5;
/// The most frames of cloth between two pictures.
const MOST_FRAMES: u32 = 8;
/// The seconds that cloth may take between two pictures, on top of half of what all else takes.
const BUDGET: f32 = 0.012;
/// The most frames that a busy solver may owe, and how much faster than life it makes them up.
const MOST_ARREARS: u32 = 30;
const HASTE: f32 = 0.25;
/// A display's frame within this share of a cloth frame counts as one, so jitter causes no judder.
const JITTER: f32 = 0.1;

pub(crate) struct Pace {
    clock: Box<dyn Fn() -> f64>,
    /// When the last frame began; `None` if no frame was due to follow it.
    last_tick: Option<f64>,
    /// Whether the stage was edited since then.
    nudged: bool,
    /// Seconds spent on cloth since the last frames were dealt out.
    spent: f32,
    /// What one frame of cloth takes, smoothed.
    cost: f32,
    /// Frames that fell due while the solver was busy.
    arrears: u32,
    /// The part of a frame that may be made up by now.
    leeway: f32,
}

/// The time that the cloth is told of, for a picture that stands for `seconds`.
pub(crate) fn without_jitter(seconds: f32) -> f32 {
    if (seconds / FRAME - 1.0).abs() < JITTER { FRAME } else { seconds }
}

impl Pace {
    pub fn new(clock: impl Fn() -> f64 + 'static) -> Self {
        let clock = Box::new(clock);
        Self {
            clock,
            last_tick: None,
            nudged: true,
            spent: 0.0,
            cost: 0.0,
            arrears: 0,
            leeway: 0.0,
        }
    }

    pub fn now(&self) -> f64 {
        (self.clock)()
    }

    /// The earliest that an input heard now can have happened, as inputs queue up during a frame.
    pub fn earliest(&self) -> f64 {
        self.last_tick.unwrap_or_else(|| self.now())
    }

    /// Begins a frame, and returns the seconds that it stands for. Time asleep does not count.
    pub fn tick(&mut self) -> f32 {
        let now = self.now();
        self.nudged = false;
        let seconds = self.last_tick.replace(now).map_or(FRAME, |last| (now - last) as f32);
        if seconds > 0.0 { seconds.min(LONGEST_FRAME) } else { 0.0 }
    }

    pub fn sleep(&mut self) {
        (self.last_tick, self.arrears) = (None, 0);
    }

    /// Leaves frames for later, so that a solver which is only busy now and then keeps time.
    pub fn put_off(&mut self, frames: u32) {
        self.arrears = (self.arrears + frames).min(MOST_ARREARS);
    }

    /// How many of those to add to the frames that are `due`.
    pub fn catch_up(&mut self, due: u32) -> u32 {
        let leeway = self.leeway + HASTE * due as f32;
        let extra = (leeway as u32).min(self.arrears);
        (self.leeway, self.arrears) = (leeway.fract(), self.arrears - extra);
        extra
    }

    pub fn forgive(&mut self) {
        self.arrears = 0;
    }

    pub fn is_behind(&self) -> bool {
        self.arrears > 0
    }

    pub fn nudge(&mut self) {
        self.nudged = true;
    }

    pub fn is_nudged(&self) -> bool {
        self.nudged
    }

    /// How many frames of cloth there is time for in a picture that stands for `seconds`.
    pub fn frames_affordable(&mut self, seconds: f32) -> u32 {
        let elsewhere = (seconds - std::mem::take(&mut self.spent)).max(0.0);
        let affordable = ((BUDGET + elsewhere / 2.0) / self.cost) as u32;
        affordable.clamp(1, MOST_FRAMES)
    }

    /// Notes a frame of cloth that began at `start` and has just ended.
    pub fn charge(&mut self, start: f64) {
        let seconds = (self.now() - start).max(0.0) as f32;
        self.spent += seconds;
        self.cost += (seconds - self.cost) * if self.cost == 0.0 { 1.0 } else { 0.2 };
    }

    pub fn solver_seconds(&self) -> f32 {
        self.cost
    }
}
