// The background, where the clear colour cannot serve.

@fragment
fn sky(in: Screen) -> @location(0) vec4f {
    if frame.background.a > 0.0 {
        return color_output(frame.background.rgb, 1.0);
    }
    return light_output(environment(-to_eye(unproject(in.uv, 0.0)), 0.0), 1.0);
}
