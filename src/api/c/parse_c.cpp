#include "api/state.h"

namespace tilewright {

Result<Program> Program::parse_c(const std::string& text, const Options& options) {
  return State::open(text, options, clang_c::parse);
}

}  // namespace tilewright
