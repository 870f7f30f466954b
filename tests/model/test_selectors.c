/* Selectors, has() and count(), and the gpu_* terms on mixed machines. */
#include "model/condition.h"
#include "model/selector.h"
#include "tests/model/documents.h"
#include "tests/support/machine.h"

#define CARD(id, vendor, api, gigabytes, more)                                                     \
    "{'id': '" id "', 'kind': 'gpu_discrete', 'usable': true, 'vendor': '" vendor "', "            \
    "'apis': ['" api "', 'drm'], 'mem_bytes': " #gigabytes "000000000, " more "},"
#define NVIDIA(id, gigabytes, more) CARD(id, "nvidia", "cuda", gigabytes, more)
#define RADEON(id, gigabytes, more) CARD(id, "amd", "rocm", gigabytes, more)

/* clang-format off */
static const char server[] =
    NVIDIA("a", 80, "'name': 'NVIDIA A100 (SXM4)', 'target': 'sm_80', 'driver_version': '550.120',"
           "'numa_node': 0, 'dtypes': ['fp16', 'bf16'], 'health': 'ok', 'compute_units': 108")
    NVIDIA("b", 16, "'name': 'Tesla T4', 'target': 'sm_75', 'driver_version': '550.54.14',"
           "'numa_node': 1, 'dtypes': ['fp16'], 'health': 'degraded', 'compute_units': 140")
    RADEON("c", 24, "'target': 'gfx1100', 'removable': true, 'driver_version': '6.8.0-45-generic'")
    "{'id': 'd', 'kind': 'npu', 'vendor': 'intel', 'usable': true, 'apis': ['accel']},"
    "{'id': 'e', 'kind': 'gpu_discrete', 'vendor': 'nvidia', 'usable': false,"
    " 'reason_code': 'no_driver'}";
/* clang-format on */

static const char readings_text[] =
    "[{'id': 'c', 'mem_free_bytes': 23000000000},"
    " {'id': 'b', 'mem_free_bytes': 0, 'busy_percent': 100},"
    " {'id': 'a', 'mem_free_bytes': 9000000000, 'busy_percent': 0}]";

static const char *selected(const char *text)
{
    cleanup(doc_freep) json_object *profile = new_machine(server), *matches = NULL;
    cleanup(doc_freep) json_object *readings = new_doc(readings_text);
    cleanup(terms_clear) struct terms selector = { 0 };
    struct error why = { "" };
    const char *ids = "";

    ck_assert_msg(selector_parse(text, &why, &selector) == 0, "%s: %s", text, why.message);

    int count =
        selector_select(&selector, doc_get(profile, "accelerators"), readings, &why, &matches);
    DOC_FOREACH (device, matches)
        ids = format("%s%s", ids, doc_string(device, "id"));
    ck_assert_int_eq(count, strlen(ids));
    return ids;
}

/* "yes", the reason for a no, or the mistake. */
static const char *answer(const char *devices, const char *condition)
{
    cleanup(doc_freep) json_object *profile = new_machine(devices);
    cleanup(doc_freep) json_object *readings = new_doc(readings_text);
    struct error why = { "" };

    int r = condition_check_with_readings(condition, profile, readings, &why);
    return r > 0 ? "yes" : format("%s: %s", r == 0 ? "no" : "mistake", why.message);
}

