//! Laying the model, the state, the holds and the obstacles out as the shaders read them.

use bytemuck::Pod;
use glam::Vec3;

use super::source::{
    FrameParams, HALF_SPACE_WORDS, HOLD_GIVES_WAY, HOLD_IS_LAST, PULL_SIZE, QUAD_SIZE, Sections,
    TILE_SLOTS,
};
use crate::colliders::Obstacles;
use crate::error::Error;
use crate::solver::frame::Frame;
use crate::solver::holds::{Holds, Kind};
use crate::solver::state::State;
use crate::topology::untangle::{Escapes, PASSAGES};
use crate::topology::{Incidence, Model, Quad, Tile, hinges};
use crate::tree::LANES;

const NONE: u32 = u32::MAX;
/// Sixteen by sixteen on a grid, which with its halo fills about two thirds of a tile's slots.
const TILE_PARTICLES: usize = 256;

/// Arrays of words, each starting on a vector of four.
#[derive(Default)]
pub(super) struct Arena(pub Vec<u32>);

impl Arena {
    /// Returns the index of the array's first vector.
    fn add<T: Pod>(&mut self, items: impl IntoIterator<Item = T>) -> u32 {
        let first = self.0.len() as u32 / 4;
        for item in items {
            self.0.extend_from_slice(bytemuck::cast_slice(&[item]));
        }
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        first
    }

    fn zeros(&mut self, vectors: usize) -> u32 {
        self.add(std::iter::repeat_n([0_u32; 4], vectors))
    }

    fn incidence(&mut self, incidence: &Incidence) -> (u32, u32) {
        (self.add(incidence.starts.iter().copied()), self.add(incidence.uses.iter().copied()))
    }
}

fn bits(values: [f32; 4]) -> [u32; 4] {
    values.map(f32::to_bits)
}

fn vector(v: Vec3) -> [f32; 4] {
    v.extend(0.0).to_array()
}

/// Returns the arena and the number of tiles.
pub(super) fn model(frame: &Frame, at: &mut Sections) -> Result<(Arena, u32), Error> {
    let (model, mut arena) = (&frame.model, Arena::default());
    at.particles = model.spare();
    at.masses = arena.add(model.mass.iter().copied());
    at.materials = arena.add(
        model
            .materials
            .iter()
            .map(|s| [s.collider_gap, s.self_gap, s.friction.sliding, s.friction.sticking]),
    );
    at.vertices = arena
        .add(model.vertices.iter().map(|vertex| 2 * vertex.particle + u32::from(vertex.flipped)));

    at.triangle_count = model.triangles.len() as u32;
    let triangles = model.triangles.iter().zip(&model.owned_features);
    at.triangles = arena.add(triangles.map(|(&[a, b, c], &owned)| [a, b, c, owned.into()]));
    (at.triangle_starts, at.triangle_uses) = arena.incidence(&model.triangles_at);
    let ends = model.neighbours.iter().scan(0, |end, leaves| {
        *end += leaves.len() as u32;
        Some(*end)
    });
    at.neighbour_starts = arena.add([0].into_iter().chain(ends));
    let neighbours = model.neighbours.iter().flatten();
    at.neighbours =
        arena.add(neighbours.flat_map(|n| {
            [n.leaf].into_iter().chain(bytemuck::cast::<_, [u32; LANES / 2]>(n.near))
        }));

    at.quads = arena.add(model.quads.iter().map(quad_record));
    (at.quad_starts, at.quad_uses) = arena.incidence(&model.quads_at);

    at.hinge_count = model.hinges.len() as u32;
    at.hinges = arena.add(model.hinges.iter().map(|hinge| {
        let [stiffness, viscosity] = frame.schedule.hinge_gains(hinge);
        [hinge.particles, bits([hinge.rest_angle, stiffness, viscosity, hinge.leverage])]
    }));
    let hinges_at =
        Incidence::of(model.rest.len(), model.hinges.iter().map(|hinge| hinge.particles));
    (at.hinge_starts, at.hinge_uses) = arena.incidence(&hinges_at);

    at.pressures = arena.add(model.pressures.iter().copied());
    at.ties = arena.add(
        model
            .ties
            .iter()
            .map(|tie| [tie.particles, frame.schedule.tie_gains(tie).map(f32::to_bits)]),
    );
    let ties_at = Incidence::of(model.rest.len(), model.ties.iter().map(|tie| tie.particles));
    (at.tie_starts, at.tie_uses) = arena.incidence(&ties_at);

    let tiles = tiles(model)?;
    add_tiles(model, &tiles, &mut arena, at);
    Ok((arena, tiles.len() as u32))
}

