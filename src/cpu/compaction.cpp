// Selections, and reductions of runs.

#include "cpu/marks.hpp"
#include "cpu/schedules.hpp"

namespace upsweep::detail {
namespace {

// One pass that stores the elements that are marked, or else those that are not.
class selector {
 public:
  selector(const plan& how, bool takes_marked)
      : how_(how),
        in_(how.call.in),
        out_(how.call.out),
        kernels_(*how.table.compaction),
        width_(out_.type.width),
        chunk_(tuning::selected_chunk_bytes / width_),
        takes_marked_(takes_marked) {}

  // From `first` on. Returns where the next would go.
  [[nodiscard]] std::int64_t run(std::int64_t first) const {
    return how_.threads.is_alone() && !how_.exceeds_cache ? run_alone(first) : run_in_tiles(first);
  }

 private:
  using chunk_words = std::array<std::uint64_t, tuning::selected_chunk_bytes / word_bits>;

  [[nodiscard]] bool writes_directly() const { return out_.move == nullptr && out_.stride == 1; }

  [[nodiscard]] std::int64_t room(std::int64_t place, std::int64_t kept) const {
    return std::clamp<std::int64_t>(out_.size - place, 0, kept);
  }

  kept_bits mark(std::int64_t begin, std::int64_t end, chunk_words& words) const {
    const std::int64_t count = std::min(chunk_, end - begin);
    const std::int64_t marked =
        mark_elements(kernels_, *how_.call.segments, begin, count, words.data());
    if (takes_marked_) return {words.data(), count, marked};
    for (std::int64_t i = 0; i < count; i += word_bits)
      entry(words, i / word_bits) ^=
          ~std::uint64_t{0} >> std::max<std::int64_t>(0, i + word_bits - count);
    return {words.data(), count, count - marked};
  }

  void pick(std::int64_t begin, const kept_bits& bits, std::int64_t wanted, std::byte* to) const {
    const int by_width = std::countr_zero(static_cast<std::uint64_t>(width_));
    if (in_.place == memory_kind::none)
      return entry(kernels_.pick_positions, by_width)(bits, wanted, in_.origin + begin, to);
    const auto kernel = entry(kernels_.pick, by_width);
    if (in_.move == nullptr && in_.stride == 1) return kernel(bits, wanted, in_.address(begin), to);
    with_chunk([&](std::byte* staged) {
      read_host(in_, begin * in_.stride, in_.stride, bits.count, staged);
      kernel(bits, wanted, staged, to);
    });
  }

  [[nodiscard]] std::int64_t run_alone(std::int64_t place) const {
    chunk_words words;
    for (std::int64_t begin = 0; begin < in_.size; begin += chunk_) {
      const kept_bits bits = mark(begin, in_.size, words);
      if (const std::int64_t wanted = room(place, bits.kept); wanted > 0 && writes_directly()) {
        pick(begin, bits, wanted, out_.address(place));
      } else if (wanted > 0) {
        with_chunk([&](std::byte* picked) {
          pick(begin, bits, wanted, picked);
          store(place, wanted, picked);
        });
      }
      place += bits.kept;
    }
    return place;
  }

