# make                   build the library and build/bin/hopsize
# make demo [FILE=PATH]  compute Whisper's features of a recording, and draw it
# make test | lint | sanitize | bench | dist
# make test-all          the slow checks, which .ci/run leaves out
# All but plain `make` first install what they are missing. See docs/building.md.

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
FUZZ_SECONDS ?= 15
export CMAKE_GENERATOR ?= Ninja
export HOPSIZE_BUILD := $(abspath $(BUILD))

# The name reaches the demo as it was typed, past make's expansion and the shell's.
unexport FILE
export DEMO_FILE := $(value FILE)

CONFIGURE = cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)
COMPILE = cmake --build "$(BUILD)" --parallel $(JOBS)

SUITES = test-thorough test-huge test-cluster
SLOW = lint-alone sanitize-thread $(SUITES) test-arm test-embedding test-packages \
  test-windows test-macos lint-workflow

.PHONY: all demo configure-all stub test $(SUITES) test-all lint lint-alone sanitize test-arm \
  test-embedding sources dist test-packages test-windows test-macos lint-workflow bench clean

all:
	$(CONFIGURE)
	$(COMPILE)

demo:
	@scripts/install-packages.sh build $(if $(DEMO_FILE),,speech)
	$(CONFIGURE) -DHOPSIZE_CLI=ON
	$(COMPILE) --target hopsize_cli
	@scripts/demo.sh "$$DEMO_FILE"

configure-all test $(SUITES) test-windows test-macos bench: export HOPSIZE_WGPU_LIBRARY ?= $(CURDIR)/.venv/wgpu/libwgpu_native-release.so

# One build folder serves the C++ tests, the Python tests and the linters.
configure-all:
	@scripts/install-packages.sh build speech test
	@scripts/make-venv.sh
	$(CONFIGURE) -DHOPSIZE_CLI=ON -DHOPSIZE_TESTS=ON -DHOPSIZE_PYTHON=ON \
	  -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python"

test $(SUITES): configure-all
	$(COMPILE)
	@scripts/test.sh $(or $(patsubst test-%,%,$(filter test-%,$@)),quick) $(JOBS)

# One at a time, since Ray gives up on a node that is slow to start.
test-all:
	$(MAKE) --jobs 1 --keep-going $(SLOW)

# mypy needs the extension's stub, which is generated from the built extension.
stub: configure-all
	$(COMPILE) --target hopsize_stub

lint: stub
	@scripts/install-packages.sh lint mingw
	@scripts/lint.sh $(JOBS)

# Only a file that is read alone shows that it lacks an include.
lint-alone: stub
	@scripts/install-packages.sh lint mingw
	$(MAKE) configure-all BUILD="$(BUILD)/alone" CMAKE_FLAGS="$(CMAKE_FLAGS) -DHOPSIZE_UNITY=OFF"
	@scripts/lint.sh $(JOBS) "$(BUILD)/alone"

sanitize: sanitize-address sanitize-thread

sanitize-%:
	@scripts/install-packages.sh build speech test sanitize
	@scripts/sanitize.sh $* $(JOBS) $(FUZZ_SECONDS)

test-arm:
	@scripts/install-packages.sh build speech arm
	@scripts/test-arm.sh $(JOBS)

test-embedding:
	@scripts/install-packages.sh build
	@scripts/test-embedding.sh $(JOBS)

# Of what the wheels bundle. The LGPL asks that they go wherever the wheels do.
sources:
	@scripts/install-packages.sh build dist
	@packaging/fetch-sources.sh "$(BUILD)/sources"
	mkdir -p dist
	tar --create --gzip --dereference --file dist/hopsize-bundled-sources.tgz -C "$(BUILD)" sources

dist: configure-all sources
	@JOBS=$(JOBS) packaging/dist.sh

test-packages: dist all
	@scripts/install-packages.sh root
	@scripts/check-packages.sh

test-windows: configure-all sources all
	@scripts/install-packages.sh mingw wine
	@scripts/test-windows.sh $(JOBS)

test-macos: configure-all sources
	@scripts/test-macos.sh $(JOBS)

lint-workflow: configure-all
	@scripts/install-packages.sh lint
	micromamba create --quiet --yes --prefix "$(HOPSIZE_BUILD)/actionlint" -c conda-forge actionlint
	"$(BUILD)/actionlint/bin/actionlint"
	for system in linux windows macos; do \
	  .venv/bin/cibuildwheel --print-build-identifiers --platform $$system || exit; done

bench: configure-all
	@scripts/install-packages.sh bench
	$(COMPILE) --target hopsize_python hopsize_cli
	PYTHONPATH="$$HOPSIZE_BUILD/python" .venv/bin/python -m bench $(ARGS)

clean:
	cmake --build "$(BUILD)" --target clean
