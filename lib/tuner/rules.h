/* Tuning rules: reading them, and which calls they fit. For the plugin and hwprobectl alike. */
#pragma once

#include "tuner/sha256.h"
#include "util/error.h"

#define TUNER_FILE_VARIABLE "NCCL_TUNER_CONFIG_FILE"
#define TUNER_DIGEST_VARIABLE "NCCL_TUNER_CONFIG_SHA256"

enum { LIMIT_TUNER_FILE = 16 * MIB };
enum { MOST_CHANNELS_NCCL = 64, MOST_CHANNELS_RCCL = 112 };
enum { ANY = -1 };

/* Numbered as NCCL numbers them. */
enum { BROADCAST, REDUCE, ALLGATHER, REDUCESCATTER, ALLREDUCE, N_COLLECTIVES };
enum { TREE, RING, COLLNET_DIRECT, COLLNET_CHAIN, NVLS, NVLS_TREE, PAT, N_ALGORITHMS };
enum { LL, LL128, SIMPLE, N_PROTOCOLS };

/* Each ends with NULL. */
extern const char *const collective_names[], *const algorithm_names[], *const protocol_names[];

struct rule {
    uint64_t min_bytes, max_bytes; /* inclusive */
    int line;
    int collective, algorithm, protocol;
    int channels;                         /* ANY leaves them to NCCL */
    int nodes, ranks, pipe_ops, reg_buff; /* each may be ANY */
};

/* In file order. A zeroed list is empty. */
struct rules {
    struct rule *items;
    size_t count;
    size_t n_skipped;
};

void rules_clear(struct rules *rules);

/* Told of each row that is skipped. `why` is one line that is safe to print. */
typedef void rules_complaint(void *userdata, int line, const char *why);

/*
 * Parses the bytes of a rule file, in any encoding that text_decode knows. Bad rows are no failure:
 * only -EILSEQ for what is not text, and -ENOMEM, are. `complain` may be NULL.
 */
int rules_parse(const char *data, size_t size, rules_complaint *complain, void *userdata,
                struct rules *ret_rules);

/* The same from a file, with the digest of the very bytes parsed. Errors name the path. */
int rules_load(const char *path, rules_complaint *complain, void *userdata, struct error *error,
               struct rules *ret_rules, char ret_digest[SHA256_TEXT_SIZE]);

/* What NCCL asks about. */
struct call {
    uint64_t bytes;
    int collective;
    int nodes, ranks, pipe_ops, reg_buff;
};

enum misfit {
    FITS,
    OTHER_COLLECTIVE,
    OTHER_SIZE,
    OTHER_NODES,
    OTHER_RANKS,
    OTHER_PIPE_OPS,
    OTHER_REG_BUFF,
};

/* The first thing that keeps the rule from the call. */
enum misfit rule_misfit(const struct rule *rule, const struct call *call);
bool rule_fits_communicator(const struct rule *rule, int nodes, int ranks);

/* Whether NCCL has the rule's algorithm and protocol for its collective on any hardware at all. */
bool rule_is_implemented(const struct rule *rule);

/* Whether it has them only on some hardware, so that a later rule may be meant as the fallback. */
bool rule_depends_on_hardware(const struct rule *rule);
