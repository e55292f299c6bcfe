#include "render/trace/path.h"

#include "render/trace/scatter.h"

// Below this share of its light, a path goes on only by chance.
static const float FAINT_PATH = 0.2F;

// The sun that a mirror throws on a matte surface would be found too seldom, and come out as blotches.
static const float ROUGHNESS_AFTER_MATTE = 0.5F;

// Light may be mirrored within glass many times, and would leave black specks if it were cut off.
enum { FACES_PER_BOUNCE = 4 };

// Without a sun or a panorama to ask, the first bounces send a second ray to the sky. The path's own keeps
// the larger share, since it also brings light where it is blocked.
enum { BOUNCES_WITH_SKY_RAY = 2 };
static const float SKY_RAY_SHARE = 0.3F;

// Rays to lights of one kind, and what each adds to its sample if it gets there.
typedef struct {
    size_t count;
    ray paths[BUNDLE_RAYS];
    vec lights[BUNDLE_RAYS];
    path_sample *samples[BUNDLE_RAYS];
    const object *lamps[BUNDLE_RAYS];
} light_queue;

enum { TO_SUN, TO_SKY, TO_LAMP, LIGHT_KINDS };

typedef struct {
    const path_setup *setup;
    light_queue *queues;
    ray *path;
    ray_cone *pixel;
    path_sample *out;
    uint64_t within; // a bit for each glass mesh that it is inside
    dice chances;
    vec share;                // of the light at its end that reaches the camera
    float density;            // of the last bounce
    bool spread;              // some bounce has been wide, or rough glass
    bool blurred;             // one has been matte
    bool shares_sky;          // with a second ray from the last wide bounce
    bool lit;                 // the lights have been asked
    int bounces, clear_faces; // the second are those of glass
} walker;

// A tent two pixels wide.
static float jitter(float chance) {
    const float side = 2 * chance - 1;
    return copysignf(1 - sqrtf(1 - fabsf(side)), side);
}

static uint32_t luck_of(walker *self) {
    return self->setup->objects->has_chance && self->setup->shade == SHADE_LIGHT ? roll_luck(&self->chances)
                                                                                 : 0;
}

static void leave_camera(walker *self) {
    const path_setup *setup = self->setup;
    const roll place = setup->jittered ? roll_pair(&self->chances) : (roll){0.5F, 0.5F};
    const roll on_lens = setup->lens_radius > 0 ? roll_pair(&self->chances) : (roll){0};
    const vec lens = on_lens.u > 0 ? on_circle(on_lens.v) * sqrtf(on_lens.u) : gray(0);
    double direction[3], *origin = self->path->origin;
    stp_grids_ray(&setup->grids, self->out->x + 0.5 + jitter(place.u), self->out->y + 0.5 + jitter(place.v),
                  (double[2]){lens[0] * setup->lens_radius, lens[1] * setup->lens_radius}, origin, direction);
    for (int axis = 0; axis < 3; axis++)
        origin[axis] += direction[axis] * setup->first_depth;
    self->path->direction = to_unit(direction);
    self->path->far = INFINITY;
    self->path->veiled = false;
    self->path->luck = luck_of(self);
    *self->pixel = setup->pixel;
}

// The share of a light that goes to the way with the first density, where both can find it.
static float balance(float density, float other) {
    return 1 / (1 + (other / density) * (other / density));
}

// A lamp is looked for in the sphere around it. From within that, it is left to chance.
static cone cone_to_lamp(const object *lamp, const double from[3]) {
    double apart[3];
    vector_subtract(apart, lamp->middle, from);
    const double sine_squared = lamp->reach * lamp->reach / vector_dot(apart, apart);
    return (cone){to_unit(apart),
                  sine_squared < 1 ? (float)(sine_squared / (1 + sqrt(1 - sine_squared))) : 0};
}

static void start_ray(walker *self, const spot *at, vec direction, ray *out) {
    out->direction = direction;
    out->luck = luck_of(self);
    out->veiled = false;
    leave_spot(out, at);
}

static void send_to_light(walker *self, int kind, const spot *at, vec direction, vec light) {
    light_queue *queue = &self->queues[kind];
    start_ray(self, at, direction, &queue->paths[queue->count]);
    queue->lights[queue->count] = self->share * light;
    queue->samples[queue->count] = self->out;
    queue->count += largest(light) > 0;
}

// What a light of 1 gives from a direction that was chosen with that density.
static vec gain_from(const walker *self, const spot *at, vec direction, float density) {
    const bounce towards = scatter_towards(at, self->path->direction, direction);
    return density > 0 ? towards.weight * (towards.density / density * balance(density, towards.density))
                       : gray(0);
}

static void ask_sun(walker *self, const spot *at) {
    const sky *heavens = self->setup->heavens;
    const vec direction = in_cone(heavens->sun, roll_pair(&self->chances));
    send_to_light(self, TO_SUN, at, direction,
                  gain_from(self, at, direction, cone_density(heavens->sun)) * heavens->sunlight);
}

