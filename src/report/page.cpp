// Puts the page together: the verdict, the model, and then the other sections.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/warnings.hpp"
#include "halfturn/error.hpp"
#include "io/summary_text.hpp"
#include "report/html.hpp"
#include "report/sections.hpp"

namespace halfturn {
namespace {

using namespace report;

constexpr std::size_t most_open_priors = 24;

std::string diagnostic_tiles(const Subject& subject) {
  const Summary& summary = subject.summary;
  const Draws& draws = subject.fit.draws;
  std::string html;
  if (const auto [by_ess, by_rhat] = io::worst_columns(summary.columns); by_ess < summary.columns.size()) {
    const double ess = analysis::smallest_ess(summary.columns[by_ess]);
    // Among thousands of parameters a few pass a limit by chance, which only the warnings allow for.
    const bool coloured = !summary.warnings.empty();
    html += tile("Largest R-hat", fmt::format("{:.3f}", summary.columns[by_rhat].rhat), subject.name(by_rhat),
                 coloured ? rhat_tone(summary.columns[by_rhat]) : "");
    html +=
        tile("Smallest ESS", std::isfinite(ess) ? grouped(static_cast<std::size_t>(std::round(ess))) : "-",
             subject.name(by_ess), coloured ? ess_tone(ess, subject.fit) : "");
  }
  html += tile("Divergences", grouped(summary.divergences), "there should be none",
               summary.divergences > 0 ? "bad" : "");
  html += tile("Draws", fmt::format("{} × {}", draws.chains(), grouped(draws.length())),
               fmt::format("of {} parameter{}", grouped(summary.columns.size()),
                           summary.columns.size() == 1 ? "" : "s"));
  return wrap("div", html, "tiles");
}

/// The warnings that mean that the draws do not represent the posterior.
constexpr std::string_view invalidating_codes[] = {"divergences", "high_rhat", "multiple_modes",
                                                   "stuck_chains"};

std::string verdict(const Subject& subject) {
  const Summary& summary = subject.summary;
  if (summary.warnings.empty()) {
    return wrap(
        "div",
        element("h2", "The draws look reliable") +
            element(
                "p",
                "The chains agree, none diverged, and there are enough draws for every estimate. "
                "That speaks for the computation; whether the model suits the data is a separate question."),
        "verdict good");
  }
  const bool broken = std::ranges::any_of(summary.warnings, [](const Message& warning) {
    return std::ranges::count(invalidating_codes, warning.code) > 0;
  });
  const std::string_view headline = broken                  ? "Do not trust these draws"
                                    : subject.fit.run.exact ? "Use these draws with care"
                                                            : "These draws are approximate";
  return wrap("div", element("h2", headline) + bullets(summary.warnings),
              broken ? "verdict bad" : "verdict care");
}

/// Lines of the form "name: value", as the entries of a list of definitions.
std::string definitions(std::string_view lines) {
  std::string html;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    const std::size_t colon = line.find(": ");
    const bool named = colon < 24;
    html += "<dt>" + escape(line.substr(0, named ? colon : 0)) + "<dd>" +
            escape(line.substr(named ? colon + 2 : 0));
  }
  return html;
}

std::string model_section(const Fit& fit, const Summary& summary) {
  std::string html;
  for (const std::string& line : fit.model.outline) html += definitions(line);
  std::string priors;
  for (const std::string& prior : fit.model.priors) priors += element("div", prior);
  const std::size_t count = fit.model.priors.size();
  if (count > 0)
    html +=
        "<dt>priors<dd>" + (count > most_open_priors ? folded(grouped(count) + " priors", priors) : priors);
  html = wrap("dl", html + definitions(io::run_text(fit, summary)));
  return html + bullets(fit.model.notes) + bullets(fit.run.notes) + bullets(summary.notes);
}

std::string page_title(const Fit& fit) {
  constexpr std::string_view formula = "formula: ";
  const auto& outline = fit.model.outline;
  if (!outline.empty() && outline[0].starts_with(formula) && outline[0].size() < 200)
    return outline[0].substr(formula.size());
  return fit.model.name.empty() ? "A fit" : fit.model.name;
}

}  // namespace

Report make_report(const Fit& fit, const Summary& summary, ReportOptions options, Executor& executor) {
  if (fit.draws.chains() * fit.draws.length() == 0) throw InputError("The fit has no draws. Run it again.");
  if (summary.columns.size() != fit.draws.columns().size())
    throw InputError("The summary is of another fit.");
  const Subject subject{fit, summary, find_blocks(fit)};
  std::vector<Section> sections{{"model", "Model", model_section(fit, summary)},
                                {"summary", "Summary", summary_section(subject)},
                                {"intervals", "Intervals", intervals_section(subject)},
                                {"chains", "Chains", chains_section(subject, options.parameters)}};
  DataSections more = data_sections(fit, options, executor);
  sections.insert(sections.end() - 1, more.sections.begin(), more.sections.end());
  std::string links;
  std::string body;
  for (const auto& [anchor, title, html] : sections) {
    links += fmt::format("<a href=\"#{}\">{}</a>", anchor, title);
    body += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", anchor, title, html);
  }
  return {fmt::format(R"({6}
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head>
<body><header><span class="soft">Halfturn report</span><h1>{0}</h1><nav>{2}</nav></header>
<main>{3}{4}</main><footer>Made by Halfturn {5}.</footer></body></html>
)",
                      escape(options.title.empty() ? page_title(fit) : options.title), style_sheet(), links,
                      verdict(subject) + more.findings_html + diagnostic_tiles(subject), body,
                      HALFTURN_VERSION, report_opening),
          std::move(more.notes)};
}

}  // namespace halfturn
