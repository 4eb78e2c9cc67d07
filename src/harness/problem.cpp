#include "harness/problem.h"

#include <cfenv>

namespace tilewright::harness {

Problem::Problem(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes)
    : fresh(subject, chooser, sizes, Data::Placement::WithMargins),
      expected(subject, chooser, sizes, Data::Placement::WithMargins),
      data(subject, chooser, sizes, Data::Placement::WithMargins) {}

bool Problem::is_sensitive(const Build& build) {
  data.restore(fresh);
  std::fesetround(FE_UPWARD);
  build.run(data, 1);
  std::fesetround(FE_TONEAREST);
  return data.difference(expected, Subject::kRoundings / 4).has_value();
}

}  // namespace tilewright::harness
