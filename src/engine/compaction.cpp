// Makes the checks of compaction on operands.

#include "engine/arguments.hpp"
#include "upsweep/algorithm/compaction_checks.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep::detail {
namespace {

class unchecked_compaction {
 public:
  unchecked_compaction(job& call, const job_options& options, bool counts)
      : call_(call),
        options_(options),
        name_(options.name),
        counts_(counts),
        given_(line_of("in", call.in)),
        marks_(options.marks != nullptr ? line_of("marks", *options.marks) : given_),
        count_(line_of("count", *call.count)),
        keys_out_(call.keys_out != nullptr ? line_of("keys_out", *call.keys_out)
                                           : operand{.type = marks_.type}) {
    call.in = counts ? counting_operand(call.selects() ? 0 : 1, given_.size, call.selects() ? 1 : 0)
                     : given_;
    call.out = line_of("out", call.out);
    call.count = &count_;
    call.keys_out = call.selects() ? nullptr : &keys_out_;
  }

  void run() {
    const auto in = named("in", given_);
    const auto marks = named("marks", marks_);
    const auto out = named("out", call_.out);
    const auto keys_out = named("keys_out", keys_out_);
    check_same_length(name_, in, marks);
    if (counts_) check_counts(name_, "out", given_.size, greatest_in("out", call_.out));
    carry_space start;
    if (call_.selects()) {
      choose_elements();
      call_.is_in_place =
          checked_selection(name_, in, out, call_.kind == job_kind::partition, !counts_)
              .is_in_place;
      if (options_.marks != nullptr) check_output(name_, out, marks);
    } else {
      check_same_type("keys_out", keys_out_.type, "the keys", marks_.type);
      check_output(name_, keys_out, in, marks);
      check_output(name_, out, in, marks, keys_out);
      if (counts_) call_.accumulator = type_of<std::int64_t>;
      call_.before = &start;
      prepare_arithmetic(call_, options_);
    }
    check_count(name_, count_, greatest_in("count", count_), given_.size, in, marks, out, keys_out);
    with_marks(*options_.segments, marks_, false, marks_.size, [&](const segmentation& cut) {
      call_.segments = &cut;
      call_.selects() ? detail::run(call_) : run_with_carry(call_);
    });
  }

 private:
  // An array with no dimensions has one element.
  [[nodiscard]] operand line_of(const char* argument, operand first) const {
    const layout& array = take_array(name_, *call_.where.on, argument, first);
    if (array.rank > 0) check_one_dimension(name_, argument, array);
    check_argument(name_, call_.where, argument, first);
    return first;
  }

  [[nodiscard]] std::uint64_t greatest_in(const char* argument, const operand& line) const {
    if (!line.type.wraps())
      refuse(name_, argument, " has type ", name_of(line.type), "; it must hold integers");
    return position_range::of(line.type).most;
  }

  void check_same_type(const char* argument, element_type type, const char* other,
                       element_type wanted) const {
    if (type == wanted) return;
    refuse(name_, argument, " has type ", name_of(type), ", but must have that of ", other, ", ",
           name_of(wanted));
  }

  void choose_elements() const {
    if (!counts_) check_same_type("out", call_.out.type, "in", given_.type);
    if (counts_ && call_.out.type.width < 4)
      refuse(name_, "out has type ", name_of(call_.out.type), "; positions have 32 bits or 64");
    call_.accumulator = call_.in.type;
  }

  job& call_;
  const job_options& options_;
  const char* name_;
  bool counts_;
  operand given_;
  operand marks_;
  operand count_;
  operand keys_out_;
};

}  // namespace

void check_and_compact(job& call, const job_options& options, bool counts) {
  if (options.scanner != nullptr || options.swaps_input)
    refuse(options.name, "it takes no scanner, and no input that is byte-swapped");
  if ((call.selects() || counts) &&
      (call.op != operator_index<plus> || options.init != nullptr || !call.accumulator.is_own()))
    refuse(options.name, "it takes no op, init or accumulator");
  if (call.selects() && call.keys_out != nullptr) refuse(options.name, "it takes no keys_out");
  on_place(call.where, options, [&] { unchecked_compaction(call, options, counts).run(); });
}

}  // namespace upsweep::detail
