#include "render/trace/path.h"

#include "render/trace/scatter.h"

// Below this share of its light, a path goes on only by chance.
static const float FAINT_PATH = 0.2F;

// The sun that a mirror throws on a matte surface would be found too seldom, and come out as blotches.
static const float ROUGHNESS_AFTER_MATTE = 0.5F;

// Without a sun or a panorama to ask, the first bounces send a second ray to the sky. The path's own keeps
// the larger share, since it also brings light where it is blocked.
enum { BOUNCES_WITH_SKY_RAY = 2 };
static const float SKY_RAY_SHARE = 0.3F;

typedef struct {
    const path_setup *setup;
    dice chances;
    ray path;
    ray_cone pixel;
    vec share;       // of the light at its end that reaches the camera
    float density;   // of the last bounce
    bool spread;     // some bounce has been wide, or rough glass
    bool blurred;    // one has been matte
    bool shares_sky; // with a second ray from the last wide bounce
    int bounces;
    bool lit;        // the lights have been asked
    uint64_t within; // a bit for each glass mesh that it is inside
    path_sample *out;
} walker;

ray path_camera_ray(const stp_ray_grids *grids, double x, double y, const double lens[2],
                    double first_depth) {
    ray path = {.far = INFINITY};
    double direction[3];
    stp_grids_ray(grids, x, y, lens, path.origin, direction);
    vector_add_scaled(path.origin, path.origin, direction, first_depth);
    path.direction = to_unit(direction);
    return path;
}

// A tent two pixels wide.
static float jitter(float chance) {
    const float side = 2 * chance - 1;
    return copysignf(1 - sqrtf(1 - fabsf(side)), side);
}

static void begin(walker *self, int x, int y) {
    const path_setup *setup = self->setup;
    const roll place = setup->jittered ? roll_pair(&self->chances) : (roll){0.5F, 0.5F};
    const vec lens = setup->lens_radius > 0 ? in_disc(roll_pair(&self->chances)) : gray(0);
    self->path = path_camera_ray(&setup->grids, x + 0.5 + jitter(place.u), y + 0.5 + jitter(place.v),
                                 (double[2]){lens[0] * setup->lens_radius, lens[1] * setup->lens_radius},
                                 setup->first_depth);
}

