// Neighbouring lines in the lanes of vectors: the schedule for a strided axis.

#include "cpu/row_carries.hpp"
#include "cpu/rows.hpp"
#include "cpu/schedules.hpp"
#include "cpu/stretches.hpp"

namespace upsweep::detail {
namespace {

// Rows that share cache lines are one stream, which the processor follows by itself.
bool prefetches_rows(const plan& how, std::int64_t stride) {
  return how.exceeds_cache && magnitude(stride) * how.read_type().width >= cache_line;
}

// A `Group` (groups.hpp). `Rule` is a row_fold or a row_search.
template <class Rule, class Carry>
class panel {
 public:
  using carry_type = Carry;

  const Rule& combine;

  panel(const plan& how, const group_plan& groups, const Rule& rule)
      : combine(rule),
        how_(how),
        across_(groups.across()),
        width_(how.width()),
        is_shared_(groups.shares_each_group()),
        rereads_(is_shared_ && !groups.splits_once),
        tile_rows_(groups.tile_rows()),
        in_(how.reader(true)),
        out_(how.writer()),
        queue_(how.queue()) {}

  void rebase(const line_group& group) {
    group_ = group;
    first_row_ = group.first.in;
    // Narrow rows take a double turn, which halves what the calls cost.
    const std::int64_t fitting = 2 * columns_at_once_ / group.lines;
    rows_at_once_ = static_cast<std::int64_t>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(fitting, 1, chunk_size))));
    lead_rows_ = lead_columns_ / group.lines;
  }

  void flush() { queue_.flush(); }
  [[nodiscard]] std::int64_t step() const {
    return std::min(rows_at_once_ * tuning::rows_at_once, tile_rows_);
  }
  void restart(Carry& running) const {
    running.start(combine, group_.lines, how_.call.in.size, true);
  }

  void clear(Carry& running) const {
    running.start(combine, group_.lines, how_.call.in.size, false);
  }

  void reduce(std::int64_t begin, std::int64_t count, Carry& before) {
    if (!before.is_started()) clear(before);
    if (how_.call.in.shape == nullptr) return reduce_rows(begin, count, before);
    for_each_row(*how_.call.in.shape, begin, count,
                 [&](std::int64_t place, std::int64_t stride, std::int64_t rows) {
                   first_row_ = group_.first.in + place - begin * stride, row_stride_ = stride;
                   reduce_rows(std::exchange(begin, begin + rows), rows, before);
                 });
  }

  void scan(std::int64_t begin, std::int64_t count, Carry& before) {
    const std::int64_t stride = how_.call.out.stride;
    const auto direct = [&](std::int64_t row, std::int64_t rows) {
      row_block block = direct_block(row, rows);
      block.out = out_.place(group_.first.out + row * stride), block.out_pitch = stride;
      return block;
    };
    if (streams_rows()) {
      return for_each_stretch_of_rows(
          begin, count, radix, before, [&](std::int64_t row, std::int64_t rows) {
            combine.kernels.stream_columns(direct(row, rows), before.from(), before.levels(0));
          });
    }
    if (reads_directly_ && out_.is_unconverted() && across_.out_stride == 1 && !queue_.streams()) {
      combine.reading.scan_columns(direct(begin, count), before.from(), before.levels(0));
      return before.advance(count);
    }
    for_each_block(begin, count, how_.exceeds_cache && !rereads_, before,
                   [&](row_block block, std::int64_t row, std::int64_t column) {
                     const row_place place{
                         group_.first.out + row * stride + column * across_.out_stride, stride,
                         across_.out_stride, block.rows, block.columns};
                     make_rows(queue_, place, [&](std::byte* to) {
                       block.out = to, block.out_pitch = block.columns;
                       combine.reading.scan_columns(block, before.from(), before.levels(column));
                     });
                   });
  }

  void store(Carry& totals) {
    for_each_stretch_of_columns(chunk_size / 2, [&](std::int64_t column, std::int64_t columns) {
      totals.write_results(
          column, columns,
          queue_.room(group_.first.out + column * across_.out_stride, across_.out_stride), combine);
      queue_.commit(columns);
    });
  }

 private:
  void reduce_rows(std::int64_t begin, std::int64_t count, Carry& before) {
    const auto take = [&](const row_block& block, std::int64_t row, std::int64_t column) {
      before.take(block, row, column, combine);
    };
    if (!reads_directly_) return for_each_block(begin, count, how_.exceeds_cache, before, take);
    if constexpr (std::same_as<Rule, row_fold>) {
      take(direct_block(begin, count), begin, 0);
      before.advance(count);
    } else {
      for_each_stretch_of_rows(begin, count, step(), before,
                               [&](std::int64_t row, std::int64_t rows) {
                                 if (how_.exceeds_cache && rows_at_once_ > 1)
                                   prefetch_after(row, 0, rows, group_.lines);
                                 take(direct_block(row, rows), row, 0);
                               });
    }
  }

  [[nodiscard]] row_block direct_block(std::int64_t row, std::int64_t rows) const {
    return {in_.place(first_row_ + row * row_stride_), row_stride_, nullptr, 0, rows, group_.lines,
            prefetches_rows(how_, row_stride_)};
  }

  // The other kernels lay a carry out differently, so this holds for a whole panel or not at all.
  [[nodiscard]] bool streams_rows() const {
    return !is_shared_ && group_.lines * width_ >= tuning::narrowest_streamed_row &&
           combine.reading.stream_columns != nullptr && reads_directly_ &&
           across_.out_stride == 1 && how_.call.out.stride * width_ % cache_line == 0 &&
           queue_.streams();
  }

  // The last takes what would be too little to fill a vector.
  template <class Visit>
  void for_each_stretch_of_columns(std::int64_t most, const Visit& visit) const {
    for (std::int64_t column = 0, columns = 0; column < group_.lines; column += columns) {
      const std::int64_t left = group_.lines - column;
      columns = left < most + widest_vector_bytes ? left : most;
      visit(column, columns);
    }
  }

  [[nodiscard]] row_place input_at(std::int64_t row, std::int64_t column, std::int64_t rows,
                                   std::int64_t columns) const {
    return {first_row_ + row * row_stride_ + column * across_.in_stride, row_stride_,
            across_.in_stride, rows, columns};
  }

  // Asks for the block that comes a few after this one.
  void prefetch_after(std::int64_t row, std::int64_t column, std::int64_t rows,
                      std::int64_t columns) {
    if (lead_rows_ > 0) {
      row += std::max(lead_rows_, rows);
    } else if (column += lead_columns_; column >= group_.lines) {
      column -= group_.lines;
      row += rows;
    }
    if (row + rows <= how_.call.in.size) in_.prefetch_rows(input_at(row, column, rows, columns));
  }

  // Up to `most` rows, a power of two. Up to 32, none crosses the end of a run.
  template <class Visit>
  void for_each_stretch_of_rows(std::int64_t row, std::int64_t count, std::int64_t most,
                                Carry& before, const Visit& visit) {
    for (const std::int64_t end = row + count; row < end;) {
      const std::int64_t rows = std::min(end - row, most - (row & (most - 1)));
      visit(row, rows);
      before.advance(rows);
      row += rows;
    }
  }

  // Blocks of about one turn of reading.
  template <class Visit>
  void for_each_block(std::int64_t begin, std::int64_t count, bool prefetches, Carry& before,
                      const Visit& visit) {
    chunk_buffer spare;
    for_each_stretch_of_rows(
        begin, count, rows_at_once_, before, [&](std::int64_t row, std::int64_t rows) {
          for_each_stretch_of_columns(
              columns_at_once_, [&](std::int64_t column, std::int64_t columns) {
                if (prefetches && across_.in_stride == 1)
                  prefetch_after(row, column, rows, columns);
                if (reads_directly_) {
                  return visit({in_.place(input_at(row, column, rows, columns).origin), row_stride_,
                                nullptr, 0, rows, columns},
                               row, column);
                }
                in_.copy_rows(input_at(row, column, rows, columns), spare.bytes.data(), columns);
                visit({spare.bytes.data(), columns, nullptr, 0, rows, columns}, row, column);
              });
        });
  }

  const plan& how_;
  batch_axis across_;
  std::int64_t width_;
  bool is_shared_;
  bool rereads_;  // so a scan finds its rows in cache
  std::int64_t tile_rows_;
  number_reader in_;
  number_writer out_;
  output_queue queue_;
  bool reads_directly_ = in_.is_unconverted() && across_.in_stride == 1;
  line_group group_{};
  // Where row 0 would be, for the rows in hand. A line over several axes has them in stretches.
  std::int64_t first_row_ = 0;
  std::int64_t row_stride_ = how_.call.in.stride;
  std::int64_t rows_at_once_ = 1;
  std::int64_t columns_at_once_ =
      std::min((how_.exceeds_cache ? 1 : 4) * tuning::turn_bytes / width_, chunk_size / 2);
  std::int64_t lead_columns_ = tuning::turn_lead / width_;
  std::int64_t lead_rows_ = 0;
};

