//! `drapery sew`.

use std::fs;

use serde_json::json;

use crate::{Run, scratch};

/// The mannequin in centimetres, as a Windows program would write it.
fn body_as_obj() -> String {
    let mut scene = drapery::Scene::new();
    scene.instantiate(&drapery::builtin::mannequin());
    let mesh = scene.drawables().next().unwrap().world_triangles();
    let vertices = mesh
        .positions
        .iter()
        .map(|at| at * 100.0)
        .map(|at| format!("v {} {} {}\r\n", at.x, at.y, at.z));
    vertices
        .chain(
            mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\r\n", a + 1, b + 1, c + 1)),
        )
        .collect()
}

fn garment_code_skirt() -> String {
    let panel = |way: i32| {
        let mut edges = Vec::from_iter((0..4).map(|k| json!({"endpoints": [k, (k + 1) % 4]})));
        edges[3]["label"] = "lower_interface".into();
        let vertices = [[-18 * way, 0], [-34 * way, -30], [34 * way, -30], [18 * way, 0]];
        json!({"vertices": vertices, "edges": edges, "translation": [0, 108, 20 * way], "label": "leg"})
    };
    let stitch =
        |a: u8, b: u8| json!([{"panel": "front", "edge": a}, {"panel": "back", "edge": b}]);
    json!({"pattern": {"panels": {"front": panel(1), "back": panel(-1)}, "stitches": [stitch(0, 2), stitch(2, 0)]}}).to_string()
}

#[test]
fn a_batch_dresses_an_obj_body_and_survives_bad_patterns() {
    let folder = scratch("sew-batch");
    fs::write(folder.join("body.obj"), body_as_obj()).unwrap();
    fs::write(folder.join("good.json"), garment_code_skirt()).unwrap();
    fs::write(folder.join("bad.json"), garment_code_skirt().replace("\"edge\":2", "\"edge\":9"))
        .unwrap();
    let flags = "--body body.obj --spacing 2cm -o {model}.glb --fit-map {model}.png --json";
    let run = Run::new(&folder, &format!("sew bad.json gown good.json {flags}"));
    let [bad, unknown, good] = &run.objects()[..] else { panic!("{}", run.stderr) };
    assert!(
        bad["error"].as_str().unwrap().starts_with("bad.json: stitch 0: panel `back`"),
        "{bad}"
    );
    assert!(unknown["error"].as_str().unwrap().contains("tshirt, skirt"), "{unknown}");
    assert_eq!(
        (run.code, &good["crossings"], &good["unit"]["name"]),
        (Some(1), &json!(0), &json!("cm"))
    );
    let garment = &good["garments"][0];
    assert_eq!(
        (&garment["seams"][0]["edges"], &garment["seams"][0]["gap_mm"]),
        (&json!(["front.0", "back.2"]), &json!(0.0))
    );
    assert!((garment["area"].as_f64().unwrap() - 0.312).abs() < 1e-4);
    assert!(garment["slip_mm"].as_f64().unwrap() < 80.0, "{garment}");
    assert!(folder.join("good.png").exists() && !folder.join("bad.glb").exists());
}

#[test]
fn a_mistake_in_a_pattern_names_its_line_panel_and_edge() {
    let (folder, example) =
        (scratch("sew-mistakes"), include_str!("../../../../examples/tshirt.toml"));
    for (right, wrong, expected) in [
        ("\"back.side\"]", "\"back.sied\"]", "line 6: panel `back`: no edge is `sied`"),
        ("\"cuff\", ", "", "line 29: panel `sleeve`: its path has 5 edges, but 4"),
        ("on = \"arm\"", "on = \"armm\"", "line 26: unknown part of the body `armm`"),
    ] {
        fs::write(folder.join("shirt.toml"), example.replace(right, wrong)).unwrap();
        let run = Run::new(&folder, "sew shirt.toml -o shirt.glb");
        assert!(run.code == Some(1) && run.stderr.contains(expected), "{}", run.stderr);
    }
}
