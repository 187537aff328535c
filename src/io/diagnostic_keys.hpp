// The names under which run.json and the CSV files' comments store a chain's diagnostics.
#pragma once

namespace halfturn::io {

/// Calls visit(key, member) for each member of a ChainDiagnostics, to write and to read alike.
void visit_diagnostics(auto& diagnostics, auto visit) {
  visit("transitions", diagnostics.transitions);
  visit("divergences", diagnostics.divergences);
  visit("cleared_divergences", diagnostics.cleared_divergences);
  visit("max_depth_hits", diagnostics.max_depth_hits);
  visit("bfmi", diagnostics.bfmi);
}

}  // namespace halfturn::io
