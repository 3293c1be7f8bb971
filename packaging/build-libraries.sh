#!/usr/bin/env bash
# build-libraries.sh SOURCES PREFIX [NAME...]: static builds of what a wheel bundles, with their
# licences. CC, CXX, AR and RANLIB choose the compiler. To cross-compile, also set HOST to the
# target's triple, and CMAKE_TOOLCHAIN_FILE.
set -euo pipefail

sources=$(cd "$1" && pwd)
mkdir -p "$2"/{include,lib/pkgconfig,share/licenses}
prefix=$(cd "$2" && pwd)
shift 2
(($# > 0)) || set -- unpacked highway fmtlib libogg libvorbis opus flac libsndfile ffmpeg \
  zlib libpng1.6 pixman freetype cairo glslang spirv-cross onnxruntime

jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
# Sections let the linker drop the encoders, and all else that is never called.
flags="-fPIC -ffunction-sections -fdata-sections -DNDEBUG -DFLAC__NO_DLL -w -ffile-prefix-map=$sources/="
# These sources are older than the newest compilers' rules.
export CFLAGS="-O2 -std=gnu17 -Wno-error=incompatible-pointer-types -fstack-protector-strong $flags"
export CXXFLAGS="-O1 -include cstdint $flags"
export CPPFLAGS=-I$prefix/include LDFLAGS="-L$prefix/lib -fstack-protector-strong"
export PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH=

# with_cmake FOLDER NAME=VALUE...
with_cmake() {
  local options=("${@:2}")
  cmake -S "$source/$1" -B . -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
    -DCMAKE_{INSTALL_PREFIX,PREFIX_PATH,FIND_ROOT_PATH}="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DBUILD_{SHARED_LIBS,TESTING}=OFF \
    "${options[@]/#/-D}"
  cmake --build . --parallel "$jobs" --target install
}

# with_configure FOLDER OPTION...: only that folder is built, which leaves out programs and tests.
with_configure() {
  "$source/configure" --prefix="$prefix" ${HOST:+--host="$HOST"} --disable-shared --with-pic \
    --disable-dependency-tracking "${@:2}"
  make --jobs "$jobs" --directory "$1" install
}

licensed_by() {
  mkdir -p "$prefix/share/licenses/$name"
  (cd "$source" && cp "$@" "$prefix/share/licenses/$name")
}

build_ffmpeg() {
  local cross=()
  [[ ${HOST:-} != *mingw* ]] || cross=(--cross-prefix="$HOST-" --arch=x86_64 --target-os=mingw32)
  # The playlists' demuxers are there so that a playlist is refused as one.
  "$source/configure" --prefix="$prefix" --cc="${CC:-cc}" ${cross[@]+"${cross[@]}"} --enable-pic \
    --disable-{everything,autodetect,network,programs,doc,debug} \
    --disable-{avdevice,avfilter,swscale,postproc} \
    --enable-demuxer={aac,ac3,aiff,amr,ape,asf,au,avi,caf,concat,dts,eac3,flac,flv,hls,loas} \
    --enable-demuxer={matroska,mov,mp3,mpegps,mpegts,nistsphere,nut,ogg,tta,w64,wav,wv} \
    --enable-demuxer={mpc,mpc8,h264,hevc,m4v,mpegvideo} --enable-decoder={mpc7,mpc8,nellymoser,speex} \
    --enable-parser={aac,aac_latm,ac3,amr,dca,flac,gsm,mpegaudio,opus,vorbis} \
    --enable-decoder={aac,aac_latm,ac3,alac,amrnb,amrwb,ape,dca,eac3,flac,gsm,gsm_ms,opus,tta} \
    --enable-decoder={mp1,mp2,mp3float,vorbis,wavpack,wmalossless,wmapro,wmav1,wmav2,wmavoice} \
    --enable-decoder={'pcm_*',adpcm_g722,adpcm_g726,adpcm_ima_qt,adpcm_ima_wav,adpcm_ms}
  # Without threads, it does not guard the tables that decoders share.
  grep -q '^#define HAVE_THREADS 1' config.h
  grep -q '^#define FFMPEG_LICENSE "LGPL version 2.1 or later"' config.h
  make --jobs "$jobs" install-libs install-headers
  licensed_by COPYING.LGPLv2.1 LICENSE.md
}

build_unpacked() {
  cp -R "$source"/usr/include/* "$prefix/include"
  cp -R "$source"/usr/share/{cmake,fonts} "$prefix/share"
  for package in "$source"/usr/share/doc/*; do
    name=${package##*/} licensed_by "$package/copyright"
  done
}

build() {
  case $name in
    unpacked | ffmpeg) "build_$name" ;;
    highway)
      with_cmake . HWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF HWY_FORCE_STATIC_LIBS=ON
      licensed_by LICENSE
      ;;
    fmtlib)
      with_cmake . FMT_{DOC,TEST}=OFF
      licensed_by LICENSE.rst
      ;;
    libogg)
      with_cmake . INSTALL_DOCS=OFF
      licensed_by COPYING
      ;;
    libvorbis)
      with_cmake .
      licensed_by COPYING
      ;;
    opus)
      with_configure . --disable-{doc,extra-programs}
      licensed_by COPYING
      ;;
    flac)
      with_cmake . BUILD_{CXXLIBS,PROGRAMS,EXAMPLES,DOCS}=OFF INSTALL_MANPAGES=OFF
      licensed_by COPYING.Xiph
      ;;
    libsndfile)
      with_cmake . BUILD_{PROGRAMS,EXAMPLES}=OFF ENABLE_{CPACK,MPEG}=OFF
      grep -q '^#define HAVE_EXTERNAL_XIPH_LIBS 1' src/config.h
      licensed_by COPYING src/ALAC/LICENSE src/GSM610/COPYRIGHT
      ;;
    zlib)
      # Its own builds want files for Windows that Debian leaves out.
      # shellcheck disable=SC2086
      ${CC:-cc} $CFLAGS -DHAVE_UNISTD_H -Dfdopen=fdopen -c "$source"/*.c
      "${AR:-ar}" rcs "$prefix/lib/libz.a" ./*.o
      cp "$source"/{zlib,zconf}.h "$prefix/include"
      printf 'Name: zlib\nDescription:\nVersion: 1.2\nLibs: -lz\n' >"$prefix/lib/pkgconfig/zlib.pc"
      licensed_by LICENSE
      ;;
    libpng1.6)
      # With math.h, it does not ask macOS for a header that has gone.
      CFLAGS+=' -include math.h' with_configure . --disable-tools ac_cv_lib_m_pow=yes
      licensed_by LICENSE
      ;;
    pixman)
      with_configure pixman --disable-{gtk,libpng,openmp,arm-a64-neon}
      make install-pkgconfigDATA
      licensed_by COPYING
      ;;
    freetype)
      with_cmake . FT_REQUIRE_ZLIB=ON FT_DISABLE_{BZIP2,PNG,HARFBUZZ,BROTLI}=ON
      licensed_by docs/FTL.TXT
      name=freetype/bdf licensed_by src/bdf/README
      name=freetype/pcf licensed_by src/pcf/README
      ;;
    cairo)
      CPPFLAGS+=' -DCAIRO_WIN32_STATIC_BUILD' with_configure src \
        --disable-{xlib,xcb,quartz,win32,fc,pdf,ps,script,gobject,trace,interpreter,symbol-lookup}
      licensed_by COPYING COPYING-LGPL-2.1
      ;;
    glslang)
      with_cmake . ENABLE_{OPT,HLSL,SPVREMAPPER,GLSLANG_BINARIES,CTEST}=OFF BUILD_EXTERNAL=OFF
      licensed_by LICENSE.txt
      ;;
    spirv-cross)
      with_cmake . SPIRV_CROSS_CLI=OFF SPIRV_CROSS_ENABLE_{TESTS,HLSL,CPP,REFLECT,C_API,UTIL}=OFF
      licensed_by LICENSE
      ;;
    onnxruntime)
      cp "$source"/*.h "$prefix/include"
      licensed_by LICENSE
      ;;
  esac
}

cp "$sources/VERSIONS" "$prefix/share/licenses"
for name in "$@"; do
  source=$sources/$name
  work=$prefix/build/$name
  [[ ! -e $work.done ]] || continue
  echo "== $name, logged in $work.log"
  rm -rf "$work"
  mkdir -p "$work"
  (
    cd "$work"
    build
  ) >"$work.log" 2>&1
  rm -rf "$work"
  touch "$work.done"
done
