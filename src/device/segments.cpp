#include "device/marks.hpp"
#include "engine/host_memory.hpp"

namespace upsweep::detail::device {
namespace {

constexpr std::int64_t most_items_a_launch = std::int64_t{1} << 30;

// The elements go through in windows of whole tiles. A block that starts in a window may end in
// the tile after it, so a portion holds that too.
class segment_run {
 public:
  segment_run(const queue& on, const job& call, const step_input* gains = nullptr)
      : on_(on),
        call_(call),
        cut_(*call.segments),
        reduces_(!call.is_scan()),
        walked_(marks_for_walking(cut_)),
        bounds_(marks_as_offsets(cut_)),
        walked_kind_(walked_.place == memory_kind::handle ? cut_.kind : marked_by::flags),
        tiles_(divided_up(call.in.size, device_block)),
        window_(std::clamp<std::int64_t>(
            (std::min({input_stage::room(on, call, gains), stage::room(on, walked_),
                       reduces_ ? highest<std::int64_t> : stage::room(on, call.out)}) -
             1) / device_block -
                1,
            1, most_items_a_launch)),
        segments_at_once_(
            std::clamp<std::int64_t>(std::min({cut_.marks.size - 1, stage::room(on, call.out),
                                               reduces_ ? stage::room(on, bounds_) - 1 : 1}),
                                     1, most_items_a_launch)),
        in_(on, call, gains, portion_at(0).count),
        out_(on, call.out, role::out, nullptr, reduces_ ? segments_at_once_ : portion_at(0).count),
        marks_(on, walked_, role::in, nullptr, portion_at(0).count),
        offsets_(on, bounds_, role::in, nullptr, reduces_ ? segments_at_once_ + 1 : 0),
        starts_(on.allocate(tiles_ > 1 && walked_kind_ != marked_by::offsets
                                ? tiles_ * std::int64_t{sizeof(std::int64_t)}
                                : 0,
                            "a line this long")),
        kernels_(on, call, kernel_family::segments, tiles_ > 1 ? tiles_ : 0) {
    kernels_.out = out_.memory();
    kernels_.starts = starts_.get();
    kernels_.given.mark_count = cut_.marks.size;
    kernels_.given.covers_line = reduces_ ? 0 : 1;
    kernels_.given.skips_empty = call.stores_values || call.count != nullptr ? 1 : 0;
  }

  void run() {
    // Those of runs are our own.
    if (walked_kind_ == marked_by::offsets && call_.count == nullptr) check_offsets();
    if (starts_ != nullptr) {
      for (std::int64_t tile = 0; tile < tiles_; tile += window_)
        walk("find_last_starts", tile, false);
      scan_in_place(on_, starts_.get(), tiles_, operator_index<maximum>);
    }
    if (tiles_ > 1) {
      for (std::int64_t tile = 0; tile < tiles_; tile += window_)
        walk("total_segments", tile, true);
      kernels_.fold(tiles_);
    }
    reduces_ ? reduce() : scan();
  }

 private:
  [[nodiscard]] portion portion_at(std::int64_t tile) const {
    const std::int64_t first = tile * device_block;
    return {0, 1, first, std::min((window_ + 1) * device_block + 1, call_.in.size - first)};
  }

  void use_marks(stage& held, const operand& marks, marked_by kind, const portion& part) {
    point_at_marks(kernels_, held, marks, kind, cut_.is_mirrored, part);
  }

  void check_offsets() {
    const owned_buffer fault = on_.make_fault_word();
    use_marks(marks_, walked_, marked_by::offsets, portion_at(0));
    if (kernel_arguments& given = kernels_.given; cut_.is_mirrored) {
      given.mark_origin += (given.mark_count - 1) * given.mark_stride;
      given.mark_stride = -given.mark_stride;
    }
    kernels_.starts = fault.get();
    kernels_.launch("check_offsets", divided_up(cut_.marks.size - 1, device_block));
    kernels_.starts = nullptr;
    on_.watch(fault.get(), late_fault::segment_offsets, {});
  }

