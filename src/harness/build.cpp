#include "harness/build.h"

#include <dlfcn.h>

#include <sstream>

#include "harness/timing.h"
#include "support/compilers.h"
#include "support/files.h"

namespace tilewright::harness {
namespace {

std::string built(const std::string& name, const Subject& subject, const std::string& source,
                  const Compiler& compiler, Workspace& workspace) {
  std::string library = workspace.new_file(".so");
  build_library(library, name, subject, source, compiler);
  return library;
}

// The compiler's own flags follow the file's, and so win. Returns what it prints.
std::string compile(const std::string& name, const Subject& subject, const Compiler& compiler,
                    const Names& files) {
  Names command = compiler.command;
  command.insert(command.begin() + std::ssize(compiler.program()), subject.compiler_flags.begin(),
                 subject.compiler_flags.end());
  // The linker drops the rest of the user's file, with whatever that needs from other files.
  append(command, {"-w", "-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
                   "-fdata-sections", "-Wl,--gc-sections"});
  append(command, files);
  command.emplace_back("-lm");
  append(command, compiler.libraries);
  const Outcome outcome = run_compiler(command, "", "--cc");
  if (outcome.status != 0)
    fail_at(subject.location, "'{}' cannot build {}:\n{}", compiler.text(), name, outcome.err);
  return outcome.out;
}

// True for a pragma that lets iterations run in another order, on the programmer's word.
bool is_promise(const std::string& line) {
  if (!contains(line, '#')) return false;
  std::istringstream words(line);
  std::string directive;
  std::string first;
  std::string second;
  words >> directive >> first >> second;
  if (directive != "#pragma") return false;
  if (first == "omp")
    return !contains(Names{"declare", "threadprivate", "begin", "end", "requires"},
                     second.substr(0, second.find('(')));
  return contains(Names{"ivdep", "loop", "simd", "vector"},
                  first == "GCC" || first == "clang" ? second : first);
}

}  // namespace

Compiler Compiler::with(const Names& flags) const {
  Compiler changed = *this;
  append(changed.libraries, flags);
  return changed;
}

Names Compiler::program() const {
  return program_of(command);
}

void build_library(const std::string& path, const std::string& name, const Subject& subject,
                   const std::string& source, const Compiler& compiler) {
  write_file(path + ".c", source);
  compile(name, subject, compiler, {path + ".c", "-o", path});
}

// The preprocessor puts each pragma on a line of its own, also those of macros and headers.
bool build_sequential_library(const std::string& path, const Subject& subject,
                              const Compiler& compiler) {
  const std::string name = "the original code";
  write_file(path + ".c", subject.original);
  std::istringstream lines(compile(name, subject, compiler, {"-E", path + ".c"}));
  std::string source;
  bool has_promise = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_dropped = is_promise(line);
    has_promise = has_promise || is_dropped;
    source += is_dropped ? "\n" : line + "\n";
  }
  if (!has_promise) return false;
  write_file(path + ".i", source);
  compile(name, subject, compiler, {path + ".i", "-o", path});
  return true;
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

}  // namespace tilewright::harness
