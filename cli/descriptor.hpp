// An open file, and errors that name it.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace upsweep::cli {

// Reads "PATH: DOING: the system's reason".
[[noreturn]] inline void throw_system_error(const std::string& path, const char* doing) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), path + ": " + doing);
}

class descriptor {
 public:
  descriptor() = default;
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { close(); }

  // Takes what ::open returned, and says whether that is a file.
  bool adopt(int number) {
    number_ = number;
    return number >= 0;
  }

  // A network file system may report a failed write only here.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

  // After a read or write has failed: whether to try again. A shared descriptor may not block, so
  // this waits for `event`.
  [[nodiscard]] bool is_worth_retrying(short event) const {
    pollfd wanted{number_, event, 0};
    return errno == EINTR || (errno == EAGAIN && (::poll(&wanted, 1, -1) >= 0 || errno == EINTR));
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

inline void print_line(const std::string& text) {
  if (std::puts(text.c_str()) < 0) throw_system_error("standard output", "cannot write");
}

}  // namespace upsweep::cli
