/* The exports and the recipes in docs/fleet, given to the real programs that they are for. */
#include <netinet/in.h>

#include "tests/cli/fleet/names.h"
#include "tests/support/bus.h"
#include "tests/support/machine.h"

/* Ansible reads ./facts and nothing else, and keeps its own files here. */
#define ANSIBLE_ENV                                                                                \
    "LC_ALL=C.UTF-8 HOME=$PWD ANSIBLE_REMOTE_TEMP=$PWD/tmp ANSIBLE_LOAD_CALLBACK_PLUGINS=1 "
#define LOCALHOST "-i localhost, -c local -e ansible_python_interpreter=/usr/bin/python3 "

static int free_port(void)
{
    struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof address;
    cleanup(closep) int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    ck_assert_int_eq(bind(fd, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    return ntohs(address.sin_port);
}

/* Every metric has a sample on this machine. */
static void put_busy_machine(void)
{
    const char *chip = format("%s/hwmon/hwmon0", machine_amd_card("0000:03:00.0"));

    machine_base();
    machine_pci("0000:04:00.0", "10de:2684", "030000", NULL);
    /* With one label between them, they must still be two series. */
    machine_zone(0, 45000);
    machine_zone(1, 46000);
    put_in(chip, "name", "amdgpu");
    put_in(chip, "temp1_input", "61500");
    put_in(chip, "temp1_label", "\"edge\" \\ é\xff");
    put_in(chip, "temp1_crit", "100000");
    put_in(chip, "power1_average", "120000000");
}

TEST(node_exporter_serves_the_metrics)
{
    skip_unless_asked("all");
    put_busy_machine();
    put_folder("text");

    int port = free_port();
    struct process *server =
        start("prometheus-node-exporter --web.listen-address 127.0.0.1:%d "
              "--collector.disable-defaults --collector.textfile "
              "--collector.textfile.directory text --web.disable-exporter-metrics",
              port);
    const char *scrape = format("curl -sSf --noproxy '*' http://127.0.0.1:%d/metrics", port);
    await_line(server, "TLS is disabled");

    must("hwprobectl --root m export prometheus --output text/hwprobe.prom");
    const char *served = must("%s", scrape);
    assert_contains(served, "\nnode_textfile_scrape_error 0");
    assert_contains(served, "usable{accelerator=\"pci-0000:03:00.0\",kind=\"gpu_discrete\"} 1\n");
    assert_contains(served, "\"} 61.5\n");
    assert_contains(served, "hwprobe.prom\"}");
    ck_assert_str_eq(must("%s | grep -c ^hwprobe_", scrape),
                     must("grep -c ^hwprobe_ text/hwprobe.prom"));

    put_profile_named(AWKWARD_NAME);
    must("hwprobectl --profile p.json export prometheus --output text/hwprobe.prom");
    assert_contains(must("%s", scrape), "\nnode_textfile_scrape_error 0");
    /* A label's escapes are also JSON's. */
    assert_jq(must("%s | sed -n 's/^hwprobe_info.*cpu_model=\\(.*\\),host_os.*/\\1/p'", scrape),
              ".", AWKWARD_NAME_KEPT);
}

TEST(promtool_finds_no_fault_in_the_metrics)
{
    skip_unless_asked("all");
    put_busy_machine();
    put("finding.conf", "[Health]\nExpect = gpus>=99\n");
    must("hwprobectl --root m --config finding.conf export prometheus >m.prom && promtool check "
         "metrics <m.prom");
    put_profile_named(format("%s%0*d", AWKWARD_NAME, 100000, 1));
    must("hwprobectl --profile p.json export prometheus >p.prom && promtool check metrics <p.prom");

    /* The rules are tested on made-up series, so hold their names to the real ones. */
    ck_assert_str_eq(must("for name in $(grep -o 'hwprobe_[a-z_]*' "
                          "$SOURCE/docs/fleet/hwprobe.rules.yml); do "
                          "grep -q \"^$name{\" m.prom && echo found || echo $name; done | sort -u"),
                     "found");
}

TEST(the_alert_rules_pass_their_unit_tests)
{
    skip_unless_asked("all");
    assert_contains(must("promtool test rules $SOURCE/tests/cli/fleet/rules.test.yml"), "SUCCESS");
}

static void put_facts(void)
{
    put_profile_named(AWKWARD_NAME);
    put_folder("facts");
    must("hwprobectl --profile p.json export ansible --output facts/hwprobe.fact");
}

TEST(ansible_shows_the_facts_with_their_types)
{
    skip_unless_asked("all");
    put_facts();
    must(ANSIBLE_ENV "ansible " LOCALHOST "localhost --tree tree -m setup "
                     "-a \"gather_subset=!all,!min,local fact_path=$PWD/facts\"");

    const char *facts = jq(must("cat tree/localhost"), ".ansible_facts.ansible_local.hwprobe");
    assert_jq(facts, "[.hardware_class, .gpu_mem_bytes, .supports_bf16, .gpus, .big_cpus[7]]",
              "[\"cuda_discrete\",8573157376,true,1,7]");
    assert_jq(facts, ".accelerators | map(.usable)", "[true,false]");
    assert_jq(facts, ".gpu_name", AWKWARD_NAME_KEPT);
}

TEST(a_playbook_chooses_hosts_and_takes_names_as_text)
{
    skip_unless_asked("all");
    put_facts();
    put("play.yml", "- hosts: all\n"
                    "  gather_subset: ['!all', '!min', local]\n"
                    "  fact_path: '{{ playbook_dir }}/facts'\n"
                    "  tasks:\n"
                    "    - group_by: {key: 'hw_{{ ansible_local.hwprobe.hardware_class }}'}\n"
                    "- hosts: hw_cuda_discrete\n"
                    "  gather_facts: false\n"
                    "  tasks:\n"
                    "    - debug: {msg: 'name {{ ansible_local.hwprobe.gpu_name }}'}\n"
                    "      when: ansible_local.hwprobe.gpu_mem_bytes >= 8e9\n");
    assert_jq(
        must(ANSIBLE_ENV "ansible-playbook " LOCALHOST "play.yml | sed -n 's/^ *\"msg\"://p'"), ".",
        "name " AWKWARD_NAME_KEPT);
}

TEST(ansible_collects_the_profiles_in_which_diff_finds_the_odd_node)
{
    skip_unless_asked("all");
    put("a.json", "{\"n_logical\": 8}");
    put("b.json", "{\"n_logical\": 4}");
    put("c.json", "{\"n_logical\": 8}");
    must(ANSIBLE_ENV "ansible -i a,b,c -c local -e ansible_python_interpreter=/usr/bin/python3 all "
                     "-m fetch -a 'src={{inventory_hostname}}.json "
                     "dest=profiles/{{inventory_hostname}} flat=yes'");
    ck_assert_str_eq(run("hwprobectl diff profiles/*").out,
                     "machine n_logical: usually 8\n    profiles/b: 4");
}

TEST(the_python_recipe_receives_a_signal)
{
    skip_unless_asked("all");
    machine_base();
    daemon_start("hwprobed --root m");

    struct process *recipe = start("/usr/bin/python3 $SOURCE/docs/fleet/subscribe.py");
    await_line(recipe, "class: x86_cpu");
    machine_amd_card("0000:03:00.0");
    call("Rescan");
    assert_contains(await_line(recipe, "accelerator_added: "), "Radeon RX 7900 XTX");

    daemon_stop(SIGTERM);
    daemon_start("hwprobed --root m");
    machine_unplug("0000:03:00.0");
    call("Rescan");
    await_line(recipe, "accelerator_removed: ");
}
