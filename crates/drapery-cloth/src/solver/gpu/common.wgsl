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
@group(0) @binding(9) var<storage, read_write> caches: array<vec4f>;

struct Moment {
    substep: u32,
}

const TINY = 1e-30;
const HUGE = 1e30;
const NONE = 0xffffffffu;

fn counter(particle: u32, which: u32) -> u32 {
    return CLOTH_COUNTERS + PARTICLE_COUNTERS * particle + which;
}

// Reads a counter and clears it.
fn take(index: u32) -> u32 {
    return atomicExchange(&counters[index], 0u);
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

fn inverse_masses(particles: vec4u) -> vec4f {
    return vec4(inverse_mass(particles.x), inverse_mass(particles.y), inverse_mass(particles.z), inverse_mass(particles.w));
}

// The gaps to colliders and to cloth, and the friction when sliding and when stuck.
fn material(particle: u32) -> vec4f {
    return floats(at.materials + particle);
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

fn positions_of(particles: vec4u) -> mat4x3f {
    return mat4x3f(position_of(particles.x), position_of(particles.y), position_of(particles.z), position_of(particles.w));
}

fn moves_of(particles: vec4u) -> mat4x3f {
    return mat4x3f(move_of(particles.x), move_of(particles.y), move_of(particles.z), move_of(particles.w));
}

fn last_moves_of(particles: vec4u) -> mat4x3f {
    return mat4x3f(last_move_of(particles.x), last_move_of(particles.y), last_move_of(particles.z), last_move_of(particles.w));
}

struct Settled {
    position: vec3f,
    remainder: vec3f,
    last_move: vec3f,
}

// Where the last substep left a particle.
fn settled(particle: u32) -> Settled {
    return settled_after(particle, now() - 1u);
}

// The same for that substep or, as its moves now stand, for this one.
fn settled_after(particle: u32, time: u32) -> Settled {
    let index = motion_at(particle, time);
    let start = state[index].xyz;
    let step = state[index + 1u].xyz;
    // A compiler may simplify (a + b) - a to b, unless the sum passes through something unknown.
    let end = bitcast<vec3f>(bitcast<vec3u>(start + step) | vec3(frame.zero));
    return Settled(end, step - (end - start), step - state[index + 2u].xyz);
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
