#include "frontend/mlir/write/lifetimes.h"

#include "ir/core/affine.h"

namespace tilewright::graph {

Lifetimes::Lifetimes(const Block& block, const Names& given,
                     const std::vector<Delivery>& deliveries)
    : block_(block) {
  std::map<std::string, size_t> steps;
  for (const std::string& tensor : given) ends_[tensor] = 0;
  for (size_t step = 0; step < block.size(); ++step) {
    for (const std::string& tensor : block[step].reads()) {
      if (ends_.contains(tensor)) ends_[tensor] = step + 1;
    }
    for (const std::string& tensor : block[step].results()) ends_[tensor] = steps[tensor] = step;
  }
  for (const Delivery& own : deliveries) ends_.erase(own.tensor);
  for (auto [tensor, storage] : deliveries) {
    while (steps.contains(tensor) && wanted_.emplace(tensor, storage).second) {
      const size_t step = steps.at(tensor);
      const Definition& own = block[step];
      const auto carried = std::ranges::find(own.carried, tensor, &Carried::result);
      tensor = own.form == Form::Loop     ? carried->initial
               : own.form == Form::Update ? own.source
                                          : "";
      if (!can_take_over(tensor, step)) break;
    }
  }
}

bool Lifetimes::is_dead(const std::string& tensor, size_t step) const {
  return ends_.contains(tensor) && ends_.at(tensor) <= step;
}

bool Lifetimes::can_take_over(const std::string& source, size_t step) const {
  const Definition& own = block_[step];
  const auto reads_it = [&](const Definition& inner) { return inner.reads().contains(source); };
  // The language lets a store that may repeat read just its own element.
  const auto at = indices_of(own.subscripts);
  const bool scatters = own.form == Form::Update && !(at && std::ranges::all_of(*at, is_affine));
  const auto conflicts = [&](const Value& load) {
    return load->name == source &&
           (own.may_repeat || (scatters && !same(load->operands, own.subscripts)));
  };
  return is_dead(source, step + 1) && std::ranges::count(own.sources(), source) == 1 &&
         std::ranges::none_of(own.body, reads_it) && std::ranges::none_of(own.loads(), conflicts);
}

std::string Lifetimes::wanted_for(const std::string& tensor) const {
  return wanted_.contains(tensor) ? wanted_.at(tensor) : "";
}

}  // namespace tilewright::graph
