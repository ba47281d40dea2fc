# shellcheck shell=bash
# Completion for bash. Flags and their choices come from the program's own --help.

_gan_generate() {
  local program=${1/#\~/$HOME} word=$2 flag=$3 command=() help words
  local commands='explore video mix project directions metrics restore colorize inpaint upscale convert info models help'
  if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then command=("${COMP_WORDS[1]}"); fi
  # Bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - 2]}; fi
  flag=${flag//_/-}

  if [[ $word == -* ]]; then
    help=$("$program" "${command[@]}" --help 2>/dev/null)
    words=$(awk '/^  +-/ { print $1; if ($1 ~ /,$/) print $2 }' <<<"$help" | grep -oE -- '--[a-z-]+')
  elif ((COMP_CWORD == 1)); then
    words=$commands
  elif [[ ${command[*]} == models && $COMP_CWORD == 2 ]]; then
    words=pull
  elif [[ $flag == --network || $flag == --model || ${command[*]} == models ]]; then
    words=$("$program" models --json 2>/dev/null | sed -E 's/^\{"name":"([^"]+)".*/\1/')
    # Names would hide the files, so they are offered once the word is plainly one of them.
    if [[ ${command[*]} != models && ($word != stylegan* || -n $(compgen -f -- "$word")) ]]; then words=; fi
  elif [[ $flag =~ ^--[a-z-]+$ ]]; then
    help=$("$program" "${command[@]}" --help 2>/dev/null)
    words=$(grep -m1 -E -- "^  +([^ ]+,)?${flag}[ ,]" <<<"$help" | grep -oE '[A-Za-z0-9]*(\|[a-z0-9]+)+' | tr '|' '\n' | grep -vxE 'N|LIST|FILE')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _gan_generate gan-generate