TEST(each_kind_of_term_selects_the_devices_that_it_describes)
{
    static const char *const selections[][2] = {
        { "cuda", "ab" },
        { "nvidia", "abe" },
        { "nvidia usable", "ab" },
        { "!usable", "e" },
        { "amd,npu", "cd" },
        { "gpu", "abce" },
        { "healthy", "a" },
        { "gpu !removable", "abe" },
        { "mem>=20G", "ac" },
        { "mem < 20G", "b" },
        { "mem!=16G", "ac" },
        { "numa_node=0", "a" },
        { "numa_node!=0", "b" },
        { "target=gfx1100,gfx1101", "c" },
        { "id=d", "d" },
        { "vendor!=nvidia", "cd" },
        { "removable=no gpu", "abe" },
        { "cuda capability>=8.0", "a" },
        { "capability=7.5", "b" },
        { "capability>9", "c" },
        { "capability<8", "b" },
        { "driver_version>=550.90", "a" },
        { "driver_version>550.54", "ab" },
        { "driver_version=6.8.0-45-generic", "c" },
        { "driver_version~550.", "ab" },
        { "dtype=bf16", "a" },
        { "dtype!=bf16", "b" },
        { "dtype=fp8,fp16", "ab" },
        { "name~a100", "a" },
        { "name ~ 'tesla t'", "b" },
        { "cuda name!~A100", "b" },
        { "name~(sxm4),T4", "ab" },
        { "free>=20G", "c" },
        { "free<1G", "b" },
        { "busy<10", "a" },
        { "busy>=50%", "b" },
        { "hailo", "" },
    };

    FOREACH (selection, selections)
        ck_assert_msg(streq(selected((*selection)[0]), (*selection)[1]), "%s gave %s",
                      (*selection)[0], selected((*selection)[0]));
}

TEST(has_and_count_look_at_the_usable_devices)
{
    static const char *const true_ones[] = {
        "has(cuda mem>=20G)",
        "count(nvidia)=2",
        "count( gpu  mem >= 20G ) >= 2 cuda",
        "!has(hailo)",
        "has(hailo),has(npu)",
        "wsl2, has(amd,npu removable)",
        "count(hailo)=0",
        "has(name~'A100 (SXM4)')",
        "count(gpu)=1,3",
        "has(rocm free>=20G)",
        "'has(cuda)'",
    };

    FOREACH (condition, true_ones)
        ck_assert_str_eq(answer(server, *condition), "yes");
}

TEST(a_no_names_the_term_and_the_nearest_device)
{
    static const char *const reasons[][2] = {
        { "has(cuda mem>=90G)", "has(cuda mem>=90G) does not hold: the closest match fails "
                                "mem>=90G: mem is 80.0 GB on a (NVIDIA A100 (SXM4))" },
        { "has(mem>=30G rocm)", "mem is 24.0 GB on c" },
        { "has(cuda free>=20G)", "free is 9.0 GB on a" },
        { "count(cuda mem>=20G)>=2", "the count is 1, and the closest match fails mem>=20G: mem is "
                                     "16.0 GB on b (Tesla T4)" },
        { "count(nvidia)>2", "the closest match is not usable: no_driver on e" },
        { "has(id=b dtype=bf16)", "no: " },
        { "cuda gpu_mem>=90G", "gpu_mem>=90G does not hold: gpu_mem is 80.0 GB on a" },
        { "gpu_mem>=8G xpu", "xpu does not hold" },
    };

    FOREACH (reason, reasons)
        assert_contains(answer(server, (*reason)[0]), (*reason)[1]);
    ck_assert_str_eq(answer(server, "count(gpu)<3"),
                     "no: count(gpu)<3 does not hold: the count is 3");
    assert_contains(answer("", "has(gpu)"), "there are no accelerators");
}

TEST(only_sleep_stands_in_for_a_reading_and_not_for_shared_memory)
{
    cleanup(doc_freep) json_object *card = new_doc("{'mem_bytes': 9, 'mem_kind': 'dedicated'}");
    cleanup(doc_freep) json_object *apu = new_doc("{'mem_bytes': 9, 'mem_kind': 'shared'}");
    cleanup(doc_freep) json_object *asleep = new_doc("{'asleep': true}");
    cleanup(doc_freep) json_object *resting = new_doc("{'resting': true}");
    cleanup(terms_clear) struct terms idle = { 0 }, empty = { 0 };
    struct error why;

    ck_assert_int_eq(selector_parse("busy=0", &why, &idle), 0);
    ck_assert_int_eq(selector_parse("free>0", &why, &empty), 0);
    ck_assert(selector_matches(&idle, card, asleep) && selector_matches(&empty, card, asleep));
    ck_assert(selector_matches(&idle, apu, asleep) && !selector_matches(&empty, apu, asleep));
    ck_assert(!selector_matches(&idle, card, resting) && !selector_matches(&empty, card, resting));
}

