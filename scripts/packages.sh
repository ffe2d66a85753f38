# Sourced by the other scripts. Names are Debian 12's.
# shellcheck shell=bash disable=SC2034

build_packages=(build-essential cmake ninja-build pkg-config glslang-tools libjansson-dev libvulkan-dev
    libxxhash-dev libexpat1-dev libdrm-dev spirv-headers libgl-dev libegl-dev)
demo_packages=(mesa-vulkan-drivers)
lint_packages=(clang-format clang-tidy git mypy python3 shellcheck)
test_packages=(
    libcmocka-dev python3 vulkan-validationlayers mesa-vulkan-drivers
    libegl-mesa0 libgl1-mesa-dri libgles2 libepoxy-dev glmark2-x11 glmark2-es2-x11 apitrace apitrace-tracers
    chromium-common # SwiftShader
    chromium fonts-dejavu-core protobuf-compiler spirv-tools intel-gpu-tools linux-perf vkd3d-demos ffmpeg
    renderdoccmd python3-renderdoc vulkan-tools xvfb xauth iproute2
    qml-qt6 qml6-module-qtquick qml6-module-qtquick-window qml6-module-qtqml-workerscript qt6-qpa-plugins
)
fuzz_packages=(clang libclang-rt-14-dev llvm libcmocka-dev python3 spirv-tools)
conda_packages=(mesa-lavapipe libvulkan-loader vulkan-validation-layers ruff)
conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/drawmeter/conda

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

# A current lavapipe, loader and validation layer, and ruff, which Debian 12 lacks.
install_conda_packages() {
    local stamp=$conda_prefix/packages
    if [ "$(cat "$stamp" 2>/dev/null)" != "${conda_packages[*]}" ] && command -v micromamba >/dev/null; then
        rm -rf "$conda_prefix"
        micromamba create -y -q -p "$conda_prefix" -c conda-forge "${conda_packages[@]}" &&
            echo "${conda_packages[*]}" >"$stamp"
    fi
    [ -f "$stamp" ] || echo "skipped: the current lavapipe and ruff: they come from conda-forge, through micromamba"
}
