#pragma once

#include "harness/process.h"
#include "launcher/launcher.h"
#include "launcher/preprocessed.h"

namespace tilewright::launcher {

/// Runs the command's compiler with `flags` on preprocessed or generated text.
Outcome run_on_text(const driver::CompilerCommand& command, const Names& flags,
                    const std::string& text);

/// Nothing where the compiler fails.
std::optional<std::string> assembly_of(Names command, const std::string& file,
                                       harness::Workspace& workspace);

/// A preprocessed file that is named after `file`, as the outputs are that a command does not name.
std::string write_copy(const std::string& file, const Preprocessed& source, const std::string& text,
                       harness::Workspace& workspace);

/// What came of one file.
struct Rewritten {
  std::string text;  ///< For the compiler. Empty where the file is built as written.
  std::vector<Diagnostic> diagnostics;
  bool has_failed = false;  ///< It holds what --strict does not accept.
};

/// Empty for a CPU that no target describes.
std::vector<Machine> machines_of(const Launch& request, const driver::CompilerCommand& command,
                                 const Preprocessed& source);

/// No fault of the optimizer's leaves this.
Rewritten rewrite(const Launch& request, const driver::CompilerCommand& command,
                  const std::string& file, const Preprocessed& source,
                  harness::Workspace& workspace);

}  // namespace tilewright::launcher
