// Makes the checks of algorithm/ on operands, and finds the job's lines.

#include "engine/engine.hpp"

#include "engine/mask.hpp"
#include "upsweep/algorithm/axes.hpp"
#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/core/piece.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep::detail {
namespace {

void check_options(const job& call, const job_options& options) {
  const char* const name = options.name;
  const bool has_init = options.init != nullptr;
  if (!call.is_scan() && options.segments.value_or(marked_by::offsets) != marked_by::offsets)
    refuse(name, "it must know how many segments there are; pass offsets, or reduce by key");
  if (options.with_total && (call.op != operator_index<plus> || has_init || !options.lines ||
                             options.lines->reverse || options.segments))
    refuse(name, "it is a plain sum, and takes no op, init, reverse or segments");
  if (call.is_search() && (has_init || !call.accumulator.is_own()))
    refuse(name, "it takes no init or accumulator");
  if (options.scanner != nullptr && options.segments)
    refuse(name, "a scanner continues one line, and takes no segments");
  if (options.scanner != nullptr && options.axes)
    refuse(name, "a scanner continues one line, and takes no set of axes");
  if (options.swaps_input && (call.where.on != &cpu_driver || options.with_total))
    refuse(name, "in is byte-swapped, which only cpu takes, and not for offsets");
  if (options.mask != nullptr && options.segments) refuse(name, "mask takes no segments");
  if (options.mask != nullptr && options.scanner != nullptr && call.where.on->is_device())
    refuse(name, "a line with a mask that comes in pieces needs cpu or serial");
}

class unchecked_job {
 public:
  unchecked_job(job& call, const job_options& options)
      : call_(call),
        options_(options),
        name_(options.name),
        on_(*call.where.on),
        in_array_(&take_array(name_, on_, "in", call.in)),
        out_array_(take_array(name_, on_, "out", call.out)) {}

  void run() {
    call_.before = &start_;
    prepare_arithmetic(call_, options_);
    options_.mask != nullptr ? run_masked() : run_whole_or_piece();
  }

 private:
  [[gnu::noinline]] void run_masked() {
    const masked_input masked(call_, options_, *in_array_, out_array_);
    in_array_ = &masked.codes();
    run_whole_or_piece();
  }

  void run_whole_or_piece() {
    options_.scanner != nullptr ? run_piece(*options_.scanner) : run_lines();
  }

  // On a copy, so that a failure leaves the scanner as it was.
  [[gnu::noinline]] void run_piece(line_in_pieces& scanner) {
    check_one_dimension(name_, "with a scanner, in", *in_array_);
    line_in_pieces seen = scanner;
    const element_type accumulator = promoted_type(call_.accumulator);
    const bool has_keys = call_.out.coding.as_keys || call_.in.coding.as_keys;
    if (!seen.has_begun) {
      seen = {true, call_.is_search(), call_.op, accumulator, has_keys, options_.skips_missing};
      seen.before = start_;
    } else if (seen.searches != call_.is_search() || seen.op != call_.op ||
               seen.skips_missing != options_.skips_missing) {
      refuse(name_, "the scanner began with another operator, search or skip_missing");
    } else if (seen.has_keys != has_keys) {
      refuse(name_, "the scanner began with another kind of number");
    } else if (seen.accumulator != accumulator) {
      refuse(name_, "the scanner began with a ", type_name(seen.accumulator),
             " accumulator, and this call has ", type_name(accumulator));
    }
    check_length(name_, seen.position, call_.in.size);
    call_.before = &seen.before;
    seen_ = &seen;
    run_lines();
    seen.position += in_array_->count();
    scanner = seen;
  }

  void run_lines() {
    if (call_.is_search()) check_search();
    if (options_.segments) return run_segments(call_, options_, *in_array_, out_array_);
    if (options_.axes) return reduce_axes(*options_.axes);
    if (!options_.lines) return reduce_whole();
    const along lines = *options_.lines;
    // One line is quicker to check.
    if (options_.with_total || (call_.is_scan() && in_array_->rank == 1 && out_array_.rank == 1)) {
      check_one_line_each();
      check_line_pair(name_, call_.in, call_.out, options_.with_total);
      checked_axis(name_, lines, 1);
      if (lines.reverse) reverse_line(call_.in), reverse_line(call_.out);
      if (call_.sums_counts() && host_can_reach(call_.where, call_.in))
        check_host_counts(name_, call_);
      return submit(call_.out.size > 0);
    }
    if (!call_.is_scan() && in_array_->rank == 1 && !lines.reverse && out_array_.rank <= 1 &&
        out_array_.count() == 1) {
      checked_axis(name_, lines, 1);
      return reduce_whole();
    }
    const auto all = lines_along(name_, call_.in, *in_array_, call_.out, out_array_, lines,
                                 call_.is_scan() ? line_result::line : line_result::element);
    call_.in = all.in;
    call_.out = all.out;
    if (all.count > 1) call_.batch = &all.batch;
    submit(all.out.size > 0);
  }

