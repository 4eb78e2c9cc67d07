#pragma once

#include "codegen/entry/status.h"
#include "driver/pipeline.h"

namespace tilewright::driver {

/// What was done to one region or function, in the user's names, or why nothing was.
struct Explanation {
  enum class Status : std::uint8_t { Optimized, NothingToGain, Declined };

  struct Tiles {
    std::string of;                                          ///< The arrays that the tiles write.
    std::vector<std::pair<std::string, std::string>> sizes;  ///< For each loop, as in a schedule.
    std::string threads;                                     ///< "parallel", "wavefront" or empty.
  };

  struct Vectors {
    std::string of;
    std::string loop;
    int lanes = 0;
    Names unrolled;

    friend bool operator==(const Vectors&, const Vectors&) = default;
  };

  struct Plan {
    std::string name;
    std::string target;
    std::vector<Tiles> tiles;
    std::vector<Vectors> vectors;
    Names packed;
    Names rewrites;
    Names tests;  ///< What must hold at run time for the tiles to run.
    /// Those that a status of the generated code stands for.
    std::map<codegen::Status, std::string> tests_by_status;
    std::string schedule;
  };

  std::string name;
  std::string function;
  Location location;
  int last_line = 0;
  bool is_marked = false;
  Status status = Status::Optimized;
  std::vector<Plan> plans;  ///< One for each target and variant.
  Comparison comparison;    ///< For the first target.

  Location obstacle_location;
  std::string obstacle;
  std::string help;
  int rank = 0;  ///< 1 for the region of its file that probably takes longest.
};

/// Without its rank.
Explanation explain(const Finding& finding, const Sizes& sizes = {});

/// The estimates are for `sizes`, as far as those are given.
std::vector<Explanation> explain(const Translation& translation, const Sizes& sizes = {});

}  // namespace tilewright::driver
