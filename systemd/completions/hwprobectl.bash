# shellcheck shell=bash
# Completion for hwprobectl(1). It works with or without the bash-completion package.

_hwprobectl_words() {
    mapfile -t COMPREPLY < <(compgen -W "$*" -- "$current")
}

_hwprobectl_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$1" -- "$current")
}

_hwprobectl_keys() {
    hwprobectl profile 2>/dev/null | sed -n 's/^  "\([a-z0-9_]*\)":.*/\1/p'
}

# Every tag that the daemon knows; without one, those that hold.
_hwprobectl_terms() {
    {
        busctl get-property org.hwprobe.Probe1 /org/hwprobe/Probe1 org.hwprobe.Probe1 KnownTags ||
            hwprobectl --json get tags
    } 2>/dev/null | grep -o '"[a-z0-9_]*"' | tr -d '"'
    echo "$_hwprobectl_short_names" 'has(' 'count('
}

_hwprobectl_short_names='class ram gpu_mem gpus npus cores thermal'

_hwprobectl_selector_terms() {
    echo cuda rocm drm nvidia amd intel gpu npu ai_card usable healthy removable
    echo id name vendor kind mem dtype capability target driver driver_version numa_node
    echo uuid index free busy
}

_hwprobectl_options() {
    echo --root --profile --local --machine --config --python --json --help --version
    case $1 in
    wait | doctor) echo --timeout ;;
    monitor | history) echo --since ;;
    run) echo --count --mem --bind --wait --timeout ;;
    env) echo --count ;;
    top) echo --interval --count ;;
    export) echo --output --follow --interval ;;
    report) echo --markdown --timeout ;;
    health) echo --format ;;
    diff) echo --like ;;
    advise) echo --need ;;
    record) echo --summary --output --merge --interval ;;
    tuner) echo --ranks --nodes --pipe-ops --reg-buff ;;
    esac
}

# _hwprobectl_argument VERB [EARLIER ARGUMENT...]
_hwprobectl_argument() {
    case $#:${1:-} in
    0:)
        _hwprobectl_words status class get profile describe accelerators sensors check wait \
            readings ps top monitor run env health acknowledge diff advise export \
            snapshot report doctor record tuner topology history inhibit
        ;;
    1:get) _hwprobectl_words "$(_hwprobectl_keys)" "$_hwprobectl_short_names" ;;
    *:accelerators | *:readings | *:ps | *:top | *:run | *:env) _hwprobectl_words "$(_hwprobectl_selector_terms)" ;;
    *:check | *:wait) _hwprobectl_words "$(_hwprobectl_terms)" ;;
    1:advise) _hwprobectl_words device device_id device_ids fit api backend torch_wheel cuda_max env hint dtype threads cpus memory_bytes memory_free_bytes ram_bytes ;;
    *:doctor) _hwprobectl_words sleep iommu acs gpudirect limits settings peers \
        daemon config gates access cuda torch openshmem mpi cdi ;;
    1:export) _hwprobectl_words env nfd prometheus ansible vllm-omni cdi gres ;;
    1:tuner) _hwprobectl_words check explain env ;;
    1:record | 1:inhibit) _hwprobectl_paths -c ;;
    1:acknowledge) _hwprobectl_words all machine ;;
    *:diff | 1:snapshot | *:tuner | *:record | *:inhibit) _hwprobectl_paths -f ;;
    esac
}

_hwprobectl() {
    local current=${COMP_WORDS[COMP_CWORD]} arguments=() awaiting='' options_ended='' word
    local before_dashes=0
    local with_value=' --root --profile --config --python --timeout --since --output --merge --like --summary '
    with_value+='--format --need --mem --interval --count --ranks --nodes --pipe-ops --reg-buff '

    # bash makes three words of --root=DIR.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == = ]]; then
            continue
        elif [[ $awaiting == --json && $word != @(pretty|short|off) ]]; then
            awaiting=''
        fi
        if [[ $awaiting ]]; then
            awaiting=''
        elif [[ $options_ended || $word != -* ]]; then
            arguments+=("$word")
        elif [[ $word == -- ]]; then
            options_ended=yes before_dashes=${#arguments[@]}
        elif [[ $with_value == *" $word "* || $word == --json ]]; then
            awaiting=$word
        fi
    done
    [[ $awaiting != --json || $word == = || $current == = ]] || awaiting=''
    [[ $current != = ]] || current=''

    COMPREPLY=()
    case $awaiting in
    --json) _hwprobectl_words pretty short off ;;
    --format) _hwprobectl_words nagios npd ;;
    --root) _hwprobectl_paths -d ;;
    --profile | --config | --python | --output | --merge | --like | --summary) _hwprobectl_paths -f ;;
    '')
        if [[ $current == -* && ! $options_ended ]]; then
            _hwprobectl_words "$(_hwprobectl_options "${arguments[0]:-}")"
        elif [[ $options_ended && ${arguments[0]:-} == run ]]; then
            _hwprobectl_argument record "${arguments[@]:before_dashes}"
        else
            _hwprobectl_argument "${arguments[@]}"
        fi
        ;;
    esac
}

complete -F _hwprobectl hwprobectl
