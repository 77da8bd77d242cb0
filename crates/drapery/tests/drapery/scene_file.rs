//! Scene files: what they set up, what they say of mistakes, and saving.

use std::fs;
use std::path::Path;

use drapery::cloth::Fabric;
use drapery::glam::{Quat, Vec3, vec3};
use drapery::gltf::{self, Reader};
use drapery::{Keep, SceneFile, Stage, Unit, Viewpoint, Visibility};

use crate::props::{banner, drawn, farthest, run, spawn};

/// Every kind of entry. It names `props/banner.glb`.
const EVERYTHING: &str = r##"format = 1
unit = "m"
seconds = 2
wind = [1, 0, 0.5]
floor = "-50cm"

[[model]]
file = "props\banner.glb"
position = [1, "200cm", 0]

[[model]]
builtin = "figure"
animation = "walk"
time = 0.3

[[collider]]
shape = "sphere"
name = "ball"
radius = 0.1
position = [-1, 1, 0]

[[collider]]
shape = "plane"
position = [0, -0.2, 0]

[[cloth]]
node = "banner"
fabric = "Silk"
physics = { density = 0.1 }

[[cloth.pin]]
box = [[0.9, 1.99, -1], [1.51, 2.01, 1]]

[[cloth]]
size = "40x30cm"
resolution = 8.0
position = [-1, 1.2, 0]
rotation = [0, 30, 0]
colour = "navy"

[[cloth.pin]]
corner = "top-left"
to = "ball"
"##;

/// A folder with the model that `EVERYTHING` names.
fn folder() -> tempfile::TempDir {
    let (folder, mut stage) = (tempfile::tempdir().unwrap(), Stage::new());
    let entity = spawn(&mut stage, banner());
    stage.scene_mut().set_name(entity, "banner").unwrap();
    gltf::save(stage.scene(), folder.path().join("props/banner.glb")).unwrap();
    folder
}

fn open(folder: &Path, bytes: impl AsRef<[u8]>) -> drapery::Result<Stage> {
    fs::write(folder.join("scene.toml"), bytes).unwrap();
    SceneFile::load(folder.join("scene.toml"))?.stage(&Reader::new())
}

#[test]
fn an_animation_overrides_a_nodes_edit_whether_or_not_the_unit_is_stated() {
    let pose = |unit: &str, edit: &str| {
        let model = "[[model]]\nbuiltin = 'figure'\nanimation = 0\ntime = 0.3\npaused = true";
        let file = SceneFile::parse(&format!("{unit}\n{model}\n{edit}"), "pose.toml").unwrap();
        let stage = file.stage(&Reader::new()).unwrap();
        stage.scene().bounds().unwrap()
    };
    let figure = drapery::builtin::figure();
    let turned = figure.clips[0].channels.iter().find_map(|channel| match channel.target {
        drapery::Target::Node(node, drapery::NodeProperty::Rotation) => Some(node),
        _ => None,
    });
    let edit = format!("[[model.node]]\nindex = {}\nrotation = [90, 0, 0]", turned.unwrap());
    assert_eq!([pose("", &edit), pose("unit = 'm'", &edit)], [pose("", ""); 2]);
}

