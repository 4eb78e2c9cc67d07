#pragma once

#include <functional>
#include <map>

#include "harness/process.h"

// How a command ends.
namespace tilewright::cli {

/// Prints what `work` throws as a diagnostic.
int reporting_errors(const std::function<int()>& work);

/// The same in a child process, which may crash.
int supervised(const std::function<int(harness::Workspace&)>& job);

void print_result(const std::string& text);

/// Writes files all or none, and prints the one that is called `-`.
void write_results(std::map<std::string, std::string> files);

}  // namespace tilewright::cli
