#pragma once

#include <map>
#include <string>

namespace tilewright::fuzz {

/// Reads any bytes, and tells whether they were accepted. Bad input must end in a located Error,
/// which this catches. Anything else that it throws is a fault.
using Target = bool (*)(const std::string& input);

/// By the name of their directory of seeds.
const std::map<std::string, Target>& targets();

}  // namespace tilewright::fuzz
