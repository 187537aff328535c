// Tells whether a model is the one that a stored run began with.
#pragma once

#include "base/archive.hpp"
#include "kernel/ensemble.hpp"

namespace halfturn {

/// Puts the model's shape in a job.
void save_identity(const Model& model, Archive& job);

/// What the model says where the first chain stands: its density, and its output too if `report`.
Archive take_witness(const Ensemble& ensemble, bool report);

/// These throw InputError, naming what differs, or Damaged. The first also compares every
/// object called "checksums" in the description's JSON.
void require_same_identity(const Model& model, const Archive& job);
void require_same_witness(const Model& model, const Archive& witness, Executor& executor);
/// Compares the file's checksum with the job's, if that has one, without loading the library.
void require_same_library(const std::string& library, const Archive& job);

}  // namespace halfturn
