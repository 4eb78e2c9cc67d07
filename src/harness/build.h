#pragma once

#include <string>

#include "harness/data.h"
#include "harness/process.h"

namespace tilewright::harness {

/// A compiler and its flags.
struct Compiler {
  Names command = {"gcc", "-O3", "-march=native"};
  Names libraries = {"-fopenmp"};  ///< Flags that follow the source.

  Compiler with(const Names& flags) const;
  Compiler without_contraction() const { return with({"-ffp-contract=off"}); }
  Names program() const;  ///< The command without its flags.
  std::string text() const { return joined(command, " "); }
};

/// Builds one source of a subject into the shared library `path`. Throws Error, with the
/// compiler's messages, where that fails.
void build_library(const std::string& path, const std::string& name, const Subject& subject,
                   const std::string& source, const Compiler& compiler);

/// Builds the original without the pragmas that start threads or make promises, so that it runs in
/// the order written. Returns false, and builds nothing, where it has no such pragma.
bool build_sequential_library(const std::string& path, const Subject& subject,
                              const Compiler& compiler);

/// Such a library, loaded. It stays loaded, since OpenMP's threads do.
class Build {
 public:
  Build(std::string name, const std::string& library);
  Build(const std::string& name, const Subject& subject, const std::string& source,
        const Compiler& compiler, Workspace& workspace);

  const std::string& name() const { return name_; }

  /// The memory that a run allocates, where the source tells.
  size_t scratch_bytes(const Data& data, int threads) const {
    return scratch_ == nullptr ? 0 : scratch_(data.sizes().data(), threads);
  }

  /// The flags of a traced source.
  std::span<char> reached(size_t paths) const { return {reached_, paths}; }

  /// Returns true where the tiles ran.
  bool run(const std::vector<long long>& sizes, const std::vector<void*>& addresses, int threads,
           bool copies = true) const {
    return entry_(sizes.data(), addresses.data(), threads, copies ? 1 : 0) != 0;
  }

  bool run(const Data& data, int threads, bool copies = true) const {
    return run(data.sizes(), data.addresses(), threads, copies);
  }

 private:
  std::string name_;
  int (*entry_)(const long long*, void* const*, int, int) = nullptr;
  size_t (*scratch_)(const long long*, int) = nullptr;
  char* reached_ = nullptr;
};

}  // namespace tilewright::harness
