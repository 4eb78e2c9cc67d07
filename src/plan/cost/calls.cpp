#include "plan/cost/calls.h"

#include <cmath>
#include <random>

namespace tilewright::plan {
namespace {

// What a size does to the loops.
enum class Role : std::uint8_t {
  Length,  ///< It only makes loops longer.
  Window,  ///< It makes some longer and others shorter, as a radius does.
  Offset,  ///< It only makes loops shorter.
  Pitch,   ///< It only is the length of an array's rows.
  Other,
};

std::vector<Index> extents_of(const Statement& statement) {
  return mapped(statement.loops,
                [&](const std::string& loop) { return statement.range(loop).extent(); });
}

std::vector<std::vector<Index>> volumes_of(const Kernel& kernel) {
  std::vector<std::vector<Index>> volumes;
  for (const OpPtr& op : ops_in(kernel.body)) {
    if (const NestPtr nest = nest_or_null(op)) {
      append(volumes, mapped(nest->statements(), extents_of));
    } else {
      append(volumes, work_of(op));
    }
  }
  return volumes;
}

size_t count_unknown(const std::vector<Index>& extents) {
  return filtered(extents, [](const Index& extent) { return !extent.constant(); }).size();
}

void derive_sizes(const Kernel& kernel, Bindings& values) {
  for (const std::string& size : kernel.sizes) {
    if (kernel.derived_sizes.contains(size))
      values[size] = evaluate(kernel.derived_sizes.at(size), values);
  }
}

// An increment that is given at run time makes rows of one element, and is most often 1.
bool is_pitch(const Kernel& kernel, const std::string& size) {
  return std::ranges::any_of(kernel.arguments, [&](const std::string& name) {
    const std::vector<Tensor::Dimension>& dimensions = kernel.tensors.at(name).dimensions;
    const std::vector<Range> box = argument_box(kernel, name);
    for (size_t level = 0; level < dimensions.size(); ++level) {
      const auto& [origin, extent, stride] = dimensions[level];
      if ((extent.uses(size) && box[level].extent() != 1) ||
          (stride && stride->uses(size) && level + 1 < dimensions.size()))
        return true;
    }
    return false;
  });
}

// The sizes that give the length of a sum which slides along an array, as a filter's taps do.
Names window_sizes(const Kernel& kernel) {
  Names sizes;
  for (const Statement& statement : statements_in(kernel.body)) {
    for (const Access& access : expr::loads(statement.value)) {
      for (const Index& subscript : access.subscripts) {
        const Names loops =
            filtered(statement.loops, [&](const auto& own) { return subscript.uses(own); });
        const Names sums =
            filtered(loops, [&](const auto& own) { return !statement.target.uses(own); });
        if (loops.size() != 2 || sums.empty()) continue;
        const Index other = statement.range(without(loops, {sums.back()}).front()).end;
        // The short one of the two is the window.
        if (other.constant().value_or(INT64_MAX) <= 16) continue;
        append(sizes, without(statement.range(sums.back()).end.variables(), other.variables()));
      }
    }
  }
  return sizes;
}

class Sampler {
 public:
  explicit Sampler(const Kernel& kernel)
      : kernel_(kernel), volumes_(volumes_of(kernel)), windows_(window_sizes(kernel)) {
    for (const std::string& size : without(kernel.sizes, keys_of(kernel.derived_sizes)))
      roles_[size] = role_of(size);
  }

  // The number of loops of unknown length around the costliest statement, at least one.
  double depth() const {
    size_t most = 1;
    for (const std::vector<Index>& volume : volumes_) most = std::max(most, count_long(volume));
    return static_cast<double>(most);
  }

  Names lengths() const {
    return filtered(keys_of(roles_),
                    [&](const std::string& size) { return roles_.at(size) == Role::Length; });
  }

  // `value_of` is asked for each length and window.
  void add(int threads, int density,
           const std::function<double(const std::string&, Role)>& value_of) {
    double longest = 1;
    for (const auto& [size, role] : roles_) {
      const double value = std::round(value_of(size, role));
      columns_[size].push_back(value);
      if (role == Role::Length) longest = std::max(longest, value);
    }
    for (const auto& [size, role] : roles_) {
      double& value = columns_[size].back();
      if (value >= 0) continue;
      value = role == Role::Offset ? 0 : 1;
      if (role == Role::Pitch) value = longest;
    }
    columns_[kThreads].push_back(threads);
    columns_[kDensity].push_back(density);
  }

