#include "render/trace/world.h"

#include "base/fingerprint.h"
#include "render/trace/scatter.h"

enum { MOST_LAYERS_PASSED = 256, MOST_GLASS_PASSED = 16 };

uint64_t world_fingerprint(const plan *drawn) {
    uint64_t print = 0;
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        const planned_surface *planned = plan_surface(drawn, i);
        if (!surface_is_traced(planned))
            continue;
        const double look[] = {planned->lit, planned->color, planned->opacity,
                               planned->edges ? planned->edge_reach : 0};
        const uintptr_t image = (uintptr_t)planned->image;
        FINGERPRINT(&print, planned->shape->identity);
        FINGERPRINT(&print, planned->to_scene);
        FINGERPRINT(&print, planned->made_of);
        FINGERPRINT(&print, look);
        FINGERPRINT(&print, image);
    }
    for (const planned_volume *planned = drawn->volumes.volumes;
         planned < drawn->volumes.volumes + drawn->volumes.count; planned++) {
        if (!volume_is_traced(planned))
            continue;
        FINGERPRINT(&print, planned->tables->identity);
        FINGERPRINT(&print, planned->to_scene);
        FINGERPRINT(&print, planned->made_of);
        FINGERPRINT(&print, planned->step);
        FINGERPRINT(&print, planned->rule.planes);
        FINGERPRINT(&print, planned->rule.opacity);
    }
    return print;
}

static bool needs_embree(const planned_surface *planned) {
    return surface_is_traced(planned) && !planned->is_ball;
}

uint64_t world_mesh_bytes(const plan *drawn) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < drawn->surfaces->len; i++)
        if (needs_embree(plan_surface(drawn, i)))
            bytes += plan_surface(drawn, i)->shape->mesh->triangle_count * EMBREE_BYTES_PER_TRIANGLE;
    return bytes;
}

static gboolean is_made_from(const void *mesh, const void *shape) {
    return mesh && ((const traced_mesh *)mesh)->shape == shape;
}

bool world_has_meshes(const world *self, const plan *drawn) {
    for (size_t i = 0; i < drawn->surfaces->len; i++)
        if (needs_embree(plan_surface(drawn, i)) &&
            !(self->meshes && g_ptr_array_find_with_equal_func(self->meshes, plan_surface(drawn, i)->shape,
                                                               is_made_from, NULL)))
            return false;
    return true;
}

static void add_object(world *self, object made, const affine *to_scene, const box *own_bounds) {
    made.to_scene = *to_scene;
    made.from_scene = affine_invert(to_scene);
    made.bounds = affine_apply_box(to_scene, own_bounds);
    if (box_is_empty(&made.bounds))
        return;
    double half[3];
    box_middle(&made.bounds, made.middle);
    vector_subtract(half, made.bounds.max, made.middle);
    made.reach = made.reach > 0 ? fmin(made.reach, vector_length(half)) : vector_length(half);
    self->all_opaque &= !made.see_through && made.look.kind != MATERIAL_GLASS;
    self->has_chance |= made.see_through || made.kind == SIMD_CHOOSE(volume_object_kind);
    g_array_append_val(self->objects, made);
}

static void add_cloud(world *self, const traced_cloud *given) {
    const branch *root = &given->tree->root;
    affine to_scene = affine_identity();
    box bounds;
    for (int axis = 0; axis < 3; axis++) {
        to_scene.rows[axis][3] = given->tree->origin[axis];
        bounds.min[axis] = root->min[axis];
        bounds.max[axis] = root->max[axis];
    }
    add_object(self, (object){&self->kernels->points, given->look, .points = given->tree}, &to_scene,
               &bounds);
}

