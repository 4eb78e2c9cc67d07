#pragma once

#include "ir/kernel/kernel.h"
#include "tilewright/function.h"

namespace tilewright {

/// What a call needs to know of a kernel. It holds no isl object, so any thread may read it.
struct Function::State {
  struct Slot {
    size_t position = 0;  ///< Among the C function's parameters.
    std::string size;     ///< Its name as one, where it is an index.
    std::vector<Index> shape;
    std::vector<Index> strides;  ///< Empty where it is dense.
  };

  struct Size {
    size_t position = 0;
    std::string name;
    std::string spelling;
    bool is_stride = false;  ///< No shape uses it.
  };

  State() = default;
  explicit State(const Kernel& kernel);

  std::vector<Parameter> parameters;
  std::vector<Slot> slots;  ///< One for each parameter.
  std::vector<Size> sizes;
  std::vector<Requirement> requirements;

  std::shared_ptr<void> weights;  ///< Their address comes after the other values.
  std::shared_ptr<void> library;
  void* address = nullptr;
  /// Takes the address of each parameter's value. Null for a function of a C file.
  int (*entry)(void* const* values, int threads) = nullptr;
};

}  // namespace tilewright
