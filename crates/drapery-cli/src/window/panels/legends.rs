//! What the colour maps' colours mean.

use drapery::Color;
use drapery::cloth::{Stats, Step, Touch};
use drapery::viewer::{STRAIN_RANGE, strain_color, touch_color};
use egui::containers::Sides;
use egui::{Color32, Mesh, Rgba, Sense, Ui, vec2};

pub fn strain(ui: &mut Ui) {
    const STEPS: u32 = 16;
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover());
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let share = step as f32 / STEPS as f32;
        let [red, green, blue] = strain_color(share * STRAIN_RANGE).into();
        let color = Color32::from(Rgba::from_rgb(red, green, blue));
        for edge in [0.0, 1.0] {
            mesh.colored_vertex(bar.lerp_inside(vec2(share, edge)), color);
        }
    }
    (0..2 * STEPS).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
    let most = format!("{:.0}%", STRAIN_RANGE * 100.0);
    Sides::new().height(14.0).show(ui, |ui| ui.small("No strain"), |ui| ui.small(most));
}

/// Each colour with its count in the last frame, and then what that frame's steps took.
pub fn contacts(ui: &mut Ui, stats: &Stats) {
    let colors = [
        (Touch::Collider, "On a solid", stats.collider_contacts),
        (Touch::Cloth, "On cloth", stats.self_contacts),
        (Touch::Crossed, "Crossed", stats.crossings),
    ];
    for (touch, label, count) in colors {
        figure(ui, Some(touch_color(touch)), label, count.to_string());
    }
    if stats.dropped_pairs > 0 {
        figure(ui, None, "Dropped", stats.dropped_pairs.to_string());
    }
    ui.separator();
    figure(ui, None, "substeps", stats.substeps.to_string());
    for &(name, step) in Step::ALL {
        if let Some(time) = stats.time(step) {
            figure(ui, None, name, format!("{:.2} ms", 1e3 * time.as_secs_f32()));
        }
    }
}

fn figure(ui: &mut Ui, swatch: Option<Color>, label: &str, value: String) {
    let name = |ui: &mut Ui| {
        if let Some(Color([red, green, blue])) = swatch {
            let (square, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
            ui.painter().rect_filled(square, 2, Color32::from_rgb(red, green, blue));
        }
        ui.small(label)
    };
    Sides::new().height(12.0).show(ui, name, |ui| ui.small(value));
}
