//! The running cloth: built from the set, and kept in step with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use drapery_cloth::{Cloth, FRAME, NextPiece};
use drapery_scene::{Aabb, Entity};
use glam::Vec3;

use super::binding::Binding;
use super::grab::Held;
use super::jumps::Trail;
use super::lag::Poses;
use super::piece::{self, Piece};
use super::solids::Solids;
use super::{Set, Stage};
use crate::error::Result;

/// Room round the cloth for its gap and for what gravity adds to its path, in metres.
const CONTACT_ROOM: f32 = 0.015;

/// Where the vertices of each cloth are, in the scene's space. One that is missing is at its start.
pub(super) type Folds = BTreeMap<Entity, Vec<Vec3>>;

#[derive(Debug)]
pub(super) struct Simulation {
    pub cloth: Cloth,
    /// In the order of the cloth's own.
    pub pieces: Vec<Arc<Piece>>,
    /// The number among the cloth's vertices of each piece's first.
    pub firsts: Vec<usize>,
    pub trails: BTreeMap<Entity, Trail>,
    pub solids: Solids,
    pub poses: Poses,
    /// By serial number.
    pub grabs: BTreeMap<u64, Held>,
    /// Whether the cloth has moved since it was written to the scene.
    pub unpublished: bool,
}

impl Binding {
    /// Where its vertices are, in the scene's space.
    pub fn shape(&self, set: &Set, folds: &Folds) -> Vec<Vec3> {
        folds.get(&self.entity).cloned().unwrap_or_else(|| self.start(&set.scene))
    }
}

/// Where a piece's simulated vertices are, in metres.
fn laid_out(piece: &Piece, group: &[&Binding], set: &Set, folds: &Folds) -> Vec<Vec3> {
    let (shown, metres) = (group.iter().flat_map(|it| it.shape(set, folds)), set.unit().metres());
    piece.gather(shown.map(|at| at * metres).collect())
}

impl Simulation {
    /// `None` if the set has no cloth.
    pub fn new(set: &Set, folds: &Folds) -> Result<Option<Self>> {
        let groups = piece::group(&set.bindings);
        let pieces = groups.iter().map(|group| Piece::new(group).map(Arc::new));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let [first, others @ ..] = &pieces[..] else { return Ok(None) };
        let mut cloth =
            Cloth::new(&first.mesh_in_metres(set.unit())?, groups[0][0].physics(set.unit()))?;
        if !others.is_empty() {
            let mut next = vec![NextPiece::kept(0)];
            for (piece, group) in others.iter().zip(&groups[1..]) {
                next.push(NextPiece::new(
                    piece.mesh_in_metres(set.unit())?,
                    group[0].physics(set.unit()),
                ));
            }
            cloth.set_pieces(next)?;
        }
        cloth.configure(|settings| *settings = set.settings)?;
        let shapes =
            pieces.iter().zip(&groups).flat_map(|(it, group)| laid_out(it, group, set, folds));
        cloth.set_positions(&shapes.collect::<Vec<_>>())?;
        let solids = Solids::new(set, &|_| set.boxes(folds))?;
        let firsts = cloth.pieces().map(|piece| piece.vertices.start).collect();
        let (trails, poses, grabs) = Default::default();
        let mut simulation =
            Self { cloth, pieces, firsts, trails, solids, poses, grabs, unpublished: true };
        simulation.hold(set)?;
        simulation.introduce(set)?;
        Ok(Some(simulation))
    }

