#include "transform/program/parts.h"

#include "ir/analysis/outline.h"
#include "ir/ops/pad.h"
#include "transform/program/planes.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The time to plan a kernel grows faster than its ops.
constexpr ptrdiff_t kMostOpsInOnePlan = 16;

enum class Work : std::uint8_t {
  Light,
  Product,         // An operand is used again for each row, as weights are.
  BatchedProduct,  // Each operand moves with some loop of the result, as in attention.
};

bool is_pad(const OpPtr& op) {
  return dynamic_cast<const Pad*>(op.get()) != nullptr;
}

Work kind_of_work(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) return Work::Light;
  const Statement& sum = nest->statements().back();
  const Names reductions = sum.ignored_loops();
  const Names results = without(sum.loops, reductions);
  const std::vector<Access> operands = filtered(expr::loads(sum.value), [&](const Access& own) {
    return std::ranges::any_of(reductions, [&](const std::string& loop) { return own.uses(loop); });
  });
  const auto users = [&](const std::string& loop) {
    return std::ranges::count_if(operands, [&](const Access& own) { return own.uses(loop); });
  };
  const auto is_shared = [&](const std::string& loop) {
    return users(loop) == std::ssize(operands);
  };
  if (operands.size() < 2 || std::ranges::all_of(results, is_shared)) return Work::Light;
  return std::ranges::any_of(results, is_shared) ? Work::BatchedProduct : Work::Product;
}

// A pad, or a pool: an element of the result reads others than its own.
bool reads_windows(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) return is_pad(op);
  const Statement& last = nest->statements().back();
  const Names reductions = last.ignored_loops();
  const auto slides = [&](const Index& subscript) {
    const auto is_used = [&](const std::string& loop) { return subscript.uses(loop); };
    return std::ranges::any_of(reductions, is_used) &&
           std::ranges::any_of(without(last.loops, reductions), is_used);
  };
  return std::ranges::any_of(expr::loads(last.value), [&](const Access& own) {
    return std::ranges::any_of(own.subscripts, slides);
  });
}

struct Member {
  OpPtr op;
  Names read;
  Names written;
  Work work = Work::Light;
  bool follows_batch = false;    // It is a batched product, or light work on the results of one.
  bool follows_product = false;  // It is any product, or light work on its results up to a window.
  size_t root = 0;               // The last op of its part.
};

bool has_any(const Names& names, const Names& wanted) {
  return std::ranges::find_first_of(names, wanted) != names.end();
}

// An op joins the part of its readers, by what it and they are alone. So equal layers are cut
// alike.
class Partitioner {
 public:
  explicit Partitioner(const Kernel& kernel) : kernel_(kernel) {
    std::map<std::string, size_t> writers;
    for (const Node& node : kernel.body.nodes) {
      Member own{node.op(), tensors_read(node), tensors_written(node), kind_of_work(node.op())};
      own.root = members_.size();
      const auto inherits = [&](bool Member::* property) {
        return own.work == Work::Light &&
               std::ranges::any_of(own.read, [&](const std::string& name) {
                 return writers.contains(name) && members_[writers[name]].*property;
               });
      };
      own.follows_batch = own.work == Work::BatchedProduct || inherits(&Member::follows_batch);
      own.follows_product =
          own.work != Work::Light || (inherits(&Member::follows_product) && !reads_windows(own.op));
      for (const std::string& name : own.written) writers[name] = own.root;
      members_.push_back(own);
    }
    for (size_t index = members_.size(); index-- > 0;) join(index);
  }

  // By their roots.
  std::map<size_t, Block> parts() const {
    std::map<size_t, Block> all;
    std::map<std::string, std::vector<size_t>> users;
    for (const Member& own : members_) {
      all[own.root].nodes.push_back({own.op});
      for (const Names* names : {&own.read, &own.written}) {
        for (const std::string& name : *names) add_once(users[name], own.root);
      }
    }
    for (const Buffer& buffer : kernel_.body.buffers) {
      if (users[buffer.name].size() == 1) all[users[buffer.name].front()].buffers.push_back(buffer);
    }
    return all;
  }

 private:
  void join(size_t index) {
    Member& own = members_[index];
    const NestPtr nest = nest_or_null(own.op);
    const bool initializes = nest && nest->statements().back().is_initializer();
    const auto is_temporary = [&](const std::string& name) {
      return kernel_.tensors.at(name).is_defined_once && !contains(kernel_.arguments, name);
    };
    if (is_whole_op(own.op) || (!initializes && !std::ranges::all_of(own.written, is_temporary)))
      return;
    std::optional<size_t> root;
    for (size_t later = index + 1; later < members_.size(); ++later) {
      const Member& reader = members_[later];
      if (!has_any(reader.read, own.written)) continue;
      if (is_whole_op(reader.op) || root.value_or(reader.root) != reader.root) return;
      root = reader.root;
      if (initializes) break;
      // An epilogue is cheapest in the registers of its own product.
      if (own.follows_product && reads_windows(reader.op)) return;
      const bool is_chain = own.follows_batch && reader.work == Work::BatchedProduct;
      if (reader.work != Work::Light && !is_pad(own.op) && !is_chain) return;
    }
    const auto is_in_it = [&](const Member& other) { return other.root == root; };
    if (root && std::ranges::count_if(members_, is_in_it) < kMostOpsInOnePlan &&
        can_wait(index, *root))
      own.root = *root;
  }

  bool can_wait(size_t index, size_t root) const {
    const Member& own = members_[index];
    for (size_t later = index + 1; later <= root; ++later) {
      const Member& other = members_[later];
      if (other.root != root &&
          (has_any(other.written, own.read) || has_any(other.written, own.written) ||
           has_any(other.read, own.written)))
        return false;
      // The planner fuses one product into a tile.
      if (other.root == root && own.work == Work::Product && other.work != Work::Light)
        return false;
    }
    return true;
  }

  const Kernel& kernel_;
  std::vector<Member> members_;
};

std::string name_of_root(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  return nest ? nest->statements().back().name : own_name(*op);
}

}  // namespace

Kernel in_parts(Kernel kernel) {
  if (std::ssize(kernel.body.nodes) <= kMostOpsInOnePlan) return kernel;
  fold(kernel);
  std::map<std::string, KernelPtr> known;
  PlaneOutliner outliner(kernel);
  Block calls{kernel.body.buffers};
  for (auto& [root, body] : Partitioner(kernel).parts()) {
    const OpPtr last = body.nodes.back().op();
    if (is_whole_op(last)) {
      calls.nodes.push_back({last});
      continue;
    }
    const Names inner = body.buffer_names();
    std::erase_if(calls.buffers, [&](const Buffer& own) { return contains(inner, own.name); });
    const std::string name = name_of_root(last);
    auto [own, planes] = outliner.outline(kernel.name + "." + name, std::move(body));
    const auto part = std::make_shared<const Kernel>(std::move(own));
    const KernelPtr& first = known.try_emplace(fingerprint(*part), part).first->second;
    calls.nodes.push_back({std::make_shared<CallOp>(
        kernel, name, first, mapped(part->parameters, &Parameter::name), std::nullopt, planes)});
  }
  kernel.body = calls;
  return kernel;
}

}  // namespace tilewright::transform
