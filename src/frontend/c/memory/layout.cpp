#include "frontend/c/memory/layout.h"

#include <set>

#include "frontend/c/state/strides.h"

namespace tilewright::clang_c {
namespace {

// A smaller constant is taken for a row's length only where no subscript can leave such a row.
constexpr int64_t kLikelyRow = 8;

// `index` as `row * length + column`.
std::vector<Index> row_and_column(const Index& index, int64_t length) {
  Index row;
  bool rises = false;
  bool falls = false;
  for (Index::Term term : index.terms()) {
    if (term.coefficient % length != 0) {
      (term.coefficient > 0 ? rises : falls) = true;
      continue;
    }
    term.coefficient /= length;
    row = row + Index(term);
  }
  // Neighbours such as `j - 1` and `j + 1` lie in one row.
  row = row + floor_div(index.offset() + (rises && !falls ? length / 2 : 0), length);
  return {row, index - row * length};
}

}  // namespace

Layout::Layout(Kernel& kernel, std::vector<Statement>& statements, const std::string& tensor)
    : kernel_(kernel),
      statements_(statements),
      tensor_(kernel.tensors.at(tensor)),
      first_(tensor_.table_levels) {}

Layout::Layout(const Layout& other, const std::string& tensor)
    : Layout(other.kernel_, other.statements_, tensor) {
  count_ = other.count_;
}

std::vector<Layout::Use> Layout::uses() const {
  std::vector<Use> all;
  for (const Statement& statement : statements_) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor == tensor_.name) all.push_back({&statement, access});
    }
  }
  return all;
}

void Layout::replace_level(size_t level,
                           const std::function<std::vector<Index>(const Index&)>& parts) {
  const auto replaced = [&](Access access) {
    if (access.tensor != tensor_.name) return access;
    const std::vector<Index> own = parts(access.subscripts[level]);
    const auto at =
        access.subscripts.erase(access.subscripts.begin() + static_cast<ptrdiff_t>(level));
    access.subscripts.insert(at, own.begin(), own.end());
    return access;
  };
  for (Statement& statement : statements_) {
    statement.target = replaced(statement.target);
    statement.value = expr::with_accesses(statement.value, replaced);
  }
}

// A run-time stride within a declared dimension needs a dimension of its own, as in a flat array.
void Layout::flatten() {
  const auto is_uneven = [&](const Use& use) {
    Kernel scratch{.sizes = kernel_.sizes};
    return !std::ranges::all_of(use.access.subscripts, [&](const Index& own) {
      return is_affine(with_derived_sizes(scratch, own));
    });
  };
  if (tensor_.dimensions.size() == 1 || first_ != 0 || !tensor_.record.empty() ||
      !contains(kernel_.arguments, tensor_.name) ||
      contains(mapped(statements_, [](const Statement& own) { return own.target.tensor; }),
               tensor_.name) ||
      std::ranges::none_of(uses(), is_uneven))
    return;
  for (Statement& statement : statements_) {
    statement.value = expr::with_accesses(statement.value, [&](const Access& own) {
      return own.tensor == tensor_.name ? Access{own.tensor, {tensor_.offset_of(own.subscripts)}}
                                        : own;
    });
  }
  tensor_.dimensions.resize(1);
}

// The stride of a window multiplies the loop along the results' rows, and a row's length too.
void Layout::specialize_stride(Inputs& inputs) const {
  for (const auto& [statement, access] : uses()) {
    const Index& subscript = access.subscripts[first_];
    const std::vector<Index>& results = statement->target.subscripts;
    for (const std::string& loop : statement->loops) {
      const Names sizes = subscript.step(loop).variables();
      if (results.empty() || results.back().step(loop) != 1 || sizes.size() != 1) continue;
      const std::string& stride = sizes.front();
      const Index rest = subscript.substitute({{stride, 0}});
      if (std::ranges::any_of(subscript.terms(), [&](const Index::Term& term) {
            const Names lengths = without(Index(term).variables(), statement->loops);
            return contains(lengths, stride) && without(lengths, rest.variables()) != lengths;
          })) {
        inputs.specialize(stride, true, true);
      }
    }
  }
}

void Layout::split_by_sizes(Inputs& inputs) {
  const auto subscripts = mapped(uses(), [&](const Use& use) {
    return Strides::Subscript{use.access.subscripts[first_], use.statement->loops,
                              use.statement->domain};
  });
  const auto fits = [&](const Strides& strides) {
    return std::ranges::all_of(subscripts, [&](const Strides::Subscript& own) {
      Kernel scratch{.sizes = kernel_.sizes};
      return std::ranges::all_of(strides.split(own.value), [&](const Index& part) {
        return is_affine(with_derived_sizes(scratch, part));
      });
    });
  };
  const std::optional<Strides> nested = Strides::nested(subscripts);
  const bool is_dense = nested && fits(*nested);
  if (!is_dense) specialize_stride(inputs);
  const Strides strides = is_dense ? *nested : Strides::separate(subscripts);
  const bool may_be_strided =
      tensor_.dimensions.size() == 1 && contains(kernel_.arguments, tensor_.name);
  if (!is_dense && (!may_be_strided || !fits(strides))) return;
  count_ = strides.all().size();
  std::vector<Tensor::Dimension> dimensions(count_);
  for (size_t level = 0; level < count_; ++level) {
    if (!is_dense) {
      dimensions[level].stride = with_derived_sizes(kernel_, strides.all()[level]);
    } else if (level > 0) {
      dimensions[level].extent = with_derived_sizes(kernel_, strides.extent(level).value_or(0));
    }
  }
  const auto at =
      tensor_.dimensions.erase(tensor_.dimensions.begin() + static_cast<ptrdiff_t>(first_));
  tensor_.dimensions.insert(at, dimensions.begin(), dimensions.end());
  replace_level(first_, [&](const Index& subscript) { return strides.split(subscript); });
}

