#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/lists.h"
#include "tilewright/diagnostic.h"

namespace tilewright {

/// A value in a schedule or a kernel. The grammar knows no transform: each gives its own terms
/// their meaning.
struct Term {
  enum class Kind : std::uint8_t {
    Number,
    Real,
    Name,
    Call,
    Operator,
    List,
    Element,    ///< `name[parts]`
    Reduction,  ///< `name(parts) last part`
  };

  Kind kind = Kind::Name;
  std::string text;     ///< The digits, the name, the callee or the operator.
  std::string keyword;  ///< Set where the term is passed as `keyword = term`.
  std::vector<Term> parts;
  Location location;
};

/// `let results = call`, or a bare call.
struct Step {
  Names results;
  Term call;
};

struct Schedule {
  std::string kernel;
  std::string target;  ///< Empty where the schedule is for any target.
  std::vector<Step> steps;
  Location location;
  std::optional<Term> condition;  ///< On the sizes. Where it fails, the next schedule applies.
};

/// The schedules for this kernel and target, or else those for any target.
std::vector<Schedule> find_schedules(const std::vector<Schedule>& schedules,
                                     const std::string& kernel, const std::string& target);

std::string print(const Term& term);
std::string print(const Schedule& schedule);

}  // namespace tilewright
