#include "host/cpuinfo.h"

#include "util/number.h"
#include "util/text.h"

/* The same word can mean two things: on x86, "sme" is memory encryption. So the key counts too. */
static const struct flag {
    const char *key;
    const char *words;
    const char *name;
} flags[] = {
    { "flags", "sse4_2", "sse4_2" },
    { "flags", "avx", "avx" },
    { "flags", "avx2", "avx2" },
    { "flags", "fma", "fma" },
    { "flags", "f16c", "f16c" },
    { "flags", "avx_vnni", "avx_vnni" },
    { "flags", "avx512f", "avx512" },
    { "flags", "avx512_vnni", "avx512_vnni" },
    { "flags", "avx512_bf16", "avx512_bf16" },
    { "flags", "avx512_fp16", "avx512_fp16" },
    { "flags", "amx_tile", "amx_tile" },
    { "flags", "amx_int8", "amx_int8" },
    { "flags", "amx_bf16", "amx_bf16" },
    { "flags", "amx_fp16", "amx_fp16" },
    { "Features", "asimd", "neon" },
    { "Features", "neon", "neon" },
    { "Features", "asimdhp", "fp16_arith" },
    { "Features", "asimddp", "dotprod" },
    { "Features", "i8mm", "i8mm" },
    { "Features", "bf16", "bf16" },
    { "Features", "asimdbf16", "bf16" },
    { "Features", "sve", "sve" },
    { "Features", "sve2", "sve2" },
    { "Features", "sme", "sme" },
    { "Features", "sme2", "sme2" },
    { "Features", "lsx", "lsx" },
    { "Features", "lasx", "lasx" },
    { "features", "vx", "vx" },
    { "features", "vxe", "vxe" },
    { "features", "nnpa", "nnpa" },
    { "cpu", "altivec", "altivec" },
    { "isa", "v", "rvv" },
};
_Static_assert(ELEMENTS(flags) <= 64, "a CPU's flags are the bits of one word");

/* First match wins. `lm` decides nothing, since a 32-bit kernel shows it too. */
static const struct sign {
    const char *key;
    const char *part_of_value;
    const char *arch;
} signs[] = {
    { "fdiv_bug", "", "i686" },
    { "flags", "", "x86_64" },
    { "vendor_id", "IBM/S390", "s390x" },
    { "isa", "rv64", "riscv64" },
    { "ISA", "loongarch64", "loongarch64" },
    { "cpu", "POWER", "ppc64" },
    { "cpu", "Power1", "ppc64" },
    { "cpu", "PPC970", "ppc64" },
    { "Features", "thumb", "arm" },
    { "Features", "asimd", "aarch64" },
    { "CPU architecture", "8", "aarch64" },
    { "CPU implementer", "", "arm" },
    { "Features", "neon", "arm" },
};

struct cpuinfo_parser {
    struct cpuinfo *info;
    struct cpuinfo_cpu shared; /* what is said outside any CPU's record */
    const struct sign *sign;
    const char *last_flags_text;
    uint64_t last_flags;
    uint64_t implementer;
    size_t arm_cores_seen;
};

static bool has_flag(const struct flag *flag, const char *value)
{
    /* RISC-V packs its one-letter extensions into one word: rv64imafdcv_zicsr. */
    if (streq(flag->key, "isa"))
        return startswith(value, "rv64") &&
               memchr(value + 4, flag->words[0], strcspn(value + 4, "_"));
    return text_has_word(value, flag->words);
}

static void take_flags(struct cpuinfo_parser *parser, struct cpuinfo_cpu *cpu, const char *key,
                       const char *value)
{
    /* Nearly always the same as the CPU before, and there may be thousands. */
    if (!streq(value, parser->last_flags_text)) {
        parser->last_flags_text = value;
        parser->last_flags = 0;
        FOREACH (flag, flags)
            if (streq(flag->key, key) && has_flag(flag, value))
                parser->last_flags |= 1ULL << (flag - flags);
    }
    cpu->has_flags = true;
    cpu->flags = parser->shared.flags = parser->last_flags;
}

static int small_number(const char *text)
{
    int64_t number;

    return parse_int(text, &number) == 0 && number >= 0 && number <= INT32_MAX ? (int)number : -1;
}

static int begin_cpu(struct cpuinfo *info, int id)
{
    if (id >= LIMIT_CPUS || info->count >= LIMIT_CPUS)
        return -E2BIG;
    if (array_grow(&info->cpus, info->count, sizeof *info->cpus) < 0)
        return -ENOMEM;
    info->cpus[info->count++] = (struct cpuinfo_cpu){ id, -1, -1, -1 };
    return 0;
}

