#include "support/Error.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace picket {

void internalError(std::string_view what, std::source_location where) {
  throw Error(ErrorKind::Internal,
              llvm::formatv("a bug in Picket ({0}:{1}): {2}", llvm::sys::path::filename(where.file_name()),
                            where.line(), what));
}

} // namespace picket
