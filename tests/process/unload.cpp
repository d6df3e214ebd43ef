// Unloads a plug-in while the threads that it woke are still looking for work.

#include <dlfcn.h>
#include <unistd.h>

int main(int argc, char** argv) {
  for (int round = 0; argc == 2 && round < 3; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) return 1;
    const float total = reinterpret_cast<float (*)()>(dlsym(plugin, "count_up"))();
    if (dlclose(plugin) != 0 || total != 1 << 23) return 1;
    usleep(20'000);
  }
  return argc == 2 ? 0 : 2;
}
