#pragma once

#include "harness/subject.h"

// The C that defines a subject's entries.
namespace tilewright::harness {

/// Declares a region's variables again, around `body`. Where the text follows the region's
/// function, the file's macros, types and functions mean what they meant in the region.
std::string wrap_region(const Subject& subject, const std::string& definitions,
                        const std::string& body);

/// The same with a function's parameters.
std::string wrap_function(const Kernel& kernel, const std::string& definitions,
                          const std::string& body);

/// The entry that asks a function for the size of its workspace.
std::string wrap_workspace_size(const Kernel& kernel);

}  // namespace tilewright::harness
