// Keeping a scene's blocks within the memory limit. Everything here is called with the scene's lock held.
#pragma once

#include "scene/scene.h"

// Works out, after layers came or went, how much of each block can stay when no picture needs it.
void budget_review(stp_scene *scene);

// How many points of a block are kept in any case, how many the present picture needs, and how many the
// scene holds on to now.
uint32_t budget_sample_points(const stp_scene *scene, const cloud *layer, uint32_t total);
uint32_t budget_wished_points(const stp_scene *scene, const cloud_slot *slot);
uint32_t budget_kept_points(const stp_scene *scene, const cloud_slot *slot);

// The memory that a picture may ask for, and how much of it so many points of a block take.
uint64_t budget_for_wishes(const stp_scene *scene);
uint64_t budget_wish_cost(const stp_scene *scene, const cloud_slot *slot, uint32_t points);

// Whether a block of that size fits without evicting anything.
bool budget_has_room(const stp_scene *scene, size_t bytes);

// A renderer may borrow from the blocks' memory. `lent` is what it has borrowed so far.
uint64_t budget_lendable(const stp_scene *scene, uint64_t lent);
void budget_lend(stp_scene *scene, uint64_t *lent, uint64_t bytes);

// Shortens blocks until all fit.
void budget_trim(stp_scene *scene);

// Puts blocks into a slot, taking over both references, and shortens others until all fit. `sample` may be
// NULL.
void budget_install(stp_scene *scene, const cloud *layer, cloud_slot *slot, block *sample, block *points);

// Empties a slot that holds only an outline.
void budget_drop_outline(stp_scene *scene, const cloud *layer, cloud_slot *slot);

// For a cloud that is set aside, which eviction does not reach, or that has been copied for good.
void budget_keep_only_samples(stp_scene *scene, cloud *layer);