static uint32_t luck_of(walker *self) {
    return self->setup->objects->has_chance && self->setup->shade == SHADE_LIGHT ? roll_luck(&self->chances)
                                                                                 : 0;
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

static ray ray_from(walker *self, const spot *at, vec direction) {
    ray path = {.direction = direction, .luck = luck_of(self)};
    leave_spot(&path, at);
    return path;
}

// What a light of 1 adds from a direction that was chosen with that density.
static vec gain_from(const walker *self, const spot *at, vec direction, float density) {
    const bounce towards = scatter_towards(at, self->path.direction, direction);
    return density > 0 ? self->share * towards.weight *
                             (towards.density / density * balance(density, towards.density))
                       : gray(0);
}

static void ask_sun(walker *self, const spot *at) {
    const sky *heavens = self->setup->heavens;
    const vec direction = unit(in_cone(heavens->sun, roll_pair(&self->chances))),
              gain = gain_from(self, at, direction, cone_density(heavens->sun));
    const ray path = ray_from(self, at, direction);
    if (largest(gain) > 0)
        self->out->light += gain * heavens->sunlight * world_transmit(self->setup->objects, path, true);
}

static void ask_panorama(walker *self, const spot *at) {
    const sky *heavens = self->setup->heavens;
    const vec direction = sky_choose(heavens, roll_pair(&self->chances)),
              gain = gain_from(self, at, direction, sky_density(heavens, direction));
    const ray path = ray_from(self, at, direction);
    if (largest(gain) > 0)
        self->out->light +=
            gain * sky_light(heavens, direction, false) * world_transmit(self->setup->objects, path, false);
}

static void ask_even_sky(walker *self, const spot *at) {
    const bounce other = scatter(at, self->path.direction, false, &self->chances);
    self->out->light += self->share * other.weight * sky_light(self->setup->heavens, other.direction, false) *
                        SKY_RAY_SHARE *
                        world_transmit(self->setup->objects, ray_from(self, at, other.direction), false);
}

static void ask_lamp(walker *self, const spot *at) {
    const GPtrArray *lamps = self->setup->objects->lamps;
    const object *const *lamp = (const object *const *)lamps->pdata, *const *last = lamp + lamps->len - 1;
    for (float chance = roll_pair(&self->chances).u; lamp < last && (chance -= (*lamp)->lamp_share) >= 0;)
        lamp++;
    const cone towards = cone_to_lamp(*lamp, at->position);
    ray path = ray_from(self, at, unit(in_cone(towards, roll_pair(&self->chances))));
    const vec gain = towards.depth > 0
                         ? gain_from(self, at, path.direction, (*lamp)->lamp_share * cone_density(towards))
                         : gray(0);
    spot found;
    if (largest(gain) > 0 && world_hit(self->setup->objects, &path, self->pixel, &found) &&
        found.what == *lamp)
        self->out->light += gain * found.color * found.what->look.glow;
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
static void add_light(walker *self, vec light, float density) {
    light =
        limit_glint(self, self->share * light * (self->density > 0 ? balance(self->density, density) : 1));
    self->out->light += light;
    if (!self->spread)
        self->out->seen += light;
}

static void reach_sky(walker *self) {
    const sky *heavens = self->setup->heavens;
    const vec direction = self->path.direction;
    add_light(self,
              sky_light(heavens, direction, !self->spread) *
                  (self->shares_sky && self->density > 0 ? 1 - SKY_RAY_SHARE : 1),
              heavens->image.values && self->density > 0 ? sky_density(heavens, direction) : 0);
    // Where the sun has been asked, it has already come through the glass.
    if (sky_has_sun(heavens) && (self->density > 0 || !self->lit) && cone_holds(heavens->sun, direction))
        add_light(self, heavens->sunlight, cone_density(heavens->sun));
}

static void reach_lamp(walker *self, const spot *at) {
    const cone towards = at->what->lamp_share > 0 ? cone_to_lamp(at->what, self->path.origin) : (cone){0};
    add_light(self, at->color * at->what->look.glow,
              towards.depth > 0 ? at->what->lamp_share * cone_density(towards) : 0);
}

// The normal of a point that is smaller than a pixel is only noise.
static void note_guides(walker *self, const spot *at) {
    const float pixels = at->size / (self->pixel.width + self->pixel.spread * self->path.far);
    self->out->albedo = self->share * at->color;
    self->out->normal = at->mist ? gray(0) : at->shading * CLAMP(pixels / 4 - 0.25F, 0, 1);
}

// The faces of a mesh are often turned any way, so a path counts its crossings.
static bounce bounce_off(walker *self, const spot *at) {
    const uint64_t bit =
        at->what->kind == &TRIANGLES_OBJECT_KIND ? UINT64_C(1) << at->what->solid.planned->layer % 64 : 0;
    const bounce next =
        scatter(at, self->path.direction, bit ? self->within & bit : at->from_inside, &self->chances);
    self->within ^= dot(next.direction, at->normal) < 0 ? bit : 0;
    return next;
}

static bool go_on(walker *self, spot *at) {
    if (self->blurred && at->what->look.kind == MATERIAL_METAL)
        at->roughness = MAX(at->roughness, ROUGHNESS_AFTER_MATTE);
    self->blurred |= at->what->look.kind == MATERIAL_MATTE;
    const bool wide = scatters_widely(at);
    if (!self->spread && (wide || at->roughness > 0)) {
        note_guides(self, at);
        self->spread = true;
    }
    self->pixel.width += self->pixel.spread * self->path.far;
    if (wide)
        ask_lights(self, at);
    const bounce next = bounce_off(self, at);
    self->share *= next.weight;
    self->density = wide ? MAX(next.density, 1e-9F) : 0;
    self->path = ray_from(self, at, next.direction);
    const float strength = largest(self->share) / FAINT_PATH;
    if (strength >= 1)
        return true;
    self->share /= strength;
    return roll_pair(&self->chances).u < strength;
}

static void follow(walker *self, spot *at) {
    for (; at->what->look.kind != MATERIAL_EMITTING; self->bounces++) {
        if (self->bounces == self->setup->bounces || !go_on(self, at))
            return;
        if (!world_hit(self->setup->objects, &self->path, self->pixel, at)) {
            reach_sky(self);
            return;
        }
    }
    reach_lamp(self, at);
}

void path_trace(const path_setup *setup, int x, int y, uint32_t number, path_sample *out) {
    *out = (path_sample){0};
    walker self = {setup, dice_for(setup->seed, x, y, number), .pixel = setup->pixel, .share = gray(1),
                   .out = out};
    begin(&self, x, y);
    self.path.luck = luck_of(&self);
    spot at;
    out->hits = world_hit(setup->objects, &self.path, self.pixel, &at);
    if (!out->hits) {
        if (setup->shows_sky)
            reach_sky(&self);
        *out = (path_sample){.sky = out->light};
        return;
    }
    double apart[3];
    vector_subtract(apart, at.position, setup->grids.start);
    out->depth = (float)vector_dot(apart, setup->grids.forward);
    if (setup->shade == SHADE_LIGHT)
        follow(&self, &at);
    else
        out->light = setup->shade == SHADE_NORMAL ? at.shading : at.color;
}
