#pragma once
// Reductions, scans and histograms, written as ordinary kernels.
//
// An operator must be associative, but need not commute or have an identity. It may also be applied to values
// whose result is then dropped.

#include <picket/algorithms/group.h>
#include <picket/algorithms/histogram.h>
#include <picket/algorithms/reduce.h>
#include <picket/algorithms/reduce_along.h>
#include <picket/algorithms/reduction.h>
#include <picket/algorithms/scan.h>
#include <picket/picket.h>
