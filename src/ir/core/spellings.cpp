#include "ir/core/spellings.h"

#include <regex>

namespace tilewright {
namespace {

std::string respelled(const std::string& code, const Kernel& kernel, const Spellings& spellings) {
  static const std::regex name(R"([A-Za-z_]\w*)");
  std::string text;
  size_t done = 0;
  for (std::sregex_iterator match(code.begin(), code.end(), name), end; match != end; ++match) {
    const std::string own = match->str();
    text += match->prefix().str();
    done = static_cast<size_t>(match->position() + match->length());
    if (kernel.derived_sizes.contains(own)) {
      text += respelled(kernel.derived_sizes.at(own).text(), kernel, spellings);
    } else {
      text += spellings.contains(own) ? spellings.at(own) : own;
    }
  }
  return text + code.substr(done);
}

}  // namespace

Error respelled(const Error& error, const Kernel& kernel, const Spellings& spellings) {
  // std::regex would overflow the stack on a very long text.
  constexpr size_t kLongest = 2000;
  // A word of the sentence has no bracket after it, and no underscore in it.
  static const std::regex code(R"(\B'[^']*'|\w+(\[[^\]]*\])+|\w*_\w+)");
  const std::string message = error.what();
  if (message.size() > kLongest) return error;
  std::string text;
  size_t done = 0;
  for (std::sregex_iterator match(message.begin(), message.end(), code), end; match != end;
       ++match) {
    text += match->prefix().str() + respelled(match->str(), kernel, spellings);
    done = static_cast<size_t>(match->position() + match->length());
  }
  return Error(text + message.substr(done), error.location());
}

}  // namespace tilewright
