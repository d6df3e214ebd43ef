// A piece of a longer line, which `scanner` and `distributed` scan behind any carry.
//
// Hosts take any carry as it is. A device takes only an init, which is all that free grouping
// needs. In the order, the host scans a piece's ragged ends itself and works out the carry of each
// whole block between them. For that, a back end on a device adds these, all of which wait:
//
//   wait(call, where)
//   copy_to_host(where, in, results, arithmetic)       each element, as an accumulator
//   copy_from_host(where, results, out, arithmetic)    each of them, as an output
//   total_blocks(where, in, states, arithmetic)        `in` is whole blocks
//   scan_blocks(where, in, out, kind, arithmetic, block_carries)
#pragma once

#include "upsweep/core/backend.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/core/summary.hpp"

namespace upsweep::detail {

inline void check_length(const char* call, std::int64_t before, std::int64_t more) {
  if (more > highest<std::int64_t> - before)
    refuse(call, before, " elements and ", more, " more overflow a 64-bit position");
}

inline constexpr std::int64_t device_block = radix * radix;

// Both kinds of piece have:
//
//   summarise(position, start)           `start` holds init, which goes into element 0 of the line
//   scan(out, kind, before)              may or may not advance `before`
//   scan_and_advance(out, kind, before)
template <class Where, class In, class Arithmetic>
struct plain_piece {
  using carry_type = carry_for<Arithmetic>;

  const Where& where;
  const In& in;
  const Arithmetic& op;

  [[nodiscard]] summary_for<Arithmetic> summarise(std::int64_t position,
                                                  const carry_type& start) const {
    summary_for<Arithmetic> made{position};
    for (std::int64_t i = 0; i < in.size; i = made.end - position) {
      const std::int64_t count =
          Arithmetic::ordered ? largest_block(made.end, position + in.size) : in.size;
      auto total = total_of(i, count, made.end == 0 ? start : carry_type());
      if constexpr (is_search<Arithmetic>) total.index += position;
      made.append(total, count, op);
    }
    return made;
  }

  template <class Out>
  void scan(const Out& out, scan_kind kind, carry_type& before) const {
    if (out.size > 0) backend<Where>::scan(where, in, out, kind, op, before);
  }

  template <class Out>
  void scan_and_advance(const Out& out, scan_kind kind, carry_type& before) const {
    if constexpr (on_device<Where>) {
      if (in.size == 0) return;
      const auto total = total_of(0, in.size, {});  // first, since `out` may be `in`
      scan(out, kind, before);
      before.append(total, in.size, op);
    } else {
      scan(out, kind, before);
    }
  }

 private:
  [[nodiscard]] typename Arithmetic::state total_of([[maybe_unused]] std::int64_t i,
                                                    [[maybe_unused]] std::int64_t count,
                                                    carry_type before) const {
    if constexpr (Arithmetic::ordered) {
      if (count == 1)
        return before.joined(0, op.lift(detail::read_as_caller<Arithmetic>(in)[i], i), op);
      backend<Where>::reduce(where, detail::stretch_of(in, i, i + count), op, before);
      return before.prefix(op);
    } else {
      return backend<Where>::reduce(where, in, op, before);
    }
  }
};

template <class Where, class In, class Arithmetic>
class blocked_piece {
  using state = typename Arithmetic::state;
  using result = typename Arithmetic::result;
  using carry_type = carry_for<Arithmetic>;
  using elements = std::vector<unset<result>>;

 public:
  // A line's first block is the host's, so that kernels meet neither init nor an empty carry.
  blocked_piece(const Where& where, const In& in, const Arithmetic& op, std::int64_t position)
      : where_(where),
        in_(in),
        op_(op),
        head_(fetch(
            0, std::min(in.size, position == 0 ? device_block : -position & (device_block - 1)))),
        totals_(static_cast<std::size_t>((in.size - std::ssize(head_)) / device_block)),
        tail_(fetch(block_at(std::ssize(totals_)), in.size)) {
    if (totals_.empty()) return;
    backend<Where>::total_blocks(where, part(in, block_at(0), block_at(std::ssize(totals_))),
                                 &totals_[0].value, op);
  }

  [[nodiscard]] summary_for<Arithmetic> summarise(std::int64_t position,
                                                  const carry_type& start) const {
    summary_for<Arithmetic> made{position};
    for (const unset<result>& element : head_) {
      const state lifted = op_.lift(element.value, 0);
      made.append(made.end == 0 ? start.joined(0, lifted, op_) : lifted, 1, op_);
    }
    for (const unset<state>& total : totals_) made.append(total.value, device_block, op_);
    for (const unset<result>& element : tail_) made.append(op_.lift(element.value, 0), 1, op_);
    return made;
  }