// The sizes for which the values of a subscript do not fit in any one row of this extent.
isl::set Layout::too_wide(const std::function<Index(const Access&)>& subscript,
                          const Index& extent) const {
  const Index low = Index::variable("#low");
  isl::set values = poly::never();
  for (const auto& [statement, access] : uses()) {
    values = values.unite(
        poly::exists(statement->instances_with(access).intersect(equal(low, subscript(access))),
                     statement->loops));
  }
  values = values.coalesce();
  return poly::exists(values.intersect(poly::renamed(values, "#low", "#high"))
                          .intersect(at_most(extent, Index::variable("#high") - low)),
                      {"#low", "#high"});
}

// `a[i * 1024 + j]` has rows, but `a[2 * i + j]` may as well be a window.
bool Layout::split_by_constant(size_t level) {
  const std::vector<Use> all = uses();
  std::set<int64_t, std::greater<>> lengths;
  for (const auto& [statement, access] : all) {
    for (const Index::Term& term : access.subscripts[level].terms()) {
      if (std::abs(term.coefficient) > 1 && moves(Index(term), statement->loops))
        lengths.insert(std::abs(term.coefficient));
    }
  }
  Tensor::Dimension& dimension = tensor_.dimensions[level];
  for (const int64_t length : lengths) {
    const auto column = [&](const Access& access) {
      return row_and_column(access.subscripts[level], length)[1];
    };
    if (content_of(dimension.extent) % length != 0 ||
        std::ranges::none_of(
            all, [&](const Use& use) { return moves(column(use.access), use.statement->loops); })) {
      continue;
    }
    const isl::set unsafe = too_wide(column, length);
    // Any row holds loops that are short enough, so it must hold more than that.
    const bool is_likely =
        length >= kLikelyRow && !too_wide(column, (length / 2) + 1).is_subset(unsafe) &&
        std::ranges::none_of(
            all, [&](const Use& use) { return use.statement->domain.is_subset(unsafe); });
    if (!unsafe.is_empty() && !is_likely) continue;
    dimension.extent = floor_div(dimension.extent, length);
    tensor_.dimensions.insert(tensor_.dimensions.begin() + static_cast<ptrdiff_t>(level) + 1,
                              {0, length});
    replace_level(level, [&](const Index& subscript) { return row_and_column(subscript, length); });
    ++count_;
    return true;
  }
  return false;
}

void Layout::recover(Inputs& inputs, Indices& indices) {
  if (tensor_.dimensions.empty()) return;
  for (const auto& [statement, access] : uses()) {
    for (size_t level = 0; level < access.subscripts.size(); ++level) {
      if (level != first_)
        indices.specialize(access.subscripts[level], statement->loops, statement->domain);
    }
  }
  flatten();
  split_by_sizes(inputs);
  for (size_t level = 0; level < tensor_.dimensions.size(); ++level)
    replace_level(level,
                  [&](const Index& own) { return std::vector{with_derived_sizes(kernel_, own)}; });
  for (const auto& [statement, access] : uses()) {
    for (const Index& subscript : access.subscripts) {
      if (is_affine(subscript)) continue;
      indices.specialize(subscript, statement->loops, statement->domain);
      fail_at(
          statement->location,
          "a subscript of '{}' is neither affine nor row-major; multiply iterators only by sizes",
          access.tensor);
    }
  }
  if (tensor_.is_strided() || !contains(kernel_.arguments, tensor_.name)) return;
  for (size_t level = first_; level < first_ + count_; ++level) {
    while (split_by_constant(level)) continue;
  }
}

void Layout::require_distinct(Assumptions& assumptions) const {
  if (tensor_.dimensions.empty()) return;
  // The test for overlap takes the first and the last element from the corners.
  for (size_t level = first_; level < first_ + count_; ++level) {
    const Tensor::Dimension& dimension = tensor_.dimensions[level];
    assumptions.exclude(less(dimension.stride.value_or(dimension.extent), 0), {});
  }
  const bool is_written = std::ranges::any_of(
      statements_, [&](const Statement& own) { return own.target.tensor == tensor_.name; });
  const bool is_argument = contains(kernel_.arguments, tensor_.name);
  if (tensor_.is_strided() || (is_argument && !is_written)) return;
  for (size_t level = first_ + 1; level < tensor_.dimensions.size(); ++level) {
    const Index& extent = tensor_.dimensions[level].extent;
    if (is_argument && level < first_ + count_) {
      assumptions.exclude(
          too_wide([&](const Access& access) { return access.subscripts[level]; }, extent), {});
      continue;
    }
    // Long bodies repeat a few subscripts hundreds of times.
    std::map<std::string, std::vector<isl::set>> seen;
    for (const auto& [statement, access] : uses()) {
      const isl::set where = statement->instances_with(access);
      const auto is_same = [&](const isl::set& other) {
        return isl_set_plain_is_equal(other.get(), where.get()) == isl_bool_true;
      };
      std::vector<isl::set>& earlier = seen[access.subscripts[level].text()];
      if (std::ranges::any_of(earlier, is_same)) continue;
      earlier.push_back(where);
      assumptions.exclude(where.subtract(inside(access.subscripts[level], {0, extent})),
                          statement->loops);
    }
  }
}

Index Layout::flat_subscript(const Access& access) const {
  Tensor flat = tensor_;
  flat.dimensions.resize(first_ + count_);
  return flat.offset_of(access.subscripts);
}

}  // namespace tilewright::clang_c
