#include "cli/output_file.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <ctime>

namespace upsweep::cli {
namespace {

// Static, since a handler on another thread may read it while its owner is destroyed.
std::array<char, PATH_MAX> doomed_path;
std::atomic<bool> is_doomed = false;

void unlink_and_die(int signal) {
  if (is_doomed) ::unlink(doomed_path.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void catch_fatal_signals() {
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGABRT, SIGALRM, SIGUSR1, SIGUSR2}) {
    struct sigaction before{};
    ::sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) std::signal(signal, unlink_and_die);  // nohup must hold
  }
}

// With its trailing slash, or empty for the working directory.
std::string directory_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// Unlike realpath, this follows a link to a file that does not exist yet.
std::string follow_links(std::string path) {
  std::array<char, PATH_MAX> text{};
  for (int links = 0; links < 64; ++links) {
    const ssize_t size = ::readlink(path.c_str(), text.data(), text.size());
    if (size <= 0) break;
    path = text[0] == '/' ? "" : directory_of(path);
    path.append(text.data(), static_cast<std::size_t>(size));
  }
  return path;
}

bool is_standard_output(const struct stat& file) {
  struct stat out{};
  return ::fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file.st_dev &&
         out.st_ino == file.st_ino;
}

}  // namespace

doomed_name::~doomed_name() {
  if (!path_.empty()) ::unlink(path_.c_str());
  is_doomed = false;
}

void doomed_name::doom(std::string path) {
  path_ = std::move(path);
  if (path_.size() >= doomed_path.size()) return;  // no file can have such a name
  doomed_path[path_.copy(doomed_path.data(), path_.size())] = '\0';
  is_doomed = true;
  catch_fatal_signals();
}

void doomed_name::spare() {
  is_doomed = false;
  path_.clear();
}

bool is_replaceable(const std::string& path) {
  struct stat file{};
  return ::stat(path.c_str(), &file) != 0 || (S_ISREG(file.st_mode) && !is_standard_output(file));
}

output_file::output_file(std::string path, std::int64_t size) : path_(std::move(path)) {
  struct stat existing{};
  const bool exists = ::stat(path_.c_str(), &existing) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) throw_system_error(path_, "cannot write");

  if (!is_replaceable(path_)) {
    // Sharing the descriptor keeps what the shell's `>>` means.
    const bool shares = is_standard_output(existing);
    if (!file_.adopt(shares ? ::dup(STDOUT_FILENO) : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC))) {
      throw_system_error(path_, "cannot write");
    }
    return;
  }
  // A rename would get past the file's own protection.
  if (exists && ::access(path_.c_str(), W_OK) != 0) throw_system_error(path_, "cannot write");
  target_ = follow_links(path_);
  create_temporary(exists ? &existing : nullptr);
  reserve(size);
}

void output_file::create_temporary(const struct stat* replaced) {
  // Not mkstemp: the name must be known to the signal handler before the file exists, and a new
  // file's permissions should come from the umask and the directory's default ACL.
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  temporary_.doom(directory_of(target_) + ".upsweep-" + std::to_string(::getpid()) + "-" +
                  std::to_string(now.tv_nsec) + ".tmp");
  if (!file_.adopt(::open(temporary_.path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          replaced == nullptr ? 0666 : 0600))) {
    temporary_.spare();
    throw_system_error(path_, "cannot create a file in its directory");
  }
  if (replaced == nullptr) return;

  // Only root may give a file away. A group that cannot be kept must not pass its rights on.
  const bool keeps_group = ::fchown(file_.get(), replaced->st_uid, replaced->st_gid) == 0 ||
                           ::fchown(file_.get(), static_cast<uid_t>(-1), replaced->st_gid) == 0;
  const mode_t mode = replaced->st_mode & 0777;
  const mode_t group_as_others = (mode & 0707) | (mode & 07) << 3;
  ::fchmod(file_.get(), keeps_group ? mode : group_as_others);  // FAT has no modes to keep
}

// So that a disk that is too small shows before the work and not after it.
void output_file::reserve([[maybe_unused]] std::int64_t size) {
#ifdef __linux__
  if (::fallocate(file_.get(), 0, 0, size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            path_ + ": cannot write " + std::to_string(size) + " bytes");
  }
#endif
}

void output_file::write(std::int64_t offset, const void* bytes, std::int64_t size) {
  for (std::int64_t done = 0; done < size;) {
    const char* from = static_cast<const char*>(bytes) + done;
    const auto left = static_cast<std::size_t>(size - done);
    const ssize_t put = replaces() ? ::pwrite(file_.get(), from, left, offset + done)
                                   : ::write(file_.get(), from, left);
    if (put < 0 && file_.is_worth_retrying(POLLOUT)) continue;
    if (put < 0) throw_system_error(path_, "cannot write");
    done += put;
  }
}

void output_file::commit() {
  if ((replaces() && ::fsync(file_.get()) != 0) || !file_.close()) {
    throw_system_error(path_, "cannot write");
  }
  if (!replaces()) return;
  if (std::rename(temporary_.path().c_str(), target_.c_str()) != 0) {
    throw_system_error(path_, "cannot replace");
  }
  temporary_.spare();

  // Makes the rename last through a power cut. The file is whole either way, so failure is no
  // error.
  descriptor directory;
  if (directory.adopt(::open((directory_of(target_) + ".").c_str(), O_RDONLY | O_CLOEXEC))) {
    ::fsync(directory.get());
  }
}

}  // namespace upsweep::cli
