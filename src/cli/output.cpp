#include "cli/output.h"

#include <iostream>

#include "cli/commands.h"
#include "cli/progress.h"
#include "support/error.h"
#include "support/files.h"

namespace tilewright::cli {

int reporting_errors(const std::function<int()>& work) {
  try {
    return work();
  } catch (const std::exception& fault) {
    show_progress("");
    std::cerr << render(diagnostic_for(fault));
    return kFailed;
  }
}

void print_result(const std::string& text) {
  show_progress("");
  if (!(std::cout << text << std::flush)) fail("cannot write to standard output");
}

int supervised(const std::function<int(harness::Workspace&)>& job) {
  const int status = harness::supervise([&](harness::Workspace& workspace) {
    return reporting_errors([&] { return job(workspace); });
  });
  show_progress("");
  return status;
}

void write_results(std::map<std::string, std::string> files) {
  const auto printed = files.extract("-");
  write_files(files);
  if (printed) print_result(printed.mapped());
}

}  // namespace tilewright::cli
