// Lines of constant width on screen, with round ends. A dot is a line of no length.

struct Stroke {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
}

struct Ink {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) radius: f32,
}

// Slides `end` towards `other` until it is past the near plane.
fn clipped(end: vec4f, other: vec4f) -> vec4f {
    let outside = end.z - end.w * 0.999;
    let along = outside / max(outside - (other.z - other.w * 0.999), 1e-20);
    return mix(end, other, saturate(along));
}

@vertex
fn stroke_corner(@builtin(vertex_index) index: u32, stroke: Stroke) -> Ink {
    let first = frame.clip_from_world * vec4f(lifted(stroke.start - frame.origin), 1.0);
    let last = frame.clip_from_world * vec4f(lifted(stroke.end - frame.origin), 1.0);
    let a = clipped(first, last);
    let b = clipped(last, first);
    let half_screen = frame.viewport * vec2f(0.5, -0.5);
    let ends = vec4f(a.xy / a.w * half_screen, b.xy / b.w * half_screen);
    let along = normalize(ends.zw - ends.xy + vec2f(1e-3, 0.0));

    let corner = vec2f(f32(index >> 1u), f32(index & 1u)) * 2.0 - 1.0;
    let offset = (along * corner.x + vec2f(-along.y, along.x) * corner.y) * (0.5 * stroke.width + 1.0);
    let end = select(a, b, corner.x > 0.0);
    let position = vec4f(end.xy + offset / half_screen * end.w, max(end.z, 0.0), end.w);
    return Ink(position, ends + 0.5 * frame.viewport.xyxy, stroke.color, 0.5 * stroke.width);
}

@fragment
fn ink(in: Ink) -> @location(0) vec4f {
    let along = in.ends.zw - in.ends.xy;
    let offset = in.pixel.xy - in.ends.xy;
    let away = length(offset - along * saturate(dot(offset, along) / max(dot(along, along), 1e-6)));
    var alpha = in.color.a * saturate(in.radius + 0.5 - away);
#if HIDDEN
    alpha *= 0.25;
#endif
    return color_output(in.color.rgb, alpha);
}
