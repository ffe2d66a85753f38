# Commands and options are read from --help, so they are those of the installed version.
# shellcheck shell=bash
_drawmeter() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} choices i
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return 0
        fi
    done
    if ((COMP_CWORD == 1)); then
        choices="$("$program" --help | sed -nE '/^Examples/q; s/^  ([a-z]+) .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        choices="$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '/^$/q' |
            grep -oE -- '[[ |]--?[a-z][a-z-]*' | cut -c2-) --help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}
complete -o default -F _drawmeter drawmeter
