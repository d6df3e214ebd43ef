// Reduces or searches any one line of a job's input.
#pragma once

#include <atomic>

#include "cpu/lists.hpp"
#include "cpu/plan.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {

template <class Carry>
class line_reducer {
  static constexpr bool searches = std::same_as<Carry, search_carry>;
  // A search takes the extreme of each tile at full speed, then looks for it in the best tile.
  using total_carry = std::conditional_t<searches, word_carry, Carry>;

 public:
  explicit line_reducer(const plan& how)
      : how_(how), kernels_(how.kernels<total_carry>(true)), in_(how.reader(true)) {}

  void take(std::int64_t origin, std::int64_t count, team most_threads, Carry& before) {
    in_.rebase(origin, in_.stride());
    final_from_.store(count, std::memory_order_relaxed);
    if constexpr (searches) {
      if (count > 0) search(count, most_threads, before);
    } else {
      share(count, most_threads, kernels_.combine, before,
            [&](std::int64_t begin, std::int64_t length, Carry& total) {
              reduce_unless_final(begin, length, total);
            });
    }
  }

 private:
  template <class Reduce, class Combine>
  struct reducing_line {
    const Reduce& reduce;
    Combine combine;
  };

  // A band of a transposed array should be a small part of a tile.
  [[nodiscard]] std::int64_t tile_size(std::int64_t count) const {
    const std::int64_t tile =
        Carry::ordered ? kernels_.tile_size : tuning::reduced_tile_bytes / in_.result_width();
    return is_turned() && count >= tuning::shares_per_thread * radix * tile ? radix * tile : tile;
  }

  template <class Combine, class Reduce>
  void share(std::int64_t count, team most_threads, Combine combine, Carry& before,
             const Reduce& reduce) {
    const team threads = threads_for(most_threads, count, in_.result_width());
    if (threads.is_alone() || starts_final()) return reduce(0, count, before);
    const auto line_for = [&](int /*number*/) {
      return reducing_line<Reduce, Combine>{reduce, combine};
    };
    reduce_tiles(threads, line_for, count, tile_size(count), before);
  }

  // If so, no thread need wake.
  bool starts_final() {
    if (kernels_.is_final == nullptr) return false;
    total_carry first;
    reduce_unless_final(0, tuning::first_look_bytes / in_.result_width(), first);
    return final_from_ == 0;
  }

  void reduce_unless_final(std::int64_t begin, std::int64_t count, total_carry& total) {
    if constexpr (!Carry::ordered) {
      if (kernels_.is_final != nullptr && count > 0) {
        if (begin > final_from_.load(std::memory_order_relaxed))
          return total.append(kernels_.final_word, count, kernels_.combine);
        word_carry own;
        reduce(begin, count, own);
        // Any stretch that holds a final value will do, so threads may race here.
        if (kernels_.is_final(*own.level(0))) final_from_.store(begin, std::memory_order_relaxed);
        return total.append(*own.level(0), count, kernels_.combine);
      }
    }
    reduce(begin, count, total);
  }

  // Whether rows of the line lie closer than their own elements.
  [[nodiscard]] bool is_turned() const {
    const layout* const shape = how_.call.in.shape;
    return shape != nullptr &&
           lies_across(shape->axes[shape->rank - 1].stride, shape->axes[shape->rank - 2].stride);
  }

  void reduce(std::int64_t begin, std::int64_t count, total_carry& total) const {
    const layout* const shape = how_.call.in.shape;
    if (shape == nullptr || count <= chunk_size)
      return reduce_stretch(kernels_, in_, begin, count, total);
    if (is_turned()) return reduce_in_bands(begin, count, total);
    if constexpr (!Carry::ordered) {
      const dimension row = shape->axes[shape->rank - 1];
      if (in_.is_unconverted() && row.stride == 1 && row.extent >= how_.lanes() &&
          shape->axes[shape->rank - 2].stride >= 0 && !how_.is_real_sum_or_product() &&
          how_.batch_kernels() != nullptr)
        return reduce_in_rows(begin, count, total);
    }
    reduce_stretch(kernels_, in_, begin, count, total);
  }

