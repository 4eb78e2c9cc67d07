// The folders of src/ are layers, as docs/architecture.md lists them.
#include <regex>

#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

TEST(Includes, PointOnlyAtFoldersThatTheArchitectureListsEarlier) {
  const std::string page = read_file(in_project("docs/architecture.md"));
  const auto place_of = [&](const std::filesystem::path& file) {
    return page.find(fmt::format("\n| `{}` |", file.parent_path().string()));
  };
  const std::regex include(R"(#include "(\w+/[^"]+))");
  const std::filesystem::path root = in_project("src");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::filesystem::path file = entry.path().lexically_relative(root);
    if (entry.is_directory() || !file.has_parent_path()) continue;
    ASSERT_NE(place_of(file), std::string::npos) << file << " lies in a folder that is not listed";
    const std::string text = read_file(entry.path());
    for (std::sregex_iterator own(text.begin(), text.end(), include), end; own != end; ++own) {
      if (own->str(1).starts_with("tilewright/")) continue;
      EXPECT_LE(place_of(own->str(1)), place_of(file)) << file << " includes " << own->str(1);
    }
  }
}

}  // namespace
}  // namespace tilewright::test
