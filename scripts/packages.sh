# Sourced by the other scripts. Names are Debian 12's.
# shellcheck shell=bash disable=SC2034

build_packages=(build-essential cmake ninja-build pkg-config glslang-tools libjansson-dev libvulkan-dev
    libxxhash-dev libexpat1-dev libdrm-dev spirv-headers libgl-dev libegl-dev libpng-dev libspirv-cross-c-shared-dev)
demo_packages=(mesa-vulkan-drivers)
packaging_packages=(dpkg-dev file)
lint_packages=(clang-format clang-tidy eslint git mypy node-typescript python3 shellcheck)
quick_test_packages=(libcmocka-dev python3 vulkan-validationlayers mesa-vulkan-drivers libegl-mesa0 libgl1-mesa-dri
    libgles2 libopengl0 libepoxy-dev libsdl2-dev libx11-dev libxcb1-dev librenderdoc-dev spirv-tools protobuf-compiler)
test_packages=(
    "${quick_test_packages[@]}" glmark2-x11 glmark2-es2-x11 apitrace apitrace-tracers
    chromium-common # SwiftShader
    chromium fonts-dejavu-core intel-gpu-tools linux-perf vkd3d-demos ffmpeg
    renderdoccmd python3-renderdoc vulkan-tools xvfb xauth iproute2
    mangohud gfxreconstruct
    "${packaging_packages[@]}" groff-base zsh fish
    qml-qt6 qml6-module-qtquick qml6-module-qtquick-window qml6-module-qtqml-workerscript qt6-qpa-plugins
)
fuzz_packages=(clang libclang-rt-14-dev llvm libcmocka-dev python3 spirv-tools)
conda_packages=(mesa-lavapipe mesa-llvmpipe libvulkan-loader vulkan-validation-layers deno ruff)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drawmeter
conda_prefix=$cache/conda
# Unpacked by scripts/fetch_i386, never installed: to build the 32-bit libraries, then to test them.
i386_packages=(
    libc6-dev libgcc-12-dev libvulkan-dev libxxhash-dev libdrm-dev spirv-headers libgl-dev libegl-dev
    libcmocka-dev mesa-vulkan-drivers vulkan-tools libegl-mesa0 libgl1-mesa-dri
)

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release 2>/dev/null; then
        echo "This is not Debian 12, so nothing is installed for you. You need the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: use_private_apt SUFFIX [OPTION...]
# Enters a temporary folder in the cache. There private_apt is an apt-get that knows only this release's suite
# with that suffix, and leaves the machine's own apt state alone.
use_private_apt() {
    local suite mirror
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $suite" | sed -n 1p)
    [ -n "$mirror" ] || { echo "$0: apt has no source for $suite" >&2; return 1; }

    mkdir -p "$cache"
    apt_folder=$(mktemp -d "$cache/work.XXXXXX")
    trap 'rm -rf "$apt_folder"' EXIT
    cd "$apt_folder" || return
    mkdir -p lists/partial archives/partial parts
    touch status
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite$1 main" >sources.list
    apt_options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/parts"
        -o "Dir::State=$PWD" -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status"
        -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true "${@:2}")
    private_apt update --error-on=any
}

private_apt() {
    apt-get "${apt_options[@]}" "$@" >&2
}

# What Debian 12 lacks: a current Mesa, loader and validation layer, Deno for its wgpu, and ruff.
install_conda_packages() {
    local stamp=$conda_prefix/packages
    if [ "$(cat "$stamp" 2>/dev/null)" != "${conda_packages[*]}" ] && command -v micromamba >/dev/null; then
        rm -rf "$conda_prefix"
        micromamba create -y -q -p "$conda_prefix" -c conda-forge "${conda_packages[@]}" &&
            echo "${conda_packages[*]}" >"$stamp"
    fi
    [ -f "$stamp" ] || echo "skipped: the current Mesa, Deno and ruff: they come from conda-forge, through micromamba"
}
