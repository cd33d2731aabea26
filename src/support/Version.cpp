#include "support/Version.h"

std::string_view picket::versionString() { return PICKET_VERSION; }
