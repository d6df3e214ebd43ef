// The only user of MPI. It is in a header because MPI's libraries share no binary interface.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>

#include "upsweep/core/errors.hpp"

namespace upsweep::detail::mpi {

inline void check(int status, const char* function) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw backend_error(std::string("upsweep::distributed: ") + function + ": " + text.data());
}

#define UPSWEEP_MPI_CALL(name, ...) ::upsweep::detail::mpi::check(name(__VA_ARGS__), #name)

// Our messages go on a duplicate, so the caller's never meet them. It is made once, and is freed
// with the caller's communicator.
inline MPI_Comm duplicate_of(MPI_Comm comm) {
  static const int key = [] {
    const auto drop = [](MPI_Comm /*comm*/, int /*key*/, void* kept, void* /*extra*/) {
      const std::unique_ptr<MPI_Comm> duplicate(static_cast<MPI_Comm*>(kept));
      int finalized = 0;
      MPI_Finalized(&finalized);
      return finalized != 0 ? MPI_SUCCESS : MPI_Comm_free(duplicate.get());
    };
    int made = MPI_KEYVAL_INVALID;
    UPSWEEP_MPI_CALL(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, drop, &made, nullptr);
    return made;
  }();
  MPI_Comm* kept = nullptr;
  int found = 0;
  UPSWEEP_MPI_CALL(MPI_Comm_get_attr, comm, key, static_cast<void*>(&kept), &found);
  if (found != 0) return *kept;
  auto duplicate = std::make_unique<MPI_Comm>();
  UPSWEEP_MPI_CALL(MPI_Comm_dup, comm, duplicate.get());
  UPSWEEP_MPI_CALL(MPI_Comm_set_errhandler, *duplicate, MPI_ERRORS_RETURN);
  UPSWEEP_MPI_CALL(MPI_Comm_set_attr, comm, key, duplicate.get());
  return *duplicate.release();
}

inline MPI_Comm checked_communicator(const char* call, MPI_Comm comm) {
  int is_so = 0;
  // A session's communicators need no MPI_Init, and outlive MPI_Finalize.
  if (MPI_VERSION < 4 || comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) {
    MPI_Initialized(&is_so);
    if (is_so == 0) refuse(call, "MPI is not initialised; call MPI_Init first");
    MPI_Finalized(&is_so);
    if (is_so != 0) refuse(call, "MPI is already finalised");
  }
  if (comm == MPI_COMM_NULL) refuse(call, "distributed.comm is MPI_COMM_NULL");
  UPSWEEP_MPI_CALL(MPI_Comm_test_inter, comm, &is_so);
  if (is_so != 0) refuse(call, "distributed.comm is an intercommunicator; merge it first");
  return comm;
}

// The ranks of one call. A rank whose own work fails goes on through the call's messages, doing
// nothing else, until all agree to throw.
class ranks {
 public:
  // With `reverse`, the last rank has the first place.
  ranks(const char* call, MPI_Comm comm, bool reverse)
      : call_(call), comm_(duplicate_of(checked_communicator(call, comm))), reverse_(reverse) {
    UPSWEEP_MPI_CALL(MPI_Comm_rank, comm_, &rank_);
    UPSWEEP_MPI_CALL(MPI_Comm_size, comm_, &count_);
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int place() const { return flipped(rank_); }

  // Whether no rank is known to have failed.
  [[nodiscard]] bool sound() const { return !failure_ && !warned_; }
  void hear_of_failure() { warned_ = true; }

  template <class Work>
  void attempt(const Work& work) {
    if (!sound()) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  // Throws on every rank if any has failed, or if their signatures differ.
  void agree(std::uint64_t signature = 0) const {
    const auto word = static_cast<std::int64_t>(signature);
    std::array<std::int64_t, 3> least{failure_ ? rank_ : count_, word, ~word};
    UPSWEEP_MPI_CALL(MPI_Allreduce, MPI_IN_PLACE, least.data(), 3, MPI_INT64_T, MPI_MIN, comm_);
    if (least[0] < count_) throw_failure_of(static_cast<int>(least[0]));
    if (least[1] != ~least[2]) {
      refuse(call_,
             "the ranks' calls differ; all must make the same call, with the same "
             "accumulator, op, init and direction");
    }
  }

  // Recursive doubling. Calls `step(partner, is_earlier)` for each of this rank's partners. If
  // each pair merges all that it knows, a rank hears of all before it, and the first hears of all.
  template <class Step>
  void double_up(const Step& step) const {
    for (std::int64_t distance = 1; distance < count_; distance *= 2) {
      const auto partner = static_cast<int>(place() ^ distance);
      if (partner < count_) step(partner, partner < place());
    }
  }

  // Returns how many bytes came.
  [[nodiscard]] std::size_t trade(int partner, std::span<const std::byte> sent,
                                  std::span<std::byte> room) const {
    MPI_Status status{};
    UPSWEEP_MPI_CALL(MPI_Sendrecv, sent.data(), static_cast<int>(sent.size()), MPI_BYTE,
                     flipped(partner), 0, room.data(), static_cast<int>(room.size()), MPI_BYTE,
                     flipped(partner), 0, comm_, &status);
    int bytes = 0;
    UPSWEEP_MPI_CALL(MPI_Get_count, &status, MPI_BYTE, &bytes);
    return static_cast<std::size_t>(bytes);
  }

  template <class T>
  void broadcast(int from_rank, T& value) const {
    UPSWEEP_MPI_CALL(MPI_Bcast, &value, int{sizeof(T)}, MPI_BYTE, from_rank, comm_);
  }

 private:
  [[nodiscard]] int flipped(int number) const { return reverse_ ? count_ - 1 - number : number; }

  // Each rank that failed throws its own exception, and the rest quote the first's.
  [[noreturn]] void throw_failure_of(int first) const {
    struct {
      bool is_misuse = false;
      std::array<char, 1023> text{};
    } notice;
    const auto quote = [&](std::string_view what) {
      what.copy(notice.text.data(), notice.text.size() - 1);
    };
    try {
      if (rank_ == first) std::rethrow_exception(failure_);
    } catch (const std::invalid_argument& error) {
      notice.is_misuse = true;
      quote(error.what());
    } catch (const std::exception& error) {
      quote(error.what());
    } catch (...) {
      quote("an exception that is no std::exception");
    }
    broadcast(first, notice);
    if (failure_) std::rethrow_exception(failure_);
    const std::string message = std::string("upsweep::") + call_ + ": rank " +
                                std::to_string(first) + " failed: " + notice.text.data();
    if (notice.is_misuse) throw std::invalid_argument(message);
    throw backend_error(message);
  }

  const char* call_;
  MPI_Comm comm_;
  bool reverse_;
  int rank_ = 0;
  int count_ = 0;
  std::exception_ptr failure_;
  bool warned_ = false;
};

#undef UPSWEEP_MPI_CALL

}  // namespace upsweep::detail::mpi