#[test]
fn every_spelling_of_a_file_sets_the_same_stage() {
    let folder = folder();
    let wide = "\u{feff}".encode_utf16().chain(EVERYTHING.encode_utf16());
    let spellings: [Vec<u8>; 9] = [
        format!("```toml\n{}```", EVERYTHING.replace(" = ", "\u{a0}=\u{a0}")).into(),
        EVERYTHING.replacen("ball", "b\u{e4}ll", 1).replace("ball", "ba\u{308}ll").into(),
        EVERYTHING.into(),
        format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n")).into(),
        EVERYTHING.replace(r#""props\banner.glb""#, r"'props\banner.glb'").into(),
        [b"# caf\xe9\n", EVERYTHING.replace('\\', r"\\").as_bytes()].concat(),
        wide.flat_map(u16::to_le_bytes).collect(),
        EVERYTHING.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        EVERYTHING.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
    ];
    for bytes in spellings {
        let stage = open(folder.path(), bytes).unwrap();
        let [banner, sheet] = stage.cloths().collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((stage.floor_level(), stage.settings().wind), (Some(-0.5), vec3(1.0, 0.0, 0.5)));
        assert_eq!(stage.folds(banner).unwrap()[80], vec3(2.0, 1.0, 0.0));
        let fabric = stage.fabric(banner).unwrap();
        assert_eq!((fabric.density, fabric.friction), (0.1, Fabric::SILK.friction));
        let pinned: Vec<usize> = stage.pinned_vertices().iter().map(|pin| pin.vertex).collect();
        assert_eq!(pinned, [0, 1, 2, 3, 4, 0]);
        let corner = vec3(-1.0, 1.2, 0.0)
            + Quat::from_rotation_y(30_f32.to_radians()) * vec3(-0.2, 0.0, -0.15);
        assert!(stage.folds(sheet).unwrap()[0].distance(corner) < 1e-5);
    }
}

#[test]
fn a_mistake_is_given_its_line_and_the_nearest_valid_word() {
    let folder = folder();
    let cases = [
        ("seconds", "secnds", "line 3: unknown key `secnds`; did you mean `seconds`?"),
        ("format = 1", "format = 2\nlater = 1", "line 1: it is in format 2"),
        ("[1, 0, 0.5]", "[1, 0]", "line 4: expected a list of 3, not [1, 0]"),
        ("[1, 0, 0.5]", "[900, 0, 0]", "line 4: wind is 900"),
        ("banner.glb", "gone.glb", "line 8: "),
        ("\"walk\"", "\"wolk\"", "line 13: unknown animation `wolk`; did you mean `Walk`?"),
        ("radius = 0.1", "radius = nan", "line 19: expected a finite number"),
        ("radius = 0.1", "", "line 16: a sphere needs a radius"),
        ("Silk", "slik", "line 28: unknown fabric `slik`; did you mean `silk`?"),
        ("density = 0.1", "densty = 0.1", "line 29: unknown key `densty`; did you mean `density`?"),
        ("density = 0.1", "density = 0", "line 29: density is 0, but must be between"),
        ("[[0.9, 1.99", "[[0.9, 2.005", "line 31: the pin holds no vertex; the cloth spans"),
        ("8.0", "8.5", "line 36: expected a whole number, not 8.5"),
        ("to = \"ball\"", "to = \"bal\"", "line 43: unknown node `bal`; did you mean `ball`?"),
        ("[[cloth.pin]]\nbox", "[cloth.pin]\nbox", "line 31: expected a list; write [[double"),
    ];
    for (right, wrong, message) in cases {
        let error = open(folder.path(), EVERYTHING.replacen(right, wrong, 1)).unwrap_err();
        assert!(error.to_string().contains(&format!("scene.toml: {message}")), "{wrong}: {error}");
    }
}

#[test]
fn no_truncation_panics() {
    let folder = folder();
    let cuts = (0..EVERYTHING.len()).step_by(7);
    let opened = cuts.filter_map(|end| {
        SceneFile::parse(&EVERYTHING[..end], folder.path().join("cut.toml")).ok()
    });
    assert!(opened.filter(|file| file.stage(&Reader::new()).is_ok()).count() > 3);
}

#[test]
fn a_saved_stage_reopens_as_it_was_arranged() {
    let folder = folder();
    let mut stage = open(folder.path(), EVERYTHING).unwrap();
    let [ball, head, figure] =
        ["ball", "head", "figure"].map(|name| stage.scene().find(name).unwrap());
    let banner = stage.cloths().next().unwrap();
    stage.scene_mut().set_position(ball, vec3(0.0, 0.05, 0.0)).unwrap();
    stage.scene_mut().set_parent(banner, head, Keep::World).unwrap();
    run(&mut stage, 12);
    stage.scene_mut().set_visibility(figure, Visibility::Hidden).unwrap();

    let (mut file, path) =
        (SceneFile::capture(&stage).unwrap(), folder.path().join("saved/later.toml"));
    file.view = Some(Viewpoint::default().looking_at(Vec3::ONE));
    file.save(&path).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains("file = \"../props/banner.glb\""));
    assert!(file.save(folder.path().join("props/banner.glb")).is_err());

    let file = SceneFile::load(&path).unwrap();
    assert_eq!((file.seconds, file.unit, file.is_arranged()), (Some(2.0), Some(Unit::METRE), true));
    assert_eq!(file.view.unwrap().target, Vec3::ONE);
    let mut again = file.stage(&Reader::new()).unwrap();
    assert_eq!(again.scene().drawables().count(), stage.scene().drawables().count());
    for (old, new) in stage.cloths().zip(again.cloths()) {
        assert!(farthest(&drawn(stage.scene(), old), &drawn(again.scene(), new)) < 1e-5);
        assert_eq!((stage.fabric(old), stage.color(old)), (again.fabric(new), again.color(new)));
    }
    let pins = |stage: &mut Stage| {
        run(stage, 10);
        stage.pinned_vertices().iter().map(|pin| pin.position).collect::<Vec<_>>()
    };
    assert!(farthest(&pins(&mut stage), &pins(&mut again)) < 1e-3);
}

