#include "device/stage.hpp"

#include "engine/host_memory.hpp"

namespace upsweep::detail::device {
namespace {

std::int64_t step_of(const batch_axis& axis, role as) {
  return as == role::in ? axis.in_stride : axis.out_stride;
}

}  // namespace

void check_inside(const operand& first, const layout& array, std::int64_t bytes, const char* kind) {
  if (array.count() == 0) return;
  if (first.memory == nullptr) refuse("buffer", "a null ", kind, " with shape ", shape_text(array));
  const std::int64_t room = bytes / first.type.width;
  std::int64_t below = 0;
  std::int64_t above = 0;
  for (const dimension& axis : array)
    (axis.stride < 0 ? below : above) += (axis.extent - 1) * magnitude(axis.stride);
  if (first.origin < below || above >= room - first.origin) {
    refuse("buffer", "shape ", shape_text(array), " reaches ", below, " elements below offset ",
           first.origin, " and ", above, " above it, but the ", kind, " holds ", room);
  }
}

stage::stage(const queue& on, const operand& argument, role as, const line_batch* batch,
             std::int64_t capacity)
    : on_(on),
      argument_(argument),
      role_(as),
      batch_(batch),
      across_(batch != nullptr &&
              magnitude(step_of(batch->axes[batch->rank - 1], as)) <= magnitude(argument.stride)),
      ours_(is_host()
                ? on.allocate(capacity * argument.type.width, "the smallest portion of an array")
                : nullptr) {}

std::int64_t stage::room(const queue& on, const operand& argument) {
  return is_on_host(argument) ? on.can.buffer_bytes / argument.type.width
                              : highest<std::int64_t> / 2;
}

side stage::place(const portion& part) const {
  if (!is_host()) return {argument_.origin, argument_.stride, 0};
  if (across_) return {-part.first * part.lines, part.lines, 1};
  return {-part.first, 1, std::max<std::int64_t>(part.count, 1)};
}

void stage::upload(const portion& part) {
  if (held_ != part) transfer(part);
  held_ = part;
}

void stage::download(const portion& part) const { transfer(part); }

void stage::shift_down(std::int64_t from, std::int64_t count) const {
  if (!is_host() || count == 0) return;
  on_.copy_to_front(memory(), from * argument_.type.width, count * argument_.type.width);
}

void stage::transfer(const portion& part) const {
  if (!is_host() || part.count == 0) return;
  const std::int64_t width = argument_.type.width;
  const access how = role_ == role::in ? access::write : access::read;
  on_.visit(memory(), part.lines * part.count * width, how, [&](std::byte* mapped) {
    const auto move = [&](std::int64_t offset, std::int64_t stride, std::int64_t count,
                          std::int64_t packed) {
      role_ == role::in ? read_host(argument_, offset, stride, count, mapped + packed * width)
                        : write_host(argument_, offset, stride, count, mapped + packed * width);
    };
    for (std::int64_t line = 0, together = 1; line < part.lines; line += together) {
      const line_offsets at =
          batch_ != nullptr ? batch_->offsets_of(part.first_line + line) : line_offsets{};
      const std::int64_t offset =
          (role_ == role::in ? at.in : at.out) + part.first * argument_.stride;
      if (!across_) {
        move(offset, argument_.stride, part.count, line * part.count);
        continue;
      }
      const batch_axis& inner = batch_->axes[batch_->rank - 1];
      together =
          std::min(part.lines - line, inner.extent - (part.first_line + line) % inner.extent);
      for (std::int64_t row = 0; row < part.count; ++row) {
        move(offset + row * argument_.stride, step_of(inner, role_), together,
             row * part.lines + line);
      }
    }
  });
}

}  // namespace upsweep::detail::device
