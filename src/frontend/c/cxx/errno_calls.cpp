#include "frontend/c/cxx/errno_calls.h"

#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

constexpr std::string_view kErrnoMark = "/*#";

std::string errno_mark(size_t call) {
  return fmt::format("{}{}*/", kErrnoMark, call);
}

}  // namespace

std::string ErrnoCalls::add(clang::SourceLocation place) {
  places_.push_back(place);
  return errno_mark(places_.size() - 1);
}

bool ErrnoCalls::are_in(const std::string& text) {
  return text.find(kErrnoMark) != std::string::npos;
}

std::string ErrnoCalls::unmarked(const Syntax& syntax, std::string text) const {
  for (size_t call = 0; call < places_.size(); ++call) {
    const size_t length = text.size();
    text = replaced(std::move(text), errno_mark(call), "");
    if (text.size() == length)
      syntax.decline(places_[call],
                     "this call may set errno, and nothing uses its value; remove it");
  }
  return text;
}

}  // namespace tilewright::clang_c::cxx
