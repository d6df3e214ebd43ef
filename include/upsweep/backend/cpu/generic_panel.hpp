// Neighbouring lines under users' operators and types. They go down the axis a row at a time, in
// loops that the user's compiler can vectorise.
#pragma once

#include "upsweep/backend/cpu/generic.hpp"
#include "upsweep/backend/cpu/groups.hpp"

namespace upsweep::detail {

// As `carry` is for one line, with a row of states for each level.
template <class Arithmetic>
class row_carry {
  using line_carry = carry_for<Arithmetic>;
  using line_state = typename Arithmetic::state;

 public:
  // Wrapped, since a vector would pack `bool`s.
  struct cell {
    line_state value;
  };
  using state = std::vector<cell>;

  row_carry() = default;
  // A copy has the same room, so that nothing is allocated once output has been written.
  row_carry(const row_carry& other) { *this = other; }
  row_carry& operator=(const row_carry& other) {
    if (this == &other) return *this;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      levels_[k].reserve(other.levels_[k].capacity());
      levels_[k] = other.levels_[k];
    }
    position_ = other.position_, from_ = other.from_;
    return *this;
  }
  ~row_carry() = default;

  // `from` holds an init, or is null.
  void start(const line_carry* from, std::int64_t lines, std::int64_t length) {
    from_ = from, position_ = 0;
    for (state& level : levels_) {
      level.clear();
      if (length > 0) level.reserve(static_cast<std::size_t>(lines));
      length >>= radix_bits;
    }
  }

  [[nodiscard]] std::int64_t position() const { return position_; }
  [[nodiscard]] state& level(int k) { return levels_[static_cast<std::size_t>(k)]; }
  [[nodiscard]] std::int64_t gap_to_block(std::int64_t size) const {
    return from_ != nullptr ? from_->gap_to_block(size) : 0;
  }

  // The first of a run, with any init folded in.
  [[nodiscard]] line_state opened(line_state first, const Arithmetic& op) const {
    return position_ == 0 && from_ != nullptr ? from_->joined(0, std::move(first), op) : first;
  }

  // Level k has taken `count` more rows. A full level moves up as one block of the next.
  void advance(int k, std::int64_t count, const Arithmetic& op) {
    position_ += count;
    for (; Arithmetic::ordered && (position_ >> (radix_bits * k)) % radix == 0; ++k) {
      fold_into(level(k + 1), level(k), op);
      level(k).clear();
    }
  }

  void append(state&& totals, std::int64_t count, const Arithmetic& op) {
    const int k =
        Arithmetic::ordered ? std::countr_zero(static_cast<std::uint64_t>(count)) / radix_bits : 0;
    for (cell& total : totals) total.value = opened(std::move(total.value), op);
    fold_into(level(k), totals, op);
    advance(k, count, op);
  }

  // With the levels from `k` up applied.
  [[nodiscard]] line_state finished(int k, std::size_t line, line_state value,
                                    const Arithmetic& op) const {
    for (; Arithmetic::ordered && position_ >> (radix_bits * k) > 0; ++k) {
      const state& outer = levels_[static_cast<std::size_t>(k)];
      if (!outer.empty()) value = op(outer[line].value, value);
    }
    return value;
  }

  // Of one line, from the levels from `k` up, which are not all empty.
  [[nodiscard]] line_state total(std::size_t line, const Arithmetic& op, std::size_t k = 0) const {
    while (Arithmetic::ordered && levels_[k].empty()) ++k;
    return finished(static_cast<int>(k) + 1, line, levels_[k][line].value, op);
  }

  // Of one whole block.
  [[nodiscard]] state& prefix(const Arithmetic& /*op*/) {
    return *std::ranges::find_if(levels_, [](const state& row) { return !row.empty(); });
  }

 private:
  static void fold_into(state& outer, state& row, const Arithmetic& op) {
    if (outer.empty()) return outer.swap(row);
    for (std::size_t k = 0; k < row.size(); ++k) outer[k].value = op(outer[k].value, row[k].value);
  }

  std::array<state, Arithmetic::ordered ? max_levels : 1> levels_;
  std::int64_t position_ = 0;
  const line_carry* from_ = nullptr;
};

// A `Group` (groups.hpp).
template <class In, class Out, class Arithmetic>
class generic_panel {
  using state = typename Arithmetic::state;
  using output = typename Out::value_type;
  using cell = typename row_carry<Arithmetic>::cell;

 public:
  using carry_type = row_carry<Arithmetic>;

  const Arithmetic& combine;

  generic_panel(const In& in, const Out& out, batch_axis across, scan_kind kind,
                const Arithmetic& arithmetic, const carry_for<Arithmetic>& start)
      : combine(arithmetic), in_(in), out_(out), across_(across), kind_(kind), start_(start) {}

