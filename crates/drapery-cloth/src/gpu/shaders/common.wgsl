// Buffers and accessors. WebGPU allows a shader eight storage buffers, so arrays share them, and
// `Sections` says where each begins.

@group(0) @binding(0) var<uniform> frame: FrameParams;
@group(0) @binding(1) var<uniform> at: Sections;
@group(0) @binding(2) var<uniform> moment: Moment;
@group(0) @binding(3) var<storage, read> model: array<vec4u>;
@group(0) @binding(4) var<storage, read> holds: array<vec4u>;
@group(0) @binding(5) var<storage, read> obstacles: array<f32>;
@group(0) @binding(6) var<storage, read_write> state: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> pairs: array<vec4u>;
@group(0) @binding(9) var<storage, read_write> probes: array<vec4f>;

struct Moment {
    substep: u32,
    // Of the guards between layers.
    round: u32,
}

const TINY = 1e-30;
const HUGE = 1e30;
const NONE = 0xffffffffu;

// The counters of the whole cloth, and then those of each particle.
const PAIR_COUNT = 0u;
const SURVEY_DUE = 1u;
const FASTEST = 2u; // and the next, by turns
const FENCED = 4u; // by round, the last substep in which it shortened a move
const NUDGE = 0u; // x, y, z
const LONGEST_NUDGE = 3u;
const ESCAPING = 4u;
const CUT = 5u; // as each round finds it, so that none depends on the order of its threads

fn counter(particle: u32, which: u32) -> u32 {
    return CLOTH_COUNTERS + PARTICLE_COUNTERS * particle + which;
}

// Substeps since the start.
fn now() -> u32 {
    return frame.clock + moment.substep + 1u;
}

fn phase() -> f32 {
    return f32(moment.substep) / f32(frame.substeps);
}

fn floats(index: u32) -> vec4f {
    return bitcast<vec4f>(model[index]);
}

fn word(section: u32, index: u32) -> u32 {
    return model[section + index / 4u][index % 4u];
}

// The range of `4 * element + corner` words in which a particle's uses are listed.
fn uses(starts: u32, particle: u32) -> vec2u {
    return vec2(word(starts, particle), word(starts, particle + 1u));
}

fn inverse_mass(particle: u32) -> f32 {
    return bitcast<f32>(holds[particle].x);
}

// Collider gap, layer gap, static and sliding friction.
fn skin(particle: u32) -> vec4f {
    return floats(at.skins + particle);
}

// Position, move and remainder. Tiles read one copy while they write the other.
fn motion_at(particle: u32, time: u32) -> u32 {
    return at.motion + 3u * ((time & 1u) * (at.particles + 1u) + particle);
}

fn position_of(particle: u32) -> vec3f {
    return state[motion_at(particle, now())].xyz;
}

fn move_of(particle: u32) -> vec3f {
    return state[motion_at(particle, now()) + 1u].xyz;
}

fn last_move_of(particle: u32) -> vec3f {
    return state[at.last_moves + particle].xyz;
}

struct Settled {
    position: vec3f,
    remainder: vec3f,
    last_move: vec3f,
}

// Where the last substep left a particle, after the guards had their say.
fn settled(particle: u32) -> Settled {
    let index = motion_at(particle, now() - 1u);
    let start = state[index].xyz;
    let step = state[index + 1u].xyz * (1.0 - cut(particle, GUARD_ROUNDS));
    // A compiler may simplify (a + b) - a to b, unless the sum passes through something unknown.
    let end = bitcast<vec3f>(bitcast<vec3u>(start + step) | vec3(frame.zero));
    return Settled(end, step - (end - start), step - state[index + 2u].xyz);
}

// The share of its move that a particle may not make, as a round of guards finds it.
fn cut(particle: u32, round: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&counters[counter(particle, CUT + round)]));
}

// From a round on, lets it make no more than `share`. Non-negative floats sort like their bits.
fn allow(particle: u32, share: f32, first_round: u32) {
    for (var round = min(first_round, GUARD_ROUNDS); round <= GUARD_ROUNDS; round++) {
        atomicMax(&counters[counter(particle, CUT + round)], bitcast<u32>(1.0 - saturate(share)));
    }
}

// A quad's particles. A lone triangle is a quad with two corners in one place.
fn quad_corners(quad: u32) -> vec4u {
    let corners = model[at.quads + QUAD_SIZE * quad];
    return vec4(corners.xyz, select(corners.w, corners.x, corners.w == at.particles));
}

fn length2(v: vec3f) -> f32 {
    return dot(v, v);
}

fn unit(v: vec3f) -> vec3f {
    return v / (length(v) + TINY);
}

fn shortened(v: vec3f, longest: f32) -> vec3f {
    let size = length(v);
    return select(v, v * (longest / (size + TINY)), size > longest);
}

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn most(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

struct Bounds {
    low: vec3f,
    high: vec3f,
}

fn merged(a: Bounds, b: Bounds) -> Bounds {
    return Bounds(min(a.low, b.low), max(a.high, b.high));
}

fn overlap(a: Bounds, b: Bounds) -> bool {
    return all(a.low <= b.high) && all(b.low <= a.high);
}