  // Enough rows at a time are transposed to repay the visit to each page.
  [[gnu::noinline]] void reduce_in_bands(std::int64_t begin, std::int64_t count,
                                         total_carry& total) const {
    const layout& shape = *how_.call.in.shape;
    const std::int64_t width = in_.result_width();
    const std::int64_t length = shape.axes[shape.rank - 1].extent;
    const std::int64_t rows = std::min(std::max(4 * cache_line / width, 4 * chunk_size / length),
                                       tuning::most_band_bytes / width / length);
    if (rows < 2) return reduce_stretch(kernels_, in_, begin, count, total);
    std::vector<aligned_bytes<cache_line>> band(
        static_cast<std::size_t>(std::min(rows * length, count) * width / cache_line + 1));
    auto* const numbers = reinterpret_cast<std::byte*>(band.data());
    for (const std::int64_t end = begin + count; begin < end;) {
      const std::int64_t taken = std::min(end - begin, rows * length - begin % length);
      in_.copy(begin, taken, numbers);
      kernels_.reduce(numbers, taken, total);
      begin += taken;
    }
  }

  [[gnu::noinline]] void reduce_in_rows(std::int64_t begin, std::int64_t count,
                                        word_carry& total) const {
    const batch_kernels& listed = *how_.batch_kernels(true);
    const line_start nothing{listed.neutral(), 0, false};
    std::array<std::uint64_t, tuning::rows_listed_at_once> results;
    for_each_block(*how_.call.in.shape, begin, count, [&](const row_place& place) {
      const std::byte* const first = in_.place(in_.offset(0) + place.origin);
      if (place.rows == 1) return kernels_.reduce(first, place.columns, total);
      word_carry rows;
      list_rows(first, place.row_stride, place.rows, place.columns, in_.result_width(),
                how_.exceeds_cache, [&](std::int64_t /*done*/, const line_list& lines) {
                  listed.reduce_listed(lines, nothing, results.data());
                  how_.kernels<word_carry>().reduce(results.data(), lines.count, rows);
                });
      total.append(*rows.level(0), place.rows * place.columns, kernels_.combine);
    });
  }

  void search(std::int64_t count, team most_threads, search_carry& before) {
    const auto better = how_.kernels<search_carry>().combine;
    const std::int64_t tile =
        tuning::searched_tile_bytes / in_.result_width() * (is_turned() ? radix : 1);
    search_carry all;
    share(count, most_threads, better, all,
          [&](std::int64_t begin, std::int64_t left, search_carry& total) {
            for (; left > 0; begin += tile, left -= tile) {
              word_carry extreme;
              const bool is_past = begin > final_from_.load(std::memory_order_relaxed);
              reduce_unless_final(begin, is_past ? left : std::min(tile, left), extreme);
              total.append({0, extreme.position(), *extreme.level(0)}, extreme.position(), better);
              if (is_past) break;
            }
          });

    const search_state best = *all.level(0);
    const auto find = entry(how_.table.any_grouping->find, how_.accumulator.index);
    chunk_buffer spare;
    const std::int64_t step = in_.direct() ? tile : chunk_size;
    for (std::int64_t at = best.index; at < count; at += step) {
      const std::int64_t length = std::min(step, count - at);
      const std::int64_t found = find(in_.read(at, length, spare.bytes.data()), length, best.value);
      if (found < length) return before.append({at + found, count, best.value}, count, better);
    }
    refuse(how_.call.op == operator_index<maximum> ? "argmax" : "argmin",
           "in changed between two reads; a mapped function must be pure");
  }

  const plan& how_;
  const kernel_set<total_carry>& kernels_;
  number_reader in_;
  std::atomic<std::int64_t> final_from_{0};  // a stretch that starts here holds a final value
};

}  // namespace upsweep::detail