  // A tile has been read before its turn, and so before any later tile can write over it.
  [[nodiscard]] std::int64_t run_in_tiles(std::int64_t next_place) const {
    const std::int64_t tile_size = tuning::selected_tile_bytes / width_;
    const bool only_counts = out_.size <= next_place;
    std::vector<aligned_bytes<cache_line>> scratch(static_cast<std::size_t>(
        only_counts ? 0 : how_.threads.count * tuning::selected_tile_bytes / cache_line));
    run_workers(how_.threads, divided_up(in_.size, tile_size), [&](tile_relay& relay, int number) {
      chunk_words words;
      std::byte* const picked = reinterpret_cast<std::byte*>(scratch.data()) +
                                (only_counts ? 0 : number * tuning::selected_tile_bytes);
      for (std::int64_t tile = relay.claim(); tile != no_tile; tile = relay.claim()) {
        const std::int64_t end = std::min(in_.size, (tile + 1) * tile_size);
        std::int64_t kept = 0;
        for (std::int64_t begin = tile * tile_size; begin < end; begin += chunk_) {
          const kept_bits bits = mark(begin, end, words);
          if (!only_counts && bits.kept > 0) pick(begin, bits, bits.kept, picked + kept * width_);
          kept += bits.kept;
        }
        std::int64_t place = 0;
        if (!relay.in_turn(tile, [&] { place = std::exchange(next_place, next_place + kept); }))
          break;
        // The next tile may be reading the last key.
        const bool is_unmoved = how_.call.is_in_place &&
                                how_.call.segments->kind == marked_by::keys && place + kept == end;
        if (!is_unmoved && room(place, kept) > 0) store(place, room(place, kept), picked);
      }
      how_.table.lines->finish_streaming();
    });
    return next_place;
  }

  void store(std::int64_t place, std::int64_t count, const std::byte* picked) const {
    if (!writes_directly() || !how_.exceeds_cache)
      return write_host(out_, place * out_.stride, out_.stride, count, picked);
    std::byte* const to = out_.address(place);
    const std::int64_t bytes = count * width_;
    const std::int64_t head = std::min(bytes, bytes_to_line(to));
    const std::int64_t tail = head + ((bytes - head) & -cache_line);
    std::copy(picked, picked + head, to);
    if (tail > head) how_.table.lines->stream_lines(picked + head, to + head, tail - head);
    std::copy(picked + tail, picked + bytes, to + tail);
  }

  const plan& how_;
  const operand& in_;
  const operand& out_;
  const compaction_table& kernels_;
  std::int64_t width_;
  std::int64_t chunk_;
  bool takes_marked_;
};

template <class Key>
void copy_keys(const operand& keys, const operand& out, const segment_list& some) {
  const strided<const Key> from{reinterpret_cast<const Key*>(keys.address()), keys.size,
                                keys.stride};
  const strided<Key> to{reinterpret_cast<Key*>(out.address(some.first * out.stride)), some.count,
                        out.stride};
  const std::int64_t* const positions = some.offsets;
#pragma GCC unroll 4
  for (std::int64_t k = 0; k < to.size; ++k) to[k] = from[positions[k]];
}

void store_keys(const operand& keys, const operand& out, segment_list some) {
  some.count = some.count_below(out.size);
  if (some.count == 0) return;
  if (out.move != nullptr)
    return write_host(out, some.first * out.stride, out.stride, some.count, some.offsets);
  with_type(keys.type, [&]<class T>() { copy_keys<bits_of<T>>(keys, out, some); });
}

void store_lengths(const plan& how, const segment_list& some) {
  std::array<std::int64_t, tuning::segments_at_once> lengths;
  for (std::int64_t k = 0; k < some.count; ++k)
    entry(lengths, k) = some.offsets[k + 1] - some.offsets[k];
  how.writer().write(some.first, some.count, reinterpret_cast<const std::byte*>(lengths.data()));
}

}  // namespace

void select(const plan& how) {
  const std::int64_t kept = selector(how, true).run(0);
  if (how.call.kind == job_kind::partition) (void)selector(how, false).run(kept);
  write_count(*how.call.count, kept);
}

void reduce_runs(const plan& how) {
  const job& call = how.call;
  const auto visit = [&](segment_list some) {
    store_keys(call.segments->marks, *call.keys_out, some);
    some.count = some.count_below(call.out.size);
    if (some.count == 0) return;
    // The only input with no memory is the ones of run_lengths.
    call.in.place == memory_kind::none ? store_lengths(how, some) : reduce_segments(how, some);
  };
  write_count(*call.count, share_segments(how.threads, *call.segments, visit));
}

}  // namespace upsweep::detail
