#include "frontend/c/lift/lift.h"

#include "frontend/c/call_site/data_assertions.h"
#include "frontend/c/lift/blocks.h"
#include "frontend/c/lift/statements.h"
#include "frontend/c/memory/describe.h"
#include "frontend/c/memory/gathers.h"
#include "frontend/c/memory/planes.h"
#include "frontend/c/memory/speculation.h"
#include "frontend/c/memory/tables.h"
#include "ir/core/irregular.h"
#include "ir/kernel/spellings.h"

namespace tilewright::clang_c {
namespace {

constexpr int kMaxAttempts = 256;
constexpr int kMaxNests = 64;

bool has_loops(const Node& node) {
  return !nest_or_null(node.op())->statements().front().loops.empty();
}

bool moves_bounds(const std::vector<Statement>& statements, const std::string& size) {
  return std::ranges::any_of(statements, [&](const Statement& own) {
    return std::ranges::any_of(
        own.loops, [&](const auto& loop) { return own.range(loop).extent().uses(size); });
  });
}

// One walk over the region, which may end in StartOver.
class Attempt {
 public:
  explicit Attempt(Lifting& lifting) : lifting_(lifting), kernel_(lifting.kernel()) {}

  void run() {
    lifting_.static_assertions.assert_settings(lifting_.scop.function);
    lifting_.static_assertions.assert_macros(lifting_.scop.range);
    walker_.lift_region();
    stores_.tidy(tensors_);
    std::vector<Statement>& statements = stores_.statements();
    tensors_.drop_unused(statements);
    require_no_unknowns(statements);
    kernel_.is_irregular = std::ranges::any_of(statements, is_irregular);
    if (kernel_.is_irregular) require_steering_inside(statements);
    make_affine(statements);
    bound_gathers(lifting_, tensors_, walker_.values().data(), statements);
    for (const MergedLoop& loop : lifting_.merged_loops)
      require_any_blocks(kernel_, loop, statements);
    note_steps(statements);
    lifting_.library_calls.settle(lifting_.syntax, statements);
    if (!lifting_.merged_loops.empty()) require_no_dates(statements);
    const std::vector<Statement> work = without_assertions(lifting_, statements);
    for (auto first = work.begin(); first != work.end();) {
      const auto last = std::find_if(first, work.end(), [&](const Statement& other) {
        return other.ranks.front() != first->ranks.front();
      });
      kernel_.body.nodes.push_back({Nest::make({.statements = {first, last}})});
      first = last;
    }
    if (std::ranges::count_if(kernel_.body.nodes, has_loops) > kMaxNests)
      fail("it holds more than {} nests side by side; split the region", kMaxNests);
    inputs_.guard_hoists(assumptions_.unsafe());
    inputs_.finish(statements);
    tensors_.finish(statements);
    describe_surroundings(lifting_, variables_, inputs_, tensors_);
    for (const std::string& name : kernel_.arguments) kernel_.touched.try_emplace(name);
    assumptions_.finish(statements, inputs_.limits());
    lifting_.lifted.static_assertions = lifting_.static_assertions.assertions();
    lifting_.lifted.plain_names = lifting_.static_assertions.plain_names();
    kernel_.may_fuse = lifting_.static_assertions.may_fuse();
    for (const SharedLoop& loop : lifting_.scop.shared_loops) {
      if (!lifting_.syntax.directives.is_preprocessed)
        append(lifting_.lifted.plain_names, {loop.first_name, loop.count_name, loop.usual_name});
    }
  }

 private:
  void make_affine(std::vector<Statement>& statements) {
    std::map<std::string, Layout> layouts;
    for (const std::string& name : keys_of(kernel_.tensors))
      layouts.try_emplace(name, kernel_, statements, name).first->second.recover(inputs_, indices_);
    for (const std::string& name : Names(kernel_.arguments)) {
      for (const std::string& plane : split_planes(kernel_, tensors_, statements, name))
        layouts.try_emplace(plane, layouts.at(name), plane);
    }
    Speculation speculation(kernel_, assumptions_, layouts,
                            {[this](const std::string& tensor) { return declared_rows(tensor); },
                             [this](const std::string& tensor) { return is_private(tensor); }},
                            statements);
    speculation.drop_guards();
    for (auto& [name, tensor] : kernel_.tensors) {
      const std::vector<Range> box = touched_box(statements, tensor);
      if (contains(kernel_.arguments, name)) {
        kernel_.touched[name] = box;
        if (tensors_.path_of(name) != nullptr)
          read_table(lifting_, *tensors_.path_of(name), tensor);
      } else if (!box.empty()) {
        tensor.dimensions[0] = {box[0].begin, max(box[0].extent(), 0)};
      }
      layouts.at(name).require_distinct(assumptions_);
      if (tensor.table_levels != 0) speculation.require_readable_table(tensor);
    }
  }

