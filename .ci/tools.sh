# What the scripts beside this one install. They source it in the root of the project.

# debian PACKAGE...: installs those that are missing.
debian() {
    if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
        local as_root
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root apt-get install -y -qq --no-install-recommends "$@"
    fi
}

# oldest_rust PART: switches to the oldest Rust that casemill supports. PART is `src`, or `std-` and a target.
oldest_rust() {
    local version toolchain
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
    if command -v micromamba >/dev/null; then
        toolchain=$PWD/target/rust-$version
        [ -d "$toolchain" ] || micromamba create -q -y -p "$toolchain" -c conda-forge "rust=$version"
        [ -d "$toolchain/lib/rustlib/${1#std-}" ] || micromamba install -q -y -p "$toolchain" -c conda-forge "rust-$1=$version"
        export PATH=$toolchain/bin:$PATH
    else
        export RUSTUP_TOOLCHAIN=$version
        rustup toolchain install "$version" --profile minimal --component clippy
        rustup component add "rust-$1"
    fi
}