  size_t count() const { return columns_.at(kThreads).size(); }

  Calls calls() const {
    Calls calls{count()};
    for (const auto& [name, column] : columns_) calls.values[name] = Amounts(column);
    derive_sizes(kernel_, calls.values);
    return calls;
  }

  // The length at which the costliest statement runs about this many times.
  double length_for(double instances) const {
    double length = instances;
    for (const std::vector<Index>& volume : volumes_) {
      double rest = instances;
      for (const Index& extent : volume)
        rest /= static_cast<double>(std::max<int64_t>(extent.constant().value_or(1), 1));
      if (const size_t unknown = count_long(volume))
        length = std::min(length, std::pow(rest, 1.0 / static_cast<double>(unknown)));
    }
    return length;
  }

  // The length at which the largest array has about this many elements.
  double length_for_data(double elements) const {
    size_t most = 1;
    for (const std::string& name : kernel_.arguments) {
      const std::vector<Range> box = argument_box(kernel_, name);
      most = std::max(most, count_unknown(mapped(box, &Range::extent)));
    }
    return std::pow(elements, 1.0 / static_cast<double>(most));
  }

 private:
  size_t count_long(const std::vector<Index>& extents) const {
    return count_unknown(filtered(extents, [&](const Index& extent) {
      return !moves(extent, windows_) ||
             (is_linear(extent) && !without(extent.variables(), windows_).empty());
    }));
  }

  Role role_of(const std::string& size) const {
    Bindings values;
    for (const std::string& other : kernel_.sizes) values[other] = 1000;
    values[size] = Amounts({900, 1000, 1100});
    derive_sizes(kernel_, values);
    bool lengthens = false;
    bool shortens = false;
    for (const std::vector<Index>& volume : volumes_) {
      for (const Index& extent : volume) {
        const Amounts own = evaluate(extent, values);
        lengthens = lengthens || own[2] > own[0];
        shortens = shortens || own[2] < own[0];
      }
    }
    if (lengthens) return shortens || contains(windows_, size) ? Role::Window : Role::Length;
    if (shortens) return Role::Offset;
    return is_pitch(kernel_, size) ? Role::Pitch : Role::Other;
  }

