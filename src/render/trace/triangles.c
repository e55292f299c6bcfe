#include "render/trace/triangles.h"

#include "base/select.h"
#include "base/shared_library.h"
#include "render/trace/triangle_spot.h"

#include <embree3/rtcore.h>
#include <pthread.h>
#include <string.h>

enum { RUN_PATCHES = 6144 };

// clang-format off
#define EMBREE_FUNCTIONS(X) \
    X(rtcNewDevice) X(rtcGetDeviceError) X(rtcNewScene) X(rtcSetSceneFlags) X(rtcCommitScene) X(rtcReleaseScene) \
    X(rtcNewGeometry) X(rtcSetSharedGeometryBuffer) X(rtcCommitGeometry) X(rtcAttachGeometry) \
    X(rtcReleaseGeometry) X(rtcIntersect1) X(rtcOccluded1)
// clang-format on

static struct { EMBREE_FUNCTIONS(SHARED_FUNCTION_MEMBER) } embree;
static RTCDevice device;
static stp_error load_failure;

static void load_embree(void) {
    static const char *const NAMES[] = {EMBREE_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    if (shared_library_load(EMBREE_SONAME, NAMES, &embree, &load_failure) &&
        !(device = embree.rtcNewDevice("threads=1")))
        error_set(&load_failure, STP_ERROR_IO, "it does not start on this processor");
}

typedef struct {
    traced_mesh *mesh;
    const stp_progress *progress;
    atomic_bool failed, cancelled;
} mesh_job;

static void list_corners(const traced_mesh *mesh, triangle_run *run) {
    const surface *shape = mesh->shape;
    // Embree leaves out the spare places, whose vertices do not exist.
    memset(run->corners, 0xFF, (run->patch_count * PATCH_TRIANGLES + 1) * sizeof *run->corners);
    for (size_t i = 0; i < run->patch_count; i++) {
        for (size_t place = 0; place < shape->patches[run->patches[i]].triangle_count; place++) {
            const uint32_t *corners =
                shape->mesh->triangles[shape->triangles[(size_t)run->patches[i] * PATCH_TRIANGLES + place]];
            memcpy(run->corners[i * PATCH_TRIANGLES + place], corners, sizeof *run->corners);
            for (int corner = 0; corner < 3; corner++) {
                const float *at = mesh->vertices[corners[corner]];
                box_add(&run->bounds, (double[3]){at[0], at[1], at[2]});
            }
        }
    }
}

static void build_run(void *argument, size_t index, int worker) {
    mesh_job *job = argument;
    const traced_mesh *mesh = job->mesh;
    if (worker == 0 && !progress_report(job->progress, (double)index / (double)mesh->run_count, NULL))
        job->cancelled = true;
    if (job->cancelled || job->failed)
        return;
    triangle_run *run = &mesh->runs[index];
    const size_t count = run->patch_count;
    run->scene = embree.rtcNewScene(device);
    run->corners = g_try_malloc_n(count * PATCH_TRIANGLES + 1, sizeof *run->corners);
    RTCGeometry geometry =
        run->scene && run->corners ? embree.rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE) : NULL;
    if (geometry) {
        list_corners(mesh, run);
        embree.rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                          mesh->vertices, 0, sizeof *mesh->vertices,
                                          mesh->shape->mesh->vertex_count);
        embree.rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, run->corners,
                                          0, sizeof *run->corners, count * PATCH_TRIANGLES);
        embree.rtcCommitGeometry(geometry);
        embree.rtcAttachGeometry(run->scene, geometry);
        embree.rtcReleaseGeometry(geometry);
        embree.rtcSetSceneFlags(run->scene, RTC_SCENE_FLAG_ROBUST);
        embree.rtcCommitScene(run->scene);
    }
    if (embree.rtcGetDeviceError(device) != RTC_ERROR_NONE || !geometry)
        job->failed = true;
}

typedef struct {
    int32_t corner[3];
    uint32_t index;
} placed_patch;

#define PATCH_CORNER(item) (item).corner[axis]
DEFINE_SELECT(select_patch, placed_patch, PATCH_CORNER)

static void cut_into_runs(traced_mesh *mesh, placed_patch *all, size_t first, size_t count) {
    if (count <= RUN_PATCHES) {
        for (size_t i = first; i < first + count; i++)
            mesh->patches[i] = all[i].index;
        mesh->runs[mesh->run_count++] = (triangle_run){
            NULL, mesh->patches + first, count, NULL, box_empty(), (const float(*)[3])mesh->vertices};
        return;
    }
    box bounds = box_empty();
    for (const placed_patch *each = all + first; each < all + first + count; each++)
        box_add(&bounds, (double[3]){each->corner[0], each->corner[1], each->corner[2]});
    select_patch(all + first, count, count / 2, box_longest_axis(&bounds));
    cut_into_runs(mesh, all, first, count / 2);
    cut_into_runs(mesh, all, first + count / 2, count - count / 2);
}

