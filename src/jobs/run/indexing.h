// Reading a file into rows, cutting space by a sample of them, and sorting each run's rows by cell.
#pragma once

#include "jobs/run/dataset.h"

bool index_file(const dataset *data, indexed_file *file);
