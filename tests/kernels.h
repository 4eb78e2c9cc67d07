#pragma once

#include <string>
#include "driver/pipeline.h"

#include "ir/kernel/kernel.h"

namespace tilewright::test {

/// The last kernel in `text`, after these steps. Throws Error.
Kernel kernel_of(const std::string& text, const std::string& steps = "");

/// The message with which the kernel or a step is refused.
std::string refusal_of(const std::string& text, const std::string& steps = "");

/// The loops at the top of the kernel's body.
std::vector<TiledLoop> top_loops(const Kernel& kernel);

/// C or the tensor language, through every stage short of printing.
std::optional<driver::Translation> translated(const std::string& file, const std::string& text,
                                              driver::Options options,
                                              std::vector<Diagnostic>& diagnostics);

}  // namespace tilewright::test
