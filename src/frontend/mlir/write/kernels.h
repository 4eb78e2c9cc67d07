#pragma once

#include "frontend/mlir/write/spelling.h"

// Writes a graph as a kernel of the tensor language.
namespace tilewright::graph {

struct Line {
  std::string text;
  Location location;
};
using Lines = std::vector<Line>;

/// The constants of a file's kernels, each at the start of a cache line.
class WeightsFile {
 public:
  /// Returns its offset.
  int64_t add(const Tensor& tensor);
  bool is_empty() const { return tensors_.empty(); }
  std::string checksum() const;
  void write(std::ostream& out) const;

 private:
  std::vector<Tensor> tensors_;
  int64_t bytes_ = 0;
};

/// What a file's kernels share.
struct Shared {
  Functions functions;
  WeightsFile weights;
};

struct WrittenKernel {
  /// How a schedule names an op outside loops, and its result's iterators.
  struct Op {
    std::string name;
    Names iterators;
  };

  Lines lines;
  std::map<std::string, std::string> storage;  ///< Of each tensor.
  std::map<std::string, Op> ops;               ///< By the tensors that they define.
};

WrittenKernel write_kernel(const Graph& graph, Shared& shared);

/// The functions, and then these lines, broken where they are long.
Lines whole_file(const Shared& shared, const Lines& kernels);

}  // namespace tilewright::graph
