// Fragment stages that need only where a surface is, not how it looks.

fn cut_out(in: Fragment) {
#if MASK
    if base_color(in).a < material.alpha_cutoff {
        discard;
    }
#endif
#if BLEND
#if SOLID_PARTS
    let least = 0.99;
#else
    let least = 0.5;
#endif
    if base_color(in).a < least {
        discard;
    }
#endif
}

@fragment
fn depth(in: Fragment) {
    cut_out(in);
}

@fragment
fn silhouette(in: Fragment) -> @location(0) vec4f {
    cut_out(in);
    return vec4f(1.0);
}

// Blended by maximum, this leaves the highest and the lowest surface over each spot of ground. The
// square root spends the eight bits where shadows are sharp.
@fragment
fn height(in: Fragment) -> @location(0) vec4f {
    cut_out(in);
    let level = sqrt(saturate((in.position.y - frame.ground.y) / (2.0 * frame.ground.w)));
    return vec4f(level, 1.0 - level, 0.0, 1.0);
}

@fragment
fn wire(in: Fragment) -> @location(0) vec4f {
    return vec4f(0.02, 0.03, 0.05, 0.55);
}
