#include "driver/explanation.h"

#include "codegen/loops/isl_loops.h"
#include "codegen/tree/printer.h"
#include "ir/analysis/contraction.h"
#include "ir/core/borders.h"
#include "ir/kernel/spellings.h"

namespace tilewright::driver {
namespace {

using codegen::Status;

class Explainer {
 public:
  Explainer(const codegen::Version& version, const Kernel& untiled, Spellings spellings)
      : version_(version),
        kernel_(version.kernel),
        untiled_(untiled),
        spellings_(std::move(spellings)) {
    for (const auto& [spelling, name] : kernel_.renamed) spellings_[name] = spelling;
    for (const auto& [name, tensor] : kernel_.tensors) {
      for (size_t level = 1; level < tensor.dimensions.size() && !kernel_.is_function; ++level) {
        const std::string extent = tensor.dimensions[level].extent.text();
        if (contains(kernel_.sizes, extent) && !kernel_.derived_sizes.contains(extent))
          spellings_.try_emplace(extent, fmt::format("extent({}, {})", spelled(name), level));
      }
    }
    for (const auto& [name, product] : kernel_.derived_sizes)
      spellings_[name] = spelled(product.text());
  }

  Explanation::Plan run() {
    plan_.name = version_.name;
    plan_.target = version_.machine.name;
    plan_.schedule = print(version_.schedule);
    for_each_node(kernel_.body, [&](const Node& node) {
      if (node.loop() != nullptr) {
        add_tiles(*node.loop());
      } else if (const NestPtr nest = nest_or_null(node.op())) {
        add_vectors(*nest);
      }
    });
    for (const Step& step : version_.schedule.steps) add_step(step.call);
    // An initializer's vectors say nothing that its sum's do not.
    for (const Explanation::Vectors& own : std::vector(plan_.vectors)) {
      if (!own.unrolled.empty())
        std::erase(plan_.vectors, Explanation::Vectors{own.of, own.loop, own.lanes});
    }
    add_tests();
    return plan_;
  }

 private:
  std::string spelled(const std::string& text) const {
    return map_identifiers(text, [&](const std::string& name) {
      return spellings_.contains(name) ? spellings_.at(name) : name;
    });
  }

  // False for a temporary that the front end has made.
  bool is_users(const std::string& tensor) const {
    return kernel_.is_function || spellings_.contains(tensor);
  }

  // A statement is named after what it wrote in the source, whatever copy it writes now.
  std::string results_of(const std::vector<Statement>& statements) const {
    Names names;
    for (const Statement& statement : statements) {
      const auto tensor_of = [](const std::string& own) { return own.substr(0, own.find('.')); };
      std::string name = tensor_of(statement.name);
      // Partial results go by their sum.
      if (!untiled_.tensors.contains(name)) name = tensor_of(statement.origin.statement);
      if (untiled_.tensors.contains(name) && is_users(name)) add_once(names, spelled(name));
    }
    return joined(names);
  }

  std::string size_text(const Partition& partition) const {
    std::string size = spelled(partition.size.text());
    if (partition.kind == Partition::Kind::Counted) return size + " parts";
    if (partition.kind == Partition::Kind::Fixed || partition.kind == Partition::Kind::Exact)
      return size;
    if (partition.size == kLargestSize) return "a thread's share";
    return partition.size.constant() ? "up to " + size : "what fits";
  }

  void add_tiles(const TiledLoop& loop) {
    Explanation::Tiles tiles{results_of(statements_in(loop.body))};
    for (const TileIterator& iterator : loop.iterators) {
      if (iterator.partition.kind != Partition::Kind::Whole)
        tiles.sizes.emplace_back(spelled(iterator.name), size_text(iterator.partition));
      if (loop.threads && tiles.threads != "wavefront")
        tiles.threads = iterator.kind == IteratorKind::Wavefront ? "wavefront" : "parallel";
    }
    if (!tiles.sizes.empty() && !tiles.of.empty()) plan_.tiles.push_back(tiles);
  }

  void add_vectors(const Nest& nest) {
    const RegisterBlock& registers = nest.registers();
    const std::string results = results_of(nest.core().statements());
    if (registers.lanes == 0 || results.empty()) return;
    add_once(plan_.vectors,
             {results, spelled(registers.vectorized), registers.lanes,
              mapped(registers.unrolled, [&](const std::string& loop) { return spelled(loop); })});
    for (const Statement& statement : nest.statements()) {
      if (!interior_of(statement.value, statement.loops, statement.target).margins.empty())
        add_once(plan_.rewrites,
                 fmt::format("the interior of {} runs without bounds tests", results));
    }
  }

  // A step's copy has a suffix or two on its source's name.
  std::string source_of(std::string tensor) const {
    while (!untiled_.tensors.contains(tensor) && contains(tensor, '_'))
      tensor.resize(tensor.rfind('_'));
    return tensor;
  }

