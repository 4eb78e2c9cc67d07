#include "harness/sanitizer.h"

#include "support/files.h"

namespace tilewright::harness {
namespace {

// Reads the thread count, the blocks and their links. The last two blocks are the entry's
// arguments.
constexpr std::string_view kMain = R"(
#include <stdio.h>
#include <stdlib.h>

int tilewright_run(const long long *, void *const *, int, int);
const char *__asan_default_options(void) { return "detect_leaks=0"; }

static long long next(void) {
  long long number;
  if (fread(&number, sizeof number, 1, stdin) != 1) abort();
  return number;
}

int main(void) {
  const long long threads = next(), count = next();
  char *blocks[count];
  for (long long n = 0; n < count; n++) {
    const size_t bytes = next();
    blocks[n] = malloc(bytes);
    if (fread(blocks[n], 1, bytes, stdin) != bytes) abort();
  }
  for (long long links = next(); links > 0; links--) {
    const long long block = next(), place = next(), target = next(), offset = next();
    *(char **)(blocks[block] + place) = blocks[target] + offset;
  }
  tilewright_run((void *)blocks[count - 2], (void *)blocks[count - 1], threads, 1);
  return 0;
}
)";

std::string image_of(const Data& data, int threads) {
  std::string image;
  const auto add = [&](auto number) {
    const auto wide = static_cast<long long>(number);
    image.append(reinterpret_cast<const char*>(&wide), sizeof wide);
  };
  std::vector<std::span<const std::byte>> blocks = data.blocks();
  append(blocks,
         {std::as_bytes(std::span(data.sizes())), std::as_bytes(std::span(data.addresses()))});
  add(threads);
  add(blocks.size());
  for (const std::span<const std::byte> block : blocks) {
    add(block.size());
    image.append(reinterpret_cast<const char*>(block.data()), block.size());
  }
  const auto offset_in = [](std::span<const std::byte> block, const void* address) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(block.data());
  };
  add(data.links().size());
  for (const Data::Link& link : data.links()) {
    const void* place = static_cast<const void*>(link.place);
    const auto home = std::ranges::find_if(
        blocks, [&](const auto& block) { return offset_in(block, place) < block.size(); });
    add(home - blocks.begin());
    add(offset_in(*home, place));
    add(link.target);
    add(offset_in(blocks[link.target], *link.place));
  }
  return image;
}

}  // namespace

Sanitized::Sanitized(const Subject& subject, const Compiler& compiler, Workspace& workspace)
    : program_(workspace.new_file(".run")) {
  // Clang takes minutes to optimize a register kernel that is full of checks.
  Compiler checked =
      compiler.with({"-O0", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
  // Generated data may overflow the user's own integers.
  if (std::ranges::any_of(statements_in(subject.kernel.body),
                          [](const Statement& statement) {
                            return std::ranges::any_of(expr::nodes(statement.value),
                                                       expr::may_overflow);
                          }) &&
      !subject.kernel.is_function)
    checked = checked.with({"-fwrapv"});
  const std::string library = workspace.new_file(".so");
  build_library(library, "the optimized code with sanitizers", subject, subject.optimized, checked);
  write_file(program_ + ".c", kMain);
  Names link = compiler.program();
  append(link, {"-fsanitize=address,undefined", "-fopenmp", program_ + ".c", library,
                "-Wl,--allow-shlib-undefined", "-o", program_});
  const Outcome linked = run_command(link);
  if (linked.status != 0)
    fail("'{}' cannot link with sanitizers:\n{}", joined(compiler.program(), " "), linked.err);
}

std::optional<std::string> Sanitized::fault(const Data& data, int threads) const {
  const Outcome outcome = run_command({program_}, image_of(data, threads));
  if (outcome.status == 0) return std::nullopt;
  return outcome.err.substr(0, outcome.err.find("\nShadow bytes"));
}

}  // namespace tilewright::harness
