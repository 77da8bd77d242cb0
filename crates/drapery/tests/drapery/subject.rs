//! What decides the sheet, the unit and the framing, among all that a file holds.

use drapery::cloth::Fabric;
use drapery::glam::{Vec3, Vec4};
use drapery::{AlphaMode, Aside, Entity, Geometry, Material, Mesh, Primitive, Role, SceneFile};
use drapery::{SheetSpec, Stage, Topology, Unit, Viewpoint, builtin, gltf};

use crate::props::{block, run, spawn, staged};

fn quad(corner: [f32; 3], across: [f32; 3], along: [f32; 3]) -> Geometry {
    let [corner, across, along] = [corner, across, along].map(Vec3::from);
    let corners = vec![corner, corner + across, corner + across + along, corner + along];
    Geometry::from_triangles(corners, vec![[0, 1, 2], [0, 2, 3]])
}

fn level(side: f32, y: f32) -> Geometry {
    quad([-side / 2.0, y, -side / 2.0], [0.0, 0.0, side], [side, 0.0, 0.0])
}

fn inside_out(mut geometry: Geometry) -> Geometry {
    geometry.indices.reverse();
    geometry
}

fn blended(geometry: Geometry, alpha: f32) -> Primitive {
    let mut material = Material::default();
    (material.alpha_mode, material.base_color) = (AlphaMode::Blend, Vec4::splat(alpha));
    Primitive::new(geometry).unwrap().with_material(material)
}

fn opaque(geometry: Geometry) -> Primitive {
    Primitive::new(geometry).unwrap()
}

fn table_with(others: &[Primitive]) -> (Stage, Entity) {
    let mut stage = Stage::new();
    let table = stage.add_model(&builtin::table());
    others.iter().for_each(|it| _ = stage.scene_mut().spawn_mesh(Mesh::from(it.clone())));
    (stage, table)
}

fn reasons(stage: &Stage) -> Vec<Aside> {
    stage.subject().aside().iter().map(|aside| aside.1).collect()
}

/// All that the subject decides.
fn decisions(stage: &mut Stage) -> (Unit, Option<Viewpoint>, Option<SheetSpec>) {
    let view = stage.subject().framed(stage.scene(), Viewpoint::default(), 1.5, 0.8);
    let sheet = stage.add_sheet(SheetSpec::fitted().with_resolution(10), Fabric::COTTON).unwrap();
    (stage.unit(), view, stage.sheet(sheet))
}

#[test]
fn surroundings_decide_nothing() {
    use Aside::*;
    let tile =
        |k: i32| quad([(k % 10 - 5) as f32, 0.0, (k / 10 - 5) as f32], [0., 0., 1.], [1., 0., 0.]);
    let wall = || opaque(quad([-10.0, 0.0, -3.0], [0.0, 6.0, 0.0], [20.0, 0.0, 0.0]));
    let speck = |x: f32| opaque(block([x, 0.0, 0.0], [x + 0.02, 0.02, 0.02]));
    let grid =
        Geometry::new(Topology::Lines, vec![Vec3::splat(-50.0), Vec3::splat(50.0)], vec![0, 1]);
    let sky = || opaque(inside_out(block([-500.0; 3], [500.0; 3])));
    let cases: [(&str, Vec<Primitive>, &[Aside]); 20] = [
        ("ground", vec![opaque(level(20.0, 0.0))], &[Ground]),
        ("ground that faces down", vec![opaque(inside_out(level(2000.0, 0.0)))], &[Ground]),
        ("slab", vec![opaque(block([-2.0, -0.1, -2.0], [2.0, 0.0, 2.0]))], &[Ground]),
        ("tiles", (0..100).map(tile).map(opaque).collect(), &[Ground; 100]),
        ("endless ground", vec![opaque(level(8e6, 0.0))], &[Ground]),
        ("thick wall", vec![opaque(block([-6.0, 0.0, -2.1], [6.0, 4.0, -2.0]))], &[Backdrop]),
        (
            "wall askew",
            vec![opaque(quad([-6.0, 0.0, 2.0], [0.0, 4.0, 0.0], [8.0, 0.0, -8.0]))],
            &[Backdrop],
        ),
        (
            "axes",
            vec![
                opaque(level(12.0, 0.0)),
                opaque(Geometry::new(Topology::Lines, vec![Vec3::ZERO, Vec3::Y * 2.5], vec![0, 1])),
            ],
            &[Ground, Helper],
        ),
        ("light panel", vec![opaque(level(0.5, 6.0))], &[Speck]),
        ("far box", vec![opaque(block([100.0; 3], [100.3; 3]))], &[Speck]),
        ("speck on the map", vec![opaque(block([4e6; 3], [4e6 + 0.25; 3]))], &[Speck]),
        (
            "speck under ground",
            vec![opaque(level(12.0, 0.0)), opaque(block([0.0, -5.0, 0.0], [0.01, -4.99, 0.01]))],
            &[Speck, Ground],
        ),
        ("shadow", vec![blended(level(1.6, 0.001), 1.0)], &[Shadow]),
        ("wall", vec![wall()], &[Backdrop]),
        ("room", vec![opaque(inside_out(block([-2.0, 0.0, -2.0], [2.0, 2.6, 2.0])))], &[Backdrop]),
        ("unseen box", vec![blended(block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]), 0.0)], &[Helper]),
        ("grid", vec![opaque(grid)], &[Helper]),
        ("specks", vec![speck(30.0), speck(-900.0)], &[Speck; 2]),
        ("studio", vec![opaque(level(20.0, 0.0)), wall()], &[Ground, Backdrop]),
        ("world", vec![sky(), opaque(level(20.0, 0.0)), speck(100.0)], &[Backdrop, Speck, Ground]),
    ];
    let alone = decisions(&mut table_with(&[]).0);
    for (name, others, expected) in cases {
        let (mut stage, table) = table_with(&others);
        let found = reasons(&stage);
        assert!(
            found.len() == expected.len() && expected.iter().all(|it| found.contains(it)),
            "{name}: {found:?}"
        );
        assert_ne!(stage.scene().bounds(), stage.scene().subtree_bounds(table), "{name}");
        assert_eq!(decisions(&mut stage), alone, "{name}");
        run(&mut stage, 25);
        let top = stage.scene().world_bounds(stage.cloths().next().unwrap()).unwrap().max().y;
        assert!(
            (0.74..0.79).contains(&top) && stage.floor_level().unwrap().abs() < 1e-6,
            "{name}: {top}"
        );
    }
}

