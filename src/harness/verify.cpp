#include "harness/verify.h"

#include <array>
#include <random>

#include "harness/sanitizer.h"

namespace tilewright::harness {
namespace {

constexpr double kMostWork = 2e7;
constexpr double kMostBytes = 64e6;
constexpr int kRandomCases = 12;
constexpr int64_t kPartialTile = 19;

// Primes past the largest cache tile and the largest thread tile.
constexpr std::array<int64_t, 4> kLoneSizes = {0, 1, 811, 4201};
constexpr std::array<int64_t, 8> kCommonSizes = {0, 1, 2, 3, 13, 64, 131, 409};

// Halves the largest size, other than `kept`, until a run is quick.
Sizes affordable(const SizeChooser& chooser, Sizes wanted, const std::string& kept,
                 int64_t padding) {
  for (;;) {
    Sizes sizes = chooser.near(wanted, padding);
    const auto largest = std::ranges::max_element(wanted, {}, [&](const auto& entry) {
      return entry.first == kept ? std::min<int64_t>(entry.second, 2) : entry.second;
    });
    if (largest == wanted.end() || largest->second <= 1 ||
        (chooser.work(sizes) <= kMostWork && chooser.bytes(sizes) <= kMostBytes)) {
      return sizes;
    }
    largest->second = (largest->second + 1) / 2;
  }
}

std::vector<Sizes> cases_for(const SizeChooser& chooser) {
  std::vector<Sizes> cases;
  std::minstd_rand random(chooser.free_sizes().size());
  int64_t tried = 0;
  const auto add = [&](const auto& size_of, const std::string& kept) {
    Sizes wanted;
    for (const std::string& size : chooser.free_sizes()) wanted[size] = size_of(size);
    for (const std::string& size : chooser.switches()) wanted[size] = random() % 3 == 0 ? 0 : 1;
    add_once(cases, affordable(chooser, wanted, kept, tried++ % 3));
  };
  for (const int64_t value : kCommonSizes) add([&](const std::string&) { return value; }, "");
  for (const std::string& lone : chooser.free_sizes()) {
    for (const int64_t value : kLoneSizes) {
      add([&](const std::string& size) { return size == lone ? value : kPartialTile; }, lone);
    }
  }
  for (int round = 0; round < kRandomCases; ++round) {
    add([&](const std::string&) { return static_cast<int64_t>(1 + (random() % 150)); }, "");
  }
  return cases;
}

class Verifier {
 public:
  Verifier(const Subject& subject, const VerifyOptions& options, Workspace& workspace)
      : subject_(subject),
        options_(options),
        workspace_(workspace),
        chooser_(subject, options.sizes),
        original_("the original code", subject, subject.original,
                  options.compiler.without_contraction(), workspace),
        optimized_("the optimized code", subject, subject.optimized,
                   options.compiler.without_contraction(), workspace) {
    if (options.sanitizes) sanitized_.emplace(subject, options.compiler, workspace);
    verified_.reached.resize(subject.paths.size());
  }

  Verified run() {
    constexpr size_t kMostOverlaps = 48;
    for (const Sizes& sizes : cases_for(chooser_)) check(sizes, std::nullopt);
    std::vector<Overlap> overlaps = overlaps_of(subject_);
    overlaps.resize(std::min(overlaps.size(), kMostOverlaps));
    Sizes wanted;
    for (const std::string& size : chooser_.free_sizes()) wanted[size] = kPartialTile;
    const Sizes sizes = affordable(chooser_, wanted, "", 0);
    for (const Overlap& overlap : overlaps) check(sizes, overlap);
    verified_.overlapping_cases = static_cast<int>(overlaps.size());
    return verified_;
  }

 private:
  // Those from which the others follow. The lengths of rows do, unless they are padded.
  Sizes deciding(const Sizes& sizes) const {
    Sizes chosen = chooser_.shown(sizes);
    Sizes free = sizes;
    std::erase_if(free,
                  [&](const auto& own) { return !contains(chooser_.free_sizes(), own.first); });
    for (const auto& [size, tight] : chooser_.near(free)) {
      if (sizes.at(size) != tight && !subject_.kernel.derived_sizes.contains(size) &&
          !subject_.surroundings.computed.contains(size))
        chosen[size] = sizes.at(size);
    }
    return chosen;
  }

