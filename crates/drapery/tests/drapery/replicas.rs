//! A stage whose slow work is done elsewhere, as in a browser.

use std::collections::VecDeque;

use drapery::cloth::{FRAME, Fabric, Remote, Replica};
use drapery::glam::Vec3;
use drapery::gltf::Reader;
use drapery::{Edge, Entity, Pin, Region, SceneFile, SheetSpec, Stage, Supplies, builtin};

/// Has a carrier take a pinned sheet along X at 0.6 m/s, with answers three frames late.
struct Procession {
    stage: Stage,
    carrier: Entity,
    sheet: Entity,
    remote: Remote,
    replica: Replica,
    answers: VecDeque<Vec<u8>>,
}

impl Procession {
    fn new() -> Self {
        let mut stage = Stage::new();
        let carrier = stage.add_model(&builtin::table());
        let spec = SheetSpec::rectangle(0.4, 0.4).with_resolution(6).at(Vec3::Y * 2.0);
        let sheet = stage.add_sheet(spec, Fabric::COTTON).unwrap();
        let mut pin = Pin::new(Region::Edge(Edge::Top));
        pin.to = Some(carrier);
        stage.pin(sheet, pin).unwrap();
        let (remote, replica, answers) = Default::default();
        stage.use_remote(Some(&remote));
        Self { stage, carrier, sheet, remote, replica, answers }
    }

    fn step(&mut self, distance: f32) {
        let from = self.stage.scene().position(self.carrier).unwrap();
        self.stage.scene_mut().set_position(self.carrier, from + Vec3::X * distance).unwrap();
        self.stage.step(FRAME).unwrap();
        self.answers.extend(self.remote.take_orders().iter().map(|it| self.replica.answer(it)));
        let late = self.answers.len().saturating_sub(3);
        self.answers.drain(..late).for_each(|answer| self.remote.deliver(answer));
        self.stage.step(0.0).unwrap();
    }

    /// How far the first pinned vertex is behind where it belongs, in a scene.
    fn gap(&self, scene: &drapery::Scene) -> f32 {
        let vertex = scene.drawable(self.sheet).unwrap().world_triangles().positions[0];
        scene.position(self.carrier).unwrap().x - 0.2 - vertex.x
    }
}

#[test]
fn solids_are_shown_in_step_with_cloth_that_is_late() {
    let mut procession = Procession::new();
    for frame in 0..20 {
        procession.step(0.01);
        if frame > 4 {
            assert!((procession.gap(procession.stage.scene()) - 0.03).abs() < 1e-4);
            assert!(procession.gap(&procession.stage.scene_in_step().unwrap()).abs() < 1e-4);
        }
    }
    (0..5).for_each(|_| procession.step(0.0));
    assert!(procession.stage.scene_in_step().is_none());
}

#[test]
fn late_cloth_lands_on_its_wearer_after_a_jump() {
    let mut procession = Procession::new();
    (0..20).for_each(|_| procession.step(0.01));
    procession.step(5.0);
    let gap = procession.gap(procession.stage.scene());
    assert!(gap.abs() < 1e-4, "{gap}");
}

#[test]
fn a_scene_is_staged_from_supplies_with_no_disk_and_no_sewing() {
    let text = "[[model]]\nfile = 'body.glb'\n[[cloth]]\ngarment = 'skirt'\nspacing = '4cm'";
    let (file, reader) = (SceneFile::parse(text, "nowhere/scene.toml").unwrap(), Reader::new());
    let mut supplies = Supplies::default();
    assert!(file.stage_from(&supplies, &reader).is_err());
    supplies.models.insert(file.files()[0].clone(), builtin::mannequin());
    let first = file.stage_from(&supplies, &reader).unwrap();
    let skirt = first.cloths().next().unwrap();
    supplies.sewn.extend(first.sewing_history(skirt).unwrap().last().cloned());

    let second = file.stage_from(&supplies, &reader).unwrap();
    let twin = second.cloths().next().unwrap();
    assert_eq!(second.sewing_history(twin).unwrap().len(), 1);
    assert_eq!(second.folds(twin), first.folds(skirt));
}