  // An input that sets neighbouring elements apart, as BLAS's `incx` does, is most often 1.
  void note_steps(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      for (const Access& access : statement.accesses()) {
        const Names used =
            filtered(statement.loops, [&](const auto& own) { return access.uses(own); });
        const auto steps =
            mapped(used, [&](const auto& own) { return step_of(kernel_, access, own); });
        if (steps.empty() || kernel_.tensors.at(access.tensor).table_levels != 0 ||
            !access.subscripts.back().constant() ||
            std::ranges::any_of(steps, [](const Index& own) { return own.constant().has_value(); }))
          continue;
        const auto input =
            std::ranges::find(inputs_.all(), steps.back().text(), &Inputs::Input::name);
        if (input != inputs_.all().end() && !moves_bounds(statements, input->name))
          if (const std::optional<Path>& path = input->path)
            lifting_.lessons.steps.insert(path->key());
      }
    }
  }

  // Only an array that is an object of its own has them for sure. A parameter's extent promises
  // nothing, and a struct behind a pointer may end early.
  std::optional<Index> declared_rows(const std::string& tensor) {
    const Path& path = *tensors_.path_of(tensor);
    const auto* fixed = lifting_.syntax.context.getAsConstantArrayType(path.type);
    if (fixed == nullptr || path.is_indirect || path.root->isWeak()) return std::nullopt;
    lifting_.static_assertions.assert_length(path.text, fixed->getSize().getSExtValue());
    return fixed->getSize().getSExtValue();
  }

  // True for a scalar that no other thread can reach while the region runs.
  bool is_private(const std::string& tensor) const {
    const Path& path = *tensors_.path_of(tensor);
    const Syntax& syntax = lifting_.syntax;
    const auto before =
        syntax.directives.lines_in({syntax.offset(lifting_.scop.function->getBeginLoc()),
                                    syntax.offset(path.root->getLocation())});
    const auto all =
        syntax.directives.lines_in(syntax.extent(lifting_.scop.function->getSourceRange()));
    return !path.is_indirect && !lifting_.liveness.escapes(path.root) &&
           std::ranges::none_of(all.subspan(std::min(before.size(), all.size())),
                                [](const auto& line) { return line.starts({"pragma", "omp"}); });
  }

  Lifting& lifting_;
  Kernel& kernel_;
  Variables variables_{lifting_};
  Inputs inputs_{lifting_, variables_};
  Tensors tensors_{lifting_, variables_, inputs_};
  Indices indices_{lifting_, inputs_};
  Assumptions assumptions_{kernel_};
  Stores stores_{lifting_, indices_, assumptions_};
  Statements walker_{lifting_, variables_, inputs_, tensors_, indices_, stores_};
};

Lifted lift_with(const Syntax& syntax, const Scop& scop, const Liveness& liveness, Lessons& lessons,
                 const std::string& name) {
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    Lifted lifted{.kernel = {.name = name}};
    Lifting lifting{syntax, scop, liveness, lessons, lifted};
    try {
      Attempt(lifting).run();
      return lifted;
    } catch (const StartOver&) {
      continue;
    } catch (const Error& obstacle) {
      throw respelled(obstacle, lifted.kernel, lifted.spellings);
    }
  }
  fail("it has more than {} variables that depend on data; split the region", kMaxAttempts);
}

}  // namespace

std::vector<Lifted> lift(const Syntax& syntax, const Scop& scop, const Liveness& liveness,
                         const std::string& name) {
  // The walk would take long to find this out, at each level of such a nest.
  for (const clang::Stmt* statement : scop.statements) {
    if (loop_depth(statement) > 2 * kMaxLoopDepth)
      syntax.decline(statement->getBeginLoc(), "loops nest deeper than {}; split the region",
                     kMaxLoopDepth);
  }
  Lessons lessons;
  std::vector<Lifted> variants = {lift_with(syntax, scop, liveness, lessons, name)};
  // Without a value, the variant is for all of them.
  const auto add_variant = [&](const std::set<Path::Key>& inputs, std::optional<int64_t> value) {
    if (inputs.empty()) return;
    Lessons own = lessons;
    own.keeps_strides = !value;
    for (const Path::Key& input : inputs) {
      own.constants.erase(input);
      if (value) own.constants[input] = *value;
    }
    try {
      variants.push_back(
          lift_with(syntax, scop, liveness, own,
                    name + (value ? fmt::format("_stride{}", *value) : "_any_stride")));
      variants.back().is_shortcut = value == 1;
    } catch (const Error&) {
      return;
    }
  };
  add_variant(lessons.strides, 2);
  add_variant(lessons.guesses, std::nullopt);
  add_variant(lessons.steps, 1);
  return variants;
}

}  // namespace tilewright::clang_c
