#compdef gan-generate
# Completion for zsh. Flags come from the program's own --help.

local -a commands=(explore video mix project directions metrics restore colorize inpaint upscale convert info models help) command flags
if (( CURRENT > 2 && ${commands[(Ie)$words[2]]} )); then command=($words[2]); fi

if [[ $PREFIX == -* && $PREFIX != *=* ]]; then
  flags=(${(f)"$(${~words[1]} $command --help 2>/dev/null | awk '/^  +-/ { print $1 }' | grep -oE -- '--[a-z-]+')"})
  compadd -a flags
elif (( CURRENT == 2 )); then
  compadd -a commands
else
  compset -P '--*='
  _files
fi
