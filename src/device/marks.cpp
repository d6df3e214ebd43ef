#include "device/marks.hpp"

namespace upsweep::detail::device {
namespace {

// See mark_at in kernels/marks.cl.
constexpr auto mark_specials = listed_elements::table([]<class T>() {
  return type_of<T>.is_signed() ? -1 : static_cast<std::int64_t>(infinity_bits<T>());
});

template <class T, auto Reader>
operand marks_as(const segmentation& cut) {
  if (cut.marks.place == memory_kind::handle || !cut.maps.empty()) return cut.marks;
  const auto read = [](const void* erased, std::int64_t begin, std::int64_t /*stride*/,
                       std::int64_t count, void* packed) {
    (static_cast<const segmentation*>(erased)->*Reader)(begin, count, static_cast<T*>(packed));
  };
  return {type_of<T>, memory_kind::callback, {}, {},      const_cast<segmentation*>(&cut),
          0,          cut.marks.size,        1,  nullptr, read};
}

}  // namespace

operand marks_for_walking(const segmentation& cut) {
  return marks_as<std::uint8_t, &segmentation::read_flags>(cut);
}

operand marks_as_offsets(const segmentation& cut) {
  return marks_as<std::int64_t, &segmentation::read_offsets>(cut);
}

void point_at_marks(launcher& kernels, stage& held, const operand& marks, marked_by kind,
                    bool is_mirrored, const portion& part) {
  held.upload(part);
  kernels.marks = held.memory();
  kernel_arguments& given = kernels.given;
  given.mark_kind = static_cast<std::int64_t>(kind);
  given.mark_origin = held.place(part).origin;
  given.mark_stride = held.place(part).stride;
  given.mark_width = marks.type.width;
  given.mark_special = entry(mark_specials, marks.type.index);
  given.marks_mirrored = is_mirrored && !held.is_host() ? 1 : 0;
  if (given.marks_mirrored != 0 && kind == marked_by::flags) given.mark_origin -= given.mark_stride;
}

void scan_in_place(const queue& on, void* memory, std::int64_t count, int op) {
  std::int64_t unused = 0;
  job call({}, job_kind::inclusive);
  call.op = op;
  call.accumulator = type_of<std::int64_t>;
  call.in = call.out = {call.accumulator, memory_kind::handle, {}, {}, memory, 0, count};
  call.before = &unused;
  run_lines(on, call);
}

}  // namespace upsweep::detail::device
