// Warnings and notes: text for people, with a stable code for programs.
#pragma once

#include <string>
#include <utility>

namespace halfturn {

/// The text of a warning or note. Its wording may change between releases; `code` does not.
struct Message : std::string {
  Message(std::string code_, std::string text) : std::string(std::move(text)), code(std::move(code_)) {}

  std::string code;  ///< Such as "divergences". docs/messages.md lists all codes.
};

}  // namespace halfturn
