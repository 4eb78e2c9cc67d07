#include <numeric>

#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// Statements that pass values of the tensor to each other, and to no other statement.
using Web = std::vector<size_t>;

std::vector<Web> find_webs(const Nest& nest, const std::string& tensor, const poly::Flow& flow) {
  std::vector<size_t> label(nest.statements().size());
  std::iota(label.begin(), label.end(), 0);
  for (const poly::Dependence& use : flow.from_last_write) {
    const size_t from = label[use.sink.statement];
    const size_t to = label[use.source.statement];
    std::ranges::replace(label, from, to);
  }
  std::map<size_t, Web> webs;
  for (size_t index = 0; index < label.size(); ++index) {
    if (nest.statements()[index].touches(tensor)) {
      webs[label[index]].push_back(index);
    }
  }
  return mapped(webs, [](const auto& entry) { return entry.second; });
}

// The outer loops whose iterations each write every value that they read, to the same elements.
Names private_loops(const Nest& nest, const std::string& tensor, const poly::Flow& flow,
                    const Web& web) {
  const Statement& first = nest.statements()[web.front()];
  size_t depth = first.loops.size();
  for (const size_t index : web) {
    if (contains(flow.incoming_readers, index)) return {};
    depth = std::min(depth, shared_depth(first, nest.statements()[index]));
  }
  Names loops;
  for (size_t level = 0; level < depth; ++level) {
    const std::string& loop = first.loops[level];
    if (std::ranges::any_of(flow.from_last_write, [&](const poly::Dependence& use) {
          return contains(web, use.source.statement) && poly::crosses(use, loop);
        })) {
      break;
    }
    if (std::ranges::none_of(web, [&](size_t index) {
          const Access& target = nest.statements()[index].target;
          return target.tensor == tensor && target.uses(loop);
        })) {
      loops.push_back(loop);
    }
  }
  return loops;
}

class Expansion {
 public:
  Expansion(Kernel& kernel, const OpPtr& op, const std::string& tensor)
      : kernel_(kernel),
        nest_(as_nest(op)),
        tensor_(kernel.tensors.at(tensor)),
        references_(nest_.references()),
        outlives_(outlives(kernel, op, tensor)),
        statements_(nest_.statements()) {
    // Leave a free rank after each statement for its copy back.
    for (Statement& statement : statements_) {
      for (int& rank : statement.ranks) rank *= 2;
    }
  }

  // The rewritten nest, or null where no web can be expanded.
  OpPtr run() {
    const poly::Flow flow = poly::trace_values(references_, tensor_.name);
    bool changed = false;
    for (const Web& web : find_webs(nest_, tensor_.name, flow)) {
      const Names loops = private_loops(nest_, tensor_.name, flow, web);
      if (loops.empty() || is_dead_array(web)) continue;
      move_to_buffer(web, loops);
      changed = true;
    }
    std::ranges::sort(statements_, {}, &Statement::ranks);
    return changed ? Nest::make({statements_, nest_.parts().box, nest_.parts().whole}) : nullptr;
  }

 private:
  // The instances of the statement that write an element for the last time.
  isl::set last_writes(size_t writer) const {
    const auto write = std::ranges::find_if(references_, [&](const poly::Reference& reference) {
      return reference.statement == writer && reference.writes;
    });
    return poly::to_condition(poly::final_writes(*write, references_), statements_[writer].loops);
  }

  // In a buffer such a web would be dropped, and the final check cannot always see that no read
  // misses it.
  bool is_dead_array(const Web& web) const {
    return outlives_ && !tensor_.dimensions.empty() && std::ranges::all_of(web, [&](size_t index) {
             return statements_[index].target.tensor == tensor_.name &&
                    last_writes(index).is_empty();
           });
  }

  void move_to_buffer(const Web& web, const Names& loops) {
    Tensor buffer{kernel_.names.fresh(tensor_.name + "_expanded"), tensor_.type, tensor_.c_type};
    const auto expanded = [&](const Access& access) {
      Access result{buffer.name, mapped(loops, Index::variable)};
      append(result.subscripts, access.subscripts);
      return result;
    };
    std::vector<Range> ranges;
    for (const size_t index : web) {
      Statement& statement = statements_[index];
      statement.value = expr::with_accesses(statement.value, [&](const Access& access) {
        return access.tensor == tensor_.name ? expanded(access) : access;
      });
      if (statement.target.tensor != tensor_.name) continue;
      const Access original = std::exchange(statement.target, expanded(statement.target));
      statement.widen(ranges, statement.target);
      if (outlives_) add_copy_back(index, original);
    }
    buffer.dimensions = mapped(ranges, [](const Range& range) {
      return Tensor::Dimension{range.begin, max(range.extent(), 0)};
    });
    kernel_.body.buffers.push_back({buffer.name});
    kernel_.tensors[buffer.name] = buffer;
  }

  // The last write of each element also goes to the tensor itself.
  void add_copy_back(size_t writer, const Access& original) {
    Statement copy = statements_[writer];
    copy.domain = last_writes(writer);
    if (copy.domain.is_empty()) return;
    copy.name = name_statement(kernel_.names, tensor_.name);
    copy.value = expr::load(tensor_.type, copy.target);
    copy.target = original;
    copy.stores_conditionally = false;
    copy.origin.echo.push_back(-static_cast<int>(kernel_.tensors.size()));  // Before older ones.
    ++copy.ranks.back();
    statements_.push_back(copy);
  }

  Kernel& kernel_;
  const Nest& nest_;
  Tensor tensor_;
  std::vector<poly::Reference> references_;
  bool outlives_;
  std::vector<Statement> statements_;
};

}  // namespace

void expand(Kernel& kernel, const std::string& tensor) {
  bool changed = false;
  for (const OpPtr& op : untiled_writers(kernel, tensor)) {
    if (as_nest(op).registers().is_set())
      refuse(Reason::Form, "expand must come before unroll and vectorize");
    if (const OpPtr expanded = Expansion(kernel, op, tensor).run()) {
      replace_op(kernel, op, expanded);
      changed = true;
    }
  }
  if (!changed)
    refuse(Reason::Form, "no loop uses '{}' as scratch space that each iteration fills anew",
           tensor);
}

}  // namespace tilewright::transform