  void add_step(const Term& call) {
    // A statement goes by what it writes, and a copy by its source.
    const auto part = [&](size_t index) {
      if (index >= call.parts.size()) return std::string();
      const std::string text = print(call.parts[index]);
      const std::string source = source_of(text.substr(0, text.find('.')));
      return spelled(untiled_.tensors.contains(source) && !kernel_.is_function ? source : text);
    };
    if ((call.text == "expand" || call.text == "inline") &&
        !is_users(source_of(call.parts.at(0).text)))
      return;
    static const std::map<std::string, std::string> sentences = {
        {"absorb", "{1} is computed in the registers of the sums"},
        {"write_out", "the reduction of {0} is written out as one expression"},
        {"expand", "each iteration gets its own {0}"},
        {"in_place", "a sum is kept where it is stored"},
        {"inline", "{0} is replaced by its value"},
        {"interchange", "loops change places"},
        {"untile", "the source's own tiles are undone"},
        {"skew", "the loop {1} is skewed"},
        {"align", "loops are fused, shifted or skewed"},
        {"distribute", "statements get loops of their own"},
        {"fuse", "{0} is computed tile by tile, where it is used"},
        {"speculate",
         "{0} is computed whatever its test on the data says, and kept where that holds"},
        {"isolate", "the iteration of {1} that carries the dependences is set apart"},
        {"snapshot", "values of {1} are kept aside, so that several steps can share a pass"},
        {"pair", "the sum over {1} takes several terms at a time"},
        {"transpose", "whole records move in squares of {1} and the loop inside it"},
        {"separate", "the rectangular part of the reduction over {1} is set apart"},
        {"split_reduction", "the reduction over {1} is reordered into partial results"}};
    if (call.text == "promote" || call.text == "stage") {
      add_once(plan_.packed, spelled(source_of(call.parts.at(1).text)));
    }
    if (sentences.contains(call.text))
      add_once(plan_.rewrites,
               fmt::format(fmt::runtime(sentences.at(call.text)), part(0), part(1)));
  }

  void add_test(Status status, const std::string& text) {
    plan_.tests.push_back(text);
    std::string& all = plan_.tests_by_status[status];
    all += (all.empty() ? "" : ", and ") + text;
  }

  void add_tests() {
    if (version_.schedule.condition)
      add_test(Status::WrongCpu, spelled(print(*version_.schedule.condition)));
    for (const Step& step : version_.schedule.steps) {
      for (const Term& part :
           step.call.text == "fallback" ? step.call.parts : std::vector<Term>{}) {
        Term condition = part;
        if (std::exchange(condition.keyword, "") == "unless")
          add_test(Status::NoGain, spelled(print(condition)));
      }
    }
    if (kernel_.least_work > 0)
      add_test(Status::LittleWork,
               fmt::format("at least {} statement instances", kernel_.least_work));
    if (kernel_.least_work > 0 &&
        std::ranges::any_of(kernel_.arguments, [&](const std::string& name) {
          return kernel_.tensors.at(name).table_levels != 0;
        }))
      add_test(Status::LittleWork, "the rows are long enough to repay their test for overlap");
    if (kernel_.least_threads > 1 && !has_products(kernel_))
      add_test(Status::FewThreads,
               fmt::format("at least {} threads are free", kernel_.least_threads));
    for (const Requirement& requirement : kernel_.requirements)
      add_test(Status::BadSize, spelled(requirement.value.text()) + " >= 0");
    if (!kernel_.is_function) add_assumptions();
    Names written;
    Names others;
    for (const std::string& name : kernel_.arguments) {
      const bool is_written = writes_to(kernel_.body, name);
      add_once(is_written ? written : others, spelled(name));
      if (is_written && kernel_.tensors.at(name).table_levels != 0)
        add_test(Status::Overlap, fmt::format("the rows of {} do not overlap", spelled(name)));
    }
    others = without(others, written);
    if (written.size() > 1)
      add_test(Status::Overlap, fmt::format("{} do not overlap each other", joined(written)));
    if (!written.empty() && !others.empty())
      add_test(Status::Overlap, fmt::format("{} overlap{} none of {}", joined(written),
                                            written.size() == 1 ? "s" : "", joined(others)));
    const std::string features = version_.machine.facts->features;
    if (!features.empty()) add_test(Status::WrongCpu, "the CPU has " + features);
  }

  // The limits of types would crowd out the tests that a real call may fail.
  void add_assumptions() {
    constexpr int64_t kHuge = int64_t{1} << 30U;
    isl::set usual = poly::always();
    for (const std::string& size : kernel_.sizes)
      usual = usual.intersect(inside(Index::variable(size), {-kHuge, kHuge}));
    const isl::set rest = kernel_.assumptions.gist(usual);
    if (!poly::always().is_subset(rest))
      add_test(Status::BadSize, spelled(c::print(codegen::test_for(rest, poly::always()))));
    if (!rest.is_subset(kernel_.assumptions)) add_test(Status::BadSize, clang_c::kNoHugeSize);
  }