  void use_window(std::int64_t tile, bool with_input) {
    if (with_input) in_.upload(portion_at(tile));
    in_.point(kernels_, portion_at(tile));
    kernels_.given.first_block = tile;
    kernels_.given.blocks = std::min(window_, tiles_ - tile);
  }

  void walk(const char* kernel, std::int64_t tile, bool with_input) {
    use_marks(marks_, walked_, walked_kind_, portion_at(tile));
    use_window(tile, with_input);
    kernels_.launch(kernel, kernels_.given.blocks);
  }

  void scan() {
    for (std::int64_t tile = 0; tile < tiles_; tile += window_) {
      portion part = portion_at(tile);
      // What the last window's blocks wrote past its end.
      if (tile > 0) out_.shift_down(window_ * device_block, std::min(device_block, part.count));
      kernels_.given.out = out_.place(part);
      walk("scan_segments", tile, true);
      part.count = std::min(part.count, window_ * device_block);
      out_.download(part);
    }
  }

  // Where segment k starts, if the host can see it.
  [[nodiscard]] std::int64_t offset_or(std::int64_t k, std::int64_t unknown) const {
    if (offsets_.is_host()) cut_.read_offsets(k, 1, &unknown);
    return unknown;
  }

  void reduce() {
    kernel_arguments& given = kernels_.given;
    for (given.first_line = 0; given.first_line < cut_.marks.size - 1;
         given.first_line += segments_at_once_) {
      given.lines = std::min(segments_at_once_, cut_.marks.size - 1 - given.first_line);
      use_marks(offsets_, bounds_, marked_by::offsets, {0, 1, given.first_line, given.lines + 1});
      const portion results{0, 1, given.first_line, given.lines};
      given.out = out_.place(results);
      const std::int64_t end = offset_or(given.first_line + given.lines, call_.in.size);
      std::int64_t tile = offset_or(given.first_line, 0) / device_block / window_ * window_;
      do {
        use_window(tile, true);
        kernels_.launch("finish_segment_reductions", given.lines);
        tile += window_;
      } while (tile * device_block < end);
      out_.download(results);
    }
  }

  const queue& on_;
  const job& call_;
  const segmentation& cut_;
  bool reduces_;
  operand walked_;  // the marks by which kernels find blocks
  operand bounds_;  // a reduction's offsets
  marked_by walked_kind_;
  std::int64_t tiles_;
  std::int64_t window_;
  std::int64_t segments_at_once_;
  input_stage in_;
  stage out_;
  stage marks_;
  stage offsets_;
  owned_buffer starts_;
  launcher kernels_;
};

// As a search's kernels hold it.
struct finding {
  std::int64_t index;
  std::uint64_t value;
};

void write_values(const void* erased, std::int64_t offset, std::int64_t /*stride*/,
                  std::int64_t count, void* packed) {
  const operand& values = *static_cast<const operand*>(erased);
  for (std::int64_t k = 0; k < count; ++k) {
    const finding& found = static_cast<const finding*>(packed)[k];
    if (found.index >= 0)
      write_host(values, (offset + k) * values.stride, values.stride, 1, &found.value);
  }
}

}  // namespace

void run_segments(const queue& on, const job& call, const step_input* gains) {
  if (!call.stores_values || !is_on_host(call.out)) return segment_run(on, call, gains).run();
  // The host must know which segments are empty, to leave their values alone.
  finding nothing{-1, 0};
  job whole = call;
  whole.stores_values = false;
  whole.before = &nothing;
  whole.out = {type_of<finding>,
               memory_kind::callback,
               {},
               {},
               const_cast<operand*>(&call.out),
               0,
               call.out.size,
               1,
               nullptr,
               write_values};
  segment_run(on, whole).run();
}

}  // namespace upsweep::detail::device
