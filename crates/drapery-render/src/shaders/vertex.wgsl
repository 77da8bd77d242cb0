// Morphs, skins and places a mesh's vertices.

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The rows of the instance's world matrix.
    @location(2) row_x: vec4f,
    @location(3) row_y: vec4f,
    @location(4) row_z: vec4f,
    // Where the instance's joints and morph weights start in `poses`, and how many weights.
    @location(5) pose: vec3u,
#if TANGENTS
    @location(6) tangent: vec4f,
#endif
#if COLORS
    @location(7) color: vec4f,
#endif
#if UV0
    @location(8) uv0: vec2f,
#endif
#if UV1
    @location(9) uv1: vec2f,
#endif
#if UV2
    @location(10) uv2: vec2f,
#endif
#if UV3
    @location(11) uv3: vec2f,
#endif
}

struct Fragment {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
#if NORMALS
    @location(1) normal: vec3f,
#endif
#if TANGENTS
    @location(2) tangent: vec4f,
#endif
#if COLORS
    @location(3) color: vec4f,
#endif
#if UV0
    @location(4) uv0: vec2f,
#endif
#if UV1
    @location(5) uv1: vec2f,
#endif
#if UV2
    @location(6) uv2: vec2f,
#endif
#if UV3
    @location(7) uv3: vec2f,
#endif
#if TRANSMISSION
    @location(8) scale: f32,
#endif
}

struct Point {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

// Applies the affine map whose rows are the columns of `rows`. Normals go by the cofactors, which
// need no inverse and so survive a flattened axis.
fn transformed(rows: mat3x4f, point: Point) -> Point {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    return Point(
        vec4f(point.position, 1.0) * rows,
        unit(point.normal * cofactors) * handedness,
        vec4f(unit(vec4f(point.tangent.xyz, 0.0) * rows), point.tangent.w * handedness),
    );
}

#if DEFORMED
// WebGL2 has no storage buffers, so arrays come as textures. See deform.rs for their layout.
@group(0) @binding(2) var poses: texture_2d<f32>;
@group(2) @binding(0) var shape: texture_2d<f32>;

fn pose_at(index: u32) -> vec4f {
    let width = textureDimensions(poses).x;
    return textureLoad(poses, vec2u(index % width, index / width), 0);
}

fn shape_at(index: u32) -> vec4f {
    let width = textureDimensions(shape).x;
    return textureLoad(shape, vec2u(index % width, index / width), 0);
}

fn deformed(in: Vertex, rest: Point) -> Point {
    let header = vec4u(shape_at(0u));
    let influences = header.x;
    let targets = header.y;
    let per_target = header.z;
    let first = 1u + in.index * (influences + targets * per_target);

    var point = rest;
    for (var i = 0u; i < in.pose.z; i++) {
        let morph = pose_at(in.pose.y + i);
        if u32(morph.x) < targets {
            let at = first + influences + u32(morph.x) * per_target;
            point.position += shape_at(at).xyz * morph.y;
            point.normal += shape_at(at + 1u).xyz * select(0.0, morph.y, per_target > 1u);
            point.tangent += shape_at(at + 2u) * select(0.0, morph.y, per_target > 2u);
        }
    }
    if influences == 0u || in.pose.x == 0u {
        return point;
    }
    var skin = mat3x4f();
    for (var i = 0u; i < influences; i++) {
        let pair = shape_at(first + i);
        skin += joint(in.pose.x, pair.x) * pair.y + joint(in.pose.x, pair.z) * pair.w;
    }
    return transformed(skin, point);
}

fn joint(first: u32, index: f32) -> mat3x4f {
    let at = first + 3u * u32(index);
    return mat3x4f(pose_at(at), pose_at(at + 1u), pose_at(at + 2u));
}
#endif

@vertex
fn vertex(in: Vertex) -> Fragment {
    var point = Point(in.position, in.normal, vec4f(0.0));
#if TANGENTS
    point.tangent = in.tangent;
#endif
#if DEFORMED
    point = deformed(in, point);
#endif
    let rows = mat3x4f(
        vec4f(in.row_x.xyz, in.row_x.w - frame.origin.x),
        vec4f(in.row_y.xyz, in.row_y.w - frame.origin.y),
        vec4f(in.row_z.xyz, in.row_z.w - frame.origin.z),
    );
    point = transformed(rows, point);
#if WIRE
    point.position = lifted(point.position);
#endif

    var out: Fragment;
    out.pixel = view.clip_from_world * vec4f(point.position, 1.0);
    out.position = point.position;
#if NORMALS
    out.normal = point.normal;
#endif
#if TANGENTS
    out.tangent = point.tangent;
#endif
#if COLORS
    out.color = in.color;
#endif
#if UV0
    out.uv0 = in.uv0;
#endif
#if UV1
    out.uv1 = in.uv1;
#endif
#if UV2
    out.uv2 = in.uv2;
#endif
#if UV3
    out.uv3 = in.uv3;
#endif
#if TRANSMISSION
    out.scale = length(vec3f(length(in.row_x.xyz), length(in.row_y.xyz), length(in.row_z.xyz))) / sqrt(3.0);
#endif
    return out;
}
