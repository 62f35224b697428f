// Everything that is drawn but the panels. Positions are metres from the corner of the camera's landblock, with z up.

struct Globals {
    view_projection: mat4x4f,
    // To the near shadow map and the far one.
    to_shadow: array<mat4x4f, 2>,
    // The ray through the middle of the picture, and what is added to it at the right and top edges.
    forward: vec4f,
    right: vec4f,
    up: vec4f,
    eye: vec3f,
    seconds: f32,
    sun: vec3f,
    // 0 in a dungeon, otherwise 1.
    daylight: f32,
    lantern: vec3f,
    // The width of a pixel, a metre from the eye.
    pixel: f32,
    // The width of a texel of each shadow map, in metres. They are 0 if there are no shadows.
    shadow_texels: vec2f,
    fog_end: f32,
    // 1 if the target stores what it is given, so that colours are to be encoded for the screen here.
    encode: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
@group(2) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

const SUNLIGHT = vec3f(1.08, 0.92, 0.66);
const SKYLIGHT = vec3f(0.42, 0.51, 0.68);
const GROUNDLIGHT = vec3f(0.50, 0.45, 0.36);
const LAMPLIGHT = vec3f(1.0, 0.80, 0.56);
const ZENITH = vec3f(0.10, 0.29, 0.74);
const HAZE = vec3f(0.66, 0.77, 0.88);
const DARKNESS = vec3f(0.006, 0.005, 0.006);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    // Indoors, wet, nothing, tinted.
    @location(4) traits: vec4f,
}

struct Instance {
    @location(5) x: vec3f,
    @location(6) y: vec3f,
    @location(7) z: vec3f,
    @location(8) origin: vec3f,
    @location(9) tint: vec3f,
    @location(10) indoors: f32,
    @location(11) glow: f32,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    // Indoors, wet corners, glow.
    @location(4) traits: vec3f,
}

fn decode(colour: vec3f) -> vec3f {
    return pow(colour, vec3f(2.2));
}

fn encode(colour: vec3f) -> vec3f {
    return select(colour, pow(max(colour, vec3f(0.0)), vec3f(1.0 / 2.2)), globals.encode > 0.5);
}

// Bends bright light toward white rather than clipping it.
fn expose(light: vec3f) -> vec3f {
    let excess = max(light - 0.6, vec3f(0.0));
    return encode(light - excess + 0.4 * excess / (excess + 0.4));
}

fn sky_colour(direction: vec3f) -> vec3f {
    let glare = pow(max(dot(direction, globals.sun), 0.0), 8.0) * vec3f(0.30, 0.22, 0.10);
    return mix(DARKNESS, mix(ZENITH, HAZE, exp(-4.0 * max(direction.z, 0.0))) + glare, globals.daylight);
}

// How much of a point the fog hides.
fn fog_at(position: vec3f) -> f32 {
    let share = min(distance(position, globals.eye) / globals.fog_end, 1.0);
    return share * share * (2.0 - share);
}

fn fogged(light: vec3f, position: vec3f) -> vec3f {
    return expose(mix(light, sky_colour(normalize(position - globals.eye)), fog_at(position)));
}

// How much of the sun a point sees. Beyond the maps it is `otherwise`.
fn sunshine(position: vec3f, normal: vec3f, otherwise: f32) -> f32 {
    for (var map = 0; map < 2; map++) {
        let texel = globals.shadow_texels[map];
        let at = (globals.to_shadow[map] * vec4f(position + normal * texel * 2.0, 1.0)).xyz;
        let edge = max(abs(at.x), abs(at.y));
        if texel > 0.0 && edge < 0.98 {
            let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
            let spread = 0.7 / f32(textureDimensions(shadow_maps).x);
            var seen = 0.0;
            for (var tap = 0; tap < 4; tap++) {
                let offset = (vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0) * spread;
                seen += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset, map, at.z) / 4.0;
            }
            return mix(seen, otherwise, f32(map) * smoothstep(0.8, 0.98, edge));
        }
    }
    return otherwise;
}

