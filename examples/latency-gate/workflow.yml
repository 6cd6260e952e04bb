# SPDX-License-Identifier: GPL-2.0-or-later
# For .github/workflows/ of a project that has ssdemu as the submodule ssdemu/,
# and its own copy of this folder as latency-gate/. The runner needs no KVM.
name: latency
on: [push, pull_request]

jobs:
  gate:
    runs-on: ubuntu-latest
    # The baseline holds for one guest kernel, compiler and SQLite, so fix the release.
    container: debian:12
    timeout-minutes: 20
    env:
      SSDEMU: ssdemu/build/ssdemu
      SSDEMU_CACHE: /var/cache/ssdemu
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates make zstd libsqlite3-dev
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Keep the guest's kernel between runs
        uses: actions/cache@v4
        with:
          path: /var/cache/ssdemu
          key: ssdemu-debian-12-${{ hashFiles('ssdemu/scripts/**') }}
      - run: make -C ssdemu guest
      - run: latency-gate/measure.sh --report report.json >result.json
      - run: latency-gate/compare.sh latency-gate/baseline.json result.json
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: latency
          path: |
            result.json
            report.json
