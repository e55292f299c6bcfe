// Rays through the volumes, as in cpu/march.c, cpu/stretch.c and cpu/projections.c. Colours are blue, green, red
// and alpha from 0 to 1.

struct Rays {
    vec4 origins[3], directions[3];
};

// A volume_rule, a card_field and a transfer.
struct Volume {
    Rays rays;
    vec4 turn[3], planes[MOST_PLANES];
    float cut_brightness[MOST_PLANES + 2], turning;
    int plane_count, mode;
    float threshold, window[2], extinction_factor, opacity, faint_gradient;
    uint ink;
    bool lit, tinted, overlaid;

    ivec3 dims;
    int brick_shift;
    ivec3 bricks;
    int first_distance;
    ivec3 coarse_bricks;
    int first_highest;
    ivec3 piece_size;
    bool colored;
    ivec3 pieces;
    bool labels;
    ivec3 slots;
    float gain;
    vec3 per_texel;
    float bias;

    vec4 colors[TRANSFER_COLORS][2];
    vec2 extinctions[TRANSFER_BINS + 1], to_bins, to_colors;
    bool one_color;
    float shown_from;
};

// What a pixel keeps between the layers, and the last ray of its first sample.
struct Trail {
    float reached, near, far;
    uint mist;
};

layout(std430, binding = 1) restrict buffer Pixels { uint pixels[]; };
layout(std430, binding = 2) restrict readonly buffer Depths { uint point_depths[]; };
layout(std430, binding = 3) restrict buffer Fronts { uint fronts[]; };
layout(std430, binding = 4) restrict readonly buffer Plan { Rays slice_rays; Volume volumes[VOLUMES]; };
layout(std430, binding = 5) restrict readonly buffer Bricks { uint brick_words[]; };
layout(std430, binding = 6) restrict buffer Trails { Trail trails[]; };
layout(binding = 0) uniform sampler2D limits;
layout(binding = 4) uniform sampler3D voxels[VOLUMES];

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform int task;
layout(location = 2) uniform float spread; // of the rays, for each pixel
layout(location = 3) uniform float near_plane;
layout(location = 4) uniform float step_length;
layout(location = 5) uniform uint slices;
layout(location = 6) uniform int ray_spacing;
layout(location = 7) uniform bool has_fronts;
layout(location = 8) uniform int sample_number;

layout(local_size_x = 16, local_size_y = 16) in;

const int STEPS = VOLUME_STRETCH_STEPS;
const float FAR = 3e38;

struct Ray {
    vec3 start, direction;
    float enter, exit, face, face_brightness;
};

struct Marcher {
    Ray ray;
    float value, brightness, unlit, idle_until;
    int next_stretch;
    bool was_clear;
};

struct Stretch {
    float alpha, distance;
    vec3 color;
};

void aim(Rays rays, vec2 pixel, float stretch, out vec3 origin, out vec3 direction) {
    origin = rays.origins[0].xyz + pixel.x * rays.origins[1].xyz + pixel.y * rays.origins[2].xyz;
    direction = (rays.directions[0].xyz + pixel.x * rays.directions[1].xyz + pixel.y * rays.directions[2].xyz) / stretch;
}

// One that misses ends where it enters.
Ray enter_volume(int v, vec2 pixel, float stretch, float from, float to) {
    Ray ray = Ray(vec3(0), vec3(0), 0.0, to, -FAR, 1.0);
    aim(volumes[v].rays, pixel, stretch, ray.start, ray.direction);
    for (int i = 0; i < volumes[v].plane_count; i++) {
        vec4 plane = volumes[v].planes[i];
        float rate = dot(ray.direction, plane.xyz) + 1e-30, crossing = -(dot(ray.start, plane.xyz) + plane.w) / rate;
        if (rate >= 0.0) {
            ray.exit = min(ray.exit, crossing);
        } else if (crossing > ray.face) {
            ray.face = crossing;
            ray.face_brightness = volumes[v].cut_brightness[i];
        }
    }
    ray.enter = max(ray.face, from);
    if (!(ray.enter < ray.exit && ray.exit < FAR))
        ray.enter = ray.exit = 0.0;
    ray.start += ray.direction * ray.enter;
    return ray;
}

float within(Ray ray, float distance) {
    return clamp(distance, ray.enter, ray.exit);
}

vec3 position_at(Ray ray, float distance) {
    return ray.start + ray.direction * (distance - ray.enter);
}

