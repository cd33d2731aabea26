#pragma once
#pragma GCC system_header
// Many programs include the driver API's header and use only the runtime API. Picket has only the latter.

#include "cuda_runtime.h"

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION CUDART_VERSION

#ifdef __clang__
typedef int CUresult PICKET_HAS_NO("CUDA driver API");
typedef int CUdevice PICKET_HAS_NO("CUDA driver API");
typedef void *CUcontext PICKET_HAS_NO("CUDA driver API");
typedef void *CUmodule PICKET_HAS_NO("CUDA driver API");
typedef void *CUdeviceptr PICKET_HAS_NO("CUDA driver API");
int cuInit(unsigned flags) PICKET_HAS_NO("CUDA driver API");
#endif