  // Null where the original has no pragma to do without. Few regions need it, so it is built late.
  const Build* sequential() {
    if (!sequential_ && !subject_.kernel.is_function) {
      const std::string library = workspace_.new_file(".so");
      if (build_sequential_library(library, subject_, options_.compiler.without_contraction()))
        sequential_.emplace(original_.name(), library);
    }
    return sequential_ ? &*sequential_ : nullptr;
  }

  Data data_for(const Sizes& sizes, const std::optional<Overlap>& overlap, int threads) const {
    return {subject_, chooser_, sizes,
            threads == 2 ? Data::Placement::AtPageStart : Data::Placement::AtPageEnd, overlap};
  }

  std::string how_to_repeat(const Sizes& settings, int threads) const {
    if (!options_.command_for) return "";
    return "\nTo run this case again: " + options_.command_for(settings, threads);
  }

  void check(const Sizes& sizes, const std::optional<Overlap>& overlap) {
    const std::string at =
        chooser_.describe(sizes) + (overlap ? ", with " + overlap->text(subject_) + "," : "");
    const auto make_data = [&](int threads) { return data_for(sizes, overlap, threads); };
    const Data expected = make_data(1);
    workspace_.announce(fmt::format("{} at {}", original_.name(), at));
    // Where the data leads outside a tensor, a kernel's results mean nothing, but its status does.
    const bool has_stopped = !original_.run(expected, 1) && subject_.kernel.is_function;
    const Sizes settings = options_.command_for ? deciding(sizes) : Sizes{};
    bool is_tiled = true;
    bool depends_on_pragmas = false;
    for (const int threads : options_.thread_counts) {
      const std::string run =
          fmt::format("{} at {} on {}", optimized_.name(), at, plural(threads, "thread"));
      const std::string again = how_to_repeat(settings, threads);
      const Data found = make_data(threads);
      workspace_.announce(run + again);
      const auto sanitize = [&] {
        if (!sanitized_ || threads != options_.thread_counts.back()) return;
        if (const auto report = sanitized_->fault(make_data(threads), threads))
          fail_at(subject_.location, "a sanitizer stops {}:\n{}{}", run, *report, again);
      };
      if (!overlap) sanitize();
      const bool tiles_ran = optimized_.run(found, threads);
      is_tiled = is_tiled && tiles_ran;
      if (has_stopped && tiles_ran)
        fail_at(subject_.location, "{} returns 0, and the original does not{}", run, again);
      if (has_stopped) continue;
      // The user's own loops ran instead. Overlap may break what `restrict`, `memcpy` or a pragma
      // promises there, and parallel ones may race, or sum in another order.
      if (!tiles_ran && (overlap || (threads > 1 && subject_.kernel.needs_threads))) continue;
      if (overlap) sanitize();
      auto difference = found.difference(expected, subject_.tolerance());
      // A broken promise leaves the source undefined. Tiles then mean the loops in their order.
      if (const Build* plain = difference ? sequential() : nullptr) {
        const Data in_order = make_data(1);
        plain->run(in_order, 1);
        difference = tiles_ran ? found.difference(in_order, subject_.tolerance()) : std::nullopt;
        depends_on_pragmas = true;
      }
      if (difference) fail_at(subject_.location, "{} is wrong: {}{}", run, *difference, again);
    }
    ++verified_.cases;
    if (depends_on_pragmas) ++verified_.cases_changed_by_pragmas;
    if (is_tiled) ++verified_.tiled_cases;
    count_paths();
  }

  void count_paths() {
    const std::span<char> reached = optimized_.reached(subject_.paths.size());
    for (size_t path = 0; path < reached.size(); ++path)
      verified_.reached[path] += std::exchange(reached[path], 0);
  }

  const Subject& subject_;
  const VerifyOptions& options_;
  Workspace& workspace_;
  SizeChooser chooser_;
  Build original_;
  Build optimized_;
  std::optional<Build> sequential_;
  std::optional<Sanitized> sanitized_;
  Verified verified_;
};

}  // namespace

Verified verify(const Subject& subject, const VerifyOptions& options, Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  return Verifier(subject, options, workspace).run();
}

}  // namespace tilewright::harness
