#include "codegen/link/weights.h"

namespace tilewright::codegen {
namespace {

constexpr std::string_view kLoaderComment =
    R"(/* Reads the weights for {}. Release them with free(). Returns NULL where that fails, and then
 * sets *why, unless `why` is NULL. */
)";

constexpr std::string_view kLoaderBody = R"( {{
  static const char header[{line}] = "{format}{checksum}\n";
  extern void *aligned_alloc(size_t, size_t);
  extern int madvise(void *, size_t, int);
  char first[{line}];
  const char *fault = "the file cannot be read";
  unsigned char *weights = NULL;
  long bytes = 0;
  size_t page, room;
  FILE *file = fopen(path, "rb");
  if (!file) goto done;
  fault = "this is no file of weights";
  if (fread(first, {line}, 1, file) != 1 || __builtin_memcmp(first, header, {format_bytes}) != 0) goto done;
  fault = "these are the weights of another program";
  if (__builtin_memcmp(first, header, {line}) != 0) goto done;
  fault = "the weights are damaged or cut short";
  if (fseek(file, 0, SEEK_END) != 0 || (bytes = ftell(file)) < {needed} || bytes % {line} != 0) goto done;
  /* Huge pages spare each call a miss of the TLB for every 4 KiB. */
  page = bytes > {huge} ? {huge} : {line};
  room = ((size_t)bytes + page - 1) / page * page;
  weights = (unsigned char *)aligned_alloc(page, room);
#ifdef __linux__
  if (weights && page == {huge}) madvise(weights, room, 14 /* MADV_HUGEPAGE */);
#endif
  if (!weights) fault = "there is not enough memory";
  if (weights && fseek(file, 0, SEEK_SET) == 0 && fread(weights, (size_t)bytes, 1, file) == 1) {{
    uint64_t sum = 1, word;
    for (long at = {line}; at < bytes; at += 8) {{
      __builtin_memcpy(&word, weights + at, 8);
      sum = ((sum << 32 | sum >> 32) ^ word) * {multiplier:#x}u;
    }}
    if (sum == 0x{checksum}u) fault = NULL;
  }}
done:
  if (file) fclose(file);
  if (why) *why = fault;
  if (fault) __builtin_free(weights);
  return fault ? NULL : weights;
}}
)";

std::string loader_signature(const Kernel& kernel) {
  return fmt::format(kLoaderComment, kernel.function_name) +
         fmt::format("void *{}(const char *path, const char **why)", loader_name(kernel));
}

}  // namespace

std::string loader_name(const Kernel& kernel) {
  return kernel.function_name + "_load_weights";
}

std::string declare_loader(const Kernel& kernel) {
  return kernel.stored.empty() ? "" : loader_signature(kernel) + ";\n\n";
}

std::string define_loader(const Kernel& kernel) {
  if (kernel.stored.empty()) return "";
  using fmt::arg;
  return "\n#include <stdio.h>\n\n" + loader_signature(kernel) +
         fmt::format(kLoaderBody, arg("line", weights::kLineBytes), arg("format", weights::kFormat),
                     arg("format_bytes", weights::kFormat.size()),
                     arg("checksum", kernel.weights->checksum()),
                     arg("huge", weights::kHugePageBytes), arg("needed", end_of_weights(kernel)),
                     arg("multiplier", weights::kMultiplier));
}

}  // namespace tilewright::codegen
