#pragma once
// Kernels, devices, queues and buffers. Reductions, scans and histograms are in <picket/algorithms.h>.

#include <picket/atomic.h>
#include <picket/buffer.h>
#include <picket/device.h>
#include <picket/group.h>
