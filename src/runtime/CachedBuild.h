#pragma once
#include "frontend/Frontend.h"
#include "runtime/Cache.h"

namespace picket::runtime {

/// What `frontend::build` gives, or `frontend::compile` for a `Library`, from the cache if neither the source
/// nor any file that it looked for has changed.
frontend::Compiled buildCached(frontend::Source source,
                               frontend::LinkOutput output = frontend::LinkOutput::Program,
                               const Cache &cache = Cache::shared());

} // namespace picket::runtime