  const Kernel& kernel_;
  std::vector<std::vector<Index>> volumes_;
  Names windows_;
  std::map<std::string, Role> roles_;
  std::map<std::string, std::vector<double>> columns_;
};

constexpr double kUnknown = -1;

// One short loop among long ones, as in a batch of one. Chance would draw too few of those.
void add_flat_calls(Sampler& sampler, int threads) {
  const double length = std::exp2(20 / (sampler.depth() - 1));
  for (const std::string& odd : sampler.lengths()) {
    for (const double own : {1, 2, 4, 8, 20}) {
      sampler.add(threads, 100, [&](const std::string& size, Role role) {
        if (role == Role::Window) return std::pow(length, 0.3);
        if (role != Role::Length) return kUnknown;
        return size == odd ? own : length;
      });
    }
  }
}

// One long loop among short ones, which take two lengths in turn. Those lie just past the limits
// that a call site can test, where a plan that passes the tests gains least.
void add_thin_calls(Sampler& sampler, int threads,
                    const std::vector<std::array<double, 2>>& shapes) {
  constexpr double kLong = 4096;
  const double window = std::exp2(6 / (sampler.depth() - 1));
  for (const std::string& odd : sampler.lengths()) {
    const Names others = without(sampler.lengths(), {odd});
    for (const std::array<double, 2>& shape : shapes) {
      sampler.add(threads, 100, [&](const std::string& size, Role role) {
        if (role == Role::Window) return window;
        if (role != Role::Length) return kUnknown;
        return size == odd ? kLong : shape[position_of(others, size) % 2];
      });
    }
  }
}

}  // namespace

Calls typical_calls(const Kernel& kernel) {
  Sampler sampler(kernel);
  for (const auto& [instances, elements] :
       {std::pair(0x1p19, 0x1p15), std::pair(0x1p25, 0x1p19), std::pair(0x1p31, 0x1p23)}) {
    const double length = std::max(
        std::min(sampler.length_for(instances), sampler.length_for_data(elements)) * 1.03, 8.0);
    for (const auto& [threads, density] :
         {std::pair(1, 1), std::pair(1, 100), std::pair(4, 1), std::pair(4, 100)}) {
      sampler.add(threads, density, [&](const std::string&, Role role) {
        if (role == Role::Window) return std::pow(length, 0.3);
        return role == Role::Length ? length : kUnknown;
      });
    }
  }
  return sampler.calls();
}

Calls varied_calls(const Kernel& kernel) {
  constexpr int kShapes = 128;
  constexpr std::array kDensities = {1, 12, 50, 100};
  Sampler sampler(kernel);
  const double most_bits = 24 / std::pow(sampler.depth(), 0.7);
  const double data_bits = std::min(std::log2(sampler.length_for_data(0x1p27)), 24.0);
  // The logarithm of a length, from a share between 0 and 1.
  const auto bits_of = [&](int shape, double share) {
    // The first are small squares, for which a compiler's vectors leave no remainder.
    constexpr int kSquares = 4;
    const int square = 3 + (shape / 2);
    if (shape < 2 * kSquares) return square * (sampler.depth() == 1 ? 2.0 : 1.0);
    // Some have more data than any cache holds.
    if (shape % 6 == 5) return (0.75 + (share / 4)) * data_bits;
    // Powers of two are common, and caches take them badly.
    return shape % 5 == 0 ? std::round(share * most_bits) : share * most_bits;
  };
  for (const int threads : {1, 2, 4}) {
    // The engine's numbers are the same in every library, unlike those of a distribution.
    std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed)
    engine.discard(kShapes);
    const auto share = [&] { return static_cast<double>(engine()) / std::minstd_rand::max(); };
    for (int shape = 0; shape < kShapes; ++shape) {
      // Every other call has loops of about one length.
      const double common = share();
      const double spread = shape % 2 == 0 ? 1 : 0.25;
      sampler.add(threads, kDensities[shape / 2 % kDensities.size()],
                  [&](const std::string&, Role role) {
                    const double own = (spread * share()) + ((1 - spread) * common);
                    if (role == Role::Window) return std::exp2(own * most_bits / 2);
                    return role == Role::Length ? std::exp2(bits_of(shape, own)) : kUnknown;
                  });
    }
  }
  const size_t common = sampler.count();
  if (sampler.depth() >= 3) {
    for (const int threads : {1, 2}) add_flat_calls(sampler, threads);
    add_thin_calls(sampler, 1,
                   {{3, 3}, {9, 9}, {3, 9}, {9, 3}, {5, 17}, {17, 5}, {9, 17}, {17, 9}});
    add_thin_calls(sampler, 2, {{3, 3}, {9, 9}});
  }
  Calls calls = sampler.calls();
  calls.rare = calls.count - common;
  return calls;
}

Calls call_with(const Kernel& kernel, const Sizes& sizes, int threads, int density) {
  Sampler sampler(kernel);
  const double length = std::min(sampler.length_for(0x1p25), sampler.length_for_data(0x1p19));
  sampler.add(threads, density, [&](const std::string& size, Role role) {
    if (sizes.contains(size)) return static_cast<double>(sizes.at(size));
    if (role == Role::Window) return std::pow(length, 0.3);
    return role == Role::Length ? length : kUnknown;
  });
  return sampler.calls();
}

Calls with_value(const Kernel& kernel, Calls calls, const std::string& name, double value) {
  calls.values[name] = value;
  derive_sizes(kernel, calls.values);
  return calls;
}

std::vector<Index> main_extents(const Kernel& kernel) {
  const std::vector<std::vector<Index>> volumes = volumes_of(kernel);
  size_t most = 0;
  for (const std::vector<Index>& volume : volumes) most = std::max(most, count_unknown(volume));
  std::vector<Index> extents;
  for (const std::vector<Index>& volume : volumes) {
    for (const Index& extent : count_unknown(volume) == most ? volume : std::vector<Index>{}) {
      if (!extent.constant()) add_once(extents, extent);
    }
  }
  return extents;
}

std::vector<Index> window_extents(const Kernel& kernel) {
  const Names windows = window_sizes(kernel);
  return filtered(main_extents(kernel), [&](const Index& extent) {
    return without(extent.variables(), windows).empty();
  });
}

}  // namespace tilewright::plan
