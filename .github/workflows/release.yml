# Pushing a tag such as v0.1.0 builds, tries and publishes every package. Run by hand, it publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-24.04 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2025 }
          - { platform: win32-arm64, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: .packaging/python
          rust-toolchain: "1.95.0"
          manylinux: "2_28"
          args: --out ../../packages/wheels
      - name: Install the wheel, and judge this repository with it
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          python -m pip install --no-index --find-links packages/wheels --target installed opcore
          installed/bin/opcore sense --no-cache --preset recommended
          mkdir -p "packages/binaries/$PLATFORM"
          cp installed/bin/opcore* "packages/binaries/$PLATFORM/"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packages
  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Pack for npm, and make the archives
        run: |
          binaries=()
          for folder in packages/binaries/*; do
            platform=$(basename "$folder")
            chmod +x "$folder"/*
            binaries+=("$platform=$(echo "$folder"/*)")
            tar -czf "packages/opcore-$platform.tar.gz" -C "$folder" .
          done
          node .packaging/npm/build.mjs "${binaries[@]}"
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: packages/wheels
          skip-existing: true
      - name: Publish to npm, the main package last
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in target/npm/opcore-*-*-*.tgz "target/npm/opcore-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --access public "./$package"
          done
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes packages/*.tar.gz
