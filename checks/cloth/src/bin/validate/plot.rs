//! The cantilever curve as an SVG picture, on logarithmic axes.

use check_cloth::experiments::Outcome;

use crate::COLUMNS;

/// A colour and a radius for each of the [`COLUMNS`], as rings that show through each other.
const MARKERS: [(&str, f32); 4] =
    [("#1f77b4", 10.0), ("#2ca02c", 7.5), ("#ff7f0e", 5.0), ("#d62728", 2.5)];

fn x(gamma: f32) -> f32 {
    80.0 + 260.0 * gamma.log10()
}

fn y(slope: f32) -> f32 {
    190.0 - 160.0 * slope.log10()
}

fn ring(x: f32, y: f32, (color, radius): (&str, f32)) -> String {
    format!(
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="none" stroke="{color}" stroke-width="1.5"/>"#
    )
}

fn label(x: f32, y: f32, anchor: &str, text: impl std::fmt::Display) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
}

fn line(points: impl IntoIterator<Item = (f32, f32)>, color: &str) -> String {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!(r#"<polyline points="{}" fill="none" stroke="{color}"/>"#, points.join(" "))
}

pub fn cantilever(curve: &[(f32, [Outcome; 4])]) -> String {
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" font-family="sans-serif" font-size="13">"#.into(),
        r#"<rect width="640" height="400" fill="white"/>"#.into(),
        label(60.0, 20.0, "start", "Tip drop over reach"),
        label(340.0, 390.0, "middle", "Γ = ρgL³/B"),
    ];
    for slope in [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0] {
        parts.extend([
            line([(60.0, y(slope)), (620.0, y(slope))], "#ddd"),
            label(52.0, y(slope) + 4.0, "end", slope),
        ]);
    }
    parts.push(line(
        curve.iter().map(|(gamma, outcomes)| (x(*gamma), y(outcomes[0].expected))),
        "black",
    ));
    for &(gamma, outcomes) in curve {
        parts.push(label(x(gamma), 368.0, "middle", gamma));
        parts.extend(
            outcomes
                .iter()
                .zip(MARKERS)
                .map(|(outcome, marker)| ring(x(gamma), y(outcome.measured), marker)),
        );
    }
    parts.extend([
        line([(468.0, 222.0), (492.0, 222.0)], "black"),
        label(500.0, 226.0, "start", "Elastica"),
    ]);
    for (row, ((solver, cells), marker)) in COLUMNS.into_iter().zip(MARKERS).enumerate() {
        let (y, name) = (250.0 + 24.0 * row as f32, format!("{solver:?}").to_uppercase());
        parts.extend([
            ring(480.0, y, marker),
            label(500.0, y + 4.0, "start", format!("{name}, {cells} cells")),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}
