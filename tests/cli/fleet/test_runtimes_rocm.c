/* What the files of an installed ROCm say. */
#include "runtimes/rocm.h"
#include "tests/support/machine.h"

static struct rocm find(void)
{
    cleanup(root_freep) struct root *root = NULL;
    struct error error;

    machine_base();
    ck_assert_int_eq(root_open("m", &error, &root), 0);
    return rocm_find(root);
}

TEST(an_empty_folder_is_no_rocm)
{
    put_folder("m/opt/rocm/lib");
    ck_assert(!find().installed);
}

TEST(the_newest_release_in_opt_counts_unless_one_is_linked)
{
    put("m/opt/rocm-6.4.1/.info/version", "6.4.1-83\n");
    put("m/opt/rocm-6.4.1/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat", "");
    put("m/opt/rocm-6.4.1/lib/rocblas/library/Kernels.so-000-gfx1030.hsaco", "");
    put("m/opt/rocm-6.4.1/lib/rocblas/library/Kernels.so-000-gfx90a-xnack-.hsaco", "");
    put("m/opt/rocm-6.10.0/.info/version", "6.10.0\n");

    struct rocm rocm = find();
    ck_assert_str_eq(rocm.version, "6.10.0");

    put_link("m/opt/rocm", "rocm-6.4.1");
    rocm = find();
    ck_assert_str_eq(rocm.version, "6.4.1");
    ck_assert_str_eq(rocm.targets, "gfx1030 gfx90a");
}

TEST(a_distributions_rocm_is_found_among_its_libraries)
{
    put("m/usr/lib/x86_64-linux-gnu/libamdhip64.so.5", "");
    put("m/usr/lib/x86_64-linux-gnu/libamdhip64.so.5.7.31921", "");
    put("m/usr/lib/x86_64-linux-gnu/rocblas/2.47.0/library/TensileLibrary_gfx11-generic.dat", "");

    struct rocm rocm = find();
    ck_assert(rocm.installed);
    ck_assert_str_eq(rocm.version, "5.7");
    ck_assert_int_eq(rocm_fit(rocm.targets, "gfx1103"), ROCM_NATIVE);
}

TEST(an_override_is_named_only_where_it_is_needed_and_works)
{
    ck_assert_str_eq(rocm_override("gfx1030", "gfx1031"), "10.3.0");
    ck_assert_ptr_null(rocm_override("gfx1030 gfx1031", "gfx1031"));
    ck_assert_int_eq(rocm_fit("gfx1100", "gfx1031"), ROCM_LACKING);
    ck_assert_int_eq(rocm_fit("gfx1030", "gfx1010"), ROCM_LACKING);
    ck_assert_int_eq(rocm_fit("", "gfx1031"), ROCM_UNKNOWN);
    ck_assert_int_eq(rocm_fit("gfx1030", ""), ROCM_UNKNOWN);
}
