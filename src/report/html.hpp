// The pieces that a page is written from. A string named `html` is markup; all other text goes through
// escape().
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "halfturn/message.hpp"

namespace halfturn::report {

/// Text that stays text, in an element or in a quoted attribute.
std::string escape(std::string_view text);

/// <tag class="style">text</tag>
std::string element(std::string_view tag, std::string_view text, std::string_view style = {});
/// The same around markup. Nothing if the markup is empty.
std::string wrap(std::string_view tag, std::string_view html, std::string_view style = {});
std::string bullets(std::span<const Message> sentences);
std::string figure(std::string_view caption, std::string_view html);
/// One large figure, with its name above and a remark below.
std::string tile(std::string_view name, std::string_view value, std::string_view remark,
                 std::string_view tone = {});
/// Markup that stays folded away until its title is clicked.
std::string folded(std::string_view title, std::string_view html);

/// Such as 12,000.
std::string grouped(std::size_t count);
/// To about three digits.
std::string brief(double value);

std::string_view style_sheet();

}  // namespace halfturn::report
