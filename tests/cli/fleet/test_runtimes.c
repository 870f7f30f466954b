/* The advice for a Radeon 890M by what is installed, and Vulkan's choice among GPUs. */
#include "tests/cli/run/cards.h"

#define BUILD "\"\\(.device) \\(.backend) \\(.torch_wheel) \\(.env | join(\" \"))\""

static const char *advice(void)
{
    return must("hwprobectl --root m advise --json");
}

/* Strix Point: gfx1150 with 16 compute units. */
static void put_890m(void)
{
    const char *folder = machine_pci("0000:c5:00.0", "1002:150e", "038000", "amdgpu");

    machine_base();
    put_in(folder, "mem_info_vram_total", "536870912");
    put_in(folder, "mem_info_gtt_total", "8000000000");
    put("m/sys/class/kfd/kfd/topology/nodes/2/properties",
        "simd_count 32\nsimd_per_cu 2\ngfx_target_version 110500\ndrm_render_minor 129\n");
    put("m/dev/kfd", "");
    machine_class_device(folder, "drm", "renderD129", "dri/renderD129");
}

static void put_vulkan(const char *library)
{
    put("m/usr/lib64/libvulkan.so.1", "");
    put(format("m/usr/lib64/%s", library), "");
    put(format("m/usr/share/vulkan/icd.d/%s.json", library),
        format("{\"ICD\": {\"library_path\": \"%s\"}}", library));
}

static void put_rocm(const char *target)
{
    put(format("m/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_%s.dat", target), "");
}

TEST(an_890m_without_a_runtime_gets_the_cpu_and_a_hint)
{
    put_890m();
    assert_jq(advice(), BUILD, "cpu cpu cpu ");
    assert_contains(jq(advice(), ".hint"), "Vulkan");

    put_vulkan("libvulkan_lvp.so");
    put_vulkan("libvulkan_intel.so");
    put_rocm("gfx942");
    assert_jq(advice(), BUILD, "cpu cpu cpu ");
    assert_contains(jq(advice(), ".hint"), "Vulkan");
}

TEST(an_890m_gets_vulkan_while_its_driver_and_the_loader_are_there)
{
    put_890m();
    put_vulkan("libvulkan_radeon.so");
    assert_jq(advice(), BUILD, "cpu vulkan cpu ");
    assert_jq(advice(), "[.device_id, .hint]", "[\"pci-0000:c5:00.0\",null]");
    must("rm m/usr/lib64/libvulkan.so.1");
    assert_jq(advice(), ".backend", "cpu");
}

TEST(an_890m_gets_rocm_only_without_vulkan)
{
    put_890m();
    put_rocm("gfx1150");
    assert_jq(advice(), BUILD, "cuda:0 rocm rocm7.2 ");
    put_vulkan("libvulkan_radeon.so");
    assert_jq(advice(), BUILD, "cpu vulkan cpu ");
}

TEST(an_890m_needs_no_kfd_for_vulkan_but_does_for_rocm)
{
    put_890m();
    put_rocm("gfx1150");
    must("rm -r m/dev/kfd m/sys/class/kfd");
    assert_jq(advice(), BUILD, "cpu cpu cpu ");
    put_vulkan("libvulkan_radeon.so");
    assert_jq(advice(), BUILD, "cpu vulkan cpu ");
}

TEST(vulkan_is_pointed_at_the_chosen_gpu_only_beside_another_that_works)
{
    put_890m();
    put_vulkan("libvulkan_radeon.so");
    machine_pci("0000:01:00.0", "10de:2684", "030000", NULL);
    machine_class_device(machine_pci("0000:c6:00.1", "1022:17f0", "118000", "amdxdna"), "accel",
                         "accel0", "accel/accel0");
    assert_jq(advice(), BUILD, "cpu vulkan cpu ");

    /* A gfx803, for which no build of ROCm has code. */
    put_in(machine_amd_card("0000:03:00.0"), "device", "0x731f");
    must("sed -i s/110000/80003/ m/sys/class/kfd/kfd/topology/nodes/1/properties");
    assert_jq(advice(), BUILD, "cpu vulkan cpu MESA_VK_DEVICE_SELECT=1002:731f!");
    assert_jq(advice(), ".device_id", "pci-0000:03:00.0");
}

TEST(of_two_cards_of_one_model_vulkan_is_given_the_place_of_the_emptier)
{
    machine_base();
    put_vulkan("libvulkan_radeon.so");
    for (int card = 0; card < 2; card++) {
        const char *folder = radeon(card, card ? 24 : 1);

        put_in(folder, "device", "0x731f");
        must("sed -i s/110000/80003/ " KFD_NODE "/properties", card + 1);
    }
    assert_jq(advice(), BUILD, "cpu vulkan cpu DRI_PRIME=pci-0000_02_00_0!");
}

TEST(another_backend_gets_no_vulkan_variable)
{
    put_890m();
    put_vulkan("libvulkan_radeon.so");
    machine_nvidia_card("0000:01:00.0", 0);
    assert_jq(advice(), "[.backend, .env]", "[\"cuda\",[]]");
}
