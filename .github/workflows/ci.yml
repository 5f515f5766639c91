name: CI

on: [push, pull_request]

jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted, lyrical]
    runs-on: ubuntu-latest
    container: ros:${{ matrix.distro }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/hmmann_ros
      - name: Install
        run: |
          apt-get update && apt-get install -y python3-venv
          python3 -m venv --system-site-packages /opt/venv
          /opt/venv/bin/pip install --upgrade pip
          /opt/venv/bin/pip install torch --index-url https://download.pytorch.org/whl/cpu
          /opt/venv/bin/pip install -r src/hmmann_ros/requirements-ros.txt \
            'pytest>=7' hmmlearn hypothesis scikit-learn
      - name: Build and test
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          /opt/venv/bin/python -m colcon build
          /opt/venv/bin/python -m colcon test --event-handlers console_direct+ --return-code-on-test-failure

  without-ros:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
