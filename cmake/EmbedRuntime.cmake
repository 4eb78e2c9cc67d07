# Writes OUTPUT, a C++ file that holds the text of each file in the list FILES.
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} content)
  string(APPEND entries "      {\"${name}\", R\"runtime(${content})runtime\"},\n")
endforeach()
file(
  WRITE ${OUTPUT}
  "#include <map>

#include \"codegen/helpers/embedded_runtime.h\"

std::string_view tilewright::codegen::runtime_file(const std::string& name) {
  static const std::map<std::string, std::string_view> files = {
${entries}  };
  return files.at(name);
}
")