static void take_name(struct cpuinfo *info, const char *key, const char *value)
{
    const char *machine = startswith(key, "processor ") ? strstr(value, "machine = ") : NULL;
    /* On Arm these say "ARMv7 Processor rev 3 (v7l)", which names nothing. */
    bool names_model = streq(key, "model name") || streq(key, "Model Name") ||
                       streq(key, "Processor") || streq(key, "uarch");

    if (streq(key, "Hardware"))
        TEXT_COPY(info->hardware, value);
    else if (streq(key, "Model") || (streq(key, "machine") && !info->model[0]))
        TEXT_COPY(info->board, value);
    else if (info->model[0])
        return;
    else if (names_model && !strstr(value, "rocessor rev "))
        TEXT_COPY(info->model, value);
    else if (streq(key, "cpu"))
        TEXT_COPY(info->model, TEXT("%.*s", (int)strcspn(value, ","), value));
    else if (machine)
        TEXT_COPY(info->model, TEXT("IBM Z %s", machine + strlen("machine = ")));
}

static int take_line(struct cpuinfo_parser *parser, const char *key, const char *value)
{
    struct cpuinfo *info = parser->info;
    struct cpuinfo_cpu *cpu = info->count ? &info->cpus[info->count - 1] : &parser->shared;
    uint64_t part;

    /* Later records only repeat the names, and the board comes after the last. */
    if (info->count <= 1 || key[0] == 'H' || key[0] == 'M' || !info->model[0])
        take_name(info, key, value);
    for (const struct sign *sign = signs; sign < parser->sign; sign++)
        if (key[0] == sign->key[0] && streq(key, sign->key) && strstr(value, sign->part_of_value))
            parser->sign = sign;

    if (streq(key, "processor") && small_number(value) >= 0)
        return begin_cpu(info, small_number(value));
    if (text_is_numbered(key, "processor "))
        return begin_cpu(info, MAX(small_number(key + strlen("processor ")), 0));

    if (streq(key, "physical id") || streq(key, "package"))
        cpu->package = small_number(value);
    else if (streq(key, "core id") || streq(key, "core"))
        cpu->core = small_number(value);
    else if (streq(key, "flags") || streq(key, "Features") || streq(key, "features") ||
             streq(key, "cpu") || streq(key, "isa"))
        take_flags(parser, cpu, key, value);
    else if (streq(key, "CPU implementer"))
        parse_hex(value, &parser->implementer);
    else if (streq(key, "CPU part") && parse_hex(value, &part) == 0) {
        cpu->arm_core = (int)((parser->implementer & 0xff) << 12 | (part & 0xfff));
        parser->shared.arm_core = cpu->arm_core;
        parser->arm_cores_seen++;
    }
    return 0;
}

int cpuinfo_parse(char *text, struct cpuinfo *info)
{
    struct cpuinfo_parser parser = { info, .shared.arm_core = -1, .sign = signs + ELEMENTS(signs) };

    for (char *line, *key, *value; (line = text_next_line(&text));) {
        int r = text_split(line, ':', &key, &value) ? take_line(&parser, key, value) : 0;

        if (r < 0)
            return r;
    }

    /* Old single-processor Arm kernels have no "processor" line. */
    if (!info->count && parser.shared.has_flags && begin_cpu(info, 0) < 0)
        return -ENOMEM;
    for (struct cpuinfo_cpu *cpu = info->cpus; info->count && cpu < info->cpus + info->count;
         cpu++) {
        cpu->flags = cpu->has_flags ? cpu->flags : parser.shared.flags;
        cpu->arm_core = cpu->arm_core >= 0 ? cpu->arm_core : parser.shared.arm_core;
    }
    info->arm_cores_listed = parser.arm_cores_seen >= info->count;
    info->arch = parser.sign < signs + ELEMENTS(signs) ? parser.sign->arch : NULL;
    return 0;
}

void cpuinfo_clear(struct cpuinfo *info)
{
    free(info->cpus);
    *info = (struct cpuinfo){ 0 };
}

int cpuinfo_flag_names(uint64_t set, struct strv *names)
{
    int r = 0;

    FOREACH (flag, flags)
        if (set >> (flag - flags) & 1)
            keep_error(&r, strv_add(names, flag->name));
    strv_sort_unique(names);
    return r;
}
