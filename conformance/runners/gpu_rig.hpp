// What the GPU tests need beyond the platform layer: memory, streams and graphs of their own.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <mutex>

#include "conformance/console.hpp"
#include "conformance/subject.hpp"
#include "upsweep/gpu.hpp"

namespace upsweep::conformance {

namespace platform = detail::platform;

#ifdef UPSWEEP_GPU_PLATFORM_HEADER

inline std::string device_name() { return "the emulator"; }

// Room for the cases of 2^32 elements, and no more: larger ones would add minutes, and the
// emulator's own tests reach far addresses through sparse memory.
inline std::int64_t spare_device_bytes() {
  return std::min(spare_host_bytes(), (std::int64_t{1} << 32) + (1 << 20));
}

// The emulator takes the full-size cases at this fraction of their size.
inline constexpr int full_size_divisor = 256;

inline void* allocate_shared(std::size_t bytes) {
  void* memory = environment().allocate(bytes);
  if (memory != nullptr) emulator::make_reachable(memory, bytes);
  return memory;
}

inline void release_on_device(void* memory) {
  emulator::make_unreachable(memory);
  environment().release(memory);
}

inline void* allocate_on_device(std::size_t bytes) { return allocate_shared(bytes); }
inline void release_shared(platform::stream /*on*/, void* memory) { release_on_device(memory); }

class owned_stream {
 public:
  [[nodiscard]] platform::stream get() const { return stream_.get(); }
  void wait() const { emulator::synchronize(get()); }
  void run_on_host(const std::function<void()>& work) const { emulator::enqueue(get(), work); }

  // Returns a function that puts the captured work on this stream.
  [[nodiscard]] std::function<void()> capture(const std::function<void()>& calls) const {
    stream_->capture.emplace();
    calls();
    return [on = get(), graph = *std::exchange(stream_->capture, std::nullopt)] {
      for (const auto& work : graph) emulator::enqueue(on, work);
    };
  }

 private:
  std::unique_ptr<emulator::stream> stream_ = std::make_unique<emulator::stream>();
};

#else

// Empty if there is no GPU.
inline std::string device_name() {
#ifdef __HIP__
  hipDeviceProp_t properties{};
#else
  cudaDeviceProp properties{};
#endif
  const bool found =
      UPSWEEP_GPU_API(GetDeviceProperties)(&properties, 0) == UPSWEEP_GPU_API(Success);
  return found ? properties.name : "";
}

inline std::int64_t spare_device_bytes() {
  std::size_t spare = 0;
  std::size_t total = 0;
  UPSWEEP_GPU_CALL(MemGetInfo, &spare, &total);
  return std::min(static_cast<std::int64_t>(spare / 4 * 3), spare_host_bytes());
}

inline constexpr int full_size_divisor = 1;

// Null if there is too little.
inline void* allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  const auto status = UPSWEEP_GPU_API(Malloc)(&memory, bytes);
  if (status != UPSWEEP_GPU_API(ErrorMemoryAllocation)) platform::check(status, "Malloc");
  (void)UPSWEEP_GPU_API(GetLastError)();
  return memory;
}

// Destructors call this and release_shared, so neither throws: a kernel's fault has been reported.
inline void release_on_device(void* memory) { (void)UPSWEEP_GPU_API(Free)(memory); }

// Pinned memory, which every GPU shares with its host, as not all do managed memory. Pinning is
// slow and the suite makes tens of thousands of arrays, so small blocks are used again.
class pinned_arena {
 public:
  static pinned_arena& get() {
    static auto& arena = *new pinned_arena;
    return arena;
  }

  void* take(std::size_t bytes) {
    if (bytes <= largest_kept) bytes = std::bit_ceil(bytes);
    const std::scoped_lock lock(guard_);
    if (const auto found = spare_.find(bytes); found != spare_.end())
      return spare_.extract(found).mapped();
    void* memory = nullptr;
#ifdef __HIP__
    const auto status = hipHostMalloc(&memory, bytes);
#else
    const auto status = cudaMallocHost(&memory, bytes);
#endif
    if (status != UPSWEEP_GPU_API(ErrorMemoryAllocation)) platform::check(status, "MallocHost");
    (void)UPSWEEP_GPU_API(GetLastError)();
    if (memory != nullptr) sizes_[memory] = bytes;
    return memory;
  }

