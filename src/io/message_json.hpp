// Messages in JSON: an array of texts, and a parallel array of codes.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "halfturn/message.hpp"

namespace halfturn::io {

/// Sets the keys `<stem>s` and `<stem>_codes`, such as "warnings" and "warning_codes".
template <class Json>
void write_messages(Json& object, const std::string& stem, std::span<const Message> messages) {
  Json texts = Json::array();
  Json codes = Json::array();
  for (const Message& message : messages) {
    texts.push_back(std::string(message));
    codes.push_back(message.code);
  }
  object[stem + "s"] = std::move(texts);
  object[stem + "_codes"] = std::move(codes);
}

/// Reads and erases the keys of write_messages(). A message that was stored without a code gets
/// "unspecified".
inline std::vector<Message> extract_messages(nlohmann::json& object, const std::string& stem) {
  const auto codes = object.value(stem + "_codes", std::vector<std::string>());
  std::vector<Message> messages;
  for (std::string& text : object.at(stem + "s").get<std::vector<std::string>>()) {
    messages.emplace_back(messages.size() < codes.size() ? codes[messages.size()] : "unspecified",
                          std::move(text));
  }
  object.erase(stem + "s");
  object.erase(stem + "_codes");
  return messages;
}

}  // namespace halfturn::io
