#include "target/machine.h"

#include <hwloc.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <memory>
#include <sstream>

#include "support/error.h"

namespace tilewright {
namespace {

constexpr int64_t kKiB = 1024;
constexpr int64_t kShared = 16 * kKiB * kKiB;
using Isa = Machine::Isa;

// Cache sizes are the smallest in common use for each instruction set.
const std::vector<Machine>& named_machines() {
  static const std::vector<Machine> machines = {
      {"x86-64-v4", Isa::Avx512, 64, 32, 32 * kKiB, 1024 * kKiB, kShared, &kAvx512Facts},
      {"x86-64-v3", Isa::Avx2, 32, 16, 32 * kKiB, 256 * kKiB, kShared, &kAvx2Facts},
      {"aarch64", Isa::Neon, 16, 32, 64 * kKiB, 512 * kKiB, kShared, &kNeonFacts}};
  return machines;
}

#ifdef __x86_64__
// All that -march=x86-64-v3 lets a compiler use. A virtual machine may hide any one feature.
bool has_level_3() {
  const auto has_in_ecx = [](unsigned leaf, unsigned features) {
    unsigned ecx = 0;
    unsigned other = 0;
    return __get_cpuid(leaf, &other, &other, &ecx, &other) != 0 && (ecx & features) == features;
  };
  constexpr unsigned kBasic = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                              bit_CMPXCHG16B | bit_MOVBE | bit_XSAVE | bit_F16C;
  return has_in_ecx(1, kBasic) && has_in_ecx(0x80000001, bit_LAHF_LM | bit_LZCNT) &&
         __builtin_cpu_supports("avx") && __builtin_cpu_supports("avx2") &&
         __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
}
#endif

void read_caches(Machine& machine) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology(
      raw, hwloc_topology_destroy);
  if (hwloc_topology_load(raw) != 0) return;
  const auto read = [&](hwloc_obj_type_t type, int64_t& bytes) {
    const hwloc_obj* cache = hwloc_get_obj_by_type(raw, type, 0);
    if (cache == nullptr || cache->attr->cache.size == 0) return;
    const int cores = hwloc_get_nbobjs_inside_cpuset_by_type(raw, cache->cpuset, HWLOC_OBJ_CORE);
    bytes = static_cast<int64_t>(cache->attr->cache.size) / std::max(cores, 1);
  };
  read(HWLOC_OBJ_L1CACHE, machine.l1_bytes);
  read(HWLOC_OBJ_L2CACHE, machine.l2_bytes);
  if (const hwloc_obj* shared = hwloc_get_obj_by_type(raw, HWLOC_OBJ_L3CACHE, 0);
      shared != nullptr && shared->attr->cache.size != 0)
    machine.l3_bytes = static_cast<int64_t>(shared->attr->cache.size);
}

Machine native_machine() {
  const auto best = std::ranges::find_if(named_machines(), [](const Machine& machine) {
#ifndef __aarch64__
    if (!machine.is_x86()) return false;
#endif
    return runs_here(machine);
  });
  Machine machine = best == named_machines().end() ? Machine{} : *best;
  machine.name = "native";
  read_caches(machine);
  return machine;
}

Machine machine_named(const std::string& name) {
  if (name == "native") {
    static const Machine native = native_machine();
    return native;
  }
  const auto found = std::ranges::find(named_machines(), name, &Machine::name);
  if (found == named_machines().end()) {
    fail("there is no target '{}'; there are {}", name, joined(target_names()));
  }
  return *found;
}

}  // namespace

Names target_names() {
  Names names = {"native"};
  append(names, mapped(named_machines(), &Machine::name));
  return names;
}

std::vector<Machine> machines_for(const std::string& targets) {
  std::vector<Machine> machines;
  std::istringstream list(targets + ",");
  for (std::string name; std::getline(list, name, ',');) {
    const Machine machine = machine_named(name);
    const auto twin = std::ranges::find(machines, machine.vector_bytes, &Machine::vector_bytes);
    if (twin != machines.end()) {
      fail("the targets '{}' and '{}' have the same instruction set", twin->name, name);
    }
    machines.push_back(machine);
  }
  std::ranges::sort(machines, std::greater{}, &Machine::vector_bytes);
  return machines;
}

const Names& plan_names() {
  static const Names names = {"best", "tiles", "threads"};
  return names;
}

const Names& compiler_names() {
  static const Names names = {"any", "gcc", "clang"};
  return names;
}

std::vector<Machine> with_choices(std::vector<Machine> machines, const std::string& plan,
                                  bool starts_threads, const std::string& compiler) {
  const auto number_of = [](const char* kind, const Names& names, const std::string& name) {
    if (!contains(names, name))
      fail("there is no {} '{}'; there are {}", kind, name, joined(names));
    return position_of(names, name);
  };
  for (Machine& machine : machines) {
    machine.choices.plan = static_cast<Machine::Plan>(number_of("plan", plan_names(), plan));
    machine.choices.starts_threads = starts_threads;
    machine.compiler =
        static_cast<Machine::Compiler>(number_of("compiler", compiler_names(), compiler));
  }
  return machines;
}

bool runs_here(const Machine& machine) {
#ifdef __x86_64__
  // A virtual machine takes long to answer.
  static const bool has_v3 = has_level_3();
  if (machine.isa == Isa::Avx2) return has_v3;
  if (machine.isa == Isa::Avx512) {
    return has_v3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512cd");
  }
#endif
  return !machine.is_x86();
}

}  // namespace tilewright