static void add_ball(world *self, object made) {
    const planned_surface *planned = made.solid.planned;
    const affine to_integers = affine_invert(&planned->shape->from_integers),
                 to_scene = affine_join(&planned->to_scene, &to_integers);
    made.kind = &BALL_OBJECT_KIND;
    for (int axis = 0; axis < 3; axis++)
        made.reach =
            fmax(made.reach, vector_length((double[3]){to_scene.rows[0][axis], to_scene.rows[1][axis],
                                                       to_scene.rows[2][axis]}) /
                                 2);
    add_object(self, made, &to_scene, &(box){{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}});
}

static void add_surface(world *self, const planned_surface *planned, const traced_mesh *mesh) {
    object made = {&TRIANGLES_OBJECT_KIND, planned->made_of, .solid.planned = planned};
    for (size_t group = 0; group < planned->shape->groups->len; group++)
        made.see_through |= group_is_see_through(planned, surface_group(planned->shape, group));
    if (!mesh) {
        add_ball(self, made);
        return;
    }
    const affine to_scene = affine_join(&planned->to_scene, &mesh->to_integers);
    for (made.solid.run = mesh->runs; made.solid.run < mesh->runs + mesh->run_count; made.solid.run++)
        add_object(self, made, &to_scene, &made.solid.run->bounds);
}

static void free_mesh(void *mesh) {
    if (mesh)
        traced_mesh_free(mesh);
}

// After a failure, the meshes that were built stay for the next try.
static bool add_surfaces(world *self, const plan *drawn, pool *workers, const stp_progress *progress,
                         stp_error *error) {
    g_autoptr(GPtrArray) before = self->meshes;
    self->meshes = g_ptr_array_new_with_free_func(free_mesh);
    bool added = true;
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        const planned_surface *planned = plan_surface(drawn, i);
        traced_mesh *mesh = NULL;
        guint place = 0;
        if (needs_embree(planned) && before &&
            g_ptr_array_find_with_equal_func(before, planned->shape, is_made_from, &place))
            mesh = g_steal_pointer(&before->pdata[place]);
        else if (needs_embree(planned) && added)
            added = (mesh = traced_mesh_create(planned->shape, workers, progress, error)) != NULL;
        if (mesh)
            g_ptr_array_add(self->meshes, mesh);
        if (added && surface_is_traced(planned))
            add_surface(self, planned, mesh);
    }
    return added;
}

static object *object_at(const world *self, size_t index) {
    return &g_array_index(self->objects, object, index);
}

static double lamp_power(const object *lamp) {
    return lamp->look.glow * lamp->reach * lamp->reach;
}

// One that is no brighter than a sky is found well enough by chance. A small one may be near, so half of the
// questions go to all alike.
static void find_lamps(world *self) {
    double total = 0;
    for (size_t i = 0; i < self->objects->len; i++) {
        object *each = object_at(self, i);
        if (each->look.kind == MATERIAL_EMITTING && each->look.glow > 1 && each->reach > 0) {
            g_ptr_array_add(self->lamps, each);
            total += lamp_power(each);
        }
    }
    for (size_t i = 0; i < self->lamps->len; i++) {
        object *lamp = self->lamps->pdata[i];
        lamp->lamp_share = (float)(lamp_power(lamp) / total + 1.0 / self->lamps->len) / 2;
    }
}

static bool grow_tree(world *self, const double origin[3]) {
    g_autofree branch *branches = g_new(branch, self->objects->len);
    memcpy(self->tree.origin, origin, sizeof self->tree.origin);
    for (size_t i = 0; i < self->objects->len; i++) {
        const object *each = object_at(self, i);
        double low[3], high[3];
        vector_subtract(low, each->bounds.min, origin);
        vector_subtract(high, each->bounds.max, origin);
        const float margin = (float)(fmax(vector_length(low), vector_length(high)) * 1e-4);
        branches[i] = bough_of_leaf((uintptr_t)each, to_vec(low) - margin, to_vec(high) + margin).branches[0];
    }
    self->tree.root = tree_over(branches, self->objects->len, &self->store);
    self->tree.only_cloud =
        self->objects->len == 1 && !object_at(self, 0)->kind->hit ? object_at(self, 0) : NULL;
    return !self->store.failed;
}

