// A translation as text.
#include "codegen/link/functions.h"
#include "driver/pipeline.h"
#include "driver/splice.h"
#include "ir/kernel/print.h"

namespace tilewright::driver {
namespace {

using codegen::Version;

template <typename Print>
std::string print_versions(const Translation& translation, const Print& print_one) {
  Names parts;
  for (const Finding& finding : translation.findings) {
    const poly::InContext own(finding.context);
    append(parts, mapped(finding.versions, print_one));
  }
  if (!translation.functions.empty()) {
    const poly::InContext own(translation.functions.front().context);
    for (const Version* version : with_parts(mapped(
             translation.functions, [](const Function& function) { return &function.versions; })))
      parts.push_back(print_one(*version));
  }
  std::erase(parts, "");
  return joined(parts, "\n");
}

}  // namespace

std::vector<const Version*> with_parts(const std::vector<const codegen::Versions*>& kernels) {
  std::vector<const Version*> all;
  for (const codegen::Versions* versions : kernels) {
    for (const Version& version : *versions) {
      for (const Version* part :
           with_parts(mapped(version.parts, [](const auto& own) { return own.get(); })))
        add_once(all, part);
      add_once(all, &version);
    }
  }
  return all;
}

std::string print_c(const Translation& translation) {
  return translation.source
             ? splice(translation)
             : codegen::print_functions(mapped(translation.functions, &Function::versions));
}

std::string print_header(const Translation& translation) {
  if (translation.source)
    fail_at({translation.source->file},
            "only a .tw file has a header; a C file keeps its own declarations");
  return codegen::print_header(mapped(translation.functions, &Function::versions));
}

std::string print_ir(const Translation& translation) {
  return print_versions(translation, [](const Version& version) { return print(version.kernel); });
}

std::string print_schedules(const Translation& translation) {
  return print_versions(translation, [](const Version& version) {
    return version.is_in_parts ? "" : print(version.schedule);
  });
}

}  // namespace tilewright::driver
