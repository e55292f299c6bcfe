# shellcheck shell=sh disable=SC2034
# The Debian 12 packages that each job needs. Recommended packages are not installed, so name them here.

RUN_PACKAGES="build-essential meson ninja-build pkg-config binutils
    libglib2.0-dev libdeflate-dev libcairo2-dev libepoxy-dev libegl1 libproj-dev proj-data libgeotiff-dev
    libjansson-dev libcurl4-openssl-dev ca-certificates libassimp-dev libgdk-pixbuf-2.0-dev
    libisal-dev libbz2-dev libgdcm-dev libembree-dev libturbojpeg0-dev libtiff-dev libopenexr-dev
    libgtk-3-dev adwaita-icon-theme librsvg2-common fonts-dejavu-core"

TEST_PACKAGES="$RUN_PACKAGES
    libcmocka-dev libegl-mesa0 libgl1-mesa-dri libopengl0 nginx-light openssl assimp-utils ffmpeg
    xvfb xauth openbox xdotool xclip dbus at-spi2-core
    python3 python3-pyatspi python3-pil python3-numpy python3-gi gir1.2-gtk-3.0"

LINT_PACKAGES="$TEST_PACKAGES
    git clang-format clang-tidy flake8 mypy shellcheck"