TEST(has_and_count_refuse_to_look_for_what_they_never_see)
{
    static const char *const mistakes[] = { "count(!usable)=0", "!has(gpu !usable)",
                                            "has(npu,!usable)", "count(usable=no)=0",
                                            "count(usable!=true)<1" };

    FOREACH (mistake, mistakes)
        assert_contains(answer(server, *mistake), "mistake: has() and count() see only usable");
    ck_assert_str_eq(answer(server, "count(usable usable=yes !removable)=3"), "yes");
}

TEST(beside_a_tag_the_gpu_terms_speak_of_a_device_with_that_tag)
{
    const char *small_nvidia = NVIDIA("n", 2, "") RADEON("r", 24, "");
    const char *small_radeon = NVIDIA("n", 24, "") RADEON("r", 8, "");

    ck_assert_str_eq(answer(small_nvidia, "cuda,rocm gpu_mem>=8G"), "yes");
    ck_assert_str_eq(answer(small_nvidia, "gpu_mem_bytes>=8G amd"), "yes");
    assert_contains(answer(small_nvidia, "cuda gpu_mem>=8G"), "2.0 GB on n");
    assert_contains(answer(small_nvidia, "gpu_mem>=8G"), "2.0 GB on n");
    assert_contains(answer(small_nvidia, "!xpu gpu_mem>=8G"), "2.0 GB on n");
    assert_contains(answer(small_nvidia, "cuda rocm gpu_mem>=8G"), "2.0 GB on n");
    assert_contains(answer(small_radeon, "rocm gpu_mem>=16G"), "8.0 GB on r");
    ck_assert_str_eq(answer(small_radeon, "cuda gpu_mem>=16G"), "yes");
    ck_assert_str_eq(answer(small_radeon, "rocm,x86_64 gpu_mem>=16G"), "yes");
}

TEST(all_gpu_terms_must_hold_of_the_same_gpu)
{
    ck_assert_str_eq(answer(server, "cuda gpu_sm_count>=120 gpu_name~t4 gpu_capability=7.5"),
                     "yes");
    assert_contains(answer(server, "cuda gpu_sm_count>=120 gpu_mem>=20G"), "no: ");
    ck_assert_str_eq(answer(server, "npu accel gpu_mem>=80G"), "yes");
    assert_contains(answer(server, "intel gpu_mem>=1G"), "gpu_mem is unknown");
}

TEST(a_partitioned_card_offers_the_memory_of_one_partition)
{
    const char *split = NVIDIA("n", 80, "'partition_mem_bytes': 10000000000");

    assert_contains(answer(split, "gpu_mem>=20G"), "10.0 GB");
    assert_contains(answer(split, "cuda gpu_mem>=20G"), "10.0 GB");
    assert_contains(answer(split, "has(mem>=20G)"), "10.0 GB");
    ck_assert_str_eq(answer(split, "gpu_mem>=10G has(mem=10G gpu_mem=10G mem_bytes=80G)"), "yes");
}

TEST(a_malformed_selector_is_a_mistake_on_every_machine)
{
    static const char *const mistakes[][2] = {
        { "has()", "selector is empty" },
        { "has(cuda", "never closed" },
        { "has(name~'x)", "never closed" },
        { "has(cuda))", "follows has()" },
        { "has (cuda)", "no space" },
        { "has(cuda)>=2", "only count()" },
        { "count(cuda)", "needs a comparison" },
        { "count(cuda)>=two", "whole number" },
        { "!count(cuda)>1", "of its own" },
        { "has(has(cuda))", "limit of 1 level" },
        { "has(count(cuda)>1)", "limit of 1 level" },
        { "has(cdua)", "did you mean \"cuda\"" },
        { "has(avx2)", "unknown API" },
        { "has(mem)", "shell" },
        { "has(mem>=20)", "20G" },
        { "has(gpu_name=x)", "is called name" },
        { "has(ram>=8G)", "about the machine" },
        { "free>=8G", "inside has()" },
        { "has(dtype=bf61)", "did you mean \"bf16\"" },
        { "has(vendor=NVIDIA)", "did you mean \"nvidia\"" },
        { "has(capability>=80)", "8.0?" },
        { "has(capability>=8.x)", "a version" },
        { "has(driver_version>new)", "a version" },
        { "has(name>A)", "no order" },
        { "has(mem~8)", "not text" },
        { "has(name~)", "lacks" },
        { "has(name=~A)", "unknown operator" },
        { "has(nodes=x)", "a list" },
        { "has(cuda,mem>=8G)", "separate terms with a space" },
    };

    FOREACH (mistake, mistakes) {
        const char *said = answer(server, format("wsl2 %s", (*mistake)[0]));

        assert_contains(said, "mistake: ");
        assert_contains(said, (*mistake)[1]);
        ck_assert_str_eq(answer("", (*mistake)[0]), said);
    }
}

