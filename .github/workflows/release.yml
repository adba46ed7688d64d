# Pushing a tag such as v0.1.0 builds, tries and publishes every package. Run by hand, it publishes nothing.
# A second run for the same tag skips what is already published.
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
      - uses: actions/checkout@v7
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # On Linux maturin runs as root in a container, and would own any folder that it made.
      - run: mkdir -p packages/wheels packages/binaries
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
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: packages
  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: packages
          pattern: "*-*64"
          merge-multiple: true
      - name: Pack for npm, and make the archives
        run: |
          mkdir -p release/archives release/npm
          binaries=()
          for folder in packages/binaries/*; do
            platform=$(basename "$folder")
            chmod +x "$folder"/*
            binaries+=("$platform=$(echo "$folder"/*)")
            tar -czf "release/archives/opcore-$platform.tar.gz" -C "$folder" .
          done
          node .packaging/npm/build.mjs "${binaries[@]}"
          mv target/npm/*.tgz release/npm/
          mv packages/wheels release/
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release
  publish:
    if: github.event_name == 'push'
    needs: pack
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      # Trusted publishing needs npm 11.5.1, which comes with this Node.
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Publish to npm, the main package last
        run: |
          version=${GITHUB_REF_NAME#v}
          for package in npm/*-opcore-*.tgz "npm/opcore-$version.tgz"; do
            name=$(tar -xzOf "$package" package/package.json | jq -r .name)
            if [ "$(npm view "$name@$version" version 2>/dev/null)" != "$version" ]; then
              npm publish --access public "./$package"
            fi
          done
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" --generate-notes
          gh release upload --clobber "$GITHUB_REF_NAME" archives/*
