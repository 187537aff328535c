// The parameters in JSON: initial values in, and the record of priors and scaling out.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "halfturn/error.hpp"
#include "model/regression/parameters.hpp"

namespace halfturn::regression {

using nlohmann::json;

/// NaN for a parameter that the object leaves out.
std::vector<double> Parameters::read_values(std::string_view text) const {
  std::vector<double> values(entries_.size(), NAN);
  try {
    for (const auto& [name, value] : json::parse(text).get<json::object_t>()) {
      const auto in_array = [prefix = name + "."](const Entry& entry) {
        return entry.column.name.starts_with(prefix);
      };
      if (const std::size_t count = value.is_array() ? std::ranges::count_if(entries_, in_array) : 0;
          count > 0) {
        if (value.size() != count) {
          throw InputError(fmt::format("The initial value of {} has {} numbers, but the model has {} {}.",
                                       name, value.size(), count,
                                       name == "b" ? "coefficients" : "such parameters"));
        }
        for (std::size_t j = 0; j < entries_.size(); ++j) {
          if (in_array(entries_[j]))
            values[j] = value[std::stoul(entries_[j].column.name.substr(name.size() + 1)) - 1].get<double>();
        }
      } else if (const std::size_t index = find(name); index < values.size()) {
        values[index] = value.get<double>();
      } else {
        refuse_name(name, "to start from");
      }
    }
  } catch (const json::exception& error) {
    throw InputError(
        fmt::format(R"(Initial values must look like {{"b": [1.5, 0], "sigma": 1}}: {})", error.what()));
  }
  return values;
}

void Parameters::describe(Description& description, std::string_view coding_json, FamilyChoice family) const {
  description.priors = prior_lines();
  std::vector<double> centres;
  std::vector<double> spreads;
  for (const auto [centre, spread] : scaling_) {
    centres.push_back(centre);
    spreads.push_back(spread);
  }
  json record;
  record["coding"] = json::parse(coding_json);
  record["formula"] = record["coding"]["formula"];
  record["family"] = to_string(family.name);
  record["link"] = to_string(family.link);
  record["scaling"] = {{"response_centre", standardization_.centre},
                       {"response_scale", standardization_.unit},
                       {"column_centres", centres},
                       {"column_scales", spreads}};
  description.json = record.dump();
}

}  // namespace halfturn::regression
