// The threaded path for users' operators and types, compiled in the user's own file.
#pragma once

#include "upsweep/backend/cpu/tiles.hpp"
#include "upsweep/core/backend.hpp"
#include "upsweep/core/overlap.hpp"

namespace upsweep::detail {

struct no_output {};

template <class In, class Out, class Arithmetic>
struct generic_line {
  using state = typename Arithmetic::state;
  using carry_type = carry_for<Arithmetic>;

  static constexpr std::int64_t tile_size =
      Arithmetic::ordered
          ? (sizeof(state) <= tuning::widest_in_long_tile ? radix * radix * radix : radix * radix)
          : std::max<std::int64_t>(128, std::bit_floor(tuning::generic_tile_bytes / sizeof(state)));

  // A cheap operator's latency sets the pace. Combining neighbours first halves the chain, for
  // one more call in four. Up to a run's length it stays the plain loop.
  static constexpr bool takes_pairs =
      !Arithmetic::ordered && std::is_trivially_copyable_v<state> && sizeof(state) <= 32;

  const In& in;
  const Out& out;
  scan_kind kind;
  const Arithmetic& combine;

  void reduce(std::int64_t i, std::int64_t count, carry_type& before) const {
    if constexpr (is_a<In, flattened>) {
      // Row by row, which spares a division for each element.
      for_each_row(in.array, i, count,
                   [&](std::int64_t place, std::int64_t stride, std::int64_t length) {
                     const strided<const typename In::value_type> all{in.data, 0, 1};
                     reduce_runs(window<decltype(all)>{all, place - i * stride, length, stride}, i,
                                 length, before);
                     i += length;
                   });
    } else {
      const local_copy<In> from = in;
      reduce_runs(from, i, count, before);
    }
  }

  void scan(std::int64_t begin, std::int64_t count, carry_type& before) const {
    scan_runs<false>(begin, count, before, 0, before);
  }

  void flush() const {}

  // As a worker for scan_tiles, it keeps nothing and reads each tile again from cache.
  state exchange(std::int64_t held, carry_type& before, std::int64_t next) const {
    carry_type total;
    if (held == no_tile) {
      reduce(next, tile_size, total);
    } else {
      scan_runs<true>(held, tile_size, before, next - held, total);
    }
    return total.prefix(combine);
  }

  void finish(std::int64_t held, carry_type& before) const { scan(held, tile_size, before); }

 private:
  // A run is a stretch over which only level 0 of the carry changes.
  static std::int64_t run_length(std::int64_t left, const carry_type& before) {
    return Arithmetic::ordered ? std::min(left, radix - before.position() % radix) : left;
  }

  UPSWEEP_INLINE void reduce_runs(const auto& from, std::int64_t i, std::int64_t count,
                                  carry_type& before) const {
    const auto element = [&](std::int64_t at) { return combine.lift(from[at], at); };
    for (const std::int64_t last = i + count; i < last;) {
      const std::int64_t length = run_length(last - i, before);
      const std::int64_t end = i + length;
      state run = before.joined(0, element(i), combine);
      if constexpr (takes_pairs) {
        for (; length > radix && i + 2 < end; i += 2)
          run = combine(run, combine(element(i + 1), element(i + 2)));
      }
      while (++i < end) run = combine(run, element(i));
      before.advance(0, std::move(run), length, combine);
    }
  }

  void prefetch([[maybe_unused]] std::int64_t i) const {
    if constexpr (is_a<In, strided>)
      prefetch_address<1>(detail::address_of(in[i]) + tuning::generic_lead);
  }

