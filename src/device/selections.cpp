// Selections, and reductions of runs, whose offsets are a selection of positions.

#include <vector>

#include "device/marks.hpp"
#include "engine/host_memory.hpp"

namespace upsweep::detail::device {
namespace {

constexpr std::int64_t count_bytes = sizeof(std::int64_t);
constexpr std::int64_t by_lift = 3;  // as in kernels/selections.cl
// Some devices count work-items in 32 bits, and one kernel has an item for each element.
constexpr std::int64_t most_elements_a_launch = std::int64_t{1} << 30;

// With a state for its launches. Numbers that are only moved share the program of their width.
job runnable(job call) {
  static constinit std::array<std::uint64_t, 32> unread{};
  call.before = unread.data();
  if (call.texts->maps.empty() && call.in.type == call.out.type && !call.in.type.is_own() &&
      !call.in.type.is_complex) {
    call.in.type = call.out.type = call.accumulator =
        entry(listed_types, number_index<std::uint8_t> +
                                2 * std::countr_zero(static_cast<unsigned>(call.in.type.width)));
  }
  return call;
}

// The elements go through in windows of whole tiles: first to be counted, and then to be moved.
class selector {
 public:
  selector(const queue& on, const job& call)
      : on_(on),
        call_(runnable(call)),
        cut_(*call.segments),
        walked_(marks_for_walking(cut_)),
        tiles_(std::max<std::int64_t>(1, divided_up(call.in.size, device_block))),
        window_(std::clamp<std::int64_t>(
            std::min(
                {stage::room(on, call.in), stage::room(on, walked_), stage::room(on, call.out),
                 holds_input() ? on.can.buffer_bytes / call.in.type.width : 8 * on.can.buffer_bytes,
                 most_elements_a_launch}) /
                device_block,
            1, tiles_)),
        in_(on, call_.in, role::in, nullptr, call.out.size > 0 ? portion_at(0).count : 0),
        out_(on, call_.out, role::out, nullptr, std::min(portion_at(0).count, call.out.size)),
        marks_(on, walked_, role::in, nullptr, portion_at(0).count),
        words_(on.allocate(window_ * device_block / 8, "the smallest portion of an array")),
        counts_(on.allocate(tiles_ * count_bytes, "a line this long")),
        held_(on.allocate(holds_input() ? portion_at(0).count * call.in.type.width : 0,
                          "the smallest portion of an array")),
        kernels_(on, call_, kernel_family::selections, 0) {
    kernels_.given.in_place = 0;
    if (!cut_.maps.empty()) {
      job flags(call.where, job_kind::select);
      flags.in = walked_;
      flags.out.type = flags.accumulator = type_of<bool>;
      flags.texts = &marking_texts_;
      marking_kernels_.emplace(on, marking_.emplace(runnable(flags)), kernel_family::selections, 0);
    }
    count();
  }

  // It waits.
  std::int64_t total() { return kept_before(tiles_); }

  void store_count() {
    const operand& count = *call_.count;
    if (is_on_host(count)) return write_count(count, total());
    kernels_.out = count.memory;
    kernels_.given.out.origin = count.origin;
    kernels_.given.mark_width = count.type.width;
    launch_with_counts("store_count", 1);
  }

  // Stores as many results as the output takes, from number `first` on.
  void move(std::int64_t first, bool takes_rest) {
    kernel_arguments& given = kernels_.given;
    given.takes_rest = takes_rest ? 1 : 0;
    for (std::int64_t tile = 0; tile < tiles_ && call_.in.size > 0; tile += window_) {
      portion part{0, 1, first, call_.out.size};
      given.out = {call_.out.origin - first * call_.out.stride, call_.out.stride, 0};
      if (out_.is_host()) {
        part.first = results_before(tile, takes_rest);
        part.count =
            std::min(results_before(std::min(tile + window_, tiles_), takes_rest), call_.out.size) -
            part.first;
        if (part.count <= 0) continue;
        given.out = out_.place(part);
      }
      mark(tile);
      use_input(tile);
      given.first_line = part.first, given.lines = part.count;
      kernels_.out = out_.memory();
      launch_with_counts("move_kept", given.blocks * radix);
      out_.download(part);
    }
  }

  void fill_output_with_length() {
    kernels_.starts = call_.out.memory;
    kernels_.given.lines = call_.out.size;
    kernels_.launch("fill_with_length", call_.out.size);
  }

 private:
  [[nodiscard]] bool holds_input() const { return call_.is_in_place && !is_on_host(call_.in); }

  [[nodiscard]] portion portion_at(std::int64_t tile) const {
    const std::int64_t first = tile * device_block;
    return {0, 1, first, std::min(window_ * device_block, call_.in.size - first)};
  }

  void use_window(launcher& kernels, std::int64_t tile) const {
    kernels.given.first_block = tile;
    kernels.given.blocks = std::min(window_, tiles_ - tile);
  }

