#pragma once

#include <random>
#include <string>

#include "support/text.h"
#include "tilewright/index.h"

namespace tilewright::generated {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(size_t count) { return below(count) == 0; }
  std::string pick(const Names& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 random_;
};

/// Puts each part in place of `$0`, `$1` and so on. Braces fix the order in which they roll dice.
inline std::string fill(std::string pattern, const Names& parts) {
  for (size_t index = 0; index < parts.size(); ++index)
    pattern = replaced(pattern, "$" + std::to_string(index), parts[index]);
  return pattern;
}

}  // namespace tilewright::generated
