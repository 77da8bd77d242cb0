//! Files for players with little to spare: few targets, few triangles, few bytes.

use drapery::glam::{Mat3, Vec2, Vec3};
use drapery::{Baked, Geometry, Motion, TextureSlot, gltf};
use drapery_geom::{TriangleBvh, triangles_cross};

use crate::character::Cast;
use crate::props::{bake, drawn, farthest, staged};

fn tablecloth(edit: impl FnOnce(&mut drapery::Bake)) -> Baked {
    bake(&mut staged("[[model]]\nbuiltin = 'table'\n[[cloth]]\nresolution = 40"), edit)
}

fn geometry(file: &Cast) -> &Geometry {
    file.stage.scene().mesh(file.find("cloth")).unwrap().primitives[0].geometry()
}

fn crosses_table(file: &Cast) -> bool {
    let [cloth, table] = ["cloth", "table"].map(|name| {
        let world = file.stage.scene().drawable(file.find(name)).unwrap().world_triangles();
        let triangles = world.triangles.iter().map(|it| it.map(|v| world.positions[v as usize]));
        Vec::from_iter(triangles.filter(|it| it.iter().any(|corner| corner.y > 0.7)))
    });
    cloth.iter().any(|&a| table.iter().any(|&b| triangles_cross(a, b)))
}

#[test]
fn the_heaviest_targets_are_the_ones_that_matter() {
    let mut file = Cast::reopened(&tablecloth(|bake| bake.motion = Motion::Once));
    let (cloth, mut squares) = (file.find("cloth"), Vec::new());
    for frame in 0..40 {
        let all = file.at("cloth", "cloth", frame as f32 / 20.0);
        let mut weights = file.stage.scene().morph_weights(cloth).unwrap().to_vec();
        assert!(weights.iter().all(|weight| (0.0..=1.0).contains(weight)), "Blender clamps them");
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
        order[8..].iter().for_each(|&light| weights[light] = 0.0);
        file.stage.scene_mut().set_morph_weights(cloth, &weights).unwrap();
        squares.extend(
            drawn(file.stage.scene(), cloth)
                .into_iter()
                .zip(all)
                .map(|(a, b)| a.distance_squared(b)),
        );
    }
    let rms = (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
    assert!(rms < 0.007, "{rms} m");
}

#[test]
fn a_reduced_cloth_keeps_its_hem_and_is_shaded_as_the_fine_one() {
    let [fine, coarse] =
        [None, Some(400)].map(|most| Cast::reopened(&tablecloth(|bake| bake.triangles = most)));
    let material = coarse.stage.scene().drawable(coarse.find("cloth")).unwrap().material(0);
    let (map, detail, reduced) =
        (&material.textures[&TextureSlot::Normal], geometry(&fine), geometry(&coarse));
    assert!(
        (380..=400).contains(&reduced.triangles().len())
            && map.uv_set == 0
            && !crosses_table(&coarse)
    );

    let surface = TriangleBvh::new(&reduced.positions, reduced.triangles());
    let chart = TriangleBvh::new(
        &Vec::from_iter(reduced.uvs[0].iter().map(|uv| uv.extend(0.0))),
        reduced.triangles(),
    );
    let (pixels, mut errors) = (map.image.pixels().unwrap(), Vec2::ZERO);
    for ((&uv, &position), &wanted) in
        detail.uvs[0].iter().zip(&detail.positions).zip(&detail.normals)
    {
        let gap = surface.nearest_point(position, 1.0).unwrap().distance;
        assert!(gap < 0.02, "{gap} m at {uv}");
        // As glTF says to shade it.
        let hit = chart.nearest_point(uv.extend(0.0), 1.0).unwrap();
        let corners = reduced.triangles()[hit.triangle].map(|vertex| vertex as usize);
        let mix = |[a, b, c]: [Vec3; 3]| (Mat3::from_cols(a, b, c) * hit.barycentric).normalize();
        let (normal, tangent) = (
            mix(corners.map(|v| reduced.normals[v])),
            mix(corners.map(|v| reduced.tangents[v].truncate())),
        );
        let texel = (uv * (pixels.width() as f32 - 0.01)).as_uvec2();
        let bytes = &pixels.rgba()[4 * (texel.y * pixels.width() + texel.x) as usize..];
        let local = Vec3::from([0, 1, 2].map(|k| f32::from(bytes[k]) / 127.5 - 1.0));
        let shaded = Mat3::from_cols(
            tangent,
            normal.cross(tangent) * reduced.tangents[corners[0]].w,
            normal,
        ) * local;
        errors += Vec2::new(shaded.angle_between(wanted), normal.angle_between(wanted))
            / detail.positions.len() as f32;
    }
    assert!(
        errors.x < 0.07 && errors.x < 0.5 * errors.y,
        "{errors} radians, with the map and without"
    );
}

#[test]
fn a_budget_holds_with_finishes_and_motion_and_the_table_never_shows() {
    for bones in [None, Some(32)] {
        let baked = tablecloth(|bake| {
            (bake.triangles, bake.thickness, bake.bones) = (Some(1500), Some(0.003), bones);
            (bake.motion, bake.seconds) = (Motion::Once, Some(0.6));
        });
        let mut file = Cast::reopened(&baked);
        assert!(
            (1300..=1500).contains(&geometry(&file).triangles().len())
                && baked.triangles == geometry(&file).triangles().len()
        );
        for frame in (0..=36).step_by(4) {
            file.seek("cloth", frame as f32 / 60.0);
            assert!(!crosses_table(&file), "{bones:?}, frame {frame}");
        }
    }
}

#[test]
fn a_compressed_file_is_smaller_and_plays_the_same() {
    for bones in [None, Some(32)] {
        let baked = tablecloth(|bake| {
            (bake.motion, bake.seconds, bake.bones) = (Motion::Once, Some(1.0), bones)
        });
        let [plain, packed] =
            [baked.writer(), baked.writer().compressed()].map(|it| it.to_glb().unwrap());
        assert!(10 * packed.len() < 6 * plain.len(), "{} of {} bytes", packed.len(), plain.len());
        let [mut plain, mut packed] =
            [plain, packed].map(|it| Cast::new(gltf::from_bytes(it).unwrap()));
        for (name, time) in [("cloth", 0.0), ("cloth", 0.4), ("table", 0.0)] {
            let gap = farthest(&plain.at(name, "cloth", time), &packed.at(name, "cloth", time));
            assert!(gap < 4e-4, "{name} at {time} s: {gap} m");
        }
    }
}
