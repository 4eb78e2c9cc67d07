#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "codegen/link/linker.h"
#include "driver/comparison.h"
#include "driver/mlir.h"
#include "frontend/c/source.h"

namespace tilewright::driver {

/// The parts that have their code, by machine and fingerprint.
using KnownParts = std::map<std::string, std::shared_ptr<const codegen::Versions>>;

struct Options {
  std::vector<Machine> machines;
  Names compiler_flags;

  /// They go before any in the file itself. The planner writes those that are missing.
  std::vector<Schedule> schedules;

  bool strict = false;
  bool reassociate = false;
  bool approximate = false;

  OpRegistry ops;

  /// For tests: changes each transformed kernel before it is checked and lowered.
  std::function<void(Kernel&)> adjust;

  /// Where set, several kernels share their equal parts.
  std::shared_ptr<KnownParts> known_parts;

  /// Leaves the ops and loops of a kernel as the front end made them, for a reference.
  bool keeps_structure = false;
};

/// A kernel of a `.tw` file.
struct Function {
  Kernel kernel;  ///< Before any transform.
  Location location;
  codegen::Versions versions;  ///< Empty until the translation is completed.
  isl::ctx context = poly::context();
  Contenders contenders;
};

/// A region of a C file. It has versions, or else an obstacle.
struct Finding {
  /// What kind of obstacle it has, where that is no ordinary one.
  enum class Verdict : std::uint8_t { None, NothingToGain, FaultyPlan };

  clang_c::Region region;
  codegen::Versions versions;
  Verdict verdict = Verdict::None;
  isl::ctx context = poly::context();  ///< The one in which to work on its kernels.
  Contenders contenders;

  bool has_nothing_to_gain() const { return verdict == Verdict::NothingToGain; }
  bool is_faulty() const { return verdict == Verdict::FaultyPlan; }
};

/// One input file, which is C or else holds functions.
struct Translation {
  std::vector<poly::OwnContext> contexts;  ///< Those of the findings and functions.
  std::optional<clang_c::Source> source;
  std::list<Finding> findings;  ///< In the order of the text.
  std::vector<Function> functions;
  std::shared_ptr<const weights::File> weights;

  /// Assumes a C file.
  const clang_c::Source& c_source() const;
  bool changes_source() const;
};

/// Tells the tensor language from C, by the file's name or else by its first word.
bool holds_functions(const std::string& file, const std::string& text);

/// Checks a file's kernels, and adds its schedules to the options. Throws Error.
Translation read_functions(const std::string& file, const std::string& text, Options& options,
                           std::vector<Diagnostic>& diagnostics);
Translation read_functions(const std::string& file, const FromMlir& mlir, Options& options,
                           std::vector<Diagnostic>& diagnostics);

/// Finds, transforms and lowers the regions of a C file. Gives nothing where `diagnostics` gained
/// an error. Throws Error for a fault that belongs to no single region.
std::optional<Translation> translate_regions(clang_c::Parser parse, const std::string& file,
                                             const std::string& text, const Options& options,
                                             std::vector<Diagnostic>& diagnostics);

/// Makes the versions that are missing, of all kernels or just one. Throws Error.
void complete(Translation& translation, const Options& given, const std::string& only = "");

/// Adds the schedule from the region's pragmas, unless the options have one for it.
void adopt_schedule(const clang_c::Region& region, Options& options);

Kernel with_options(Kernel untiled, const Options& options);

/// The kernel as its schedule finds it: with its time loops as nests, and in parts if it is long
/// and has no schedule.
Kernel structured(Kernel untiled, const std::vector<Schedule>& schedules);

/// The names of all parts that it then has, at any depth.
Names part_names(const Kernel& untiled, const std::vector<Schedule>& schedules);

/// Uses tiles and threads however small the problem is, so that small sizes test them.
void drop_thresholds(Kernel& tiled);

/// Transforms, checks and lowers one kernel, once for each of its schedules. Each of these stages
/// has the budget of isl operations. `contenders` is filled also where no plan is chosen.
codegen::Versions make_variants(Kernel untiled, const Machine& machine, const Options& options,
                                unsigned long budget = poly::kDefaultBudget,
                                Contenders* contenders = nullptr);

/// The same for each machine. `contenders` are those of the first.
codegen::Versions make_versions(const Kernel& kernel, const Options& options,
                                unsigned long budget = poly::kDefaultBudget,
                                Contenders* contenders = nullptr);

/// The versions, each after those of its parts. A shared part stands once.
std::vector<const codegen::Version*> with_parts(
    const std::vector<const codegen::Versions*>& kernels);

std::string print_c(const Translation& translation);
std::string print_header(const Translation& translation);
std::string print_ir(const Translation& translation);
std::string print_schedules(const Translation& translation);

}  // namespace tilewright::driver
