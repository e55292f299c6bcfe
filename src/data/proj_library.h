// PROJ, loaded when first needed. One context serves the process, so that its database is opened once.
#pragma once

#include "base/shared_library.h"

#include <proj.h>
#include <proj_experimental.h>

#define PROJ_FUNCTIONS(X)                                                                                    \
    X(proj_context_create)                                                                                   \
    X(proj_context_destroy)                                                                                  \
    X(proj_create_crs_to_crs_from_pj)                                                                        \
    X(proj_normalize_for_visualization)                                                                      \
    X(proj_trans_generic)                                                                                    \
    X(proj_is_equivalent_to_with_ctx)                                                                        \
    X(proj_crs_get_datum_forced)                                                                             \
    X(proj_crs_demote_to_2D)                                                                                 \
    X(proj_crs_promote_to_3D)                                                                                \
    X(proj_crs_alter_geodetic_crs)                                                                           \
    X(proj_create_ellipsoidal_2D_cs)                                                                         \
    X(proj_create_geographic_crs_from_datum)                                                                 \
    X(proj_create_vertical_crs)                                                                              \
    X(proj_coordoperation_is_instantiable)                                                                   \
    X(proj_coordoperation_get_grid_used)                                                                     \
    X(proj_coordoperation_get_grid_used_count)                                                               \
    X(proj_create_operation_factory_context)                                                                 \
    X(proj_operation_factory_context_destroy)                                                                \
    X(proj_operation_factory_context_set_grid_availability_use)                                              \
    X(proj_operation_factory_context_set_spatial_criterion)                                                  \
    X(proj_create_operations)                                                                                \
    X(proj_get_suggested_operation)                                                                          \
    X(proj_coordoperation_get_accuracy)                                                                      \
    X(proj_list_get)                                                                                         \
    X(proj_list_get_count)                                                                                   \
    X(proj_list_destroy)                                                                                     \
    X(proj_log_level)                                                                                        \
    X(proj_create)                                                                                           \
    X(proj_create_from_wkt)                                                                                  \
    X(proj_destroy)                                                                                          \
    X(proj_clone)                                                                                            \
    X(proj_is_crs)                                                                                           \
    X(proj_get_type)                                                                                         \
    X(proj_get_name)                                                                                         \
    X(proj_get_id_auth_name)                                                                                 \
    X(proj_get_id_code)                                                                                      \
    X(proj_get_source_crs)                                                                                   \
    X(proj_as_wkt)                                                                                           \
    X(proj_alter_name)                                                                                       \
    X(proj_crs_get_sub_crs)                                                                                  \
    X(proj_crs_get_coordinate_system)                                                                        \
    X(proj_crs_alter_cs_linear_unit)                                                                         \
    X(proj_create_compound_crs)                                                                              \
    X(proj_cs_get_axis_count)                                                                                \
    X(proj_cs_get_axis_info)                                                                                 \
    X(proj_uom_get_info_from_database)

typedef struct {
    PROJ_FUNCTIONS(SHARED_FUNCTION_MEMBER)
    PJ_CONTEXT *context;
} proj_library;

// Takes the lock that guards the context. NULL, without the lock, if PROJ cannot be loaded.
const proj_library *proj_acquire(stp_error *error);
void proj_release(void);