  const codegen::Version& version_;
  const Kernel& kernel_;
  const Kernel& untiled_;
  Spellings spellings_;
  Explanation::Plan plan_;
};

// Takes and gives the sizes by the user's names.
Comparison compare(const Kernel& kernel, const Contenders& contenders, const Sizes& given,
                   Spellings spellings) {
  for (const auto& [spelling, name] : kernel.renamed) spellings[name] = spelling;
  const auto spelled = [&](const std::string& size) {
    return spellings.contains(size) ? spellings.at(size) : size;
  };
  Sizes sizes;
  for (const std::string& size : kernel.sizes) {
    if (given.contains(spelled(size))) sizes[size] = given.at(spelled(size));
  }
  Comparison comparison = driver::compare(kernel, contenders, sizes);
  for (const auto& [size, value] : std::exchange(comparison.sizes, {})) {
    if (!kernel.derived_sizes.contains(size)) comparison.sizes[spelled(size)] = value;
  }
  return comparison;
}

}  // namespace

Explanation explain(const Finding& finding, const Sizes& sizes) {
  const poly::InContext own(finding.context);
  const clang_c::Region& region = finding.region;
  Explanation result{region.name, region.function, region.location, region.last_line,
                     region.is_marked};
  if (region.lifted && !finding.contenders.machine.name.empty() &&
      (!region.obstacle || finding.has_nothing_to_gain()))
    result.comparison =
        compare(region.lifted->kernel, finding.contenders, sizes, region.lifted->spellings);
  if (region.obstacle) {
    result.status = finding.has_nothing_to_gain() ? Explanation::Status::NothingToGain
                                                  : Explanation::Status::Declined;
    result.obstacle_location = region.obstacle->placed(region.location).location();
    const std::string_view message = region.obstacle->what();
    const size_t cut = message.find("; ");
    result.obstacle = message.substr(0, cut);
    if (cut != std::string_view::npos) result.help = message.substr(cut + 2);
  } else if (region.lifted) {
    for (const codegen::Version& version : finding.versions) {
      Names& tests =
          result.plans
              .emplace_back(
                  Explainer(version, region.lifted->kernel, region.lifted->spellings).run())
              .tests;
      const std::map<std::string, std::string>& spellings = region.lifted->spellings;
      Names all;
      if (const auto place =
              region.lifted->glue.value_or(clang_c::Glue{}).environment.test_of_compiler)
        all.push_back(fmt::format("the condition at {}:{} goes as it does under Clang", place->file,
                                  place->line));
      for (const std::string& own : region.lifted->preconditions)
        add_once(all, spellings.contains(own) ? spellings.at(own) : own);
      for (const std::string& own : tests) add_once(all, own);
      tests = all;
    }
  }
  return result;
}

namespace {

// What the regions inside it leave of its weight.
double own_weight(const std::list<Finding>& findings, std::list<Finding>::const_iterator outer) {
  double weight = outer->region.weight;
  size_t done = outer->region.offset + 1;
  for (auto inner = std::next(outer);
       inner != findings.end() && inner->region.offset < outer->region.end; ++inner) {
    if (inner->region.offset < done || inner->region.is_variant) continue;
    weight -= inner->region.weight;
    done = inner->region.end;
  }
  return weight;
}

// A region's variants follow it.
void rank(const std::list<Finding>& findings, std::vector<Explanation>& explanations) {
  std::multimap<double, size_t, std::greater<>> order;
  for (auto own = findings.begin(); own != findings.end(); ++own)
    order.emplace(own_weight(findings, own), order.size());
  int rank = 0;
  for (const auto& [weight, place] : order) explanations[place].rank = ++rank;
}

}  // namespace

std::vector<Explanation> explain(const Translation& translation, const Sizes& sizes) {
  std::vector<Explanation> all =
      mapped(translation.findings, [&](const Finding& own) { return explain(own, sizes); });
  rank(translation.findings, all);
  for (const Function& function : translation.functions) {
    const poly::InContext own(function.context);
    all.push_back({function.kernel.name, function.kernel.name, function.location,
                   function.location.line, true});
    all.back().comparison = compare(function.kernel, function.contenders, sizes, {});
    for (const codegen::Version& version : function.versions)
      all.back().plans.push_back(Explainer(version, function.kernel, {}).run());
    for (const codegen::Version* version : with_parts({&function.versions})) {
      const Kernel& part = version->kernel;
      if (part.name == function.kernel.name) continue;
      if (part.name != all.back().name)
        all.push_back(
            {part.name, function.kernel.name, function.location, function.location.line, true});
      all.back().plans.push_back(Explainer(*version, part, {}).run());
    }
  }
  return all;
}

}  // namespace tilewright::driver