#[test]
fn parts_of_a_thing_are_not_its_surroundings() {
    let cases = [
        (
            "sofa and cushion",
            block([-1.0, 0.0, -0.5], [1.0, 0.8, 0.5]),
            block([0.0, 0.5, 0.0], [0.3, 0.9, 0.2]),
        ),
        (
            "chess",
            block([-0.3, 0.0, -0.3], [0.3, 0.02, 0.3]),
            block([-0.25, 0.02, -0.25], [0.25, 0.1, 0.25]),
        ),
        (
            "lamp",
            block([-0.2, 0.0, -0.2], [0.2, 0.005, 0.2]),
            block([-0.05, 0.0, -0.05], [0.05, 1.5, 0.05]),
        ),
        ("thin top", level(2.0, 0.7), block([-0.2, 0.0, -0.2], [0.2, 0.7, 0.2])),
        ("head and eye", block([-1.0; 3], [1.0; 3]), block([-0.05; 3], [0.05; 3])),
        ("two chairs", block([0.0; 3], [1.0; 3]), block([30.0, 0.0, 0.0], [30.6, 0.6, 0.6])),
        (
            "screen",
            quad([-0.6, 0.1, 0.0], [1.2, 0.0, 0.0], [0.0, 0.7, 0.0]),
            block([-0.1, 0.0, -0.1], [0.1, 0.2, 0.0]),
        ),
        ("door", block([0.0; 3], [0.8, 2.0, 0.04]), block([0.6, 1.0, 0.04], [0.7, 1.05, 0.1])),
        (
            "tray",
            block([-0.25, 0.0, -0.25], [0.25, 0.01, 0.25]),
            block([0.0, 0.01, 0.0], [0.08, 0.1, 0.08]),
        ),
        ("bowl", inside_out(block([-0.15; 3], [0.15; 3])), block([-0.04; 3], [0.04; 3])),
    ];
    for (name, first, second) in cases {
        let mut stage = Stage::new();
        [first, second].into_iter().for_each(|geometry| _ = spawn(&mut stage, geometry));
        assert_eq!(reasons(&stage), [], "{name}");
    }
}

#[test]
fn a_wide_sheet_is_the_ground_of_a_flat_thing_or_a_sunken_one() {
    for thing in [level(2.0, 0.001), block([0.0; 3], [0.3, 0.005, 0.2]), block([-0.5; 3], [0.5; 3])]
    {
        let mut stage = Stage::new();
        [thing, level(12.0, 0.0)].into_iter().for_each(|geometry| _ = spawn(&mut stage, geometry));
        assert_eq!((reasons(&stage), stage.subject().floor()), (vec![Aside::Ground], Some(0.0)));
    }
}