  void rebase(const line_group& group) { group_ = group; }
  void flush() const {}
  [[nodiscard]] std::int64_t step() const { return radix; }
  void restart(carry_type& running) const { running.start(&start_, group_.lines, in_.size); }
  void clear(carry_type& running) const { running.start(nullptr, group_.lines, in_.size); }

  void scan(std::int64_t begin, std::int64_t count, carry_type& before) const {
    kind_ == scan_kind::exclusive ? take<writing::earlier>(begin, count, before)
                                  : take<writing::latest>(begin, count, before);
  }
  void reduce(std::int64_t begin, std::int64_t count, carry_type& before) const {
    take<writing::nothing>(begin, count, before);
  }

  void store(carry_type& totals) const {
    const local_copy<Out> out = out_;
    const std::int64_t first = group_.first.out;
    const std::int64_t stride = across_.out_stride;
    for (std::int64_t k = 0, lines = group_.lines; k < lines; ++k) {
      out.at_offset(first + k * stride) = detail::reduction_output_as<output>(
          combine.lower(totals.total(static_cast<std::size_t>(k), combine)));
    }
  }

 private:
  enum class writing : std::uint8_t { nothing, latest, earlier };

  template <writing Writes>
  void take(std::int64_t row, std::int64_t count, carry_type& before) const {
    const bool is_dense =
        across_.in_stride == 1 && (Writes == writing::nothing || across_.out_stride == 1);
    for (const std::int64_t last = row + count; row < last;) {
      const std::int64_t rows = Arithmetic::ordered
                                    ? std::min(last - row, radix - before.position() % radix)
                                    : last - row;
      const std::int64_t opening = before.level(0).empty() ? 1 : 0;
      if (opening != 0) open_run<Writes>(row, before);
      is_dense
          ? take_rows<Writes, true>(row + opening, row + rows, before.level(0).data(), before)
          : take_rows<Writes, false>(row + opening, row + rows, before.level(0).data(), before);
      before.advance(0, rows, combine);
      row += rows;
    }
  }

  template <writing Writes>
  void open_run(std::int64_t row, carry_type& before) const {
    const local_copy<In> in = in_;
    const local_copy<Out> out = out_;
    const std::int64_t from = group_.first.in + row * in.stride;
    const std::int64_t to = group_.first.out + row * out.stride;
    const batch_axis across = across_;
    const std::int64_t lines = group_.lines;
    const auto first_of = [&](std::int64_t k) {
      return cell{
          before.opened(combine.lift(in.at_offset(from + k * across.in_stride), row), combine)};
    };
    std::vector<cell>& runs = before.level(0);
    runs.assign(static_cast<std::size_t>(lines), first_of(0));
    for (std::int64_t k = 1; k < lines; ++k) runs[static_cast<std::size_t>(k)] = first_of(k);
    for (std::int64_t k = 0; Writes != writing::nothing && k < lines; ++k) {
      const auto line = static_cast<std::size_t>(k);
      const auto result = [&] {
        if constexpr (Writes == writing::earlier) {
          if (!Arithmetic::ordered || before.position() == 0) return result_so_far(start_, combine);
          return combine.lower(before.total(line, combine, 1));
        } else {
          return combine.lower(before.finished(1, line, runs[line].value, combine));
        }
      };
      if constexpr (Writes != writing::nothing)
        out.at_offset(to + k * across.out_stride) = detail::convert<output>(result());
    }
  }

  template <writing Writes, bool IsDense>
  void take_rows(std::int64_t row, std::int64_t end, cell* __restrict runs,
                 const carry_type& before) const {
    const local_copy<In> in = in_;
    const local_copy<Out> out = out_;
    const std::int64_t in_step = IsDense ? 1 : across_.in_stride;
    const std::int64_t out_step = IsDense ? 1 : across_.out_stride;
    const line_group group = group_;
    for (; row < end; ++row) {
      const std::int64_t from = group.first.in + row * in.stride;
      const std::int64_t to = group.first.out + row * out.stride;
      for (std::int64_t k = 0; k < group.lines; ++k) {
        state next = combine(runs[k].value, combine.lift(in.at_offset(from + k * in_step), row));
        if constexpr (Writes != writing::nothing) {
          out.at_offset(to + k * out_step) = detail::convert<output>(combine.lower(
              before.finished(1, static_cast<std::size_t>(k),
                              Writes == writing::latest ? next : runs[k].value, combine)));
        }
        runs[k].value = std::move(next);
      }
    }
  }

  const In& in_;
  const Out& out_;
  batch_axis across_;
  scan_kind kind_;
  const carry_for<Arithmetic>& start_;
  line_group group_{};
};

}  // namespace upsweep::detail