static void ask_panorama(walker *self, const spot *at) {
    const sky *heavens = self->setup->heavens;
    const vec direction = sky_choose(heavens, roll_pair(&self->chances));
    send_to_light(self, TO_SKY, at, direction,
                  gain_from(self, at, direction, sky_density(heavens, direction)) *
                      sky_light(heavens, direction, false));
}

static void ask_even_sky(walker *self, const spot *at) {
    const bounce other = scatter(at, self->path->direction, false, &self->chances);
    send_to_light(self, TO_SKY, at, other.direction,
                  other.weight * sky_light(self->setup->heavens, other.direction, false) * SKY_RAY_SHARE);
}

static void ask_lamp(walker *self, const spot *at) {
    const GPtrArray *lamps = self->setup->objects->lamps;
    const object *const *lamp = (const object *const *)lamps->pdata, *const *last = lamp + lamps->len - 1;
    for (float chance = roll_pair(&self->chances).u; lamp < last && (chance -= (*lamp)->lamp_share) >= 0;)
        lamp++;
    const cone towards = cone_to_lamp(*lamp, at->position);
    const vec direction = in_cone(towards, roll_pair(&self->chances));
    self->queues[TO_LAMP].lamps[self->queues[TO_LAMP].count] = *lamp;
    send_to_light(
        self, TO_LAMP, at, direction,
        gain_from(self, at, direction, towards.depth > 0 ? (*lamp)->lamp_share * cone_density(towards) : 0));
}

static void gather_lights(const world *objects, light_queue *queue, int kind) {
    spot found[BUNDLE_RAYS];
    if (kind == TO_LAMP)
        world_hit(objects, queue->paths, NULL, queue->count, found);
    else
        world_transmit(objects, queue->paths, queue->count, kind == TO_SUN, queue->lights);
    for (size_t i = 0; i < queue->count; i++)
        queue->samples[i]->light +=
            queue->lights[i] * (kind != TO_LAMP                    ? gray(1)
                                : found[i].what == queue->lamps[i] ? found[i].color * found[i].what->look.glow
                                                                   : gray(0));
    queue->count = 0;
}

static void ask_lights(walker *self, const spot *at) {
    const sky *heavens = self->setup->heavens;
    self->shares_sky = !sky_has_sun(heavens) && !heavens->image.values &&
                       (heavens->gradient || largest(heavens->color) > 0) &&
                       self->bounces < BOUNCES_WITH_SKY_RAY;
    if (self->shares_sky)
        ask_even_sky(self, at);
    if (sky_has_sun(heavens))
        ask_sun(self, at);
    if (heavens->image.values)
        ask_panorama(self, at);
    if (self->setup->objects->lamps->len > 0)
        ask_lamp(self, at);
    self->lit = true;
}

// A bright light that is found through a mirror or glass by a rare chance would be a speck for thousands of
// samples.
static vec limit_glint(const walker *self, vec light) {
    const float most = self->setup->brightest_glint;
    return self->spread && self->density == 0 && largest(light) > most ? light * (most / largest(light))
                                                                       : light;
}

// `density` is that with which asking the lights finds the same.
static vec add_light(walker *self, vec light, float density) {
    light =
        limit_glint(self, self->share * light * (self->density > 0 ? balance(self->density, density) : 1));
    self->out->light += light;
    return light;
}

// The denoiser would smear such a light.
static void add_bright_light(walker *self, vec light, float density) {
    self->out->seen += add_light(self, light, density) * (float)!self->spread;
}

static void reach_sky(walker *self) {
    const sky *heavens = self->setup->heavens;
    const vec direction = self->path->direction;
    const bool asked = self->density > 0;
    add_light(self,
              sky_light(heavens, direction, !self->spread) *
                  (asked && self->shares_sky ? 1 - SKY_RAY_SHARE : 1),
              asked && heavens->image.values ? sky_density(heavens, direction) : 0);
    // Where the sun has been asked, it has already come through the glass.
    if (sky_has_sun(heavens) && (asked || !self->lit) && cone_holds(heavens->sun, direction))
        add_bright_light(self, heavens->sunlight, cone_density(heavens->sun));
}

static void reach_lamp(walker *self, const spot *at) {
    self->spread |= self->out->veiled;
    const cone towards = at->what->lamp_share > 0 ? cone_to_lamp(at->what, self->path->origin) : (cone){0};
    add_bright_light(self, at->color * at->what->look.glow,
                     towards.depth > 0 ? at->what->lamp_share * cone_density(towards) : 0);
}

// The normal of a point that is smaller than a pixel is only noise.
static void note_guides(walker *self, const spot *at) {
    const float pixels = at->size / (self->pixel->width + self->pixel->spread * self->path->far);
    self->out->albedo = self->share * at->color;
    self->out->normal = at->mist ? gray(0) : at->shading * CLAMP(pixels / 4 - 0.25F, 0, 1);
}

