#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <string>

namespace tilewright::cli {

/// Replaces the line of progress on a terminal. An empty text removes it.
inline void show_progress(const std::string& text) {
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  std::cerr << "\r\x1b[K" << text.substr(0, terminal.ws_col == 0 ? 79 : terminal.ws_col - 1)
            << std::flush;
}

}  // namespace tilewright::cli
