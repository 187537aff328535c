// Splits a program into tokens, following its #include directives.
#include "model/stan/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "io/file.hpp"
#include "model/column_names.hpp"

namespace halfturn::stan {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view whitespace = " \t\r\n\f";
constexpr std::string_view include_directive = "#include";
constexpr std::array<std::string_view, 16> long_symbols = {
    "%/%", ".*=", "./=", ".*", "./", ".^", "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "&&", "||"};

/// Removes the text through the first `end` from `start` on, and returns what lay between them.
std::string_view take_until(std::string_view& text, std::size_t start, std::string_view end) {
  const std::size_t stop = std::min(text.find(end, start), text.size());
  const std::string_view taken = text.substr(start, stop - start);
  text.remove_prefix(std::min(stop + end.size(), text.size()));
  return taken;
}

std::string_view take_prefix(std::string_view& text, std::size_t length) {
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

/// The name follows the directive in quotes, in angle brackets, or bare.
std::string_view take_include_name(std::string_view& text) {
  take_prefix(text, text.find_first_not_of(whitespace, include_directive.size()));
  if (text.starts_with('"')) return take_until(text, 1, "\"");
  if (text.starts_with('<')) return take_until(text, 1, ">");
  return take_prefix(text, text.find_first_of(whitespace));
}

std::size_t get_number_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size()) {
    const char character = text[length];
    const bool is_exponent_sign =
        (character == '+' || character == '-') && (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (!is_word(character) && character != '.' && !is_exponent_sign) break;
    ++length;
  }
  return length;
}

Token take_token(std::string_view& text, Location location) {
  const auto make_token = [&](Token::Kind kind, std::string_view token) {
    return Token{kind, std::string(token), location};
  };
  if (text.starts_with('"')) return make_token(Token::Kind::string, take_until(text, 1, "\""));
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
    return make_token(Token::Kind::number, take_prefix(text, get_number_length(text)));
  if (is_word(text[0])) {
    return make_token(Token::Kind::word,
                      take_prefix(text, std::ranges::find_if_not(text, is_word) - text.begin()));
  }
  const auto* symbol = std::ranges::find_if(long_symbols, [&](auto each) { return text.starts_with(each); });
  return make_token(Token::Kind::symbol,
                    take_prefix(text, symbol == long_symbols.end() ? 1 : symbol->size()));
}

class Tokenizer {
 public:
  explicit Tokenizer(Source& source) : source_(source) {}

  void tokenize(std::string_view text, std::size_t file) {
    for (Location location{file, 1}; !text.empty();) {
      const std::string_view start = text;
      if (whitespace.find(text[0]) != std::string_view::npos) {
        text.remove_prefix(1);
      } else if (text.starts_with("//")) {
        take_until(text, 2, "\n");
      } else if (text.starts_with("/*")) {
        take_until(text, 2, "*/");
      } else if (text.starts_with(include_directive)) {
        include_file(std::string(take_include_name(text)));
      } else {
        source_.tokens.push_back(take_token(text, location));
      }
      location.line += std::ranges::count(start.substr(0, start.size() - text.size()), '\n');
    }
  }

 private:
  void include_file(const std::string& name) {
    if (std::ranges::find(open_names_, name) != open_names_.end()) return;
    for (const fs::path& directory : source_.include_paths) {
      const fs::path file = directory.string() + '/' + name;
      if (std::error_code error; !fs::is_regular_file(file, error)) continue;
      const std::string& text = source_.includes.try_emplace(name, io::read_file(file)).first->second;
      source_.paths.push_back(file);
      open_names_.push_back(name);
      tokenize(text, source_.paths.size() - 1);
      open_names_.pop_back();
      return;
    }
  }

  Source& source_;
  std::vector<std::string> open_names_;
};

}  // namespace

std::string Source::format_location(Location location) const {
  return fmt::format("line {} of {}", location.line, paths[location.file].string());
}

Source read_source(const fs::path& file, std::span<const fs::path> include_paths) {
  Source source{.paths = {file},
                .include_paths = {include_paths.begin(), include_paths.end()},
                .text = std::string(without_byte_order_mark(io::read_file(file)))};
  if (source.text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not a text file. Save it as UTF-8.", file.string()));
  }
  source.include_paths.push_back(fs::absolute(file).parent_path());
  Tokenizer(source).tokenize(source.text, 0);
  return source;
}

}  // namespace halfturn::stan
