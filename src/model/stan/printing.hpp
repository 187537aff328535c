// Where the text that a model's library prints goes.
#pragma once

#include <cstddef>
#include <string>

#include "model/shared_library.hpp"

namespace halfturn::stan {

using Print = void (*)(const char* text, std::size_t size);

/// For all models from now on; standard output if null.
void send_print_to(Print print, const SharedLibrary& library);

/// stanli prints which parts of a model it could not compile. That text is kept back for the thread that
/// constructed the model, which takes it here; it is empty if there was none.
std::string take_stanli_warning();

/// While it lives, what this thread's models print is dropped. It is for work that repeats what has printed.
class Silence {
 public:
  Silence();
  ~Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
};

}  // namespace halfturn::stan