static void clear_objects(world *self) {
    g_clear_pointer(&self->objects, g_array_unref);
    g_clear_pointer(&self->lamps, g_ptr_array_unref);
    tree_store_free(&self->store);
}

bool world_make(world *self, const plan *drawn, const traced_cloud *clouds, size_t cloud_count, pool *workers,
                const stp_progress *progress, stp_error *error) {
    srgb_prepare();
    clear_objects(self);
    *self = (world){g_array_new(FALSE, FALSE, sizeof(object)), g_ptr_array_new(), self->meshes,
                    .kernels = SIMD_CHOOSE(hit_kernel_table), .all_opaque = true};
    for (size_t i = 0; i < cloud_count; i++)
        add_cloud(self, &clouds[i]);
    for (const planned_volume *planned = drawn->volumes.volumes;
         planned < drawn->volumes.volumes + drawn->volumes.count; planned++)
        if (volume_is_traced(planned))
            add_object(self,
                       (object){SIMD_CHOOSE(volume_object_kind), planned->made_of, .voxels = planned,
                                .see_through =
                                    planned->rule.mode == STP_VOLUME_SURFACE && planned->rule.opacity < 1},
                       &planned->to_scene, &planned->shown);
    if (!add_surfaces(self, drawn, workers, progress, error))
        return false;
    find_lamps(self);
    return grow_tree(self, drawn->looking.target) || FAIL_MEMORY(error, "tracing");
}

void world_free(world *self) {
    clear_objects(self);
    g_clear_pointer(&self->meshes, g_ptr_array_unref);
    *self = (world){0};
}

// Whether the ray stops there. If not, it is set to go on.
static bool stops_at(ray *path, const ray_hit *found, float pixel, spot *out) {
    out->what = found->what;
    if (!found->what)
        return true;
    out->opacity = 1;
    out->roughness = found->what->look.roughness;
    out->clearance = 0;
    out->size = INFINITY;
    out->mist = false;
    found->what->kind->describe(path, found, pixel, out);
    path->veiled |= out->opacity < 1;
    return out->opacity >= 1 || ray_chance(path) <= out->opacity;
}

void world_hit(const world *self, ray *paths, const ray_cone *cones, size_t count, spot *out) {
    ray_hit found[BUNDLE_RAYS];
    self->kernels->hit(&self->tree, paths, count, false, found);
    for (size_t i = 0; i < count; i++) {
        const ray_cone cone = cones ? cones[i] : (ray_cone){0};
        ray rest = paths[i];
        for (int layer = 0; !stops_at(&rest, &found[i], cone.width + cone.spread * paths[i].far, &out[i]) &&
                            layer < MOST_LAYERS_PASSED;
             layer++) {
            leave_spot(&rest, &out[i]);
            self->kernels->hit(&self->tree, &rest, 1, false, &found[i]);
            paths[i].far += rest.far;
        }
        paths[i].veiled = rest.veiled;
    }
}

void world_transmit(const world *self, ray *paths, size_t count, bool unbent_through_glass, vec *lights) {
    if (self->all_opaque) {
        ray_hit found[BUNDLE_RAYS];
        self->kernels->hit(&self->tree, paths, count, true, found);
        for (size_t i = 0; i < count; i++)
            lights[i] *= (float)!found[i].what;
        return;
    }
    spot spots[BUNDLE_RAYS];
    world_hit(self, paths, NULL, count, spots);
    for (size_t i = 0; i < count; i++) {
        spot *at = &spots[i];
        for (int layer = 0; at->what && unbent_through_glass && at->what->look.kind == MATERIAL_GLASS &&
                            !at->mist && layer < MOST_GLASS_PASSED;
             layer++) {
            lights[i] *= glass_transmission(at, paths[i].direction);
            leave_spot(&paths[i], at);
            world_hit(self, &paths[i], NULL, 1, at);
        }
        lights[i] *= (float)!at->what;
    }
}
