#pragma once

#include <string>

#include "driver/pipeline.h"

namespace tilewright::driver {

/// The comment at each call of generated code.
inline constexpr std::string_view kCallSiteComment =
    "/* The loops below run only where the tiles cannot. */";

/// The region's text, without the directives that Tilewright carries out.
std::string body_of(const clang_c::Source& source, const clang_c::Region& region);

/// The file with its optimized regions replaced.
std::string splice(const Translation& translation);

/// Gives what a compiler's preprocessor makes of generated C.
using Preprocessor = std::function<std::string(const std::string&)>;

/// The same for preprocessed text. Each line of the user's keeps its number, and generated code
/// gets that of its region. Nothing where the tiles do not suit the compiler.
std::optional<std::string> splice_preprocessed(const Translation& translation,
                                               const Preprocessor& preprocess, bool profiles);

}  // namespace tilewright::driver
