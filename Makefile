# Needs Python 3.11 or newer and a C++17 compiler. All else is installed into .venv.
PYTHON ?= python3
PYTEST_FLAGS ?= --numprocesses auto --maxprocesses 4 --dist loadfile
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test test-python test-cpp report publish lint lint-python lint-cpp sanitize consumer fuzz clean

demo: .venv/has-core
	.venv/bin/pydr demo

# The C++ tests are mostly one long compilation, which leaves the other cores to Python's.
test: .venv/has-test
	$(MAKE) -j 2 test-cpp test-python

test-python: .venv/has-test
	.venv/bin/pytest -q $(PYTEST_FLAGS)

test-cpp: ctest-release

# For example: make report ARGS="--quick"
report: .venv/has-peers
	.venv/bin/python -m bench $(ARGS)

# Rewrites the manual's figures. For example: make publish ARGS="--data-dir DIR"
publish: .venv/has-peers
	.venv/bin/python -m bench --out report/full $(ARGS)
	.venv/bin/python -m bench.publish report/full/results.json

clean:
	rm -rf .venv build

# The environment. Each stamp stands for the package with one extra, and is renewed when the C++
# changes. They share a build folder, so the extension is compiled once.

EXTENSION := pyproject.toml CMakeLists.txt $(shell find cpp/include cpp/bindings cpp/cmake)

.venv/can-build: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
	    "pydr needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -c 'import tomllib; \
	    print(*tomllib.load(open("$<", "rb"))["build-system"]["requires"], sep="\n")' > $@.txt
	.venv/bin/pip install -q cmake ninja -r $@.txt
	touch $@

.PRECIOUS: .venv/has-%
.venv/has-%: .venv/can-build $(EXTENSION)
	.venv/bin/pip install -q --no-build-isolation --config-settings build-dir=build/python \
	    -e ".$(filter-out [core],[$*])"
	touch $@

# Style and static checks.

CPP_FILES = $(shell find cpp bench -name '*.[ch]pp' -o -name '*.inc')
SUITES = $(wildcard cpp/tests/test_*.cpp)
TIDY = .venv/bin/clang-tidy --quiet
TIDY_FLAGS = -std=c++17 -I cpp/include -D PYDR_FIXTURES='""' \
    -isystem "$$(.venv/bin/python -c 'import boost_headers as b; print(b.__path__[0])')/include" \
    -isystem "$$(.venv/bin/python -c 'import pybind11; print(pybind11.get_include())')" \
    -isystem "$$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')"

lint: lint-python lint-cpp

lint-python: .venv/has-lint
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

# The test suites are checked together, as they are compiled.
lint-cpp: .venv/has-lint
	@.venv/bin/clang-format --dry-run --Werror $(CPP_FILES)
	@$(TIDY) $(filter-out $(SUITES) cpp/tests/main.cpp,$(filter %.cpp,$(CPP_FILES))) -- $(TIDY_FLAGS)
	@$(TIDY) cpp/tests/main.cpp -- $(TIDY_FLAGS) $(addprefix -include ,$(SUITES))

# The C++ tests, built in several ways. Each way runs them on every kernel that the machine has.

CMAKE_release := -DCMAKE_BUILD_TYPE=Release -DPYDR_EXAMPLES=ON
CMAKE_gcc-address := -DCMAKE_CXX_COMPILER=g++ -DPYDR_SANITIZE=address,undefined
CMAKE_clang-address := -DCMAKE_CXX_COMPILER=clang++ -DPYDR_SANITIZE=address,undefined
CMAKE_thread := -DCMAKE_CXX_COMPILER=g++ -DPYDR_SANITIZE=thread

sanitize: ctest-gcc-address ctest-clang-address ctest-thread

configure-%: .venv/has-core
	.venv/bin/cmake -S . -B build/$* -G Ninja --log-level=WARNING -DPYDR_TESTS=ON \
	    -DPython_EXECUTABLE="$(BIN)/python" $(CMAKE_$*)

ctest-%: configure-%
	.venv/bin/cmake --build build/$*
	.venv/bin/ctest --test-dir build/$* --output-on-failure

consumer: .venv/can-build
	cpp/tests/consumer/check.sh build/consumer

# Mutates the saved models in tests/fixtures, and some that it makes. Needs Clang with libFuzzer.
FUZZ_SECONDS ?= 600
fuzz: configure-clang-address
	.venv/bin/cmake --build build/clang-address --target fuzz_load
	mkdir -p build/corpus
	cp tests/fixtures/*.pydr build/corpus
	build/clang-address/cpp/tests/fuzz_load build/corpus -max_total_time=$(FUZZ_SECONDS) \
	    -timeout=20 -malloc_limit_mb=256 -artifact_prefix=build/ -verbosity=0 -print_final_stats=1
