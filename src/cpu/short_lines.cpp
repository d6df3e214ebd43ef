// Short lines of one length, a lane for each, in any layout.

#include "cpu/rows.hpp"
#include "cpu/schedules.hpp"
#include "cpu/stretches.hpp"

namespace upsweep::detail {
namespace {

class short_line_runner {
 public:
  short_line_runner(const plan& how, const batch_axis& across)
      : how_(how),
        call_(how.call),
        across_(across),
        kernel_(call_.is_scan()     ? how.batch_kernels()->scan_short_lines
                : call_.is_search() ? how.batch_kernels()->search_short_lines
                                    : how.batch_kernels()->reduce_short_lines),
        from_(how.start()),
        in_(how.reader()),
        out_(how.writer()),
        length_(call_.in.size),
        lanes_(how.lanes()) {
    const bool is_tiny = length_ * how.width() < 16;
    // A callback may read the output too.
    const bool in_place = call_.is_scan() && (how.is_in_place() || call_.in.move != nullptr);
    overrun_lines_ = is_tiny ? 3 : 0;
    reads_directly_ = in_.direct() && (!is_tiny || across.in_stride == length_);
    writes_directly_ =
        out_.is_unconverted() && !how.streams() &&
        (call_.is_scan()
             ? out_.direct() && (!is_tiny || (across.out_stride == length_ && !in_place))
             : across.out_stride == 1);
    // In place, the kernel's last lines must not overlap those before.
    line_multiple_ = in_place ? lanes_ : 1;
  }

  void run(line_offsets first, std::int64_t lines) const {
    std::int64_t done = 0;
    if (reads_directly_ && writes_directly_ && !how_.exceeds_cache &&
        lines >= lanes_ + overrun_lines_) {
      done = (lines - overrun_lines_) & -line_multiple_;
      kernel_({in_.place(first.in), across_.in_stride, out_.place(first.out), across_.out_stride,
               done, length_},
              from_);
    }
    if (done < lines) run_in_chunks(first, done, lines);
  }

 private:
  [[gnu::noinline]] void run_in_chunks(line_offsets first, std::int64_t done,
                                       std::int64_t lines) const {
    chunk_buffer spare;
    output_queue queue = how_.queue();
    const std::int64_t turn =
        how_.exceeds_cache ? 2 * tuning::turn_bytes / how_.width() : chunk_size;
    const std::int64_t most = std::max(turn / length_ & -lanes_, lanes_);
    const std::int64_t lead = tuning::turn_lead / how_.width() / length_ + 1;
    for (std::int64_t count = 0; done < lines; done += count) {
      count = std::min(most, lines - done);
      const bool has_room = count >= lanes_ && done + count + overrun_lines_ <= lines;
      row_place place{first.in + done * across_.in_stride, across_.in_stride, call_.in.stride,
                      count, length_};
      row_block block{spare.bytes.data(),      length_, nullptr, length_,
                      std::max(count, lanes_), length_};
      if (reads_directly_ && has_room) {
        block.in = in_.place(place.origin), block.in_pitch = place.row_stride;
      } else {
        in_.copy_rows(place, spare.bytes.data(), length_);
        std::memset(spare.bytes.data() + count * length_ * how_.width(), 0,
                    static_cast<std::size_t>((block.rows - count) * length_ * how_.width() + 16));
      }
      if (how_.exceeds_cache) {
        place.origin += lead * place.row_stride;
        in_.prefetch_rows(place);
      }
      const std::int64_t origin = first.out + done * across_.out_stride;
      const auto make = [&](std::byte* to) {
        block.out = to;
        kernel_(block, from_);
      };
      if (writes_directly_ && has_room && count % line_multiple_ == 0) {
        block.out_pitch = across_.out_stride;
        make(out_.place(origin));
      } else if (call_.is_scan()) {
        make_rows(queue, {origin, across_.out_stride, call_.out.stride, count, length_}, make);
      } else {
        make_rows(queue, {origin, 0, across_.out_stride, 1, count}, make);
      }
    }
    queue.flush();
  }

  const plan& how_;
  const job& call_;
  batch_axis across_;
  batch_kernels::short_line_kernel kernel_;
  line_start from_;
  number_reader in_;
  number_writer out_;
  std::int64_t length_;
  std::int64_t lanes_;
  std::int64_t overrun_lines_;  // that the kernel may touch after its own
  std::int64_t line_multiple_;
  bool reads_directly_;
  bool writes_directly_;
};

}  // namespace

void run_short_lines(const plan& how, int axis) {
  const short_line_runner runner(how, how.call.batch->axes[axis]);
  for_each_stretch(*how.call.batch, axis, how.threads, how.call.in.size * how.width(),
                   [&](line_offsets first, std::int64_t lines) { runner.run(first, lines); });
}

}  // namespace upsweep::detail
