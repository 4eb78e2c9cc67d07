#include "transform/program/planes.h"

#include "ir/analysis/outline.h"
#include "ir/core/affine.h"
#include "ir/ops/indexed.h"

namespace tilewright::transform {
namespace {

using AccessMap = std::function<Access(const Access&)>;

// Null for an op that names no single elements.
OpPtr with_accesses(const OpPtr& op, const AccessMap& replacement) {
  if (const NestPtr nest = nest_or_null(op)) {
    Nest::Parts parts = nest->parts();
    for (Statement& statement : parts.statements) {
      statement.target = replacement(statement.target);
      statement.value = expr::with_accesses(statement.value, replacement);
    }
    return std::make_shared<const Nest>(std::move(parts));
  }
  const auto* indexed = dynamic_cast<const Indexed*>(op.get());
  if (indexed == nullptr) return nullptr;
  Indexed::Parts parts = indexed->parts();
  parts.assignment = {replacement(parts.assignment.target),
                      expr::with_accesses(parts.assignment.value, replacement)};
  for (Indexed::Pick& pick : parts.picks) pick.value = expr::with_accesses(pick.value, replacement);
  return std::make_shared<const Indexed>(own_name(*op), std::move(parts));
}

struct Plane {
  std::string tensor;
  std::vector<Index> subscripts;  // The leading ones, on whose constant values all accesses agree.
};

// In the order of their first uses.
std::vector<Plane> planes_in(const Block& body) {
  std::vector<Plane> planes;
  Names whole = body.buffer_names();
  const auto note = [&](const Access& access) {
    const auto is_constant = [](const Index& own) { return own.constant().has_value(); };
    const auto found = std::ranges::find(planes, access.tensor, &Plane::tensor);
    if (found == planes.end()) {
      planes.push_back(
          {access.tensor,
           {access.subscripts.begin(), std::ranges::find_if_not(access.subscripts, is_constant)}});
    } else {
      std::vector<Index>& common = found->subscripts;
      common.erase(std::ranges::mismatch(common, access.subscripts).in1, common.end());
    }
    return access;
  };
  for (const Node& node : body.nodes) {
    if (with_accesses(node.op(), note)) continue;
    append(whole, tensors_read(node));
    append(whole, tensors_written(node));
  }
  return filtered(planes, [&](const Plane& own) { return !contains(whole, own.tensor); });
}

}  // namespace

const std::string& PlaneOutliner::parameter(size_t place) {
  if (place == parameters_.size()) parameters_.push_back(whole_.names.fresh("plane"));
  return parameters_.at(place);
}

PlaneOutliner::Part PlaneOutliner::outline(const std::string& name, Block body) {
  const Names sizes = whole_.sizes;
  const isl::set assumptions = whole_.assumptions;
  CallOp::Numbers numbers;
  std::map<std::string, std::vector<Index>> leading;
  for (const auto& [tensor, subscripts] : planes_in(body)) {
    for (size_t axis = 0; axis < subscripts.size(); ++axis) {
      const Index extent = whole_.tensors.at(tensor).dimensions[axis].extent;
      const int64_t number = subscripts[axis].offset();
      if (extent == 1 || number < 0) {
        leading[tensor].push_back(subscripts[axis]);
        continue;
      }
      whole_.sizes.push_back(parameter(numbers.size()));
      numbers[whole_.sizes.back()] = number;
      const Index plane = leading[tensor].emplace_back(Index::variable(whole_.sizes.back()));
      whole_.assumptions = whole_.assumptions.intersect(at_most(0, plane));
      // A plane need not exist where no iteration reads it.
      if (assumptions.is_subset(less(number, extent)))
        whole_.assumptions = whole_.assumptions.intersect(less(plane, extent));
    }
  }
  const auto generalized = [&](Access access) {
    std::ranges::copy(leading[access.tensor], access.subscripts.begin());
    return access;
  };
  for (Node& node : body.nodes) {
    if (const OpPtr op = numbers.empty() ? nullptr : with_accesses(node.op(), generalized))
      node = {op};
  }
  Part part{outlined(whole_, name, std::move(body)), numbers};
  whole_.sizes = sizes;
  whole_.assumptions = assumptions;
  return part;
}

}  // namespace tilewright::transform
