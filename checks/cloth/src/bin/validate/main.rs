//! Holds both solvers to closed forms, and writes the results as a page of the manual.
//!
//! `cargo run --release -p check-cloth -- docs`

mod plot;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use check_cloth::experiments::{
    CANTILEVER, CATENARY, Outcome, cantilever, catenary, free_fall, hanging_strip, incline,
    mylar_balloon,
};
use check_cloth::rig;
use drapery_cloth::Solver;
use drapery_cloth::glam::Vec3;

const COLUMNS: [(Solver, usize); 4] =
    [(Solver::Cpu, 40), (Solver::Cpu, 80), (Solver::Gpu, 40), (Solver::Gpu, 80)];

#[derive(Default)]
struct Table {
    rows: String,
    misses: usize,
}

impl Table {
    fn row(
        &mut self,
        name: &str,
        tolerance: f32,
        experiment: impl Fn(Solver, usize) -> Outcome,
    ) -> [Outcome; 4] {
        let outcomes = COLUMNS.map(|(solver, cells)| experiment(solver, cells));
        let errors =
            outcomes.map(|outcome| format!("{:+.2}%", 100.0 * outcome.error())).join(" | ");
        let row =
            format!("| {name} | {:.4} | {errors} | {}% |", outcomes[0].expected, 100.0 * tolerance);
        println!("{row}");
        let _ = writeln!(self.rows, "{row}");
        self.misses += outcomes.len()
            - outcomes.iter().filter(|outcome| outcome.error().abs() <= tolerance).count();
        outcomes
    }
}

fn main() -> std::io::Result<ExitCode> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or_else(|| "target".into()));
    let mut table = Table::default();
    for (place, start) in [("at the origin", Vec3::ZERO), ("1 km away", Vec3::splat(1000.0))] {
        table.row(&format!("Free fall {place}, m"), 0.01, |solver, cells| {
            free_fall(solver, cells, start)
        });
    }
    table.row("Hanging strip, mm", 0.05, hanging_strip);
    for case in CATENARY {
        table.row(&format!("Catenary of span {}, m", case.0), 0.02, |solver, cells| {
            catenary(solver, cells, case)
        });
    }
    for degrees in [30.0, 35.0] {
        table.row(&format!("Incline of {degrees}°, m/s²"), 0.05, |solver, cells| {
            incline(solver, cells, degrees)
        });
    }
    let curve = CANTILEVER.map(|case| {
        let outcomes = table.row(&format!("Cantilever, Γ = {}", case.0), 0.05, |solver, cells| {
            cantilever(solver, cells, case)
        });
        (case.0, outcomes)
    });

    let balloons = COLUMNS.map(|(solver, cells)| mylar_balloon(solver, cells));
    for (index, quantity) in ["radius", "thickness", "volume"].into_iter().enumerate() {
        table.row(&format!("Mylar balloon's {quantity}"), 0.05, |solver, cells| {
            balloons[COLUMNS.iter().position(|&it| it == (solver, cells)).unwrap_or(0)][index]
        });
    }

    let page = include_str!("page.md").replace("{adapter}", &rig::gpu().0.adapter_info().name);
    std::fs::create_dir_all(folder.join("images"))?;
    std::fs::write(folder.join("validation.md"), page.replace("{rows}\n", &table.rows))?;
    std::fs::write(folder.join("images/cantilever.svg"), plot::cantilever(&curve))?;
    println!("{} results missed their limit", table.misses);
    Ok(if table.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
