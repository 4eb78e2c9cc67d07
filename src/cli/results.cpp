#include "cli/results.h"

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/text.h"

namespace tilewright::cli {
namespace {

using harness::Benchmark;
using harness::Timing;
using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "tilewright-bench";
constexpr int kVersion = 1;

// Calls `use` with the key and the member of each field that is stored.
template <typename Run, typename Use>
void for_each_field(Run& run, const Use& use) {
  use("file", run.file);
  use("line", run.line);
  use("kernel", run.kernel);
  use("sizes", run.sizes);
  use("swept", run.swept);
  use("threads", run.threads);
  use("is_function", run.is_function);
  use("tiles_ran", run.tiles_ran);
  use("operations", run.operations);
  use("bytes", run.bytes);
  use("peak", run.peak);
  use("bandwidth", run.bandwidth);
  use("notes", run.notes);
}

Benchmark read_benchmark(const Json& json) {
  Benchmark run;
  for_each_field(run, [&](const char* key, auto& member) { json.at(key).get_to(member); });
  for (const Json& variant : json.at("variants")) {
    run.timings.push_back({variant.at("name"), variant.at("is_optimized"),
                           variant.at("seconds").get<std::vector<double>>(),
                           variant.at("scratch_bytes")});
    if (run.timings.back().seconds.empty()) fail("a variant has no times");
  }
  return run;
}

// A spreadsheet would take a cell that starts with one of these for a formula.
std::string cell(const std::string& text) {
  return fmt::format(R"("{}{}")", text.find_first_of("=+-@\t\r") == 0 ? "'" : "",
                     replaced(text, "\"", "\"\""));
}

}  // namespace

std::string to_json(const std::vector<Benchmark>& benchmarks) {
  const auto results = mapped(benchmarks, [](const Benchmark& run) {
    Json json;
    for_each_field(run, [&](const char* key, const auto& member) { json[key] = member; });
    json["noisy"] = run.is_noisy();
    json["variants"] = mapped(run.timings, [](const Timing& timing) {
      return Json{{"name", timing.name},       {"is_optimized", timing.is_optimized},
                  {"median", timing.median()}, {"spread", timing.spread()},
                  {"seconds", timing.seconds}, {"scratch_bytes", timing.scratch_bytes}};
    });
    return json;
  });
  const Json all = {{"format", kFormat}, {"version", kVersion}, {"results", results}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<Benchmark> from_json(const std::string& file, const std::string& text) {
  return at_place({file}, [&] {
    try {
      const Json all = Json::parse(text);
      if (all.at("format") != kFormat) fail("this is not the JSON of 'tilewright bench'");
      if (all.at("version") != kVersion)
        fail("this needs a newer Tilewright, since its version is not {}", kVersion);
      return mapped(all.at("results"), read_benchmark);
    } catch (const Json::exception& error) {
      const std::string reason = error.what();
      fail("this is not the JSON of 'tilewright bench': {}", reason.substr(reason.find(' ') + 1));
    }
  });
}

std::string to_csv(const std::vector<Benchmark>& benchmarks) {
  std::string text =
      "file,kernel,sizes,threads,variant,median_seconds,spread,gflops,share_of_peak,share_of_"
      "bandwidth,scratch_bytes\n";
  for (const Benchmark& run : benchmarks) {
    for (const Timing& timing : run.timings) {
      text += fmt::format("{},{},{},{},{},{:.6g},{:.3f},{:.4g},{:.3f},{:.3f},{}\n", cell(run.file),
                          cell(run.kernel), cell(run.sizes), run.threads, cell(timing.name),
                          timing.median(), timing.spread(), run.speed(timing) / 1e9,
                          run.share_of_peak(timing), run.share_of_bandwidth(timing),
                          timing.scratch_bytes);
    }
  }
  return text;
}

}  // namespace tilewright::cli
