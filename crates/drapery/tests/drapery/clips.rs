//! Clothes baked into a character's clips, read back as a player would.

use drapery::cloth::{FRAME, Fabric};
use drapery::glam::{Quat, Vec3};
use drapery::{
    Bake, Clip, Edge, Interpolation, MorphTarget, Motion, NodeProperty, Pin, Region, SheetSpec,
};

use crate::character::*;
use crate::props::{bake, drawn, farthest, run};

const ENCODINGS: [fn(&mut Bake); 2] = [|_| (), |bake| bake.bones = Some(24)];

/// A cape with a shape key, which the clip `Puff` brings in.
fn caped() -> Cast {
    let (mut geometry, mut key) = (cape(), MorphTarget::default());
    key.positions = geometry.uvs[0].iter().map(|uv| Vec3::NEG_Z * 0.2 * uv.y).collect();
    geometry.morph_targets.push(key);
    let mut keyed = mesh([geometry]);
    keyed.set_target_names(vec!["Wide".to_owned()]);
    let puff = channel(
        first_garment(),
        NodeProperty::MorphWeights,
        Interpolation::Linear,
        &[0.0, 0.5],
        &[0.0, 1.0],
    );
    let mut cast = Cast::new(dressed(vec![("cape", keyed)], vec![Clip::new("Puff", vec![puff])]));
    cast.wear("cape");
    cast
}

#[test]
fn each_clip_gets_its_own_motion_and_the_rest_follow_the_skin() {
    for encode in ENCODINGS {
        let mut cast = caped();
        let baked = cast.bake(&["Travel", "Twist", "Bow", "Pose"], encode);
        let loops = Vec::from_iter(
            baked.clips.iter().map(|it| (it.clip.as_str(), it.loops, it.crossing_frames)),
        );
        assert_eq!(
            loops,
            [("Travel", true, 0), ("Twist", true, 0), ("Bow", false, 0), ("Pose", false, 0)]
        );
        assert!(baked.clips.iter().all(|it| it.rms_error < 0.004), "{:?}", baked.clips);

        let mut file = Cast::reopened(&baked);
        let outline = |cast: &Cast| {
            Vec::from_iter(cast.model.clips.iter().map(|it| (it.name.clone(), it.duration())))
        };
        assert_eq!(outline(&file), outline(&cast));
        let settled = file.seen_from("chest", "cape");
        assert!(farthest(&settled, &cast.seen_from("chest", "cape")) < 1e-5);
        let mut at = |clip: &str, time: f32| {
            file.seek(clip, time);
            file.seen_from("chest", "cape")
        };
        for (clip, time) in [("Walk", 0.3), ("Cut", 0.4), ("Dash", 0.3)] {
            assert!(farthest(&at(clip, time), &settled) < 1e-4, "{clip} was not baked");
        }
        for (clip, time) in [("Travel", 0.3), ("Twist", 0.3), ("Bow", 0.5), ("Pose", 0.0)] {
            let shape = at(clip, time);
            assert!(
                farthest(&shape, &settled) > 0.03 && farthest(&shape[..5], &settled[..5]) < 1e-3,
                "{clip}"
            );
        }
        assert!(farthest(&at("Travel", 0.0), &at("Travel", 1.2)) < 1e-3);
        assert!(farthest(&at("Twist", 0.0), &at("Twist", 0.8)) < 1e-3);
        assert!(farthest(&at("Twist", 0.0), &settled) < 0.02, "an action starts at rest");
    }
}

#[test]
fn shape_keys_keep_their_names_and_their_animation() {
    for (encode, clip) in ENCODINGS.into_iter().flat_map(|it| [(it, "Bow"), (it, "Puff")]) {
        let baked = caped().bake(&["Twist", clip], encode);
        let (mut file, targets) =
            (Cast::reopened(&baked), baked.clips.iter().map(|it| it.targets).sum::<usize>());
        let names = file.stage.scene().mesh(file.find("cape")).unwrap().target_names();
        assert_eq!((names[0].as_str(), names.len()), ("Wide", 1 + targets));
        let moved = file.at("cape", "Puff", 0.5)[34] - file.at("cape", "Puff", 0.0)[34];
        assert!(moved.distance(Vec3::NEG_Z * 0.2) < 0.01, "{moved}");
    }
}

