// The command's way in. It shares the extension's file, so that a wheel holds the kernels once.

int upsweep_cli_main(int argc, char** argv);

extern "C" [[gnu::visibility("default")]] int upsweep_command(int argc, char** argv) {
  return upsweep_cli_main(argc, argv);
}
