# Completion for heddle(1). Subcommands and options are read from its --help.
# shellcheck shell=bash

# _heddle_offer COMPGEN_ARGUMENT...
_heddle_offer() { mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}"); }

_heddle() {
    local heddle=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} subcommand=${COMP_WORDS[1]} help i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$heddle" --help 2>/dev/null)
        _heddle_offer -W "--help --version $(sed -n 's/^  \([a-z+]*\)  .*/\1/p' <<<"$help")"
        return
    fi
    help=$("$heddle" "$subcommand" --help 2>/dev/null | grep '^ *-')

    for ((i = 2; i <= COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -* ]]; then
            # An option with a value, which the shell completes as a file name.
            [[ $help =~ \ "${COMP_WORDS[i]}"(,\ [a-z-]+)?\ [A-Za-z] ]] && ((i++))
            [[ ${COMP_WORDS[i]} == = ]] && ((i++))
        elif [[ $subcommand == run || $subcommand == profile ]]; then
            # The program and its arguments.
            if declare -F _command_offset >/dev/null; then
                _command_offset "$i"
            elif ((i == COMP_CWORD)); then
                _heddle_offer -c
            fi
            return
        fi
    done
    if [[ $word == -* ]]; then
        _heddle_offer -W "--help $(grep -oE '^ *(-[a-z-]+,? )+' <<<"$help" | tr -d ,)"
    fi
}

complete -o default -F _heddle heddle