vec4 texel_at(int v, vec3 position) {
#ifdef FOLDED
    ivec3 side = volumes[v].piece_size, pieces = volumes[v].pieces, slots = volumes[v].slots;
    vec3 index = clamp(position - 1.0, vec3(0), vec3(volumes[v].dims - 1));
    ivec3 piece = min(ivec3(index) / max(side - 1, 1), pieces - 1);
    int number = (piece.z * pieces.y + piece.y) * pieces.x + piece.x;
    position = index + vec3(ivec3(number % slots.x, number / slots.x % slots.y, number / slots.x / slots.y) * side - piece * (side - 1) + 1);
#endif
    return textureLod(voxels[v], (position - 0.5) * volumes[v].per_texel, 0.0);
}

float value_at(int v, vec3 position) {
    return texel_at(v, position).a * volumes[v].gain + volumes[v].bias;
}

// Where the ray leaves the bricks that are fewer than `reach` from its own.
float leave_bricks(Ray ray, float distance, vec3 position, ivec3 brick, int shift, int reach) {
    vec3 border = vec3(brick + 1 - reach + ivec3(greaterThan(ray.direction, vec3(0))) * (2 * reach - 1)) * float(1 << shift),
         ways = abs(border - position) / max(abs(ray.direction), 1e-30);
    return reach > 0 ? distance + min(min(ways.x, ways.y), ways.z) : distance;
}

vec3 inside_at(int v, Ray ray, float distance) {
    return clamp(position_at(ray, distance), vec3(0.5), vec3(volumes[v].dims) + 0.5);
}

float empty_until(int v, Ray ray, float distance) {
    vec3 position = inside_at(v, ray, distance);
    ivec3 brick = ivec3(position) >> volumes[v].brick_shift, counts = volumes[v].bricks;
    int index = (brick.z * counts.y + brick.y) * counts.x + brick.x;
    uint reach = brick_words[volumes[v].first_distance + (index >> 2)] >> 8 * (index & 3) & 255u;
    return leave_bricks(ray, distance, position, brick, volumes[v].brick_shift, int(reach));
}

float lower_until(int v, Ray ray, float distance, float highest) {
    int shift = volumes[v].brick_shift + COARSE_SHIFT;
    vec3 position = inside_at(v, ray, distance);
    ivec3 brick = ivec3(position) >> shift, counts = volumes[v].coarse_bricks;
    uint bits = brick_words[volumes[v].first_highest + (brick.z * counts.y + brick.y) * counts.x + brick.x];
    return leave_bricks(ray, distance, position, brick, shift, int(uintBitsToFloat(bits) <= highest));
}

int bin_of(float place, int bins) {
    return int(clamp(place, 0.0, float(bins - 1)));
}

// With the weight as alpha.
vec4 table_color(int v, float value) {
    return volumes[v].colors[bin_of(value * volumes[v].to_colors.x + volumes[v].to_colors.y, TRANSFER_COLORS)][0] / vec4(vec3(255), 1);
}

vec3 step_color(int v, float from, float to) {
    vec2 places = vec2(from, to) * volumes[v].to_colors.x + volumes[v].to_colors.y;
    if (volumes[v].one_color || abs(places.y - places.x) <= 1.0)
        return table_color(v, to).xyz;
    vec4 sums[2];
    for (int i = 0; i < 2; i++) {
        int bin = bin_of(places[i], TRANSFER_COLORS);
        vec4 own = volumes[v].colors[bin][0];
        sums[i] = volumes[v].colors[bin][1] + vec4(own.xyz, 1) * (own.w * places[i]);
    }
    return clamp((sums[1].xyz - sums[0].xyz) / (sums[1].w - sums[0].w) / 255.0, 0.0, 1.0);
}

float brightness_at(int v, Ray ray, float distance, float cut_depth) {
    vec3 position = position_at(ray, distance), gradient, normal;
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = value_at(v, position + mat3(1)[axis]) - value_at(v, position - mat3(1)[axis]);
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = dot(gradient, volumes[v].turn[axis].xyz);
    float square = dot(normal, normal), shrink = inversesqrt(square + 1e-20),
          behind = clamp(dot(gradient, ray.direction) * shrink * volumes[v].turning + 0.5, 0.0, 1.0);
    vec2 lamps = toward_lamps(normal * shrink);
    float brightness = mix(VOLUME_EVEN_BRIGHTNESS, lamp_light(max(lamps, 0.0) - lamps * behind), square / (square + volumes[v].faint_gradient));
    return mix(ray.face_brightness, brightness, clamp((distance - ray.face) / cut_depth - 1.0, 0.0, 1.0));
}

