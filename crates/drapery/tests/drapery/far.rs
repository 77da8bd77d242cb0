//! Models in map coordinates.

use drapery::cloth::Fabric;
use drapery::glam::{DVec3, Vec3};
use drapery::{Baked, Scene, SheetSpec, Stage, Up, builtin, gltf};

use crate::props::{bake, farthest, staged};

const FAR: Vec3 = Vec3::new(5e5 + 0.25, 120.0, -4e6 - 0.25);

/// The built-in table, saved with its node at `place`, and draped.
fn draped(place: Vec3, up: Up) -> (Stage, Baked) {
    let mut scene = Scene::new();
    let table = scene.instantiate(&builtin::table());
    scene.set_position(table, place).unwrap();
    scene.set_rotation(table, up.rotation().inverse()).unwrap();
    let mut stage = Stage::new();
    let root = stage.add_model(&gltf::from_bytes(gltf::to_glb(&scene).unwrap()).unwrap());
    stage.scene_mut().set_rotation(root, up.rotation()).unwrap();
    stage.recentre().unwrap();
    stage.add_sheet(SheetSpec::fitted().with_resolution(12), Fabric::COTTON).unwrap();
    let baked = bake(&mut stage, |bake| bake.seconds = Some(0.4));
    (stage, baked)
}

fn folds(stage: &Stage) -> Vec<Vec3> {
    stage.folds(stage.cloths().next().unwrap()).unwrap()
}

#[test]
fn a_far_model_is_draped_as_at_the_origin_and_written_where_it_was() {
    for up in [Up::Y, Up::Z] {
        let ((near, _), (far, baked)) = (draped(Vec3::ZERO, up), draped(FAR, up));
        assert_eq!((near.origin(), folds(&near)), (Vec3::ZERO, folds(&far)));
        assert!(far.origin().distance(up.rotation() * FAR) < 1.0);

        let (model, mut again) =
            (gltf::from_bytes(baked.writer().to_glb().unwrap()).unwrap(), Stage::new());
        let nodes = gltf::source_json(&model).unwrap()["nodes"].as_array().unwrap();
        let places = nodes.iter().filter_map(|node| {
            let at = |axis: usize| node["translation"][axis].as_f64();
            Some(DVec3::new(at(0)?, at(1)?, at(2)?)).filter(|place| place.length() > 10.0)
        });
        assert_eq!(places.collect::<Vec<_>>(), [FAR.as_dvec3()], "one node takes both that far");
        again.add_model(&model);
        again.recentre().unwrap();
        let cloth = again.scene().drawable(again.scene().find("cloth").unwrap()).unwrap();
        assert!(farthest(&cloth.world_triangles().positions, &folds(&near)) < 1e-5);
    }
}

#[test]
fn a_scene_files_places_stay_in_its_own_coordinates() {
    let at = |x: f32| {
        staged(&format!(
            "floor = {}\n[[model]]\nbuiltin = 'table'\nposition = [{x}, {x}, 0]\n\
             [[collider]]\nshape = 'sphere'\nradius = 0.2\nhidden = true\nposition = [{x}, {}, 0]\n\
             [[cloth]]\nsize = 1\nresolution = 4\nposition = [{x}, {}, 0]\n\
             [[cloth.pin]]\nbox = [[{x}, {x}, -1], [{}, {}, -0.4]]",
            x - 0.5,
            x + 1.0,
            x + 1.5,
            x + 1.0,
            x + 2.0,
        ))
    };
    let seen = |stage: Stage| {
        let ball = stage.barriers()[0].points()[0];
        (folds(&stage), stage.floor_level(), ball, stage.pinned_vertices().len())
    };
    assert_eq!(seen(at(2e6)), seen(at(0.0)));
}
