#pragma once

#include <map>
#include <string>

#include "support/lists.h"

namespace tilewright::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;

/// The command line, as typed.
struct Request {
  Names files;
  std::string targets = "native";
  std::string schedule;
  bool strict = false;
  std::string plan = "best";
  bool no_threads = false;
  std::string compiler = "any";
  bool reassociate = false;
  bool approximate = false;
  std::string kernel;
  Names compiler_flags;
  std::string build_directory;
  std::string report;

  std::string output = "-";
  std::string emit = "c";
  std::string depfile;
  std::string helpers;
  std::string weights;

  std::map<std::string, std::string> inputs;
  std::map<std::string, std::string> outputs;
  std::map<std::string, std::string> settings;
  bool interpret = false;

  std::map<std::string, int64_t> sizes;
  Names rivals;
  std::vector<Names> compilers;
  std::vector<int> threads;  ///< Empty for the default.
  bool sanitize = false;
  int runs = 9;
  std::vector<std::pair<std::string, std::string>> peers;
  Names peer_flags;
  Names swept;
  std::vector<int64_t> sweep;
  std::string format;  ///< Empty where the output's name decides.
  std::string html;
  std::string baseline;
  double budget = 60;  ///< In seconds.

  Names launched;  ///< A compiler and its arguments.
  bool explains = false;
  bool profiles = false;
  bool skips_cache = false;
};

/// Each prints its own diagnostics, and returns the exit status.
int compile(const Request& request);
int explain(const Request& request);
int launch(const Request& request);
int run(const Request& request);
int verify(const Request& request);
int bench(const Request& request);
int tune(const Request& request);

}  // namespace tilewright::cli
