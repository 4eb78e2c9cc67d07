#pragma once

#include "cli/commands.h"
#include "harness/build.h"
#include "tilewright/program.h"

// A command's files and options, ready for use.
namespace tilewright::cli {

struct Input {
  std::string file;
  std::string text;
  Names compiler_flags;
};

Input read_input(const Request& request, const std::string& file);

enum class Purpose : std::uint8_t { Running, Verifying, Explaining };

/// Prints the diagnostics, and gives nothing where one is an error.
std::optional<Program> load(const Request& request, const Input& input,
                            Purpose purpose = Purpose::Running);

/// What reports and the harness need beyond the public interface.
const driver::Translation& translation_of(const Program& program);

/// The kernels of the request's files that it asks for, ready to run.
class Subjects {
 public:
  /// Throws Error where there are none, or where this CPU cannot run them.
  Subjects(const Request& request, Purpose purpose);

  /// False where a file has errors, which have been printed.
  explicit operator bool() const { return !chosen_.empty(); }
  const std::vector<harness::Subject>& all() const { return chosen_; }

 private:
  std::vector<Program> programs_;
  std::vector<harness::Subject> chosen_;
};

/// A size that was set applies to the subjects that have it, and is an error where none does.
Sizes sizes_for(const harness::Subject& subject, const std::vector<harness::Subject>& all,
                const Sizes& settings);

std::vector<harness::Compiler> compilers_of(const Request& request);
/// Throws Error where the request names several.
harness::Compiler only_compiler_of(const Request& request);
int threads_of(const Request& request);

}  // namespace tilewright::cli
