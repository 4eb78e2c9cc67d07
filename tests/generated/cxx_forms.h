#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// The classes and helpers that those functions use.
extern const char* const kCxxLibrary;

/// A C++ function of `n`, `m` and `steps`, whose loops reach their data through classes,
/// references, iterators and lambdas, in templates and members.
std::string random_cxx(const std::string& name, Dice& dice);

}  // namespace tilewright::generated
