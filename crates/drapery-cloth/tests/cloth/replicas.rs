//! Cloth that is simulated by a replica, against the same cloth simulated where it is.

use std::collections::VecDeque;

use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Remote, Replica, Sheet};

use crate::scenes::*;

/// A replica whose answers take `delay` frames to come back.
struct Line {
    remote: Remote,
    replica: Replica,
    answers: VecDeque<Vec<u8>>,
    delay: usize,
    sent: Vec<usize>,
}

impl Line {
    fn to(cloth: &mut Cloth, delay: usize) -> Self {
        let (remote, replica, answers, sent) = Default::default();
        cloth.use_remote(&remote);
        Self { remote, replica, answers, delay, sent }
    }

    fn step(&mut self, cloth: &mut Cloth, colliders: &Colliders) {
        cloth.step(FRAME, colliders);
        for order in self.remote.take_orders() {
            self.sent.push(order.len());
            self.answers.push_back(self.replica.answer(&order));
        }
        let late = self.answers.len().saturating_sub(self.delay);
        self.answers.drain(..late).for_each(|answer| self.remote.deliver(answer));
    }

    fn finish(&mut self, cloth: &mut Cloth) {
        self.answers.drain(..).for_each(|answer| self.remote.deliver(answer));
        pollster::block_on(cloth.catch_up());
    }
}

/// Two pieces with pins, a leash and a grab, in a changing wind, on colliders that move, come and go.
fn play(cloth: &mut Cloth, mut step: impl FnMut(&mut Cloth, &Colliders)) {
    let ball = |x: f32| Collider::sphere(Vec3::new(x, 0.3, 0.0), 0.15).unwrap();
    let mut colliders = with_floor([]);
    let (rolling, mut grab) = (colliders.add(ball(0.0)), cloth.grab_vertex(5).ok());
    cloth.step(0.0, &colliders);
    for frame in 0..50 {
        let drift = Vec3::X * 0.004 * frame as f32;
        colliders.update(rolling, ball(drift.x).with_friction(0.2).unwrap()).unwrap();
        cloth.leash(90, Vec3::Y * 0.6 + drift, 0.2).unwrap();
        match frame {
            0..20 => cloth.pin(0, Vec3::new(-0.5, 0.6, -0.5) + drift).unwrap(),
            20 => _ = cloth.unpin(0),
            25 => cloth.release(grab.take().unwrap()),
            30 => cloth.configure(|settings| settings.wind = Vec3::Z * 12.0).unwrap(),
            35 => _ = colliders.add(block(Vec3::splat(0.1), Vec3::X * 0.4)),
            _ => {}
        }
        grab.iter().for_each(|grab| cloth.drag_to(grab, Vec3::Y * 0.7 - drift).unwrap());
        step(cloth, &colliders);
    }
}

#[test]
fn a_replica_gives_the_same_bits_however_late_it_answers() {
    let make = || {
        let mut cloth = cotton(12, 0.6);
        let napkin = Sheet::square(0.4).resolution(6).at(Vec3::Y * 0.7);
        cloth.add_piece(&napkin, Fabric::SILK).map(|_| cloth).unwrap()
    };
    let mut local = make();
    play(&mut local, |cloth, colliders| _ = cloth.step(FRAME, colliders));
    for delay in [0, 3] {
        let mut cloth = make();
        let mut line = Line::to(&mut cloth, delay);
        play(&mut cloth, |cloth, colliders| line.step(cloth, colliders));
        line.finish(&mut cloth);
        assert_eq!(farthest_apart(cloth.positions(), local.positions()), 0.0);
        assert_eq!(cloth.warnings(), [""; 0]);
    }
}

#[test]
fn it_sleeps_through_a_change_of_replica_and_wakes_on_the_new_one() {
    let (mut cloth, stool) = (cotton(10, 0.6), stool());
    let mut line = Line::to(&mut cloth, 2);
    (0..600).for_each(|_| line.step(&mut cloth, &stool));
    line.finish(&mut cloth);
    assert!(cloth.is_at_rest() && line.sent.len() < 600);
    assert!(line.sent[1..].iter().all(|&bytes| bytes < 100), "still colliders are sent once");
    assert_no_crossings(&cloth, &stool);

    let (orders, lying) = (line.sent.len(), center(&cloth));
    line.replica = Replica::new();
    line.remote.change_replica();
    line.step(&mut cloth, &stool);
    assert!(cloth.is_at_rest() && line.sent.len() == orders);
    (0..60).for_each(|_| line.step(&mut cloth, &with_floor([])));
    assert!(center(&cloth).y < 0.5 * lying.y && cloth.warnings().is_empty());
}

#[test]
fn answers_from_before_a_restart_are_passed_over() {
    let (mut cloth, nothing) = (cotton(6, 1.0), Colliders::new());
    let mut line = Line::to(&mut cloth, 4);
    (0..20).for_each(|_| line.step(&mut cloth, &nothing));
    cloth.reset();
    cloth.add_piece(&Sheet::square(0.3).resolution(3).at(Vec3::Y), Fabric::WOOL).unwrap();
    (0..2).for_each(|_| line.step(&mut cloth, &nothing));
    assert!(cloth.is_busy() && center(&cloth).y > 0.999);
    line.finish(&mut cloth);
    assert!((0.99..0.999).contains(&center(&cloth).y) && cloth.warnings().is_empty());
}

#[test]
fn the_cloth_carries_on_by_itself_if_its_replica_fails() {
    let faults: [fn(&Remote); 4] = [
        |remote| remote.fail("it crashed"),
        |remote| remote.deliver(vec![255; 3]),
        |remote| remote.deliver(Replica::new().answer(&[255; 3])),
        // This replica never had the first order.
        |remote| remote.deliver(Replica::new().answer(&remote.take_orders()[1])),
    ];
    for fault in faults {
        let (mut cloth, remote, nothing) = (cotton(4, 1.0), Remote::new(), Colliders::new());
        cloth.use_remote(&remote);
        (0..2).for_each(|_| _ = cloth.step(FRAME, &nothing));
        fault(&remote);
        (0..10).for_each(|_| _ = cloth.step(FRAME, &nothing));
        assert!(cloth.is_current() && center(&cloth).y < 0.95);
        assert!(cloth.warnings()[0].contains("another thread"), "{:?}", cloth.warnings());
    }
}