template <group_work Work>
void fold_panels(const plan& how, const group_plan& groups) {
  const row_fold fold{*how.batch_kernels(true), *how.batch_kernels(), how.width(),
                      how.is_real_sum_or_product(), how.start()};
  run_groups<Work>(groups, [&] { return panel<row_fold, fold_carry>(how, groups, fold); });
}

}  // namespace

bool run_whole_panels(const plan& how, int axis) {
  const job& call = how.call;
  const line_batch& batch = *call.batch;
  const batch_axis& across = batch.axes[axis];
  const number_reader in = how.reader(true);
  const number_writer out = how.writer();
  const std::int64_t bytes = across.extent * call.in.size * how.width();
  // Carries lie on the stack, so wide rows in cache go in parts.
  const std::int64_t room = tuning::whole_panel_carry_bytes >>
                            std::countr_zero(static_cast<std::uint64_t>(how.width())) >>
                            std::bit_width(static_cast<std::uint64_t>(
                                levels_for(call.in.size, how.is_real_sum_or_product()) - 1));
  if (call.is_search() || call.in.shape != nullptr || !in.is_unconverted() ||
      !out.is_unconverted() || across.in_stride != 1 || across.out_stride != 1 ||
      (across.extent > room && how.exceeds_cache) ||
      (how.streams() && bytes > tuning::whole_panel_carry_bytes))
    return false;
  line_batch layers;
  for (int k = 0; k < batch.rank; ++k) {
    if (k != axis) layers.append(batch.axes[k]);
  }
  if (layers.rank == 0) layers.append({1, 0, 0});
  if (!how.threads.is_alone() && layers.count() < tuning::groups_per_thread * how.threads.count)
    return false;

  const batch_kernels& kernels = *how.batch_kernels(true);
  const auto kernel = call.is_scan() ? kernels.scan_columns : kernels.reduce_columns;
  const line_start from = how.start();
  const batch_axis next = layers.axes[layers.rank - 1];
  const auto take = [&](line_offsets first, std::int64_t count) {
    alignas(cache_line) std::array<std::byte, tuning::whole_panel_carry_bytes> levels;
    for (std::int64_t done = 0, columns = 0; done < across.extent; done += columns) {
      columns = across.extent - done <= room ? across.extent - done : room / 2;
      kernel({in.place(first.in + done), call.in.stride, out.place(first.out + done),
              call.out.stride, call.in.size, columns, prefetches_rows(how, call.in.stride), count,
              next.in_stride, next.out_stride},
             from, {levels.data(), (columns + widest_vector_bytes - 1) & -widest_vector_bytes, 0});
    }
  };
  for_each_stretch(layers, layers.rank - 1, how.threads, bytes, take);
  return true;
}

