use glam::{Vec3, Vec4};

use crate::rig::{CLEAR, GREEN, RED, Rig};
use crate::shapes::{square, unlit};

const INK: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);

#[test]
fn marks_have_their_width_and_fade_behind_surfaces() {
    let mut rig = Rig::new();
    rig.add(square(), unlit(Vec3::X), Vec3::ZERO);
    rig.settings.overlay.line(Vec3::new(-1.5, 0.0, -1.0), Vec3::new(1.5, 0.0, -1.0), INK, 4.0);
    rig.settings.overlay.dot(Vec3::Y * 1.25, INK, 16.0);
    let picture = rig.picture();
    assert_eq!([picture.at([1.0, 0.1, 0.0]), picture.at([1.0, 0.2, 0.0])], [GREEN, CLEAR]);
    assert_eq!(picture.at(Vec3::ZERO), [191, 64, 0, 255]);
    assert_eq!([picture.at([0.4, 1.25, 0.0]), picture.at([0.45, 1.7, 0.0])], [GREEN, CLEAR]);
}

#[test]
fn a_selection_is_outlined_with_its_descendants() {
    let mut rig = Rig::new();
    let [chosen, _] = [-1.0, 1.0].map(|x| rig.add(square(), unlit(Vec3::X), Vec3::X * x));
    let parent = rig.scene.spawn();
    rig.scene.set_parent(chosen, parent, drapery_scene::Keep::World).unwrap();
    rig.settings.overlay.selection.push(parent);
    let picture = rig.picture();
    assert_eq!([picture.at([-1.0, 0.53, 0.0])[3], picture.at([1.0, 0.53, 0.0])[3]], [255, 0]);
    assert_eq!(picture.at(Vec3::NEG_X), RED);
}

#[test]
fn a_wireframe_darkens_edges_alone() {
    let mut rig = Rig::new();
    rig.add(square(), unlit(Vec3::X), Vec3::ZERO);
    rig.settings.overlay.wireframe = true;
    let picture = rig.picture();
    assert!(picture.at([0.03, 0.03, 0.0])[0] < 200);
    assert_eq!(picture.at([0.25, -0.25, 0.0]), RED);
}
