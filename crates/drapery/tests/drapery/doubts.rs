//! Results that could mislead are put right, or else come with a warning.

use drapery::{Color, Motion, SceneFile, Stage, gltf};

use crate::props::{bake, staged};

const TABLE: &str = "[[model]]\nbuiltin = 'table'\n[[cloth]]\nresolution = 12";

fn warnings(mut stage: Stage, seconds: f32) -> String {
    bake(&mut stage, |bake| bake.seconds = Some(seconds)).warnings.join("\n")
}

#[test]
fn each_doubt_has_its_warning_and_a_plain_drape_none() {
    assert_eq!(warnings(staged(TABLE), 2.0), "");
    let mut torn = staged(TABLE);
    let sheet = torn.cloths().next().unwrap();
    torn.set_folds(sheet, torn.folds(sheet).unwrap().iter().map(|at| 2.0 * at).collect()).unwrap();
    let cases = [
        (staged(&format!("wind = [12, 0, 0]\n{TABLE}")), 3.0, "\"cloth\" blew away"),
        (staged(&format!("{TABLE}\nsize = 180")), 0.1, "\"cloth\" is 180 m long, for a model of"),
        (staged(&format!("{TABLE}\nsize = '2mm'")), 0.0, "\"cloth\" is 0.002 m long"),
        (staged(&format!("floor = 10\n{TABLE}")), 0.0, "the floor is 9.26 m above"),
        (staged(&format!("floor = -75\n{TABLE}")), 0.0, "the floor is 75 m below"),
        (staged(&format!("{TABLE}\ndrop_height = 30")), 0.0, "starts far from the model"),
        (torn, 0.0, "strained by up to 100%"),
    ];
    for (stage, seconds, expected) in cases {
        let warnings = warnings(stage, seconds);
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
}

#[test]
fn a_sheet_that_starts_in_the_top_lies_on_it() {
    for start in ["drop_height = 0", "position = [0, 0.5, 0]"] {
        let mut stage = staged(&format!(
            "[[collider]]\nshape = 'box'\nsize = 1\n[[cloth]]\nresolution = 20\n{start}"
        ));
        let baked =
            bake(&mut stage, |bake| (bake.seconds, bake.motion) = (Some(1.0), Motion::Still));
        let middle = stage.folds(stage.cloths().next().unwrap()).unwrap()[220];
        assert!(baked.report.max_strain < 0.1 && baked.crossings == 0, "{:?}", baked.report);
        assert!((0.5..0.52).contains(&middle.y), "{start}: {middle}");
    }
}

#[test]
fn physics_leaves_the_look_of_the_named_fabric() {
    let stage = staged(
        "[[cloth]]\nresolution = 2\nfabric = 'wool'\nphysics = { density = 0.42, bending_rigidity = 1.2e-4 }",
    );
    let folder = tempfile::tempdir().unwrap();
    SceneFile::capture(&stage).unwrap().save(folder.path().join("a.toml")).unwrap();
    let saved = SceneFile::load(folder.path().join("a.toml")).unwrap();
    for stage in [stage, saved.stage(&gltf::Reader::new()).unwrap()] {
        let cloth = stage.cloths().next().unwrap();
        assert_eq!(stage.color(cloth), Some(Color([0xbd, 0x9a, 0x5c])));
        assert_eq!(stage.scene().drawable(cloth).unwrap().material(0).name, "wool");
    }
}
