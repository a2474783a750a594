# A conda package from the wheel in dist/:
#     make wheel && rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: heddle
  version: 0.1.0

source:
  path: ../../dist
  use_gitignore: false

build:
  script: $PYTHON -m pip install --no-index --no-deps --no-compile --find-links . heddle==$PKG_VERSION
  python:
    version_independent: true
  # The tree finds its own parts, and its stubs must not be rewritten.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  host: [python, pip]
  run: [python >=3.8, __glibc >=2.17]
  ignore_run_exports:
    by_name: [python_abi]
    from_package: [python]

tests:
  - script:
      - heddle topo
      - python -W error -c "import heddle; assert heddle.info().runtime"

about:
  summary: An OpenMP runtime that replaces libgomp and libomp without recompiling
  license: Apache-2.0 AND BSD-3-Clause AND LGPL-3.0-or-later AND Zlib AND bzip2-1.0.6
