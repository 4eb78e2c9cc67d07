#include "harness/data.h"
#include "harness/steering.h"
#include "ir/kernel/call.h"
#include "support/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace tilewright::harness {
namespace {

// True where a negative or zero input would fault, or turn the results into NaN.
bool needs_positive_inputs(const Kernel& kernel) {
  static const Names partial = {"sqrt", "log", "log2", "log10", "pow", "<<", ">>"};
  std::vector<Statement> all;
  for (const Kernel* part : with_all_parts(kernel)) append(all, statements_in(part->body));
  return std::ranges::any_of(all, [](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value), [](const Expr& node) {
      return expr::may_trap(node) || (!node->operands.empty() && contains(partial, node->name));
    });
  });
}

std::string spelling_of(const Subject& subject, const std::string& name) {
  return subject.spellings.contains(name) ? subject.spellings.at(name) : name;
}

std::vector<bool> members_of(const Kernel& kernel, const Tensor& tensor) {
  const int64_t count = tensor.dimensions.back().extent.offset();
  std::vector<bool> members(static_cast<size_t>(count));
  for (const Statement& statement : statements_in(kernel.body)) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor != tensor.name) continue;
      const auto [low, high] = poly::extremes(
          statement.domain.intersect(equal(Index::variable("#member"), access.subscripts.back())),
          "#member");
      for (int64_t at = std::max<int64_t>(low.value_or(0), 0);
           at < count && at <= high.value_or(at); ++at)
        members[static_cast<size_t>(at)] = true;
    }
  }
  return members;
}

// Neighbouring rows of a table swap places, so that they do not lie evenly apart.
int64_t swapped(int64_t row, int64_t rows) {
  const int64_t other = row % 2 == 0 ? row + 1 : row - 1;
  return other < rows ? other : row;
}

}  // namespace

std::string Overlap::text(const Subject& subject) const {
  static const std::map<Kind, std::string> places = {{Kind::Same, "at the start of"},
                                                     {Kind::Shifted, "one element into"},
                                                     {Kind::AtLast, "at the last element of"},
                                                     {Kind::Behind, "just behind"}};
  if (first == second) return fmt::format("two rows of {} the same", spelling_of(subject, first));
  return fmt::format("{} {} {}", spelling_of(subject, second), places.at(kind),
                     spelling_of(subject, first));
}

std::vector<Overlap> overlaps_of(const Subject& subject) {
  using Kind = Overlap::Kind;
  const Kernel& kernel = subject.kernel;
  const clang_c::Surroundings& surroundings = subject.surroundings;
  std::vector<Overlap> overlaps;
  // Results that turn into divisors could be zero.
  for (const Statement& statement : statements_in(kernel.body)) {
    if (std::ranges::any_of(expr::nodes(statement.value), expr::may_trap)) return overlaps;
  }
  for (const std::string& written : surroundings.aliasable) {
    const Tensor& own = kernel.tensors.at(written);
    if (!writes_to(kernel.body, written)) continue;
    if (own.table_levels != 0) overlaps.push_back({written, written});
    for (const std::string& name : surroundings.aliasable) {
      const Tensor& other = kernel.tensors.at(name);
      if (surroundings.bases.at(name) == surroundings.bases.at(written) ||
          other.c_type != own.c_type || other.record.empty() != own.record.empty())
        continue;
      if (own.record.empty()) {
        append(overlaps, {{written, name, Kind::Same},
                          {written, name, Kind::Shifted},
                          {name, written, Kind::Shifted},
                          {written, name, Kind::AtLast},
                          {name, written, Kind::AtLast},
                          {written, name, Kind::Behind}});
      } else if (own.dimensions.back().extent == other.dimensions.back().extent) {
        overlaps.push_back({written, name, Kind::Same});
      }
    }
  }
  return overlaps;
}

int64_t Data::Array::bytes() const {
  int64_t count = row.count;
  for (const Footprint& level : table) count *= level.count;
  return count * values.type.bytes();
}

bool Data::Array::holds(size_t index) const {
  return members.empty() || members[index % members.size()];
}

std::string Data::Array::element_name(size_t index) const {
  int64_t offset = row.first + (static_cast<int64_t>(index) % row.count);
  std::string subscripts;
  for (size_t level = extents.size(); level-- > table.size();) {
    const bool is_outermost = level == table.size() || extents[level] <= 0;
    subscripts.insert(0, fmt::format("[{}]", is_outermost ? offset : offset % extents[level]));
    offset = is_outermost ? 0 : offset / extents[level];
  }
  int64_t number = swapped(static_cast<int64_t>(index) / row.count,
                           static_cast<int64_t>(values.count()) / row.count);
  for (auto level = table.rbegin(); level != table.rend(); number /= level++->count)
    subscripts.insert(0, fmt::format("[{}]", level->first + (number % level->count)));
  if (members.empty()) return spelling + subscripts;
  return fmt::format("the member at byte {} of {}{}", index % members.size() * values.type.bytes(),
                     spelling, subscripts.substr(0, subscripts.rfind('[')));
}

