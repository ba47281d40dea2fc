# shellcheck shell=bash
# Sourced by the other scripts, which then run in the checkout's root.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD=${BUILD:-build}
# shellcheck disable=SC2034 # The scripts that source this one use it.
CACHE=$(realpath -m "${GAN_GENERATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gan-generate}")

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

# JOBS, or one for each core while each can have 2 GiB: a file that includes libtorch takes nearly that to compile.
job_count() {
  local kib limit by_memory cores
  kib=$(awk '/^MemAvailable/ { print $2 }' /proc/meminfo)
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < kib)); then kib=$((limit / 1024)); fi
  by_memory=$((kib >> 21 > 0 ? kib >> 21 : 1))
  cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc) # It would take either for the number of cores.
  echo "${JOBS:-$((by_memory < cores ? by_memory : cores))}"
}

# Prints a line for each of NVIDIA's cards, such as "8.6, 580.65.06": its compute capability and the driver's version.
list_cards() {
  PATH=$PATH:/usr/lib/wsl/lib timeout 20 nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null |
    grep -E '^[0-9]+\.[0-9], [0-9]' || true
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has_package() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Prints those of the given Debian packages that are not installed, on one line.
missing_packages() {
  local package missing=()
  for package; do has_package "$package" || missing+=("$package"); done
  echo "${missing[*]}"
}

# Installs those of the given Debian packages that are missing, and never removes one.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get here. If the next step fails, install your system's equivalents of: $*"
    return
  fi
  local missing
  read -ra missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)); then return; fi

  ((EUID == 0)) || command -v sudo >/dev/null || fail "there is no sudo. As root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  as_root apt-get update -qq >&2 || say "Some package lists could not be updated; trying the ones at hand."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove \
    "${missing[@]}" >&2 ||
    fail "could not install ${missing[*]}. If that would remove a package, decide with: apt-get install ${missing[*]}"
}

# unpack_wheel FOLDER NAME VERSION [PIP_OPTION...] adds a package of PyPI to FOLDER, unless it is there.
# A stamp is written last, so an interrupted run is done again; a lock keeps two runs for one package apart.
# Different packages may be fetched side by side.
unpack_wheel() (
  local folder=$1 name=$2 version=$3
  local stamp=$folder/.have-$name-$version staging=$folder/.staging-$name
  shift 3
  if [[ -e $stamp ]]; then return; fi

  python3 -m pip --version &>/dev/null || install_packages python3-pip
  mkdir -p "$folder" || fail "cannot make $folder. Set GAN_GENERATE_CACHE to a folder that you can write to."
  exec 9>"$folder/.lock-$name"
  flock 9
  if [[ -e $stamp ]]; then return; fi

  say "Fetching $name $version into $folder"
  rm -rf "$staging"
  mkdir -p "$staging/tmp"
  TMPDIR=$staging/tmp PIP_ROOT_USER_ACTION=ignore PIP_REQUIRE_VIRTUALENV=false PIP_USER=false \
    python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile --only-binary=:all: \
    --target "$staging/files" "$@" "$name===$version" >&2 ||
    fail "could not fetch $name $version. Check the network and the free space in $folder, and run this again."
  flock "$folder/.lock" cp --recursive --link --force "$staging/files/." "$folder" || fail "cannot put $name in $folder."
  rm -rf "$staging"
  sync --file-system "$folder"
  touch "$stamp"
)
