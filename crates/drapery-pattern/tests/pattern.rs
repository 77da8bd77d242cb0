//! Outlines against closed forms, and the meshes that are cut from them.

use std::f32::consts::PI;

use drapery_pattern::{Cut, Drawing, EdgeId, Facing, Garment, Hold, Panel, Part, Placement};
use glam::{Vec2, Vec3, vec2};
use serde_json::{Value, json};

const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

fn rectangle(name: &str, width: f32, height: f32) -> Panel {
    Panel::from_path(name, &format!("M0 0 H{width} V{height} H0 Z"), &SIDES, 0.01).unwrap()
}

fn garment(panels: impl IntoIterator<Item = Panel>) -> Garment {
    let mut garment = Garment::new("test");
    panels.into_iter().for_each(|panel| _ = garment.add(panel).unwrap());
    garment
}

fn area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a) / 2.0
}

fn flat(cut: &Cut) -> impl Iterator<Item = [Vec2; 3]> {
    cut.triangles.iter().map(|it| it.map(|vertex| cut.points[vertex as usize]))
}

/// The length of an edge in the rest shape.
fn rest_length(cut: &Cut, id: EdgeId) -> f32 {
    let step = |ends: &[u32]| {
        let mut sides = cut.triangles.iter().zip(&cut.rest).flat_map(|(corners, rest)| {
            (0..3)
                .map(|k| ([corners[k], corners[(k + 1) % 3]], rest[k].distance(rest[(k + 1) % 3])))
        });
        sides.find(|side| side.0 == ends).unwrap().1
    };
    cut.along(id).windows(2).map(step).sum()
}

#[track_caller]
fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not {expected}");
}

/// A GarmentCode square of 20 cm, whose first edge runs along +x with this curvature.
fn specification(curvature: Value) -> Value {
    let mut edges = Vec::from_iter((0..4).map(|k| json!({"endpoints": [k, (k + 1) % 4]})));
    edges[0]["curvature"] = curvature;
    edges[2]["label"] = "lower_interface".into();
    let vertices = [[0, 0], [20, 0], [20, 20], [0, 20]];
    let panel = json!({"vertices": vertices, "edges": edges, "translation": [0, 100, 30], "rotation": [0, 0, 0]});
    json!({"pattern": {"panels": {"a": panel, "b": panel}}, "properties": {"units_in_meter": 100}})
}

fn read(specification: &Value) -> Result<Garment, String> {
    Garment::from_garment_code("test", &specification.to_string()).map_err(|it| it.to_string())
}

#[test]
fn garment_code_curves_enclose_their_closed_forms() {
    let segment = 50.0 * PI - 100.0;
    for (curvature, added) in [
        (Value::Null, 0.0),
        (json!({"type": "quadratic", "params": [[0.5, -0.5]]}), 400.0 / 6.0),
        (json!([0.5, 0.5]), -400.0 / 6.0),
        (json!({"type": "cubic", "params": [[0, -0.5], [1, -0.5]]}), 120.0),
        (json!({"type": "circle", "params": [9.999, 0, 1]}), 50.0 * PI),
        (json!({"type": "circle", "params": [200_f32.sqrt(), 0, 0]}), -segment),
        (json!({"type": "circle", "params": [200_f32.sqrt(), 1, 1]}), 200.0 * PI - segment),
    ] {
        let garment = read(&specification(curvature)).unwrap();
        assert_near(1e4 * garment.panels()[0].area(), 400.0 + added, 1e-3);
        assert_eq!(garment.panels()[0].edges()[2].hold, Some(Hold::Waist));
    }
}

