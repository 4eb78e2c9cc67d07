#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/lists.h"
#include "tilewright/diagnostic.h"

namespace tilewright {

/// A value in a schedule. The grammar knows no transform: each gives its own terms their meaning.
struct Term {
  enum class Kind : std::uint8_t { Number, Name, Call, Operator, List };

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
};

std::string print(const Term& term);
std::string print(const Schedule& schedule);

}  // namespace tilewright
