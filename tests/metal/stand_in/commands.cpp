// The stand-in's queues, command buffers and encoders.

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <vector>

#include "tests/metal/stand_in/resources.hpp"

namespace upsweep::stand_in {
namespace {

constexpr number four_gibi = number{1} << 32;

struct command_buffer;

struct command_queue final : object {
  explicit command_queue(device& maker) : owner(maker) {}
  number answer(message& what) override;
  void run_through(command_buffer& last);

  device& owner;
  std::deque<std::shared_ptr<command_buffer>> pending;
};

struct command_buffer final : object {
  enum status_code : std::uint8_t { open = 0, committed = 2, completed = 4, failed = 5 };

  explicit command_buffer(command_queue& maker) : queue(hold(maker)) {}
  number answer(message& what) override;
  void let_go() override { work = {}, used = {}, queue = nullptr; }

  // It keeps the buffer alive until it has run.
  std::span<std::byte> use(buffer& given) {
    require(&given.owner == &queue->owner, "a buffer is of another device");
    return used.emplace_back(hold(given))->memory;
  }

  void run() {
    constexpr number threads_that_take_too_long = 1 << 26;
    const bool fails = std::exchange(state.fails_next_command_buffer, false) ||
                       threads > threads_that_take_too_long;
    if (!fails) {
      for (const auto& step : work) step();
    }
    status = fails ? failed : completed;
    work = {}, used = {};
  }

  std::shared_ptr<command_queue> queue;
  std::vector<std::function<void()>> work;
  std::vector<std::shared_ptr<buffer>> used;
  number threads = 0;
  status_code status = open;
  bool is_encoding = false;
};

struct encoder : object {
  explicit encoder(command_buffer& maker) : commands(hold(maker)) {
    require(!std::exchange(maker.is_encoding, true), "a command buffer has two open encoders");
  }

  number answer(message& what) override {
    require(commands != nullptr, "an encoder is used after endEncoding");
    if (what != "endEncoding") return encode(what) ? 0 : object::answer(what);
    std::exchange(commands, nullptr)->is_encoding = false;
    return 0;
  }

  void let_go() override {
    require(commands == nullptr, "an encoder is released before endEncoding");
  }
  virtual bool encode(message& what) = 0;

  std::shared_ptr<command_buffer> commands;
};

struct blit_encoder final : encoder {
  using encoder::encoder;

  bool encode(message& what) override {
    const bool fills = what == "fillBuffer:range:value:";
    if (!fills && what != "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:")
      return false;
    const auto next_place = [&] {
      const std::span<std::byte> memory = commands->use(what.next_object<buffer>());
      return memory.subspan(std::min<number>(what.next(), memory.size()));
    };
    const auto from = next_place();
    const auto to = fills ? from : next_place();
    const number bytes = what.next();
    const int value = fills ? what.next<int>() : 0;
    require(bytes <= std::min(from.size(), to.size()), "a blit leaves its buffer");
    ++state.blits;
    if (bytes >= four_gibi) return true;
    commands->work.emplace_back([=] {
      fills ? std::memset(to.data(), value, bytes) : std::memmove(to.data(), from.data(), bytes);
    });
    return true;
  }
};

struct compute_encoder final : encoder {
  using encoder::encoder;

  bool encode(message& what) override {
    if (what == "setComputePipelineState:") {
      const auto& given = what.next_object<pipeline>();
      require(&given.owner == &commands->queue->owner, "a pipeline is of another device");
      launch.entry = given.entry;
    } else if (what == "setBuffer:offset:atIndex:") {
      std::byte* const first = commands->use(what.next_object<buffer>()).data();
      const number offset = what.next() % four_gibi;
      launch.buffers.at(what.next()) = first + offset;
    } else if (what == "setBytes:length:atIndex:") {
      const auto* const bytes = what.next<const std::byte*>();
      const number length = what.next();
      require(length <= 4096, "setBytes takes at most 4 KB");
      const number index = what.next();
      values.at(index) = std::make_shared<std::vector<std::byte>>(bytes, bytes + length);
      launch.buffers[index] = values[index]->data();
    } else if (what == "setThreadgroupMemoryLength:atIndex:") {
      launch.group_bytes = what.next();
      require(launch.group_bytes % 16 == 0 && launch.group_bytes <= 32 << 10 && what.next() == 0,
              "threadgroup memory must be a multiple of 16 bytes, and at most 32 KB");
    } else if (what == "dispatchThreadgroups:threadsPerThreadgroup:") {
      dispatch(what);
    } else {
      return false;
    }
    return true;
  }

  void dispatch(message& what) {
    struct size {
      number width, height, depth;
    };
    for (number* count : {&launch.groups, &launch.group_size}) {
      const auto given = what.next<size>();
      require(given.width > 0 && given.height == 1 && given.depth == 1,
              "a grid is empty, or not a line");
      *count = given.width;
    }
    require(launch.entry != nullptr && launch.group_size <= pipeline::most_threads,
            "a dispatch has no pipeline, or too many threads in a group for it");
    ++state.dispatches;
    // Two groups lose only some accesses on a real device, and here all.
    if (launch.groups * launch.group_size >= four_gibi || launch.groups == 2) return;
    commands->threads += launch.groups * launch.group_size;
    commands->work.emplace_back(
        [now = launch, kept = values, kind = commands->queue->owner.kind] { run(now, kind); });
  }

  void let_go() override {
    encoder::let_go();
    values = {};
  }

  grid launch;
  std::array<std::shared_ptr<std::vector<std::byte>>, buffer_slots> values;
};

// Where a buffer's hazards are not tracked, later command buffers overtake earlier ones.
void command_queue::run_through(command_buffer& last) {
  if (last.status != command_buffer::committed) return;
  std::vector<std::shared_ptr<command_buffer>> due;
  bool is_tracked = true;
  while (due.empty() || due.back().get() != &last) {
    due.push_back(std::move(pending.front()));
    pending.pop_front();
    for (const auto& each : due.back()->used) is_tracked = is_tracked && each->is_tracked;
  }
  if (!is_tracked) std::reverse(due.begin(), due.end());
  for (const auto& each : due) each->run();
}

number command_queue::answer(message& what) {
  if (what == "device") return as_answer(&owner);
  if (what != "commandBuffer") return object::answer(what);
  if (pending.size() >= 64) run_through(*pending.front());  // a real queue would block
  return as_answer(autoreleased(new command_buffer(*this)));
}

number command_buffer::answer(message& what) {
  if (what == "status") return status;
  if (what == "error") return status == failed ? as_answer(error_saying("it was aborted")) : 0;
  if (what == "waitUntilCompleted") {
    require(status != open, "a command buffer that is not committed is waited for");
    return queue->run_through(*this), 0;
  }
  require(status == open, what.name() + " is sent to a command buffer that is committed");
  if (what == "computeCommandEncoder") return as_answer(autoreleased(new compute_encoder(*this)));
  if (what == "blitCommandEncoder") return as_answer(autoreleased(new blit_encoder(*this)));
  if (what != "commit") return object::answer(what);
  require(!is_encoding, "a command buffer is committed before endEncoding");
  status = committed;
  queue->pending.push_back(hold(*this));
  return 0;
}

}  // namespace

object* new_command_queue(device& owner) { return new command_queue(owner); }

}  // namespace upsweep::stand_in