    /// Changes the cloth's pieces to those of another set. The cloths that are
    /// `kept` carry on, and the rest are laid at their `folds`. A failure changes nothing.
    pub fn swap_pieces(&mut self, to: &Set, folds: &Folds, kept: &[Entity]) -> Result<()> {
        let (mut pieces, mut next, mut running) = (Vec::new(), Vec::new(), Vec::new());
        for group in piece::group(&to.bindings) {
            let (known, fabric) =
                (self.pieces.iter().position(|it| it.is_of(&group)), group[0].physics(to.unit()));
            let (piece, entry) = match known {
                Some(index) => {
                    (self.pieces[index].clone(), NextPiece::kept(index).with_fabric(fabric))
                }
                None => {
                    let piece = Piece::new(&group)?;
                    let entry = NextPiece::new(piece.mesh_in_metres(to.unit())?, fabric);
                    (piece.into(), entry)
                }
            };
            if known.is_some() && group.iter().all(|it| kept.contains(&it.entity)) {
                running.extend(group.iter().map(|it| it.entity));
                next.push(entry);
            } else {
                next.push(entry.at(laid_out(&piece, &group, to, folds)));
            }
            pieces.push(piece);
        }
        let mut solids = self.solids.clone();
        solids.follow_floor(to)?;
        solids.follow(to, &|_| to.boxes(folds))?;
        self.cloth.set_pieces(next)?;
        (self.pieces, self.solids, self.unpublished) = (pieces, solids, true);
        self.firsts = self.cloth.pieces().map(|piece| piece.vertices.start).collect();
        self.grabs.retain(|_, held| running.contains(&held.cloth));
        self.trails.retain(|cloth, _| running.contains(cloth));
        // A pin that is out of range is no fault of this edit's. The next step reports it.
        _ = self.follow_pins(to);
        self.introduce(to)
    }

    /// Gives new pieces their layers, and shows the cloth where the solids stand, so that it feels
    /// their first frame of motion.
    fn introduce(&mut self, set: &Set) -> Result<()> {
        self.follow_layers(set)?;
        self.watch_wearers(set);
        self.cloth.step(0.0, &self.solids.colliders);
        Ok(())
    }

    /// Cloths that are sewn together are in the highest of their layers.
    pub fn follow_layers(&mut self, set: &Set) -> Result<()> {
        for (index, piece) in self.pieces.iter().enumerate() {
            let layers = piece.members.iter().filter_map(|it| Some(set.binding(it.entity)?.layer));
            self.cloth.set_layer(index, layers.max().unwrap_or_default())?;
        }
        Ok(())
    }

    /// Makes every collider anew. A failure changes nothing.
    pub fn refresh_solids(&mut self, set: &Set) -> Result<()> {
        self.solids = Solids::new(set, &|seconds| path(&self.cloth, set, seconds))?;
        _ = self.follow_pins(set);
        Ok(())
    }

    /// If the pins cannot follow the scene, it counts as unseen, so that each frame tries again.
    fn follow_pins(&mut self, set: &Set) -> Result<()> {
        self.hold(set).inspect_err(|_| self.solids.seen = None)
    }

    fn follow_scene(&mut self, set: &Set) -> Result<()> {
        let has_changed = self.solids.seen != Some(set.scene.revision());
        self.solids.follow(set, &|seconds| path(&self.cloth, set, seconds))?;
        if has_changed { self.follow_pins(set) } else { Ok(()) }
    }

    /// Simulates one frame, over which solids and pins travel to where the scene now has them.
    pub fn advance(&mut self, set: &mut Set) -> Result<()> {
        self.follow_cues(set)?;
        let has_changed = self.solids.seen != Some(set.scene.revision());
        self.follow_scene(set)?;
        if self.follow_jumps(set, FRAME)? {
            self.poses.forget();
        } else {
            self.step(FRAME);
            self.poses.note(&self.cloth, &set.scene, has_changed);
        }
        Ok(())
    }

    /// Steps the cloth, and notes whether it has anything new to show.
    fn step(&mut self, dt: f32) {
        let lag = self.cloth.lag() + u64::from(self.cloth.step(dt, &self.solids.colliders));
        self.unpublished |= self.cloth.lag() < lag;
    }

    /// Carries held cloth to where an animation has been put with no time passing.
    pub fn follow_seek(&mut self, set: &Set) -> Result<()> {
        if !self.trails.is_empty() {
            self.follow_scene(set)?;
            if self.follow_jumps(set, 0.0)? {
                self.poses.forget();
            }
        }
        Ok(())
    }

