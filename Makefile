PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

# A sourced ROS brings its own rclpy and the numpy that it was built with.
ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
PACKAGE := -r requirements-ros.txt torch==2.13.0 -e '.[dev]'
else
PACKAGE := -c constraints.txt -e '.[ros,dev]'
endif

.PHONY: demo test lint install

demo: install
	$(BIN)/hmmann demo

test: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: $(READY)

$(READY): setup.py requirements.txt requirements-ros.txt constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV_OPTIONS) .venv
ifdef ROS_DISTRO
	$(BIN)/python -m pip install --quiet --upgrade pip
endif
	$(BIN)/python -m pip install --quiet $(PACKAGE)
	$(BIN)/python -c 'from hmmann_ros.api import warm_up; warm_up()'
	touch $@
