#pragma once
#include <initializer_list>
#include <string>

namespace picket::tool {

/// Throws InvalidArgument, with the path and the system's reason.
std::string readFile(const std::string &path);

/// Replaces the file only once all the parts are written. The path "-" is standard output.
void writeFile(const std::string &path, std::initializer_list<std::string_view> parts);

/// A path in the build folder or the installation's prefix. Throws InvalidInput if nothing is there.
std::string installed(const std::string &relativePath);

} // namespace picket::tool