TEST(a_name_that_is_like_no_other_gets_no_suggestion)
{
    ck_assert_str_eq(answer("", "banana"),
                     "mistake: unknown tag \"banana\"; see hwprobe-conditions(7)");
    ck_assert_str_eq(answer("", "x"), "mistake: unknown tag \"x\"; see hwprobe-conditions(7)");
    ck_assert_str_eq(answer("", "has(colour=red)"),
                     "mistake: unknown key \"colour\"; see hwprobe-conditions(7)");
    assert_contains(answer("", "thermal<boiling"), "there are: unknown nominal warm");
}

TEST(brackets_and_tildes_in_a_value_are_text)
{
    put("p.json", "{\"board\": \"~has(x\", \"cpu_model\": \"Xeon(R) Gold\"}");
    must("hwprobectl --profile p.json check 'board=~has(x cpu_model=\"Xeon(R) Gold\" "
         "cpu_model~(r)'");
}

TEST(a_term_on_a_reading_is_a_mistake_where_there_are_no_readings)
{
    cleanup(doc_freep) json_object *profile = new_machine(server);
    struct error why = { "" };

    ck_assert_int_eq(condition_check("wsl2 has(busy<10)", profile, &why), -EINVAL);
    assert_contains(why.message, "need readings");
}

TEST(what_a_condition_needs_is_followed_through_own_tags)
{
    char *lines[] = { "cool=thermal<hot", "ready=cool gpu", "big=gpu_mem>8G", "fit=healthy" };
    const struct strv tags = { lines, ELEMENTS(lines) };

    ck_assert_uint_eq(condition_needs("cuda !ready", &tags), NEEDS_HEAT);
    ck_assert_uint_eq(condition_needs("thermal_state=hot", NULL), NEEDS_HEAT);
    ck_assert_uint_eq(condition_needs("fit", &tags), NEEDS_HEALTH);
    ck_assert_uint_eq(condition_needs("big thermal_zones>0 has(name~free healthy)", &tags), 0);
    ck_assert(condition_needs("count(free>1G)>1", &tags) & NEEDS_READINGS);
}

TEST(short_names_give_their_values)
{
    static const char *const values[][2] = {
        { "gpus", "3" },
        { "npus", "1" },
        { "class", "cuda_discrete" },
        { "gpu_mem", "80000000000" },
        { "arch", "x86_64" },
    };
    cleanup(doc_freep) json_object *profile = new_machine(server);

    FOREACH (row, values) {
        cleanup(doc_freep) json_object *value = condition_value(profile, (*row)[0]);

        ck_assert_pstr_eq(json_object_get_string(value), (*row)[1]);
    }
    ck_assert_ptr_null(condition_value(profile, "mem"));
}

TEST(a_no_follows_an_own_tag_to_the_term_and_the_device)
{
    machine_base();
    put_in(machine_amd_card("0000:03:00.0"), "mem_info_vram_total", "8573157376");
    put("c.conf", "[Tags]\nbig_gpu = rocm gpu_mem>=20G\nready = avx2 big_gpu\n"
                  "avx2 = avx2 cores>=64\n");
    assert_contains(
        run("hwprobectl --root m --config c.conf check ready").err,
        "ready does not hold: in big_gpu, gpu_mem>=20G does not hold: gpu_mem is 8.5 GB "
        "on pci-0000:03:00.0");
    assert_contains(run("hwprobectl --root m --config c.conf check avx2").err,
                    "in avx2, cores>=64 does not hold");
}