  void check_one_line_each() const {
    check_one_dimension(name_, "in", *in_array_);
    check_one_dimension(name_, "out", out_array_);
  }

  void check_search() const {
    const std::optional<along>& lines = options_.lines;
    const std::int64_t length =
        (lines ? in_array_->axes[checked_axis(name_, *lines, in_array_->rank)].extent
               : in_array_->count()) +
        (seen_ != nullptr ? seen_->position : 0);
    if (length == 0 && lines && !options_.segments)
      refuse(name_, "in is empty along axis ", lines->axis);
    if (length == 0 && !options_.segments) refuse(name_, "in is empty");
    if (call_.stores_values) return;
    const element_type index = call_.out.type;
    if (!index.wraps()) refuse(name_, "out has type ", name_of(index), "; indices are integers");
    if ((options_.segments || options_.skips_missing) && !index.is_signed()) {
      refuse(name_, options_.segments ? "an empty segment's" : "a line of missing values'",
             " index is -1; pass signed indices, not ", name_of(index));
    }
    check_indices(name_, length, position_range::of(index).most);
  }

  void reduce_whole() {
    if (out_array_.count() != 1) {
      refuse(name_, "out has shape ", shape_text(out_array_),
             "; for the whole of in, it must have one element");
    }
    check_apart(name_, call_.in, *in_array_, call_.out, out_array_);
    if (in_array_->rank <= 1) return submit(true);
    layout line;
    take_as_one_line(*in_array_, line);
    submit(true);
  }

  // The input refers to `line` if the axes do not merge.
  void take_as_one_line(const layout& axes, layout& line) {
    const bool commutes = !call_.is_search() && !call_.ordered;
    line = merged(commutes ? in_memory_order(axes) : axes);
    line.rank > 1 ? call_.in.flatten(line) : rebase(call_.in, 0, line.axes[0]);
  }

  [[gnu::noinline]] void reduce_axes(std::uint32_t axes) {
    if (axes >> in_array_->rank != 0)
      refuse(name_, "axis has a bit for an axis past in's, which has rank ", in_array_->rank);
    layout kept;
    layout reduced;
    for (int k = 0; k < in_array_->rank; ++k) {
      // Empty lines have no memory to step through.
      const dimension axis{in_array_->axes[k].extent,
                           in_array_->count() > 0 ? in_array_->axes[k].stride : 0};
      ((axes >> k & 1U) != 0 ? reduced : kept).append(axis);
    }
    if (kept.rank == 0) return reduce_whole();
    if (!same_shape(out_array_, kept)) {
      refuse(name_, "in has shape ", shape_text(*in_array_), " and out has shape ",
             shape_text(out_array_), "; along those axes, out must have shape ", shape_text(kept));
    }
    check_memory(name_, call_.in, *in_array_, call_.out, out_array_);
    if (kept.count() == 0) return;

    line_offsets first;
    const line_batch batch = batch_of(kept, out_array_, first);
    call_.in.origin += first.in;
    rebase(call_.out, first.out, {1, 1});
    layout line;
    take_as_one_line(reduced, line);
    // Only the kernels of `cpu` take a batch of lines that do not merge.
    if (kept.count() > 1 &&
        (line.rank == 1 || (&on_ == &cpu_driver && !is_wide(call_.accumulator)))) {
      call_.batch = &batch;
      return submit(true);
    }
    const job whole = call_;
    const carry_space start = start_;
    for (std::int64_t k = 0; k < kept.count(); ++k) {
      call_.in.origin = whole.in.origin + batch.offsets_of(k).in;
      call_.out.origin = whole.out.origin + batch.offsets_of(k).out;
      start_ = start;
      submit(true);
    }
  }

  void submit(bool has_results) {
    check_argument(name_, call_.where, "in", call_.in);
    check_argument(name_, call_.where, "out", call_.out);
    if (!has_results) return;
    if (options_.swaps_input && !call_.is_masked()) read_swapped(call_.in);
    // The one offset of no counts is the same value.
    if (call_.kind == job_kind::reduce && call_.in.size == 0 && call_.batch == nullptr)
      call_.kind = job_kind::exclusive;
    seen_ != nullptr ? continue_line(name_, call_, *seen_) : run_with_carry(call_);
  }

  job& call_;
  const job_options& options_;
  const char* name_;
  const driver& on_;
  const layout* in_array_;  // or that of its codes
  const layout& out_array_;
  line_in_pieces* seen_ = nullptr;
  carry_space start_;
};

}  // namespace

void check_and_run(job& call, const job_options& options) {
  check_options(call, options);
  on_place(call.where, options, [&] { unchecked_job(call, options).run(); });
}

}  // namespace upsweep::detail
