# Commands and options are read from --help, so they are those of the installed version.
function __drawmeter_options
    drawmeter (commandline -opc)[2] --help 2>/dev/null | sed '/^$/q' |
        grep -oE -- '[[ |]--?[a-z][a-z-]*' | cut -c2-
    echo --help
end

function __drawmeter_wants_option
    set -l words (commandline -opc)
    set -q words[2]; and not contains -- -- $words; and string match -q -- '-*' (commandline -ct)
end

complete -c drawmeter -n __fish_use_subcommand -f -a '(drawmeter --help | sed /^Examples/q | string replace -rf "^  ([a-z]+) +" \'$1\'\t)'
complete -c drawmeter -n __drawmeter_wants_option -f -a '(__drawmeter_options)'
complete -c drawmeter -n 'test (commandline -opc)[-1] = --' -a '(__fish_complete_command)'
