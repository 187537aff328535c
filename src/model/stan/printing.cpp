// Passes on the text of Stan's `print`, but for stanli's own warning and what silenced threads print.
#include "model/stan/printing.hpp"

#include <atomic>
#include <cstdio>
#include <string_view>
#include <utility>

#include "io/text.hpp"

namespace halfturn::stan {
namespace {

std::atomic<Print> destination = nullptr;
thread_local int silences = 0;
thread_local std::string stanli_warning;

void pass_on(const char* text, std::size_t size) {
  if (silences > 0) return;
  if (std::string_view(text, size).starts_with("stanli: parts of this model")) {
    stanli_warning.assign(text, size);
  } else if (const Print print = destination) {
    print(text, size);
  } else {
    io::write_text(stdout, {text, size});
  }
}

}  // namespace

void send_print_to(Print print, const SharedLibrary& library) {
  destination = print;
  if (library.has("bs_set_print_callback")) {
    library.function<int(Print, char**)>("bs_set_print_callback")(pass_on, nullptr);
  }
}

std::string take_stanli_warning() { return std::exchange(stanli_warning, {}); }

Silence::Silence() { ++silences; }
Silence::~Silence() { --silences; }

}  // namespace halfturn::stan
