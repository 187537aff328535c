// What prediction needs from a regression's run.json.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "halfturn/fit.hpp"
#include "model/regression/observations.hpp"

namespace halfturn::prediction {

struct EffectRecord {
  std::size_t effect = 0;     ///< Its place in Grouping::effects.
  std::size_t predictor = 0;  ///< The linear predictor that it belongs to.
  std::string sd;             ///< The column of its scale.
  std::string variable;       ///< That of its levels' columns.
};

struct CorrelationRecord {
  std::size_t first = 0;  ///< These two are places in GroupRecord::effects.
  std::size_t second = 0;
  std::string column;
};

struct GroupRecord {
  std::vector<EffectRecord> effects;
  std::vector<CorrelationRecord> correlations;
};

struct Record {
  regression::FamilyChoice family;
  std::string coding;  ///< A Design::coding_json.
  std::string origin;  ///< From record_origin().
  std::string weights;
  bool prior_only = false;
  std::vector<std::string> categories;
  std::vector<GroupRecord> groups;  ///< One for each of Design::groupings.

  /// How many linear predictors a row has.
  std::size_t predictors() const {
    return family.name == regression::FamilyName::categorical ? categories.size() - 1 : 1;
  }
};

/// Throws InputError unless the fit is a regression's.
Record read_record(const Fit& fit);

[[noreturn]] void refuse_damaged(const std::string& reason);

}  // namespace halfturn::prediction