  void mark(std::int64_t tile) {
    use_window(kernels_, tile);
    if (std::exchange(marked_tile_, tile) == tile) return;
    launcher& kernels = marking_kernels_ ? *marking_kernels_ : kernels_;
    const portion part = portion_at(tile);
    if (marking_kernels_) {
      marks_.upload(part);
      use_window(kernels, tile);
      kernels.in = marks_.memory();
      kernels.given.in = marks_.place(part);
      kernels.given.mark_kind = by_lift;
    } else {
      point_at_marks(kernels, marks_, walked_, marks_.is_host() ? marked_by::flags : cut_.kind,
                     false, part);
    }
    kernels.starts = words_.get();
    kernels.launch("mark_words", kernels.given.blocks * radix);
  }

  void launch_with_counts(const char* kernel, std::int64_t items) {
    kernels_.marks = words_.get();
    kernels_.starts = counts_.get();
    kernels_.launch(kernel, items);
  }

  void count() {
    for (std::int64_t tile = 0; tile < tiles_; tile += window_) {
      mark(tile);
      launch_with_counts("count_kept", kernels_.given.blocks);
    }
    if (tiles_ > 1) scan_in_place(on_, counts_.get(), tiles_, operator_index<plus>);
  }

  void use_input(std::int64_t tile) {
    const portion part = portion_at(tile);
    in_.upload(part);
    kernels_.in = in_.memory();
    kernels_.given.in = in_.place(part);
    if (!holds_input()) return;
    kernels_.out = held_.get();
    launch_with_counts("hold_window", part.count);
    kernels_.in = held_.get();
    kernels_.given.in = {-part.first, 1, 0};
  }

  std::int64_t kept_before(std::int64_t tile) {
    if (counts_on_host_.empty()) {
      counts_on_host_.resize(static_cast<std::size_t>(tiles_ + 1));
      on_.visit(counts_.get(), tiles_ * count_bytes, access::read, [&](std::byte* counts) {
        std::memcpy(&counts_on_host_[1], counts, static_cast<std::size_t>(tiles_ * count_bytes));
      });
    }
    return entry(counts_on_host_, tile);
  }

  std::int64_t results_before(std::int64_t tile, bool of_rest) {
    return of_rest ? total() + std::min(tile * device_block, call_.in.size) - kept_before(tile)
                   : kept_before(tile);
  }

  const queue& on_;
  job call_;
  const segmentation& cut_;
  operand walked_;
  std::int64_t tiles_;
  std::int64_t window_;
  stage in_;
  stage out_;
  stage marks_;
  owned_buffer words_;
  owned_buffer counts_;
  owned_buffer held_;
  launcher kernels_;
  // For marks that have source texts, and so a program of their own.
  source_texts marking_texts_{{}, cut_.maps};
  std::optional<job> marking_;
  std::optional<launcher> marking_kernels_;
  std::int64_t marked_tile_ = -1;
  std::vector<std::int64_t> counts_on_host_;
};

void select(const queue& on, const job& call) {
  selector kept(on, call);
  if (call.out.size > 0) kept.move(0, false);
  if (call.kind == job_kind::partition) kept.move(0, true);
  kept.store_count();
}

void reduce_runs(const queue& on, const job& call) {
  std::int64_t wanted = std::min(call.out.size, call.in.size);
  const std::int64_t at_once = std::min(wanted, on.can.buffer_bytes / count_bytes - 1);
  const owned_buffer offsets = on.allocate((at_once + 1) * count_bytes, "the offsets of runs");
  job positions(call.where, job_kind::select);
  positions.in = counting_operand(0, call.in.size, 1);
  positions.accumulator = positions.in.type;
  positions.out = {positions.in.type, memory_kind::handle, {}, {}, offsets.get(), 0, at_once + 1};
  positions.segments = call.segments;
  positions.count = call.count;
  selector starts(on, positions);
  if (writes_to_host(call)) wanted = std::min(wanted, starts.total());

  const auto unread = [](auto... /*stretch*/) {};
  for (std::int64_t first = 0; first < wanted; first += at_once) {
    starts.fill_output_with_length();
    starts.move(first, false);
    job totals = call;
    totals.out = call.out.window(first * call.out.stride, std::min(at_once, wanted - first));
    const segmentation cut{marked_by::offsets, false, positions.out.window(0, totals.out.size + 1),
                           unread, unread};
    totals.segments = &cut;
    run_segments(on, totals);
  }
  starts.store_count();
  // Last, so that a type that the device lacks is refused before anything is written.
  if (call.keys_out != nullptr && call.keys_out->size > 0) select(on, unique_keys_of(call));
}

}  // namespace

void run_compaction(const queue& on, const job& call) {
  call.selects() ? select(on, call) : reduce_runs(on, call);
}

}  // namespace upsweep::detail::device