void fill_panels(const plan& how, const group_plan& groups) {
  const job& call = how.call;
  const std::uint64_t start = *static_cast<const word_carry*>(call.before)->level(0);
  share_groups(groups, [&](int /*number*/, std::int64_t first, std::int64_t last) {
    for (std::int64_t index = first; index < last; ++index) {
      const line_group group = groups.group(index);
      how.table.gaps->of(how.accumulator)
          .fill_columns(
              {call.in.address(group.first.in), call.in.stride, call.out.address(group.first.out),
               call.out.stride, call.in.size, group.lines},
              start);
    }
  });
}

void run_panels(const plan& how, const group_plan& groups) {
  if (how.call.is_scan()) return fold_panels<group_work::scan>(how, groups);
  if (!how.call.is_search()) return fold_panels<group_work::reduce>(how, groups);
  const row_search search{
      *how.batch_kernels(), how.width(), how.lanes(), how.kernels<search_carry>().combine,
      how.width() == 4 ? how.table.converter_for(type_of<std::int32_t>, type_of<std::int64_t>)
                       : converter_for(type_of<std::int64_t>, type_of<std::int64_t>)};
  run_groups<group_work::reduce>(
      groups, [&] { return panel<row_search, row_search_carry>(how, groups, search); });
}

}  // namespace upsweep::detail
