// The sections of a report.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/loo.hpp"
#include "halfturn/message.hpp"
#include "halfturn/report.hpp"
#include "report/subject.hpp"

namespace halfturn::report {

std::string summary_section(const Subject& subject);
std::string intervals_section(const Subject& subject);
/// Throws InputError for a name that the fit lacks.
std::string chains_section(const Subject& subject, std::span<const std::string> names);

/// A section that may have found something amiss, which the top of the page then says.
struct Finding {
  std::string html;
  std::string conclusion;
};

/// Observations beside data sets that the model made up.
struct Replicates {
  std::string label;
  std::size_t all_rows = 0;  ///< More than there are here, if these are a sample.
  std::size_t count = 0;     ///< Of data sets.
  bool prior = false;
  std::vector<std::string> categories;
  std::vector<double> observed;
  std::vector<double> weights;
  std::vector<double> expected;  ///< Each row's mean; with categories, the probability of `category`.
  std::size_t category = 0;
  std::vector<double> values;  ///< [data set][row]

  std::span<const double> data_set(std::size_t k) const {
    return std::span(values).subspan(k * observed.size(), observed.size());
  }
};

Replicates replicate_regression(const Fit& fit, Table table, Executor& executor);
/// Throws InputError if the fit or the data lack the variable.
Replicates replicate_variable(const Fit& fit, const ReportOptions& options);
/// The first variable that is named like y_rep; empty if there is none.
std::string find_replicates(const Draws& draws);

Finding check_section(const Replicates& data);
Finding loo_section(const Loo& loo);

struct Section {
  std::string anchor;
  std::string title;
  std::string html;
};

struct DataSections {
  std::vector<Section> sections;
  std::vector<Message> notes;
  std::string findings_html;
};

/// The sections that need data. Where the data is not to be had, they say so, unless it was asked for.
DataSections data_sections(const Fit& fit, ReportOptions& options, Executor& executor);

}  // namespace halfturn::report
