name: opcore
description: Reports what a pull request introduced. On the default branch it fills the cache that pull requests read.
inputs:
  preset:
    description: The preset, or empty for the one in .opcore.json.
    default: recommended
  base:
    description: The revision to merge into. By default the commit that GitHub merged the pull request into.
    default: ${{ github.event.merge_group.base_sha }}
runs:
  using: composite
  steps:
    - name: Install opcore
      shell: bash
      run: |
        version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/../../../Cargo.toml" | head -n 1)
        pipx install --force "opcore==$version"
    - uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/opcore
        key: opcore-${{ runner.os }}-${{ github.sha }}
        restore-keys: opcore-${{ runner.os }}-
    - name: Judge the change
      if: inputs.base != '' || github.base_ref != ''
      shell: bash
      env:
        OPCORE_CACHE_DIR: ${{ runner.temp }}/opcore
        BASE: ${{ inputs.base }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PRESET: ${{ inputs.preset }}
      run: |
        if [ -z "$BASE" ]; then
          # The event's own record of the base can be older than the commit that the checkout was merged into.
          BASE="origin/$GITHUB_BASE_REF"
          if [ "$(git rev-parse --verify --quiet 'HEAD^2')" = "${PULL_HEAD:-none}" ]; then BASE='HEAD^1'; fi
        fi
        judge() { opcore run ci --merge-into "$BASE" ${PRESET:+--preset "$PRESET"} "$@"; }
        judge --format markdown >> "$GITHUB_STEP_SUMMARY" || true
        judge --format github
    # A cache that a pull request saves serves that pull request alone, so only the default branch saves one.
    - name: Fill the cache
      if: github.ref_name == github.event.repository.default_branch
      shell: bash
      env:
        OPCORE_CACHE_DIR: ${{ runner.temp }}/opcore
      run: opcore sense --tree HEAD --base HEAD --advisory
    - uses: actions/cache/save@v6
      if: always() && github.ref_name == github.event.repository.default_branch
      with:
        path: ${{ runner.temp }}/opcore
        key: opcore-${{ runner.os }}-${{ github.sha }}