  template <class Out>
  void scan(const Out& out, scan_kind kind, carry_type& before) const {
    constexpr std::int64_t round = 1 << 15;  // blocks; it bounds the rows' memory
    const std::int64_t blocks = std::ssize(totals_);
    scan_on_host(head_, part(out, 0, block_at(0)), kind, before);
    for (std::int64_t first = 0; first < blocks; first += round)
      scan_on_device(first, std::min(first + round, blocks), out, kind, before);
    scan_on_host(tail_, part(out, block_at(blocks), out.size), kind, before);
  }

  template <class Out>
  void scan_and_advance(const Out& out, scan_kind kind, carry_type& before) const {
    scan(out, kind, before);
  }

 private:
  template <class Sequence>
  static Sequence part(Sequence whole, std::int64_t begin, std::int64_t end) {
    detail::rebase(whole, begin < end ? begin * whole.stride : 0, {end - begin, whole.stride});
    return whole;
  }

  [[nodiscard]] std::int64_t block_at(std::int64_t block) const {
    return std::ssize(head_) + block * device_block;
  }

  [[nodiscard]] elements fetch(std::int64_t begin, std::int64_t end) const {
    elements fetched(static_cast<std::size_t>(end - begin));
    if (begin < end)
      backend<Where>::copy_to_host(where_, part(in_, begin, end), &fetched[0].value, op_);
    return fetched;
  }

  // `out` may have one more, for the total.
  template <class Out>
  void scan_on_host(const elements& in, const Out& out, scan_kind kind, carry_type& before) const {
    if (out.size == 0) return;
    elements results;
    results.reserve(in.size() + 1);
    if (kind == scan_kind::exclusive) results.emplace_back(result_so_far(before, op_));
    for (const unset<result>& element : in) {
      before.append(op_.lift(element.value, 0), 1, op_);
      results.emplace_back(result_so_far(before, op_));
    }
    backend<Where>::copy_from_host(where_, &results[0].value, out, op_);
  }

  template <class Out>
  void scan_on_device(std::int64_t first, std::int64_t last, const Out& out, scan_kind kind,
                      carry_type& before) const {
    const std::int64_t first_block = before.position() / device_block;
    int depth = 0;
    for (std::int64_t most = first_block + last - first; most > 0; most /= radix) ++depth;
    std::vector<unset<state>> rows(static_cast<std::size_t>((last - first) * depth));
    for (std::int64_t block = first; block < last; ++block) {
      auto row = rows.begin() + (block - first) * depth;
      for (int k = 2; k < before.depth(); ++k) {
        if (const auto& level = before.level(k)) *row++ = unset<state>(*level);
      }
      before.append(totals_[static_cast<std::size_t>(block)].value, device_block, op_);
    }
    backend<Where>::scan_blocks(where_, part(in_, block_at(first), block_at(last)),
                                part(out, block_at(first), block_at(last)), kind, op_,
                                block_carries<state>{&rows[0].value, depth, first_block});
  }

  const Where& where_;
  const In& in_;
  const Arithmetic& op_;
  elements head_;
  std::vector<unset<state>> totals_;
  elements tail_;
};

// The piece refers to its arguments.
template <class Where, class In, class Arithmetic>
auto make_piece(const Where& where, const In& in, const Arithmetic& op,
                [[maybe_unused]] std::int64_t position) {
  if constexpr (on_device<Where> && Arithmetic::ordered) {
    return blocked_piece<Where, In, Arithmetic>(where, in, op, position);
  } else {
    return plain_piece<Where, In, Arithmetic>{where, in, op};
  }
}

template <class Where>
void wait_for([[maybe_unused]] const char* call, [[maybe_unused]] const Where& where) {
  if constexpr (on_device<Where>) backend<Where>::wait(call, where);
}

// Scans `in` as the next piece of the line that `before` has seen, and waits. If it throws,
// `before` may be left half advanced.
template <class Where, class In, class Out, class Arithmetic>
void continue_scan(const char* call, const Where& where, const In& in, const Out& out,
                   scan_kind kind, const Arithmetic& op, carry_for<Arithmetic>& before) {
  detail::wait_for(call, where);
  detail::make_piece(where, in, op, before.position()).scan_and_advance(out, kind, before);
  detail::wait_for(call, where);
}

}  // namespace upsweep::detail
