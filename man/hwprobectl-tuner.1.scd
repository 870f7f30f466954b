hwprobectl-tuner(1)

# NAME

hwprobectl-tuner - lint, try and choose rule files for the NCCL and RCCL tuner

# SYNOPSIS

*hwprobectl tuner check* _FILE_

*hwprobectl tuner explain* _FILE_ _COLLECTIVE_ _SIZE_ *--ranks* _N_ *--nodes* _N_
\[*--pipe-ops* _N_] [*--reg-buff* 0|1]

*hwprobectl tuner env* [_DIR_]

# DESCRIPTION

These commands read rule files with the parser of *libnccl-tuner-hwprobe.so*.
_tuner.md_ in the documentation shows how to use that plugin.

# COMMANDS

*check* _FILE_
	Lists bad rows, rules that can never match, and rules hidden by earlier
	ones. A rule behind CollNet, NVLS, PAT or LL128 is a fallback, since only some
	hardware has those. It gets a note, which is no problem.

	With *--json*: *file*, *sha256*, the counts *rules* and *problems*, and
	*findings*, each with *line*, *message* and *kind* (*bad_row*,
	*never_matches*, *hidden* or *note*).

*explain*
	Says which rule wins this call, and why the ones before it do not.
	*--pipe-ops* is 1 and *--reg-buff* is 0 unless given.

	With *--json*: *choices*, the winner and then its fallbacks, each with
	*line*, *algorithm*, *protocol*, *depends_on_hardware* and, unless they are
	left to NCCL, *channels*; and *steps*, each with *line*, *why* and *verdict*
	(*match*, *no_match* or *passed_over*).

*env* [_DIR_]
	Picks _TARGET_.conf (the main accelerator's, such as sm_90.conf), else
	_CLASS_.conf, else default.conf, in _DIR_ or /etc/hwprobe/tuner. Prints the
	variables below as shell assignments, or as an object with *--json*. Run it
	once, in the launcher, since ranks with different rules deadlock.

# RULE FILES

A file may have 16 MiB, and is read as each communicator is made. Each row has
these columns:

*collective*
	broadcast, reduce, allgather, reducescatter or allreduce.

*min_bytes*, *max_bytes*
	Inclusive; -1 is no limit. K, M, G and T (also MB, MiB) are powers of 1024,
	as in nccl-tests and unlike hwprobe's conditions.

*algorithm*
	tree, ring, collnet_direct, collnet_chain, nvls, nvls_tree or pat.

*protocol*
	ll, ll128 or simple.

*channels*
	1 to 112 (NCCL has at most 64), or -1 or 0 to leave them to NCCL.

*nodes*, *ranks*, and optionally *pipe_ops* and *reg_buff*
	What the call must have; -1 is any. The last two are NCCL's number of
	pipelined operations, and 1 for registered buffers or 0 for others.

The first match wins; with none, NCCL chooses. A rule is passed over when NCCL
does not offer its algorithm and protocol, so a later rule can be the fallback,
and *NCCL_ALGO* and *NCCL_PROTO* win over rules. A bad row is skipped with a warning.

These make no difference: UTF-8 or UTF-16, a BOM, line endings, commas, semicolons
or tabs, quotes, letter case, all_reduce or NVLSTree, 4.0, "65,536", empty rows,
and comments after \#. A number that can be read two ways (64.000) or may have
been rounded (4.29E+09) makes a bad row.

An optional header row may reorder the columns, by these names or NVIDIA's
(nNodes), and add others, which are ignored. If it cannot be followed, its rows
are skipped.

# ENVIRONMENT

*NCCL_TUNER_PLUGIN*
	libnccl-tuner-hwprobe.so makes NCCL load the plugin.

*NCCL_TUNER_CONFIG_FILE*
	The rule file, instead of ./nccl_tuner.conf.

*NCCL_TUNER_CONFIG_SHA256*
	The file's digest, as *sha256sum*(1) prints it.

# EXIT STATUS

0 on success, also when *explain* finds no rule. 1 when *check* finds a problem,
*env* finds no file, or a file cannot be read. 2 on misuse.

# SEE ALSO

*hwprobectl*(1)
