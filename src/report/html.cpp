// Escaping, and small elements.
#include "report/html.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/text.hpp"

namespace halfturn::report {

std::string escape(std::string_view text) {
  std::string html;
  for (const char letter : io::printable(text, true)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : fmt::format("&#{};", int{letter});
    }
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text, std::string_view style) {
  return wrap(tag, escape(text), style);
}

std::string wrap(std::string_view tag, std::string_view html, std::string_view style) {
  if (html.empty()) return {};
  if (style.empty()) return fmt::format("<{0}>{1}</{0}>", tag, html);
  return fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", tag, style, html);
}

std::string bullets(std::span<const Message> sentences) {
  std::string html;
  for (const std::string& sentence : sentences) html += element("li", sentence);
  return wrap("ul", html);
}

std::string figure(std::string_view caption, std::string_view html) {
  return wrap("figure", element("figcaption", caption).append(html));
}

std::string tile(std::string_view name, std::string_view value, std::string_view remark,
                 std::string_view tone) {
  return wrap("div",
              element("span", name, "soft") + element("b", value, tone) + element("span", remark, "soft"),
              "tile");
}

std::string folded(std::string_view title, std::string_view html) {
  return wrap("details", element("summary", title).append(html));
}

std::string grouped(std::size_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string brief(double value) {
  if (std::isnan(value)) return "-";
  return std::abs(value) >= 999.5 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
}

}  // namespace halfturn::report
