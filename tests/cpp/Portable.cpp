// One translation unit, because it is compiled three times and the headers are a large part of that.

#undef NDEBUG
// NOLINTBEGIN(bugprone-suspicious-include)
#include "AlgorithmsTest.cpp"
#include "GroupScopeTest.cpp"
#include "KernelsTest.cpp"
#include "SubGroupsTest.cpp"
// NOLINTEND(bugprone-suspicious-include)
