#pragma once

#include <optional>
#include <ostream>

#include "support/lists.h"
#include "support/weights.h"
#include "tilewright/diagnostic.h"

// Both sides of the exchange with the program tilewright-mlir, which is src/frontend/mlir.
namespace tilewright::driver {

/// Tells MLIR from the other inputs. With no text, only the name counts.
bool is_mlir(const std::string& file, std::string_view text = "");

struct MlirRequest {
  std::string path;  ///< `-` is standard input.
  std::string file;  ///< Its name in messages.
  std::string script_path;
  std::string script_file;
  std::string kernel;
  std::string target;
  bool reassociate = false;
  int64_t panel_bytes = 0;

  Names words() const;
  /// Nothing where the words are not those of this release.
  static std::optional<MlirRequest> from_words(const Names& words);
};

/// A file of MLIR in the tensor language.
struct FromMlir {
  std::string text;               ///< Without the line that names the weights.
  std::vector<Location> origins;  ///< Of each line.
  std::shared_ptr<const weights::File> weights;
};

/// Adds what the program says to `diagnostics`, and gives nothing where that holds an error.
std::optional<FromMlir> translate_mlir(const MlirRequest& request, const std::string& input,
                                       std::vector<Diagnostic>& diagnostics);

/// The line of a `.tw` file that names its weights.
std::string weights_line(const std::string& file, const std::string& checksum);

/// What the program writes. The bytes of the weights follow their announcement.
void print_line(std::ostream& out, const std::string& text, const Location& origin);
void print_diagnostic(std::ostream& out, const Diagnostic& diagnostic);
void announce_weights(std::ostream& out, const std::string& checksum);

}  // namespace tilewright::driver
