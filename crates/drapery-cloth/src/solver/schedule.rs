//! How finely time is cut, derived from mesh, fabric and quality.

use crate::order::{float_key, sort_by_key};
use crate::settings::Settings;
use crate::topology::{Demand, Hinge, Model, Tie};

/// The fixed time step, in seconds.
pub const FRAME: f32 = 1.0 / 60.0;

/// The strain that the solver may add, at quality 1, where the cloth hangs by its whole length.
const SOLVER_STRAIN: f32 = 0.012;
/// A soft fabric needs less, until this much strain would outdo its strain limit.
const LOADED_STRAIN: f32 = 0.025;
/// A sewn garment's weight gathers in its straps and its waistband. With no more substeps than a sheet
/// has, those stretch, and it creeps down the body.
const SEWN_SUBSTEPS: f32 = 1.6;
/// A flag's drag coefficient, snaps included.
const FLAG_DRAG: f32 = 0.15;
/// Per frame. A coarse mesh rests on so few points that it needs more than its weight suggests.
const FEWEST_SUBSTEPS: f32 = 16.0;
const MOST_SUBSTEPS: f32 = 4096.0;

/// Explicit hinges are stable while `mobility * (stiffness * dt² + 2 * viscosity * dt)` stays
/// under 4. These are the shares of that budget.
const STIFFNESS_BUDGET: f32 = 1.6;
const VISCOSITY_BUDGET: f32 = 1.0;
/// Stuffing acts on the same particles as hinges, and has what they leave of the budget.
const STUFFING_BUDGET: f32 = 0.8;
/// How long a filling lags behind its load, in seconds.
const FILLING_DAMPING: f32 = 0.03;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Schedule {
    /// Per frame. A multiple of `force_interval`.
    pub substeps: u32,
    /// Bending and air change slowly, so they are updated only once in this many substeps.
    pub force_interval: u32,
}

impl Schedule {
    pub fn new(model: &Model, settings: &Settings) -> Self {
        let quality = settings.quality;
        // One sweep carries tension √2 cells, which bounds the wave speed and so the stiffness.
        // Stiff fabrics need only be stiff enough for their own weight.
        let most = |of: fn(Demand) -> f32| {
            model.parts.iter().map(|it| of(it.stuffing)).fold(0.0, f32::max)
        };
        let load = (heaviest_load(model, settings) * model.extent).max(most(|it| it.tension));
        let needed = model.wave_speed.max((load / LOADED_STRAIN).sqrt());
        let wave_speed = (load / SOLVER_STRAIN).sqrt().min(needed);
        let stretch = FRAME * wave_speed / (std::f32::consts::SQRT_2 * model.spacing);
        let stretch = stretch.max(FEWEST_SUBSTEPS)
            * quality
            * if model.is_sewn { SEWN_SUBSTEPS } else { 1.0 };

        // Past this cost a very stiff, very fine cloth bends more easily than it should.
        let affordable = stretch * (2.0 * quality * quality).max(1.0);
        let updates = (FRAME * (hinge_rate(model) / STIFFNESS_BUDGET).sqrt()).min(affordable);
        let updates = updates.max(FRAME * (most(|it| it.rate) / STUFFING_BUDGET).sqrt());
        let updates = updates.clamp(2.0, MOST_SUBSTEPS).ceil();
        let wanted = stretch.clamp(updates, MOST_SUBSTEPS);

        // Of the ways to cut the frame, take the cheapest, a force update costing three sweeps.
        let cuts = (1..=(wanted / updates).ceil() as u32).map(|force_interval| {
            let updates = (wanted / force_interval as f32).max(updates).ceil() as u32;
            Self { substeps: updates * force_interval, force_interval }
        });
        let cost = |cut: &Self| cut.substeps + 3 * cut.substeps / cut.force_interval;
        cuts.min_by_key(cost).unwrap_or(Self { substeps: 2, force_interval: 1 })
    }

    /// In seconds.
    pub fn substep(&self) -> f32 {
        FRAME / self.substeps as f32
    }

    /// The time between force updates, in seconds.
    pub fn force_step(&self) -> f32 {
        self.substep() * self.force_interval as f32
    }

    /// A hinge's moment per radian of bend, and per radian turned in the last substep.
    pub fn hinge_gains(&self, hinge: &Hinge) -> [f32; 2] {
        self.gains(hinge.stiffness, hinge.viscosity, hinge.mobility)
    }

    /// A tie's force per metre of length, and per metre that it grew in the last substep.
    pub fn tie_gains(&self, tie: &Tie) -> [f32; 2] {
        self.gains(tie.stiffness, FILLING_DAMPING * tie.stiffness, 2.0 * tie.mobility)
    }

    fn gains(&self, stiffness: f32, viscosity: f32, mobility: f32) -> [f32; 2] {
        let dt = self.force_step();
        let stiffness = stiffness.min(STIFFNESS_BUDGET / (mobility * dt * dt));
        // The held force lags by half an interval, which this much viscosity makes up for.
        let viscosity = viscosity + 0.5 * (dt - self.substep()) * stiffness;
        [stiffness, viscosity.min(VISCOSITY_BUDGET / (mobility * dt)) / self.substep()]
    }
}

/// The acceleration that the cloth must bear, in m/s². The wind counts in doublings, since each
/// change of schedule restarts the solver.
fn heaviest_load(model: &Model, settings: &Settings) -> f32 {
    let weight = settings.gravity.length().max(9.81);
    let wind = 0.5 * FLAG_DRAG * settings.air_density * settings.wind.length_squared()
        / model.least_density;
    weight * (1.0 + wind / weight).log2().round().min(5.0).exp2()
}

/// The squared frequency that nine hinges in ten stay under. The rest are slivers, which are
/// softened rather than allowed to set the pace.
fn hinge_rate(model: &Model) -> f32 {
    let mut rates: Vec<f32> =
        model.hinges.iter().map(|hinge| hinge.stiffness * hinge.mobility).collect();
    sort_by_key(&mut rates, |&rate| float_key(rate));
    rates.get(rates.len() * 9 / 10).copied().unwrap_or(0.0)
}
