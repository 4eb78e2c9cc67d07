#pragma once

#include <random>
#include <string>

#include "ir/kernel.h"
#include "ir/schedule.h"

namespace tilewright::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(size_t count) { return below(count) == 0; }
  std::string pick(const Names& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 random_;
};

/// A pipeline of pads, slices, stencils, products, reductions and packs on small matrices.
/// Its index arguments are `a`, `b` and `t`, and its scalar is `v`.
std::string random_kernel(const std::string& name, Dice& dice);

/// Those of some random steps that the kernel accepts.
Schedule random_schedule(const Kernel& kernel, int vector_bytes, Dice& dice);

}  // namespace tilewright::test
