c_stdlib:
  - if: linux
    then: sysroot
    else: macosx_deployment_target
c_stdlib_version:
  - if: linux
    then: "2.28"
    else: "13.3"
python:
  - "3.12"
