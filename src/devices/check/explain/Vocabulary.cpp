#include "devices/check/explain/Vocabulary.h"

namespace picket::check {
namespace {

constexpr std::array openClScopes{"memory_scope_sub_group", "memory_scope_work_group", "memory_scope_device"};
constexpr Vocabulary openCl{
    .item = "work-item",
    .subGroup = "sub-group",
    .group = "group",
    .local = "local",
    .spaceFlags = {"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"},
    .scopes = openClScopes,
    .widerFences = openClScopes,
    .release = "use memory_order_release, or put a release fence before it",
    .acquire = "use memory_order_acquire, or put an acquire fence after it",
    .groupBarriers = {"barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)"},
    .subGroupBarriers = {"sub_group_barrier(CLK_LOCAL_MEM_FENCE)", "sub_group_barrier(CLK_GLOBAL_MEM_FENCE)"},
    .aliveOnlyBarrier = "work_group_barrier_alive_onlyEXT"};

constexpr Vocabulary cuda{
    .item = "thread",
    .subGroup = "warp",
    .group = "block",
    .local = "shared",
    .spaceFlags = {"a barrier on shared memory", "a barrier on global memory"},
    .scopes = {"block scope", "block scope", "the form without _block"},
    .widerFences = {"__threadfence_block()", "__threadfence_block()", "__threadfence()"},
    .release = "put __threadfence() before it",
    .acquire = "put __threadfence() after it",
    .groupBarriers = {"__syncthreads()", "__syncthreads()"},
    .subGroupBarriers = {"__syncwarp()", "__syncwarp()"},
    .aliveOnlyBarrier = "__syncthreads()"};

constexpr std::array spirVScopes{"the scope Subgroup", "the scope Workgroup", "the scope Device"};
constexpr Vocabulary spirV{
    .item = "invocation",
    .subGroup = "subgroup",
    .group = "workgroup",
    .local = "Workgroup",
    .spaceFlags = {"WorkgroupMemory (0x100) in its semantics",
                   "CrossWorkgroupMemory (0x200) in its semantics"},
    .scopes = spirVScopes,
    .widerFences = spirVScopes,
    .release = "give it Release semantics, or put an OpMemoryBarrier with them before it",
    .acquire = "give it Acquire semantics, or put an OpMemoryBarrier with them after it",
    .groupBarriers = {"an OpControlBarrier with WorkgroupMemory",
                      "an OpControlBarrier with CrossWorkgroupMemory"},
    .subGroupBarriers = {"a Subgroup OpControlBarrier with WorkgroupMemory",
                         "a Subgroup OpControlBarrier with CrossWorkgroupMemory"},
    .aliveOnlyBarrier = "work_group_barrier_alive_onlyEXT"};

constexpr std::array cppScopes{"memory_scope::sub_group", "memory_scope::group", "memory_scope::device"};
constexpr Vocabulary cpp{.item = "work-item",
                         .subGroup = "sub-group",
                         .group = "group",
                         .local = "local",
                         .spaceFlags = {"memory_space::local", "memory_space::global"},
                         .scopes = cppScopes,
                         .widerFences = cppScopes,
                         .release = "use memory_order::release, or put a release fence before it",
                         .acquire = "use memory_order::acquire, or put an acquire fence after it",
                         .groupBarriers = {"sync()", "sync()"},
                         .subGroupBarriers = {"sub_group().sync()", "sub_group().sync()"},
                         .aliveOnlyBarrier = "sync()"};

} // namespace

const Vocabulary &vocabularyOf(Language language) {
  switch (language) {
  case Language::Cuda: return cuda;
  case Language::SpirV: return spirV;
  case Language::Cpp: return cpp;
  default: return openCl;
  }
}

} // namespace picket::check