Data::Data(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes,
           Placement placement, const std::optional<Overlap>& overlap) {
  const Kernel& kernel = subject.kernel;
  require_memory(chooser.bytes(sizes), "the arrays at " + chooser.describe(sizes));
  for (const std::string& size : kernel.sizes) sizes_.push_back(sizes.at(size));
  for (const auto& [name, type] : kernel.scalars)
    arrays_.push_back(
        {.name = name, .spelling = name, .values = {type}, .row = {0, 1}, .block = "#" + name});
  for (const std::string& name : kernel.arguments) add_argument(subject, chooser, sizes, name);
  if (overlap) place(*overlap);
  addresses_.resize(arrays_.size());
  std::map<std::string, size_t> numbers;
  for (size_t index = 0; index < arrays_.size(); ++index) {
    const Array& array = arrays_[index];
    if (!numbers.contains(array.block)) numbers[array.block] = allocate(array.block, placement);
    link(index, numbers.at(array.block), placement,
         overlap && overlap->first == array.name && overlap->second == array.name);
  }
  fill(subject, sizes);
}

void Data::add_argument(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes,
                        const std::string& name) {
  const Tensor& tensor = subject.kernel.tensors.at(name);
  const std::map<std::string, std::string>& bases = subject.surroundings.bases;
  Array array{
      .name = name,
      .spelling = spelling_of(subject, name),
      .values = {tensor.type},
      .is_written = writes_to(subject.kernel.body, name),
      .holds_address = tensor.c_type == "tw_address",
      .extents = mapped(tensor.shape(), [&](const Index& own) { return evaluate(own, sizes); }),
      .row = chooser.footprint(name, sizes),
      .table = chooser.table_rows(name, sizes),
      .spacing = tensor.table_spacing,
      .block = bases.contains(name) ? bases.at(name) : "#" + name};
  if (!tensor.record.empty()) array.members = members_of(subject.kernel, tensor);
  array.begin = array.row.first * tensor.type.bytes();
  sizes_.push_back(array.bytes());
  arrays_.push_back(array);
}

void Data::place(const Overlap& overlap) {
  const Array first = *std::ranges::find(arrays_, overlap.first, &Array::name);
  const Array second = *std::ranges::find(arrays_, overlap.second, &Array::name);
  const int64_t element = first.values.type.bytes();
  const std::map<Overlap::Kind, int64_t> shifts = {{Overlap::Kind::Same, 0},
                                                   {Overlap::Kind::Shifted, element},
                                                   {Overlap::Kind::AtLast, first.bytes() - element},
                                                   {Overlap::Kind::Behind, first.bytes()}};
  for (Array& array : arrays_) {
    if (array.block != second.block) continue;
    array.block = first.block;
    array.begin += first.begin + shifts.at(overlap.kind) - second.begin;
  }
}