  void give_back(void* memory) {
    const std::scoped_lock lock(guard_);
    if (sizes_[memory] <= largest_kept) {
      spare_.emplace(sizes_[memory], memory);
    } else {
#ifdef __HIP__
      (void)hipHostFree(memory);
#else
      (void)cudaFreeHost(memory);
#endif
    }
  }

 private:
  static constexpr std::size_t largest_kept = 64 << 20;

  std::mutex guard_;
  std::multimap<std::size_t, void*> spare_;
  std::map<void*, std::size_t> sizes_;
};

inline void* allocate_shared(std::size_t bytes) { return pinned_arena::get().take(bytes); }

inline void release_shared(platform::stream on, void* memory) {
  (void)UPSWEEP_GPU_API(StreamSynchronize)(on);
  pinned_arena::get().give_back(memory);
}

class owned_stream {
 public:
  owned_stream() {
    UPSWEEP_GPU_CALL(StreamCreateWithFlags, &stream_, UPSWEEP_GPU_API(StreamNonBlocking));
  }
  owned_stream(const owned_stream&) = delete;
  owned_stream& operator=(const owned_stream&) = delete;
  ~owned_stream() { (void)UPSWEEP_GPU_API(StreamDestroy)(stream_); }

  [[nodiscard]] platform::stream get() const { return stream_; }
  void wait() const { UPSWEEP_GPU_CALL(StreamSynchronize, stream_); }

  // `work` must outlive the next wait.
  void run_on_host(const std::function<void()>& work) const {
    const auto call = [](platform::stream, UPSWEEP_GPU_API(Error_t), void* erased) {
      (*static_cast<const std::function<void()>*>(erased))();
    };
    UPSWEEP_GPU_CALL(StreamAddCallback, stream_, call, const_cast<std::function<void()>*>(&work),
                     0);
  }

  // Returns a function that puts the captured work on this stream.
  [[nodiscard]] std::function<void()> capture(const std::function<void()>& calls) const {
    UPSWEEP_GPU_API(Graph_t) graph = nullptr;
    UPSWEEP_GPU_API(GraphExec_t) made = nullptr;
    UPSWEEP_GPU_CALL(StreamBeginCapture, stream_, UPSWEEP_GPU_API(StreamCaptureModeGlobal));
    try {
      calls();
    } catch (...) {
      // A capture that stayed open would spoil the cases that follow.
      (void)UPSWEEP_GPU_API(StreamEndCapture)(stream_, &graph);
      (void)UPSWEEP_GPU_API(GetLastError)();
      throw;
    }
    UPSWEEP_GPU_CALL(StreamEndCapture, stream_, &graph);
    UPSWEEP_GPU_CALL(GraphInstantiateWithFlags, &made, graph, 0);
    UPSWEEP_GPU_CALL(GraphDestroy, graph);
    const std::shared_ptr<std::remove_pointer_t<decltype(made)> > executable(
        made, UPSWEEP_GPU_API(GraphExecDestroy));
    return [on = stream_, executable] { UPSWEEP_GPU_CALL(GraphLaunch, executable.get(), on); };
  }

 private:
  platform::stream stream_ = nullptr;
};

#endif

// In memory that the host cannot touch.
template <class T>
class device_array {
 public:
  device_array(platform::stream on, std::int64_t count)
      : on_(on), size_(static_cast<std::size_t>(count)), memory_(allocate_on_device(bytes())) {
    if (memory_ == nullptr)
      throw cannot_run("needs " + std::to_string(bytes() >> 20) + " MiB on the device");
  }

  device_array(platform::stream on, std::span<const T> values)
      : device_array(on, std::ssize(values)) {
    platform::copy_to_device_and_wait(on, memory_, values.data(), bytes());
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { release_on_device(memory_); }

  [[nodiscard]] T* begin() const { return static_cast<T*>(memory_); }
  [[nodiscard]] T* end() const { return begin() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::vector<T> on_host() const {
    std::vector<T> values(size_);
    platform::copy_to_host_and_wait(on_, values.data(), memory_, bytes());
    return values;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  platform::stream on_;
  std::size_t size_;
  void* memory_;
};

inline subject<gpu> subject_on(const owned_stream& stream, environment around = {}) {
  around.allocate = allocate_shared;
  around.release = [&stream](void* memory) { release_shared(stream.get(), memory); };
  around.wait = [&stream] { stream.wait(); };
  around.max_bytes = std::min(around.max_bytes, spare_device_bytes());
  return subject(gpu{.stream = stream.get()}, around);
}

}  // namespace upsweep::conformance
