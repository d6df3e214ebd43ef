// Finds the heads of segments, for marks of any listed type.

#include "cuda/device_job.hpp"

namespace upsweep::detail {

void mark_heads(platform::stream on, const segmentation& cut, std::int64_t length,
                const simt::head_table& heads) {
  const auto mark = [&]<marked_by Kind>(auto marks) {
    simt::mark_heads(on, segments<Kind, decltype(marks)>{marks}, length, heads);
  };
  if (cut.kind == marked_by::offsets)
    return mark.operator()<marked_by::offsets>(integers_in(cut.marks));
  with_type(cut.marks.type, [&]<class T>() {
    // Whether integers are 0, or equal, shows in their bits.
    const auto marks = typed<const std::conditional_t<integer<T>, bits_of<T>, T>>(cut.marks);
    cut.kind == marked_by::flags ? mark.template operator()<marked_by::flags>(marks)
                                 : mark.template operator()<marked_by::keys>(marks);
  });
}

}  // namespace upsweep::detail
