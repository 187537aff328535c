// Tunes the C library's heap for a process that lives for milliseconds.
#pragma once

namespace halfturn::cli {

/// Keeps freed memory for reuse, and takes new memory in large pages: with a table of a few megabytes, page
/// faults would cost as much as the fit.
void tune_heap();

}  // namespace halfturn::cli
