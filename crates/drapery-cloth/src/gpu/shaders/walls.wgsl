// Finding a probe's walls: the counterpart of cpu/walls.rs. With no room for a list of nearby
// triangles, it walks the tree once for each wall.

struct Wall {
    normal: vec3f,
    offset: f32,
    surface_move: vec3f,
    fence: f32,
    weights: vec3f,
    spare: f32,
    from_behind: bool,
}

struct Facet {
    corners: mat3x3f,
    // Per substep.
    motion: mat3x3f,
    radius: f32,
}

// The nearest points of a probe and a facet.
struct Meeting {
    offset: vec3f,
    ours: vec3f,
    theirs: vec3f,
}

struct Found {
    walls: array<Wall, WALLS>,
    facets: array<u32, WALLS>,
    count: u32,
    reach: f32,
    moving: bool,
    crossing: bool,
}

var<private> found: Found;

fn obstacle_vector(first: u32, stride: u32) -> vec3f {
    return vec3(obstacles[first], obstacles[first + stride], obstacles[first + 2u * stride]);
}

fn facet_at(index: u32) -> Facet {
    let first = index / LANES * 19u * LANES + index % LANES;
    var facet: Facet;
    for (var k = 0u; k < 3u; k++) {
        let motion = obstacle_vector(first + (9u + 3u * k) * LANES, LANES);
        facet.corners[k] = obstacle_vector(first + 3u * k * LANES, LANES) + phase() * motion;
        facet.motion[k] = motion / f32(frame.substeps);
    }
    facet.radius = obstacles[first + 18u * LANES];
    return facet;
}

// Level 0 is the facets.
fn obstacle_box(level: u32, index: u32) -> Bounds {
    let first = frame.level_starts[level / 4u][level % 4u] + index / LANES * 6u * LANES + index % LANES;
    return Bounds(obstacle_vector(first, LANES), obstacle_vector(first + 3u * LANES, LANES));
}

fn is_hidden(index: u32, facet: Facet) -> bool {
    for (var k = 0u; k < found.count; k++) {
        let wall = found.walls[k];
        let gain = max(wall.normal * facet.motion - dot(wall.normal, wall.surface_move), vec3(0.0));
        let top = most(wall.normal * facet.corners + gain * f32(MOVING_WALL_LIFE)) + facet.radius;
        if index == found.facets[k] || top <= wall.offset + 0.5 * wall.fence {
            return true;
        }
    }
    return false;
}

// No more than the distance between two triangles: how far `theirs` is from the prism over `ours`.
fn lower_bound(ours: mat3x3f, theirs: mat3x3f) -> f32 {
    let normal = unit(cross(ours[1] - ours[0], ours[2] - ours[0]));
    let heights = normal * theirs - dot(normal, ours[0]);
    var beside = 0.0;
    for (var k = 0u; k < 3u; k++) {
        let outward = unit(cross(ours[(k + 1u) % 3u] - ours[k], normal));
        beside = max(beside, least(outward * theirs) - dot(outward, ours[k]));
    }
    return length(vec2(max(max(least(heights), -most(heights)), 0.0), beside));
}

fn corner_weights(k: u32, own: f32, next: f32) -> vec3f {
    var weights = vec3f();
    weights[k] = own;
    weights[(k + 1u) % 3u] = next;
    return weights;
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

// The nearest facet within `range` that no wall hides, or the first that the probe crosses.
fn nearest_facet(points: mat3x3f, corners: u32, range: f32) -> Nearest {
    let bounds = Bounds(min(points[0], min(points[1], points[2])), max(points[0], max(points[1], points[2])));
    var best = Nearest(NONE, HUGE, Meeting());
    let top = frame.levels - 1u;
    var level = top;
    var index = 0u;
    while index << (4u * level) < frame.facets {
        let margin = clamp(best.distance, 0.0, range);
        if overlap(Bounds(bounds.low - margin, bounds.high + margin), obstacle_box(level, index)) {
            if level > 0u {
                level--;
                index *= LANES;
                continue;
            }
            let facet = facet_at(index);
            let speed = sqrt(max(length2(facet.motion[0]), max(length2(facet.motion[1]), length2(facet.motion[2]))));
            found.moving |= speed > 0.0;
            let to_beat = min(best.distance, range + speed * f32(MOVING_WALL_LIFE));
            let bound = max(lower_bound(points, facet.corners), lower_bound(facet.corners, points));
            if bound - facet.radius < to_beat && !is_hidden(index, facet) {
                if bound <= 0.0 && corners == 3u && (pierces(points, facet.corners) || pierces(facet.corners, points)) {
                    found.crossing = true;
                    return Nearest(index, 0.0, Meeting());
                }
                let meeting = meet(points, corners, facet.corners);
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

// Fills `found`. A particle is a triangle with one corner, given three times.
fn find_walls(points: mat3x3f, corners: u32, gap: f32, reach: f32) {
    found = Found();
    found.reach = reach;
    loop {
        let nearest = nearest_facet(points, corners, reach + gap);
        if nearest.index == NONE {
            return;
        }
        let facet = facet_at(nearest.index);
        let face = unit(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]));
        if found.crossing {
            let heights = face * points;
            let deepest = vec3f(heights == vec3(least(heights)));
            let weights = deepest / dot(deepest, vec3(1.0));
            found.walls[0] = Wall(face, dot(face, facet.corners[0]), facet.motion * vec3(1.0 / 3.0), -HUGE, weights, 0.0, false);
            found.count = 1u;
            return;
        }
        if found.count == WALLS {
            found.reach = min(reach, 0.9 * max(nearest.distance, 0.0));
            return;
        }
        let meeting = nearest.meeting;
        let normal = select(unit(meeting.offset), face, length2(meeting.offset) < TINY);
        let fence = min(HARD_FENCE * gap, nearest.distance);
        let offset = dot(normal, points * meeting.ours) - nearest.distance;
        let spare = nearest.distance - fence;
        found.walls[found.count] = Wall(normal, offset, facet.motion * meeting.theirs, fence, meeting.ours, spare, dot(normal, face) < 0.0);
        found.facets[found.count] = nearest.index;
        found.count++;
    }
}
