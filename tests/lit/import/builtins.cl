// Built-ins give the same results whether Picket compiles the source or is handed another compiler's module.
// REQUIRES: clang-15, llvm-spirv-15
// DEFINE: %{launch} = --device cpu --global 24 --local 12 -a 0=int:range:96 -a 1=uint:zeros:24x64 --print 1
// RUN: picket run %s %{launch} > %t.expected

// RUN: clang-15 -target spir64 -cl-std=CL3.0 -O0 -g -c -emit-llvm %s -o %t.bc
// RUN: picket run %t.bc %{launch} | diff - %t.expected
// RUN: llvm-spirv-15 --spirv-ext=+all %t.bc -o %t.spv
// RUN: picket run %t.spv %{launch} | diff - %t.expected
// RUN: clang --target=spir64 -cl-std=CL3.0 -O2 -g -S -emit-llvm %s -o %t.ll
// RUN: picket run %t.ll %{launch} | diff - %t.expected
// RUN: clang --target=spirv64 -cl-std=CL3.0 -O1 -c %s -o %t.llvm.spv
// RUN: picket run %t.llvm.spv %{launch} | diff - %t.expected
// RUN: picket compile %s --emit kernel-ir -o %t.picket.ll
// RUN: picket run %t.picket.ll %{launch} | diff - %t.expected

#define PUT(value) (*next++ = (value))
#define PUT_REAL(value) PUT(as_uint((float)(value)))

constant int primes[4] = {2, 3, 5, 7};

__attribute__((intel_reqd_sub_group_size(8)))
kernel void builtins(global const int *in, global uint *out) {
    local int tile[12], counter;
    int i = get_global_id(0), lid = get_local_id(0), s = in[i] - 9;
    uint u = s;
    float x = s * 0.75f;
    global uint *next = out + 64 * i;

    PUT(get_global_size(0) + 100 * get_num_groups(0) + 1000 * get_work_dim() + 10000 * get_local_linear_id());
    PUT(get_sub_group_id() + 10 * get_sub_group_size() + 100 * get_num_sub_groups() + 1000 * get_sub_group_local_id());
    PUT(primes[i & 3]);
    int *somewhere = i & 1 ? (int *)tile : (int *)out;
    PUT(to_local(somewhere) != 0);

    PUT(max(s, 2));
    PUT(max(u, 2u));
    PUT(abs(s));
    PUT(mul_hi(s, 0x40000000));
    PUT(mul_hi(u, 0x40000000u));
    PUT(clamp(s, -3, 4));
    PUT(add_sat(u, 0xfffffff8u));
    PUT(popcount(u) + 100 * clz(u));
    PUT(rotate(u, 5u));
    PUT(upsample((short)s, (ushort)3));

    PUT_REAL(clamp(x, -1.0f, 2.0f));
    PUT_REAL(max(x, 1.0f));
    PUT_REAL(fma(x, x, 0.5f));
    PUT_REAL(rint(100 * sin(x)));
    PUT_REAL(ldexp(x, 3));
    PUT_REAL(dot((float4)(x, 1, 2, 3), (float4)(2, x, 1, 1)));
    int exponent;
    PUT_REAL(frexp(x, &exponent));
    PUT(exponent);
    PUT(isnan(x / x) + 2 * signbit(x) + 4 * isinf(1 / x));

    PUT(convert_int_rtn(x));
    PUT(convert_uchar_sat(s * 30));
    PUT(convert_char_sat(u));
    PUT(convert_uint_sat_rte(x));
    PUT_REAL(convert_float_rtz(u));

    int4 four = vload4(i, in);
    PUT(four.x + 100 * four.w);
    PUT(shuffle(four, (uint2)(u & 3, 1)).x);
    vstore2(as_uint2(four.zy), 0, next);
    next += 2;
    vstore_half2_rtz((float2)(x / 7, x), 0, (global half *)next);
    float stored = vload_half(1, (global half *)next++);
    PUT_REAL(stored);

    PUT(sub_group_reduce_max(s));
    PUT(sub_group_reduce_max(u));
    PUT(sub_group_scan_exclusive_add(s));
    PUT_REAL(sub_group_scan_inclusive_min(-x));
    PUT(sub_group_broadcast(s, 2));
    PUT(sub_group_shuffle_xor(s, 1));
    PUT(sub_group_ballot(s & 1).x);
    PUT(!!sub_group_any(s == 0) + 2 * !!sub_group_all(s < 0));
    PUT(work_group_reduce_add(s));
    PUT(work_group_broadcast(s, 5));

    if (lid == 0)
        counter = -50;
    event_t copied = async_work_group_strided_copy(tile, in, 12, 3, 0);
    wait_group_events(1, &copied);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&counter, s);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(tile[11 - lid] + 100 * counter);
    *next = 5;
    atomic_cmpxchg(next, 5u, u);
    next++;
    if (i == 23)
        printf("%d %.2f\n", s, x);
}