#[test]
fn baking_again_keeps_the_other_clips_and_replaces_its_own() {
    for (first, second) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
        let mut before = Cast::reopened(&caped().bake(&["Twist", "Bow"], ENCODINGS[first]));
        let mut cast = Cast::new(before.model.clone());
        cast.wear("cape");
        cast.stage.configure(|settings| settings.wind = Vec3::NEG_Z * 6.0).unwrap();
        let baked = cast.bake(&["Bow"], ENCODINGS[second]);
        let mut after = Cast::reopened(&baked);
        assert!(
            farthest(&before.seen_from("chest", "cape"), &after.seen_from("chest", "cape")) < 1e-5
        );
        assert_eq!(baked.writer().write().unwrap().warnings, [""; 0]);
        let mut change = |clip: &str, time: f32| {
            let old = before.at("cape", clip, time);
            farthest(&old, &after.at("cape", clip, time)[..old.len()])
        };
        let kept = [0.0, 0.25, 0.4, 0.7].map(|time| change("Twist", time));
        assert!(
            kept.iter().all(|&it| it < [0.003, 0.02][second]),
            "{first} then {second}: {kept:?}"
        );
        assert!(change("Bow", 0.4) > 0.05);
        let scene = after.stage.scene();
        let bones = scene
            .entities()
            .filter(|&it| scene.name(it).is_some_and(|it| it.starts_with("drapery_")));
        assert_eq!(bones.count(), baked.clips[0].bones);
    }
}

#[test]
fn seams_stay_shut_and_trims_stay_on_in_either_encoding() {
    let parts = [
        ("yoke", skirt([16, 3], [0.0, 0.5])),
        ("hem", skirt([16, 3], [0.5, 1.0])),
        ("pocket", pocket()),
    ];
    let model = dressed(parts.map(|(name, it)| (name, mesh([it]))).into(), Vec::new());
    for encode in ENCODINGS {
        let mut cast = Cast::new(model.clone());
        let [_, hem] = ["yoke", "hem"].map(|name| cast.wear(name));
        cast.stage.add_trim(hem, cast.find("pocket")).unwrap();
        assert!(
            cast.stage.max_distances(hem).unwrap().iter().all(|&it| it > 0.0),
            "a seam is no waistband"
        );
        let mut file = Cast::reopened(&cast.bake(&["Dash"], encode));
        for time in [0.2, 0.35, 0.5] {
            let [yoke, hem, pocket] =
                ["yoke", "hem", "pocket"].map(|name| file.at(name, "Dash", time));
            assert!(farthest(&yoke[51..68], &hem[..17]) < 1e-5);
            assert!(pocket.iter().all(|a| hem.iter().any(|b| a.distance(*b) < 0.035)));
        }
    }
}

#[test]
fn a_sheet_that_is_pinned_to_a_character_follows_every_clip() {
    for (carrier, motion) in
        [("chest", Motion::Still), ("figure", Motion::Once), ("chest", Motion::Loop)]
    {
        let mut cast = Cast::new(dressed(Vec::new(), Vec::new()));
        let spec = SheetSpec::rectangle(0.2, 0.5).with_resolution(8).at(Vec3::new(0.0, 1.1, -0.15));
        let cloth =
            cast.stage.add_sheet(spec.rotated(Quat::from_rotation_x(1.6)), Fabric::WOOL).unwrap();
        cast.stage
            .pin(cloth, Pin::new(Region::Edge(Edge::Top)).attached_to(cast.find(carrier)))
            .unwrap();
        let collar = cast.seen_from("chest", "cloth")[..4].to_vec();
        cast.seek("Travel", 0.0);
        let mut file = Cast::reopened(&bake(&mut cast.stage, |bake| bake.motion = motion));
        for (clip, time) in [("Travel", 0.0), ("Travel", 0.7), ("Cut", 0.4), ("Bow", 0.5)] {
            file.seek(clip, time);
            let shape = file.seen_from("chest", "cloth");
            assert!(farthest(&shape[..4], &collar) < 2e-3, "{carrier}, {motion:?}, {clip}");
            assert!(shape.iter().all(|at| at.length() < 0.9));
        }
    }
}

