# Tests on Linux, Windows and macOS. For a tag such as v0.2.0 it also publishes the command, the C library and the .NET
# package, so that nobody needs Rust to use them.
name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, runtime: linux-x64, command: doorstep, library: libdoorstep_ffi.so }
          - { os: ubuntu-24.04-arm, runtime: linux-arm64, command: doorstep, library: libdoorstep_ffi.so }
          # With the C runtime linked in, players need no Visual C++ redistributable.
          - os: windows-latest
            runtime: win-x64
            command: doorstep.exe
            library: doorstep_ffi.dll
            flags: -C target-feature=+crt-static
          - { os: macos-latest, runtime: osx-arm64, command: doorstep, library: libdoorstep_ffi.dylib }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      RUSTFLAGS: ${{ matrix.flags }}
      RUNTIME: ${{ matrix.runtime }}
      COMMAND: ${{ matrix.command }}
      LIBRARY: ${{ matrix.library }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --component clippy,rustfmt --no-self-update && rustup default stable
      - name: Check
        run: .ci/run quick
      - name: Build for an old glibc
        if: runner.os == 'Linux'
        run: .ci/old-glibc
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --release -p doorstep -p doorstep-ffi
      - name: See that the library's name is no path of this machine
        if: runner.os == 'macOS'
        run: otool -D "target/release/$LIBRARY" | grep -x "@rpath/$LIBRARY"
      - name: Test the .NET package
        run: |
          dotnet pack sim/ffi/dotnet/Doorstep
          mkdir target/dotnet-tests
          dotnet run --project sim/ffi/dotnet/Checks --configuration Release -- test tests/data/town target/dotnet-tests
      - name: Gather
        run: |
          mkdir -p "out/runtimes/$RUNTIME/native" "doorstep-$RUNTIME/c"
          cp "target/release/$LIBRARY" "out/runtimes/$RUNTIME/native"
          cp -r "target/release/$COMMAND" README.md LICENSE docs "doorstep-$RUNTIME"
          cp "target/release/$LIBRARY" sim/ffi/include/doorstep.h sim/ffi/examples/* "doorstep-$RUNTIME/c"
          if [[ $RUNTIME == win-* ]]; then
            cp "target/release/$LIBRARY.lib" "doorstep-$RUNTIME/c"
            7z a "out/doorstep-$RUNTIME.zip" "doorstep-$RUNTIME"
          else
            tar -czf "out/doorstep-$RUNTIME.tar.gz" "doorstep-$RUNTIME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runtime }}
          path: out
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - uses: actions/download-artifact@v4
        with:
          path: out
          merge-multiple: true
      - name: Pack the libraries
        run: dotnet pack sim/ffi/dotnet/Doorstep --property:Runtimes="$PWD/out/runtimes" --output out
      # The package has the version in Cargo.toml, so this fails for a tag that names another.
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes out/doorstep-* "out/Doorstep.${GITHUB_REF_NAME#v}.nupkg"