#[test]
fn a_ground_in_the_same_mesh_is_the_floor() {
    let mut stage = Stage::new();
    let parts = [block([0.0, -0.05, 0.0], [1.0; 3]), level(30.0, 0.0)].map(opaque);
    let prop = stage.scene_mut().spawn_mesh(Mesh::new(parts));
    stage.scene_mut().set_name(prop, "prop").unwrap();
    assert_eq!(
        stage.subject().warning(stage.scene()).unwrap(),
        "set aside part of \"prop\" (ground)"
    );
    assert_eq!((decisions(&mut stage).0, stage.floor_level()), (Unit::METRE, Some(0.0)));
}

#[test]
fn roles_override_the_guess() {
    let (vase, shelf) =
        (block([-0.05, 0.75, -0.05], [0.05, 1.0, 0.05]), block([3.0, -0.5, 0.0], [4.0, 2.0, 1.0]));
    let alone = decisions(&mut table_with(&[]).0).2.unwrap();
    let (mut stage, table) = table_with(&[opaque(vase), opaque(shelf)]);
    stage.set_role(table, Some(Role::Subject)).unwrap();
    assert_eq!(decisions(&mut stage).2.unwrap().size, alone.size);
    assert_eq!((stage.floor_level(), stage.subject().warning(stage.scene())), (Some(-0.5), None));
    let height = |stage: &Stage| stage.folds(stage.cloths().next().unwrap()).unwrap()[60].y;
    assert!((1.0..1.1).contains(&height(&stage)), "it starts above the vase, and not the shelf");

    let vase = stage.scene().roots().nth(1).unwrap();
    stage.set_role(vase, Some(Role::Ignored)).unwrap();
    run(&mut stage, 60);
    assert!(height(&stage) < 0.8 && stage.report().unwrap().collider_crossings == 0);
}

#[test]
fn an_unseen_mesh_that_is_not_round_the_subject_is_still_solid() {
    let (mut stage, _) = table_with(&[blended(block([2.0, 0.0, -1.0], [4.0, 0.5, 1.0]), 0.0)]);
    let spec = SheetSpec::disc(0.5).with_resolution(6).at(Vec3::new(3.0, 0.55, 0.0));
    let sheet = stage.add_sheet(spec, Fabric::COTTON).unwrap();
    run(&mut stage, 40);
    assert!(stage.scene().world_bounds(sheet).unwrap().min().y > 0.5);
}

#[test]
fn a_hidden_collider_is_felt_and_fitted_to_as_a_seen_one() {
    for shape in [
        "shape = 'box'\nsize = 3",
        "shape = 'sphere'\nradius = 0.5\nscale = [1, 0.2, 1]",
        "shape = 'sphere'\nradius = 0.1\nscale = 3",
    ] {
        let [seen, hidden] = ["", "hidden = true"].map(|more| {
            let mut stage =
                staged(&format!("[[collider]]\n{shape}\n{more}\n[[cloth]]\nresolution = 10"));
            let sheet = stage.cloths().next().unwrap();
            run(&mut stage, 25);
            let top = stage.scene().world_bounds(sheet).unwrap().max().y;
            Vec3::new(
                stage.sheet(sheet).unwrap().size.unwrap().x,
                top,
                stage.floor_level().unwrap(),
            )
        });
        assert!(seen.abs_diff_eq(hidden, 0.01), "{shape}: {seen} and {hidden}");
    }
}

#[test]
fn a_scene_file_stands_a_model_up_and_keeps_its_roles() {
    let (folder, mut stage) = (tempfile::tempdir().unwrap(), Stage::new());
    spawn(&mut stage, block([0.0; 3], [400.0, 300.0, 900.0]));
    spawn(&mut stage, block([0.0, 0.0, 0.0], [90e3, 50e3, 40e3]));
    gltf::save(stage.scene(), folder.path().join("cad.glb")).unwrap();
    let model = "[[model]]\nfile = 'cad.glb'\nup = 'Z'\nrotation = [0, 90, 0]";
    let text = format!("{model}\n[[model.node]]\nindex = 1\nrole = 'ignored'");
    let open = |text: &str| {
        SceneFile::parse(text, folder.path().join("a.toml"))?.stage(&gltf::Reader::new())
    };
    let (stage, path) = (open(&text).unwrap(), folder.path().join("again.toml"));
    SceneFile::capture(&stage).unwrap().save(&path).unwrap();
    for stage in [stage, SceneFile::load(path).unwrap().stage(&gltf::Reader::new()).unwrap()] {
        let size = stage.subject().bounds().unwrap().size();
        assert!(size.abs_diff_eq(Vec3::new(300.0, 900.0, 400.0), 0.5), "{size}");
        assert_eq!((stage.unit(), reasons(&stage)), (Unit::MILLIMETRE, vec![Aside::Ignored]));
    }
    let error = open(&text.replace("ignored", "ignore")).unwrap_err().to_string();
    assert!(error.contains("line 7: unknown role `ignore`; did you mean `ignored`?"), "{error}");
}
