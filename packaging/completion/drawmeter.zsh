#compdef drawmeter
# Commands and options are read from --help, so they are those of the installed version.
local -a choices
local dashes=${words[(i)--]}
if ((dashes < CURRENT)); then
    shift dashes words
    ((CURRENT -= dashes))
    _normal
elif ((CURRENT == 2)); then
    choices=(${(f)"$(${~words[1]} --help | sed -nE '/^Examples/q; s/^  ([a-z]+) +/\1:/p')"})
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=($(${~words[1]} $words[2] --help 2>/dev/null | sed '/^$/q' |
        grep -oE -- '[[ |]--?[a-z][a-z-]*' | cut -c2-) --help)
    _describe option choices
else
    _files
fi
