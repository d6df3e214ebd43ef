#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>

#include "tests/metal/stand_in/objects.hpp"
#include "tests/metal/stand_in/shaders.hpp"

namespace upsweep::stand_in {
namespace {

namespace fs = std::filesystem;

std::string text_in(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

// Gives each kernel an entry that finds its parameters by their attributes, and removes those.
std::string with_entries(const std::string& text) {
  static const std::regex parameter(R"(([^,]*[ *&])(\w+)\s*\[\[(\w*)\(?(\d*)\)?\]\])");
  const std::string marker = "STAND_IN_KERNEL void ";
  std::ostringstream made;
  std::ostringstream entries;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(marker, done)) != std::string::npos;) {
    const std::size_t open = text.find('(', at);
    const std::size_t close = text.rfind(')', text.find('{', open));
    const std::string name = text.substr(at + marker.size(), open - at - marker.size());
    const std::string list = text.substr(open + 1, close - open - 1);
    made << text.substr(done, at - done) << "static void " << name << "(";
    entries << "extern \"C\" void " << name
            << "_entry(void* const* b, void* memory, uint thread_position_in_grid,"
               " uint thread_position_in_threadgroup) { "
            << name << "(";
    const char* comma = "";
    for (std::sregex_iterator each(list.begin(), list.end(), parameter), end; each != end; ++each) {
      const std::string type = each->str(1);
      const std::string attribute = each->str(3);  // the macro has removed "threadgroup"
      const bool is_reference = type.find('&') != std::string::npos;
      const bool is_buffer = attribute == "buffer";
      made << comma << type << (is_buffer ? " __restrict " : "") << each->str(2);
      entries << std::exchange(comma, ", ");
      if (is_buffer && is_reference) {
        entries << "reinterpret_cast<" << type << ">(*(char*)b[" << each->str(4) << "])";
      } else if (is_buffer) {
        entries << "(" << type << ")b[" << each->str(4) << "]";
      } else {
        entries << "(" << type << ")" << (attribute.empty() ? "memory" : attribute);
      }
    }
    entries << "); }\n";
    done = close;
  }
  return made.str() + text.substr(done) + "\n" + entries.str();
}

std::string flags_for(device_kind kind) {
  const std::string all =
      "-std=c++17 -w -O1 -fPIC -shared -nostdlib -fsigned-char -fwrapv -fno-strict-aliasing ";
  if (kind == regroups) return all + "-ffast-math -ffp-contract=off";
  if (kind == fuses) return all + "-O2 -march=native -ffp-contract=fast";
  return all + "-ffp-contract=off";
}

}  // namespace

// NOLINTBEGIN(concurrency-mt-unsafe): every message holds one lock
void* compile(const std::string& source, device_kind kind, std::string& log) {
  const std::string flags = flags_for(kind);
  static const std::string language = text_in(STAND_IN_SOURCE "/metal_stdlib") + __DATE__ __TIME__;
  if (const char* const copies = std::getenv("STAND_IN_SAVES_TO"))
    std::ofstream(fs::path(copies) / std::to_string(std::hash<std::string>{}(source))) << source;
  const std::string kept =
      STAND_IN_CACHE "/" + std::to_string(std::hash<std::string>{}(source + flags + language));
  if (!fs::exists(kept + ".so")) {
    // Other processes may be compiling the same text.
    const std::string work = kept + "-" + std::to_string(getpid());
    fs::create_directories(work);
    const auto succeeds = [&](const std::string& arguments) {
      const std::string command =
          "cd '" + work + "' && '" STAND_IN_COMPILER "' " + arguments + " 2>log";
      return std::system(command.c_str()) == 0;  // NOLINT(*-command-processor, cert-env33-c)
    };
    std::ofstream(work + "/text.metal") << source;
    bool is_built = succeeds("-E -w -x c++ -I'" STAND_IN_SOURCE "' text.metal -o plain.ii");
    std::ofstream(work + "/entries.ii") << with_entries(text_in(work + "/plain.ii"));
    is_built = is_built && succeeds(flags + " entries.ii -o built.so");
    log = text_in(work + "/log");
    if (is_built) fs::rename(work + "/built.so", kept + ".so");
    fs::remove_all(work);
    if (!is_built) return nullptr;
  }
  void* const library = dlopen((kept + ".so").c_str(), RTLD_NOW);
  if (library == nullptr) log = dlerror();
  return library;
}
// NOLINTEND(concurrency-mt-unsafe)

entry_point entry_called(void* library, const std::string& name) {
  return reinterpret_cast<entry_point>(dlsym(library, (name + "_entry").c_str()));
}

}  // namespace upsweep::stand_in