fn quad_record(quad: &Quad) -> [[u32; 4]; QUAD_SIZE as usize] {
    let [first, second] = quad.halves;
    let [first_yarns, second_yarns] =
        quad.halves.map(|half| bits([half.warp.x, half.warp.y, half.weft.x, half.weft.y]));
    let fabric = bits(quad.compliance.extend(quad.strain_limit).to_array());
    [
        quad.particles,
        first_yarns,
        second_yarns,
        fabric,
        bits([first.area, second.area, quad.rest_shear, quad.mass]),
    ]
}

/// Tiles small enough for workgroup memory.
fn tiles(model: &Model) -> Result<Vec<Tile>, Error> {
    let count = model.rest.len();
    let runs = (0..count).step_by(TILE_PARTICLES).rev();
    let mut pending: Vec<_> = runs.map(|first| first..count.min(first + TILE_PARTICLES)).collect();
    let mut tiles = Vec::new();
    while let Some(run) = pending.pop() {
        let tile = Tile::new(model, run.clone(), |_| true);
        if run.len() + tile.halo.len() < TILE_SLOTS as usize {
            tiles.push(tile);
        } else if run.len() > 1 {
            let middle = run.start.midpoint(run.end);
            pending.extend([middle..run.end, run.start..middle]);
        } else {
            return Err(Error::Gpu("hundreds of triangles meet at one vertex".into()));
        }
    }
    Ok(tiles)
}

fn add_tiles(model: &Model, tiles: &[Tile], arena: &mut Arena, at: &mut Sections) {
    let (mut records, mut halos, mut color_starts, mut entries) =
        (Vec::new(), Vec::new(), vec![0], Vec::new());
    for tile in tiles {
        let slot = |particle: u32| match tile.halo.binary_search(&particle) {
            Ok(place) => (tile.owned.len() + place) as u32,
            Err(_) if particle == model.spare() => TILE_SLOTS - 1,
            Err(_) => particle - tile.owned.start as u32,
        };
        let first_color = color_starts.len() - 1;
        for color in tile.quads.chunk_by(|&a, &b| model.quads[a].color == model.quads[b].color) {
            entries.extend(color.iter().map(|&quad| {
                let [a, b, c, d] = model.quads[quad].particles.map(slot);
                [quad as u32, a | b << 16, c | d << 16, 0]
            }));
            color_starts.push(entries.len() as u32);
        }
        let colors = color_starts.len() - 1 - first_color;
        records.push(
            [
                tile.owned.start,
                tile.owned.len(),
                halos.len(),
                tile.halo.len(),
                first_color,
                colors,
                0,
                0,
            ]
            .map(|n| n as u32),
        );
        halos.extend_from_slice(&tile.halo);
    }
    at.tiles = arena.add(records);
    at.halos = arena.add(halos);
    at.color_starts = arena.add(color_starts);
    at.tile_quads = arena.add(entries);
}

/// The state as an even-numbered substep would have left it.
pub(super) fn state(frame: &Frame, state: &State, at: &mut Sections) -> Arena {
    let (model, dt, mut arena) = (&frame.model, frame.schedule.substep(), Arena::default());
    let count = model.rest.len();
    let particles = state.positions.iter().zip(&state.velocities);
    at.motion = arena.add(
        particles.map(|(&position, &velocity)| [position, Vec3::ZERO, -velocity * dt].map(vector)),
    );
    arena.zeros(3 + 3 * (count + 1));
    at.last_moves = arena.zeros(count);
    at.pushes = arena.add(std::iter::repeat_n(vector(frame.settings.gravity * (dt * dt)), count));
    at.kicks = arena.zeros(count);
    at.grips = arena.zeros(count);
    at.slips = arena.zeros(count);
    at.contact_pushes = arena.zeros(count);
    at.hinge_forces = arena.add(model.hinges.iter().map(|hinge| {
        let angle =
            hinges::angle(hinge.particles.map(|particle| state.positions[particle as usize]));
        [[0.0, 0.0, 0.0, angle], [0.0; 4], [0.0; 4]]
    }));
    at.mirror = arena.zeros(2 * (count + 1));
    if frame.settings.self_collision {
        at.paths = arena.zeros(2 * count);
        at.path_timing = arena.zeros(2);
        let parents = model.triangles.len().div_ceil(LANES * LANES);
        for (start, boxes) in
            at.boxes.iter_mut().zip([model.triangles.len(), parents * LANES, parents])
        {
            *start = arena.zeros(2 * boxes);
        }
    }
    arena
}

