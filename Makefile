# Short names for the usual work. CMake does the building, in build/.
BUILD ?= build
JOBS ?= $(shell nproc)
configure = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
build = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

# Targets that CMake defines under the same name.
passed_on = soak soak-gpu gpu-kit bench bench-apps bench-gpu gpu-resources test-device-full bench-vgpu

.PHONY: all configure demo test test-page lint deb record-exports test-gcc-offload bench-scale clean $(passed_on)
.PHONY: wheel dist test-release

all: configure
	@$(build)

# Configuring each time finds the compilers and libraries that were installed since the last.
configure:
	@$(configure) || { scripts/install-packages build && $(configure); }

demo:
	@scripts/install-packages build
	@$(MAKE) all
	@examples/demo $(BUILD)

test:
	@scripts/install-packages build test scale deb
	@tests/foreign/unpack-nvptx $(BUILD)/tests/foreign/nvptx || echo "Going on without GCC for GPUs."
	@$(MAKE) all
	@$(build) --target tests
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

# The profiler's page, in a real browser.
test-page:
	@scripts/install-packages build page
	@$(MAKE) all
	@$(build) --target test-page

# `make lint FILES=src/cli` checks only these paths.
lint:
	@scripts/install-packages build lint
	@scripts/lint $(FILES)

deb:
	@scripts/install-packages build deb
	@$(MAKE) all
	@$(build) --target package

# Into dist/. PLATFORM is x86_64, aarch64 or musl; by default, this processor with glibc.
wheel dist:
	@scripts/release $@ $(PLATFORM)
	@$(if $(filter wheel,$@$(PLATFORM)),scripts/release wheel windows)

test-release:
	@scripts/install-packages build release test-release musl aarch64
	@cd tests/release && PYTHONPATH=../cli python3 -B -m unittest --verbose $(CASES)

# After adding an entry point: from then on, a test fails if it disappears.
record-exports: all
	@BUILD_TREE=$(BUILD) python3 -B tests/cli/test_exports.py

# GCC's own tests of `target` and OpenACC, on the virtual GPU. SUITE_FLAGS='--every 10' takes a sample.
test-gcc-offload:
	@scripts/install-packages build test gcc-source
	@tests/foreign/unpack-nvptx $(BUILD)/tests/foreign/nvptx
	@$(MAKE) all
	@tests/foreign/gcc-suite $(BUILD) $(SUITE_FLAGS)

bench-scale:
	@scripts/install-packages build scale
	@$(MAKE) all
	@$(build) --target $@

# The DLLs and heddle.exe for x86-64, in build/windows/bin, and their tests under Wine.
.PHONY: windows test-windows test-windows-short bench-windows
windows_configure = cmake -S . -B $(BUILD)/windows --toolchain cmake/mingw.cmake $(CMAKE_FLAGS)
windows_build = MAKEFLAGS=--no-print-directory cmake --build $(BUILD)/windows --parallel $(JOBS)
windows_test = ctest --test-dir $(BUILD)/windows --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)
windows_wine = tests/windows/wine $(abspath $(BUILD))/windows/wine

windows:
	@scripts/install-packages windows
	@$(windows_configure)
	@$(windows_build)

test-windows: windows
	@scripts/install-packages wine windows-cases
	@scripts/fetch-windows-peers $(BUILD)/windows/peers
	@scripts/release wheel windows
	@$(windows_build) --target tests
	@$(windows_test)

# For CI: a quicker build, in a folder of its own, in which warnings are errors.
test-windows-short: override BUILD := $(BUILD)/short
test-windows-short: override CMAKE_FLAGS += -DHEDDLE_LTO=OFF -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS=-O1 -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
test-windows-short:
	@scripts/install-packages windows wine
	@$(windows_configure)
	@scripts/fetch-windows-peers $(BUILD)/windows/peers runtime
	@$(windows_build) --target short-tests
	@$(windows_test) --label-regex short

bench-windows: windows
	@scripts/install-packages wine
	@scripts/fetch-windows-peers $(BUILD)/windows/peers
	@$(windows_build) --target overheads-programs
	@$(windows_wine) start
	@BUILD_TREE=$(BUILD)/windows python3 -B bench/windows/run; status=$$?; $(windows_wine) stop; exit $$status

$(passed_on): all
	@$(build) --target $@

clean:
	rm -rf $(BUILD) dist
