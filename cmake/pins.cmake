# What is fetched where the system lacks it: pairs of an address and its file's SHA-256, tried in
# order. The first is the makers' release. The second is Debian's copy, which for oneTBB and CLI11
# is packed anew, without some files that are not used here.
set(upsweep_pinned highway tbb cli11 opencl_headers)

set(upsweep_highway_pins
  https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e
  https://deb.debian.org/debian/pool/main/h/highway/highway_1.0.3.orig.tar.gz
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e)

set(upsweep_tbb_pins
  https://github.com/uxlfoundation/oneTBB/archive/refs/tags/v2022.1.0.tar.gz
  ed067603ece0dc832d2881ba5c516625ac2522c665d95f767ef6304e34f961b5
  https://deb.debian.org/debian/pool/main/o/onetbb/onetbb_2022.1.0.orig.tar.xz
  c220a5e4fe452f3a24f562212377dc796d90e8d4e9bfb3392524f18c8f48cd7f)

set(upsweep_cli11_pins
  https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.1.tar.gz
  73b7ec52261ce8fe980a29df6b4ceb66243bb0b779451dbd3d014cfec9fdbb58
  https://deb.debian.org/debian/pool/main/c/cli11/cli11_2.4.1+ds.orig.tar.xz
  0b8fbf2398875f15f30a675c7f412123a2aaa38df2863e991de72004fd5f1292)

set(upsweep_opencl_headers_pins
  https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2024.10.24.tar.gz
  159f2a550592bae49859fee83d372acd152328fdf95c0dcd8b9409f8fad5db93
  https://deb.debian.org/debian/pool/main/k/khronos-opencl-headers/khronos-opencl-headers_3.0~2024.10.24.orig.tar.gz
  159f2a550592bae49859fee83d372acd152328fdf95c0dcd8b9409f8fad5db93)