/// Per particle and the spare: inverse mass, the tether's pin and length, and the first hold.
pub(super) fn ties(holds: &Holds) -> Vec<[u32; 4]> {
    let tie = |(particle, inverse_mass): (usize, &f32)| {
        let tether = holds.tethers.get(particle).copied().flatten();
        let (pin, length) = tether.map_or((NONE, 0.0), |tether| (tether.source, tether.distance));
        [inverse_mass.to_bits(), pin, length.to_bits(), NONE]
    };
    let mut ties: Vec<_> = holds.inverse_mass.iter().enumerate().map(tie).collect();
    let first = ties.len();
    for (index, &(particle, _)) in holds.all.keys().enumerate().rev() {
        ties[particle as usize][3] = (first + 2 * index) as u32;
    }
    ties
}

/// What follows the [`ties`]: each hold's target at both ends of the frame.
pub(super) fn targets(holds: &Holds) -> impl Iterator<Item = [u32; 4]> {
    let next = holds.all.keys().skip(1).map(|key| key.0).chain([NONE]);
    holds.all.iter().zip(next).flat_map(|((&(particle, kind), hold), next)| {
        let flags = HOLD_GIVES_WAY * u32::from(kind != Kind::Leash)
            + HOLD_IS_LAST * u32::from(next != particle);
        let [x, y, z, _] = bits(vector(hold.to));
        [bits(hold.from.extend(hold.slack).to_array()), [x, y, z, flags]]
    })
}

/// What follows the [`targets`] while anything is crossed: each particle's escape, and the pulls.
pub(super) fn escapes(frame: &Frame, params: &mut FrameParams, first: usize) -> Vec<[u32; 4]> {
    let Escapes { pulls, passages, passing } = &frame.escapes;
    let count = if frame.escapes.is_empty() { 0 } else { (PASSAGES + 1) * frame.model.rest.len() };
    let mut records = vec![[0; 4]; count];
    for (record, passages) in records.chunks_mut(PASSAGES + 1).zip(passages) {
        record[..PASSAGES].copy_from_slice(bytemuck::cast_slice(passages));
    }
    passing
        .iter()
        .for_each(|&particle| records[(PASSAGES + 1) * particle as usize + PASSAGES][0] = 1);
    records.extend(pulls.iter().flat_map(|pull| -> [_; PULL_SIZE as usize] {
        let way = pull.direction.extend(pull.speed);
        let surface = pull.surface_velocity.extend(pull.strength);
        [pull.particles, bits(pull.weights), bits(way.into()), bits(surface.into())]
    }));
    [params.escapes, params.pulls, params.pull_count] =
        [if count > 0 { first } else { 0 }, first + count, pulls.len()].map(|n| n as u32);
    records
}

pub(super) fn obstacles(obstacles: &Obstacles, params: &mut FrameParams) -> Vec<f32> {
    let mut floats: Vec<f32> = Vec::new();
    for leaf in (0..obstacles.facets.len()).map(|leaf| obstacles.leaf(leaf)) {
        floats.extend_from_slice(bytemuck::cast_slice(bytemuck::bytes_of(leaf.facets)));
        floats.extend_from_slice(leaf.motion.0.as_flattened().as_flattened());
    }
    for (start, nodes) in
        params.level_starts.as_flattened_mut().iter_mut().zip(&obstacles.tree.levels)
    {
        *start = floats.len() as u32;
        floats.extend_from_slice(bytemuck::cast_slice(nodes));
    }
    params.plane_start = floats.len() as u32;
    for plane in &obstacles.planes {
        let halves = [plane.normal.extend(plane.offset), plane.motion.extend(plane.friction.0)];
        floats.extend(bytemuck::cast::<_, [f32; HALF_SPACE_WORDS]>(halves));
    }
    params.levels = obstacles.tree.levels.len() as u32;
    params.facets = (obstacles.facets.len() * LANES) as u32;
    params.planes = obstacles.planes.len() as u32;
    floats
}
