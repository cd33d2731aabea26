#pragma once
#include "Array.h"

namespace picket::tool {

/// Reads a NumPy file of format version 1, 2 or 3. Throws InvalidInput, with `name` and the cause, for
/// anything but little-endian numbers in C order. Booleans come as `uint8`, complex numbers as pairs.
Array parseNpy(llvm::StringRef name, llvm::StringRef contents);

/// What comes before the array's bytes in a NumPy file.
std::string npyHeader(const Array &array);

} // namespace picket::tool
