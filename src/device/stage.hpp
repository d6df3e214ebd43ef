// Where kernels find an argument: in the caller's buffer, or for a host's array, in one of ours
// that holds a portion at a time.
#pragma once

#include <optional>

#include "device/launcher.hpp"

namespace upsweep::detail::device {

// Elements `first` to `first + count` of some of a job's lines.
struct portion {
  std::int64_t first_line;
  std::int64_t lines;
  std::int64_t first;
  std::int64_t count;

  bool operator==(const portion&) const = default;
};

enum class role : std::uint8_t { in, out };

class stage {
 public:
  // `batch` is null for one line. `capacity` counts the elements of the largest portion.
  stage(const queue& on, const operand& argument, role as, const line_batch* batch,
        std::int64_t capacity);

  // How many elements a portion can have.
  static std::int64_t room(const queue& on, const operand& argument);

  [[nodiscard]] bool is_host() const { return is_on_host(argument_); }
  [[nodiscard]] void* memory() const { return is_host() ? ours_.get() : argument_.memory; }

  // Whether neighbouring lines lie closer than a line's own elements, here and so in portions.
  [[nodiscard]] bool lies_across() const { return across_; }

  [[nodiscard]] side place(const portion& part) const;

  // These do nothing for the caller's buffers. A portion that is already there is not sent again.
  void upload(const portion& part);
  void download(const portion& part) const;

  // For one line: moves `count` elements from `from` on to the front.
  void shift_down(std::int64_t from, std::int64_t count) const;

 private:
  void transfer(const portion& part) const;

  const queue& on_;
  const operand& argument_;
  role role_;
  const line_batch* batch_;
  bool across_;
  owned_buffer ours_;
  std::optional<portion> held_;
};

// A job's input, and any gains beside it.
class input_stage {
 public:
  input_stage(const queue& on, const job& call, const step_input* gains, std::int64_t capacity)
      : in_(on, call.in, role::in, call.batch, capacity) {
    if (gains != nullptr) gains_.emplace(on, gains->line(), role::in, gains->batch(), capacity);
  }

  static std::int64_t room(const queue& on, const job& call, const step_input* gains) {
    return std::min(stage::room(on, call.in),
                    stage::room(on, gains != nullptr ? gains->line() : call.in));
  }

  [[nodiscard]] bool lies_across() const { return in_.lies_across(); }

  void upload(const portion& part) {
    in_.upload(part);
    if (gains_) gains_->upload(part);
  }

  void point(launcher& kernels, const portion& part) const {
    kernels.in = in_.memory(), kernels.given.in = in_.place(part);
    if (gains_) kernels.gains = gains_->memory(), kernels.given.gains = gains_->place(part);
  }

 private:
  stage in_;
  std::optional<stage> gains_;
};

}  // namespace upsweep::detail::device
