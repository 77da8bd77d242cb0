use std::sync::Arc;

use drapery_scene::glam::Quat;
use drapery_scene::*;

use crate::{close, mesh, square};

fn line(target: Target, values: &[f32]) -> Channel {
    Channel { target, curve: Curve::new(Interpolation::Linear, [0.0, 2.0], values).unwrap() }
}

/// One node with a mesh, a camera and a light.
fn model() -> Model {
    let (mut data, mut node) = (ModelData::default(), Node::default());
    let mut mesh = mesh(square());
    data.materials.push(mesh.primitives[0].material.clone());
    mesh.primitives[0].variants.insert(0, Arc::new(Material::dielectric(glam::Vec3::X, 0.125)));
    data.variants.push("red".into());
    (node.mesh, node.camera, node.light) = (Some(mesh.into()), Some(0), Some(0));
    data.cameras.push(Camera::default());
    data.lights.push(Light::new(LightKind::Point, 1.0));
    data.nodes.push(node);
    Model::new(data).unwrap()
}

#[test]
fn curves_match_closed_forms() {
    let at = |curve: &Curve, time| curve.sample(time).next().unwrap();
    let step = Curve::new(Interpolation::Step, [1.0, 3.0], [5.0, 7.0]).unwrap();
    assert_eq!([0.0, 2.9, 3.0, 9.0].map(|time| at(&step, time)), [5.0, 5.0, 7.0, 7.0]);
    // A Hermite spline reproduces t³.
    let cubic =
        Curve::new(Interpolation::CubicSpline, [1.0, 3.0], [0.0, 1.0, 3.0, 27.0, 27.0, 0.0]);
    assert_eq!(at(&cubic.unwrap(), 1.5), 3.375);
    let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()];
    let turn = Curve::new(Interpolation::Linear, [0.0, 1.0], keys.as_flattened()).unwrap();
    assert!(turn.sample_rotation(0.25).unwrap().abs_diff_eq(Quat::from_rotation_y(0.5), 1e-5));
    assert!(Curve::new(Interpolation::Step, [1.0, 0.0], [0.0, 0.0]).is_err());
}

#[test]
fn a_clip_and_a_variant_change_one_copy_of_a_model() {
    let (mut scene, model) = (Scene::new(), model());
    let roots = [(); 2].map(|()| scene.instantiate(&model));
    let nodes = roots.map(|root| scene.instantiation(root).unwrap().entity(0).unwrap());
    let targets = [
        Target::Node(0, NodeProperty::Visibility),
        Target::Material(0, MaterialFactor::Roughness),
        Target::Camera(0, CameraProperty::Far),
        Target::Light(0, LightProperty::Intensity),
        Target::Node(9, NodeProperty::Scale),
    ];
    let clip = Clip::new("dim", targets.map(|target| line(target, &[1.0, 0.0])).into());
    scene.apply_clip(roots[0], &clip, 1.5).unwrap();
    let state = |scene: &Scene, node| {
        let roughness = scene.drawable(node).unwrap().material(0).roughness;
        (
            scene.is_shown(node),
            roughness,
            scene.camera(node).unwrap().far,
            scene.light(node).unwrap().intensity,
        )
    };
    assert_eq!(state(&scene, nodes[0]), (false, 0.25, Some(0.25), 0.25));
    assert_eq!(state(&scene, nodes[1]), (true, 1.0, None, 1.0));
    scene.set_variant(roots[1], model.variant("red")).unwrap();
    assert_eq!(nodes.map(|node| state(&scene, node).1), [0.25, 0.125]);
    scene.despawn(roots[0]).unwrap();
    assert_eq!(scene.instantiations().count(), 1);
}

#[test]
fn the_player_loops_pauses_seeks_and_fades() {
    let mut scene = Scene::new();
    let root = scene.instantiate(&model());
    let node = scene.children(root).next().unwrap();
    let clip =
        |property, values| Arc::new(Clip::new("", vec![line(Target::Node(0, property), values)]));
    let mut player = Player::new(root);
    player.play(&clip(NodeProperty::Translation, &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]));
    player.speed = 2.0;
    player.advance(&mut scene, 1.25).unwrap();
    close(scene.position(node), [1.0, 0.0, 0.0]);
    player.pause();
    assert_eq!(player.advance(&mut scene, 1.0), Ok(false));
    player.seek(2.0);
    player.repeat = Repeat::Once;
    player.cross_fade(&clip(NodeProperty::Scale, &[5.0; 6]), 1.0);
    player.advance(&mut scene, 0.25).unwrap();
    close(scene.position(node), [3.0, 0.0, 0.0]);
    close(scene.scale(node), [2.0; 3]);
    player.advance(&mut scene, 5.0).unwrap();
    close(scene.position(node), [0.0; 3]);
    assert!(!player.is_playing());
    player.stop();
    player.advance(&mut scene, 0.0).unwrap();
    close(scene.scale(node), [1.0; 3]);
}

#[test]
fn a_model_must_be_a_forest() {
    for (children, cause) in [
        ([vec![1], vec![0]], "cycle"),
        ([vec![1, 1], vec![]], "already"),
        ([vec![2], vec![]], "no node 2"),
    ] {
        let mut data = ModelData::default();
        data.nodes.resize_with(2, Node::default);
        data.nodes.iter_mut().zip(children).for_each(|(node, children)| node.children = children);
        assert!(Model::new(data).unwrap_err().cause.contains(cause));
    }
}