  // With `Total`, the same loop folds the elements `ahead` further on into `total`, so that the
  // two chains of operator calls overlap.
  template <bool Total>
  void scan_runs(std::int64_t i, std::int64_t count, carry_type& before, std::int64_t ahead,
                 carry_type& total) const {
    const local_copy<In> from = in;
    const local_copy<Out> to = out;
    const auto put = [&](typename Arithmetic::result value) {
      to[i] = detail::convert<typename Out::value_type>(std::move(value));
    };
    const bool exclusive = kind == scan_kind::exclusive;
    const auto element = [&](std::int64_t at) { return combine.lift(from[at], at); };
    for (const std::int64_t last = i + count; i < last;) {
      const std::int64_t length = run_length(last - i, before);
      std::array<const state*, max_levels> outer;
      std::size_t outer_count = 0;
      for (int k = 1; k < before.depth(); ++k) {
        if (const auto& level = before.level(k)) outer[outer_count++] = &*level;
      }
      const auto write = [&](state value) {
        for (std::size_t k = 0; Arithmetic::ordered && k < outer_count; ++k)
          value = combine(*outer[k], value);
        put(combine.lower(std::move(value)));
      };

      state run = before.joined(0, element(i), combine);
      state later = Total ? total.joined(0, element(i + ahead), combine) : run;
      exclusive ? put(result_so_far(before, combine)) : write(run);
      const std::int64_t end = i + length;
      if constexpr (takes_pairs) {
        while (length > radix && i + 2 < end) {
          const state first = element(++i);
          const state pair = combine(first, element(i + 1));
          const state middle = combine(run, first);
          write(exclusive ? run : middle);
          run = combine(run, pair);
          ++i;
          write(exclusive ? middle : run);
          if constexpr (Total) {
            prefetch(i + ahead);
            later = combine(later, combine(element(i + ahead - 1), element(i + ahead)));
          }
        }
      }
      while (++i < end) {
        const state next = element(i);  // read first: out[i] may be in[i]
        if (exclusive) write(run);
        run = combine(run, next);
        if (!exclusive) write(run);
        if constexpr (Total) {
          prefetch(i + ahead);
          later = combine(later, element(i + ahead));
        }
      }
      before.advance(0, std::move(run), length, combine);
      if constexpr (Total) total.advance(0, std::move(later), length, combine);
    }
  }
};

template <class Arithmetic>
team generic_threads(team wanted, std::int64_t count) {
  constexpr auto bytes = std::int64_t{sizeof(typename Arithmetic::state)};
  return bytes > tuning::widest_threaded_state ? team{} : threads_for(wanted, count, bytes);
}

// Whether a scan is shared by scan_split. An operator of the user's sets the pace, not memory.
template <class In, class Out>
bool splits_once(team threads, [[maybe_unused]] const In& in, [[maybe_unused]] const Out& out) {
  if constexpr (is_a<In, strided> && is_a<Out, strided>) {
    return threads.count == 2 && static_cast<const void*>(in.data) != out.data;
  } else {
    return false;
  }
}

template <class In, class Out, class Arithmetic>
void generic_scan(team wanted, const In& in, const Out& out, scan_kind kind,
                  const Arithmetic& arithmetic, carry_for<Arithmetic>& before) {
  using line_type = generic_line<In, Out, Arithmetic>;
  const line_type line{in, out, kind, arithmetic};
  const team threads = generic_threads<Arithmetic>(wanted, in.size);
  if (threads.is_alone()) return line.scan(0, in.size, before);
  if (detail::splits_once(threads, in, out)) {
    struct alignas(cache_line) worker {
      const line_type& group;
      carry_for<Arithmetic> before{};
    };
    std::vector<worker> both(2, worker{line});
    return detail::scan_split(threads, in.size, radix, before, both[0], both[1]);
  }
  detail::scan_tiles(threads, line, in.size, line_type::tile_size, before,
                     [&](int /*number*/) { return line; });
}

template <class In, class Arithmetic>
void generic_reduce(team wanted, const In& in, const Arithmetic& arithmetic,
                    carry_for<Arithmetic>& before) {
  using line_type = generic_line<In, no_output, Arithmetic>;
  const no_output out;
  const line_type line{in, out, scan_kind::inclusive, arithmetic};
  const team threads = generic_threads<Arithmetic>(wanted, in.size);
  if (threads.is_alone()) return line.reduce(0, in.size, before);
  detail::reduce_tiles(
      threads, [&](int /*number*/) { return line; }, in.size, line_type::tile_size, before);
}

}  // namespace upsweep::detail
