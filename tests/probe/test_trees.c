/* The trees in snapshots/, and the captures of other projects where they are at hand. */
#include "model/vocabulary.h"
#include "tests/probe/hardware.h"

TEST(each_tree_gives_its_profile_and_says_where_it_is_from)
{
    char *names = format("%s", must("cd $SOURCE/snapshots && ls -d */"));
    const char *classes = "";

    for (const char *name; (name = text_next_word(&names));) {
        const char *tree = format("$SOURCE/snapshots/%s", name);
        struct result difference =
            run("hwprobectl --root %s profile | diff %sprofile.json -", tree, tree);

        ck_assert_msg(difference.status == 0, "%s: %.2000s%s", name, difference.out,
                      difference.err);
        must("grep -qE '^(Captured|Made up): ' %sORIGIN", tree);
        classes = format("%s %s", classes, must("jq -r .hardware_class %sprofile.json", tree));
    }

    char *wanted = format(CLASS_NAMES);
    for (const char *class; (class = text_next_word(&wanted));)
        ck_assert_msg(text_has_word(classes, class), "no tree is of class %s", class);
    ck_assert_str_eq(must("find $SOURCE/snapshots -type d -empty -o -lname '/*'"), "");
}

/* They are other projects' data, so they are not in the repository. */
static const char *shared_folder(void)
{
    const char *folder = getenv("HWPROBE_SHARED") ?: format("%s/../shared", getenv("SOURCE"));

    if (!exists(format("%s/machines", folder)))
        skip("it needs the captured machines in ../shared");
    return folder;
}

/* Every third, since under a sanitizer all of them can take longer than one test may. */
static void replay_captures(int first)
{
    char *archives =
        format("%s", must("ls %s/machines/*.tar.xz | sed -n %d~3p", shared_folder(), first));

    for (const char *archive; (archive = text_next_line(&archives));)
        must("rm -rf m s && mkdir m && tar -xf %s -C m && hwprobectl --root m snapshot s && "
             "for tree in m s; do hwprobectl --root $tree profile | "
             "sed 's/\"GPU-[^\"]*\"/UUID/' >$tree.json; done && diff m.json s.json >&2",
             archive);
}

TEST(the_first_third_of_the_captures_replay_from_their_snapshots)
{
    replay_captures(1);
}

TEST(the_second_third_of_the_captures_replay_from_their_snapshots)
{
    replay_captures(2);
}

TEST(the_last_third_of_the_captures_replay_from_their_snapshots)
{
    replay_captures(3);
}
