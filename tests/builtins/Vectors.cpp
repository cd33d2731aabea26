// The functions that treat a vector as a whole, and those on memory.
#include "Evaluate.h"

using namespace picket::test;

DEVICE_TEST(geometry_survives_huge_and_tiny_vectors) {
  expectFacts(device, "",
              {"dot((float4)(1, 2, 3, 4), (float4)(5, 6, 7, 8)) == 70",
               "SAME(cross((double4)(1, 2, 3, 9), (double4)(4, 5, 6, 9)), ((double4)(-3, 6, -3, 0)))",
               "fabs(length((float2)(0x3p100f, 0x4p100f)) * 0x1p-100f - 5) < 1e-5f",
               "length((double2)(0x3p-1060, 0x4p-1060)) == 0x5p-1060", "length((half2)(3000, 4000)) == 5000",
               "distance(1.0f, -2.0f) == 3", "fabs(fast_distance((float3)(1, 2, 2), (float3)0) - 3) < 1e-3f",
               "fabs(normalize((float2)(0x3p-140f, 0x4p-140f)).y - 0.8f) < 1e-6f",
               "SAME(normalize((float2)(0, -0.0f)), ((float2)(0, -0.0f)))",
               "distance(normalize((float3)(-INFINITY, 5, 0)), (float3)(-1, 0, 0)) < 1e-6f",
               "isnan(normalize((float2)(NAN, 1)).y)"});
}

DEVICE_TEST(true_is_one_in_scalars_and_all_bits_in_vectors) {
  expectFacts(device, "",
              {"isless(1.0, 2.0) == 1 && isnotequal(NAN, NAN) == 1 && islessgreater(NAN, 1.0f) == 0",
               "SAME(isgreaterequal((double2)(2, NAN), (double2)2), ((long2)(-1, 0)))",
               "SAME(isnormal((half4)(1, 0x1p-20f, INFINITY, 0)), ((short4)(-1, 0, 0, 0)))",
               "SAME(signbit((float2)(-0.0f, 1)), ((int2)(-1, 0)))",
               "isunordered(1.0f, NAN) && !isordered(1.0f, NAN)",
               "any((char3)(1, 0, -1)) == 1 && all((char3)(-1, 1, -1)) == 0 && any(1) == 0",
               "select(1, 2, 1) == 2 && SAME(select((int2)1, (int2)2, (uint2)(1, 1u << 31)), ((int2)(1, 2)))",
               "bitselect(1.0f, -2.0f, -0.0f) == -1",
               "SAME(shuffle((int4)(5, 6, 7, 8), (uint2)(7, memory[0])), ((int2)(8, 5)))",
               "SAME(shuffle2((char2)(5, 6), (char2)(7, 8), (uchar4)(3, 0, 6, 1)), ((char4)(8, 5, 7, 6)))"});
}

DEVICE_TEST(vector_loads_and_stores_touch_only_their_elements) {
  expectFacts(
      device, "global half *halves = (global half *)(memory + 64); int own[4] = {1, 2, 3, 4};",
      {"vstore3((int3)(1, 2, 3), 1, memory + 1), SAME(vload8(0, memory), ((int8)(0, 0, 0, 0, 1, 2, 3, 0)))",
       "vload3(0, own + 1).z == 4",
       "vstorea_half3((float3)(1, 2, 3), 1, halves), SAME(vload_half4(1, halves), ((float4)(1, 2, 3, 0)))",
       "vload_half3(1, halves).y == 1 && vloada_half3(1, halves).y == 2",
       "vstore_half_rtz(1e9f, 0, halves), vload_half(0, halves) == 65504",
       "vstore_half2_rtn((double2)(1.0001, -1.0001), 0, halves), memory[64] == 0xbc013c00"});
}

DEVICE_TEST(generic_pointers_know_their_space) {
  expectFacts(device, "local int shared; int own, *any[] = {memory, &shared, &own}, **p = any + memory[0];",
              {"to_global(p[0]) == memory && !to_global(p[1]) && !to_global(p[2])",
               "!to_local(p[0]) && to_local(p[1]) == &shared && !to_local(p[2])",
               "!to_private(p[0]) && !to_private(p[1]) && to_private(p[2]) == &own",
               "get_fence(p[0]) == CLK_GLOBAL_MEM_FENCE && get_fence(p[1]) == CLK_LOCAL_MEM_FENCE"},
              20);
}

DEVICE_TEST(atomics_of_every_type_return_the_old_value) {
  expectFacts(
      device, R"(
      global atomic_uint *word = (global atomic_uint *)memory;
      global atomic_double *wide = (global atomic_double *)(memory + 2);
      global atomic_half *narrow = (global atomic_half *)(memory + 4);
      local atomic_float real;
      local atomic_flag flag;
      uint expected = 9;)",
      {"atomic_dec(memory) == 0 && atomic_max(memory, 3) == -1 && atom_xchg(memory, -2) == 3",
       "atomic_fetch_min(word, 5) == -2 && atomic_load(word) == 5",
       "!atomic_compare_exchange_strong(word, &expected, 1) && expected == 5",
       "atomic_compare_exchange_strong(word, &expected, 1) && atomic_fetch_xor(word, 3) == 1",
       "!atomic_compare_exchange_strong(word, (global uint *)memory + 1, 7) && memory[1] == 2",
       "atomic_fetch_sub(wide, 1.5) == 0 && atomic_fetch_max(wide, -1) == -1.5 && atomic_load(wide) == -1",
       "atomic_fetch_add(narrow + 1, (half)2) == 0 && atomic_exchange(narrow + 1, (half)1) == 2",
       "memory[4] == 0x3c000000",
       "atomic_init(&real, 2), atomic_fetch_min(&real, -0.5f) == 2 && atomic_load(&real) == -0.5f",
       "atomic_flag_clear(&flag), !atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag)"});
}

DEVICE_TEST(asynchronous_copies_stride_through_global_memory) {
  expectFacts(device, R"(
      local int3 tile[4];
      int id = get_local_id(0);
      ((global int4 *)memory)[id] = id;
      barrier(CLK_GLOBAL_MEM_FENCE);
      event_t events[2] = {async_work_group_strided_copy(tile, (global int3 *)memory, 2, 3, 0),
                           async_work_group_copy(tile + 2, (global int3 *)memory + 6, 2, 0)};
      wait_group_events(2 + memory[0], events);
      barrier(CLK_LOCAL_MEM_FENCE);
      events[0] = async_work_group_strided_copy((global int3 *)memory + 8, tile, 4, 2, 0);
      wait_group_events(1, events);)",
              {"tile[1].z == 3 && tile[3].x == 7",
               "memory[4 * 10] == 3 && memory[4 * 11] == 0 && memory[4 * 14] == 7"},
              8);
}
