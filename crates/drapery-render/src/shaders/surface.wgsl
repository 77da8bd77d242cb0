// Reads a material and its textures at one fragment.

struct Surface {
    position: vec3f,
    v: vec3f,
    n: vec3f,
    nv: f32,
    albedo: vec3f,
    metallic: f32,
    roughness: f32,
    dielectric_f0: vec3f,
    specular: f32,
    occlusion: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_n: vec3f,
    transmission: f32,
    // In world units.
    thickness: f32,
    iridescence: f32,
    dielectric_film: vec3f,
    metal_film: vec3f,
    anisotropy: f32,
    anisotropy_tangent: vec3f,
}

// The normal of the side that is seen.
fn facing_normal(in: Fragment, side: f32) -> vec3f {
    let across = unit(cross(dpdx(in.position), dpdy(in.position)));
    let faceted = select(across, -across, dot(across, to_eye(in.position)) < 0.0);
#if NORMALS
    return select(faceted, unit(in.normal) * side, dot(in.normal, in.normal) > 1e-8);
#else
    return faceted;
#endif
}

// Tangent, bitangent and normal. Without tangents in the mesh, they follow `uv` across the screen.
fn tangent_frame(in: Fragment, uv: vec2f, n: vec3f, side: f32) -> mat3x3f {
#if TANGENTS
    let along = in.tangent.xyz;
    let up = cross(n * side, along) * in.tangent.w;
#else
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let winding = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    let along = (dpdx(in.position) * uv_y.y - dpdy(in.position) * uv_x.y) * winding;
    let up = (dpdx(in.position) * uv_y.x - dpdy(in.position) * uv_x.x) * winding;
#endif
    let t = unit(along - n * dot(n, along));
    let b = cross(n, t);
    return mat3x3f(t * side, select(b, -b, dot(b, up) < 0.0) * side, n);
}

fn mapped_normal(basis: mat3x3f, texel: vec4f, scale: f32) -> vec3f {
    return unit(basis * ((texel.xyz * 2.0 - 1.0) * vec3f(scale, scale, 1.0)));
}

fn read_surface(in: Fragment, albedo: vec3f, side: f32) -> Surface {
    var s: Surface;
    let n = facing_normal(in, side);
    s.position = in.position;
    s.v = unit(to_eye(in.position));
    s.n = n;
#if NORMAL_MAP
    s.n = mapped_normal(tangent_frame(in, normal_uv(in), n, side), normal_texel(in), material.normal_scale);
#endif
    s.nv = clamp(dot(s.n, s.v), 1e-4, 1.0);
    s.albedo = albedo;
    s.occlusion = mix(1.0, occlusion_texel(in).r, material.occlusion_strength);

#if SPECULAR_GLOSSINESS
    let glossy = specular_glossiness_texel(in);
    s.roughness = saturate(1.0 - (1.0 - material.roughness) * glossy.a);
    s.dielectric_f0 = saturate(material.specular_color * glossy.rgb);
    s.specular = 1.0;
#else
    let channels = metallic_roughness_texel(in);
    let amplitude = (material.ior - 1.0) / (material.ior + 1.0);
    s.metallic = saturate(material.metallic * channels.b);
    s.roughness = saturate(material.roughness * channels.g);
    s.dielectric_f0 = saturate(amplitude * amplitude * material.specular_color * specular_color_texel(in).rgb);
    s.specular = material.specular * specular_texel(in).a;
#endif

#if SHEEN
    s.sheen_color = material.sheen_color * sheen_color_texel(in).rgb;
    s.sheen_roughness = clamp(material.sheen_roughness * sheen_roughness_texel(in).a, LEAST_SHEEN_ROUGHNESS, 1.0);
#endif
#if CLEARCOAT
    s.clearcoat = material.clearcoat * clearcoat_texel(in).r;
    s.clearcoat_roughness = saturate(material.clearcoat_roughness * clearcoat_roughness_texel(in).g);
    s.clearcoat_n = n;
#if CLEARCOAT_NORMAL_MAP
    let coat_basis = tangent_frame(in, clearcoat_normal_uv(in), n, side);
    s.clearcoat_n = mapped_normal(coat_basis, clearcoat_normal_texel(in), material.clearcoat_normal_scale);
#endif
#endif
#if TRANSMISSION
    s.transmission = material.transmission * transmission_texel(in).r;
    s.thickness = material.thickness * thickness_texel(in).g * in.scale;
#endif
#if IRIDESCENCE
    let range = material.iridescence_thickness;
    let film = mix(range.x, range.y, iridescence_thickness_texel(in).g);
    s.iridescence = select(0.0, material.iridescence * iridescence_texel(in).r, film > 0.0);
    s.dielectric_film = thin_film(s.dielectric_f0 * s.specular, material.iridescence_ior, film, s.nv);
    s.metal_film = thin_film(albedo, material.iridescence_ior, film, s.nv);
#endif
#if ANISOTROPY
    var grain = vec3f(1.0, 0.0, 1.0);
#if ANISOTROPY_MAP
    grain = anisotropy_texel(in).rgb * vec3f(2.0, 2.0, 1.0) - vec3f(1.0, 1.0, 0.0);
#endif
    let turn = material.anisotropy_direction;
    let direction = vec3f(mat2x2f(turn.x, turn.y, -turn.y, turn.x) * grain.xy, 0.0);
    s.anisotropy_tangent = unit(tangent_frame(in, anisotropy_uv(in), n, side) * direction);
    s.anisotropy = saturate(material.anisotropy * grain.z) * length(s.anisotropy_tangent);
#endif
    return s;
}
