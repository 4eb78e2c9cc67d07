#include "exec/build.h"

#include <dlfcn.h>

#include "exec/timing.h"
#include "support/files.h"

namespace tilewright::exec {
namespace {

std::string built(const std::string& name, const Subject& subject, const std::string& source,
                  const Compiler& compiler, Workspace& workspace) {
  std::string library = workspace.new_file(".so");
  build_library(library, name, subject, source, compiler);
  return library;
}

}  // namespace

Compiler Compiler::with(const Names& flags) const {
  Compiler changed = *this;
  append(changed.libraries, flags);
  return changed;
}

void build_library(const std::string& path, const std::string& name, const Subject& subject,
                   const std::string& source, const Compiler& compiler) {
  const std::string input = path + ".c";
  write_file(input, source);
  Names command = {compiler.command.front()};
  append(command, subject.compiler_flags);
  command.insert(command.end(), compiler.command.begin() + 1, compiler.command.end());
  // The linker drops the rest of the user's file, with whatever that needs from other files.
  append(command, {"-w", "-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
                   "-fdata-sections", "-Wl,--gc-sections", input, "-o", path, "-lm"});
  append(command, compiler.libraries);
  const Outcome outcome = run_compiler(command, "", "--cc");
  if (outcome.status != 0)
    fail_at(subject.location, "'{}' cannot build {}:\n{}", compiler.text(), name, outcome.err);
}

Build::Build(std::string name, const std::string& library) : name_(std::move(name)) {
  const KeptAffinity kept;
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "tilewright_run");
  if (entry == nullptr) fail("cannot load {}: {}", name_, dlerror());
  entry_ = reinterpret_cast<decltype(entry_)>(entry);
  scratch_ = reinterpret_cast<decltype(scratch_)>(dlsym(handle, "tilewright_scratch"));
  reached_ = static_cast<char*>(dlsym(handle, "tilewright_reached"));
}

Build::Build(const std::string& name, const Subject& subject, const std::string& source,
             const Compiler& compiler, Workspace& workspace)
    : Build(name, built(name, subject, source, compiler, workspace)) {}

}  // namespace tilewright::exec
