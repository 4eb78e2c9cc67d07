#include "codegen/tree/identifiers.h"

#include <fmt/format.h>

#include "support/lists.h"

namespace tilewright::codegen {
namespace {

bool is_reserved(const std::string& name) {
  return name.size() > 1 && name[0] == '_' &&
         (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
}

// Words that generated code needs to mean what they mean to the compiler.
bool is_fixed(const std::string& name) {
  static const std::set<std::string> words = {
      "collapse",    "define", "defined",  "elif",   "endif",    "error",   "ifdef", "ifndef",
      "num_threads", "omp",    "parallel", "pragma", "schedule", "dynamic", "nowait"};
  return is_reserved(name) || is_keyword(name) || words.contains(name);
}

bool any_starts_with(const std::set<std::string>& names, const std::string& prefix) {
  const auto next = names.lower_bound(prefix);
  return next != names.end() && next->starts_with(prefix);
}

}  // namespace

Hygiene::Hygiene(const std::set<std::string>& identifiers, std::set<std::string> macros,
                 const std::string& tag)
    : macros_(std::move(macros)) {
  for (int number = 2; any_starts_with(identifiers, "tw" + infix_ + "_") ||
                       any_starts_with(identifiers, "TW" + infix_ + "_");
       ++number) {
    infix_ = std::to_string(number);
  }
  if (!tag.empty()) infix_ += "_" + tag;
  const auto is_taken = [&](const std::string& macro) {
    return identifiers.contains(macro + suffix_);
  };
  while (std::ranges::any_of(macros_, is_taken)) suffix_ += "_";
}

std::string Hygiene::rename(const std::string& name) const {
  if (name.starts_with("tw_") || name.starts_with("TW_")) {
    return name.substr(0, 2) + infix_ + name.substr(2);
  }
  return macros_.contains(name) && !is_fixed(name) ? name + suffix_ : name;
}

std::string Hygiene::apply(std::string_view text) const {
  return map_identifiers(text, [this](const std::string& name) { return rename(name); });
}

std::string Hygiene::shielded(const std::string& code) const {
  std::set<std::string> hidden;
  std::string text = map_identifiers(code, [&](const std::string& name) {
    if (macros_.contains(name) && is_fixed(name) && !is_reserved(name)) hidden.insert(name);
    return name;
  });
  for (const std::string& name : hidden) {
    text = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n",
                       name, text);
  }
  return text;
}

}  // namespace tilewright::codegen
