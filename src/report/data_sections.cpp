// Finds the data for the predictive check and for cross-validation, or says why they are left out.
#include <fmt/format.h>

#include <functional>

#include "halfturn/error.hpp"
#include "halfturn/predict.hpp"
#include "model/column_names.hpp"
#include "predict/record.hpp"
#include "report/html.hpp"
#include "report/sections.hpp"

namespace halfturn::report {
namespace {

/// Beyond this many rows times draws, cross-validation takes longer than anyone expects of a report.
constexpr double most_loo_values = 1e9;

class Gatherer {
 public:
  Gatherer(const Fit& fit, ReportOptions& options, Executor& executor) {
    if (is_regression(fit)) {
      add_regression(fit, options, executor);
      return;
    }
    const bool asked = !options.replicates.empty() || !options.observed.empty();
    add_check(asked, [&] { return replicate_variable(fit, options); });
    if (options.loo && !columns_of(fit.draws.columns(), LooOptions().variable).empty()) {
      add_loo([&] { return loo(fit, LooOptions(), executor); });
    }
  }

  DataSections found;

 private:
  void add_regression(const Fit& fit, ReportOptions& options, Executor& executor) {
    std::optional<Table>& table = options.table;
    const bool prior = prediction::read_record(fit).prior_only;
    if (prior) check_title_ = "Prior predictive check";
    add_check(table.has_value(), [&] {
      if (table) require_fitted_data(fit, *table);
      if (!table) table = read_fitted_data(fit, executor);
      return replicate_regression(fit, *table, executor);
    });
    if (!table || !options.loo || prior) return;
    add_loo([&] {
      if (1.0 * table->rows() * fit.draws.chains() * fit.draws.length() > most_loo_values)
        throw InputError("For so many rows it takes a while; 'halfturn loo' computes it.");
      return loo(fit, std::move(*table), {}, executor);
    });
  }

  void add_check(bool required, const std::function<Replicates()>& make) {
    add({"check", check_title_}, required, [&] { return check_section(make()); });
  }

  void add_loo(const std::function<Loo()>& make) {
    add({"loo", "Cross-validation"}, false, [&] { return loo_section(make()); });
  }

  void add(Section section, bool required, const std::function<Finding()>& find) {
    try {
      const Finding finding = find();
      section.html = element("p", finding.conclusion, "finding care") + finding.html;
      if (!finding.conclusion.empty()) {
        found.findings_html += wrap("p",
                                    fmt::format("<a href=\"#{}\">{}</a>: {}", section.anchor, section.title,
                                                escape(finding.conclusion)),
                                    "finding care");
      }
    } catch (const InputError& error) {
      if (required) throw;
      section.html = element("p", std::string("Left out. ") + error.what(), "soft");
      found.notes.emplace_back("report_section_omitted",
                               fmt::format("The report leaves out '{}'. {}", section.title, error.what()));
    }
    found.sections.push_back(std::move(section));
  }

  std::string check_title_ = "Posterior predictive check";
};

}  // namespace

DataSections data_sections(const Fit& fit, ReportOptions& options, Executor& executor) {
  return Gatherer(fit, options, executor).found;
}

}  // namespace halfturn::report
