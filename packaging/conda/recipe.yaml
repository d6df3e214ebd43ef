# One package for C++, C, Python and the command, so that the kernels are compiled once.
# Reading the version's header needs `rattler-build build --experimental`.
context:
  header: ${{ load_from_file("../../include/upsweep/version.h") }}
  major: ${{ header | split("_MAJOR ") | last | split("\n") | first }}
  minor: ${{ header | split("_MINOR ") | last | split("\n") | first }}
  patch: ${{ header | split("_PATCH ") | last | split("\n") | first }}

package:
  name: upsweep
  version: ${{ major }}.${{ minor }}.${{ patch }}

source:
  path: ../..

build:
  number: 0
  skip: win
  script:
    - export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
    - >-
      $PYTHON -m pip install . --verbose --no-deps --no-build-isolation
      -Cbuild-dir=build/conda -Cbuild.targets="upsweep_python;upsweep_c"
      -Ccmake.define.UPSWEEP_FETCH=NEVER -Ccmake.define.CMAKE_INSTALL_LIBDIR=lib
    - cmake --install build/conda --prefix "$PREFIX"

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - make
  host:
    - python
    - pip
    - scikit-build-core >=0.11
    - nanobind >=2.9,<4
    - numpy >=2
    - cli11
    - libhwy
    - tbb-devel
    - if: linux
      then: opencl-headers
  run:
    - python
    - numpy >=2
    - tbb-devel # the C++ library is static, so its users link oneTBB
  run_exports:
    - ${{ pin_subpackage("upsweep", upper_bound="x.x") }}

tests:
  - files:
      source:
        - tests/packages/use_package.py
        - tests/consumer/
        - conformance/
        - examples/index_lines.cpp
    requirements:
      run:
        - ${{ compiler("cxx") }}
        - cmake
        - ninja
        - pkg-config
    script:
      - python tests/packages/use_package.py
      - cmake -S tests/consumer -B consumer -G Ninja -DCHECKOUT="$PWD"
      - cmake --build consumer --target index_lines
      - consumer/index_lines examples/index_lines.cpp
      - $CXX -std=c++20 tests/consumer/version.cpp $(pkg-config --cflags --libs upsweep-cxx) $LDFLAGS -o version
      - ./version >printed
      - pkg-config --modversion upsweep | diff printed -

about:
  summary: Scans and reductions with the same bits on every back end
  license: Apache-2.0
  license_file: LICENSE
