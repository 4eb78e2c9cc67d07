#include "ir/kernel/spellings.h"

#include <regex>

namespace tilewright {
namespace {

std::string respelled(const std::string& code, const Kernel& kernel, const Spellings& spellings) {
  return map_identifiers(code, [&](const std::string& name) {
    if (kernel.derived_sizes.contains(name))
      return respelled(kernel.derived_sizes.at(name).text(), kernel, spellings);
    return spellings.contains(name) ? spellings.at(name) : name;
  });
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
