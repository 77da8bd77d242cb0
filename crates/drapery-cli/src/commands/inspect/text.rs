//! An inspection as a person reads it: a tree, then a summary.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use drapery::{Entity, LightKind, Scene, Visibility};

use super::{Bounds, Inspection};
use crate::commands::staged::SetAside;
use crate::output::terminal::{count, numbers, safe};

/// Deeper levels are numbered instead, so that a long chain stays on the screen.
const MOST_INDENTS: usize = 24;
const MOST_SET_ASIDE: usize = 8;

pub fn print(inspection: &Inspection, input: &Path, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", safe(input.display()))?;
    print_tree(inspection, out)?;
    writeln!(out)?;
    for (label, value) in summary(inspection).iter().filter(|row| !row.1.is_empty()) {
        writeln!(out, "  {label:11} {}", safe(value))?;
    }
    Ok(())
}

fn print_tree(inspection: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    let (scene, root) = (inspection.stage.scene(), inspection.root);
    // The children still to come, at each level down to the current one.
    let mut levels = vec![scene.children(root).peekable()];
    let mut printed = 0;
    while let Some(level) = levels.last_mut() {
        let Some(entity) = level.next() else {
            levels.pop();
            continue;
        };
        if printed == inspection.tree_lines {
            let more = count(inspection.nodes.len() - printed, "more node", "more nodes");
            return writeln!(out, "… and {more}; --all shows them");
        }
        let branch = if level.peek().is_some() { "├─" } else { "└─" };
        let depth = levels.len() - 1;
        for level in &mut levels[..depth.min(MOST_INDENTS)] {
            write!(out, "{}", if level.peek().is_some() { "│  " } else { "   " })?;
        }
        if depth > MOST_INDENTS {
            write!(out, "({depth} deep) ")?;
        }
        writeln!(out, "{branch} {}", safe(describe(inspection, entity)))?;
        printed += 1;
        levels.push(scene.children(entity).peekable());
    }
    Ok(())
}

fn size(bounds: &Bounds) -> String {
    numbers(&bounds.size.to_array(), " × ")
}

fn describe(inspection: &Inspection, entity: Entity) -> String {
    let (scene, mut notes) = (inspection.stage.scene(), Vec::new());
    let index = scene.source_node(entity).unwrap_or_default();
    if let Some(mesh) = scene.mesh(entity) {
        notes.push(count(mesh.triangle_count(), "triangle", "triangles"));
        notes.extend(scene.instances(entity).map(|all| count(all.len(), "instance", "instances")));
        notes.extend(scene.skin(entity).map(|skin| count(skin.joints.len(), "joint", "joints")));
        let targets = Some(mesh.morph_target_count()).filter(|&targets| targets > 0);
        notes.extend(targets.map(|targets| count(targets, "morph target", "morph targets")));
    }
    let node = inspection.nodes.binary_search_by_key(&index, |node| node.index);
    notes.extend(node.ok().and_then(|at| inspection.nodes[at].bounds.as_ref()).map(size));
    notes.extend(scene.camera(entity).map(|_| "camera".to_owned()));
    notes.extend(scene.light(entity).map(|light| match light.kind {
        LightKind::Directional => "directional light".to_owned(),
        LightKind::Point => "point light".to_owned(),
        LightKind::Spot { .. } => "spot light".to_owned(),
    }));
    if scene.visibility(entity) == Some(Visibility::Hidden) {
        notes.push("hidden".to_owned());
    }
    let name = scene.name(entity).map(|name| format!("{name} ")).unwrap_or_default();
    let gap = if notes.is_empty() { "" } else { "  " };
    format!("{name}#{index}{gap}{}", notes.join(", "))
}

fn summary(inspection: &Inspection) -> [(&'static str, String); 10] {
    let Inspection { triangles, vertices, bounds, scenes, .. } = inspection;
    let geometry = [
        count(*triangles, "triangle", "triangles"),
        count(*vertices, "vertex", "vertices"),
        count(inspection.nodes.len(), "node", "nodes"),
    ];
    let span = bounds
        .as_ref()
        .map(|b| [b.min, b.max].map(|corner| numbers(&corner.map(|at| at as f32), ", ")));
    let animations = inspection.animations.iter().enumerate().map(|(index, animation)| {
        format!("{} ({} s)", label(index, &animation.name), numbers(&[animation.duration], ""))
    });
    let scenes = scenes.iter().enumerate().filter(|_| scenes.len() > 1);
    [
        ("Geometry", geometry.join(", ")),
        ("Size", bounds.as_ref().map_or("nothing is drawn".to_owned(), size)),
        ("Bounds", span.map(|[min, max]| format!("({min}) to ({max})")).unwrap_or_default()),
        ("Unit", format!("probably {}", inspection.unit.name)),
        ("Set aside", set_aside(&inspection.set_aside)),
        ("Looks", looks(inspection.stage.scene())),
        ("Animations", animations.collect::<Vec<_>>().join(", ")),
        ("Variants", inspection.variants.join(", ")),
        ("Scenes", scenes.map(|(index, name)| label(index, name)).collect::<Vec<_>>().join(", ")),
        ("Extensions", inspection.extensions.join(", ")),
    ]
}

fn set_aside(all: &[SetAside]) -> String {
    let listed = all.iter().take(MOST_SET_ASIDE).map(|SetAside { node, name, reason, .. }| {
        let name = name.as_ref().map(|name| format!("{name} ")).unwrap_or_default();
        format!("{name}#{} ({reason})", node.unwrap_or_default())
    });
    let more =
        (all.len() > MOST_SET_ASIDE).then(|| format!("and {} more", all.len() - MOST_SET_ASIDE));
    listed.chain(more).collect::<Vec<_>>().join(", ")
}

/// The materials and images in use.
fn looks(scene: &Scene) -> String {
    let (mut materials, mut images) = (HashSet::new(), HashSet::new());
    for drawable in scene.drawables() {
        for material in (0..drawable.mesh().primitives.len()).map(|i| drawable.material(i)) {
            materials.insert(Arc::as_ptr(material));
            images.extend(material.textures.values().map(|texture| texture.image.id()));
        }
    }
    let materials = count(materials.len(), "material", "materials");
    format!("{materials}, {}", count(images.len(), "image", "images"))
}

fn label(index: usize, name: &str) -> String {
    format!("{index} {name}").trim_end().to_owned()
}
