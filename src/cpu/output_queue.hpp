// Collects results that follow one another in the output, however small the chunks that make
// them, so that they go out in whole cache lines.
#pragma once

#include "cpu/staging.hpp"

namespace upsweep::detail {

class output_queue {
 public:
  // `width` is that of the results. With `stream`, whole cache lines bypass the cache.
  output_queue(const number_writer& out, std::int64_t width, bool stream)
      : out_(out),
        width_(width),
        shift_(std::countr_zero(static_cast<std::uint64_t>(width))),
        stream_(stream) {}

  output_queue(const output_queue& other) : output_queue(other.out_, other.width_, other.stream_) {}
  output_queue& operator=(const output_queue&) = delete;
  ~output_queue() = default;

  [[nodiscard]] const number_writer& writer() const { return out_; }
  [[nodiscard]] std::int64_t width() const { return width_; }
  [[nodiscard]] bool streams() const { return stream_; }

  // Room for a chunk and a vector more, for the output's elements from `offset` on.
  std::byte* room(std::int64_t offset, std::int64_t stride) {
    if (offset != out_.offset(held_) || stride != out_.stride()) {
      drain(true);
      out_.rebase(offset, stride);
    }
    return buffer_.data() + held_ * width_;
  }

  void commit(std::int64_t count) {
    held_ += count;
    if (held_ * width_ > tuning::turn_bytes - cache_line) drain(false);
  }

  // Before the thread's work is done.
  void flush() {
    drain(true);
    if (stream_) out_.finish_streaming();
  }

 private:
  void drain(bool all) {
    if (held_ == 0) return;
    std::int64_t done = 0;
    const auto write_until = [&](std::int64_t end, auto write) {
      for (std::int64_t count = 0; done < end; done += count) {
        count = std::min(end - done, chunk_size);
        (out_.*write)(done, count, buffer_.data() + done * width_);
      }
    };
    const bool streams = stream_ && magnitude(out_.stride()) == 1;
    if (streams) {
      const auto address =
          static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(out_.address(0)) % cache_line);
      const std::int64_t to_edge =
          (out_.stride() == 1 ? -address : address + width_) & (cache_line - 1);
      write_until(std::min(held_, to_edge >> shift_), &number_writer::write);
      write_until(done + ((held_ - done) & -(cache_line >> shift_)), &number_writer::stream);
    }
    if (all || !streams) {
      write_until(held_, &number_writer::write);
    } else if (done < held_) {
      std::memmove(buffer_.data(), buffer_.data() + done * width_, cache_line);
    }
    held_ -= done;
    out_.rebase(out_.offset(done), out_.stride());
  }

  // Kernels store here unaligned, and one such store across a page costs as much as a whole turn.
  alignas(page_bytes)
      std::array<std::byte, tuning::turn_bytes + sizeof(chunk_buffer) + cache_line> buffer_;
  number_writer out_;
  std::int64_t width_;
  int shift_;
  bool stream_;
  std::int64_t held_ = 0;
};

}  // namespace upsweep::detail