#[test]
fn bones_have_the_error_that_is_reported() {
    let playing = || {
        let mut cast = caped();
        cast.seek("Travel", 0.0);
        cast
    };
    let baked = bake(&mut playing().stage, |it| {
        (it.motion, it.settle, it.seconds, it.bones) =
            (Motion::Once, Some(0.0), Some(1.0), Some(12))
    });
    let (mut file, mut live, playback) = (Cast::reopened(&baked), playing(), &baked.clips[0]);
    let mut squares = Vec::new();
    for frame in 0..=60 {
        run(&mut live.stage, usize::from(frame > 0));
        let pairs = file
            .at("cape", "Travel", frame as f32 * FRAME)
            .into_iter()
            .zip(drawn(live.stage.scene(), live.find("cape")));
        squares.extend(pairs.map(|(played, simulated)| played.distance_squared(simulated)));
    }
    let rms = (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
    assert!(
        (rms / playback.rms_error - 1.0).abs() < 0.02 && rms < 0.005 * 0.7,
        "{rms}, {playback:?}"
    );
    let scene = file.stage.scene();
    let geometry = scene.mesh(file.find("cape")).unwrap().primitives[0].geometry();
    assert_eq!(
        (playback.bones, playback.targets, geometry.influences.len(), geometry.morph_targets.len()),
        (12, 0, 1, 1)
    );
}

#[test]
fn a_fall_is_no_loop_and_a_clip_that_resizes_the_wearer_is_left_alone() {
    let hips = |property, ends: &[f32]| {
        vec![channel(0, property, Interpolation::Linear, &[0.0, 0.3], ends)]
    };
    let more = vec![
        Clip::new("Drop", hips(NodeProperty::Translation, &[0.0, 1.4, 0.0, 0.0, 0.95, 0.0])),
        Clip::new("Vanish", hips(NodeProperty::Scale, &[1.0, 1.0, 1.0, 0.0, 0.0, 0.0])),
    ];
    let mut cast = Cast::new(dressed(vec![("cape", mesh([cape()]))], more));
    cast.wear("cape");
    let baked = cast.bake(&["Drop", "Vanish"], |_| ());
    assert_eq!(
        Vec::from_iter(baked.clips.iter().map(|it| (it.clip.as_str(), it.loops))),
        [("Drop", false)]
    );
    assert!(baked.warnings[0].starts_with("\"Vanish\" resizes"), "{:?}", baked.warnings);
}

#[test]
fn a_mirrored_character_faces_the_same_way_in_either_encoding() {
    let [morphs, bones] = ENCODINGS.map(|encode| {
        let mut cast = Cast::new(dressed(vec![("cape", mesh([cape()]))], Vec::new()));
        cast.stage.scene_mut().set_scale(cast.root, Vec3::new(-1.0, 1.0, 1.0)).unwrap();
        cast.wear("cape");
        let mut file = Cast::reopened(&cast.bake(&["Bow"], encode));
        let drawable = file.stage.scene().drawable(file.find("cape")).unwrap();
        assert!(drawable.joint_matrices().iter().all(|joint| joint.matrix3.determinant() < 0.0));
        let geometry = drawable.mesh().primitives[0].geometry();
        for triangle in geometry.triangles() {
            let [a, b, c] = triangle.map(|vertex| geometry.positions[vertex as usize]);
            assert!((b - a).cross(c - a).dot(geometry.normals[triangle[0] as usize]) > 0.0);
        }
        file.at("cape", "Bow", 0.4)
    });
    assert!(farthest(&morphs, &bones) < 0.015);
}