size_t Data::add_block(int64_t bytes, Placement placement) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const auto used = static_cast<size_t>(bytes);
  const size_t pages = (used + page - 1) / page * page;
  const int margins = placement == Placement::WithMargins ? PROT_READ : PROT_NONE;
  void* start = mmap(nullptr, pages + (2 * page), margins, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  std::byte* usable = static_cast<std::byte*>(start) + page;
  blocks_.push_back({{usable + (placement == Placement::AtPageEnd ? pages - used : 0), used},
                     {start, [length = pages + (2 * page)](void* own) { munmap(own, length); }}});
  if (mprotect(usable, pages, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return blocks_.size() - 1;
}

size_t Data::allocate(const std::string& block, Placement placement) {
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
  int64_t alignment = 1;
  for (const Array& array : arrays_) {
    if (array.block != block) continue;
    low = std::min(low, array.begin);
    high = std::max(high, array.begin + array.bytes());
    alignment = std::max<int64_t>(alignment, array.values.type.bytes());
  }
  const size_t number = add_block((high - low + alignment - 1) / alignment * alignment, placement);
  for (Array& array : arrays_) {
    if (array.block != block) continue;
    array.values.bytes = blocks_[number].bytes.subspan(static_cast<size_t>(array.begin - low),
                                                       static_cast<size_t>(array.bytes()));
  }
  return number;
}

// Builds a table's levels from the outside in.
void Data::link(size_t index, size_t block, Placement placement, bool repeats_a_row) {
  const Array& array = arrays_[index];
  std::vector<void**> places = {&addresses_[index]};
  for (size_t depth = 0; depth < array.table.size(); ++depth) {
    const auto [first, count] = array.table[depth];
    const auto [step, offset] = array.spacing[depth];
    const int64_t total = std::ssize(places) * count;
    const size_t level = add_block(total * step * static_cast<int64_t>(sizeof(void*)), placement);
    auto* const pointers = reinterpret_cast<void**>(blocks_[level].bytes.data());
    for (int64_t row = 0; row < std::ssize(places); ++row) {
      void** const place = places[static_cast<size_t>(row)];
      *place = static_cast<void*>(pointers + ((row * count) - first) * step);
      links_.push_back({place, level});
    }
    places.clear();
    for (int64_t row = 0; row < total; ++row) places.push_back(pointers + row * step + offset);
  }
  const auto rows = static_cast<int64_t>(places.size());
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t slot = swapped(repeats_a_row && row == rows - 1 ? 0 : row, rows);
    void*& place = *places[static_cast<size_t>(row)];
    place = array.values.bytes.data() +
            (((slot * array.row.count) - array.row.first) * array.values.type.bytes());
    links_.push_back({&place, block});
  }
}

void Data::fill(const Subject& subject, const Sizes& sizes) {
  const std::map<std::string, int64_t> limits = index_limits(subject, sizes);
  const Kernel& kernel = subject.kernel;
  std::mt19937_64 random(arrays_.size());
  const bool is_positive = needs_positive_inputs(kernel);
  // An array may be both gathered and read in order, and then its small values must stay.
  std::vector<Array> order = arrays_;
  std::ranges::stable_partition(
      order, [&](const Array& own) { return !contains(subject.steering, own.name); });
  for (const Array& array : order) {
    if (kernel.stored.contains(array.name)) {
      std::ranges::copy(std::as_bytes(std::span(stored_bytes(kernel, array.name))),
                        array.values.bytes.begin());
      continue;
    }
    if (array.members.empty()) array.values.fill(random, is_positive || array.extents.empty());
    for (size_t index = 0; index < array.values.count() && !array.members.empty(); ++index) {
      if (array.holds(index)) array.values.at(index).fill(random, is_positive);
    }
    for (size_t index = 0; limits.contains(array.name) && index < array.values.count(); ++index) {
      const uint64_t value = random() % static_cast<uint64_t>(limits.at(array.name));
      if (array.holds(index))
        std::memcpy(array.values.at(index).bytes.data(), &value,
                    static_cast<size_t>(array.values.type.bytes()));
    }
    if (kernel.tensors.contains(array.name)) conform(array, kernel.tensors.at(array.name));
  }
}

// Gives an array its tensor's known contents, and truths that are 0 or 1.
void Data::conform(const Array& array, const Tensor& tensor) {
  for (const auto& [at, value] : tensor.contents) {
    int64_t offset = 0;
    for (size_t level = 0; level < at.size(); ++level)
      offset = (offset * array.extents[level]) + at[level];
    if (offset < array.row.first || offset >= array.row.first + array.row.count) continue;
    std::memcpy(array.values.at(static_cast<size_t>(offset - array.row.first)).bytes.data(), &value,
                static_cast<size_t>(tensor.type.bytes()));
  }
  if (tensor.c_type != "_Bool" && !tensor.is_boolean) return;
  for (size_t index = 0; index < array.values.count(); ++index) {
    if (array.holds(index)) array.values.bytes[index] &= std::byte{1};
  }
}

std::vector<std::span<const std::byte>> Data::blocks() const {
  return mapped(blocks_, [](const Block& block) { return std::as_bytes(block.bytes); });
}

void Data::restore(const Data& other) {
  for (size_t index = 0; index < arrays_.size(); ++index) {
    if (arrays_[index].is_written)
      std::ranges::copy(other.arrays_[index].values.bytes, arrays_[index].values.bytes.begin());
  }
}

// A pointer that the region leaves must have come as far into the same array.
bool Data::is_same_address(const Data& expected, size_t index) const {
  const auto distance = [&](const Data& data, size_t array) {
    uintptr_t address = 0;
    std::memcpy(&address, data.arrays_[index].values.bytes.data(), sizeof address);
    return address - reinterpret_cast<uintptr_t>(data.arrays_[array].values.bytes.data());
  };
  for (size_t array = 0; array < arrays_.size(); ++array) {
    if (distance(*this, array) == distance(expected, array)) return true;
  }
  return false;
}

std::optional<std::string> Data::difference(const Data& expected, double tolerance) const {
  // The other members of a struct come last, since they may have a type of their own.
  for (const bool is_own : {true, false}) {
    for (size_t index = 0; index < arrays_.size(); ++index) {
      const Array& array = arrays_[index];
      const Values& other = expected.arrays_[index].values;
      if (!is_own && (array.members.empty() || tolerance > 0)) continue;
      const auto at = array.values.first_difference(
          other, tolerance, [&](size_t element) { return array.holds(element) == is_own; });
      if (!at || (array.holds_address && is_same_address(expected, index))) continue;
      return fmt::format("{} is {}, where the original gives {}", array.element_name(*at),
                         array.values.text(*at), other.text(*at));
    }
  }
  return std::nullopt;
}

}  // namespace tilewright::harness