vec3 own_color(int v, vec3 position) {
    vec4 texel = texel_at(v, position);
    return volumes[v].labels ? texel.xyz / max(texel.a, 1.0 / 255.0) : texel.xyz;
}

bool integrate_stretch(int v, inout Marcher state, float distances[STEPS + 1], float values[STEPS + 1], float light, out Stretch found) {
    float highest = values[0], depth = 0.0, clear = 1.0, shares[STEPS], places[STEPS], place, integral;
    for (int i = 1; i <= STEPS; i++)
        highest = max(highest, values[i]);
    if (highest < volumes[v].shown_from)
        return false;
    for (int i = 0; i <= STEPS; i++) {
        float next = values[i] * volumes[v].to_bins.x + volumes[v].to_bins.y;
        vec2 bin = volumes[v].extinctions[bin_of(next, TRANSFER_BINS)];
        bin.y += bin.x * next;
        if (i > 0) {
            float mean = max(abs(next - place) > 0.5 ? (bin.y - integral) / (next - place) : bin.x, 0.0);
            depth += mean * (distances[i] - distances[i - 1]) * volumes[v].extinction_factor;
            shares[i - 1] = clear - exp(-depth);
            places[i - 1] = mix(distances[i], distances[i - 1], min(mean / (bin.x + 1e-30), 1.0) * 0.5);
            clear -= shares[i - 1];
        }
        place = next;
        integral = bin.y;
    }
    found = Stretch(1.0 - clear, distances[STEPS / 2], unpackUnorm4x8(volumes[v].ink).xyz);
    if (found.alpha <= 0.0 || volumes[v].mode == MODE_XRAY)
        return found.alpha > 0.0;
    bool finely = found.alpha * light > VOLUME_FINELY_LIT;
    float share = 0.0, sum = 0.0;
    vec3 color = vec3(0);
    found.distance = 0.0;
    found.color = vec3(0);
    state.unlit += found.alpha * light;
    for (int i = 0; i < STEPS; i++) {
        float own = clamp(shares[i] / found.alpha, 1e-9, 1.0);
        share += own;
        sum += places[i] * own;
        color += step_color(v, values[i], values[i + 1]) * own;
        if (i != STEPS - 1 && !(finely && i == STEPS / 2 - 1))
            continue;
        if (volumes[v].lit && state.unlit > VOLUME_LEAST_LIT && share > 1e-3)
            state.brightness = brightness_at(v, state.ray, sum / share, step_length * VOLUME_CUT_STEPS);
        found.color += (volumes[v].colored ? own_color(v, position_at(state.ray, sum / share)) * share : color) * state.brightness;
        found.distance += sum;
        share = sum = 0.0;
        color = vec3(0);
    }
    state.unlit = state.unlit > VOLUME_LEAST_LIT ? 0.0 : state.unlit;
    return true;
}

bool find_surface(int v, Ray ray, float distances[STEPS + 1], float values[STEPS + 1], out Stretch found) {
    float threshold = volumes[v].threshold;
    bool cut = values[0] >= threshold && distances[0] == ray.face && distances[STEPS] > ray.face, met = cut;
    vec2 near = vec2(distances[0], values[0]), far = near;
    for (int i = 0; i < STEPS; i++) {
        near = met ? near : vec2(distances[i], values[i]);
        far = met ? far : vec2(distances[i + 1], values[i + 1]);
        met = met || (values[i + 1] >= threshold && values[i] < threshold);
    }
    if (!met)
        return false;
    found = Stretch(volumes[v].opacity, near.x, vec3(0));
    for (int round = 0; !cut && round <= VOLUME_REFINEMENTS; round++) {
        found.distance = mix(near.x, far.x, clamp((threshold - near.y) / (far.y - near.y), 0.0, 1.0));
        vec2 middle = vec2(found.distance, value_at(v, position_at(ray, found.distance)));
        far = middle.y >= threshold ? middle : far;
        near = middle.y >= threshold ? near : middle;
    }
    found.color = volumes[v].colored ? own_color(v, position_at(ray, found.distance))
                                     : table_color(v, cut ? far.y : threshold + VOLUME_SURFACE_COLOR_BINS / volumes[v].to_colors.x).xyz;
    if (volumes[v].lit)
        found.color *= brightness_at(v, ray, found.distance, step_length * VOLUME_SURFACE_CUT_STEPS);
    return true;
}

