#pragma once
#include <filesystem>
#include <initializer_list>
#include <string>

namespace picket::tool {

/// Throws InvalidArgument, with the path and the system's reason.
std::string readFile(const std::string &path);

/// Replaces the file only once all the parts are written. The path "-" is standard output.
void writeFile(const std::string &path, std::initializer_list<std::string_view> parts);

/// The folder that holds `bin`, `lib` and `include`: the build folder or the installation's prefix.
std::filesystem::path installationFolder();

} // namespace picket::tool
