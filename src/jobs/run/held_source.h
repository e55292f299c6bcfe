// A source that keeps what it has decoded, so that reading it again costs only a copy.
#pragma once

#include "data/source.h"

// It keeps a part only while `*room`, which others may share, has the bytes for it.
stp_source *held_source_create(stp_source *inner, _Atomic int64_t *room);

// While nothing reads it, and before it is closed.
void held_source_forget(stp_source *base);