bool march_stretch(int v, inout Marcher state, int stretch, float light, out Stretch found) {
    float distances[STEPS + 1], values[STEPS + 1];
    for (int i = 0; i <= STEPS; i++) {
        distances[i] = within(state.ray, float(stretch * STEPS + i) * step_length);
        values[i] = i == 0 && state.next_stretch == stretch ? state.value : value_at(v, position_at(state.ray, distances[i]));
    }
    state.value = values[STEPS];
    state.next_stretch = stretch + 1;
    if (volumes[v].mode == MODE_SURFACE)
        return find_surface(v, state.ray, distances, values, found);
    return integrate_stretch(v, state, distances, values, light, found);
}

Stretch join_stretches(Stretch first, Stretch second) {
    float in_front = clamp((second.distance - first.distance) / step_length + 0.5, 0.0, 1.0), both = first.alpha * second.alpha,
          alpha = first.alpha + second.alpha - both, share = (second.alpha - both * in_front) / max(alpha, 1e-20);
    return Stretch(alpha, mix(first.distance, second.distance, share), mix(first.color, second.color, share));
}

vec4 march_through(Ray rays[VOLUMES]) {
    Marcher states[VOLUMES];
    for (int v = 0; v < VOLUMES; v++)
        states[v] = Marcher(rays[v], 0.0, 1.0, 1.0, volumes[v].mode == MODE_MIP ? FAR : 0.0, -1, true);
    float span = step_length * float(STEPS), clear = 1.0;
    vec3 color = vec3(0);
    for (int stretch = 0; clear > 0.0; stretch++) {
        float next = FAR;
        for (int v = 0; v < VOLUMES; v++) {
            if (states[v].idle_until < float(stretch + 2)) {
                float distance = within(rays[v], float(stretch) * span);
                distance = states[v].was_clear ? empty_until(v, rays[v], distance) : distance;
                states[v].idle_until = distance < rays[v].exit ? distance / span : FAR;
            }
            next = min(next, states[v].idle_until);
        }
        if (!(next < VOLUME_MOST_STRETCHES))
            break;
        if (int(next) > stretch) {
            stretch = int(next) - 1;
            continue;
        }
        Stretch found = Stretch(0.0, 0.0, vec3(0)), more;
        for (int v = 0; v < VOLUMES; v++) {
            if (states[v].idle_until >= float(stretch + 1))
                continue;
            states[v].was_clear = !march_stretch(v, states[v], stretch, clear, more);
            if (!states[v].was_clear)
                found = v > 0 && found.alpha > 0.0 ? join_stretches(found, more) : more;
        }
        float taken = clear * (1.0 - found.alpha) > VOLUME_NEARLY_STOPPED ? clear * found.alpha : clear;
        color += taken * min(found.color, 1.0);
        clear -= taken;
    }
    return vec4(color, 1.0 - clear);
}

float windowed(int v, float value) {
    return clamp(value * volumes[v].window[0] + volumes[v].window[1], 0.0, 1.0);
}

float highest_along(int v, Ray ray) {
    vec2 ends = (vec2(0, 1) - volumes[v].window[1]) / volumes[v].window[0];
    float span = step_length * float(STEPS), lowest = min(ends.x, ends.y), highest = lowest;
    for (int stretch = 0; highest < max(ends.x, ends.y); stretch++) {
        float distance = within(ray, float(stretch) * span), idle = lower_until(v, ray, distance, highest);
        idle = highest <= lowest ? max(idle, empty_until(v, ray, distance)) : idle;
        if (!(idle < ray.exit && idle / span < VOLUME_MOST_STRETCHES))
            break;
        if (int(idle / span) > stretch) {
            stretch = int(idle / span) - 1;
            continue;
        }
        for (int i = 0; i < STEPS; i++)
            highest = max(highest, value_at(v, position_at(ray, within(ray, (float(stretch * STEPS + i) + 0.5) * step_length))));
    }
    return highest;
}

vec4 slice_color(int v, Ray ray, float distance) {
    if (!(distance >= ray.enter && distance < ray.exit))
        return vec4(0);
    vec3 position = position_at(ray, distance);
    vec4 color = texel_at(v, volumes[v].labels ? floor(position + 0.499) : position);
    if (!volumes[v].colored) {
        float value = value_at(v, position);
        color = volumes[v].tinted ? table_color(v, value) : vec4(windowed(v, value));
    }
    return vec4(color.xyz, 1) * volumes[v].opacity * (volumes[v].overlaid ? color.a * VOLUME_OVERLAY_OPACITY : 1.0);
}

