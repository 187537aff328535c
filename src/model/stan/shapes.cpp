// Compares the nesting of each array in the data with its declaration.
#include "model/stan/shapes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "model/stan/data.hpp"

namespace halfturn::stan {
namespace {

bool is_empty(const Shape& shape) { return std::ranges::count(shape, 0) > 0; }
bool is_single(const Shape& shape) { return std::ranges::count(shape, 1) == std::ssize(shape); }

/// None for a tuple or a complex type, which only the engine checks.
std::optional<Shape> evaluate_shape(const Type& type, const std::map<std::string, Constant>& constants) {
  if (type.base == "tuple" || type.base.starts_with("complex")) return std::nullopt;
  const ConstantLookup lookup = [&](const std::string& name) {
    const auto found = constants.find(name);
    return found == constants.end() ? nullptr : &found->second;
  };
  Shape shape;
  for (const Expression& expression : type.extents) {
    const auto extent = evaluate_integer(expression, lookup);
    if (!extent) return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

/// The value's text with the declared nesting.
std::string conform_value(const std::string& name, const Shape& declared, std::string_view value) {
  const std::optional<Constant> found = read_constant(value);
  if (found && is_empty(declared) && is_empty(found->shape)) return "[]";
  if (found && found->shape == declared) return std::string(value);
  // R's JSON writers do not distinguish a scalar from a container of one element.
  if (found && is_single(declared) && is_single(found->shape)) {
    const std::size_t start = value.find_first_not_of("[ \t\r\n");
    const std::string_view number = value.substr(start, value.find_first_of("] \t\r\n", start) - start);
    return fmt::format("{}{}{}", std::string(declared.size(), '['), number,
                       std::string(declared.size(), ']'));
  }
  throw InputError(fmt::format("The variable {} is declared with dimensions ({}), but {} in the data.{}",
                               name, fmt::join(declared, ", "),
                               found ? fmt::format("has ({})", fmt::join(found->shape, ", "))
                                     : "is not a rectangular array of numbers",
                               declared.size() > 1 ? " Write a matrix as a list of its rows." : ""));
}

}  // namespace

CheckedData check_data(const Source& source, const Syntax& syntax, std::string_view data) {
  validate_json(data);
  if (syntax.error) return {std::string(data)};
  const Members values = members_of(data);
  CheckedData checked{"{"};
  const auto append_member = [&](std::string_view name, std::string_view value) {
    checked.json += fmt::format(R"({}"{}":{})", checked.json.size() > 1 ? "," : "", name, value);
  };
  for (const Statement& declaration : syntax.data) {
    const std::string& name = declaration.name;
    const std::optional<Shape> shape = evaluate_shape(declaration.type, checked.constants);
    const auto value = values.find(name);
    if (!shape) {
      if (!checked.unchecked) checked.unchecked = &declaration;
      if (value != values.end()) append_member(name, value->second);
      continue;
    }
    if (value == values.end() && !is_empty(*shape)) {
      throw InputError(fmt::format("{} needs the variable {}. Add it to the data, a JSON object.",
                                   source.paths[0].string(), name));
    }
    const std::string_view text = value == values.end() ? "[]" : value->second;
    const std::string conformed = conform_value(name, *shape, text);
    append_member(name, conformed);
    const bool is_integer = declaration.type.base == "int";
    if (is_integer && conformed.find_first_not_of("0123456789-[], \t\r\n") != std::string::npos) {
      throw InputError(
          fmt::format("The variable {} is declared as int, but is {} in the data. Write an integer "
                      "without a decimal point or an exponent.",
                      name, quote(conformed)));
    }
    checked.constants[name] = {
        *shape, text, is_integer && shape->empty() ? to_number<std::int64_t>(conformed) : std::nullopt};
  }
  checked.json += '}';
  return checked;
}

}  // namespace halfturn::stan
