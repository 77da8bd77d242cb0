//! Meshes as arrays, in world space.

use drapery::glam::{Vec2, Vec3};
use drapery::{Color, Entity, Geometry, Material, Mesh, Primitive, Stage, WorldTriangles};
use drapery_geom::smooth_normals;

use crate::shared::Outcome;

/// A solid that moves more metres than this in a frame is too quick for cloth to follow.
const LONGEST_STRIDE: f32 = 0.25;

pub fn build(mut geometry: Geometry, uvs: Vec<Vec2>, color: Color) -> Outcome<Mesh> {
    geometry.uvs.extend((!uvs.is_empty()).then_some(uvs));
    // Normals can be found only once the indices are known to be sound.
    let mut geometry = Primitive::new(geometry)?.geometry().clone();
    geometry.normals = smooth_normals(&geometry.positions, geometry.triangles());
    let mut material = Material::dielectric(color.linear(), 0.7);
    material.double_sided = true;
    Ok(Primitive::new(geometry)?.with_material(material).into())
}

/// The entity itself if it has a mesh, and otherwise the solids below it.
fn parts(stage: &Stage, entity: Entity) -> Vec<Entity> {
    if stage.scene().mesh(entity).is_some() {
        return vec![entity];
    }
    let below = stage.scene().subtree_drawables(entity).map(|part| part.entity());
    below.filter(|&part| !stage.is_cloth(part)).collect()
}

pub fn read(stage: &Stage, entity: Entity) -> WorldTriangles {
    let mut world = WorldTriangles::default();
    for part in parts(stage, entity).into_iter().filter_map(|it| stage.scene().drawable(it)) {
        for placement in part.placements() {
            for primitive in 0..part.mesh().primitives.len() {
                part.add_world_triangles(primitive, placement, &mut world);
            }
        }
    }
    world
}

/// Moves the vertices that [`read`] gives. Returns warnings.
pub fn reshape(stage: &mut Stage, entity: Entity, points: &[Vec3]) -> Outcome<Vec<&'static str>> {
    let (before, parts) = (read(stage, entity).positions, parts(stage, entity));
    if points.len() != before.len() {
        return Err(format!("it has {} vertices, not {}", before.len(), points.len()).into());
    }
    let (scene, mut rest, mut edits) = (stage.scene(), points.iter(), Vec::new());
    for &part in &parts {
        if scene.skin(part).is_some() || scene.instances(part).is_some() {
            return Err("a mesh that is skinned or instanced cannot be given vertices; copy it with add_mesh".into());
        }
        let to_local = scene.world_matrix(part).unwrap_or_default().inverse();
        let geometries =
            scene.mesh(part).into_iter().flat_map(|it| &it.primitives).map(Primitive::geometry);
        for (primitive, geometry) in
            geometries.enumerate().filter(|it| !it.1.triangles().is_empty())
        {
            let own = rest.by_ref().take(geometry.positions.len());
            let moved = Vec::from_iter(own.map(|&point| to_local.transform_point3(point)));
            if !moved.iter().all(|point| point.is_finite()) {
                return Err("its scale is zero".into());
            }
            edits.push((part, primitive, smooth_normals(&moved, geometry.triangles()), moved));
        }
    }
    for (part, primitive, smooth, moved) in edits {
        stage.scene_mut().edit_vertices(part, primitive, |positions, normals| {
            positions.copy_from_slice(&moved);
            normals.copy_from_slice(&smooth[..normals.len()]);
        })?;
    }

    let stride = before.iter().zip(points).map(|(from, to)| from.distance(*to)).fold(0.0, f32::max);
    let mut carriers = stage.cloths().flat_map(|cloth| stage.pins(cloth)).filter_map(|pin| pin.to);
    let doubts = [
        (
            stage.cloths().next().is_some() && stride * stage.unit().metres() > LONGEST_STRIDE,
            "a solid has jumped, and may leave its cloth behind; move it there over several frames",
        ),
        (
            carriers.any(|carrier| carrier == entity || parts.contains(&carrier)),
            "pins follow their entity's position and rotation, and not its vertices",
        ),
    ];
    Ok(doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt)).collect())
}
