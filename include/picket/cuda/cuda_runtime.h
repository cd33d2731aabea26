#pragma once
#pragma GCC system_header
// The runtime API and, in a CUDA file, the device functions. Every CUDA file starts with this header.

// Programs test for this to learn that the API is there.
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "detail/texels.h"
#include "detail/typed_api.h"
#endif

#ifdef __CUDA__
// Under Clang, libraries take this for the compiler's version.
#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif
// With this, Thrust in a kernel runs in the calling thread, and launches nothing.
#if defined(__CUDACC_RDC__) && !defined(CUB_DISABLE_CDP)
#define CUB_DISABLE_CDP
#endif

#include "detail/atomics.h"
#include "detail/c_library.h"
#include "detail/extremes.h"
#include "detail/float_intrinsics.h"
#include "detail/integers.h"
#include "detail/math.h"
#include "detail/memory.h"
#include "detail/packed_integers.h"
#include "detail/registration.h"
#include "detail/synchronization.h"
#include "detail/textures.h"
#include "detail/warp.h"
// The standard headers come late, because they must see the device's overloads.
#include "detail/standard_headers.h"
// And these must see both sides' functions.
#include "detail/special_functions.h"
#else
#include <limits.h>
#include <stdlib.h>
#endif
