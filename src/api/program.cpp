#include "tilewright/program.h"

#include "codegen/functions.h"
#include "frontend/text/kernels.h"
#include "ir/print.h"
#include "ir/verifier.h"
#include "plan/planner.h"
#include "support/error.h"
#include "transform/scheduler.h"

namespace tilewright {
namespace {

// Failures are values on this side of the interface.
template <typename Value>
Result<Value> attempt(const std::function<Value()>& work) {
  try {
    std::optional<Value> value;
    poly::within_budget([&] { value = work(); });
    return std::move(value).value();  // NOLINT(bugprone-unchecked-optional-access): work ran
  } catch (const Error& error) {
    return error.diagnostic();
  }
}

}  // namespace

struct Program::State {
  Machine machine;
  transform::Scheduler scheduler;

  std::shared_ptr<const State> after(const std::vector<Step>& steps) const {
    const auto next = std::make_shared<State>(*this);
    for (const Step& step : steps) next->scheduler.apply(step);
    return next;
  }

  std::vector<codegen::Versions> lowered() const {
    verify(scheduler.kernel());
    return {{{machine, {}, scheduler.kernel(), codegen::lower(scheduler.kernel(), machine)}}};
  }
};

Result<Program> Program::parse(const std::string& text, const Options& options) {
  return attempt<Program>([&] {
    const text::FileSyntax syntax = text::parse_file(options.file, text);
    if (syntax.kernels.size() != 1)
      fail_at({options.file}, "expected one kernel, found {}", syntax.kernels.size());
    const std::vector<Machine> machines = machines_for(options.target);
    if (machines.size() != 1) fail("a program has one target");
    std::vector<Diagnostic> warnings;
    Kernel kernel = text::build_kernel(syntax.kernels.front(), options.ops, warnings);
    kernel.reassociates = options.reassociate;
    kernel.approximates = options.approximate;
    const std::vector<Schedule> schedules =
        find_schedules(syntax.schedules, kernel.name, machines.front().name);
    const State state{machines.front(), {kernel, machines.front().vector_bytes}};
    return Program(state.after(schedules.empty() ? std::vector<Step>{} : schedules.back().steps));
  });
}

Result<> Program::apply(const std::string& step) {
  return attempt<std::monostate>([&] {
    state_ = state_->after({text::parse_step(step)});
    return std::monostate();
  });
}

Result<> Program::plan() {
  return attempt<std::monostate>([&] {
    state_ = state_->after(
        plan::plan(state_->scheduler.kernel(), state_->machine).back().schedule.steps);
    return std::monostate();
  });
}

std::string Program::ir() const {
  return print(state_->scheduler.kernel());
}

Result<std::string> Program::c() const {
  return attempt<std::string>([&] { return codegen::print_functions(state_->lowered()); });
}

Result<std::string> Program::header() const {
  return attempt<std::string>([&] { return codegen::print_header(state_->lowered()); });
}

}  // namespace tilewright
