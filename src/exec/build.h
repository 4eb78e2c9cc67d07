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

  /// Returns true where the tiles ran.
  bool run(const Data& data, int threads) const {
    return entry_(data.sizes().data(), data.addresses().data(), threads) != 0;
  }

 private:
  std::string name_;
  int (*entry_)(const long long*, void* const*, int) = nullptr;
};

}  // namespace tilewright::exec
