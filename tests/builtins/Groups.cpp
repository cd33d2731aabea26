// The work-item, work-group and sub-group functions. A group of 40 ends in a short sub-group on every device.
#include "Evaluate.h"

using namespace picket::test;

namespace {

const std::string ids = R"(
    uint id = get_local_id(0), lane = get_sub_group_local_id(), size = get_sub_group_size();
    uint full = get_max_sub_group_size(), first = id - lane, all = (1ul << full) - 1, below = (1u << lane) - 1;)";

} // namespace

DEVICE_TEST(work_item_functions_take_any_dimension) {
  expectFacts(device, ids + "uint d = memory[0];",
              {"get_global_id(d) == 40 * get_group_id(d) + id",
               "get_local_size(d + 1) == 1 && get_local_id(d + 7) == 0",
               "get_num_groups(3) == 1 && get_global_offset(-1) == 0",
               "get_global_linear_id() == get_global_id(0)",
               "get_local_linear_id() == get_sub_group_id() * full + lane",
               "get_enqueued_num_sub_groups() == (40 + full - 1) / full"},
              40);
}

DEVICE_TEST(whole_groups_combine_their_values) {
  expectFacts(device, ids,
              {"work_group_broadcast((double)id, 33, 0) == 33",
               "work_group_any(id == 39) & !work_group_all(id)", "work_group_reduce_max(id - 1) == -1u",
               "work_group_reduce_max((int)id - 1) == 38",
               "work_group_scan_exclusive_min(1.0f) == (id ? 1 : INFINITY)",
               "sub_group_scan_inclusive_add((char)1) == lane + 1",
               "SAME(sub_group_broadcast((short2)(id, 7), 3), ((short2)(first + 3, 7)))",
               "sub_group_reduce_add((half)1) == size", "sub_group_shuffle_xor(id, 1) == (id ^ 1)",
               "(sub_group_shuffle_up((long)id, min(lane, 2u)) == id - min(lane, 2u))",
               "sub_group_shuffle_down(id, lane & 1 ^ 1) == (id | 1)",
               "sub_group_clustered_rotate(id, -1, 4) == (id & ~3 | id + 3 & 3)",
               "size < full || sub_group_rotate(lane, 3) == (lane + 3) % full",
               "sub_group_clustered_reduce_or(1 << (id & 7), 4) == (id & 4 ? 0xf0 : 0x0f)"},
              40);
}

DEVICE_TEST(ballots_and_non_uniform_functions_see_the_active_lanes) {
  std::vector<std::string> facts = {
      "sub_group_elect() == (lane == 1)",
      "sub_group_broadcast_first(id) == first + 1",
      "sub_group_non_uniform_broadcast(id, 3) == first + 3",
      "sub_group_non_uniform_all_equal(id & 1) & !sub_group_non_uniform_all_equal((float)id)",
      "sub_group_non_uniform_all(id & 1) & !sub_group_non_uniform_any(id == 0)",
      "SAME(sub_group_ballot(lane > 1), ((uint4)(0xaaaaaaa8 & (1ul << size) - 1, 0, 0, 0)))",
      "sub_group_non_uniform_scan_exclusive_mul(2) == 1 << lane / 2",
      "sub_group_non_uniform_scan_exclusive_logical_and(lane != 3) == (lane <= 3)",
      "sub_group_non_uniform_reduce_logical_xor(lane == 1 ? 0 : 6) == 1"};
  for (std::string &fact : facts)
    fact.insert(0, "lane % 2 == 0 || (").push_back(')');
  facts.insert(
      facts.end(),
      {"get_sub_group_lt_mask().x == below && get_sub_group_ge_mask().x == (all & ~below)",
       "SAME(get_sub_group_eq_mask(), ((uint4)(1u << lane, 0, 0, 0)))",
       "(get_sub_group_le_mask() ^ get_sub_group_gt_mask()).x == all",
       "sub_group_ballot_bit_count((uint4)-1) == full && sub_group_ballot_find_msb((uint4)-1) == full - 1",
       "sub_group_ballot_find_lsb((uint4)12) == 2 && sub_group_inverse_ballot((uint4)4) == (lane == 2)",
       "sub_group_ballot_bit_extract((uint4)(0, 0, 2, 0), 65) == 1",
       "sub_group_ballot_inclusive_scan((uint4)-1) == sub_group_ballot_exclusive_scan((uint4)-1) + 1"});
  expectFacts(device, ids, facts, 40);
}
