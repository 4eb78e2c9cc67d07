#pragma once

#include <string>
#include <string_view>

namespace tilewright::codegen {

/// The text of a file in runtime/. cmake/EmbedRuntime.cmake generates the definition.
std::string_view runtime_file(const std::string& name);

}  // namespace tilewright::codegen