// The faces of a mesh are often turned any way, so a path counts its crossings.
static bounce bounce_off(walker *self, const spot *at) {
    const uint64_t bit =
        at->what->kind == &TRIANGLES_OBJECT_KIND ? UINT64_C(1) << at->what->solid.planned->layer % 64 : 0;
    const bounce next =
        scatter(at, self->path->direction, bit ? self->within & bit : at->from_inside, &self->chances);
    self->within ^= dot(next.direction, at->normal) < 0 ? bit : 0;
    return next;
}

static bool go_on(walker *self, spot *at) {
    if (self->blurred && at->what->look.kind == MATERIAL_METAL)
        at->roughness = MAX(at->roughness, ROUGHNESS_AFTER_MATTE);
    self->blurred |= at->what->look.kind == MATERIAL_MATTE;
    const bool wide = scatters_widely(at);
    const bool spreads = wide || at->roughness > 0;
    if (!self->spread && (spreads || self->bounces == 0))
        note_guides(self, at);
    self->spread |= spreads;
    self->clear_faces += at->what->look.kind == MATERIAL_GLASS;
    self->pixel->width += self->pixel->spread * self->path->far;
    if (wide)
        ask_lights(self, at);
    const bounce next = bounce_off(self, at);
    self->share *= next.weight;
    self->density = wide ? MAX(next.density, 1e-9F) : 0;
    start_ray(self, at, next.direction, self->path);
    const float strength = largest(self->share) / FAINT_PATH;
    if (strength >= 1)
        return true;
    self->share /= strength;
    return roll_pair(&self->chances).u < strength;
}

// Whether there is more to it.
static bool note_first_hit(walker *self, const spot *at) {
    const path_setup *setup = self->setup;
    path_sample *out = self->out;
    out->veiled = setup->shade == SHADE_LIGHT &&
                  (self->path->veiled || (at->what && at->what->look.kind == MATERIAL_GLASS));
    if (!at->what) {
        if (setup->shows_sky)
            reach_sky(self);
        out->sky = out->light;
        out->hits = out->veiled && setup->shows_sky;
        out->depth = INFINITY;
        return false;
    }
    double apart[3];
    vector_subtract(apart, at->position, setup->grids.start);
    out->hits = true;
    if (setup->shade == SHADE_DEPTH && setup->true_points && isfinite(at->size))
        move_along(apart, apart, at->to_point, 1);
    out->depth = (float)vector_dot(apart, setup->grids.forward);
    if (setup->shade != SHADE_LIGHT)
        out->light = setup->shade == SHADE_NORMAL ? at->shading : at->color;
    return setup->shade == SHADE_LIGHT;
}

// Whether it has a new ray.
static bool arrive(walker *self, spot *at) {
    if (self->bounces == 0 && !note_first_hit(self, at))
        return false;
    if (!at->what)
        reach_sky(self);
    else if (at->what->look.kind == MATERIAL_EMITTING)
        reach_lamp(self, at);
    else if (self->bounces - self->clear_faces * (FACES_PER_BOUNCE - 1) / FACES_PER_BOUNCE <
                 self->setup->bounces &&
             go_on(self, at))
        return ++self->bounces;
    return false;
}

void path_trace(const path_setup *setup, path_sample *samples, size_t count) {
    walker walkers[BUNDLE_RAYS], *going[BUNDLE_RAYS];
    ray paths[BUNDLE_RAYS];
    ray_cone pixels[BUNDLE_RAYS];
    spot spots[BUNDLE_RAYS];
    light_queue queues[LIGHT_KINDS];
    for (int kind = 0; kind < LIGHT_KINDS; kind++)
        queues[kind].count = 0;
    const walker fresh = {setup, queues, .share = gray(1)};
    for (size_t i = 0; i < count; i++) {
        going[i] = &walkers[i];
        samples[i].light = samples[i].albedo = samples[i].normal = samples[i].seen = gray(0);
        samples[i].hits = false;
        walkers[i] = fresh;
        walkers[i].path = &paths[i];
        walkers[i].pixel = &pixels[i];
        walkers[i].out = &samples[i];
        walkers[i].chances = dice_for(setup->seed, samples[i].x, samples[i].y, samples[i].number);
        leave_camera(&walkers[i]);
    }
    for (size_t left; count > 0; count = left) {
        world_hit(setup->objects, paths, pixels, count, spots);
        left = 0;
        for (size_t i = 0; i < count; i++) {
            walker *self = going[i];
            if (!arrive(self, &spots[i]))
                continue;
            *(self->path = &paths[left]) = paths[i];
            *(self->pixel = &pixels[left]) = pixels[i];
            going[left++] = self;
        }
        for (int kind = 0; kind < LIGHT_KINDS; kind++)
            gather_lights(setup->objects, &queues[kind], kind);
    }
}