vec4 cut_slices(Ray rays[VOLUMES], vec2 pixel, float stretch) {
    vec3 origin, direction;
    aim(slice_rays, pixel, stretch, origin, direction);
    vec4 nearest = vec4(0);
    float nearest_distance = FAR;
    for (int axis = 0; axis < 3; axis++) {
        float distance = -origin[axis] / direction[axis];
        vec4 color = vec4(0);
        for (int v = VOLUMES - 1; v >= 0; v--)
            color += slice_color(v, rays[v], distance) * (1.0 - color.a);
        if ((slices >> axis & 1u) != 0u && color.a > 0.0 && distance < nearest_distance) {
            nearest = color;
            nearest_distance = distance;
        }
    }
    return nearest;
}

vec4 trace(ivec2 pixel, float near, float far) {
    vec2 centre = vec2(pixel) + 0.5;
    float stretch = length(vec3((centre - vec2(size) / 2.0) * spread, 1));
    Ray rays[VOLUMES];
    for (int v = 0; v < VOLUMES; v++)
        rays[v] = enter_volume(v, centre, stretch, max(near, near_plane) * stretch, min(far * stretch, FAR));
    if (slices != 0u)
        return cut_slices(rays, centre, stretch);
    vec4 color = march_through(rays);
    for (int v = 0; v < VOLUMES; v++)
        if (volumes[v].mode == MODE_MIP && rays[v].enter < rays[v].exit)
            color += unpackUnorm4x8(volumes[v].ink) * (windowed(v, highest_along(v, rays[v])) * volumes[v].opacity * (1.0 - color.a));
    return color;
}

// A preview has rays at the corners of squares of pixels, and blends between them.
vec4 blend_corners(ivec2 pixel, int columns) {
    ivec2 square = pixel / ray_spacing;
    vec2 share = vec2(pixel % ray_spacing) / float(ray_spacing);
    vec4 rows[2];
    for (int i = 0; i < 2; i++) {
        int first = (square.y + i) * columns + square.x;
        rows[i] = mix(unpackUnorm4x8(trails[first].mist), unpackUnorm4x8(trails[first + 1].mist), share.x);
    }
    return mix(rows[0], rows[1], share.y);
}

void main() {
    ivec2 id = ivec2(gl_GlobalInvocationID.xy), corners = (size - 1) / ray_spacing + 2, pixel = task == TASK_CORNERS ? id * ray_spacing : id;
    if (any(greaterThanEqual(id, task == TASK_CORNERS ? corners : size)))
        return;
    ivec2 nearest = min(pixel, size - 1);
    int cell = nearest.y * size.x + nearest.x;
    bool layered = task == TASK_TO_LAYER || task == TASK_TO_END;
    vec4 front = has_fronts ? unpackUnorm4x8(fronts[cell]) : vec4(0), mist = vec4(0);
    float near = has_fronts ? trails[cell].reached : 0.0, limit = layered ? texelFetch(limits, nearest, 0).x : 1.0,
          far = limit < 1.0 ? limit / DEPTH_FACTOR : task == TASK_TO_LAYER ? near : uintBitsToFloat(min(point_depths[cell], floatBitsToUint(FAR)));
    // A pixel's samples share a ray, so they differ only where they end at different depths.
    if (task == TASK_TO_END && sample_number > 0 && max(abs(near - trails[cell].near), abs(far - trails[cell].far)) < step_length / 2.0)
        mist = unpackUnorm4x8(trails[cell].mist);
    else if (task == TASK_BLEND)
        mist = blend_corners(pixel, corners.x);
    else if (near < far && front.a < 1.0)
        mist = trace(pixel, near, far);
    if (task == TASK_CORNERS) {
        trails[id.y * corners.x + id.x].mist = packUnorm4x8(mist);
    } else if (!layered) {
        pixels[cell] = packUnorm4x8(mist + unpackUnorm4x8(pixels[cell]) * (1.0 - mist.a));
    } else {
        fronts[cell] = packUnorm4x8(front + mist * (1.0 - front.a));
        trails[cell].reached = far;
        if (task == TASK_TO_END && sample_number == 0)
            trails[cell] = Trail(far, near, far, packUnorm4x8(mist));
    }
}