fn light_on(point: Point) -> vec3f {
    let normal = normalize(point.normal);
    let indoors = point.traits.x;
    let facing = dot(normal, globals.sun) * globals.daylight;
    var sun = vec3f(0.0);
    if facing > 0.0 {
        sun = SUNLIGHT * facing * sunshine(point.position, normal, 1.0 - indoors);
    }
    let sky = mix(GROUNDLIGHT, SKYLIGHT, normal.z * 0.5 + 0.5) * (1.0 + 0.14 * normal.x);
    // Rooms have no lamps. A fill from one side tells their walls apart, and a lantern over the player gives depth.
    let to_lantern = globals.lantern - point.position;
    let lantern = (0.3 + 0.7 * max(dot(normal, normalize(to_lantern)), 0.0)) / (1.0 + dot(to_lantern, to_lantern) / 26.0);
    // A dungeon seen from afar is a map, and needs more of it.
    let afar = smoothstep(8.0, 30.0, distance(globals.eye, globals.lantern)) * (1.0 - globals.daylight);
    let fill = (0.36 + dot(normal, vec3f(0.085, 0.045, 0.085))) * (1.0 + 2.0 * afar);
    let room = vec3f(1.0, 0.88, 0.74) * fill + LAMPLIGHT * lantern * 0.72;
    return sun + mix(sky, room, indoors) + point.traits.z;
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Point {
    let turn = mat3x3f(instance.x, instance.y, instance.z);
    let position = turn * vertex.position + instance.origin;
    let colour = decode(vertex.colour.rgb * mix(vec3f(1.0), instance.tint, vertex.traits.w));
    return Point(
        globals.view_projection * vec4f(position, 1.0),
        position,
        turn * vertex.normal,
        vertex.uv,
        vec4f(colour, vertex.colour.a),
        vec3f(max(vertex.traits.x, instance.indoors), vertex.traits.y, instance.glow),
    );
}

@fragment
fn surface(point: Point) -> @location(0) vec4f {
    let paint = textureSample(image, image_sampler, point.uv) * point.colour;
    return vec4f(fogged(paint.rgb * light_on(point), point.position), paint.a);
}

// It has its own light, which fog swallows.
@fragment
fn additive(point: Point) -> @location(0) vec4f {
    let paint = textureSample(image, image_sampler, point.uv) * point.colour;
    return vec4f(encode(paint.rgb), paint.a * (1.0 - fog_at(point.position)));
}

@fragment
fn cut_out(point: Point) -> @location(0) vec4f {
    let paint = textureSample(image, image_sampler, point.uv) * point.colour;
    // An edge one pixel wide, which multisampling smooths.
    let coverage = (paint.a - 0.4) / max(fwidth(paint.a), 0.0001) + 0.5;
    if coverage <= 0.0 {
        discard;
    }
    return vec4f(fogged(paint.rgb * light_on(point), point.position), min(coverage, 1.0));
}

@fragment
fn cut_out_shadow(point: Point) {
    if textureSample(image, image_sampler, point.uv).a < 0.4 {
        discard;
    }
}

// Noise around 0 that repeats every `period` metres, which must divide a landblock's side.
fn grain(at: vec2f, period: f32) -> f32 {
    return sqrt(textureSample(image, image_sampler, at / period).r) - 0.47;
}

// How wet it is at `uv` in a land cell. It passes a half where bodies start to wade: in the quarter at each wet corner.
// The bits of `corners` are south-west, north-west, south-east and north-east.
fn wetness(corners: u32, uv: vec2f) -> f32 {
    let wet = vec4f((vec4u(corners) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u));
    let far = saturate(uv * 1.5 - 0.25);
    let across = vec4f(1.0 - far.xx, far.xx);
    let along = vec4f(1.0 - far.y, far.y, 1.0 - far.y, far.y);
    let squared = wet * min(across, along);
    return max(dot(wet, across * along), max(max(squared.x, squared.y), max(squared.z, squared.w)));
}

@fragment
fn ground(point: Point) -> @location(0) vec4f {
    // A cliff is patterned from the side, or its grain would be stretched.
    let contour = normalize(vec2f(-point.normal.y, point.normal.x) + 1e-6);
    let at = select(point.position.xy, vec2f(dot(point.position.xy, contour), point.position.z * 3.0), point.normal.z < 0.66);
    let broad = grain(at, 192.0);
    let fine = grain(at.yx, 12.0);
    let drift = globals.seconds * 0.25;
    let ripple = vec2f(grain(at + drift, 24.0), grain(at.yx - drift, 16.0));

    let even = wetness(u32(round(point.traits.y * 255.0)), point.uv);
    let wet = even + (broad + 0.2 * fine) * min(even, 0.2);
    let land = point.colour.rgb * (1.0 + broad * vec3f(1.1, 0.6, 0.3)) * (1.0 + 0.55 * fine);
    let shore = mix(land, vec3f(0.50, 0.42, 0.26) * (1.0 + 0.3 * fine), smoothstep(0.36, 0.44, wet));
    let water = smoothstep(0.49, 0.51, wet);
    let depths = mix(vec3f(0.12, 0.30, 0.28), vec3f(0.015, 0.10, 0.19), smoothstep(0.5, 0.8, wet));
    var light = mix(shore, depths, water) * light_on(point);
    if water > 0.0 {
        let mirrored = reflect(normalize(point.position - globals.eye), normalize(vec3f(ripple * 0.22, 1.0)));
        let glint = pow(max(dot(mirrored, globals.sun), 0.0), 300.0) * SUNLIGHT;
        let fresnel = 0.06 + 0.7 * pow(1.0 - min(abs(mirrored.z), 0.999), 5.0);
        light = mix(light, sky_colour(mirrored), fresnel * water) + glint * water;
    }
    return vec4f(fogged(light, point.position), 1.0);
}

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn backdrop(@builtin(vertex_index) index: u32) -> Backdrop {
    let at = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Backdrop(vec4f(at, 0.0, 1.0), (globals.forward + globals.right * at.x + globals.up * at.y).xyz);
}

// The noise of the ground, without its finest part.
fn billow(at: vec2f, level: f32) -> f32 {
    return sqrt(textureSampleLevel(image, image_sampler, at, level).r);
}

@fragment
fn sky(backdrop: Backdrop) -> @location(0) vec4f {
    let direction = normalize(backdrop.ray);
    let overhead = direction.xy / (max(direction.z, 0.0) + 0.22) * 0.11 + globals.seconds * 0.0004;
    let density = 0.8 * billow(overhead, 2.0) + 0.2 * billow(overhead * 3.1, 1.0);
    let cloud = smoothstep(0.48, 0.62, density) * smoothstep(0.03, 0.25, direction.z) * globals.daylight;
    let disc = smoothstep(0.9992, 0.9997, dot(direction, globals.sun)) * globals.daylight;
    return vec4f(expose(mix(sky_colour(direction) + disc * 4.0, vec3f(1.15, 1.12, 1.08), cloud * 0.85)), 1.0);
}

struct Ink {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    // The share of its opacity that it keeps behind a wall.
    @location(1) through: f32,
}

// A corner of an overlay. On a line, `normal` runs along it, and `uv.x` is how many pixels to step aside.
@vertex
fn ink(vertex: Vertex) -> Ink {
    let ray = vertex.position - globals.eye;
    let aside = cross(vertex.normal, ray);
    let step = aside / max(length(aside), 1e-9) * length(ray) * globals.pixel * vertex.uv.x;
    // Nearer by a hair, so that it shows on the surface that it marks.
    let position = globals.eye + (ray + step) * 0.992;
    return Ink(globals.view_projection * vec4f(position, 1.0), vec4f(decode(vertex.colour.rgb), vertex.colour.a), vertex.uv.y);
}

@fragment
fn ink_in_sight(ink: Ink) -> @location(0) vec4f {
    return vec4f(encode(ink.colour.rgb), ink.colour.a);
}

@fragment
fn ink_hidden(ink: Ink) -> @location(0) vec4f {
    return vec4f(encode(ink.colour.rgb), ink.colour.a * ink.through);
}
