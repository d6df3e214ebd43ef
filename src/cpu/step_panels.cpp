// The schedule that gives each line of a recurrence a lane.

#include "cpu/schedules.hpp"
#include "cpu/step_readers.hpp"

namespace upsweep::detail {
namespace {

template <class T>
class step_panel {
 public:
  // Whole cache lines, and one more so that the levels fall in different sets.
  static std::int64_t level_pitch(const group_plan& groups) {
    return divided_up(std::min(groups.width, groups.across().extent), 16) * 16 + 16;
  }

  // Room for the carries of one panel.
  static std::int64_t level_room(const group_plan& groups) {
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(groups.length)));
    return 2 * divided_up(bits, radix_bits) * level_pitch(groups);
  }

  step_panel(const plan& how, const operand& gains, const group_plan& groups, T* levels)
      : how_(how),
        groups_(groups),
        in_(how, gains),
        down_(in_.strides_along({groups.length, how.call.in.stride})),
        across_(in_.strides_along({groups.across().extent, groups.across().in_stride})),
        out_(how.writer()),
        levels_(levels) {}

  void scan(const line_group& group) {
    in_.rebase(group.first.in, down_);
    out_.rebase(group.first.out, out_.stride());
    const std::int64_t columns = group.lines;
    const bool repeats = down_.gain == 0 && across_.gain == 0;
    const bool writes_directly = is_direct(out_, groups_.across().out_stride);
    const bool is_staged = !writes_directly || !is_direct(in_.terms, across_.term) ||
                           !(repeats || is_direct(in_.gains, across_.gain));
    const std::int64_t most_rows = is_staged ? chunk_size / columns : radix;
    const std::int64_t lead = how_.exceeds_cache && !is_staged
                                  ? divided_up(tuning::step_rows_lead, columns * how_.width())
                                  : 0;

    if (how_.exceeds_cache && !lies_across(out_.stride(), groups_.across().out_stride)) {
      prefetch_next_lines(in_.gains, across_.gain, columns);
      prefetch_next_lines(in_.terms, across_.term, columns);
      prefetch_next_lines({how_.table, how_.call.out, type_of<T>}, groups_.across().out_stride,
                          columns, group.first.out);
    }

    step_rows<T> block{
        {}, 0, 0, 0, 0, columns, 0, init_of<T>(how_.call), levels_, level_pitch(groups_), lead};
    for (; block.position < groups_.length; block.position += block.rows) {
      block.rows =
          std::min({most_rows, radix - block.position % radix, groups_.length - block.position});
      block.first.gains =
          repeats ? in_.repeated_gain(columns)
                  : read(in_.gains, across_.gain, block, block.gains_pitch, spare_gains_);
      block.first.terms = read(in_.terms, across_.term, block, block.terms_pitch, spare_terms_);
      std::byte* const out =
          writes_directly ? out_.address(block.position) : spare_terms_.bytes.data();
      block.first.out = reinterpret_cast<T*>(out);
      block.out_pitch = writes_directly ? out_.stride() : columns;
      how_.table.recurrence->template of<T>().scan_rows(block);
      if (!writes_directly)
        out_.write_rows(place_of(out_, groups_.across().out_stride, block), out, columns);
    }
  }

 private:
  static bool is_direct(const number_access& array, std::int64_t column_stride) {
    return array.is_unconverted() && column_stride == 1;
  }

  static row_place place_of(const number_access& array, std::int64_t column_stride,
                            const step_rows<T>& block) {
    return {array.offset(block.position), array.stride(), column_stride, block.rows, block.columns};
  }

  // Short lines are turned in bursts, which the processor's own prefetching does not keep up with.
  void prefetch_next_lines(const number_reader& array, std::int64_t line_stride, std::int64_t lines,
                           std::int64_t offset = 0) const {
    if (line_stride != 0)
      array.prefetch_rows({array.offset(0) + offset + lines * line_stride, line_stride,
                           array.stride(), lines, groups_.length});
  }

  // Returns where the rows are, and sets their `pitch`.
  const T* read(const number_reader& from, std::int64_t column_stride, const step_rows<T>& block,
                std::int64_t& pitch, chunk_buffer& spare) const {
    if (is_direct(from, column_stride)) {
      pitch = from.stride();
      return reinterpret_cast<const T*>(from.address(block.position));
    }
    from.copy_rows(place_of(from, column_stride, block), spare.bytes.data(), pitch = block.columns);
    return reinterpret_cast<const T*>(spare.bytes.data());
  }

  const plan& how_;
  const group_plan& groups_;
  step_readers<T> in_;
  joint_places down_;
  joint_places across_;
  number_writer out_;
  T* levels_;
  chunk_buffer spare_gains_;
  chunk_buffer spare_terms_;
};

}  // namespace

void recur_panels(const plan& how, const group_plan& groups) {
  const operand gains = gains_of(how.call);
  with_step_type(how.call, [&]<class T>() {
    const std::int64_t share = step_panel<T>::level_room(groups) * how.width() / cache_line;
    // Allocated here, so that running out of memory leaves the output untouched.
    std::vector<aligned_bytes<cache_line>> levels(
        static_cast<std::size_t>(share * groups.threads.count));
    share_groups(groups, [&](int number, std::int64_t first, std::int64_t last) {
      step_panel<T> panel(how, gains, groups, reinterpret_cast<T*>(levels.data() + number * share));
      for (std::int64_t index = first; index < last; ++index) panel.scan(groups.group(index));
    });
  });
}

}  // namespace upsweep::detail
