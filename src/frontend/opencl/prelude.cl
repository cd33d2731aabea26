// Comes before every OpenCL C program, after Clang's own header. It declares what Clang does not know.

void __attribute__((overloadable, convergent)) work_group_barrier_alive_onlyEXT(cl_mem_fence_flags);
#if __OPENCL_C_VERSION__ >= CL_VERSION_2_0
void __attribute__((overloadable, convergent)) work_group_barrier_alive_onlyEXT(cl_mem_fence_flags, memory_scope);
#endif
