#pragma once

#include <string>

#include "exec/data.h"
#include "exec/process.h"

namespace tilewright::exec {

/// A compiler and its flags.
struct Compiler {
  Names command = {"gcc", "-O3", "-march=native"};
  Names libraries = {"-fopenmp"};  ///< Flags that follow the source.

  Compiler without_contraction() const;
  std::string text() const { return joined(command, " "); }
};

/// One source of a subject, compiled and loaded. It stays loaded, since OpenMP's threads do.
class Build {
 public:
  /// Throws Error, with the compiler's messages, where it does not build.
  Build(std::string name, const Subject& subject, const std::string& source,
        const Compiler& compiler, Workspace& workspace);

  const std::string& name() const { return name_; }

  /// The memory that a run allocates, where the source tells.
  size_t scratch_bytes(const Data& data, int threads) const {
    return scratch_ == nullptr ? 0 : scratch_(data.sizes().data(), threads);
  }

  /// Returns true where the tiles ran.
  bool run(const std::vector<long long>& sizes, const std::vector<void*>& addresses,
           int threads) const {
    return entry_(sizes.data(), addresses.data(), threads) != 0;
  }

  bool run(const Data& data, int threads) const {
    return run(data.sizes(), data.addresses(), threads);
  }

 private:
  std::string name_;
  int (*entry_)(const long long*, void* const*, int) = nullptr;
  size_t (*scratch_)(const long long*, int) = nullptr;
};

}  // namespace tilewright::exec
