#include "translate.hpp"

#include "engine/wide_numbers.hpp"
#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/backend/metal/backend.hpp"
#include "upsweep/backend/opencl/backend.hpp"

namespace upsweep::detail {
namespace {

// The enumerations follow the engine's lists.
static_assert(number_index<std::uint64_t> == UPSWEEP_UINT64 - UPSWEEP_BOOL &&
              number_index<bfloat16> == UPSWEEP_BFLOAT16 - UPSWEEP_BOOL &&
              operator_index<maximum> == UPSWEEP_MAXIMUM && max_rank == UPSWEEP_MAX_RANK);

struct named_algorithm {
  const char* name;
  job_kind kind;
};

constexpr std::array<named_algorithm, UPSWEEP_FILL_FORWARD + 1> algorithms{
    {{"inclusive_scan", job_kind::inclusive},
     {"exclusive_scan", job_kind::exclusive},
     {"offsets", job_kind::exclusive},
     {"reduce", job_kind::reduce},
     {"argmin", job_kind::search},
     {"argmax", job_kind::search},
     {"select", job_kind::select},
     {"partition", job_kind::partition},
     {"select_indices", job_kind::select},
     {"unique", job_kind::select},
     {"run_lengths", job_kind::reduce},
     {"reduce_by_key", job_kind::reduce},
     {"recurrence", job_kind::inclusive},
     {"fill_forward", job_kind::inclusive}}};

element_type type_named(const char* name, const char* argument, upsweep_type type) {
  static constexpr std::array unlisted{type_of<std::int64_t>, long_double_type,
                                       type_of<std::complex<float>>, type_of<std::complex<double>>,
                                       type_of<widest_complex>};
  if (type < UPSWEEP_BOOL || type > UPSWEEP_COMPLEX_LONG_DOUBLE)
    refuse(name, argument, " has type ", static_cast<int>(type), ", which names no type");
  return type < UPSWEEP_TIME64 ? entry(listed_types, type - UPSWEEP_BOOL)
                               : entry(unlisted, type - UPSWEEP_TIME64);
}

void check_not_wide(const char* name, const char* argument, element_type type) {
  if (is_wide(type))
    refuse(name, argument, " has type ", type_name(type), ", which it cannot have here");
}

// For calls that combine. Others move or compare times as the integers that they are.
bool has_times(const char* name, const upsweep_call& given, bool searches) {
  const bool are_times = given.in.type == UPSWEEP_TIME64;
  const auto fits = [&](upsweep_type type) { return (type == UPSWEEP_TIME64) == are_times; };
  if ((searches ? given.out.type == UPSWEEP_TIME64 : !fits(given.out.type)) ||
      (given.accumulator != UPSWEEP_NO_TYPE && !fits(given.accumulator)) ||
      (given.init != nullptr && !fits(given.init_type)))
    refuse(name, "times do not mix with other types, and indices are not times");
  return are_times;
}

int operator_named(const char* name, const upsweep_call& given) {
  if (given.algorithm == UPSWEEP_ARGMIN) return operator_index<minimum>;
  if (given.algorithm == UPSWEEP_ARGMAX) return operator_index<maximum>;
  if (given.algorithm == UPSWEEP_FILL_FORWARD) {
    if (given.op != UPSWEEP_PLUS) refuse(name, "it takes no op");
    return latest_present_index;
  }
  if (given.op < 0 || given.op >= std::ssize(listed_facts))
    refuse(name, "op is ", static_cast<int>(given.op), ", which names no operator");
  return given.op;
}

// The operand refers to `axes`.
UPSWEEP_INLINE operand operand_from(const char* name, const char* argument,
                                    const upsweep_array& given, layout& axes) {
  const element_type type = type_named(name, argument, given.type);
  if (given.rank < 0 || given.rank > max_rank)
    refuse(name, argument, " has rank ", given.rank, "; it must be from 0 to ", max_rank);
  if (given.rank > 0 && given.shape == nullptr) refuse(name, argument, " has a null shape");
  for (int k = 0; k < given.rank; ++k)
    axes.append({given.shape[k], given.strides != nullptr ? given.strides[k] : 0});
  try {
    settle_axes(given.data, type.width, given.strides != nullptr, axes.axes, axes.rank);
  } catch (const std::invalid_argument& refusal) {
    const std::string_view why = refusal.what();
    refuse(name, argument, why.substr(why.find(": ")));
  }
  return {.type = type,
          .place = given.in_buffer != 0 ? memory_kind::handle : memory_kind::pointer,
          .memory = given.data,
          .origin = given.offset,
          .shape = &axes};
}

std::optional<along> axis_of(const char* name, const upsweep_call& given) {
  if (given.lines < UPSWEEP_ALONG_LAST || given.lines > UPSWEEP_ALONG_AXES)
    refuse(name, "lines is ", static_cast<int>(given.lines), ", which names no kind of lines");
  const bool has_axis =
      given.lines == UPSWEEP_ALONG_AXIS || (given.lines != UPSWEEP_ALONG_LAST && given.in.rank > 1);
  if (given.lines != UPSWEEP_WHOLE && given.lines != UPSWEEP_ALONG_AXES)
    return along{has_axis ? given.axis : -1, given.reverse != 0};
  if (given.reverse != 0) refuse(name, "reverse is only for lines along an axis, and segments");
  if (given.lines == UPSWEEP_WHOLE &&
      (given.algorithm <= UPSWEEP_OFFSETS || given.algorithm == UPSWEEP_FILL_FORWARD))
    refuse(name, "UPSWEEP_WHOLE is not for scans; pass the array as one dimension");
  if (given.lines == UPSWEEP_ALONG_AXES && given.algorithm != UPSWEEP_REDUCE)
    refuse(name, "UPSWEEP_ALONG_AXES is only for UPSWEEP_REDUCE");
  return std::nullopt;
}

// For every array but `in` and `out`.
operand native_operand(const char* name, const char* argument, const upsweep_array& given,
                       layout& axes) {
  if (given.byte_swapped != 0) refuse(name, "only in may be byte-swapped");
  const operand made = operand_from(name, argument, given, axes);
  check_not_wide(name, argument, made.type);
  return made;
}

// For the calls that have no kernels for them.
void check_no_wide_types(const job& call, const job_options& options) {
  check_not_wide(options.name, "in", call.in.type);
  check_not_wide(options.name, "out", call.out.type);
  check_not_wide(options.name, "the accumulator", call.accumulator);
  check_not_wide(options.name, "init", options.init_type);
}

void compact(job& call, job_options& options, const upsweep_call& given) {
  const char* const name = options.name;
  const upsweep_algorithm algorithm = given.algorithm;
  if (given.lines != UPSWEEP_ALONG_LAST || given.reverse != 0 || given.extremes != nullptr)
    refuse(name, "it takes one line forwards, and no lines, reverse or extremes");
  if (given.count == nullptr) refuse(name, "count is null");
  std::array<layout, 3> axes;
  const operand count = native_operand(name, "count", *given.count, axes[0]);
  call.count = &count;
  std::optional<operand> keys_out;
  std::optional<operand> marks;
  if (given.keys_out != nullptr)
    call.keys_out = &keys_out.emplace(native_operand(name, "keys_out", *given.keys_out, axes[1]));
  if (algorithm <= UPSWEEP_PARTITION || algorithm == UPSWEEP_REDUCE_BY_KEY)
    options.marks = &marks.emplace(native_operand(name, "marks", given.marks, axes[2]));
  options.segments = algorithm >= UPSWEEP_UNIQUE ? marked_by::keys : marked_by::flags;
  check_and_compact(call, options,
                    algorithm == UPSWEEP_SELECT_INDICES || algorithm == UPSWEEP_RUN_LENGTHS);
}

}  // namespace

const driver& driver_for(const char* name, upsweep_backend backend) {
  switch (backend) {
    case UPSWEEP_CPU:
      return cpu_driver;
    case UPSWEEP_SERIAL:
      return serial_driver;
    case UPSWEEP_GPU:
#ifdef UPSWEEP_C_HAS_GPU
      return gpu_driver();
#else
      throw unavailable("upsweep::gpu: not built; configure with -DUPSWEEP_C_CUDA=ON");
#endif
    case UPSWEEP_OPENCL:
#ifdef UPSWEEP_C_HAS_OPENCL
      return opencl_driver;
#else
      throw unavailable("upsweep::opencl: not built; configure with OpenCL's headers installed");
#endif
    case UPSWEEP_METAL:
#ifdef UPSWEEP_C_HAS_METAL
      return metal_driver;
#else
      throw unavailable("upsweep::metal: not built; configure with -DUPSWEEP_METAL=ON");
#endif
  }
  refuse(name, "backend is ", static_cast<int>(backend), ", which names no back end");
}

void translate_and_run(const upsweep_call& given) {
  const driver& on = driver_for("run", given.backend);
  if (given.algorithm < UPSWEEP_INCLUSIVE_SCAN || given.algorithm > UPSWEEP_FILL_FORWARD)
    refuse("run", "algorithm is ", static_cast<int>(given.algorithm), ", which names no algorithm");
  const auto [name, kind] = entry(algorithms, given.algorithm);
  layout in_axes;
  layout out_axes;
  layout marks_axes;
  const bool is_serial = given.backend == UPSWEEP_SERIAL && given.threads >= 0;
  job call({&on, given.queue, {&own_pool, is_serial ? 1 : given.threads}}, kind);
  call.op = operator_named(name, given);
  call.in = operand_from(name, "in", given.in, in_axes);
  call.out = operand_from(name, "out", given.out, out_axes);
  if (given.accumulator != UPSWEEP_NO_TYPE)
    call.accumulator = type_named(name, "the accumulator", given.accumulator);

  job_options options{.name = name,
                      .lines = axis_of(name, given),
                      .with_total = given.algorithm == UPSWEEP_OFFSETS,
                      .waits = given.wait != 0,
                      .init = given.init,
                      .scanner = given.scanner};
  if (given.init != nullptr && kind != job_kind::search)
    options.init_type = type_named(name, "init", given.init_type);
  options.swaps_input = given.in.byte_swapped != 0;
  if (given.out.byte_swapped != 0) refuse(name, "only in may be byte-swapped");
  const bool recurs = given.algorithm == UPSWEEP_RECURRENCE;
  if (recurs != (given.gains != nullptr))
    refuse(name, recurs ? "gains is null" : "it takes no gains");
  const bool compacts = UPSWEEP_SELECT <= given.algorithm && given.algorithm < UPSWEEP_RECURRENCE;
  const bool combines = compacts ? given.algorithm == UPSWEEP_REDUCE_BY_KEY : !recurs;
  options.has_times = combines && has_times(name, given, call.is_search());
  options.skips_missing = given.skip_missing != 0;
  if (options.skips_missing && !combines) refuse(name, "it takes no skip_missing");
  if (given.mask != nullptr && given.algorithm != UPSWEEP_REDUCE) refuse(name, "it takes no mask");
  if (compacts || recurs || given.extremes != nullptr) check_no_wide_types(call, options);
  if (call.is_search()) check_not_wide(name, "out", call.out.type);
  if (compacts) return compact(call, options, given);
  if (given.count != nullptr || given.keys_out != nullptr)
    refuse(name, "it takes no count or keys_out");
  if (given.lines == UPSWEEP_ALONG_AXES) options.axes = static_cast<std::uint32_t>(given.axis);
  std::optional<operand> marks;
  if (UPSWEEP_BY_OFFSETS <= given.lines && given.lines <= UPSWEEP_BY_KEYS) {
    options.marks = &marks.emplace(native_operand(name, "marks", given.marks, marks_axes));
    options.segments = static_cast<marked_by>(given.lines - UPSWEEP_BY_OFFSETS);
  }
  layout other_axes;
  std::optional<operand> mask;
  if (given.mask != nullptr)
    options.mask = &mask.emplace(native_operand(name, "mask", *given.mask, other_axes));
  if (given.extremes == nullptr && !recurs) return check_and_run(call, options);
  if (given.extremes == nullptr)
    return check_and_recur(call, options, native_operand(name, "gains", *given.gains, other_axes));
  check_and_search(call, options, native_operand(name, "extremes", *given.extremes, other_axes));
}

}  // namespace upsweep::detail