#[test]
fn a_clockwise_panel_keeps_its_place_and_faces_the_other_way() {
    let mut specification = specification(Value::Null);
    let panel = &mut specification["pattern"]["panels"]["a"];
    (panel["vertices"], panel["rotation"]) =
        (json!([[0, 0], [0, 20], [20, 20], [20, 0]]), json!([90, 90, 0]));
    let garment = read(&specification).unwrap();
    let Placement::At(map, _) = garment.panels()[0].placement else { panic!() };
    // About X first, y becomes z. About Y next, z becomes x and x becomes -z.
    let corner = map.transform_point3(garment.panels()[0].edges()[2].at(0.0).extend(0.0));
    assert!(corner.abs_diff_eq(Vec3::new(0.2, 1.0, 0.1), 1e-6), "{corner}");
    assert!(map.transform_vector3(Vec3::Z).abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn a_seam_joins_start_to_end_unless_it_is_flipped() {
    for (flag, met) in [(vec![], 1.0), (vec![json!("right_wrong")], 0.0)] {
        let mut specification = specification(Value::Null);
        let edges = [json!({"panel": "a", "edge": 1}), json!({"panel": "b", "edge": 3})];
        specification["pattern"]["stitches"] = json!([([&edges[..], &flag].concat())]);
        let garment = read(&specification).unwrap();
        let (cut, seam) = (garment.cut(0.02).unwrap(), garment.seams()[0]);
        let [ours, theirs] = cut.stitches(seam).next().unwrap().map(|vertex| vertex as usize);
        assert_eq!(cut.points[theirs], garment.edge(seam.edges[1]).at(met));
        assert_eq!(cut.sewn[ours], cut.sewn[theirs]);
    }
}

#[test]
fn meshes_cover_their_outlines_without_slivers() {
    for (path, expected) in [
        ("M0 0 A20 20 0 1 1 40 0 a20 20 0 1 1 -40 0", 400.0 * PI),
        // A dart, a slit of no width, and an edge of 0.1 mm.
        ("M0 0 H14 L15 12 L16 0 H30 V30 H0", 888.0),
        ("M0 0 H15 V12 V0 H30 V30 H0", 900.0),
        ("M0 0 H15 h0.01 H30 V30 H0", 900.0),
    ] {
        for grain in [0.0, 0.7] {
            let mut panel = Panel::from_path("a", path, &[], 0.01).unwrap();
            panel.grain = grain;
            let cut = garment([panel]).cut(0.01).unwrap();
            assert_near(1e4 * flat(&cut).map(area).sum::<f32>(), expected, 2e-3);
            let least = flat(&cut).map(area).fold(f32::MAX, f32::min);
            assert!(least > 0.15e-4, "{path} has a triangle of {least} m²");
        }
    }
}

#[test]
fn gathers_and_elastic_rest_at_the_shorter_length() {
    let mut band = rectangle("band", 20.0, 20.0);
    band.set_elastic("top", 0.6).unwrap();
    let mut garment = garment([band, rectangle("frill", 50.0, 20.0)]);
    garment.sew("band.bottom", "frill.top").unwrap();
    let cut = garment.cut(0.01).unwrap();
    for (edge, length) in
        [("frill.top", 0.2), ("band.bottom", 0.2), ("frill.bottom", 0.5), ("band.top", 0.12)]
    {
        assert_near(rest_length(&cut, garment.find(edge).unwrap()[0]), length, 0.01);
    }
    assert_near(cut.give.iter().copied().fold(0.0, f32::max), 1.0 / 0.6 - 1.0, 1e-3);
}

#[test]
fn left_is_the_wearers_from_the_front_and_from_the_back() {
    for (facing, left) in [(Facing::Front, 0.1), (Facing::Back, -0.1)] {
        let half = rectangle("a", 10.0, 30.0).placed(Placement::On(Part::Torso, facing));
        let garment = garment([half.unfolded("left").unwrap()]);
        assert_near(garment.panels()[0].area(), 0.06, 1e-5);
        let middle = garment.edge(garment.find("a.left_right").unwrap()[0]).at(0.5);
        assert!(middle.abs_diff_eq(vec2(left, -0.15), 1e-6), "{middle}");
    }
    let mut pair = garment(rectangle("a", 10.0, 30.0).pair());
    pair.sew("a.left", "a.left").unwrap();
    assert_eq!(pair.seams()[0].edges.map(|id| pair.name_of(id)), ["left_a.left", "right_a.left"]);
}

#[test]
fn drawings_are_read_at_their_printed_size() {
    let drawing = Drawing::parse(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="500mm" viewBox="0 0 1000 1000">
        <g transform="scale(2)"><rect id="a" width="100" height="200" transform="rotate(90)"/></g>
        <polygon id="b" points="0,0 200,0 0,200"/></svg>"#,
    );
    let drawing = drawing.unwrap();
    assert_near(drawing.panel("a", "a", &SIDES).unwrap().area(), 0.02, 1e-5);
    assert_near(drawing.panel("b", "b", &[]).unwrap().area(), 0.005, 1e-5);
    assert!(drawing.panel("c", "c", &[]).unwrap_err().to_string().contains("it has a, b"));
}

#[test]
fn mistakes_name_the_panel_and_the_edge() {
    let mut two = garment([rectangle("a", 20.0, 20.0), rectangle("b", 1.0, 20.0)]);
    two.sew("a.left", "b.right").unwrap();
    let crossed = garment([Panel::from_path("x", "M0 0 H30 L0 9 H9 Z", &SIDES, 0.01).unwrap()]);
    let mut missing = specification(Value::Null);
    missing["pattern"]["stitches"] =
        json!([[{"panel": "a", "edge": 0}, {"panel": "b", "edge": 7}]]);
    for (error, expected) in [
        (two.sew("a.hem", "b.top").unwrap_err().to_string(), "panel `a`: no edge is `hem`"),
        (
            two.sew("a.left", "b.left").unwrap_err().to_string(),
            "panel `a`, edge `left`: it is in two",
        ),
        (two.sew("a.top", "b.top").unwrap_err().to_string(), "panel `a`, edge `top`: its 20.0 cm"),
        (crossed.cut(0.01).unwrap_err().to_string(), "panel `x`, edge `"),
        (
            garment([rectangle("a", 4e3, 4e3)]).cut(0.01).unwrap_err().to_string(),
            "1600.0 m² of cloth",
        ),
        (
            Panel::from_path("a", "M0 0 H9 V9", &SIDES, 1.0).unwrap_err().to_string(),
            "panel `a`: its path has 3",
        ),
        (read(&missing).unwrap_err(), "stitch 0: panel `b`: there is no edge 7"),
    ] {
        assert!(error.starts_with(expected), "{error}");
    }
}