static void make_runs(traced_mesh *mesh) {
    const size_t count = mesh->shape->patch_count;
    g_autofree placed_patch *all = g_new(placed_patch, count);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(all[i].corner, mesh->shape->boxes[i].min, sizeof all[i].corner);
        all[i].index = i;
    }
    mesh->patches = g_new(uint32_t, count);
    mesh->runs = g_new(triangle_run, 2 * count / RUN_PATCHES + 1);
    cut_into_runs(mesh, all, 0, count);
}

// From the mesh's middle, and scaled by a power of two to about 1, since Embree's floats have a narrow range.
static void place_vertices(traced_mesh *out) {
    const stp_mesh *mesh = out->shape->mesh;
    const double unit = ldexp(out->shape->from_integers.rows[0][0], 30);
    affine to_mesh = {{{unit}, {0, unit}, {0, 0, unit}}},
           from_mesh = affine_invert(&out->shape->from_integers);
    double middle[3];
    box_middle(&mesh->bounds, middle);
    for (int axis = 0; axis < 3; axis++)
        to_mesh.rows[axis][3] = middle[axis];
    out->to_integers = affine_join(&from_mesh, &to_mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++) // a vertex that no triangle uses may lie anywhere
            out->vertices[i][axis] = (float)CLAMP((mesh->positions[i][axis] - middle[axis]) / unit, -2, 2);
}

traced_mesh *traced_mesh_create(surface *shape, pool *workers, const stp_progress *progress,
                                stp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_embree);
    if (!device) {
        error_set(error, STP_ERROR_IO, "%s: tracing a mesh needs Embree 3: %s", shape->mesh->name,
                  load_failure.message);
        return NULL;
    }
    traced_mesh *mesh = g_new(traced_mesh, 1);
    *mesh = (traced_mesh){.shape = surface_keep(shape),
                          .vertices = g_try_malloc0_n(shape->mesh->vertex_count + 1, sizeof *mesh->vertices)};
    make_runs(mesh);
    mesh_job job = {mesh, progress, .failed = !mesh->vertices};
    if (mesh->vertices)
        place_vertices(mesh);
    pool_run(workers, mesh->run_count, build_run, &job);
    if (!job.failed && !job.cancelled)
        return mesh;
    (void)(job.cancelled ? FAIL(error, STP_ERROR_CANCELLED, "cancelled")
                         : FAIL_MEMORY(error, shape->mesh->name));
    traced_mesh_free(mesh);
    return NULL;
}

void traced_mesh_free(traced_mesh *mesh) {
    for (triangle_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (run->scene)
            embree.rtcReleaseScene(run->scene);
        g_free(run->corners);
    }
    surface_release(mesh->shape);
    g_free(mesh->patches);
    g_free(mesh->runs);
    g_free(mesh->vertices);
    g_free(mesh);
}

static bool hit_triangles(const object *self, ray *path, bool any, ray_hit *out) {
    double origin[3], direction[3];
    ray_in(&self->from_scene, path, origin, direction);
    // The vertices lie within 1 of the middle. A ray from afar is brought near, where floats are fine enough.
    const double pace = vector_length(direction), shrink = 1 / pace,
                 skipped = MAX(-vector_dot(origin, direction) * shrink - 1, 0) * shrink;
    vector_add_scaled(origin, origin, direction, skipped);
    if (!(vector_dot(origin, origin) < 16 && skipped < path->far))
        return false;
    const vec from = to_vec(origin), along = to_unit(direction);
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit found = {{from[0], from[1], from[2], 0, along[0], along[1], along[2], 0,
                               (float)((path->far - skipped) * pace), UINT32_MAX, 0, 0},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    if (any) {
        embree.rtcOccluded1(self->solid.run->scene, &context, &found.ray);
        return found.ray.tfar < 0;
    }
    embree.rtcIntersect1(self->solid.run->scene, &context, &found);
    if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    path->far = (float)(skipped + found.ray.tfar * shrink);
    out->item = found.hit.primID;
    out->u = found.hit.u;
    out->v = found.hit.v;
    return true;
}

const object_kind TRIANGLES_OBJECT_KIND = {hit_triangles, describe_triangle};