#[test]
fn a_saved_stage_reopens_after_nodes_were_renamed() {
    let folder = folder();
    let mut stage = open(folder.path(), EVERYTHING).unwrap();
    let ball = stage.scene().find("ball").unwrap();
    stage.scene_mut().set_name(ball, "globe").unwrap();
    let path = folder.path().join("renamed.toml");
    SceneFile::capture(&stage).unwrap().save(&path).unwrap();
    let again = SceneFile::load(&path).unwrap().stage(&Reader::new()).unwrap();
    assert_eq!(again.pinned_vertices().len(), stage.pinned_vertices().len());
}

/// A sheet on each of four slopes of 20°, which cotton's own friction would hold it on.
fn slopes() -> String {
    let solids = [
        "[[collider]]\nshape = 'box'\nsize = [1, 0.02, 1]",
        "[[collider]]\nshape = 'box'\nsize = [1, 0.02, 1]\nfriction = 0.02",
        "[[collider]]\nshape = 'box'\nsize = [1, 0.02, 1]\nfriction = 0.02\nhidden = true",
        "[[model]]\nfile = 'props/banner.glb'\nfriction = 5\n[[model.node]]\nname = 'banner'\nfriction = 0.02",
    ];
    let slope = |(solid, z): (&str, i32)| {
        let (tilt, x, y) =
            if z < 6 { ("[0, 0, -20]", 0.0, 0.02) } else { ("[-90, 0, -20]", 0.47, -0.16) };
        let middle = f64::from(z) + if z < 6 { 0.0 } else { 0.5 };
        format!(
            "{solid}\nposition = [0, 0, {z}]\nrotation = {tilt}\n[[cloth]]\nsize = 0.2\nresolution = 6\n\
             position = [{x}, {y}, {middle}]\nrotation = [0, 0, -20]\nlayer = {}\n",
            z - 2
        )
    };
    let slopes: String = solids.into_iter().zip([0, 2, 4, 6]).map(slope).collect();
    format!("unit = 'm'\nfloor = 'none'\n{slopes}")
}

#[test]
fn friction_and_layers_are_felt_and_saved() {
    let (folder, text) = (folder(), slopes());
    let stage = open(folder.path(), &text).unwrap();
    let path = folder.path().join("again.toml");
    SceneFile::capture(&stage).unwrap().save(&path).unwrap();
    for mut stage in [stage, SceneFile::load(&path).unwrap().stage(&Reader::new()).unwrap()] {
        let cloths: Vec<_> = stage.cloths().collect();
        assert_eq!(
            cloths.iter().map(|&it| stage.layer(it).unwrap()).collect::<Vec<_>>(),
            [-2, 0, 2, 4]
        );
        let starts: Vec<_> = cloths.iter().map(|&it| stage.folds(it).unwrap()[0]).collect();
        run(&mut stage, 30);
        let slid = cloths
            .iter()
            .zip(starts)
            .map(|(&it, start)| stage.folds(it).unwrap()[0].x - start.x > 0.1);
        assert_eq!(slid.collect::<Vec<_>>(), [false, true, true, true]);
    }
    let error =
        open(folder.path(), text.replacen("friction = 0.02", "friction = -1", 1)).unwrap_err();
    assert!(error.to_string().contains("line 17: friction is -1, but must be between"), "{error}");
}

#[test]
fn every_example_starts_clear_and_unstrained() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    for name in ["tablecloth", "flag", "curtain", "cape"] {
        let file = SceneFile::load(examples.join(name).with_extension("toml")).unwrap();
        let report = file.stage(&Reader::new()).unwrap().report().unwrap();
        assert!(file.files().is_empty() && report.mean_strain < 0.02, "{name}: {report:?}");
        assert_eq!(report.collider_crossings + report.self_crossings, 0, "{name}");
    }
}
