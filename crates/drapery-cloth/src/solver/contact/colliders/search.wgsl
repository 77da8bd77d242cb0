// Finding contact planes: the counterpart of colliders/search.rs. With no room for a list of nearby
// triangles, it walks the tree once for each plane.

struct Plane {
    normal: vec3f,
    offset: f32,
    surface_move: vec3f,
    core: f32,
    weights: vec3f,
    spare: f32,
    friction: f32,
}

// A particle is a triangle with one corner, given three times.
struct Query {
    points: mat3x3f,
    corners: u32,
    gap: f32,
    reach: f32,
    carried: vec3f,
}

struct Facet {
    corners: mat3x3f,
    // Per substep.
    motion: mat3x3f,
    radius: f32,
    friction: f32,
}

// The nearest points of the cloth and a facet.
struct Meeting {
    offset: vec3f,
    ours: vec3f,
    theirs: vec3f,
}

struct Found {
    planes: array<Plane, MOST_PLANES>,
    facets: array<u32, MOST_PLANES>,
    count: u32,
    reach: f32,
    // The move of the facet that seems nearest, and how near that is.
    carried: vec3f,
    nearest: f32,
    // The farthest that any facet moves apart from the query's own `carried`.
    deformation: f32,
    life: f32,
    crossed: bool,
}

var<private> found: Found;

fn obstacle_vector(first: u32, stride: u32) -> vec3f {
    return vec3(obstacles[first], obstacles[first + stride], obstacles[first + 2u * stride]);
}

fn facet_corners(first: u32) -> mat3x3f {
    return mat3x3f(obstacle_vector(first, LANES), obstacle_vector(first + 3u * LANES, LANES), obstacle_vector(first + 6u * LANES, LANES));
}

fn facet_at(index: u32) -> Facet {
    let first = index / LANES * FACETS_WORDS + index % LANES;
    let motion = facet_corners(first + FACETS_MOTION);
    let corners = facet_corners(first) + phase() * motion;
    return Facet(corners, motion * (1.0 / f32(frame.substeps)), obstacles[first + FACETS_RADIUS], obstacles[first + FACETS_FRICTION]);
}

// Level 0 is the facets.
fn obstacle_box(level: u32, index: u32) -> Bounds {
    let first = frame.level_starts[level / 4u][level % 4u] + index / LANES * 6u * LANES + index % LANES;
    return Bounds(obstacle_vector(first, LANES), obstacle_vector(first + 3u * LANES, LANES));
}

fn substeps_left() -> f32 {
    return f32(frame.substeps - moment.substep);
}

// The substeps for which planes hold among facets that close in at this speed.
fn life_at(speed: f32, reach: f32) -> f32 {
    return floor(clamp(DEFORMATION_REACH * reach / (speed + TINY), 1.0, substeps_left()));
}

fn is_hidden(index: u32, facet: Facet) -> bool {
    for (var k = 0u; k < found.count; k++) {
        let plane = found.planes[k];
        let gain = max(plane.normal * facet.motion - dot(plane.normal, plane.surface_move), vec3(0.0));
        let top = most(plane.normal * facet.corners + gain * min(found.life, substeps_left())) + facet.radius;
        if index == found.facets[k] || top <= plane.offset + 0.5 * plane.core {
            return true;
        }
    }
    return false;
}

// No more than the distance between two triangles: how far `theirs` is from the prism over `ours`.
fn lower_bound(ours: mat3x3f, theirs: mat3x3f) -> f32 {
    let face = cross(ours[1] - ours[0], ours[2] - ours[0]);
    let is_thin = length2(face) <= THIN * length2(ours[1] - ours[0]) * length2(ours[2] - ours[0]);
    let normal = select(unit(face), vec3f(), is_thin);
    let heights = normal * theirs - dot(normal, ours[0]);
    var beside = 0.0;
    for (var k = 0u; k < 3u; k++) {
        let outward = unit(cross(ours[(k + 1u) % 3u] - ours[k], normal));
        beside = max(beside, least(outward * theirs) - dot(outward, ours[k]));
    }
    return length(vec2(max(max(least(heights), -most(heights)), 0.0), beside));
}

fn corner_weights(k: u32, own: f32, next: f32) -> vec3f {
    return own * vec3f(vec3(k) == vec3(0u, 1u, 2u)) + next * vec3f(vec3(k) == vec3(2u, 0u, 1u));
}

fn nearer(a: Meeting, b: Meeting) -> Meeting {
    if length2(b.offset) < length2(a.offset) {
        return b;
    }
    return a;
}

