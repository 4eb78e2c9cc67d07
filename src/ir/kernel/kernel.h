#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/kernel/block.h"
#include "support/names.h"
#include "support/weights.h"

namespace tilewright {

struct Scalar {
  std::string name;
  Type type;
};

/// One parameter of a kernel that is a function of its own.
struct Parameter {
  enum class Role : std::uint8_t { Size, Index, Scalar, Input, Result, InPlace };

  Role role = Role::Size;
  std::string name;
  std::string spelling;  ///< The user's name for it, which may be no name in C.

  bool is_integer() const { return role == Role::Size || role == Role::Index; }
  bool is_tensor() const { return !is_integer() && role != Role::Scalar; }
  bool is_written() const { return role == Role::Result || role == Role::InPlace; }
};

/// A value that is tested before anything is written, and must not be negative.
struct Requirement {
  Index value;
  std::string message;  ///< What is wrong otherwise.
};

/// What a directive in the source asks for.
struct RequestedTiles {
  Names statements;  ///< Those under the directive.
  Names loops;
  Names sizes;  ///< In the notation of schedules.
  Location location;
};

/// A test on data, ahead of which the kernel touches memory. That memory exists where the test
/// holds often enough.
struct DataTest {
  Expr condition;                      ///< It reads only arguments that nothing writes.
  std::map<std::string, Range> loops;  ///< Those of its statement.
  /// For all values of the loops in each of these, it must hold for some value of the others.
  std::vector<Names> witnesses;
};

/// The elements of an argument that a statement reads.
struct InputRead {
  Access access;
  std::string row;  ///< The loop along which they are neighbours.
  std::map<std::string, Range> loops;
};

/// Finds the first and the last element that a gather reads, for the test for overlap.
struct Inspection {
  struct Loop {
    std::string name;
    Range range;
    bool takes_ends = false;  ///< Its first and its last iteration are enough.
    Expr exit;                ///< Null for none.
  };

  Expr gather;
  std::vector<Loop> loops;  ///< Outermost first.
  isl::set domain = poly::always();
};

/// A kernel runs only where no size is further from zero than this, so that no index overflows.
inline constexpr int64_t kLargestSize = int64_t{1} << 40U;

/// Stands for the threads that a call could use.
inline constexpr const char* kThreads = "#threads";

/// Stands for the percentage of the data that passes a kernel's first DataTest, in a sample.
inline constexpr const char* kDensity = "#density";

/// What a front end produces, transforms rewrite and the code generator lowers.
struct Kernel {
  std::string name;
  Names sizes;                  ///< Integer inputs that Index expressions may use.
  std::vector<Scalar> scalars;  ///< Inputs used as values. A size may be one too.
  Names arguments;              ///< The tensors that the caller owns.
  std::map<std::string, Tensor> tensors;
  /// A box around the elements of each argument that a C region touches.
  std::map<std::string, std::vector<Range>> touched;

  /// Those of `sizes` that are computed from earlier ones in ways that isl cannot express.
  std::map<std::string, Index> derived_sizes;

  /// The condition on the sizes under which the ops mean what the source does.
  isl::set assumptions = poly::always();

  /// In a function, these imply the assumptions.
  std::vector<Requirement> requirements;

  /// With less work than this, the source's own loops are faster.
  int64_t least_work = 0;
  int64_t least_threads = 1;  ///< The same for the threads that the call could use.

  /// The same where this is negative. It may use kThreads and kDensity.
  Index pays;
  std::vector<DataTest> data_tests;
  /// For the gathers whose reach `touched` does not give. None needs a later one.
  std::vector<Inspection> inspections;
  bool is_irregular = false;  ///< Data steers some statement. See irregular.h.
  /// The size of a thread's share must not decide which code runs, or the bits would show the
  /// threads. So the thresholds take these values for it.
  IndexValues usual_sizes;
  /// The source's own loops stand beside the tiles, and run wherever those do not.
  bool has_original_loops = false;
  std::vector<RequestedTiles> requested_tiles;

  /// The source runs its loops on threads already, so a plan without threads would be slower.
  bool needs_threads = false;
  /// False where the user's own threads run it, or where others would lack its variables.
  bool may_start_threads = true;

  /// False where the source forbids fused multiply-adds.
  bool may_fuse = true;
  /// The output leaves that choice to the C compiler. See contraction.h.
  bool compiler_fuses = false;
  /// Its nests are the source's own loops, so they overflow no integer where the source does not.
  bool keeps_source_loops = false;
  /// Floating-point reductions may be reordered.
  bool reassociates = false;
  /// Math functions may be replaced by vector code with a bounded error.
  bool approximates = false;

  /// Where this is negative, another variant of the kernel runs. It may use kThreads and kDensity.
  Index applies;
  /// The same where these are too large for the target to add four of their products in one step.
  std::vector<InputRead> quad_factors;

  /// A kernel of tensor ops is a C function with parameters, and arguments of known shapes.
  bool is_function = false;
  std::string function_name;
  std::vector<Parameter> parameters;

  /// The inputs that come from a file of weights, and where in that each starts.
  std::map<std::string, int64_t> stored;
  std::shared_ptr<const weights::File> weights;

  /// The kernel's name for each name of the user's that C would not take.
  std::map<std::string, std::string> renamed;

  /// Names that stand for part of a tensor, and for no op.
  Names views;
  Names sliced;  ///< The tensors that they are parts of.

  /// For a tensor that repeats the equation of one of the source's, that one.
  std::map<std::string, std::string> twins;

  /// The source's statements whose work others have taken over, as by inlining.
  Names dissolved;

  Block body;
  NameTable names;  ///< Every variable, tensor and statement.
  int loop_count = 0;
};

/// Throws Error with the message where `value` is always negative.
void require(Kernel& kernel, const Index& value, const std::string& message);

/// The parameters but for the stored ones.
std::vector<Parameter> public_parameters(const Kernel& kernel);

/// How many bytes the file of weights must have.
size_t end_of_weights(const Kernel& kernel);

/// The elements of a stored tensor. Throws Error where its file does not serve.
std::string_view stored_bytes(const Kernel& kernel, const std::string& tensor);

/// `index`, with a derived size in place of each product of sizes.
Index with_derived_sizes(Kernel& kernel, const Index& index);

/// A box around the elements of an argument that the kernel may touch.
std::vector<Range> argument_box(const Kernel& kernel, const std::string& argument);

/// How many elements `access` moves when `loop` grows by one.
Index step_of(const Kernel& kernel, const Access& access, const std::string& loop);

/// True where that takes it to another row of a table, at a distance that no Index gives.
bool changes_row(const Tensor& tensor, const Access& access, const std::string& loop);

/// True unless it is known to move by at most one, away from any border.
bool is_strided(const Kernel& kernel, const Access& access, const std::string& loop);

/// A buffer as a tensor.
Tensor storage_of(const Kernel& kernel, const Buffer& buffer);

/// A box around every element of `tensor` that the statements touch.
std::vector<Range> touched_box(const std::vector<Statement>& statements, const Tensor& tensor);

/// The instances of `statement` in which a subscript of `access`, past the first, is out of range.
isl::set leaves_row(const Kernel& kernel, const Statement& statement, const Access& access);

}  // namespace tilewright