    /// Writes the cloth into the scene, and returns whether there was anything to write.
    pub fn publish(&mut self, set: &mut Set) -> Result<bool> {
        let (unit, before) = (set.unit(), set.scene.revision());
        if !self.cloth.is_current() {
            self.step(0.0);
        }
        let moved = std::mem::take(&mut self.unpublished);
        let mut shapes = vec![None; self.pieces.len()];
        let seats: BTreeMap<_, _> = self.seats().map(|seat| (seat.member.entity, seat)).collect();
        for binding in &mut set.bindings {
            if moved || binding.written_under != set.scene.world_matrix(binding.entity) {
                let seat = &seats[&binding.entity];
                let [positions, normals] = shapes[seat.index].get_or_insert_with(|| {
                    let (points, normals) = (self.cloth.positions(), self.cloth.normals());
                    seat.piece.pose(
                        &points[seat.simulated()],
                        &normals[seat.simulated()],
                        unit.metres(),
                    )
                });
                let own = || seat.member.vertices.clone();
                binding.write(&mut set.scene, unit, &positions[own()], &normals[own()])?;
            }
        }
        // The cloth's own movement is no news to the solids.
        if self.solids.seen == Some(before) {
            self.solids.seen = Some(set.scene.revision());
        }
        Ok(set.scene.revision() != before)
    }

    pub fn is_at_rest(&self, set: &Set) -> bool {
        self.cloth.is_at_rest() && self.solids.seen == Some(set.scene.revision())
    }
}

/// See [`Path`](super::solids::Path).
fn path(cloth: &Cloth, set: &Set, seconds: f32) -> Vec<Aabb> {
    let (metres, moving) = (set.unit().metres(), cloth.positions().iter().zip(cloth.velocities()));
    let swept = moving
        .map(|(&at, speed)| Aabb::from_points([at, at + seconds * speed].map(|p| p / metres)));
    let swept: Vec<Aabb> = swept.map(|it| it.padded(CONTACT_ROOM / metres)).collect();
    let mut boxes = Vec::new();
    for piece in cloth.pieces() {
        let corner = |vertex: u32| swept[piece.vertices.start + vertex as usize];
        boxes.extend(piece.mesh.triangles().iter().map(|it| Aabb::from_iter(it.map(corner))));
    }
    boxes
}

impl Set {
    /// A box round each triangle of the cloth, as it lies in `folds`.
    fn boxes(&self, folds: &Folds) -> Vec<Aabb> {
        let (mut boxes, room) = (Vec::new(), CONTACT_ROOM / self.unit().metres());
        for binding in &self.bindings {
            let shape = binding.shape(self, folds);
            let triangles = binding.rest.triangles().iter().map(|it| it.map(|v| shape[v as usize]));
            boxes.extend(triangles.map(|corners| Aabb::from_points(corners).padded(room)));
        }
        boxes
    }
}

impl Stage {
    /// Simulates one frame to its end, and leaves writing the cloth into the scene to the next
    /// [`step`](Self::step). That saves time where no frame but the last is wanted.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub async fn step_unseen(&mut self) -> Result<()> {
        let Self { set, simulation: Some(simulation), .. } = self else { return Ok(()) };
        set.animate(FRAME)?;
        simulation.advance(set)?;
        simulation.unpublished |= !simulation.cloth.is_current();
        simulation.cloth.catch_up().await;
        Ok(())
    }

    /// See [`Cloth::hurry_to_rest`].
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hurry_to_rest(&mut self, progress: impl FnMut(u32)) -> Result<u32> {
        let is_quiet = self.seconds_to_last_cue() == 0.0;
        let Some(simulation) = self.simulation.as_mut().filter(|_| is_quiet) else { return Ok(0) };
        // A draft falls within one call, and could leave the solids that are near behind.
        let Solids { seen, vicinity, .. } = &simulation.solids;
        if *seen != Some(self.set.scene.revision()) || !vicinity.is_everywhere() {
            return Ok(0);
        }
        let frames = simulation.cloth.hurry_to_rest(&simulation.solids.colliders, progress);
        simulation.unpublished |= frames > 0;
        self.step(0.0).map(|_| frames)
    }
}
