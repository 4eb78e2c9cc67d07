#include "ir/analysis/facts.h"
#include "ir/core/intervals.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

constexpr size_t kMostCopies = 8;

struct Read {
  OpPtr op;
  Access access;
  Slice slice;  // For one iteration of the loop.
};

OpPtr with_read_from(const OpPtr& op, const Access& access, const std::string& tensor) {
  Nest::Parts parts = as_nest(op).parts();
  for (Statement& statement : parts.statements) {
    statement.value = expr::with_accesses(statement.value, [&](const Access& own) {
      return own == access ? Access{tensor, own.subscripts} : own;
    });
  }
  return Nest::make(parts);
}

// None where some reader could not be told to read another tensor.
std::vector<Read> reads_of(const Block& body, const std::string& tensor) {
  std::vector<Read> reads;
  for (const OpPtr& op : ops_in(body)) {
    if (!touches({op}, tensor)) continue;
    const NestPtr nest = nest_or_null(op);
    if (!nest || nest->registers().is_set() || contains(tensors_written({op}), tensor)) return {};
    std::vector<Access> accesses;
    for (const Access& access : nest->reads()) {
      if (access.tensor == tensor) add_once(accesses, access);
    }
    for (const Access& access : accesses) reads.push_back({op, access});
  }
  for (Read& read : reads) {
    if (reads.size() == 1) return {};
    Block alone = body;
    for_each_node(alone, [&](Node& node) {
      if (node.op() == read.op) node.content = with_read_from(read.op, read.access, "#read");
    });
    read.slice = slice_of(slices_read(alone), "#read").value_or(Slice{});
  }
  return reads;
}

// True where a box around both is about as large as `outer`.
bool is_near(const Slice& outer, const Slice& inner, const Facts& facts) {
  return std::ranges::equal(outer.ranges, inner.ranges, [&](const Range& own, const Range& other) {
    return (facts.is_invariant(own.begin) && facts.is_invariant(own.end)) ||
           facts.capacity(hull(own, other), -1).constant().value_or(-1) >= 0 ||
           (facts.is_invariant(own.begin - other.begin) &&
            facts.is_invariant(own.end - other.end)) ||
           (facts.at_most(own.begin, other.begin) && facts.at_most(other.end, own.end));
  });
}

OpPtr twin_of(Kernel& kernel, const Nest& nest, const std::string& tensor,
              const std::string& twin) {
  const auto renamed = [&](const std::string& name) { return twin + name.substr(tensor.size()); };
  Nest::Parts parts = nest.parts();
  for (Statement& statement : parts.statements) {
    statement.name = renamed(statement.name);
    if (!statement.origin.statement.empty())
      statement.origin.statement = renamed(statement.origin.statement);
    statement.target.tensor = twin;
    statement.value = expr::with_accesses(statement.value, [&](const Access& own) {
      return own.tensor == tensor ? Access{twin, own.subscripts} : own;
    });
  }
  if (contains(kernel.dissolved, tensor)) kernel.dissolved.push_back(twin);
  kernel.tensors[twin] = kernel.tensors.at(tensor);
  kernel.tensors[twin].name = twin;
  kernel.twins[twin] = kernel.twins.contains(tensor) ? kernel.twins.at(tensor) : tensor;
  return Nest::make(parts);
}

}  // namespace

Names separate_reads(Kernel& kernel, const std::string& tensor, int loop) {
  const auto defines_it = [&](const Node& node) { return contains(tensors_written(node), tensor); };
  const std::vector<Node> writers = filtered(kernel.body.nodes, defines_it);
  const NestPtr nest = writers.size() == 1 ? nest_or_null(writers.front().op()) : nullptr;
  if (!nest || !kernel.tensors.at(tensor).is_defined_once || contains(kernel.arguments, tensor) ||
      tensors_written({nest}).size() != 1)
    return {};
  const Site site = find_loop(kernel, loop);
  const Facts facts(kernel, site.loops_from(0));
  std::vector<std::vector<Read>> groups;
  for (const Read& read : reads_of(site.loop().body, tensor)) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Read>& own) {
      return is_near(own.front().slice, read.slice, facts) ||
             is_near(read.slice, own.front().slice, facts);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(read);
  }
  if (groups.size() < 2 || groups.size() > kMostCopies) return {};
  Names twins;
  std::map<OpPtr, OpPtr> readers;
  for (size_t index = 1; index < groups.size(); ++index) {
    twins.push_back(kernel.names.fresh(tensor));
    for (const Read& read : groups[index]) {
      OpPtr& reader = readers.try_emplace(read.op, read.op).first->second;
      reader = with_read_from(reader, read.access, twins.back());
    }
  }
  for (const auto& [before, after] : readers) {
    Node& node = find_op(kernel, before).node();
    node.content = after;
    node.origin = nullptr;
  }
  for (const std::string& twin : twins) {
    insert_before(kernel, nest, twin_of(kernel, *nest, tensor, twin));
    kernel.body.buffers.push_back({twin});
  }
  return twins;
}

}  // namespace tilewright::transform
