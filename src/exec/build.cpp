#include "exec/build.h"

#include <dlfcn.h>

#include "support/files.h"

namespace tilewright::exec {

Compiler Compiler::without_contraction() const {
  Compiler exact = *this;
  exact.libraries.emplace_back("-ffp-contract=off");
  return exact;
}

Build::Build(std::string name, const Subject& subject, const std::string& source,
             const Compiler& compiler, Workspace& workspace)
    : name_(std::move(name)) {
  const std::string input = workspace.new_file(".c");
  const std::string library = workspace.new_file(".so");
  write_file(input, source);
  Names command = {compiler.command.front()};
  append(command, subject.compiler_flags);
  command.insert(command.end(), compiler.command.begin() + 1, compiler.command.end());
  // The linker drops the rest of the user's file, with whatever that needs from other files.
  append(command, {"-w", "-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
                   "-fdata-sections", "-Wl,--gc-sections", input, "-o", library, "-lm"});
  append(command, compiler.libraries);
  const Outcome outcome = exec::run(command);
  if (outcome.status != 0) {
    fail_at(subject.location, "'{}' cannot build {}:\n{}", compiler.text(), name_, outcome.err);
  }
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "tilewright_run");
  if (entry == nullptr) fail_at(subject.location, "cannot load {}: {}", name_, dlerror());
  entry_ = reinterpret_cast<decltype(entry_)>(entry);
  scratch_ = reinterpret_cast<decltype(scratch_)>(dlsym(handle, "tilewright_scratch"));
}

}  // namespace tilewright::exec
