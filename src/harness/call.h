#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/npy.h"
#include "harness/sizes.h"

namespace tilewright::harness {

/// The arguments of one call of a function, laid out as Subject's entry takes them.
class Call {
 public:
  struct Input {
    std::string file;  ///< For messages.
    HostArray array;
  };

  /// Both maps go by the user's names. Sizes come from the inputs' shapes, and else from
  /// `settings`. Throws Error where they do not suit the kernel.
  Call(const Kernel& kernel, const std::map<std::string, Input>& inputs,
       const std::map<std::string, std::string>& settings);

  std::vector<long long> sizes() const;
  std::vector<void*> addresses();

  /// Throws Error unless the kernel has this result.
  const Parameter& result_parameter(const std::string& spelling) const;
  HostArray result(const std::string& spelling) const;

 private:
  void apply_setting(const std::string& spelling, const std::string& text);
  void read_shapes(const std::map<std::string, Input>& inputs);
  void complete_sizes();
  void store(const Parameter& parameter, const Input* input);
  HostArray empty_array(const Tensor& tensor) const;
  std::vector<int64_t> strides_of(const Tensor& tensor) const;

  const Kernel& kernel_;
  Sizes sizes_;
  std::map<std::string, std::vector<std::byte>> storage_;
};

}  // namespace tilewright::harness
