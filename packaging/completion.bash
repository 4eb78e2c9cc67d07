# Completes tilewright's commands and options, which it takes from the program's own help.
_tilewright() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --target) choices="native x86-64-v3 x86-64-v4 aarch64" ;;
    --emit) choices="c header ir schedule tw" ;;
    --format) choices="table json csv" ;;
    *)
      if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')"
      elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-[-a-z,]*\).*/\1/p' | tr , ' ')
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _tilewright tilewright
