#pragma once

#include <gtest/gtest.h>

#include "conformance/runners/metal_rig.hpp"

// Arrays in private buffers, on a queue of the test's own.
class Metal : public testing::Test {
 protected:
  using handle = std::shared_ptr<void>;

  template <class T>
  handle upload(std::vector<T> values,
                std::uint64_t options = upsweep::conformance::metal_rig::private_storage) const {
    return rig.upload(std::as_writable_bytes(std::span(values)), options);
  }

  template <class T>
  std::vector<T> download(const handle& buffer, std::size_t count) const {
    std::vector<T> values(count);
    rig.download(buffer.get(), std::as_writable_bytes(std::span(values)));
    return values;
  }

  template <class Error>
  static void expect_error(const std::string& words, const std::function<void()>& call) {
    try {
      call();
      ADD_FAILURE() << "no error that says " << words;
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  }

  upsweep::conformance::metal_rig rig;
  upsweep::metal where = rig.where();
};
