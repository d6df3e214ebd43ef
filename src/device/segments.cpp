#include <vector>

#include "device/stage.hpp"

namespace upsweep::detail::device {
namespace {

constexpr std::int64_t most_items_a_launch = std::int64_t{1} << 30;

// See mark_at in kernels/segments.cl.
constexpr auto mark_specials = [] {
  std::array<std::int64_t, listed_elements::size> all{};
  listed_numbers::for_each([&]<class T>() {
    if constexpr (real<T>) {
      all[number_index<T>] = real_layout<T>::exponent;
    } else {
      all[number_index<T>] = std::is_signed_v<T> ? -1 : 0;
    }
  });
  all[number_index<float16>] = binary16_format::infinity;
  all[number_index<bfloat16>] = brain16_format::infinity;
  return all;
}();

void running_maximum(const queue& on, void* memory, std::int64_t count) {
  std::int64_t unused = 0;
  job call({}, job_kind::inclusive);
  call.op = operator_index<maximum>;
  call.accumulator = type_of<std::int64_t>;
  call.in = call.out = {call.accumulator, memory_kind::handle, {}, memory, 0, count};
  call.before = &unused;
  run_lines(on, call);
}

// Marks on the host go to the device as flags, so keys may be of any type.
void read_flags(const void* erased, std::int64_t begin, std::int64_t /*stride*/, std::int64_t count,
                void* packed) {
  std::vector<std::uint32_t> words(static_cast<std::size_t>(count / 32 + 1));
  static_cast<const segmentation*>(erased)->mark_starts(begin, count, words.data());
  for (std::size_t i = 0; std::cmp_less(i, count); ++i)
    static_cast<std::uint8_t*>(packed)[i] = (words[i / 32] >> i % 32 & 1U) != 0 ? 1 : 0;
}

void read_offsets(const void* erased, std::int64_t begin, std::int64_t /*stride*/,
                  std::int64_t count, void* packed) {
  static_cast<const segmentation*>(erased)->read_offsets(begin, count,
                                                         static_cast<std::int64_t*>(packed));
}

// The marks themselves if they are in a buffer, or else what `read` makes of them.
operand marks_as(const segmentation& cut, element_type type, decltype(operand::move) read) {
  if (cut.marks.place == memory_kind::handle) return cut.marks;
  return {type, memory_kind::callback, {}, const_cast<segmentation*>(&cut),
          0,    cut.marks.size,        1,  nullptr,
          read};
}

// The elements go through in windows of whole tiles. A block that starts in a window may end in
// the tile after it, so a portion holds that too.
class segment_run {
 public:
  segment_run(const queue& on, const job& call)
      : on_(on),
        call_(call),
        cut_(*call.segments),
        reduces_(!call.is_scan()),
        walked_(marks_as(cut_, type_of<std::uint8_t>, read_flags)),
        bounds_(marks_as(cut_, type_of<std::int64_t>, read_offsets)),
        walked_kind_(walked_.place == memory_kind::handle ? cut_.kind : marked_by::flags),
        tiles_(divided_up(call.in.size, device_block)),
        window_(std::clamp<std::int64_t>(
            (std::min({stage::room(on, call.in), stage::room(on, walked_),
                       reduces_ ? highest<std::int64_t> : stage::room(on, call.out)}) -
             1) / device_block -
                1,
            1, most_items_a_launch)),
        segments_at_once_(
            std::clamp<std::int64_t>(std::min({cut_.marks.size - 1, stage::room(on, call.out),
                                               reduces_ ? stage::room(on, bounds_) - 1 : 1}),
                                     1, most_items_a_launch)),
        in_(on, call.in, role::in, nullptr, portion_at(0).count),
        out_(on, call.out, role::out, nullptr, reduces_ ? segments_at_once_ : portion_at(0).count),
        marks_(on, walked_, role::in, nullptr, portion_at(0).count),
        offsets_(on, bounds_, role::in, nullptr, reduces_ ? segments_at_once_ + 1 : 0),
        starts_(on.allocate(tiles_ > 1 && walked_kind_ != marked_by::offsets
                                ? tiles_ * std::int64_t{sizeof(std::int64_t)}
                                : 0,
                            "a line this long")),
        kernels_(on, call, kernel_family::segments, tiles_ > 1 ? tiles_ : 0) {
    kernels_.in = in_.memory();
    kernels_.out = out_.memory();
    kernels_.starts = starts_.get();
    kernels_.given.mark_count = cut_.marks.size;
  }

  void run() {
    if (walked_kind_ == marked_by::offsets) check_offsets();
    if (starts_ != nullptr) {
      for (std::int64_t tile = 0; tile < tiles_; tile += window_)
        walk("find_last_starts", tile, false);
      running_maximum(on_, starts_.get(), tiles_);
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
    held.upload(part);
    kernels_.marks = held.memory();
    kernel_arguments& given = kernels_.given;
    given.mark_kind = static_cast<std::int64_t>(kind);
    given.mark_origin = held.place(part).origin;
    given.mark_stride = held.place(part).stride;
    given.mark_width = marks.type.width;
    given.mark_special = entry(mark_specials, marks.type.index);
  }

  void check_offsets() {
    const owned_buffer fault = on_.make_fault_word();
    use_marks(marks_, walked_, marked_by::offsets, portion_at(0));
    kernels_.starts = fault.get();
    kernels_.launch("check_offsets", divided_up(cut_.marks.size - 1, device_block));
    kernels_.starts = nullptr;
    on_.watch(fault.get(), late_fault::segment_offsets, {});
  }

  void use_window(std::int64_t tile, bool with_input) {
    if (with_input) in_.upload(portion_at(tile));
    kernels_.given.in = in_.place(portion_at(tile));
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
  stage in_;
  stage out_;
  stage marks_;
  stage offsets_;
  owned_buffer starts_;
  launcher kernels_;
};

}  // namespace

void run_segments(const queue& on, const job& call) { segment_run(on, call).run(); }

}  // namespace upsweep::detail::device