fn meet(ours: mat3x3f, corners: u32, theirs: mat3x3f) -> Meeting {
    var best = Meeting(vec3(1e15), vec3f(), vec3f());
    for (var i = 0u; i < corners; i++) {
        let ours_on = vertex_face(ours[i], theirs[0], theirs[1], theirs[2]);
        best = nearer(best, Meeting(ours_on.offset, corner_weights(i, 1.0, 0.0), -ours_on.weights.yzw));
    }
    for (var i = 0u; i < 3u && corners == 3u; i++) {
        let theirs_on = vertex_face(theirs[i], ours[0], ours[1], ours[2]);
        best = nearer(best, Meeting(-theirs_on.offset, -theirs_on.weights.yzw, corner_weights(i, 1.0, 0.0)));
        for (var j = 0u; j < 3u; j++) {
            let edges = edge_edge(ours[i], ours[(i + 1u) % 3u], theirs[j], theirs[(j + 1u) % 3u]);
            let w = abs(edges.weights);
            best = nearer(best, Meeting(edges.offset, corner_weights(i, w.x, w.y), corner_weights(j, w.z, w.w)));
        }
    }
    return best;
}

struct Nearest {
    index: u32,
    distance: f32,
    meeting: Meeting,
}

// The nearest facet in range that no plane hides, or the first that the query crosses.
fn nearest_facet(query: Query) -> Nearest {
    let points = query.points;
    let swept = query.carried * substeps_left();
    let low = min(points[0], min(points[1], points[2])) + min(swept, vec3f());
    let high = max(points[0], max(points[1], points[2])) + max(swept, vec3f());
    let range = query.reach + query.gap;
    var best = Nearest(NONE, HUGE, Meeting());
    let top = frame.levels - 1u;
    var level = top;
    var index = 0u;
    while index << (4u * level) < frame.facets {
        let margin = clamp(best.distance, 0.0, range);
        if overlap(Bounds(low - margin, high + margin), obstacle_box(level, index)) {
            if level > 0u {
                level--;
                index *= LANES;
                continue;
            }
            let facet = facet_at(index);
            let speed = most(vec3(distance(facet.motion[0], query.carried), distance(facet.motion[1], query.carried), distance(facet.motion[2], query.carried)));
            let bound = max(lower_bound(points, facet.corners), lower_bound(facet.corners, points));
            found.deformation = max(found.deformation, speed);
            if found.count == 0u && bound - facet.radius < found.nearest {
                found.nearest = bound - facet.radius;
                found.carried = facet.motion[0];
            }
            let to_beat = min(best.distance, range + speed * life_at(speed, query.reach));
            if bound - facet.radius < to_beat && !is_hidden(index, facet) {
                if bound <= 0.0 && query.corners == 3u && (pierces(points, facet.corners) || pierces(facet.corners, points)) {
                    found.crossed = true;
                    return Nearest(NONE, 0.0, Meeting());
                }
                let meeting = meet(points, query.corners, facet.corners);
                if length(meeting.offset) - facet.radius < to_beat {
                    best = Nearest(index, length(meeting.offset) - facet.radius, meeting);
                }
            }
        }
        index++;
        while index % LANES == 0u && level < top {
            level++;
            index /= LANES;
        }
    }
    return best;
}

// Fills `found`.
fn find_planes(query: Query) {
    // With nothing near, the anchors may as well go with the cloth.
    found = Found(array<Plane, MOST_PLANES>(), array<u32, MOST_PLANES>(), 0u, query.reach, frame.drift.xyz, HUGE, 0.0, HUGE, false);
    loop {
        let nearest = nearest_facet(query);
        let spread = found.deformation + distance(query.carried, found.carried);
        if spread > 0.0 || any(found.carried != vec3f()) {
            found.life = life_at(spread, query.reach);
        }
        if found.crossed {
            found.count = 0u;
            found.reach = UNBOUNDED;
            found.life = f32(CROSSED_LIFE);
        }
        if nearest.index == NONE {
            return;
        }
        if found.count == MOST_PLANES {
            found.reach = min(query.reach, max(0.9 * nearest.distance, CROWDED_REACH * query.gap));
            return;
        }
        let facet = facet_at(nearest.index);
        let meeting = nearest.meeting;
        let face = unit(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]));
        let normal = select(unit(meeting.offset), face, length2(meeting.offset) < TINY);
        let core = min(HARD_CORE * query.gap, nearest.distance);
        let offset = dot(normal, query.points * meeting.ours) - nearest.distance;
        found.planes[found.count] = Plane(normal, offset, facet.motion * meeting.theirs, core, meeting.ours, nearest.distance - core, facet.friction);
        found.facets[found.count] = nearest.index;
        found.count++;
    }
}
